//! How often tasks have come to each RDD.

use std::collections::BTreeMap;

use crate::lineage::RddId;
use crate::scheduler::JobId;

/// How many partitions of an RDD tasks have computed, and how many they have read from its cache.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub computed: usize,
    pub cache_reads: usize,
    pub first_job: Option<JobId>,
}

#[derive(Default)]
pub struct Usages(BTreeMap<RddId, Usage>);

impl Usages {
    pub fn of(&self, rdd: RddId) -> Usage {
        self.0.get(&rdd).copied().unwrap_or_default()
    }

    pub fn note_visit(&mut self, job: JobId, rdd: RddId, was_cached: bool) {
        let usage = self.0.entry(rdd).or_default();
        usage.first_job.get_or_insert(job);
        if was_cached {
            usage.cache_reads += 1;
        } else {
            usage.computed += 1;
        }
    }
}
