//! An input file, and reading its bytes or its text.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_8};

use super::codec::{self, Codec};
use super::encoding::{as_utf8, mark_of};
use super::magic::{Binary, MAGIC_BYTES};
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::{self, Object};
use crate::system;
use crate::system::fs::{self, File, Metadata};

/// A file as it was when it was listed.
#[derive(Clone)]
pub struct InputFile {
    pub path: PathBuf,
    pub len: u64,
    /// Its first bytes, which tell what kind of file it is.
    pub magic: Vec<u8>,
    /// How many `name=value` folders lie between it and the path that the user gave.
    pub depth: usize,
    is_compressed: bool,
    binary: Option<Binary>,
    /// Set by a byte-order mark or by the user.
    encoding: Option<&'static Encoding>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Disk(Version),
    /// A pipe can be read only once, so what came through it is kept in a temporary file.
    Spooled(Arc<File>),
    Store(Arc<Object>),
}

#[derive(Clone, PartialEq)]
struct Version {
    len: u64,
    modified: Option<SystemTime>,
    inode: u64,
}

impl Version {
    fn of(metadata: &Metadata) -> Version {
        Version { len: metadata.len(), modified: metadata.modified().ok(), inode: system::inode(metadata) }
    }
}

pub(super) fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    stores::failure_in(error).unwrap_or_else(|| Diagnostic::error(format!("cannot read {}: {error}", path.display())))
}

impl InputFile {
    /// One that is on this machine. `Tree::open` takes URLs too.
    pub(super) fn open(path: PathBuf) -> Result<InputFile> {
        let opened = File::open(&path).and_then(|file| match file.metadata()? {
            metadata if metadata.is_file() => InputFile::of_file(&path, &file, Origin::Disk(Version::of(&metadata))),
            metadata if system::is_pipe(&metadata) => InputFile::spool(&path, file),
            _ => Err(io::Error::other("it is a device, not a file")),
        });
        opened.map_err(|error| cannot_read(&path, &error))
    }

    /// Keeps all that `pipe` gives, so that it can be split and read again.
    pub fn spool(name: &Path, mut pipe: impl Read) -> io::Result<InputFile> {
        let file = Arc::new(system::temporary_file(None)?);
        io::copy(&mut pipe, &mut &*file)?;
        InputFile::of_file(name, &file, Origin::Spooled(file.clone()))
    }

    pub(super) fn in_store(object: Arc<Object>) -> Result<InputFile> {
        let (path, mut magic) = (PathBuf::from(object.name()), Vec::new());
        object.reader(0..MAGIC_BYTES as u64, 0).read_to_end(&mut magic).map_err(|error| cannot_read(&path, &error))?;
        Ok(InputFile::new(&path, object.size(), magic, Origin::Store(object)))
    }

    fn of_file(path: &Path, file: &File, origin: Origin) -> io::Result<InputFile> {
        let mut magic = vec![0; MAGIC_BYTES];
        let read = system::read_at(file, &mut magic, 0)?;
        magic.truncate(read);
        Ok(InputFile::new(path, file.metadata()?.len(), magic, origin))
    }

    fn new(path: &Path, len: u64, magic: Vec<u8>, origin: Origin) -> InputFile {
        let encoding = mark_of(&magic).map(|mark| mark.encoding);
        let (is_compressed, binary) = (Codec::of(path, &magic).is_some(), Binary::of(path, &magic));
        InputFile { path: path.into(), len, magic, depth: 0, is_compressed, binary, encoding, origin }
    }

    /// If it is in a store or on a web server.
    pub fn object(&self) -> Option<&Arc<Object>> {
        if let Origin::Store(object) = &self.origin { Some(object) } else { None }
    }

    pub(super) fn is_binary(&self) -> bool {
        self.binary.is_some()
    }

    /// Names a file of a known format that is not text.
    pub fn check_is_text(&self) -> Result<()> {
        self.binary.map_or(Ok(()), |binary| Err(binary.refusal(&self.path, "text")))
    }

    /// Names a file of a known format that is not Parquet.
    #[cfg(feature = "native")]
    pub(super) fn check_is_parquet(&self) -> Result<()> {
        match self.binary {
            None | Some(Binary::Parquet) => Ok(()),
            Some(other) => Err(other.refusal(&self.path, "Parquet")),
        }
    }

    pub(super) fn is_piped(&self) -> bool {
        matches!(self.origin, Origin::Spooled(_))
    }

    pub fn with_encoding(self, encoding: Option<&'static Encoding>) -> InputFile {
        InputFile { encoding: self.encoding.or(encoding), ..self }
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }

    /// Whether its bytes are its text, so that a task can start in the middle.
    pub fn is_splittable(&self) -> bool {
        !self.is_compressed && self.encoding.is_none_or(|encoding| encoding == UTF_8)
    }

    pub fn name(&self) -> impl std::fmt::Display {
        self.path.display()
    }

    pub fn failure(&self, error: io::Error) -> Diagnostic {
        self.check_unchanged().err().unwrap_or_else(|| cannot_read(&self.path, &error))
    }

    /// Partitions that were read at different times must not come from different versions.
    /// An object is checked with each answer instead.
    pub fn check_unchanged(&self) -> Result<()> {
        let Origin::Disk(listed) = &self.origin else { return Ok(()) };
        let what = match fs::metadata(&self.path) {
            Ok(metadata) if Version::of(&metadata) == *listed => return Ok(()),
            Ok(_) => "changed",
            Err(_) => "vanished",
        };
        Err(Diagnostic::error(format!("{} has {what} since this RDD was made", self.name()))
            .help("run the line that reads it again, and those that build on it"))
    }

    /// For one that is on this machine.
    pub(super) fn handle(&self) -> Result<Arc<File>> {
        self.check_unchanged()?;
        match &self.origin {
            Origin::Disk(_) => Ok(Arc::new(File::open(&self.path).map_err(|error| self.failure(error))?)),
            Origin::Spooled(file) => Ok(file.clone()),
            Origin::Store(_) => unreachable!("an object has no file"),
        }
    }

    /// Bytes as they are stored.
    pub fn raw(&self, bytes: Range<u64>) -> Result<Box<dyn Read>> {
        self.raw_until(bytes, 0)
    }

    fn raw_until(&self, bytes: Range<u64>, likely_end: u64) -> Result<Box<dyn Read>> {
        Ok(match self.object() {
            Some(object) => Box::new(object.reader(bytes, likely_end)),
            None => Box::new(Window { file: self.handle()?, bytes }),
        })
    }

    /// The text of a file that cannot be cut, and else just `bytes`; without a byte-order mark.
    pub fn text(&self, bytes: Range<u64>) -> Result<Box<dyn Read>> {
        self.text_until(bytes, 0)
    }

    /// The same, for one who expects to read up to the byte `likely_end`. A store sends so much ahead.
    pub fn text_until(&self, bytes: Range<u64>, likely_end: u64) -> Result<Box<dyn Read>> {
        self.check_is_text()?;
        if self.is_splittable() {
            return self.raw_until(bytes.start.max(self.text_start())..bytes.end, likely_end);
        }
        let packed = self.raw_until(0..self.len, likely_end)?;
        let plain = codec::unpack(packed, &self.path).map_err(|error| self.failure(error))?;
        match Binary::of(&self.path.with_extension(""), &plain.magic) {
            Some(binary) => Err(binary.refusal(&self.path, "text").note("it is compressed too, so unpack it first")),
            None => Ok(as_utf8(plain.bytes, self.encoding)),
        }
    }

    /// Where in a splittable file its text starts.
    pub fn text_start(&self) -> u64 {
        if self.is_splittable() { mark_of(&self.magic).map_or(0, |mark| mark.len) } else { 0 }
    }

    /// At most `limit` bytes of its text, and whether that is all of it.
    pub fn head(&self, limit: usize) -> Result<(Vec<u8>, bool)> {
        let mut head = Vec::new();
        let text = self.text_until(0..self.len, if self.is_splittable() { limit as u64 } else { 0 })?;
        text.take(limit as u64).read_to_end(&mut head).map_err(|error| self.failure(error))?;
        let is_all = head.len() < limit;
        Ok((head, is_all))
    }

    /// The start of the first line that starts after byte `at` of a splittable file.
    pub fn next_line(&self, at: u64) -> Result<u64> {
        let mut bytes = BufReader::new(self.raw(at..self.len)?);
        let mut find = || -> io::Result<u64> {
            let mut end = at;
            loop {
                let buffer = bytes.fill_buf()?;
                let found = memchr::memchr2(b'\n', b'\r', buffer).map(|at| (at + 1, buffer[at]));
                let (used, last) = found.unwrap_or((buffer.len(), 0));
                bytes.consume(used);
                end += used as u64;
                if used == 0 || last != 0 {
                    return Ok(end + u64::from(last == b'\r' && bytes.fill_buf()?.starts_with(b"\n")));
                }
            }
        };
        find().map_err(|error| self.failure(error))
    }

    /// "file, line 3": where the byte at `offset` is. It reads the file again, so it is for errors.
    pub fn place(&self, offset: u64) -> String {
        if offset >= NOWHERE {
            String::new()
        } else {
            format!("{}, line {}", self.name(), self.line_ends(0..offset) + 1)
        }
    }

    /// How many lines end in this part of its text.
    pub(super) fn line_ends(&self, bytes: Range<u64>) -> u64 {
        let Ok(text) = self.text_until(bytes.clone(), bytes.end) else { return 0 };
        let mut text = BufReader::new(text.take(if self.is_splittable() { u64::MAX } else { bytes.end }));
        if !self.is_splittable() && io::copy(&mut text.by_ref().take(bytes.start), &mut io::sink()).is_err() {
            return 0;
        }
        let (mut ends, mut last) = (0, 0);
        while let Ok(some @ [.., final_byte]) = text.fill_buf() {
            ends += count_line_ends(some, last);
            last = *final_byte;
            let len = some.len();
            text.consume(len);
        }
        ends
    }
}

/// From this offset on, an error names no place, which would cost a read of the file.
pub(super) const NOWHERE: u64 = 1 << 62;

/// `before` is the byte before these, as a CRLF is one end.
pub(super) fn count_line_ends(bytes: &[u8], before: u8) -> u64 {
    let follows_return = |at: usize| at.checked_sub(1).map_or(before, |at| bytes[at]) == b'\r';
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| bytes[*at] == b'\r' || !follows_return(*at)).count() as u64
}

struct Window {
    file: Arc<File>,
    bytes: Range<u64>,
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (buffer.len() as u64).min(self.bytes.end.saturating_sub(self.bytes.start)) as usize;
        let read = system::read_at(&self.file, &mut buffer[..wanted], self.bytes.start)?;
        self.bytes.start += read as u64;
        Ok(read)
    }
}
