//! The signatures of the RDD operators. Names and argument orders are those of Spark's Scala API.

mod actions;
mod later;

use super::{Body, Code, Fact, Join, Narrow, Operator, Source, Storage, Table, Wide, effect, plain};
use crate::eval::Effect;

fn operator(operator: Operator) -> Code {
    Code(Body::Operator(operator), None)
}

pub fn add(t: &mut Table) {
    sources(t);
    t.later(later::sources);
    narrow(t);
    t.later(later::narrow);
    wide(t);
    t.later(later::wide);
    storage(t);
    t.later(later::storage);
    actions::actions(t);
    t.later(later::actions);
    actions::saves(t);
    facts(t);
    t.later(later::facts);
}

fn sources(t: &mut Table) {
    let op = |source| operator(Operator::Source(source));
    t.section = "RDD sources";
    t.add("parallelize(items: List[T], numSlices?: Int): RDD[T]", op(Source::Parallelize))
        .takes_range()
        .doc(
            "An RDD of a list's items, by default in a slice for each core. A range is never written out.",
            "parallelize(1 to 5, 2).glom.collect",
            "List(List(1, 2), List(3, 4, 5))",
        )
        .add("makeRDD(items: List[T], numSlices?: Int): RDD[T]", op(Source::Parallelize))
        .takes_range();
    t.add("range(start: Int, end: Int, step: Int = 1, numSlices?: Int): RDD[Int]", op(Source::Range)).doc(
        "The Ints from `start` up to but not including `end`.",
        "range(0, 10, 4).collect",
        "List(0, 4, 8)",
    );
    t.add("textFile(path: String, minPartitions?: Int): RDD[String]", op(Source::TextFile)).doc(
        "The lines of a file, folder, glob or comma-separated list of them.",
        r#"textFile("examples/data/harbour.txt").first"#,
        r#""The tide came in before the boats did.""#,
    );
    t.add("wholeTextFiles(path: String, minPartitions?: Int): RDD[(String, String)]", op(Source::WholeTextFiles)).doc(
        "Each file's path and whole text.",
        r#"wholeTextFiles("examples/data/harbour.txt").values.first.take(8)"#,
        r#""The tide""#,
    );
    t.add(
        "csv(path: String, sep?: String, header?: Boolean, skip?: Int, decimal?: String, nulls?: Any, encoding?: String, types?: Record, ragged: Boolean = false, minPartitions?: Int, quote?: String, escape?: String, onError: String = \"fail\"): RDD[Record]",
        op(Source::Csv),
    )
    .doc("The rows of CSV files, as records whose fields may be None.", r#"csv("examples/data/orders.csv").first.product"#, r#""rope""#);
    t.add(
        "json(path: String, types?: Record, minPartitions?: Int, onError: String = \"fail\"): RDD[Record]",
        op(Source::Json),
    )
    .doc(
        "The objects of JSON Lines files, or of one JSON array.",
        r#"json("examples/data/boats.jsonl").first.name"#,
        r#""Petrel""#,
    );
    t.add("parquet(path: String, types?: Record): RDD[Record]", op(Source::Parquet)).doc(
        "The rows of Parquet files. `types` states what some columns must be.",
        r#"parallelize(List((n = 1))).saveAsParquet("out.parquet"); parquet("out.parquet").collect"#,
        "List((n = 1))",
    );
    t.add("stdin(): RDD[String]", op(Source::Stdin)).doc(
        "The lines piped to `rddsh -e` or to a script file.",
        "stdin().count",
        "0",
    );
    t.add("rdd(id: Int): RDD[Any]", op(Source::ById)).doc(
        "The RDD with this id, as `:lineage` shows it.",
        "parallelize(1 to 3).map(_ * 2); rdd(0).collect",
        "List(1, 2, 3)",
    );
}

fn narrow(t: &mut Table) {
    let op = |narrow| operator(Operator::Narrow(narrow));
    t.section = "Narrow transformations";
    t.add("RDD[T].map(f: T => U): RDD[U]", op(Narrow::Map)).doc(
        "`f` of each row. It drops the partitioner, as `f` may change keys.",
        "parallelize(1 to 3).map(_ * 2).collect",
        "List(2, 4, 6)",
    );
    t.add("RDD[T].flatMap(f: T => Many[U]): RDD[U]", op(Narrow::FlatMap)).doc(
        "The items of the lists that `f` gives; or its options, without the Nones.",
        r#"parallelize(List("a b")).flatMap(_.split(" ")).collect"#,
        r#"List("a", "b")"#,
    );
    t.add("RDD[T].filter(f: T => Boolean): RDD[T]", op(Narrow::Filter)).doc(
        "The rows for which `f` holds. It keeps the partitioner.",
        "parallelize(1 to 4).filter(_ > 2).collect",
        "List(3, 4)",
    );
    t.add("RDD[(A, V)].mapValues(f: V => U): RDD[(A, U)]", op(Narrow::MapValues)).doc(
        "`f` of each value. It keeps the partitioner.",
        r#"parallelize(List(("a", 1))).mapValues(_ + 1).collect"#,
        r#"List(("a", 2))"#,
    );
    t.add("RDD[(A, V)].flatMapValues(f: V => Many[U]): RDD[(A, U)]", op(Narrow::FlatMapValues)).doc(
        "The key with each item that `f` gives. It keeps the partitioner.",
        r#"parallelize(List(("a", 2))).flatMapValues(1 to _).collect"#,
        r#"List(("a", 1), ("a", 2))"#,
    );
    t.add("RDD[T].keyBy(f: T => A): RDD[(A, T)]", op(Narrow::KeyBy)).doc(
        "Each row with `f` of it as its key.",
        "parallelize(1 to 2).keyBy(_ % 2).collect",
        "List((1, 1), (0, 2))",
    );
    t.add("RDD[(A, V)].keys: RDD[A]", op(Narrow::Keys)).doc(
        "The keys.",
        r#"parallelize(List(("a", 1))).keys.collect"#,
        r#"List("a")"#,
    );
    t.add("RDD[(A, V)].values: RDD[V]", op(Narrow::Values)).doc(
        "The values.",
        r#"parallelize(List(("a", 1))).values.collect"#,
        "List(1)",
    );
    t.add(
        "RDD[T].mapPartitions(f: List[T] => Many[U], preservesPartitioning: Boolean = false): RDD[U]",
        op(Narrow::MapPartitions),
    )
    .doc(
        "`f` of each whole partition, which must fit in memory.",
        "parallelize(1 to 4, 2).mapPartitions(rows => List(rows.sum)).collect",
        "List(3, 7)",
    );
    t.add(
        "RDD[T].mapPartitionsWithIndex(f: (Int, List[T]) => Many[U], preservesPartitioning: Boolean = false): RDD[U]",
        op(Narrow::MapPartitionsWithIndex),
    )
    .doc(
        "`f` of each partition's number and rows.",
        "parallelize(1 to 3, 2).mapPartitionsWithIndex((i, rows) => List((i, rows.size))).collect",
        "List((0, 1), (1, 2))",
    );
    t.add("RDD[T].glom: RDD[List[T]]", op(Narrow::Glom)).doc(
        "Each partition as one list.",
        "parallelize(1 to 3, 2).glom.collect",
        "List(List(1), List(2, 3))",
    );
    t.add("RDD[T].sample(withReplacement: Boolean, fraction: Double, seed?: Int): RDD[T]", op(Narrow::Sample)).doc(
        "Each row with this probability, or this many times on average.",
        "parallelize(1 to 5).sample(false, 1.0, 7).count",
        "5",
    );
    t.add("RDD[T].randomSplit(weights: List[Double], seed?: Int): List[RDD[T]]", op(Narrow::RandomSplit)).doc(
        "Deals the rows at random into one RDD for each weight.",
        "parallelize(1 to 50).randomSplit(List(0.8, 0.2)).map(_.count).sum",
        "50",
    );
    t.add("RDD[T].union(other: RDD[T]): RDD[T]", op(Narrow::Union))
        .doc(
            "The partitions of both. If they share a partitioner, it is kept.",
            "(parallelize(1 to 2) ++ parallelize(2 to 3)).collect",
            "List(1, 2, 2, 3)",
        )
        .add("RDD[T].++(other: RDD[T]): RDD[T]", op(Narrow::Union))
        .add("union(rdds: List[RDD[T]]): RDD[T]", op(Narrow::Union))
        .add("union(first: RDD[T], others: RDD[T]*): RDD[T]", op(Narrow::Union));
    t.add("RDD[T].zip(other: RDD[U]): RDD[(T, U)]", op(Narrow::Zip)).doc(
        "Pairs rows by position. Both need as many partitions, and as many rows in each.",
        "parallelize(1 to 2).zip(parallelize(3 to 4)).collect",
        "List((1, 3), (2, 4))",
    );
    t.add("RDD[T].zipWithIndex: RDD[(T, Int)]", op(Narrow::ZipWithIndex)).doc(
        "Each row with its position. A job counts all partitions but the last, at once.",
        "parallelize(7 to 8).zipWithIndex.collect",
        "List((7, 0), (8, 1))",
    );
    t.add("RDD[T].zipWithUniqueId: RDD[(T, Int)]", op(Narrow::ZipWithUniqueId)).doc(
        "Each row with a number of its own, without a job.",
        "parallelize(7 to 9, 2).zipWithUniqueId.values.collect",
        "List(0, 1, 3)",
    );
    t.add("RDD[T].cartesian(other: RDD[U]): RDD[(T, U)]", op(Narrow::Cartesian)).doc(
        "Every pair of a row from each.",
        "parallelize(1 to 3).cartesian(parallelize(1 to 2)).count",
        "6",
    );
    t.add("RDD[T].coalesce(numPartitions: Int, shuffle: Boolean = false): RDD[T]", op(Narrow::Coalesce)).doc(
        "Merges neighbouring partitions. With `shuffle`, it is `repartition`.",
        "parallelize(1 to 4, 4).coalesce(2).glom.collect",
        "List(List(1, 2), List(3, 4))",
    );
}

fn wide(t: &mut Table) {
    let op = |wide| operator(Operator::Wide(wide));
    t.section = "Wide transformations";
    t.add("RDD[(K, V)].reduceByKey(func: (V, V) => V, numPartitions?: Split): RDD[(K, V)]", op(Wide::ReduceByKey))
        .doc(
            "Combines each key's values, first in each partition and then across them.",
            r#"parallelize(List(("a", 1), ("a", 2))).reduceByKey(_ + _).collect"#,
            r#"List(("a", 3))"#,
        )
        .add(
            "RDD[(K, V)].reduceByKey(partitioner: Partitioner, func: (V, V) => V): RDD[(K, V)]",
            op(Wide::ReduceByKey),
        );
    t.add(
        "RDD[(K, V)].foldByKey(zeroValue: V, numPartitions?: Split)(func: (V, V) => V): RDD[(K, V)]",
        op(Wide::FoldByKey),
    )
    .doc(
        "As `reduceByKey`, from a zero that is used once for each key and partition.",
        r#"parallelize(List(("a", 1), ("a", 2)), 2).foldByKey(10)(_ + _).collect"#,
        r#"List(("a", 23))"#,
    );
    t.add("RDD[(K, V)].aggregateByKey(zeroValue: U, numPartitions?: Split)(seqOp: (U, V) => U, combOp: (U, U) => U): RDD[(K, U)]", op(Wide::AggregateByKey))
        .doc("Folds each key's values into a state of another type.", r#"parallelize(List(("a", 1), ("a", 2))).aggregateByKey(List())(_ :+ _, _ ++ _).collect"#, r#"List(("a", List(1, 2)))"#);
    t.add("RDD[(K, V)].combineByKey(createCombiner: V => C, mergeValue: (C, V) => C, mergeCombiners: (C, C) => C, numPartitions?: Split): RDD[(K, C)]", op(Wide::CombineByKey))
        .doc("The general combiner: a state is made from a key's first value.", r#"parallelize(List(("a", 1), ("a", 2)), 1).combineByKey(_.toString, _ + _, _ + _).collect"#, r#"List(("a", "12"))"#);
    t.add("RDD[(K, V)].groupByKey(numPartitions?: Split): RDD[(K, List[V])]", op(Wide::GroupByKey)).doc(
        "Each key's values. Every row crosses the shuffle.",
        r#"parallelize(List(("a", 1), ("a", 2))).groupByKey().collect"#,
        r#"List(("a", List(1, 2)))"#,
    );
    t.add("RDD[T].groupBy(f: T => K, numPartitions?: Split): RDD[(K, List[T])]", op(Wide::GroupBy)).doc(
        "The rows for each result of `f`.",
        "parallelize(1 to 3).groupBy(_ % 2, 2).collect",
        "List((0, List(2)), (1, List(1, 3)))",
    );
    t.add("RDD[K].distinct(numPartitions?: Int): RDD[K]", op(Wide::Distinct)).doc(
        "Each row once.",
        "parallelize(List(1, 1, 2)).distinct().count",
        "2",
    );
    t.add("RDD[(K, V)].partitionBy(partitioner: Split): RDD[(K, V)]", op(Wide::PartitionBy)).doc(
        "Moves each row to its key's partition.",
        "parallelize(1 to 3).keyBy(identity).partitionBy(HashPartitioner(2)).keys.glom.collect",
        "List(List(2), List(1, 3))",
    );
    t.add("RDD[T].repartition(numPartitions: Int): RDD[T]", op(Wide::Repartition)).doc(
        "Deals the rows out evenly.",
        "parallelize(1 to 6, 1).repartition(3).glom.map(_.size).collect",
        "List(2, 2, 2)",
    );
    t.add("RDD[(K, V)].repartitionAndSortWithinPartitions(partitioner: Split): RDD[(K, V)]", op(Wide::RepartitionAndSort))
        .doc("As `partitionBy`, with each partition sorted by key.", "parallelize(List(3, 2, 1)).keyBy(identity).repartitionAndSortWithinPartitions(HashPartitioner(2)).keys.collect", "List(2, 1, 3)");
    t.add("RDD[(K, V)].sortByKey(ascending: Boolean = true, numPartitions?: Int): RDD[(K, V)]", op(Wide::SortByKey))
        .doc(
            "Sorts by key. A job samples the keys at once.",
            r#"parallelize(List((2, "b"), (1, "a"))).sortByKey().values.collect"#,
            r#"List("a", "b")"#,
        );
    t.add("RDD[T].sortBy(f: T => K, ascending: Boolean = true, numPartitions?: Int): RDD[T]", op(Wide::SortBy)).doc(
        "Sorts by `f`. A job samples the keys at once.",
        "parallelize(List(1, 3, 2)).sortBy(identity, false).collect",
        "List(3, 2, 1)",
    );
    t.add("RDD[(K, V)].join(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V, W))]", op(Wide::Join(Join::Inner)))
        .doc(
            "Every pair of values with the same key.",
            r#"parallelize(List((1, "a"))).join(parallelize(List((1, "b")))).collect"#,
            r#"List((1, ("a", "b")))"#,
        );
    t.add(
        "RDD[(K, V)].leftOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V, W?))]",
        op(Wide::Join(Join::Left)),
    )
    .doc(
        "A join that keeps every left row.",
        r#"parallelize(List((1, "a"))).leftOuterJoin(parallelize(List((2, "b")))).collect"#,
        r#"List((1, ("a", None)))"#,
    );
    t.add(
        "RDD[(K, V)].rightOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V?, W))]",
        op(Wide::Join(Join::Right)),
    )
    .doc(
        "A join that keeps every right row.",
        r#"parallelize(List((1, "a"))).rightOuterJoin(parallelize(List((2, "b")))).collect"#,
        r#"List((2, (None, "b")))"#,
    );
    t.add(
        "RDD[(K, V)].fullOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V?, W?))]",
        op(Wide::Join(Join::Full)),
    )
    .doc(
        "A join that keeps every row.",
        r#"parallelize(List((1, "a"))).fullOuterJoin(parallelize(List((2, "b")))).count"#,
        "2",
    );
    t.add("RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (List[V], List[W]))]", op(Wide::Cogroup))
        .doc("Each key's values from two to four RDDs.", r#"parallelize(List((1, "a"))).cogroup(parallelize(List((1, 2), (1, 3)))).collect"#, r#"List((1, (List("a"), List(2, 3))))"#)
        .add("RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], other2: RDD[(K, X)], numPartitions?: Split): RDD[(K, (List[V], List[W], List[X]))]", op(Wide::Cogroup))
        .add(
            "RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], other2: RDD[(K, X)], other3: RDD[(K, Y)], numPartitions?: Split): RDD[(K, (List[V], List[W], List[X], List[Y]))]",
            op(Wide::Cogroup),
        );
    t.add("RDD[K].intersection(other: RDD[K], numPartitions?: Split): RDD[K]", op(Wide::Intersection)).doc(
        "The rows that are in both, each once.",
        "parallelize(List(1, 2, 2)).intersection(parallelize(2 to 3)).collect",
        "List(2)",
    );
    t.add("RDD[K].subtract(other: RDD[K], numPartitions?: Split): RDD[K]", op(Wide::Subtract)).doc(
        "The rows that are not in `other`.",
        "parallelize(List(1, 1, 2)).subtract(parallelize(2 to 3)).collect",
        "List(1, 1)",
    );
    t.add("RDD[(K, V)].subtractByKey(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, V)]", op(Wide::SubtractByKey))
        .doc(
            "The rows whose key is not in `other`.",
            r#"parallelize(List((1, "a"), (2, "b"))).subtractByKey(parallelize(List((2, 0)))).collect"#,
            r#"List((1, "a"))"#,
        );
}

fn storage(t: &mut Table) {
    let op = |storage| operator(Operator::Storage(storage));
    t.section = "Storage";
    t.add("RDD[T].cache(): RDD[T]", op(Storage::Persist)).doc(
        "Keeps each partition in memory once it is computed. One that does not fit is computed again.",
        "parallelize(1 to 3).cache().count",
        "3",
    );
    t.add("RDD[T].persist(level?: StorageLevel): RDD[T]", op(Storage::Persist))
        .doc("As `cache`, at a storage level.", "parallelize(1 to 3).persist(StorageLevel.DISK_ONLY).count", "3")
        .add(" StorageLevel.MEMORY_ONLY: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY".into())))
        .add(" StorageLevel.MEMORY_AND_DISK: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK".into())))
        .add(" StorageLevel.DISK_ONLY: StorageLevel", plain(|_, _| Ok("DISK_ONLY".into())))
        .add(" StorageLevel.MEMORY_ONLY_2: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_2".into())))
        .add(" StorageLevel.MEMORY_ONLY_SER: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_SER".into())))
        .add(" StorageLevel.MEMORY_ONLY_SER_2: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_SER_2".into())))
        .add(" StorageLevel.MEMORY_AND_DISK_2: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_2".into())))
        .add(" StorageLevel.MEMORY_AND_DISK_SER: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_SER".into())))
        .add(" StorageLevel.MEMORY_AND_DISK_SER_2: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_SER_2".into())))
        .add(" StorageLevel.DISK_ONLY_2: StorageLevel", plain(|_, _| Ok("DISK_ONLY_2".into())))
        .add(" StorageLevel.DISK_ONLY_3: StorageLevel", plain(|_, _| Ok("DISK_ONLY_3".into())))
        .add(" StorageLevel.OFF_HEAP: StorageLevel", plain(|_, _| Ok("OFF_HEAP".into())))
        .add(" StorageLevel.NONE: StorageLevel", plain(|_, _| Ok("NONE".into())));
    t.add("RDD[T].unpersist(blocking: Boolean = false): RDD[T]", op(Storage::Unpersist)).doc(
        "Forgets the cached partitions, and caches no more.",
        "parallelize(1 to 3).cache().unpersist().count",
        "3",
    );
    t.add("RDD[T].checkpoint(): Unit", op(Storage::Checkpoint)).doc(
        "After the first job that covers it, writes the RDD to disk and cuts its lineage.",
        "a = parallelize(1 to 3); a.checkpoint(); a.count; a.isCheckpointed",
        "true",
    );
    t.add("setCheckpointDir(path: String): Unit", op(Storage::SetCheckpointDir)).doc(
        "Where checkpoints go, in place of a temporary folder. They last as long as the shell.",
        r#"setCheckpointDir("checkpoints"); "set""#,
        r#""set""#,
    );
    t.add("RDD[T].setName(name: String): RDD[T]", op(Storage::SetName)).doc(
        "Names it in `toDebugString`.",
        r#"parallelize(1 to 3, 2).setName("few").toDebugString.take(7)"#,
        r#""(2) few""#,
    );
}

fn facts(t: &mut Table) {
    let op = |fact| operator(Operator::Fact(fact));
    t.section = "Facts and partitioners";
    t.add("RDD[T].id: Int", op(Fact::Id)).doc("Its number in the lineage.", "parallelize(1 to 3).id", "0");
    t.add("RDD[T].getNumPartitions: Int", op(Fact::Partitions)).doc(
        "How many partitions it has.",
        "parallelize(1 to 3, 5).getNumPartitions",
        "5",
    );
    t.add("RDD[T].partitioner: Partitioner?", op(Fact::Partitioner)).doc(
        "How its keys are placed, if that is known.",
        "parallelize(1 to 3).groupBy(_ % 2, 2).partitioner",
        "HashPartitioner(2)",
    );
    t.add("RDD[T].isCheckpointed: Boolean", op(Fact::IsCheckpointed)).doc(
        "Whether its checkpoint is written.",
        "parallelize(1 to 3).isCheckpointed",
        "false",
    );
    t.add("RDD[T].toDebugString: String", op(Fact::DebugString)).doc(
        "Its lineage, as Spark prints it.",
        "parallelize(1 to 3, 2).toDebugString.take(28)",
        r#""(2) ParallelCollectionRDD[0]""#,
    );
    t.add("defaultParallelism: Int", op(Fact::DefaultParallelism)).doc(
        "The number of cores.",
        "sc.defaultParallelism > 0",
        "true",
    );
    t.add("HashPartitioner(partitions: Int): Partitioner", op(Fact::HashPartitioner)).doc(
        "Places a key by its hash code. Ints are placed as Longs are, so a negative one may land elsewhere than Scala's Int does.",
        "HashPartitioner(2) == HashPartitioner(2)",
        "true",
    );
    t.add(
        "RangePartitioner(partitions: Int, rdd: RDD[(K, V)], ascending: Boolean = true): Partitioner",
        op(Fact::RangePartitioner),
    )
    .doc(
        "Places keys in ranges, from a sample that a job takes at once.",
        "RangePartitioner(2, parallelize(1 to 9).keyBy(identity)).numPartitions",
        "2",
    );
    t.add("Partitioner.numPartitions: Int", plain(|a, _| Ok(a[0].field(2).clone()))).doc(
        "How many partitions it makes.",
        "HashPartitioner(3).numPartitions",
        "3",
    );
}

pub fn add_accumulators(t: &mut Table) {
    let op = |fact| operator(Operator::Fact(fact));
    t.add("longAccumulator(name: String = \"\"): Accumulator", op(Fact::NewAccumulator))
        .doc(
            "A counter that tasks `add` to and the driver reads. It counts again when a transformation is computed again.",
            r#"n = longAccumulator("n"); parallelize(1 to 4).foreach(n.add(_)); n.value"#,
            "10",
        )
        .add("Accumulator.value|sum: Int", op(Fact::AccumulatorValue))
        .add("Accumulator.reset(): Unit", op(Fact::ResetAccumulator));
}

pub fn add_double_accumulators(t: &mut Table) {
    let op = |fact| operator(Operator::Fact(fact));
    t.add("doubleAccumulator(name: String = \"\"): DoubleAccumulator", op(Fact::NewAccumulator))
        .doc(
            "The same for Doubles.",
            "x = doubleAccumulator(); parallelize(1 to 2).foreach(n => x.add(n / 4.0)); x.value",
            "0.75",
        )
        .add("DoubleAccumulator.value|sum: Double", op(Fact::AccumulatorValue))
        .add("DoubleAccumulator.reset(): Unit", op(Fact::ResetAccumulator))
        .add(
            "DoubleAccumulator.add(x: Double): Unit",
            effect(|a, _| Effect::AddFraction(a[0].field(0).int() as usize, a[1].double())),
        );
}
