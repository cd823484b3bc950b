//! Each of Parquet's types is read with all its digits, and saved as it was read.

use std::fs::File;

use parquet::data_type::{
    ByteArrayType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type, Int96, Int96Type,
};
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::json;

use crate::parquet_files::file;
use crate::support::Folder;

const AS_TEXT: &str = ".map(_.x.get.toString).collect";

fn fixed(column: &str, bytes: &[u8]) -> Vec<u8> {
    file::<FixedLenByteArrayType>(
        &format!("fixed_len_byte_array({}) x {column}", bytes.len()),
        &[bytes.to_vec().into()],
        &[],
    )
}

fn int32(kind: &str, value: i32) -> Vec<u8> {
    file::<Int32Type>(&format!("int32 x {kind}"), &[value], &[])
}

fn int64(kind: &str, value: i64) -> Vec<u8> {
    file::<Int64Type>(&format!("int64 x {kind}"), &[value], &[])
}

fn binary(kind: &str, bytes: &[u8]) -> Vec<u8> {
    file::<ByteArrayType>(&format!("binary x {kind}"), &[bytes.to_vec().into()], &[])
}

/// The type of a file's last leaf, and the values in its pages' statistics.
fn last_leaf(folder: &Folder, name: &str) -> String {
    let reader = SerializedFileReader::new(File::open(folder.path(name)).unwrap()).unwrap();
    let chunk = reader.metadata().row_group(0).columns().last().unwrap();
    let (leaf, most) = (chunk.column_descr(), chunk.statistics().unwrap().max_bytes_opt());
    format!("{} {} {:?} {most:?}", leaf.physical_type(), leaf.type_length().max(0), leaf.logical_type_ref())
}

#[test]
fn every_type_is_read_exactly_and_saved_as_it_was() {
    let long = [&[0; 3][..], &[0x7f; 16]].concat();
    let cases = [
        (int32("(INTEGER(8, true))", -5), "-5"),
        (int32("(INTEGER(16, false))", 65_535), "65535"),
        (int32("", -70_000), "-70000"),
        (int32("(INTEGER(32, false))", -1), "4294967295"),
        (int64("", i64::MIN), "-9223372036854775808"),
        (int64("(INTEGER(64, false))", 7), "7"),
        (int64("(INTEGER(64, false))", -1), "18446744073709551615"),
        (file::<FloatType>("float x", &[0.1], &[]), "0.1"),
        (fixed("(FLOAT16)", &[0, 0x3e]), "1.5"),
        (int32("(DECIMAL(9, 0))", 12), "12"),
        (int64("(DECIMAL(18, 2))", -123_456_789_012_345_670), "-1234567890123456.70"),
        (fixed("(DECIMAL(38, 9))", &(10i128.pow(37) + 1).to_be_bytes()), "10000000000000000000000000000.000000001"),
        (fixed("(DECIMAL(45, 2))", &long), "1694739631331732739601904907601355406.07"),
        (int64("(TIMESTAMP(MILLIS, true))", -1), "1969-12-31T23:59:59.999Z"),
        (int64("(TIMESTAMP(MICROS, false))", 1), "1970-01-01T00:00:00.000001Z"),
        (int64("(TIMESTAMP(NANOS, true))", -1), "1969-12-31T23:59:59.999999999Z"),
        (int64("(TIMESTAMP(NANOS, false))", 1), "1970-01-01T00:00:00.000000001Z"),
        (int32("(TIME(MILLIS, true))", 37_800_250), "10:30:00.25"),
        (int64("(TIME(MICROS, false))", 86_400_000_000), "24:00:00"),
        (int64("(TIME(NANOS, false))", 1), "00:00:00.000000001"),
        (binary("", &[0, 255]), "00ff"),
        (fixed("", &[1, 2, 171]), "0102ab"),
        (fixed("(UUID)", &std::array::from_fn::<u8, 16, _>(|at| at as u8)), "00010203-0405-0607-0809-0a0b0c0d0e0f"),
        (binary("(JSON)", b"[1]"), "[1]"),
        (binary("(ENUM)", b"moored"), "moored"),
    ];
    // The join leaves a row with no values in fields that are never None.
    let script = format!(
        r#"t = parquet("t")
        t.saveAsParquet("direct.parquet")
        pairs = t.dropNone().map(r => (1, (one = r.x, all = List(Map(r.x -> Set(r.x))))))
        parallelize(List((1, 1), (2, 2))).leftOuterJoin(pairs).map(_._2._2).saveAsParquet("nested.parquet")
        parquet("nested.parquet").flatMap(_.value).flatMap(_.all).flatMap(_.values).flatMap(identity).saveAsParquet("back.parquet")
        t{AS_TEXT}"#
    );
    for (bytes, shown) in cases {
        let folder = Folder::new();
        assert_eq!(folder.write("t", bytes).values(&["--memory", "1K"], &script).pop().unwrap(), json!([shown]));
        for saved in ["direct.parquet", "nested.parquet", "back.parquet"] {
            assert_eq!(last_leaf(&folder, saved), last_leaf(&folder, "t"), "{shown} in {saved}");
        }
    }
}

#[test]
fn int96_keeps_its_nanoseconds() {
    let at = |nanos: u32| Int96::from(vec![nanos, 0, 2_440_588]);
    let folder = Folder::new();
    for (nanos, like) in
        [(1000, int64("(TIMESTAMP(MICROS, true))", 1)), (1001, int64("(TIMESTAMP(NANOS, true))", 1001))]
    {
        folder.write("t", file::<Int96Type>("int96 x", &[at(nanos)], &[])).write("like", like);
        folder.objects(&[], "parquet(\"t\").saveAsParquet(\"a.parquet\", overwrite = true)");
        assert_eq!(last_leaf(&folder, "a.parquet"), last_leaf(&folder, "like"));
    }
    folder.write("t", file::<Int96Type>("int96 x", &[vec![at(0); 9000], vec![at(1001)]].concat(), &[]));
    folder.fails(&[], "parquet(\"t\").collect", &["nanoseconds", "Timestamp(9)"]);
    for (ty, last) in [("Timestamp(9)", "1970-01-01T00:00:00.000001001Z"), ("Timestamp", "1970-01-01T00:00:00.000001Z")]
    {
        assert_eq!(folder.value(&format!("parquet(\"t\", types = (x = \"{ty}\")){AS_TEXT}.last")), last);
    }
}

#[test]
fn files_whose_columns_differ_lose_no_digit() {
    let double = || file::<DoubleType>("double x", &[0.5], &[]);
    let cases = [
        (int32("", 1), int64("", 1 << 40), ["1", "1099511627776"]),
        (int32("", 16_777_217), file::<FloatType>("float x", &[0.5], &[]), ["1.6777217E7", "0.5"]),
        (int32("(DECIMAL(5, 1))", 15), int64("(DECIMAL(15, 3))", 1), ["1.500", "0.001"]),
        (int64("", 3), int32("(DECIMAL(5, 2))", 1), ["3.00", "0.01"]),
        (int32("(DECIMAL(5, 2))", 1), double(), ["0.01", "0.5"]),
        (int64("(UINT_64)", 1), int64("(UINT_64)", -1), ["1", "18446744073709551615"]),
        (
            int64("(TIMESTAMP(MILLIS, true))", 1),
            int64("(TIMESTAMP(NANOS, true))", 1),
            ["1970-01-01T00:00:00.001Z", "1970-01-01T00:00:00.000000001Z"],
        ),
        (fixed("(UUID)", &[0; 16]), binary("(STRING)", b"a"), ["00000000-0000-0000-0000-000000000000", "a"]),
    ];
    let folder = Folder::new();
    for (first, second, shown) in cases {
        assert_eq!(
            folder.write("d/1", first).write("d/2", second).value(&format!("parquet(\"d\"){AS_TEXT}")),
            json!(shown)
        );
    }
    folder.write("d/1", int64("", (1 << 53) + 1)).write("d/2", double());
    folder.fails(&[], "parquet(\"d\").collect", &["would round 9007199254740993", "\"Double\""]);
    assert_eq!(folder.value("parquet(\"d\", types = (x = \"Double\")).first.x"), 9007199254740992.0);
}

#[test]
fn types_converts_numbers() {
    let cents = || int64("(DECIMAL(18, 2))", 123_456_789_012_345_678);
    let cases = [
        (cents(), "Double", "1.2345678901234568E15"),
        (cents(), "String", "1234567890123456.78"),
        (cents(), "Decimal(20, 3)", "1234567890123456.780"),
        (file::<FloatType>("float x", &[0.1], &[]), "Double", "0.10000000149011612"),
        (int64("", 7), "Int", "7"),
        (int32("(DECIMAL(9, 0))", 7), "Int", "7"),
        (fixed("(DECIMAL(38, 0))", &7i128.to_be_bytes()), "Long", "7"),
    ];
    let (folder, script) = (Folder::new(), |ty: &str| format!("parquet(\"t\", types = (x = \"{ty}\")){AS_TEXT}"));
    for (bytes, ty, shown) in cases {
        assert_eq!(folder.write("t", bytes).value(&script(ty)), json!([shown]));
    }
    folder.write("t", cents()).fails(&[], &script("Int"), &["no Int column `x`"]);
    folder.fails(&[], &script("Decimal(18, 1)"), &["1234567890123456.78", "not a Decimal(18, 1)"]);
    folder.write("t", int64("(UINT_64)", -1)).fails(&[], &script("Int"), &["18446744073709551615", "not an Int"]);
}

#[test]
fn a_filter_of_decimals_passes_over_a_file_that_its_bounds_rule_out() {
    let cents = [0x0102_0304_0506, 0x0102_0304_0507];
    let mut far = file::<Int64Type>("int64 x (DECIMAL(18, 2))", &cents, &[]);
    far[4..12].fill(0xff);
    let folder = Folder::new();
    folder.write("d/1", far).write("d/2", fixed("(DECIMAL(4, 2))", &(-150i16).to_be_bytes()));
    assert_eq!(folder.value(&format!("parquet(\"d\").filter(_.x < 0.07){AS_TEXT}")), json!(["-1.50"]));
    folder.fails(&[], &format!("parquet(\"d\").filter(_.x > 0.07){AS_TEXT}"), &["cannot read"]);
}

#[test]
fn a_value_that_its_type_cannot_hold_stops_the_save() {
    let folder = Folder::new();
    let save =
        |texts: &str| format!("parallelize(List({texts})).map(s => (x = BigDecimal(s))).saveAsParquet(\"a.parquet\")");
    for text in ["0.0000000000000000001", "100000000000000000000"] {
        folder.fails(&[], &save(&format!("\"{text}\"")), &["`x`", text, "DECIMAL(38, 18)"]);
    }
    let back = folder.value(&format!("{}\nparquet(\"a.parquet\"){AS_TEXT}", save("\"1.5\", \"-2\"")));
    assert_eq!(back, json!(["1.500000000000000000", "-2.000000000000000000"]));
    folder.write("t", "x\n9999-01-01T00:00:00.000000001\n");
    folder.fails(&[], "csv(\"t\").saveAsParquet(\"b.parquet\")", &["9999-01-01", "1677 to 2262"]);
}

#[test]
fn a_computed_value_is_not_tied_to_its_columns_width() {
    let folder = Folder::new();
    folder.write("t", file::<Int32Type>("int32 x (INT_8)", &[100, 100], &[]));
    let script = r#"parquet("t").dropNone().map(r => (1, r.x)).reduceByKey(_ + _).saveAsParquet("a.parquet")
        parquet("a.parquet").first._2"#;
    assert_eq!(folder.value(script), 200);
}

#[test]
fn any_number_can_name_a_folder() {
    let cases = [
        (int64("", -7), "-7"),
        (int32("(DECIMAL(5, 2))", 150), "1.50"),
        (file::<FloatType>("float x", &[0.1], &[]), "0.1"),
    ];
    for (bytes, name) in cases {
        let folder = Folder::new();
        folder
            .write("t", bytes)
            .objects(&[], r#"parquet("t").map(r => r ++ (n = 1)).saveAsParquet("d", partitionBy = List("x"))"#);
        assert!(folder.path(&format!("d/x={name}")).is_dir(), "{name}");
    }
}
