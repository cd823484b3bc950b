//! A piece of a CSV file as a grid of cells.

use std::ops::Range;
use std::sync::Arc;

use super::dialect::{Dialect, Layout};
use super::records::{LooseQuote, Record, Records, Spelling};
use super::stray_quotes::swallowed_rows;
use super::syntax::Syntax;
use crate::data::simd::find_all;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::InputFile;
use crate::formats::pieces::{into_text, line_end};

pub struct Cells<'a> {
    pub text: Arc<String>,
    pub rows: usize,
    width: usize,
    /// Cell `i` lies between `marks[i]` and `marks[i + 1]`, which are the bytes around it.
    marks: Vec<u32>,
    /// Every line ends in a CR that is not part of its last cell.
    has_returns: bool,
    /// These two are empty if `text` is the piece as it was read, which then has no quotes.
    spellings: Vec<Spelling>,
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
    pub fn new(
        piece: Vec<u8>,
        dialect: &Dialect,
        layout: &Layout,
        file: &'a InputFile,
        offset: u64,
    ) -> Result<Cells<'a>> {
        let text = decode(piece, dialect.syntax.separator, file, offset)?;
        let width = layout.width;
        let mut cells = Cells {
            text: Arc::default(),
            rows: 0,
            width,
            marks: Vec::new(),
            has_returns: false,
            spellings: Vec::new(),
            row_starts: Vec::new(),
            file,
            offset,
        };
        match regular_marks(text.as_bytes(), dialect.syntax, width) {
            Some(regular) => {
                cells.marks = regular.marks;
                cells.has_returns = regular.has_returns;
                cells.text = Arc::new(text);
            }
            None => cells.parse(&text, dialect, layout)?,
        }
        cells.rows = (cells.marks.len() - 1) / width;
        Ok(cells)
    }

    /// The path for any piece: quotes, blank rows, rows of the wrong length.
    fn parse(&mut self, text: &str, dialect: &Dialect, layout: &Layout) -> Result<()> {
        let place = |at: usize| self.file.place(self.offset + at as u64);
        let mut records = Records::new(text, dialect.syntax);
        while let Some(Record { start, cells }) = records.next() {
            if let Some(quote) = &records.loose_quote {
                return Err(loose_quote(quote, &place(quote.at)));
            }
            let record = &text[start..records.position];
            if line_end(record.as_bytes()) < record.len() && dialect.swallows_rows(record, layout) {
                return Err(swallowed_rows(&place(start)));
            }
            let list = &mut records.cells;
            let is_blank = |cell: usize| {
                list.get(cell).trim_ascii().is_empty()
                    && !(dialect.quotes_mark_text && list.spellings[cell] != Spelling::Bare)
            };
            let used = cells.clone().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1);
            if used == 0 {
                list.resize(cells.start);
                continue;
            }
            if !dialect.ragged && (used > self.width || cells.len() < self.width) {
                let (found, column) = (counted(cells.len(), "cell"), cells.len().min(self.width) + 1);
                let error = format!(
                    "{}, column {column}: this row has {found}, and the others have {}",
                    place(start),
                    self.width
                );
                return Err(Diagnostic::error(error).help(uneven_row_help(record, dialect.syntax)));
            }
            list.resize(cells.start + self.width);
            self.row_starts.push(start);
        }
        self.text = Arc::new(records.cells.text);
        self.marks = [u32::MAX].into_iter().chain(records.cells.ends).collect();
        self.spellings = records.cells.spellings;
        Ok(())
    }

    /// Where a row starts in the file's text.
    pub fn row_offset(&self, row: usize) -> u64 {
        let as_read = || self.marks[row * self.width].wrapping_add(1) as usize;
        self.offset + self.row_starts.get(row).copied().unwrap_or_else(as_read) as u64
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
        self.spellings.get(row * self.width + column).is_some_and(|spelling| spelling.is_quoted())
    }

    /// "file, line 3".
    pub fn place(&self, row: usize) -> String {
        self.file.place(self.row_offset(row))
    }
}

const ESCAPE_HELP: &str = r#"pass escape = "\\" if \" stands for a quote, as in files that Spark writes"#;

fn loose_quote(quote: &LooseQuote, place: &str) -> Diagnostic {
    let fault = if quote.is_closed { "closes in the middle of a cell" } else { "is never closed" };
    let help = if quote.has_backslash {
        ESCAPE_HELP
    } else {
        "mend the file, or pass quote = \"\" if quotes are only text in it"
    };
    Diagnostic::error(format!("{place}: a quote opens here and {fault}")).help(help)
}

fn uneven_row_help(row: &str, syntax: Syntax) -> &'static str {
    if syntax.escape.is_none() && row.contains("\\\"") {
        return ESCAPE_HELP;
    }
    "put quotes around a cell that holds the separator; set sep or skip, if they were guessed wrong; or pass ragged = true to fill short rows with None and cut long ones"
}

struct Regular {
    marks: Vec<u32>,
    has_returns: bool,
}

/// The fast path: the marks of a piece with no quotes and no blank rows, in which every line has
/// `width` cells and the same line end.
fn regular_marks(bytes: &[u8], syntax: Syntax, width: usize) -> Option<Regular> {
    let separator = syntax.separator;
    let special = memchr::memchr2(syntax.quote.unwrap_or(b'\r'), b'\r', bytes);
    let has_quote = |at: usize| syntax.quote.is_some_and(|quote| memchr::memchr(quote, &bytes[at..]).is_some());
    if bytes.last() != Some(&b'\n') || special.is_some_and(has_quote) {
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
    (all_regular && (!has_returns || count(b'\r') == rows)).then_some(Regular { marks, has_returns })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Records, Regular, Syntax, regular_marks};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_fast_path_finds_the_cells_of_the_plain_one(text in "([aé \"]{0,2},[b,]{0,1}(\n|\n|\r\n|\r)){1,3}") {
            if let Some(Regular { marks, has_returns }) = regular_marks(text.as_bytes(), Syntax::plain(b','), 2) {
                let cut = |(at, two): (usize, &[u32])| &text.as_bytes()[two[0].wrapping_add(1) as usize..two[1] as usize - usize::from(has_returns && at % 2 == 1)];
                let mut records = Records::new(&text, Syntax::plain(b','));
                while let Some(record) = records.next() {
                    prop_assert_eq!(record.cells.len(), 2);
                }
                let plain: Vec<_> = (0..records.cells.ends.len()).map(|cell| records.cells.get(cell).as_bytes()).collect();
                prop_assert_eq!(marks.windows(2).enumerate().map(cut).collect::<Vec<_>>(), plain);
            }
        }
    }
}
