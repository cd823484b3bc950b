//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `{a,b}` and `\`. Besides those, `**` is any depth of folders.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::braces::Braces;
use super::files::cannot_read;
use super::hive;
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::fs;

/// The paths that exist and match, but for hidden ones.
pub fn matches(glob: &str, braces: &mut Braces) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for alternative in braces.expand(glob).map_err(|reason| invalid(glob, &reason))? {
        let mut paths = vec![PathBuf::from(if alternative.starts_with('/') { "/" } else { "" })];
        let mut names: Vec<&str> = alternative.split('/').filter(|name| !name.is_empty()).collect();
        names.dedup_by(|name, before| *name == "**" && *before == "**");
        if names.last() == Some(&"**") {
            names.push("*");
        }
        for name in names {
            paths = match name {
                _ if paths.is_empty() => break,
                "**" => with_subfolders(paths)?,
                // Many folders have one parent, whose files count once.
                ".." => distinct_folders(children(&paths, name, glob)?),
                _ => children(&paths, name, glob)?,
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

/// An error if that cannot be told, as inside a folder that may not be read.
pub fn exists(path: &Path) -> Result<bool> {
    match fs::exists(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotADirectory | ErrorKind::InvalidFilename) => Ok(false),
        told => told.map_err(|error| cannot_read(path, &error)),
    }
}

/// What is in a folder. The empty path is the working directory.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(Path::new(".").join(folder));
    let paths = listing.and_then(|entries| entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect());
    paths.map_err(|error| cannot_read(folder, &error))
}

fn is_folder(path: &Path) -> Result<bool> {
    if path.as_os_str().is_empty() || fs::is_dir(path) { Ok(true) } else { exists(path).map(|_| false) }
}

/// The entries of `folders` that match `name`, which is one step of `glob`.
fn children(folders: &[PathBuf], name: &str, glob: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if !name.contains(['*', '?', '[', '\\']) {
        for path in folders.iter().map(|folder| folder.join(name)) {
            found.extend(exists(&path)?.then_some(path));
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
        if is_folder(folder)? {
            found.extend(entries(folder)?.into_iter().filter(is_match));
        }
    }
    Ok(found)
}

/// The same for all the paths that lead to one folder.
fn identity(folder: &Path) -> PathBuf {
    fs::canonicalize(Path::new(".").join(folder)).unwrap_or_else(|_| folder.into())
}

fn distinct_folders(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(identity(folder)));
    folders
}

fn with_subfolders(mut waiting: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    // Links can lead to one folder twice, or in a circle.
    let mut seen = HashSet::new();
    while let Some(path) = waiting.pop() {
        if is_folder(&path)? && seen.insert(identity(&path)) {
            waiting.extend(entries(&path)?.into_iter().filter(|entry| !is_hidden(entry)));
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
