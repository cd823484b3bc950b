//! Moving parts into a table as one step.
//!
//! A save locks the table's journal, writes there which folders it will change, changes them, and empties it.
//! Whoever finds a journal that is not empty and not locked takes that save back. `saving_again.scala` does the same.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::contents::is_partition;
use super::lock::Lock;
use super::staging::{OLD, PARTS, Staging, swap};
use super::{Step, is_taken};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::braces::split_at_commas;
use crate::formats::local_path;
use crate::formats::saving::request::SUCCESS;
use crate::formats::saving::request::part_prefix;
use crate::formats::saving::{Mode, Save};

pub const NAME: &str = ".rddsh-journal";

pub struct Journal {
    lock: Lock,
    root: PathBuf,
    /// The path from the root to the place of this save.
    within: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    within: PathBuf,
    replaces: bool,
    /// As paths from the save's place.
    folders: Vec<PathBuf>,
}

/// The table that a folder is a partition of, or else itself.
pub fn root_of(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| !is_partition(folder)).unwrap_or(folder)
}

/// Before `paths` are read: takes back what a killed save has half done there, and waits for one that is at it.
pub fn mend_tables(paths: &str) -> Result<()> {
    for path in split_at_commas(paths).into_iter().map(|path| local_path(path.trim())) {
        for table in path.ancestors().map(|folder| Path::new(".").join(folder)) {
            if fs::metadata(table.join(NAME)).is_ok_and(|journal| journal.len() > 0) {
                table.canonicalize().and_then(|root| Journal::open(&root, &|| Ok(()))).map_err(|error| {
                    let table = table.strip_prefix(".").unwrap_or(&table).display();
                    Diagnostic::error(format!("a save into {table} has not ended, and cannot be taken back: {error}"))
                        .help("run that save again, or read the table once as a user who may write there")
                })?;
            }
        }
    }
    Ok(())
}

impl Journal {
    /// Waits until no other save is changing the table that `target` is or lies in, and mends it.
    pub fn open(target: &Path, step: Step) -> io::Result<Journal> {
        let root = root_of(target);
        let within = target.strip_prefix(root).unwrap_or(target).into();
        let mut journal = Journal { lock: Lock::take(root.join(NAME), step)?, root: root.into(), within };
        let mut text = Vec::new();
        journal.lock.file.read_to_end(&mut text)?;
        // One that is cut short is from a save that had moved nothing.
        if let Ok(entry) = serde_json::from_slice::<Entry>(&text)
            && entry.stays_in_its_table()
        {
            entry.take_back(root)?;
        }
        journal.empty()?;
        Ok(journal)
    }

    fn empty(&mut self) -> io::Result<()> {
        self.lock.file.set_len(0)?;
        self.lock.file.rewind()
    }

    /// Moves the staged parts of these `folders` into the table: all of them, or none.
    pub fn move_in(mut self, save: &Save, staging: &Staging, folders: Vec<PathBuf>, step: Step) -> io::Result<()> {
        let replaces = save.mode == Mode::OverwritePartitions;
        let entry = Entry { id: save.id.clone(), within: self.within.clone(), replaces, folders };
        let target = entry.target(&self.root);
        let moved = self.write(&entry).and_then(|()| entry.carry_out(&target, staging, step));
        if let Err(error) = moved.and_then(|()| self.empty()) {
            if entry.take_back(&self.root).and_then(|()| self.empty()).is_err() {
                staging.keep();
            }
            return Err(error);
        }
        // The rows are saved, whatever becomes of this.
        let _ = fs::rename(staging.parts().join(SUCCESS), target.join(SUCCESS));
        Ok(())
    }

    fn write(&mut self, entry: &Entry) -> io::Result<()> {
        self.lock.file.write_all(&serde_json::to_vec(entry)?)?;
        self.lock.file.sync_all()
    }
}

impl Entry {
    fn target(&self, root: &Path) -> PathBuf {
        root.components().chain(self.within.components()).collect()
    }

    /// A journal may have come with someone else's files.
    fn stays_in_its_table(&self) -> bool {
        let is_inward = |step: Component| matches!(step, Component::Normal(name) if is_partition(name.as_ref()));
        self.id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
            && self.folders.iter().chain([&self.within]).all(|path| path.components().all(is_inward))
    }

    /// The parts of this save that a folder holds.
    fn parts_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let (prefix, mut parts) = (part_prefix(&self.id), Vec::new());
        if folder.is_dir() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                parts.extend(entry.file_name().to_string_lossy().starts_with(&prefix).then(|| entry.path()));
            }
        }
        Ok(parts)
    }

    fn carry_out(&self, target: &Path, staging: &Staging, step: Step) -> io::Result<()> {
        for folder in &self.folders {
            let (new, place) = (staging.parts().join(folder), target.join(folder));
            if !is_taken(&place) {
                fs::create_dir_all(place.with_file_name(""))?;
                step()?;
                fs::rename(new, place)?;
            } else if self.replaces {
                swap(&new, &place, &staging.old().join(folder), step)?;
            } else {
                for part in self.parts_in(&new)? {
                    step()?;
                    fs::rename(&part, place.join(part.file_name().unwrap_or_default()))?;
                }
            }
        }
        step()
    }

    /// Undoes as much as was done. If this is cut off too, it can start over.
    fn take_back(&self, root: &Path) -> io::Result<()> {
        let target = self.target(root);
        let staging = Staging::path_of(&target, &self.id);
        if self.replaces && !staging.is_dir() {
            // The old folders are gone, so the new ones are all that there is.
            return Ok(());
        }
        for folder in &self.folders {
            let place = target.join(folder);
            self.parts_in(&place)?.into_iter().try_for_each(fs::remove_file)?;
            if self.replaces {
                for old in [PARTS, OLD].map(|held| staging.join(held).join(folder)) {
                    if is_taken(&old) && self.parts_in(&old)?.is_empty() {
                        fs::create_dir_all(place.with_file_name(""))?;
                        let _ = fs::remove_dir(&place);
                        fs::rename(old, &place)?;
                    }
                }
            }
            // This fails for any folder but an empty one.
            for made in place.ancestors().take(folder.components().count()) {
                let _ = fs::remove_dir(made);
            }
        }
        Ok(())
    }
}
