//! Azure's Blob and Data Lake Storage.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::azure::{AzureConfigKey as Key, AzureCredential, MicrosoftAzureBuilder};

use super::{Access, Credentials, INSTANCE, few_retries, may_ask_instance, settings};
use crate::stores::client::connector::Connector;
use crate::stores::client::fault::Fault;
use crate::stores::client::transport::Transport;
use crate::stores::client::{is_true, variable};

/// A way to sign in: its name in `object_store`, the settings that it needs, and the variable that is its own.
struct Way(&'static str, &'static [Key], &'static str);

const WAYS: [Way; 5] = [
    Way("bearer_token", &[Key::Token], "AZURE_STORAGE_TOKEN"),
    Way("access_key", &[Key::AccessKey], "AZURE_STORAGE_ACCOUNT_KEY"),
    Way("workload_identity", &[Key::ClientId, Key::AuthorityId, Key::FederatedTokenFile], "AZURE_FEDERATED_TOKEN_FILE"),
    Way("client_secret", &[Key::ClientId, Key::AuthorityId, Key::ClientSecret], "AZURE_CLIENT_SECRET"),
    Way("sas_token", &[Key::SasKey], "AZURE_STORAGE_SAS_TOKEN"),
];

pub fn access(root: &str) -> Result<Access, Fault> {
    let all = settings_of_the_az_tool().into_iter().chain(settings("AZURE_"));
    let mut builder = all.fold(MicrosoftAzureBuilder::new(), |all, (key, value)| all.with_config(key, value));
    let way = WAYS.iter().find(|Way(_, keys, _)| keys.iter().all(|key| builder.get_config_value(key).is_some()));
    let (kind, credentials) = if let Some(Way(kind, _, name)) = way {
        (*kind, Credentials::From(format!("{name} or its like")))
    } else if variable("AZURE_USE_AZURE_CLI").is_some_and(|value| is_true(&value)) {
        ("azure_cli", Credentials::From("the az tool".into()))
    } else if may_ask_instance() {
        ("managed_identity", Credentials::From(INSTANCE.into()))
    } else {
        let nobody = StaticCredentialProvider::new(AzureCredential::BearerToken(String::new()));
        builder = builder.with_credentials(Arc::new(nobody)).with_skip_signature(true);
        let names = WAYS.map(|Way(.., name)| name).join(", ");
        ("bearer_token", Credentials::NotIn(format!("{names} or AZURE_STORAGE_CONNECTION_STRING")))
    };
    if let Some(endpoint) = variable("IDENTITY_ENDPOINT") {
        builder = builder.with_msi_endpoint(endpoint);
    }
    let builder = builder.with_config(Key::CredentialType, kind).with_url(root).with_retry(few_retries());
    let builder = builder.with_http_connector(Connector::new(Transport::default(), "AZURE_ALLOW_HTTP"));
    Ok(Access { store: Arc::new(builder.build()?), credentials })
}

fn settings_of_the_az_tool() -> Vec<(Key, String)> {
    let connection = variable("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    let part = |name: &str| {
        connection.split(';').find_map(|part| part.strip_prefix(name)?.strip_prefix('=')).map(String::from)
    };
    let found = [
        (Key::AccountName, part("AccountName").or(variable("AZURE_STORAGE_ACCOUNT"))),
        (Key::AccessKey, part("AccountKey").or(variable("AZURE_STORAGE_KEY"))),
        (Key::SasKey, part("SharedAccessSignature")),
        (Key::Endpoint, part("BlobEndpoint")),
    ];
    found.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
