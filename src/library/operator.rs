//! The RDD operators by name. The table gives their types; the session gives them their meaning.

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Source(Source),
    Narrow(Narrow),
    Wide(Wide),
    Storage(Storage),
    Action(Action),
    Fact(Fact),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Parallelize,
    Empty,
    Range,
    TextFile,
    WholeTextFiles,
    Stdin,
    Csv,
    Json,
    Parquet,
    Delta,
    ById,
    Rejects,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Narrow {
    Map,
    FlatMap,
    Filter,
    MapValues,
    FlatMapValues,
    KeyBy,
    Keys,
    Values,
    MapPartitions,
    MapPartitionsWithIndex,
    Glom,
    Sample,
    SampleByKey,
    RandomSplit,
    Union,
    Zip,
    ZipPartitions,
    ZipWithIndex,
    ZipWithUniqueId,
    Cartesian,
    Coalesce,
    SlideWindow,
    Sources,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wide {
    ReduceByKey,
    FoldByKey,
    AggregateByKey,
    CombineByKey,
    GroupByKey,
    GroupBy,
    Distinct,
    PartitionBy,
    Repartition,
    RepartitionAndSort,
    SortInGroups,
    SortByKey,
    SortBy,
    Join(Join),
    Cogroup,
    Intersection,
    Subtract,
    SubtractByKey,
}

/// Which sides of a join keep their rows that have no match.
#[derive(Clone, Copy, PartialEq)]
pub enum Join {
    Inner,
    Left,
    Right,
    Full,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Persist,
    Unpersist,
    Checkpoint,
    SetCheckpointDir,
    SetName,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Collect,
    Count,
    First,
    Take,
    Top,
    TakeOrdered,
    TakeSample,
    IsEmpty,
    Reduce,
    Fold,
    Aggregate,
    TreeReduce,
    TreeAggregate,
    Sum,
    Mean,
    Stdev,
    Variance,
    Stats,
    Histogram,
    Min,
    Max,
    CountByKey,
    CountByValue,
    CollectAsMap,
    Lookup,
    Foreach,
    ForeachPartition,
    Save(FileFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileFormat {
    Text,
    Csv,
    Json,
    Parquet,
}

/// What the driver knows or makes without a job of the user's.
#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Id,
    Name,
    StorageLevel,
    Partitions,
    Partitioner,
    IsCheckpointed,
    DebugString,
    JobStats,
    LastJobStats,
    Description,
    DefaultParallelism,
    HashPartitioner,
    RangePartitioner,
    OwnPartitioner,
    Master,
    PathExists,
    Setup(Setup),
    NewAccumulator,
    AccumulatorValue,
    ResetAccumulator,
}

/// What a program does to make its SparkContext.
#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    NewConf,
    SetMaster,
    SetParallelism,
    NewContext,
    GetOrCreate,
    Stop,
}
