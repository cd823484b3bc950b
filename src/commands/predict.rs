//! `:predict`: the recorded jobs on other numbers of cores.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::runs::whole_run;
use crate::data::text::{counted, duration};
use crate::diagnostic::{Diagnostic, Result};
use crate::history::{CriticalPath, LITTLE, Replay, Run, StageRecord, Status, millis};
use crate::interpreter::{Arguments, Context};
use crate::output::{CellFormat, Col, Report};

const MAX_CORES: usize = 1 << 24;
/// Of a longer critical path, people are shown the longest stages.
const MAX_PATH_SHOWN: usize = 6;

pub fn predict(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let run = whole_run(context);
    if run.tasks().next().is_none() {
        let error = Diagnostic::error("there are no tasks to replay").at(arguments.span, "here");
        let help = if run.history.is_of_a_log { "this log has none" } else { "run a job, or :open an event log" };
        return Err(error.help(help));
    }
    let replay = Replay::new(&run);
    let least = replay.least_cores();
    let mut sizes = Vec::new();
    while let Some(cores) = arguments.count(sizes.len())? {
        if !(least..=MAX_CORES).contains(&cores) {
            let error = Diagnostic::error(format!("cannot predict for {}", counted(cores, "core")));
            return Err(error.at(arguments.span, "here").help(format!("give numbers from {least} to {MAX_CORES}")));
        }
        sizes.push(cores);
    }
    Ok(prediction(&run, &replay, sizes))
}

/// With no `sizes`, those around the run's own.
pub fn prediction(run: &Run, replay: &Replay, mut sizes: Vec<usize>) -> Report {
    let (own, least) = (run.cores.peak(), replay.least_cores());
    let mut known: BTreeMap<usize, Duration> = BTreeMap::new();
    let mut time = |cores: usize| *known.entry(cores).or_insert_with(|| replay.time(cores));
    let path = replay.critical_path();
    let enough = replay.enough_cores(&path, &mut time);
    if sizes.is_empty() {
        let around = [own / 4, own / 2, own, own.saturating_mul(2), own.saturating_mul(4), enough];
        sizes = BTreeSet::from(around.map(|cores| cores.max(least))).into_iter().collect();
    }
    let size = |cores: &usize| {
        let seconds = time(*cores).as_secs_f64();
        json!({"cores": cores, "seconds": seconds, "coreHours": *cores as f64 * seconds / 3600.0})
    };
    let predicted: Vec<Json> = sizes.iter().map(size).collect();
    let row = |size: &Json| {
        let (seconds, hours) = (size["seconds"].as_f64(), size["coreHours"].as_f64().unwrap_or(0.0));
        let decimals = (2.0 - hours.log10().floor()).clamp(0.0, 9.0) as usize;
        json!({"cores": size["cores"], "millis": seconds.map(|seconds| 1000.0 * seconds), "hours": format!("{hours:.decimals$}")})
    };
    let columns = [
        Col::plain("cores"),
        Col::new("millis", "time", CellFormat::Millis),
        Col::new("millis", "", CellFormat::Bar),
        Col::new("hours", "core-hours", CellFormat::Plain),
    ];
    let rows = predicted.iter().map(row).collect();
    let mut report = Report::new("predict", predicted);
    report.json["enoughCores"] = enough.into();
    let stages: Json = path.stages.iter().map(|(stage, _)| stage.info.id).collect();
    report.json["criticalPath"] = json!({"seconds": path.total.as_secs_f64(), "stages": stages});
    let wait = wait_for_executors(run);
    let assumed = assumptions(run, wait);
    report.json["assumes"] = assumed.as_str().into();
    let recorded = format!("It took {} on {}.", duration(1000.0 * run.seconds()), cores_had(run));
    let knee = format!("Past {}, twice as many would save under {}%.", counted(enough, "core"), 100.0 * LITTLE);
    with_path(report.table(&columns, rows).text(format!("{recorded} {knee}")), &path, wait).text(assumed)
}

fn cores_had(run: &Run) -> String {
    let (most, mean) = (run.cores.peak(), run.cores.mean(&run.span()));
    if mean < 0.95 * most as f64 { format!("up to {most} cores, {mean:.1} on average") } else { counted(most, "core") }
}

/// In seconds, if it is long enough to mention.
fn wait_for_executors(run: &Run) -> Option<f64> {
    let seconds: f64 = run.waits_for_executors().iter().map(|wait| wait.seconds).sum();
    (seconds >= 1.0).then_some(seconds)
}

fn with_path(report: Report, path: &CriticalPath, wait: Option<f64>) -> Report {
    let in_tasks: Duration = path.stages.iter().map(|(_, longest)| *longest).sum();
    let mut shown: Vec<usize> = (0..path.stages.len()).collect();
    shown.sort_by_key(|at| std::cmp::Reverse(path.stages[*at].1));
    shown.truncate(MAX_PATH_SHOWN);
    shown.sort_unstable();
    let stages = match path.stages.len() {
        1 => "one stage".into(),
        count => format!("each of {count} stages"),
    };
    let elsewhere = if wait.is_some() { "in the driver or waiting for executors" } else { "in the driver" };
    let text = format!(
        "No size beats {}. That is the critical path: {} {elsewhere}, and the longest task of {stages}{}.",
        duration(millis(path.total)),
        duration(millis(path.total.saturating_sub(in_tasks))),
        if shown.len() < path.stages.len() { ", chiefly these" } else { "" }
    );
    let row = |(stage, longest): (&StageRecord, Duration)| json!({"stage": stage.info.id, "name": stage.name(), "millis": millis(longest)});
    let columns = [Col::plain("stage"), Col::plain("name"), Col::new("millis", "longest task", CellFormat::Millis)];
    report.text(text).table(&columns, shown.into_iter().map(|at| row(path.stages[at])).collect())
}

fn assumptions(run: &Run, wait: Option<f64>) -> String {
    let mut text = String::from(
        "This assumes that each task takes as long as it did, that partitions and the driver's time stay the same, \
         that all cores are there from the start, and that earlier jobs go first.",
    );
    if let Some(seconds) = wait {
        text += &format!(" But jobs waited {} with no executor at all, and that is kept.", duration(1000.0 * seconds));
    }
    if run.jobs.iter().flat_map(|job| &job.stages).any(|stage| stage.attempts > 0 && stage.info.parents.len() > 1) {
        text += " A join's sides keep their order, though Spark may start either first.";
    }
    if run.jobs.iter().any(|job| job.status == Status::Running) {
        text += " It covers only what had run when the log ends.";
    }
    if run.jobs.iter().any(|job| job.status == Status::Failed) {
        text += " Of a job that failed, it covers only what ran.";
    }
    if !run.history.is_of_spark() {
        text += " Here, idle threads help a long task, which Spark's would not.";
    }
    text
}
