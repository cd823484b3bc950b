//! The rules on what failed: tasks, and jobs or queries whose tasks did not.

use super::waste::seconds;
use super::{Facts, Finding, time};
use crate::data::text::counted;
use crate::history::{JobRecord, RanStage, StageRecord, Status, TaskInfo, TaskStatus};

/// Failures are a fault in themselves, whatever they cost, once this share of a stage's attempts are.
const MANY_FAILURES: f64 = 0.05;

/// Of its tasks that succeeded.
fn mean_seconds(stage: &StageRecord) -> f64 {
    seconds(stage.successes()) / stage.succeeded.max(1) as f64
}

pub fn failed_tasks(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let stage = ran.stage;
    let failed: Vec<&TaskInfo> = stage.tasks.iter().filter(|task| task.status.is_failure()).collect();
    if failed.is_empty() && stage.lost_outputs == 0 {
        return None;
    }
    let (fetches, causes): (Vec<&TaskInfo>, Vec<&TaskInfo>) =
        failed.iter().partition(|task| task.status == TaskStatus::FetchFailed);
    let mut lost = seconds(failed.iter().copied()) + stage.lost_outputs as f64 * mean_seconds(stage);
    let mut inputs_redone = 0;
    if !fetches.is_empty() {
        for parent in stage.info.parents.iter().filter_map(|id| ran.job.stage(*id)) {
            let again = parent.succeeded.saturating_sub(parent.info.partitions + parent.lost_outputs);
            inputs_redone += again;
            lost += again as f64 * mean_seconds(parent);
        }
    }
    // A fetch fails because something else has, which says more.
    let telling = if causes.is_empty() { &fetches } else { &causes };
    let error = facts.run.history.errors_of(telling.iter().copied()).first().map_or("", |(error, _)| error);
    let mut evidence = format!("{} of its {} failed", failed.len(), counted(stage.tasks.len(), "attempt"));
    if stage.lost_outputs > 0 {
        evidence += &format!(", and {} went with an executor", counted(stage.lost_outputs, "output"));
    }
    if inputs_redone > 0 {
        evidence += &format!(", and {} ran again for its input", counted(inputs_redone, "task"));
    }
    evidence += &format!(", which lost {} of tasks' time", time(lost));
    if !error.is_empty() {
        evidence += &format!(": {error}");
    }
    let lowered = error.to_lowercase();
    let cure = if lowered.contains("gpu") && lowered.contains("outofmemory") {
        "the GPU's memory ran out: use more partitions, smaller batches, or fewer tasks on it at once"
    } else if ["outofmemory", "memory limit", "oomkilled", "code 137"].iter().any(|word| lowered.contains(word)) {
        "use more partitions, or raise spark.executor.memory and spark.executor.memoryOverhead"
    } else if failed.is_empty() || error.starts_with("ExecutorLost") {
        "find why the executor went: often it was out of memory, or its machine was taken back"
    } else if causes.is_empty() {
        "shuffle output was lost, mostly with an executor: find why, or keep it with a shuffle service"
    } else if stage.chore.is_some() {
        "Spark could not open the files: check that all are there, whole, and of the format that is asked for"
    } else {
        "mend what throws, or catch it in the task, as each retry starts its partition again"
    };
    let is_fatal = ended_its_job(ran.job, stage);
    let saves = facts.on_the_clock(ran, lost);
    let is_grave = is_fatal || failed.len() as f64 >= MANY_FAILURES * stage.tasks.len() as f64;
    let outcome = if is_fatal { format!(", and job {} with them", ran.job.info.id) } else { String::new() };
    Some(Finding {
        message: format!("tasks of stage {} failed{outcome}", stage.info.id),
        evidence,
        cure: cure.into(),
        stake: if is_grave { f64::INFINITY } else { saves },
        is_fatal,
        ..Finding::on(ran, "failed-tasks", saves)
    })
}

/// Whether a job was aborted for the tasks of this stage.
fn ended_its_job(job: &JobRecord, stage: &StageRecord) -> bool {
    let blamed = job
        .error
        .as_deref()
        .and_then(|error| error.split_once(" in stage ")?.1.split('.').next()?.parse::<usize>().ok());
    let has_failures = stage.tasks.iter().any(|task| task.status.is_failure());
    job.has_aborted()
        && has_failures
        && blamed.map_or(stage.succeeded < stage.info.partitions, |id| stage.info.id == id)
}

/// The jobs and queries that failed in the driver.
pub fn failed_jobs(facts: &Facts) -> Vec<Finding> {
    let history = facts.run.history;
    let failure = |job: &&JobRecord| {
        let query = history.query_of(job).filter(|query| query.status == Status::Failed);
        let (what, error) = match query {
            _ if job.has_aborted() => {
                // Its stage may stand under another job.
                let mut stages = job.stages.iter().filter_map(|stage| history.stage(stage.info.id));
                let is_explained = stages.any(|(owner, stage)| ended_its_job(owner, stage));
                (format!("job {}", job.info.id), job.error.as_ref().filter(|_| !is_explained)?)
            }
            Some(query) if query.jobs.last() == Some(&job.info.id) => {
                let is_explained = query.jobs.iter().filter_map(|id| history.job(*id)).any(JobRecord::has_aborted);
                let error = query.error.as_ref().filter(|error| !is_explained && !error.contains(" cancelled"))?;
                (format!("query {}", query.id), error)
            }
            _ => return None,
        };
        let cure = match error.to_lowercase() {
            error if error.contains("maxresultsize") => "collect less: write the rows out, or aggregate them first",
            error if error.contains("broadcast") => "the side that is broadcast is too large or too slow: join without",
            error if error.contains("not serializable") => "make what the function uses inside it, or serialisable",
            _ => "mend this before any tuning",
        };
        Some(Finding {
            message: format!("{what} failed"),
            evidence: error.clone(),
            cure: cure.into(),
            stake: f64::INFINITY,
            is_fatal: true,
            ..Finding::at(job.site(), "failed-job", 0.0)
        })
    };
    facts.run.jobs.iter().filter_map(failure).collect()
}
