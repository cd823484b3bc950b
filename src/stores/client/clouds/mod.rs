//! Each cloud's endpoint and credentials, from its usual variables and files.
//!
//! With none, `object_store` would ask the machine's metadata service. Here that takes the user's word.

mod amazon;
mod azure;
mod google;
mod profiles;

use std::str::FromStr;
use std::sync::Arc;

use object_store::multipart::MultipartStore;
use object_store::{ObjectStore, RetryConfig};

use super::fault::{Cause, Fault};
use super::{is_true, variable};
use crate::stores::urls::{Service, service_of};

const INSTANCE_VARIABLE: &str = "RDDSH_INSTANCE_CREDENTIALS";
const INSTANCE: &str = "this machine's metadata service";

pub trait Store: ObjectStore + MultipartStore {}

impl<T: ObjectStore + MultipartStore> Store for T {}

#[derive(Clone)]
pub struct Access {
    pub store: Arc<dyn Store>,
    credentials: Credentials,
}

#[derive(Clone)]
enum Credentials {
    From(String),
    /// There are none in these places.
    NotIn(String),
}

impl Access {
    /// Adds to a refusal where the credentials were looked for.
    pub fn explain(&self, refusal: Fault) -> Fault {
        match &self.credentials {
            Credentials::From(place) => refusal.note(format!("the credentials came from {place}")),
            Credentials::NotIn(places) => refusal
                .note(format!("the request was unsigned, as there are no credentials in {places}"))
                .help(format!("set those; or, to ask {INSTANCE}, set {INSTANCE_VARIABLE}=true")),
        }
    }
}

/// `root` is such as `s3://shop`, and `region` is where the store has said that it is.
pub fn access(root: &str, region: Option<&str>) -> Result<Access, Fault> {
    let (service, bucket) = (service_of(root), root.split_once("://").map_or("", |(_, bucket)| bucket));
    if bucket.contains(':') {
        let fault =
            Fault::new(Cause::Lasting, "a store's URL starts with the name of a bucket, and has no key or port");
        return Err(
            fault.help("credentials and endpoints go in variables, such as AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL")
        );
    }
    let is_fit = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    let is_fit = |letter: char| is_fit(letter) || service == Some(Service::Azure) && "@$".contains(letter);
    if !bucket.chars().all(is_fit) || !bucket.contains(char::is_alphanumeric) {
        return Err(Fault::new(Cause::Lasting, "it does not start with the name of one bucket"));
    }
    match service {
        Some(Service::Google) => google::access(bucket),
        Some(Service::Azure) => azure::access(root),
        _ => amazon::access(bucket, region),
    }
}

fn may_ask_instance() -> bool {
    variable(INSTANCE_VARIABLE).is_some_and(|value| is_true(&value))
}

/// The variables that start with `prefix`, and that `object_store` has a setting for.
fn settings<Key: FromStr>(prefix: &str) -> Vec<(Key, String)> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let setting = |name: String| Some((name.to_ascii_lowercase().parse().ok()?, variable(&name)?));
    names.filter(|name| name.starts_with(prefix)).filter_map(setting).collect()
}

/// The transport tries again by itself. This is for an error that comes inside a success.
fn few_retries() -> RetryConfig {
    RetryConfig { max_retries: 3, ..RetryConfig::default() }
}
