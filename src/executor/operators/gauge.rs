//! When keyed work has outgrown its task's memory, and how many parts it should become.

use super::merge::most_runs;
use crate::data::MAX_BATCH_BYTES;
use crate::executor::TaskContext;
use crate::executor::memory::Reservation;
use crate::formats::Room;

/// Past this many rounds of splitting, what is still too large is one key.
const MAX_DEPTH: usize = 5;

/// A part this small is never split again, however small the budget.
const LEAST_PART_BYTES: usize = 1 << 20;

/// Few parts are quicker to fill and to merge, and small ones are quicker to work on.
const FEWEST_PARTS: usize = 16;
const PARTS_OF_UNKNOWN_INPUT: usize = 32;

/// What keyed work should do next.
pub enum Verdict {
    GoOn,
    Split { parts: usize },
    TooLarge,
}

/// What keyed work keeps of its input.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    EveryRow,
    EachKey,
}

/// Watches what one piece of keyed work holds.
pub struct Gauge<'t> {
    keeps: Keeps,
    /// How often the rows have been split on their way here.
    pub depth: usize,
    /// How many rows will have come in the end, if they are stored already.
    expected_rows: Option<usize>,
    rows: usize,
    bytes: usize,
    reservation: Reservation,
    context: &'t TaskContext<'t>,
}

impl<'t> Gauge<'t> {
    pub fn new(keeps: Keeps, expected_rows: Option<usize>, context: &'t TaskContext<'t>) -> Gauge<'t> {
        Gauge { keeps, depth: 0, expected_rows, rows: 0, bytes: 0, reservation: context.reservation(), context }
    }

    /// The gauge for a part of this work that has so many rows.
    pub fn of_part(&self, rows: usize) -> Gauge<'t> {
        Gauge { depth: self.depth + 1, ..Gauge::new(self.keeps, Some(rows), self.context) }
    }

    /// How many more rows the work may take before its next verdict, if it grows as it has so far.
    pub fn safe_rows(&self) -> usize {
        (MAX_BATCH_BYTES.saturating_mul(self.rows) / self.bytes.max(1)).max(1)
    }

    /// The work has taken `rows` more rows, and now holds so many bytes and keys. After a split it holds none.
    pub fn verdict(&mut self, rows: usize, bytes: usize, keys: usize) -> Verdict {
        let space = self.context.space;
        (self.rows, self.bytes) = (self.rows + rows, bytes);
        space.note_traffic(bytes.saturating_sub(self.reservation.bytes()));
        // A table or column that grows has its old copy beside its new one, so some room stays free.
        let allowed = space.per_task() / 4 * 3;
        // Other operators of the task may hold the most, so a modest share is always granted.
        let granted = if self.depth > 0 { LEAST_PART_BYTES.max(allowed / 8) } else { allowed / 8 };
        let fits = self.reservation.resize(bytes, allowed);
        let in_the_end = self.expected_rows.map(|expected| (bytes / self.rows.max(1)).saturating_mul(expected));
        // Going on until it is full would only build more of a table that the split throws away.
        let will_not_fit = self.keeps == Keeps::EveryRow && in_the_end.is_some_and(|bytes| bytes / 2 > allowed);
        if bytes <= granted || fits && !will_not_fit {
            Verdict::GoOn
        } else if keys > 1 && self.depth < MAX_DEPTH {
            self.reservation.resize(0, 0);
            let parts = in_the_end.map_or(PARTS_OF_UNKNOWN_INPUT, |bytes| bytes / (allowed / 2).max(granted).max(1));
            Verdict::Split { parts: parts.clamp(FEWEST_PARTS, most_runs(self.context)) }
        } else if !self.context.can_hold(bytes) {
            Verdict::TooLarge
        } else {
            Verdict::GoOn
        }
    }
}
