//! `:dag`, `:timeline`, `:shuffle`, `:plot` and `:report`: shown, or written to a file.

use serde_json::{Value as Json, json};

use super::graphs::{job_dag, partition_graph, planned_dag};
use super::plot::bars_of;
use crate::advice;
use crate::data::Value;
use crate::data::text::{counted, duration};
use crate::driver::{Driver, Job, preview};
use crate::formats::write_own_file;
use crate::history::{History, JobRecord, StageRecord, TaskStatus, millis};
use crate::interpreter::{Arguments, Context};
use crate::output::{Entry, Part, Report, Shown, planned_stages};
use crate::pictures::{Heat, Language, MARKER, Picture, TaskBar, Timeline};
use crate::syntax::{Diagnostic, Result};

/// A report draws only the last jobs of a statement that ran more.
const JOBS_DRAWN: usize = 2;

/// Shows a picture, or writes it to the file that the command names.
fn present(context: &mut Context, arguments: &Arguments, picture: Picture, mut json: Json) -> Result<Report> {
    let name = arguments.command.name;
    let Some(file) = &arguments.file else {
        return Ok(Report { parts: vec![Part::Picture(picture)], ..Report::new(name, json) });
    };
    let text = match file.text.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
        Some("svg") => Some(picture.svg()),
        Some("dot" | "gv") => picture.written_in(Language::Dot),
        Some("mmd" | "mermaid") => picture.written_in(Language::Mermaid),
        _ => None,
    };
    let Some(text) = text else {
        let formats = if name == "dag" { ".svg, .dot or .mmd" } else { ".svg" };
        return Err(
            Diagnostic::error(format!(":{name} writes {formats}")).at(file.span, "the extension chooses the format")
        );
    };
    write_own_file(file, MARKER, &text)?;
    context.screen.journal.add(Shown::Part(Part::Picture(picture)));
    json["file"] = file.text.clone().into();
    Ok(Report::new(name, json).text(format!("Drew {}.", file.text)))
}

/// The job that the command names, or else the latest.
fn past_job<'h>(history: &'h History, arguments: &Arguments) -> Result<&'h JobRecord> {
    let job = arguments.count(0)?.map_or(history.latest(), |id| history.job(id));
    job.ok_or_else(|| Diagnostic::error("no such job has run").at(arguments.span, "here").help(":jobs lists them"))
}

pub fn dag(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let driver = &*context.driver;
    if arguments.rdds.is_empty() {
        if arguments.has_option {
            return Err(arguments.command.usage("partitions are drawn for an RDD, not for a job", arguments.span));
        }
        let job = past_job(&driver.state.history, arguments)?;
        let json = json!({"job": job.info.id, "rdd": job.rdd(), "stages": planned_stages(job)});
        return present(context, arguments, Picture::Dag(job_dag(job)), json);
    }
    let rdd = arguments.rdd();
    let next = preview(driver, &Job::new(rdd, arguments.site()), &context.screen.sources);
    let json = json!({"rdd": rdd, "stages": planned_stages(&next)});
    if arguments.has_option {
        let graph = partition_graph(&driver.lineage, rdd).map_err(|error| error.at(arguments.span, "too large"))?;
        return present(context, arguments, Picture::Partitions(graph), json);
    }
    let has_skips = next.stages.iter().any(|stage| stage.attempts == 0);
    let ran = driver.state.history.jobs().rfind(|job| job.rdd() == Some(rdd)).map(|job| job.info.id);
    let report = present(context, arguments, Picture::Dag(planned_dag(&next, driver)), json)?;
    Ok(match ran {
        Some(id) if has_skips && arguments.file.is_none() => {
            report.text(format!("This is the next job. :dag {id} draws job {id} as it ran."))
        }
        _ => report,
    })
}

pub fn timeline(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let job = past_job(&context.driver.state.history, arguments)?;
    let timeline = timeline_of(job);
    let describe = |task: &TaskBar| {
        json!({
            "worker": task.worker, "stage": task.stage, "partition": task.partition, "start": task.start,
            "end": task.end, "failed": task.has_failed, "retry": task.is_retry,
        })
    };
    let json = json!({"job": job.info.id, "tasks": timeline.tasks.iter().map(describe).collect::<Json>()});
    present(context, arguments, Picture::Timeline(timeline), json)
}

fn timeline_of(job: &JobRecord) -> Timeline {
    let mut tasks = Vec::new();
    for task in job.stages.iter().flat_map(|stage| &stage.tasks) {
        let start = task.start.saturating_sub(job.info.time);
        tasks.push(TaskBar {
            worker: task.worker,
            stage: task.stage,
            partition: task.partition,
            start: millis(start),
            end: millis(start + task.elapsed),
            has_failed: task.status != TaskStatus::Succeeded,
            is_retry: task.attempt + task.stage_attempt > 0,
        });
    }
    tasks.sort_by(|a, b| a.start.total_cmp(&b.start));
    let time = duration(millis(job.elapsed));
    let ran = job.stages.iter().filter(|stage| !stage.tasks.is_empty());
    Timeline {
        title: format!("job {} ({}): {} in {time}", job.info.id, job.info.action, counted(tasks.len(), "task")),
        stages: ran.map(|stage| (stage.info.id, stage.operator().into_owned())).collect(),
        tasks,
    }
}

/// With no stage named, the latest that writes a shuffle.
pub fn shuffle(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let Driver { lineage, state, .. } = &*context.driver;
    let refuse = |message: &str, help: &str| Err(Diagnostic::error(message).at(arguments.span, "here").help(help));
    let wanted = arguments.count(0)?;
    let is_wanted = |stage: &&StageRecord| wanted.map_or(stage.info.shuffle.is_some(), |id| stage.info.id == id);
    let Some(StageRecord { info: stage, .. }) = state.history.jobs().flat_map(|job| &job.stages).rfind(is_wanted)
    else {
        return refuse("no job has had such a stage", ":jobs shows the stages of each job");
    };
    let Some(shuffle) = stage.shuffle.as_ref().map(|shuffle| lineage.shuffle(shuffle.id)) else {
        let help = match stage.parents.last() {
            Some(parent) => format!("it reads one: try :shuffle {parent}"),
            None => "its job has no shuffle".into(),
        };
        return refuse(&format!("stage {} is a ResultStage, and writes no shuffle", stage.id), &help);
    };
    let (maps, reduces) = (stage.partitions, shuffle.partitioner.partitions());
    let missing = state.store.missing_outputs(shuffle.id, maps).len();
    if missing == maps {
        let message = format!("the output of stage {} is no longer stored", stage.id);
        return refuse(&message, "bind its RDD to a name, and run it again");
    }
    let cells = state.store.shuffle_matrix(shuffle.id);
    let records = counted(cells.iter().map(|cell| cell.2).sum(), "record");
    let lost = if missing == 0 { String::new() } else { format!("; {} lost", counted(missing, "output")) };
    let from = lineage.mention(shuffle.parent).replace('`', "");
    let title = format!("stage {}: {records} from {from} to {}{lost}", stage.id, lineage[shuffle.child].site.operator);
    let json = json!({"stage": stage.id, "maps": maps, "reduces": reduces, "cells": cells});
    present(context, arguments, Picture::Heat(Heat { title, maps, reduces, cells }), json)
}

pub fn plot(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let of_rdd = || (Value::Rdd(arguments.rdd()), context.driver.lineage[arguments.rdd()].row.clone());
    let (rows, row) = arguments.list.clone().unwrap_or_else(of_rdd);
    let (bars, json) = context.host().look(|host| bars_of(host, &rows, &row, arguments.site()))?;
    present(context, arguments, Picture::Bars(bars), json)
}

pub fn report(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let (file, history) = (arguments.text(), &context.driver.state.history);
    let mut entries: Vec<Entry> = context.screen.journal.entries.iter().cloned().collect();
    // The last is this command, unless that stands in a loop or a branch.
    entries.pop_if(|last| last.statement == context.interpreter.statement);
    let mut next_job = usize::MAX;
    for entry in entries.iter_mut().rev() {
        let jobs: Vec<_> = history.jobs().filter(|job| (entry.first_job..next_job).contains(&job.info.id)).collect();
        for job in &jobs[jobs.len().saturating_sub(JOBS_DRAWN)..] {
            let pictures = [Picture::Dag(job_dag(job)), Picture::Timeline(timeline_of(job))];
            entry.shown.extend(pictures.map(|picture| Shown::Part(Part::Picture(picture))));
        }
        next_job = entry.first_job;
    }
    let rdds = history.jobs().filter_map(JobRecord::rdd).chain(context.interpreter.names.latest);
    let sources = &context.screen.sources;
    let advice: Vec<_> = advice::on(context, rdds).iter().map(|advice| advice.diagnostic(sources)).collect();
    write_own_file(&file, MARKER, &context.screen.front.page(&entries, &advice, sources))?;
    let text = format!("Wrote {} to {}.", counted(entries.len(), "statement"), file.text);
    Ok(Report::new("report", json!({"file": file.text, "statements": entries.len()})).text(text))
}
