//! The folder that a Spark stream writes. Only the files in its `_spark_metadata` log count, as the others are
//! what failed or unfinished batches left.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::files::cannot_read;
use super::hive;
use super::tree::{Tree, table_folders};
use crate::diagnostic::{Diagnostic, Result};

pub(super) const LOG: &str = "_spark_metadata";

/// The sinks that have been met. All paths here are canonical.
#[derive(Default)]
pub struct Sinks(HashMap<PathBuf, Option<Sink>>);

struct Sink {
    committed: HashSet<PathBuf>,
    /// A file that the log lists, and that is not there.
    missing: Option<String>,
}

/// A line of the log.
#[derive(Deserialize)]
struct Logged {
    /// A URI, of the place where the sink was when the file was written.
    path: String,
    #[serde(default)]
    action: String,
}

impl Sinks {
    /// Whether a file lies in a sink, or in one of its `name=value` folders, and is not in its log.
    pub fn is_uncommitted(&mut self, file: &Path, tree: &mut Tree) -> Result<bool> {
        for folder in table_folders(file.parent().unwrap_or(file)) {
            if let Some(sink) = self.at(folder, tree)? {
                return Ok(!sink.committed.contains(file));
            }
        }
        Ok(false)
    }

    /// Refuses a `folder` that is a sink, and lacks a file of its log.
    pub fn check_whole(&mut self, folder: &Path, tree: &mut Tree) -> Result<()> {
        let Some(missing) = self.at(folder, tree)?.and_then(|sink| sink.missing.as_ref()) else { return Ok(()) };
        Err(Diagnostic::error(format!("{} lists {missing}, which is not there", folder.join(LOG).display()))
            .help("to read the files that are left, name them with a glob"))
    }

    fn at(&mut self, folder: &Path, tree: &mut Tree) -> Result<Option<&Sink>> {
        let sink = match self.0.entry(folder.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(tree.is_folder(&folder.join(LOG))?.then(|| Sink::read(folder, tree)).transpose()?)
            }
        };
        Ok(sink.as_ref())
    }
}

impl Sink {
    fn read(root: &Path, tree: &mut Tree) -> Result<Sink> {
        let mut uris = BTreeSet::new();
        let batches = batches(&root.join(LOG), tree)?;
        batches.iter().for_each(|batch| tree.expect_open(batch));
        for batch in batches {
            for Logged { path, action } in lines_of(&batch, tree)? {
                if action == "delete" {
                    uris.remove(&path)
                } else {
                    uris.insert(path)
                };
            }
        }
        let mut sink = Sink { committed: HashSet::new(), missing: None };
        for uri in uris {
            match find(root, Path::new(&hive::unescaped(&uri)), tree)? {
                Some(file) => drop(sink.committed.insert(file)),
                None => sink.missing = Some(uri),
            }
        }
        Ok(sink)
    }
}

/// Where the file that was written as `logged` is now. The sink may have been moved or copied since.
fn find(root: &Path, logged: &Path, tree: &mut Tree) -> Result<Option<PathBuf>> {
    let tail = |folder: &Path| Some(root.join(logged.strip_prefix(folder).ok()?));
    let depth = logged.ancestors().skip(1).take_while(|folder| hive::name_and_value(folder).is_some()).count();
    // The sink's own name may have been a `name=value` too.
    let places: Vec<PathBuf> = logged.ancestors().skip(1).take(depth + 1).filter_map(tail).collect();
    for file in places.into_iter().rev() {
        tree.expect_entries(file.parent().unwrap_or(root));
        if tree.is_file(&file)? {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// The log's files, in order. `9.compact` stands for batch 9 and all before it.
fn batches(log: &Path, tree: &mut Tree) -> Result<Vec<PathBuf>> {
    let mut by_number = BTreeMap::new();
    let mut first = 0;
    for path in tree.entries(log)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let Ok(number) = name.trim_end_matches(".compact").parse::<u64>() else { continue };
        if name.ends_with(".compact") {
            first = first.max(number);
            by_number.insert(number, path);
        } else {
            by_number.entry(number).or_insert(path);
        }
    }
    let needed = by_number.split_off(&first);
    if let Some((lacking, _)) = (first..=u64::MAX).zip(needed.keys()).find(|(expected, number)| expected != *number) {
        return Err(format!("{} lacks batch {lacking}, so the stream's files are not known", log.display()).into());
    }
    Ok(needed.into_values().collect())
}

fn lines_of(batch: &Path, tree: &mut Tree) -> Result<Vec<Logged>> {
    let (file, mut bytes) = (tree.open(batch.into())?, Vec::new());
    file.raw(0..file.len)?.read_to_end(&mut bytes).map_err(|error| cannot_read(batch, &error))?;
    let lines = bytes.strip_prefix(b"v1").map(|rest| serde_json::Deserializer::from_slice(rest).into_iter());
    let lines = lines.and_then(|lines| lines.collect::<serde_json::Result<_>>().ok());
    lines.ok_or_else(|| format!("{} is damaged, so the stream's files are not known", batch.display()).into())
}
