//! One Parquet file from many tasks. Each encodes its own row groups, and the driver copies those in order.

use crate::data::Column;
use crate::diagnostic::Result;
use crate::driver::host::DriverHost;
use crate::driver::jobs::{Job, run_job};
use crate::executor::{Buffer, Place};
use crate::formats::Destination;

/// A smaller partition goes to the driver as rows, and shares a row group with its neighbours.
const LEAST_PART_BYTES: usize = 1 << 20;

/// Leaves the whole as part 0 of `output`.
pub fn write(host: &mut DriverHost, job: Job, output: &Destination) -> Result<()> {
    let failure = |error| output.failure(error);
    let partitions = run_job(host, job, |rows, context| {
        let (mut start, mut bytes): (Vec<Column>, _) = (Vec::new(), 0);
        while bytes < LEAST_PART_BYTES {
            let Some(batch) = rows.next().transpose()? else {
                return Buffer::all(context.space, Place::Scratch, start.into_iter().map(Ok)).map(Some);
            };
            bytes += start.push_mut(batch).bytes();
        }
        let mut part = output.part("", 1 + context.partition).map_err(failure)?;
        for batch in start.into_iter().map(Ok).chain(rows) {
            part.write(&batch?).map_err(failure)?;
        }
        part.finish().map_err(failure).map(|()| None)
    })?;
    let mut whole = output.part("", 0).map_err(failure)?;
    for (partition, few_rows) in partitions.into_iter().enumerate() {
        host.driver.check_interrupted()?;
        match few_rows {
            Some(rows) => rows.batches().try_for_each(|batch| whole.write(&batch?).map_err(failure))?,
            None => output.move_part(1 + partition, &mut whole).map_err(failure)?,
        }
    }
    whole.finish().map_err(failure)
}
