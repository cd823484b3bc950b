//! The operators that sample, with the seeds and the jobs that they have in Spark.

use super::collecting::collect;
use super::host::DriverHost;
use super::jobs::{Job, count_rows};
use crate::data::{MAX_LIST_ITEMS, Value};
use crate::diagnostic::Result;
use crate::eval::OperatorCall;
use crate::jvm::sampling::{counted_seeds, drawn_seeds, fraction_for};
use crate::jvm::{Generator, RandomBits};
use crate::lineage::{Class, RddId, Sampler};

/// The most that sampling with replacement may multiply an RDD by.
const MAX_FRACTION: f64 = 10_000.0;

/// Spark forgives a fraction that rounding has put just above 1.
const ROUNDING: f64 = 1e-6;

pub fn sample(host: &mut DriverHost, call: &OperatorCall) -> Result<RddId> {
    let (fraction, replaces) = (call.value("fraction").double(), call.value("withReplacement").is_true());
    let most = if replaces { MAX_FRACTION } else { 1.0 };
    if !(0.0..=most + ROUNDING).contains(&fraction) {
        return call.refuse("fraction", format!("the fraction must be from 0 to {most}, not {fraction}"));
    }
    let seed = host.seed(call);
    Ok(sampled(host, call, Sampler::Fraction { fraction, replaces }, seed))
}

fn sampled(host: &mut DriverHost, call: &OperatorCall, sampler: Sampler, seed: i64) -> RddId {
    host.driver.lineage.sample(call.site(), Class::PartitionwiseSampled, call.rdd("self"), sampler, drawn_seeds(seed))
}

pub fn sample_by_key(host: &mut DriverHost, call: &OperatorCall) -> Result<RddId> {
    let Value::Map(fractions) = call.value("fractions") else { unreachable!("the checker saw a map here") };
    let is_wrong = |fraction: &f64| !(0.0..=MAX_FRACTION).contains(fraction);
    if let Some(wrong) = fractions.values().map(Value::double).find(is_wrong) {
        return call.refuse("fractions", format!("each fraction must be from 0 to {MAX_FRACTION}, not {wrong}"));
    }
    let sampler = Sampler::ByKey { fractions: fractions.clone(), replaces: call.value("withReplacement").is_true() };
    let seeds = counted_seeds(host.seed(call));
    Ok(host.driver.lineage.sample(call.site(), Class::MapPartitions, call.rdd("self"), sampler, seeds))
}

pub fn random_split(host: &mut DriverHost, call: &OperatorCall) -> Result<Value> {
    let weights: Vec<f64> = call.value("weights").items().iter().map(Value::double).collect();
    let total: f64 = weights.iter().sum();
    if !(total > 0.0 && total.is_finite()) || weights.iter().any(|weight| *weight < 0.0) {
        return call.refuse("weights", "no weight may be negative, and together they must be more than 0");
    }
    let (parent, seed, mut reached) = (call.rdd("self"), host.seed(call), 0.0);
    Ok(Value::list(weights.into_iter().map(|weight| {
        let low = reached;
        reached += weight / total;
        let sampler = Sampler::Between(low, reached);
        Value::Rdd(host.driver.lineage.sample(call.site(), Class::MapPartitions, parent, sampler, counted_seeds(seed)))
    })))
}

/// One job counts. The next collects a sample that is a little too large, which is shuffled and cut.
pub fn take_sample(host: &mut DriverHost, call: &OperatorCall, num: usize) -> Result<Vec<Value>> {
    let (rdd, site, replaces) = (call.rdd("self"), call.site(), call.value("withReplacement").is_true());
    let mut random = Generator::new(host.seed(call) as u64);
    let counting = Job { reason: Some("counts rows, to know what to sample from"), ..Job::new(rdd, site) };
    let total = if num == 0 { 0 } else { count_rows(host, counting)?.into_iter().sum() };
    let num = if replaces && total > 0 { num } else { num.min(total) };
    if num > MAX_LIST_ITEMS {
        return call.refuse("num", format!("a list holds at most {MAX_LIST_ITEMS} items; use sample to keep an RDD"));
    }
    let (mut rows, mut reason) = (Vec::new(), None);
    if num > 0 && num == total && !replaces {
        rows = collect(host, Job::new(rdd, site))?;
    } else {
        while rows.len() < num {
            host.driver.check_interrupted()?;
            let sampler = Sampler::Fraction { fraction: fraction_for(num, total, replaces), replaces };
            let sample = sampled(host, call, sampler, random.int().into());
            rows = collect(host, Job { reason, ..Job::new(sample, site) })?;
            reason = Some("samples again, as the last sample had too few rows");
        }
    }
    random.shuffle(&mut rows);
    rows.truncate(num);
    Ok(rows)
}
