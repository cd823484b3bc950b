//! The transformations that bring equal keys together.

use crate::data::Type;
use crate::library::table::{wide, written};
use crate::library::{Join, Table, Tag, Wide};

pub fn add(t: &mut Table) {
    t.section = "Wide transformations";
    t.add("RDD[(K, V)].reduceByKey(func: (V, V) => V, numPartitions?: Split): RDD[(K, V)]", wide(Wide::ReduceByKey))
        .doc(
            "Combines each key's values, first in each partition and then across them.",
            r#"parallelize(List(("a", 1), ("a", 2))).reduceByKey(_ + _).collect"#,
            r#"List(("a", 3))"#,
        )
        .scala("$0.reduceByKey($1{, #2})")
        .scala_if(|call| *call.argument(2) == Type::Partitioner, "$0.reduceByKey($2, $1)");
    t.add("RDD[(K, V)].reduceByKey(partitioner: Partitioner, func: (V, V) => V): RDD[(K, V)]", wide(Wide::ReduceByKey))
        .scala("$0.reduceByKey($1, $2)");
    t.add(
        "RDD[(K, V)].foldByKey(zeroValue: V, numPartitions?: Split)(func: (V, V) => V): RDD[(K, V)]",
        wide(Wide::FoldByKey),
    )
    .doc(
        "As `reduceByKey`, from a zero that is used once for each key and partition.",
        r#"parallelize(List(("a", 1), ("a", 2)), 2).foldByKey(10)(_ + _).collect"#,
        r#"List(("a", 23))"#,
    )
    .scala("$0.foldByKey($1{, #2})($3)");
    t.add(
        "RDD[(K, V)].aggregateByKey(zeroValue: U, numPartitions?: Split)(seqOp: (U, V) => U, combOp: (U, U) \
         => U): RDD[(K, U)]",
        wide(Wide::AggregateByKey),
    )
    .doc(
        "Folds each key's values into a state of another type.",
        r#"parallelize(List(("a", 1), ("a", 2))).aggregateByKey(List())(_ :+ _, _ ++ _).collect"#,
        r#"List(("a", List(1, 2)))"#,
    )
    .scala("$0.aggregateByKey{[%U]}($1{, #2})($3, $4)");
    t.add(
        "RDD[(K, V)].combineByKey(createCombiner: V => C, mergeValue: (C, V) => C, mergeCombiners: (C, C) => \
         C, numPartitions?: Split): RDD[(K, C)]",
        wide(Wide::CombineByKey),
    )
    .doc(
        "The general combiner: a state is made from a key's first value.",
        r#"parallelize(List(("a", 1), ("a", 2)), 1).combineByKey(_.toString, _ + _, _ + _).collect"#,
        r#"List(("a", "12"))"#,
    )
    .scala("$0.combineByKeyWithClassTag[%C]($1, $2, $3{, #4})");
    t.add("RDD[(K, V)].groupByKey(numPartitions?: Split): RDD[(K, List[V])]", wide(Wide::GroupByKey))
        .doc(
            "Each key's values. Every row crosses the shuffle.",
            r#"parallelize(List(("a", 1), ("a", 2))).groupByKey().collect"#,
            r#"List(("a", List(1, 2)))"#,
        )
        .scala("$0.groupByKey({#1}).through(Rddsh.groupsAsSeqs)");
    t.add("RDD[T].groupBy(f: T => K, numPartitions?: Split): RDD[(K, List[T])]", wide(Wide::GroupBy))
        .doc(
            "The rows for each result of `f`.",
            "parallelize(1 to 3).groupBy(_ % 2, 2).collect",
            "List((0, List(2)), (1, List(1, 3)))",
        )
        .scala("$0.groupBy{[%K]}($1{, #2}).through(Rddsh.groupsAsSeqs)");
    t.add("RDD[K].distinct(numPartitions?: Int): RDD[K]", wide(Wide::Distinct))
        .doc("Each row once.", "parallelize(List(1, 1, 2)).distinct().count", "2")
        .scala("$0.distinct({#1})");
    t.add("RDD[(K, V)].partitionBy(partitioner: Split): RDD[(K, V)]", wide(Wide::PartitionBy))
        .doc(
            "Moves each row to its key's partition.",
            "parallelize(1 to 3).keyBy(identity).partitionBy(HashPartitioner(2)).keys.glom.collect",
            "List(List(2), List(1, 3))",
        )
        .scala("$0.partitionBy($1)");
    t.add("RDD[T].repartition(numPartitions: Int): RDD[T]", wide(Wide::Repartition))
        .doc(
            "Deals the rows out evenly.",
            "parallelize(1 to 6, 1).repartition(3).glom.map(_.size).collect",
            "List(2, 2, 2)",
        )
        .scala("$0.repartition(#1)");
    t.add(
        "RDD[(K, V)].repartitionAndSortWithinPartitions(partitioner: Split): RDD[(K, V)]",
        wide(Wide::RepartitionAndSort),
    )
    .doc(
        "As `partitionBy`, with each partition sorted by key.",
        "parallelize(List(3, 2, \
         1)).keyBy(identity).repartitionAndSortWithinPartitions(HashPartitioner(2)).keys.collect",
        "List(2, 1, 3)",
    )
    .scala("$0.repartitionAndSortWithinPartitions($1)")
    .tag(Tag::Sorts);
    t.add("RDD[(K, V)].sortByKey(ascending: Boolean = true, numPartitions?: Int): RDD[(K, V)]", wide(Wide::SortByKey))
        .doc(
            "Sorts by key. A job samples the keys at once.",
            r#"parallelize(List((2, "b"), (1, "a"))).sortByKey().values.collect"#,
            r#"List("a", "b")"#,
        )
        .scala("$0.sortByKey(ascending = $1{, #2})")
        .scala_if(|call| call.is_given(1, true) && *call.argument(2) == Type::Unit, "$0.sortByKey()")
        .tag(Tag::Sorts);
    t.add("RDD[T].sortBy(f: T => K, ascending: Boolean = true, numPartitions?: Int): RDD[T]", wide(Wide::SortBy))
        .doc(
            "Sorts by `f`. A job samples the keys at once.",
            "parallelize(List(1, 3, 2)).sortBy(identity, false).collect",
            "List(3, 2, 1)",
        )
        .scala("$0.sortBy{[%K]}($1, ascending = $2{, #3})")
        .scala_if(|call| call.is_given(2, true) && *call.argument(3) == Type::Unit, "$0.sortBy{[%K]}($1)")
        .tag(Tag::Sorts);
    t.add(
        "RDD[(K, V)].join(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V, W))]",
        wide(Wide::Join(Join::Inner)),
    )
    .doc(
        "Every pair of values with the same key.",
        r#"parallelize(List((1, "a"))).join(parallelize(List((1, "b")))).collect"#,
        r#"List((1, ("a", "b")))"#,
    )
    .scala("$0.join($1{, #2})");
    t.add(
        "RDD[(K, V)].leftOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (V, Option[W]))]",
        wide(Wide::Join(Join::Left)),
    )
    .doc(
        "A join that keeps every left row.",
        r#"parallelize(List((1, "a"))).leftOuterJoin(parallelize(List((2, "b")))).collect"#,
        r#"List((1, ("a", None)))"#,
    )
    .scala("$0.leftOuterJoin($1{, #2})");
    t.add(
        "RDD[(K, V)].rightOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (Option[V], W))]",
        wide(Wide::Join(Join::Right)),
    )
    .doc(
        "A join that keeps every right row.",
        r#"parallelize(List((1, "a"))).rightOuterJoin(parallelize(List((2, "b")))).collect"#,
        r#"List((2, (None, "b")))"#,
    )
    .scala("$0.rightOuterJoin($1{, #2})");
    t.add(
        "RDD[(K, V)].fullOuterJoin(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (Option[V], Option[W]))]",
        wide(Wide::Join(Join::Full)),
    )
    .doc(
        "A join that keeps every row.",
        r#"parallelize(List((1, "a"))).fullOuterJoin(parallelize(List((2, "b")))).count"#,
        "2",
    )
    .scala("$0.fullOuterJoin($1{, #2})");
    t.add(
        "RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, (List[V], List[W]))]",
        wide(Wide::Cogroup),
    )
    .doc(
        "Each key's values from two to four RDDs.",
        r#"parallelize(List((1, "a"))).cogroup(parallelize(List((1, 2), (1, 3)))).collect"#,
        r#"List((1, (List("a"), List(2, 3))))"#,
    )
    .scala("$0.cogroup($1{, #2}).through(Rddsh.groupsAsSeqs2)");
    t.add(
        "RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], other2: RDD[(K, X)], numPartitions?: Split): \
         RDD[(K, (List[V], List[W], List[X]))]",
        wide(Wide::Cogroup),
    )
    .scala("$0.cogroup($1, $2{, #3}).through(Rddsh.groupsAsSeqs3)");
    t.add(
        "RDD[(K, V)].cogroup|groupWith(other: RDD[(K, W)], other2: RDD[(K, X)], other3: RDD[(K, Y)], \
         numPartitions?: Split): RDD[(K, (List[V], List[W], List[X], List[Y]))]",
        wide(Wide::Cogroup),
    )
    .scala("$0.cogroup($1, $2, $3{, #4}).through(Rddsh.groupsAsSeqs4)");
    t.add("RDD[K].intersection(other: RDD[K], numPartitions?: Split): RDD[K]", wide(Wide::Intersection))
        .doc(
            "The rows that are in both, each once.",
            "parallelize(List(1, 2, 2)).intersection(parallelize(2 to 3)).collect",
            "List(2)",
        )
        .scala("$0.intersection($1{, #2})");
    t.add("RDD[K].subtract(other: RDD[K], numPartitions?: Split): RDD[K]", wide(Wide::Subtract))
        .doc(
            "The rows that are not in `other`.",
            "parallelize(List(1, 1, 2)).subtract(parallelize(2 to 3)).collect",
            "List(1, 1)",
        )
        .scala("$0.subtract($1{, #2})");
    t.add(
        "RDD[(K, V)].subtractByKey(other: RDD[(K, W)], numPartitions?: Split): RDD[(K, V)]",
        wide(Wide::SubtractByKey),
    )
    .doc(
        "The rows whose key is not in `other`.",
        r#"parallelize(List((1, "a"), (2, "b"))).subtractByKey(parallelize(List((2, 0)))).collect"#,
        r#"List((1, "a"))"#,
    )
    .scala("$0.subtractByKey($1{, #2})");
    t.add(
        "RDD[(K, V)].countApproxDistinctByKey(relativeSD: Double = 0.05): RDD[(K, Long)]",
        written(
            "self.combineByKey(v => `sketch of`(v), (s, v) => `sketch union`(s, `sketch of`(v), relativeSD), \
         `sketch union`(_, _, relativeSD)).mapValues(`sketch count`(_, relativeSD))",
        ),
    )
    .doc(
        "About how many different values each key has. See `countApproxDistinct`.",
        r#"parallelize(List(("a", 1), ("a", 1))).countApproxDistinctByKey().collect"#,
        r#"List(("a", 1))"#,
    );
}
