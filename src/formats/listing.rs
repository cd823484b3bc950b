//! Which files a path means.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::braces::{Braces, split_at_commas};
use super::changes::{self, Changes};
use super::globs::{self, is_hidden};
use super::sinks::{self, Sinks};
use super::table_formats::{self, Tables};
use super::tree::{Tree, ancestors, table_folders};
use super::{InputFile, hive};
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::stores::{is_url, is_web, without_secrets};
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
    fn open(&mut self, path: PathBuf, tree: &mut Tree) -> Result<InputFile> {
        if let Some(kept) = self.0.get(&path) {
            return Ok(kept.clone());
        }
        let file = tree.open(path)?;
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
    let mut lister = Lister::default();
    let mut files = Vec::new();
    for part in parts_of(path) {
        let part = if fs::is_there(&local_path(part)) { part } else { part.trim() };
        let place = local_path(part);
        if lister.names_a_file(part, &place)? {
            let file = pipes.open(place, &mut lister.tree)?;
            if !is_web(part) {
                lister.check_named(&file)?;
            }
            files.push(file);
            continue;
        }
        let found = lister.matches(part)?;
        if found.is_empty() {
            return Ok(Listing::Absent(missing(part, &mut lister.tree)));
        }
        files.extend(lister.open_data(&found, pipes)?);
    }
    if files.is_empty() {
        let error =
            Diagnostic::error(format!("there are no files in {}", shorten(&shown_path(path), SHOWN_CHARACTERS)));
        return if lister.has_passed_over { Err(error.note(UNCOMMITTED)) } else { Ok(Listing::Absent(error)) };
    }
    Ok(Listing::Files(files))
}

/// Whether there is such a file or folder, or any that matches such a glob. It is an error if that cannot be told.
pub fn path_exists(path: &str) -> Result<bool> {
    let (mut lister, place) = (Lister::default(), local_path(path));
    if is_remote(&place) {
        return Err(missing(path, &mut lister.tree));
    }
    Ok(!path.is_empty() && (lister.names_a_file(path, &place)? || !lister.matches(path)?.is_empty()))
}

/// The files of a folder in a store, whose name is no glob.
pub(super) fn files_in_store(folder: &Path) -> Result<Vec<InputFile>> {
    Lister::default().open_data(&BTreeSet::from([folder.join("")]), &mut Pipes::default())
}

/// Cuts a path at its commas. A web address may have its own, so it goes on until the next URL.
fn parts_of(path: &str) -> Vec<&str> {
    if fs::is_there(&local_path(path)) {
        return vec![path];
    }
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for piece in split_at_commas(path) {
        if end > 0 && (!is_web(path[start..].trim_start()) || is_url(piece.trim_start())) {
            parts.push(&path[start..end - 1]);
            start = end;
        }
        end += piece.len() + 1;
    }
    parts.push(&path[start..]);
    parts
}

/// A path as lineage and messages give it, with no secret in it.
pub fn shown_path(path: &str) -> String {
    if !path.contains("://") {
        return path.into();
    }
    parts_of(path).into_iter().map(|part| without_secrets(part.trim_start())).collect::<Vec<_>>().join(",")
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
    tree: Tree,
    braces: Braces,
    tables: Tables,
    sinks: Sinks,
    changes: Changes,
    canonical: HashMap<PathBuf, PathBuf>,
    /// Some file was left out, as its stream never committed it.
    has_passed_over: bool,
}

impl Lister {
    fn names_a_file(&mut self, written: &str, place: &Path) -> Result<bool> {
        if is_url(place) && is_glob(written) {
            return Ok(false);
        }
        if !is_web(written) && written.ends_with(".parquet") {
            // `check_named` will want these.
            self.expect_logs(place.parent().unwrap_or(place));
        }
        self.tree.is_file(place)
    }

    /// Asks a store at once about all the logs that would say that `folder` is no plain one.
    fn expect_logs(&mut self, folder: &Path) {
        if !is_url(folder) {
            return;
        }
        let of_tables = ancestors(folder).flat_map(|root| table_formats::logs().map(|log| root.join(log)));
        let of_saves = table_folders(folder).flat_map(|root| [root.join(sinks::LOG), root.join(changes::FOLDER)]);
        of_tables.chain(of_saves).for_each(|log| self.tree.expect_is_folder(&log));
    }

    fn matches(&mut self, pattern: &str) -> Result<BTreeSet<PathBuf>> {
        let path = local_path(pattern);
        if is_remote(&path) {
            Ok(BTreeSet::new())
        } else if is_glob(pattern) && !fs::is_there(&path) {
            globs::matches(&path.to_string_lossy(), &mut self.braces, &mut self.tree)
        } else {
            Ok(self.tree.exists(&path)?.then_some(path).into_iter().collect())
        }
    }

    fn open_data(&mut self, found: &BTreeSet<PathBuf>, pipes: &mut Pipes) -> Result<Vec<InputFile>> {
        let mut data = Vec::new();
        for (path, depth) in self.files_in(found)? {
            if self.is_data(&path)? && !self.changes.is_void(&path, &mut self.tree)? {
                self.tree.expect_open(&path);
                data.push((path, depth));
            }
        }
        let open = |(path, depth)| {
            let mut file = pipes.open(path, &mut self.tree)?;
            file.depth = depth;
            Ok(file)
        };
        data.into_iter().map(open).collect()
    }

    /// A folder stands for its files and those of its `name=value` folders, each with its depth among those.
    /// `**` can match both a folder and what is in it, which counts once.
    fn files_in(&mut self, found: &BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, usize>> {
        let (mut folders, mut files) = (Vec::new(), BTreeMap::new());
        for path in found {
            if self.is_folder(path)? {
                self.tree.expect_entries(path);
                folders.push((path.clone(), 0));
            } else {
                files.insert(path.clone(), 0);
            }
        }
        while let Some((folder, depth)) = folders.pop() {
            let canonical = self.canonical(&folder)?;
            self.tables.check_outside(&canonical, &mut self.tree)?;
            self.sinks.check_whole(&canonical, &mut self.tree)?;
            for entry in self.tree.entries(&folder)?.into_iter().filter(|entry| !found.contains(entry)) {
                let is_folder = self.is_folder(&entry)?;
                if is_folder && hive::name_and_value(&entry).is_some() && depth < MAX_FOLDER_DEPTH {
                    self.tree.expect_entries(&entry);
                    folders.push((entry, depth + 1));
                } else if is_hidden(&entry) {
                    continue;
                } else if is_folder {
                    let canonical = self.canonical(&entry)?;
                    self.tables.check_outside(&canonical, &mut self.tree)?;
                    return Err(nested_folder(&entry, &folder));
                } else {
                    files.insert(entry, depth);
                }
            }
        }
        Ok(files)
    }

    /// Asked in this order, a store refuses a name that is both.
    fn is_folder(&mut self, path: &Path) -> Result<bool> {
        Ok(!self.tree.is_file(path)? && self.tree.is_folder(path)?)
    }

    /// For a file that a folder or a glob gave.
    fn is_data(&mut self, file: &Path) -> Result<bool> {
        let folder = self.folder_of(file)?;
        self.tables.check_outside(&folder, &mut self.tree)?;
        let file = folder.join(file.file_name().unwrap_or_default());
        let is_uncommitted = self.sinks.is_uncommitted(&file, &mut self.tree)?;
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
        let canonical = self.tree.canonical(folder)?;
        self.expect_logs(&canonical);
        self.canonical.insert(folder.into(), canonical.clone());
        Ok(canonical)
    }
}

pub fn nested_folder(inner: &Path, outer: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} is a folder inside a folder", inner.display()))
        .help(format!("name the files with a glob, such as \"{}/**\"", outer.display()))
}

/// Whether it is a URL that this build does not read.
fn is_remote(path: &Path) -> bool {
    path.to_string_lossy().contains("://") && !is_url(path)
}

fn is_glob(pattern: &str) -> bool {
    !is_web(pattern) && pattern.contains(['*', '?', '[', '{'])
}

/// Why `pattern` gives nothing.
pub(super) fn missing(pattern: &str, tree: &mut Tree) -> Diagnostic {
    let (path, written) = (local_path(pattern), shorten(&without_secrets(pattern), SHOWN_CHARACTERS));
    if is_remote(&path) {
        return Diagnostic::error(format!("{written} is not a local path")).help(system::HELP_FOR_A_REMOTE_FILE);
    }
    if is_web(pattern) {
        let help =
            written.contains(['*', '{']).then_some("a web server cannot list, so name each file, between commas");
        return Diagnostic::error(format!("the server has no file {written}")).maybe_help(help);
    }
    if is_glob(pattern) {
        return Diagnostic::error(format!("no file matches {written}"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let siblings = tree.entries(folder).into_iter().flatten();
    let siblings = siblings.map(|entry| entry.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let help = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), siblings)
        .or_else(|| (path.is_relative() && !is_url(&path)).then(|| system::HELP_FOR_A_MISSING_FILE.into()));
    Diagnostic::error(format!("no such file or folder: {written}")).maybe_help(help)
}
