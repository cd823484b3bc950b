//! Jobs and stages as reports, whichever engine ran them.

use serde_json::{Value as Json, json};

use super::report::{CellFormat, Col, Part, Report, Table};
use crate::data::text::{counted, duration, large_byte_size};
use crate::history::{History, JobRecord, StageRecord, Status, TaskInfo, millis};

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
        object["succeeded"] = stage.succeeded.into();
        object["shuffleRecords"] = stage.shuffle_records().into();
        object["shuffleBytes"] = stage.shuffle_bytes().into();
        object["rows"] = if counts_rows { stage.rows().into() } else { Json::Null };
        object["attempts"] = stage.attempts.into();
        object["millis"] = stage.elapsed().map(millis).into();
        if let requests @ 1.. = stage.total(|task| task.fetched.requests) {
            object["fetchedBytes"] = stage.total(|task| task.fetched.bytes).into();
            object["requests"] = requests.into();
        }
        if let Some(site) = &stage.info.site {
            object["site"] = site.as_ref().into();
            object["name"] = stage.name().into();
            object["failed"] = stage.total(|task| task.status.is_failure().into()).into();
            object["readBytes"] = stage.total(|task| task.measures.read_bytes).into();
            object["spilledBytes"] = stage.total(|task| task.measures.spilled_bytes).into();
            object["gcMillis"] = stage.total(|task| task.measures.gc_millis.into()).into();
        }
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

/// `:stages JOB`.
pub fn job_stages_report(job: &JobRecord) -> Report {
    let stages = measured_stages(job);
    let mut rows = for_people(stages.clone());
    for (row, stage) in rows.iter_mut().zip(&job.stages) {
        if stage.info.site.is_some() {
            row["why"] = notes_on(job, stage).into();
        }
        if stage.attempts == 0 {
            ["tasks", "shuffleBytes", "readBytes"].into_iter().for_each(|key| row[key] = Json::Null);
        }
    }
    let columns = [
        Col::new("id", "stage", CellFormat::Plain),
        Col::new("parents", "parents", CellFormat::Ids),
        Col::plain("tasks"),
        Col::new("shuffleBytes", "shuffled", CellFormat::Bytes).unless_zero(),
        Col::new("millis", "time", CellFormat::Millis),
        Col::new("why", if job.info.site.is_some() { "name" } else { "why" }, CellFormat::Plain),
    ];
    let heading =
        format!("Job {}, {}: {}, {}.", job.info.id, job.site(), job.status.name(), duration(millis(job.elapsed)));
    let lines = [Some(heading), job.info.description.clone(), job.error.clone()];
    lines.into_iter().flatten().fold(Report::new("stages", stages), Report::text).table(&columns, rows)
}

/// A log's stage: its name, and under it whatever went otherwise than planned.
fn notes_on(job: &JobRecord, stage: &StageRecord) -> String {
    let failed = stage.tasks.iter().filter(|task| task.status.is_failure()).count();
    let spilled = stage.total(|task| task.measures.spilled_bytes);
    let notes = [
        Some(stage.name()),
        job.skip(stage),
        (stage.attempts > 1).then(|| counted(stage.attempts, "attempt")),
        (failed > 0).then(|| format!("{} failed", counted(failed, "task"))),
        (spilled > 0).then(|| format!("{} spilled", large_byte_size(spilled))),
    ];
    notes.into_iter().flatten().collect::<Vec<String>>().join("\n")
}

/// A log's executors have names, and the local engine's have numbers.
pub fn executor_json(history: &History, task: &TaskInfo) -> Json {
    history.executors.get(task.executor).map_or(task.executor.into(), |executor| executor.name.as_str().into())
}

/// `:jobs`, with all of them or the `last` so many.
pub fn jobs_report(history: &History, last: Option<usize>) -> Report {
    let describe = |job: &&JobRecord| {
        let mut json = json!({
            "id": job.info.id, "action": job.info.action, "line": job.info.line, "reason": job.info.reason,
            "status": job.status.name(), "millis": millis(job.elapsed),
        });
        json["stages"] = measured_stages(job).into();
        if let Some(site) = &job.info.site {
            json["site"] = site.as_ref().into();
            json["description"] = job.info.description.clone().into();
            json["query"] = job.info.query.into();
            json["error"] = job.error.clone().into();
        }
        json
    };
    let earlier = history.jobs().len().saturating_sub(last.unwrap_or(usize::MAX));
    let jobs: Vec<&JobRecord> = history.jobs().skip(earlier).collect();
    let report = Report::new("jobs", jobs.iter().map(describe).collect::<Json>());
    if jobs.is_empty() {
        return report.text(if history.is_of_a_log { "The log has no jobs." } else { "No job has run yet." });
    }
    Report { parts: vec![Part::Table(jobs_table(&jobs))], ..report }
}

pub fn jobs_table(jobs: &[&JobRecord]) -> Table {
    let row = |job: &&JobRecord| {
        let JobRecord { info, stages, status, .. } = job;
        let ran: Json = stages.iter().filter(|stage| stage.attempts > 0).map(|stage| stage.info.id).collect();
        let skipped =
            stages.iter().filter(|stage| stage.attempts == 0 && !job.awaits(stage) && !job.never_reached(stage));
        let note = [(*status != Status::Succeeded).then(|| status.name()), info.reason];
        let site = info.site.iter().map(|site| &**site).chain(info.description.as_deref());
        let site = site.chain(stages.iter().rfind(|stage| stage.attempts > 0).and_then(|stage| stage.work.as_deref()));
        json!({
            "job": info.id, "action": info.site.is_none().then(|| format!("{}:{}", info.action, info.line)),
            "site": site.collect::<Vec<_>>().join("\n"), "ran": ran,
            "skipped": skipped.map(|stage| stage.info.id).collect::<Json>(),
            "tasks": stages.iter().map(|stage| stage.tasks.len()).sum::<usize>(), "time": millis(job.elapsed),
            "note": note.into_iter().flatten().collect::<Vec<_>>(),
        })
    };
    let columns = vec![
        Col::plain("job"),
        Col::new("action", "action:line", CellFormat::Plain),
        Col::plain("site"),
        Col::new("ran", "stages", CellFormat::Ids),
        Col::new("skipped", "skipped", CellFormat::Ids),
        Col::plain("tasks"),
        Col::new("time", "time", CellFormat::Millis),
        Col::plain("note"),
    ];
    Table { columns, rows: jobs.iter().map(row).collect() }
}

/// Stages with one `why` that holds the reasons for the boundary, any skip, any further attempts, and what
/// came from stores.
fn for_people(mut stages: Vec<Json>) -> Vec<Json> {
    for stage in &mut stages {
        let attempts = stage["attempts"]
            .as_u64()
            .filter(|attempts| *attempts > 1)
            .map(|attempts| counted(attempts as usize, "attempt"));
        let fetched = stage["fetchedBytes"].as_u64().zip(stage["requests"].as_u64()).map(|(bytes, requests)| {
            format!("fetched {} in {}", large_byte_size(bytes), counted(requests as usize, "request"))
        });
        let reasons = [stage["skipped"].as_str(), stage["reason"].as_str(), attempts.as_deref(), fetched.as_deref()];
        stage["why"] = reasons.into_iter().flatten().collect::<Vec<_>>().join("\n").into();
        stage["kind"] = stage["kind"].as_str().map(|kind| kind.trim_end_matches("Stage")).into();
    }
    stages
}
