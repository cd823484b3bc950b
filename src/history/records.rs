//! One job and its stages, as far as they have run.

use std::time::Duration;

use super::event::{JobInfo, Label, RddInfo, StageInfo, Status, TaskInfo, TaskStatus};
use crate::data::text::counted;
use crate::scheduler::{JobId, RddId, StageId};

#[derive(Clone)]
pub struct JobRecord {
    pub info: JobInfo,
    /// In order of id.
    pub stages: Vec<StageRecord>,
    pub status: Status,
    pub elapsed: Duration,
}

#[derive(Clone)]
pub struct StageRecord {
    pub info: StageInfo,
    pub attempts: usize,
    pub launched: usize,
    pub succeeded: usize,
    pub tasks: Vec<TaskInfo>,
    /// The job that had written its shuffle before this one began.
    pub(super) writer: Option<JobId>,
}

/// A stage that has begun.
pub struct Progress {
    pub stage: StageId,
    pub label: Label,
    pub done: usize,
    pub tasks: usize,
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl JobRecord {
    /// The RDD that it ran on.
    pub fn rdd(&self) -> Option<RddId> {
        self.stages.last().map(|stage| stage.info.rdd)
    }

    pub fn stage(&self, id: StageId) -> Option<&StageRecord> {
        self.position(id).map(|at| &self.stages[at])
    }

    pub(super) fn position(&self, id: StageId) -> Option<usize> {
        self.stages.binary_search_by_key(&id, |stage| stage.info.id).ok()
    }

    /// Roughly how many records it holds.
    pub(super) fn size(&self) -> usize {
        self.stages.iter().map(|stage| 1 + stage.info.rdds.len() / 2 + stage.tasks.len()).sum()
    }

    pub fn progress(&self) -> Vec<Progress> {
        let progress = |stage: &StageRecord| Progress {
            stage: stage.info.id,
            label: stage.operator(),
            done: stage.succeeded.min(stage.launched),
            tasks: stage.launched,
        };
        self.stages.iter().filter(|stage| stage.launched > 0).map(progress).collect()
    }

    /// Why some or all of the stage's tasks do not run, if they do not.
    pub fn skip(&self, stage: &StageRecord) -> Option<String> {
        let shuffle = stage.info.shuffle.as_ref()?;
        let partitions = stage.info.partitions;
        let writer = stage.writer.map_or("an earlier job".into(), |job| format!("job {job}"));
        if stage.attempts > 0 {
            return match shuffle.existing? {
                0 => None,
                all if all == partitions => Some("runs again: a fetch of its output failed".into()),
                some => Some(format!(
                    "partly skipped: {some} of its {} are left from {writer}",
                    counted(partitions, "output")
                )),
            };
        }
        Some(if partitions == 0 {
            "skipped: it has no partitions".into()
        } else if shuffle.existing.map_or(stage.writer.is_some(), |existing| existing == partitions) {
            format!("skipped: {writer} wrote its output")
        } else if let Some(reason) = &shuffle.needless_as {
            format!("skipped: {reason}")
        } else if matches!(self.status, Status::Failed | Status::Cancelled) {
            "not reached: the job ended first".into()
        } else {
            "skipped: only skipped stages read it".into()
        })
    }
}

impl StageRecord {
    pub fn last_rdd(&self) -> Option<&RddInfo> {
        self.info.rdds.iter().rfind(|rdd| rdd.id == self.info.rdd)
    }

    pub fn operator(&self) -> Label {
        self.last_rdd().map(|rdd| rdd.operator.clone()).unwrap_or_default()
    }

    pub fn successes(&self) -> impl Iterator<Item = &TaskInfo> {
        self.tasks.iter().filter(|task| task.status == TaskStatus::Succeeded)
    }

    pub fn shuffle_records(&self) -> usize {
        self.successes().map(|task| task.shuffle_records).sum()
    }

    pub fn shuffle_bytes(&self) -> usize {
        self.successes().map(|task| task.shuffle_bytes).sum()
    }

    /// Nothing if the engine does not count them.
    pub fn rows(&self) -> Option<usize> {
        self.successes().map(|task| task.rows).sum()
    }

    /// From the start of its first task to the end of its last.
    pub fn elapsed(&self) -> Option<Duration> {
        let start = self.tasks.iter().map(|task| task.start).min()?;
        let end = self.tasks.iter().map(|task| task.start + task.elapsed).max()?;
        Some(end - start)
    }
}
