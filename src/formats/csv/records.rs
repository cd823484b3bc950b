//! The cells of each record, with quotes taken off.

use std::ops::Range;

use super::syntax::Syntax;

/// How a cell was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Bare,
    Quoted,
    QuotedAfterSpace,
    /// Two quotes and a space: no value, in a row that is not blank.
    Nothing,
}

impl Spelling {
    pub fn is_quoted(self) -> bool {
        matches!(self, Spelling::Quoted | Spelling::QuotedAfterSpace)
    }
}

/// A quote that opens a cell, and leaves it unclear where the cell ends.
pub struct LooseQuote {
    pub at: usize,
    pub is_closed: bool,
    /// It holds `\"`.
    pub has_backslash: bool,
}

pub struct Record {
    /// Where it starts in the input.
    pub start: usize,
    pub cells: Range<usize>,
}

/// Cells one after another in one text, in which a spare byte follows each.
#[derive(Default)]
pub struct CellList {
    pub text: String,
    /// Where each cell ends in the text.
    pub ends: Vec<u32>,
    pub spellings: Vec<Spelling>,
}

impl CellList {
    fn start_of(&self, cell: usize) -> usize {
        cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1)
    }

    pub fn get(&self, cell: usize) -> &str {
        &self.text[self.start_of(cell)..self.ends[cell] as usize]
    }

    fn end_cell(&mut self, spelling: Spelling) {
        self.ends.push(self.text.len() as u32);
        self.spellings.push(spelling);
        self.text.push(',');
    }

    /// Drops cells from the end, or adds empty ones, until there are `len`.
    pub fn resize(&mut self, len: usize) {
        self.ends.truncate(len);
        self.spellings.truncate(len);
        self.text.truncate(self.start_of(self.ends.len()));
        while self.ends.len() < len {
            self.end_cell(Spelling::Bare);
        }
    }
}

pub struct Records<'a> {
    syntax: Syntax,
    input: &'a str,
    /// How much of the input has been read.
    pub position: usize,
    pub cells: CellList,
    /// The first one so far.
    pub loose_quote: Option<LooseQuote>,
}

impl<'a> Records<'a> {
    pub fn new(input: &'a str, syntax: Syntax) -> Records<'a> {
        let cells = CellList { text: String::with_capacity(input.len() + 1), ..CellList::default() };
        Records { syntax, input, position: 0, cells, loose_quote: None }
    }

    fn rest(&self) -> &'a [u8] {
        &self.input.as_bytes()[self.position..]
    }

    pub fn next(&mut self) -> Option<Record> {
        self.position += self.rest().iter().position(|byte| !matches!(byte, b'\n' | b'\r'))?;
        let (start, first) = (self.position, self.cells.ends.len());
        loop {
            self.read_cell();
            let after = self.rest().first().copied();
            self.position += usize::from(after.is_some());
            if after != Some(self.syntax.separator) {
                return Some(Record { start, cells: first..self.cells.ends.len() });
            }
        }
    }

    /// Quotes count only if they enclose the whole cell. Others are part of its text.
    fn read_cell(&mut self) {
        let (syntax, bytes, start) = (self.syntax, self.input.as_bytes(), self.position);
        let open = start + syntax.spaces(self.rest());
        if open < bytes.len() && Some(bytes[open]) == syntax.quote {
            let close = syntax.closing_quote(bytes, open);
            if let Some(close) = close {
                let end = close + 1 + syntax.spaces(&bytes[close + 1..]);
                if bytes.get(end).is_none_or(|next| syntax.ends_cell(*next)) {
                    return self.take_quoted(open + 1..close, end);
                }
            }
            let inside = &bytes[open..close.map_or(bytes.len(), |close| close + 1)];
            let has_backslash = syntax.escape.is_none() && inside.windows(2).any(|two| two == [b'\\', bytes[open]]);
            if close.is_none() || has_backslash || inside.iter().any(|byte| syntax.ends_cell(*byte)) {
                self.loose_quote.get_or_insert(LooseQuote { at: open, is_closed: close.is_some(), has_backslash });
            }
        }
        self.position += self.rest().iter().take_while(|byte| !syntax.ends_cell(**byte)).count();
        self.cells.text.push_str(&self.input[start..self.position]);
        self.cells.end_cell(Spelling::Bare);
    }

    fn take_quoted(&mut self, inside: Range<usize>, end: usize) {
        let bytes = &self.input.as_bytes()[..inside.end];
        let quote = bytes[inside.start - 1];
        let (mut copied, mut at) = (inside.start, inside.start);
        while let Some(found) = memchr::memchr2(quote, self.syntax.escape.unwrap_or(quote), &bytes[at..]) {
            at += found;
            if self.syntax.is_pair(&bytes[at..]) {
                self.cells.text.push_str(&self.input[copied..at]);
                at += 1;
                copied = at;
            }
            at += 1;
        }
        self.cells.text.push_str(&self.input[copied..inside.end]);
        let spelling = if inside.start > self.position + 1 {
            Spelling::QuotedAfterSpace
        } else if inside.is_empty() && end == inside.end + 2 {
            Spelling::Nothing
        } else {
            Spelling::Quoted
        };
        self.cells.end_cell(spelling);
        self.position = end;
    }
}
