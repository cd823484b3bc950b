//! Finds which fields of each RDD's rows a job reads, so that file readers parse only those.

use std::collections::BTreeMap;

use super::{Plan, Request};
use crate::expr::Need;
use crate::lineage::{Compute, Dependency};

pub fn prune_fields(request: &Request, plan: &mut Plan) {
    let lineage = request.lineage;
    // A child's id is above its parents', so the last entry has heard from all of its children.
    let mut pending = BTreeMap::from([(request.rdd, request.need.clone())]);
    while let Some((id, mut need)) = pending.pop_last() {
        if lineage.mark(id).storage.is_some() {
            // A later job may read any field of a cache.
            need = Need::All;
        }
        let of_parents = need_of_parents(&lineage[id].compute, &need);
        for dependency in &lineage[id].dependencies {
            let is_as_it_is = matches!(dependency, Dependency::Narrow(parent, row) if lineage[*parent].row == *row);
            pending.entry(dependency.parent()).or_default().add(if is_as_it_is {
                of_parents.clone()
            } else {
                Need::All
            });
        }
        plan.needs.insert(id, need);
    }
}

/// What an RDD reads of its parents' rows, if `need` is what is read of its own.
fn need_of_parents(compute: &Compute, need: &Need) -> Need {
    match compute {
        Compute::Map(f) => f.needs(need),
        Compute::FlatMap(f) => f.needs(&Need::All),
        Compute::Filter(f) => {
            let mut both = f.needs(&Need::All);
            both.add(need.clone());
            both
        }
        Compute::Pass | Compute::Union | Compute::Coalesce | Compute::Sample(..) => need.clone(),
        Compute::NumberFrom(_) | Compute::NumberUniquely => need.of_field(0),
        _ => Need::All,
    }
}
