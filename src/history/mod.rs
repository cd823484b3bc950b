//! What each job did, as records that own their labels. The local engine, Spark and event logs tell it in [`Event`]s.

pub mod changes;
mod curve;
mod event;
mod log;
mod records;
mod replay;
mod run;
mod secrets;
mod settings;
mod sql;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use indexmap::IndexSet;

pub use curve::Curve;
pub use event::{Event, JobInfo, Kept, Measures, RddInfo, ShuffleInfo, StageInfo, Status, TaskInfo, TaskStatus};
pub use log::{Application, Heading, Opened, open_log};
pub use records::{Chore, Executor, JobRecord, Progress, StageRecord, millis};
pub use replay::{CriticalPath, LITTLE, Replay};
pub use run::{RanStage, Run, Worked};
pub use settings::Settings;
pub use sql::{
    Figures, Fragment, JoinMethod, Operator, Origin, Partitioning, Plan, Query, QueryId, Role, Source, describe,
};

use crate::data::limits::saturated;
use crate::scheduler::{JobId, ShuffleId, StageId};

/// The oldest jobs are forgotten once all have more stages and tasks than this.
const MAX_RECORDS: usize = 300_000;

#[derive(Default)]
pub struct History {
    jobs: BTreeMap<JobId, JobRecord>,
    running: BTreeSet<JobId>,
    /// Jobs can share a stage. Its tasks go to the one that last submitted it, or else the first that had it.
    owners: BTreeMap<StageId, JobId>,
    shuffles: BTreeMap<ShuffleId, Written>,
    records: usize,
    /// It is a log's, so it forgets no job.
    pub is_of_a_log: bool,
    /// Only a log has these.
    pub executors: Vec<Executor>,
    pub queries: BTreeMap<QueryId, Query>,
    /// Those that it began with.
    pub settings: Settings,
    /// It is of a shell, a notebook or a server, so the time between its jobs is people's.
    pub is_interactive: bool,
    errors: IndexSet<String>,
}

/// The job that last wrote to a shuffle, and the most that one job has written to it.
#[derive(Clone, Copy, Default)]
pub struct Written {
    job: JobId,
    pub records: usize,
    pub bytes: usize,
}

impl History {
    /// An event about a job or stage that is not known is passed over.
    pub fn hear(&mut self, event: Event) {
        match event {
            Event::JobStarted(job, stages) => self.start_job(job, stages),
            Event::StageSubmitted { stage, tasks } => self.submit_stage(stage, tasks),
            Event::TaskEnded(task) => {
                if let Some(stage) = self.stage_mut(task.stage) {
                    stage.succeeded += usize::from(task.status == TaskStatus::Succeeded);
                    stage.tasks.push(task);
                }
            }
            Event::JobEnded { job, time, status } => self.end_job(job, time, status),
        }
    }

    fn start_job(&mut self, info: JobInfo, mut stages: Vec<StageInfo>) {
        stages.sort_by_key(|stage| stage.id);
        let job = info.id;
        self.running.insert(job);
        let record = |info: StageInfo| StageRecord {
            writer: info.shuffle.as_ref().and_then(|shuffle| self.written(shuffle.id)).map(|written| written.job),
            shared_with: Some(*self.owners.entry(info.id).or_insert(job)).filter(|owner| *owner != job),
            lost_outputs: 0,
            completed: None,
            name: None,
            work: None,
            chore: None,
            input: Default::default(),
            profile: 0,
            cores_per_task: 1.0,
            info,
            attempts: 0,
            launched: 0,
            succeeded: 0,
            tasks: Vec::new(),
        };
        let stages = stages.into_iter().map(record).collect();
        self.jobs
            .insert(job, JobRecord { info, stages, status: Status::Running, elapsed: Duration::ZERO, error: None });
    }

    /// As in Spark, a stage is run for the earliest job that still needs it.
    fn submit_stage(&mut self, id: StageId, tasks: usize) {
        if self.owners.get(&id).is_some_and(|owner| !self.running.contains(owner)) {
            let needs_it = |job: &&JobId| self.job(**job).is_some_and(|job| job.stage(id).is_some());
            self.owners.extend(self.running.iter().find(needs_it).map(|job| (id, *job)));
        }
        if let Some(stage) = self.stage_mut(id) {
            stage.attempts += 1;
            stage.completed = None;
            stage.launched = stage.launched.saturating_add(tasks);
        }
    }

    fn end_job(&mut self, id: JobId, time: Duration, status: Status) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        self.running.remove(&id);
        job.status = status;
        job.elapsed = time.saturating_sub(job.info.time);
        for stage in job.stages.iter().filter(|stage| stage.succeeded > 0) {
            if let Some(shuffle) = &stage.info.shuffle {
                let written = self.shuffles.entry(shuffle.id).or_default();
                written.job = id;
                written.records = written.records.max(saturated(stage.shuffle_records()));
                written.bytes = written.bytes.max(saturated(stage.shuffle_bytes()));
            }
        }
        self.records += job.size();
        while self.records > MAX_RECORDS && self.jobs.len() > 1 && !self.is_of_a_log {
            self.forget_oldest();
        }
    }

    fn forget_oldest(&mut self) {
        let Some((id, job)) = self.jobs.pop_first() else { return };
        self.records = self.records.saturating_sub(job.size());
        for stage in &job.stages {
            if self.owners.get(&stage.info.id) == Some(&id) {
                self.owners.remove(&stage.info.id);
            }
        }
    }

    fn stage_mut(&mut self, id: StageId) -> Option<&mut StageRecord> {
        let job = self.jobs.get_mut(self.owners.get(&id)?)?;
        job.position(id).map(|at| &mut job.stages[at])
    }

    /// A history with no jobs, which knows who wrote each shuffle.
    pub fn without_jobs(&self) -> History {
        History { shuffles: self.shuffles.clone(), ..History::default() }
    }

    /// In order of id.
    pub fn jobs(&self) -> impl DoubleEndedIterator<Item = &JobRecord> + ExactSizeIterator + Clone {
        self.jobs.values()
    }

    pub fn job(&self, id: JobId) -> Option<&JobRecord> {
        self.jobs.get(&id)
    }

    pub fn latest(&self) -> Option<&JobRecord> {
        self.jobs().next_back()
    }

    pub fn stage(&self, id: StageId) -> Option<(&JobRecord, &StageRecord)> {
        let job = self.job(*self.owners.get(&id)?)?;
        Some((job, job.stage(id)?))
    }

    /// Whether its tasks ran on Spark, which measures them and names their executors.
    pub fn is_of_spark(&self) -> bool {
        self.is_of_a_log || !self.executors.is_empty()
    }

    /// Its place among the errors, for a task to refer to.
    pub fn note_error(&mut self, error: String) -> u32 {
        self.errors.insert_full(error).0 as u32
    }

    /// Why a task on Spark did not succeed.
    pub fn error(&self, task: &TaskInfo) -> Option<&str> {
        self.errors.get_index(task.error? as usize).map(String::as_str)
    }

    /// The errors of some tasks, with how often each came: the commonest first.
    pub fn errors_of<'a>(&self, tasks: impl Iterator<Item = &'a TaskInfo>) -> Vec<(&str, usize)> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        tasks.filter_map(|task| self.error(task)).for_each(|error| *counts.entry(error).or_default() += 1);
        let mut errors = Vec::from_iter(counts);
        errors.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        errors
    }

    pub fn query_of(&self, job: &JobRecord) -> Option<&Query> {
        self.queries.get(&job.info.query?)
    }

    /// The stages that ran tasks for a query.
    pub fn stages_of<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = &'a StageRecord> {
        let jobs = query.jobs.iter().filter_map(|id| self.job(*id));
        jobs.flat_map(|job| &job.stages).filter(|stage| !stage.tasks.is_empty())
    }

    pub fn written(&self, shuffle: ShuffleId) -> Option<Written> {
        self.shuffles.get(&shuffle).copied()
    }
}
