//! Rows that are stored by columns, so that a filter can look at some before the others are decoded.

use std::ops::Range;

use crate::data::{Column, Need, Rows, Value};
use crate::diagnostic::Result;

pub trait RowGroup {
    /// No value of the field, NaN aside, is below the first of these or above the second.
    fn bounds(&self, field: usize) -> Option<[Value; 2]>;

    /// The bytes of its file that hold the fields which are needed.
    fn stored_at(&self) -> Vec<Range<u64>>;

    /// Moves on to the next batch, which may be as long as so many `usual` ones, and says how many rows it has.
    fn advance(&mut self, usual: usize) -> Result<Option<usize>>;

    /// Some rows of the batch, in rising order, with Units for the fields that are not needed.
    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column>;

    /// A field of some rows of the batch, if it is stored with a small dictionary and has no None.
    fn coded(&mut self, field: usize, rows: &Rows) -> Result<Option<Coded>>;
}

/// Every batch of a group.
#[cfg(feature = "native")]
pub fn all_rows<'a>(mut group: Box<dyn RowGroup + 'a>, need: &'a Need) -> super::Batches<'a> {
    super::batches(move || group.advance(1)?.map(|len| group.rows(need, &Rows::Range(0..len))).transpose())
}

pub struct Coded {
    /// The same for every batch of a row group.
    pub dictionary: Column,
    /// For each row, where its value is in the dictionary.
    pub codes: Vec<u32>,
}

impl Coded {
    /// A row for each value of the dictionary, with that as its `field`.
    pub fn entries(&self, field: usize) -> Column {
        let len = self.dictionary.len();
        let mut fields = vec![Column::units(len); field + 1];
        fields[field] = Column::optional(vec![true; len].into(), self.dictionary.clone());
        Column::Struct(len, fields)
    }
}
