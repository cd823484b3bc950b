//! Which files a folder gives; `name=value` folders; and saving to one compressed file or to standard output.

use serde_json::json;

use crate::support::Folder;

const ROWS: &str = r#"rows = parallelize(1 to 60, 3).map(i =>
  (id = i, place = List("a/b", "50% é", None)(i % 3), day = "2026-03-01".toDate.plusDays(i % 2)))
"#;

#[test]
fn folders_read_back_as_they_were_saved() {
    for (save, read) in [("saveAsCsv", "csv"), ("saveAsJson", "json"), ("saveAsParquet", "parquet")] {
        let folder = Folder::new();
        let save = format!("rows.{save}(\"out\", overwrite = true, partitionBy = List(\"place\", \"day\"))\n");
        let script = format!("{ROWS}{save}{save}rows.collect\n{read}(\"out\").sortBy(_.id).collect");
        let values = folder.values(&["--memory", "1K"], &script);
        assert_eq!(values[0], values[1]);
        assert!(folder.path("out/place=a%2Fb/day=2026-03-01").is_dir());
        assert!(folder.path("out/place=__HIVE_DEFAULT_PARTITION__").is_dir());

        folder.write("out/place=a%2Fb/day=2026-03-01/notes.txt", "mine");
        folder.fails(&[], &format!("{ROWS}{save}"), &["will not be replaced"]);
    }
}

#[test]
fn a_filter_spares_the_other_folders() {
    let folder = Folder::new();
    folder.values(&[], &format!("{ROWS}rows.saveAsParquet(\"out\", partitionBy = List(\"day\"))"));
    folder.write("out/day=2026-03-09/part-00000.parquet", "damaged");
    assert_eq!(folder.value("parquet(\"out\").filter(r => r.id > 10 && r.day.day < 2).count"), json!(25));
    folder.fails(&[], "parquet(\"out\").count", &["day=2026-03-09", "as Parquet"]);
}

#[test]
fn folders_of_different_columns_are_refused() {
    let folder = Folder::new();
    folder.write("in/a=1/x.csv", "id\n1\n").write("in/b=1/x.csv", "id\n2\n");
    folder.fails(&[], "csv(\"in\").count", &["folders of different columns"]);
}

#[test]
fn a_compressed_name_is_one_file() {
    for (name, magic) in [("out.tsv.gz", 0x1f), ("out.csv.zst", 0x28)] {
        let folder = Folder::new();
        let values =
            folder.values(&[], &format!("{ROWS}rows.saveAsCsv(\"{name}\")\nrows.collect\ncsv(\"{name}\").collect"));
        assert_eq!(values[0], values[1]);
        assert_eq!(std::fs::read(folder.path(name)).unwrap()[0], magic);
    }
}

#[test]
fn a_dash_is_standard_output() {
    let ran = Folder::new().run(&[], "parallelize(1 to 3, 5).map(i => (n = i, half = i / 2)).saveAsCsv(\"-\")");
    assert_eq!(ran.out, "n,half\n1,0\n2,1\n3,1\n");
}

#[test]
fn a_folders_value_wins_over_a_column_of_its_name() {
    for (save, read) in [("saveAsCsv", "csv"), ("saveAsJson", "json"), ("saveAsParquet", "parquet")] {
        let folder = Folder::new();
        let save = |year, own| {
            format!("parallelize(1 to 9).map(n => (year = {own}, n = n)).{save}(\"in/year={year}/a.{read}\")\n")
        };
        folder.objects(&[], &(save(2025, "\"x\"") + &save(2026, "1")));
        let script = format!(
            "t = {read}(\"in\")\nt.first.toString\nt.filter(_.year == 2026).count\nt.filter(_.year > 2025).count"
        );
        assert_eq!(folder.values(&[], &script), [json!("(year = 2025, n = 1)"), json!(9), json!(9)]);
    }
}

#[test]
fn folder_values_stay_text_if_they_are_codes_or_would_merge() {
    let cases: [(&[&str], _); 9] = [
        (&["03", "12"], json!([3, 12])),
        (&["-1", "0", "1.5"], json!([-1.0, 0.0, 1.5])),
        (&["007", "7"], json!(["007", "7"])),
        (&["03", "3"], json!(["03", "3"])),
        (&["00123", "45678"], json!(["00123", "45678"])),
        (&["+44"], json!(["+44"])),
        (&["1.1", "1.10"], json!(["1.1", "1.10"])),
        (&["", "a"], json!(["", "a"])),
        (&["", "1"], json!([null, 1])),
    ];
    for (values, expected) in cases {
        let folder = Folder::new();
        values.iter().for_each(|value| _ = folder.write(&format!("in/k={value}/a.csv"), "n\n1\n"));
        assert_eq!(folder.value("csv(\"in\").map(_.k).collect"), expected);
    }
}

#[test]
fn text_that_would_read_back_as_none_names_no_folder() {
    for text in ["", "__HIVE_DEFAULT_PARTITION__"] {
        let script =
            format!("parallelize(List((k = \"{text}\", n = 1))).saveAsCsv(\"out\", partitionBy = List(\"k\"))");
        Folder::new().fails(&[], &script, &["`k`", "read back as None"]);
    }
}

const READERS: [&str; 5] = ["textFile", "wholeTextFiles", "csv", "json", "parquet"];

#[test]
fn a_table_format_is_refused_however_it_is_reached() {
    let logs = [("Delta", "_delta_log/0.json"), ("Hudi", ".hoodie/1.commit"), ("Iceberg", "metadata/v1.metadata.json")];
    for (format, log) in logs {
        let folder = Folder::new();
        folder.objects(&[], "parallelize(1 to 2).saveAsParquet(\"lake/t/data/k=1/a.parquet\")");
        folder.write(&format!("lake/t/{log}"), "{\"n\":1}").write("lake/t/notes.txt", "mine").write("b.csv", "n\n1\n");
        std::os::unix::fs::symlink(folder.path("lake/t/data"), folder.path("link")).unwrap();
        let paths = ["lake", "lake/t", "lake/t/data/k=1", "lake/**/*.parquet", "link", "b.csv,link/k=1/a.parquet"];
        for (path, reader) in paths.into_iter().flat_map(|path| READERS.map(|reader| (path, reader))) {
            folder.fails(&[], &format!("{reader}(\"{path}\").count"), &[&format!("{format} table")]);
        }
        folder.fails(&["--export"], "parquet(\"lake/t\", types = (value = \"Int\")).count", &[format]);
        assert_eq!(folder.value(&format!("textFile(\"lake/t/{log},lake/t/notes.txt\").count")), 2);
    }
    let folder = Folder::new();
    folder.write("p/metadata/a.metadata.json", "{}").write("p/data/a.csv", "n\n1\n");
    assert_eq!(folder.value("csv(\"p/data\").count"), 1);
}

#[test]
fn a_streams_folder_is_read_by_its_log() {
    let folder = Folder::new();
    let line = |n: u32| format!("\n{{\"path\":\"hdfs://nn/old%20place/k=a%253Ab/part-{n}.csv\",\"action\":\"add\"}}");
    (1..=4).for_each(|n| _ = folder.write(&format!("s/k=a%3Ab/part-{n}.csv"), format!("n\n{n}\n")));
    folder.write("s/_spark_metadata/8", format!("v1{}", line(4)));
    folder.write("s/_spark_metadata/9.compact", format!("v1{}{}", line(1), line(2)));
    folder.write("s/_spark_metadata/10", format!("v1{}", line(3))).write("s/_spark_metadata/.11.tmp", line(4));
    for path in ["s", "s/k=a%3Ab", "s/*/*.csv", "s/*/*", "s/**"] {
        assert_eq!(folder.value(&format!("csv(\"{path}\").map(_.n).collect")), json!([1, 2, 3]), "{path}");
    }
    assert_eq!(folder.value("textFile(\"s/*\").count"), 6);
    folder.fails(&[], "csv(\"s/k=a%3Ab/part-4.csv\").count", &["not committed", "_spark_metadata"]);
    folder.write("s/_spark_metadata/12", format!("v1{}", line(5))).fails(&[], "csv(\"s\").count", &["lacks batch 11"]);
    folder.write("s/_spark_metadata/11", "v1\n{\"pa").fails(&[], "csv(\"s\").count", &["11 is damaged"]);
    folder.write("s/_spark_metadata/11", "v1").fails(&[], "csv(\"s\").count", &["part-5.csv", "not there"]);
}

#[test]
fn what_hadoop_leaves_behind_is_not_data() {
    let folder = Folder::new();
    folder.write("in/a.txt", "a\n").write("in/b.txt._COPYING_", "b\n").write("in/c_$folder$", "");
    folder.write("_temporary/a.txt", "unfinished\n");
    for path in ["in", "in/*", "in/**", "*/a.txt"] {
        assert_eq!(folder.value(&format!("wholeTextFiles(\"{path}\").values.collect")), json!(["a\n"]));
    }
}

#[test]
fn a_glob_that_cannot_look_into_a_folder_is_an_error() {
    let folder = Folder::new();
    folder.write("in/a/x.txt", "a\n").write("in/file", "");
    assert_eq!(folder.value("textFile(\"in/*/x.txt\").count"), 1);
    // Permissions do not bind root, but a link to itself cannot be followed by anyone.
    std::os::unix::fs::symlink("b", folder.path("in/b")).unwrap();
    for glob in ["in/*/x.txt", "in/*/*.txt", "in/**/x.txt", "in/{a,b}/x.txt"] {
        folder.fails(&[], &format!("textFile(\"{glob}\").count"), &["cannot read in/b"]);
    }
}

#[test]
fn braces_nest_to_any_depth_and_multiply_within_a_limit() {
    let folder = Folder::new();
    folder.write("a.txt", "a\n").write("d/1/b", "").write("d/2/b", "").write("d/c.txt", "c\n");
    assert_eq!(folder.value(r#"textFile("{" * 100000 + "a.txt" + "}" * 100000).count"#), 1);
    assert_eq!(folder.value(r#"textFile("d/" + "?/../" * 100 + "c.txt").count"#), 1);
    for glob in [
        r#""{a,b}" * 100000"#,
        r#""{a," * 100000 + "}" * 100000"#,
        r#""{,}" * 13 + "{}" * 100000"#,
        r#"("{,}" * 13 + "a.txt,") * 10000"#,
    ] {
        folder.fails(&[], &format!("textFile({glob}).count"), &["its braces stand for"]);
    }
}

#[test]
fn every_reader_names_a_format_that_it_does_not_read() {
    let zip = |entry: &str| [b"PK\x03\x04", &[0; 26][..], entry.as_bytes()].concat();
    let formats = [
        ("an ORC file", b"ORC\x11\0\0\n\x06".to_vec()),
        ("an Avro file", b"Obj\x01\x04\x16avro.schema".to_vec()),
        ("xlsx", zip("[Content_Types].xml")),
        ("a zip archive", zip("orders.csv")),
    ];
    for (name, bytes) in formats {
        let folder = Folder::new();
        folder.write("in/part-0", bytes);
        READERS.iter().for_each(|reader| folder.fails(&[], &format!("{reader}(\"in\").count"), &["in/part-0", name]));
    }
    assert_eq!(Folder::new().write("a.csv", "ORCID,PAR1\n1,2\n").value("csv(\"a.csv\").first.ORCID"), 1);
}
