//! What defines an RDD: its partitions, its dependencies, how it computes, and its partitioner.

use std::sync::Arc;

use super::{Lineage, Partitioner, RddId, ShuffleId};
use crate::data::{Column, Map, Range, RowSet, Type};
use crate::diagnostic::Span;
use crate::eval::{Fold, Frame, Function, Start};
use crate::formats::InputFormat;
use crate::library::Join;

pub struct Rdd {
    pub id: RddId,
    pub site: Site,
    pub class: Class,
    pub row: Type,
    pub partitions: usize,
    pub dependencies: Vec<Dependency>,
    pub compute: Compute,
    pub partitioner: Option<Arc<Partitioner>>,
    /// The files that it reads.
    pub path: Option<String>,
    pub is_checkpointed: bool,
    /// A job has run on it or on a descendant, so it is too late to ask for a checkpoint.
    pub is_covered: bool,
    /// One task may reach the same partition by several narrow paths.
    pub forks: bool,
    /// Computing it again, from its sources on, surely gives the same rows and shows nothing.
    pub is_repeatable: bool,
}

/// The call that made an RDD. One call may make several.
#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    pub operator: &'static str,
    pub span: Span,
}

/// Spark's class for an RDD, without the `RDD`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    ParallelCollection,
    Empty,
    Hadoop,
    WholeTextFile,
    MapPartitions,
    Shuffled,
    CoGrouped,
    Subtracted,
    Union,
    PartitionerAwareUnion,
    Coalesced,
    Cartesian,
    ZippedPartitions,
    ZippedWithIndex,
    PartitionwiseSampled,
    ReliableCheckpoint,
    /// By its whole name, as Spark gives it.
    Reported(&'static str),
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Class::Reported(name) => f.write_str(name),
            Class::ZippedPartitions => f.write_str("ZippedPartitionsRDD2"),
            _ => write!(f, "{self:?}RDD"),
        }
    }
}

#[derive(Clone)]
pub enum Dependency {
    /// The parent, and the type that its rows are read as.
    Narrow(RddId, Type),
    Shuffle(Arc<Shuffle>),
}

pub struct Shuffle {
    pub id: ShuffleId,
    pub parent: RddId,
    /// The RDD that reads it.
    pub child: RddId,
    /// The type that the parent's pairs are read as.
    pub row: Type,
    pub partitioner: Arc<Partitioner>,
    /// Applied to each map partition before it is written.
    pub combine: Option<Fold>,
    pub why: Why,
    /// The key is this part of the value, as after `sortBy(_.name)`, so only values are stored.
    pub key_in_value: Option<Vec<usize>>,
}

/// Why a shuffle could not be avoided.
pub enum Why {
    NoPartitioner,
    OtherPartitioner(Arc<Partitioner>),
    /// The operator makes its own keys, which no partitioner has placed.
    NewKeys,
    /// The parent is partitioned, but by keys of a narrower type than they are read as.
    WidenedKeys,
    Sorting,
    Dealing,
}

impl Shuffle {
    /// The functions of its map-side combine.
    pub fn functions(&self) -> Vec<&Arc<Function>> {
        self.combine.as_ref().map_or(Vec::new(), functions_of)
    }

    /// Pairs as they are stored.
    pub fn without_keys(&self, pairs: Column) -> Column {
        if self.key_in_value.is_some() { pairs.field(1) } else { pairs }
    }

    /// Stored rows as pairs again.
    pub fn with_keys(&self, stored: Column) -> Column {
        match &self.key_in_value {
            Some(path) => Column::pair(path.iter().fold(stored.clone(), |part, index| part.field(*index)), stored),
            None => stored,
        }
    }
}

impl Dependency {
    /// Whether the rows that come through it would surely be the same if they were computed again.
    pub fn is_repeatable(&self, lineage: &Lineage) -> bool {
        let combines = self.shuffle().map_or(Vec::new(), Shuffle::functions);
        lineage[self.parent()].is_repeatable && combines.into_iter().all(is_repeatable)
    }

    pub fn parent(&self) -> RddId {
        match self {
            Dependency::Narrow(parent, _) => *parent,
            Dependency::Shuffle(shuffle) => shuffle.parent,
        }
    }

    /// The type that the parent's rows are read as.
    pub fn row(&self) -> &Type {
        match self {
            Dependency::Narrow(_, row) => row,
            Dependency::Shuffle(shuffle) => &shuffle.row,
        }
    }

    pub fn shuffle(&self) -> Option<&Shuffle> {
        if let Dependency::Shuffle(shuffle) = self { Some(shuffle) } else { None }
    }
}

/// How a partition's rows come from those of the dependencies.
pub enum Compute {
    Collection(Arc<dyn InputFormat>),
    Range(Range),
    Read(Arc<dyn InputFormat>),
    Checkpoint,
    /// The rows of each dependency's same partition, as they are.
    Pass,
    Map(Arc<Function>),
    Filter(Arc<Function>),
    FlatMap(Arc<Function>),
    /// The function takes a pair, and each item that it gives gets that pair's key.
    FlatMapValues(Arc<Function>),
    /// The function takes `(partition number, rows)`, with a list of rows from each dependency, and gives a list.
    WholePartition(Arc<Function>),
    /// With a seed for each partition.
    Sample(Sampler, Vec<i64>),
    /// These rows of its parent.
    Pick(RowSet),
    /// Pairs each row with a number: from its partition's entry here, in steps of 1.
    NumberFrom(Vec<i64>),
    /// Pairs each row with a number: from its partition's number, in steps of the partition count.
    NumberUniquely,
    /// Gives the rows keys that go round so many partitions.
    Deal(usize),
    /// One row for the partition: its fold's result. Without a zero, that is in a list, which is empty if there are no rows.
    FoldPartition(Fold),
    Union,
    Coalesce,
    Zip,
    Cartesian,
    Combine(Fold),
    /// Each row once. The fold has Units for states.
    Distinct(Fold),
    /// A list of values for each key; or, from several dependencies, a tuple of lists.
    Group,
    Sort {
        ascending: bool,
        /// A window's keys are `(key, order, place)`, where the places follow the order in which the rows come.
        has_places: bool,
    },
    /// Reads the dependencies of the CoGroupedRDD above it directly, as a join needs no lists.
    Join(Join, RddId),
    Subtract,
    Window(Box<Window>),
}

/// One pass over rows that are sorted by key and order.
pub struct Window {
    /// How many rows on each side a row is shown.
    pub before: usize,
    pub after: usize,
    pub frames: Vec<Frame>,
    /// Of the frames' states.
    pub merge: Arc<Function>,
    /// Nothing if no result needs all the rows of its key.
    pub all: Option<Fold>,
    /// What the rows of a key are told of its merged state.
    pub answers: Arc<Function>,
}

#[derive(Clone)]
pub enum Sampler {
    /// A row is kept if its draw from `[0, 1)` lies in this part.
    Between(f64, f64),
    /// A row is kept with this chance; or, if it `replaces`, so many times on average.
    Fraction { fraction: f64, replaces: bool },
    /// The same, by the fraction that a map has for the row's key.
    ByKey { fractions: Arc<Map>, replaces: bool },
}

impl Compute {
    /// Every function that it may call.
    pub fn all_functions(&self) -> Vec<&Arc<Function>> {
        match self {
            Compute::Map(f)
            | Compute::Filter(f)
            | Compute::FlatMap(f)
            | Compute::FlatMapValues(f)
            | Compute::WholePartition(f) => vec![f],
            Compute::Combine(fold) | Compute::Distinct(fold) | Compute::FoldPartition(fold) => functions_of(fold),
            Compute::Window(window) => {
                window.all.iter().flat_map(functions_of).chain([&window.merge, &window.answers]).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_repeatable(&self) -> bool {
        self.all_functions().into_iter().all(is_repeatable)
    }
}

fn functions_of(fold: &Fold) -> Vec<&Arc<Function>> {
    if let Start::Create(create) = &fold.start { vec![create, &fold.step] } else { vec![&fold.step] }
}

/// What is added to an accumulator can be left uncounted. A draw or a clock's reading cannot be had again.
fn is_repeatable(f: &Arc<Function>) -> bool {
    !f.has_effects || f.body.only_adds()
}

impl Rdd {
    /// The type of a pair's key (0) or value (1).
    pub fn part(&self, index: usize) -> Type {
        self.row.fields().get(index).cloned().unwrap_or(Type::Nothing)
    }

    /// The user's functions that it runs.
    pub fn functions(&self) -> Vec<&Arc<Function>> {
        match &self.compute {
            Compute::Map(f)
            | Compute::Filter(f)
            | Compute::FlatMap(f)
            | Compute::FlatMapValues(f)
            | Compute::WholePartition(f) => vec![f],
            Compute::Combine(fold) | Compute::FoldPartition(fold) => vec![&fold.step],
            _ => Vec::new(),
        }
    }
}
