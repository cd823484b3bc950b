//! Parquet as other programs write it. The files are made here with the format's low-level writer.

use std::sync::Arc;

use parquet::basic::{BrotliLevel, Compression};
use parquet::data_type::{ByteArrayType, DataType, Int32Type, Int96, Int96Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::json;

use crate::support::Folder;

/// A file of one column.
pub fn file<T: DataType>(column: &str, values: &[T::T], marks: &[(&str, &str)]) -> Vec<u8> {
    compressed_file::<T>(column, values, marks, Compression::SNAPPY)
}

fn compressed_file<T: DataType>(column: &str, values: &[T::T], marks: &[(&str, &str)], codec: Compression) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ required {column}; }}")).unwrap();
    let marks = marks.iter().map(|(key, value)| KeyValue::new(format!("org.apache.spark.{key}"), value.to_string()));
    let settings = WriterProperties::builder().set_compression(codec).set_key_value_metadata(Some(marks.collect()));
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(settings.build())).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

const AS_TEXT: &str = "parquet(\"t\").map(_.x.toString).collect";

fn texts(bytes: Vec<u8>) -> serde_json::Value {
    Folder::new().write("t", bytes).value(AS_TEXT)
}

fn midnight(julian_day: u32) -> Int96 {
    Int96::from(vec![0, 0, julian_day])
}

#[test]
fn int96_reaches_past_the_range_of_nanoseconds() {
    let times = [midnight(5_373_484), midnight(1_721_426)];
    assert_eq!(
        texts(file::<Int96Type>("int96 x", &times, &[])),
        json!(["9999-12-31T00:00:00Z", "0001-01-01T00:00:00Z"])
    );
}

#[test]
fn the_legacy_calendar_keeps_the_date_as_it_was_written() {
    let days = [-719_164, -354_280, -141_428, -141_427];
    let legacy = json!(["0001-01-01", "1000-01-01", "1582-10-04", "1582-10-15"]);
    assert_eq!(texts(file::<Int32Type>("int32 x (DATE)", &days, &[("version", "2.4.8")])), legacy);
    assert_eq!(
        texts(file::<Int32Type>("int32 x (DATE)", &days, &[("version", "4.0.0"), ("legacyDateTime", "")])),
        legacy
    );
    assert_eq!(texts(file::<Int32Type>("int32 x (DATE)", &days, &[("version", "4.0.0")]))[2], "1582-10-14");
    let in_paris =
        file::<Int96Type>("int96 x", &[midnight(2_000_000)], &[("legacyINT96", ""), ("timeZone", "Europe/Paris")]);
    Folder::new().write("t", in_paris).fails(&[], AS_TEXT, &["legacy calendar", "Europe/Paris"]);
}

#[test]
fn a_year_that_cannot_be_shown_is_refused() {
    Folder::new().write("t", file::<Int32Type>("int32 x (DATE)", &[4_000_000], &[])).fails(&[], AS_TEXT, &["year"]);
}

#[test]
fn brotli_is_read() {
    let codec = Compression::BROTLI(BrotliLevel::default());
    assert_eq!(texts(compressed_file::<Int32Type>("int32 x", &[7], &[], codec)), json!(["7"]));
}

#[test]
fn an_enum_is_text() {
    assert_eq!(texts(file::<ByteArrayType>("binary x (ENUM)", &["moored".into()], &[])), json!(["moored"]));
}

#[test]
fn columns_are_matched_by_name_at_every_level() {
    let script = r#"
        parallelize(List((n = 1, at = (x = 1), note = None))).saveAsParquet("d/1.parquet")
        parallelize(List((at = (y = "b", x = 2), note = 7, more = true, n = 2))).saveAsParquet("d/2.parquet")
        parquet("d").collect"#;
    let expected = json!([
        {"n": 1, "at": {"x": 1, "y": null}, "note": null, "more": null},
        {"n": 2, "at": {"x": 2, "y": "b"}, "note": 7, "more": true},
    ]);
    let folder = Folder::new();
    assert_eq!(folder.write("d/0.parquet", "").value(script), expected);
    let clash = r#"parallelize(List((n = "three"))).saveAsParquet("d/3.parquet"); parquet("d").count"#;
    folder.fails(&[], clash, &["3.parquet", "`n` is String"]);
}

#[test]
fn an_encrypted_file_is_named_as_one() {
    Folder::new().write("t", "PARE....\u{4}\0\0\0PARE").fails(&[], AS_TEXT, &["encrypted"]);
}

#[test]
fn a_file_that_is_not_parquet_is_told_for_what_it_is() {
    let whole = file::<Int32Type>("int32 x", &[1], &[]);
    let cases: [(&[u8], &[&str]); 7] = [
        (b"a,b\n1,2\n", &["it is text", "csv(path)"]),
        (b"PAR1,PAR2\n1,2\n", &["it is text", "csv(path)"]),
        (b"\xef\xbb\xbf {\"a\": 1}\n", &["it is text", "json(path)"]),
        (b"", &["it is empty"]),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03", &["it is compressed"]),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", &["some other format"]),
        (&whole[..whole.len() - 9], &["it is cut short"]),
    ];
    for (bytes, parts) in cases {
        Folder::new().write("a", bytes).fails(&[], "parquet(\"a\")", parts);
    }
}
