//! Finds which fields of each RDD's rows a job reads, so that only those are parsed and shuffled.

use std::collections::BTreeMap;

use super::{Plan, Request};
use crate::data::Need;
use crate::eval::Frame;
use crate::library::Slide;
use crate::lineage::{Class, Compute, Dependency, Lineage, Rdd, RddId, Sampler, Shuffle};

pub fn prune_fields(request: &Request, plan: &mut Plan) {
    let lineage = request.lineage;
    // A child's id is above its parents', so the last entry has heard from all of its children.
    let mut pending = BTreeMap::from([(request.rdd, request.need.clone())]);
    while let Some((id, mut need)) = pending.pop_last() {
        if lineage.mark(id).storage.is_some() {
            // A later job may read any field of a cache.
            plan.cache_needs.insert(id, std::mem::replace(&mut need, Need::All));
        }
        let rdd = &lineage[id];
        for (side, dependency) in lineage.read_by(id).iter().enumerate() {
            let mut wanted = need_of_input(rdd, side, &need);
            if let Dependency::Shuffle(shuffle) = dependency {
                // Fields that are left out may have to be computed later, for the very same rows.
                if !dependency.is_repeatable(lineage) {
                    wanted = Need::All;
                }
                let stored = plan.shuffle_needs.entry(shuffle.id).or_default();
                stored.add(need_stored(request, shuffle, wanted));
                wanted = shuffle.combine.as_ref().map_or(stored.clone(), |fold| keyed(fold.need()));
            }
            pending.entry(dependency.parent()).or_default().add(wanted);
        }
        plan.needs.insert(id, need);
    }
}

/// For `last` and each RDD above it, the fields that may decide which rows `last` has, and where.
pub fn deciding_fields(lineage: &Lineage, last: RddId) -> Vec<(RddId, Need)> {
    let (mut pending, mut found) = (BTreeMap::from([(last, Need::Nothing)]), Vec::new());
    while let Some((id, need)) = pending.pop_last() {
        for (side, dependency) in lineage.read_by(id).iter().enumerate() {
            let combine = dependency.shuffle().and_then(|shuffle| shuffle.combine.as_ref());
            let mut wanted =
                combine.map_or_else(|| need_of_input(&lineage[id], side, &need), |fold| keyed(fold.need()));
            if dependency.shuffle().is_some() {
                wanted.add(keyed(Need::Nothing));
            }
            pending.entry(dependency.parent()).or_default().add(wanted);
        }
        found.push((id, need));
    }
    found
}

fn keyed(values: Need) -> Need {
    Need::pair(Need::All, values)
}

/// What an RDD needs of the keys that it shuffles. Only a cluster needs a window's places, as here rows keep their order.
fn deciding_keys(rdd: &Rdd) -> Need {
    if let Compute::Sort { has_places: true, .. } = rdd.compute { Need::pair(Need::All, Need::All) } else { Need::All }
}

/// What a shuffle's outputs must hold, if `wanted` is read of them. They all hold the same.
fn need_stored(request: &Request, shuffle: &Shuffle, wanted: Need) -> Need {
    let key_in_value = shuffle
        .key_in_value
        .as_ref()
        .map_or(Need::Nothing, |path| path.iter().rev().fold(Need::All, |need, index| Need::field(*index, need)));
    let wanted = wanted.and(Need::pair(deciding_keys(&request.lineage[shuffle.child]), key_in_value));
    match request.stored.get(&shuffle.id) {
        Some(stored) if !stored.need.covers(&wanted) && request.refills_whole => Need::All,
        Some(stored) => wanted.and(stored.need.clone()),
        None => wanted,
    }
}

/// What an RDD reads of the rows of one of its inputs, if `need` is what is read of its own.
fn need_of_input(rdd: &Rdd, side: usize, need: &Need) -> Need {
    let values = need.of_field(1);
    let in_lists = |items: &Need| items.clone().and(Need::outline());
    match &rdd.compute {
        Compute::Map(f) => f.needs(need),
        Compute::Filter(f) => f.needs(&Need::All).and(need.clone()),
        Compute::FlatMap(f) => f.needs(&in_lists(need)),
        Compute::FlatMapValues(f) => f.needs(&in_lists(values)).and(Need::field(0, need.of_field(0).clone())),
        Compute::WholePartition(f) => f.needs(&in_lists(need)).of_field(1 + side).clone(),
        Compute::Sample(Sampler::ByKey { .. }, _) => keyed(values.clone()),
        Compute::Pass | Compute::Union | Compute::Coalesce | Compute::Sample(..) | Compute::Pick(_) => need.clone(),
        Compute::NumberFrom(_) | Compute::NumberUniquely => need.of_field(0).clone(),
        Compute::Deal(_) => values.clone(),
        Compute::Zip | Compute::Cartesian => need.of_field(side).clone(),
        Compute::FoldPartition(fold) => fold.need(),
        Compute::Combine(fold) => keyed(fold.need()),
        Compute::Join(..) => keyed(values.of_field(side).clone()),
        Compute::Group if rdd.class == Class::CoGrouped => keyed(values.of_field(side).clone()),
        Compute::Window(window) => {
            // An as-of join only hands its right rows on.
            let only_hands_on = matches!(window.frames[..], [Frame { slide: Slide::Latest, .. }]);
            let framed = if only_hands_on { in_lists(need.of_field(4)) } else { Need::All };
            let states = [Need::field(1, Need::All), Need::field(2, framed), Need::field(3, Need::All)].into_iter();
            let key_and_order = Need::pair(Need::All, Need::All);
            Need::pair(key_and_order, states.fold(Need::field(0, need.of_field(0).clone()), Need::and))
        }
        Compute::Subtract if side == 1 => keyed(Need::Nothing),
        Compute::Sort { .. } => Need::field(0, deciding_keys(rdd)).and(need.clone()),
        Compute::Group | Compute::Subtract => keyed(values.clone()),
        _ => Need::All,
    }
}
