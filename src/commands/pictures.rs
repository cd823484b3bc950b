//! `:dag`, `:timeline`, `:shuffle` and `:plot`: shown, or written to a file.

use serde_json::{Value as Json, json};

use super::graphs::{job_dag, partition_graph, planned_dag};
use super::plot::bars_of;
use super::runs::{past_job, run_of_job, whole_run};
use super::timelines::{timeline_json, timeline_of};
use super::tracing::{flow, flow_json};
use crate::data::Value;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::{Driver, Job, preview};
use crate::formats::write_own_file;
use crate::history::StageRecord;
use crate::interpreter::{Arguments, Context};
use crate::output::{Part, Report, Shown, markup_without_secrets, planned_stages, text_without_secrets};
use crate::pictures::{Bars, Heat, Language, MARKER, Picture};

/// Shows a picture, or writes it to the file that the command names.
pub fn present(context: &mut Context, arguments: &Arguments, picture: Picture, mut json: Json) -> Result<Report> {
    let name = arguments.command.name;
    let Some(file) = &arguments.file else {
        return Ok(Report { parts: vec![Part::Picture(picture)], ..Report::new(name, json) });
    };
    let text = match file.text.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
        Some("svg") => Some(markup_without_secrets(&picture.svg())),
        Some("dot" | "gv") => picture.written_in(Language::Dot).as_deref().map(text_without_secrets),
        Some("mmd" | "mermaid") => picture.written_in(Language::Mermaid).as_deref().map(text_without_secrets),
        _ => None,
    };
    let Some(text) = text else {
        let formats = if picture.written_in(Language::Dot).is_some() { ".svg, .dot or .mmd" } else { ".svg" };
        let option = if matches!(picture, Picture::Flow(_)) { " with rows" } else { "" };
        return Err(Diagnostic::error(format!(":{name}{option} writes {formats}"))
            .at(file.span, "the extension chooses the format"));
    };
    write_own_file(file, MARKER, &text)?;
    context.screen.journal.add(Shown::Part(Part::Picture(picture)));
    json["file"] = file.text.clone().into();
    Ok(Report::new(name, json).text(format!("Drew {}.", file.text)))
}

pub fn dag(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let driver = &*context.driver;
    if arguments.rdds.is_empty() {
        if let Some(option) = &arguments.option {
            let message = format!("{option} are drawn for an RDD, not for a job");
            return Err(arguments.command.usage(message, arguments.span));
        }
        let job = past_job(driver.history(), arguments)?;
        let json = json!({"job": job.info.id, "rdd": job.rdd(), "stages": planned_stages(job)});
        let (id, is_empty) = (job.info.id, job.stages.is_empty());
        let mut report = present(context, arguments, Picture::Dag(job_dag(job)), json)?;
        if is_empty {
            report = report.text(format!("Job {id} had no partitions, and so no stages."));
        }
        return Ok(report);
    }
    let rdd = arguments.rdd();
    let next = preview(driver, &Job::new(rdd, arguments.site()), &context.screen.sources);
    let mut json = json!({"rdd": rdd, "stages": planned_stages(&next)});
    if arguments.option.as_deref() == Some("rows") {
        let flow = flow(context, rdd, arguments.site(), &next)?;
        json["rows"] = flow_json(&flow);
        return present(context, arguments, Picture::Flow(flow), json);
    }
    if arguments.option.is_some() {
        let graph =
            partition_graph(&driver.lineage, rdd, &next).map_err(|error| error.at(arguments.span, "too large"))?;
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

/// With no job named: the latest, or all of a log's.
pub fn timeline(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let job = past_job(context.driver.history(), arguments)?;
    let is_whole = context.driver.opened.is_some() && arguments.count(0)?.is_none();
    let run = if is_whole { whole_run(context) } else { run_of_job(context, job) };
    let (picture, json) = (timeline_of(&run), timeline_json(&run));
    present(context, arguments, picture, json)
}

/// With no stage named, the latest that writes a shuffle.
pub fn shuffle(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let Driver { lineage, state, .. } = &*context.driver;
    let refuse = |message: &str, help: &str| Err(Diagnostic::error(message).at(arguments.span, "here").help(help));
    if context.driver.opened.is_some() {
        return refuse(
            "a log does not say which records went where",
            ":tasks shows what each task read; :close leaves the log",
        );
    }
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
    // It is named as the command named it, or else as the latest RDD is.
    let sources = &context.screen.sources;
    let written =
        arguments.written.args.iter().find(|arg| arguments.file.as_ref().is_none_or(|file| file.span != arg.span));
    let title = match written {
        Some(arg) => sources.text(arg.span).split_whitespace().collect::<Vec<_>>().join(" "),
        None => context.driver.lineage.mention(arguments.rdd()).replace('`', ""),
    };
    present(context, arguments, Picture::Bars(Bars { title, ..bars }), json)
}
