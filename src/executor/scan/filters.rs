//! Filters applied while a row group is read: each test decodes only its own columns, and only for
//! the rows that passed the tests before it.

use std::sync::Arc;

use super::{Carried, CarriedBatches, Sieve};
use crate::data::{BATCH_ROWS, Column, Need, Rows, positions};
use crate::diagnostic::Result;
use crate::eval::{Pure, Test};
use crate::executor::key_filter::Fate;
use crate::formats::RowGroup;
use crate::plan::Pushdown;

/// So many batches are tested at once, so that the few rows that pass still make a batch.
const TESTED_BATCHES: usize = 5;
/// So many rows show whether a sieve pays for the rest of their row group.
const LEAST_TRIAL: usize = 512;

/// What is done to rows before all their columns are decoded.
pub struct Early {
    pub pushdown: Option<Arc<Pushdown>>,
    /// How many steps its filters are, and what is read of the rows that pass them.
    pub steps: usize,
    pub after: Need,
    pub sieve: Option<Arc<Sieve>>,
}

impl Early {
    fn tests(&self) -> &[Test] {
        self.pushdown.as_ref().map_or(&[], |pushdown| &pushdown.tests)
    }
}

/// `before` is what is read of the rows, the filters included.
pub fn read<'a>(group: Box<dyn RowGroup + 'a>, before: &'a Need, early: Early) -> CarriedBatches<'a> {
    if early.pushdown.as_ref().is_some_and(|pushdown| pushdown.fails_within(|field| group.bounds(field))) {
        return Box::new(std::iter::empty());
    }
    let verdicts = early.tests().iter().map(|_| OnDictionary::Untried).collect();
    let (kept, fates) = (Kept::All(0), OnDictionary::Untried);
    let mut reader = Reader { group, before, early, verdicts, fates, kept, given: 0, has_failed: false };
    Box::new(std::iter::from_fn(move || reader.next().transpose()))
}

struct Reader<'a> {
    group: Box<dyn RowGroup + 'a>,
    before: &'a Need,
    early: Early,
    /// For each stretch of tests that read the same one field.
    verdicts: Vec<OnDictionary<bool>>,
    fates: OnDictionary<Fate>,
    /// The rows of the group's batch that go on, and how many of them have.
    kept: Kept,
    given: usize,
    /// A test failed for this batch. The filter's own operator finds the row, and says why.
    has_failed: bool,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Option<Carried>> {
        while self.given == self.kept.rows().len() {
            let Some(len) = self.group.advance(TESTED_BATCHES)? else { return Ok(None) };
            (self.kept, self.given) = (Kept::All(len), 0);
            self.has_failed = !self.run_tests()?;
            if self.has_failed { self.kept = Kept::All(len) } else { self.sieve()? }
        }
        let part = self.given..self.kept.rows().len().min(self.given + BATCH_ROWS);
        self.given = part.end;
        let rows = if let Kept::Some(rows) = &self.kept { Rows::Picked(&rows[part]) } else { Rows::Range(part) };
        let (need, steps) = if self.has_failed { (self.before, 0) } else { (&self.early.after, self.early.steps) };
        Ok(Some(Carried { rows: self.group.rows(need, &rows)?, steps }))
    }

    /// Says whether all could be run.
    fn run_tests(&mut self) -> Result<bool> {
        let Reader { group, early, verdicts, kept, .. } = self;
        let stretches = early.tests().chunk_by(|a, b| a.need.only_field() == b.need.only_field());
        for (tests, verdicts) in stretches.zip(verdicts) {
            if let Some(flags) = verdicts.look_up(&mut **group, &tests[0].need, kept, |rows| pass_all(tests, rows))? {
                kept.narrow(&flags);
                continue;
            }
            for test in tests {
                if kept.rows().len() == 0 {
                    return Ok(true);
                }
                let rows = group.rows(&test.need, &kept.rows())?;
                let Some(flags) = test.function.try_on_columns(&rows, &Pure(None)) else { return Ok(false) };
                kept.narrow(flags.as_bools());
            }
        }
        Ok(true)
    }

    fn sieve(&mut self) -> Result<()> {
        let Reader { group, early, fates, kept, .. } = self;
        let tried = kept.rows().len();
        let Some(sieve) = early.sieve.as_ref().filter(|_| tried > 0) else { return Ok(()) };
        // A few rows are less work than their dictionary.
        let coded = if tried < BATCH_ROWS / 2 {
            None
        } else {
            fates.look_up(&mut **group, sieve.need(), kept, |rows| sieve.fates(rows))?
        };
        let fates = if coded.is_some() { coded } else { sieve.fates(&group.rows(sieve.need(), &kept.rows())?) };
        if let Some(fates) = &fates {
            kept.narrow(&sieve.carry_out(fates));
        }
        // The keys of the rows that it keeps are decoded twice.
        if fates.is_none() || tried >= LEAST_TRIAL && 2 * kept.rows().len() > tried {
            early.sieve = None;
        }
        Ok(())
    }
}

/// Some rows of a batch.
enum Kept {
    All(usize),
    Some(Vec<u32>),
}

impl Kept {
    fn rows(&self) -> Rows<'_> {
        match self {
            Kept::All(len) => Rows::Range(0..*len),
            Kept::Some(rows) => Rows::Picked(rows),
        }
    }

    /// `flags` has one for each of its rows.
    fn narrow(&mut self, flags: &[bool]) {
        let places = positions(flags, true);
        match self {
            _ if places.len() == flags.len() => {}
            Kept::All(_) => *self = Kept::Some(places),
            Kept::Some(rows) => *rows = Rows::Picked(&places).gather(rows),
        }
    }
}

/// What a function of one field gives for each value of that field's dictionary.
enum OnDictionary<T> {
    Untried,
    Known(Vec<T>),
    /// It fails for some value, which the rows that reach it may not have.
    Unknown,
}

impl<T: Clone> OnDictionary<T> {
    /// What `function`, which reads `need`, gives for the `kept` rows, if their codes can tell.
    fn look_up(
        &mut self,
        group: &mut dyn RowGroup,
        need: &Need,
        kept: &Kept,
        function: impl FnOnce(&Column) -> Option<Vec<T>>,
    ) -> Result<Option<Vec<T>>> {
        let may_help = !matches!(self, OnDictionary::Unknown) && kept.rows().len() > 0;
        let Some(field) = need.only_field().filter(|_| may_help) else { return Ok(None) };
        let Some(coded) = group.coded(field, &kept.rows())? else { return Ok(None) };
        if let OnDictionary::Untried = self {
            *self = function(&coded.entries(field)).map_or(OnDictionary::Unknown, OnDictionary::Known);
        }
        let OnDictionary::Known(results) = self else { return Ok(None) };
        Ok(Some(Rows::Picked(&coded.codes).gather(results)))
    }
}

/// Nothing if a test fails for any row.
fn pass_all(tests: &[Test], rows: &Column) -> Option<Vec<bool>> {
    let mut passes = vec![true; rows.len()];
    for test in tests {
        let flags = test.function.try_on_columns(rows, &Pure(None))?;
        passes.iter_mut().zip(flags.as_bools()).for_each(|(so_far, flag)| *so_far &= flag);
    }
    Some(passes)
}
