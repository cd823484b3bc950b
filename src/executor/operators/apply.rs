//! Running the user's lambdas on batches.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Boxed, Operator, each_batch, just, nothing, too_large};
use crate::data::{BATCH_BYTES, BATCH_ROWS, Column, Random, Value};
use crate::diagnostic::Result;
use crate::eval::{Effect, Fold, Function, Generators, Host, Start, States, sleep};
use crate::executor::TaskContext;
use crate::formats::{Batches, Room};
use crate::lineage::RddId;

/// Carries out a lambda's effects in a task.
pub struct TaskHost<'t> {
    context: &'t TaskContext<'t>,
    /// Seeded by RDD and partition, so that a task that runs again draws the same numbers.
    random: Random,
    generators: Generators,
}

impl<'t> TaskHost<'t> {
    pub fn new(context: &'t TaskContext<'t>, rdd: RddId, partition: usize) -> TaskHost<'t> {
        let random = Random::new(context.lineage.seed ^ rdd as u64, partition as u64);
        TaskHost { context, generators: Generators::new(random.clone().next(), false), random }
    }

    /// Keeps printed text for the driver, with whether it is for standard error.
    fn keep(&self, text: String, is_log: bool) -> Result<()> {
        let text = Column::Str([text].into_iter().collect());
        self.context.printed.borrow_mut().push(Column::pair(text, Column::bools([is_log])))
    }
}

impl Host for TaskHost<'_> {
    fn effect(&mut self, effect: Effect) -> Result<Value> {
        match effect {
            Effect::Random => return Ok(self.random.fraction().into()),
            Effect::NewGenerator(seed) => return self.generators.make(seed),
            Effect::Draw(generator, draw) => return self.generators.draw(&generator, draw),
            Effect::Partition => return Ok(self.context.partition.into()),
            Effect::Reading(value) => return Ok(value),
            Effect::Exit(code) => {
                return Err(format!("a task called exit({code}), and only the driver can exit").into());
            }
            Effect::Sleep(time) => sleep(time, self)?,
            Effect::AddFraction(id, x) => self.context.added.borrow_mut().add_double(id, x),
            Effect::Print(text) => self.keep(text, false)?,
            Effect::Log(text) => self.keep(text, true)?,
            Effect::Add(id, n) => self.context.added.borrow_mut().add_long(id, n)?,
        }
        Ok(Value::Unit)
    }

    fn is_interrupted(&self) -> bool {
        self.context.is_stopped()
    }

    fn is_lazy(&self) -> bool {
        self.context.is_lazy
    }
}

/// Applies `f` to each row. `emit` makes the output from some rows and their results.
pub fn each_row<'t>(
    f: &'t Function,
    host: TaskHost<'t>,
    emit: impl Fn(Column, Column) -> Batches<'t> + Copy + 't,
) -> Boxed<'t> {
    let host = Rc::new(RefCell::new(host));
    each_batch(move |rows| {
        let on_columns = f.call_on_columns(&rows, &mut *host.borrow_mut())?;
        Ok(match on_columns {
            Some(results) => emit(rows, results),
            None => Box::new(by_rows(f, rows, host.clone()).flat_map(move |some| match some {
                Ok((rows, results)) => emit(rows, results),
                Err(error) => Box::new(std::iter::once(Err(error))),
            })),
        })
    })
}

/// The rows before one that fails are handed on first: `take` may have enough by then, and an
/// earlier row may fail further down.
fn by_rows<'t>(
    f: &'t Function,
    rows: Column,
    host: Rc<RefCell<TaskHost<'t>>>,
) -> impl Iterator<Item = Result<(Column, Column)>> + 't {
    let (mut next, mut failure) = (0, None);
    std::iter::from_fn(move || {
        if failure.is_some() || next == rows.len() {
            return failure.take().map(Err);
        }
        let host = &mut *host.borrow_mut();
        let most_bytes = if f.has_effects && host.context.is_lazy { 0 } else { 4 * BATCH_BYTES };
        let (first, mut results, mut bytes) = (next, Vec::new(), 0);
        while next < rows.len() && bytes <= most_bytes && failure.is_none() {
            match f.call_on_row(&rows, next, host) {
                Ok(result) => {
                    bytes += result.bytes();
                    results.push(result);
                    next += 1;
                }
                Err(error) => failure = Some(error),
            }
        }
        Some(Ok((rows.slice(first..next), Column::from_values(f.result(), &results))))
    })
}

/// The items of `lists` in batches; each with its list's key, if there are `keys`.
pub fn flatten<'t>(lists: Column, keys: Option<Column>) -> Batches<'t> {
    const MOST_ITEMS: u32 = 8 * BATCH_ROWS as u32;
    let items_of = |lists: &Column, keys: Option<Column>| match keys {
        Some(keys) => Column::pair(keys.take(&lists.owners()), lists.flatten()),
        None => lists.flatten(),
    };
    let Column::List(extents, items) = lists.clone() else { return nothing() };
    if lists.item_count() <= MOST_ITEMS as usize {
        return just(items_of(&lists, keys));
    }
    // Long lists are cut into pieces, and pieces are gathered into batches.
    let mut pieces = (0..extents.len()).flat_map(move |row| {
        let [start, end] = extents[row];
        (start..end)
            .step_by(BATCH_ROWS)
            .map(move |from| (row as u32, [from, end.min(from.saturating_add(BATCH_ROWS as u32))]))
    });
    Box::new(std::iter::from_fn(move || {
        let (mut rows, mut extents, mut count) = (Vec::new(), Vec::new(), 0);
        while let Some((row, extent)) = if count < BATCH_ROWS as u32 { pieces.next() } else { None } {
            count += extent[1] - extent[0];
            rows.push(row);
            extents.push(extent);
        }
        (count > 0).then(|| {
            Ok(items_of(&Column::lists(extents, (*items).clone()), keys.as_ref().map(|keys| keys.take(&rows))))
        })
    }))
}

struct WholePartition<'t> {
    f: &'t Function,
    partition: usize,
    /// Those of each input.
    sides: Vec<Column>,
    host: TaskHost<'t>,
}

pub fn whole_partition<'t>(f: &'t Function, partition: usize, host: TaskHost<'t>) -> Boxed<'t> {
    let sides = f.parameters[0].fields()[1..].iter().map(|rows| Column::new(rows.element())).collect();
    Box::new(WholePartition { f, partition, sides, host })
}

impl<'t> Operator<'t> for WholePartition<'t> {
    fn push(&mut self, side: usize, batch: Column) -> Result<Batches<'t>> {
        let rows = &mut self.sides[side];
        if rows.is_empty() {
            *rows = batch.emptied();
        }
        rows.append(&batch);
        let context = self.host.context;
        if rows.len() > i32::MAX as usize || !context.can_hold(self.sides.iter().map(Column::bytes).sum()) {
            return Err(too_large("this partition, as one list,", "use more partitions", self.f.span, context));
        }
        Ok(nothing())
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        let lists = self.sides.drain(..).map(|rows| Column::lists(vec![[0, rows.len() as u32]], rows));
        let argument = Column::Struct(1, std::iter::once(Column::ints([self.partition as i64])).chain(lists).collect());
        Ok(flatten(self.f.call_on_all(&argument, &mut self.host)?, None))
    }
}

struct FoldPartition<'t> {
    states: States,
    fold: &'t Fold,
    has_rows: bool,
    host: TaskHost<'t>,
}

pub fn fold_partition<'t>(fold: &'t Fold, host: TaskHost<'t>) -> Boxed<'t> {
    Box::new(FoldPartition { states: States::new(fold), fold, has_rows: false, host })
}

impl<'t> Operator<'t> for FoldPartition<'t> {
    fn push(&mut self, _: usize, batch: Column) -> Result<Batches<'t>> {
        let firsts: &[u32] = if std::mem::replace(&mut self.has_rows, true) { &[] } else { &[0] };
        self.states.add(vec![0; batch.len()], firsts, &batch, &mut self.host).map(|()| nothing())
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        let state = self.fold.state_type();
        let result = if self.has_rows { self.states.take(0..1) } else { Column::new(state) };
        Ok(just(match &self.fold.start {
            Start::Zero(zero) if !self.has_rows => Column::from_values(state, [zero]),
            Start::Zero(_) => result,
            _ => Column::lists(vec![[0, result.len() as u32]], result),
        }))
    }
}
