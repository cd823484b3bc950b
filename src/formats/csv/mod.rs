//! CSV files as people save them.

mod cells;
mod columns;
mod description;
mod dialect;
mod doubts;
mod guess;
mod headers;
mod infer;
mod numbers;
mod options;
mod records;
mod sample;
mod sparse;
mod stray_quotes;
mod strays;
mod syntax;
mod typing;

use std::io::{self, Read};
use std::sync::Mutex;

pub use description::Description;
pub use dialect::{CsvColumn, Origin};
pub use options::Options;
pub use stray_quotes::Suspicion;
pub use typing::is_text;

use super::pieces::{PIECE_BYTES, Pieces, line_end};
use super::splits::{Split, even_splits};
use super::{Batches, InputFile, InputFormat, Piece, PieceList, Reading, Room, just};
use crate::data::{Column, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use cells::Cells;
use dialect::{Dialect, Layout};

pub struct Csv {
    files: Vec<InputFile>,
    splits: Vec<Split>,
    dialect: Dialect,
    /// Each file's place among the dialect's layouts.
    layouts: Vec<usize>,
    /// For each file, the answers of [`Csv::record_start`] so far, in order of the byte asked about.
    starts: Vec<Mutex<Vec<(u64, u64)>>>,
}

impl Csv {
    pub fn new(files: Vec<InputFile>, options: Options, min_partitions: usize) -> Result<Csv> {
        let encoding = options.encoding()?;
        let files: Vec<InputFile> = files.into_iter().map(|file| file.with_encoding(encoding)).collect();
        let (dialect, layouts) = Dialect::infer(&files, options)?;
        Ok(Csv {
            splits: even_splits(&files, min_partitions, |_| true),
            starts: files.iter().map(|_| Mutex::default()).collect(),
            files,
            dialect,
            layouts,
        })
    }

    fn layout(&self, partition: usize) -> &Layout {
        &self.dialect.layouts[self.layouts[self.splits[partition].file]]
    }

    fn cells(&self, partition: usize, piece: Piece) -> Result<Cells<'_>> {
        let (bytes, offset) = piece.into_bytes();
        Cells::new(bytes, &self.dialect, self.layout(partition), self.file_of(partition), offset)
    }

    /// Where the first record after byte `at` starts. Whether a line end lies inside quotes depends
    /// on all that comes before it, so this scans on from the nearest start that is known.
    fn record_start(&self, index: usize, at: u64, largest: usize) -> Result<u64> {
        let file = &self.files[index];
        let mut starts = self.starts[index].lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if starts.is_empty() {
            starts.push((0, self.dialect.data_start(file)?));
        }
        let place = starts.partition_point(|(asked, _)| *asked <= at);
        let (asked, known) = starts[place - 1];
        if asked == at || known > at {
            return Ok(known);
        }
        let mut pieces = Pieces::new(file, file.text_until(known..file.len, at + PIECE_BYTES as u64)?, known, &largest);
        let mut found = file.len;
        while let Some((piece, offset)) = pieces.next(|bytes| self.dialect.syntax.last_end(bytes))? {
            if offset + piece.len() as u64 > at {
                found = offset + self.dialect.syntax.end_after(&piece, (at - offset) as usize) as u64;
                break;
            }
        }
        starts.insert(place, (at, found));
        Ok(found)
    }
}

/// A file's text from byte `start` of it on, for a split that stops at `end`.
fn text_from(file: &InputFile, start: u64, end: u64) -> Result<Box<dyn Read>> {
    let mut text = file.text_until(start..file.len, end + PIECE_BYTES as u64)?;
    if !file.is_splittable() {
        io::copy(&mut text.by_ref().take(start), &mut io::sink()).map_err(|error| file.failure(error))?;
    }
    Ok(text)
}

impl InputFormat for Csv {
    fn partitions(&self) -> usize {
        self.splits.len()
    }

    fn row_type(&self) -> Type {
        self.dialect.row_type()
    }

    fn inferred(&self) -> Option<String> {
        Some(self.dialect.summary())
    }

    fn doubts(&self) -> &[Diagnostic] {
        &self.dialect.doubts
    }

    fn files(&self) -> Vec<&InputFile> {
        self.files.iter().collect()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        &self.files[self.splits[partition].file]
    }

    fn record_end(&self, bytes: &[u8]) -> usize {
        // With no quote in the first line, the rest need not be searched for one.
        let line = &bytes[..line_end(bytes)];
        if self.dialect.syntax.loose_quotes(line) == 0 { line.len() } else { self.dialect.syntax.end_after(bytes, 0) }
    }

    fn has_loose_quote(&self, record: &[u8]) -> bool {
        let swallows_rows = |layout| self.dialect.swallows_rows(&String::from_utf8_lossy(record), layout);
        self.dialect.syntax.loose_quotes(record) > 0 || self.dialect.layouts.iter().any(swallows_rows)
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        let Split { file: index, bytes } = &self.splits[partition];
        let (file, dialect) = (&self.files[*index], &self.dialect);
        let start = self.record_start(*index, bytes.start, room.largest())?;
        // As with lines of text, a record that starts right at the split's end belongs to it.
        let last = if bytes.end == file.len { u64::MAX } else { bytes.end };
        let mut pieces = Pieces::new(file, text_from(file, start, bytes.end)?, start, room);
        let mut is_done = start > last;
        let mut next = move || {
            let piece = if is_done { None } else { pieces.next(|bytes| dialect.syntax.last_end(bytes))? };
            let Some((mut piece, offset)) = piece else { return file.check_unchanged().map(|()| None) };
            if offset + piece.len() as u64 > last {
                piece.truncate(dialect.syntax.end_after(&piece, (last - offset) as usize));
                is_done = true;
                if let Ok(mut starts) = self.starts[*index].try_lock() {
                    let place = starts.partition_point(|(asked, _)| *asked <= last);
                    starts.insert(place, (last, offset + piece.len() as u64));
                }
            }
            Ok(Some(Piece::Text { bytes: piece, offset }))
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    fn row_offsets(&self, partition: usize, piece: Piece, _: &dyn Room) -> Result<Vec<u64>> {
        let cells = self.cells(partition, piece)?;
        Ok((0..cells.rows).map(|row| cells.row_offset(row)).collect())
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let (cells, layout) = (self.cells(partition, piece)?, self.layout(partition));
        let mut fields = Vec::new();
        for (at, column) in self.dialect.columns.iter().enumerate() {
            fields.push(match layout.cells[at] {
                _ if !reading.need.reads(at) => Column::units(cells.rows),
                Some(cell) => column.read(&cells, cell, &self.dialect)?,
                None => Column::from_values(&column.ty.clone().optional(), &vec![Value::None; cells.rows]),
            });
        }
        Ok(just(Column::Struct(cells.rows, fields)))
    }
}
