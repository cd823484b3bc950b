//! Rows that are stored by columns, so that a filter can look at some before the others are decoded.

use std::ops::Range;

use crate::data::{Column, Need, Rows, Value};
use crate::diagnostic::Result;

pub trait RowGroup {
    /// No value of the field, NaN aside, is below the first of these or above the second.
    fn bounds(&self, field: usize) -> Option<[Value; 2]>;

    /// The bytes of its file that hold the fields which are needed.
    fn stored_at(&self) -> Vec<Range<u64>>;

    /// Moves on to the next batch, and says how many rows it has.
    fn advance(&mut self) -> Result<Option<usize>>;

    /// Some rows of the batch, with Units for the fields that are not needed.
    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column>;

    /// A field of the batch, if it is stored with a small dictionary and has no None.
    fn coded(&mut self, field: usize) -> Result<Option<Coded<'_>>>;
}

pub struct Coded<'a> {
    /// The same for every batch of a row group.
    pub dictionary: &'a Column,
    /// For each row, where its value is in the dictionary.
    pub codes: &'a [u32],
}
