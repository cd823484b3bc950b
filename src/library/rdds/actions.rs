//! The signatures of the actions, saving among them.

use super::operator;
use crate::library::{Action, FileFormat, Operator, Table};

pub(super) fn actions(t: &mut Table) {
    let op = |action| operator(Operator::Action(action));
    t.section = "Actions";
    t.add("RDD[T].collect(): List[T]", op(Action::Collect)).doc(
        "All the rows, on the driver.",
        "parallelize(1 to 3).collect()",
        "List(1, 2, 3)",
    );
    t.add("RDD[T].count(): Int", op(Action::Count)).doc("How many rows there are.", "parallelize(1 to 3).count()", "3");
    t.add("RDD[T].first(): T", op(Action::First)).doc("The first row.", "parallelize(1 to 3).first()", "1");
    t.add("RDD[T].take(num: Int): List[T]", op(Action::Take)).doc(
        "The first rows. It reads one partition, then more in further jobs.",
        "parallelize(1 to 1000000000000).take(2)",
        "List(1, 2)",
    );
    t.add("RDD[K].top(num: Int): List[K]", op(Action::Top))
        .doc(
            "The greatest rows, greatest first, without a shuffle.",
            r#"parallelize(List("a", "ccc", "bb")).top(2, by = _.length)"#,
            r#"List("ccc", "bb")"#,
        )
        .add("RDD[T].top(num: Int, by: T => K): List[T]", op(Action::Top));
    t.add("RDD[K].takeOrdered(num: Int): List[K]", op(Action::TakeOrdered))
        .doc(
            "The least rows, least first, without a shuffle.",
            "parallelize(List(3, 1, 2)).takeOrdered(2)",
            "List(1, 2)",
        )
        .add("RDD[T].takeOrdered(num: Int, by: T => K): List[T]", op(Action::TakeOrdered));
    t.add("RDD[T].takeSample(withReplacement: Boolean, num: Int, seed?: Int): List[T]", op(Action::TakeSample)).doc(
        "So many rows, chosen at random.",
        "parallelize(1 to 100).takeSample(false, 3).distinct.size",
        "3",
    );
    t.add("RDD[T].isEmpty(): Boolean", op(Action::IsEmpty)).doc(
        "Whether it has no rows.",
        "parallelize(1 to 3).isEmpty()",
        "false",
    );
    t.add("RDD[T].reduce(f: (T, T) => T): T", op(Action::Reduce)).doc(
        "Combines each partition's rows, then the partitions in order.",
        "parallelize(1 to 4).reduce(_ * _)",
        "24",
    );
    t.add("RDD[T].fold(zeroValue: T)(op: (T, T) => T): T", op(Action::Fold)).doc(
        "As `reduce`, from a zero that is used in each partition and once more.",
        "parallelize(1 to 4, 2).fold(10)(_ + _)",
        "40",
    );
    t.add("RDD[T].aggregate(zeroValue: U)(seqOp: (U, T) => U, combOp: (U, U) => U): U", op(Action::Aggregate)).doc(
        "As `fold`, into a state of another type.",
        r#"parallelize(List("a", "bb")).aggregate(0)(_ + _.length, _ + _)"#,
        "3",
    );
    t.add("RDD[T].treeReduce(f: (T, T) => T, depth: Int = 2): T", op(Action::TreeReduce)).doc(
        "As `reduce`, with shuffles that merge partitions before the driver does.",
        "parallelize(1 to 100, 16).treeReduce(_ + _)",
        "5050",
    );
    t.add("RDD[Int].sum(): Int", op(Action::Sum))
        .doc("The total.", "parallelize(1 to 4).sum()", "10")
        .add("RDD[Double].sum(): Double", op(Action::Sum));
    t.add("RDD[Double].mean(): Double", op(Action::Mean)).doc("The average.", "parallelize(1 to 4).mean()", "2.5");
    t.add("RDD[Double].stdev(): Double", op(Action::Stdev)).doc(
        "The population's standard deviation.",
        "parallelize(List(1, 5)).stdev()",
        "2.0",
    );
    t.add("RDD[Double].variance(): Double", op(Action::Variance)).doc(
        "The population's variance.",
        "parallelize(List(1, 5)).variance()",
        "4.0",
    );
    t.add("RDD[Double].stats(): Stats", op(Action::Stats)).doc(
        "A record of count, mean, stdev, max, min, sum and variance, from one job.",
        "parallelize(List(1, 5)).stats().max",
        "5.0",
    );
    t.add("RDD[Double].histogram(bucketCount: Int): (List[Double], List[Int])", op(Action::Histogram))
        .doc(
            "Counts in even buckets, with their edges; or between given edges. The last includes its upper edge.",
            "parallelize(0 to 4).histogram(2)",
            "(List(0.0, 2.0, 4.0), List(2, 3))",
        )
        .add("RDD[Double].histogram(buckets: List[Double]): List[Int]", op(Action::Histogram));
    t.add("RDD[R].min(): R", op(Action::Min)).doc("The least row.", "parallelize(List(3, 1, 2)).min()", "1");
    t.add("RDD[R].max(): R", op(Action::Max)).doc("The greatest row.", "parallelize(List(3, 1, 2)).max()", "3");
    t.add("RDD[(K, V)].countByKey(): Map[K, Int]", op(Action::CountByKey)).doc(
        "How many rows each key has.",
        r#"parallelize(List(("a", 7), ("a", 8))).countByKey()"#,
        r#"Map("a" -> 2)"#,
    );
    t.add("RDD[K].countByValue(): Map[K, Int]", op(Action::CountByValue)).doc(
        "How often each row occurs.",
        r#"parallelize(List("a", "a")).countByValue()"#,
        r#"Map("a" -> 2)"#,
    );
    t.add("RDD[(K, V)].collectAsMap(): Map[K, V]", op(Action::CollectAsMap)).doc(
        "The pairs as a map on the driver.",
        r#"parallelize(List(("a", 1))).collectAsMap()"#,
        r#"Map("a" -> 1)"#,
    );
    t.add("RDD[(K, V)].lookup(key: K): List[V]", op(Action::Lookup)).doc(
        "One key's values. With a partitioner, it reads one partition.",
        r#"parallelize(List(("a", 1), ("b", 2))).lookup("b")"#,
        "List(2)",
    );
    t.add("RDD[T].foreach(f: T => Any): Unit", op(Action::Foreach)).doc(
        "Runs `f` on each row, for `println` or an accumulator.",
        "parallelize(List(1)).foreach(println)",
        "1",
    );
}

pub(super) fn saves(t: &mut Table) {
    let op = |format| operator(Operator::Action(Action::Save(format)));
    t.section = "Saving";
    t.add("RDD[T].saveAsTextFile(path: String, overwrite: Boolean = false): Unit", op(FileFormat::Text)).doc(
        "A line for each row: in one file if the path ends in `.txt`, else in a folder of parts.",
        r#"parallelize(1 to 2).saveAsTextFile("out"); textFile("out").collect"#,
        r#"List("1", "2")"#,
    );
    t.add(
        "RDD[T].saveAsCsv(path: String, overwrite: Boolean = false, guardFormulas?: Boolean, partitionBy?: List[String]): Unit",
        op(FileFormat::Csv),
    )
    .doc(
        "CSV with a header. Text that a spreadsheet would run is an error, unless `guardFormulas` is true (a `'` goes before it) or false.",
        r#"parallelize(List((a = 1, b = "x,y"))).saveAsCsv("out.csv"); csv("out.csv").collect"#,
        r#"List((a = 1, b = "x,y"))"#,
    );
    t.add(
        "RDD[T].saveAsJson(path: String, overwrite: Boolean = false, partitionBy?: List[String]): Unit",
        op(FileFormat::Json),
    )
    .doc(
        "JSON Lines: an object for each row.",
        r#"parallelize(List((a = List(1)))).saveAsJson("out.json"); textFile("out.json").first"#,
        r#""{\"a\":[1]}""#,
    );
    t.add(
        "RDD[T].saveAsParquet(path: String, overwrite: Boolean = false, partitionBy?: List[String]): Unit",
        op(FileFormat::Parquet),
    )
    .doc(
        "Parquet, compressed with Snappy.",
        r#"parallelize(List((1, "a"))).saveAsParquet("out"); parquet("out").first"#,
        r#"(_1 = 1, _2 = "a")"#,
    );
}
