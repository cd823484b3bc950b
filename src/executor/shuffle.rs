//! The two sides of a shuffle.

use foldhash::HashMap;

use super::buffer::CHUNK_BYTES;
use super::memory::Reservation;
use super::operators::{self, by_bucket};
use super::stream::Node;
use super::{Buffer, Place, Stored, Stream, TaskContext};
use crate::data::{Column, Rows};
use crate::expr::Need;
use crate::formats::Batches;
use crate::lineage::Shuffle;
use crate::syntax::Result;

/// The most that a map task holds of rows that are not stored yet.
const MAX_OPEN_BYTES: usize = 32 << 20;

/// A bucket this small is too short for the system to read ahead in.
const SMALL_BUCKET_BYTES: usize = 1 << 20;

/// Runs a map task. Gives the rows that it saw, and the records and bytes that it wrote.
pub(super) fn write<'t>(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> Result<[usize; 3]> {
    let mut rows = Stream::new(
        Node::read_as(context.lineage, shuffle.parent, context.partition, &shuffle.row, Need::All),
        0,
        context,
    )?;
    let mut writer = Writer::new(shuffle, context);
    match &shuffle.combine {
        Some(fold) => {
            let mut combiner = operators::combine(fold, &context.lineage[shuffle.child], context);
            rows.by_ref().try_for_each(|batch| combiner.push(0, batch?).map(drop))?;
            combiner.finish()?.try_for_each(|batch| writer.push(batch?))?;
        }
        None => rows.by_ref().try_for_each(|batch| writer.push(batch?))?,
    }
    let buckets = writer.finish()?;
    let (records, bytes) =
        buckets.iter().fold((0, 0), |(records, bytes), (_, bucket)| (records + bucket.rows, bytes + bucket.bytes()));
    context.store.write_shuffle(shuffle.id, context.partition, buckets);
    Ok([rows.count_so_far(), records, bytes])
}

struct Writer<'t> {
    shuffle: &'t Shuffle,
    context: &'t TaskContext<'t>,
    buckets: HashMap<u32, Buffer<'t>>,
    /// With too many buckets to keep a chunk open in each: the rows that wait, and the bucket of each.
    waiting: Option<Column>,
    places: Vec<u32>,
    reservation: Reservation,
}

impl<'t> Writer<'t> {
    fn new(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> Writer<'t> {
        let (buckets, waiting, places) = Default::default();
        Writer { shuffle, context, buckets, waiting, places, reservation: context.reservation() }
    }

    fn push(&mut self, pairs: Column) -> Result<()> {
        self.context.check_stopped()?;
        let (partitioner, space) = (&self.shuffle.partitioner, self.context.space);
        let places = partitioner.place(&pairs.field(0), &self.shuffle.row.fields()[0]);
        let stored = if self.shuffle.key_in_value.is_some() { pairs.field(1) } else { pairs };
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

/// A reduce partition's pairs, in the order of the map partitions.
pub(super) fn read<'t>(shuffle: &'t Shuffle, reduce: usize, context: &TaskContext) -> Result<Batches<'t>> {
    let maps = context.lineage[shuffle.parent].partitions;
    let Some(buckets) = context.store.fetch(shuffle.id, maps, reduce) else {
        return Err(context.fetch_failure(shuffle.id, context.store.missing_outputs(shuffle.id, maps)));
    };
    buckets.iter().filter(|bucket| bucket.disk_bytes <= SMALL_BUCKET_BYTES).for_each(Stored::prefetch);
    Ok(Box::new(buckets.into_iter().flat_map(|bucket| bucket.batches()).map(|stored| Ok(with_keys(shuffle, stored?)))))
}

/// Stored rows as pairs again.
pub(super) fn with_keys(shuffle: &Shuffle, stored: Column) -> Column {
    match &shuffle.key_in_value {
        Some(path) => Column::pair(path.iter().fold(stored.clone(), |part, index| part.field(*index)), stored),
        None => stored,
    }
}
