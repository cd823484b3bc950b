//! Which paths are URLs.

use std::path::Path;

use crate::diagnostic::masked;

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    S3,
    Google,
    Azure,
    Web,
}

pub fn service_of(path: &str) -> Option<Service> {
    match path.split_once("://")?.0.to_ascii_lowercase().as_str() {
        _ if cfg!(not(feature = "native")) => None,
        "s3" | "s3a" => Some(Service::S3),
        "gs" => Some(Service::Google),
        "abfs" | "abfss" => Some(Service::Azure),
        "http" | "https" => Some(Service::Web),
        _ => None,
    }
}

/// Whether it is one that this build can read.
pub fn is_url(path: impl AsRef<Path>) -> bool {
    path.as_ref().to_str().and_then(service_of).is_some()
}

/// A web server cannot list, so its URL is never a folder or a glob.
pub fn is_web(path: &str) -> bool {
    service_of(path) == Some(Service::Web)
}

/// A path as it may be shown. A web address loses its user and its query, as either may be what lets one in.
pub fn without_secrets(path: &str) -> String {
    let path = masked(path);
    let Some((scheme, rest)) = path.split_once("://").filter(|_| is_web(&path)) else { return path.into_owned() };
    let (host, _) = rest.split_once(['/', '?']).unwrap_or((rest, ""));
    let rest = &rest[host.rfind('@').map_or(0, |at| at + 1)..];
    format!("{scheme}://{}", rest.split(['?', '#']).next().unwrap_or(""))
}
