//! A row group without its deleted rows.

use std::ops::Range;

use roaring::RoaringBitmap;

use crate::data::{Column, Need, Rows, Value, positions};
use crate::diagnostic::Result;
use crate::formats::{Coded, RowGroup};

pub struct Surviving<'a> {
    all: Box<dyn RowGroup + 'a>,
    deleted: &'a RoaringBitmap,
    /// Where in its file the next batch starts.
    next_row: u32,
    /// The rows of the batch that are left, unless all are.
    kept: Option<Vec<u32>>,
}

impl<'a> Surviving<'a> {
    pub fn new(all: Box<dyn RowGroup + 'a>, deleted: &'a RoaringBitmap, first_row: u32) -> Surviving<'a> {
        Surviving { all, deleted, next_row: first_row, kept: None }
    }
}

/// Which of the rows from `first` on is at `position` among those that are not `deleted`.
pub fn stored_position(deleted: &RoaringBitmap, first: u64, position: u64) -> u64 {
    let deleted_to = |last: u64| deleted.range_cardinality(first as u32..=(first + last).min(u32::MAX.into()) as u32);
    let (mut least, mut most) = (position, position + deleted.len());
    while least < most {
        let middle = least.midpoint(most);
        if middle + 1 - deleted_to(middle) > position { most = middle } else { least = middle + 1 }
    }
    least
}

impl RowGroup for Surviving<'_> {
    fn bounds(&self, field: usize) -> Option<[Value; 2]> {
        self.all.bounds(field)
    }

    fn stored_at(&self) -> Vec<Range<u64>> {
        self.all.stored_at()
    }

    fn advance(&mut self, usual: usize) -> Result<Option<usize>> {
        while let Some(len) = self.all.advance(usual)? {
            let batch = self.next_row..self.next_row + len as u32;
            self.next_row = batch.end;
            let left = len - self.deleted.range_cardinality(batch.clone()) as usize;
            if left == 0 {
                continue;
            }
            self.kept = (left < len).then(|| {
                let mut is_kept = vec![true; len];
                self.deleted.range(batch.clone()).for_each(|row| is_kept[(row - batch.start) as usize] = false);
                positions(&is_kept, true)
            });
            return Ok(Some(left));
        }
        Ok(None)
    }

    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column> {
        match &self.kept {
            Some(kept) => self.all.rows(need, &Rows::Picked(&rows.gather(kept))),
            None => self.all.rows(need, rows),
        }
    }

    fn coded(&mut self, field: usize, rows: &Rows) -> Result<Option<Coded>> {
        match &self.kept {
            Some(kept) => self.all.coded(field, &Rows::Picked(&rows.gather(kept))),
            None => self.all.coded(field, rows),
        }
    }
}
