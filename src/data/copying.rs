//! Picking, repeating and copying a column's rows.

use std::ops::Range;
use std::sync::Arc;

use super::column::{contiguous, item_rows};
use super::{Column, Decimals, Rows, all_present, lay_out, positions};

/// A list with so many items is quicker to copy by itself than among the items of others.
const LONG_LIST: u32 = 64;

impl Column {
    /// The given rows. They share text and list items with this column.
    pub fn take(&self, rows: &[u32]) -> Column {
        self.select(&Rows::Picked(rows))
    }

    /// All the rows, in another `order`. Its fields go one at a time, so that each stays in the cache
    /// while it is read, and the next can have its room.
    pub fn into_order(self, order: &[u32]) -> Column {
        match self {
            Column::Struct(len, fields) => {
                Column::Struct(len, fields.into_iter().map(|field| field.into_order(order)).collect())
            }
            Column::Option(present, inner) => {
                let present = if all_present(&present) { present } else { Rows::Picked(order).gather(&present).into() };
                Column::Option(present, Box::new(inner.into_order(order)))
            }
            other => other.take(order),
        }
    }

    /// Makes room for so many more rows, apart from their text and items.
    pub fn reserve(&mut self, rows: usize) {
        match self {
            Column::Int(values) | Column::Decimal(Decimals::Narrow { unscaled: values, .. }) => {
                Arc::make_mut(values).reserve_exact(rows);
            }
            Column::Double(values) => Arc::make_mut(values).reserve_exact(rows),
            Column::Str(strings) => strings.reserve(rows),
            Column::Struct(_, fields) => fields.iter_mut().for_each(|field| field.reserve(rows)),
            Column::Option(_, inner) => inner.reserve(rows),
            _ => {}
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Column {
        if range.len() == self.len() { self.clone() } else { self.select(&Rows::Range(range)) }
    }

    pub fn filter(&self, keep: &[bool]) -> Column {
        if all_present(keep) { self.clone() } else { self.take(&positions(keep, true)) }
    }

    /// The given rows, sharing nothing with this column.
    pub fn copy_of(&self, rows: &[u32]) -> Column {
        self.copied(&Rows::Picked(rows))
    }

    /// The same for a stretch of rows.
    pub fn copy_of_range(&self, rows: Range<usize>) -> Column {
        self.copied(&Rows::Range(rows))
    }

    fn copied(&self, rows: &Rows) -> Column {
        let mut copy = self.emptied();
        copy.append_rows(self, rows);
        copy
    }

    /// Row `row`, `times` times over.
    pub fn repeat(&self, row: usize, times: usize) -> Column {
        match self {
            Column::Int(values) => Column::Int(Arc::new(vec![values[row]; times])),
            Column::Double(values) => Column::Double(Arc::new(vec![values[row]; times])),
            Column::Decimal(numbers) => Column::Decimal(numbers.repeat(row, times)),
            Column::Bool(values) => Column::Bool(Arc::new(vec![values[row]; times])),
            Column::Str(strings) => Column::Str(strings.with_views(vec![strings.views()[row]; times])),
            Column::Struct(_, fields) => {
                Column::Struct(times, fields.iter().map(|field| field.repeat(row, times)).collect())
            }
            Column::Option(present, inner) => {
                Column::Option(Arc::new(vec![present[row]; times]), Box::new(inner.repeat(row, times)))
            }
            other => other.take(&vec![row as u32; times]),
        }
    }

    pub fn select(&self, rows: &Rows) -> Column {
        match self {
            Column::Int(values) => Column::Int(Arc::new(rows.gather(values))),
            Column::Double(values) => Column::Double(Arc::new(rows.gather(values))),
            Column::Decimal(numbers) => Column::Decimal(numbers.select(rows)),
            Column::Bool(values) => Column::Bool(Arc::new(rows.gather(values))),
            Column::Boxed(values) => Column::Boxed(Arc::new(rows.gather(values))),
            Column::Str(strings) => Column::Str(strings.with_views(rows.gather(strings.views()))),
            Column::Struct(_, fields) => {
                Column::Struct(rows.len(), fields.iter().map(|field| field.select(rows)).collect())
            }
            Column::List(extents, items) => Column::List(Arc::new(rows.gather(extents)), items.clone()),
            Column::Option(present, inner) => {
                let mut flags = Vec::new();
                copy_flags(present, rows, &mut flags);
                Column::Option(Arc::new(flags), Box::new(inner.select(rows)))
            }
        }
    }

    pub fn append(&mut self, from: &Column) {
        self.append_rows(from, &Rows::Range(0..from.len()));
    }

    /// Copies rows of `from`, which has this column's type, to the end. They share nothing with it.
    pub fn append_rows(&mut self, from: &Column, rows: &Rows) {
        match (self, from) {
            (Column::Int(to), Column::Int(from)) => rows.copy(from, Arc::make_mut(to)),
            (Column::Double(to), Column::Double(from)) => rows.copy(from, Arc::make_mut(to)),
            (Column::Bool(to), Column::Bool(from)) => rows.copy(from, Arc::make_mut(to)),
            (Column::Boxed(to), Column::Boxed(from)) => rows.copy(from, Arc::make_mut(to)),
            (Column::Decimal(to), Column::Decimal(from)) => to.append(from, rows),
            (Column::Str(to), Column::Str(from)) => to.append(from, rows),
            (Column::Struct(len, to), Column::Struct(_, from)) => {
                *len += rows.len();
                to.iter_mut().zip(from).for_each(|(to, from)| to.append_rows(from, rows));
            }
            (Column::Option(present, to), Column::Option(flags, from)) => {
                copy_flags(flags, rows, Arc::make_mut(present));
                to.append_rows(from, rows);
            }
            (Column::List(extents, to), Column::List(sources, from)) => {
                let sources = rows.gather(sources);
                lay_out(Arc::make_mut(extents), to.len(), sources.iter().map(|[start, end]| (end - start) as usize));
                match contiguous(&sources) {
                    Some(range) => to.append_rows(from, &Rows::Range(range)),
                    None if sources.iter().take(8).all(|[start, end]| end - start >= LONG_LIST) => {
                        for [start, end] in sources {
                            to.append_rows(from, &Rows::Range(start as usize..end as usize));
                        }
                    }
                    None => to.append_rows(from, &Rows::Picked(&item_rows(&sources))),
                }
            }
            _ => unreachable!("the batches of one RDD have one type"),
        }
    }
}

/// Most optional columns have no None, and then a fill does the work of a gather.
fn copy_flags(flags: &[bool], rows: &Rows, to: &mut Vec<bool>) {
    if flags.len() <= 64 * rows.len() && all_present(flags) {
        to.resize(to.len() + rows.len(), true);
    } else {
        rows.copy(flags, to);
    }
}
