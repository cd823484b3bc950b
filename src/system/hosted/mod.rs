//! The same functions with no operating system: files are in memory, and the host has the clock.

pub mod fs;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use fs::{File, Metadata};

pub const HELP_FOR_A_MISSING_FILE: &str = "drop the file on the page: neither a reload nor a link keeps it";
pub const HELP_FOR_A_REMOTE_FILE: &str = "drop the file on the page: a cluster needs the native build of rddsh";
pub const HELP_FOR_NO_PIPE: &str = "drop a file on the page: a pipe needs the native build of rddsh";
pub const HELP_FOR_A_LOCAL_CALL: &str = "leave this call out of what is exported";
pub const HELP_FOR_A_FULL_DISK: &str = "the page's memory is full: use fewer rows, or the native build of rddsh";
pub const HELP_FOR_UNKNOWN_CORES: &str = "write the setting as a literal, outside any loop or branch";
pub const HELP_FOR_LEAVING: &str = "write sys.exit(0) to end a script early";
pub const MEMORY_SETTING: &str = "the budget (`:set memory`)";
pub const IDLE_COMMANDS: &[&str] = &["paste", "quit", "rebind"];

/// What the program that holds the core lends it.
#[derive(Clone, Copy)]
pub struct Host {
    /// The time since 1970. It must not go back.
    pub clock: fn() -> Duration,
    /// Takes one JSON object for the page.
    pub send: fn(&str),
}

static HOST: OnceLock<Host> = OnceLock::new();

pub fn set_host(host: Host) {
    HOST.get_or_init(|| host);
}

pub fn host() -> &'static Host {
    HOST.get().expect("the host comes before the first session")
}

pub fn needs_native(what: &str) -> String {
    format!("{what} needs the native build of rddsh")
}

/// The time since it was first asked for.
pub fn now() -> Duration {
    static START: OnceLock<Duration> = OnceLock::new();
    let start = *START.get_or_init(host().clock);
    (host().clock)().saturating_sub(start)
}

pub fn wall_clock() -> Duration {
    (host().clock)()
}

/// A worker has no way to wait but to watch the clock.
pub fn sleep(time: Duration) {
    let start = now();
    while now() - start < time {
        std::hint::spin_loop();
    }
}

pub fn home_dir() -> Option<PathBuf> {
    None
}

pub fn temporary_file(_: Option<&Path>) -> io::Result<File> {
    Ok(File::holding(Vec::new()))
}

pub fn temporary_folder() -> PathBuf {
    "the page's memory".into()
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    if file.read_at(buffer, offset)? == buffer.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::replace(path, vec![(path.into(), bytes.to_vec())]);
    Ok(())
}

pub fn prefetch(_: &File, _: u64, _: usize) {}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.serial
}

pub fn is_pipe(_: &Metadata) -> bool {
    false
}

pub fn refuse_huge_pages() {}

pub fn release_memory() {}

pub fn resident_bytes() -> Option<usize> {
    None
}
