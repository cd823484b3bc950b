//! Where the bytes of a Parquet file come from.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::diagnostic::Diagnostic;
use crate::formats::InputFile;
use crate::stores::Ranges;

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
        Ok(match self {
            Source::Disk(file) => Cursor::Disk(file.get_read(start)?),
            Source::Store(ranges) => Cursor::Store { ranges: ranges.clone(), at: start, next: Bytes::new() },
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let bytes = match self {
            Source::Disk(file) => return file.get_bytes(start, length),
            Source::Store(ranges) => ranges.bytes_from(start, length)?,
        };
        if bytes.len() < length {
            return Err(ParquetError::EOF(format!("Expected to read {length} bytes, read only {}", bytes.len())));
        }
        Ok(bytes.slice(..length))
    }
}

pub enum Cursor {
    Disk(BufReader<File>),
    Store { ranges: Arc<Ranges>, at: u64, next: Bytes },
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Cursor::Disk(file) => file.read(buffer),
            Cursor::Store { ranges, at, next } => {
                if next.is_empty() {
                    *next = ranges.bytes_from(*at, 1)?;
                }
                let len = next.len().min(buffer.len());
                next.copy_to_slice(&mut buffer[..len]);
                *at += len as u64;
                Ok(len)
            }
        }
    }
}
