//! S3, and the stores that speak its protocol.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential};

use super::profiles::Profile;
use super::{Access, Credentials, INSTANCE, few_retries, may_ask_instance, settings};
use crate::stores::client::connector::Connector;
use crate::stores::client::fault::{Cause, Fault};
use crate::stores::client::transport::Transport;
use crate::stores::client::variable;

const KEY_VARIABLES: &str = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

pub fn access(bucket: &str, region: Option<&str>) -> Result<Access, Fault> {
    let profile = Profile::read()?;
    let mut builder =
        settings("AWS_").into_iter().fold(AmazonS3Builder::new(), |all, (key, value)| all.with_config(key, value));
    let fallbacks = [
        (Key::Region, profile.get("region")),
        (Key::Endpoint, profile.get("s3.endpoint_url").or(profile.get("endpoint_url"))),
        (
            Key::MetadataEndpoint,
            variable("AWS_EC2_METADATA_SERVICE_ENDPOINT").map(|url| url.trim_end_matches('/').into()),
        ),
    ];
    for (key, value) in fallbacks {
        if let (None, Some(value)) = (builder.get_config_value(&key), value) {
            builder = builder.with_config(key, value);
        }
    }
    if let Some(region) = region {
        builder = builder.with_region(region);
    }
    let transport = Transport::trusting(variable("AWS_CA_BUNDLE").or(profile.get("ca_bundle")));
    let (builder, credentials) = with_credentials(builder, &profile)?;
    let builder = builder.with_http_connector(Connector::new(transport, "AWS_ALLOW_HTTP"));
    // Objects are deleted one by one, which every store of this kind can do.
    let builder = builder.with_disable_bulk_delete(true);
    Ok(Access { store: Arc::new(builder.with_bucket_name(bucket).with_retry(few_retries()).build()?), credentials })
}

/// In the order of AWS's own tools.
fn with_credentials(builder: AmazonS3Builder, profile: &Profile) -> Result<(AmazonS3Builder, Credentials), Fault> {
    let has = |key| builder.get_config_value(&key).is_some();
    let from = |place: &str| Credentials::From(place.into());
    if has(Key::AccessKeyId) != has(Key::SecretAccessKey) {
        return Err(Fault::new(Cause::Lasting, format!("only one of {KEY_VARIABLES} is set")));
    }
    if has(Key::AccessKeyId) {
        return Ok((builder, from(KEY_VARIABLES)));
    }
    if has(Key::WebIdentityTokenFile) && has(Key::RoleArn) {
        return Ok((builder, from("AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN")));
    }
    let fixed = |credential| Arc::new(StaticCredentialProvider::new(credential));
    let program = ["role_arn", "sso_session", "sso_start_url", "credential_process"];
    let program = program.into_iter().find(|setting| profile.get(setting).is_some());
    if let (None, Some(key_id), Some(secret_key)) =
        (program, profile.get("aws_access_key_id"), profile.get("aws_secret_access_key"))
    {
        let credential = AwsCredential { key_id, secret_key, token: profile.get("aws_session_token") };
        return Ok((builder.with_credentials(fixed(credential)), from(&profile.place)));
    }
    if may_ask_instance() {
        return Ok((builder, from(INSTANCE)));
    }
    let mut places = format!("{KEY_VARIABLES}, nor in {}", profile.place);
    if let Some(setting) = program {
        places +=
            &format!(". Its {setting} is not followed: `aws configure export-credentials --format env` gives its keys");
    }
    let nobody = AwsCredential { key_id: String::new(), secret_key: String::new(), token: None };
    Ok((builder.with_credentials(fixed(nobody)).with_skip_signature(true), Credentials::NotIn(places)))
}
