//! The summary of an application whose log has been opened.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::report::{CellFormat, Col, Report};
use crate::data::text::{counted, duration, large_byte_size};
use crate::history::{Application, Executor, Run, Status, Worked, millis};

const LONGEST_STAGES: usize = 5;
/// No more reasons for the removal of executors are shown.
const MAX_REASONS: usize = 3;

pub fn application_report(application: &Application, run: &Run) -> Report {
    let stages = run.longest_stages();
    let (ran, tasks) = (stages.len(), run.tasks().count());
    let spilled =
        stages.iter().map(|it| it.ran.stage.total(|task| task.measures.spilled_bytes)).fold(0, u64::saturating_add);
    let longest: Vec<Json> = stages.iter().take(LONGEST_STAGES).map(stage_json).collect();
    let (executors, time) = (&application.history.executors, millis(application.end - application.start));
    let failed = run.tasks().filter(|task| task.status.is_failure()).count();
    let queries = application.history.queries.len();
    let json = json!({
        "name": application.name, "id": application.id, "sparkVersion": application.version,
        "ended": application.has_ended, "millis": time, "cores": run.cores.peak(), "busy": run.busy(),
        "queries": queries, "jobs": run.jobs.len(), "stages": ran, "tasks": tasks, "failedTasks": failed, "spilledBytes": spilled,
        "executors": executors.iter().map(|executor| executor_json(application, executor)).collect::<Json>(),
        "longestStages": longest, "warnings": application.warnings,
    });
    let name = Some(application.name.clone()).filter(|name| !name.is_empty());
    let version = application.version.as_ref().map(|version| format!("Spark {version}"));
    let heading: Vec<String> = [name, application.id.clone(), version].into_iter().flatten().collect();
    let mut lines = Vec::from_iter((!heading.is_empty()).then(|| heading.join(" · ")));
    lines.push(format!(
        "{}{} on {}{} of {}.",
        duration(time),
        if application.has_ended { "" } else { " so far" },
        if executors.iter().any(|executor| executor.removed.is_some()) { "up to " } else { "" },
        counted(run.cores.peak(), "core"),
        counted(executors.len(), "executor"),
    ));
    if tasks > 0 {
        let (span, busy) = (duration(1000.0 * run.seconds()), 100.0 * run.busy());
        lines.push(format!("In the {span} from the first job to the last, the cores were {busy:.0}% busy."));
    }
    let jobs = |status: Status| run.jobs.iter().filter(|job| job.status == status).count();
    lines.push(format!(
        "{}{}{}{}, {}, {}{}{}.",
        match queries {
            0 => String::new(),
            1 => "1 query, ".into(),
            _ => format!("{queries} queries, "),
        },
        counted(run.jobs.len(), "job"),
        some(jobs(Status::Failed), "failed"),
        some(jobs(Status::Running), "running"),
        counted(ran, "stage"),
        counted(tasks, "task"),
        some(failed, "failed"),
        if spilled > 0 { format!(", {} spilled", large_byte_size(spilled)) } else { String::new() }
    ));
    lines.extend(removals(executors));
    let columns = [
        Col::plain("stage"),
        Col::plain("job"),
        Col::new("name", "longest stages", CellFormat::Plain),
        Col::plain("tasks"),
        Col::new("millis", "time", CellFormat::Millis),
        Col::new("queuedMillis", "queued", CellFormat::Millis).unless_zero(),
    ];
    lines.into_iter().fold(Report::new("open", json), Report::text).table(&columns, longest)
}

fn some(count: usize, what: &str) -> String {
    if count == 0 { String::new() } else { format!(" ({count} {what})") }
}

fn stage_json(Worked { ran, own, queued }: &Worked) -> Json {
    json!({
        "stage": ran.stage.info.id, "job": ran.job.info.id, "site": ran.stage.info.site.as_deref(),
        "name": ran.stage.name(), "tasks": ran.stage.tasks.len(), "millis": millis(*own), "queuedMillis": millis(*queued),
    })
}

/// Its times are milliseconds from the application's start.
fn executor_json(application: &Application, executor: &Executor) -> Json {
    let since = |time: std::time::Duration| millis(time.saturating_sub(application.start));
    json!({
        "id": executor.name, "cores": executor.cores, "added": since(executor.added),
        "removed": executor.removed.map(since), "reason": executor.reason,
    })
}

/// Reasons that differ only in their numbers, as of containers and hosts, are one.
fn removals(executors: &[Executor]) -> Vec<String> {
    let mut alike: BTreeMap<String, Vec<&Executor>> = BTreeMap::new();
    for executor in executors.iter().filter(|executor| executor.removed.is_some()) {
        let wording = executor.reason.as_deref().unwrap_or("").replace(|c: char| c.is_ascii_digit(), "");
        alike.entry(wording).or_default().push(executor);
    }
    let mut groups: Vec<_> = alike.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    let line = |group: &Vec<&Executor>| {
        let others =
            if group.len() > 1 { format!(", like {}", counted(group.len() - 1, "other")) } else { String::new() };
        format!(
            "Executor {} went{others}: {}",
            group[0].name,
            group[0].reason.as_deref().unwrap_or("no reason is given")
        )
    };
    groups.iter().take(MAX_REASONS).map(line).collect()
}
