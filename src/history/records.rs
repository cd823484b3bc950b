//! One job and its stages, as far as they have run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::event::{JobInfo, Label, RddInfo, StageInfo, Status, TaskInfo, TaskStatus};
use crate::data::text::counted;
use crate::scheduler::{JobId, RddId, StageId};

const NOT_REACHED: &str = "not reached: the job ended first";

#[derive(Clone)]
pub struct JobRecord {
    pub info: JobInfo,
    /// In order of id.
    pub stages: Vec<StageRecord>,
    pub status: Status,
    pub elapsed: Duration,
    /// Why it failed, if a log says.
    pub error: Option<String>,
}

#[derive(Clone)]
pub struct StageRecord {
    pub info: StageInfo,
    pub attempts: usize,
    pub launched: usize,
    pub succeeded: usize,
    pub tasks: Vec<TaskInfo>,
    /// The job that had written its shuffle before this one began.
    pub(super) writer: Option<JobId>,
    /// An earlier job that has this same stage.
    pub(super) shared_with: Option<JobId>,
    /// Outputs that went with their executor while it ran.
    pub lost_outputs: usize,
    /// When Spark was done with its last attempt, if a log says.
    pub(super) completed: Option<Duration>,
    /// What it does, such as `scan orders · join`; and that with what it is for.
    pub work: Option<Arc<str>>,
    pub(super) name: Option<Arc<str>>,
    pub chore: Option<Chore>,
    pub input: Input,
    /// Its resource profile, and how much of an executor that gives each task.
    pub profile: u32,
    pub cores_per_task: f64,
}

/// What Spark does by itself, when a program opens files.
#[derive(Clone, Copy, PartialEq)]
pub enum Chore {
    Listing,
    /// Reading the schema that Parquet or ORC files hold.
    Footers,
    /// Reading text to find the types of its columns.
    Inference,
}

impl Chore {
    pub fn name(self) -> &'static str {
        match self {
            Chore::Listing => "list files",
            Chore::Footers => "read the schema",
            Chore::Inference => "infer the schema",
        }
    }
}

/// What a stage's successful tasks read from files and caches.
#[derive(Clone, Copy, Default)]
pub struct Input {
    pub bytes: u64,
    /// Of one task.
    pub most_bytes: u64,
}

#[derive(Default)]
pub struct Executor {
    pub name: String,
    pub host: Option<String>,
    pub cores: usize,
    /// Its resource profile, and how many cores that gives each task.
    pub profile: u32,
    pub cores_per_task: f64,
    /// How many tasks it could run at once, at the most.
    pub lanes: usize,
    /// Of its JVM's heap, which Spark samples now and then; and of one task's sorts, joins and aggregates.
    pub peak_heap_bytes: u64,
    pub peak_task_bytes: u64,
    pub added: Duration,
    pub removed: Option<Duration>,
    /// Why it was removed.
    pub reason: Option<String>,
}

impl Executor {
    /// How many tasks of so many cores it has room for.
    pub fn slots(&self, cores_per_task: f64) -> usize {
        ((self.cores as f64 / cores_per_task + 1e-6) as usize).max(1)
    }
}

/// A stage that has begun.
pub struct Progress {
    pub stage: StageId,
    pub label: Label,
    pub done: usize,
    pub tasks: usize,
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl JobRecord {
    pub fn end(&self) -> Duration {
        self.info.time + self.elapsed
    }

    /// Where the program ran it.
    pub fn site(&self) -> String {
        let JobInfo { site, action, line, .. } = &self.info;
        site.as_deref().map_or_else(|| format!("{action} at line {line}"), String::from)
    }

    /// It failed by itself. Spark also calls a job failed that was cancelled.
    pub fn has_aborted(&self) -> bool {
        let is_cancelled = |error: &str| error.split(' ').take(3).any(|word| word == "cancelled");
        self.status == Status::Failed && !self.error.as_deref().is_some_and(is_cancelled)
    }

    /// Whether a stage that has not run may yet.
    pub fn awaits(&self, stage: &StageRecord) -> bool {
        self.status == Status::Running && self.is_ahead(stage)
    }

    /// Whether a log's job failed before it came to a stage.
    pub fn never_reached(&self, stage: &StageRecord) -> bool {
        self.status == Status::Failed && stage.info.site.is_some() && self.is_ahead(stage)
    }

    /// It has not begun, nor has anything that reads it, and its output is not there.
    fn is_ahead(&self, stage: &StageRecord) -> bool {
        let is_passed =
            || self.stages.iter().any(|other| other.attempts > 0 && other.info.parents.contains(&stage.info.id));
        stage.attempts == 0 && stage.writer.is_none() && !is_passed()
    }

    /// The RDD that it ran on.
    pub fn rdd(&self) -> Option<RddId> {
        self.stages.last().map(|stage| stage.info.rdd)
    }

    pub fn stage(&self, id: StageId) -> Option<&StageRecord> {
        self.position(id).map(|at| &self.stages[at])
    }

    pub(super) fn position(&self, id: StageId) -> Option<usize> {
        self.stages.binary_search_by_key(&id, |stage| stage.info.id).ok()
    }

    /// Roughly how many records it holds.
    pub(super) fn size(&self) -> usize {
        self.stages.iter().map(|stage| 1 + stage.info.rdds.len() / 2 + stage.tasks.len()).sum()
    }

    pub fn progress(&self) -> Vec<Progress> {
        let progress = |stage: &StageRecord| Progress {
            stage: stage.info.id,
            label: stage.operator(),
            done: stage.succeeded.min(stage.launched),
            tasks: stage.launched,
        };
        self.stages.iter().filter(|stage| stage.launched > 0).map(progress).collect()
    }

    /// Why some or all of the stage's tasks do not run, if they do not.
    pub fn skip(&self, stage: &StageRecord) -> Option<String> {
        if let Some(job) = stage.shared_with.filter(|_| stage.attempts == 0) {
            return Some(format!("shared with job {job}"));
        }
        if stage.info.site.is_some() && self.awaits(stage) {
            return Some("waiting: it had not begun".into());
        }
        if self.never_reached(stage) {
            return Some(NOT_REACHED.into());
        }
        let shuffle = stage.info.shuffle.as_ref()?;
        let partitions = stage.info.partitions;
        let writer = stage.writer.map_or("an earlier job".into(), |job| format!("job {job}"));
        if stage.attempts > 0 {
            return match shuffle.existing? {
                0 => None,
                all if all == partitions => Some("runs again: a fetch of its output failed".into()),
                some => Some(format!(
                    "partly skipped: {some} of its {} are left from {writer}",
                    counted(partitions, "output")
                )),
            };
        }
        Some(if partitions == 0 {
            "skipped: it has no partitions".into()
        } else if shuffle.existing.map_or(stage.writer.is_some(), |existing| existing == partitions) {
            format!("skipped: {writer} wrote its output")
        } else if let Some(reason) = &shuffle.needless_as {
            format!("skipped: {reason}")
        } else if matches!(self.status, Status::Failed | Status::Cancelled) {
            NOT_REACHED.into()
        } else if stage.info.site.is_some() {
            "skipped: what reads it is cached, or is skipped too".into()
        } else {
            "skipped: only skipped stages read it".into()
        })
    }
}

impl StageRecord {
    pub fn last_rdd(&self) -> Option<&RddInfo> {
        self.info.rdds.iter().rfind(|rdd| rdd.id == self.info.rdd)
    }

    pub fn operator(&self) -> Label {
        self.last_rdd().map(|rdd| rdd.operator.clone()).unwrap_or_default()
    }

    /// What people know it by.
    pub fn name(&self) -> String {
        self.name.as_deref().or(self.info.site.as_deref()).map_or_else(|| self.operator().into_owned(), String::from)
    }

    /// The time of all its tasks.
    pub fn task_seconds(&self) -> f64 {
        self.tasks.iter().map(|task| task.elapsed.as_secs_f64()).sum()
    }

    pub fn successes(&self) -> impl Iterator<Item = &TaskInfo> {
        self.tasks.iter().filter(|task| task.status == TaskStatus::Succeeded)
    }

    pub fn shuffle_records(&self) -> u64 {
        self.successes().map(|task| task.shuffle_records).fold(0, u64::saturating_add)
    }

    pub fn shuffle_bytes(&self) -> u64 {
        self.successes().map(|task| task.shuffle_bytes).fold(0, u64::saturating_add)
    }

    /// Over all its tasks, whether or not they succeeded.
    pub fn total(&self, measure: impl Fn(&TaskInfo) -> u64) -> u64 {
        self.tasks.iter().map(measure).fold(0, u64::saturating_add)
    }

    /// Nothing if the engine does not count them.
    pub fn rows(&self) -> Option<usize> {
        self.successes().map(|task| task.rows).sum()
    }

    /// Until when a task held it up. One that is killed can take long to die, and nothing waits for that.
    pub(super) fn waited_until(&self, task: &TaskInfo) -> Duration {
        self.completed.map_or(task.end(), |completed| completed.clamp(task.start, task.end()))
    }

    /// From the start of its first task to the end of its last.
    pub fn span(&self) -> Option<Range<Duration>> {
        let start = self.tasks.iter().map(|task| task.start).min()?;
        Some(start..self.tasks.iter().map(|task| self.waited_until(task)).max()?)
    }

    /// The span of each of its attempts.
    pub fn attempt_spans(&self) -> Vec<Range<Duration>> {
        let mut attempts: BTreeMap<usize, Range<Duration>> = BTreeMap::new();
        for task in &self.tasks {
            let end = self.waited_until(task);
            let span = attempts.entry(task.stage_attempt).or_insert(task.start..end);
            *span = span.start.min(task.start)..span.end.max(end);
        }
        attempts.into_values().collect()
    }

    /// Its span, without the waits between its attempts.
    pub fn elapsed(&self) -> Option<Duration> {
        let in_attempts: Duration = self.attempt_spans().iter().map(|span| span.end - span.start).sum();
        self.span().map(|span| in_attempts.min(span.end - span.start))
    }
}
