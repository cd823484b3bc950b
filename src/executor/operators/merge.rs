//! Merging sorted runs. Of equal keys, that of the earlier run comes first.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::data::{BATCH_BYTES, Column, Rows, compare, sort_order};
use crate::diagnostic::Result;
use crate::executor::{Buffer, Place, Stored, TaskContext};
use crate::formats::{Batches, batches};

/// Picks the sort keys out of a batch.
pub type KeyOf<'t> = Rc<dyn Fn(&Column) -> Column + 't>;

/// A merge holds a chunk of every run at once, and a copy of them all, so their chunks are small.
pub const RUN_CHUNK_BYTES: usize = BATCH_BYTES / 4;

/// How many runs a task has room to merge at once. More take more than one round.
pub fn most_runs(context: &TaskContext) -> usize {
    (context.space.per_task() / (4 * RUN_CHUNK_BYTES)).clamp(64, 256)
}

/// Stores sorted rows as a run.
pub struct RunWriter<'t> {
    rows: Buffer<'t>,
    context: &'t TaskContext<'t>,
}

impl<'t> RunWriter<'t> {
    pub fn new(context: &'t TaskContext<'t>) -> RunWriter<'t> {
        RunWriter { rows: Buffer::with_chunks_of(RUN_CHUNK_BYTES, context.space, Place::Scratch), context }
    }

    pub fn extend(&mut self, batches: Batches) -> Result<()> {
        for batch in batches {
            let batch = self.context.check_stopped().and(batch)?;
            // A little at a time, so that a chunk ends close to its size.
            let step = batch.len() / 16 + 1;
            for start in (0..batch.len()).step_by(step) {
                self.rows.push_rows(&batch, &Rows::Range(start..batch.len().min(start + step)))?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Stored> {
        self.rows.finish()
    }
}

struct SortedRun {
    rest: Batches<'static>,
    rows: Column,
    keys: Column,
    next: usize,
}

pub fn merge<'t>(
    mut runs: Vec<Stored>,
    key_of: KeyOf<'t>,
    ascending: bool,
    context: &'t TaskContext<'t>,
) -> Result<Batches<'t>> {
    let at_once = most_runs(context);
    while runs.len() > at_once {
        let merged = |some: &[Stored]| {
            let mut run = RunWriter::new(context);
            run.extend(merge(some.to_vec(), key_of.clone(), ascending, context)?)?;
            run.finish()
        };
        runs = runs.chunks(at_once).map(merged).collect::<Result<_>>()?;
    }
    let open = |run: Stored| SortedRun { rest: run.batches(), rows: Column::units(0), keys: Column::units(0), next: 0 };
    let mut runs: Vec<SortedRun> = runs.into_iter().map(open).collect();
    let mut ready: Batches = super::nothing();
    Ok(batches(move || {
        if let Some(batch) = ready.next() {
            return batch.map(Some);
        }
        context.check_stopped()?;
        for run in runs.iter_mut().filter(|run| run.next == run.rows.len()) {
            if let Some(rows) = run.rest.next().transpose()? {
                (run.keys, run.rows, run.next) = (key_of(&rows), rows, 0);
            }
        }
        runs.retain(|run| run.next < run.rows.len());
        let Some(rows) = take_settled(&mut runs, ascending) else { return Ok(None) };
        // So few rows are close together already, and their text need not be copied.
        let (order, step) = (sort_order(&key_of(&rows), ascending), rows.batch_rows());
        let starts = (0..order.len()).step_by(step);
        ready = Box::new(starts.map(move |start| Ok(rows.take(&order[start..order.len().min(start + step)]))));
        ready.next().transpose()
    }))
}

/// Takes the rows that nothing unread can come before: up to the end of the batch that ends first.
fn take_settled(runs: &mut [SortedRun], ascending: bool) -> Option<Column> {
    let order =
        |a: &Column, i: usize, b: &Column, j: usize| if ascending { compare(a, i, b, j) } else { compare(b, j, a, i) };
    let (first, run) =
        runs.iter().enumerate().min_by(|(_, a), (_, b)| order(&a.keys, a.keys.len() - 1, &b.keys, b.keys.len() - 1))?;
    let (bound, mut settled) = (run.keys.clone(), run.rows.emptied());
    for (at, run) in runs.iter_mut().enumerate() {
        let is_settled =
            |row: usize| order(&run.keys, row, &bound, bound.len() - 1).then(at.cmp(&first)) != Ordering::Greater;
        let (mut low, mut high) = (run.next, run.rows.len());
        while low < high {
            let middle = (low + high) / 2;
            if is_settled(middle) { low = middle + 1 } else { high = middle }
        }
        settled.append_rows(&run.rows, &Rows::Range(run.next..low));
        run.next = low;
    }
    Some(settled)
}
