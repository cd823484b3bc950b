//! Jobs and stages as reports, whichever engine ran them.

use serde_json::{Value as Json, json};

use super::report::{CellFormat, Col, Report};
use crate::data::text::counted;
use crate::history::{History, JobRecord, StageRecord, millis};

/// The stages of a job as the JSON contract has them, without measures.
pub fn planned_stages(job: &JobRecord) -> Vec<Json> {
    let describe = |stage: &StageRecord| {
        let info = &stage.info;
        let kind = if info.shuffle.is_some() { "ShuffleMapStage" } else { "ResultStage" };
        let rdds: Vec<_> = info.rdds.iter().map(|rdd| rdd.id).collect();
        json!({
            "id": info.id, "kind": kind, "parents": info.parents, "rdds": rdds, "partitions": info.partitions,
            "tasks": stage.tasks.len(), "reason": info.boundary, "skipped": job.skip(stage),
        })
    };
    job.stages.iter().map(describe).collect()
}

fn measured_stages(job: &JobRecord) -> Vec<Json> {
    let counts_rows = job.stages.iter().all(|stage| stage.rows().is_some());
    let mut objects = planned_stages(job);
    for (object, stage) in objects.iter_mut().zip(&job.stages) {
        object["shuffleRecords"] = stage.shuffle_records().into();
        object["shuffleBytes"] = stage.shuffle_bytes().into();
        object["rows"] = if counts_rows { stage.rows().into() } else { Json::Null };
        object["attempts"] = stage.attempts.into();
        object["millis"] = stage.elapsed().map(millis).into();
    }
    objects
}

/// `:stages`.
pub fn planned_stages_report(job: &JobRecord) -> Report {
    let columns = [
        Col::new("id", "stage", CellFormat::Plain),
        Col::plain("kind"),
        Col::new("rdds", "RDDs", CellFormat::Ids),
        Col::plain("tasks"),
        Col::new("parents", "parents", CellFormat::Ids),
        Col::plain("why"),
    ];
    let stages = planned_stages(job);
    Report::new("stages", stages.clone()).table(&columns, for_people(stages))
}

/// `:submit`'s table. `sizes` are those of the result's partitions.
pub fn submit_report(job: &JobRecord, sizes: &[usize]) -> Report {
    let stages = measured_stages(job);
    let columns = [
        Col::new("id", "stage", CellFormat::Plain),
        Col::plain("tasks"),
        Col::plain("rows"),
        Col::new("shuffleRecords", "shuffled", CellFormat::Plain),
        Col::new("shuffleBytes", "bytes", CellFormat::Bytes),
        Col::new("millis", "time", CellFormat::Millis),
        Col::plain("why"),
    ];
    Report { json: json!({"job": job.info.id, "stages": stages, "sizes": sizes}), parts: Vec::new() }
        .table(&columns, for_people(stages))
}

/// `:jobs`, with all of them or the `last` so many.
pub fn jobs_report(history: &History, last: Option<usize>) -> Report {
    let describe = |job: &JobRecord| {
        json!({
            "id": job.info.id, "action": job.info.action, "line": job.info.line, "reason": job.info.reason,
            "status": job.status.name(), "millis": millis(job.elapsed), "stages": measured_stages(job),
        })
    };
    let earlier = history.jobs().len().saturating_sub(last.unwrap_or(usize::MAX));
    let jobs: Vec<Json> = history.jobs().skip(earlier).map(describe).collect();
    let row = |job: &Json| {
        let stages = || job["stages"].as_array().into_iter().flatten();
        let ids = |ran: bool| {
            stages().filter(|stage| (stage["attempts"] != 0) == ran).map(|stage| &stage["id"]).collect::<Vec<_>>()
        };
        let note = [job["status"].as_str().filter(|status| *status != "succeeded"), job["reason"].as_str()];
        json!({
            "job": job["id"], "action": format!("{}:{}", job["action"].as_str().unwrap_or(""), job["line"]),
            "ran": ids(true), "skipped": ids(false), "tasks": stages().filter_map(|stage| stage["tasks"].as_u64()).sum::<u64>(),
            "time": job["millis"], "note": note.into_iter().flatten().collect::<Vec<_>>(),
        })
    };
    let columns = [
        Col::plain("job"),
        Col::new("action", "action:line", CellFormat::Plain),
        Col::new("ran", "stages", CellFormat::Ids),
        Col::new("skipped", "skipped", CellFormat::Ids),
        Col::plain("tasks"),
        Col::new("time", "time", CellFormat::Millis),
        Col::plain("note"),
    ];
    let rows: Vec<Json> = jobs.iter().map(row).collect();
    let report = Report::new("jobs", jobs);
    if rows.is_empty() { report.text("No job has run yet.") } else { report.table(&columns, rows) }
}

/// Stages with one `why` that holds the reasons for the boundary, any skip and any further attempts.
fn for_people(mut stages: Vec<Json>) -> Vec<Json> {
    for stage in &mut stages {
        let attempts = stage["attempts"]
            .as_u64()
            .filter(|attempts| *attempts > 1)
            .map(|attempts| counted(attempts as usize, "attempt"));
        let reasons = [stage["skipped"].as_str(), stage["reason"].as_str(), attempts.as_deref()];
        stage["why"] = reasons.into_iter().flatten().collect::<Vec<_>>().join("\n").into();
        stage["kind"] = stage["kind"].as_str().map(|kind| kind.trim_end_matches("Stage")).into();
    }
    stages
}
