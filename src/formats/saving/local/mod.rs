//! Makes saved output appear on this machine whole or not at all.
//!
//! It is written in a hidden folder beside its place. One rename puts a file or a whole folder there.
//! Parts that join a table take several, which a journal makes one step.

mod contents;
mod journal;
#[cfg(test)]
mod kill_tests;
mod lock;
mod one_file;
mod staging;

pub use journal::mend_tables;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::mode::not_saved_by_a_job;
use super::request::SUCCESS;
use super::{Mode, Save};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::table_formats::check_not_saved_in_table;
use crate::formats::{RowWriter, local_path};
use contents::{existing, has_only_parts, innermost_folders, is_job_output, table_files};
use journal::Journal;
use one_file::lock_file;
use staging::{Staging, swap};

/// Called before each step of a commit. It fails after Ctrl-C.
type Step<'a> = &'a dyn Fn() -> io::Result<()>;

pub struct Destination {
    pub save: Save,
    /// Through a link, it is what the link leads to that changes.
    target: PathBuf,
    staging: Staging,
}

fn as_step(go_on: impl Fn() -> Result<()>) -> impl Fn() -> io::Result<()> {
    move || go_on().map_err(|_| io::ErrorKind::Interrupted.into())
}

impl Destination {
    /// Refuses now what could not be committed later. An error from `go_on` ends a wait for another save.
    pub fn prepare(mut save: Save, go_on: impl Fn() -> Result<()>) -> Result<Destination> {
        let given = local_path(&save.path);
        if given.file_name().is_none() || save.path.contains("://") && !save.path.starts_with("file:") {
            let error = Diagnostic::error(format!("cannot save to \"{}\"", save.path));
            return Err(error.help("name a new file or folder on this machine, or in s3://, gs:// or abfss://"));
        }
        let target = if save.is_standard_output {
            std::env::temp_dir().join(&save.id)
        } else {
            fs::canonicalize(&given).or_else(|_| std::path::absolute(&given)).map_err(|it| cannot_write(&save, &it))?
        };
        if !save.is_standard_output {
            check_not_saved_in_table(&target)?;
        }
        if is_taken(&target) {
            check_target(&save, &target)?;
        }
        if save.mode.keeps_rows() && is_taken(&target) {
            // Another save must not change the files while their columns are read.
            let (step, failure) = (&as_step(go_on), |error| cannot_write(&save, &error));
            let _file = save.is_one_file.then(|| lock_file(&target, step)).transpose().map_err(failure)?;
            let _table = (!save.is_one_file).then(|| Journal::open(&target, step)).transpose().map_err(failure)?;
            save.fit_to(&table_files(&target)?)?;
        }
        Destination::at(save, target)
    }

    /// With no look at what is there.
    pub(super) fn at(save: Save, target: PathBuf) -> Result<Destination> {
        let staging = Staging::beside(&target, &save.id).map_err(|error| cannot_write(&save, &error))?;
        Ok(Destination { save, target, staging })
    }

    pub(super) fn target(&self) -> &Path {
        &self.target
    }

    pub fn failure(&self, error: io::Error) -> Diagnostic {
        cannot_write(&self.save, &error)
    }

    fn part_path(&self, folders: &str, partition: usize) -> PathBuf {
        self.staging.parts().join(folders).join(self.save.part_name(partition))
    }

    /// Starts a partition's file in these `name=value` folders. A task that runs again starts it afresh.
    pub fn part(&self, folders: &str, partition: usize) -> io::Result<RowWriter> {
        fs::create_dir_all(self.staging.parts().join(folders))?;
        self.save.writer(File::create(self.part_path(folders, partition))?, partition)
    }

    /// For one Parquet file: moves the rows of a finished part to the end of `whole`.
    pub fn move_part(&self, partition: usize, whole: &mut RowWriter) -> io::Result<()> {
        let path = self.part_path("", partition);
        whole.copy_from(&path)?;
        fs::remove_file(path)
    }

    /// For standard output: gives the text of `parts` files, some whole lines at a time.
    pub fn pour(&self, parts: usize, mut give: impl FnMut(String) -> Result<()>) -> Result<()> {
        for part in 0..parts {
            let mut file = BufReader::new(File::open(self.part_path("", part)).map_err(|error| self.failure(error))?);
            loop {
                let mut lines = String::new();
                while lines.len() < 64 << 10 && file.read_line(&mut lines).map_err(|error| self.failure(error))? > 0 {}
                if lines.pop().is_none() {
                    break;
                }
                give(lines)?;
            }
        }
        Ok(())
    }

    /// Puts `parts` files in place: joined into one, or as a folder. An error from `go_on` calls that off.
    pub fn commit(self, parts: usize, go_on: impl Fn() -> Result<()>) -> Result<()> {
        let step = &as_step(go_on);
        if !self.save.is_one_file {
            File::create(self.staging.parts().join(SUCCESS)).map_err(|error| self.failure(error))?;
            self.put_in_place(&self.staging.parts(), step)?;
        } else if self.save.mode == Mode::Append {
            self.append_to_file(parts, step)?;
        } else {
            let whole = self.part_path("", 0);
            self.join(&whole, 1..parts, step).map_err(|error| self.failure(error))?;
            self.put_in_place(&whole, step)?;
        }
        // The rows are saved, whatever becomes of this.
        let _ = self.clear_killed_saves();
        Ok(())
    }

    fn put_in_place(&self, staged: &Path, step: Step) -> Result<()> {
        let failure = |error| self.failure(error);
        step().map_err(failure)?;
        if !is_taken(&self.target) {
            match self.put_in_new_place(staged) {
                // Another save came first.
                Err(_) if is_taken(&self.target) => {}
                put => return put.map_err(failure),
            }
        }
        check_target(&self.save, &self.target)?;
        // What is there is about to change, so the new output must outlive a power cut.
        sync(staged).and_then(|()| step()).map_err(failure)?;
        if self.save.is_one_file {
            return self.replace(staged, step).map_err(failure);
        }
        let journal = Journal::open(&self.target, step).map_err(failure)?;
        if self.save.mode.keeps_rows() {
            self.join_table(journal, step)
        } else {
            self.replace(staged, step).map_err(failure)
        }
    }

    /// In one step that fails if another save has taken the place.
    fn put_in_new_place(&self, staged: &Path) -> io::Result<()> {
        if !self.save.is_one_file {
            // A folder is never renamed onto a file, nor onto a folder that holds anything.
            return fs::rename(staged, &self.target);
        }
        let mut file = TempPath::try_from_path(staged)?;
        file.disable_cleanup(true);
        Ok(file.persist_noclobber(&self.target)?)
    }

    fn replace(&self, staged: &Path, step: Step) -> io::Result<()> {
        if self.save.is_one_file {
            fs::set_permissions(staged, fs::metadata(&self.target)?.permissions())?;
            step()?;
            return fs::rename(staged, &self.target);
        }
        swap(staged, &self.target, &self.staging.old(), step)
    }

    fn join_table(&self, journal: Journal, step: Step) -> Result<()> {
        self.save.check_still_fits(&table_files(&self.target)?)?;
        let folders = innermost_folders(&self.staging.parts(), self.save.folders.len());
        let folders = folders.map_err(|error| self.failure(error))?;
        let is_foreign = |folder: &PathBuf| is_taken(folder) && !has_only_parts(folder);
        if self.save.mode == Mode::OverwritePartitions
            && let Some(foreign) = folders.iter().map(|folder| self.target.join(folder)).find(is_foreign)
        {
            return Err(not_saved_by_a_job(foreign.display()).note("nothing was saved"));
        }
        journal.move_in(&self.save, &self.staging, folders, step).map_err(|error| self.failure(error))
    }

    /// Removes the hidden folders that killed saves to this path have left.
    fn clear_killed_saves(self) -> io::Result<()> {
        drop(self.staging);
        let abandoned = Staging::abandoned_beside(&self.target)?;
        if !abandoned.is_empty() && !self.save.is_one_file {
            // One of them may hold folders that the table must get back.
            Journal::open(&self.target, &|| Ok(()))?;
        }
        abandoned.into_iter().try_for_each(fs::remove_dir_all)
    }
}

/// A link that leads nowhere counts.
fn is_taken(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync(&entry?.path()))
    } else {
        File::open(path)?.sync_all()
    }
}

fn cannot_write(save: &Save, error: &io::Error) -> Diagnostic {
    if error.kind() == io::ErrorKind::Interrupted {
        return Diagnostic::interrupted();
    }
    let reason = error.to_string();
    let reason = reason.split(" at path ").next().unwrap_or("");
    Diagnostic::error(format!("cannot write {}: {reason}", save.path))
        .note("nothing was saved, and nothing that was there has changed")
}

/// For a `target` that exists.
fn check_target(save: &Save, target: &Path) -> Result<()> {
    let refuse = |problem: &str| Err(Diagnostic::error(format!("{} {problem}", save.path)).help("save somewhere else"));
    let is_of_its_kind = if save.is_one_file { target.is_file() } else { target.is_dir() };
    match save.mode {
        Mode::New if !is_of_its_kind => refuse("already exists"),
        Mode::New => Err(existing(target).refusal(&save.path)),
        Mode::Overwrite if !save.is_one_file && !is_job_output(target) => Err(not_saved_by_a_job(&save.path)),
        _ if is_of_its_kind => Ok(()),
        _ if save.is_one_file => refuse("is not a file, and this save makes one"),
        _ => refuse("is not a folder, and this save makes one"),
    }
}
