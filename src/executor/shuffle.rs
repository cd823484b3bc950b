//! The two sides of a shuffle.

use foldhash::HashMap;

use super::operators::{self, by_bucket};
use super::stream::Node;
use super::{Buffer, Context, Place, Stream};
use crate::data::{Column, Rows};
use crate::expr::Need;
use crate::formats::Batches;
use crate::lineage::Shuffle;
use crate::syntax::Result;

/// The most that a map task holds in part-filled buckets.
const MAX_OPEN_BYTES: usize = 32 << 20;

/// Runs a map task. Gives the rows that it saw, and the records and bytes that it wrote.
pub(super) fn write<'t>(shuffle: &'t Shuffle, context: &'t Context<'t>) -> Result<[usize; 3]> {
    let mut rows = Stream::new(
        Node::read_as(context.lineage, shuffle.parent, context.partition, &shuffle.row, Need::All),
        0,
        context,
    )?;
    let mut writer = Writer { shuffle, context, buckets: HashMap::default(), unchecked_rows: 0 };
    match &shuffle.combine {
        Some(fold) => {
            let mut combiner = operators::combine(fold, &context.lineage[shuffle.child], context);
            rows.by_ref().try_for_each(|batch| combiner.push(0, batch?).map(drop))?;
            combiner.finish()?.try_for_each(|batch| writer.push(batch?))?;
        }
        None => rows.by_ref().try_for_each(|batch| writer.push(batch?))?,
    }
    let buckets = writer
        .buckets
        .into_iter()
        .map(|(reduce, bucket)| Ok((reduce as usize, bucket.finish()?)))
        .collect::<Result<Vec<_>>>()?;
    let (records, bytes) =
        buckets.iter().fold((0, 0), |(records, bytes), (_, bucket)| (records + bucket.rows, bytes + bucket.bytes()));
    context.store.write_shuffle(shuffle.id, context.partition, buckets);
    Ok([rows.count_so_far(), records, bytes])
}

struct Writer<'t> {
    shuffle: &'t Shuffle,
    context: &'t Context<'t>,
    buckets: HashMap<u32, Buffer<'t>>,
    unchecked_rows: usize,
}

impl Writer<'_> {
    fn push(&mut self, pairs: Column) -> Result<()> {
        self.context.check_stopped()?;
        let (partitioner, space) = (&self.shuffle.partitioner, self.context.space);
        let places = partitioner.place(&pairs.field(0), &self.shuffle.row.fields()[0]);
        let stored = if self.shuffle.key_in_value.is_some() { pairs.field(1) } else { pairs };
        by_bucket(&places, partitioner.partitions(), |reduce, rows| {
            self.buckets
                .entry(reduce)
                .or_insert_with(|| Buffer::new(space, Place::Scratch))
                .push_rows(&stored, &Rows::Picked(rows))
        })?;
        self.unchecked_rows += stored.len();
        if self.unchecked_rows >= self.buckets.len() {
            self.unchecked_rows = 0;
            if self.buckets.values().map(Buffer::open_bytes).sum::<usize>()
                > MAX_OPEN_BYTES.min(space.largest_row() / 4)
            {
                self.buckets.values_mut().try_for_each(Buffer::flush)?;
            }
        }
        Ok(())
    }
}

/// A reduce partition's pairs, in the order of the map partitions.
pub(super) fn read<'t>(shuffle: &'t Shuffle, reduce: usize, context: &Context) -> Result<Batches<'t>> {
    let maps = context.lineage[shuffle.parent].partitions;
    let Some(buckets) = context.store.fetch(shuffle.id, maps, reduce) else {
        return Err(context.fetch_failure(shuffle.id, context.store.missing_outputs(shuffle.id, maps)));
    };
    Ok(Box::new(buckets.into_iter().flat_map(|bucket| bucket.batches()).map(|stored| Ok(with_keys(shuffle, stored?)))))
}

/// Stored rows as pairs again.
pub(super) fn with_keys(shuffle: &Shuffle, stored: Column) -> Column {
    match &shuffle.key_in_value {
        Some(path) => Column::pair(path.iter().fold(stored.clone(), |part, index| part.field(*index)), stored),
        None => stored,
    }
}
