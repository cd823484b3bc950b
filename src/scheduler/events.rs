//! What the scheduler is told, and what it tells.

use std::collections::BTreeSet;

use super::{JobId, RddId, ShuffleId, Stage, StageId, Task};

pub enum Input {
    JobSubmitted {
        rdd: RddId,
        partitions: Vec<usize>,
    },
    TaskEnded(Task, Outcome),
    /// Map outputs are known to be gone, as when their executor is lost.
    OutputsLost(Vec<(ShuffleId, usize)>),
    JobCancelled(JobId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Succeeded,
    /// It threw, and may do better another time.
    Threw,
    /// Its executor died while it ran.
    Lost,
    /// It met an error that would recur.
    Fatal,
    /// These map outputs were not there.
    FetchFailed(Vec<(ShuffleId, usize)>),
}

/// Why a job ended without its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Task(Task),
    TooManyFetchFailures(StageId),
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageSet {
    Waiting,
    Running,
    Failed,
}

/// The two walks back from a stage's last RDD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walk {
    ShuffleDependencies,
    MissingParents,
}

#[derive(Debug)]
pub enum Event<'a> {
    JobSubmitted {
        job: JobId,
        rdd: RddId,
        partitions: usize,
    },
    CreatingResultStage(RddId),
    /// A shuffle's stage was asked for, and there is none yet.
    CreatingMapStage {
        shuffle: ShuffleId,
    },
    WalkStarted(Walk, RddId),
    /// An RDD came off the stack, and this is what is left on it.
    Popped {
        rdd: RddId,
        was_visited: bool,
        stack: &'a [RddId],
    },
    NarrowPushed(RddId),
    ShuffleFound {
        shuffle: ShuffleId,
        parent: RddId,
    },
    CacheEndsWalk(RddId),
    /// The walk for missing parents met this stage, which lacks so many outputs.
    ParentChecked {
        stage: StageId,
        missing: usize,
    },
    /// A shuffle's stage was asked for, and another path had already made it.
    StageFound {
        shuffle: ShuffleId,
        stage: StageId,
    },
    StageCreated(&'a Stage),
    JobStarted {
        job: JobId,
        stages: &'a [&'a Stage],
    },
    SubmitStage {
        stage: StageId,
        depth: usize,
    },
    AlreadyIn(StageSet, StageId),
    MissingParents {
        stage: StageId,
        parents: &'a [StageId],
    },
    /// A submission goes on at this depth, now that its parents have been submitted.
    Resumed {
        depth: usize,
    },
    SetChanged {
        set: StageSet,
        stage: StageId,
        is_member: bool,
        members: &'a BTreeSet<StageId>,
    },
    StageSubmitted {
        stage: StageId,
        attempt: usize,
        partitions: &'a [usize],
    },
    TaskLaunched(Task),
    TaskEnded(Task, &'a Outcome),
    StageCompleted(StageId),
    /// All its tasks succeeded, but outputs were lost meanwhile.
    StageIncomplete(StageId),
    ChildrenWoken {
        parent: StageId,
        children: &'a [StageId],
    },
    Resubmitting(&'a [StageId]),
    StageAborted(StageId, Failure),
    JobEnded(JobId, Option<Failure>),
}
