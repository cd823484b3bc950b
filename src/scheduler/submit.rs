//! Submitting stages: parents first, and only what is missing.

use super::{ActiveJob, Event, RddId, StageId, StageKind, StageSet, Task, Turn};

/// Spark's `submitStage` recurses. This is its call stack, made explicit.
enum Step {
    Submit(StageId),
    /// The stage's missing parents have been submitted.
    Wait(StageId),
}

impl Turn<'_> {
    pub(super) fn handle_job_submitted(&mut self, rdd: RddId, partitions: Vec<usize>) {
        let job = self.state.next_job;
        self.state.next_job += 1;
        self.tell(Event::JobSubmitted { job, rdd, partitions: partitions.len() });
        let final_stage = self.create_result_stage(job, rdd, partitions.len());

        let mut stages = Vec::new();
        let mut stack = vec![final_stage];
        while let Some(id) = stack.pop() {
            if self.stage(id).jobs.insert(job) {
                stages.push(id);
                stack.extend(&self.stage(id).parents);
            }
        }
        stages.sort_unstable();
        (self.listener)(Event::JobStarted {
            job,
            stages: &stages.iter().map(|id| &self.state.stages[id]).collect::<Vec<_>>(),
        });
        self.state.jobs.insert(job, ActiveJob { stages, unfinished: partitions.into_iter().collect() });
        self.submit_stage(final_stage);
    }

    /// Launches a stage's tasks; or, if parents are missing, submits those and makes it wait.
    pub(super) fn submit_stage(&mut self, stage: StageId) {
        let mut steps = vec![(Step::Submit(stage), 0)];
        while let Some((step, depth)) = steps.pop() {
            let stage = match step {
                Step::Submit(stage) => stage,
                Step::Wait(stage) => {
                    self.tell(Event::Resumed { depth });
                    self.set(StageSet::Waiting, stage, true);
                    continue;
                }
            };
            self.tell(Event::SubmitStage { stage, depth });
            if let Some(set) = self.set_of(stage) {
                self.tell(Event::AlreadyIn(set, stage));
                continue;
            }
            let missing = self.get_missing_parent_stages(stage);
            self.tell(Event::MissingParents { stage, parents: &missing });
            if missing.is_empty() {
                self.submit_missing_tasks(stage);
            } else {
                steps.push((Step::Wait(stage), depth));
                steps.extend(missing.into_iter().rev().map(|parent| (Step::Submit(parent), depth + 1)));
            }
        }
    }

    pub(super) fn set_of(&self, stage: StageId) -> Option<StageSet> {
        let state = &self.state;
        let sets = [
            (StageSet::Waiting, &state.waiting),
            (StageSet::Running, &state.running),
            (StageSet::Failed, &state.failed),
        ];
        sets.into_iter().find(|(_, members)| members.contains(&stage)).map(|(set, _)| set)
    }

    pub(super) fn missing_partitions(&self, stage: StageId) -> Vec<usize> {
        let stage = &self.state.stages[&stage];
        match stage.kind {
            StageKind::ShuffleMap(shuffle) => {
                (0..stage.partitions).filter(|partition| !self.state.outputs.has(shuffle, *partition)).collect()
            }
            StageKind::Result(job) => self.state.jobs[&job].unfinished.iter().copied().collect(),
        }
    }

    fn submit_missing_tasks(&mut self, id: StageId) {
        let partitions = self.missing_partitions(id);
        let stage = self.stage(id);
        let (kind, rdd, stage_attempt) = (stage.kind, stage.rdd, stage.attempts);
        stage.attempts += 1;
        self.set(StageSet::Running, id, true);
        self.tell(Event::StageSubmitted { stage: id, attempt: stage_attempt, partitions: &partitions });
        for partition in &partitions {
            self.launch(Task { stage: id, kind, rdd, partition: *partition, stage_attempt, attempt: 0, failures: 0 });
        }
        if partitions.is_empty() {
            self.finish_stage(id);
        }
    }

    pub(super) fn launch(&mut self, task: Task) {
        self.stage(task.stage).running_tasks += 1;
        self.tell(Event::TaskLaunched(task));
        self.launched.push(task);
    }

    pub(super) fn submit_waiting_child_stages(&mut self, parent: StageId) {
        let mut children = self.stage(parent).children.clone();
        children.retain(|child| self.state.waiting.contains(child));
        self.tell(Event::ChildrenWoken { parent, children: &children });
        for child in children {
            if self.set(StageSet::Waiting, child, false) {
                self.submit_stage(child);
            }
        }
    }

    /// Where Spark waits 200 ms for more failures, this waits for the failed stages' last tasks.
    pub(super) fn resubmit_failed_stages(&mut self) {
        if self.state.failed.is_empty() || self.state.failed.iter().any(|id| self.state.stages[id].running_tasks > 0) {
            return;
        }
        let failed: Vec<StageId> = self.state.failed.iter().copied().collect();
        self.tell(Event::Resubmitting(&failed));
        for stage in &failed {
            self.set(StageSet::Failed, *stage, false);
        }
        failed.into_iter().for_each(|stage| self.submit_stage(stage));
    }
}
