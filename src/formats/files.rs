//! Which files a path means, how they are cut into splits, and reading their bytes.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::syntax::{Diagnostic, Result, nearest};

const MAX_SPLIT_BYTES: u64 = 32 << 20;

/// A file as it was when it was listed.
#[derive(Clone)]
pub struct InputFile {
    pub path: PathBuf,
    pub len: u64,
    /// Its first bytes, which tell what kind of file it is.
    pub magic: Vec<u8>,
    /// Set by a byte-order mark or by the user.
    encoding: Option<&'static Encoding>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Disk(Version),
    /// A pipe can be read only once, so what came through it is kept in a temporary file.
    Spooled(Arc<File>),
}

#[derive(Clone, PartialEq)]
struct Version([i64; 4]);

impl Version {
    fn of(metadata: &Metadata) -> Version {
        Version([metadata.len() as i64, metadata.mtime(), metadata.mtime_nsec(), metadata.ino() as i64])
    }
}

/// Some bytes of one of the files. The split of a file that cannot be cut is all of it.
pub struct Split {
    pub file: usize,
    pub bytes: Range<u64>,
}

/// The files that `path` names: a file, a folder, a glob, or several of them between commas.
pub fn list_files(path: &str) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    let parts = if local_path(path).exists() { vec![path] } else { path.split(',').collect() };
    for part in parts.into_iter().map(|part| if local_path(part).exists() { part } else { part.trim() }) {
        for found in matches(part)? {
            if !found.is_dir() {
                files.push(InputFile::open(found)?);
                continue;
            }
            let entries = fs::read_dir(&found).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut entries: Vec<PathBuf> = entries.map_err(|error| cannot_read(&found, &error))?;
            entries.sort();
            for entry in entries.into_iter().filter(|entry| !is_hidden(entry)) {
                if entry.is_dir() {
                    let error = Diagnostic::error(format!("{} is a folder inside a folder", entry.display()));
                    return Err(
                        error.help(format!("name the files with a glob, such as \"{}/**/*.*\"", found.display()))
                    );
                }
                files.push(InputFile::open(entry)?);
            }
        }
    }
    if files.is_empty() { Err(Diagnostic::error(format!("there are no files in {path}"))) } else { Ok(files) }
}

/// A path as users write it, with `~` or `file:`, as the system knows it.
pub fn local_path(path: &str) -> PathBuf {
    let path = path
        .strip_prefix("file://")
        .or(path.strip_prefix("file:").filter(|rest| rest.starts_with('/')))
        .unwrap_or(path);
    path.strip_prefix("~/").zip(dirs::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// A script's text, from UTF-8 or, after a byte-order mark, UTF-16.
pub fn read_script(path: &Path) -> Result<String> {
    decode_script(&fs::read(path).map_err(|error| cannot_read(path, &error))?, &path.to_string_lossy())
}

pub fn decode_script(bytes: &[u8], name: &str) -> Result<String> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, ..) => {
            let line = 1 + text.split('\u{fffd}').next().unwrap_or("").matches('\n').count();
            Err(Diagnostic::error(format!("{name}, line {line}: this is not valid UTF-8"))
                .help("save the script as UTF-8"))
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let path = local_path(pattern);
    if path.to_string_lossy().contains("://") {
        return Err(Diagnostic::error(format!("{pattern} is not a local path"))
            .help("copy the data to this machine, or run the script with --spark"));
    }
    if path.exists() {
        return Ok(vec![path]);
    }
    if !pattern.contains(['*', '?', '[']) {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let siblings = fs::read_dir(folder).into_iter().flatten().flatten();
        let siblings = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let help = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), siblings)
            .or_else(|| path.is_relative().then(|| "paths are relative to the working directory".into()));
        return Err(Diagnostic::error(format!("no such file or folder: {pattern}")).maybe_help(help));
    }
    let found =
        glob::glob(&path.to_string_lossy()).map_err(|error| format!("{pattern} is not a valid glob: {}", error.msg))?;
    let found = found.map(|entry| entry.map_err(|error| cannot_read(error.path(), error.error())));
    let found: Vec<PathBuf> =
        found.filter(|entry| !entry.as_ref().is_ok_and(|path| is_hidden(path))).collect::<Result<_>>()?;
    if found.is_empty() { Err(Diagnostic::error(format!("no file matches {pattern}"))) } else { Ok(found) }
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display()))
}

impl InputFile {
    fn open(path: PathBuf) -> Result<InputFile> {
        let opened = File::open(&path).and_then(|file| match file.metadata()? {
            metadata if metadata.is_file() => InputFile::new(&path, &file, Origin::Disk(Version::of(&metadata))),
            metadata if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) => InputFile::spool(&path, file),
            _ => Err(io::Error::other("it is a device, not a file")),
        });
        opened.map_err(|error| cannot_read(&path, &error))
    }

    /// Keeps all that `pipe` gives, so that it can be split and read again.
    pub fn spool(name: &Path, mut pipe: impl Read) -> io::Result<InputFile> {
        let file = Arc::new(tempfile::tempfile()?);
        io::copy(&mut pipe, &mut &*file)?;
        InputFile::new(name, &file, Origin::Spooled(file.clone()))
    }

    fn new(path: &Path, file: &File, origin: Origin) -> io::Result<InputFile> {
        let mut magic = vec![0; 4];
        let read = file.read_at(&mut magic, 0)?;
        magic.truncate(read);
        let encoding = Encoding::for_bom(&magic).map(|(encoding, _)| encoding);
        Ok(InputFile { path: path.into(), len: file.metadata()?.len(), magic, encoding, origin })
    }

    pub fn with_encoding(self, encoding: Option<&'static Encoding>) -> InputFile {
        InputFile { encoding: self.encoding.or(encoding), ..self }
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }

    fn is_gzip(&self) -> bool {
        self.magic.starts_with(&[0x1f, 0x8b])
    }

    fn is_zstd(&self) -> bool {
        self.magic == [0x28, 0xb5, 0x2f, 0xfd]
    }

    /// Whether its bytes are its text, so that a task can start in the middle.
    pub fn is_splittable(&self) -> bool {
        !self.is_gzip() && !self.is_zstd() && self.encoding.is_none_or(|encoding| encoding == UTF_8)
    }

    pub fn name(&self) -> impl std::fmt::Display {
        self.path.display()
    }

    pub fn failure(&self, error: io::Error) -> Diagnostic {
        self.check_unchanged().err().unwrap_or_else(|| cannot_read(&self.path, &error))
    }

    /// Partitions that were read at different times must not come from different versions.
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

    pub fn handle(&self) -> Result<Arc<File>> {
        self.check_unchanged()?;
        match &self.origin {
            Origin::Disk(_) => Ok(Arc::new(File::open(&self.path).map_err(|error| self.failure(error))?)),
            Origin::Spooled(file) => Ok(file.clone()),
        }
    }

    /// Bytes as they are on disk.
    pub fn raw(&self, bytes: Range<u64>) -> Result<impl Read + use<>> {
        Ok(Window { file: self.handle()?, bytes })
    }

    /// The text of a file that cannot be cut, and else just `bytes`; without a byte-order mark.
    pub fn text(&self, bytes: Range<u64>) -> Result<Box<dyn Read>> {
        if self.is_splittable() {
            return Ok(Box::new(self.raw(bytes.start.max(self.text_start())..bytes.end)?));
        }
        let raw = self.raw(0..self.len)?;
        let plain: Box<dyn Read> = match () {
            () if self.is_gzip() => Box::new(flate2::read::MultiGzDecoder::new(raw)),
            () if self.is_zstd() => Box::new(zstd::Decoder::new(raw).map_err(|error| self.failure(error))?),
            () => Box::new(raw),
        };
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        Ok(Box::new(
            decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(plain),
        ))
    }

    /// Where in a splittable file its text starts.
    pub fn text_start(&self) -> u64 {
        if self.is_splittable() { Encoding::for_bom(&self.magic).map_or(0, |(_, len)| len as u64) } else { 0 }
    }

    /// At most `limit` bytes of its text, and whether that is all of it.
    pub fn head(&self, limit: usize) -> Result<(Vec<u8>, bool)> {
        let mut head = Vec::new();
        self.text(0..self.len)?.take(limit as u64).read_to_end(&mut head).map_err(|error| self.failure(error))?;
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
        let before =
            self.text(0..self.len).map(|text| BufReader::new(text.take(offset.saturating_sub(self.text_start()))));
        let bytes = before.into_iter().flat_map(|text| text.bytes().map_while(io::Result::ok));
        let (ends, _) = bytes.fold((0u64, 0), |(ends, last), byte| {
            (ends + u64::from(byte == b'\r' || byte == b'\n' && last != b'\r'), byte)
        });
        format!("{}, line {}", self.name(), ends + 1)
    }
}

struct Window {
    file: Arc<File>,
    bytes: Range<u64>,
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (buffer.len() as u64).min(self.bytes.end.saturating_sub(self.bytes.start)) as usize;
        let read = self.file.read_at(&mut buffer[..wanted], self.bytes.start)?;
        self.bytes.start += read as u64;
        Ok(read)
    }
}

/// Hadoop's rule, for the files that `can_cut` allows.
pub fn splits(files: &[InputFile], min_partitions: usize, can_cut: impl Fn(usize) -> bool) -> Vec<Split> {
    let total: u64 = files.iter().map(|file| file.len).sum();
    let size = (total / min_partitions as u64).clamp(1, MAX_SPLIT_BYTES);
    let mut splits = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let mut start = 0;
        while file.is_splittable() && can_cut(index) && (file.len - start) as f64 / size as f64 > 1.1 {
            splits.push(Split { file: index, bytes: start..start + size });
            start += size;
        }
        splits.push(Split { file: index, bytes: start..file.len });
    }
    splits
}

/// The same for a multiple of `min_partitions`, so that no core idles through the last round.
pub fn even_splits(files: &[InputFile], min_partitions: usize, can_cut: impl Fn(usize) -> bool) -> Vec<Split> {
    let needed = files.iter().map(|file| file.len).sum::<u64>().div_ceil(MAX_SPLIT_BYTES).max(1) as usize;
    splits(files, needed.next_multiple_of(min_partitions), can_cut)
}

impl Split {
    /// The bytes of the lines that start in `(start, end]`, and for the first split also at 0.
    pub fn lines(&self, file: &InputFile) -> Result<Range<u64>> {
        let start = if self.bytes.start == 0 { file.text_start() } else { file.next_line(self.bytes.start)? };
        Ok(start..if self.bytes.end == file.len { file.len } else { file.next_line(self.bytes.end)? })
    }
}
