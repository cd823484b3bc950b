//! The jobs that a trace runs to count rows and to see them.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Tracer, too_many_rows};
use crate::data::{Column, Need, RowSet, Value};
use crate::diagnostic::{Result, Severity, Sources};
use crate::driver::host::DriverHost;
use crate::driver::jobs::{Job, count_rows, run_job};
use crate::driver::observer::{Notice, Observer};
use crate::executor::{Stream, TaskContext, records_of};
use crate::lineage::{RddId, ShuffleId, Site};

/// What the tasks of one job may gather between them.
pub(super) struct Allowance {
    used: AtomicUsize,
    most: usize,
    site: Site,
}

impl Allowance {
    pub fn spend(&self, bytes: usize) -> Result<()> {
        let used = self.used.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if used > self.most { Err(too_many_rows(self.site)) } else { Ok(()) }
    }
}

/// For jobs that read only part of an input. Their warnings would count only the bad rows of that part.
struct Quiet<'a>(&'a mut dyn Observer);

impl Observer for Quiet<'_> {
    fn notify(&mut self, notice: Notice) -> Result<()> {
        if matches!(notice, Notice::Warning(_)) { Ok(()) } else { self.0.notify(notice) }
    }

    fn sources(&self) -> &Sources {
        self.0.sources()
    }
}

fn size_of_partition(rows: &mut Stream) -> Result<usize> {
    rows.map(|batch| Ok(batch?.len())).sum()
}

impl Tracer<'_, '_> {
    pub(super) fn allowance(&self) -> Allowance {
        Allowance { used: AtomicUsize::new(0), most: self.most_bytes(), site: self.site }
    }

    /// Runs `task` on some partitions of `rdd`, which are in rising order.
    pub(super) fn scan<T: Send>(
        &mut self,
        rdd: RddId,
        partitions: Vec<usize>,
        need: Need,
        task: impl for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if partitions.is_empty() {
            return Ok(Vec::new());
        }
        let job = Job { partitions: Some(partitions), need, ..Job::new(rdd, self.site) };
        let mut quiet = Quiet(self.host.observer);
        run_job(&mut DriverHost::new(self.host.driver, &mut quiet, self.site.span), job, task)
    }

    pub fn all_rows(&mut self, rdd: RddId) -> Result<RowSet> {
        // Every field is read, as a shuffle that lacked one would be written a second time.
        let sizes = match run_job(self.host, Job::new(rdd, self.site), |rows, _| size_of_partition(rows)) {
            // The trace may need none of the field that failed.
            Err(error) if error.severity == Severity::Error => {
                count_rows(self.host, Job::new(rdd, self.site)).map_err(|_| error)?
            }
            sizes => sizes?,
        };
        let mut rows = RowSet::default();
        for (partition, size) in sizes.into_iter().map(|size| size as u64).enumerate() {
            self.sizes.insert((rdd, partition), size);
            rows.insert_range(partition, 0..size);
        }
        Ok(rows)
    }

    /// Counts, in one job, those of these partitions that are not counted yet.
    pub(super) fn count(&mut self, rdd: RddId, mut partitions: Vec<usize>) -> Result<()> {
        partitions.retain(|partition| !self.sizes.contains_key(&(rdd, *partition)));
        partitions.sort_unstable();
        partitions.dedup();
        if partitions.is_empty() {
            return Ok(());
        }
        let sizes = self.scan(rdd, partitions.clone(), Need::Nothing, |rows, _| size_of_partition(rows))?;
        self.sizes.extend(partitions.into_iter().zip(sizes).map(|(partition, size)| ((rdd, partition), size as u64)));
        Ok(())
    }

    /// Of a partition that was counted.
    pub(super) fn size(&self, rdd: RddId, partition: usize) -> u64 {
        self.sizes[&(rdd, partition)]
    }

    /// What `keep` makes of `rows`, in batches, for each of their partitions.
    pub(super) fn gather(
        &mut self,
        rdd: RddId,
        rows: &RowSet,
        need: Need,
        keep: impl Fn(Column) -> Column + Sync,
    ) -> Result<Vec<Vec<Column>>> {
        let allowance = self.allowance();
        let gathered = self.scan(rdd, rows.partitions(), need, |batches, context| {
            let (mut cursor, mut kept) = (rows.cursor(context.partition), Vec::new());
            while !cursor.is_done()
                && let Some(batch) = batches.next().transpose()?
            {
                let picked = cursor.pick(batch.len());
                if !picked.is_empty() {
                    let some = keep(batch).copy_of(&picked);
                    allowance.spend(some.bytes())?;
                    kept.push(some);
                }
            }
            Ok(kept)
        })?;
        if gathered.iter().flatten().map(Column::len).sum::<usize>() as u64 != rows.len() {
            return Err(self.unrepeatable(rdd));
        }
        Ok(gathered)
    }

    pub fn batches(&mut self, rdd: RddId, rows: &RowSet) -> Result<Vec<Column>> {
        Ok(self.gather(rdd, rows, Need::All, |batch| batch)?.into_iter().flatten().collect())
    }

    pub fn values(&mut self, rdd: RddId, rows: &RowSet) -> Result<Vec<Value>> {
        Ok(self.batches(rdd, rows)?.iter().flat_map(Column::values).collect())
    }

    /// What each map task writes. It is for shuffles that are known to be small.
    pub fn records(&mut self, id: ShuffleId) -> Result<Vec<Vec<Value>>> {
        let parent = self.lineage().shuffle(id).parent;
        self.scan(parent, (0..self.lineage()[parent].partitions).collect(), Need::All, |rows, context| {
            let mut records = Vec::new();
            records_of(context.lineage.shuffle(id), rows, context, |batch| {
                records.extend(batch.values());
                Ok(())
            })?;
            Ok(records)
        })
    }
}
