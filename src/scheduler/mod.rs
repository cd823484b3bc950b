//! Spark's DAGScheduler as a pure state machine: an [`Input`] goes in, and tasks to launch come
//! out, while a listener hears each [`Event`]. It knows no rows, threads, clocks or files.
//!
//! Methods have Spark's names. Read `stages.rs` for how a lineage is cut into stages, `submit.rs`
//! for the order in which they run, and `completion.rs` for what happens when a task ends.

mod completion;
mod events;
mod outputs;
#[cfg(test)]
mod simulation;
mod stages;
mod submit;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use events::{Event, Failure, Input, Outcome, StageSet, Walk};
pub use outputs::MapOutputs;

pub type RddId = usize;
pub type ShuffleId = usize;
pub type StageId = usize;
pub type JobId = usize;

/// How often a task may throw, and how often in a row a stage may meet a fetch failure.
pub const MAX_ATTEMPTS: usize = 4;

/// All that the scheduler knows of RDDs.
pub trait Graph {
    fn partitions(&self, rdd: RddId) -> usize;

    fn dependencies(&self, rdd: RddId) -> Vec<Edge>;

    /// Whether every partition is cached.
    fn is_cached(&self, rdd: RddId) -> bool;
}

/// A dependency on a parent RDD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Narrow(RddId),
    Shuffle(ShuffleId, RddId),
}

/// RDDs that run together, one task for each partition of the last.
#[derive(Clone, Debug)]
pub struct Stage {
    pub id: StageId,
    pub kind: StageKind,
    pub rdd: RddId,
    /// The last RDD, and all that it reaches without crossing a shuffle; in rising order.
    pub rdds: Vec<RddId>,
    pub parents: Vec<StageId>,
    /// How many partitions it must provide.
    pub partitions: usize,
    children: Vec<StageId>,
    jobs: BTreeSet<JobId>,
    /// How often its tasks have been launched.
    attempts: usize,
    fetch_failures_in_a_row: usize,
    running_tasks: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageKind {
    /// Writes the map side of a shuffle.
    ShuffleMap(ShuffleId),
    /// Gives a job its result.
    Result(JobId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Task {
    pub stage: StageId,
    pub kind: StageKind,
    pub rdd: RddId,
    pub partition: usize,
    /// Both count from 0.
    pub stage_attempt: usize,
    pub attempt: usize,
    /// How many of its earlier attempts threw. As in Spark, one that was lost with its executor does not count.
    pub failures: usize,
}

#[derive(Clone)]
struct ActiveJob {
    stages: Vec<StageId>,
    unfinished: BTreeSet<usize>,
}

#[derive(Clone, Default)]
pub struct Scheduler {
    /// Shuffle outputs outlive their job. Everything below lasts only as long as its jobs.
    pub outputs: MapOutputs,
    next_job: JobId,
    next_stage: StageId,
    jobs: BTreeMap<JobId, ActiveJob>,
    stages: BTreeMap<StageId, Stage>,
    shuffle_to_stage: BTreeMap<ShuffleId, StageId>,
    waiting: BTreeSet<StageId>,
    running: BTreeSet<StageId>,
    failed: BTreeSet<StageId>,
}

/// The scheduler while it handles one input.
struct Turn<'a> {
    state: &'a mut Scheduler,
    graph: &'a dyn Graph,
    listener: &'a mut dyn FnMut(Event),
    launched: Vec<Task>,
}

impl Scheduler {
    /// Handles one input, and gives the tasks to launch.
    pub fn handle(&mut self, input: Input, graph: &dyn Graph, listener: &mut dyn FnMut(Event)) -> Vec<Task> {
        let mut turn = Turn { state: self, graph, listener, launched: Vec::new() };
        match input {
            Input::JobSubmitted { rdd, partitions } => turn.handle_job_submitted(rdd, partitions),
            Input::TaskEnded(task, outcome) => turn.handle_task_completion(task, outcome),
            Input::OutputsLost(lost) => {
                lost.into_iter().for_each(|(shuffle, partition)| turn.state.outputs.remove(shuffle, partition))
            }
            Input::JobCancelled(job) => turn.end_job(job, Some(Failure::Cancelled)),
        }
        turn.resubmit_failed_stages();
        turn.launched
    }

    /// The id that the next job will get.
    pub fn next_job(&self) -> JobId {
        self.next_job
    }

    /// Another scheduler has begun this job, with stages up to this one. The next ids follow on from those.
    pub fn skip_past(&mut self, job: JobId, stage: Option<StageId>) {
        self.next_job = self.next_job.max(job + 1);
        self.next_stage = self.next_stage.max(stage.map_or(0, |stage| stage + 1));
    }

    /// Whether no job, and nothing of any job, is left.
    #[cfg(test)]
    fn is_idle(&self) -> bool {
        self.jobs.is_empty()
            && self.stages.is_empty()
            && self.shuffle_to_stage.is_empty()
            && self.waiting.is_empty()
            && self.running.is_empty()
            && self.failed.is_empty()
    }
}

impl Turn<'_> {
    fn tell(&mut self, event: Event) {
        (self.listener)(event);
    }

    fn stage(&mut self, id: StageId) -> &mut Stage {
        self.state.stages.get_mut(&id).expect("a stage lives as long as its jobs")
    }

    /// Puts a stage into one of the three sets or takes it out, and says whether that changed it.
    fn set(&mut self, set: StageSet, stage: StageId, is_member: bool) -> bool {
        let members = match set {
            StageSet::Waiting => &mut self.state.waiting,
            StageSet::Running => &mut self.state.running,
            StageSet::Failed => &mut self.state.failed,
        };
        let changed = if is_member { members.insert(stage) } else { members.remove(&stage) };
        if changed {
            (self.listener)(Event::SetChanged { set, stage, is_member, members });
        }
        changed
    }
}
