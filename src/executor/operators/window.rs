//! One pass over sorted rows of `((key, order, place), (row, carried, frames, all))`, which gives
//! `(row, (row number, rank, dense rank), carried before, carried after, frames, all)`.
//!
//! The last two are states: each row's own, and then those of the frames that end at it, or merged over all
//! the key's rows, of which only the answers are given. The list before a row ends with what the row itself carries.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Boxed, Operator, TaskHost, nothing, too_large};
use crate::data::{BATCH_ROWS, Column, Extent, changes, compare, positions};
use crate::diagnostic::Result;
use crate::eval::{Fold, Frames, Places, Pure, States};
use crate::executor::TaskContext;
use crate::formats::{Batches, Room, batches};
use crate::lineage::{Rdd, Window};

const ROW: usize = 0;
const CARRIED: usize = 1;
const FRAMES: usize = 2;
const ALL: usize = 3;
/// The rows are held with their orders, if a frame is measured by those.
const ORDER: usize = 4;

/// Where the two lists are in the rows that it gives.
const BEFORE: usize = 2;
const AFTER: usize = 3;

struct Slider<'t> {
    window: &'t Window,
    rdd: &'t Rdd,
    context: &'t TaskContext<'t>,
    /// The values of the rows that wait, after those of `given` rows that they can still see.
    held: Option<Column>,
    given: usize,
    /// For each held row: its row number, rank and dense rank.
    ranks: [Vec<i64>; 3],
    last_key: Option<Column>,
    /// It is shared with the batches that are on their way.
    running: Rc<RefCell<Running<'t>>>,
}

struct Running<'t> {
    frames: Frames,
    host: TaskHost<'t>,
}

pub fn new<'t>(window: &'t Window, rdd: &'t Rdd, host: TaskHost<'t>, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let running = Rc::new(Running { frames: Frames::new(&window.frames, &window.merge), host }.into());
    Box::new(Slider { window, rdd, context, held: None, given: 0, ranks: Default::default(), last_key: None, running })
}

impl<'t> Slider<'t> {
    fn rank(&mut self, keys: &Column) {
        let [is_new_key, is_new_order] = [0, 1].map(|field| {
            let (column, earlier) = (keys.field(field), self.last_key.as_ref().map(|last| last.field(field)));
            let mut is_new = changes(&column);
            is_new[0] = earlier.is_none_or(|earlier| compare(&earlier, 0, &column, 0).is_ne());
            is_new
        });
        let [mut number, mut rank, mut dense] = self.ranks.each_ref().map(|held| held.last().copied().unwrap_or(0));
        let first = self.ranks[0].len();
        let [numbers, ranks, dense_ranks] = self.ranks.each_mut().map(|held| {
            held.resize(first + keys.len(), 0);
            &mut held[first..]
        });
        for (row, (is_new_key, is_new_order)) in is_new_key.into_iter().zip(is_new_order).enumerate() {
            number = if is_new_key { 1 } else { number + 1 };
            rank = if is_new_key | is_new_order { number } else { rank };
            dense = if is_new_key { 1 } else { dense + i64::from(is_new_order) };
            (numbers[row], ranks[row], dense_ranks[row]) = (number, rank, dense);
        }
        self.last_key = Some(keys.copy_of(&[keys.len() as u32 - 1]));
    }

    /// Gives the rows before `end`, and keeps what later rows need.
    fn give(&mut self, end: usize) -> Result<Batches<'t>> {
        let Some(held) = self.held.take_if(|_| end > self.given) else { return Ok(nothing()) };
        let (window, rows) = (self.window, self.given..end);
        let first_kept =
            end.saturating_sub(window.before.max(1)).max(end.saturating_sub(self.ranks[0][end - 1] as usize));
        let kept = held.copy_of_range(first_kept..held.len());
        let kept_ranks = self.ranks.each_ref().map(|ranks| ranks[first_kept..].to_vec());
        let ranks = std::mem::replace(&mut self.ranks, kept_ranks).map(Column::ints);
        (self.held, self.given) = (Some(kept), end - first_kept);

        let numbers = ranks[0].as_ints();
        let starts: Vec<bool> = numbers.iter().map(|number| *number == 1).collect();
        let totals = match &window.all {
            Some(fold) => Some(self.totals(fold, &held.field(ALL).slice(rows.clone()), &starts[rows.clone()])?),
            None => None,
        };
        let need = self.context.plan.need(self.rdd.id);
        let ends = if need.reads(AFTER) { key_ends(&starts) } else { Vec::new() };
        let (running, mut next) = (self.running.clone(), rows.start);
        // A frame that takes in ties must see each tie whole.
        let step = if self.takes_in_ties() { rows.len() } else { BATCH_ROWS };
        let stretches = batches(move || {
            let some = next..rows.end.min(next + step);
            if some.is_empty() {
                return Ok(None);
            }
            next = some.end;
            let (Running { frames, host }, numbers) = (&mut *running.borrow_mut(), ranks[0].as_ints());
            let places = Places {
                numbers: &numbers[some.clone()],
                ranks: &ranks[1].as_ints()[some.clone()],
                orders: held.field(ORDER).slice(some.clone()),
            };
            let framed = frames.slide(held.field(FRAMES).slice(some.clone()), &places, host)?;
            let all = match &totals {
                Some((states, ids)) => states.take(&ids[some.start - rows.start..some.end - rows.start]),
                None => held.field(ALL).slice(some.clone()),
            };
            let before =
                |row: usize| [row.saturating_sub(window.before.min(numbers[row] as usize - 1)) as u32, row as u32 + 1];
            let after = |row: usize| [row as u32 + 1, ends[row].min((row + 1 + window.after) as u32)];
            let lists = |field: usize, extent: &dyn Fn(usize) -> Extent| match need.reads(field) {
                true => Column::lists(some.clone().map(extent).collect(), held.field(CARRIED)),
                false => Column::units(some.len()),
            };
            let fields = vec![
                held.field(ROW).slice(some.clone()),
                Column::Struct(some.len(), ranks.iter().map(|ranks| ranks.slice(some.clone())).collect()),
                lists(BEFORE, &before),
                lists(AFTER, &after),
                framed,
                all,
            ];
            Ok(Some(Column::Struct(some.len(), fields)))
        });
        Ok(Box::new(stretches.flat_map(|stretch| -> Batches {
            match stretch {
                Ok(rows) => Box::new(rows.batches().map(Ok)),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        })))
    }

    fn takes_in_ties(&self) -> bool {
        self.window.frames.iter().any(|frame| frame.reach.takes_in_ties())
    }

    /// How many of the held rows need none that has not come yet.
    fn ready(&self) -> usize {
        let [numbers, ranks, _] = &self.ranks;
        let len = numbers.len();
        let last_key_start = len.saturating_sub(numbers[len - 1] as usize);
        if self.window.all.is_some() {
            return last_key_start;
        }
        let ready = last_key_start.max(len.saturating_sub(self.window.after));
        if !self.takes_in_ties() {
            return ready;
        }
        let waiting = ready.min(len - 1);
        waiting.saturating_sub((numbers[waiting] - ranks[waiting]) as usize)
    }

    /// Each key's answers, and the number of each row's key. The first row starts a key.
    fn totals(&self, fold: &Fold, states: &Column, starts: &[bool]) -> Result<(Column, Vec<u32>)> {
        let firsts = positions(starts, true);
        let mut keys = 0;
        let ids = starts.iter().map(|starts| {
            keys += u32::from(*starts);
            keys - 1
        });
        let (ids, mut totals): (Vec<u32>, _) = (ids.collect(), States::new(fold));
        totals.add(ids.clone(), &firsts, states, &mut self.running.borrow_mut().host)?;
        let (states, answers) = (totals.take(0..firsts.len()), &self.window.answers);
        if let Some(answered) = answers.try_on_columns(&states, &Pure(None)) {
            return Ok((answered, ids));
        }
        let host = &mut self.running.borrow_mut().host;
        let values = states.values().map(|state| answers.call(&mut [state], host)).collect::<Result<Vec<_>>>()?;
        Ok((Column::from_values(&answers.body.ty, &values), ids))
    }
}

/// For each row, where the rows of its key end.
fn key_ends(starts: &[bool]) -> Vec<u32> {
    let (mut ends, mut end) = (vec![0; starts.len()], starts.len() as u32);
    for row in (0..starts.len()).rev() {
        ends[row] = end;
        if starts[row] {
            end = row as u32;
        }
    }
    ends
}

impl<'t> Operator<'t> for Slider<'t> {
    fn push(&mut self, _: usize, pairs: Column) -> Result<Batches<'t>> {
        self.rank(&pairs.field(0));
        let mut values = pairs.field(1);
        if let (Column::Struct(_, fields), true) = (&mut values, self.takes_in_ties()) {
            fields.push(pairs.field(0).field(1));
        }
        let held = self.held.get_or_insert_with(|| values.emptied());
        held.append(&values);
        let len = held.len();
        if !self.context.can_hold(held.bytes() + 24 * len + self.running.borrow().frames.bytes())
            || len > i32::MAX as usize
        {
            let help = if self.takes_in_ties() && self.window.all.is_none() {
                "summarize the rows that tie first, or look at fewer rows around each"
            } else {
                "do without w.all, by a summarize and a joinOn; or look at fewer rows around each"
            };
            return Err(too_large("the window of one key", help, self.rdd.site.span, self.context));
        }
        let ready = self.ready();
        // What is kept is copied each time, so it waits until it has about as much to give.
        if 2 * ready.saturating_sub(self.given) < self.given { Ok(nothing()) } else { self.give(ready) }
    }

    fn finish(mut self: Box<Self>) -> Result<Batches<'t>> {
        self.give(self.ranks[0].len())
    }
}
