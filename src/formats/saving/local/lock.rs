//! A file that one process holds at a time. The system lets go of it when that process dies.
//!
//! The locks are those of `fcntl`, as Java has no others and a Spark driver takes them too. A process
//! loses one when it closes any handle of the file, so it never opens a file that it holds.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::Duration;

use rustix::fs::{FlockOperation, OFlags, fcntl_lock};
use rustix::io::Errno;

use super::Step;

/// Its file is removed afterwards, unless something is left written in it.
pub struct Lock {
    pub file: File,
    path: PathBuf,
}

/// Whether this process now holds the file, which is open for writing.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

impl Lock {
    /// Waits for its turn.
    pub fn take(path: PathBuf, step: Step) -> io::Result<Lock> {
        let mut options = File::options();
        options.read(true).write(true).create(true).custom_flags(OFlags::NOFOLLOW.bits() as i32);
        loop {
            let file = options.open(&path)?;
            while !try_lock(&file)? {
                step()?;
                std::thread::sleep(Duration::from_millis(5));
            }
            let lock = Lock { file, path: path.clone() };
            // The one before may have removed it.
            if lock.is_in_place() {
                return Ok(lock);
            }
        }
    }

    fn is_in_place(&self) -> bool {
        let (held, named) = (self.file.metadata(), fs::symlink_metadata(&self.path));
        held.is_ok_and(|held| named.is_ok_and(|named| held.ino() == named.ino()))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() && self.file.metadata().is_ok_and(|held| held.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
