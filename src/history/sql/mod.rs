//! The SQL and DataFrame queries in a log, with their plans.

mod fragments;
mod roles;
mod wording;

use std::time::Duration;

pub use fragments::Fragment;
pub use roles::{JoinMethod, Origin, Partitioning, Role, Source, Spread, describe};
pub use wording::work_of_scopes;

use super::Status;
use crate::scheduler::{JobId, StageId};

pub type QueryId = u64;

/// What Spark calls an execution.
pub struct Query {
    pub id: QueryId,
    /// As Spark has it: the job's description, the text of the query, or a call site.
    pub description: String,
    /// The same on one line, and without a call site that is not in the program.
    pub title: String,
    pub start: Duration,
    pub elapsed: Duration,
    pub status: Status,
    pub error: Option<String>,
    pub jobs: Vec<JobId>,
    /// The last that Spark gave.
    pub plan: Plan,
}

/// Operators refer to one another by their places in the list. A shuffle that is used again has several parents.
#[derive(Default)]
pub struct Plan {
    /// The root comes first.
    pub operators: Vec<Operator>,
    /// Each comes after those that it reads.
    pub fragments: Vec<Fragment>,
}

pub struct Operator {
    /// As in Spark's UI, whose wrappers have numbers too.
    pub id: usize,
    pub name: String,
    pub role: Role,
    /// What it works on: a table, keys or a condition.
    pub subject: String,
    pub children: Vec<usize>,
    pub parents: Vec<usize>,
    /// Where it ran. A shuffle is written there, and read in `read_in`.
    pub stages: Vec<StageId>,
    pub read_in: Vec<StageId>,
    pub fragment: usize,
    /// The id of one of its metrics. A plan can list an operator twice, though it ran once.
    pub identity: Option<u64>,
    pub figures: Figures,
}

/// Each is missing if Spark did not measure it, or it stayed at zero.
#[derive(Clone, Copy, Default)]
pub struct Figures {
    pub rows: Option<u64>,
    pub shuffled_rows: Option<u64>,
    /// Of the files or the shuffle that it read or wrote.
    pub stored_bytes: Option<u64>,
    /// Of its rows in memory.
    pub data_bytes: Option<u64>,
    pub files: Option<u64>,
    /// Summed over tasks.
    pub nanos: Option<u64>,
    pub spilled_bytes: Option<u64>,
}

impl Figures {
    pub fn bytes(&self) -> Option<u64> {
        self.stored_bytes.or(self.data_bytes)
    }

    pub fn seconds(&self) -> Option<f64> {
        self.nanos.map(|nanos| nanos as f64 / 1e9)
    }
}

impl Operator {
    pub fn source(&self) -> Option<&Source> {
        if let Role::Scan(source) = &self.role { Some(source) } else { None }
    }

    /// The rows that it gave, if they were counted there.
    pub fn counted_rows(&self) -> Option<u64> {
        self.figures.rows.or(self.figures.shuffled_rows.filter(|_| matches!(self.role, Role::Shuffle(_))))
    }
}

impl Plan {
    /// An operator, its first child, the first child of that, and so on.
    pub fn downwards(&self, at: usize) -> impl Iterator<Item = &Operator> {
        let first_child = |operator: &&Operator| operator.children.first().map(|child| &self.operators[*child]);
        std::iter::successors(self.operators.get(at), first_child)
    }

    /// The shuffle that gives an operator's rows, if nothing but a sort lies between.
    pub fn shuffle_under(&self, at: usize) -> Option<&Operator> {
        let first = self.downwards(at).find(|operator| !operator.role.only_prepares())?;
        matches!(first.role, Role::Shuffle(_)).then_some(first)
    }

    /// The rows that an operator gave, which may have been counted further down.
    pub fn rows_from(&self, at: usize) -> Option<u64> {
        self.downwards(at).find(|it| it.counted_rows().is_some() || !it.role.keeps_rows())?.counted_rows()
    }

    /// The operator for whose sake rows are shuffled or broadcast.
    pub fn consumer(&self, exchange: &Operator) -> Option<&Operator> {
        let parent = |operator: &&Operator| operator.parents.first().map(|parent| &self.operators[*parent]);
        let above =
            |at: &usize| std::iter::successors(self.operators.get(*at), parent).find(|it| !it.role.only_prepares());
        // A join's broadcast may prune a scan as well.
        exchange.parents.iter().filter_map(above).min_by_key(|consumer| matches!(consumer.role, Role::Subquery))
    }

    /// The operators that ran in a stage, each after its inputs.
    pub fn operators_in(&self, stage: StageId) -> impl Iterator<Item = &Operator> {
        let fragments = self.fragments.iter().filter(move |fragment| fragment.stages.contains(&stage));
        let operators = fragments.flat_map(|fragment| &fragment.operators).map(|at| &self.operators[*at]);
        operators.filter(move |operator| operator.stages.contains(&stage))
    }

    /// The shuffles that a stage read.
    pub fn shuffles_into(&self, stage: StageId) -> impl Iterator<Item = &Operator> {
        let children = self.operators_in(stage).flat_map(|operator| &operator.children).map(|at| &self.operators[*at]);
        children.filter(move |child| matches!(child.role, Role::Shuffle(_)) && !child.stages.contains(&stage))
    }
}
