//! Which RDDs a task on Spark has computed, and which it has read from a cache. Spark's events do not say, so
//! this follows the task's stage back to the caches that earlier tasks have filled.

use std::collections::{BTreeSet, HashSet};

use super::events::LOOKING;
use crate::driver::JobState;
use crate::history::{Kept, RddInfo};
use crate::lineage::RddId;

/// The cached RDDs and partitions that some task has computed.
#[derive(Default)]
pub struct Filled(HashSet<(RddId, usize)>);

impl Filled {
    /// For a task that has succeeded.
    pub fn count_visits(&mut self, state: &mut JobState, stage: usize, partition: usize) {
        let Some((job, stage)) = state.history.stage(stage) else { return };
        let mut reached = BTreeSet::from([stage.info.rdd]);
        // Children have higher ids than their parents.
        for RddInfo { id, parents, kept, .. } in stage.info.rdds.iter().rev() {
            if !reached.contains(id) {
                continue;
            }
            let is_from_cache = matches!(kept, Some(Kept::Cached)) && !self.0.insert((*id, partition));
            // A command's look at the rows is no part of the program.
            if job.info.reason != Some(LOOKING) {
                state.usage.note_visit(job.info.id, *id, is_from_cache);
            }
            if !is_from_cache {
                reached.extend(parents);
            }
        }
    }
}
