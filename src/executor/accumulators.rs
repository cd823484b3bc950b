//! What has been added to accumulators: by one task, or by all.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result};

/// By the accumulator's id. One that is absent is at zero.
#[derive(Clone, Default)]
pub struct Totals {
    longs: BTreeMap<usize, i64>,
    doubles: BTreeMap<usize, f64>,
}

impl Totals {
    pub fn long(&self, id: usize) -> i64 {
        self.longs.get(&id).copied().unwrap_or(0)
    }

    pub fn double(&self, id: usize) -> f64 {
        self.doubles.get(&id).copied().unwrap_or(0.0)
    }

    pub fn add_long(&mut self, id: usize, n: i64) -> Result<()> {
        let total = self.longs.entry(id).or_default();
        *total = total.checked_add(n).ok_or_else(|| Diagnostic::error("integer overflow in an accumulator"))?;
        Ok(())
    }

    pub fn add_double(&mut self, id: usize, x: f64) {
        *self.doubles.entry(id).or_default() += x;
    }

    pub fn merge(&mut self, other: &Totals) -> Result<()> {
        other.doubles.iter().for_each(|(id, x)| self.add_double(*id, *x));
        other.longs.iter().try_for_each(|(id, n)| self.add_long(*id, *n))
    }

    pub fn reset(&mut self, id: usize) {
        self.longs.remove(&id);
        self.doubles.remove(&id);
    }
}
