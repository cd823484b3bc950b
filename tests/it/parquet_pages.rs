//! The same rows in every layout that Parquet's writer offers, read whole and through filters.

use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, Decimal128Array, Float64Array, Int64Array, RecordBatch, StringArray};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::properties::{WriterProperties, WriterVersion};
use serde_json::json;

use crate::support::{Folder, finish};

const ROWS: usize = 9000;

struct Row {
    id: i64,
    n: Option<i64>,
    x: Option<f64>,
    cents: Option<i64>,
    day: Option<i32>,
    text: Option<String>,
}

fn rows(random: &mut Rng, count: usize) -> Vec<Row> {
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
    (0..count as i64).map(row).collect()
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
        let rows = rows(&mut random, ROWS);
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
fn saved_rows_are_equal_for_arrow_and_lie_within_their_statistics() {
    for seed in 0..6 {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed));
        let rows = rows(&mut random, 25_000);
        folder
            .write("t", file(&rows, &mut random))
            .objects(&[], "parquet(\"t\").coalesce(1).saveAsParquet(\"u.parquet\")");
        let open =
            |name| ParquetRecordBatchReaderBuilder::try_new(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
        let [given, saved] =
            ["t", "u.parquet"].map(|name| open(name).with_batch_size(rows.len()).build().unwrap().next());
        assert!(given.unwrap().unwrap().columns() == saved.unwrap().unwrap().columns(), "{seed}");

        let saved = open("u.parquet");
        let [group] = saved.metadata().row_groups() else { panic!("{seed}: so few rows make one group") };
        let [numbers, texts] = [1, 5].map(|column| group.column(column).statistics().unwrap());
        let least = rows.iter().filter_map(|row| row.n).min().map(i64::to_le_bytes);
        assert_eq!(numbers.min_bytes_opt(), least.as_ref().map(|bytes| &bytes[..]));
        assert_eq!(numbers.null_count_opt(), Some(rows.iter().filter(|row| row.n.is_none()).count() as u64));
        assert!(texts.max_bytes_opt() >= rows.iter().filter_map(|row| row.text.as_deref()).max().map(str::as_bytes));
    }
}

#[test]
fn damage_anywhere_is_an_error_that_names_the_file_and_never_a_panic() {
    let mut random = Rng::with_seed(3);
    let folder = Folder::new();
    let nested = "parallelize(1 to 40).map(n => (text = n.toString, l = List(n % 3 > 0), m = Map(n -> (x = 0.5))))";
    folder.objects(&[], &format!("{nested}.saveAsParquet(\"nested.parquet\")"));
    let nested = std::fs::read(folder.path("nested.parquet")).unwrap();
    let mut script = String::new();
    for n in 0..600 {
        let mut bytes = if n % 3 == 0 { nested.clone() } else { file(&rows(&mut random, 40), &mut random) };
        let at = random.usize(4..bytes.len() - 13);
        if random.bool() {
            bytes[at] ^= 1 << random.u8(..8)
        } else {
            bytes[at..at + 5].fill(0)
        }
        folder.write(&format!("damaged-{n}"), bytes);
        script += &format!("parquet(\"damaged-{n}\").filter(_ => true).collect.size\n");
    }
    // At the prompt, an error ends only its own line.
    let mut command = folder.command(&["-i"]);
    command.env("RUST_BACKTRACE", "1");
    let ran = finish(command, &script);
    let errors: Vec<&str> = ran.err.lines().filter(|line| line.starts_with("Error")).collect();
    assert!(errors.len() > 100 && errors.iter().all(|error| error.contains("damaged-")), "{errors:#?}");
    assert!(ran.code == Some(0) && !ran.err.contains("panicked"), "{}", ran.err);
}

#[test]
fn a_page_that_does_not_match_its_checksum_is_an_error() {
    // Written by pyarrow with `write_page_checksum` and no compression: one plain number, and one in a list.
    let whole = include_bytes!("../spark/data/checksums.parquet");
    let folder = Folder::new();
    assert_eq!(folder.write("t", whole).value("parquet(\"t\").first"), json!({"n": 0x0102_0304, "l": [0x0506_0708]}));
    for number in [0x0102_0304_i64, 0x0506_0708] {
        let mut bytes = whole.to_vec();
        bytes[whole.windows(8).position(|bytes| bytes == number.to_le_bytes()).unwrap()] ^= 1;
        folder.write("t", bytes).fails(&[], "parquet(\"t\").first", &["does not match its checksum"]);
    }
}
