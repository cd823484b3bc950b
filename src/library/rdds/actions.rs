//! The actions that bring a result to the driver.

use crate::library::table::{action, written};
use crate::library::{Action, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Actions";
    t.add("RDD[T].collect(): List[T]", action(Action::Collect))
        .doc("All the rows, on the driver.", "parallelize(1 to 3).collect()", "List(1, 2, 3)")
        .scala("$0.collect().toVector");
    t.add("RDD[T].count(): Long", action(Action::Count))
        .doc("How many rows there are.", "parallelize(1 to 3).count()", "3")
        .scala("$0.count()");
    t.add("RDD[T].first(): T", action(Action::First))
        .doc("The first row.", "parallelize(1 to 3).first()", "1")
        .scala("$0.first()");
    t.add("RDD[T].take(num: Int): List[T]", action(Action::Take))
        .doc(
            "The first rows. It reads one partition, then more in further jobs.",
            "parallelize(1 to 1000000000000).take(2)",
            "List(1, 2)",
        )
        .scala("$0.take(#1).toVector");
    t.add("RDD[K].top(num: Int): List[K]", action(Action::Top))
        .doc(
            "The greatest rows, greatest first, without a shuffle.",
            r#"parallelize(List("a", "ccc", "bb")).top(2, by = _.length)"#,
            r#"List("ccc", "bb")"#,
        )
        .scala("$0.top(#1).toVector")
        .tag(Tag::Sorts);
    t.add("RDD[T].top(num: Int, by: T => K): List[T]", action(Action::Top))
        .scala("$0.top(#1)(Ordering.by[%T, %K]($2)).toVector")
        .tags([Tag::Sorts, Tag::GreatestFirst]);
    t.add("RDD[K].takeOrdered(num: Int): List[K]", action(Action::TakeOrdered))
        .doc(
            "The least rows, least first, without a shuffle.",
            "parallelize(List(3, 1, 2)).takeOrdered(2)",
            "List(1, 2)",
        )
        .scala("$0.takeOrdered(#1).toVector")
        .tag(Tag::Sorts);
    t.add("RDD[T].takeOrdered(num: Int, by: T => K): List[T]", action(Action::TakeOrdered))
        .scala("$0.takeOrdered(#1)(Ordering.by[%T, %K]($2)).toVector")
        .tag(Tag::Sorts);
    t.add("RDD[T].takeSample(withReplacement: Boolean, num: Int, seed?: Int): List[T]", action(Action::TakeSample))
        .doc("So many rows, chosen at random.", "parallelize(1 to 100).takeSample(false, 3).distinct.size", "3")
        .scala("$0.takeSample($1, #2, $3).toVector");
    t.add("RDD[T].isEmpty(): Boolean", action(Action::IsEmpty))
        .doc("Whether it has no rows.", "parallelize(1 to 3).isEmpty()", "false")
        .scala("$0.isEmpty()");
    t.add("RDD[T].reduce(f: (T, T) => T): T", action(Action::Reduce))
        .doc("Combines each partition's rows, then the partitions in order.", "parallelize(1 to 4).reduce(_ * _)", "24")
        .scala("$0.reduce($1)");
    t.add("RDD[T].fold(zeroValue: T)(op: (T, T) => T): T", action(Action::Fold))
        .doc(
            "As `reduce`, from a zero that is used in each partition and once more.",
            "parallelize(1 to 4, 2).fold(10)(_ + _)",
            "40",
        )
        .scala("$0.fold($1)($2)");
    t.add("RDD[T].aggregate(zeroValue: U)(seqOp: (U, T) => U, combOp: (U, U) => U): U", action(Action::Aggregate))
        .doc(
            "As `fold`, into a state of another type.",
            r#"parallelize(List("a", "bb")).aggregate(0)(_ + _.length, _ + _)"#,
            "3",
        )
        .scala("$0.aggregate{[%U]}($1)($2, $3)");
    t.add("RDD[T].treeReduce(f: (T, T) => T, depth: Int = 2): T", action(Action::TreeReduce))
        .doc(
            "As `reduce`, with shuffles that merge partitions before the driver does.",
            "parallelize(1 to 100, 16).treeReduce(_ + _)",
            "5050",
        )
        .scala("$0.treeReduce($1, depth = #2)");
    t.add(
        "RDD[T].treeAggregate(zeroValue: U)(seqOp: (U, T) => U, combOp: (U, U) => U, depth: Int = 2): U",
        action(Action::TreeAggregate),
    )
    .doc(
        "As `aggregate`, with shuffles that merge partitions before the driver does.",
        "parallelize(1 to 100, 16).treeAggregate(0)(_ + _, _ + _)",
        "5050",
    )
    .scala("$0.treeAggregate{[%U]}($1)($2, $3, depth = #4)");
    t.add("RDD[R].min(): R", action(Action::Min))
        .doc("The least row.", "parallelize(List(3, 1, 2)).min()", "1")
        .scala("$0.min()")
        .tag(Tag::Sorts);
    t.add("RDD[R].max(): R", action(Action::Max))
        .doc("The greatest row.", "parallelize(List(3, 1, 2)).max()", "3")
        .scala("$0.max()")
        .tag(Tag::Sorts);
    t.add("RDD[(K, V)].countByKey(): Map[K, Long]", action(Action::CountByKey))
        .doc("How many rows each key has.", r#"parallelize(List(("a", 7), ("a", 8))).countByKey()"#, r#"Map("a" -> 2)"#)
        .scala("$0.countByKey().pipe(Rddsh.OrderedMap.from(_))");
    t.add("RDD[K].countByValue(): Map[K, Long]", action(Action::CountByValue))
        .doc("How often each row occurs.", r#"parallelize(List("a", "a")).countByValue()"#, r#"Map("a" -> 2)"#)
        .scala("$0.countByValue().pipe(Rddsh.OrderedMap.from(_))");
    t.add("RDD[(K, V)].collectAsMap(): Map[K, V]", action(Action::CollectAsMap))
        .doc("The pairs as a map on the driver.", r#"parallelize(List(("a", 1))).collectAsMap()"#, r#"Map("a" -> 1)"#)
        .scala("$0.collect().pipe(Rddsh.OrderedMap.from(_))");
    t.add("RDD[(K, V)].lookup(key: K): List[V]", action(Action::Lookup))
        .doc(
            "One key's values. With a partitioner, it reads one partition.",
            r#"parallelize(List(("a", 1), ("b", 2))).lookup("b")"#,
            "List(2)",
        )
        .scala("$0.lookup($1).toVector");
    t.add("RDD[T].foreach(f: T => Any): Unit", action(Action::Foreach))
        .doc("Runs `f` on each row, for `println` or an accumulator.", "parallelize(List(1)).foreach(println)", "1")
        .scala("$0.foreach($1)");
    t.add("RDD[T].foreachPartition(f: List[T] => Any): Unit", action(Action::ForeachPartition))
        .doc(
            "Runs `f` on each whole partition.",
            "parallelize(1 to 3, 1).foreachPartition(rows => println(rows.size))",
            "3",
        )
        .scala("$0.foreachPartition(Rddsh.onPartition[%T]($1))");
    t.add("RDD[T].toLocalIterator: List[T]", written("self.collect()")).doc(
        "The same as `collect`.",
        "parallelize(1 to 2).toLocalIterator",
        "List(1, 2)",
    );
    t.add("RDD[(K, V)].reduceByKeyLocally(func: (V, V) => V): Map[K, V]", written("\
         self.mapPartitions(_.groupBy(_._1).mapValues(_.map(_._2).reduce(func))).collect().groupBy(_._1).mapValues(_.map(_._2).reduce(func))")).doc("As `reduceByKey`, into a map on the driver, without a shuffle.", r#"parallelize(List(("a", 1), ("a", 2))).reduceByKeyLocally(_ + _)"#, r#"Map("a" -> 3)"#);
}
