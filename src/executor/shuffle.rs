//! The map side of a shuffle.

use foldhash::HashMap;

use super::buffer::CHUNK_BYTES;
use super::memory::Reservation;
use super::operators::{self, by_bucket};
use super::stream::Node;
use super::{Buffer, Counts, Place, Stored, Stream, TaskContext};
use crate::data::{Column, Rows};
use crate::lineage::Shuffle;
use crate::syntax::Result;

/// The most that a map task holds of rows that are not stored yet.
const MAX_OPEN_BYTES: usize = 32 << 20;

/// Runs a map task.
pub(super) fn write<'t>(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> Result<Counts> {
    let mut rows =
        Stream::new(Node::read_as(context.lineage, shuffle.parent, context.partition, &shuffle.row), 0, context)?;
    let mut writer = MapSide::new(shuffle, context);
    match &shuffle.combine {
        Some(fold) => {
            let mut combiner = operators::combine(fold, &context.lineage[shuffle.child], context);
            rows.by_ref().try_for_each(|batch| combiner.push(0, batch?).map(drop))?;
            combiner.finish()?.try_for_each(|batch| writer.push(batch?))?;
        }
        None => rows.by_ref().try_for_each(|batch| writer.push(batch?))?,
    }
    let buckets = writer.finish()?;
    let counts = Counts {
        rows: rows.count_so_far(),
        shuffle_records: buckets.iter().map(|(_, bucket)| bucket.rows).sum(),
        shuffle_bytes: buckets.iter().map(|(_, bucket)| bucket.bytes()).sum(),
    };
    context.store.write_shuffle(shuffle.id, context.partition, buckets);
    Ok(counts)
}

struct MapSide<'t> {
    shuffle: &'t Shuffle,
    context: &'t TaskContext<'t>,
    buckets: HashMap<u32, Buffer<'t>>,
    /// With too many buckets to keep a chunk open in each: the rows that wait, and the bucket of each.
    waiting: Option<Column>,
    places: Vec<u32>,
    reservation: Reservation,
}

impl<'t> MapSide<'t> {
    fn new(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> MapSide<'t> {
        MapSide {
            shuffle,
            context,
            buckets: HashMap::default(),
            waiting: None,
            places: Vec::new(),
            reservation: context.reservation(),
        }
    }

    fn push(&mut self, pairs: Column) -> Result<()> {
        self.context.check_stopped()?;
        let (partitioner, space) = (&self.shuffle.partitioner, self.context.space);
        let places = partitioner.place(&pairs.field(0), &self.shuffle.row.fields()[0]);
        let stored = self.shuffle.without_keys(pairs);
        let granted = MAX_OPEN_BYTES.min(space.usual_row() / 4);
        if partitioner.partitions() * CHUNK_BYTES <= granted {
            return by_bucket(&places, partitioner.partitions(), |reduce, rows| {
                let bucket = self.buckets.entry(reduce).or_insert_with(|| Buffer::new(space, Place::Scratch));
                bucket.push_rows(&stored, &Rows::Picked(rows))
            });
        }
        let waiting = self.waiting.get_or_insert_with(|| stored.emptied());
        waiting.append(&stored);
        self.places.extend(places);
        // The more rows wait, the fewer and larger the chunks, so they take what the task's operators leave.
        let bytes = waiting.bytes() + 2 * size_of_val(&self.places[..]);
        let fits = self.reservation.resize(bytes, space.per_task() / 2) && bytes <= MAX_OPEN_BYTES;
        if bytes > granted && !fits { self.deal_waiting() } else { Ok(()) }
    }

    fn deal_waiting(&mut self) -> Result<()> {
        let Some(waiting) = &mut self.waiting else { return Ok(()) };
        by_bucket(&self.places, self.shuffle.partitioner.partitions(), |reduce, rows| {
            let bucket = self.buckets.entry(reduce).or_insert_with(|| Buffer::new(self.context.space, Place::Scratch));
            bucket.store_rows(waiting, rows)
        })?;
        waiting.clear();
        self.places.clear();
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<(usize, Stored)>> {
        self.deal_waiting()?;
        self.buckets.into_iter().map(|(reduce, bucket)| Ok((reduce as usize, bucket.finish()?))).collect()
    }
}
