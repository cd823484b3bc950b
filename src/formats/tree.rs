//! Folders and files, whether on a disk or in a store.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::files::cannot_read;
use super::{InputFile, hive};
use crate::diagnostic::Result;
use crate::stores::{Kind, Listings, is_url, without_secrets};
use crate::system::fs;

/// It remembers what stores have answered, so it serves for one look at them.
#[derive(Default)]
pub struct Tree(Listings);

/// A path and the folders above it, which in a store end with the bucket.
pub fn ancestors(path: &Path) -> impl Iterator<Item = &Path> {
    let is_in_store = is_url(path);
    path.ancestors().take_while(move |folder| !is_in_store || is_url(folder))
}

/// A folder, and those above it as long as it is one of their `name=value` folders.
pub fn table_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let depth = ancestors(folder).take_while(|folder| hive::name_and_value(folder).is_some()).count();
    ancestors(folder).take(depth + 1)
}

impl Tree {
    /// An error if that cannot be told, as inside a folder that may not be read.
    pub fn exists(&mut self, path: &Path) -> Result<bool> {
        if is_url(path) {
            return Ok(self.0.kind(path)?.is_some());
        }
        match fs::exists(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotADirectory | ErrorKind::InvalidFilename) => Ok(false),
            told => told.map_err(|error| cannot_read(path, &error)),
        }
    }

    /// Whether it is there and is no folder. A pipe counts.
    pub fn is_file(&mut self, path: &Path) -> Result<bool> {
        Ok(if is_url(path) {
            self.0.kind(path)? == Some(Kind::Object)
        } else {
            fs::is_there(path) && !fs::is_dir(path)
        })
    }

    pub fn is_folder(&mut self, path: &Path) -> Result<bool> {
        if is_url(path) { self.0.is_folder(path) } else { Ok(fs::is_dir(path)) }
    }

    /// What is in a folder. The empty path is the working directory.
    pub fn entries(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        if is_url(folder) {
            return Ok(self.0.names(folder)?.into_iter().map(|name| folder.join(name)).collect());
        }
        let listing = fs::read_dir(Path::new(".").join(folder));
        let paths = listing.and_then(|entries| entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect());
        paths.map_err(|error| cannot_read(folder, &error))
    }

    /// The same for all the paths that lead to one folder.
    pub fn canonical(&self, folder: &Path) -> Result<PathBuf> {
        if is_url(folder) {
            return Ok(folder.into());
        }
        fs::canonicalize(Path::new(".").join(folder)).map_err(|error| cannot_read(folder, &error))
    }

    pub fn open(&mut self, path: PathBuf) -> Result<InputFile> {
        if !is_url(&path) {
            return InputFile::open(path);
        }
        let absent = || format!("no such file: {}", without_secrets(&path.to_string_lossy()));
        Ok(self.open_in_store(&path)?.ok_or_else(absent)?)
    }

    /// Nothing if it is not there, even if it has been listed.
    pub fn open_in_store(&mut self, url: &Path) -> Result<Option<InputFile>> {
        self.0.open(url)?.map(InputFile::in_store).transpose()
    }

    /// A store answers many requests as quickly as one, so it is told of the `entries` that will be asked for.
    pub fn expect_entries(&mut self, folder: &Path) {
        if is_url(folder) {
            self.0.list_ahead(folder);
        }
    }

    /// The same for `is_folder`.
    pub fn expect_is_folder(&mut self, path: &Path) {
        if is_url(path) {
            self.0.test_ahead(path);
        }
    }

    /// The same for `open`.
    pub fn expect_open(&mut self, path: &Path) {
        if is_url(path) {
            self.0.open_ahead(path);
        }
    }
}
