//! Filters applied while a row group is read: each test decodes only its own columns, and only for
//! the rows that passed the tests before it.

use std::sync::Arc;

use super::{Carried, CarriedBatches};
use crate::data::{Column, Need, Rows, positions};
use crate::diagnostic::Result;
use crate::eval::{Pure, Test};
use crate::formats::{Constants, RowGroup};
use crate::plan::Pushdown;

/// The filters are so many `steps`. `before` and `after` are what is read of the rows around them.
pub fn read<'a>(
    mut group: Box<dyn RowGroup + 'a>,
    pushdown: Arc<Pushdown>,
    steps: usize,
    before: &'a Need,
    after: Need,
) -> CarriedBatches<'a> {
    if is_ruled_out(&*group, &pushdown.tests) {
        return Box::new(std::iter::empty());
    }
    let mut verdicts: Vec<Verdicts> = pushdown.tests.iter().map(|_| Verdicts::Untried).collect();
    let mut next = move || {
        while let Some(len) = group.advance()? {
            let carried = match passing_rows(&mut *group, len, &pushdown.tests, &mut verdicts)? {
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
pub fn rules_out(pushdown: &Pushdown, folders: &Constants) -> bool {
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
fn is_ruled_out(group: &dyn RowGroup, tests: &[Test]) -> bool {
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
