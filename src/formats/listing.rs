//! Which files a path means.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::globs::{self, entries, is_hidden};
use super::{InputFile, hive};
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::system::{self, fs};

/// It also ends a circle of links.
const MAX_FOLDER_DEPTH: usize = 20;

/// What has come through pipes. A pipe gives its data once, and a statement may be checked before it runs.
#[derive(Default)]
pub struct Pipes(HashMap<PathBuf, InputFile>);

impl Pipes {
    fn open(&mut self, path: PathBuf) -> Result<InputFile> {
        if let Some(kept) = self.0.get(&path) {
            return Ok(kept.clone());
        }
        let file = InputFile::open(path)?;
        if file.is_piped() {
            self.0.insert(file.path.clone(), file.clone());
        }
        Ok(file)
    }

    /// All of standard input, which `/dev/stdin` then gives too.
    pub fn stdin(&mut self) -> std::io::Result<InputFile> {
        Ok(match self.0.entry("/dev/stdin".into()) {
            Entry::Occupied(kept) => kept.get().clone(),
            Entry::Vacant(place) => place.insert(InputFile::spool("stdin".as_ref(), std::io::stdin().lock())?).clone(),
        })
    }

    /// A named pipe gives new data each time that it is opened.
    pub fn forget_named(&mut self) {
        self.0.retain(|path, _| path.starts_with("/dev") || path.starts_with("/proc"));
    }
}

/// The files that `path` names: a file, a folder, a glob, or several of them between commas.
pub fn list_files(path: &str, pipes: &mut Pipes) -> Result<Vec<InputFile>> {
    let parts = if fs::is_there(&local_path(path)) { vec![path] } else { globs::split_at_commas(path) };
    let mut files = Vec::new();
    for part in parts {
        let part = if fs::is_there(&local_path(part)) { part } else { part.trim() };
        for (path, depth) in files_in(&matches(part)?)? {
            let mut file = pipes.open(path)?;
            file.depth = depth;
            files.push(file);
        }
    }
    if files.is_empty() { Err(Diagnostic::error(format!("there are no files in {path}"))) } else { Ok(files) }
}

/// A path as users write it, with `~` or `file:`, as the system knows it.
pub fn local_path(path: &str) -> PathBuf {
    let path = path
        .strip_prefix("file://")
        .or(path.strip_prefix("file:").filter(|rest| rest.starts_with('/')))
        .unwrap_or(path);
    path.strip_prefix("~/").zip(system::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// A folder stands for its files and those of its `name=value` folders, each with its depth among those.
/// `**` can match both a folder and what is in it, which counts once.
fn files_in(found: &BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, usize>> {
    let (folders, files): (Vec<_>, Vec<_>) =
        found.iter().map(|path| (path.clone(), 0)).partition(|it| fs::is_dir(&it.0));
    let (mut folders, mut files) = (folders, BTreeMap::from_iter(files));
    while let Some((folder, depth)) = folders.pop() {
        for entry in entries(&folder)? {
            if found.contains(&entry) {
                continue;
            }
            if fs::is_dir(&entry) && hive::name_and_value(&entry).is_some() && depth < MAX_FOLDER_DEPTH {
                folders.push((entry, depth + 1));
            } else if is_hidden(&entry) {
                continue;
            } else if fs::is_dir(&entry) {
                return Err(nested_folder(&entry, &folder));
            } else {
                files.insert(entry, depth);
            }
        }
    }
    Ok(files)
}

pub fn nested_folder(inner: &Path, outer: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} is a folder inside a folder", inner.display()))
        .help(format!("name the files with a glob, such as \"{}/**/*.*\"", outer.display()))
}

fn matches(pattern: &str) -> Result<BTreeSet<PathBuf>> {
    let path = local_path(pattern);
    if path.to_string_lossy().contains("://") {
        return Err(Diagnostic::error(format!("{pattern} is not a local path")).help(system::HELP_FOR_A_REMOTE_FILE));
    }
    if fs::is_there(&path) {
        return Ok(BTreeSet::from([path]));
    }
    if !pattern.contains(['*', '?', '[', '{']) {
        return Err(missing(pattern, &path));
    }
    let found = globs::matches(&path.to_string_lossy())?;
    if found.is_empty() { Err(Diagnostic::error(format!("no file matches {pattern}"))) } else { Ok(found) }
}

fn missing(written: &str, path: &Path) -> Diagnostic {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let siblings = fs::read_dir(folder).into_iter().flatten().flatten();
    let siblings = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let help = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), siblings)
        .or_else(|| path.is_relative().then(|| system::HELP_FOR_A_MISSING_FILE.into()));
    Diagnostic::error(format!("no such file or folder: {written}")).maybe_help(help)
}
