//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `{a,b}` and `\`. Besides those, `**` is any depth of folders.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::braces::Braces;
use super::hive;
use super::tree::Tree;
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::is_url;

/// The paths that exist and match, but for hidden ones.
pub fn matches(glob: &str, braces: &mut Braces, tree: &mut Tree) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for alternative in braces.expand(glob).map_err(|reason| invalid(glob, &reason))? {
        let (start, mut names) = start_and_steps(&alternative);
        let mut paths = vec![start];
        names.dedup_by(|name, before| *name == "**" && *before == "**");
        if names.last() == Some(&"**") {
            names.push("*");
        }
        for name in names {
            paths = match name {
                _ if paths.is_empty() => break,
                "**" => with_subfolders(paths, tree)?,
                // Many folders have one parent, whose files count once.
                ".." => distinct_folders(children(&paths, name, glob, tree)?, tree),
                _ => children(&paths, name, glob, tree)?,
            };
        }
        found.extend(paths.into_iter().filter(|path| !is_hidden(path)));
    }
    Ok(found)
}

/// What is not data: `_SUCCESS`, `.part-00000.crc`, `_temporary`, a file that Hadoop is still copying, and the
/// marker that stands for a folder on S3.
pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['_', '.']) || name.ends_with("._COPYING_") || name.ends_with("_$folder$")
}

fn is_folder(path: &Path, tree: &mut Tree) -> Result<bool> {
    if path.as_os_str().is_empty() || tree.is_folder(path)? { Ok(true) } else { tree.exists(path).map(|_| false) }
}

fn is_plain(name: &str) -> bool {
    !name.contains(['*', '?', '[', '\\'])
}

/// Where a glob starts, and its steps from there. In a store, the folders above its first pattern are not listed.
fn start_and_steps(glob: &str) -> (PathBuf, Vec<&str>) {
    let (mut start, rest) = match glob.split_once("://") {
        Some((scheme, rest)) if is_url(glob) => (PathBuf::from(format!("{scheme}://")), rest),
        _ => (PathBuf::from(if glob.starts_with('/') { "/" } else { "" }), glob),
    };
    let mut names: Vec<&str> = rest.split('/').filter(|name| !name.is_empty()).collect();
    if is_url(glob) {
        let plain = names.iter().take_while(|name| is_plain(name)).count();
        let with_bucket = plain.min(names.len().saturating_sub(1)).max(1);
        start.extend(names.drain(..with_bucket.min(names.len())));
    }
    (start, names)
}

/// The entries of `folders` that match `name`, which is one step of `glob`.
fn children(folders: &[PathBuf], name: &str, glob: &str, tree: &mut Tree) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if folders.len() > 1 {
        folders.iter().for_each(|folder| tree.expect_entries(folder));
    }
    if is_plain(name) {
        for path in folders.iter().map(|folder| folder.join(name)) {
            found.extend(tree.exists(&path)?.then_some(path));
        }
        return Ok(found);
    }
    let pattern = Pattern::new(&in_unix_syntax(name)).map_err(|error| invalid(glob, error.msg))?;
    // A step must spell out its start to lead into `_temporary` or a log.
    let is_avoided =
        |path: &Path| name.starts_with(['*', '?', '[']) && is_hidden(path) && hive::name_and_value(path).is_none();
    let is_match =
        |path: &PathBuf| pattern.matches(&path.file_name().unwrap_or_default().to_string_lossy()) && !is_avoided(path);
    for folder in folders {
        if is_folder(folder, tree)? {
            found.extend(tree.entries(folder)?.into_iter().filter(is_match));
        }
    }
    Ok(found)
}

fn identity(folder: &Path, tree: &Tree) -> PathBuf {
    tree.canonical(folder).unwrap_or_else(|_| folder.into())
}

fn distinct_folders(mut folders: Vec<PathBuf>, tree: &Tree) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(identity(folder, tree)));
    folders
}

fn with_subfolders(mut waiting: Vec<PathBuf>, tree: &mut Tree) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    // Links can lead to one folder twice, or in a circle.
    let mut seen = HashSet::new();
    while let Some(path) = waiting.pop() {
        if is_folder(&path, tree)? && seen.insert(identity(&path, tree)) {
            for entry in tree.entries(&path)?.into_iter().filter(|entry| !is_hidden(entry)) {
                tree.expect_entries(&entry);
                waiting.push(entry);
            }
            folders.push(path);
        }
    }
    Ok(folders)
}

/// One step of a glob as the `glob` crate spells it.
fn in_unix_syntax(name: &str) -> String {
    let mut spelt = String::new();
    let mut is_in_class = false;
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_in_class => spelt.extend(characters.next()),
            '\\' => spelt += &Pattern::escape(&characters.next().unwrap_or('\\').to_string()),
            '[' if !is_in_class => {
                is_in_class = true;
                spelt += if characters.next_if_eq(&'^').is_some() { "[!" } else { "[" };
            }
            '*' if spelt.ends_with('*') => {}
            _ => {
                is_in_class &= character != ']';
                spelt.push(character);
            }
        }
    }
    spelt
}

fn invalid(glob: &str, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("{} is not a valid glob: {reason}", shorten(glob, 80)))
}
