//! The jobs that a transformation runs at once: a sort's sampling, and `zipWithIndex`'s counting.

use std::sync::Arc;

use super::host::DriverHost;
use super::jobs::{Job, count_rows, run_job};
use crate::data::Value;
use crate::diagnostic::Result;
use crate::jvm::sampling::{Reservoir, drawn_seeds, scrambled};
use crate::lineage::{Class, Partitioner, RddId, Sampler, Site};

pub fn sort_by_key(
    host: &mut DriverHost,
    site: Site,
    pairs: RddId,
    partitions: usize,
    ascending: bool,
) -> Result<RddId> {
    let partitioner = range_partitioner(host, site, pairs, partitions, ascending)?;
    host.driver.lineage.sort(site, pairs, partitioner, ascending)
}

/// Spark's RangePartitioner: bounds from a weighted sample of the keys.
pub fn range_partitioner(
    host: &mut DriverHost,
    site: Site,
    pairs: RddId,
    partitions: usize,
    ascending: bool,
) -> Result<Arc<Partitioner>> {
    let weighted = if partitions > 1 { weighted_keys(host, site, pairs, partitions)? } else { Vec::new() };
    Ok(Arc::new(Partitioner::from_sample(weighted, partitions, host.driver.lineage[pairs].part(0), ascending)))
}

/// Some keys, each with the number of rows that it stands for. As in Spark, the ids of RDDs are the seeds.
fn weighted_keys(host: &mut DriverHost, site: Site, pairs: RddId, partitions: usize) -> Result<Vec<(Value, f64)>> {
    let keys = host.driver.lineage.keys(site, pairs)?;
    let sketch = host.driver.lineage.pass(site, keys);
    let wanted = (20.0 * partitions as f64).min(1e6);
    let each = (3.0 * wanted / host.driver.lineage[pairs].partitions as f64).ceil() as usize;
    let job = Job { reason: Some("samples keys for the sort's ranges"), ..Job::new(sketch, site) };
    let samples = run_job(host, job, |batches, context| {
        let mut reservoir = Reservoir::new(each, scrambled(context.partition as i32 ^ (keys as i32) << 16));
        for batch in batches {
            let batch = batch?;
            reservoir.offer(batch.len(), |row| batch.value(row));
        }
        Ok(reservoir)
    })?;

    let fraction = (wanted / samples.iter().map(|sample| sample.seen).sum::<usize>().max(1) as f64).min(1.0);
    // Spark keeps weights as Floats.
    let weighed = |keys: Vec<Value>, weight: f64| keys.into_iter().map(move |key| (key, f64::from(weight as f32)));
    let (mut weighted, mut heavy) = (Vec::new(), Vec::new());
    for (partition, Reservoir { kept, seen, .. }) in samples.into_iter().enumerate() {
        if fraction * seen as f64 > each as f64 {
            heavy.push(partition);
        } else {
            let weight = seen as f64 / kept.len() as f64;
            weighted.extend(weighed(kept, weight));
        }
    }
    if !heavy.is_empty() {
        weighted.extend(weighed(sample_again(host, site, pairs, heavy, fraction)?, 1.0 / fraction));
    }
    Ok(weighted)
}

/// A `fraction` of the keys of the `heavy` partitions, which have too many rows for their first sample.
fn sample_again(
    host: &mut DriverHost,
    site: Site,
    pairs: RddId,
    heavy: Vec<usize>,
    fraction: f64,
) -> Result<Vec<Value>> {
    let lineage = &mut host.driver.lineage;
    let keys = lineage.keys(site, pairs)?;
    // Spark prunes the other partitions here, so only the heavy ones draw a seed.
    let pruned = lineage.pass(site, keys);
    let mut seeds = vec![0; lineage[pairs].partitions];
    for (partition, seed) in heavy.iter().zip(drawn_seeds(scrambled(-(pairs as i32) - 1))) {
        seeds[*partition] = seed;
    }
    let sampler = Sampler::Fraction { fraction, replaces: false };
    let sample = lineage.sample(site, Class::PartitionwiseSampled, pruned, sampler, seeds.into_iter());
    let reason = Some("samples the sort's largest partitions again");
    let job = Job { partitions: Some(heavy), reason, ..Job::new(sample, site) };
    let samples = run_job(host, job, |batches, _| {
        let mut keys = Vec::new();
        for batch in batches {
            keys.extend(batch?.values());
        }
        Ok(keys)
    })?;
    Ok(samples.concat())
}

/// The position of each partition's first row.
pub fn partition_starts(host: &mut DriverHost, rdd: RddId, site: Site) -> Result<Vec<i64>> {
    let mut starts = vec![0];
    let before_last: Vec<usize> = (0..host.driver.lineage[rdd].partitions.saturating_sub(1)).collect();
    if !before_last.is_empty() {
        let job = Job {
            partitions: Some(before_last),
            reason: Some("counts rows, to know where each partition starts"),
            ..Job::new(rdd, site)
        };
        for rows in count_rows(host, job)? {
            starts.push(starts[starts.len() - 1] + rows as i64);
        }
    }
    Ok(starts)
}
