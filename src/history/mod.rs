//! What each job did, as records that own their labels. The local engine and Spark both tell it in [`Event`]s.

mod event;
mod records;

use std::collections::BTreeMap;
use std::time::Duration;

pub use event::{Event, JobInfo, Kept, RddInfo, ShuffleInfo, StageInfo, Status, TaskInfo, TaskStatus};
pub use records::{JobRecord, Progress, StageRecord, millis};

use crate::scheduler::{JobId, ShuffleId, StageId};

/// The oldest jobs are forgotten once all have more stages and tasks than this.
const MAX_RECORDS: usize = 300_000;

#[derive(Default)]
pub struct History {
    jobs: BTreeMap<JobId, JobRecord>,
    /// The latest job that has each stage.
    owners: BTreeMap<StageId, JobId>,
    shuffles: BTreeMap<ShuffleId, Written>,
    records: usize,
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
            Event::StageSubmitted { stage, tasks } => {
                if let Some(stage) = self.stage_mut(stage) {
                    stage.attempts += 1;
                    stage.launched += tasks;
                }
            }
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
        self.owners.extend(stages.iter().map(|stage| (stage.id, info.id)));
        let record = |info: StageInfo| StageRecord {
            writer: info.shuffle.as_ref().and_then(|shuffle| self.written(shuffle.id)).map(|written| written.job),
            info,
            attempts: 0,
            launched: 0,
            succeeded: 0,
            tasks: Vec::new(),
        };
        let stages = stages.into_iter().map(record).collect();
        self.jobs.insert(info.id, JobRecord { info, stages, status: Status::Running, elapsed: Duration::ZERO });
    }

    fn end_job(&mut self, id: JobId, time: Duration, status: Status) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        job.status = status;
        job.elapsed = time.saturating_sub(job.info.time);
        for stage in job.stages.iter().filter(|stage| stage.succeeded > 0) {
            if let Some(shuffle) = &stage.info.shuffle {
                let written = self.shuffles.entry(shuffle.id).or_default();
                written.job = id;
                written.records = written.records.max(stage.shuffle_records());
                written.bytes = written.bytes.max(stage.shuffle_bytes());
            }
        }
        self.records += job.size();
        while self.records > MAX_RECORDS && self.jobs.len() > 1 {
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
    pub fn jobs(&self) -> impl DoubleEndedIterator<Item = &JobRecord> + ExactSizeIterator {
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

    pub fn written(&self, shuffle: ShuffleId) -> Option<Written> {
        self.shuffles.get(&shuffle).copied()
    }
}
