//! The order in which a job's map stages really run, if a join's large side waits for its small one.
//!
//! The scheduler launches the small side only once it has heard of the tasks that it launched
//! before, which may be the large side's. So tasks are run here ahead of their launch, and their
//! reports are kept until it asks for them.

use std::collections::{BTreeMap, BTreeSet};

use crate::lineage::{Dependency, Lineage, ShuffleId};
use crate::plan::Plan;
use crate::scheduler::{StageKind, Task};

#[derive(Default)]
pub struct Agenda {
    waiting: BTreeMap<ShuffleId, Stage>,
    /// How many tasks each stage has that have not succeeded yet.
    unfinished: BTreeMap<ShuffleId, usize>,
}

#[derive(Default)]
struct Stage {
    tasks: Vec<Task>,
    after: BTreeSet<ShuffleId>,
}

impl Agenda {
    /// `tasks` are those that the job will launch if none fails.
    pub fn new(tasks: Vec<Task>, lineage: &Lineage, plan: &Plan) -> Agenda {
        let mut agenda = Agenda::default();
        for task in tasks {
            if let StageKind::ShuffleMap(shuffle) = task.kind {
                agenda.waiting.entry(shuffle).or_default().tasks.push(task);
                *agenda.unfinished.entry(shuffle).or_default() += 1;
            }
        }
        for (shuffle, stage) in &mut agenda.waiting {
            stage.after = shuffles_read(lineage, *shuffle);
            stage.after.extend(plan.key_filters.get(shuffle).map(|filter| filter.small));
        }
        agenda
    }

    pub(super) fn waiting_tasks(&self) -> impl Iterator<Item = Task> {
        self.waiting.values().flat_map(|stage| stage.tasks.iter().copied())
    }

    pub(super) fn note_success(&mut self, task: Task) {
        if let StageKind::ShuffleMap(shuffle) = task.kind {
            self.unfinished.entry(shuffle).and_modify(|count| *count -= 1);
        }
    }

    /// The tasks that wait for nothing any more.
    pub(super) fn take_ready(&mut self) -> Vec<Task> {
        let is_done = |shuffle: &ShuffleId| self.unfinished.get(shuffle).is_none_or(|count| *count == 0);
        let ready = self.waiting.extract_if(.., |_, stage| stage.after.iter().all(is_done));
        ready.flat_map(|(_, stage)| stage.tasks).collect()
    }
}

/// The shuffles that the map stage of `shuffle` reads.
fn shuffles_read(lineage: &Lineage, shuffle: ShuffleId) -> BTreeSet<ShuffleId> {
    let (mut read, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut stack = vec![lineage.shuffle(shuffle).parent];
    while let Some(id) = stack.pop() {
        for dependency in &lineage[id].dependencies {
            match dependency {
                Dependency::Shuffle(shuffle) => drop(read.insert(shuffle.id)),
                Dependency::Narrow(parent, _) => stack.extend(seen.insert(*parent).then_some(*parent)),
            }
        }
    }
    read
}
