//! Google Cloud Storage.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder, GoogleConfigKey as Key};

use super::{Access, Credentials, INSTANCE, few_retries, may_ask_instance, settings};
use crate::stores::client::connector::Connector;
use crate::stores::client::fault::Fault;
use crate::stores::client::transport::Transport;
use crate::stores::client::variable;

/// What `gcloud auth application-default login` writes, in the home folder.
const LOGIN_FILE: &str = ".config/gcloud/application_default_credentials.json";

const SOURCES: [(Key, &str); 4] = [
    (Key::BearerToken, "GOOGLE_BEARER_TOKEN"),
    (Key::ServiceAccount, "GOOGLE_SERVICE_ACCOUNT"),
    (Key::ServiceAccountKey, "GOOGLE_SERVICE_ACCOUNT_KEY"),
    (Key::ApplicationCredentials, "GOOGLE_APPLICATION_CREDENTIALS"),
];

pub fn access(bucket: &str) -> Result<Access, Fault> {
    let mut builder = GoogleCloudStorageBuilder::new();
    if let Some(host) = variable("STORAGE_EMULATOR_HOST") {
        let url = if host.contains("://") { host } else { format!("http://{host}") };
        builder = builder.with_config(Key::BaseUrl, url.trim_end_matches('/'));
    }
    builder = settings("GOOGLE_").into_iter().fold(builder, |all, (key, value)| all.with_config(key, value));
    let login = dirs::home_dir().unwrap_or_default().join(LOGIN_FILE);
    let credentials = if let Some((_, name)) = SOURCES.iter().find(|(key, _)| builder.get_config_value(key).is_some()) {
        Credentials::From((*name).into())
    } else if login.is_file() {
        builder = builder.with_application_credentials(login.to_string_lossy());
        Credentials::From(login.display().to_string())
    } else if may_ask_instance() {
        Credentials::From(INSTANCE.into())
    } else {
        let nobody = StaticCredentialProvider::new(GcpCredential { bearer: String::new() });
        builder = builder.with_credentials(Arc::new(nobody)).with_skip_signature(true);
        Credentials::NotIn(format!("{}, nor in {}", SOURCES.map(|(_, name)| name).join(", "), login.display()))
    };
    let builder = builder.with_http_connector(Connector::new(Transport::default(), "GOOGLE_ALLOW_HTTP"));
    // Objects are deleted one by one, which every store of this kind can do.
    let builder = builder.with_disable_bulk_delete(true);
    Ok(Access { store: Arc::new(builder.with_bucket_name(bucket).with_retry(few_retries()).build()?), credentials })
}
