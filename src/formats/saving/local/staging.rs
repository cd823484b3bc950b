//! The hidden folder beside a save's place: its new parts, and the old folders that those replace.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use super::Step;
use super::lock::try_lock;

pub const PREFIX: &str = ".rddsh-saving-";
pub const PARTS: &str = "parts";
pub const OLD: &str = "old";

/// It holds the name of the save's place, and is locked while the save lives.
const OWNER: &str = "owner";

pub struct Staging {
    pub path: PathBuf,
    owner: File,
    is_kept: AtomicBool,
}

fn name_of(target: &Path) -> &[u8] {
    target.file_name().unwrap_or_default().as_encoded_bytes()
}

impl Staging {
    /// Where that of the save `id` is.
    pub fn path_of(target: &Path, id: &str) -> PathBuf {
        target.with_file_name(format!("{PREFIX}{id}"))
    }

    pub fn beside(target: &Path, id: &str) -> io::Result<Staging> {
        let path = Staging::path_of(target, id);
        fs::create_dir_all(path.join(PARTS))?;
        let mut staging = Staging { owner: File::create(path.join(OWNER))?, path, is_kept: false.into() };
        // Without a lock it stays nameless, so that no other save takes it for abandoned.
        if try_lock(&staging.owner).unwrap_or(false) {
            staging.owner.write_all(name_of(target))?;
        }
        Ok(staging)
    }

    /// Those of the saves to `target` that were killed.
    pub fn abandoned_beside(target: &Path) -> io::Result<Vec<PathBuf>> {
        let is_abandoned = |staging: &Path| -> io::Result<bool> {
            let (mut owner, mut name) = (File::options().read(true).write(true).open(staging.join(OWNER))?, Vec::new());
            owner.read_to_end(&mut name)?;
            Ok(name == name_of(target) && try_lock(&owner)?)
        };
        let siblings = fs::read_dir(target.with_file_name(""))?.flatten();
        let stagings = siblings.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        Ok(stagings.map(|entry| entry.path()).filter(|path| is_abandoned(path).unwrap_or(false)).collect())
    }

    pub fn parts(&self) -> PathBuf {
        self.path.join(PARTS)
    }

    pub fn old(&self) -> PathBuf {
        self.path.join(OLD)
    }

    /// For when it may hold folders that a table has yet to get back.
    pub fn keep(&self) {
        self.is_kept.store(true, Ordering::Relaxed);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.is_kept.load(Ordering::Relaxed) {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

/// Puts the folder `new` in the place of `folder`, with its permissions. The old one ends up where `new` was,
/// or `aside` on a file system that cannot swap.
pub fn swap(new: &Path, folder: &Path, aside: &Path, step: Step) -> io::Result<()> {
    fs::set_permissions(new, fs::metadata(folder)?.permissions())?;
    step()?;
    match renameat_with(CWD, new, CWD, folder, RenameFlags::EXCHANGE) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
            fs::create_dir_all(aside.with_file_name(""))?;
            fs::rename(folder, aside)?;
            fs::rename(new, folder).or_else(|error| fs::rename(aside, folder).and(Err(error)))
        }
        swapped => Ok(swapped?),
    }
}
