//! Finds the key filters that a columnar file's reader can apply, before it decodes a row's other columns.

use std::sync::Arc;

use super::{Plan, Request};
use crate::data::Need;
use crate::eval::Function;
use crate::lineage::{Compute, Lineage, Rdd, RddId, ShuffleId};

/// How the keys of a join's large side can be made while its file is read.
#[derive(Clone)]
pub struct EarlyKeys {
    /// The map that makes the pairs, and what it reads to make their keys.
    pub keying: Arc<Function>,
    pub need: Need,
    /// A filter of the pairs that looks only at their keys, as `joinOn` has.
    pub test: Option<Arc<Function>>,
}

pub fn find_early_keys(request: &Request, plan: &mut Plan) {
    let found = plan.key_filters.keys().filter_map(|id| Some((*id, early_keys(request.lineage, *id, plan)?)));
    plan.early_keys = found.collect();
}

fn early_keys(lineage: &Lineage, shuffle: ShuffleId, plan: &Plan) -> Option<EarlyKeys> {
    // A cache holds all the rows.
    let uncached = |id: RddId| lineage.mark(id).storage.is_none().then(|| &lineage[id]);
    let above = |rdd: &Rdd| uncached(rdd.dependencies.first()?.parent());
    let (shuffle, only_keys) = (lineage.shuffle(shuffle), Need::field(0, Need::All));
    // What crosses a combining shuffle is counted by keys, and not by rows.
    let crosses_as_it_is = |parent: &&Rdd| parent.row == shuffle.row && shuffle.combine.is_none();
    let (mut rdd, mut test) = (uncached(shuffle.parent).filter(crosses_as_it_is)?, None);
    if let Compute::Filter(f) = &rdd.compute
        && !f.has_effects
        && only_keys.covers(&f.needs(&Need::All))
    {
        (rdd, test) = (above(rdd)?, Some(f.clone()));
    }
    let Compute::Map(keying) = &rdd.compute else { return None };
    let (rows, need) = (above(rdd)?, keying.needs(&only_keys));
    let source = match (plan.pushdown(rows.id), &rows.compute) {
        (Some(pushdown), _) => pushdown.source,
        (None, Compute::Pass) if rows.path.is_some() => above(rows)?.id,
        _ => return None,
    };
    let is_columnar = matches!(&lineage[source].compute, Compute::Read(input) if input.takes_filters());
    let pays = !need.covers(plan.need(rows.id));
    (is_columnar && pays && !keying.has_effects).then(|| EarlyKeys { keying: keying.clone(), need, test })
}
