//! What an engine tells the history. Times are measured from any one moment.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::{QueryId, Settings};
use crate::scheduler::{JobId, RddId, ShuffleId, StageId};
use crate::stores::Traffic;

/// An operator's name. The local engine's need no copy.
pub type Label = Cow<'static, str>;

pub enum Event {
    JobStarted(JobInfo, Vec<StageInfo>),
    StageSubmitted { stage: StageId, tasks: usize },
    TaskEnded(TaskInfo),
    JobEnded { job: JobId, time: Duration, status: Status },
}

#[derive(Clone, Default)]
pub struct JobInfo {
    pub id: JobId,
    pub time: Duration,
    /// The operator or command that ran it, and its line.
    pub action: Label,
    pub line: usize,
    /// Why it ran, if nobody asked for it.
    pub reason: Option<&'static str>,
    /// Spark's call site, such as `count at Sales.scala:12`, and what the program says that the job is for.
    pub site: Option<Arc<str>>,
    pub description: Option<String>,
    /// It is part of a batch of a stream, which waits for its trigger.
    pub is_of_a_stream: bool,
    pub query: Option<QueryId>,
    /// The application's, with those that its session had changed.
    pub settings: Arc<Settings>,
}

#[derive(Clone)]
pub struct StageInfo {
    pub id: StageId,
    /// The shuffle that it writes, unless it gives the job's result.
    pub shuffle: Option<ShuffleInfo>,
    pub parents: Vec<StageId>,
    pub partitions: usize,
    /// In order of id.
    pub rdds: Vec<RddInfo>,
    /// Its last RDD. A checkpoint's reader has a higher id.
    pub rdd: RddId,
    /// Why it ends where it does.
    pub boundary: String,
    /// Spark's call site.
    pub site: Option<Arc<str>>,
}

#[derive(Clone)]
pub struct ShuffleInfo {
    pub id: ShuffleId,
    pub reader: RddId,
    /// How many of its outputs were there when the job began, if the engine says.
    pub existing: Option<usize>,
    /// Why the job does without the missing outputs, if that is not just that their readers are skipped.
    pub needless_as: Option<String>,
}

/// An RDD as it was when its job began.
#[derive(Clone, Default)]
pub struct RddInfo {
    pub id: RddId,
    pub operator: Label,
    /// Tells one call in the script from another.
    pub place: usize,
    pub name: Option<String>,
    pub partitions: usize,
    /// Those that it reads with no shuffle.
    pub parents: Vec<RddId>,
    pub kept: Option<Kept>,
    /// It only carries on the call that made the RDD before it.
    pub carries_on: bool,
    /// Spark's call site.
    pub site: Option<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kept {
    Cached,
    Checkpointed,
}

#[derive(Clone, Default)]
pub struct TaskInfo {
    pub stage: StageId,
    pub partition: usize,
    /// Both count from 0.
    pub stage_attempt: usize,
    pub attempt: usize,
    pub status: TaskStatus,
    /// In a log, its place among the history's executors; and `worker` is then one of that executor's cores.
    pub executor: usize,
    pub worker: usize,
    pub start: Duration,
    pub elapsed: Duration,
    /// The rows of the stage's last RDD that it saw, if the engine counts them.
    pub rows: Option<usize>,
    pub shuffle_records: u64,
    pub shuffle_bytes: u64,
    /// From stores, by the local engine.
    pub fetched: Traffic,
    pub is_speculative: bool,
    /// Its place among the history's errors.
    pub error: Option<u32>,
    pub measures: Measures,
}

/// What only a log tells of a task.
#[derive(Clone, Copy, Default)]
pub struct Measures {
    /// Without launching it, loading its code and fetching its result.
    pub run_millis: u32,
    pub gc_millis: u32,
    /// From files and from shuffles.
    pub read_records: u64,
    pub read_bytes: u64,
    /// As they were on disk.
    pub spilled_bytes: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TaskStatus {
    #[default]
    Succeeded,
    FetchFailed,
    Failed,
    /// It was no longer needed.
    Killed,
    /// The log has its start and no end.
    Running,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl TaskInfo {
    pub fn end(&self) -> Duration {
        self.start + self.elapsed
    }
}

impl TaskStatus {
    pub fn is_failure(self) -> bool {
        matches!(self, TaskStatus::Failed | TaskStatus::FetchFailed)
    }

    pub fn name(self) -> &'static str {
        match self {
            TaskStatus::Succeeded => "succeeded",
            TaskStatus::FetchFailed => "fetch failed",
            TaskStatus::Failed => "failed",
            TaskStatus::Killed => "killed",
            TaskStatus::Running => "running",
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Running => "running",
            Status::Succeeded => "succeeded",
            Status::Failed => "failed",
            Status::Cancelled => "cancelled",
        }
    }
}
