//! Where RDDs start.

use crate::library::table::source;
use crate::library::{Source, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "RDD sources";
    t.add("parallelize(items: List[T], numSlices?: Int): RDD[T]", source(Source::Parallelize))
        .doc(
            "An RDD of a list's items, by default in a slice for each core. A range is never written out.",
            "parallelize(1 to 5, 2).glom.collect",
            "List(List(1, 2), List(3, 4, 5))",
        )
        .scala("$sc.parallelize{[%T]}($0{, #1})")
        .tags([Tag::TakesRange, Tag::OnContext]);
    t.add("makeRDD(items: List[T], numSlices?: Int): RDD[T]", source(Source::Parallelize))
        .scala("$sc.parallelize{[%T]}($0{, #1})")
        .tags([Tag::TakesRange, Tag::OnContext]);
    t.add("range(start: Int, end: Int, step: Int = 1, numSlices?: Int): RDD[Long]", source(Source::Range))
        .doc("The Ints from `start` up to but not including `end`.", "range(0, 10, 4).collect", "List(0, 4, 8)")
        .scala("Rddsh.range($sc, $0, $1, $2{, #3})")
        .tag(Tag::OnContext);
    t.add("textFile(path: String, minPartitions?: Int): RDD[String]", source(Source::TextFile))
        .doc(
            "The lines of a file, folder, glob or comma-separated list of them.",
            r#"textFile("examples/data/harbour.txt").first"#,
            r#""The tide came in before the boats did.""#,
        )
        .scala("$sc.textFile(Rddsh.textPath($sc, $0){, #1})")
        .tag(Tag::OnContext);
    t.add("wholeTextFiles(path: String, minPartitions?: Int): RDD[(String, String)]", source(Source::WholeTextFiles))
        .doc(
            "Each file's path and whole text.",
            r#"wholeTextFiles("examples/data/harbour.txt").values.first.take(8)"#,
            r#""The tide""#,
        )
        .scala("$sc.wholeTextFiles(Rddsh.textPath($sc, $0){, #1})")
        .tag(Tag::OnContext);
    t.add(
        "csv(path: String, sep?: String, header?: Boolean, skip?: Int, decimal?: String, nulls?: Any, \
         encoding?: String, types?: Record, ragged: Boolean = false, minPartitions?: Int, quote?: String, \
         escape?: String, onError: String = \"fail\"): RDD[Record]",
        source(Source::Csv),
    )
    .doc(
        "The rows of CSV files, as records whose fields may be None.",
        r#"csv("examples/data/orders.csv").first.product"#,
        r#""rope""#,
    )
    .tag(Tag::OnContext);
    t.add(
        r#"json(path: String, types?: Record, minPartitions?: Int, onError: String = "fail"): RDD[Record]"#,
        source(Source::Json),
    )
    .doc(
        "The objects of JSON Lines files, or of one JSON array.",
        r#"json("examples/data/boats.jsonl").first.name"#,
        r#""Petrel""#,
    )
    .tag(Tag::OnContext);
    t.add("parquet(path: String, types?: Record): RDD[Record]", source(Source::Parquet))
        .doc(
            "The rows of Parquet files. `types` states what some columns must be.",
            r#"parallelize(List((n = 1))).saveAsParquet("out.parquet"); parquet("out.parquet").collect"#,
            "List((n = 1))",
        )
        .tag(Tag::OnContext);
    t.add("delta(path: String, version?: Int, types?: Record): RDD[Record]", source(Source::Delta))
        .doc(
            "The rows of a Delta table, as it is now or as it was at a version.",
            r#"delta("examples/stock", version = 0).count"#,
            "3",
        )
        .tag(Tag::OnContext);
    t.add("stdin(): RDD[String]", source(Source::Stdin))
        .doc("The lines piped to `rddsh -e` or to a script file.", "stdin().count", "0")
        .scala("$sc.parallelize(Rddsh.pipedLines, sc.defaultMinPartitions)")
        .tag(Tag::OnContext);
    t.add("rdd(id: Int): RDD[Any]", source(Source::ById)).doc(
        "The RDD with this id, as `:lineage` shows it.",
        "parallelize(1 to 3).map(_ * 2); rdd(0).collect",
        "List(1, 2, 3)",
    );
    t.add("emptyRDD(like?: List[T]): RDD[T]", source(Source::Empty))
        .doc("An RDD with no partitions, written `emptyRDD[Int]`.", "emptyRDD[Int].getNumPartitions", "0")
        .scala("$sc.emptyRDD[%T]")
        .tag(Tag::OnContext);
}
