//! Which files a Delta table's log gives. `tests/peers/delta_tables.py` wrote `tests/delta`, with deltalake's rows.

use serde_json::{Value, json};

use crate::delta_table::{add, column, commit, lines, log_file, longs, metadata, parquet, protocol, with};
use crate::support::{Folder, files};

fn recorded(table: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("tests/delta/{table}.expected.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A copy of the table `history`, without the files of its log that `is_gone` picks.
fn history(is_gone: impl Fn(&str) -> bool) -> Folder {
    let folder = Folder::new();
    for file in files("tests/delta/history/**/*").into_iter().filter(|file| file.is_file()) {
        let name = format!("t/{}", file.strip_prefix("tests/delta/history").unwrap().display());
        if !is_gone(&name) {
            folder.write(&name, std::fs::read(file).unwrap());
        }
    }
    folder
}

fn is_early(name: &str) -> bool {
    (0..=3).any(|version| name == log_file(version, "json"))
}

fn piece(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/delta/checkpoint-{name}.parquet")).unwrap()
}

fn assert_has_versions(folder: &Folder, first: usize) {
    let expected = recorded("history");
    let versions = (first..expected.len()).map(|version| format!(", version = {version}")).chain([String::new()]);
    let script: String = versions.map(|version| format!("delta(\"t\"{version}).sortBy(_.id).collect\n")).collect();
    assert_eq!(folder.values(&[], &script), [&expected[first..], &expected[expected.len() - 1..]].concat());
}

#[test]
fn every_version_is_read_with_or_without_a_checkpoint() {
    assert_has_versions(&history(|_| false), 0);
    assert_has_versions(&history(|name| name.contains("checkpoint")), 0);
    let cleaned = history(is_early);
    assert_has_versions(cleaned.write("t/_delta_log/_last_checkpoint", "{\"version\":"), 3);
    cleaned.fails(&[], "delta(\"t\", version = 2)", &["version 2 of t is gone", "can be read is 3"]);
    cleaned.fails(&[], "delta(\"t\", version = 5)", &["no version 5", "latest is 4"]);
    cleaned.fails(&[], "delta(\"t\", version = -1)", &["cannot be negative"]);
}

#[test]
fn a_checkpoint_in_parts_counts_only_if_it_is_whole() {
    let part = |version, at: usize| log_file(version, &format!("checkpoint.{at:010}.0000000003.parquet"));
    let folder = history(|name| is_early(name) || name.contains("checkpoint"));
    folder.write(&part(3, 1), piece("first")).write(&part(3, 3), piece("rest"));
    folder.fails(&[], "delta(\"t\")", &["damaged", "lacks 00000000000000000000.json"]);
    folder.write(&part(3, 2), piece("others")).write(&part(4, 1), piece("rest"));
    assert_has_versions(&folder, 3);
}

#[test]
fn a_checkpoint_may_keep_its_files_in_sidecars() {
    let folder = history(|name| is_early(name) || name.contains("checkpoint"));
    let merge = std::fs::read_to_string("tests/delta/history/_delta_log/00000000000000000002.json").unwrap();
    let actions = [
        json!({"checkpointMetadata": {"version": 3}}),
        protocol(&["v2Checkpoint"]),
        serde_json::from_str(merge.lines().find(|line| line.starts_with("{\"metaData")).unwrap()).unwrap(),
        json!({"sidecar": {"path": "a%20b.parquet"}}),
        json!({"sidecar": {"path": "s3://elsewhere/_delta_log/_sidecars/c.parquet"}}),
    ];
    folder.write(&log_file(3, "checkpoint.80a083e8-0000-4e79-81be-64bd76c43a11.json"), lines(&actions));
    folder.write("t/_delta_log/_sidecars/a b.parquet", piece("first"));
    folder.fails(&[], "delta(\"t\")", &["c.parquet", "rows of the Delta table t are unknown"]);
    assert_has_versions(folder.write("t/_delta_log/_sidecars/c.parquet", piece("others")), 3);
}

#[test]
fn partition_values_have_their_columns_types_and_places() {
    for table in ["by-text", "by-amount", "by-flag", "by-at"] {
        let rows = Folder::new().value(&format!("delta(\"tests/delta/{table}\").sortBy(_.id).collect"));
        assert_eq!(rows.to_string(), recorded(table)[0].to_string(), "{table}");
    }
}

fn one_file() -> Folder {
    let folder = Folder::new();
    folder.write("t/a b+%.parquet", parquet(vec![("n", longs([1, 2]))]));
    commit(&folder, 0, &[protocol(&[]), metadata(&[column("n", "long")]), add("a%20b+%25.parquet")]);
    folder
}

#[test]
fn a_file_is_the_same_however_its_path_is_spelt() {
    let folder = one_file();
    let whole = format!("{}/a%20b%2B%25.parquet", folder.path("t").canonicalize().unwrap().display());
    commit(&folder, 1, &[add(&whole)]);
    commit(&folder, 2, &[json!({"remove": {"path": format!("file:{whole}")}})]);
    let script: String = (0..3).map(|version| format!("delta(\"t/\", version = {version}).count\n")).collect();
    assert_eq!(folder.values(&[], &script), [2, 2, 0]);
}

#[test]
fn an_rdd_keeps_its_version_and_delta_is_still_a_name() {
    let script = r#"
        now = delta("t")
        parallelize(List((remove = (path = "a%20b+%25.parquet")))).saveAsJson("t/_delta_log/00000000000000000001.json")
        (now.count, delta("t").count)
        delta = 0.5
        (delta = delta).delta"#;
    assert_eq!(one_file().values(&[], script).split_last_chunk().unwrap().1, &[json!([2, 0]), json!(0.5)]);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let n = column("n", "long");
    let cases = [
        (protocol(&["deletionVectors", "catalogManaged"]), "the reader feature `catalogManaged`"),
        (with(protocol(&[]), "minReaderVersion", json!(4)), "reader version 4"),
        (metadata(&[n.clone(), column("v", "variant")]), "`v` of t has the type variant"),
        (
            with(metadata(std::slice::from_ref(&n)), "configuration", json!({"delta.columnMapping.mode": "x"})),
            "column mapping `x`",
        ),
        (with(metadata(&[n]), "format", json!({"provider": "orc"})), "file format `orc`"),
    ];
    for (action, name) in cases {
        let folder = one_file();
        commit(&folder, 1, &[action]);
        folder.fails(&[], "delta(\"t\").count", &[name]);
        assert_eq!(folder.value("delta(\"t\", version = 0).count"), 2);
    }
}

#[test]
fn a_damaged_log_is_named() {
    let n = || column("n", "long");
    let by_n = with(metadata(&[n()]), "partitionColumns", json!(["n"]));
    let cases = [
        (String::new(), "1.json is damaged: it is empty"),
        ("{}\n{\"add\":{\"pa".into(), "cut short in line 2"),
        ("{}\nnonsense\n{}".into(), "at line 2"),
        ("{\"add\":{\"size\":1}}".into(), "missing field `path`"),
        (lines(&[with(add("x"), "size", json!(-1))]), "1.json is damaged"),
        (lines(&[with(metadata(&[]), "schemaString", json!("{"))]), "schema cannot be made out"),
        (lines(&[metadata(&[n(), column("N", "long")])]), "`N` twice"),
        (lines(&[with(metadata(&[n()]), "partitionColumns", json!(["m"]))]), "partitioned by `m`"),
        (lines(&[by_n, with(add("x"), "partitionValues", json!({"n": "one"}))]), "`n` is \"one\" for x"),
        (lines(&[with(add("gone"), "size", json!(i64::MAX))]), "lists t/gone, which is not there"),
    ];
    for (text, reason) in cases {
        one_file().write(&log_file(1, "json"), text).fails(&[], "delta(\"t\").count", &[reason]);
    }
    one_file().write(&log_file(2, "json"), "{}").fails(&[], "delta(\"t\")", &["lacks 00000000000000000001.json"]);
    one_file().write(&log_file(0, "checkpoint.parquet"), "PAR1").fails(&[], "delta(\"t\")", &["0.checkpoint.parquet"]);
    Folder::new().write(&log_file(0, "json"), lines(&[protocol(&[])])).fails(&[], "delta(\"t\")", &["no metadata"]);
}

#[test]
fn each_reader_points_to_the_other() {
    let folder = one_file();
    folder.write("plain/a.parquet", parquet(vec![("n", longs([1]))])).write("t/k=1/note", "");
    folder.fails(&[], "parquet(\"t\")", &["is a Delta table", "read it with delta(\""]);
    folder.fails(&[], "delta(\"plain\")", &["plain is not a Delta table", "parquet(path)"]);
    folder.fails(&[], "delta(\"t/k=1\")", &["delta(\"t\")"]);
    folder.fails(&[], "delta(\"plane\")", &["no such file or folder"]);
    folder.fails(&[], "delta(\"t\", types = (n = \"Date\"))", &["no Date column `n`"]);
}

#[test]
fn an_export_takes_its_types_from_the_log_or_from_the_script() {
    let folder = one_file();
    commit(&folder, 1, &[protocol(&["onlyInSpark"])]);
    let program = folder.run(&["--export"], "delta(\"t\", version = 1).map(_.n + 1).collect").out;
    assert!(program.contains("Rddsh.readDelta(sc, \"t\", version = Some(1L), Seq(\"n\"))"), "{program}");
    folder.fails(&["--export"], "delta(\"hdfs:///t\").count", &["no such table", "types = "]);
    let program = folder.run(&["--export"], "delta(\"hdfs:///t\", types = (m = \"Int\")).count").out;
    assert!(program.contains("version = None, Seq(\"m\"))"), "{program}");
}

#[test]
fn nothing_is_saved_inside_a_table() {
    let folder = Folder::new();
    folder.write("t/_delta_log/00000000000000000000.json", "");
    for path in ["t", "t/day=3", "t/more.parquet"] {
        let script = format!("parallelize(List((n = 1))).saveAsParquet(\"{path}\", mode = \"append\")");
        folder.fails(&[], &script, &["does not write Delta tables"]);
    }
}
