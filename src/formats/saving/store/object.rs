//! A save that makes one object, which a store replaces in one step.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::temporary_failure;
use crate::data::text::large_byte_size;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::saving::mode::Existing;
use crate::formats::saving::{Mode, Save};
use crate::formats::tree::Tree;
use crate::stores::Prefix;

/// Only what goes in one request can be made to depend on what is there, and that request is held in memory.
const LARGEST_CONDITIONAL_BYTES: u64 = 64 << 20;

pub struct OneObject {
    folder: Prefix,
    name: String,
    url: PathBuf,
}

impl OneObject {
    pub fn prepare(save: &mut Save, folder: &str, name: &str) -> Result<OneObject> {
        let object = OneObject { folder: Prefix::at(folder), name: name.into(), url: Path::new(folder).join(name) };
        let mut tree = Tree::default();
        if object.check(save, &mut tree)? && save.mode == Mode::Append {
            let old = tree.open(object.url.clone())?;
            check_can_append(save, old.len)?;
            save.fit_to(&[old])?;
        }
        Ok(object)
    }

    /// Says whether it is there.
    fn check(&self, save: &Save, tree: &mut Tree) -> Result<bool> {
        if tree.is_folder(&self.url)? {
            let error = Diagnostic::error(format!("{} is not a file, and this save makes one", save.path));
            return Err(error.help("save somewhere else"));
        }
        // One who may only write cannot tell, and need not.
        let is_there = save.mode != Mode::Overwrite && tree.is_file(&self.url)?;
        if is_there && save.mode == Mode::New { Err(Existing::File.refusal(&save.path)) } else { Ok(is_there) }
    }

    /// `stage` saves to the file `staged`, in the same mode.
    pub fn commit(&self, save: &Save, staged: &Path, stage: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut old = None;
        if save.mode == Mode::Append {
            old = self.folder.download(&self.name, File::create(staged).map_err(temporary_failure)?)?;
        }
        stage()?;
        let len = staged.metadata().map_err(temporary_failure)?.len();
        if save.mode == Mode::Append {
            check_can_append(save, len)?;
        }
        if save.mode == Mode::Overwrite || len > LARGEST_CONDITIONAL_BYTES {
            self.check(save, &mut Tree::default())?;
            return self.folder.upload(&[(self.name.clone(), staged.into())]);
        }
        match self.folder.put_if(&self.name, fs::read(staged).map_err(temporary_failure)?, old)? {
            true => Ok(()),
            false if save.mode == Mode::New => Err(Existing::File.refusal(&save.path)),
            false => Err(Diagnostic::error(format!("another save changed {} meanwhile", save.path))
                .note("nothing was saved")
                .help("run this again; or save to a folder, to which any number of saves can append at once")),
        }
    }
}

fn check_can_append(save: &Save, len: u64) -> Result<()> {
    if len <= LARGEST_CONDITIONAL_BYTES {
        return Ok(());
    }
    let most = large_byte_size(LARGEST_CONDITIONAL_BYTES);
    Err(Diagnostic::error(format!("{} would be over {most}, which is too large to append to in a store", save.path))
        .note("nothing was saved")
        .help("save to a folder, where appending only adds parts"))
}
