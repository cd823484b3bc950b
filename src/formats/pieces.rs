//! Reads text in pieces that end where a record does, and are small enough to stay in the cache.

use std::io::Read;

use super::{InputFile, Piece, PieceList, Room};
use crate::data::text::byte_size;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::MEMORY_SETTING;

pub const PIECE_BYTES: usize = 64 << 10;

pub struct Pieces<'a> {
    file: &'a InputFile,
    text: Box<dyn Read>,
    /// What was read past the last record.
    rest: Vec<u8>,
    /// Where `rest` starts in the file's text.
    offset: u64,
    room: &'a dyn Room,
}

impl<'a> Pieces<'a> {
    pub fn new(file: &'a InputFile, text: Box<dyn Read>, offset: u64, room: &'a dyn Room) -> Pieces<'a> {
        Pieces { file, text, rest: Vec::new(), offset, room }
    }

    pub fn of_lines(mut self) -> PieceList<'a> {
        let piece = |(bytes, offset)| Piece::Text { bytes, offset };
        Box::new(std::iter::from_fn(move || self.next(last_line_end).map(|next| next.map(piece)).transpose()))
    }

    /// The next piece and its offset. `last_end` finds the end of the last whole record in some bytes.
    pub fn next(&mut self, last_end: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<(Vec<u8>, u64)>> {
        // Offsets within a piece have 32 bits.
        let largest = self.room.largest().min(1 << 30);
        let mut piece = std::mem::take(&mut self.rest);
        loop {
            // Doubling keeps the search linear when one record is very long.
            let (kept, wanted) =
                (piece.len(), piece.len().max(PIECE_BYTES).min(largest.saturating_sub(piece.len()) + PIECE_BYTES));
            piece.resize(kept + wanted, 0);
            let read = fill(&mut self.text, &mut piece[kept..]).map_err(|error| self.file.failure(error))?;
            piece.truncate(kept + read);
            if read < wanted {
                self.file.check_unchanged()?;
            }
            if let Some(end) = if read < wanted { Some(piece.len()) } else { last_end(&piece) } {
                self.rest = piece.split_off(end);
                self.offset += end as u64;
                return Ok((end > 0).then_some((piece, self.offset - end as u64)));
            }
            if piece.len() > largest || !self.room.can_hold(piece.len()) {
                let message = format!(
                    "{}: this line or record is longer than {}",
                    self.file.place(self.offset),
                    byte_size(largest)
                );
                return Err(Diagnostic::fatal(message).help(format!(
                    "raise {MEMORY_SETTING}; or, in a CSV file, look for a quote that is never closed"
                )));
            }
        }
    }
}

impl Piece {
    /// For a format whose pieces are all text.
    pub(super) fn into_bytes(self) -> (Vec<u8>, u64) {
        let Piece::Text { bytes, offset } = self else { unreachable!("a format is given only its own pieces") };
        (bytes, offset)
    }
}

fn fill(from: &mut dyn Read, buffer: &mut [u8]) -> std::io::Result<usize> {
    let mut filled = 0;
    loop {
        match from.read(&mut buffer[filled..])? {
            0 => return Ok(filled),
            read if filled + read == buffer.len() => return Ok(buffer.len()),
            read => filled += read,
        }
    }
}

/// The end of the first line.
pub fn line_end(bytes: &[u8]) -> usize {
    let end = |at: usize| at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 };
    memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), end)
}

/// The end of the last whole line. A CR at the very end may be half of a CRLF.
pub fn last_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|at| at + 1)
}

/// `bytes` as text, or the place of the first byte that is not UTF-8.
#[allow(unsafe_code)]
pub fn into_text(bytes: Vec<u8>) -> std::result::Result<String, (Vec<u8>, usize)> {
    match simdutf8::compat::from_utf8(&bytes) {
        // SAFETY: they were just checked. The standard library's check is a fifth of some jobs' time.
        Ok(_) => Ok(unsafe { String::from_utf8_unchecked(bytes) }),
        Err(error) => Err((bytes, error.valid_up_to())),
    }
}
