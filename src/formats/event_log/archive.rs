//! The zip that the History Server's Download button gives.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::LogPart;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::InputFile;
use crate::stores::failure_in;

/// Where a file lies in a zip.
pub struct Entry {
    bytes: Range<u64>,
    is_deflated: bool,
}

impl Entry {
    pub fn len(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub fn open(&self, zip: &InputFile) -> Result<Box<dyn Read>> {
        let stored = zip.raw(self.bytes.clone())?;
        Ok(if self.is_deflated { Box::new(flate2::read::DeflateDecoder::new(stored)) } else { stored })
    }
}

pub fn is_zip(file: &InputFile) -> bool {
    file.magic.starts_with(b"PK\x03\x04") || file.magic.starts_with(b"PK\x05\x06")
}

pub fn parts(zip: &InputFile) -> Result<Vec<LogPart>> {
    let refuse = |why: &str| Diagnostic::error(format!("cannot read {}: {why}", zip.name()));
    let damaged = |error| match error {
        ZipError::Io(error) if let Some(failure) = failure_in(&error) => failure,
        _ => refuse("the zip is cut short or damaged").help("download it again"),
    };
    let mut archive = ZipArchive::new(BufReader::new(Seeker { file: zip, at: 0 })).map_err(damaged)?;
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(damaged)?;
        if file.is_dir() {
            continue;
        }
        let is_deflated = file.compression() == CompressionMethod::DEFLATE;
        if file.encrypted() || !(is_deflated || file.compression() == CompressionMethod::STORE) {
            return Err(refuse("the zip is encrypted, or packed in an unusual way").help("unpack it first"));
        }
        let start = file.data_start().unwrap_or(0);
        let entry = Entry { bytes: start..start.saturating_add(file.compressed_size()), is_deflated };
        let path = zip.path.join(String::from_utf8_lossy(file.name_raw()).as_ref());
        parts.push(LogPart { path, file: zip.clone(), entry: Some(entry) });
    }
    Ok(parts)
}

struct Seeker<'a> {
    file: &'a InputFile,
    at: u64,
}

impl Read for Seeker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = self.file.raw(self.at.min(self.file.len)..self.file.len);
        let read = rest.map_err(|error| io::Error::other(error.message.clone()))?.read(buffer)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for Seeker<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => self.file.len.checked_add_signed(by),
            SeekFrom::Current(by) => self.at.checked_add_signed(by),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
