//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `{a,b}` and `\`. Besides those, `**` is any depth of folders.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::files::cannot_read;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::fs;

/// Braces multiply, so a short glob could stand for any number of paths.
const MAX_ALTERNATIVES: usize = 10_000;

/// The paths that exist and match, but for hidden ones.
pub fn matches(glob: &str) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for alternative in alternatives(glob)? {
        let mut paths = vec![PathBuf::from(if alternative.starts_with('/') { "/" } else { "" })];
        let mut names: Vec<&str> = alternative.split('/').filter(|name| !name.is_empty()).collect();
        if names.last() == Some(&"**") {
            names.push("*");
        }
        for name in names {
            paths = if name == "**" { with_subfolders(paths)? } else { children(&paths, name, glob)? };
        }
        found.extend(paths.into_iter().filter(|path| !is_hidden(path)));
    }
    Ok(found)
}

/// Spark passes over such names: `_SUCCESS`, `.part-00000.crc`, `_temporary`.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
}

/// What is in a folder. The empty path is the working directory.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(Path::new(".").join(folder));
    let paths = listing.and_then(|entries| entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect());
    paths.map_err(|error| cannot_read(folder, &error))
}

fn is_folder(path: &Path) -> bool {
    path.as_os_str().is_empty() || fs::is_dir(path)
}

/// The entries of `folders` that match `name`, which is one step of `glob`.
fn children(folders: &[PathBuf], name: &str, glob: &str) -> Result<Vec<PathBuf>> {
    if !name.contains(['*', '?', '[', '\\']) {
        return Ok(folders.iter().map(|folder| folder.join(name)).filter(|path| fs::is_there(path)).collect());
    }
    let pattern = Pattern::new(&in_unix_syntax(name)).map_err(|error| invalid(glob, error.msg))?;
    let is_match = |path: &PathBuf| pattern.matches(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut found = Vec::new();
    for folder in folders.iter().filter(|path| is_folder(path)) {
        found.extend(entries(folder)?.into_iter().filter(is_match));
    }
    Ok(found)
}

fn with_subfolders(mut waiting: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    // Links can lead to one folder twice, or in a circle.
    let mut seen = HashSet::new();
    while let Some(path) = waiting.pop() {
        if is_folder(&path) && seen.insert(fs::canonicalize(Path::new(".").join(&path)).ok()) {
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

/// The braces and commas of `text` that no backslash escapes, and where they are.
fn punctuation(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |(_, character)| {
        let counts = !is_escaped && matches!(character, '{' | '}' | ',');
        is_escaped = !is_escaped && *character == '\\';
        counts
    })
}

/// Cuts at the commas that are outside braces.
pub fn split_at_commas(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (at, mark) in punctuation(text) {
        match mark {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The globs without braces that `glob` stands for.
fn alternatives(glob: &str) -> Result<Vec<String>> {
    let mut done = Vec::new();
    let mut waiting = vec![glob.to_string()];
    while let Some(next) = waiting.pop() {
        if done.len() + waiting.len() >= MAX_ALTERNATIVES {
            return Err(invalid(glob, &format!("its braces stand for more than {MAX_ALTERNATIVES} paths")));
        }
        // The last brace to open has no others inside it.
        let Some((open, _)) = punctuation(&next).filter(|(_, mark)| *mark == '{').last() else {
            done.push(next);
            continue;
        };
        let close = punctuation(&next).find(|(at, mark)| *at > open && *mark == '}');
        let (close, _) = close.ok_or_else(|| invalid(glob, "a { is never closed"))?;
        for choice in split_at_commas(&next[open + 1..close]) {
            waiting.push([&next[..open], choice, &next[close + 1..]].concat());
        }
    }
    Ok(done)
}

fn invalid(glob: &str, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("{glob} is not a valid glob: {reason}"))
}
