//! Filters applied while a row group is read: each test decodes only its own columns, and only for
//! the rows that passed the tests before it.

use std::sync::Arc;

use super::{Carried, CarriedBatches, Sieve};
use crate::data::{Column, Need, Rows, positions};
use crate::diagnostic::Result;
use crate::eval::{Pure, Test};
use crate::formats::{Constants, InputFormat, RowGroup};
use crate::plan::Pushdown;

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

/// `before` is what is read of the rows, the filters included.
pub fn read<'a>(mut group: Box<dyn RowGroup + 'a>, before: &'a Need, early: Early) -> CarriedBatches<'a> {
    fn tests_of(pushdown: &Option<Arc<Pushdown>>) -> &[Test] {
        pushdown.as_ref().map_or(&[], |pushdown| &pushdown.tests)
    }
    let Early { pushdown, steps, after, mut sieve } = early;
    if is_ruled_out(&*group, tests_of(&pushdown)) {
        return Box::new(std::iter::empty());
    }
    let mut verdicts: Vec<Verdicts> = tests_of(&pushdown).iter().map(|_| Verdicts::Untried).collect();
    let mut next = move || {
        while let Some(len) = group.advance()? {
            let mut passed = passing_rows(&mut *group, len, tests_of(&pushdown), &mut verdicts)?;
            if let (Some(kept), Some(keys)) = (passed.as_mut().filter(|kept| !kept.is_empty()), &sieve) {
                let candidates = keys.candidates(&group.rows(keys.need(), &as_rows(kept, len))?);
                // The keys of the rows that it keeps are decoded twice.
                if candidates.as_ref().is_none_or(|rows| kept.len() >= LEAST_TRIAL && 2 * rows.len() > kept.len()) {
                    sieve = None;
                }
                if let Some(rows) = candidates {
                    *kept = Rows::Picked(&rows).gather(kept);
                }
            }
            let carried = match passed {
                Some(kept) if kept.is_empty() => continue,
                Some(kept) => Carried { rows: group.rows(&after, &as_rows(&kept, len))?, steps },
                // A test failed. The filter's own operator finds the row, and says why.
                None => Carried { rows: group.rows(before, &Rows::Range(0..len))?, steps: 0 },
            };
            return Ok(Some(carried));
        }
        Ok(None)
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}

/// Whether a test of the folders' fields alone shows that no row of a partition passes.
pub fn is_spared(input: &dyn InputFormat, partition: usize, pushdown: Option<&Pushdown>) -> bool {
    pushdown.zip(input.folder_fields(partition)).is_some_and(|(pushdown, fields)| rules_out(pushdown, &fields))
}

fn rules_out(pushdown: &Pushdown, folders: &Constants) -> bool {
    let row = folders.after(Column::Struct(1, Vec::new()), &Need::All);
    for test in pushdown.tests.iter().filter(|test| test.need.reads_only_from(folders.first)) {
        match test.function.try_on_columns(&row, &Pure(None)) {
            Some(passes) if passes.as_bools()[0] => {}
            Some(_) => return true,
            // The filter's own operator says why it fails.
            None => return false,
        }
    }
    false
}

/// Whether the statistics show that no row passes, and that none would fail on the way.
pub fn is_ruled_out(group: &dyn RowGroup, tests: &[Test]) -> bool {
    for test in tests {
        if !test.is_total {
            return false;
        }
        if let Some(comparison) = &test.comparison
            && let Some([least, most]) = group.bounds(comparison.field)
            && !comparison.may_hold(&least, &most)
        {
            return true;
        }
    }
    false
}

/// A test's result for each value of its column's dictionary.
enum Verdicts {
    Untried,
    Known(Column),
    /// It fails for some value, which the rows that reach it may not have.
    Unknown,
}

fn as_rows(kept: &[u32], len: usize) -> Rows<'_> {
    if kept.len() == len { Rows::Range(0..len) } else { Rows::Picked(kept) }
}

fn passing_rows(
    group: &mut dyn RowGroup,
    len: usize,
    tests: &[Test],
    verdicts: &mut [Verdicts],
) -> Result<Option<Vec<u32>>> {
    let mut kept: Vec<u32> = (0..len as u32).collect();
    for (test, verdicts) in tests.iter().zip(verdicts) {
        if kept.is_empty() || keep_by_codes(group, test, verdicts, &mut kept)? {
            continue;
        }
        let rows = group.rows(&test.need, &as_rows(&kept, len))?;
        let Some(flags) = test.function.try_on_columns(&rows, &Pure(None)) else { return Ok(None) };
        kept = Rows::Picked(&positions(flags.as_bools(), true)).gather(&kept);
    }
    Ok(Some(kept))
}

/// A test of one column runs once for each value of its dictionary. Says whether it could.
fn keep_by_codes(group: &mut dyn RowGroup, test: &Test, verdicts: &mut Verdicts, kept: &mut Vec<u32>) -> Result<bool> {
    let Some(field) = test.only_field() else { return Ok(false) };
    let Some(coded) = group.coded(field)? else { return Ok(false) };
    if let Verdicts::Untried = verdicts {
        let len = coded.dictionary.len();
        let mut fields = vec![Column::units(len); field + 1];
        fields[field] = Column::optional(Arc::new(vec![true; len]), coded.dictionary.clone());
        let flags = test.function.try_on_columns(&Column::Struct(len, fields), &Pure(None));
        *verdicts = flags.map_or(Verdicts::Unknown, Verdicts::Known);
    }
    let Verdicts::Known(flags) = verdicts else { return Ok(false) };
    let (flags, rows, mut count) = (flags.as_bools(), &mut kept[..], 0);
    // Writing every row and advancing by the test has no branch to mispredict.
    for at in 0..rows.len() {
        let row = rows[at];
        rows[count] = row;
        count += usize::from(flags[coded.codes[row as usize] as usize]);
    }
    kept.truncate(count);
    Ok(true)
}
