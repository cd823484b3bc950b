//! Files and memory on Unix.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use dirs::home_dir;

pub const HELP_FOR_A_MISSING_FILE: &str = "paths are relative to the working directory";
pub const HELP_FOR_A_REMOTE_FILE: &str =
    "the URLs that are read start with s3://, s3a://, gs://, abfss:// or https://; for others, use --spark";
pub const HELP_FOR_NO_PIPE: &str = "pipe it to rddsh -e '…' or to rddsh FILE.rddsh";
pub const HELP_FOR_A_LOCAL_CALL: &str = "run this script without --spark or --export";
pub const HELP_FOR_A_FULL_DISK: &str = "free some space, point TMPDIR at a larger disk, or raise --memory";
pub const HELP_FOR_UNKNOWN_CORES: &str = "pass --cores, which goes before the script's settings";
pub const HELP_FOR_LEAVING: &str = "write :quit or sys.exit(0), or press Ctrl-D";
/// What a user raises to give a job more memory.
pub const MEMORY_SETTING: &str = "--memory";
/// Those of its commands that help does not offer.
pub const IDLE_COMMANDS: &[&str] = &[];

/// What the readers use of the file system.
pub mod fs {
    pub use std::fs::{File, Metadata, canonicalize, create_dir_all, exists, metadata, read, read_dir};
    use std::path::Path;
    pub use std::path::absolute;

    pub fn is_there(path: &Path) -> bool {
        path.exists()
    }

    pub fn is_dir(path: &Path) -> bool {
        path.is_dir()
    }

    pub fn is_file(path: &Path) -> bool {
        path.is_file()
    }
}

/// The time since it was first asked for.
pub fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// It has no name, so no one else can open it, and it goes however the process ends.
pub fn temporary_file(folder: Option<&Path>) -> io::Result<File> {
    folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)
}

pub fn temporary_folder() -> PathBuf {
    std::env::temp_dir()
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Writes a file whole or not at all. One that is replaced keeps its permissions.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let mut staged = tempfile::Builder::new().permissions(permissions).tempfile_in(path.with_file_name(""))?;
    staged.write_all(bytes)?;
    staged.persist(&path).map(drop).map_err(|error| error.error)
}

/// Starts fetching some bytes, without waiting for them.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefetch(file: &File, offset: u64, len: usize) {
    #[cfg(target_os = "linux")]
    if let Some(len) = std::num::NonZeroU64::new(len as u64) {
        let _ = rustix::fs::fadvise(file, offset, Some(len), rustix::fs::Advice::WillNeed);
    }
}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

pub fn is_pipe(metadata: &Metadata) -> bool {
    metadata.file_type().is_fifo()
}

pub fn refuse_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// Gives back the memory that the allocator has kept for later.
pub fn release_memory() {
    mimalloc::collect(true);
}

pub fn resident_bytes() -> Option<usize> {
    let pages: usize = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size())
}
