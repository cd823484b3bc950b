//! Which bytes part and quote cells, and so where records end.

use std::ops::Range;

use crate::formats::pieces::{last_line_end, line_end};

#[derive(Clone, Copy)]
pub struct Syntax {
    pub separator: u8,
    pub quote: Option<u8>,
    /// Inside quotes, it makes text of a quote or of itself. A doubled quote is always text.
    pub escape: Option<u8>,
}

impl Syntax {
    pub fn plain(separator: u8) -> Syntax {
        Syntax { separator, quote: Some(b'"'), escape: None }
    }

    pub fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    /// How many spaces `bytes` start with. They are only layout beside a quote.
    pub fn spaces<'a>(self, bytes: impl IntoIterator<Item = &'a u8>) -> usize {
        if self.separator == b' ' { 0 } else { bytes.into_iter().take_while(|byte| **byte == b' ').count() }
    }

    /// Where the quote is that closes the one at `open`.
    pub fn closing_quote(self, bytes: &[u8], open: usize) -> Option<usize> {
        let quote = bytes[open];
        let escape = self.escape.unwrap_or(quote);
        let mut at = open + 1;
        loop {
            at += memchr::memchr2(quote, escape, &bytes[at..])?;
            if self.is_pair(&bytes[at..]) {
                at += 2;
            } else if bytes[at] == quote {
                return Some(at);
            } else {
                at += 1;
            }
        }
    }

    /// Whether, inside quotes, the first two bytes stand for the second.
    pub fn is_pair(self, bytes: &[u8]) -> bool {
        let [first, second, ..] = *bytes else { return false };
        let (first, second) = (Some(first), Some(second));
        first == self.quote && second == self.quote
            || first == self.escape && (second == self.quote || second == self.escape)
    }

    /// The stretches of `bytes` that are inside quotes. It starts at a record's start, and one that is
    /// still open runs past its end. A quote in the middle of a cell is only a character.
    fn quoted(self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let open = from + memchr::memchr(self.quote?, bytes.get(from..)?)?;
                let cell_start = open - self.spaces(bytes[..open].iter().rev());
                if cell_start == 0 || self.ends_cell(bytes[cell_start - 1]) {
                    from = self.closing_quote(bytes, open).map_or(usize::MAX, |close| close + 1);
                    return Some(open..from);
                }
                from = open + 1;
            }
        })
    }

    /// How many quotes open a cell and do not close at its end.
    pub fn loose_quotes(self, bytes: &[u8]) -> usize {
        let is_loose = |inside: &Range<usize>| match bytes.get(inside.end..) {
            Some(rest) => rest.get(self.spaces(rest)).is_some_and(|next| !self.ends_cell(*next)),
            None => true,
        };
        self.quoted(bytes).filter(is_loose).count()
    }

    pub fn has_quoted_line_end(self, bytes: &[u8]) -> bool {
        self.quoted(bytes).any(|inside| bytes[inside.start..inside.end.min(bytes.len())].contains(&b'\n'))
    }

    /// The end of the last whole record.
    pub fn last_end(self, bytes: &[u8]) -> Option<usize> {
        let mut end = last_line_end(bytes)?;
        for inside in self.quoted(bytes).collect::<Vec<_>>().into_iter().rev() {
            if inside.contains(&(end - 1)) {
                end = last_line_end(&bytes[..=inside.start])?;
            }
        }
        Some(end)
    }

    /// The end of the record that holds byte `at`.
    pub fn end_after(self, bytes: &[u8], at: usize) -> usize {
        let mut inside = self.quoted(bytes).peekable();
        for end in memchr::memchr2_iter(b'\n', b'\r', &bytes[at..]).map(|found| at + found) {
            while inside.next_if(|stretch| stretch.end <= end).is_some() {}
            if !inside.peek().is_some_and(|stretch| stretch.contains(&end)) {
                return end + line_end(&bytes[end..]);
            }
        }
        bytes.len()
    }
}

pub fn separator_name(separator: u8) -> String {
    match separator {
        b',' => "comma".into(),
        b'|' => "bar".into(),
        b';' => "semicolon".into(),
        b'\t' => "tab".into(),
        other => format!("{:?}", char::from(other)),
    }
}
