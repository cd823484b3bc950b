//! What each of Spark's events does to the history, as in the History Server's own listener.

mod executors;

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use serde_json::{Result, from_str};

use super::queries::Queries;
use super::resources::Resources;
use super::schema::{self, Figure};
use super::{Application, jobs, naming, tasks};
use crate::data::text::counted;
use crate::history::text::{error_message, label, plain_site};
use crate::history::{Event, JobInfo, Settings, Status, TaskInfo, TaskStatus};

/// How shells, notebooks and servers name their applications, and the files in which they put what is typed.
const SHELL_NAMES: [&str; 9] = [
    "Spark shell",
    "PySparkShell",
    "Databricks Shell",
    "SparkSQL::",
    "sparklyr",
    "Zeppelin",
    "livy-session-",
    "Thrift JDBC",
    "Spark Connect server",
];
const TYPED_FILES: [&str; 6] = ["<console>", "<stdin>", "<pastie>", "<python-input-", "<ipython-input-", "ipykernel_"];

pub type Handler = fn(&mut Listener, &str) -> Result<()>;

#[derive(Default)]
pub struct Listener {
    pub application: Application,
    pub has_started: bool,
    /// The times of the earliest event and the latest.
    first: Option<Duration>,
    now: Duration,
    /// The latest but for the comings and goings of executors.
    worked_until: Duration,
    /// The numbers of the parts of a log that Databricks rolled.
    parts: Vec<u32>,
    resources: Resources,
    /// Those of the last job, which the next mostly shares.
    settings: Arc<Settings>,
    /// Each executor's place in the history's list.
    executors: HashMap<String, usize>,
    /// The tasks that have started and not ended, by Spark's id.
    running: HashMap<u64, TaskInfo>,
    queries: Queries,
    sites: jobs::Sites,
    /// Tasks whose job's start is not in the log.
    orphans: usize,
    /// The starts of other applications, as when logs are joined.
    restarts: usize,
}

impl Listener {
    pub fn new() -> Listener {
        let mut listener = Listener::default();
        listener.application.history.is_of_a_log = true;
        listener
    }

    /// Nothing for an event that is passed over.
    pub fn handler(kind: &str) -> Option<Handler> {
        Some(match kind.trim_start_matches("org.apache.spark.sql.execution.ui.") {
            "SparkListenerTaskStart" => Listener::start_task,
            "SparkListenerTaskEnd" => Listener::end_task,
            "SparkListenerStageSubmitted" => Listener::submit_stage,
            "SparkListenerStageCompleted" => Listener::complete_stage,
            "SparkListenerJobStart" => Listener::start_job,
            "SparkListenerJobEnd" => Listener::end_job,
            "SparkListenerExecutorAdded" => Listener::add_executor,
            "SparkListenerExecutorRemoved" => Listener::remove_executor,
            "SparkListenerStageExecutorMetrics" => Listener::measure_executor,
            "SparkListenerResourceProfileAdded" => Listener::add_profile,
            "SparkListenerLogStart" | "DBCEventLoggingListenerMetadata" => Listener::start_log,
            "SparkListenerEnvironmentUpdate" => Listener::update_environment,
            "SparkListenerApplicationStart" => Listener::start_application,
            "SparkListenerApplicationEnd" => Listener::end_application,
            "SparkListenerSQLExecutionStart" => Listener::start_query,
            "SparkListenerSQLAdaptiveExecutionUpdate" => Listener::replan_query,
            "SparkListenerDriverAccumUpdates" => Listener::measure_query,
            "SparkListenerSQLExecutionEnd" => Listener::end_query,
            other if other.ends_with("ThriftServerSessionCreated") => Listener::open_session,
            other if other.ends_with("ConnectSessionStarted") => Listener::open_session,
            _ => return None,
        })
    }

    /// An event with no time is taken to follow the one before.
    fn time(&mut self, millis: Figure) -> Duration {
        if millis.0 == 0 {
            return self.now;
        }
        let time = Duration::from_millis(millis.0);
        self.first = Some(self.first.map_or(time, |first| first.min(time)));
        self.worked_until = self.worked_until.max(time);
        self.now = self.worked_until;
        time
    }

    fn start_log(&mut self, line: &str) -> Result<()> {
        let event: schema::LogStart = from_str(line)?;
        self.application.version = event.version.as_deref().map(label);
        self.parts.extend(event.part);
        self.application.history.is_interactive |= event.part.is_some();
        Ok(())
    }

    fn update_environment(&mut self, line: &str) -> Result<()> {
        let properties = from_str::<schema::Environment>(line)?.properties.unwrap_or_default();
        let history = &mut self.application.history;
        history.settings = properties.settings.over(&history.settings);
        history.is_interactive |= properties.is_of_a_repl;
        Ok(())
    }

    fn open_session(&mut self, _: &str) -> Result<()> {
        self.application.history.is_interactive = true;
        Ok(())
    }

    fn start_application(&mut self, line: &str) -> Result<()> {
        let event: schema::ApplicationEvent = from_str(line)?;
        self.application.start = self.time(event.time);
        self.restarts += usize::from(self.has_started);
        self.has_started = true;
        self.application.name = label(&event.name.unwrap_or_default());
        self.application.id = event.id.as_deref().map(label);
        Ok(())
    }

    fn end_application(&mut self, line: &str) -> Result<()> {
        self.time(from_str::<schema::ApplicationEvent>(line)?.time);
        self.application.has_ended = true;
        Ok(())
    }

    fn start_query(&mut self, line: &str) -> Result<()> {
        let query: schema::QueryStart = from_str(line)?;
        let time = self.time(query.time);
        self.queries.start(query, time);
        Ok(())
    }

    fn replan_query(&mut self, line: &str) -> Result<()> {
        let query: schema::QueryStart = from_str(line)?;
        self.queries.replan(query.id, query.plan);
        Ok(())
    }

    fn measure_query(&mut self, line: &str) -> Result<()> {
        let event: schema::DriverMetrics = from_str(line)?;
        for (metric, value) in event.values {
            self.queries.measure_in_driver(event.query, metric, value.unwrap_or(0.0) as u64);
        }
        Ok(())
    }

    fn end_query(&mut self, line: &str) -> Result<()> {
        let query: schema::QueryEnd = from_str(line)?;
        let time = self.time(query.time);
        self.queries.end(&self.application.history, query.id, time, query.error.as_deref());
        Ok(())
    }

    fn start_job(&mut self, line: &str) -> Result<()> {
        let mut event: schema::JobStart = from_str(line)?;
        let (time, properties) = (self.time(event.time), event.properties.take().unwrap_or_default());
        let settings = properties.settings.over(&self.application.history.settings);
        if settings != *self.settings {
            self.settings = Arc::new(settings);
        }
        let own = properties.description.map(|description| plain_site(&label(&description)).to_string());
        let description = own.or_else(|| self.queries.title(properties.query?).map(String::from));
        let known = JobInfo {
            time,
            description: description.filter(|description| !description.is_empty()),
            is_of_a_stream: properties.is_of_a_stream,
            query: properties.query,
            settings: self.settings.clone(),
            ..JobInfo::default()
        };
        self.application.history.hear(jobs::started(event, known, &mut self.sites));
        Ok(())
    }

    fn end_job(&mut self, line: &str) -> Result<()> {
        let event: schema::JobEnd = from_str(line)?;
        let (job, time) = (event.id as usize, self.time(event.time));
        let status = if event.result.name == "JobSucceeded" { Status::Succeeded } else { Status::Failed };
        let history = &mut self.application.history;
        history.hear(Event::JobEnded { job, time, status });
        if let Some(job) = history.jobs.get_mut(&job) {
            job.error = event.result.exception.and_then(|exception| exception.message).as_deref().map(error_message);
            job.stages.iter_mut().for_each(|stage| stage.tasks.shrink_to_fit());
        }
        Ok(())
    }

    fn submit_stage(&mut self, line: &str) -> Result<()> {
        let submitted = from_str::<schema::StageEvent>(line)?.stage;
        let (stage, tasks) = (submitted.id as usize, submitted.tasks.count());
        if submitted.profile.0 > 0 {
            self.resources.of_stages.insert(stage, submitted.profile.small());
        }
        self.application.history.hear(Event::StageSubmitted { stage, tasks });
        Ok(())
    }

    fn complete_stage(&mut self, line: &str) -> Result<()> {
        let completed = from_str::<schema::StageEvent>(line)?.stage;
        let (id, history) = (completed.id as usize, &mut self.application.history);
        self.queries.end_stage(history, id, completed.totals, completed.failure.is_some());
        if let Some(stage) = history.stage_mut(id) {
            stage.completed = (completed.end.0 > 0).then(|| Duration::from_millis(completed.end.0));
        }
        Ok(())
    }

    fn describe(&mut self, event: &schema::TaskEvent) -> TaskInfo {
        let start = self.time(event.task.start);
        let end = self.time(event.task.end);
        let at = self.executor(&event.task.executor, start);
        tasks::learn_of_executor(event, &mut self.application.history.executors[at]);
        tasks::describe(event, at, start..end)
    }

    fn start_task(&mut self, line: &str) -> Result<()> {
        let event: schema::TaskEvent = from_str(line)?;
        let task = self.describe(&event);
        self.running.insert(event.task.id.0, task);
        Ok(())
    }

    fn end_task(&mut self, line: &str) -> Result<()> {
        let event: schema::TaskEvent = from_str(line)?;
        let mut task = self.describe(&event);
        self.running.remove(&event.task.id.0);
        let history = &mut self.application.history;
        let Some(stage) = history.stage_mut(task.stage) else {
            self.orphans += 1;
            return Ok(());
        };
        // This is a second report on a task that had succeeded: its output went with its executor.
        if event.reason.name == "Resubmitted" {
            stage.lost_outputs += 1;
            return Ok(());
        }
        if event.kind == "ShuffleMapTask" && stage.info.shuffle.is_none() {
            jobs::make_map_stage(&mut stage.info);
        }
        // A vector that doubles can take twice the room that a large stage needs.
        if stage.tasks.len() == stage.tasks.capacity() {
            let expected = stage.launched.saturating_sub(stage.tasks.len());
            stage.tasks.reserve_exact(expected.min(8 * stage.tasks.len() + 256).max(stage.tasks.len() / 8 + 1));
        }
        if task.status == TaskStatus::Succeeded {
            let bytes = event.metrics.as_ref().map_or(0, |metrics| metrics.input.bytes.0);
            stage.input.bytes = stage.input.bytes.saturating_add(bytes);
            stage.input.most_bytes = stage.input.most_bytes.max(bytes);
            self.queries.end_task(history, task.stage, line);
        }
        task.error = tasks::error(&event.reason).map(|error| history.note_error(error));
        history.hear(Event::TaskEnded(task));
        Ok(())
    }

    pub fn finish(mut self) -> Application {
        let mut application = self.application;
        application.start = self.first.unwrap_or_default();
        application.end = self.now;
        let history = &mut application.history;
        let mut unfinished: Vec<_> = self.running.drain().collect();
        unfinished.sort_unstable_by_key(|(id, _)| *id);
        for (_, task) in unfinished {
            // Its end may have been dropped from the log. It cannot have mattered after its job's.
            let job = history.stage(task.stage).map(|(job, _)| job).filter(|job| job.status != Status::Running);
            let elapsed = job.map_or(self.now, |job| job.end()).saturating_sub(task.start);
            history.hear(Event::TaskEnded(TaskInfo { status: TaskStatus::Running, elapsed, ..task }));
        }
        for job in history.jobs.values_mut().filter(|job| job.status == Status::Running) {
            job.elapsed = self.now.saturating_sub(job.info.time);
        }
        self.resources.share_out(history);
        tasks::place_on_cores(history);
        history.queries = self.queries.finish(history, self.now);
        naming::name_stages(history);
        let is_typed = |site: &str| TYPED_FILES.iter().any(|file| site.contains(file));
        history.is_interactive |= SHELL_NAMES.iter().any(|name| application.name.starts_with(name))
            || history.jobs().any(|job| job.info.site.as_deref().is_some_and(is_typed));
        let warnings = &mut application.warnings;
        let mut expected = std::iter::once(0).chain(self.parts.iter().map(|part| part.saturating_add(1)));
        if let Some(missing) = self.parts.iter().find_map(|part| expected.next().filter(|expected| expected < part)) {
            warnings.push(format!("part {missing} of the rolled log is missing, counting from 0"));
        }
        if self.restarts > 0 {
            warnings.push(format!("this holds {} applications, whose jobs are mixed up here", self.restarts + 1));
        }
        if self.orphans > 0 {
            warnings.push(format!("the log lacks the jobs of {}, which are left out", counted(self.orphans, "task")));
        }
        if !application.has_ended {
            warnings.push("the log has no end: the application is in progress, or was killed".into());
        }
        application
    }
}
