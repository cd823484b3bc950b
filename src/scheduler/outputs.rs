//! Which map outputs the scheduler believes to exist: Spark's MapOutputTracker.

use std::collections::{BTreeMap, BTreeSet};

use super::ShuffleId;

#[derive(Clone, Default)]
pub struct MapOutputs(BTreeMap<ShuffleId, BTreeSet<usize>>);

impl MapOutputs {
    pub(super) fn add(&mut self, shuffle: ShuffleId, partition: usize) {
        self.0.entry(shuffle).or_default().insert(partition);
    }

    pub(super) fn remove(&mut self, shuffle: ShuffleId, partition: usize) {
        self.0.get_mut(&shuffle).map(|present| present.remove(&partition));
    }

    pub fn count(&self, shuffle: ShuffleId) -> usize {
        self.0.get(&shuffle).map_or(0, BTreeSet::len)
    }

    pub fn has(&self, shuffle: ShuffleId, partition: usize) -> bool {
        self.0.get(&shuffle).is_some_and(|present| present.contains(&partition))
    }

    /// Forgets the shuffles that nothing can read again.
    pub fn retain(&mut self, is_reachable: impl Fn(ShuffleId) -> bool) {
        self.0.retain(|shuffle, _| is_reachable(*shuffle));
    }
}

impl FromIterator<(ShuffleId, usize)> for MapOutputs {
    fn from_iter<I: IntoIterator<Item = (ShuffleId, usize)>>(present: I) -> MapOutputs {
        let mut outputs = MapOutputs::default();
        present.into_iter().for_each(|(shuffle, partition)| outputs.add(shuffle, partition));
        outputs
    }
}
