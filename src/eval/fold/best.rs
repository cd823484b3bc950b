//! States of which a step keeps the one with the least or the greatest key.

use std::cmp::Ordering;
use std::ops::Range;

use crate::data::{BATCH_ROWS, Column, NO_KEY, Rows, Type};
use crate::library::replaces;

pub struct Best {
    better: Ordering,
    /// The states, among older ones that have been replaced.
    pool: Column,
    /// Where each key's state is in the pool. Past its end, that is a row of the batch in hand.
    places: Vec<u32>,
}

impl Best {
    pub fn new(state: &Type, better: Ordering) -> Best {
        Best { better, pool: Column::new(state), places: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes() + 4 * self.places.len()
    }

    /// Merges each state into that of its id. So many of the ids are `new`.
    pub fn add(&mut self, ids: &[u32], new: usize, states: &Column) {
        self.places.resize(self.places.len() + new, NO_KEY);
        let (pooled, mut changed) = (self.pool.len(), Vec::new());
        for (row, id) in ids.iter().enumerate() {
            let place = &mut self.places[*id as usize];
            let at = *place as usize;
            if *place != NO_KEY && at >= pooled {
                if !replaces(states, at - pooled, states, row, self.better) {
                    continue;
                }
            } else if *place == NO_KEY || replaces(&self.pool, at, states, row, self.better) {
                changed.push(*id as usize);
            } else {
                continue;
            }
            *place = (pooled + row) as u32;
        }
        let settle = |(id, place): (usize, u32)| std::mem::replace(&mut self.places[id], place) - pooled as u32;
        let winners: Vec<u32> = changed.into_iter().zip(pooled as u32..).map(settle).collect();
        self.pool.append_rows(states, &Rows::Picked(&winners));
        if self.pool.len() > 2 * self.places.len() + BATCH_ROWS / 64 {
            self.pool = self.pool.copy_of(&self.places);
            self.places = (0..self.pool.len() as u32).collect();
        }
    }

    pub fn states(&self, ids: Range<usize>) -> Column {
        self.pool.copy_of(&self.places[ids])
    }
}
