//! The narrow operators that run no lambda.

use super::{Boxed, Operator, each_batch, just, nothing};
use crate::data::{BATCH_ROWS, Column, RowSet, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::executor::{Buffer, Place, Stored, TaskContext};
use crate::formats::Batches;
use crate::jvm::sampling::round_robin_start;
use crate::lineage::Rdd;

/// Widens rows to `row`, so that the sides of a union or join have one type.
pub fn convert(row: &Type) -> Boxed<'_> {
    each_batch(move |batch| Ok(just(batch.convert(row).expect("widening cannot fail"))))
}

/// Stores all of its input, shows it to `keep`, and only then hands it on.
pub fn hold<'t>(buffer: Buffer<'t>, keep: impl FnOnce(&Stored) -> Result<()> + 't) -> Boxed<'t> {
    struct Hold<'t, F>(Buffer<'t>, F);
    impl<'t, F: FnOnce(&Stored) -> Result<()>> Operator<'t> for Hold<'t, F> {
        fn push(&mut self, _: usize, batch: Column) -> Result<Batches<'t>> {
            self.0.push(batch).map(|()| nothing())
        }

        fn finish(self: Box<Self>) -> Result<Batches<'t>> {
            let rows = self.0.finish()?;
            (self.1)(&rows)?;
            Ok(rows.batches())
        }
    }
    Box::new(Hold(buffer, keep))
}

pub fn pick(picked: &RowSet, partition: usize) -> Boxed<'_> {
    let mut cursor = picked.cursor(partition);
    each_batch(move |batch| Ok(just(batch.take(&cursor.pick(batch.len())))))
}

pub fn number<'t>(mut next: i64, step: i64) -> Boxed<'t> {
    each_batch(move |batch| {
        let numbers = Column::ints((0..batch.len() as i64).map(|row| next + row * step));
        next += batch.len() as i64 * step;
        Ok(just(Column::pair(batch, numbers)))
    })
}

pub fn deal<'t>(partition: usize, partitions: usize) -> Boxed<'t> {
    let mut keys = (0..partitions as i64).cycle().skip(round_robin_start(partition, partitions) + 1);
    each_batch(move |batch| Ok(just(Column::pair(Column::ints(keys.by_ref().take(batch.len())), batch))))
}

type Opener<'t> = Box<dyn FnOnce() -> Result<Batches<'t>> + 't>;

struct Zip<'t> {
    rdd: &'t Rdd,
    context: &'t TaskContext<'t>,
    /// The right side, if it comes as the first input.
    stored: Option<Buffer<'t>>,
    open: Option<Opener<'t>>,
    right: Batches<'t>,
    /// Rows of the right side that have not been paired yet.
    spare: Column,
    left_side: usize,
}

/// Reads its right side from `open`; or without that, as its first input.
pub fn zip<'t>(rdd: &'t Rdd, open: Option<Opener<'t>>, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let stored = open.is_none().then(|| Buffer::new(context.space, Place::Scratch));
    Box::new(Zip {
        rdd,
        context,
        left_side: usize::from(stored.is_some()),
        stored,
        open,
        right: nothing(),
        spare: Column::new(&rdd.part(1)),
    })
}

impl Zip<'_> {
    /// Reads on until `wanted` rows of the right side are spare, and says whether it had so many.
    fn fill(&mut self, wanted: usize) -> Result<bool> {
        if let Some(stored) = self.stored.take() {
            self.right = stored.finish()?.batches();
        }
        if let Some(open) = self.open.take() {
            self.right = open()?;
        }
        while self.spare.len() < wanted {
            let Some(batch) = self.right.next().transpose()? else { return Ok(false) };
            let mut joined = batch.emptied();
            if !self.spare.is_empty() {
                joined.append(&self.spare);
                joined.append(&batch);
            }
            self.spare = if joined.is_empty() { batch } else { joined };
        }
        Ok(true)
    }

    fn uneven(&self, shorter: &str) -> Diagnostic {
        Diagnostic::error(format!(
            "zip needs as many rows on each side in every partition, and in partition {} the {shorter} side has fewer",
            self.context.partition
        ))
        .at(self.rdd.site.span, "in this zip")
        .help("to pair rows by position, give both sides zipWithIndex, swap, and join")
    }
}

impl<'t> Operator<'t> for Zip<'t> {
    fn push(&mut self, side: usize, batch: Column) -> Result<Batches<'t>> {
        if side < self.left_side
            && let Some(stored) = self.stored.as_mut()
        {
            return stored.push(batch).map(|()| nothing());
        }
        let is_enough = self.fill(batch.len())?;
        let paired = batch.len().min(self.spare.len());
        let pairs = Column::pair(batch.slice(0..paired), self.spare.slice(0..paired));
        self.spare = self.spare.slice(paired..self.spare.len());
        Ok(Box::new(just(pairs).chain((!is_enough).then(|| Err(self.uneven("right"))))))
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        if self.fill(1)? { Err(self.uneven("left")) } else { Ok(nothing()) }
    }
}

struct Cartesian<'t> {
    filling: Option<Buffer<'t>>,
    right: Stored,
}

pub fn cartesian<'t>(context: &'t TaskContext<'t>) -> Boxed<'t> {
    Box::new(Cartesian { filling: Some(Buffer::new(context.space, Place::Scratch)), right: Stored::default() })
}

impl<'t> Operator<'t> for Cartesian<'t> {
    fn push(&mut self, side: usize, left: Column) -> Result<Batches<'t>> {
        if side == 0
            && let Some(filling) = self.filling.as_mut()
        {
            return filling.push(left).map(|()| nothing());
        }
        if let Some(filled) = self.filling.take() {
            self.right = filled.finish()?;
        }
        let right = self.right.clone();
        // With a small right side, several left rows make one batch.
        let is_one_batch = right.rows <= BATCH_ROWS && right.clone().batches().count() == 1;
        let step = if is_one_batch { BATCH_ROWS / right.rows } else { 1 };
        Ok(Box::new((0..left.len()).step_by(step).flat_map(move |first| {
            let some = left.slice(first..left.len().min(first + step));
            right.clone().batches().map(move |others| {
                let others = others?;
                let (ours, theirs): (Vec<u32>, Vec<u32>) = (0..some.len() as u32)
                    .flat_map(|row| (0..others.len() as u32).map(move |other| (row, other)))
                    .unzip();
                Ok(Column::pair(some.take(&ours), others.take(&theirs)))
            })
        })))
    }
}
