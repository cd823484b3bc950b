//! Finds the filters that come straight after a columnar file or `name=value` folders, so that its reader can apply them.

use std::sync::Arc;

use super::{Plan, Request};
use crate::data::{Column, Need, Value};
use crate::eval::{Pure, Test};
use crate::formats::{Constants, InputFormat};
use crate::lineage::{Compute, Lineage, RddId};

/// A longer chain of filters is pushed only so far.
const MAX_FILTERS: usize = 16;

pub struct Pushdown {
    pub source: RddId,
    /// Those of all the filters, in the order in which rows meet them.
    pub tests: Vec<Test>,
}

impl Pushdown {
    /// Whether what is known of a partition before it is opened shows that none of its rows passes.
    pub fn rules_out(&self, input: &dyn InputFormat, partition: usize) -> bool {
        input.folder_fields(partition).is_some_and(|fields| self.fails_for(&fields))
            || self.fails_within(|field| input.logged_bounds(partition, field))
    }

    /// Whether a test of these fields alone fails.
    fn fails_for(&self, fields: &Constants) -> bool {
        let row = fields.after(Column::Struct(1, Vec::new()), &Need::All);
        for test in self.tests.iter().filter(|test| fields.suffice_for(&test.need)) {
            match test.function.try_on_columns(&row, &Pure(None)) {
                Some(passes) if passes.as_bools()[0] => {}
                Some(_) => return true,
                // The filter's own operator says why it fails.
                None => return false,
            }
        }
        false
    }

    /// Whether no row whose fields have such `bounds` passes, and none would be an error on the way.
    pub fn fails_within(&self, bounds: impl Fn(usize) -> Option<[Value; 2]>) -> bool {
        let total = self.tests.iter().take_while(|test| test.is_total);
        total
            .filter_map(|test| test.comparison.as_ref())
            .any(|comparison| bounds(comparison.field).is_some_and(|[least, most]| !comparison.may_hold(&least, &most)))
    }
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
