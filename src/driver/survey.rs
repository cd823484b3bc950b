//! A job that looks at how rows and keys are spread.

use std::sync::{Mutex, PoisonError};

use super::host::DriverHost;
use super::jobs::{Job, run_job};
use super::remote::{Look, Parts, Profile};
use crate::data::{Column, KeyTable, Type, Value, compare, key_hashes};
use crate::diagnostic::Result;
use crate::lineage::{RddId, Site};

pub struct Survey {
    /// For each partition, how many rows it has and the first of them.
    pub sizes: Vec<usize>,
    pub samples: Vec<Vec<Value>>,
    /// Empty unless the rows are pairs.
    pub keys: Profile,
}

pub fn survey(host: &mut DriverHost, rdd: RddId, site: Site) -> Result<Survey> {
    let row = &host.driver.lineage[rdd].row;
    let has_keys = matches!(row, Type::Tuple(parts) if parts.len() == 2 && parts[0].is_ordered());
    let parts = if has_keys { Parts::Key } else { Parts::Nothing };
    if let Some(Look { partitions, mut profiles }) =
        host.on_remote(|remote, host| remote.look(host, rdd, site, parts))?
    {
        let (sizes, samples) = partitions.into_iter().map(|slice| (slice.size, slice.rows)).unzip();
        return Ok(Survey { sizes, samples, keys: profiles.pop().unwrap_or_default() });
    }
    let keys = Mutex::new(Tally::default());
    let partitions = run_job(host, Job::new(rdd, site), |rows, _| {
        let (mut sample, mut tally) = (Vec::new(), Tally::default());
        for batch in rows.by_ref() {
            let batch = batch?;
            sample.extend(batch.values().take(3 - sample.len()));
            if has_keys {
                tally.add(&batch.field(0), std::iter::repeat(1));
            }
        }
        keys.lock().unwrap_or_else(PoisonError::into_inner).merge(tally);
        Ok((rows.count_so_far(), sample))
    })?;
    let (sizes, samples) = partitions.into_iter().unzip();
    Ok(Survey { sizes, samples, keys: keys.into_inner().unwrap_or_else(PoisonError::into_inner).profile() })
}

/// A tally is exact up to this many distinct values, or this many bytes of them.
const EXACT_VALUES: usize = 100_000;
const EXACT_BYTES: usize = 8 << 20;

const SKETCH_BITS: u32 = 14;

/// How often each value occurs. Past its limit it forgets the rarer half, so common values stay,
/// and a HyperLogLog sketch estimates how many distinct ones there were.
#[derive(Default)]
pub struct Tally {
    table: KeyTable,
    counts: Vec<usize>,
    /// Empty while the tally is exact.
    sketch: Vec<u8>,
}

impl Tally {
    pub fn add(&mut self, values: &Column, weights: impl IntoIterator<Item = usize>) {
        let values = &crate::data::without_negative_zeros(values);
        self.sketch_values(values);
        let (ids, _) = self.table.insert(values);
        self.counts.resize(self.table.len(), 0);
        ids.into_iter().zip(weights).for_each(|(id, weight)| self.counts[id as usize] += weight);
        if self.counts.len() > EXACT_VALUES || self.table.bytes() > EXACT_BYTES && self.counts.len() > 16 {
            let (counts, Some(values)) =
                (std::mem::take(&mut self.counts), std::mem::take(&mut self.table).into_keys())
            else {
                return;
            };
            self.sketch.resize(1 << SKETCH_BITS, 0);
            self.sketch_values(&values);
            let mut commonest: Vec<u32> = (0..counts.len() as u32).collect();
            commonest.sort_by_key(|id| std::cmp::Reverse(counts[*id as usize]));
            commonest.truncate(counts.len() / 8);
            let weights: Vec<usize> = commonest.iter().map(|id| counts[*id as usize]).collect();
            self.add(&values.take(&commonest), weights);
        }
    }

    fn sketch_values(&mut self, values: &Column) {
        for hash in if self.sketch.is_empty() { Vec::new() } else { key_hashes(values, 0) } {
            let register = &mut self.sketch[hash as usize % (1 << SKETCH_BITS)];
            *register = (*register).max(hash.leading_zeros() as u8 + 1);
        }
    }

    pub fn merge(&mut self, other: Tally) {
        if !other.sketch.is_empty() {
            let was_exact = self.sketch.is_empty();
            self.sketch.resize(1 << SKETCH_BITS, 0);
            self.sketch.iter_mut().zip(&other.sketch).for_each(|(ours, theirs)| *ours = (*ours).max(*theirs));
            if was_exact && let Some(values) = self.table.keys().cloned() {
                self.sketch_values(&values);
            }
        }
        other.table.keys().iter().for_each(|values| self.add(values, other.counts.iter().copied()));
    }

    /// The part of a profile that it knows.
    pub fn profile(&self) -> Profile {
        Profile {
            distinct: self.distinct(),
            is_estimated: !self.is_exact(),
            commonest: self.commonest(5),
            ..Profile::default()
        }
    }

    fn is_exact(&self) -> bool {
        self.sketch.is_empty()
    }

    fn distinct(&self) -> usize {
        let registers = self.sketch.len() as f64;
        let unused = self.sketch.iter().filter(|register| **register == 0).count() as f64;
        let estimate = 0.7213 * registers * registers
            / self.sketch.iter().map(|register| 0.5f64.powi(i32::from(*register))).sum::<f64>();
        if self.is_exact() {
            self.counts.len()
        } else if estimate < 2.5 * registers && unused > 0.0 {
            (registers * (registers / unused).ln()) as usize
        } else {
            estimate as usize
        }
    }

    /// The `n` commonest values with their counts; the lesser value first, on a tie.
    fn commonest(&self, n: usize) -> Vec<(Value, usize)> {
        let Some(values) = self.table.keys() else { return Vec::new() };
        let mut ids: Vec<usize> = (0..self.counts.len()).collect();
        ids.sort_unstable_by(|a, b| {
            self.counts[*b].cmp(&self.counts[*a]).then_with(|| compare(values, *a, values, *b))
        });
        ids.into_iter().take(n).map(|id| (values.value(id), self.counts[id])).collect()
    }
}
