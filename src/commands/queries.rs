//! `:queries` and `:plan`: a log's SQL and DataFrame queries.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::pictures::present;
use super::query_picture::query_picture;
use super::runs::open_application;
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Result};
use crate::history::{Operator, Query, Status, millis};
use crate::interpreter::{Arguments, Context};
use crate::output::{CellFormat, Col, Report};

pub fn queries(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let history = &open_application(context, arguments, ":jobs lists the shell's own jobs")?.history;
    Ok(queries_report(&Vec::from_iter(history.queries.values())))
}

pub fn queries_report(queries: &[&Query]) -> Report {
    let describe = |query: &&Query| {
        json!({
            "id": query.id, "description": query.description, "status": query.status.name(),
            "seconds": query.elapsed.as_secs_f64(), "jobs": query.jobs, "error": query.error,
        })
    };
    let row = |query: &&Query| {
        let command = || query.plan.operators.first().map(|root| root.name.clone());
        let lines = [Some(shorten(&query.title, 100)), query.plan.work().or_else(command), query.error.clone()];
        json!({
            "query": query.id, "description": Vec::from_iter(lines.into_iter().flatten()).join("\n"),
            "jobs": query.jobs, "time": millis(query.elapsed),
            "status": (query.status != Status::Succeeded).then(|| query.status.name()),
        })
    };
    let columns = [
        Col::plain("query"),
        Col::plain("description"),
        Col::new("jobs", "jobs", CellFormat::Ids),
        Col::new("time", "time", CellFormat::Millis),
        Col::plain("status"),
    ];
    let report = Report::new("queries", queries.iter().map(describe).collect::<Json>());
    if queries.is_empty() {
        return report.text("The log has no SQL or DataFrame queries. :jobs lists its jobs.");
    }
    report.table(&columns, queries.iter().map(row).collect())
}

/// With no query named, the longest.
pub fn plan(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let history = &open_application(context, arguments, ":stages and :dag show the plan of an RDD")?.history;
    // A command that only wraps another query runs no jobs itself.
    let longest = || history.queries.values().max_by_key(|query| (!query.jobs.is_empty(), query.elapsed));
    let Some(query) = arguments.count(0)?.map_or_else(longest, |id| history.queries.get(&(id as u64))) else {
        let (message, help) = match history.queries.is_empty() {
            true => ("the log has no SQL or DataFrame queries", ":dag draws the stages of a job"),
            false => ("the log has no such query", ":queries lists them"),
        };
        return Err(Diagnostic::error(message).at(arguments.span, "here").help(help));
    };
    let operators: Json = query.plan.operators.iter().map(|operator| operator_json(query, operator)).collect();
    let (json, picture) = (json!({"query": query.id, "operators": operators}), query_picture(history, query));
    let note =
        if query.plan.operators.is_empty() { Some("The log has no plan for it.".into()) } else { query.error.clone() };
    Ok(note.into_iter().fold(present(context, arguments, picture, json)?, Report::text))
}

fn operator_json(query: &Query, operator: &Operator) -> Json {
    let children: Json = operator.children.iter().map(|at| query.plan.operators[*at].id).collect();
    let stages: BTreeSet<_> = operator.stages.iter().chain(&operator.read_in).collect();
    let figures = operator.figures;
    json!({
        "id": operator.id, "name": operator.name, "children": children, "stages": stages, "rows": figures.rows,
        "bytes": figures.bytes(), "seconds": figures.seconds(), "spilledBytes": figures.spilled_bytes,
        "subject": operator.subject, "reason": query.plan.reason(operator),
    })
}
