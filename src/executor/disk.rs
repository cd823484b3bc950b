//! The temporary files that take what does not fit in memory.

use std::collections::BTreeMap;
use std::io;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::diagnostic::{Diagnostic, Result};
use crate::system;
use crate::system::fs::File;

/// Spilled data shares files of about this size. A file goes when the last of its data does.
const FILE_BYTES: u64 = 128 << 20;

/// Temporary files in one folder. They have no names, so no one else can open them, and the
/// system removes them however the process ends.
pub struct Disk {
    folder: PathBuf,
    vacancies: Arc<Mutex<Vacancies>>,
}

/// Where the next bytes may go.
#[derive(Default)]
struct Vacancies {
    /// The ends of the files that nobody is adding to. Writers of one file would take turns.
    ends: Vec<Position>,
    /// What dropped data has left, by size. Writing there is several times quicker than growing a file.
    holes: BTreeMap<usize, Vec<Position>>,
}

type Position = (Weak<TempFile>, u64);

/// Closing a file that has reached the disk frees its blocks, which can take seconds for a job's
/// files. So another thread does it, and neither a task nor the prompt waits.
struct TempFile(Option<File>);

impl Deref for TempFile {
    type Target = File;

    fn deref(&self) -> &File {
        self.0.as_ref().expect("it is open until it is dropped")
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        let file = self.0.take();
        // With no thread to be had, the file is closed here.
        let _ = std::thread::Builder::new().spawn(move || drop(file));
    }
}

/// Some bytes on a [`Disk`].
pub struct Spilled {
    file: Arc<TempFile>,
    offset: u64,
    pub len: usize,
    /// The size of the hole that they will leave.
    room: usize,
    vacancies: Arc<Mutex<Vacancies>>,
}

fn lock(vacancies: &Mutex<Vacancies>) -> MutexGuard<'_, Vacancies> {
    vacancies.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Vacancies {
    /// The smallest hole that `len` bytes fit and at least half fill, and its size.
    fn take_hole(&mut self, len: usize) -> Option<(Arc<TempFile>, u64, usize)> {
        loop {
            let (&room, holes) = self.holes.range_mut(len..=2 * len).next()?;
            let (file, offset) = holes.pop()?;
            if holes.is_empty() {
                self.holes.remove(&room);
            }
            if let Some(file) = file.upgrade() {
                return Some((file, offset, room));
            }
        }
    }

    fn take_end(&mut self) -> Option<(Arc<TempFile>, u64)> {
        self.ends.pop().filter(|(_, end)| *end < FILE_BYTES).and_then(|(file, end)| Some((file.upgrade()?, end)))
    }

    fn forget_closed_files(&mut self) {
        self.holes.retain(|_, holes| {
            holes.retain(|(file, _)| file.strong_count() > 0);
            !holes.is_empty()
        });
    }
}

impl Disk {
    pub fn new(folder: PathBuf) -> Disk {
        Disk { folder, vacancies: Arc::default() }
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<Spilled> {
        let hole = lock(&self.vacancies).take_hole(bytes.len());
        let written = match hole {
            Some((file, offset, room)) => system::write_all_at(&file, bytes, offset).map(|()| (file, offset, room)),
            None => self.append(bytes),
        };
        let (file, offset, room) = written.map_err(|error| {
            Diagnostic::fatal(format!("cannot write temporary data in {}: {error}", self.folder.display()))
                .help(system::HELP_FOR_A_FULL_DISK)
        })?;
        Ok(Spilled { file, offset, len: bytes.len(), room, vacancies: self.vacancies.clone() })
    }

    fn append(&self, bytes: &[u8]) -> io::Result<(Arc<TempFile>, u64, usize)> {
        let end = lock(&self.vacancies).take_end();
        let (file, offset) = match end {
            Some(end) => end,
            None => {
                lock(&self.vacancies).forget_closed_files();
                (Arc::new(TempFile(Some(system::temporary_file(Some(&self.folder))?))), 0)
            }
        };
        system::write_all_at(&file, bytes, offset)?;
        // With a little to spare, the hole will fit the next chunk of about this size.
        let room = bytes.len().next_multiple_of((bytes.len() / 16).next_power_of_two());
        lock(&self.vacancies).ends.push((Arc::downgrade(&file), offset + room as u64));
        Ok((file, offset, room))
    }
}

impl Spilled {
    pub(super) fn prefetch(&self) {
        system::prefetch(&self.file, self.offset, self.len);
    }

    pub(super) fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len];
        system::read_exact_at(&self.file, &mut bytes, self.offset)
            .map_err(|error| Diagnostic::fatal(format!("cannot read temporary data back: {error}")))?;
        Ok(bytes)
    }
}

impl Drop for Spilled {
    fn drop(&mut self) {
        lock(&self.vacancies).holes.entry(self.room).or_default().push((Arc::downgrade(&self.file), self.offset));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Disk;

    #[test]
    fn dropped_data_makes_room_for_more() {
        let disk = Disk::new(std::env::temp_dir());
        let kept = disk.write(&[1; 1000]).unwrap();
        for len in 900..1000 {
            disk.write(&vec![2; len]).unwrap();
        }
        assert!(kept.file.metadata().unwrap().len() < 5000);
    }

    proptest! {
        #[test]
        fn no_write_disturbs_what_is_kept(steps in prop::collection::vec((0usize..300, 0usize..8), 0..60)) {
            let (disk, mut kept) = (Disk::new(std::env::temp_dir()), Vec::new());
            for (step, (len, dropped)) in steps.into_iter().enumerate() {
                let bytes = vec![step as u8; len];
                kept.push((disk.write(&bytes).unwrap(), bytes));
                if dropped < kept.len() {
                    kept.remove(dropped);
                }
                for (spilled, bytes) in &kept {
                    prop_assert_eq!(&spilled.read().unwrap(), bytes);
                }
            }
        }
    }
}
