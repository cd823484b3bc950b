//! Finds the windows of which a filter keeps only the first few ranks, so that the other rows need no sorting.

use foldhash::HashMap;

use super::{Plan, Request};
use crate::data::{Need, Type};
use crate::eval::{Expr, Op, Test};
use crate::lineage::{Compute, Lineage, RddId};

/// Each key holds so many numbers, and each row may have to move them all.
const MOST_RANKS: i64 = 128;

/// Where a window's rows have their row number, rank and dense rank.
const RANKS: usize = 1;
const DENSE_RANK: usize = 2;

#[derive(Clone, Copy)]
pub struct FirstRanks {
    pub filter: RddId,
    /// No row with a higher rank passes.
    pub count: usize,
    pub is_dense: bool,
}

pub fn keep_first_ranks(request: &Request, plan: &mut Plan) {
    let (lineage, rdds) = (request.lineage, plan.rdds());
    if !rdds.iter().any(|id| matches!(lineage[*id].compute, Compute::Window(_))) {
        return;
    }
    let mut readers: HashMap<RddId, usize> = HashMap::default();
    for dependency in rdds.iter().flat_map(|id| lineage.read_by(*id)) {
        *readers.entry(dependency.parent()).or_default() += 1;
    }
    let is_private = |id: RddId| readers[&id] == 1 && lineage.mark(id).storage.is_none();
    for filter in rdds {
        let Compute::Filter(f) = &lineage[filter].compute else { continue };
        // A test that can fail must see every row that reaches it.
        for test in Test::all_of(f).iter().take_while(|test| test.is_total && !f.has_effects) {
            if let Some(comparison) = &test.comparison
                && let Some(count) = comparison.at_most().filter(|count| *count <= MOST_RANKS)
                && let Some((sort, rank)) = rank_behind(lineage, filter, comparison.field, &is_private)
            {
                let first = FirstRanks { filter, count: count.max(1) as usize, is_dense: rank == DENSE_RANK };
                plan.first_ranks.insert(sort, first);
            }
        }
    }
}

/// If a field of the filter's rows is a rank, and nothing else depends on the later rows of its key:
/// the window's sort, and which of the ranks it is.
fn rank_behind(
    lineage: &Lineage,
    filter: RddId,
    field: usize,
    is_private: &dyn Fn(RddId) -> bool,
) -> Option<(RddId, usize)> {
    let parent = |id: RddId| Some(lineage[id].dependencies[0].parent()).filter(|parent| is_private(*parent));
    let (mut id, mut need) = (parent(filter)?, Need::field(field, Need::All));
    while let Compute::Map(f) = &lineage[id].compute
        && !f.body.any(&computes)
    {
        (id, need) = (parent(id)?, f.needs(&need));
    }
    let Compute::Window(window) = &lineage[id].compute else { return None };
    let rank = (0..=DENSE_RANK).find(|rank| need == Need::field(RANKS, Need::field(*rank, Need::All)))?;
    let sort = parent(id)?;
    // In a table of keys -0.0 may be 0.0, though a sort tells them apart.
    let has_fractions =
        lineage[sort].part(0).fields().first()?.contains(&|ty| matches!(ty.plain(), Type::Float | Type::Double));
    let looks_back_only = window.after == 0 && window.all.is_none() && window.frames.is_empty();
    (looks_back_only && !has_fractions).then_some((sort, rank))
}

/// Whether it does more than move values about, and so might fail.
fn computes(expr: &Expr) -> bool {
    !matches!(expr.op, Op::Const(_) | Op::Local(..) | Op::Field(_) | Op::Tuple | Op::Block(_))
}
