//! The rows of a Delta table's files: mapped and widened columns, deletion vectors, and skipping.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, Decimal128Array, Float32Array, Float64Array, Int32Array, ListArray, StringArray,
    StructArray, TimestampMicrosecondArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use parquet::data_type::{Int96, Int96Type};
use roaring::RoaringTreemap;
use serde_json::{Value, json};

use crate::delta_table::{add, column, commit, field, longs, metadata, parquet, parquet_with, protocol, record, with};
use crate::parquet_files;
use crate::support::Folder;

fn mapped(name: &str, ty: impl Into<Value>, id: u32) -> Value {
    let mut column = column(name, ty);
    column["metadata"] = json!({"delta.columnMapping.id": id, "delta.columnMapping.physicalName": format!("col-{id}")});
    column
}

fn in_mode(mode: &str, columns: &[Value]) -> Value {
    with(metadata(columns), "configuration", json!({"delta.columnMapping.mode": mode}))
}

#[test]
fn columns_are_found_by_their_stored_names_or_by_their_ids() {
    for mode in ["name", "id"] {
        // What the mode does not go by is misleading.
        let stored = |id: u32, values: ArrayRef| {
            let (name, id) =
                if mode == "name" { (format!("col-{id}"), 9 - id) } else { (format!("col-{}", 9 - id), id) };
            let id = std::collections::HashMap::from([("PARQUET:field_id".to_string(), id.to_string())]);
            (field(&name, &values).with_metadata(id), values)
        };
        let (fields, values): (Vec<Field>, _) =
            [stored(4, longs([40, 41])), stored(5, longs([50, 51]))].into_iter().unzip();
        let items: ArrayRef = Arc::new(StructArray::new(fields.into(), values, None));
        let lists = ListArray::new(field("element", &items).into(), OffsetBuffer::from_lengths([2]), items, None);
        let folder = Folder::new();
        folder.write(
            "t/a",
            parquet_with(vec![stored(1, longs([10])), stored(2, longs([20])), stored(3, Arc::new(lists))]),
        );

        // `a` was dropped and added anew, and so was the inner `x`.
        let item = record(&[mapped("x", "long", 7), mapped("was x", "long", 5)]);
        let list = json!({"type": "array", "elementType": item, "containsNull": true});
        let columns = [mapped("k", "string", 8), mapped("l", list, 3), mapped("b", "long", 2), mapped("a", "long", 6)];
        let table = with(in_mode(mode, &columns), "partitionColumns", json!(["k"]));
        let file = with(add("a"), "partitionValues", json!({"col-8": "key"}));
        commit(&folder, 0, &[protocol(&["columnMapping"]), table, file]);
        let items = json!([{"x": null, "was x": 50}, {"x": null, "was x": 51}]);
        assert_eq!(folder.value("delta(\"t\").collect"), json!([{"k": "key", "l": items, "b": 20, "a": null}]));
    }
}

#[test]
fn an_int96_has_its_id_too_and_a_file_with_no_ids_is_refused() {
    let (folder, time) = (Folder::new(), [Int96::from(vec![0, 0, 2_440_589])]);
    commit(&folder, 0, &[protocol(&["columnMapping"]), in_mode("id", &[mapped("at", "timestamp", 1)]), add("a")]);
    folder.write("t/a", parquet_files::file::<Int96Type>("int96 x = 1", &time, &[]));
    assert_eq!(folder.value("delta(\"t\").collect"), json!([{"at": "1970-01-02T00:00:00Z"}]));
    folder.write("t/a", parquet_files::file::<Int96Type>("int96 x", &time, &[]));
    folder.fails(&[], "delta(\"t\").collect", &["t/a", "by their ids"]);
}

fn decimals(unscaled: i128, precision: u8, scale: i8) -> ArrayRef {
    Arc::new(Decimal128Array::from(vec![unscaled]).with_precision_and_scale(precision, scale).unwrap())
}

#[test]
fn old_files_are_widened_to_the_tables_types() {
    let int: ArrayRef = Arc::new(Int32Array::from(vec![-7]));
    let day: ArrayRef = Arc::new(Date32Array::from(vec![20_000]));
    let cases = [
        (int.clone(), "long", "-7"),
        (int.clone(), "double", "-7.0"),
        (int, "decimal(12,2)", "-7.00"),
        (Arc::new(Float32Array::from(vec![0.1])), "double", "0.10000000149011612"),
        (decimals(125, 3, 1), "decimal(30,3)", "12.500"),
        (day, "timestamp_ntz", "2024-10-04T00:00:00Z"),
    ];
    for (values, ty, expected) in cases {
        let (folder, inner) = (Folder::new(), StructArray::from(vec![(field("x", &values).into(), values.clone())]));
        folder.write("t/a", parquet(vec![("x", values), ("s", Arc::new(inner))]));
        let table = metadata(&[column("x", ty), column("s", record(&[column("x", ty)]))]);
        commit(&folder, 0, &[protocol(&["typeWidening", "timestampNtz"]), table, add("a")]);
        let script =
            "t = delta(\"t\")\nx = t.first.x.get\nt.filter(_.x == x).map(r => (r.x.toString, r.s.x.toString)).collect";
        assert_eq!(folder.value(script), json!([[expected, expected]]), "{ty}");
    }
    let folder = Folder::new();
    commit(
        folder.write("t/a", parquet(vec![("x", longs([1]))])),
        0,
        &[protocol(&[]), metadata(&[column("x", "date")]), add("a")],
    );
    folder.fails(&[], "delta(\"t\").collect", &["t/a", "`x` is Long, and the table's is Date"]);
}

fn z85(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    let group = |four: &[u8]| {
        let number = (0..4).fold(0, |number, at| number << 8 | usize::from(*four.get(at).unwrap_or(&0)));
        (0..5).rev().map(move |place| char::from(DIGITS[number / 85usize.pow(place) % 85]))
    };
    bytes.chunks(4).flat_map(group).collect()
}

fn bitmap(rows: &[u64]) -> Vec<u8> {
    let mut bytes = 1_681_511_377u32.to_le_bytes().to_vec();
    RoaringTreemap::from_iter(rows).serialize_into(&mut bytes).unwrap();
    bytes
}

pub fn inline(rows: &[u64]) -> Value {
    let bytes = bitmap(rows);
    json!({"storageType": "i", "pathOrInlineDv": z85(&bytes), "sizeInBytes": bytes.len(), "cardinality": rows.len()})
}

const VECTOR_FILE: &str = "t/ab/deletion_vector_00010203-0405-0607-0809-0a0b0c0d0e0f.bin";

pub fn in_a_file(folder: &Folder, rows: &[u64]) -> Value {
    let (bytes, mut crc) = (bitmap(rows), flate2::Crc::new());
    crc.update(&bytes);
    let framed = [&[1, 9, 9][..], &(bytes.len() as u32).to_be_bytes(), &bytes, &crc.sum().to_be_bytes()].concat();
    folder.write(VECTOR_FILE, framed);
    let name = format!("ab{}", z85(&Vec::from_iter(0..16)));
    json!({"storageType": "u", "pathOrInlineDv": name, "offset": 3, "sizeInBytes": bytes.len(), "cardinality": rows.len()})
}

/// A table of the numbers below `rows`, in one file that claims a size for three partitions.
fn numbers(rows: i64) -> (Folder, Value) {
    let (folder, file) = (Folder::new(), with(add("a"), "size", json!(96 << 20)));
    let digits: ArrayRef = Arc::new(StringArray::from_iter_values((0..rows).map(|n| (n % 10).to_string())));
    folder.write("t/a", parquet(vec![("n", longs(0..rows)), ("digit", digits)]));
    let table = metadata(&[column("n", "long"), column("digit", "string")]);
    commit(&folder, 0, &[protocol(&["deletionVectors"]), table, file.clone()]);
    (folder, file)
}

#[test]
fn deleted_rows_are_in_no_result() {
    const ROWS: u64 = 20_000;
    let ((folder, file), mut random) = (numbers(ROWS as i64), fastrand::Rng::with_seed(1));
    let few = vec![0, 5999, 6000, ROWS - 1];
    let many: Vec<u64> =
        (0..ROWS).filter(|n| few.contains(n) || (5000..13_000).contains(n) || random.u8(..4) == 0).collect();
    let vectors = [Value::Null, inline(&few), in_a_file(&folder, &many)];
    for version in 1..3 {
        let removal = json!({"remove": {"path": "a", "deletionVector": vectors[version - 1]}});
        let mut actions = [removal, with(file.clone(), "deletionVector", vectors[version].clone())];
        actions.rotate_left(version - 1);
        commit(&folder, version as u64, &actions);
    }
    for (version, deleted) in [vec![], few, many].iter().enumerate() {
        let left: Vec<u64> = (0..ROWS).filter(|n| deleted.binary_search(n).is_err()).collect();
        let sevens: Vec<u64> = left.iter().copied().filter(|n| n % 10 == 7 && *n > 4000).collect();
        let script = format!(
            "t = delta(\"t\", version = {version})\n(t.count, t.getNumPartitions)\nt.map(_.n).collect\n\
             t.filter(r => r.digit == \"7\" && r.n > 4000).map(_.n).collect"
        );
        assert_eq!(folder.values(&[], &script), [json!([left.len(), 3]), json!(left), json!(sevens)]);
    }
    let traced = folder.run(&[], "late = delta(\"t\", version = 1).filter(_.n == 6001)\n:why late");
    assert!(traced.out.contains("6002"), "{}{}", traced.out, traced.err);
}

#[test]
fn a_damaged_vector_is_an_error() {
    let (folder, file) = numbers(10);
    let fails = |vector: Value, reason: &str| {
        commit(&folder, 1, &[with(file.clone(), "deletionVector", vector)]);
        folder.fails(&[], "delta(\"t\").count", &[reason]);
    };
    let changed = |mut vector: Value, name: &str, value: Value| {
        vector[name] = value;
        vector
    };
    fails(inline(&[10]), "a row that the file lacks");
    fails(changed(inline(&[1]), "cardinality", json!(2)), "the log says 2");
    fails(changed(inline(&[1]), "pathOrInlineDv", json!("0000000000")), "no bitmap");
    fails(changed(inline(&[1]), "storageType", json!("z")), "unknown way `z`");
    let vector = in_a_file(&folder, &[1]);
    fails(changed(vector.clone(), "sizeInBytes", json!(u32::MAX)), "checksum");
    let mut bytes = std::fs::read(folder.path(VECTOR_FILE)).unwrap();
    *bytes.iter_mut().nth_back(5).unwrap() ^= 2;
    folder.write(VECTOR_FILE, bytes);
    fails(vector.clone(), "checksum");
    std::fs::remove_file(folder.path(VECTOR_FILE)).unwrap();
    fails(vector, "which is not there");
}

#[test]
fn files_that_the_log_rules_out_are_not_opened() {
    let folder = Folder::new();
    let file = |path: &str, k: &str, least: i64| {
        let stats = json!({"numRecords": 2, "minValues": {"n": least}, "maxValues": {"n": least + 1}});
        with(with(add(path), "stats", json!(stats.to_string())), "partitionValues", json!({"k": k}))
    };
    let table = with(metadata(&[column("k", "string"), column("n", "long")]), "partitionColumns", json!(["k"]));
    commit(&folder, 0, &[protocol(&[]), table, file("a", "x", 1), file("lost", "x", 3), file("lost too", "y", 1)]);
    folder.write("t/a", parquet(vec![("n", longs([1, 2]))]));
    let kept = "delta(\"t\").filter(_.n < 3).filter(_.k.startsWith(\"x\"))";
    assert_eq!(folder.value(&format!("{kept}.count")), 2);
    let stages = folder.run(&[], &format!(":stages {kept}")).out;
    assert!(stages.contains("skips 2 of the 3 files of t") && stages.matches("skips").count() == 1, "{stages}");
    folder.fails(&[], "delta(\"t\").filter(_.n <= 3).count", &["t/lost"]);
}

#[test]
fn statistics_that_were_cut_or_rounded_lose_no_row() {
    let text = |text: &str| -> ArrayRef { Arc::new(StringArray::from(vec![text])) };
    let time =
        |micros: i64| -> ArrayRef { Arc::new(TimestampMicrosecondArray::from(vec![micros]).with_timezone("UTC")) };
    let nan: ArrayRef = Arc::new(Float64Array::from(vec![f64::NAN, 5.0]));
    // A value, its type, the least and the most that a writer noted, and a test that one row passes.
    let cases = [
        (text("abcz"), "string", r#""abc""#, r#""abc""#, r#"x == "abcz""#),
        (text("ab😀"), "string", r#""ab""#, r#""ab\ufffd""#, r#"x >= "ab😀""#),
        (text("abé"), "string", r#""ab""#, r#""ab\u007f""#, r#"x == "abé""#),
        (text("ab😀"), "string", r#""ab""#, r#""ab?\ufffd""#, r#"x == "ab😀""#),
        (time(1999), "timestamp", r#""1970-01-01T00:00:00.001Z""#, r#""1970-01-01T00:00:00.001Z""#, "x >= own"),
        (time(0), "timestamp", r#""1969-12-31T23:15:30-00:44""#, r#""1969-12-31T23:15:30-00:44""#, "x >= own"),
        (time(0), "timestamp", r#""1970-01-01 02:00:00""#, r#""1970-01-01 02:00:00""#, "x <= own"),
        (nan.clone(), "double", "5.0", r#""NaN""#, "x > 4"),
        (nan, "double", "5.0", "5.0", "x != 5"),
        (Arc::new(Float32Array::from(vec![0.1])), "double", "0.1", "0.1", "x > 0.1"),
        (
            decimals(12_345_678_901_234_567_891, 20, 2),
            "decimal(20,2)",
            "1.2345678901234566e17",
            "1.2345678901234566e17",
            "x == own",
        ),
        (longs([(1 << 53) + 1]), "long", "9007199254740992.0", "9007199254740992.0", "x == own"),
        (longs([1]), "long", "null", "null", "x == 1"),
        (longs([1]), "long", "{", "", "x == 1"),
    ];
    for (values, ty, least, most, test) in cases {
        let folder = Folder::new();
        let stats = format!(r#"{{"minValues":{{"x":{least}}},"maxValues":{{"x":{most}}}}}"#);
        commit(&folder, 0, &[protocol(&[]), metadata(&[column("x", ty)]), with(add("a"), "stats", json!(stats))]);
        folder.write("t/a", parquet(vec![("x", values)]));
        let script = format!("t = delta(\"t\")\nown = t.first.x.get\nt.filter(_.{test}).count");
        assert_eq!(folder.value(&script), 1, "{stats} {test}");
    }
}
