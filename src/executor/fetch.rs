//! The reduce side of a shuffle.

use super::{Stored, TaskContext};
use crate::diagnostic::Result;
use crate::formats::Batches;
use crate::lineage::Shuffle;

/// A bucket this small is too short for the system to read ahead in.
const SMALL_BUCKET_BYTES: usize = 1 << 20;

/// A reduce partition's pairs, in the order of the map partitions.
pub(super) fn read<'t>(shuffle: &'t Shuffle, reduce: usize, context: &TaskContext) -> Result<Batches<'t>> {
    let maps = context.lineage[shuffle.parent].partitions;
    let Some(buckets) = context.store.fetch(shuffle.id, maps, reduce) else {
        return Err(context.fetch_failure(shuffle.id, context.store.missing_outputs(shuffle.id, maps)));
    };
    Ok(pairs_in(buckets, shuffle))
}

pub(super) fn pairs_in(buckets: Vec<Stored>, shuffle: &Shuffle) -> Batches<'_> {
    buckets.iter().filter(|bucket| bucket.disk_bytes <= SMALL_BUCKET_BYTES).for_each(Stored::prefetch);
    Box::new(buckets.into_iter().flat_map(|bucket| bucket.batches()).map(|stored| Ok(shuffle.with_keys(stored?))))
}
