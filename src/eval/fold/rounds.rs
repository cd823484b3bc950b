//! Runs a fold with small states of any type on columns. Rows of different keys do not depend on
//! each other, so round `n` steps every key through its `n`th row of the batch at once.

use std::ops::Range;

use crate::data::{BATCH_ROWS, Column, NO_KEY, Type, Value};
use crate::eval::{Function, Host, on_columns};

/// Each step copies its state, so one that keeps growing is better changed in place.
const MAX_STATE_BYTES: usize = 256;
/// With fewer rows than this in a round, setting it up costs more than it saves.
const LEAST_ROUND: usize = 16;

pub struct Rounds {
    /// The states, among older ones that have been replaced.
    pool: Column,
    /// Where each key's state is in the pool.
    places: Vec<u32>,
    /// For each key, how many of its rows this batch has had so far.
    seen: Vec<u32>,
}

impl Rounds {
    pub fn new(step: &Function) -> Option<Rounds> {
        let state = &step.parameters[0];
        let has_columns = !state.contains(&|ty| matches!(ty, Type::Map(..) | Type::Set(_) | Type::Broadcast(_)));
        let suits = has_columns && !step.has_effects && step.result() == state;
        suits.then(|| Rounds { pool: Column::new(state), places: Vec::new(), seen: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes() + 8 * self.places.len()
    }

    pub fn adopt(&mut self, states: &Column) {
        self.places.extend(self.pool.len() as u32..(self.pool.len() + states.len()) as u32);
        self.seen.resize(self.places.len(), 0);
        self.pool.append(states);
    }

    pub fn states(&self, ids: Range<usize>) -> Column {
        self.pool.copy_of(&self.places[ids])
    }

    pub fn values(&self) -> Vec<Value> {
        self.places.iter().map(|place| self.pool.value(*place as usize)).collect()
    }

    /// Folds in the values, and strikes each one's id out. Says whether it did them all.
    pub fn run(&mut self, step: &Function, ids: &mut [u32], values: &Column, host: &dyn Host) -> bool {
        let rounds = self.deal(ids);
        if rounds.len() > 8 + ids.len() / LEAST_ROUND {
            return false;
        }
        for rows in rounds {
            let places: Vec<u32> = rows.iter().map(|row| self.places[ids[*row as usize] as usize]).collect();
            let states = self.pool.copy_of(&places);
            if states.bytes() > MAX_STATE_BYTES * (rows.len() + LEAST_ROUND) {
                return false;
            }
            let Some(stepped) = on_columns(step, &[states, values.take(&rows)], host) else { return false };
            for (row, place) in rows.into_iter().zip(self.pool.len() as u32..) {
                let id = std::mem::replace(&mut ids[row as usize], NO_KEY);
                self.places[id as usize] = place;
            }
            self.pool.append(&stepped.results);
        }
        if self.pool.len() > 2 * self.places.len() + BATCH_ROWS {
            self.pool = self.pool.copy_of(&self.places);
            self.places = (0..self.pool.len() as u32).collect();
        }
        true
    }

    /// The rows of each round.
    fn deal(&mut self, ids: &[u32]) -> Vec<Vec<u32>> {
        let mut rounds: Vec<Vec<u32>> = Vec::new();
        for (row, id) in ids.iter().enumerate() {
            let Some(seen) = self.seen.get_mut(*id as usize) else { continue };
            if *seen as usize == rounds.len() {
                rounds.push(Vec::new());
            }
            rounds[*seen as usize].push(row as u32);
            *seen += 1;
        }
        for row in rounds.first().into_iter().flatten() {
            self.seen[ids[*row as usize] as usize] = 0;
        }
        rounds
    }
}
