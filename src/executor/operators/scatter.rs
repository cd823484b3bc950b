//! Spreading rows over buckets: for a shuffle, and for keyed work that is too large for memory.
//!
//! Such work is split by a hash of the key and done a part at a time. Every row carries a number
//! for its place in the order, and merging the parts' results by it gives just what the work would
//! have given in memory.

use super::merge::{RunWriter, merge};
use crate::data::{Column, Rows, key_hashes};
use crate::executor::memory::Reservation;
use crate::executor::{Buffer, Context, Place, Stored};
use crate::formats::Batches;
use crate::syntax::Result;

const PARTS: usize = 64;

/// Past this many rounds of splitting, what is still too large is one key.
const MAX_DEPTH: usize = 4;

/// A part this small is never split again, however small the budget.
const LEAST_PART_BYTES: usize = 1 << 20;

/// Where each bucket's rows start, and the rows in order of bucket. A bucket's rows keep their order.
pub fn counting_sort(buckets: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 2];
    buckets.iter().for_each(|bucket| starts[*bucket as usize + 2] += 1);
    (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut rows = vec![0; buckets.len()];
    for (row, bucket) in buckets.iter().enumerate() {
        let next = &mut starts[*bucket as usize + 1];
        rows[*next as usize] = row as u32;
        *next += 1;
    }
    starts.pop();
    (starts, rows)
}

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

/// What keyed work should do, now that it holds so many bytes.
#[derive(PartialEq)]
pub enum Verdict {
    GoOn,
    Split,
    TooLarge,
}

pub fn verdict(reservation: &mut Reservation, bytes: usize, keys: usize, depth: usize, context: &Context) -> Verdict {
    // A table or column that grows has its old copy beside its new one, so some room stays free.
    let allowed = context.space.per_task() / 4 * 3;
    context.space.note_traffic(bytes.saturating_sub(reservation.bytes()));
    // Other operators of the task may hold the most, so a modest share is always granted.
    let fits = reservation.resize(bytes, allowed) || bytes <= allowed / 8 || depth > 0 && bytes <= LEAST_PART_BYTES;
    match () {
        () if fits => Verdict::GoOn,
        () if keys > 1 && depth < MAX_DEPTH => Verdict::Split,
        () if bytes > context.space.largest_row() => Verdict::TooLarge,
        () => Verdict::GoOn,
    }
}

/// Rows of `(key, value, order)` from each side of some keyed work, in parts.
pub struct Scatter<'t> {
    parts: Vec<Vec<Buffer<'t>>>,
    depth: usize,
    context: &'t Context<'t>,
}

impl<'t> Scatter<'t> {
    pub fn new(sides: usize, depth: usize, context: &'t Context<'t>) -> Scatter<'t> {
        let part = || (0..sides).map(|_| Buffer::new(context.space, Place::Scratch)).collect();
        Scatter { parts: (0..PARTS).map(|_| part()).collect(), depth, context }
    }

    pub fn push(&mut self, side: usize, keys: Column, values: Column, order: Column) -> Result<()> {
        self.context.check_stopped()?;
        let parts: Vec<u32> =
            key_hashes(&keys, self.depth as u64).into_iter().map(|hash| (hash % PARTS as u64) as u32).collect();
        let rows = Column::Struct(keys.len(), vec![keys, values, order]);
        by_bucket(&parts, PARTS, |part, picked| self.parts[part as usize][side].push_rows(&rows, &Rows::Picked(picked)))
    }

    /// Runs `work` on the sides of each part. It gives rows of `(key, value, order)` in rising order.
    pub fn finish(self, work: impl Fn(Vec<Stored>, &mut RunWriter) -> Result<()>) -> Result<Batches<'t>> {
        let parts =
            self.parts.into_iter().map(|sides| sides.into_iter().map(Buffer::finish).collect::<Result<Vec<_>>>());
        let parts =
            parts.collect::<Result<Vec<_>>>()?.into_iter().filter(|sides| sides.iter().any(|side| side.rows > 0));
        let runs = parts.map(|sides| {
            let mut run = RunWriter::new(self.context);
            work(sides, &mut run)?;
            run.finish()
        });
        merge(runs.collect::<Result<_>>()?, std::rc::Rc::new(|rows| rows.field(2)), true, self.context)
    }
}

/// `(key, value, order)` as `(key, value)`.
pub fn without_order(rows: Batches) -> Batches {
    Box::new(rows.map(|rows| rows.map(|rows| Column::pair(rows.field(0), rows.field(1)))))
}
