//! Sorts a partition by key: in memory if it fits, else as sorted runs that are then merged.

use std::rc::Rc;

use super::leaders::Leaders;
use super::merge::{RunWriter, merge};
use super::{Boxed, Operator, nothing};
use crate::data::{Column, Need, sort_order};
use crate::diagnostic::Result;
use crate::executor::memory::Reservation;
use crate::executor::{Stored, TaskContext};
use crate::formats::Batches;
use crate::lineage::{Rdd, Shuffle};

/// Sorting a run cannot be interrupted, so it must be quick.
const MAX_RUN_ROWS: usize = 4 << 20;

/// The bytes that sorting takes for each row, besides the row.
const BYTES_TO_SORT_A_ROW: usize = 16;

const MAX_LEADER_BYTES: usize = 32 << 20;

struct Sort<'t> {
    /// Rows are held as their shuffle stores them, which may be without their keys.
    shuffle: Option<&'t Shuffle>,
    ascending: bool,
    need: &'t Need,
    /// How many will come, until the first have.
    expected_rows: Option<usize>,
    leaders: Option<Leaders>,
    rows: Option<Column>,
    runs: Vec<Stored>,
    reservation: Reservation,
    context: &'t TaskContext<'t>,
}

pub fn new<'t>(rdd: &'t Rdd, ascending: bool, expected_rows: Option<usize>, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let shuffle = rdd.dependencies[0].shuffle();
    let leaders = context.plan.first_ranks.get(&rdd.id).map(|wanted| Leaders::new(*wanted, ascending));
    Box::new(Sort {
        need: context.plan.need(rdd.id),
        expected_rows,
        shuffle,
        ascending,
        leaders,
        rows: None,
        runs: Vec::new(),
        reservation: context.reservation(),
        context,
    })
}

fn as_pairs(shuffle: Option<&Shuffle>, rows: Column) -> Column {
    match shuffle {
        Some(shuffle) => shuffle.with_keys(rows),
        None => rows,
    }
}

impl<'t> Sort<'t> {
    /// `need` is what is read of them as they are held.
    fn sorted(&mut self, need: &Need) -> Batches<'t> {
        let Some(rows) = self.rows.take() else { return nothing() };
        let order = sort_order(&as_pairs(self.shuffle, rows.clone()).field(0), self.ascending);
        let rows = need.pruned(rows).into_order(&order);
        let step = rows.batch_rows();
        Box::new((0..rows.len()).step_by(step).map(move |start| {
            // A copy, so that a batch does not keep all the text alive.
            Ok(rows.copy_of_range(start..rows.len().min(start + step)))
        }))
    }

    fn holds_only_values(&self) -> bool {
        self.shuffle.is_some_and(|shuffle| shuffle.key_in_value.is_some())
    }

    fn end_run(&mut self) -> Result<()> {
        let mut run = RunWriter::new(self.context);
        run.extend(self.sorted(&Need::All))?;
        self.runs.push(run.finish()?);
        Ok(())
    }
}

impl<'t> Operator<'t> for Sort<'t> {
    fn push(&mut self, _: usize, pairs: Column) -> Result<Batches<'t>> {
        // With so many keys that they take much room, few rows would be dropped.
        self.leaders.take_if(|leaders| leaders.bytes() > MAX_LEADER_BYTES.min(self.context.space.per_task() / 8));
        let pairs = if let Some(leaders) = &mut self.leaders { leaders.among(&pairs) } else { pairs };
        let batch = if self.holds_only_values() { pairs.field(1) } else { pairs };
        let rows = self.rows.get_or_insert_with(|| batch.emptied());
        rows.append(&batch);
        let (bytes, allowed) = (rows.bytes() + BYTES_TO_SORT_A_ROW * rows.len(), self.context.space.per_task());
        // Columns that double as they grow touch twice the memory.
        if let Some(all) = self.expected_rows.take().filter(|all| *all <= MAX_RUN_ROWS && self.leaders.is_none())
            && all.saturating_mul(bytes / rows.len().max(1)) <= allowed
        {
            rows.reserve(all.saturating_sub(rows.len()));
        }
        self.context.space.note_traffic(bytes.saturating_sub(self.reservation.bytes()));
        if !self.reservation.resize(bytes, allowed) && bytes > allowed / 8 || rows.len() >= MAX_RUN_ROWS {
            self.end_run()?;
        }
        Ok(nothing())
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        let shuffle = self.shuffle;
        let sorted = if self.runs.is_empty() {
            self.sorted(if self.holds_only_values() { &Need::All } else { self.need })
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
