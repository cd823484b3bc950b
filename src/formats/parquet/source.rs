//! Where the bytes of a Parquet file come from.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::diagnostic::Diagnostic;
use crate::formats::InputFile;
use crate::stores::Ranges;

/// Enough for most pages' headers.
const HEADER_BYTES: usize = 512;

#[derive(Clone)]
pub enum Source {
    Disk(Arc<File>),
    Store(Arc<Ranges>),
}

pub fn bytes_of(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).max(0) as u64;
    start..start.saturating_add(chunk.compressed_size().max(0) as u64)
}

impl Source {
    /// For the footer.
    pub fn whole(file: &InputFile) -> std::result::Result<Source, Diagnostic> {
        match file.object() {
            Some(object) => Ok(Source::Store(Arc::new(object.all_ranges()))),
            None => file.handle().map(Source::Disk),
        }
    }

    /// A store starts to send the `chunks` at once.
    pub fn of_chunks(file: &InputFile, chunks: &[Range<u64>]) -> std::result::Result<Source, Diagnostic> {
        match file.object() {
            Some(object) => Ok(Source::Store(Arc::new(object.ranges(chunks)))),
            None => file.handle().map(Source::Disk),
        }
    }

    /// At least `length` bytes, unless the file ends first.
    fn bytes_from(&self, start: u64, length: usize) -> io::Result<Bytes> {
        let file = match self {
            Source::Disk(file) => file,
            Source::Store(ranges) => return ranges.bytes_from(start, length),
        };
        // One call for each page: Parquet's own reader makes a dozen.
        let mut bytes = Vec::with_capacity(length.max(HEADER_BYTES));
        while bytes.len() < length {
            let at = start + bytes.len() as u64;
            if rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), at)? == 0 {
                break;
            }
        }
        Ok(bytes.into())
    }

    /// Why a transfer failed, if one has. That is no fault of the file's.
    pub fn failure(&self) -> Option<Diagnostic> {
        if let Source::Store(ranges) = self { ranges.failure() } else { None }
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        match self {
            Source::Disk(file) => file.len(),
            Source::Store(ranges) => ranges.size(),
        }
    }
}

impl ChunkReader for Source {
    type T = Cursor;

    fn get_read(&self, start: u64) -> Result<Cursor> {
        Ok(Cursor { source: self.clone(), at: start, next: Bytes::new() })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let bytes = self.bytes_from(start, length)?;
        if bytes.len() < length {
            return Err(ParquetError::EOF(format!("Expected to read {length} bytes, read only {}", bytes.len())));
        }
        Ok(bytes.slice(..length))
    }
}

pub struct Cursor {
    source: Source,
    at: u64,
    next: Bytes,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.next.is_empty() {
            self.next = self.source.bytes_from(self.at, 1)?;
        }
        let len = self.next.len().min(buffer.len());
        self.next.copy_to_slice(&mut buffer[..len]);
        self.at += len as u64;
        Ok(len)
    }
}
