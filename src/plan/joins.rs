//! Finds the joins whose large side need only store the rows that have a key of the small side.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Plan, Request};
use crate::data::Need;
use crate::eval::{Function, Test};
use crate::library::Join;
use crate::lineage::{Compute, Dependency, Lineage, Rdd, RddId, ShuffleId};

/// With fewer rows than this there is nothing to win.
const LEAST_ROWS: f64 = 10_000.0;
/// The guess at the share of rows that pass one test. A wrong guess only costs time.
const PASSING: f64 = 0.4;
const ROWS_FOR_EACH_KEY: f64 = 4.0;

pub fn filter_by_keys(request: &Request, plan: &mut Plan) {
    if !request.may_reorder || plan.only_joined.is_empty() {
        return;
    }
    let lineage = request.lineage;
    let mut rows: HashMap<RddId, f64> = HashMap::default();
    for id in plan.rdds() {
        let inputs: Vec<f64> =
            lineage.read_by(id).iter().map(|input| rows.get(&input.parent()).copied().unwrap_or(0.0)).collect();
        rows.insert(id, estimate(lineage, id, &inputs));
        let [Dependency::Shuffle(left), Dependency::Shuffle(right)] = lineage.read_by(id) else { continue };
        // The rows that are left out may have to be computed later, and the keys that chose them must not change.
        if !lineage.read_by(id).iter().all(|side| side.is_repeatable(lineage)) {
            continue;
        }
        // Only a side whose unmatched rows are dropped can do without them.
        let (large, small) = match lineage[id].compute {
            Compute::Join(Join::Inner | Join::Right, _) if inputs[0] > inputs[1] => (left, right),
            Compute::Join(Join::Inner | Join::Left, _) | Compute::Subtract if inputs[1] > inputs[0] => (right, left),
            _ => continue,
        };
        if inputs[0].max(inputs[1]) >= LEAST_ROWS && plan.only_joined.contains(&large.id) {
            plan.key_filters.insert(large.id, small.id);
        }
    }
}

/// Roughly how many rows an RDD has, from those of its inputs.
fn estimate(lineage: &Lineage, id: RddId, inputs: &[f64]) -> f64 {
    let total: f64 = inputs.iter().sum();
    match &lineage[id].compute {
        Compute::Read(input) | Compute::Collection(input) => input.estimated_rows() as f64,
        Compute::Range(range) => range.len as f64,
        Compute::Filter(f) => total * PASSING.powi(Test::count_in(f) as i32),
        Compute::Combine(_) | Compute::Distinct(_) | Compute::Group => total / ROWS_FOR_EACH_KEY,
        Compute::Join(..) | Compute::Zip => inputs[0].max(inputs[1]),
        Compute::Subtract => inputs[0],
        Compute::Cartesian => inputs.iter().product(),
        _ => total,
    }
}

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
    let (mut rdd, mut test) = (uncached(shuffle.parent).filter(|parent| parent.row == shuffle.row)?, None);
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
