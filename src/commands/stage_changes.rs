//! The scheduler's events, and what the executors hold, as changes to a picture of the stages.

use std::collections::BTreeSet;

use crate::driver::{Driver, Executors, carries_on};
use crate::history::History;
use crate::lineage::{Lineage, RddId};
use crate::output::{StageChange, StageState, TaskEnd};
use crate::scheduler::{Event, Outcome, ShuffleId, Stage, StageId, StageKind, StageSet};

/// What a picture has been told of the shuffle outputs and the caches, of which no event speaks.
pub(super) struct Holdings {
    /// As it was before the job.
    history: History,
    map_stages: Vec<MapStage>,
    caches: Vec<Cache>,
}

struct MapStage {
    id: StageId,
    shuffle: ShuffleId,
    partitions: usize,
    /// The picture shows outputs as corrupt.
    has_unnoticed: bool,
}

struct Cache {
    rdd: RddId,
    /// Nothing until the picture has been told of it.
    blocks: Option<BTreeSet<usize>>,
}

impl Holdings {
    /// For a job on `rdd`.
    pub fn new(driver: &Driver, rdd: RddId) -> Holdings {
        let cached = driver.lineage.ancestry([rdd]).into_iter().filter(|id| driver.lineage.mark(*id).storage.is_some());
        Holdings {
            history: driver.state.history.without_jobs(),
            map_stages: Vec::new(),
            caches: cached.map(|rdd| Cache { rdd, blocks: None }).collect(),
        }
    }

    /// An event's own change, and those that come with it.
    pub fn with_event(&mut self, mut change: StageChange, executors: &Executors) -> Vec<StageChange> {
        let mut more = Vec::new();
        match &mut change {
            StageChange::Created { stage, shuffle: Some(shuffle), partitions, outputs, ran_before, .. } => {
                outputs.extend((0..*partitions).filter(|map| executors.scheduler.outputs.has(*shuffle, *map)));
                *ran_before = self.history.written(*shuffle).is_some();
                let new = MapStage { id: *stage, shuffle: *shuffle, partitions: *partitions, has_unnoticed: false };
                more.push(self.map_stages.push_mut(new).missing_outputs(executors));
            }
            StageChange::TaskEnded { end: TaskEnd::Done, .. } => more = self.changed_caches(executors),
            // A fetch that fails tells the scheduler what is corrupt.
            StageChange::TaskEnded { .. } => {
                let stale = self.map_stages.iter_mut().filter(|stage| stage.has_unnoticed);
                more.extend(stale.map(|stage| stage.missing_outputs(executors)));
                more.extend(self.changed_caches(executors));
            }
            _ => {}
        }
        more.insert(0, change);
        more
    }

    pub fn after_fault(&mut self, executors: &Executors) -> Vec<StageChange> {
        let mut changes = self.changed_caches(executors);
        changes.extend(self.map_stages.iter_mut().map(|stage| stage.missing_outputs(executors)));
        changes
    }

    pub fn changed_caches(&mut self, Executors { store, lineage, .. }: &Executors) -> Vec<StageChange> {
        let mut changes = Vec::new();
        for Cache { rdd, blocks } in &mut self.caches {
            let now = store.sound_blocks(*rdd);
            if blocks.as_ref() == Some(&now) {
                continue;
            }
            let before = blocks.take().unwrap_or_default();
            changes.push(StageChange::Cache {
                rdd: *rdd,
                name: lineage.mention(*rdd).replace('`', ""),
                partitions: lineage[*rdd].partitions,
                stored: now.difference(&before).copied().collect(),
                dropped: before.difference(&now).copied().collect(),
            });
            *blocks = Some(now);
        }
        changes
    }
}

impl MapStage {
    fn missing_outputs(&mut self, executors: &Executors) -> StageChange {
        let is_counted_on = |map: &usize| executors.scheduler.outputs.has(self.shuffle, *map);
        let gone = executors.store.missing_outputs(self.shuffle, self.partitions);
        let partitions = (0..self.partitions).filter(|map| !is_counted_on(map)).collect();
        let unnoticed: Vec<usize> = gone.into_iter().filter(is_counted_on).collect();
        self.has_unnoticed = !unnoticed.is_empty();
        StageChange::OutputsMissing { stage: self.id, partitions, unnoticed }
    }
}

pub(super) fn change_of(event: &Event, lineage: &Lineage) -> Option<StageChange> {
    Some(match *event {
        Event::StageCreated(stage) => StageChange::Created {
            stage: stage.id,
            shuffle: if let StageKind::ShuffleMap(shuffle) = stage.kind { Some(shuffle) } else { None },
            parents: stage.parents.clone(),
            partitions: stage.partitions,
            calls: calls(stage, lineage),
            outputs: Vec::new(),
            ran_before: false,
        },
        Event::SetChanged { set, stage, is_member: true, .. } => {
            let state = match set {
                StageSet::Waiting => StageState::Waiting,
                StageSet::Running => StageState::Running,
                StageSet::Failed => StageState::Failed,
            };
            StageChange::Became { stage, state }
        }
        Event::StageCompleted(stage) => StageChange::Became { stage, state: StageState::Done },
        Event::StageAborted(stage, _) => StageChange::Became { stage, state: StageState::Failed },
        Event::StageSubmitted { stage, attempt, .. } => StageChange::Submitted { stage, attempt },
        Event::TaskLaunched(task) => StageChange::TaskLaunched { stage: task.stage, partition: task.partition },
        Event::TaskEnded(task, outcome) => StageChange::TaskEnded {
            stage: task.stage,
            partition: task.partition,
            end: match outcome {
                Outcome::Succeeded => TaskEnd::Done,
                Outcome::Lost => TaskEnd::Lost,
                Outcome::Threw | Outcome::Fatal | Outcome::FetchFailed(_) => TaskEnd::Failed,
            },
        },
        _ => return None,
    })
}

/// Each call by its operator, after the name that it was bound to.
fn calls(stage: &Stage, lineage: &Lineage) -> Vec<String> {
    let describe = |rdds: &[RddId]| {
        let last = rdds[rdds.len() - 1];
        let name = lineage.mark(last).variable.as_ref().map_or(String::new(), |name| format!("{name} = "));
        format!("{name}{}", lineage[last].site.operator)
    };
    stage.rdds.chunk_by(|a, b| a + 1 == *b && carries_on(lineage, *b)).map(describe).collect()
}
