//! Finds the filters that come straight after a columnar file or `name=value` folders, so that its reader can apply them.

use std::sync::Arc;

use super::{Plan, Request};
use crate::eval::Test;
use crate::lineage::{Compute, Lineage, RddId};

/// A longer chain of filters is pushed only so far.
const MAX_FILTERS: usize = 16;

pub struct Pushdown {
    pub source: RddId,
    /// Those of all the filters, in the order in which rows meet them.
    pub tests: Vec<Test>,
}

pub fn push_filters(request: &Request, plan: &mut Plan) {
    for id in plan.rdds() {
        if let Some(pushdown) = ending_at(request.lineage, id) {
            plan.pushdowns.insert(id, Arc::new(pushdown));
        }
    }
}

fn ending_at(lineage: &Lineage, last: RddId) -> Option<Pushdown> {
    let (mut id, mut filters) = (last, Vec::new());
    loop {
        let rdd = &lineage[id];
        match &rdd.compute {
            // A cache holds all the rows, and an effect must see them all.
            _ if id != last && lineage.mark(id).storage.is_some() => return None,
            Compute::Filter(f) if !f.has_effects && filters.len() < MAX_FILTERS => filters.push(f),
            Compute::Pass if id != last && rdd.path.is_some() => {}
            Compute::Read(input) if id != last && input.takes_filters() => break,
            _ => return None,
        }
        id = rdd.dependencies[0].parent();
    }
    Some(Pushdown { source: id, tests: filters.into_iter().rev().flat_map(|f| Test::all_of(f)).collect() })
}
