//! What a step of a job does to its stages, for a front end that draws them.

use serde::Serialize;

use crate::scheduler::{RddId, ShuffleId, StageId};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum StageChange {
    Created {
        stage: StageId,
        /// The shuffle that it writes, unless it gives the job's result.
        shuffle: Option<ShuffleId>,
        parents: Vec<StageId>,
        partitions: usize,
        /// The calls that made its RDDs.
        calls: Vec<String>,
        /// The partitions whose outputs an earlier job has left.
        outputs: Vec<usize>,
        /// An earlier job wrote its shuffle, so the other outputs were lost.
        ran_before: bool,
    },
    Became {
        stage: StageId,
        state: StageState,
    },
    Submitted {
        stage: StageId,
        attempt: usize,
    },
    TaskLaunched {
        stage: StageId,
        partition: usize,
    },
    TaskEnded {
        stage: StageId,
        partition: usize,
        end: TaskEnd,
    },
    OutputsMissing {
        stage: StageId,
        /// Those that the scheduler knows to be missing, whether they were lost or never written.
        partitions: Vec<usize>,
        /// Those that it still counts on.
        unnoticed: Vec<usize>,
    },
    /// The tasks that are running on it are lost.
    ExecutorKilled {
        executor: usize,
    },
    /// The partitions that a cached RDD has gained and lost since it was last told of.
    Cache {
        rdd: RddId,
        name: String,
        partitions: usize,
        stored: Vec<usize>,
        dropped: Vec<usize>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TaskEnd {
    Done,
    Failed,
    Lost,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum StageState {
    Waiting,
    Running,
    Failed,
    Done,
}
