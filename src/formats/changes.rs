//! A store cannot rename, so a save into a folder there first notes which objects it adds and which it removes.
//! While that note is there, readers pass over the one set or the other, and so see the save whole or not at all.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::tree::{Tree, table_folders};
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::is_url;

/// It has a note for each save that has not ended, named by the save's id.
pub const FOLDER: &str = "_rddsh_saving";

/// Its keys are relative to the folder that is saved to.
#[derive(Default, Serialize, Deserialize)]
pub struct Change {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// All that it adds is there.
    pub is_made: bool,
}

impl Change {
    /// Those that are noted in `table`, each after its id.
    pub fn all_in(table: &Path, tree: &mut Tree) -> Result<Vec<(String, Change)>> {
        let (folder, mut changes) = (table.join(FOLDER), Vec::new());
        let notes = if tree.is_folder(&folder)? { tree.entries(&folder)? } else { Vec::new() };
        for note in notes {
            let Some(file) = tree.open_in_store(&note)? else { continue };
            let mut text = Vec::new();
            file.raw(0..file.len)?.read_to_end(&mut text).map_err(|error| file.failure(error))?;
            let change = serde_json::from_slice(&text).map_err(|_| {
                Diagnostic::error(format!("{} is damaged, so the table's files are not known", file.name()))
                    .help("it is from a save that did not end; check the table's files, and then remove it")
            })?;
            changes.push((note.file_name().unwrap_or_default().to_string_lossy().into_owned(), change));
        }
        Ok(changes)
    }

    /// The keys that are no part of the table.
    pub fn void(&self) -> &[String] {
        if self.is_made { &self.removed } else { &self.added }
    }
}

/// The void objects of each folder that has been met.
#[derive(Default)]
pub struct Changes(HashMap<PathBuf, HashSet<PathBuf>>);

impl Changes {
    pub fn is_void(&mut self, file: &Path, tree: &mut Tree) -> Result<bool> {
        for table in table_folders(file.parent().unwrap_or(file)).filter(|table| is_url(table)) {
            let void = match self.0.entry(table.into()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let changes = Change::all_in(table, tree)?;
                    new.insert(changes.iter().flat_map(|(_, it)| it.void()).map(|key| table.join(key)).collect())
                }
            };
            if void.contains(file) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
