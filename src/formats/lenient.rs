//! `onError = "skip"`: a reader's good rows, and its bad ones.
//!
//! A piece that fails is halved until its bad records are alone, so clean input keeps the fast path.
//! Every column is read, so that the same rows are skipped whichever of them a job uses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::files::{NOWHERE, count_line_ends};
use super::findings::Skipped;
use super::pieces::line_end;
use super::{Batches, InputFile, InputFormat, Numbering, Piece, PieceList, Reading, Room, batches};
use crate::data::{Column, Need, Type, Value};
use crate::diagnostic::{Diagnostic, Result};

pub struct Lenient(pub Arc<dyn InputFormat>);

struct BadRecord {
    /// In its piece.
    bytes: Range<usize>,
    reason: String,
}

struct Sifted {
    good: Vec<Column>,
    bad: Vec<BadRecord>,
}

fn sift(input: &dyn InputFormat, partition: usize, piece: &[u8], room: &dyn Room) -> Sifted {
    let mut sifted = Sifted { good: Vec::new(), bad: Vec::new() };
    let unused = RefCell::default();
    let reading = Reading { need: &Need::All, room, warnings: &unused };
    let mut waiting = Vec::from([Range { start: 0, end: piece.len() }]);
    while let Some(Range { start, end }) = waiting.pop() {
        let bytes = &piece[start..end];
        let read = input.read(partition, Piece::Text { bytes: bytes.into(), offset: NOWHERE }, reading);
        let error = match read.and_then(|batches| batches.collect::<Result<Vec<_>>>()) {
            Ok(batches) => {
                sifted.good.extend(batches);
                continue;
            }
            Err(error) => error,
        };
        let first_end = input.record_end(bytes);
        if first_end < bytes.len() {
            let mut middle = first_end;
            while middle < bytes.len() / 2 {
                middle += input.record_end(&bytes[middle..]);
            }
            let middle = start + if middle < bytes.len() { middle } else { first_end };
            waiting.extend([middle..end, start..middle]);
            continue;
        }
        // A quote that is never closed must not take the good lines after it.
        let bad_end = if input.has_loose_quote(bytes) { start + line_end(bytes) } else { end };
        if bad_end < end {
            waiting.push(bad_end..end);
        }
        sifted.bad.push(BadRecord {
            bytes: start..bad_end,
            reason: error.message.trim_start_matches([',', ':', ' ']).into(),
        });
    }
    sifted
}

/// Many small batches as few.
fn joined(batches: Vec<Column>) -> Vec<Column> {
    let mut joined: Vec<Column> = Vec::new();
    for batch in batches {
        match joined.last_mut() {
            Some(last) if last.len() + batch.len() <= last.batch_rows() => last.append(&batch),
            _ => joined.push(batch),
        }
    }
    joined
}

impl InputFormat for Lenient {
    fn partitions(&self) -> usize {
        self.0.partitions()
    }

    fn row_type(&self) -> Type {
        self.0.row_type()
    }

    fn files(&self) -> Vec<&InputFile> {
        self.0.files()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        self.0.file_of(partition)
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        self.0.pieces(partition, room)
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let (bytes, offset) = piece.into_bytes();
        let Sifted { good, bad } = sift(&*self.0, partition, &bytes, reading.room);
        if let Some(first) = bad.first() {
            reading.warnings.borrow_mut().skip(Skipped {
                file: self.file_of(partition).clone(),
                rows: bad.len(),
                offset: offset + first.bytes.start as u64,
                reason: first.reason.clone(),
            });
        }
        Ok(Box::new(joined(good).into_iter().map(Ok)))
    }

    fn row_offsets(&self, partition: usize, piece: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        let (bytes, offset) = piece.into_bytes();
        let bad = sift(&*self.0, partition, &bytes, room).bad.into_iter().map(|bad| bad.bytes);
        let (mut offsets, mut start) = (Vec::new(), 0);
        for skipped in bad.chain(std::iter::once(bytes.len()..bytes.len())) {
            let good = Piece::Text { bytes: bytes[start..skipped.start].into(), offset: offset + start as u64 };
            offsets.extend(self.0.row_offsets(partition, good, room)?);
            start = skipped.end;
        }
        Ok(offsets)
    }

    fn inferred(&self) -> Option<String> {
        self.0.inferred()
    }

    fn doubts(&self) -> &[Diagnostic] {
        self.0.doubts()
    }

    fn rejects(&self) -> Option<Arc<dyn InputFormat>> {
        Some(Arc::new(Rejects { input: self.0.clone(), lines: Mutex::default() }))
    }
}

struct Rejects {
    input: Arc<dyn InputFormat>,
    /// The line at some offsets of each file, so that no split counts from the start again.
    lines: Mutex<BTreeMap<(std::path::PathBuf, u64), u64>>,
}

impl Rejects {
    fn line_at(&self, file: &InputFile, offset: u64) -> u64 {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (file.path.clone(), offset);
        let nearest = lines.range((file.path.clone(), 0)..=key.clone()).next_back();
        let (from, line) = nearest.map_or((0, 1), |((_, from), line)| (*from, *line));
        *lines.entry(key).or_insert(line + file.line_ends(from..offset))
    }
}

impl InputFormat for Rejects {
    fn partitions(&self) -> usize {
        self.input.partitions()
    }

    fn row_type(&self) -> Type {
        Type::reject()
    }

    fn files(&self) -> Vec<&InputFile> {
        self.input.files()
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        self.input.numbering(partition)
    }

    fn row_offsets(&self, partition: usize, _: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        let mut offsets = Vec::new();
        for piece in self.input.pieces(partition, room)? {
            let (bytes, offset) = piece?.into_bytes();
            let bad = sift(&*self.input, partition, &bytes, room).bad;
            offsets.extend(bad.iter().map(|bad| offset + bad.bytes.start as u64));
        }
        Ok(offsets)
    }

    fn read<'a>(&'a self, partition: usize, _: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let (file, mut pieces) = (self.input.file_of(partition), self.input.pieces(partition, reading.room)?);
        let mut next_line = None;
        Ok(batches(move || {
            let Some(piece) = pieces.next() else { return Ok(None) };
            let (bytes, offset) = piece?.into_bytes();
            // A header may end between the CR and the LF of one line end.
            let mut counted = usize::from(next_line.is_none() && bytes.starts_with(b"\n"));
            let mut line = next_line.unwrap_or_else(|| self.line_at(file, offset + counted as u64));
            next_line = Some(line + count_line_ends(&bytes[counted..], 0));
            let mut rows = Vec::new();
            for bad in sift(&*self.input, partition, &bytes, reading.room).bad {
                line += count_line_ends(&bytes[counted..bad.bytes.start], 0);
                counted = bad.bytes.start;
                let text = String::from_utf8_lossy(&bytes[bad.bytes]);
                let text = text.trim_end_matches(['\r', '\n']);
                rows.push(Value::tuple([
                    file.name().to_string().into(),
                    Value::Int(line as i64),
                    bad.reason.into(),
                    text.into(),
                ]));
            }
            Ok(Some(Column::from_values(&self.row_type(), &rows)))
        }))
    }
}
