//! The map side of a shuffle.

use foldhash::HashMap;

use super::buffer::CHUNK_BYTES;
use super::key_filter::{Dropped, Fate, KeyFilter};
use super::memory::Reservation;
use super::operators::{self, TaskHost, by_bucket};
use super::scan::Sieve;
use super::store::{Bucket, MapOutput};
use super::{Buffer, Counts, Place, Stored, Stream, TaskContext};
use crate::data::{Column, Need, Rows, positions};
use crate::diagnostic::Result;
use crate::jvm::hash::hash_codes;
use crate::lineage::Shuffle;
use crate::plan::Contents;

/// The most that a map task holds of rows that are not stored yet.
const MAX_OPEN_BYTES: usize = 32 << 20;

/// A key filter that has let most of this many rows pass is not worth asking further.
const TRIAL_ROWS: usize = 1 << 15;

/// Runs a map task.
pub(super) fn write<'t>(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> Result<Counts> {
    let sieve = Sieve::of(shuffle, context).map(|sieve| context.sieve.get_or_init(|| sieve.into()));
    let mut rows = Stream::of(shuffle.parent, context.partition, context)?;
    let output = output_of(shuffle, context.plan.shuffle_need(shuffle.id), &mut rows, context)?;
    let counts = Counts {
        rows: rows.count_so_far() + sieve.map_or(0, |sieve| sieve.dropped().total()),
        shuffle_records: output.buckets.iter().map(|(_, bucket)| bucket.records).sum(),
        shuffle_bytes: output.buckets.iter().map(|(_, bucket)| bucket.rows.bytes()).sum(),
    };
    context.store.write_shuffle(shuffle.id, context.partition, output);
    Ok(counts)
}

/// A map task's output from its parent's `rows`, holding `need` of them.
pub fn output_of<'t>(
    shuffle: &'t Shuffle,
    need: &Need,
    rows: &mut Stream<'t>,
    context: &'t TaskContext<'t>,
) -> Result<MapOutput> {
    let mut writer = MapSide::new(shuffle, context);
    records_of(shuffle, rows, context, |records| writer.push(need.prune(&records)))?;
    writer.finish(need)
}

/// Gives `write` what crosses the shuffle: the parent's `rows`, combined if the operator can do that.
pub fn records_of<'t>(
    shuffle: &'t Shuffle,
    rows: &mut Stream<'t>,
    context: &'t TaskContext<'t>,
    mut write: impl FnMut(Column) -> Result<()>,
) -> Result<()> {
    let is_widened = context.lineage[shuffle.parent].row != shuffle.row;
    let widen =
        |batch: Column| if is_widened { batch.convert(&shuffle.row).expect("widening cannot fail") } else { batch };
    let mut pairs = rows.map(|batch| batch.map(widen));
    let Some(fold) = &shuffle.combine else { return pairs.try_for_each(|batch| write(batch?)) };
    let mut combiner = operators::combine(fold, &context.lineage[shuffle.child], context);
    pairs.try_for_each(|batch| combiner.push(0, batch?).map(drop))?;
    combiner.finish()?.try_for_each(|batch| write(batch?))
}

struct MapSide<'t> {
    shuffle: &'t Shuffle,
    context: &'t TaskContext<'t>,
    host: TaskHost<'t>,
    buckets: HashMap<u32, Buffer<'t>>,
    /// With too many buckets to keep a chunk open in each: the rows that wait, and the bucket of each.
    waiting: Option<Column>,
    places: Vec<u32>,
    reservation: Reservation,
    filter: Option<&'t KeyFilter>,
    /// How many rows the filter has seen, and how many of them it has dropped from each bucket.
    tried: usize,
    dropped: Dropped,
}

impl<'t> MapSide<'t> {
    fn new(shuffle: &'t Shuffle, context: &'t TaskContext<'t>) -> MapSide<'t> {
        MapSide {
            shuffle,
            context,
            host: TaskHost::new(context, shuffle.parent, context.partition),
            buckets: HashMap::default(),
            waiting: None,
            places: Vec::new(),
            reservation: context.reservation(),
            filter: context.key_filter(shuffle.id).map(|filter| &**filter),
            tried: 0,
            dropped: Dropped::default(),
        }
    }

    fn push(&mut self, pairs: Column) -> Result<()> {
        self.context.check_stopped()?;
        let (stored, places) = self.place(pairs)?;
        let (partitioner, space) = (&self.shuffle.partitioner, self.context.space);
        let granted = MAX_OPEN_BYTES.min(space.usual_row() / 4);
        if partitioner.partitions() <= granted / CHUNK_BYTES {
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

    /// The rows that are worth storing, as they are stored, and the bucket of each.
    fn place(&mut self, pairs: Column) -> Result<(Column, Vec<u32>)> {
        let (partitioner, key_type) = (&self.shuffle.partitioner, &self.shuffle.row.fields()[0]);
        let (keys, stored) = (pairs.field(0), self.shuffle.without_keys(pairs));
        let place = || partitioner.place(&keys, key_type, &self.host);
        let Some(filter) = self.filter else { return Ok((stored, place()?)) };
        let hashes = hash_codes(&keys, key_type);
        let places = partitioner.place_hashes(&hashes).map_or_else(place, Ok)?;
        let fates = filter.fates(&hashes, &places);
        let kept = positions(&Fate::kept(&fates), true);
        let kept_places = Rows::Picked(&kept).gather(&places);
        self.dropped.add(&fates, partitioner.partitions());
        let was_on_trial = self.tried < TRIAL_ROWS;
        self.tried += places.len();
        if was_on_trial && self.tried >= TRIAL_ROWS && self.dropped.total() < self.tried / 8 {
            self.filter = None;
        }
        Ok((stored.take(&kept), kept_places))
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

    fn finish(mut self, need: &Need) -> Result<MapOutput> {
        self.deal_waiting()?;
        if let Some(sieve) = self.context.sieve.get() {
            self.dropped.merge(&sieve.dropped());
        }
        let mut dropped = self.dropped.by_bucket();
        let filter = self.context.plan.key_filters.get(&self.shuffle.id).filter(|_| !dropped.is_empty());
        let holds = Contents { need: need.clone(), filtered_for: filter.map(|filter| filter.join) };
        let mut buckets = Vec::new();
        for (reduce, buffer) in self.buckets {
            let rows = buffer.finish()?;
            let records = rows.rows + dropped.remove(&reduce).unwrap_or(0);
            buckets.push((reduce as usize, Bucket { rows, records }));
        }
        let emptied = dropped.into_iter();
        buckets.extend(emptied.map(|(reduce, records)| (reduce as usize, Bucket { rows: Stored::default(), records })));
        Ok(MapOutput { holds, buckets })
    }
}
