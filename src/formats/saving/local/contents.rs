//! What is in a folder that a save is about to change.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{journal, staging};
use crate::diagnostic::Result;
use crate::formats::globs::is_hidden;
use crate::formats::saving::mode::{Existing, of_a_stream};
use crate::formats::saving::request::{SUCCESS, is_job_file};
use crate::formats::tree::Tree;
use crate::formats::{InputFile, Listing, Pipes, hive, look_for_files, sinks};

pub fn is_partition(folder: &Path) -> bool {
    hive::name_and_value(folder).is_some()
}

/// The files of data in a table, or the one file that it is.
pub fn table_files(table: &Path) -> Result<Vec<InputFile>> {
    if journal::root_of(table).join(sinks::LOG).is_dir() {
        return Err(of_a_stream(table.display()));
    }
    Ok(match look_for_files(&table.to_string_lossy(), &mut Pipes::default())? {
        Listing::Files(files) => files,
        Listing::Absent(_) => Vec::new(),
    })
}

pub fn existing(path: &Path) -> Existing {
    match partitions_in(path) {
        _ if !path.is_dir() => Existing::File,
        0 => Existing::Files(
            Tree::default().entries(path).unwrap_or_default().iter().filter(|entry| !is_hidden(entry)).count(),
        ),
        folders => Existing::Partitions(folders),
    }
}

/// How many innermost `name=value` folders there are.
fn partitions_in(folder: &Path) -> usize {
    let inner = Tree::default().entries(folder).unwrap_or_default();
    let inner = inner.iter().filter(|entry| is_partition(entry) && entry.is_dir() && !entry.is_symlink());
    inner.map(|entry| partitions_in(entry).max(1)).sum()
}

/// The folders that lie `depth` levels below `top`, as paths from there, in order.
pub fn innermost_folders(top: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let mut folders = vec![PathBuf::new()];
    for _ in 0..depth {
        for folder in std::mem::take(&mut folders) {
            for entry in fs::read_dir(top.join(&folder))? {
                folders.push(folder.join(entry?.file_name()));
            }
        }
        folders.retain(|folder| is_partition(folder));
    }
    folders.sort();
    Ok(folders)
}

/// Whether the folder is empty, or holds nothing that a job would not write. It must have `_SUCCESS`,
/// or be a partition of a table that has.
pub fn is_job_output(folder: &Path) -> bool {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    let levels = 1 + folder.ancestors().take_while(|folder| is_partition(folder)).count();
    is_empty || folder.ancestors().take(levels).any(|table| table.join(SUCCESS).is_file()) && has_only_parts(folder)
}

/// Parts, Hadoop's checksums and what saves keep while they run, perhaps in `name=value` folders.
pub fn has_only_parts(folder: &Path) -> bool {
    let is_ours = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name == journal::NAME || name.starts_with(staging::PREFIX) {
            return true;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return is_partition(&entry.path()) && has_only_parts(&entry.path());
        }
        entry.path().is_file() && is_job_file(&name)
    };
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_ours)))
}
