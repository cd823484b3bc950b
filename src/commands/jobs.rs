//! `:stages`, `:submit` and `:jobs`.

use std::collections::VecDeque;

use super::fetches::with_fetches;
use super::plan::with_plan;
use super::runs::past_job;
use crate::data::{Column, Type, Value};
use crate::diagnostic::Result;
use crate::driver::{DriverHost, Job, Slice, preview, run_job};
use crate::executor::{Buffer, Place};
use crate::interpreter::{Arguments, Context, Flow};
use crate::output::{Output, Report, ResultRows, job_stages_report, jobs_report, planned_stages_report, submit_report};

pub fn stages(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    if arguments.rdds.is_empty() {
        return Ok(job_stages_report(past_job(context.driver.history(), arguments)?));
    }
    let job = Job::new(arguments.rdd(), arguments.site());
    let mut report = planned_stages_report(&preview(context.driver, &job, &context.screen.sources));
    if context.driver.remote.is_none() {
        report = with_fetches(with_plan(report, context, &job), context, &job);
    }
    for ran in context.driver.state.history.jobs().map(|job| &job.info).filter(|job| job.id >= arguments.first_job) {
        let reason = ran.reason.unwrap_or("gives its argument");
        report = report.text(format!("Writing this {} ran job {}, which {reason}.", ran.action, ran.id));
    }
    Ok(report)
}

pub fn jobs(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    Ok(jobs_report(context.driver.history(), arguments.count(0)?))
}

/// How many rows each partition has, and those that are shown.
pub(super) struct Submitted {
    sizes: Vec<usize>,
    head: Box<dyn Iterator<Item = Result<Value>>>,
    tail: Vec<Value>,
}

impl Submitted {
    pub fn of_type(self, ty: Type) -> ResultRows {
        ResultRows { ty, total: self.sizes.iter().sum(), head: self.head, tail: self.tail }
    }
}

pub fn submit(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let id = context.driver.state.scheduler.next_job();
    let job = Job::new(arguments.rdd(), arguments.site());
    let limit = context.screen.front.row_limit();
    let slices = context.host().on_remote(|remote, host| remote.submit(host, job.rdd, job.site, limit))?;
    let rows = match (slices, limit) {
        (Some(slices), _) => of_slices(slices, limit),
        (None, Some(limit)) => rows_at_the_ends(&mut context.host(), job, limit)?,
        (None, None) => all_rows(&mut context.host(), job)?,
    };
    let history = &context.driver.state.history;
    // A checkpoint's job may have come after it, and pushed a very large one out of the history.
    let report = submit_report(history.job(id).or(history.latest()).expect("a job has just run"), &rows.sizes);
    let ty = context.driver.lineage[arguments.rdd()].row.clone();
    context.screen.show(Output::Submitted(report, rows.of_type(ty)))?;
    Ok(Flow::Continue)
}

fn of_slices(slices: Vec<Slice>, limit: Option<usize>) -> Submitted {
    let sizes: Vec<usize> = slices.iter().map(|slice| slice.size).collect();
    let mut rows: Vec<Value> = slices.into_iter().flat_map(|slice| slice.rows).collect();
    let mut tail = Vec::new();
    if let Some(limit) = limit.filter(|limit| sizes.iter().sum::<usize>() > *limit) {
        tail = rows.split_off(rows.len() - limit / 2);
        rows.truncate(limit - limit / 2);
    }
    Submitted { sizes, head: Box::new(rows.into_iter().map(Ok)), tail }
}

fn all_rows(host: &mut DriverHost, job: Job) -> Result<Submitted> {
    let partitions = run_job(host, job, |rows, context| Buffer::all(context.space, Place::Scratch, rows))?;
    let values = |batch: Result<Column>| match batch {
        Ok(batch) => batch.values().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    };
    Ok(Submitted {
        sizes: partitions.iter().map(|stored| stored.rows).collect(),
        head: Box::new(partitions.into_iter().flat_map(|stored| stored.batches()).flat_map(values)),
        tail: Vec::new(),
    })
}

#[derive(Default)]
struct Ends {
    size: usize,
    head: Vec<Value>,
    tail: VecDeque<Value>,
}

/// The first and last rows: `limit` in all, and no others held.
pub(super) fn rows_at_the_ends(host: &mut DriverHost, job: Job, limit: usize) -> Result<Submitted> {
    let partitions = run_job(host, job, |rows, _| {
        let mut ends = Ends::default();
        for batch in rows {
            let batch = batch?;
            ends.size += batch.len();
            ends.head.extend(batch.values().take(limit - ends.head.len()));
            ends.tail.extend((batch.len().saturating_sub(limit / 2)..batch.len()).map(|row| batch.value(row)));
            ends.tail.drain(..ends.tail.len().saturating_sub(limit / 2));
        }
        Ok(ends)
    })?;
    let sizes: Vec<usize> = partitions.iter().map(|ends| ends.size).collect();
    let in_tail = if sizes.iter().sum::<usize>() > limit { limit / 2 } else { 0 };
    let head: Vec<Value> = partitions.iter().flat_map(|ends| &ends.head).take(limit - in_tail).cloned().collect();
    let mut tail: Vec<Value> = partitions.into_iter().flat_map(|ends| ends.tail).rev().take(in_tail).collect();
    tail.reverse();
    Ok(Submitted { sizes, head: Box::new(head.into_iter().map(Ok)), tail })
}
