//! `:timeline`: a run's tasks as data for a picture.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::data::text::{counted, duration};
use crate::history::{Run, StageRecord, TaskInfo, millis};
use crate::output::executor_json;
use crate::pictures::{Lane, Layer, Load, Picture, TaskBar, Timeline};

/// Past these, tasks are not drawn one by one.
const MAX_LANES: usize = 32;
const MAX_BARS: usize = 2000;
const MAX_STAGES: usize = 40;
/// JSON lists no more tasks than this: the longest.
const MAX_LISTED: usize = 10_000;

pub fn timeline_of(run: &Run) -> Picture {
    let (span, tasks) = (run.span(), run.tasks().count());
    let end = millis(span.end - span.start).max(0.001);
    let what = match &run.jobs[..] {
        [job] => format!("job {} ({})", job.info.id, job.info.site.as_deref().unwrap_or(&job.info.action)),
        jobs => counted(jobs.len(), "job"),
    };
    let title = format!("{what}: {} in {}", counted(tasks, "task"), duration(end));
    match (tasks <= MAX_BARS && run.stages().len() <= MAX_STAGES).then(|| lanes(run)) {
        Some(lanes) if lanes.len() <= MAX_LANES => Picture::Timeline(bars(run, lanes, title, end)),
        _ => Picture::Load(load(run, title, end)),
    }
}

/// An executor and one of its cores. The local engine's workers serve all of its executors.
type LaneId = (usize, usize);

fn lane_of(run: &Run, task: &TaskInfo) -> LaneId {
    (if run.history.is_of_spark() { task.executor } else { 0 }, task.worker)
}

fn lanes(run: &Run) -> BTreeMap<LaneId, Lane> {
    let span = run.span();
    let mut ids: BTreeSet<LaneId> = run.tasks().map(|task| lane_of(run, task)).collect();
    let always = 0.0..f64::INFINITY;
    if !run.history.is_of_spark() {
        let lane = |worker: usize| ((0, worker), Lane { label: format!("worker {worker}"), present: always.clone() });
        return (0..ids.last().map_or(0, |last| last.1 + 1)).map(lane).collect();
    }
    let executors = &run.history.executors;
    // Idle cores are part of the picture.
    for (at, executor) in executors.iter().enumerate() {
        if executor.added < span.end && executor.removed.is_none_or(|removed| removed > span.start) {
            ids.extend((0..executor.lanes.min(MAX_LANES + 1)).map(|core| (at, core)));
        }
    }
    let since = |time: Duration| millis(time.saturating_sub(span.start));
    let lane = |(at, core): LaneId| {
        let executor = &executors[at];
        let label =
            if executors.len() == 1 { format!("core {core}") } else { format!("executor {}/{core}", executor.name) };
        ((at, core), Lane { label, present: since(executor.added)..executor.removed.map_or(always.end, since) })
    };
    ids.into_iter().map(lane).collect()
}

/// In milliseconds from `origin`.
fn times(task: &TaskInfo, origin: Duration) -> Range<f64> {
    millis(task.start.saturating_sub(origin))..millis(task.end().saturating_sub(origin))
}

fn is_retry(task: &TaskInfo) -> bool {
    task.attempt > 0 || task.stage_attempt > 0
}

fn bars(run: &Run, lanes: BTreeMap<LaneId, Lane>, title: String, end: f64) -> Timeline {
    let origin = run.span().start;
    let bar = |task: &TaskInfo| TaskBar {
        lane: lanes.range(..lane_of(run, task)).count(),
        stage: task.stage,
        partition: task.partition,
        start: times(task, origin).start,
        end: times(task, origin).end,
        has_failed: task.status.is_failure(),
        is_retry: is_retry(task),
    };
    let mut tasks: Vec<TaskBar> = run.tasks().map(bar).collect();
    tasks.sort_by(|a, b| a.start.total_cmp(&b.start));
    let stages = run.stages().iter().map(|ran| (ran.stage.info.id, ran.stage.name())).collect();
    Timeline { title, end, lanes: lanes.into_values().collect(), stages, tasks }
}

fn load(run: &Run, title: String, end: f64) -> Load {
    let (origin, slice) = (run.span().start, end / Load::SLICES as f64);
    let slice_at = |time: f64| ((time / slice) as usize).min(Load::SLICES - 1);
    let mut by_site: BTreeMap<String, Vec<&StageRecord>> = BTreeMap::new();
    run.stages().iter().for_each(|ran| by_site.entry(ran.stage.name()).or_default().push(ran.stage));
    let mut sites = Vec::from_iter(by_site);
    let worked = |stage: &&StageRecord| stage.tasks.iter().map(|task| task.elapsed).sum::<Duration>();
    sites.sort_by_cached_key(|(_, stages)| std::cmp::Reverse(stages.iter().map(worked).sum::<Duration>()));
    let others: Vec<_> = sites.drain(Load::COLORED.min(sites.len())..).flat_map(|(_, stages)| stages).collect();
    sites.sort_by_key(|(_, stages)| stages[0].info.id);
    if !others.is_empty() {
        sites.push(("elsewhere".into(), others));
    }
    let mut has_failures = vec![false; Load::SLICES];
    let layer = |(site, stages): (String, Vec<&StageRecord>)| {
        let mut running = vec![0.0; Load::SLICES];
        for task in stages.iter().flat_map(|stage| &stage.tasks) {
            let Range { start, end } = times(task, origin);
            for (at, tasks) in running.iter_mut().enumerate().take(slice_at(end) + 1).skip(slice_at(start)) {
                *tasks += ((end / slice).min(at as f64 + 1.0) - (start / slice).max(at as f64)).max(0.0);
            }
            has_failures[slice_at(end)] |= task.status.is_failure();
        }
        let which =
            if let [only] = stages[..] { format!("stage {}", only.info.id) } else { counted(stages.len(), "stage") };
        Layer { label: format!("{which} {site}"), running }
    };
    let layers = sites.into_iter().map(layer).collect();
    let edge = |at: usize| origin + Duration::from_secs_f64(at as f64 * slice / 1000.0);
    let room = (0..Load::SLICES).map(|at| run.slots.mean(&(edge(at)..edge(at + 1)))).collect();
    Load { title, end, layers, room, has_failures }
}

pub fn timeline_json(run: &Run) -> Json {
    let (origin, mut tasks): (Duration, Vec<&TaskInfo>) = (run.span().start, run.tasks().collect());
    let left_out = tasks.len().saturating_sub(MAX_LISTED);
    if left_out > 0 {
        tasks.select_nth_unstable_by_key(MAX_LISTED, |task| std::cmp::Reverse(task.elapsed));
        tasks.truncate(MAX_LISTED);
    }
    tasks.sort_by_key(|task| task.start);
    let describe = |task: &TaskInfo| {
        let Range { start, end } = times(task, origin);
        json!({
            "worker": task.worker, "stage": task.stage, "partition": task.partition, "start": start, "end": end,
            "failed": task.status.is_failure(), "retry": is_retry(task), "executor": executor_json(run.history, task),
        })
    };
    let job = if let [only] = run.jobs[..] { Some(only.info.id) } else { None };
    let mut json = json!({"job": job, "leftOut": left_out});
    json["tasks"] = tasks.into_iter().map(describe).collect();
    json
}
