//! Rows given to `parallelize`, kept within the memory budget.

use super::{Buffer, Place, Space, Stored};
use crate::data::{Column, Type, Value, limits, rows_per_batch};
use crate::diagnostic::Result;
use crate::formats::{Batches, InputFile, InputFormat, Numbering, Piece, Reading};
use crate::lineage::slice;

pub struct Collection {
    slices: Vec<Stored>,
    row: Type,
}

impl Collection {
    pub fn new(rows: &[Value], row: &Type, slices: usize, space: &Space) -> Result<Collection> {
        let bytes = Value::bytes_of(rows);
        limits::check_bytes(bytes)?;
        let batch_rows = rows_per_batch(8 * rows.len(), bytes);
        let store = |index: usize| {
            let part = slice(index, slices, rows.len() as u64);
            let batches = rows[part.start as usize..part.end as usize].chunks(batch_rows);
            Buffer::all(space, Place::Collection, batches.map(|batch| Ok(Column::from_values(row, batch))))
        };
        Ok(Collection { slices: (0..slices).map(store).collect::<Result<_>>()?, row: row.clone() })
    }
}

impl InputFormat for Collection {
    fn partitions(&self) -> usize {
        self.slices.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn files(&self) -> Vec<&InputFile> {
        Vec::new()
    }

    fn estimated_rows(&self) -> usize {
        self.slices.iter().map(|slice| slice.rows).sum()
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        let before = slice(partition, self.slices.len(), self.estimated_rows() as u64).start;
        Numbering::Rows { file: None, before }
    }

    fn read<'a>(&'a self, partition: usize, _: Piece, _: Reading<'a>) -> Result<Batches<'a>> {
        Ok(self.slices[partition].clone().batches())
    }
}
