//! The frame of an as-of join, which hands a state on to the rows after it. It never looks inside one.

use super::Places;
use crate::data::Column;

#[derive(Default)]
pub struct Latest {
    /// The result for the last row so far.
    last: Option<Column>,
}

impl Latest {
    pub fn slide(&mut self, states: &Column, places: &Places) -> Column {
        let Column::Option(present, _) = states else { unreachable!("the states may be None") };
        let mut pool = self.last.take().unwrap_or_else(|| states.copy_of(&[0]));
        pool.append(states);
        let mut latest = 0;
        let pick = |row: usize| {
            if places.numbers[row] == 1 || present[row] && places.starts_a_tie(row) {
                latest = row as u32 + 1;
            }
            latest
        };
        let results = pool.take(&(0..states.len()).map(pick).collect::<Vec<_>>());
        self.last = Some(pool.copy_of(&[latest]));
        results
    }
}
