//! The conversation with one driver: a request, all that it tells meanwhile, and its answer.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::application::{Application, Cluster, Heard};
use super::events::{Cores, start_job};
use super::failure::{no_start, reason_for_end};
use super::graph::{Classes, add_rdd, learn_type};
use super::install::Spark;
use super::log::Log;
use super::messages::{CANCEL, Circumstances, Failure, Message, Request, TaskStatus};
use super::usage::Filled;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::driver::{DriverHost, Notice};
use crate::history::{Event, JobInfo, Status};
use crate::lineage::{RddId, Site};
use crate::spark::scala::Announcement;

/// After Ctrl-C, the prompt comes back so soon even if the statement has not ended.
const CANCEL_TIME: Duration = Duration::from_secs(2);
const CANCEL_AGAIN: Duration = Duration::from_millis(100);
/// A job that has had no executor for so long gets a warning.
const STARVING_TIME: Duration = Duration::from_secs(15);

/// What a request that is not answered yet was.
#[derive(Clone, Copy, PartialEq)]
enum Pending {
    Start,
    Request,
    /// Ctrl-C came.
    Cancelled,
}

pub struct Link {
    /// Nothing once it has ended.
    application: Option<Application>,
    cluster: Cluster,
    log: Log,
    pending: Option<Pending>,
    /// `:reset` has come, and the driver has not yet begun its next application.
    pub is_outdated: bool,
    /// Those of the latest request.
    announcements: Vec<Announcement>,
    /// The operators of all requests, by their numbers.
    sites: IndexSet<(&'static str, Span)>,
    /// For each statement that the driver has compiled, what each of its lines stands for.
    pub lines: HashMap<String, Vec<Option<Span>>>,
    /// For the next request: the RDDs that the driver must keep.
    pub keep: Option<Vec<RddId>>,
    classes: Classes,
    cores: Cores,
    filled: Filled,
    /// When the job that is running began.
    job_start: Option<Instant>,
}

impl Link {
    pub fn start(spark: &Spark, cluster: &Cluster) -> Result<Link> {
        let log = Log::new()?;
        Ok(Link {
            application: Some(Application::start(spark, cluster, &log)?),
            cluster: cluster.clone(),
            log,
            pending: Some(Pending::Start),
            is_outdated: false,
            announcements: Vec::new(),
            sites: IndexSet::new(),
            lines: HashMap::new(),
            keep: None,
            classes: Classes::default(),
            cores: Cores::default(),
            filled: Filled::default(),
            job_start: None,
        })
    }

    pub fn is_alive(&self) -> bool {
        self.application.is_some()
    }

    pub fn close(&mut self) {
        self.application = None;
    }

    /// The next request goes to a new application.
    pub fn reset(&mut self) {
        self.is_outdated = true;
        self.keep = None;
    }

    /// Waits until the driver can take a request.
    pub fn get_ready(&mut self, host: &mut DriverHost) -> Result<()> {
        if !self.is_alive() {
            return Err(Diagnostic::error("Spark's driver is not running").help(super::REBIND));
        }
        match self.pending {
            Some(Pending::Start) => self.wait(host).map(drop)?,
            Some(_) => {
                let busy =
                    "the driver is still in the statement that was interrupted; Ctrl-C and :rebind start another";
                host.observer.notify(Notice::Waiting(busy.into()))?;
                // Whatever it gave is no longer wanted.
                if let Err(error) = self.wait(host)
                    && (self.pending.is_some() || !self.is_alive())
                {
                    return Err(error);
                }
            }
            None => {}
        }
        if self.is_outdated {
            self.send(host, &Request::Reset {}, Pending::Start);
            self.wait(host)?;
        }
        Ok(())
    }

    /// After [`Link::get_ready`].
    pub fn ask(&mut self, host: &mut DriverHost, request: &Request, announcements: Vec<Announcement>) -> Result<Json> {
        host.driver.check_interrupted()?;
        self.announcements = announcements;
        self.send(host, request, Pending::Request);
        let answer = self.wait(host);
        host.driver.check_interrupted()?;
        answer
    }

    fn send(&mut self, host: &DriverHost, request: &Request, pending: Pending) {
        let site = |announcement: &Announcement| {
            let Site { operator, span } = announcement.site;
            let label = format!("{operator} at {}", host.observer.sources().site(span));
            (self.sites.insert_full((operator, span)).0, label)
        };
        let circumstances = Circumstances {
            sites: self.announcements.iter().map(site).collect(),
            keep: self.keep.take(),
            parallelism: host.driver.lineage.parallelism,
            has_cores: host.driver.fixed_parallelism().is_some(),
        };
        let line = request.line(&circumstances);
        if let Some(application) = &self.application {
            application.send(line);
        }
        self.pending = Some(pending);
    }

    /// Shows what the driver tells until it answers. If that is given up, the request stays pending.
    fn wait(&mut self, host: &mut DriverHost) -> Result<Json> {
        let answer = self.follow(host);
        if self.pending == Some(Pending::Request) {
            self.cancel();
        }
        self.job_start = None;
        host.observer.notify(Notice::JobEnded).and(answer)
    }

    fn cancel(&mut self) {
        self.pending = Some(Pending::Cancelled);
        self.application.iter().for_each(|application| application.send(CANCEL.into()));
    }

    fn follow(&mut self, host: &mut DriverHost) -> Result<Json> {
        let (mut interrupted, mut cancelled, mut has_told) = (None, None::<Instant>, false);
        loop {
            if host.driver.check_interrupted().is_err() {
                if self.pending == Some(Pending::Start)
                    || interrupted.get_or_insert(Instant::now()).elapsed() > CANCEL_TIME
                {
                    return Err(Diagnostic::interrupted());
                }
                self.pending = Some(Pending::Cancelled);
            }
            if self.pending == Some(Pending::Cancelled) && cancelled.is_none_or(|last| last.elapsed() > CANCEL_AGAIN) {
                self.cancel();
                cancelled = Some(Instant::now());
            }
            match self.application.as_ref().map_or(Heard::Nothing, Application::hear) {
                Heard::Message(message) => {
                    if let Some(answer) = self.hear(host, message)? {
                        return Ok(answer);
                    }
                }
                Heard::Compiling => while_waiting(host, "compiling rddsh's driver, which is done once for this Spark")?,
                Heard::Ended(status) => return Err(self.ended(host, status)),
                Heard::Nothing if self.pending == Some(Pending::Start) && !self.is_outdated && !has_told => {
                    has_told = true;
                    while_waiting(host, &format!("waiting for Spark to start on {}", self.cluster.master))?;
                }
                Heard::Nothing => {}
            }
            self.show_progress(host)?;
        }
    }

    fn show_progress(&self, host: &mut DriverHost) -> Result<()> {
        let history = &host.driver.state.history;
        let (Some(start), Some(job)) = (self.job_start, history.latest()) else { return Ok(()) };
        if start.elapsed() > STARVING_TIME && history.executors.iter().all(|executor| executor.removed.is_some()) {
            let warning = Diagnostic::warning("the cluster has given this job no executor yet")
                .help("check that it has workers with free cores and memory; Ctrl-C gives up");
            host.observer.notify(Notice::Warning(warning))?;
        }
        host.observer.notify(Notice::Progress(&|| job.progress()))
    }

    fn ended(&mut self, host: &mut DriverHost, status: Result<std::process::ExitStatus>) -> Diagnostic {
        let (pending, history) = (self.pending.take(), &mut host.driver.state.history);
        self.application = None;
        if let Some(job) = history.latest().filter(|job| job.status == Status::Running) {
            let last = job.stages.iter().filter_map(|stage| Some(stage.span()?.end)).max();
            history.hear(Event::JobEnded { job: job.info.id, time: last.unwrap_or_default(), status: Status::Failed });
        }
        let error = match status.map(|status| reason_for_end(status, &self.log.text())) {
            Ok(reason) if pending == Some(Pending::Start) => no_start(&self.cluster.master, &reason),
            Ok(reason) => {
                let error = Diagnostic::error(format!("Spark's driver has stopped: {reason}"));
                error.maybe_help(self.cluster.has_prompt.then_some(super::REBIND))
            }
            Err(error) => error,
        };
        self.log.keep_for(error)
    }

    fn site(&self, number: Option<usize>) -> Option<Site> {
        self.sites.get_index(number?).map(|&(operator, span)| Site { operator, span })
    }

    fn span_of(&self, statement: &str, line: usize) -> Option<Span> {
        *self.lines.get(statement)?.get(line.checked_sub(1)?)?
    }

    fn failed(&mut self, failure: Failure, pending: Option<Pending>) -> Diagnostic {
        let error = match pending {
            Some(Pending::Cancelled) => return Diagnostic::interrupted(),
            Some(Pending::Start) => {
                self.application = None;
                no_start(&self.cluster.master, &failure.cause().0)
            }
            _ => {
                let on_line = failure.lines.iter().find_map(|(statement, line)| self.span_of(statement, *line));
                failure.diagnostic(on_line.or(self.site(failure.site).map(|site| site.span)))
            }
        };
        self.log.keep_for(error)
    }

    /// Gives the answer, if this is one.
    fn hear(&mut self, host: &mut DriverHost, message: Message) -> Result<Option<Json>> {
        if message.is_an_answer() {
            let pending = self.pending.take();
            return match message {
                Message::Done { value } => Ok(Some(value)),
                Message::Failed(failure) => Err(self.failed(failure, pending)),
                Message::Refused { statement, line, message } => {
                    let span = self.span_of(&statement, line);
                    self.lines.remove(&statement);
                    Err(refusal(&message, span))
                }
                Message::Exited { code } => Err(Diagnostic::exit(code)),
                _ => unreachable!("it is an answer"),
            };
        }
        match message {
            Message::Forgotten {} => (self.is_outdated, self.cores, self.filled) = Default::default(),
            _ if self.is_outdated => {}
            Message::Line { text } => host.observer.notify(Notice::Printed(text))?,
            Message::Log { text } => host.observer.notify(Notice::Logged(text))?,
            Message::Saved { text } => host.observer.notify(Notice::Saved(text))?,
            Message::Skipped { rows, file, line, reason } => {
                host.warn(crate::formats::skipped_rows(rows, &format!("{file}, line {line}"), &reason))?
            }
            Message::PairedNones { operator } => {
                host.warn(Diagnostic::warning(crate::executor::paired_nones(&operator)))?
            }
            Message::Made { rdds } => {
                for rdd in rdds {
                    let site = self.site(rdd.site).unwrap_or(Site { operator: "spark", span: host.statement });
                    add_rdd(&mut host.driver.lineage, rdd, site, &mut self.classes);
                }
            }
            Message::Given { place, rdd } => {
                if learn_type(&mut host.driver.lineage, rdd, &self.announcements[place].given) {
                    host.latest = Some(rdd);
                }
            }
            event => self.hear_event(host, event)?,
        }
        Ok(None)
    }

    fn hear_event(&mut self, host: &mut DriverHost, event: Message) -> Result<()> {
        let history = &mut host.driver.state.history;
        match event {
            Message::JobStarted { id, site, time, stages } => {
                let site = self.site(site).unwrap_or(Site { operator: "spark", span: host.statement });
                let (time, line) = (Duration::from_millis(time), host.observer.sources().line(site.span));
                let job = JobInfo { id, time, action: site.operator.into(), line, ..JobInfo::default() };
                start_job(host.driver, job, &stages);
                self.job_start = Some(Instant::now());
                host.observer.notify(Notice::JobBegan)?;
            }
            Message::StageSubmitted { id, tasks } => history.hear(Event::StageSubmitted { stage: id, tasks }),
            Message::TaskEnded(task) => {
                if let TaskStatus::Succeeded = task.status {
                    self.filled.count_visits(&mut host.driver.state, task.stage, task.partition);
                }
                self.cores.end_task(&mut host.driver.state.history, task);
            }
            Message::JobEnded { id, time, succeeded } => {
                let status = match (succeeded, self.pending) {
                    (true, _) => Status::Succeeded,
                    (false, Some(Pending::Cancelled)) => Status::Cancelled,
                    (false, _) => Status::Failed,
                };
                history.hear(Event::JobEnded { job: id, time: Duration::from_millis(time), status });
                self.job_start = None;
                host.observer.notify(Notice::JobEnded)?;
            }
            Message::ExecutorAdded { name, cores, time } => {
                self.cores.add_executor(history, name, cores, Duration::from_millis(time));
            }
            Message::ExecutorRemoved { name, reason, time } => {
                let is_it =
                    |executor: &&mut crate::history::Executor| executor.name == name && executor.removed.is_none();
                let Some(executor) = history.executors.iter_mut().find(is_it) else { return Ok(()) };
                let reason = reason.lines().next().unwrap_or("").to_string();
                (executor.removed, executor.reason) = (Some(Duration::from_millis(time)), Some(reason.clone()));
                // With dynamic allocation, the driver lets idle ones go.
                if !reason.contains("killed by driver") {
                    let warning = Diagnostic::warning(format!("executor {name} was lost: {reason}"));
                    host.warn(warning.note("Spark computes again what it held"))?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn while_waiting(host: &mut DriverHost, text: &str) -> Result<()> {
    if std::io::stderr().is_terminal() { host.observer.notify(Notice::Waiting(text.into())) } else { Ok(()) }
}

fn refusal(message: &str, span: Option<Span>) -> Diagnostic {
    if message.contains("too large") {
        let error = Diagnostic::error("this statement is more than one JVM method can hold");
        return error.help("bind long lists to names of their own, or read them from files");
    }
    let error = Diagnostic::error(format!("the Scala compiler refused this statement: {message}"));
    span.into_iter().fold(error, |error, span| error.at(span, "in the Scala for this"))
}
