//! Files as Spark, Hadoop, R and spreadsheets write them.

use std::io::Write;

use serde_json::json;

use crate::support::Folder;

fn rows(text: &str, arguments: &str) -> serde_json::Value {
    Folder::new().write("t.csv", text).value(&format!("csv(\"t.csv\"{arguments}).collect"))
}

#[test]
fn a_backslash_escapes_quotes_only_where_they_pair_up_better_so() {
    let spark = "n,note\n1,\"say \\\"hi\\\", twice\"\n2,\"a\\\\b,\"\n";
    let expected = json!([{"n": 1, "note": "say \"hi\", twice"}, {"n": 2, "note": "a\\b,"}]);
    assert_eq!(rows(spark, ""), expected);
    assert_eq!(rows(spark, r#", escape = "\\""#), expected);
    assert_eq!(rows("n,path\n1,\"C:\\dir\\\"\n", ""), json!([{"n": 1, "path": "C:\\dir\\"}]));
    Folder::new().write("t.csv", spark).fails(&[], r#"csv("t.csv", escape = "").count"#, &["line 2", "pass escape"]);
}

#[test]
fn an_escape_past_the_sample_is_an_error_that_names_its_cure() {
    let text = format!("n,note\n{}2,\"a 12\\\" plank\"\n", "1,calm seas\n".repeat(60_000));
    Folder::new().write("t.csv", text).fails(&[], "csv(\"t.csv\").count", &["line 60002", "pass escape"]);
}

#[test]
fn quotes_count_only_around_a_whole_cell() {
    assert_eq!(rows("n\ttitle\n1\t\"Fog\" at dawn\n", ""), json!([{"n": 1, "title": "\"Fog\" at dawn"}]));
    assert_eq!(rows("n, boat\n1, \"Tern, the elder\" \n", ""), json!([{"n": 1, "boat": "Tern, the elder"}]));
    assert_eq!(rows("n,boat\n1,'a,b'\n", r#", quote = "'""#), json!([{"n": 1, "boat": "a,b"}]));
    let swallowing = "n\tsong\tplays\n1\t\"Ebb\t3\n2\tA 12\"\t5\n";
    assert_eq!(rows(swallowing, r#", quote = """#)[1], json!({"n": 2, "song": "A 12\"", "plays": 5}));
}

#[test]
fn the_first_row_decides_between_separators() {
    assert_eq!(rows("n,tags,ok\n1,a;b\n2,c;d,true\n", ", ragged = true")[0]["tags"], "a;b");
    assert_eq!(rows("Dues, March\nboat;fee\nTern;1,5\nSkua;2,5\n", "")[1], json!({"boat": "Skua", "fee": 2.5}));
    assert_eq!(rows("1;2,5\n3;4,5\n", "")[1], json!({"_1": 3, "_2": 4.5}));
    for even_both_ways in ["a,b;c\nd,e;f\n", "Ann;Quay, 5\nBo;Pier, 7\n"] {
        Folder::new().write("t.csv", even_both_ways).fails(&[], "csv(\"t.csv\").count", &["sep = \";\""]);
    }
}

#[test]
fn titles_and_row_names_are_not_taken_for_headers() {
    assert_eq!(rows(",Dues,\nboat,days,fee\nTern,3,4.5\n", ""), json!([{"boat": "Tern", "days": 3, "fee": 4.5}]));
    assert_eq!(rows(",port\na,north\n", ""), json!([{"_1": "a", "port": "north"}]));
    let from_r = "\"length\",\"beam\"\n\"Tern\",11.5,3.5\n\"Skua\",9.5,3\n";
    assert_eq!(rows(from_r, "")[0], json!({"_1": "Tern", "length": 11.5, "beam": 3.5}));
    let unquoted = from_r.replace('"', "");
    Folder::new().write("t.csv", &unquoted).fails(&[], "csv(\"t.csv\").count", &["row names", "ragged = true"]);
    assert_eq!(rows(&unquoted, ", types = (_1 = \"String\")"), rows(from_r, ""));
}

#[test]
fn a_row_of_nothing_but_none_reads_back() {
    let script =
        r#"parallelize(List(Some("a"), None, Some(""))).saveAsCsv("t.csv"); csv("t.csv").map(_.value).collect"#;
    assert_eq!(Folder::new().value(script), json!(["a", null, ""]));
}

/// Hadoop's framing: each block's plain size, and then each chunk after its packed size.
fn in_blocks(pack: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for block in [&["ro", "pe\n"][..], &["ice\n"]] {
        bytes.extend((block.concat().len() as u32).to_be_bytes());
        for chunk in block.iter().map(|chunk| pack(chunk.as_bytes())) {
            bytes.extend((chunk.len() as u32).to_be_bytes());
            bytes.extend(chunk);
        }
    }
    bytes
}

#[test]
fn hadoops_codecs_are_read_and_a_file_cut_short_is_refused() {
    let (mut deflate, mut bz2) = (Vec::new(), Vec::new());
    for stream in ["rope\n", "ice\n"] {
        flate2::write::ZlibEncoder::new(&mut deflate, Default::default()).write_all(stream.as_bytes()).unwrap();
        bzip2::write::BzEncoder::new(&mut bz2, Default::default()).write_all(stream.as_bytes()).unwrap();
    }
    let snappy = in_blocks(|plain| snap::raw::Encoder::new().compress_vec(plain).unwrap());
    let lz4 = in_blocks(lz4_flex::block::compress);
    for (name, bytes) in [("t.deflate", deflate), ("t.bz2", bz2), ("t.snappy", snappy), ("t.lz4", lz4)] {
        let script = format!("textFile(\"{name}\").collect");
        assert_eq!(Folder::new().write(name, &bytes).value(&script), json!(["rope", "ice"]), "{name}");
        Folder::new().write(name, &bytes[..bytes.len() - 3]).fails(&[], &script, &["cannot read", name]);
    }
}

#[test]
fn globs_are_hadoops() {
    let folder = Folder::new();
    for name in ["d/a.txt", "d/b.txt", "d/c.txt", "d/e/f.txt", "d/_temporary/0/g.txt"] {
        folder.write(name, name);
    }
    let read = |glob: &str| folder.value(&format!("textFile(\"{glob}\").collect"));
    assert_eq!(read("d/[^a].txt"), json!(["d/b.txt", "d/c.txt"]));
    assert_eq!(read("d/{a,e/f}.txt,d/c.txt"), json!(["d/a.txt", "d/e/f.txt", "d/c.txt"]));
    assert_eq!(read("d/**/*.txt"), json!(["d/a.txt", "d/b.txt", "d/c.txt", "d/e/f.txt"]));
}

#[test]
fn every_operator_takes_an_rdd_of_no_partitions() {
    let folder = Folder::new();
    folder.write("none.txt", "");
    let start = "e = textFile(\"none.txt\").map(x => (x, 1)); p = parallelize(List((\"a\", 1)), 2)\n";
    let empty = [
        "e",
        "e.reduceByKey(_ + _)",
        "e.groupByKey(2)",
        "e.sortByKey()",
        "e.sortByKey(true, 3)",
        "e.distinct",
        "e.coalesce(2)",
        "e.repartition(2)",
        "e.zipWithIndex",
        "e.zip(e)",
        "e.cartesian(p)",
        "p.cartesian(e)",
        "e.join(p)",
        "e.join(e)",
        "e.subtract(p)",
        "e.intersection(p)",
        "e.glom",
        "e.cache",
        "e.groupByKey().subtractByKey(p)",
    ];
    for rdd in empty {
        let script = format!("{start}r = {rdd}\n:stages r\n:dag r\n:submit r\n(r.count, r.take(1), r.isEmpty)");
        assert_eq!(folder.value(&script), json!([0, [], true]), "{rdd}");
    }
    let script = format!("{start}e.saveAsCsv(\"out.csv\"); (e.getNumPartitions, p.subtract(e).count, (e ++ p).count)");
    assert_eq!(folder.value(&script), json!([0, 1, 1]));
    assert_eq!(folder.read("out.csv"), "_1,_2\n");
    folder.fails(&[], &format!("{start}e.values.treeReduce(_ + _)"), &["empty RDD"]);
}

#[test]
fn json_with_a_key_for_each_line_is_refused() {
    let lines: String = (0..30_000).map(|n| format!("{{\"k{n}\":1}}\n")).collect();
    Folder::new().write("t.json", lines).fails(&[], "json(\"t.json\").count", &["30000 different fields", "textFile"]);
}
