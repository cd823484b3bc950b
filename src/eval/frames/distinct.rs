//! A frame that counts its distinct values, by knowing the last row that had each.

use std::collections::VecDeque;

use crate::data::{BATCH_ROWS, Column, KeyTable, positions, without_negative_zeros};

#[derive(Default)]
pub struct Distinct {
    rows_leave: bool,
    table: KeyTable,
    /// Rows are numbered from 1, across keys. For each value's id: the last row that had it, or 0.
    last_rows: Vec<u64>,
    row: u64,
    first_in_frame: u64,
    /// For each row that will leave, oldest first: whether it is the last to have its value.
    counted: VecDeque<bool>,
    count: usize,
}

impl Distinct {
    pub fn new(rows_leave: bool) -> Distinct {
        Distinct { rows_leave, ..Distinct::default() }
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + 8 * self.last_rows.len() + self.counted.len()
    }

    /// The count at each row.
    pub fn slide(&mut self, values: &Column, sizes: &[usize]) -> Column {
        self.forget_old_values();
        let (ids, _) = self.table.insert(&without_negative_zeros(values));
        self.last_rows.resize(self.table.len(), 0);
        let (present, _) = values.split_presence();
        Column::ints(ids.into_iter().zip(sizes).enumerate().map(|(at, (id, size))| {
            self.add(present.is_none_or(|present| present[at]).then_some(id as usize), *size);
            self.count as i64
        }))
    }

    fn add(&mut self, id: Option<usize>, size: usize) {
        self.row += 1;
        if size == 1 {
            self.counted.clear();
            (self.first_in_frame, self.count) = (self.row, 0);
        }
        while self.counted.len() >= size {
            self.count -= usize::from(self.counted.pop_front() == Some(true));
            self.first_in_frame += 1;
        }
        if self.rows_leave {
            self.counted.push_back(id.is_some());
        }
        let Some(id) = id else { return };
        match std::mem::replace(&mut self.last_rows[id], self.row).checked_sub(self.first_in_frame) {
            Some(earlier) if self.rows_leave => self.counted[earlier as usize] = false,
            Some(_) => {}
            None => self.count += 1,
        }
    }

    fn forget_old_values(&mut self) {
        if self.table.len() <= 2 * self.count + 4 * BATCH_ROWS {
            return;
        }
        let is_in_frame: Vec<bool> = self.last_rows.iter().map(|row| *row >= self.first_in_frame).collect();
        let values = std::mem::take(&mut self.table).into_keys().expect("it has values");
        values.take(&positions(&is_in_frame, true)).batches().for_each(|some| drop(self.table.insert(&some)));
        self.last_rows.retain(|row| *row >= self.first_in_frame);
    }
}
