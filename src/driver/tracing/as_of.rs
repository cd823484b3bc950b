//! One step of a trace through the pass of a `joinAsOf`. The rows of both sides lie sorted by key and time,
//! and each left one takes the latest right one before it.

use super::Tracer;
use super::partners::Unmatched;
use super::paths::Reached;
use crate::data::{Column, Need, Positions, RowSet, compare};
use crate::diagnostic::Result;
use crate::executor::Stream;
use crate::lineage::RddId;

/// Where a sorted row carries its right side, if it is a right one.
const RIGHT_SIDE: usize = 2;

/// Where the pass gives a row's own side, and its partner.
pub const OWN_AND_PARTNER: [usize; 2] = [0, 4];

struct LeftRow<'a> {
    position: u64,
    partner: Option<u64>,
    keys: &'a Column,
    /// Its number among `keys`.
    row: usize,
}

fn need() -> Need {
    Need::pair(Need::pair(Need::All, Need::All), Need::field(RIGHT_SIDE, Need::outline()))
}

fn for_each_left_row(batches: &mut Stream, mut visit: impl FnMut(LeftRow)) -> Result<()> {
    // The position of the latest right row, and its key and time as columns of one row.
    let mut latest: Option<(u64, Column, Column)> = None;
    let mut position = 0;
    while let Some(batch) = batches.next().transpose()? {
        let (keys, times, rights) =
            (batch.field(0).field(0), batch.field(0).field(1), batch.field(1).field(RIGHT_SIDE));
        let is_right = rights.split_presence().0;
        for row in 0..batch.len() {
            latest.take_if(|(_, key, _)| compare(key, 0, &keys, row).is_ne());
            if is_right.is_some_and(|is_right| !is_right[row]) {
                visit(LeftRow { position, partner: latest.as_ref().map(|latest| latest.0), keys: &keys, row });
            } else if latest.as_ref().is_none_or(|(_, _, time)| compare(time, 0, &times, row).is_ne()) {
                // Of those with one time, the first counts.
                latest = Some((position, keys.slice(row..row + 1), times.slice(row..row + 1)));
            }
            position += 1;
        }
    }
    Ok(())
}

impl Tracer<'_, '_> {
    pub(super) fn back_as_of(&mut self, child: RddId, rows: &RowSet) -> Result<RowSet> {
        let partners = self.scan(self.parents(child)[0], rows.partitions(), need(), |batches, context| {
            let (traced, mut partners) = (rows.positions(context.partition), Positions::new());
            for_each_left_row(batches, |left| {
                partners.extend(left.partner.filter(|_| traced.is_some_and(|traced| traced.contains(left.position))));
            })?;
            Ok(partners)
        })?;
        let mut behind = rows.clone();
        rows.partitions().into_iter().zip(partners).for_each(|(partition, found)| behind.insert_all(partition, found));
        Ok(behind)
    }

    /// It loses the right rows that no left one takes.
    pub(super) fn forward_as_of(&mut self, child: RddId, rows: &RowSet) -> Result<Reached> {
        let parent = self.parents(child)[0];
        let key = self.lineage()[parent].part(0).fields()[0].clone();
        let partitions = self.scan(parent, rows.partitions(), need(), |batches, context| {
            let followed = rows.positions(context.partition).cloned().unwrap_or_default();
            let (mut unused, mut reached, mut unmatched) =
                (followed.clone(), Positions::new(), Unmatched::of(key.clone()));
            for_each_left_row(batches, |left| {
                for source in
                    [Some(left.position), left.partner].into_iter().flatten().filter(|it| followed.contains(*it))
                {
                    unused.remove(source);
                    reached.insert(left.position);
                }
                if left.partner.is_none() && followed.contains(left.position) {
                    unmatched.add(1, || left.keys.value(left.row));
                }
            })?;
            Ok((reached, unused.len(), unmatched))
        })?;
        let (mut all, mut unmatched) = (Reached::default(), Unmatched::of(key));
        for (partition, (reached, lost, more)) in rows.partitions().into_iter().zip(partitions) {
            all.rows.insert_all(partition, reached);
            all.lost += lost;
            unmatched.append(more);
        }
        Ok(Reached { unmatched: Some(unmatched), ..all })
    }
}
