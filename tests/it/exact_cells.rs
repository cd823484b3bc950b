//! Numbers and times in CSV, JSON and folders' names keep all their digits.

use serde_json::json;

use crate::cells::{late, read, refused, table};
use crate::support::Folder;

const LONG: &str = "1234567890123456.78";

/// The same cells as the column `x` of a CSV file, a JSON file and folders. Each is read by its reader's name.
fn inputs(cells: &[&str]) -> Folder {
    let folder = Folder::new();
    let object = |cell: &&str| {
        if cell.contains(':') { format!("{{\"x\": \"{cell}\"}}\n") } else { format!("{{\"x\": {cell}}}\n") }
    };
    folder.write("csv", table(',', cells)).write("json", cells.iter().map(object).collect::<String>());
    for (at, cell) in cells.iter().enumerate() {
        folder.write(&format!("folders/at={at}/x={cell}/a.csv"), "n\n1\n");
    }
    folder
}

fn readers(arguments: &str) -> [String; 3] {
    [("csv", "csv"), ("json", "json"), ("csv", "folders")]
        .map(|(reader, path)| format!("{reader}(\"{path}\"{arguments})"))
}

fn are_read_as(cells: &[&str], arguments: &str, ty: &str, shown: &[&str]) {
    let folder = inputs(cells);
    for reader in readers(arguments) {
        let found = folder.objects(&[], &format!("x = {reader}.map(_.x)\n:type x\nx.map(_.get.toString).collect"));
        assert_eq!((&found[0]["type"], &found[1]["value"]), (&json!(format!("RDD[{ty}?]")), &json!(shown)), "{reader}");
    }
}

#[test]
fn fixed_places_and_more_digits_than_a_double_holds_make_a_decimal() {
    are_read_as(&["-0.10", LONG], "", "Decimal(38, 2)", &["-0.10", LONG]);
    are_read_as(&["0.10", "12.50"], "", "Double", &["0.1", "12.5"]);
    are_read_as(&["0.1", LONG], "", "Double", &["0.1", "1.2345678901234568E15"]);
    are_read_as(&["0.30000000000000004"], "", "Double", &["0.30000000000000004"]);
    let grouped = table(';', &["1.234.567.890.123.456,78", "NA", "0,23"]);
    assert_eq!(read(&grouped, "csv(\"t\").flatMap(_.x).sum.toString"), "1234567890123457.01");
}

#[test]
fn types_may_name_any_number() {
    are_read_as(
        &["7", "-1.5", "12.25"],
        ", types = (x = \"Decimal(4,2)\")",
        "Decimal(4, 2)",
        &["7.00", "-1.50", "12.25"],
    );
    are_read_as(&["0.1", "16777217"], ", types = (x = \"Float\")", "Float", &["0.1", "1.6777216E7"]);
    are_read_as(&["-3"], ", types = (x = \"Long\")", "Long", &["-3"]);
    for (cell, ty) in [("1.005", "Decimal(4, 2)"), ("100.00", "Decimal(4, 2)"), ("1e39", "Float")] {
        let folder = inputs(&[cell, "1.00", "2.00", "3.00", "4.00"]);
        for reader in readers(&format!(", types = (x = \"{ty}\")")) {
            folder.fails(&[], &format!("{reader}.collect"), &[cell, ty]);
        }
    }
}

#[test]
fn a_cell_that_is_known_to_be_there_still_has_get() {
    assert_eq!(
        read(&table(',', &["NA", LONG]), "csv(\"t\").dropNone(_.x).map(_.x.get.toString).collect"),
        json!([LONG])
    );
}

#[test]
fn long_whole_numbers_in_json_are_not_rounded() {
    let (huge, endless) = ("100000000000000000001".to_string(), "7".repeat(40));
    for long in [huge, endless] {
        let shown = read(&format!("{{\"x\": 9}}\n{{\"x\": {long}}}"), "json(\"t\").map(_.x.get.toString).collect");
        assert_eq!(shown, json!(["9", long]));
    }
}

#[test]
fn a_late_cell_is_refused_rather_than_rounded_and_its_cure_keeps_it() {
    let cases = [
        ("1.50", LONG, "Decimal(38, 2)"),
        (LONG, "0.125", "Decimal(38, 3)"),
        ("1", "100000000000000000001", "Decimal(38, 0)"),
        ("\"2026-03-04T10:00:00Z\"", "\"2026-03-04T10:00:00.000000001Z\"", "Timestamp(9)"),
    ];
    for (usual, last, cure) in cases {
        let objects = format!("{{\"x\": {usual}, \"s\": \"{}\"}}\n", "a".repeat(1024)).repeat(1200)
            + &format!("{{\"x\": {last}}}");
        let (cure, last) = (format!("types = (x = \"{cure}\")"), last.trim_matches('"'));
        for (reader, text) in [("csv", late(',', usual.trim_matches('"'), 600, last)), ("json", objects)] {
            refused(&text, &format!("{reader}(\"t\").map(_.x).collect"), &[last, &cure]);
            assert_eq!(read(&text, &format!("{reader}(\"t\", {cure}).map(_.x.get.toString).collect.last")), last);
        }
    }
}

#[test]
fn times_are_saved_with_their_nanoseconds_and_only_with_a_zone_that_they_had() {
    let cases = [
        ["2026-03-04T10:00:00", "1969-12-31T23:59:59.250"],
        ["2026-03-04T10:00:00Z", "2026-03-04T10:00:00.000001Z"],
        ["2026-03-04T10:00:00", "1969-12-31T23:59:59.123456789"],
        ["2026-03-04T10:00:00.000000001Z", "9999-03-04T10:00:00.000000002Z"],
    ];
    for cells in cases {
        let folder = inputs(&cells);
        for reader in [readers(""), readers(", types = (x = \"Timestamp\")")].concat() {
            let saved = folder.run(&[], &format!("{reader}.map(_.x).saveAsCsv(\"-\")"));
            assert_eq!(saved.out, format!("value\n{}\n{}\n", cells[0], cells[1]), "{reader}\n{}", saved.err);
        }
    }
}

#[test]
fn saved_text_has_all_of_a_decimals_digits() {
    let folder = inputs(&[LONG, "0.10"]);
    folder
        .objects(&[], "t = json(\"json\")\nt.saveAsCsv(\"a.csv\")\nt.map(r => (x = List(r.x))).saveAsJson(\"a.json\")");
    assert_eq!(folder.read("a.csv"), format!("x\n{LONG}\n0.10\n"));
    assert_eq!(folder.read("a.json"), format!("{{\"x\":[{LONG}]}}\n{{\"x\":[0.10]}}\n"));
}
