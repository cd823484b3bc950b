//! The file and the line of a source's rows.

use std::sync::Arc;

use super::Tracer;
use crate::data::{Need, RowSet};
use crate::diagnostic::Result;
use crate::formats::{InputFile, InputFormat, LineCounter, Numbering};
use crate::lineage::{Compute, RddId, slice};

/// Ctrl-C is looked at after so many bytes of a file whose lines are counted.
const STRIDE: u64 = 16 << 20;

/// What an [`Origin`] and its offset take.
const BYTES_FOR_AN_ORIGIN: usize = size_of::<Origin>() + 8;

pub struct Origin {
    /// Nothing for `parallelize` and `range`.
    pub file: Option<Arc<str>>,
    /// From 1: the line where the row starts, or else its number.
    pub line: u64,
    /// How the row starts in the file, if that is text and this was asked for.
    pub quote: Option<Box<str>>,
}

fn name_of(file: &InputFile) -> Option<Arc<str>> {
    Some(file.name().to_string().into())
}

impl Tracer<'_, '_> {
    pub fn origins(&mut self, source: RddId, rows: &RowSet, quotes: bool) -> Result<Vec<Origin>> {
        self.allowance().spend((rows.len() as usize).saturating_mul(BYTES_FOR_AN_ORIGIN))?;
        let reader = &self.lineage()[self.parents(source).first().copied().unwrap_or(source)];
        match &reader.compute {
            Compute::Read(input) | Compute::Collection(input) => {
                self.in_input(reader.id, &*input.clone(), rows, quotes)
            }
            Compute::Range(range) => {
                let before = |partition: usize| slice(partition, reader.partitions, range.len).start;
                let lines = rows.iter().map(|row| before(row.partition) + row.position + 1);
                Ok(lines.map(|line| Origin { file: None, line, quote: None }).collect())
            }
            _ => Ok(rows.iter().map(|row| Origin { file: None, line: row.position + 1, quote: None }).collect()),
        }
    }

    fn in_input(&mut self, reader: RddId, input: &dyn InputFormat, rows: &RowSet, quotes: bool) -> Result<Vec<Origin>> {
        let offsets = self.offsets(reader, input, rows)?;
        let mut origins = Vec::new();
        // The partitions of a file follow one another, so one counter serves them all.
        let mut counting: Option<(&InputFile, LineCounter)> = None;
        for ((partition, positions), offsets) in rows.by_partition().zip(offsets) {
            match input.numbering(partition) {
                Numbering::Rows { file, before } => {
                    let file = file.and_then(name_of);
                    let lines =
                        positions.iter().map(|position| before + input.stored_position(partition, position) + 1);
                    origins.extend(lines.map(|line| Origin { file: file.clone(), line, quote: None }));
                }
                Numbering::Files(files) => {
                    for file in positions.iter().filter_map(|position| files.get(position as usize)) {
                        let quote = if quotes { Some(LineCounter::new(file)?.quote(u64::MAX)?.into()) } else { None };
                        origins.push(Origin { file: name_of(file), line: 1, quote });
                    }
                }
                Numbering::Lines(file) => {
                    let serves = |(counted, counter): &(&InputFile, LineCounter)| {
                        std::ptr::eq(*counted, file) && offsets.first().is_none_or(|first| counter.offset() <= *first)
                    };
                    let mut counter = match counting.take().filter(serves) {
                        Some((_, counter)) => counter,
                        None => LineCounter::new(file)?,
                    };
                    origins.extend(self.at_offsets(file, &mut counter, &offsets, quotes)?);
                    counting = Some((file, counter));
                }
            }
        }
        if origins.len() as u64 == rows.len() { Ok(origins) } else { Err(self.unrepeatable(reader)) }
    }

    /// For each partition of `rows`, the bytes at which they start, if it is numbered by lines.
    fn offsets(&mut self, reader: RddId, input: &dyn InputFormat, rows: &RowSet) -> Result<Vec<Vec<u64>>> {
        self.scan(reader, rows.partitions(), Need::Nothing, |_, context| {
            let (partition, mut found) = (context.partition, Vec::new());
            if !matches!(input.numbering(partition), Numbering::Lines(_)) {
                return Ok(found);
            }
            let (mut wanted, mut pieces) = (rows.cursor(partition), input.pieces(partition, context)?);
            while !wanted.is_done()
                && let Some(piece) = pieces.next().transpose()?
            {
                context.check_stopped()?;
                let offsets = input.row_offsets(partition, piece, context)?;
                found.extend(wanted.pick(offsets.len()).into_iter().map(|row| offsets[row as usize]));
            }
            Ok(found)
        })
    }

    fn at_offsets(
        &self,
        file: &InputFile,
        counter: &mut LineCounter,
        offsets: &[u64],
        quotes: bool,
    ) -> Result<Vec<Origin>> {
        let (name, mut origins) = (name_of(file), Vec::new());
        for (at, offset) in offsets.iter().enumerate() {
            while counter.offset() + STRIDE < *offset {
                self.host.driver.check_interrupted()?;
                counter.line_at(counter.offset() + STRIDE)?;
            }
            let line = counter.line_at(*offset)?;
            // The objects of a JSON array may share a line.
            let next = offsets.get(at + 1).copied().unwrap_or(u64::MAX);
            let quote = if quotes { Some(counter.quote(next)?.into()) } else { None };
            origins.push(Origin { file: name.clone(), line, quote });
        }
        Ok(origins)
    }
}
