//! Finds the joins whose large side need only store the rows that have a key of the small side.

use foldhash::HashMap;

use super::{Plan, Request};
use crate::eval::Test;
use crate::library::Join;
use crate::lineage::{Compute, Dependency, Lineage, RddId};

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
