//! What a job may leave undone without anyone being able to tell: notes beside its lineage, which
//! named passes make. The graph itself is never rewritten.

mod needs;

use foldhash::HashMap;

use crate::expr::Need;
use crate::lineage::{Lineage, RddId};

/// What the passes are given.
pub struct Request<'a> {
    pub lineage: &'a Lineage,
    /// The job's RDD, and what the job reads of its rows.
    pub rdd: RddId,
    pub need: Need,
}

pub type Pass = fn(&Request, &mut Plan);

/// In the order in which they run. With none, a job computes everything.
pub const PASSES: &[Pass] = &[needs::prune_fields];

#[derive(Default)]
pub struct Plan {
    needs: HashMap<RddId, Need>,
}

impl Plan {
    pub fn new(request: &Request, passes: &[Pass]) -> Plan {
        let mut plan = Plan::default();
        passes.iter().for_each(|pass| pass(request, &mut plan));
        plan
    }

    /// What the job reads of an RDD's rows. The rest may come as Units.
    pub fn need(&self, rdd: RddId) -> &Need {
        self.needs.get(&rdd).unwrap_or(&Need::All)
    }
}
