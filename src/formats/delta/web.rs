//! A table on a web server, which cannot list its log.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::actions::Sidecar;
use super::log::commit_name;
use super::root::Root;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::tree::Tree;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'=');

const MOST_HINT_BYTES: usize = 16 << 20;

/// A table's address, whose login and query go with each request for one of its files.
pub struct Site {
    folder: String,
    query: String,
}

impl Site {
    pub fn at(url: &str) -> Site {
        let (folder, query) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        Site { folder: folder.trim_end_matches('/').into(), query: query.into() }
    }

    /// Nothing if the path leads out of the table.
    pub fn address(&self, inside: &Path) -> Option<PathBuf> {
        let mut url = self.folder.clone();
        for step in inside.components() {
            let Component::Normal(name) = step else { return None };
            url += &format!("/{}", utf8_percent_encode(name.to_str()?, ESCAPED));
        }
        Some((url + &self.query).into())
    }
}

/// The file `_last_checkpoint`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hint {
    version: u32,
    parts: Option<u16>,
    v2_checkpoint: Option<Sidecar>,
}

impl Hint {
    fn names(&self) -> Vec<String> {
        let start = format!("{:020}.checkpoint", self.version);
        match (&self.v2_checkpoint, self.parts) {
            (Some(file), _) => file.path.rsplit('/').take(1).map(String::from).collect(),
            (_, Some(parts @ 2..)) => {
                (1..=parts).map(|part| format!("{start}.{part:010}.{parts:010}.parquet")).collect()
            }
            _ => vec![format!("{start}.parquet")],
        }
    }
}

/// The last checkpoint, and the commits on the way to the `wanted` version, which are asked for until one is missing.
pub fn names_in_log(root: &Root, wanted: Option<u64>, tree: &mut Tree) -> Result<Vec<String>> {
    let (path, wanted) = (root.log().join("_last_checkpoint"), wanted.unwrap_or(u64::MAX));
    let mut hint: Option<Hint> = None;
    if root.exists(&path, tree)? {
        hint = serde_json::from_slice(&root.open(&path, tree)?.head(MOST_HINT_BYTES)?.0).ok();
    }
    let mut names = hint.as_ref().map_or(Vec::new(), Hint::names);
    let checkpoint = hint.map(|hint| u64::from(hint.version)).filter(|version| *version <= wanted);
    for name in (checkpoint.map_or(0, |version| version + 1)..=wanted).map(commit_name) {
        let path = root.log().join(&name);
        if !root.exists(&path, tree)? {
            break;
        }
        // Some servers have a page for every address, and this would never end.
        if !root.open(&path, tree)?.magic.trim_ascii_start().starts_with(b"{") {
            return Err(root.damaged(format!("{name} is no commit")));
        }
        names.push(name);
    }
    if names.is_empty() {
        let error = format!("{root} is not a Delta table: the server has neither its first commit nor a checkpoint");
        return Err(Diagnostic::error(error));
    }
    Ok(names)
}
