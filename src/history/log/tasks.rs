//! A task in a log, as a record; and the core that it ran on, which a log does not say.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::time::Duration;

use super::schema::{EndReason, Metrics, TaskEvent};
use crate::history::text::{error_message, label};
use crate::history::{Executor, History, Measures, TaskInfo, TaskStatus};

pub fn describe(event: &TaskEvent, executor: usize, time: Range<Duration>) -> TaskInfo {
    let (task, unmeasured) = (&event.task, Metrics::default());
    let metrics = event.metrics.as_ref().unwrap_or(&unmeasured);
    let Metrics { fetched, written, input, .. } = metrics;
    TaskInfo {
        stage: event.stage as usize,
        partition: task.partition.and_then(|id| usize::try_from(id).ok()).unwrap_or(task.index.count()),
        stage_attempt: event.stage_attempt.count(),
        attempt: task.attempt.count(),
        status: match &*event.reason.name {
            "Success" => TaskStatus::Succeeded,
            "FetchFailed" => TaskStatus::FetchFailed,
            "TaskKilled" | "TaskCommitDenied" => TaskStatus::Killed,
            _ => TaskStatus::Failed,
        },
        executor,
        start: time.start,
        elapsed: time.end.saturating_sub(time.start),
        shuffle_records: written.records.0,
        shuffle_bytes: written.bytes.0,
        is_speculative: task.is_speculative,
        measures: Measures {
            run_millis: metrics.run_millis.small(),
            gc_millis: metrics.gc_millis.small(),
            read_records: fetched.records.0 + input.records.0,
            read_bytes: fetched.remote_bytes.0 + fetched.local_bytes.0 + input.bytes.0,
            spilled_bytes: metrics.spilled_bytes.0,
        },
        ..TaskInfo::default()
    }
}

/// A task tells of its executor's memory, and of the host of one whose start is not in the log.
pub fn learn_of_executor(event: &TaskEvent, executor: &mut Executor) {
    if executor.host.is_none() && !event.task.host.is_empty() {
        executor.host = Some(label(&event.task.host));
    }
    let (heap, own) =
        (event.peaks.as_ref().map(|it| it.heap_bytes.0), event.metrics.as_ref().map(|it| it.peak_bytes.0));
    executor.peak_heap_bytes = executor.peak_heap_bytes.max(heap.unwrap_or(0));
    executor.peak_task_bytes = executor.peak_task_bytes.max(own.unwrap_or(0));
}

/// Why a task did not succeed.
pub fn error(reason: &EndReason) -> Option<String> {
    if reason.name == "Success" {
        return None;
    }
    let kind = reason.class.as_deref().unwrap_or(&reason.name);
    let message = error_message(reason.message.as_deref().unwrap_or(""));
    Some(label(&if message.is_empty() { kind.into() } else { format!("{kind}: {message}") }))
}

/// Gives each task a `worker`: the core of its executor that has been free the longest.
///
/// An executor whose start is not in the log is taken to have had as many cores as it was seen to use.
pub fn place_on_cores(history: &mut History) {
    for executor in history.executors.iter_mut().filter(|executor| executor.cores > 0) {
        executor.lanes = executor.slots(executor.cores_per_task);
    }
    let mut tasks: Vec<&mut TaskInfo> = Vec::new();
    for stage in history.jobs.values_mut().flat_map(|job| &mut job.stages) {
        for task in &mut stage.tasks {
            let executor = &mut history.executors[task.executor];
            if executor.cores > 0 {
                executor.lanes = executor.lanes.max(executor.slots(stage.cores_per_task));
            }
            tasks.push(task);
        }
    }
    tasks.sort_by_key(|task| task.start);
    // For each executor, when each of its cores is free.
    let mut free_at: Vec<BinaryHeap<Reverse<(Duration, usize)>>> = vec![BinaryHeap::new(); history.executors.len()];
    for task in tasks {
        let (cores, known) = (&mut free_at[task.executor], history.executors[task.executor].lanes);
        // The driver notes a task's end a moment after it has launched the next, so a few seem to overlap.
        let is_full = known > 0 && cores.len() >= known;
        let reuses = is_full || cores.peek().is_some_and(|Reverse((free, _))| *free <= task.start);
        task.worker = if reuses { cores.pop().map_or(0, |Reverse((_, core))| core) } else { cores.len() };
        cores.push(Reverse((task.end(), task.worker)));
    }
    for (executor, cores) in history.executors.iter_mut().zip(free_at).filter(|(executor, _)| executor.cores == 0) {
        executor.lanes = cores.len();
        executor.cores = ((cores.len() as f64 * executor.cores_per_task).ceil() as usize).min(1 << 20);
    }
}
