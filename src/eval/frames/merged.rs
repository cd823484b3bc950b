//! A frame whose states are merged.
//!
//! A key's rows are cut into blocks, each of which ends when its first row leaves the frame. A frame is then the
//! end of one block and the start of the next, so it takes one merge. Nothing is taken out of a sum, so no sum drifts.

use std::sync::Arc;

use crate::data::{Column, Rows};
use crate::diagnostic::Result;
use crate::eval::fold::running::{prefixes, side_by_side, suffixes};
use crate::eval::{Function, Host};

pub struct Merged {
    merge: Arc<Function>,
    rows_leave: bool,
    /// The merge of the block that is not finished, as one row, and its states.
    prefix: Column,
    open: Column,
    /// For the rows just before those: the merge from each to the end of its block.
    suffixes: Column,
}

impl Merged {
    pub fn new(merge: Arc<Function>, rows_leave: bool) -> Merged {
        let [prefix, open, suffixes] = [(); 3].map(|()| Column::new(merge.result()));
        Merged { merge, rows_leave, prefix, open, suffixes }
    }

    pub fn bytes(&self) -> usize {
        self.open.bytes() + self.suffixes.bytes()
    }

    pub fn slide(&mut self, states: &Column, sizes: &[usize], host: &mut dyn Host) -> Result<Column> {
        if !self.rows_leave {
            return self.prefixes(states, &sizes.iter().map(|size| *size == 1).collect::<Vec<_>>(), host);
        }
        let places = self.places_in_blocks(sizes);
        let starts: Vec<bool> = places.iter().map(|place| *place == 1).collect();
        let prefixes = self.prefixes(states, &starts, host)?;
        let first = self.suffixes.len() + self.open.len();
        let has_closed = self.close_blocks(states, &starts, host)?;
        let spans_two = |row: &u32| sizes[*row as usize] > places[*row as usize];
        let wide: Vec<u32> = (0..states.len() as u32).filter(spans_two).collect();
        let oldest: Vec<u32> =
            wide.iter().map(|row| (first + *row as usize + 1 - sizes[*row as usize]) as u32).collect();
        let ends = self.suffixes.copy_of(&oldest);
        if has_closed {
            self.suffixes = last_rows(&self.suffixes, sizes[sizes.len() - 1] - self.open.len());
        }
        if wide.is_empty() {
            return Ok(prefixes);
        }
        let merged = side_by_side(&self.merge, ends, prefixes.take(&wide), host)?;
        let mut order: Vec<u32> = (0..states.len() as u32).collect();
        wide.iter().zip(states.len() as u32..).for_each(|(row, at)| order[*row as usize] = at);
        let mut both = prefixes;
        both.append(&merged);
        Ok(both.take(&order))
    }

    /// From 1.
    fn places_in_blocks(&self, sizes: &[usize]) -> Vec<usize> {
        let mut place = self.open.len();
        let next = |size: &usize| {
            place = if *size <= place { 1 } else { place + 1 };
            place
        };
        sizes.iter().map(next).collect()
    }

    fn prefixes(&mut self, states: &Column, starts: &[bool], host: &mut dyn Host) -> Result<Column> {
        let earlier = self.prefix.len();
        self.prefix.append(states);
        let merged = prefixes(&self.merge, &self.prefix, &[&[true][..earlier], starts].concat(), host)?;
        self.prefix = last_rows(&merged, 1);
        Ok(merged.slice(earlier..merged.len()))
    }

    /// Takes the states in, and says whether a block has ended.
    fn close_blocks(&mut self, states: &Column, starts: &[bool], host: &mut dyn Host) -> Result<bool> {
        let Some(last_start) = starts.iter().rposition(|starts| *starts) else {
            self.open.append(states);
            return Ok(false);
        };
        let closed_starts = [&vec![false; self.open.len()], &starts[..last_start]].concat();
        self.open.append_rows(states, &Rows::Range(0..last_start));
        self.suffixes.append(&suffixes(&self.merge, &self.open, &closed_starts, host)?);
        self.open = last_rows(states, states.len() - last_start);
        Ok(true)
    }
}

fn last_rows(column: &Column, count: usize) -> Column {
    column.copy_of_range(column.len() - count..column.len())
}
