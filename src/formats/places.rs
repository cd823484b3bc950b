//! Where in its input a row is.

use std::io::{self, BufRead, BufReader, Read};

use super::InputFile;
use super::files::count_line_ends;
use super::pieces::line_end;
use crate::diagnostic::Result;

/// No more of a line than this is quoted.
const MOST_QUOTED_BYTES: usize = 1000;

/// What the rows of a partition are counted in.
pub enum Numbering<'a> {
    /// Lines of this file. The format knows the byte at which each row starts.
    Lines(&'a InputFile),
    /// Rows of a file or of a list, of which so many come before the partition.
    Rows { file: Option<&'a InputFile>, before: u64 },
    /// Each row is one of these.
    Files(&'a [InputFile]),
}

impl<'a> Numbering<'a> {
    /// Those that the partition is read from.
    pub fn files(&self) -> &'a [InputFile] {
        match *self {
            Numbering::Lines(file) | Numbering::Rows { file: Some(file), .. } => std::slice::from_ref(file),
            Numbering::Rows { file: None, .. } => &[],
            Numbering::Files(files) => files,
        }
    }
}

/// Where each line of a piece starts.
pub(super) fn line_starts(bytes: &[u8], offset: u64) -> Vec<u64> {
    let (mut starts, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        starts.push(offset + at as u64);
        at += line_end(&bytes[at..]);
    }
    starts
}

/// Goes through a file's text once, to find the lines that some bytes lie in.
pub struct LineCounter<'a> {
    file: &'a InputFile,
    text: BufReader<Box<dyn Read>>,
    offset: u64,
    line: u64,
    last_byte: u8,
}

impl<'a> LineCounter<'a> {
    pub fn new(file: &'a InputFile) -> Result<LineCounter<'a>> {
        let text = BufReader::with_capacity(64 << 10, file.text(0..file.len)?);
        Ok(LineCounter { file, text, offset: file.text_start(), line: 1, last_byte: 0 })
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Reads on to `offset`, and gives its line.
    pub fn line_at(&mut self, offset: u64) -> Result<u64> {
        while self.offset < offset {
            let buffer = self.text.fill_buf().map_err(|error| self.file.failure(error))?;
            let passed = &buffer[..(buffer.len() as u64).min(offset - self.offset) as usize];
            let Some(last_byte) = passed.last() else {
                return Err(self.file.failure(io::ErrorKind::UnexpectedEof.into()));
            };
            self.line += count_line_ends(passed, self.last_byte);
            self.last_byte = *last_byte;
            let len = passed.len();
            self.offset += len as u64;
            self.text.consume(len);
        }
        Ok(self.line)
    }

    /// The line from here on, but nothing from the byte at `limit` on.
    pub fn quote(&mut self, limit: u64) -> Result<String> {
        let mut line = Vec::new();
        while self.offset < limit && line.len() < MOST_QUOTED_BYTES {
            match self.text.fill_buf().map_err(|error| self.file.failure(error))?.first() {
                None | Some(b'\n' | b'\r') => break,
                Some(byte) => line.push(*byte),
            }
            self.line_at(self.offset + 1)?;
        }
        Ok(String::from_utf8_lossy(&line).into_owned())
    }
}
