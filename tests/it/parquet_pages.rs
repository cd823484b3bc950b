//! The same rows in every layout that Parquet's writer offers, read whole and through filters.

use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, Decimal128Array, Float64Array, Int64Array, RecordBatch, StringArray};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterVersion};
use serde_json::json;

use crate::support::Folder;

const ROWS: usize = 9000;

struct Row {
    id: i64,
    n: Option<i64>,
    x: Option<f64>,
    cents: Option<i64>,
    day: Option<i32>,
    text: Option<String>,
}

fn rows(random: &mut Rng) -> Vec<Row> {
    let (spread, nulls) = (1 << random.u32(0..14), *random.choice(&[0.0, 0.0, 0.1, 0.99]).unwrap());
    let mut some = || (random.f64() >= nulls).then(|| random.i64(-spread..spread));
    let row = |id| Row {
        id,
        n: some(),
        x: some().map(|n| n as f64 / 8.0),
        cents: some(),
        day: some().map(|n| n as i32),
        text: some().map(|n| "é".repeat(n.unsigned_abs() as usize % 90) + &n.to_string()),
    };
    (0..ROWS as i64).map(row).collect()
}

fn file(rows: &[Row], random: &mut Rng) -> Vec<u8> {
    let cents = Decimal128Array::from_iter(rows.iter().map(|row| row.cents.map(i128::from)));
    let columns: [(&str, ArrayRef); 6] = [
        ("id", Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.id)))),
        ("n", Arc::new(Int64Array::from_iter(rows.iter().map(|row| row.n)))),
        ("x", Arc::new(Float64Array::from_iter(rows.iter().map(|row| row.x)))),
        ("price", Arc::new(cents.with_precision_and_scale(*random.choice(&[7, 15, 30]).unwrap(), 2).unwrap())),
        ("day", Arc::new(Date32Array::from_iter(rows.iter().map(|row| row.day)))),
        ("text", Arc::new(StringArray::from_iter(rows.iter().map(|row| row.text.clone())))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let settings = WriterProperties::builder()
        .set_writer_version(if random.bool() { WriterVersion::PARQUET_1_0 } else { WriterVersion::PARQUET_2_0 })
        .set_dictionary_enabled(random.u8(..4) > 0)
        .set_dictionary_page_size_limit(1 << random.u32(9..20))
        .set_write_batch_size(random.usize(1..500))
        .set_data_page_size_limit(1 << random.u32(8..18))
        .set_max_row_group_row_count(Some(random.usize(1000..2 * ROWS)));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(settings.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_layout_gives_the_rows_that_were_written() {
    type Keep = fn(&Row) -> bool;
    let filters: [(&str, Keep); 4] = [
        ("true", |_| true),
        ("r.id > 5000 && r.id % 1900 < 3", |row| row.id > 5000 && row.id % 1900 < 3),
        ("r.n == 0 && 2000 >= r.id", |row| row.n == Some(0) && row.id <= 2000),
        ("r.text.isDefined && r.text.endsWith(\"1\")", |row| row.text.as_ref().is_some_and(|it| it.ends_with('1'))),
    ];
    for seed in 0..16 {
        let mut random = Rng::with_seed(seed);
        let rows = rows(&mut random);
        let shown = "map(r => (r.id, r.n, r.x, r.price, r.day.map(_.epochSeconds / 86400), r.text)).collect";
        let script: String =
            filters.iter().map(|(test, _)| format!("parquet(\"t\").filter(r => {test}).{shown}\n")).collect();
        let read = Folder::new().write("t", file(&rows, &mut random)).values(&[], &script);
        for (read, (test, keep)) in read.iter().zip(filters) {
            let show =
                |row: &Row| json!([row.id, row.n, row.x, row.cents.map(|n| n as f64 / 100.0), row.day, row.text]);
            assert!(
                *read == rows.iter().filter(|row| keep(row)).map(show).collect::<serde_json::Value>(),
                "{seed}: {test}"
            );
        }
    }
}

#[test]
fn a_damaged_page_is_an_error_and_never_a_panic() {
    let mut random = Rng::with_seed(3);
    let whole = file(&rows(&mut random)[..200], &mut random);
    let folder = Folder::new();
    for _ in 0..60 {
        let mut bytes = whole.clone();
        for _ in 0..8 {
            bytes[random.usize(4..whole.len() / 2)] = random.u8(..);
        }
        let ran = folder.write("t", bytes).run(&[], "parquet(\"t\").filter(_.text != \"1\").collect.size");
        assert!(!ran.err.contains("internal error") && ran.code.is_some_and(|code| code <= 1), "{}", ran.err);
    }
}
