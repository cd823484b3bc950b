//! The figures of a job as a value, so that a script can assert them.

use super::host::DriverHost;
use super::jobs::{Job, count_rows};
use crate::data::Value;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::OperatorCall;
use crate::history::StageRecord;

/// Runs the job as if nothing were stored, in a copy of the state.
pub fn job_stats(host: &mut DriverHost, call: &OperatorCall) -> Result<Value> {
    host.look_from_scratch(|host| {
        count_rows(host, Job::new(call.rdd("self"), call.site()))?;
        last_job_stats(host)
    })
}

/// In the order of the fields of `Type::job_stats`.
pub fn last_job_stats(host: &DriverHost) -> Result<Value> {
    let Some(job) = host.driver.state.history.latest() else {
        return Err(Diagnostic::error("no job has run yet").help("run an action first, or write rdd.jobStats()"));
    };
    let ran = job.stages.iter().filter(|stage| stage.attempts > 0).count();
    let tasks: usize = job.stages.iter().map(|stage| stage.tasks.len()).sum();
    let records: u64 = job.stages.iter().map(StageRecord::shuffle_records).sum();
    Ok(Value::tuple([ran.into(), (job.stages.len() - ran).into(), tasks.into(), Value::Int(records as i64)]))
}
