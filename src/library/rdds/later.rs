//! The rest of the RDD API. Much of it is written in terms of the other operators.

use super::operator;
use crate::data::{StorageLevel, Value};
use crate::library::{Action, Fact, INTERNAL, Narrow, Operator, Source, Table, plain, written};

pub(super) fn sources(t: &mut Table) {
    t.add("emptyRDD(like?: List[T]): RDD[T]", operator(Operator::Source(Source::Empty))).doc(
        "An RDD with no partitions, written `emptyRDD[Int]`.",
        "emptyRDD[Int].getNumPartitions",
        "0",
    );
}

pub(super) fn narrow(t: &mut Table) {
    let op = |narrow| operator(Operator::Narrow(narrow));
    t.add("RDD[T].zipPartitions(other: RDD[W], preservesPartitioning: Boolean = false)(f: (List[T], List[W]) => Many[U]): RDD[U]", op(Narrow::ZipPartitions)).doc("`f` of the partitions with the same number in both, which must fit in memory.", "parallelize(1 to 4, 2).zipPartitions(parallelize(1 to 2, 2))((a, b) => List(a.sum * b.sum)).collect", "List(3, 14)");
    t.add(
        "RDD[(K, V)].sampleByKey(withReplacement: Boolean, fractions: Map[K, Double], seed?: Int): RDD[(K, V)]",
        op(Narrow::SampleByKey),
    )
    .doc(
        "As `sample`, with a fraction for each key.",
        "parallelize(1 to 4).keyBy(_ % 2).sampleByKey(false, Map(0 -> 1.0, 1 -> 0.0)).values.collect",
        "List(2, 4)",
    );
    t.add(
        "RDD[(K, V)].filterByRange(lower: K, upper: K): RDD[(K, V)]",
        written("self.filter(p => p._1 >= lower && p._1 <= upper)"),
    )
    .doc(
        "The rows whose keys lie in a range, with both its ends.",
        "parallelize(1 to 4).keyBy(identity).filterByRange(2, 3).keys.collect",
        "List(2, 3)",
    );
    t.add("RDD[T].sources(rows: RDD[U]): RDD[T]", op(Narrow::Sources)).doc(
        "Those of its rows that `rows` came from, as `:why` finds them. It does not run on Spark.",
        "a = parallelize(1 to 5); a.sources(a.map(_ * 10).filter(_ > 30)).collect",
        "List(4, 5)",
    );
    t.section = INTERNAL;
    t.add("RDD[T].collect filter(f: T => Boolean): RDD[T]", op(Narrow::Filter));
    t.add("RDD[T].collect map(f: T => U): RDD[U]", op(Narrow::Map));
}

pub(super) fn wide(t: &mut Table) {
    t.add("RDD[(K, V)].countApproxDistinctByKey(relativeSD: Double = 0.05): RDD[(K, Int)]", written("self.combineByKey(v => `sketch of`(v), (s, v) => `sketch union`(s, `sketch of`(v), relativeSD), `sketch union`(_, _, relativeSD)).mapValues(`sketch count`(_, relativeSD))")).doc("About how many different values each key has. See `countApproxDistinct`.", r#"parallelize(List(("a", 1), ("a", 1))).countApproxDistinctByKey().collect"#, r#"List(("a", 1))"#);
}

fn level(args: &[Value]) -> StorageLevel {
    StorageLevel::named(args[0].str())
}

pub(super) fn storage(t: &mut Table) {
    t.add("RDD[T].localCheckpoint(): RDD[T]", written("{ kept = self; kept.checkpoint(); kept }")).doc(
        "As `checkpoint`, and gives the RDD.",
        "a = parallelize(1 to 3).localCheckpoint(); a.count; a.isCheckpointed",
        "true",
    );
    t.add("RDD[T].getStorageLevel: StorageLevel", operator(Operator::Fact(Fact::StorageLevel)))
        .doc(
            "How it is cached. Replicas, serialising and the other heap change nothing on one machine.",
            "parallelize(1 to 3).cache().getStorageLevel.useMemory",
            "true",
        )
        .add("StorageLevel.useMemory: Boolean", plain(|a, _| Ok(level(a).uses_memory().into())))
        .add("StorageLevel.useDisk: Boolean", plain(|a, _| Ok(level(a).uses_disk().into())))
        .add("StorageLevel.useOffHeap: Boolean", plain(|a, _| Ok(level(a).is_off_heap().into())))
        .add("StorageLevel.deserialized: Boolean", plain(|a, _| Ok(level(a).is_deserialized().into())))
        .add("StorageLevel.replication: Int", plain(|a, _| Ok(level(a).replicas().into())))
        .add("StorageLevel.description: String", plain(|a, _| Ok(level(a).description().into())));
}

pub(super) fn actions(t: &mut Table) {
    let op = |action| operator(Operator::Action(action));
    t.add(
        "RDD[T].treeAggregate(zeroValue: U)(seqOp: (U, T) => U, combOp: (U, U) => U, depth: Int = 2): U",
        op(Action::TreeAggregate),
    )
    .doc(
        "As `aggregate`, with shuffles that merge partitions before the driver does.",
        "parallelize(1 to 100, 16).treeAggregate(0)(_ + _, _ + _)",
        "5050",
    );
    t.add("RDD[T].foreachPartition(f: List[T] => Any): Unit", op(Action::ForeachPartition)).doc(
        "Runs `f` on each whole partition.",
        "parallelize(1 to 3, 1).foreachPartition(rows => println(rows.size))",
        "3",
    );
    t.add("RDD[T].toLocalIterator: List[T]", written("self.collect()")).doc(
        "The same as `collect`.",
        "parallelize(1 to 2).toLocalIterator",
        "List(1, 2)",
    );
    t.add("RDD[(K, V)].reduceByKeyLocally(func: (V, V) => V): Map[K, V]", written("self.mapPartitions(_.groupBy(_._1).mapValues(_.map(_._2).reduce(func))).collect().groupBy(_._1).mapValues(_.map(_._2).reduce(func))")).doc("As `reduceByKey`, into a map on the driver, without a shuffle.", r#"parallelize(List(("a", 1), ("a", 2))).reduceByKeyLocally(_ + _)"#, r#"Map("a" -> 3)"#);
    t.add(
        "RDD[Double].sampleVariance(): Double",
        written("{ s = self.stats(); s.variance * s.count / (s.count - 1) }"),
    )
    .doc(
        "The variance or deviation of a sample, which divides by one row fewer; or of the population.",
        "parallelize(List(1, 5)).sampleVariance()",
        "8.0",
    )
    .add("RDD[Double].sampleStdev(): Double", written("self.sampleVariance().sqrt"))
    .add("RDD[Double].popVariance(): Double", written("self.variance()"))
    .add("RDD[Double].popStdev(): Double", written("self.stdev()"));
    t.add("RDD[K].countApproxDistinct(relativeSD: Double = 0.05): Int", written("`sketch count`(self.aggregate(List())((s, v) => `sketch union`(s, `sketch of`(v), relativeSD), `sketch union`(_, _, relativeSD)), relativeSD)")).doc("About how many different rows there are, without a shuffle. It is exact up to 1,024, or 1 / `relativeSD`² if that is more.", "parallelize(List(1, 1, 2)).countApproxDistinct()", "2");
    t.add("RDD[T].countApprox(timeout: Int, confidence: Double = 0.95): Record", written("{ x = self.count().toDouble; b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = b, getFinalValue = b, isInitialValueFinal = true) }")).doc("The exact result, however long it takes, in the shape of Spark's estimate.", "parallelize(1 to 3).countApprox(100).getFinalValue().mean", "3.0")
        .add("RDD[Double].sumApprox(timeout: Int, confidence: Double = 0.95): Record", written("{ x = self.sum().toDouble; b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = b, getFinalValue = b, isInitialValueFinal = true) }"))
        .add("RDD[Double].meanApprox(timeout: Int, confidence: Double = 0.95): Record", written("{ x = self.mean(); b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = b, getFinalValue = b, isInitialValueFinal = true) }"))
        .add("RDD[(K, V)].countByKeyApprox(timeout: Int, confidence: Double = 0.95): Record", written("{ m = self.countByKey().mapValues(n => (mean = n.toDouble, confidence = 1.0, low = n.toDouble, high = n.toDouble)); (initialValue = m, getFinalValue = m, isInitialValueFinal = true) }"))
        .add("RDD[K].countByValueApprox(timeout: Int, confidence: Double = 0.95): Record", written("{ m = self.countByValue().mapValues(n => (mean = n.toDouble, confidence = 1.0, low = n.toDouble, high = n.toDouble)); (initialValue = m, getFinalValue = m, isInitialValueFinal = true) }"));
}

pub(super) fn facts(t: &mut Table) {
    t.add("RDD[T].name: String?", operator(Operator::Fact(Fact::Name))).doc(
        "From `setName`, or a file's path.",
        r#"parallelize(1 to 3).setName("few").name"#,
        r#""few""#,
    );
    t.add("RDD[T].partitions: List[Record]", written("(0 until self.getNumPartitions).map(n => (index = n))")).doc(
        "A record with the `index` of each partition.",
        "parallelize(1 to 3, 2).partitions.map(_.index)",
        "List(0, 1)",
    );
    t.add("defaultMinPartitions: Int", written("min(defaultParallelism, 2)")).doc(
        "The fewest partitions that a text file gets.",
        "sc.defaultMinPartitions <= 2",
        "true",
    );
}
