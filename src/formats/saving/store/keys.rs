//! What the keys under a folder in a store mean.

use std::collections::BTreeSet;
use std::path::Path;

use crate::diagnostic::Result;
use crate::formats::globs::is_hidden;
use crate::formats::saving::mode::Existing;
use crate::formats::saving::request::is_job_file;
use crate::formats::{changes, hive};
use crate::stores::Prefix;

pub type Keys = BTreeSet<String>;

/// Without the empty objects that stand for folders.
pub fn list(prefix: &Prefix) -> Result<Keys> {
    let sizes = prefix.keys()?;
    let is_folder = |key: &str| {
        let inside = format!("{key}/");
        let has_content = sizes.range(inside.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inside));
        has_content || key.ends_with("_$folder$") || key.ends_with(changes::FOLDER) || is_partition(Path::new(key))
    };
    Ok(sizes.iter().filter(|(key, size)| **size > 0 || !is_folder(key)).map(|(key, _)| key.clone()).collect())
}

fn is_partition(folder: &Path) -> bool {
    hive::name_and_value(folder).is_some()
}

/// The empty text for one at the top.
pub fn folder_of(key: &str) -> &str {
    key.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_data(key: &str) -> bool {
    !is_hidden(Path::new(key)) && !folder_of(key).ends_with(changes::FOLDER)
}

/// Whether a job may have written it.
pub fn is_of_a_job(key: &str) -> bool {
    let mut steps: Vec<&str> = key.split('/').collect();
    let name = steps.pop().unwrap_or("");
    let is_note = steps.pop_if(|folder| *folder == changes::FOLDER).is_some();
    (is_note || is_job_file(name)) && steps.iter().all(|step| is_partition(Path::new(step)))
}

pub fn existing(keys: &Keys) -> Existing {
    let data = || keys.iter().filter(|key| is_data(key));
    let folders: BTreeSet<&str> = data().map(|key| folder_of(key)).filter(|it| is_partition(Path::new(it))).collect();
    if folders.is_empty() { Existing::Files(data().count()) } else { Existing::Partitions(folders.len()) }
}
