//! A piece of a CSV file as a grid of cells.

use std::ops::Range;
use std::sync::Arc;

use super::dialect::Dialect;
use super::records::{Records, open_quote};
use crate::data::simd::find_all;
use crate::data::text::counted;
use crate::formats::InputFile;
use crate::formats::pieces::into_text;
use crate::syntax::{Diagnostic, Result};

pub struct Cells<'a> {
    pub text: Arc<String>,
    pub rows: usize,
    width: usize,
    /// Cell `i` lies between `marks[i]` and `marks[i + 1]`, which are the bytes around it.
    marks: Vec<u32>,
    /// Every line ends in a CR that is not part of its last cell.
    has_returns: bool,
    /// These two are empty if `text` is the piece as it was read, which then has no quotes.
    quoted: Vec<bool>,
    row_starts: Vec<usize>,
    file: &'a InputFile,
    offset: u64,
}

/// `piece` as text, or an error that says how to name its encoding.
pub fn decode(piece: Vec<u8>, separator: u8, file: &InputFile, offset: u64) -> Result<String> {
    into_text(piece).map_err(|(bytes, at)| {
        let column =
            1 + bytes[..at].iter().rev().take_while(|byte| **byte != b'\n').filter(|byte| **byte == separator).count();
        Diagnostic::error(format!(
            "{}, column {column}: the byte 0x{:02X} is not valid UTF-8",
            file.place(offset + at as u64),
            bytes[at]
        ))
        .help("name the file's encoding, such as encoding = \"windows-1252\"")
    })
}

impl<'a> Cells<'a> {
    pub fn new(piece: Vec<u8>, dialect: &Dialect, file: &'a InputFile, offset: u64) -> Result<Cells<'a>> {
        let text = decode(piece, dialect.separator, file, offset)?;
        let width = dialect.columns.len();
        let (quoted, row_starts) = Default::default();
        let mut cells = Cells {
            text: Arc::default(),
            rows: 0,
            width,
            marks: Vec::new(),
            has_returns: false,
            quoted,
            row_starts,
            file,
            offset,
        };
        match regular_marks(text.as_bytes(), dialect.separator, width) {
            Some(found) => ((cells.marks, cells.has_returns), cells.text) = (found, Arc::new(text)),
            None => cells.parse(&text, dialect)?,
        }
        cells.rows = (cells.marks.len() - 1) / width;
        Ok(cells)
    }

    /// The path for any piece: quotes, blank rows, rows of the wrong length.
    fn parse(&mut self, text: &str, dialect: &Dialect) -> Result<()> {
        let place = |at: usize| self.file.place(self.offset + at as u64);
        if let Some(at) = open_quote(text.as_bytes(), dialect.separator) {
            let error = Diagnostic::error(format!("{}: a quote opens here and is never closed", place(at)));
            return Err(error.help("close it in the file, or read the lines with textFile"));
        }
        let mut records = Records::new(text, dialect.separator);
        while let Some((start, cells)) = records.next() {
            let is_blank = |cell: usize| {
                records.cell(cell).trim_ascii().is_empty() && !(dialect.quotes_mark_text && records.quoted[cell])
            };
            let used = cells.clone().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1);
            if used == 0 {
                records.resize(cells.start);
                continue;
            }
            if !dialect.ragged && (used > self.width || cells.len() < self.width) {
                let (found, column) = (counted(cells.len(), "cell"), cells.len().min(self.width) + 1);
                return Err(Diagnostic::error(format!("{}, column {column}: this row has {found}, and the others have {}", place(start), self.width))
                    .help("pass ragged = true to fill short rows with None and cut long ones; or set sep or skip, if they were guessed wrong"));
            }
            records.resize(cells.start + self.width);
            self.row_starts.push(start);
        }
        let (text, ends, quoted) = records.into_parts();
        (self.text, self.marks, self.quoted) = (Arc::new(text), [u32::MAX].into_iter().chain(ends).collect(), quoted);
        Ok(())
    }

    /// Where each cell of a column lies in the text.
    #[inline]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        let trimmed = u32::from(self.has_returns && column + 1 == self.width);
        let (marks, width) = (&self.marks[..], self.width);
        (0..self.rows).map(move |row| {
            let around = &marks[row * width + column..][..2];
            around[0].wrapping_add(1) as usize..(around[1] - trimmed) as usize
        })
    }

    pub fn is_quoted(&self, row: usize, column: usize) -> bool {
        self.quoted.get(row * self.width + column).is_some_and(|is| *is)
    }

    /// "file, line 3".
    pub fn place(&self, row: usize) -> String {
        let start = self.row_starts.get(row).copied().unwrap_or(self.marks[row * self.width].wrapping_add(1) as usize);
        self.file.place(self.offset + start as u64)
    }
}

/// The fast path: the marks of a piece with no quotes and no blank rows, in which every line has
/// `width` cells and the same line end. Also says whether that is CRLF.
fn regular_marks(bytes: &[u8], separator: u8, width: usize) -> Option<(Vec<u32>, bool)> {
    let special = memchr::memchr2(b'"', b'\r', bytes);
    if bytes.last() != Some(&b'\n') || special.is_some_and(|at| memchr::memchr(b'"', &bytes[at..]).is_some()) {
        return None;
    }
    let mut marks = find_all(bytes, [separator, b'\n']);
    marks.insert(0, u32::MAX);
    let count = |byte: u8| memchr::memchr_iter(byte, bytes).count();
    let (rows, has_returns) = (count(b'\n'), special.is_some());
    let is_content = |byte: &u8| *byte != separator && !byte.is_ascii_whitespace();
    let is_regular = |row: usize| {
        let (start, end) = (marks[row * width].wrapping_add(1) as usize, marks[(row + 1) * width] as usize);
        let has_content = bytes[start] > b' ' && bytes[start] != separator || bytes[start..end].iter().any(is_content);
        bytes[end] == b'\n' && has_content && (!has_returns || bytes[end - 1] == b'\r')
    };
    let all_regular = marks.len() == rows * width + 1 && (0..rows).all(is_regular);
    (all_regular && (!has_returns || count(b'\r') == rows)).then_some((marks, has_returns))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Records, regular_marks};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_fast_path_finds_the_cells_of_the_plain_one(text in "([aé \"]{0,2},[b,]{0,1}(\n|\n|\r\n|\r)){1,3}") {
            if let Some((marks, has_returns)) = regular_marks(text.as_bytes(), b',', 2) {
                let cut = |(at, two): (usize, &[u32])| &text.as_bytes()[two[0].wrapping_add(1) as usize..two[1] as usize - usize::from(has_returns && at % 2 == 1)];
                let mut records = Records::new(&text, b',');
                while let Some((_, cells)) = records.next() {
                    prop_assert_eq!(cells.len(), 2);
                }
                let plain: Vec<_> = (0..records.ends.len()).map(|cell| records.cell(cell)).collect();
                prop_assert_eq!(marks.windows(2).enumerate().map(cut).collect::<Vec<_>>(), plain);
            }
        }
    }
}
