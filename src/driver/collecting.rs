//! Bringing rows to the driver, within its share of memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::host::DriverHost;
use super::jobs::{Job, run_job};
use crate::data::text::byte_size;
use crate::data::{Column, MAX_LIST_ITEMS, Value};
use crate::diagnostic::{Diagnostic, Result, SourceId, Sources, Span};
use crate::executor::{Buffer, Place};
use crate::lineage::Site;
use crate::system::MEMORY_SETTING;

/// However small the budget, the driver may be sent this much.
pub const LEAST_DRIVER_BYTES: usize = 16 << 20;

/// Counts what a job is bringing to the driver, and refuses as soon as that is too much.
pub struct Intake {
    rows: AtomicUsize,
    bytes: AtomicUsize,
    most_bytes: usize,
    site: Site,
    /// The rows are to be one side of a join.
    is_for_a_broadcast: bool,
}

/// Whether a call is a `joinOn`, which collects only to broadcast, or stands inside `broadcast(…)`.
fn is_broadcast(call: Span, statement: Span, sources: &Sources) -> bool {
    if call.source == SourceId::BUILT_IN {
        return false;
    }
    let start = if statement.source == call.source { statement.start.min(call.start) } else { call.start };
    let argument = sources.text(Span { start, end: call.start, ..call }).rsplit_once("broadcast(");
    sources.text(call).starts_with("joinOn")
        || argument.is_some_and(|(_, inside)| inside.matches('(').count() >= inside.matches(')').count())
}

impl Intake {
    pub fn new(host: &DriverHost, site: Site) -> Intake {
        Intake {
            is_for_a_broadcast: is_broadcast(site.span, host.statement, host.observer.sources()),
            rows: AtomicUsize::new(0),
            bytes: AtomicUsize::new(0),
            most_bytes: (host.driver.space.budget / 2).max(LEAST_DRIVER_BYTES),
            site,
        }
    }

    pub fn admit(&self, batch: Column) -> Result<Column> {
        let stride = batch.len().div_ceil(16).max(1);
        let bytes = (0..batch.len()).step_by(stride).map(|row| batch.value(row).bytes() * stride).sum::<usize>();
        let limit = if self.rows.fetch_add(batch.len(), Relaxed) + batch.len() > MAX_LIST_ITEMS {
            format!("{MAX_LIST_ITEMS} rows")
        } else if self.bytes.fetch_add(bytes, Relaxed) + bytes > self.most_bytes {
            format!("{}, which {MEMORY_SETTING} allows,", byte_size(self.most_bytes))
        } else {
            return Ok(batch);
        };
        if self.is_for_a_broadcast {
            return Err(Diagnostic::fatal(format!("this broadcast would bring more than {limit} to the driver"))
                .at(self.site.span, "too large to broadcast")
                .help(format!("join without a broadcast, which shuffles both sides; or broadcast the smaller side, or raise {MEMORY_SETTING}")));
        }
        Err(Diagnostic::fatal(format!("{} would bring more than {limit} to the driver", self.site.operator))
            .at(self.site.span, "too much to hold")
            .help("use take(n), top(n) or count(); save it with saveAsTextFile; or see it with :submit"))
    }
}

pub fn collect(host: &mut DriverHost, job: Job) -> Result<Vec<Value>> {
    collect_first(host, job, usize::MAX)
}

/// At most `most` rows of each of the job's partitions.
pub fn collect_first(host: &mut DriverHost, job: Job, most: usize) -> Result<Vec<Value>> {
    let intake = Intake::new(host, job.site);
    let partitions = run_job(host, job, |rows, context| {
        let (mut kept, mut wanted) = (Buffer::new(context.space, Place::Scratch), most);
        while let Some(batch) = if wanted > 0 { rows.next().transpose()? } else { None } {
            rows.give_back(batch.len().saturating_sub(wanted));
            let batch = batch.slice(0..batch.len().min(wanted));
            wanted -= batch.len();
            kept.push(intake.admit(batch)?)?;
        }
        kept.finish()
    })?;
    let mut values = Vec::with_capacity(partitions.iter().map(|stored| stored.rows).sum());
    for batch in partitions.into_iter().flat_map(|stored| stored.batches()) {
        values.extend(host.driver.check_interrupted().and(batch)?.values());
    }
    Ok(values)
}
