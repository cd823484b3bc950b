//! Where records end, and the cells of each, with quotes taken off.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::formats::pieces::last_line_end;

/// The stretches of `bytes` that are inside quotes. It starts at a record's start, and one that is
/// still open runs past its end. A quote in the middle of a cell is only a character.
fn quoted(bytes: &[u8], separator: u8) -> impl Iterator<Item = Range<usize>> {
    let mut quotes = memchr::memchr_iter(b'"', bytes).peekable();
    std::iter::from_fn(move || {
        let open = quotes.find(|at| *at == 0 || [separator, b'\n', b'\r'].contains(&bytes[at - 1]))?;
        while let Some(close) = quotes.next() {
            if quotes.next_if_eq(&(close + 1)).is_none() {
                return Some(open..close + 1);
            }
        }
        Some(open..usize::MAX)
    })
}

/// Where a quote opens that is never closed.
pub fn open_quote(bytes: &[u8], separator: u8) -> Option<usize> {
    quoted(bytes, separator).last().filter(|last| last.end == usize::MAX).map(|last| last.start)
}

pub fn has_quoted_line_end(bytes: &[u8], separator: u8) -> bool {
    quoted(bytes, separator).any(|inside| bytes[inside.start..inside.end.min(bytes.len())].contains(&b'\n'))
}

/// The end of the last whole record.
pub fn last_end(bytes: &[u8], separator: u8) -> Option<usize> {
    let mut end = last_line_end(bytes)?;
    for inside in quoted(bytes, separator).collect::<Vec<_>>().into_iter().rev() {
        if inside.contains(&(end - 1)) {
            end = last_line_end(&bytes[..=inside.start])?;
        }
    }
    Some(end)
}

/// The end of the record that holds byte `at`.
pub fn end_after(bytes: &[u8], at: usize, separator: u8) -> usize {
    let mut inside = quoted(bytes, separator).peekable();
    for end in memchr::memchr2_iter(b'\n', b'\r', &bytes[at..]).map(|found| at + found) {
        while inside.next_if(|stretch| stretch.end <= end).is_some() {}
        if !inside.peek().is_some_and(|stretch| stretch.contains(&end)) {
            return end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
    }
    bytes.len()
}

/// Reads records one after another into one text, in which a spare byte follows each cell.
pub struct Records<'a> {
    reader: Reader,
    input: &'a [u8],
    /// How much of the input has been read.
    pub position: usize,
    text: Vec<u8>,
    /// Where each cell ends in the text.
    pub ends: Vec<u32>,
    pub quoted: Vec<bool>,
}

impl<'a> Records<'a> {
    pub fn new(input: &'a str, separator: u8) -> Records<'a> {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Records {
            reader,
            input: input.as_bytes(),
            position: 0,
            text: vec![0; input.len() + 2],
            ends: Vec::new(),
            quoted: Vec::new(),
        }
    }

    fn start_of(&self, cell: usize) -> usize {
        cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1)
    }

    pub fn cell(&self, cell: usize) -> &[u8] {
        &self.text[self.start_of(cell)..self.ends[cell] as usize]
    }

    /// Reads a record, and gives where it starts in the input and which cells are its own.
    pub fn next(&mut self) -> Option<(usize, Range<usize>)> {
        let start =
            self.position + self.input[self.position..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        let first = self.ends.len();
        loop {
            let is_quoted = self.input.get(self.position.max(start)) == Some(&b'"');
            let mut end = self.start_of(self.ends.len());
            let is_last = loop {
                if end + 1 >= self.text.len() || self.text.len() - end < self.input.len() - self.position {
                    self.text.resize(2 * self.text.len().max(end) + 2, 0);
                }
                let (result, read, written) =
                    self.reader.read_field(&self.input[self.position..], &mut self.text[end..]);
                self.position += read;
                end += written;
                match result {
                    ReadFieldResult::Field { record_end } => break record_end,
                    ReadFieldResult::End => return None,
                    ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                }
            };
            self.push(end, is_quoted);
            if is_last {
                return Some((start, first..self.ends.len()));
            }
        }
    }

    fn push(&mut self, end: usize, is_quoted: bool) {
        self.text.resize(self.text.len().max(end + 1), 0);
        self.text[end] = b',';
        self.ends.push(end as u32);
        self.quoted.push(is_quoted);
    }

    /// Drops cells from the end, or adds empty ones, until there are `len`.
    pub fn resize(&mut self, len: usize) {
        self.ends.truncate(len);
        self.quoted.truncate(len);
        while self.ends.len() < len {
            self.push(self.start_of(self.ends.len()), false);
        }
    }

    pub fn into_parts(mut self) -> (String, Vec<u32>, Vec<bool>) {
        self.text.truncate(self.start_of(self.ends.len()));
        (String::from_utf8(self.text).expect("taking quotes out of text leaves text"), self.ends, self.quoted)
    }
}
