//! The actions that write files.

use crate::library::table::action;
use crate::library::{Action, FileFormat, Table};

pub fn add(t: &mut Table) {
    t.section = "Saving";
    t.add(
        "RDD[T].saveAsTextFile(path: String, overwrite: Boolean = false, mode?: String): Unit",
        action(Action::Save(FileFormat::Text)),
    )
    .doc(
        "A line for each row: in one file if the path ends in `.txt`, else in a folder of parts. \
         With `mode = \"append\"` every saver adds to what is there.",
        r#"parallelize(1 to 2).saveAsTextFile("out"); textFile("out").collect"#,
        r#"List("1", "2")"#,
    );
    t.add(
        "RDD[T].saveAsCsv(path: String, overwrite: Boolean = false, guardFormulas?: Boolean, \
         partitionBy?: List[String], mode?: String): Unit",
        action(Action::Save(FileFormat::Csv)),
    )
    .doc(
        "CSV with a header. Text that a spreadsheet would run is an error, unless `guardFormulas` is true \
         (a `'` goes before it) or false.",
        r#"parallelize(List((a = 1, b = "x,y"))).saveAsCsv("out.csv"); csv("out.csv").collect"#,
        r#"List((a = 1, b = "x,y"))"#,
    );
    t.add(
        "RDD[T].saveAsJson(path: String, overwrite: Boolean = false, partitionBy?: List[String], mode?: String): Unit",
        action(Action::Save(FileFormat::Json)),
    )
    .doc(
        "JSON Lines: an object for each row.",
        r#"parallelize(List((a = List(1)))).saveAsJson("out.json"); textFile("out.json").first"#,
        r#""{\"a\":[1]}""#,
    );
    t.add(
        "RDD[T].saveAsParquet(path: String, overwrite: Boolean = false, partitionBy?: List[String], mode?: String): Unit",
        action(Action::Save(FileFormat::Parquet)),
    )
    .doc(
        "Parquet, compressed with Snappy. With `partitionBy`, here and for CSV and JSON, \
         `mode = \"overwritePartitions\"` replaces only the folders that get rows.",
        r#"parallelize(List((1, "a"))).saveAsParquet("out"); parquet("out").first"#,
        r#"(_1 = 1, _2 = "a")"#,
    );
}
