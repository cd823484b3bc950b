//! `:executors`: each executor in a log, and how it was used.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::runs::open_application;
use crate::data::text::duration;
use crate::diagnostic::Result;
use crate::history::{Application, Executor, millis};
use crate::interpreter::{Arguments, Context};
use crate::output::{CellFormat, Col, Report};

#[derive(Clone, Default)]
struct Load {
    tasks: usize,
    failed: usize,
    core_seconds: f64,
    gc_millis: u64,
}

pub fn executors(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    Ok(executors_report(open_application(context, arguments, ":storage shows what the shell's own executors hold")?))
}

pub fn executors_report(application: &Application) -> Report {
    let history = &application.history;
    let mut loads = vec![Load::default(); history.executors.len()];
    for stage in history.jobs().flat_map(|job| &job.stages) {
        for task in &stage.tasks {
            let load = &mut loads[task.executor];
            load.tasks += 1;
            load.failed += usize::from(task.status.is_failure());
            load.core_seconds += task.elapsed.as_secs_f64() * stage.cores_per_task;
            load.gc_millis += u64::from(task.measures.gc_millis);
        }
    }
    let listed: Vec<Json> =
        history.executors.iter().zip(&loads).map(|(it, load)| describe(application, it, load)).collect();
    let mut report = Report::new("executors", listed.clone());
    if listed.is_empty() {
        return report.text("The log has no executors.");
    }
    // Spark samples the heap only with a heartbeat, so a short run has no figure for it.
    let has_heap = history.executors.iter().any(|executor| executor.peak_heap_bytes > 0);
    let columns = [
        Col::plain("id"),
        Col::plain("host"),
        Col::plain("life"),
        Col::plain("cores"),
        Col::new("percent", "busy", CellFormat::Plain),
        Col::new("gcMillis", "GC", CellFormat::Millis),
        match has_heap {
            true => Col::new("peakMemoryBytes", "peak heap", CellFormat::Bytes),
            false => Col::new("peakTaskMemoryBytes", "task peak", CellFormat::Bytes),
        },
    ];
    let ends = listed.iter().filter(|it| !it["removed"].is_null()).cloned().collect();
    report = report.table(&columns, listed.into_iter().map(for_people).collect());
    report.table(&[Col::plain("id"), Col::new("reason", "why it left", CellFormat::Plain)], ends)
}

/// Its times are milliseconds from the application's start.
fn describe(application: &Application, executor: &Executor, load: &Load) -> Json {
    let since = |time: Duration| millis(time.saturating_sub(application.start));
    let seconds = executor.removed.unwrap_or(application.end).saturating_sub(executor.added).as_secs_f64();
    let known = |bytes: u64| (bytes > 0).then_some(bytes);
    json!({
        "id": executor.name, "host": executor.host, "cores": executor.cores, "added": since(executor.added),
        "removed": executor.removed.map(since), "seconds": seconds, "tasks": load.tasks, "failedTasks": load.failed,
        "busy": (load.core_seconds / (seconds * executor.cores as f64).max(1e-9)).min(1.0), "gcMillis": load.gc_millis,
        "peakMemoryBytes": known(executor.peak_heap_bytes), "peakTaskMemoryBytes": known(executor.peak_task_bytes),
        "reason": executor.reason,
    })
}

fn for_people(mut row: Json) -> Json {
    let number = |key: &str| row[key].as_f64().unwrap_or(0.0);
    let life = format!("{}\nfrom {}", duration(1000.0 * number("seconds")), duration(number("added")));
    let percent = format!("{:.0}%", 100.0 * number("busy"));
    (row["life"], row["percent"]) = (life.replace(' ', "\u{a0}").into(), percent.into());
    row
}
