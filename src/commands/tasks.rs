//! `:tasks`: one stage's tasks, and how they are spread.

use std::cmp::Reverse;

use serde_json::{Value as Json, json};

use super::runs::whole_run;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result};
use crate::history::{History, JobRecord, StageRecord, TaskInfo, TaskStatus, millis};
use crate::interpreter::{Arguments, Context};
use crate::output::{CellFormat, Col, Report, executor_json};

/// A straggler takes this many times the median, as for Spark's speculation, and this long at least.
const STRAGGLER_FACTOR: f64 = 3.0;
const STRAGGLER_MILLIS: f64 = 20.0;
/// Of a log's larger stage, only the failures and the longest tasks are listed: so many in JSON, and in the table.
const MAX_LISTED: usize = 10_000;
const MAX_SHOWN: usize = 20;

/// With no stage named: the latest that ran a task, or a log's longest.
pub fn tasks(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let history = context.driver.history();
    let usual = || match history.is_of_a_log {
        true => whole_run(context)
            .longest_stages()
            .first()
            .map(|longest| longest.ran.stage)
            .or(history.latest()?.stages.last()),
        false => history.jobs().rev().find_map(|job| job.stages.iter().rfind(|stage| !stage.tasks.is_empty())),
    };
    let Some(id) = arguments.count(0)?.or_else(|| Some(usual()?.info.id)) else {
        return Err(Diagnostic::error("no task has run yet").at(arguments.span, "here").help(":submit runs an RDD"));
    };
    let Some((job, stage)) = history.stage(id) else {
        let error = Diagnostic::error(format!("no job has had a stage {id}")).at(arguments.span, "here");
        return Err(error.help(":jobs shows the stages of each job"));
    };
    Ok(tasks_report(history, job, stage))
}

/// The least, the quartiles and the greatest of the tasks that succeeded; or nothing, if none did.
fn quantiles(stage: &StageRecord, measure: impl Fn(&TaskInfo) -> u64) -> Vec<u64> {
    let mut values: Vec<u64> = stage.successes().map(measure).collect();
    values.sort_unstable();
    let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
    (0..=4).map(|quarter| values[(last * quarter).div_ceil(4).min(values.len() * quarter / 4)]).collect()
}

fn summary(history: &History, stage: &StageRecord) -> Vec<Json> {
    let times = quantiles(stage, |task| task.elapsed.as_micros() as u64);
    let row = |(name, micros): (&str, &u64)| json!({"quantile": name, "millis": *micros as f64 / 1000.0});
    let mut rows: Vec<Json> = ["min", "25%", "median", "75%", "max"].into_iter().zip(&times).map(row).collect();
    let mut add = |key: &str, measure: fn(&TaskInfo) -> u64| {
        rows.iter_mut().zip(quantiles(stage, measure)).for_each(|(row, value)| row[key] = value.into());
    };
    if history.is_of_spark() {
        add("readRecords", |task| task.measures.read_records);
        add("readBytes", |task| task.measures.read_bytes);
        add("shuffleBytes", |task| task.shuffle_bytes);
        add("spilledBytes", |task| task.measures.spilled_bytes);
        add("gcMillis", |task| task.measures.gc_millis.into());
    } else {
        add("rows", |task| task.rows.unwrap_or(0) as u64);
    }
    rows
}

/// At most `most` tasks: up to half of them failures, and then the longest.
fn notable(stage: &StageRecord, most: usize) -> Vec<&TaskInfo> {
    if stage.tasks.len() <= most {
        return stage.tasks.iter().collect();
    }
    let mut failures = 0;
    let (mut chosen, mut others): (Vec<&TaskInfo>, Vec<&TaskInfo>) = stage.tasks.iter().partition(|task| {
        failures += usize::from(task.status.is_failure());
        task.status.is_failure() && failures <= most / 2
    });
    others.select_nth_unstable_by_key(most - chosen.len(), |task| Reverse(task.elapsed));
    others.truncate(most - chosen.len());
    others.sort_by_key(|task| (Reverse(task.elapsed), task.partition));
    chosen.extend(others);
    chosen
}

pub fn tasks_report(history: &History, job: &JobRecord, stage: &StageRecord) -> Report {
    let (id, summary) = (stage.info.id, summary(history, stage));
    let median = summary.get(2).and_then(|row| row["millis"].as_f64());
    let is_straggler = |task: &TaskInfo| {
        median.is_some_and(|median| millis(task.elapsed) > (STRAGGLER_FACTOR * median).max(STRAGGLER_MILLIS))
    };
    let listed = |most: usize| -> Vec<Json> {
        let tasks = notable(stage, if history.is_of_spark() { most } else { usize::MAX });
        tasks.into_iter().map(|task| task_json(history, task, is_straggler(task))).collect()
    };
    let stragglers: Vec<_> = stage.tasks.iter().filter(|task| is_straggler(task)).map(|task| task.partition).collect();
    let (tasks, shown) = (listed(MAX_LISTED), listed(MAX_SHOWN));
    let mut json = json!({
        "stage": id, "job": job.info.id, "attempts": stage.attempts, "tasks": null, "quantiles": summary,
        "stragglers": stragglers[..stragglers.len().min(tasks.len())], "leftOut": stage.tasks.len() - tasks.len(),
    });
    json["tasks"] = tasks.into();
    let mut report = Report::new("tasks", json);
    if shown.is_empty() {
        let why = job.skip(stage).unwrap_or("it was cancelled".into());
        return report.text(format!("Stage {id} of job {} ran no tasks; {why}.", job.info.id));
    }
    report = report.text(format!(
        "Stage {id} of job {}{}: {} in {}, {}.{}",
        job.info.id,
        stage.info.site.as_ref().map_or(String::new(), |_| format!(", {}", stage.name())),
        counted(stage.tasks.len(), "task"),
        counted(stage.attempts, "stage attempt"),
        counted(stragglers.len(), "straggler"),
        if shown.len() < stage.tasks.len() { " These failed or took longest:" } else { "" }
    ));
    report = report.table(&task_columns(stage), shown).table(&SUMMARY_COLUMNS, summary);
    let errors = history.errors_of(stage.tasks.iter());
    let error = |(error, count): &(&str, usize)| json!({"tasks": count, "error": error});
    report.table(&["tasks", "error"].map(Col::plain), errors.iter().take(5).map(error).collect())
}

fn task_columns(stage: &StageRecord) -> [Col; 9] {
    // With a column for spills, only short titles fit in 80 characters.
    let spills = stage.tasks.iter().any(|task| task.measures.spilled_bytes > 0);
    [
        Col::new("partition", if spills { "part" } else { "partition" }, CellFormat::Plain),
        Col::new("try", if spills { "try" } else { "attempt" }, CellFormat::Plain),
        Col::plain("executor"),
        Col::plain("rows"),
        Col::new("readRecords", "read", CellFormat::Plain).unless_zero(),
        Col::new("shuffleRecords", "shuffled", CellFormat::Plain),
        Col::new("spilledBytes", "spilled", CellFormat::Bytes).unless_zero(),
        Col::new("millis", "time", CellFormat::Millis),
        Col::new("note", "status", CellFormat::Plain),
    ]
}

const SUMMARY_COLUMNS: [Col; 8] = [
    Col::plain("quantile"),
    Col::new("millis", "time", CellFormat::Millis),
    Col::plain("rows"),
    Col::new("gcMillis", "GC", CellFormat::Millis).unless_zero(),
    Col::new("readRecords", "records", CellFormat::Plain).unless_zero(),
    Col::new("readBytes", "read", CellFormat::Bytes).unless_zero(),
    Col::new("shuffleBytes", "shuffled", CellFormat::Bytes).unless_zero(),
    Col::new("spilledBytes", "spilled", CellFormat::Bytes).unless_zero(),
];

fn task_json(history: &History, task: &TaskInfo, is_straggler: bool) -> Json {
    let is_plain_straggler = is_straggler && task.status == TaskStatus::Succeeded;
    let mut json = json!({
        "partition": task.partition, "stageAttempt": task.stage_attempt, "attempt": task.attempt,
        "executor": executor_json(history, task), "status": task.status.name(), "straggler": is_straggler,
        "rows": task.rows, "shuffleRecords": task.shuffle_records, "millis": millis(task.elapsed),
        "try": format!("{}.{}{}", task.stage_attempt, task.attempt, if task.is_speculative { " copy" } else { "" }),
        "note": if is_plain_straggler { "straggler" } else { task.status.name() },
    });
    if history.is_of_spark() {
        json["speculative"] = task.is_speculative.into();
        json["readRecords"] = task.measures.read_records.into();
        json["readBytes"] = task.measures.read_bytes.into();
        json["spilledBytes"] = task.measures.spilled_bytes.into();
        json["gcMillis"] = task.measures.gc_millis.into();
        json["error"] = history.error(task).into();
    }
    json
}
