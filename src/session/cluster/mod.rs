//! `--spark`: running a script on Apache Spark, and showing what it reports as local results are shown.

mod jobs;

use std::io::IsTerminal;

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::commands::plan::{jobs_report, submit_report};
use super::export::{Aside, Export};
use super::{Flow, Output, Report, ResultRows, Session};
use crate::data::Type;
use crate::spark::messages::{Message, decode};
use crate::spark::{Application, Cluster, Heard, Log, Purpose, Scala, Spark};
use crate::syntax::ast::Name;
use crate::syntax::{Diagnostic, Result, Severity};
use jobs::Jobs;

/// What is known of a program while it runs.
struct SparkRun<'a> {
    scala: &'a Scala,
    asides: &'a [Aside],
    jobs: Jobs,
    has_started: bool,
    is_in_job: bool,
}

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

impl Session {
    /// `cores` fixes the default number of partitions.
    pub fn run_on_spark(&mut self, name: &str, text: &str, cluster: &Cluster, cores: Option<usize>) -> Result<Flow> {
        let (Export { asides, skipped, .. }, scala) =
            self.guarded(|session| session.export(name, text, Purpose::Run, cores))?;
        let spark = Spark::find()?;
        cluster.check_reachable()?;
        skipped_warning(&skipped).inspect(|warning| self.report(warning));
        let log = Log::new()?;
        let run =
            SparkRun { scala: &scala, asides: &asides, jobs: Jobs::default(), has_started: false, is_in_job: false };
        let ran = self.launch(&spark, cluster, run, &log);
        self.front
            .end_job()
            .and(ran)
            .map_err(|error| if error.severity == Severity::Error { log.keep_for(error) } else { error })?;
        Ok(Flow::Continue)
    }

    fn while_waiting(&mut self, text: &str) {
        if std::io::stderr().is_terminal() {
            self.say(text);
        }
    }

    fn launch(&mut self, spark: &Spark, cluster: &Cluster, mut run: SparkRun, log: &Log) -> Result<()> {
        let jar = spark.jar_for(run.scala)?;
        if !jar.exists() {
            self.while_waiting("compiling the script as Scala");
            spark.compile(run.scala, &jar, log, &self.config.interrupted)?;
        }
        self.while_waiting(&format!("starting Spark on {}", cluster.master));
        // `:set` may change how many rows are shown.
        let row_limit = self.front.row_limit().filter(|_| run.asides.is_empty());
        let mut application = Application::start(spark, cluster, run.scala, &jar, &self.config.args, row_limit, log)?;
        loop {
            let heard = application.hear();
            self.check_interrupted()?;
            match heard {
                Heard::Message(Message::Finished {}) => return Ok(()),
                Heard::Message(Message::Failed(failure)) if run.has_started => {
                    return Err(failure.diagnostic(run.scala));
                }
                Heard::Message(Message::Failed(failure)) => {
                    return Err(no_start(&cluster.master, &format!(": {}", failure.cause().0)));
                }
                Heard::Message(message) => self.act_on(message, &mut run)?,
                Heard::Starving => {
                    let warning = Diagnostic::warning("the cluster has given this job no executor yet");
                    self.warn_once(
                        warning.help("check that it has workers with free cores and memory; Ctrl-C gives up"),
                    );
                }
                Heard::Nothing => {}
                Heard::Exited => return Err(sudden_end(log, &cluster.master, run.has_started)),
            }
            if run.is_in_job {
                self.front.progress(&|| run.jobs.progress());
            }
        }
    }

    fn act_on(&mut self, message: Message, run: &mut SparkRun) -> Result<()> {
        let scala = run.scala;
        match message {
            Message::Started {} => (run.jobs, run.has_started) = (Jobs::default(), true),
            Message::Line { text } => self.show(Output::Line(text))?,
            Message::Value { shown, value } => {
                self.show(Output::Value(decode(&value, &scala.shown[shown]), scala.shown[shown].clone()))?
            }
            Message::Rdd { shown, id, partitions } => {
                self.show(Output::Rdd { id, ty: scala.shown[shown].clone(), partitions })?
            }
            Message::Submitted { shown, sizes, rows } => {
                let job =
                    run.jobs.json(usize::MAX).into_iter().rfind(|job| job["action"] == "submit").unwrap_or_default();
                let stages = job["stages"].as_array().cloned().unwrap_or_default();
                let report = submit_report(job["id"].as_u64().unwrap_or(0) as usize, stages, &sizes);
                self.show(Output::Submitted(report, self.result_rows(rows, &scala.shown[shown], sizes.iter().sum())))?;
            }
            Message::Jobs { last } => {
                let last = last
                    .map_or(Ok(usize::MAX), usize::try_from)
                    .map_err(|_| ":jobs cannot show a negative number of jobs".to_string())?;
                self.show(Output::Report(jobs_report(run.jobs.json(last))))?;
            }
            Message::Aside { number } => match &run.asides[number] {
                Aside::Run(statement) => self.run(statement).map(|_| ())?,
                Aside::Type(ty) => self.show(Output::Report(Report::new("type", ty.clone()).text(ty)))?,
            },
            event => {
                if matches!(event, Message::JobStarted { .. } | Message::JobEnded { .. }) {
                    run.is_in_job = matches!(event, Message::JobStarted { .. });
                    self.front.end_job()?;
                }
                let site = |number: Option<usize>| number.and_then(|number| scala.sites.get_index(number));
                run.jobs.hear(event, |number| {
                    site(number).map_or(("", 0), |(operator, span)| (operator, self.sources.line(*span)))
                });
            }
        }
        Ok(())
    }

    fn result_rows(&self, mut rows: Vec<Json>, ty: &Type, total: usize) -> ResultRows {
        let mut tail = Vec::new();
        if let Some(limit) = self.front.row_limit().filter(|limit| total > *limit) {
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
}
