//! What a job may leave undone without anyone being able to tell: notes beside its lineage, which
//! named passes make. The graph itself is never rewritten.

mod early_keys;
mod estimates;
mod explain;
mod joins;
mod needs;
mod pushdown;
mod ranks;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

pub use early_keys::EarlyKeys;
pub use explain::{Note, notes};
pub use joins::KeySource;
pub use needs::deciding_fields;
pub use pushdown::Pushdown;
pub use ranks::FirstRanks;

use crate::data::Need;
use crate::lineage::{Lineage, RddId, ShuffleId};

/// What the passes are given.
pub struct Request<'a> {
    pub lineage: &'a Lineage,
    /// The job's RDD, and what the job reads of its rows.
    pub rdd: RddId,
    pub need: Need,
    /// The shuffles of which earlier jobs have left outputs.
    pub stored: &'a BTreeMap<ShuffleId, Contents>,
    /// A stored shuffle that lacks a field gets all of them, and not only those that this job reads.
    pub refills_whole: bool,
    /// Nobody could tell if stages ran in another order.
    pub may_reorder: bool,
}

/// What a shuffle's outputs hold.
#[derive(Clone, Default)]
pub struct Contents {
    pub need: Need,
    /// They lack rows that have no partner in this join.
    pub filtered_for: Option<RddId>,
}

impl Contents {
    pub fn is_whole(&self) -> bool {
        self.filtered_for.is_none() && self.need.covers(&Need::pair(Need::All, Need::All))
    }
}

pub type Pass = fn(&Request, &mut Plan);

/// In the order in which they run. With none, a job computes everything.
pub const PASSES: &[Pass] = &[
    needs::prune_fields,
    pushdown::push_filters,
    joins::find_only_joined,
    joins::filter_by_keys,
    early_keys::find_early_keys,
    ranks::keep_first_ranks,
    share_pieces,
];

#[derive(Default)]
pub struct Plan {
    needs: HashMap<RddId, Need>,
    cache_needs: HashMap<RddId, Need>,
    shuffle_needs: HashMap<ShuffleId, Need>,
    /// The shuffles whose rows go to one join and nowhere else, with that join.
    only_joined: HashMap<ShuffleId, RddId>,
    /// By the last of the filters.
    pushdowns: HashMap<RddId, Arc<Pushdown>>,
    /// For a join's large side, whose keys decide which rows are worth storing.
    pub key_filters: BTreeMap<ShuffleId, KeySource>,
    /// For those of them whose rows can be dropped while they are read.
    pub early_keys: HashMap<ShuffleId, EarlyKeys>,
    /// By the sort of the window.
    pub first_ranks: HashMap<RddId, FirstRanks>,
    /// Idle cores may take pieces of other tasks' partitions.
    pub shares_pieces: bool,
}

fn share_pieces(_: &Request, plan: &mut Plan) {
    plan.shares_pieces = true;
}

impl Plan {
    pub fn new(request: &Request, passes: &[Pass]) -> Plan {
        let mut plan = Plan::default();
        passes.iter().for_each(|pass| pass(request, &mut plan));
        plan
    }

    /// What the job reads of an RDD's rows. The rest comes as Units.
    pub fn need(&self, rdd: RddId) -> &Need {
        self.needs.get(&rdd).unwrap_or(&Need::All)
    }

    /// The same, but of a cached RDD only what is read from the cache, which itself gets every field.
    pub fn need_of_readers(&self, rdd: RddId) -> &Need {
        self.cache_needs.get(&rdd).unwrap_or_else(|| self.need(rdd))
    }

    /// What a shuffle's outputs hold of its pairs.
    pub fn shuffle_need(&self, shuffle: ShuffleId) -> &Need {
        self.shuffle_needs.get(&shuffle).unwrap_or(&Need::All)
    }

    pub fn pushdown(&self, filter: RddId) -> Option<&Arc<Pushdown>> {
        self.pushdowns.get(&filter)
    }

    /// The longest chain of filters that the reader `source` applies.
    pub fn pushdown_into(&self, source: RddId) -> Option<&Pushdown> {
        let chains = self.pushdowns.iter().filter(|(_, pushdown)| pushdown.source == source);
        chains.max_by_key(|(filter, pushdown)| (pushdown.tests.len(), **filter)).map(|(_, pushdown)| &**pushdown)
    }

    /// Whether this job, if it reads the shuffle, can do with such outputs.
    pub fn can_use(&self, shuffle: ShuffleId, contents: &Contents) -> bool {
        let has_rows = contents.filtered_for.is_none_or(|join| self.only_joined.get(&shuffle) == Some(&join));
        contents.is_whole() || has_rows && contents.need.covers(self.shuffle_need(shuffle))
    }

    /// The RDDs whose rows the job may compute, in rising order.
    fn rdds(&self) -> Vec<RddId> {
        let mut rdds: Vec<RddId> = self.needs.keys().copied().collect();
        rdds.sort_unstable();
        rdds
    }
}
