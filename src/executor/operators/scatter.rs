//! Spreading rows over buckets: for a shuffle, and for keyed work that is too large for memory.
//!
//! Such work is split by a hash of the key and done a part at a time. Every row carries a number
//! for its place in the order, and merging the parts' results by it gives just what the work would
//! have given in memory.

use super::merge::{RUN_CHUNK_BYTES, RunWriter, merge};
use crate::data::{Column, Need, Rows, counting_sort, key_hashes};
use crate::diagnostic::Result;
use crate::executor::{Buffer, Place, Stored, TaskContext};
use crate::formats::Batches;

/// Shows `visit` the rows of each bucket that has any.
pub fn by_bucket(buckets: &[u32], count: usize, mut visit: impl FnMut(u32, &[u32]) -> Result<()>) -> Result<()> {
    let rows = match count {
        // With two buckets, a counter in memory would be written again before its last write is done.
        2 => {
            let is_second: Vec<bool> = buckets.iter().map(|bucket| *bucket == 1).collect();
            let mut sides = [0, 1].into_iter().map(|bucket| (bucket, crate::data::positions(&is_second, bucket == 1)));
            return sides.try_for_each(|(bucket, rows)| if rows.is_empty() { Ok(()) } else { visit(bucket, &rows) });
        }
        _ if count <= 8 * buckets.len() => {
            let (starts, rows) = counting_sort(buckets, count);
            let mut filled = starts.windows(2).zip(0..).filter(|(two, _)| two[0] < two[1]);
            return filled.try_for_each(|(two, bucket)| visit(bucket, &rows[two[0] as usize..two[1] as usize]));
        }
        _ => {
            let mut rows: Vec<u32> = (0..buckets.len() as u32).collect();
            rows.sort_by_key(|row| buckets[*row as usize]);
            rows
        }
    };
    rows.chunk_by(|a, b| buckets[*a as usize] == buckets[*b as usize])
        .try_for_each(|same| visit(buckets[same[0] as usize], same))
}

/// Rows of `(key, value, order)` from each side of some keyed work, in parts.
pub struct Scatter<'t> {
    parts: Vec<Vec<Buffer<'t>>>,
    /// The side that is coming in. Only its buffers hold open chunks.
    side: usize,
    depth: usize,
    context: &'t TaskContext<'t>,
}

impl<'t> Scatter<'t> {
    pub fn new(sides: usize, parts: usize, depth: usize, context: &'t TaskContext<'t>) -> Scatter<'t> {
        let part =
            || (0..sides).map(|_| Buffer::with_chunks_of(RUN_CHUNK_BYTES, context.space, Place::Scratch)).collect();
        Scatter { parts: (0..parts).map(|_| part()).collect(), side: 0, depth, context }
    }

    pub fn push(&mut self, side: usize, keys: Column, values: Column, order: Column) -> Result<()> {
        self.context.check_stopped()?;
        let earlier = std::mem::replace(&mut self.side, side);
        if earlier != side {
            self.parts.iter_mut().try_for_each(|sides| sides[earlier].flush())?;
        }
        let count = self.parts.len();
        let part_of = |hash: u64| (((hash >> 32) * count as u64) >> 32) as u32;
        let parts: Vec<u32> = key_hashes(&keys, self.depth as u64).into_iter().map(part_of).collect();
        let rows = Column::Struct(keys.len(), vec![keys, values, order]);
        by_bucket(&parts, count, |part, picked| self.parts[part as usize][side].push_rows(&rows, &Rows::Picked(picked)))
    }

    /// Runs `work` on each part. It gives rows of `(key, value, order)` in rising order.
    pub fn finish(self, work: impl Fn(Part, &mut RunWriter) -> Result<()>) -> Result<Batches<'t>> {
        let parts =
            self.parts.into_iter().map(|sides| sides.into_iter().map(Buffer::finish).collect::<Result<Vec<_>>>());
        let parts =
            parts.collect::<Result<Vec<_>>>()?.into_iter().filter(|sides| sides.iter().any(|side| side.rows > 0));
        let runs = parts.map(|sides| {
            let mut run = RunWriter::new(self.context);
            work(Part { sides, context: self.context }, &mut run)?;
            run.finish()
        });
        merge(runs.collect::<Result<_>>()?, std::rc::Rc::new(|rows| rows.field(2)), true, self.context)
    }
}

/// The rows of some of the keys, from each side.
pub struct Part<'t> {
    pub sides: Vec<Stored>,
    context: &'t TaskContext<'t>,
}

impl Part<'_> {
    /// Gives `add` the side, keys, values and order of each batch, one side after another.
    pub fn feed(self, mut add: impl FnMut(usize, Column, Column, Option<Column>) -> Result<()>) -> Result<()> {
        for (side, stored) in self.sides.into_iter().enumerate() {
            for rows in stored.batches() {
                let rows = self.context.check_stopped().and(rows)?;
                add(side, rows.field(0), rows.field(1), Some(rows.field(2)))?;
            }
        }
        Ok(())
    }
}

/// `(key, value, order)` as `(key, value)`.
pub fn without_order(rows: Batches) -> Batches {
    Box::new(rows.map(|rows| rows.map(|rows| Column::pair(rows.field(0), rows.field(1)))))
}

/// `(key, value, order)` with only what `need` reads of the value. A part that lacks one side makes
/// blanks for it, which must not differ in shape from the rows of the other parts.
pub fn pruned<'t>(rows: Batches<'t>, need: &Need) -> Batches<'t> {
    let need = Need::pair(Need::All, need.of_field(1).clone()).and(Need::field(2, Need::All));
    Box::new(rows.map(move |rows| Ok(need.prune(&rows?))))
}
