//! Files in memory, under the names of `std::fs`. The working directory is `/`, and a folder is
//! there as long as a file is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

static FILES: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());
/// The files and folders that have been saved, until the page has been given them.
static WRITTEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone)]
pub struct File {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Tells it from an earlier file of the same name.
    serial: u64,
    position: u64,
    /// An earlier session saved it.
    is_left_over: bool,
}

pub struct Metadata {
    len: u64,
    pub(super) serial: u64,
}

pub struct DirEntry(OsString);

impl File {
    pub fn holding(bytes: Vec<u8>) -> File {
        static MADE: AtomicU64 = AtomicU64::new(0);
        File {
            bytes: Arc::new(Mutex::new(bytes)),
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            position: 0,
            is_left_over: false,
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        std::mem::take(&mut lock(&self.bytes))
    }

    pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
        let file = lock(&FILES).get(&rooted(path.as_ref())).cloned();
        file.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "the page has no such file"))
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata { len: lock(&self.bytes).len() as u64, serial: self.serial })
    }

    pub(super) fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let bytes = lock(&self.bytes);
        let start = offset.min(bytes.len() as u64) as usize;
        (&bytes[start..]).read(buffer)
    }

    pub(super) fn write_all_at(&self, new: &[u8], offset: u64) -> io::Result<()> {
        let mut bytes = lock(&self.bytes);
        let end = usize::try_from(offset + new.len() as u64).map_err(|_| ErrorKind::OutOfMemory)?;
        if let Some(more) = end.checked_sub(bytes.len()) {
            bytes.try_reserve(more)?;
            bytes.resize(end, 0);
        }
        bytes[end - new.len()..end].copy_from_slice(new);
        Ok(())
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.read_at(buffer, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

/// It appends.
impl Write for &File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.bytes).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Metadata {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_file(&self) -> bool {
        true
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        Err(ErrorKind::Unsupported.into())
    }
}

impl DirEntry {
    pub fn file_name(&self) -> OsString {
        self.0.clone()
    }
}

/// With no `.` and no `..`.
fn rooted(path: &Path) -> PathBuf {
    let mut rooted = PathBuf::from("/");
    for step in path.components() {
        match step {
            Component::Normal(name) => rooted.push(name),
            Component::ParentDir => drop(rooted.pop()),
            _ => {}
        }
    }
    rooted
}

/// A file that the page hands in.
pub fn add(path: &Path, bytes: Vec<u8>, is_left_over: bool) {
    lock(&FILES).insert(rooted(path), File { is_left_over, ..File::holding(bytes) });
}

/// A file, or all that is in a folder.
pub fn remove(path: &Path) {
    for inner in files_at(path) {
        lock(&FILES).remove(&inner);
    }
}

/// Puts what a statement saves in place of the file or folder at `path`.
pub fn replace(path: &Path, files: Vec<(PathBuf, Vec<u8>)>) {
    remove(path);
    files.into_iter().for_each(|(path, bytes)| add(&path, bytes, false));
    lock(&WRITTEN).push(rooted(path));
}

/// The file of that name, or those in the folder at any depth.
pub fn files_at(path: &Path) -> Vec<PathBuf> {
    let path = rooted(path);
    lock(&FILES)
        .range(path.clone()..)
        .map(|(inner, _)| inner)
        .take_while(|inner| inner.starts_with(&path))
        .cloned()
        .collect()
}

/// Whether earlier sessions saved all that is there.
pub fn is_left_over(path: &Path) -> bool {
    files_at(path).iter().all(|inner| lock(&FILES)[inner].is_left_over)
}

pub fn take_written() -> BTreeSet<PathBuf> {
    lock(&WRITTEN).drain(..).collect()
}

pub fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(rooted(path.as_ref()))
}

/// There are no links.
pub use absolute as canonicalize;

pub fn create_dir_all(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    File::open(path)?.metadata()
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    Ok(lock(&File::open(path)?.bytes).clone())
}

pub fn read_dir(folder: impl AsRef<Path>) -> io::Result<impl Iterator<Item = io::Result<DirEntry>>> {
    let folder = rooted(folder.as_ref());
    let files = lock(&FILES);
    let inside = files.range(folder.clone()..).map_while(|(path, _)| path.strip_prefix(&folder).ok());
    let names: BTreeSet<OsString> = inside.filter_map(|rest| rest.iter().next()).map(OsString::from).collect();
    Ok(names.into_iter().map(|name| Ok(DirEntry(name))))
}

pub fn is_there(path: &Path) -> bool {
    let rooted = rooted(path);
    let is_held = lock(&FILES).range(rooted.clone()..).next().is_some_and(|(first, _)| first.starts_with(&rooted));
    is_held && !path.as_os_str().is_empty()
}

pub fn exists(path: &Path) -> io::Result<bool> {
    Ok(is_there(path))
}

pub fn is_file(path: &Path) -> bool {
    lock(&FILES).contains_key(&rooted(path))
}

pub fn is_dir(path: &Path) -> bool {
    is_there(path) && !is_file(path)
}
