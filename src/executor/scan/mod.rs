//! Reading a partition of a source, with the stateless steps that follow it done early where that pays.

mod ahead;
mod filters;
mod helpers;
mod sieve;

use std::cell::RefCell;
use std::sync::Arc;

use super::TaskContext;
use crate::data::{BATCH_ROWS, Column, MAX_BATCH_BYTES, Need};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Function, Pure};
use crate::formats::{Findings, InputFormat, Piece, PieceList, Reading};
use crate::lineage::{Compute, Rdd};
use crate::plan::Pushdown;
pub use ahead::{ReadAhead, Wanted};
use filters::Early;
use helpers::{Helpers, Turn};
pub use sieve::Sieve;

/// A partition smaller than this is over before another thread would have started.
const WEIGHT_BEFORE_HELP: usize = 1 << 20;
/// Pieces that wait take memory, which a task with less than this cannot spare.
const LEAST_MEMORY_FOR_HELP: usize = 64 << 20;

/// Rows that have been through the first so many steps.
pub struct Carried {
    pub rows: Column,
    pub steps: usize,
}

type CarriedBatches<'a> = Box<dyn Iterator<Item = Result<Carried>> + 'a>;

/// A map, filter or flatMap with no effects, and what is read of the rows that it gives.
#[derive(Clone)]
pub struct Step {
    kind: Kind,
    function: Arc<Function>,
    need: Need,
    pushdown: Option<Arc<Pushdown>>,
}

#[derive(Clone, Copy)]
enum Kind {
    Map,
    Filter,
    FlatMap,
}

impl Step {
    pub fn of(rdd: &Rdd, need: &Need, context: &TaskContext) -> Option<Step> {
        let (kind, function) = match &rdd.compute {
            Compute::Map(f) => (Kind::Map, f),
            Compute::Filter(f) => (Kind::Filter, f),
            Compute::FlatMap(f) => (Kind::FlatMap, f),
            _ => return None,
        };
        let pushdown = context.plan.pushdown(rdd.id).cloned();
        (!function.has_effects).then(|| Step { kind, function: function.clone(), need: need.clone(), pushdown })
    }

    /// Nothing if anything is unusual: the task's own operator then takes the rows.
    fn apply(&self, rows: &Column) -> Option<Column> {
        let results = self.function.try_on_columns(rows, &Pure(None))?;
        let results = match self.kind {
            Kind::Map => results,
            Kind::Filter => self.need.prune(rows).filter(results.as_bools()),
            Kind::FlatMap => (results.item_count() <= 8 * BATCH_ROWS).then(|| results.flatten())?,
        };
        (results.bytes() <= MAX_BATCH_BYTES && !results.is_too_wide()).then(|| self.need.prune(&results))
    }
}

/// All that reading a piece takes, in a form that another thread can hold.
struct Start {
    input: Arc<dyn InputFormat>,
    partition: usize,
    need: Need,
    steps: Vec<Step>,
    sieve: Option<Arc<Sieve>>,
}

/// A piece that has been read and carried as far as it goes.
#[derive(Default)]
struct Finished {
    batches: Vec<Result<Carried>>,
    warnings: Findings,
}

impl Start {
    fn finish(&self, piece: Piece) -> Finished {
        let warnings = RefCell::default();
        let reading = Reading { need: &self.need, room: &usize::MAX, warnings: &warnings };
        let mut batches = Vec::new();
        for batch in self.read(&*self.input, piece, reading) {
            let has_failed = batch.is_err();
            batches.push(batch.map(|batch| self.carry(batch)));
            if has_failed {
                break;
            }
        }
        Finished { batches, warnings: warnings.into_inner() }
    }

    fn carry(&self, mut batch: Carried) -> Carried {
        while !batch.rows.is_empty()
            && !batch.rows.is_too_wide()
            && let Some(rows) = self.steps.get(batch.steps).and_then(|step| step.apply(&batch.rows))
        {
            batch = Carried { rows, steps: batch.steps + 1 };
        }
        batch
    }

    /// Roughly the memory that a piece takes once it is read.
    fn weight(&self, piece: &Piece) -> usize {
        match piece {
            Piece::Whole => usize::MAX,
            Piece::Text { bytes, .. } => 4 * bytes.len(),
            Piece::Group { column_bytes, .. } => {
                let columns = (0..self.input.row_type().fields().len()).filter(|at| self.need.reads(*at));
                column_bytes.saturating_mul(columns.count()) / 2
            }
        }
    }

    /// `input` is its own, borrowed for as long as the rows are read.
    fn read<'a>(&self, input: &'a dyn InputFormat, piece: Piece, reading: Reading<'a>) -> CarriedBatches<'a> {
        let last_pushed = self.steps.iter().rposition(|step| step.pushdown.is_some());
        if let Piece::Group { index, .. } = piece
            && (last_pushed.is_some() || self.sieve.is_some())
        {
            let last = last_pushed.map(|at| &self.steps[at]);
            let early = Early {
                pushdown: last.and_then(|step| step.pushdown.clone()),
                steps: last_pushed.map_or(0, |at| at + 1),
                after: last.map_or(reading.need, |step| &step.need).clone(),
                sieve: self.sieve.clone(),
            };
            return filters::read(input.open_group(self.partition, index, reading), reading.need, early);
        }
        match input.read(self.partition, piece, reading) {
            Ok(batches) => Box::new(batches.map(|rows| Ok(Carried { rows: reading.need.prune(&rows?), steps: 0 }))),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }
}

pub struct Scan<'t> {
    rdd: &'t Rdd,
    input: &'t dyn InputFormat,
    reading: Reading<'t>,
    context: &'t TaskContext<'t>,
    start: Arc<Start>,
    pieces: PieceList<'t>,
    current: CarriedBatches<'t>,
    /// The weight of the pieces so far.
    done: usize,
    helpers: Option<Helpers>,
}

impl<'t> Scan<'t> {
    /// `steps` are those that the rows go through first.
    pub fn new(
        rdd: &'t Rdd,
        input: &'t Arc<dyn InputFormat>,
        partition: usize,
        need: &'t Need,
        steps: Vec<Step>,
        context: &'t TaskContext<'t>,
    ) -> Result<Scan<'t>> {
        let pushed = steps.iter().rev().find_map(|step| step.pushdown.clone());
        let mut pieces: PieceList = if pushed.as_ref().is_some_and(|pushed| pushed.rules_out(&**input, partition)) {
            Box::new(std::iter::empty())
        } else {
            Box::new(input.pieces(partition, context).map_err(|error| located(error, rdd))?.fuse())
        };
        let objects: Vec<_> =
            input.numbering(partition).files().iter().filter_map(|file| file.object().cloned()).collect();
        if !objects.is_empty() && !context.is_lazy {
            pieces = Box::new(pieces.inspect(move |piece| {
                if let Ok(Piece::Group { index, .. }) = piece {
                    let wanted = Wanted { rdd: rdd.id, input: &**input, need, pushdown: pushed.as_deref() };
                    context.read_ahead().reach(wanted, partition, *index);
                }
            }));
        }
        context.objects.borrow_mut().extend(objects);
        Ok(Scan {
            rdd,
            input: &**input,
            reading: Reading { need, room: context, warnings: &context.warnings },
            context,
            start: Arc::new(Start {
                input: input.clone(),
                partition,
                need: need.clone(),
                steps,
                sieve: context.sieve.get().cloned(),
            }),
            pieces,
            current: Box::new(std::iter::empty()),
            done: 0,
            helpers: None,
        })
    }

    pub fn next(&mut self) -> Result<Option<Carried>> {
        loop {
            if let Some(batch) = self.current.next() {
                return batch.map(Some).map_err(|error| located(error, self.rdd));
            }
            self.context.check_stopped()?;
            self.hire();
            let turn = match &mut self.helpers {
                Some(helpers) => helpers.next(&mut self.pieces),
                None => self.pieces.next().map(Turn::from),
            };
            self.current = match turn {
                None => return Ok(None),
                Some(Turn::Unread(piece)) => {
                    self.done = self.done.saturating_add(self.start.weight(&piece));
                    self.start.read(self.input, piece, self.reading)
                }
                Some(Turn::Finished(mut finished)) => {
                    self.context.warnings.borrow_mut().append(&mut finished.warnings);
                    Box::new(finished.batches.into_iter())
                }
            };
        }
    }

    /// Puts a core that has no task to work on this partition.
    fn hire(&mut self) {
        let context = self.context;
        let memory = context.space.per_task();
        let is_worthwhile = (WEIGHT_BEFORE_HELP..usize::MAX).contains(&self.done) && memory >= LEAST_MEMORY_FOR_HELP;
        if context.plan.shares_pieces
            && !context.is_lazy
            && is_worthwhile
            && let Some(core) = context.cores().take_idle()
        {
            self.helpers.get_or_insert_with(|| Helpers::new(self.start.clone(), memory / 4)).hire(core);
        }
    }
}

fn located(error: Diagnostic, rdd: &Rdd) -> Diagnostic {
    error.or_at(rdd.site.span, "while reading this")
}
