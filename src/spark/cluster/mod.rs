//! `--spark`: running a script on Apache Spark, and showing what it reports as local results are shown.

mod application;
mod events;
mod failure;
mod install;
mod log;
mod messages;

use std::io::IsTerminal;

use indexmap::IndexSet;
use serde_json::Value as Json;

pub use application::Cluster;

use super::export::{Aside, Export, Script, export};
use super::scala::Purpose;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::history::{History, Status};
use crate::interpreter::{self, Context, Flow};
use crate::output::{Output, Report, ResultRows, Screen, jobs_report, submit_report};
use crate::syntax::ast::Name;
use application::{Application, Heard};
use install::Spark;
use log::Log;
use messages::{Message, decode};

fn skipped_warning(commands: &[Name]) -> Option<Diagnostic> {
    let names: IndexSet<String> = commands.iter().map(|command| format!(":{}", command.text)).collect();
    let message =
        format!("commands that need the local engine are skipped on Spark: {}", Vec::from_iter(names).join(", "));
    Some(
        Diagnostic::warning(message)
            .at(commands.first()?.span, if commands.len() == 1 { "skipped" } else { "the first of them" }),
    )
}

/// For a JVM that ended without a word: the last thing in its log that looks like the reason.
fn sudden_end(log: &Log, master: &str, has_started: bool) -> Diagnostic {
    let text = log.text();
    if text.contains("UnsupportedClassVersionError") {
        return Diagnostic::error("this Java is too old for this Spark")
            .help("install Java 17 or later, and set JAVA_HOME");
    }
    let reason = text
        .lines()
        .rev()
        .find(|line| line.starts_with("Exception in") || line.starts_with("Error") || line.contains(" ERROR "));
    let reason =
        reason.and_then(|line| line.split_once(": ")).map_or(String::new(), |(_, reason)| format!(": {reason}"));
    let reason = reason.replace("org.apache.spark.SparkException: ", "");
    if has_started {
        Diagnostic::error(format!("Spark stopped before the script ended{reason}"))
    } else {
        no_start(master, &reason)
    }
}

fn no_start(master: &str, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("Spark could not start on {master}{reason}"))
        .help("check the master and any --conf; a master is such as 'local[*]', spark://HOST:7077 or yarn")
}

pub fn run_on_spark(context: &mut Context, script: &Script, cluster: &Cluster) -> Result<Flow> {
    let export = export(context, script, Purpose::Run)?;
    let spark = Spark::find()?;
    cluster.check_reachable()?;
    if let Some(warning) = skipped_warning(&export.skipped) {
        context.screen.diagnose(&warning);
    }
    let log = Log::new()?;
    let ran = start(context, &spark, cluster, &export, &log)
        .and_then(|application| follow(context, application, cluster, &export, &log));
    let shown = context.screen.end_line().and(context.screen.front.end_job());
    shown.and(ran).map_err(|error| if error.severity == Severity::Error { log.keep_for(error) } else { error })
}

fn while_waiting(screen: &mut Screen, text: &str) {
    if std::io::stderr().is_terminal() {
        screen.front.remark(text);
    }
}

fn start(context: &mut Context, spark: &Spark, cluster: &Cluster, export: &Export, log: &Log) -> Result<Application> {
    let jar = spark.jar_for(&export.scala)?;
    if !jar.exists() {
        while_waiting(context.screen, "compiling the script as Scala");
        spark.compile(&export.scala, &jar, log, &context.driver.config.interrupted)?;
    }
    while_waiting(context.screen, &format!("starting Spark on {}", cluster.master));
    // `:set` may change how many rows are shown.
    let row_limit = if export.asides.is_empty() { context.screen.front.row_limit() } else { None };
    Application::start(spark, cluster, &export.scala, &jar, &context.interpreter.args, row_limit, log)
}

/// Shows what the program reports, until it ends.
fn follow(
    context: &mut Context,
    mut application: Application,
    cluster: &Cluster,
    export: &Export,
    log: &Log,
) -> Result<Flow> {
    let mut history = History::default();
    let mut has_started = false;
    loop {
        let heard = application.hear();
        context.driver.check_interrupted()?;
        match heard {
            Heard::Message(Message::Started {}) => {
                history = History::default();
                has_started = true;
            }
            Heard::Message(Message::Finished {}) => return Ok(Flow::Continue),
            Heard::Message(Message::Exited { code }) => {
                context.interpreter.exit_code = code;
                return Ok(Flow::Quit);
            }
            Heard::Message(Message::Failed(failure)) if has_started => return Err(failure.diagnostic(&export.scala)),
            Heard::Message(Message::Failed(failure)) => {
                return Err(no_start(&cluster.master, &format!(": {}", failure.cause().0)));
            }
            Heard::Message(message) => act_on(context, message, export, &mut history)?,
            Heard::Starving => context.screen.warn_once(
                &Diagnostic::warning("the cluster has given this job no executor yet")
                    .help("check that it has workers with free cores and memory; Ctrl-C gives up"),
            ),
            Heard::Nothing => {}
            Heard::Exited => return Err(sudden_end(log, &cluster.master, has_started)),
        }
        if let Some(job) = history.latest().filter(|job| job.status == Status::Running) {
            context.screen.front.progress(&|| job.progress());
        }
    }
}

fn act_on(context: &mut Context, message: Message, export: &Export, history: &mut History) -> Result<()> {
    let types = &export.scala.shown;
    let output = match message {
        Message::Line { text } => return context.screen.print(text),
        Message::Log { text } => {
            context.screen.log(&text);
            return Ok(());
        }
        Message::Saved { text } => Output::Saved(text),
        Message::Skipped { rows, file, line, reason } => {
            context.screen.warn_once(&crate::formats::skipped_rows(rows, &format!("{file}, line {line}"), &reason));
            return Ok(());
        }
        Message::PairedNones { operator } => {
            context.screen.warn_once(&Diagnostic::warning(crate::executor::paired_nones(&operator)));
            return Ok(());
        }
        Message::Value { shown, value } => Output::Value(decode(&value, &types[shown]), types[shown].clone()),
        Message::Rdd { shown, id, partitions } => {
            Output::Rdd { id, ty: types[shown].clone(), brief: types[shown].to_string(), partitions }
        }
        Message::Submitted { shown, sizes, rows } => {
            let job = history.jobs().rfind(|job| job.info.action == "submit");
            let report = job.map_or_else(|| Report::new("sizes", sizes.clone()), |job| submit_report(job, &sizes));
            let limit = context.screen.front.row_limit();
            Output::Submitted(report, result_rows(rows, &types[shown], sizes.iter().sum(), limit))
        }
        Message::Jobs { last } => {
            let negative = |_| ":jobs cannot show a negative number of jobs".to_string();
            Output::Report(jobs_report(history, last.map(usize::try_from).transpose().map_err(negative)?))
        }
        Message::Aside { number } => match &export.asides[number] {
            Aside::Run(statement) => return interpreter::run(context, statement).map(drop),
            Aside::Type(ty) => Output::Report(Report::new("type", ty.clone()).text(ty)),
        },
        other => {
            if matches!(other, Message::JobStarted { .. } | Message::JobEnded { .. }) {
                context.screen.front.end_job()?;
            }
            if let Some(event) = events::event(other, &export.scala, &context.screen.sources) {
                history.hear(event);
            }
            return Ok(());
        }
    };
    context.screen.show(output)
}

fn result_rows(mut rows: Vec<Json>, ty: &Type, total: usize, limit: Option<usize>) -> ResultRows {
    let mut tail = Vec::new();
    if let Some(limit) = limit.filter(|limit| total > *limit) {
        tail = rows.split_off(rows.len() - limit / 2).iter().map(|row| decode(row, ty)).collect();
        rows.truncate(limit - limit / 2);
    }
    let row = ty.clone();
    ResultRows {
        ty: ty.clone(),
        total,
        head: Box::new(rows.into_iter().map(move |json| Ok(decode(&json, &row)))),
        tail,
    }
}
