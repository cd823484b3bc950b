//! A save into a folder of a store, which has neither renames nor locks.
//!
//! The save puts down its note, and only then lists the folder, so of two saves at least one sees the other.
//! It uploads its parts, marks its note as made, deletes what it replaces and the note, and writes `_SUCCESS`.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::keys::{self, Keys, folder_of, is_data, is_of_a_job};
use super::temporary_failure;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::changes::{self, Change};
use crate::formats::listing::files_in_store;
use crate::formats::saving::mode::{not_saved_by_a_job, of_a_stream};
use crate::formats::saving::request::{SUCCESS, age_of, part_prefix};
use crate::formats::saving::{Mode, Save};
use crate::formats::sinks;
use crate::formats::tree::{Tree, table_folders};
use crate::stores::{Prefix, despite_ctrl_c};

/// An append that began so long ago is taken for killed. If it lives, it fails when it finds its note gone.
const LONGEST_SAVE: Duration = Duration::from_secs(24 * 3600);

pub struct Folder {
    url: PathBuf,
    prefix: Prefix,
    /// What was there before the job ran.
    first_seen: Keys,
}

fn note_key(id: &str) -> String {
    format!("{}/{id}", changes::FOLDER)
}

impl Folder {
    pub fn prepare(save: &mut Save, url: &str) -> Result<Folder> {
        let (prefix, mut tree) = (Prefix::at(url), Tree::default());
        let folder = Folder { url: url.into(), first_seen: keys::list(&prefix)?, prefix };
        if tree.is_file(&folder.url)? {
            let error = Diagnostic::error(format!("{} is not a folder, and this save makes one", save.path));
            return Err(error.help("save somewhere else"));
        }
        check(save, &folder.first_seen)?;
        if save.mode.keeps_rows() && !folder.first_seen.is_empty() {
            if tree.is_folder(&table_folders(&folder.url).last().unwrap_or(&folder.url).join(sinks::LOG))? {
                return Err(of_a_stream(&save.path));
            }
            save.fit_to(&files_in_store(&folder.url)?)?;
        }
        Ok(folder)
    }

    /// `staged` is a folder on this machine with all that the job wrote.
    pub fn commit(&self, save: &Save, staged: &Path) -> Result<()> {
        let mut commit = Commit { folder: self, save, change: Change::default(), spent_notes: Vec::new() };
        if let Err(error) = commit.make(staged) {
            return Err(match despite_ctrl_c(|| commit.take_back()) {
                Ok(()) => error.note("nothing was saved, and nothing that was there has changed"),
                Err(_) if commit.change.added.is_empty() => error.note("nothing was saved"),
                Err(_) => error.note(format!(
                    "the save could not be taken back either. Its note in {} lists what it has left",
                    changes::FOLDER
                )),
            });
        }
        despite_ctrl_c(|| commit.clear_up()).map_err(|error| {
            error
                .note("the new rows are saved, and rddsh reads no old ones, but other programs may")
                .help("run this again")
        })
    }
}

/// Refuses a save to a folder that has these keys.
fn check(save: &Save, keys: &Keys) -> Result<()> {
    match save.mode {
        Mode::New if keys.iter().any(|key| folder_of(key) == changes::FOLDER) => {
            Err(Diagnostic::error(format!("another save to {} is running, or was killed", save.path))
                .help("to replace what it has written, pass overwrite = true"))
        }
        Mode::New if !keys.is_empty() => Err(keys::existing(keys).refusal(&save.path)),
        Mode::Overwrite if !keys.iter().all(|key| is_of_a_job(key)) => Err(not_saved_by_a_job(&save.path)),
        _ => Ok(()),
    }
}

struct Commit<'a> {
    folder: &'a Folder,
    save: &'a Save,
    change: Change,
    /// Those of other saves, whose void objects this one removes.
    spent_notes: Vec<String>,
}

impl Commit<'_> {
    /// Up to where the save counts. If it removes nothing, that is its end.
    fn make(&mut self, staged: &Path) -> Result<()> {
        let (prefix, note) = (&self.folder.prefix, note_key(&self.save.id));
        self.write_note()?;
        let mut before = keys::list(prefix)?;
        before.remove(&note);
        check(self.save, &before)?;
        if self.save.mode.keeps_rows() && !before.is_subset(&self.folder.first_seen) {
            self.save.check_still_fits(&files_in_store(&self.folder.url)?)?;
        }
        let mut parts = Vec::new();
        self.find_parts(staged, "", before.is_empty(), &mut parts).map_err(temporary_failure)?;
        let scope = Scope { mode: self.save.mode, folders: parts.iter().map(|(key, _)| folder_of(key)).collect() };
        self.change.removed = self.what_to_remove(&before, &scope)?;
        self.change.added = parts.iter().map(|(key, _)| key.clone()).collect();
        self.write_note()?;
        prefix.upload(&parts)?;

        let (after, own) = (keys::list(prefix)?, BTreeSet::from_iter(&self.change.added));
        let is_of_a_rival = |key: &String| scope.has(key) && is_data(key) && !own.contains(key);
        if !after.contains(&note) || after.difference(&before).any(is_of_a_rival) {
            let error = Diagnostic::error(format!("another save changed {} meanwhile", self.save.path));
            return Err(error.help("run this again"));
        }
        if self.change.removed.is_empty() {
            return despite_ctrl_c(|| self.end());
        }
        self.change.is_made = true;
        self.write_note()
    }

    /// Each file's key and path. Parts have plain names only in an empty folder, as they must replace nothing.
    fn find_parts(
        &self,
        staged: &Path,
        folder: &str,
        is_empty: bool,
        parts: &mut Vec<(String, PathBuf)>,
    ) -> io::Result<()> {
        for entry in staged.read_dir()? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if path.is_dir() {
                self.find_parts(&path, &format!("{folder}{name}/"), is_empty, parts)?;
            } else if let Some(number) = name.strip_prefix("part-") {
                let is_named_well = is_empty || self.save.mode.keeps_rows();
                let name = if is_named_well { name.clone() } else { part_prefix(&self.save.id) + number };
                parts.push((format!("{folder}{name}"), path));
            }
        }
        Ok(())
    }

    /// What the save replaces, and what saves that were killed have left.
    fn what_to_remove(&mut self, before: &Keys, scope: &Scope) -> Result<Vec<String>> {
        let is_kept = |key: &str| key == SUCCESS || folder_of(key) == changes::FOLDER;
        let mut removed: BTreeSet<&String> = before.iter().filter(|key| scope.has(key) && !is_kept(key)).collect();
        if let Some(foreign) = removed.iter().find(|key| !is_of_a_job(key)) {
            return Err(not_saved_by_a_job(Path::new(&self.save.path).join(folder_of(foreign)).display()));
        }
        if before.iter().any(|key| folder_of(key) == changes::FOLDER) {
            for (id, other) in Change::all_in(&self.folder.url, &mut Tree::default())? {
                let is_replaced = scope.mode == Mode::Overwrite
                    || !other.added.is_empty() && other.added.iter().all(|key| scope.has(key));
                let is_spent = other.is_made || is_replaced || age_of(&id).is_some_and(|age| age > LONGEST_SAVE);
                if is_spent && id != self.save.id && before.contains(&note_key(&id)) {
                    removed
                        .extend(other.void().iter().filter(|key| is_of_a_job(key)).filter_map(|key| before.get(key)));
                    self.spent_notes.push(note_key(&id));
                }
            }
        }
        Ok(removed.into_iter().cloned().collect())
    }

    fn write_note(&self) -> Result<()> {
        self.folder.prefix.put(&note_key(&self.save.id), serde_json::to_vec(&self.change).expect("it is plain data"))
    }

    fn take_back(&mut self) -> Result<()> {
        let prefix = &self.folder.prefix;
        // The note may have been marked, or deleted, by a request whose answer never came.
        self.change.is_made = false;
        if !self.change.added.is_empty() {
            self.write_note()?;
        }
        prefix.delete(&self.change.added)?;
        prefix.delete(&[note_key(&self.save.id)])
    }

    fn clear_up(&self) -> Result<()> {
        if self.change.removed.is_empty() {
            return Ok(());
        }
        self.folder.prefix.delete(&self.change.removed)?;
        self.end()
    }

    fn end(&self) -> Result<()> {
        self.folder.prefix.delete(&[&self.spent_notes[..], &[note_key(&self.save.id)]].concat())?;
        self.folder.prefix.put(SUCCESS, Vec::new())
    }
}

/// What a save replaces.
struct Scope<'a> {
    mode: Mode,
    /// Those that get rows.
    folders: BTreeSet<&'a str>,
}

impl Scope<'_> {
    fn has(&self, key: &str) -> bool {
        match self.mode {
            Mode::Append => false,
            Mode::New | Mode::Overwrite => true,
            Mode::OverwritePartitions => key.match_indices('/').any(|(end, _)| self.folders.contains(&key[..end])),
        }
    }
}
