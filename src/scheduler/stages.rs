//! The stage partitioner: cuts a lineage into stages, at its shuffles.
//!
//! Nothing here recurses, so a lineage may be as deep as memory allows.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Edge, Event, JobId, RddId, ShuffleId, Stage, StageId, StageKind, Turn, Walk};

/// What a walk back from a stage's last RDD found.
struct Reach {
    /// The RDDs of the stage.
    rdds: Vec<RddId>,
    /// The shuffles at its edge, each with the RDD on its map side.
    shuffles: Vec<(ShuffleId, RddId)>,
}

/// A stage that cannot have its id until all of its parents have theirs.
struct Unfinished {
    kind: StageKind,
    rdd: RddId,
    reach: Reach,
    parents: Vec<StageId>,
}

impl Turn<'_> {
    /// A job's last RDD makes its ResultStage. This also makes every stage before it.
    pub(super) fn create_result_stage(&mut self, job: JobId, rdd: RddId, partitions: usize) -> StageId {
        self.tell(Event::CreatingResultStage(rdd));
        let last = self.begin_stage(StageKind::Result(job), rdd);
        let last = self.get_or_create_parent_stages(last);
        self.create_stage(last, partitions)
    }

    /// Finds or makes a ShuffleMapStage for each shuffle that `stage` reads, ancestors first.
    fn get_or_create_parent_stages(&mut self, stage: Unfinished) -> Unfinished {
        let mut descendants = Vec::new();
        let mut current = stage;
        loop {
            if let Some(&(shuffle, parent)) = current.reach.shuffles.get(current.parents.len()) {
                // One stage for each shuffle, however many paths reach it.
                if let Some(&stage) = self.state.shuffle_to_stage.get(&shuffle) {
                    self.tell(Event::StageFound { shuffle, stage });
                    current.parents.push(stage);
                } else {
                    self.tell(Event::CreatingMapStage { shuffle });
                    let parent = self.begin_stage(StageKind::ShuffleMap(shuffle), parent);
                    descendants.push(std::mem::replace(&mut current, parent));
                }
            } else if let Some(child) = descendants.pop() {
                let parent = std::mem::replace(&mut current, child);
                let partitions = self.graph.partitions(parent.rdd);
                current.parents.push(self.create_stage(parent, partitions));
            } else {
                return current;
            }
        }
    }

    fn begin_stage(&mut self, kind: StageKind, rdd: RddId) -> Unfinished {
        Unfinished { kind, rdd, reach: self.get_shuffle_dependencies(rdd), parents: Vec::new() }
    }

    fn get_shuffle_dependencies(&mut self, rdd: RddId) -> Reach {
        self.walk(Walk::ShuffleDependencies, rdd)
    }

    /// The parents that must run before `stage` can: those behind no full cache that lack outputs.
    pub(super) fn get_missing_parent_stages(&mut self, stage: StageId) -> Vec<StageId> {
        let last = self.stage(stage).rdd;
        let mut missing_parents = Vec::new();
        for (shuffle, map_side) in self.walk(Walk::MissingParents, last).shuffles {
            let parent = self.state.shuffle_to_stage[&shuffle];
            let missing = self.graph.partitions(map_side) - self.state.outputs.count(shuffle);
            self.tell(Event::ParentChecked { stage: parent, missing });
            if missing > 0 {
                missing_parents.push(parent);
            }
        }
        missing_parents.sort_unstable();
        missing_parents
    }

    /// Walks back from `last`. A narrow dependency stays in the stage; a shuffle ends that path.
    fn walk(&mut self, walk: Walk, last: RddId) -> Reach {
        self.tell(Event::WalkStarted(walk, last));
        let mut shuffles = Vec::new();
        let mut visited = HashSet::default();
        let mut stack = vec![last];
        while let Some(rdd) = stack.pop() {
            let was_visited = !visited.insert(rdd);
            self.tell(Event::Popped { rdd, was_visited, stack: &stack });
            if was_visited {
                continue;
            }
            if walk == Walk::MissingParents && self.graph.is_cached(rdd) {
                self.tell(Event::CacheEndsWalk(rdd));
                continue;
            }
            for dependency in self.graph.dependencies(rdd) {
                match dependency {
                    Edge::Narrow(parent) => {
                        stack.push(parent);
                        self.tell(Event::NarrowPushed(parent));
                    }
                    Edge::Shuffle(shuffle, parent) => {
                        shuffles.push((shuffle, parent));
                        self.tell(Event::ShuffleFound { shuffle, parent });
                    }
                }
            }
        }
        shuffles.sort_unstable();
        Reach { rdds: visited.into_iter().collect(), shuffles }
    }

    fn create_stage(&mut self, unfinished: Unfinished, partitions: usize) -> StageId {
        let Unfinished { kind, rdd, reach: Reach { mut rdds, .. }, mut parents } = unfinished;
        let id = self.state.next_stage;
        self.state.next_stage += 1;
        rdds.sort_unstable();
        parents.sort_unstable();
        for parent in &parents {
            self.stage(*parent).children.push(id);
        }
        if let StageKind::ShuffleMap(shuffle) = kind {
            self.state.shuffle_to_stage.insert(shuffle, id);
        }
        let (children, jobs) = (Vec::new(), BTreeSet::new());
        let stage = Stage {
            id,
            kind,
            rdd,
            rdds,
            parents,
            partitions,
            children,
            jobs,
            attempts: 0,
            fetch_failures_in_a_row: 0,
            running_tasks: 0,
        };
        self.tell(Event::StageCreated(&stage));
        self.state.stages.insert(id, stage);
        id
    }
}
