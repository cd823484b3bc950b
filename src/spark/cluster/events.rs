//! What Spark's listener says, as the history's events.

use std::time::Duration;

use super::messages::{self, Stage, StageRdd, Task};
use crate::driver::{Driver, describe_rdd, why_shuffled};
use crate::history::{
    Event, Executor, History, JobInfo, Kept, Measures, RddInfo, ShuffleInfo, StageInfo, TaskInfo, TaskStatus,
};
use crate::lineage::Lineage;

/// The driver notes a task's end a moment after it has launched the next.
const OVERLAP: Duration = Duration::from_millis(20);

pub const LOOKING: &str = "looks at the rows";

/// Why an operator that is no action ran a job.
fn reason(operator: &str) -> Option<&'static str> {
    match operator {
        "sortBy" | "sortByKey" | "RangePartitioner" => Some("samples keys for the sort's ranges"),
        "zipWithIndex" => Some("counts rows, to know where each partition starts"),
        "parquet" => Some("reads the files' columns"),
        "partitions" | "describe" | "advise" => Some(LOOKING),
        _ => None,
    }
}

pub fn start_job(driver: &mut Driver, job: JobInfo, stages: &[Stage]) {
    driver.state.scheduler.skip_past(job.id, stages.iter().map(|stage| stage.id).max());
    let described = stages.iter().map(|stage| describe(stage, stages, &driver.lineage)).collect();
    driver.state.history.hear(Event::JobStarted(JobInfo { reason: reason(&job.action), ..job }, described));
}

/// An action may make RDDs of its own, which the lineage lacks.
fn describe(stage: &Stage, all: &[Stage], lineage: &Lineage) -> StageInfo {
    let mention = |rdd: &StageRdd| match lineage.has_rdd(rdd.id) {
        true => lineage.mention(rdd.id),
        false => format!("RDD {} ({})", rdd.id, rdd.operator),
    };
    let last = stage.rdds.iter().find(|rdd| rdd.id == stage.last).map_or(String::new(), mention);
    let later = all.iter().filter(|other| other.parents.contains(&stage.id)).flat_map(|other| &other.rdds);
    // One RDD may be shuffled for several readers, and only the lineage tells which shuffle is whose.
    let child = stage.shuffle.filter(|id| lineage.has_shuffle(*id)).map(|id| lineage.shuffle(id).child);
    let reader = later.clone().rfind(|rdd| child.map_or(rdd.parents.contains(&stage.last), |child| rdd.id == child));
    let shuffle = stage.shuffle.map(|id| {
        let reader = reader.map_or(stage.last, |reader| reader.id);
        let cache = later.filter(|rdd| rdd.is_cached && rdd.id >= reader).min_by_key(|rdd| rdd.id);
        ShuffleInfo { id, reader, existing: None, needless_as: cache.map(|rdd| format!("{} is cached", mention(rdd))) }
    });
    let boundary = match (stage.shuffle, reader) {
        (Some(id), Some(reader)) if lineage.has_shuffle(id) => {
            format!("{}: {}", reader.operator, why_shuffled(lineage, id))
        }
        (_, Some(reader)) => format!("{}: it shuffles {last}", reader.operator),
        (_, None) => format!("the job's result, {last}"),
    };
    let describe = |rdd: &StageRdd| {
        let known = if lineage.has_rdd(rdd.id) { describe_rdd(lineage, rdd.id) } else { RddInfo::default() };
        let is_here = |parent: &usize| stage.rdds.binary_search_by_key(parent, |rdd| rdd.id).is_ok();
        RddInfo {
            id: rdd.id,
            operator: rdd.operator.clone().into(),
            partitions: rdd.partitions,
            parents: rdd.parents.iter().copied().filter(is_here).collect(),
            kept: rdd.is_cached.then_some(Kept::Cached),
            ..known
        }
    };
    let mut parents = stage.parents.clone();
    parents.sort_unstable();
    let rdds = stage.rdds.iter().map(describe).collect();
    StageInfo {
        id: stage.id,
        shuffle,
        parents,
        partitions: stage.partitions,
        rdds,
        rdd: stage.last,
        site: None,
        boundary,
    }
}

/// For each of the history's executors, when each of its cores was last busy. Spark does not say which ran a task.
#[derive(Default)]
pub struct Cores(Vec<Vec<Duration>>);

impl Cores {
    pub fn add_executor(&mut self, history: &mut History, name: String, cores: usize, added: Duration) -> usize {
        self.0.push(vec![Duration::ZERO; cores.max(1)]);
        history.executors.push(Executor {
            name,
            cores,
            added,
            cores_per_task: 1.0,
            lanes: cores,
            ..Executor::default()
        });
        self.0.len() - 1
    }

    pub fn end_task(&mut self, history: &mut History, task: Task) {
        let (start, end) = (Duration::from_millis(task.start), Duration::from_millis(task.end));
        let known = history.executors.iter().rposition(|executor| executor.name == task.executor);
        let executor = known.unwrap_or_else(|| self.add_executor(history, task.executor, 1, start));
        let busy_until = &mut self.0[executor];
        let cores = 0..busy_until.len();
        let free = cores.clone().rev().filter(|core| busy_until[*core] <= start + OVERLAP);
        let worker =
            free.max_by_key(|core| busy_until[*core]).or(cores.min_by_key(|core| busy_until[*core])).unwrap_or(0);
        busy_until[worker] = end;
        let small = |millis: u64| u32::try_from(millis).unwrap_or(u32::MAX);
        let info = TaskInfo {
            stage: task.stage,
            partition: task.partition,
            stage_attempt: task.stage_attempt,
            attempt: task.attempt,
            status: match task.status {
                messages::TaskStatus::Succeeded => TaskStatus::Succeeded,
                messages::TaskStatus::FetchFailed => TaskStatus::FetchFailed,
                messages::TaskStatus::Failed => TaskStatus::Failed,
                messages::TaskStatus::Killed => TaskStatus::Killed,
            },
            executor,
            worker,
            start,
            elapsed: end.saturating_sub(start),
            shuffle_records: task.records,
            shuffle_bytes: task.bytes,
            is_speculative: task.is_speculative,
            error: task.error.map(|error| history.note_error(error)),
            measures: Measures {
                run_millis: small(task.run_millis),
                gc_millis: small(task.gc_millis),
                read_records: task.read_records,
                read_bytes: task.read_bytes,
                spilled_bytes: task.spilled_bytes,
            },
            ..TaskInfo::default()
        };
        history.hear(Event::TaskEnded(info));
    }
}
