//! The transformations that need no shuffle.

use crate::library::table::{narrow, written};
use crate::library::{INTERNAL, Narrow, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Narrow transformations";
    t.add("RDD[T].map(f: T => U): RDD[U]", narrow(Narrow::Map))
        .doc(
            "`f` of each row. It drops the partitioner, as `f` may change keys.",
            "parallelize(1 to 3).map(_ * 2).collect",
            "List(2, 4, 6)",
        )
        .scala("$0.map{[%U]}($1)");
    t.add("RDD[T].flatMap(f: T => Many[U]): RDD[U]", narrow(Narrow::FlatMap))
        .doc(
            "The items of the lists that `f` gives; or its options, without the Nones.",
            r#"parallelize(List("a b")).flatMap(_.split(" ")).collect"#,
            r#"List("a", "b")"#,
        )
        .scala("$0.flatMap{[%U]}($1)");
    t.add("RDD[T].filter(f: T => Boolean): RDD[T]", narrow(Narrow::Filter))
        .doc(
            "The rows for which `f` is true. A test that meets a None is unknown, as in SQL. It keeps the \
         partitioner.",
            "parallelize(1 to 4).filter(_ > 2).collect",
            "List(3, 4)",
        )
        .scala("$0.filter($1)")
        .tag(Tag::Test);
    t.add("RDD[(A, V)].mapValues(f: V => U): RDD[(A, U)]", narrow(Narrow::MapValues))
        .doc(
            "`f` of each value. It keeps the partitioner.",
            r#"parallelize(List(("a", 1))).mapValues(_ + 1).collect"#,
            r#"List(("a", 2))"#,
        )
        .scala("$0.mapValues{[%U]}($1)");
    t.add("RDD[(A, V)].flatMapValues(f: V => Many[U]): RDD[(A, U)]", narrow(Narrow::FlatMapValues))
        .doc(
            "The key with each item that `f` gives. It keeps the partitioner.",
            r#"parallelize(List(("a", 2))).flatMapValues(1 to _).collect"#,
            r#"List(("a", 1), ("a", 2))"#,
        )
        .scala("$0.flatMapValues{[%U]}($1)");
    t.add("RDD[T].keyBy(f: T => A): RDD[(A, T)]", narrow(Narrow::KeyBy))
        .doc("Each row with `f` of it as its key.", "parallelize(1 to 2).keyBy(_ % 2).collect", "List((1, 1), (0, 2))")
        .scala("$0.keyBy{[%A]}($1)");
    t.add("RDD[(A, V)].keys: RDD[A]", narrow(Narrow::Keys))
        .doc("The keys.", r#"parallelize(List(("a", 1))).keys.collect"#, r#"List("a")"#)
        .scala("$0.keys");
    t.add("RDD[(A, V)].values: RDD[V]", narrow(Narrow::Values))
        .doc("The values.", r#"parallelize(List(("a", 1))).values.collect"#, "List(1)")
        .scala("$0.values");
    t.add(
        "RDD[T].mapPartitions(f: List[T] => Many[U], preservesPartitioning: Boolean = false): RDD[U]",
        narrow(Narrow::MapPartitions),
    )
    .doc(
        "`f` of each whole partition, which must fit in memory.",
        "parallelize(1 to 4, 2).mapPartitions(rows => List(rows.sum)).collect",
        "List(3, 7)",
    )
    .scala("$0.mapPartitions(Rddsh.onRows[%T, %U]($1), preservesPartitioning = $2)");
    t.add(
        "RDD[T].mapPartitionsWithIndex(f: (Int, List[T]) => Many[U], preservesPartitioning: Boolean = \
         false): RDD[U]",
        narrow(Narrow::MapPartitionsWithIndex),
    )
    .doc(
        "`f` of each partition's number and rows.",
        "parallelize(1 to 3, 2).mapPartitionsWithIndex((i, rows) => List((i, rows.size))).collect",
        "List((0, 1), (1, 2))",
    )
    .scala("$0.mapPartitionsWithIndex(Rddsh.onIndexedRows[%T, %U]($1), preservesPartitioning = $2)");
    t.add("RDD[T].glom: RDD[List[T]]", narrow(Narrow::Glom))
        .doc("Each partition as one list.", "parallelize(1 to 3, 2).glom.collect", "List(List(1), List(2, 3))")
        .scala("$0.mapPartitions(rows => Iterator[Seq[%T]](rows.toVector))");
    t.add("RDD[T].sample(withReplacement: Boolean, fraction: Double, seed?: Int): RDD[T]", narrow(Narrow::Sample))
        .doc(
            "Each row with this probability, or this many times on average.",
            "parallelize(1 to 5).sample(false, 1.0, 7).count",
            "5",
        )
        .scala("$0.sample($1, $2, $3)");
    t.add("RDD[T].randomSplit(weights: List[Double], seed?: Int): List[RDD[T]]", narrow(Narrow::RandomSplit))
        .doc(
            "Deals the rows at random into one RDD for each weight.",
            "parallelize(1 to 50).randomSplit(List(0.8, 0.2)).map(_.count).sum",
            "50",
        )
        .scala("$0.randomSplit($1.toArray, $2).toVector");
    t.add("RDD[T].union(other: RDD[T]): RDD[T]", narrow(Narrow::Union))
        .doc(
            "The partitions of both. If they share a partitioner, it is kept.",
            "(parallelize(1 to 2) ++ parallelize(2 to 3)).collect",
            "List(1, 2, 2, 3)",
        )
        .scala("$0.union($1)");
    t.add("RDD[T].++(other: RDD[T]): RDD[T]", narrow(Narrow::Union))
        .scala("$0.union($1)")
        .known_as("union")
        .tag(Tag::IsInfix);
    t.add("union(rdds: List[RDD[T]]): RDD[T]", narrow(Narrow::Union)).scala("$sc.union($0)").tag(Tag::OnContext);
    t.add("union(first: RDD[T], others: RDD[T]*): RDD[T]", narrow(Narrow::Union))
        .scala("$sc.union($*)")
        .tag(Tag::OnContext);
    t.add("RDD[T].zip(other: RDD[U]): RDD[(T, U)]", narrow(Narrow::Zip))
        .doc(
            "Pairs rows by position. Both need as many partitions, and as many rows in each.",
            "parallelize(1 to 2).zip(parallelize(3 to 4)).collect",
            "List((1, 3), (2, 4))",
        )
        .scala("$0.zip($1)");
    t.add("RDD[T].zipWithIndex: RDD[(T, Long)]", narrow(Narrow::ZipWithIndex))
        .doc(
            "Each row with its position. A job counts all partitions but the last, at once.",
            "parallelize(7 to 8).zipWithIndex.collect",
            "List((7, 0), (8, 1))",
        )
        .scala("$0.zipWithIndex()");
    t.add("RDD[T].zipWithUniqueId: RDD[(T, Long)]", narrow(Narrow::ZipWithUniqueId))
        .doc(
            "Each row with a number of its own, without a job.",
            "parallelize(7 to 9, 2).zipWithUniqueId.values.collect",
            "List(0, 1, 3)",
        )
        .scala("$0.zipWithUniqueId()");
    t.add("RDD[T].cartesian(other: RDD[U]): RDD[(T, U)]", narrow(Narrow::Cartesian))
        .doc("Every pair of a row from each.", "parallelize(1 to 3).cartesian(parallelize(1 to 2)).count", "6")
        .scala("$0.cartesian($1)");
    t.add("RDD[T].coalesce(numPartitions: Int, shuffle: Boolean = false): RDD[T]", narrow(Narrow::Coalesce))
        .doc(
            "Merges neighbouring partitions. With `shuffle`, it is `repartition`.",
            "parallelize(1 to 4, 4).coalesce(2).glom.collect",
            "List(List(1, 2), List(3, 4))",
        )
        .scala("$0.coalesce(#1, shuffle = $2)")
        .scala_if(|call| call.is_given(2, false), "$0.coalesce(#1)");
    t.add(
        "RDD[T].zipPartitions(other: RDD[W], preservesPartitioning: Boolean = false)(f: (List[T], List[W]) \
         => Many[U]): RDD[U]",
        narrow(Narrow::ZipPartitions),
    )
    .doc(
        "`f` of the partitions with the same number in both, which must fit in memory.",
        "parallelize(1 to 4, 2).zipPartitions(parallelize(1 to 2, 2))((a, b) => List(a.sum * b.sum)).collect",
        "List(3, 14)",
    )
    .scala("$0.zipPartitions($1, preservesPartitioning = $2)(Rddsh.onZippedRows[%T, %W, %U]($3))");
    t.add(
        "RDD[(K, V)].sampleByKey(withReplacement: Boolean, fractions: Map[K, Double], seed?: Int): RDD[(K, V)]",
        narrow(Narrow::SampleByKey),
    )
    .doc(
        "As `sample`, with a fraction for each key.",
        "parallelize(1 to 4).keyBy(_ % 2).sampleByKey(false, Map(0 -> 1.0, 1 -> 0.0)).values.collect",
        "List(2, 4)",
    )
    .scala("$0.sampleByKey($1, $2, $3)");
    t.add(
        "RDD[(K, V)].filterByRange(lower: K, upper: K): RDD[(K, V)]",
        written("self.filter(p => p._1 >= lower && p._1 <= upper)"),
    )
    .doc(
        "The rows whose keys lie in a range, with both its ends.",
        "parallelize(1 to 4).keyBy(identity).filterByRange(2, 3).keys.collect",
        "List(2, 3)",
    );
    t.add("RDD[T].sources(rows: RDD[U]): RDD[T]", narrow(Narrow::Sources)).doc(
        "Those of its rows that `rows` came from, as `:why` finds them. It does not run on Spark.",
        "a = parallelize(1 to 5); a.sources(a.map(_ * 10).filter(_ > 30)).collect",
        "List(4, 5)",
    );

    t.section = INTERNAL;
    t.add("RDD[T].collect filter(f: T => Boolean): RDD[T]", narrow(Narrow::Filter))
        .scala("$0.filter($1)")
        .known_as("collect")
        .tag(Tag::Test);
    t.add("RDD[T].collect map(f: T => U): RDD[U]", narrow(Narrow::Map)).scala("$0.map{[%U]}($1)").known_as("collect");
}
