//! `:open` and `:close`.

use serde_json::{Value as Json, json};

use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, Result};
use crate::history::{Heading, Opened, Run, open_log};
use crate::interpreter::{Arguments, Context};
use crate::output::{CellFormat, Col, Report, application_report};
use crate::syntax::ast::Name;

pub fn read(context: &Context, file: &Name) -> Result<Opened> {
    open_log(&file.text, &|| context.driver.check_interrupted()).map_err(|error| error.at(file.span, "here"))
}

pub fn open(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let file = arguments.file.as_ref().expect("the checker has seen it");
    let application = match read(context, file)? {
        Opened::Application(application) => *application,
        Opened::Folder(headings) => {
            context.driver.opened = None;
            return Ok(folder_report(&file.text, &headings));
        }
    };
    application.warnings.iter().for_each(|warning| context.screen.diagnose(&Diagnostic::warning(warning)));
    let report = application_report(&application, &Run::of_application(&application));
    let next = if application.history.queries.is_empty() { ":timeline or :predict" } else { ":queries or :plan" };
    context.driver.opened = Some(application);
    context.screen.remark(|| format!("Try :advise, {next} next. :close leaves the log."));
    Ok(report)
}

fn folder_report(folder: &str, headings: &[Heading]) -> Report {
    let describe = |Heading { path, bytes, application }: &Heading| {
        let start = jiff::Timestamp::from_second(application.start.as_secs() as i64).ok();
        let started = start.filter(|_| !application.start.is_zero()).map(|start| start.to_string());
        json!({
            "path": path, "name": application.name, "id": application.id, "sparkVersion": application.version,
            "started": started, "bytes": bytes,
        })
    };
    let listed: Vec<Json> = headings.iter().map(describe).collect();
    let row = |mut row: Json| {
        row["path"] =
            row["path"].as_str().map(|path| path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/')).into();
        row["started"] = row["started"].as_str().map(|time| time.replace('T', " ").replace('Z', "")).into();
        row
    };
    let columns = [
        Col::new("path", "log", CellFormat::Plain),
        Col::new("name", "application", CellFormat::Plain),
        Col::new("started", "started, UTC", CellFormat::Plain),
        Col::new("bytes", "size", CellFormat::Bytes),
    ];
    let next = format!(
        "These are {} logs. :compare two, or open one, as in :open {}.",
        headings.len(),
        quoted(&headings[0].path)
    );
    Report::new("logs", listed.clone()).table(&columns, listed.into_iter().map(row).collect()).text(next)
}

pub fn close(context: &mut Context, _: &Arguments) -> Result<Report> {
    let was_open = context.driver.opened.take().is_some();
    let text = if was_open { "Closed the log. The jobs are the shell's own again." } else { "No log is open." };
    Ok(Report::new("close", was_open).text(text))
}
