//! Finds the joins whose large side need only store the rows that have a key of the small side.

use foldhash::HashMap;

use super::estimates::Estimates;
use super::{Plan, Request};
use crate::library::Join;
use crate::lineage::{Compute, Dependency, Lineage, RddId, Shuffle, ShuffleId};

/// With fewer rows than this there is nothing to win.
const LEAST_ROWS: f64 = 10_000.0;

pub struct KeySource {
    pub join: RddId,
    /// It has every key of the join's small side.
    pub small: ShuffleId,
}

pub fn find_only_joined(request: &Request, plan: &mut Plan) {
    let (lineage, rdds) = (request.lineage, plan.rdds());
    let joins = rdds.iter().filter(|id| matches!(lineage[**id].compute, Compute::Join(..) | Compute::Subtract));
    // A job may also read a join's CoGroupedRDD, by its number, and so its shuffles twice.
    let (mut rdd_readers, mut shuffle_readers) = (HashMap::<RddId, usize>::default(), HashMap::default());
    for dependency in rdds.iter().flat_map(|id| lineage.read_by(*id)) {
        *rdd_readers.entry(dependency.parent()).or_default() += 1;
        if let Some(shuffle) = dependency.shuffle() {
            *shuffle_readers.entry(shuffle.id).or_insert(0) += 1;
        }
    }
    for join in joins {
        for side in lineage.read_by(*join) {
            if let Some(shuffle) = feeding_shuffle(lineage, side)
                && shuffle_readers.get(&shuffle.id) == Some(&1)
                && (side.shuffle().is_some() || rdd_readers[&side.parent()] == 1)
            {
                plan.only_joined.insert(shuffle.id, *join);
            }
        }
    }
}

/// The shuffle whose rows come to a side of a join: as they are, or only gathered by key.
fn feeding_shuffle<'l>(lineage: &'l Lineage, side: &'l Dependency) -> Option<&'l Shuffle> {
    let Dependency::Narrow(id, _) = side else { return side.shuffle() };
    let only_gathers = match &lineage[*id].compute {
        Compute::Combine(fold) => fold.only_totals(),
        other => matches!(other, Compute::Group),
    };
    match lineage.read_by(*id) {
        [input] if only_gathers && lineage.mark(*id).storage.is_none() => input.shuffle(),
        _ => None,
    }
}

/// A shuffle that has all the keys of a side. That of a side which is partitioned already lies further up.
fn shuffle_with_keys<'l>(lineage: &'l Lineage, mut side: &'l Dependency) -> Option<&'l Shuffle> {
    /// So that a long lineage is not walked again for each of its joins.
    const MAX_STEPS: usize = 16;
    for _ in 0..MAX_STEPS {
        let Dependency::Narrow(id, _) = side else { return side.shuffle() };
        // A map has a partitioner only if it leaves the keys alone. Behind a cache, the shuffle may be gone.
        lineage[*id].partitioner.as_ref().filter(|_| lineage.mark(*id).storage.is_none())?;
        side = match (&lineage[*id].compute, lineage.read_by(*id)) {
            (Compute::Pass | Compute::Map(_) | Compute::Filter(_) | Compute::FlatMapValues(_), [input]) => input,
            (Compute::Combine(_) | Compute::Group, [input]) => input,
            (Compute::Join(Join::Inner | Join::Left, _), [left, _]) => left,
            (Compute::Join(Join::Right, _), [_, right]) => right,
            _ => return None,
        };
    }
    None
}

pub fn filter_by_keys(request: &Request, plan: &mut Plan) {
    if !request.may_reorder || plan.only_joined.is_empty() {
        return;
    }
    let (lineage, rdds) = (request.lineage, plan.rdds());
    let estimates = Estimates::of(lineage, &rdds);
    for join in rdds {
        // Only a side whose unmatched rows are dropped can do without them.
        let choices: &[[&Dependency; 2]] = match (&lineage[join].compute, lineage.read_by(join)) {
            (Compute::Join(Join::Inner, _), [left, right]) => &[[left, right], [right, left]],
            (Compute::Join(Join::Right, _), [left, right]) => &[[left, right]],
            (Compute::Join(Join::Left, _) | Compute::Subtract, [left, right]) => &[[right, left]],
            _ => continue,
        };
        // The rows that are left out may have to be computed later, and the keys that chose them must not change.
        if !lineage.read_by(join).iter().all(|side| side.is_repeatable(lineage)) {
            continue;
        }
        for [large, small] in choices {
            if let (Some(large), Some(small)) = (feeding_shuffle(lineage, large), shuffle_with_keys(lineage, small))
                && plan.only_joined.contains_key(&large.id)
                && estimates.rows_in(large) > estimates.rows_in(small)
                && estimates.rows_in(large) >= LEAST_ROWS
            {
                plan.key_filters.insert(large.id, KeySource { join, small: small.id });
            }
        }
    }
}
