//! Which files a path means.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::braces::{Braces, split_at_commas};
use super::files::cannot_read;
use super::globs::{self, entries, exists, is_hidden};
use super::sinks::Sinks;
use super::table_formats::Tables;
use super::{InputFile, hive};
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::system::{self, fs};

/// It also ends a circle of links.
const MAX_FOLDER_DEPTH: usize = 20;

/// How much of a path an error repeats.
const SHOWN_CHARACTERS: usize = 200;

const UNCOMMITTED: &str = "a stream's output is only the files that its _spark_metadata lists";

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

pub enum Listing {
    Files(Vec<InputFile>),
    /// There are none on this machine, for this reason.
    Absent(Diagnostic),
}

/// The files that `path` names: a file, a folder, a glob, or several of them between commas.
pub fn list_files(path: &str, pipes: &mut Pipes) -> Result<Vec<InputFile>> {
    match look_for_files(path, pipes)? {
        Listing::Files(files) => Ok(files),
        Listing::Absent(reason) => Err(reason),
    }
}

/// The same, for a caller that can do without them. It is still an error if they are here, and must not be read.
pub fn look_for_files(path: &str, pipes: &mut Pipes) -> Result<Listing> {
    let parts = if fs::is_there(&local_path(path)) { vec![path] } else { split_at_commas(path) };
    let mut lister = Lister::default();
    let mut files = Vec::new();
    for part in parts {
        let part = if fs::is_there(&local_path(part)) { part } else { part.trim() };
        let place = local_path(part);
        if fs::is_there(&place) && !fs::is_dir(&place) {
            let file = pipes.open(place)?;
            lister.check_named(&file)?;
            files.push(file);
            continue;
        }
        let found = lister.matches(part)?;
        if found.is_empty() {
            return Ok(Listing::Absent(missing(part)));
        }
        for (path, depth) in lister.files_in(&found)? {
            if lister.is_data(&path)? {
                let mut file = pipes.open(path)?;
                file.depth = depth;
                files.push(file);
            }
        }
    }
    if files.is_empty() {
        let error = Diagnostic::error(format!("there are no files in {}", shorten(path, SHOWN_CHARACTERS)));
        return if lister.has_passed_over { Err(error.note(UNCOMMITTED)) } else { Ok(Listing::Absent(error)) };
    }
    Ok(Listing::Files(files))
}

/// A path as users write it, with `~` or `file:`, as the system knows it.
pub fn local_path(path: &str) -> PathBuf {
    let path = path
        .strip_prefix("file://")
        .or(path.strip_prefix("file:").filter(|rest| rest.starts_with('/')))
        .unwrap_or(path);
    path.strip_prefix("~/").zip(system::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// What is learnt on the way through the parts of one path.
#[derive(Default)]
struct Lister {
    braces: Braces,
    tables: Tables,
    sinks: Sinks,
    canonical: HashMap<PathBuf, PathBuf>,
    /// Some file was left out, as its stream never committed it.
    has_passed_over: bool,
}

impl Lister {
    fn matches(&mut self, pattern: &str) -> Result<BTreeSet<PathBuf>> {
        let path = local_path(pattern);
        if is_remote(&path) {
            Ok(BTreeSet::new())
        } else if is_glob(pattern) && !fs::is_there(&path) {
            globs::matches(&path.to_string_lossy(), &mut self.braces)
        } else {
            Ok(exists(&path)?.then_some(path).into_iter().collect())
        }
    }

    /// A folder stands for its files and those of its `name=value` folders, each with its depth among those.
    /// `**` can match both a folder and what is in it, which counts once.
    fn files_in(&mut self, found: &BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, usize>> {
        let (folders, files): (Vec<_>, Vec<_>) =
            found.iter().map(|path| (path.clone(), 0)).partition(|it| fs::is_dir(&it.0));
        let (mut folders, mut files) = (folders, BTreeMap::from_iter(files));
        while let Some((folder, depth)) = folders.pop() {
            let canonical = self.canonical(&folder)?;
            self.tables.check_outside(&canonical)?;
            self.sinks.check_whole(&canonical)?;
            for entry in entries(&folder)?.into_iter().filter(|entry| !found.contains(entry)) {
                if fs::is_dir(&entry) && hive::name_and_value(&entry).is_some() && depth < MAX_FOLDER_DEPTH {
                    folders.push((entry, depth + 1));
                } else if is_hidden(&entry) {
                    continue;
                } else if fs::is_dir(&entry) {
                    let canonical = self.canonical(&entry)?;
                    self.tables.check_outside(&canonical)?;
                    return Err(nested_folder(&entry, &folder));
                } else {
                    files.insert(entry, depth);
                }
            }
        }
        Ok(files)
    }

    /// For a file that a folder or a glob gave.
    fn is_data(&mut self, file: &Path) -> Result<bool> {
        let folder = self.folder_of(file)?;
        self.tables.check_outside(&folder)?;
        let is_uncommitted = self.sinks.is_uncommitted(&folder.join(file.file_name().unwrap_or_default()))?;
        self.has_passed_over |= is_uncommitted;
        Ok(!is_uncommitted)
    }

    /// A file that is named outright is never passed over. It may be a note that lies beside the data.
    fn check_named(&mut self, file: &InputFile) -> Result<()> {
        let is_part = file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("part-"));
        if (is_part || file.is_binary()) && !self.is_data(&file.path)? {
            let error = format!("{} is from a batch that its stream has not committed", file.name());
            return Err(Diagnostic::error(error).note(UNCOMMITTED).help("to read it all the same, copy it elsewhere"));
        }
        Ok(())
    }

    fn folder_of(&mut self, file: &Path) -> Result<PathBuf> {
        self.canonical(file.parent().unwrap_or(file))
    }

    fn canonical(&mut self, folder: &Path) -> Result<PathBuf> {
        if let Some(known) = self.canonical.get(folder) {
            return Ok(known.clone());
        }
        let canonical = fs::canonicalize(Path::new(".").join(folder)).map_err(|error| cannot_read(folder, &error))?;
        self.canonical.insert(folder.into(), canonical.clone());
        Ok(canonical)
    }
}

pub fn nested_folder(inner: &Path, outer: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} is a folder inside a folder", inner.display()))
        .help(format!("name the files with a glob, such as \"{}/**/*.*\"", outer.display()))
}

fn is_remote(path: &Path) -> bool {
    path.to_string_lossy().contains("://")
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// Why `pattern` gives nothing.
fn missing(pattern: &str) -> Diagnostic {
    let (path, written) = (local_path(pattern), shorten(pattern, SHOWN_CHARACTERS));
    if is_remote(&path) {
        return Diagnostic::error(format!("{written} is not a local path")).help(system::HELP_FOR_A_REMOTE_FILE);
    }
    if is_glob(pattern) {
        return Diagnostic::error(format!("no file matches {written}"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let siblings = fs::read_dir(folder).into_iter().flatten().flatten();
    let siblings = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let help = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), siblings)
        .or_else(|| path.is_relative().then(|| system::HELP_FOR_A_MISSING_FILE.into()));
    Diagnostic::error(format!("no such file or folder: {written}")).maybe_help(help)
}
