//! What the end of a task leads to: a finished stage, another attempt, recovery, or an abort.

use super::{Event, Failure, JobId, MAX_ATTEMPTS, Outcome, ShuffleId, StageId, StageKind, StageSet, Task, Turn};

impl Turn<'_> {
    pub(super) fn handle_task_completion(&mut self, task: Task, outcome: Outcome) {
        // Its job may have been cancelled or aborted meanwhile.
        let Some(stage) = self.state.stages.get_mut(&task.stage) else { return };
        stage.running_tasks -= 1;
        self.tell(Event::TaskEnded(task, &outcome));
        let is_running = self.state.running.contains(&task.stage);
        match outcome {
            Outcome::Succeeded => self.handle_success(task, is_running),
            Outcome::FetchFailed(missing) => self.handle_fetch_failure(task.stage, missing, is_running),
            // The stage has failed already, and its next attempt will take this partition up.
            Outcome::Threw | Outcome::Lost if !is_running => {}
            Outcome::Lost => self.launch(Task { attempt: task.attempt + 1, ..task }),
            Outcome::Threw if task.failures + 1 < MAX_ATTEMPTS => {
                self.launch(Task { attempt: task.attempt + 1, failures: task.failures + 1, ..task })
            }
            Outcome::Threw | Outcome::Fatal => self.abort_stage(task.stage, Failure::Task(task)),
        }
    }

    fn handle_success(&mut self, task: Task, is_running: bool) {
        match task.kind {
            StageKind::ShuffleMap(shuffle) => self.state.outputs.add(shuffle, task.partition),
            StageKind::Result(job) => {
                self.state.jobs.get_mut(&job).map(|job| job.unfinished.remove(&task.partition));
            }
        }
        if is_running && self.stage(task.stage).running_tasks == 0 {
            self.finish_stage(task.stage);
        }
    }

    pub(super) fn finish_stage(&mut self, id: StageId) {
        self.set(StageSet::Running, id, false);
        if !self.missing_partitions(id).is_empty() {
            self.tell(Event::StageIncomplete(id));
            return self.submit_stage(id);
        }
        self.stage(id).fetch_failures_in_a_row = 0;
        self.tell(Event::StageCompleted(id));
        match self.stage(id).kind {
            StageKind::ShuffleMap(_) => self.submit_waiting_child_stages(id),
            StageKind::Result(job) => self.end_job(job, None),
        }
    }

    /// Both the reading stage and the map stage fail, and later run again for what they lack.
    fn handle_fetch_failure(&mut self, reader: StageId, missing: Vec<(ShuffleId, usize)>, is_running: bool) {
        for (shuffle, partition) in &missing {
            self.state.outputs.remove(*shuffle, *partition);
        }
        if !is_running {
            return;
        }
        self.set(StageSet::Running, reader, false);
        self.stage(reader).fetch_failures_in_a_row += 1;
        if self.stage(reader).fetch_failures_in_a_row >= MAX_ATTEMPTS {
            return self.abort_stage(reader, Failure::TooManyFetchFailures(reader));
        }
        self.set(StageSet::Failed, reader, true);
        for (shuffle, _) in missing {
            let map_stage = self.state.shuffle_to_stage[&shuffle];
            if self.set_of(map_stage).is_none() {
                self.set(StageSet::Failed, map_stage, true);
            }
        }
    }

    /// Fails every job that needs the stage.
    fn abort_stage(&mut self, stage: StageId, failure: Failure) {
        self.tell(Event::StageAborted(stage, failure));
        for job in self.stage(stage).jobs.clone() {
            self.end_job(job, Some(failure));
        }
    }

    /// Forgets a job, and those of its stages that no other job needs.
    pub(super) fn end_job(&mut self, job: JobId, failure: Option<Failure>) {
        let Some(ended) = self.state.jobs.remove(&job) else { return };
        for id in ended.stages {
            self.stage(id).jobs.remove(&job);
            if !self.stage(id).jobs.is_empty() {
                continue;
            }
            for set in [StageSet::Waiting, StageSet::Running, StageSet::Failed] {
                self.set(set, id, false);
            }
            if let Some(StageKind::ShuffleMap(shuffle)) = self.state.stages.remove(&id).map(|stage| stage.kind) {
                self.state.shuffle_to_stage.remove(&shuffle);
            }
        }
        self.tell(Event::JobEnded(job, failure));
    }
}
