//! Saving into what is there already. A kill at each step of a commit is tested beside its code.

use crate::support::Folder;
use serde_json::json;

const FORMATS: [(&str, &str); 3] = [("Csv", "csv"), ("Json", "json"), ("Parquet", "parquet")];

/// One row for each of these days.
fn days(range: &str, n: i64) -> String {
    format!("parallelize({range}, 2).map(day => (n = {n}, note = \"a\", day = day))")
}

fn by_day(rows: &str, format: &str, more: &str) -> String {
    format!("{rows}.saveAs{format}(\"t\", partitionBy = List(\"day\"){more})\n")
}

/// Every path, the hidden ones too.
fn paths(folder: &Folder) -> Vec<std::path::PathBuf> {
    ["*", "t/**/*"].iter().flat_map(|glob| glob::glob(folder.path(glob).to_str().unwrap()).unwrap().flatten()).collect()
}

#[test]
fn a_mode_adds_rows_or_replaces_only_the_folders_that_get_some() {
    for (format, reader) in FORMATS {
        let script = [
            by_day(&days("1 to 3", 1), format, ", mode = \"overwritePartitions\""),
            by_day(&days("2 to 4", 2), format, ", mode = \"append\""),
            by_day(&days("List(3, 5)", 3), format, ", mode = \"overwritePartitions\""),
            by_day(&days("1 to 0", 4), format, ", mode = \"overwritePartitions\""),
            format!("{reader}(\"t\").map(r => (r.day, r.n)).collect"),
        ];
        assert_eq!(Folder::new().value(&script.concat()), json!([[1, 1], [2, 1], [2, 2], [3, 3], [4, 2], [5, 3]]));
    }
}

#[test]
fn appended_rows_are_read_after_the_old_ones() {
    let paths = [
        ("Csv", "csv", "t.csv.gz"),
        ("Csv", "csv", "t.tsv"),
        ("Json", "json", "t.json"),
        ("Parquet", "parquet", "t.parquet"),
    ];
    for (format, reader, path) in FORMATS.map(|(format, reader)| (format, reader, "t")).into_iter().chain(paths) {
        let append = |range| format!("{}.saveAs{format}(\"{path}\", mode = \"append\")\n", days(range, 0));
        let script = ["1 to 3", "1 to 0", "4 to 6"].map(append).concat();
        let read = Folder::new().value(&format!("{script}{reader}(\"{path}\").map(_.day).collect"));
        assert_eq!(read, json!([1, 2, 3, 4, 5, 6]), "{path}");
    }
}

#[test]
fn a_file_that_lacks_its_last_line_end_gets_one() {
    let folder = Folder::new();
    folder.write("t.csv", "value\n1").objects(&[], "parallelize(2 to 3).saveAsCsv(\"t.csv\", mode = \"append\")");
    assert_eq!(folder.read("t.csv"), "value\n1\n2\n3\n");
}

#[test]
fn appends_at_once_lose_nothing() {
    for (path, more) in [("t", ""), ("t", ", partitionBy = List(\"day\")"), ("t.csv", "")] {
        let folder = Folder::new();
        let script = format!("for (i <- 1 to 4) {}.saveAsCsv(\"{path}\", mode = \"append\"{more})", days("1 to 10", 1));
        let saves: Vec<_> = (0..4).map(|_| folder.command(&["-e", &script]).spawn().unwrap()).collect();
        for end in saves.into_iter().map(|save| save.wait_with_output().unwrap()) {
            assert!(end.status.success(), "{}", String::from_utf8_lossy(&end.stderr));
        }
        assert_eq!(folder.value(&format!("csv(\"{path}\").map(_.day).sum")), 16.0 * 55.0);
    }
}

#[test]
fn rows_that_do_not_fit_and_a_job_that_fails_change_nothing() {
    let refused = [
        ("(n = 1, day = 1)", "they lack its column `note`"),
        ("(n = 1, note = \"a\", more = 1, day = 1)", "it has no column `more`"),
        ("(n = \"one\", note = \"a\", day = 1)", "`n` is String here"),
        ("(n = 1.5, note = \"a\", day = 1)", "`n` is Double here"),
        ("(n = 1, note = 2, day = 1)", "`note` is Int here"),
        ("(n = 1, note = \"a\", day = true)", "`day` is Boolean here"),
        ("(n = 1 / (i - 2), note = \"a\", day = i)", "zero"),
    ];
    for (format, _) in FORMATS {
        let folder = Folder::new();
        folder.objects(&[], &by_day(&days("1 to 2", 1), format, ""));
        let before = paths(&folder);
        for ((row, reason), mode) in refused.into_iter().zip(["append", "overwritePartitions"].into_iter().cycle()) {
            let rows = format!("parallelize(1 to 2, 2).map(i => {row})");
            folder.fails(&[], &by_day(&rows, format, &format!(", mode = \"{mode}\"")), &[reason]);
        }
        let rows = days("1 to 2", 1);
        folder.fails(
            &[],
            &format!("{rows}.saveAs{format}(\"t\", mode = \"append\")"),
            &["partitionBy = List(\"day\")"],
        );
        let other = if format == "Csv" { "Json" } else { "Csv" };
        folder.fails(&[], &by_day(&rows, other, ", mode = \"append\""), &["another format"]);
        assert_eq!(paths(&folder), before);
    }
}

#[test]
fn parquet_is_written_with_the_types_of_its_table() {
    let script = r#"parallelize(List((x = 0.5, amount = BigDecimal("1.25").setScale(2), note = "a")), 1).saveAsParquet("t")
        parallelize(List((note = None, amount = 3, x = 2)), 1).saveAsParquet("t", mode = "append")"#;
    let folder = Folder::new();
    folder.objects(&[], script);
    let types = folder.run(&[], ":type parquet(\"t/part-00000.parquet\").map(r => (r.x, r.amount, r.note))").out;
    assert_eq!(folder.run(&[], ":type parquet(\"t/part-*-*\").map(r => (r.x, r.amount, r.note))").out, types);
    assert_eq!(
        folder.value("parquet(\"t\").map(r => (r.x, r.amount.toDouble, r.note)).collect"),
        json!([[0.5, 1.25, "a"], [2.0, 3.0, null]])
    );
}

#[test]
fn columns_in_another_order_and_folders_spelt_another_way_are_refused() {
    let folder = Folder::new();
    folder.write("t/day=03/part-00000.csv", "note,n\na,1\n").write("u/part-00000.csv", "day,n,note\n1,1,a\n");
    folder.fails(&[], &by_day(&days("3 to 3", 1), "Csv", ", mode = \"overwritePartitions\""), &["zeros in front"]);
    folder.fails(&[], &format!("{}.saveAsCsv(\"u\", mode = \"append\")", days("3 to 3", 1)), &["order day, n, note"]);
}

#[test]
fn an_existing_path_offers_what_loses_nothing_first() {
    let folder = Folder::new();
    let save = by_day(&days("1 to 31", 1), "Csv", "");
    folder.objects(&[], &save);
    let error = folder.run(&[], &save).err.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    let places = ["\"append\"", "\"overwritePartitions\"", "overwrite = true would delete its 31 folders"];
    assert!(places.map(|part| error.find(part).expect(part)).is_sorted(), "{error}");
}

#[test]
fn only_folders_that_a_job_saved_are_replaced() {
    let folder = Folder::new();
    let one_day = "parallelize(List((n = 7, note = \"b\"))).saveAsCsv(\"t/day=1\", overwrite = true)\n";
    let script = by_day(&days("1 to 2", 1), "Csv", "") + one_day + "csv(\"t\").map(_.n).collect";
    assert_eq!(folder.value(&script), json!([7, 1]));
    folder.write("t/day=2/mine.csv", "n,note\n5,c\n");
    let again = by_day(&days("1 to 2", 3), "Csv", ", mode = \"overwritePartitions\"");
    folder.fails(&[], &again, &["not a folder that a job saved"]);
    assert_eq!(folder.value("csv(\"t\").map(_.n).collect"), json!([7, 5, 1]));
}

#[test]
fn a_reader_takes_back_a_killed_append_and_nothing_outside_its_table() {
    let folder = Folder::new();
    let journal = |path| json!({"id": "1-a", "within": "", "replaces": false, "folders": [path]}).to_string();
    folder.write("t/part-00000", "old\n").write("t/part-1-a-00000", "new\n").write("u/part-1-a-00000", "other\n");
    for (path, lines) in [("../u", json!(["old", "new"])), ("", json!(["old"]))] {
        assert_eq!(folder.write("t/.rddsh-journal", journal(path)).value("textFile(\"t\").collect"), lines);
    }
    assert_eq!(folder.read("u/part-1-a-00000"), "other\n");
}
