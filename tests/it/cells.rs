//! Cells that mean something other than they seem to: each is read rightly, or refused with its cause.

use serde_json::{Value, json};

use crate::support::Folder;

const CSV: &str = "csv(\"t\").map(_.x).collect";
const JSON: &str = "json(\"t\").map(_.x).collect";

/// What `script` gives for the file `t`, which must be read with no warning.
pub fn read(text: &str, script: &str) -> Value {
    let ran = Folder::new().write("t", text).run(&["--format", "json"], script);
    assert!(ran.code == Some(0) && ran.err.is_empty(), "{}\n{}", &text[..text.floor_char_boundary(200)], ran.err);
    ran.objects().pop().unwrap()["value"].clone()
}

pub fn refused(text: &str, script: &str, parts: &[&str]) {
    Folder::new().write("t", text).fails(&[], script, parts);
}

/// A file whose column `x` has these cells.
pub fn table(separator: char, cells: &[&str]) -> String {
    let rows: String = cells.iter().map(|cell| format!("port{separator}{cell}\n")).collect();
    format!("name{separator}x\n{rows}")
}

/// A file whose column `x` has the `last` cell after so many KiB of the `usual` one.
pub fn late(separator: char, usual: &str, kibibytes: usize, last: &str) -> String {
    table(separator, &[])
        + &format!("{}{separator}{usual}\n", "a".repeat(1024)).repeat(kibibytes)
        + &format!("last{separator}{last}\n")
}

const LAST: &str = "csv(\"t\").map(_.x).collect.last";

#[test]
fn words_for_no_value_are_none_unless_they_are_among_text() {
    let words = ["NA", "N/A", "#N/A", "NULL", "\\N", "null", " n/a "];
    let values = [("7", json!(7)), ("1.5", json!(1.5)), ("true", json!(true)), ("2026-03-04", json!("2026-03-04"))];
    for (cell, value) in values.into_iter().chain([("2026-03-04 10:00", json!("2026-03-04T10:00:00Z"))]) {
        let wanted: Value = words.iter().map(|_| Value::Null).chain([value]).collect();
        assert_eq!(read(&table(',', &[&words[..], &[cell]].concat()), CSV), wanted);
        assert_eq!(read(&late(',', cell, 600, "NA"), LAST), Value::Null);
    }
    assert_eq!(
        read(&table(',', &["NA", "007"]), "csv(\"t\", types = (x = \"Int\")).map(_.x).collect"),
        json!([null, 7])
    );
    assert_eq!(read(&table(',', &["NA", "ZA", "NULL"]), CSV), json!(["NA", "ZA", "NULL"]));
    assert_eq!(read("1,NA\n2,5\n", "csv(\"t\").map(_._2).collect"), json!([null, 5]));
    assert_eq!(read("{\"x\": \"NA\"}\n{\"x\": 5}", JSON), json!([null, 5]));
    assert_eq!(read("{\"x\": \"NA\"}\n{\"x\": \"ZA\"}", JSON), json!(["NA", "ZA"]));
}

#[test]
fn a_sign_that_may_mean_none_or_zero_is_refused_where_it_is_read() {
    let text = table(',', &["9", "-", "10"]);
    refused(&text, CSV, &["line 3", "nulls = List(\"-\")"]);
    assert_eq!(read(&text, "csv(\"t\", nulls = \"-\").map(_.x).collect"), json!([9, null, 10]));
    assert_eq!(read(&text, "csv(\"t\").count"), 3);
}

#[test]
fn a_few_words_do_not_make_numbers_text() {
    for stray in ["twelve", "Total", "(7)", "7-", "about 7"] {
        let text = table(',', &["9", "10", "11", "12", stray]);
        refused(&text, CSV, &["line 6", stray, "types = (x = \"String\")"]);
        assert_eq!(read(&text, "csv(\"t\", types = (x = \"String\")).map(_.x).collect")[4], stray);
    }
    refused("n,x\n1,2\nn,x\n3,4\n", CSV, &["line 3", "not an Int"]);
    refused(&table(',', &["9.5", "10", "11", "12", "7kg"]), CSV, &["line 6", "not a Double"]);
    refused(&table(';', &["9,5", "1,25", "11", "12,5", "7.5"]), CSV, &["line 6", "not a Double"]);
}

#[test]
fn nan_and_inf_are_doubles() {
    let shown = read(&table(',', &["1", "nan", "inf", "-Inf"]), "csv(\"t\").map(_.x.get.toString).collect");
    assert_eq!(shown, json!(["1.0", "NaN", "Infinity", "-Infinity"]));
    assert_eq!(read(&table(',', &["2026-03-04", "nan"]), CSV), json!(["2026-03-04", null]));
    assert_eq!(read(&table(',', &["Nan", "nan"]), CSV), json!(["Nan", "nan"]));
}

#[test]
fn grouped_digits_are_numbers() {
    let cases: [(char, &[&str], Value); 13] = [
        (',', &["\"1,441.22\"", "980.50"], json!([1441.22, 980.5])),
        (',', &["\"1,250\"", "\"-44,000\""], json!([1250, -44000])),
        (',', &["\"12,34,567\"", "8"], json!([1234567, 8])),
        (',', &["\"1.441,22\"", "1.200"], json!([1441.22, 1200.0])),
        (',', &["1.200", "950"], json!([1.2, 950.0])),
        (';', &["1 250,50", "−3"], json!([1250.5, -3.0])),
        (';', &["1\u{a0}250", "1\u{202f}250\u{202f}000"], json!([1250, 1250000])),
        (';', &["1'250.50", "12’000"], json!([1250.5, 12000.0])),
        (';', &["1.200", "3.000.000"], json!([1200, 3000000])),
        (';', &["1.200", "0.950"], json!([1.2, 0.95])),
        (';', &["1,125", "2,375"], json!([1.125, 2.375])),
        ('\t', &["\"1,441.22\"", "\"12,000\""], json!([1441.22, 12000.0])),
        ('\t', &["1.125", "2.500"], json!([1.125, 2.5])),
    ];
    for (separator, cells, wanted) in cases {
        assert_eq!(read(&table(separator, cells), CSV), wanted, "{cells:?}");
    }
    assert_eq!(read("x;fee\n1.200;1,5\n950;2\n", CSV), json!([1200, 950]));
    assert_eq!(read("x;fee\n1.200;1.5\n950;2\n", CSV), json!([1.2, 950.0]));
    assert_eq!(read(&late(',', "7", 600, "\"1,250\""), LAST), 1250);
}

#[test]
fn a_short_column_of_numbers_is_not_made_text_by_a_word_or_a_unit() {
    for stray in
        ["12kg", "12 kg", "12g", "5K", "7%", "$12", "USD 12", "<3", "10+", "1O", "12km/h", "twelve", "kg", "3 to 5"]
    {
        refused(&table(',', &["1", "2", stray, "9"]), CSV, &["line 4", stray, "types = (x = \"String\")"]);
    }
    refused(&table(',', &["1.5", "X", "10.5"]), CSV, &["line 3", "is not a Double"]);
    assert_eq!(read(&table(',', &["nan", "nan", "Skua"]), CSV), json!(["nan", "nan", "Skua"]));
}

#[test]
fn a_code_makes_its_column_text() {
    for code in [
        "14b",
        "14 B",
        "12bis",
        "01234",
        "X",
        "C536379",
        "PC 17599",
        "A/5. 2151",
        "12345-6789",
        "3f2a9c",
        "+44 20 7946",
    ] {
        let cells = ["1", "2", code, "9", "12g"];
        let rows = Folder::new().write("t", table(',', &cells)).value("csv(\"t\").map(_.x).collect");
        assert_eq!(rows, json!(cells));
    }
}

#[test]
fn changes_with_a_plus_are_numbers_and_telephone_codes_are_not() {
    let cases: [(char, &[&str], serde_json::Value); 5] = [
        (',', &["+3", "-2", "+10"], json!([3, -2, 10])),
        (',', &["+1.5", "+2.5", "3"], json!([1.5, 2.5, 3.0])),
        (';', &["+1,5", "-2,25"], json!([1.5, -2.25])),
        (',', &["+44", "+1"], json!(["+44", "+1"])),
        (',', &["+1.5551234567", "+44.2079460000"], json!(["+1.5551234567", "+44.2079460000"])),
    ];
    for (separator, cells, expected) in cases {
        assert_eq!(Folder::new().write("t", table(separator, cells)).value("csv(\"t\").map(_.x).collect"), expected);
    }
    let with_a_word = table(',', &["+3", "-2", "+10", "twelve"]);
    Folder::new().write("t", with_a_word).fails(&[], "csv(\"t\").map(_.x).max", &["twelve"]);
}

#[test]
fn saved_text_that_is_mostly_digits_reads_back_as_text() {
    let cells = json!(["1", "2", "3", "4", "5", "12kg", "9"]);
    let script = format!(
        "parallelize(List({}), 1).map(x => (n = 1, x = x)).saveAsCsv(\"a.csv\")\ncsv(\"a.csv\").map(_.x).collect",
        cells.to_string().trim_matches(['[', ']'])
    );
    assert_eq!(Folder::new().value(&script), cells);
}

#[test]
fn codes_that_look_like_grouped_digits_stay_text() {
    for cells in [["192.168.100.200", "10.100.100.100"], ["612 345 678", "699 000 111"], ["12 34", "1 2345"]] {
        assert_eq!(read(&table(';', &cells), CSV), json!(cells));
    }
}

#[test]
fn a_number_that_reads_two_ways_is_refused() {
    for (separator, cell) in [(';', "1.200"), (';', "1,200"), ('\t', "1.200"), ('\t', "1,200"), ('|', "1,234")] {
        refused(&table(separator, &[cell, "950"]), CSV, &[cell, "decimal = \",\""]);
    }
    refused("x\n1.200\n950\n", CSV, &["decimal"]);
    let german = table(';', &["1.200", "950"]);
    assert_eq!(read(&german, "csv(\"t\", decimal = \",\").map(_.x).collect"), json!([1200, 950]));
    assert_eq!(read(&german, "csv(\"t\", decimal = \".\").map(_.x).collect"), json!([1.2, 950.0]));
    for cell in ["1.200", "1,200"] {
        refused(&late('\t', "7", 600, cell), LAST, &["line 602", cell]);
    }
    refused(&late(';', "7", 600, "1.200"), "csv(\"t\", types = (x = \"Double\")).collect", &["line 602", "decimal"]);
}

#[test]
fn a_column_that_starts_empty_takes_its_type_from_further_on() {
    assert_eq!(read(&late(',', "NA", 600, "12"), LAST), 12);
    assert_eq!(read(&late(',', "", 4300, "rope"), LAST), "rope");
    refused(&late(',', "", 4300, "12"), LAST, &["line 4302", "types = (x = \"Int\")"]);
    let nulls = |lines| format!("{{\"x\": null, \"s\": \"{}\"}}\n", "a".repeat(1024)).repeat(lines) + "{\"x\": 12}";
    assert_eq!(read(&nulls(600), &format!("{JSON}.last")), 12);
    refused(&nulls(4300), JSON, &["line 4301", "types = (x = \"Int\")"]);
}

#[test]
fn text_that_is_saved_reads_back_as_text() {
    for cells in [["NA", "12"], ["nan", "inf"], ["1 250", "1'250"], ["1.200.300", "4.500.600"], ["-", "7"]] {
        let script =
            format!("parallelize(List{:?}).map(x => (n = 1, x = x)).saveAsCsv(\"t.csv\")", (cells[0], cells[1]));
        assert_eq!(Folder::new().value(&format!("{script}\ncsv(\"t.csv\").map(_.x).collect")), json!(cells));
    }
}

#[test]
fn stray_quotes_do_not_swallow_rows() {
    let inches = "item\tx\n\"Long rope\t3\nshackle\t5\nhook 2\"\t8\nnet\t1\n";
    for text in [inches.into(), inches.replace('\t', ","), inches.replace('\t', ";").replace('\n', "\r\n")] {
        refused(&text, "csv(\"t\").count", &["line 2", "quote = \"\""]);
        assert_eq!(read(&text, "csv(\"t\", quote = \"\").map(_.x).collect"), json!([3, 5, 8, 1]));
        assert_eq!(read(&text, r#"csv("t", quote = "\"").map(_.x).collect"#), json!([8, 1]));
    }
    refused("\"a\tx\nhook 2\"\t8\nnet\t1\n", "csv(\"t\").count", &["line 1", "quote"]);
    refused("a\tx\n\"rope\tlong\nhook 2\"\tshort\n", CSV, &["line 2", "quote"]);
    refused("a\tx\n\"rope\t3\nshort row\nhook 2\"\t8\n", CSV, &["line 2", "quote"]);
    refused(&late('\t', "7", 600, "1\n\"rope\t3\nhook 2\"\t8"), CSV, &["line 603", "quote"]);
    assert_eq!(
        Folder::new().write("t", inches).value("csv(\"t\", onError = \"skip\").map(_.x).collect"),
        json!([5, 8, 1])
    );
    for first in ["1", "Ann"] {
        assert_eq!(
            read(&format!("n,x\n{first},\"1 Quay\nWick, Caithness\"\n"), CSV),
            json!(["1 Quay\nWick, Caithness"])
        );
    }
}

#[test]
fn text_that_only_begins_like_a_time_stays_text() {
    let texts = ["10:00-11:00", "22:00-06:00", "0001", "10", "10:00-11", "10:00:00-11:00:00", "09:00:00-17:00"];
    for text in texts.map(|rest| format!("2026-03-04 {rest}")) {
        assert_eq!(read(&table(',', &[&text]), CSV), json!([text]));
        assert_eq!(read(&json!({"x": text}).to_string(), JSON), json!([text]));
        assert_eq!(Folder::new().write(&format!("t/x={text}/a.csv"), "n\n1\n").value(CSV), json!([text]));
    }
    for rest in ["T10:00-05:00", " 10:00:00-05", " 17:00+02:00", "T15:00:00.000Z", " 15:00"] {
        assert_eq!(read(&table(',', &[&format!("2026-03-04{rest}")]), CSV), json!(["2026-03-04T15:00:00Z"]));
    }
    refused(&late(',', "2026-03-04 10:00", 600, "2026-03-04 10:00-11:00"), LAST, &["line 602", "not a Timestamp"]);
    let declared = "csv(\"t\", types = (x = \"Timestamp\")).map(_.x).collect";
    assert_eq!(read(&table(',', &["2026-03-04 10:00-05:00"]), declared), json!(["2026-03-04T15:00:00Z"]));
}

#[test]
fn the_files_of_a_folder_are_matched_by_their_headers() {
    let folder = Folder::new();
    folder.write("t/a.csv", format!("port,boats\n{}", format!("{},3\n", "a".repeat(1024)).repeat(600)));
    folder
        .write("t/b.csv", "Boats,port\n5,Wick\n")
        .write("t/c.csv", "crew,port\n2.5,Oban\n")
        .write("t/d.csv", "port\nRye\n");
    let wanted = json!([
        {"port": "Wick", "boats": 5, "crew": null},
        {"port": "Oban", "boats": null, "crew": 2.5},
        {"port": "Rye", "boats": null, "crew": null},
    ]);
    assert_eq!(folder.value("csv(\"t\").collect.drop(600)"), wanted);
    folder.write("t/e.csv", "Looe,4\nRye,5\n").fails(&[], "csv(\"t\").count", &["e.csv", "the header has `Looe`"]);
}

#[test]
fn json_is_read_as_python_writes_it() {
    let lines = [r#"{"x": NaN, "s": "cut \ud83d"}"#, r#"{"x": -Infinity, "s": "\ude00\ud83d\ude00"}"#, r#"{"x": 1}"#];
    let wanted = json!([["NaN", "cut \u{fffd}"], ["-Infinity", "\u{fffd}😀"], ["1.0", null]]);
    let fields = "map(r => (r.x.get.toString, r.s)).collect";
    for text in [lines.join("\n"), lines.concat(), format!("[\n{}\n]", lines.join(",\n"))] {
        assert_eq!(read(&text, &format!("json(\"t\").{fields}")), wanted);
    }
    let parsed = format!("textFile(\"t\").flatMap(_.parseJson(types = (x = \"Double\", s = \"String\"))).{fields}");
    assert_eq!(read(&lines.join("\n"), &parsed), wanted);
}

#[test]
fn objects_may_run_together_on_any_line() {
    let run = "{\"x\": 2, \"s\": \"é}{\"}".repeat(40_000);
    let long = json!({"x": 1, "s": "a".repeat(100_000)});
    for text in [format!("{{\"x\": 1}}{run}"), format!("{{\"x\": 1}}\n{run}\n"), format!("{long} {run}")] {
        assert_eq!(read(&text, "json(\"t\").map(_.x.get).reduce(_ + _)"), 80_001);
    }
    refused(&format!("{run}\n{{\"x\": }}"), JSON, &["line 2", "not valid JSON"]);
    refused(&format!("{{\"x\": {}}}", "[".repeat(100_000)), JSON, &["nested"]);
}

#[test]
fn mixed_numbers_stay_numbers() {
    for (big, value) in [("1234567890123456", 1234567890123456.0), ("100000000000000000000", 1e20)] {
        assert_eq!(read(&format!("{{\"x\": {big}}}\n{{\"x\": 1.5}}"), JSON), json!([value, 1.5]));
        assert_eq!(read(&table(',', &[big, "1.5"]), CSV), json!([value, 1.5]));
    }
    assert_eq!(read("{\"x\": 18446744073709551615}", JSON), json!(["18446744073709551615"]));
}

#[test]
fn the_cure_that_an_error_names_can_be_pasted() {
    for name in ["unit price", "new", "_", "2026", "a.b"] {
        let late_field = "{\"n\": 1}\n".repeat(80_000) + &json!({name: 1}).to_string();
        for (reader, text) in [("csv", format!("n,{name}\n1,2\n2,?\n")), ("json", late_field)] {
            let folder = Folder::new();
            let error = folder.write("t", text).run(&[], &format!("{reader}(\"t\").collect")).err;
            let cure = &error[error.find("types = (").expect(&error)..];
            let cure = &cure[..=cure.find(')').unwrap()];
            assert_ne!(folder.value(&format!("{reader}(\"t\", {cure}).filter(_.`{name}`.isDefined).count")), 0);
        }
    }
}
