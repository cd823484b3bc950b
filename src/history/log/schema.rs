//! The fields of Spark's events that are read. Those that some version lacks have defaults.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::properties::Properties;

/// Spark writes -1 for a figure that it does not know. No true one is large enough to overflow a sum.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "Option<f64>")]
pub struct Figure(pub u64);

impl From<Option<f64>> for Figure {
    fn from(number: Option<f64>) -> Figure {
        Figure((number.unwrap_or(0.0) as u64).min(1 << 42))
    }
}

impl Figure {
    pub fn small(self) -> u32 {
        self.0.min(i32::MAX as u64) as u32
    }

    pub fn count(self) -> usize {
        self.small() as usize
    }
}

#[derive(Deserialize)]
pub struct Kind<'a> {
    #[serde(rename = "Event", borrow)]
    pub name: Cow<'a, str>,
}

#[derive(Deserialize)]
pub struct LogStart {
    #[serde(rename = "Spark Version")]
    pub version: Option<String>,
    /// Databricks begins each part of a rolled log with its number.
    #[serde(rename = "Rollover Number")]
    pub part: Option<u32>,
}

/// An application's start or end.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ApplicationEvent {
    #[serde(rename = "App Name")]
    pub name: Option<String>,
    #[serde(rename = "App ID")]
    pub id: Option<String>,
    #[serde(rename = "Timestamp")]
    pub time: Figure,
}

#[derive(Deserialize)]
pub struct Environment {
    #[serde(rename = "Spark Properties")]
    pub properties: Option<Properties>,
}

/// A query's start, or a new plan for it.
#[derive(Deserialize)]
pub struct QueryStart {
    #[serde(rename = "executionId")]
    pub id: u64,
    pub description: Option<String>,
    #[serde(default)]
    pub time: Figure,
    #[serde(rename = "sparkPlanInfo")]
    pub plan: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub struct QueryEnd {
    #[serde(rename = "executionId")]
    pub id: u64,
    #[serde(default)]
    pub time: Figure,
    #[serde(rename = "errorMessage")]
    pub error: Option<String>,
}

/// Metrics that the driver measured, such as the files of a scan.
#[derive(Deserialize)]
pub struct DriverMetrics {
    #[serde(rename = "executionId")]
    pub query: u64,
    #[serde(rename = "accumUpdates")]
    pub values: Vec<(u64, Option<f64>)>,
}

/// The rest of a task's end, which is read for only a few tasks.
#[derive(Deserialize)]
pub struct TaskTotals<'a> {
    #[serde(rename = "Task Info", borrow)]
    pub task: Totals<'a>,
}

#[derive(Deserialize)]
pub struct Totals<'a> {
    #[serde(rename = "Accumulables", borrow)]
    pub totals: Vec<Accumulable<'a>>,
}

/// A metric's total so far.
#[derive(Deserialize)]
pub struct Accumulable<'a> {
    #[serde(rename = "ID")]
    pub id: u64,
    #[serde(rename = "Value", borrow)]
    value: Option<&'a RawValue>,
}

impl Accumulable<'_> {
    /// Spark writes those of SQL as strings, and a task's usual ones as numbers.
    pub fn sql_value(&self) -> Option<u64> {
        self.value?.get().strip_prefix('"')?.strip_suffix('"')?.parse().ok()
    }
}

#[derive(Deserialize)]
pub struct Profile {
    #[serde(rename = "Resource Profile Id")]
    pub id: u32,
    #[serde(rename = "Task Resource Requests", default)]
    pub needs: BTreeMap<String, Need>,
}

#[derive(Deserialize)]
pub struct Need {
    #[serde(rename = "Amount")]
    pub amount: f64,
}

/// An executor's peaks in one stage.
#[derive(Deserialize)]
pub struct ExecutorPeaks {
    #[serde(rename = "Executor ID")]
    pub id: String,
    #[serde(rename = "Executor Metrics", default)]
    pub peaks: Peaks,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Peaks {
    #[serde(rename = "JVMHeapMemory")]
    pub heap_bytes: Figure,
}

/// An executor's coming or going.
#[derive(Deserialize)]
pub struct ExecutorEvent {
    #[serde(rename = "Executor ID")]
    pub id: String,
    #[serde(rename = "Timestamp", default)]
    pub time: Figure,
    #[serde(rename = "Executor Info")]
    pub info: Option<ExecutorDetails>,
    #[serde(rename = "Removed Reason")]
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub struct ExecutorDetails {
    #[serde(rename = "Total Cores", default)]
    pub cores: Figure,
    #[serde(rename = "Host")]
    pub host: Option<String>,
    #[serde(rename = "Resource Profile Id", default)]
    pub profile: Figure,
    #[serde(rename = "Resources", default)]
    pub resources: BTreeMap<String, Resource>,
}

#[derive(Deserialize)]
pub struct Resource {
    #[serde(default)]
    pub addresses: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct JobStart {
    #[serde(rename = "Job ID")]
    pub id: u32,
    #[serde(rename = "Submission Time", default)]
    pub time: Figure,
    #[serde(rename = "Stage Infos", default)]
    pub stages: Vec<Stage>,
    #[serde(rename = "Stage IDs", default)]
    pub stage_ids: Vec<u32>,
    #[serde(rename = "Properties")]
    pub properties: Option<Properties>,
}

#[derive(Deserialize)]
pub struct JobEnd {
    #[serde(rename = "Job ID")]
    pub id: u32,
    #[serde(rename = "Completion Time", default)]
    pub time: Figure,
    #[serde(rename = "Job Result")]
    pub result: JobResult,
}

#[derive(Deserialize)]
pub struct JobResult {
    #[serde(rename = "Result")]
    pub name: String,
    #[serde(rename = "Exception")]
    pub exception: Option<Exception>,
}

#[derive(Deserialize)]
pub struct Exception {
    #[serde(rename = "Message")]
    pub message: Option<String>,
}

#[derive(Deserialize)]
pub struct StageEvent<'a> {
    #[serde(rename = "Stage Info", borrow)]
    pub stage: StageAttempt<'a>,
}

#[derive(Deserialize)]
pub struct StageAttempt<'a> {
    #[serde(rename = "Stage ID")]
    pub id: u32,
    #[serde(rename = "Number of Tasks", default)]
    pub tasks: Figure,
    #[serde(rename = "Completion Time", default)]
    pub end: Figure,
    #[serde(rename = "Failure Reason")]
    pub failure: Option<IgnoredAny>,
    #[serde(rename = "Resource Profile Id", default)]
    pub profile: Figure,
    /// A list of [`Accumulable`]s.
    #[serde(rename = "Accumulables", borrow)]
    pub totals: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
pub struct Stage {
    #[serde(rename = "Stage ID")]
    pub id: u32,
    #[serde(rename = "Stage Name")]
    pub name: Option<String>,
    #[serde(rename = "Number of Tasks", default)]
    pub tasks: Figure,
    /// The stage's last RDD comes first.
    #[serde(rename = "RDD Info", default)]
    pub rdds: Vec<Rdd>,
    #[serde(rename = "Parent IDs", default)]
    pub parents: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rdd {
    #[serde(rename = "RDD ID")]
    pub id: Figure,
    /// Its class, unless it has been named.
    #[serde(rename = "Name")]
    pub name: Option<String>,
    /// A [`Scope`], as JSON inside a string.
    #[serde(rename = "Scope")]
    pub scope: Option<String>,
    #[serde(rename = "Callsite")]
    pub site: Option<String>,
    #[serde(rename = "Parent IDs")]
    pub parents: Vec<Figure>,
    #[serde(rename = "Storage Level")]
    pub storage: StorageLevel,
    #[serde(rename = "Number of Partitions")]
    pub partitions: Figure,
}

/// The operator that made an RDD.
#[derive(Deserialize)]
pub struct Scope {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StorageLevel {
    #[serde(rename = "Use Disk")]
    pub disk: bool,
    #[serde(rename = "Use Memory")]
    pub memory: bool,
}

/// A task's start or end.
#[derive(Deserialize)]
pub struct TaskEvent<'a> {
    #[serde(rename = "Stage ID")]
    pub stage: u32,
    #[serde(rename = "Stage Attempt ID", default)]
    pub stage_attempt: Figure,
    #[serde(rename = "Task Type", default, borrow)]
    pub kind: Cow<'a, str>,
    #[serde(rename = "Task End Reason", default, borrow)]
    pub reason: EndReason<'a>,
    #[serde(rename = "Task Info", borrow)]
    pub task: Task<'a>,
    #[serde(rename = "Task Metrics")]
    pub metrics: Option<Metrics>,
    #[serde(rename = "Task Executor Metrics")]
    pub peaks: Option<Peaks>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EndReason<'a> {
    #[serde(rename = "Reason", borrow)]
    pub name: Cow<'a, str>,
    #[serde(rename = "Class Name")]
    pub class: Option<String>,
    #[serde(rename = "Description", alias = "Message", alias = "Loss Reason", alias = "Kill Reason")]
    pub message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Task<'a> {
    #[serde(rename = "Task ID")]
    pub id: Figure,
    /// Its place in the stage's attempt. Before Spark 3.3, this is all that is known of its partition.
    #[serde(rename = "Index")]
    pub index: Figure,
    #[serde(rename = "Partition ID")]
    pub partition: Option<i32>,
    #[serde(rename = "Attempt")]
    pub attempt: Figure,
    #[serde(rename = "Launch Time")]
    pub start: Figure,
    #[serde(rename = "Finish Time")]
    pub end: Figure,
    #[serde(rename = "Executor ID", borrow)]
    pub executor: Cow<'a, str>,
    #[serde(rename = "Speculative")]
    pub is_speculative: bool,
    #[serde(rename = "Host", borrow)]
    pub host: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metrics {
    #[serde(rename = "Executor Run Time")]
    pub run_millis: Figure,
    #[serde(rename = "JVM GC Time")]
    pub gc_millis: Figure,
    #[serde(rename = "Peak Execution Memory")]
    pub peak_bytes: Figure,
    #[serde(rename = "Disk Bytes Spilled")]
    pub spilled_bytes: Figure,
    #[serde(rename = "Shuffle Read Metrics")]
    pub fetched: ShuffleRead,
    #[serde(rename = "Shuffle Write Metrics")]
    pub written: ShuffleWrite,
    #[serde(rename = "Input Metrics")]
    pub input: Input,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ShuffleRead {
    #[serde(rename = "Remote Bytes Read")]
    pub remote_bytes: Figure,
    #[serde(rename = "Local Bytes Read")]
    pub local_bytes: Figure,
    #[serde(rename = "Total Records Read")]
    pub records: Figure,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ShuffleWrite {
    #[serde(rename = "Shuffle Bytes Written")]
    pub bytes: Figure,
    #[serde(rename = "Shuffle Records Written")]
    pub records: Figure,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    #[serde(rename = "Bytes Read")]
    pub bytes: Figure,
    #[serde(rename = "Records Read")]
    pub records: Figure,
}
