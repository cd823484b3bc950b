//! What outlives a task: shuffle outputs, cached partitions and checkpoints; and planted faults.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::memory::{Place, Space};
use super::{Buffer, Stored};
use crate::lineage::{RddId, ShuffleId};
use crate::plan;

#[derive(Default)]
pub struct Store {
    contents: Mutex<Contents>,
    block_released: Condvar,
    /// How many tasks are asking for a block.
    asking: AtomicUsize,
}

#[derive(Clone, Default)]
struct Contents {
    shuffles: BTreeMap<ShuffleId, ShuffleOutputs>,
    blocks: BTreeMap<RddId, BTreeMap<usize, Block>>,
    /// The blocks that a task is computing now.
    claimed: BTreeSet<(RddId, usize)>,
    /// Blocks that a fault took, and that have not been computed again.
    lost: BTreeSet<(RddId, usize)>,
    checkpoints: BTreeMap<RddId, Vec<Stored>>,
    /// How many more times computing a partition will throw.
    failures: BTreeMap<(RddId, usize), usize>,
    clock: u64,
}

#[derive(Clone, Default)]
struct ShuffleOutputs {
    written: BTreeSet<usize>,
    /// By reduce partition and then map partition. Empty buckets have no entry.
    buckets: BTreeMap<(usize, usize), Bucket>,
    holds: plan::Contents,
}

/// What one map task wrote.
pub struct MapOutput {
    pub(super) holds: plan::Contents,
    /// By reduce partition.
    pub(super) buckets: Vec<(usize, Bucket)>,
}

#[derive(Clone)]
pub(super) struct Bucket {
    pub rows: Stored,
    /// How many rows Spark would have written: also those that a key filter dropped.
    pub records: usize,
}

#[derive(Clone)]
struct Block {
    /// Nothing if it is corrupt: still counted as cached, until a task tries to read it.
    rows: Option<Stored>,
    last_used: u64,
    may_spill: bool,
}

/// One stored partition, for showing.
pub struct Holding {
    pub kind: HoldingKind,
    pub partition: usize,
    pub rows: usize,
    pub memory_bytes: usize,
    pub disk_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HoldingKind {
    Cache(RddId),
    Shuffle(ShuffleId),
    Checkpoint(RddId),
}

/// The right to compute a block. Other tasks that want it wait, as they do in Spark.
pub(super) struct Claim<'a>(&'a Store, (RddId, usize));

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.lock().claimed.remove(&self.1);
        self.0.block_released.notify_all();
    }
}

impl Claim<'_> {
    pub fn fulfil(self, rows: Stored, may_spill: bool) {
        let mut contents = self.0.lock();
        let last_used = contents.tick();
        contents.lost.remove(&self.1);
        contents.blocks.entry(self.1.0).or_default().insert(self.1.1, Block { rows: Some(rows), last_used, may_spill });
    }
}

impl Contents {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}

impl Store {
    /// A task that panics holds no lock while it does, so the contents are always whole.
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A store with the same data and no planted failures, whose changes this one never sees.
    pub fn fork(&self) -> Store {
        Store {
            contents: Mutex::new(Contents { failures: BTreeMap::new(), ..self.lock().clone() }),
            ..Store::default()
        }
    }

    pub(super) fn write_shuffle(&self, shuffle: ShuffleId, map: usize, output: MapOutput) {
        let mut contents = self.lock();
        let outputs = contents.shuffles.entry(shuffle).or_default();
        let earlier = outputs.holds.filtered_for.filter(|_| !outputs.written.is_empty());
        outputs.holds = plan::Contents { filtered_for: output.holds.filtered_for.or(earlier), ..output.holds };
        outputs.written.insert(map);
        outputs.buckets.extend(output.buckets.into_iter().map(|(reduce, bucket)| ((reduce, map), bucket)));
    }

    /// Puts the outputs of these map partitions in place of all that a shuffle has.
    pub fn replace_shuffle(&self, shuffle: ShuffleId, outputs: impl Iterator<Item = (usize, MapOutput)>) {
        self.lock().shuffles.remove(&shuffle);
        outputs.for_each(|(map, output)| self.write_shuffle(shuffle, map, output));
    }

    /// What the outputs hold, for each shuffle that has any.
    pub fn shuffle_contents(&self) -> BTreeMap<ShuffleId, plan::Contents> {
        let contents = self.lock();
        let stored = contents.shuffles.iter().filter(|(_, outputs)| !outputs.written.is_empty());
        stored.map(|(shuffle, outputs)| (*shuffle, outputs.holds.clone())).collect()
    }

    pub fn written_outputs(&self, shuffle: ShuffleId) -> Vec<usize> {
        self.lock().shuffles.get(&shuffle).map_or(Vec::new(), |outputs| outputs.written.iter().copied().collect())
    }

    /// Every bucket, if all `maps` outputs are there.
    pub(super) fn whole_shuffle(&self, shuffle: ShuffleId, maps: usize) -> Option<Vec<Stored>> {
        let contents = self.lock();
        let outputs = contents.shuffles.get(&shuffle).filter(|outputs| outputs.written.len() == maps)?;
        Some(outputs.buckets.values().map(|bucket| bucket.rows.clone()).collect())
    }

    /// A reduce partition's buckets in map order, if all `maps` outputs are there.
    pub(super) fn fetch(&self, shuffle: ShuffleId, maps: usize, reduce: usize) -> Option<Vec<Stored>> {
        if maps == 0 {
            return Some(Vec::new());
        }
        let contents = self.lock();
        let outputs = contents.shuffles.get(&shuffle).filter(|outputs| outputs.written.len() == maps)?;
        Some(outputs.buckets.range((reduce, 0)..(reduce + 1, 0)).map(|(_, bucket)| bucket.rows.clone()).collect())
    }

    /// How many rows are stored for a reduce partition.
    pub(super) fn rows_for(&self, shuffle: ShuffleId, reduce: usize) -> usize {
        let contents = self.lock();
        let Some(outputs) = contents.shuffles.get(&shuffle) else { return 0 };
        outputs.buckets.range((reduce, 0)..(reduce + 1, 0)).map(|(_, bucket)| bucket.rows.rows).sum()
    }

    pub fn missing_outputs(&self, shuffle: ShuffleId, maps: usize) -> Vec<usize> {
        let contents = self.lock();
        (0..maps)
            .filter(|map| !contents.shuffles.get(&shuffle).is_some_and(|outputs| outputs.written.contains(map)))
            .collect()
    }

    /// How many records each map partition wrote for each reduce partition, where that is not none.
    pub fn shuffle_matrix(&self, shuffle: ShuffleId) -> Vec<(usize, usize, usize)> {
        let contents = self.lock();
        contents
            .shuffles
            .get(&shuffle)
            .into_iter()
            .flat_map(|outputs| &outputs.buckets)
            .map(|((reduce, map), bucket)| (*map, *reduce, bucket.records))
            .collect()
    }

    /// Drops the outputs of the chosen map partitions, and says which those were.
    pub fn drop_outputs(&self, shuffle: ShuffleId, is_chosen: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut contents = self.lock();
        let Some(outputs) = contents.shuffles.get_mut(&shuffle) else { return Vec::new() };
        outputs.buckets.retain(|(_, map), _| !is_chosen(*map));
        outputs.written.extract_if(.., |map| is_chosen(*map)).collect()
    }

    /// A cached partition; or else the claim on computing it.
    pub(super) fn block(&self, rdd: RddId, partition: usize) -> Result<Stored, Claim<'_>> {
        self.asking.fetch_add(1, Ordering::Relaxed);
        let waited =
            self.block_released.wait_while(self.lock(), |contents| contents.claimed.contains(&(rdd, partition)));
        self.asking.fetch_sub(1, Ordering::Relaxed);
        let mut contents = waited.unwrap_or_else(PoisonError::into_inner);
        let now = contents.tick();
        let blocks = contents.blocks.entry(rdd).or_default();
        if let Some(Block { rows: Some(rows), last_used, .. }) = blocks.get_mut(&partition) {
            *last_used = now;
            return Ok(rows.clone());
        }
        blocks.remove(&partition);
        contents.claimed.insert((rdd, partition));
        Err(Claim(self, (rdd, partition)))
    }

    /// Whether a task may be waiting for another to compute a block.
    pub(super) fn is_awaited(&self) -> bool {
        self.asking.load(Ordering::Relaxed) > 0
    }

    pub fn cached_partitions(&self, rdd: RddId) -> usize {
        self.lock().blocks.get(&rdd).map_or(0, BTreeMap::len)
    }

    /// The cached partitions whose rows can be read.
    pub fn sound_blocks(&self, rdd: RddId) -> BTreeSet<usize> {
        let contents = self.lock();
        let blocks = contents.blocks.get(&rdd).into_iter().flatten();
        blocks.filter(|(_, block)| block.rows.is_some()).map(|(partition, _)| *partition).collect()
    }

    pub fn lost_partitions(&self, rdd: RddId) -> usize {
        self.lock().lost.range((rdd, 0)..(rdd + 1, 0)).count()
    }

    pub fn uncache(&self, rdd: RddId) {
        let mut contents = self.lock();
        contents.blocks.remove(&rdd);
        contents.lost.retain(|block| block.0 != rdd);
    }

    /// Drops the chosen cached partitions, and says which those were. If `unnoticed`, they still count.
    pub fn drop_blocks(&self, rdd: RddId, is_chosen: impl Fn(usize) -> bool, unnoticed: bool) -> Vec<usize> {
        let mut contents = self.lock();
        let Some(blocks) = contents.blocks.get_mut(&rdd) else { return Vec::new() };
        let chosen: Vec<usize> = blocks.keys().copied().filter(|partition| is_chosen(*partition)).collect();
        blocks.retain(|partition, block| {
            block.rows.take_if(|_| is_chosen(*partition));
            unnoticed || !is_chosen(*partition)
        });
        if !unnoticed {
            contents.lost.extend(chosen.iter().map(|partition| (rdd, *partition)));
        }
        chosen
    }

    /// Frees the memory of the block that has gone unused longest, and says whether there was one.
    /// Blocks of `rdd` stay: evicting them for their siblings would leave none by the next pass.
    pub(super) fn evict_for(&self, rdd: RddId, space: &Space) -> bool {
        let mut contents = self.lock();
        let others = contents.blocks.iter().filter(|(owner, _)| **owner != rdd);
        let blocks =
            others.flat_map(|(owner, blocks)| blocks.iter().map(move |(partition, block)| (block, *owner, *partition)));
        let in_memory = blocks.filter(|(block, ..)| block.rows.as_ref().is_some_and(|rows| rows.memory_bytes > 0));
        let Some((block, owner, partition)) = in_memory.min_by_key(|(block, ..)| block.last_used) else { return false };
        let rows = if block.may_spill { block.rows.clone() } else { None };
        let spilled = rows.and_then(|rows| Buffer::all(space, Place::Disk(&space.disk), rows.batches()).ok());
        let blocks = contents.blocks.entry(owner).or_default();
        match spilled {
            Some(rows) => drop(blocks.entry(partition).and_modify(|block| block.rows = Some(rows))),
            None => drop(blocks.remove(&partition)),
        }
        true
    }

    pub fn put_checkpoint(&self, rdd: RddId, partitions: Vec<Stored>) {
        self.lock().checkpoints.insert(rdd, partitions);
    }

    pub(super) fn checkpoint(&self, rdd: RddId, partition: usize) -> Option<Stored> {
        Some(self.lock().checkpoints.get(&rdd)?[partition].clone())
    }

    pub fn plant_failures(&self, rdd: RddId, partition: usize, times: usize) {
        self.lock().failures.insert((rdd, partition), times);
    }

    pub(super) fn has_planted_failure(&self, rdd: RddId, partition: usize) -> bool {
        self.lock().failures.get(&(rdd, partition)).is_some_and(|times| *times > 0)
    }

    pub fn has_planted_failures(&self) -> bool {
        self.lock().failures.values().any(|times| *times > 0)
    }

    /// Whether computing this partition must throw now.
    pub(super) fn take_failure(&self, rdd: RddId, partition: usize) -> bool {
        self.lock().failures.get_mut(&(rdd, partition)).filter(|times| **times > 0).map(|times| *times -= 1).is_some()
    }

    /// Frees all that `is_reachable` does not ask to keep.
    pub fn retain(&self, is_reachable: impl Fn(HoldingKind) -> bool) {
        let mut contents = self.lock();
        contents.shuffles.retain(|shuffle, _| is_reachable(HoldingKind::Shuffle(*shuffle)));
        contents.blocks.retain(|rdd, _| is_reachable(HoldingKind::Cache(*rdd)));
        contents.checkpoints.retain(|rdd, _| is_reachable(HoldingKind::Checkpoint(*rdd)));
    }

    /// The caches and shuffles of which anything is stored, corrupt or not.
    pub fn kinds(&self) -> Vec<HoldingKind> {
        let contents = self.lock();
        contents
            .blocks
            .keys()
            .map(|rdd| HoldingKind::Cache(*rdd))
            .chain(contents.shuffles.keys().map(|shuffle| HoldingKind::Shuffle(*shuffle)))
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        let contents = self.lock();
        contents.shuffles.is_empty() && contents.blocks.is_empty() && contents.checkpoints.is_empty()
    }

    /// Every stored partition, in order of kind and partition.
    pub fn holdings(&self) -> Vec<Holding> {
        let contents = self.lock();
        let mut all: BTreeMap<(HoldingKind, usize), Holding> = BTreeMap::new();
        let mut add = |kind, partition, stored: &Stored, rows: usize| {
            let holding = all.entry((kind, partition)).or_insert(Holding {
                kind,
                partition,
                rows: 0,
                memory_bytes: 0,
                disk_bytes: 0,
            });
            holding.rows += rows;
            holding.memory_bytes += stored.memory_bytes;
            holding.disk_bytes += stored.disk_bytes;
        };
        for (rdd, blocks) in &contents.blocks {
            blocks.iter().for_each(|(partition, block)| {
                block.rows.iter().for_each(|rows| add(HoldingKind::Cache(*rdd), *partition, rows, rows.rows))
            });
        }
        for (shuffle, outputs) in &contents.shuffles {
            outputs.written.iter().for_each(|map| add(HoldingKind::Shuffle(*shuffle), *map, &Stored::default(), 0));
            for ((_, map), bucket) in &outputs.buckets {
                add(HoldingKind::Shuffle(*shuffle), *map, &bucket.rows, bucket.records);
            }
        }
        for (rdd, partitions) in &contents.checkpoints {
            partitions
                .iter()
                .enumerate()
                .for_each(|(partition, rows)| add(HoldingKind::Checkpoint(*rdd), partition, rows, rows.rows));
        }
        all.into_values().collect()
    }
}
