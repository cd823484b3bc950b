//! One profile of AWS's files `config` and `credentials`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::stores::client::fault::{Cause, Fault};
use crate::stores::client::variable;

pub struct Profile {
    /// One that is indented under `s3 =` is `s3.NAME`.
    settings: HashMap<String, String>,
    /// Where it was looked for, in words.
    pub place: String,
}

impl Profile {
    pub fn read() -> Result<Profile, Fault> {
        let chosen = variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let name = chosen.as_deref().unwrap_or("default");
        let file = |named_by: &str, usual: &str| {
            variable(named_by).map_or_else(|| dirs::home_dir().unwrap_or_default().join(usual), PathBuf::from)
        };
        let files = [file("AWS_CONFIG_FILE", ".aws/config"), file("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials")];
        let place = format!("the profile `{name}` of {} and {}", files[1].display(), files[0].display());
        let mut settings = HashMap::new();
        for file in &files {
            match std::fs::read(file) {
                Ok(text) => settings.extend(section(&String::from_utf8_lossy(&text), name)),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => return Err(Fault::new(Cause::Lasting, format!("{}: {error}", file.display()))),
            }
        }
        if settings.is_empty() && name != "default" && variable("AWS_ACCESS_KEY_ID").is_none() {
            return Err(Fault::new(Cause::Lasting, format!("there is nothing in {place}")).help("check AWS_PROFILE"));
        }
        Ok(Profile { settings, place })
    }

    pub fn get(&self, setting: &str) -> Option<String> {
        self.settings.get(setting).cloned()
    }
}

/// The settings under `[name]` or `[profile name]`.
fn section(text: &str, name: &str) -> Vec<(String, String)> {
    let (mut settings, mut is_inside, mut group) = (Vec::new(), false, None);
    for line in text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        if let Some((title, _)) = line.trim().strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            is_inside = title.trim().strip_prefix("profile ").unwrap_or(title).trim() == name;
            group = None;
        } else if is_inside && let Some((key, value)) = line.split_once('=') {
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim().to_string());
            match group.take().filter(|_| line.starts_with([' ', '\t'])) {
                Some(outer) => {
                    settings.push((format!("{outer}.{key}"), value));
                    group = Some(outer);
                }
                None if value.is_empty() => group = Some(key),
                None => settings.push((key, value)),
            }
        }
    }
    settings
}
