//! Saves text in the memory of a page, which offers it as a download.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Mode, Save};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Layout, RowWriter, local_path};
use crate::system::fs::{self, File};
use crate::system::needs_native;

const SUCCESS: &str = "_SUCCESS";

pub struct Output {
    pub destination: Destination,
}

pub struct Destination {
    pub save: Save,
    /// By their `name=value` folders and their partition.
    parts: Mutex<BTreeMap<(String, usize), File>>,
}

impl Output {
    pub fn prepare(save: Save, _: impl Fn() -> Result<()>) -> Result<Output> {
        let target = local_path(&save.path);
        let native_only = |what: &str, help: &str| Err(Diagnostic::error(needs_native(what)).help(help));
        if save.layout == Layout::Parquet {
            return native_only("saving Parquet", "a page can save with saveAsTextFile, saveAsCsv and saveAsJson");
        } else if save.compression.is_some() {
            return native_only("saving a compressed file", "leave .gz or .zst out of the name");
        } else if save.mode.keeps_rows() {
            return native_only("adding to saved rows", "save the union of the old rows and the new");
        } else if target.file_name().is_none() || save.path.contains("://") && !save.path.starts_with("file:") {
            return Err(
                Diagnostic::error(format!("cannot save to \"{}\"", save.path)).help("name a new file or folder")
            );
        }
        if !save.is_standard_output {
            check_target(&save, &target)?;
        }
        Ok(Output { destination: Destination { save, parts: Mutex::default() } })
    }

    pub fn commit(self, _: usize, _: impl Fn() -> Result<()>) -> Result<()> {
        self.destination.put_in_place();
        Ok(())
    }
}

impl Destination {
    pub fn failure(&self, error: io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot write {}: {error}", self.save.path))
    }

    /// A task that runs again starts its part afresh.
    pub fn part(&self, folders: &str, partition: usize) -> io::Result<RowWriter> {
        let file = File::holding(Vec::new());
        self.parts.lock().unwrap_or_else(PoisonError::into_inner).insert((folders.into(), partition), file.clone());
        self.save.writer(file, partition)
    }

    fn take_parts(&self) -> BTreeMap<(String, usize), File> {
        std::mem::take(&mut self.parts.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn pour(&self, _: usize, mut give: impl FnMut(String) -> Result<()>) -> Result<()> {
        let parts = self.take_parts().into_values().map(File::into_bytes);
        for lines in parts.filter(|lines| !lines.is_empty()) {
            give(String::from_utf8_lossy(&lines[..lines.len() - 1]).into())?;
        }
        Ok(())
    }

    fn put_in_place(self) {
        let (target, parts) = (local_path(&self.save.path), self.take_parts());
        let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
        if self.save.is_one_file {
            files.push((target.clone(), parts.into_values().flat_map(File::into_bytes).collect()));
        } else {
            for ((folders, partition), file) in parts {
                files.push((target.join(folders).join(self.save.part_name(partition)), file.into_bytes()));
            }
            files.push((target.join(SUCCESS), Vec::new()));
        }
        fs::replace(&target, files);
    }
}

/// What an earlier run saved gives way, or no script that saves could be run twice.
fn check_target(save: &Save, target: &Path) -> Result<()> {
    let refuse = |problem: &str, help: &str| Err(Diagnostic::error(format!("{} {problem}", save.path)).help(help));
    if target.ancestors().skip(1).any(fs::is_file) {
        return refuse("would lie inside a file", "save somewhere else");
    }
    if !fs::is_there(target) || fs::is_left_over(target) {
        return Ok(());
    }
    let is_saved = if save.is_one_file { fs::is_file(target) } else { fs::is_file(&target.join(SUCCESS)) };
    match save.mode {
        Mode::Overwrite if is_saved => Ok(()),
        _ if is_saved => refuse("already exists", "pass overwrite = true to replace it"),
        _ => refuse("already exists, and is not what this save makes", "save somewhere else"),
    }
}
