//! The partitions that a task keeps because it reaches them by several paths. Stacked narrow diamonds
//! would otherwise take exponential time.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Stored, Totals};
use crate::lineage::{Lineage, RddId};

/// Up to so many visits, lambdas with effects run on every path, so that a sum of Doubles rounds as Spark's does.
const MAX_VISITS_WITH_EFFECTS: usize = 1 << 16;

#[derive(Default)]
pub struct Shared(HashMap<(RddId, usize), Option<Kept>>);

pub struct Kept {
    pub rows: Stored,
    /// What computing them added to the accumulators.
    pub added: Totals,
}

impl Shared {
    /// Shares nothing unless following every path would cost several times as much.
    pub fn plan(lineage: &Lineage, last: RddId, partition: usize) -> Shared {
        if !lineage[last].forks {
            return Shared::default();
        }
        // A child's id is above its parents', so the last entry has heard from all of its children.
        let mut pending = BTreeMap::from([((last, partition), (1usize, 1usize))]);
        let (mut distinct, mut visits, mut has_effects, mut shared) = (0usize, 0usize, false, HashMap::default());
        while let Some(((rdd, partition), (paths, readers))) = pending.pop_last() {
            (distinct, visits) = (distinct + 1, visits.saturating_add(paths));
            has_effects |= paths > 1 && !lineage[rdd].compute.is_repeatable();
            shared.extend((readers > 1).then_some(((rdd, partition), None)));
            for (dependency, partition) in
                lineage.inputs(rdd, partition).into_iter().filter(|input| input.0.shuffle().is_none())
            {
                let parent = pending.entry((dependency.parent(), partition)).or_default();
                *parent = (parent.0.saturating_add(paths), parent.1 + 1);
            }
        }
        let is_worth_it = visits > 4 * distinct + 64 && (!has_effects || visits > MAX_VISITS_WITH_EFFECTS);
        if is_worth_it { Shared(shared) } else { Shared::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the partition is one to keep.
    pub fn has(&self, rdd: RddId, partition: usize) -> bool {
        self.0.contains_key(&(rdd, partition))
    }

    pub fn get(&self, rdd: RddId, partition: usize) -> Option<&Kept> {
        self.0.get(&(rdd, partition))?.as_ref()
    }

    pub fn keep(&mut self, rdd: RddId, partition: usize, kept: Kept) {
        self.0.insert((rdd, partition), Some(kept));
    }
}
