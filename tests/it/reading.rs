//! Files as people save them.

use crate::support::Folder;
use serde_json::{Value, json};
use std::io::Write;

fn csv(bytes: impl AsRef<[u8]>, arguments: &str) -> Value {
    Folder::new().write("a.csv", bytes).value(&format!("csv(\"a.csv\"{arguments}).collect"))
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

const CLEAN: &str = "name,price,day\nrope,12.5,2026-03-02\nnät,3.25,2026-03-04\n";

#[test]
fn every_way_of_saving_a_csv_reads_like_the_clean_one() {
    let wanted = json!([{"name": "rope", "price": 12.5, "day": "2026-03-02"}, {"name": "nät", "price": 3.25, "day": "2026-03-04"}]);
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let texts = [
        CLEAN.into(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";").replace('.', ","),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        format!("Orders in March\n\n{CLEAN}"),
        format!("Orders in March,,\n,,\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace("name,price,day", " name ,price , day"),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ];
    let (first, rest) = CLEAN.split_at(20);
    let packed = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [gzip(first), gzip(rest)].concat(),
        zstd::encode_all(CLEAN.as_bytes(), 0).unwrap(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(packed) {
        assert_eq!(csv(&bytes, ""), wanted, "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn cells_keep_all_that_they_say() {
    let text = "zip,id,when,day,id,\n00501,12345678901234567890123,03/04/2026,2026-03-04,9007199254740993,x\n";
    let shown = Folder::new().write("a.csv", text).objects(&[], "a = csv(\"a.csv\")\n:type a\na.first");
    assert_eq!(
        shown[0]["type"],
        "RDD[(zip: String?, id: String?, when: String?, day: Date?, id_2: Int?, _6: String?)]"
    );
    assert_eq!((&shown[1]["value"]["zip"], &shown[1]["value"]["id_2"]), (&json!("00501"), &json!(9007199254740993i64)));
}

#[test]
fn quoted_line_ends_survive_any_split() {
    let note = |n: usize| format!("line {n},\n\"more\"\r\n{}", "\n".repeat(n % 3));
    let text: String = (0..60).map(|n| format!("{n},\"{}\"\n", note(n).replace('"', "\"\""))).collect();
    let wanted: Value = (0..60).map(|n| json!({"n": n, "note": note(n)})).collect();
    for partitions in [1, 2, 7, 61, 900] {
        assert_eq!(csv(format!("n,note\n{text}"), &format!(", minPartitions = {partitions}")), wanted);
    }
}

#[test]
fn a_path_is_a_file_a_folder_a_glob_or_a_list() {
    let folder = Folder::new();
    folder
        .write("in/a.csv", "n\n1\n")
        .write("in/b.csv", gzip("n\n2\n"))
        .write("in/_SUCCESS", "x")
        .write("in/.hidden", "x");
    for path in ["in", "in/*.csv", "in/a.csv,in/b.csv"] {
        assert_eq!(folder.value(&format!("csv(\"{path}\").map(_.n).collect")), json!([1, 2]));
        assert_eq!(folder.value(&format!("wholeTextFiles(\"{path}\").values.collect")), json!(["n\n1\n", "n\n2\n"]));
    }
}

#[test]
fn what_cannot_be_known_is_an_error_with_its_place_and_cure() {
    let folder = Folder::new();
    let late = format!("id,n\n{}2,many\n", "1,1\n".repeat(200_000));
    let cases: [(&[u8], &str, &str); 3] = [
        (b"id,n\n1,caf\xe9\n", "line 2, column 2", "encoding = \"windows-1252\""),
        (b"id,n\n1,2\n3,4,5\n6,7\n", "line 3, column 3", "ragged = true"),
        (late.as_bytes(), "line 200002, column 2", "types = (n = \"String\")"),
    ];
    for (bytes, place, cure) in cases {
        folder.write("a.csv", bytes).fails(&[], "csv(\"a.csv\").filter(_.n.isDefined).count", &["a.csv", place, cure]);
        assert_ne!(folder.value(&format!("csv(\"a.csv\", {cure}).filter(_.n.isDefined).count")), 0);
    }
    assert_eq!(folder.value("csv(\"a.csv\").map(_.id).sum"), 200_002.0, "a column that is not used is not parsed");
}

#[test]
fn text_that_is_not_utf8_is_replaced_with_one_warning() {
    let ran = Folder::new()
        .write("a.txt", b"a\xff\r\nb\xff\rc")
        .run(&["--format", "plain"], "a = textFile(\"a.txt\")\na.count\na.collect");
    assert_eq!((ran.out.as_str(), ran.err.matches("Warning").count()), ("3\na\u{fffd}\nb\u{fffd}\nc\n", 1));
}

#[test]
fn json_is_lines_or_one_array() {
    let objects = [r#"{"a": 1, "b": {"c": [1, null]}, "mixed": 1}"#, r#"{"a": 2.5, "mixed": "x"}"#];
    let wanted = json!([{"a": 1.0, "b": {"c": [1, null]}, "mixed": "1"}, {"a": 2.5, "b": null, "mixed": "x"}]);
    for text in [
        objects.join("\n"),
        format!("\u{feff}{}\r\n\r\n", objects.join("\r\n")),
        format!("[\n  {}\n]", objects.join(",\n  ")),
    ] {
        assert_eq!(Folder::new().write("a.json", text).value("json(\"a.json\").collect"), wanted);
    }
    Folder::new().write("a.json", "{\"a\": 1}\n{\"a\": }\n").fails(
        &[],
        "json(\"a.json\")",
        &["a.json, line 2, column 7"],
    );
}

#[test]
fn an_input_that_changed_is_not_mixed_in() {
    let script =
        "a = textFile(\"a.txt\")\na.count\nparallelize(1 to 9).saveAsTextFile(\"a.txt\", overwrite = true)\na.count";
    Folder::new().write("a.txt", "x\n").fails(&[], script, &["a.txt has changed"]);
}

#[test]
fn describe_profiles_each_column() {
    let shown = Folder::new().write("a.csv", "n,s\n1,a\n,a\n5,b\n").run(&[], ":describe csv(\"a.csv\")");
    crate::support::snapshot("tests/pictures/describe.txt", &shown.out);
}

#[test]
fn a_stray_cell_that_makes_numbers_text_is_named() {
    let folder = Folder::new();
    folder.write("a.csv", "zip,kg\n01234,1\n11111,2\n22222,3b\n33333,4\n44444,5\n");
    let warnings = |arguments: &str| folder.run(&[], &format!("csv(\"a.csv\"{arguments}).count()")).err;
    assert!(warnings("").contains("the column kg is read as text, as it has \"3b\" among its numbers"));
    assert_eq!([", nulls = \"3b\"", ", types = (kg = \"String\")"].map(warnings), ["", ""]);
}
