//! Sorts a partition by key: in memory if it fits, else as sorted runs that are then merged.

use std::rc::Rc;

use super::merge::{RunWriter, in_order, merge};
use super::{Boxed, Operator, nothing};
use crate::data::Column;
use crate::diagnostic::Result;
use crate::executor::memory::Reservation;
use crate::executor::{Stored, TaskContext};
use crate::formats::Batches;
use crate::lineage::{Rdd, Shuffle};

/// Sorting a run cannot be interrupted, so it must be quick.
const MAX_RUN_ROWS: usize = 4 << 20;

/// The bytes that sorting takes for each row, besides the row.
const BYTES_TO_SORT_A_ROW: usize = 12;

struct Sort<'t> {
    /// Rows are held as their shuffle stores them, which may be without their keys.
    shuffle: Option<&'t Shuffle>,
    ascending: bool,
    rows: Option<Column>,
    runs: Vec<Stored>,
    reservation: Reservation,
    context: &'t TaskContext<'t>,
}

pub fn new<'t>(rdd: &'t Rdd, ascending: bool, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let shuffle = rdd.dependencies[0].shuffle();
    Box::new(Sort { shuffle, ascending, rows: None, runs: Vec::new(), reservation: context.reservation(), context })
}

fn as_pairs(shuffle: Option<&Shuffle>, rows: Column) -> Column {
    match shuffle {
        Some(shuffle) => shuffle.with_keys(rows),
        None => rows,
    }
}

impl<'t> Sort<'t> {
    fn sorted(&mut self) -> Batches<'t> {
        let Some(rows) = self.rows.take() else { return nothing() };
        in_order(as_pairs(self.shuffle, rows.clone()).field(0), rows, self.ascending, Column::copy_of)
    }

    fn end_run(&mut self) -> Result<()> {
        let mut run = RunWriter::new(self.context);
        run.extend(self.sorted())?;
        self.runs.push(run.finish()?);
        Ok(())
    }
}

impl<'t> Operator<'t> for Sort<'t> {
    fn push(&mut self, _: usize, pairs: Column) -> Result<Batches<'t>> {
        let batch =
            if self.shuffle.is_some_and(|shuffle| shuffle.key_in_value.is_some()) { pairs.field(1) } else { pairs };
        let rows = self.rows.get_or_insert_with(|| batch.emptied());
        rows.append(&batch);
        let (bytes, allowed) = (rows.bytes() + BYTES_TO_SORT_A_ROW * rows.len(), self.context.space.per_task());
        self.context.space.note_traffic(bytes.saturating_sub(self.reservation.bytes()));
        if !self.reservation.resize(bytes, allowed) && bytes > allowed / 8 || rows.len() >= MAX_RUN_ROWS {
            self.end_run()?;
        }
        Ok(nothing())
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        let shuffle = self.shuffle;
        let sorted = if self.runs.is_empty() {
            self.sorted()
        } else {
            self.end_run()?;
            self.reservation.resize(0, 0);
            merge(
                self.runs,
                Rc::new(move |rows| as_pairs(shuffle, rows.clone()).field(0)),
                self.ascending,
                self.context,
            )?
        };
        let reservation = self.reservation;
        Ok(Box::new(sorted.map(move |rows| {
            let _held_until_the_end = &reservation;
            Ok(as_pairs(shuffle, rows?))
        })))
    }
}
