//! The jobs that a transformation runs at once: a sort's sampling, and `zipWithIndex`'s counting.

use std::sync::Arc;

use super::host::DriverHost;
use super::jobs::{Job, count_rows, run_job};
use crate::data::{Random, Value};
use crate::diagnostic::Result;
use crate::executor::Stream;
use crate::lineage::{Partitioner, RddId, Site};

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
    let mut weighted = Vec::new();
    if partitions > 1 {
        let keys = host.driver.lineage.keys(site, pairs)?;
        let sketch = host.driver.lineage.pass(site, keys);
        let wanted = (20.0 * partitions as f64).min(1e6);
        let each = (3.0 * wanted / host.driver.lineage[pairs].partitions as f64).ceil() as usize;
        let job = Job { reason: Some("samples keys for the sort's ranges"), ..Job::new(sketch, site) };
        let samples =
            run_job(host, job, |keys, context| reservoir(keys, each, Random::new(0, context.partition as u64)))?;

        let fraction = (wanted / samples.iter().map(|sample| sample.0).sum::<usize>().max(1) as f64).min(1.0);
        let mut heavy = Vec::new();
        for (partition, (rows, sample)) in samples.into_iter().enumerate() {
            if fraction * rows as f64 > each as f64 {
                heavy.push((partition, rows));
            } else {
                let weight = f64::from((rows as f64 / sample.len() as f64) as f32);
                weighted.extend(sample.into_iter().map(|key| (key, weight)));
            }
        }
        if !heavy.is_empty() {
            let partitions = Some(heavy.iter().map(|heavy| heavy.0).collect());
            let job = Job {
                partitions,
                reason: Some("samples the sort's largest partitions again"),
                ..Job::new(sketch, site)
            };
            let samples = run_job(host, job, |keys, context| {
                let rows = heavy.iter().find(|heavy| heavy.0 == context.partition).map_or(0, |heavy| heavy.1);
                reservoir(keys, (fraction * rows as f64).round() as usize, Random::new(1, context.partition as u64))
            })?;
            weighted.extend(
                samples.into_iter().flat_map(|sample| sample.1).map(|key| (key, f64::from((1.0 / fraction) as f32))),
            );
        }
    }
    Ok(Arc::new(Partitioner::from_sample(weighted, partitions, host.driver.lineage[pairs].part(0), ascending)))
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

/// How many rows there are, and `size` of them at random. It draws the distance to the next row to
/// keep (Li's Algorithm L), so most rows cost nothing.
fn reservoir(rows: &mut Stream, size: usize, mut random: Random) -> Result<(usize, Vec<Value>)> {
    let mut kept = Vec::new();
    let mut seen = 0;
    let mut next = 0usize;
    let mut chance = 1.0f64;
    for batch in rows {
        let batch = batch?;
        while size > 0 && next < seen + batch.len() {
            let row = batch.value(next - seen);
            if kept.len() < size {
                kept.push(row)
            } else {
                kept[random.below(size)] = row
            }
            next += 1;
            if kept.len() == size {
                chance *= ((1.0 - random.fraction()).ln() / size as f64).exp();
                next = next.saturating_add(((1.0 - random.fraction()).ln() / (-chance).ln_1p()) as usize);
            }
        }
        seen += batch.len();
    }
    Ok((seen, kept))
}
