//! Objects in a store read as the same files on a disk do.

use std::path::Path;
use std::sync::LazyLock;

use crate::store_server::{Mishap, Request, Server};
use crate::support::{Folder, files};
use serde_json::{Value, json};

const AZURE: &str = "abfss://shop@acme.dfs.core.windows.net";

/// Has a table `t` of 3 folders, and a file `wide.parquet` of several row groups.
pub fn with_tables() -> Server {
    static SAVED: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let folder = Folder::new();
        folder.value(
            r#"range(0, 600, 1, 2).map(n => (n = n, k = n % 3, s = "a b" + n.toString)).saveAsParquet("t", partitionBy = List("k"))
            range(0, 240000, 1, 4).map(n => (n = n, a = n * 7919 % 100003, b = n * 0.37, c = n * 31 % 65537)).saveAsParquet("wide.parquet")
            1"#,
        );
        let saved =
            ["t/_SUCCESS", "t/*/*", "wide.parquet"].map(|glob| files(folder.path(glob).to_str().unwrap())).concat();
        let name = |path: &Path| path.strip_prefix(folder.path("")).unwrap().display().to_string();
        saved.iter().map(|path| (name(path), std::fs::read(path).unwrap())).collect()
    });
    let server = Server::new();
    SAVED.iter().for_each(|(name, bytes)| _ = server.put(name, bytes).folder.write(name, bytes));
    server
}

fn bytes_of(requests: &[Request], path: &str) -> usize {
    requests.iter().filter(|request| request.path.contains(path)).map(|request| request.answered).sum()
}

/// The column chunks of `wide.parquet` with these names, by row group.
fn chunks(server: &Server, names: &[&str]) -> Vec<usize> {
    let file = std::fs::File::open(server.folder.path("wide.parquet")).unwrap();
    let footer = parquet::file::metadata::ParquetMetaDataReader::new().parse_and_finish(&file).unwrap();
    let of_group = |group: &parquet::file::metadata::RowGroupMetaData| {
        let wanted = group.columns().iter().filter(|chunk| names.contains(&chunk.column_path().string().as_str()));
        wanted.map(|chunk| chunk.compressed_size() as usize).sum()
    };
    footer.row_groups().iter().map(of_group).collect()
}

#[test]
fn rows_and_partitions_are_those_of_the_same_files_on_a_disk() {
    let server = with_tables();
    server.value(
        r#"rows = range(0, 20000, 1, 5).map(n => (n = n, s = "line\n\"" + n.toString, day = "d:" + (n % 2).toString))
        rows.saveAsCsv("d/rows.csv"); rows.saveAsJson("d/rows.json"); rows.saveAsCsv("d/rows.csv.gz")
        rows.filter(_.n < 50).saveAsCsv("days", partitionBy = List("day")); range(0, 99, 1, 7).saveAsTextFile("parts"); 1"#,
    );
    server.folder.write("parts/empty", "").write("odd/a b+%20é.txt", "\u{feff}one\r\ntwo");
    ["d", "days", "parts", "odd"].iter().for_each(|name| server.upload(name));
    server.put("parts/", "").put("parts_$folder$", "");
    let readers = [
        r#"textFile("@d/rows.csv", 7)"#,
        r#"csv("@d/rows.csv", minPartitions = 5)"#,
        r#"csv("@d/rows.csv.gz")"#,
        r#"json("@d/rows.json")"#,
        r#"csv("@days")"#,
        r#"textFile("@parts/")"#,
        r#"textFile("@parts/empty,@odd")"#,
        r#"textFile("@par?s/part-0000[1-4],@{odd,nothing}/*")"#,
        r#"wholeTextFiles("@parts").values"#,
        r#"parquet("@t")"#,
        r#"parquet("@t/k=1")"#,
        r#"parquet("@t/**/*.parquet")"#,
        r#"parquet("@t/*/part-00001.parquet")"#,
        r#"parquet("@wide.parquet").filter(_.a < 500)"#,
    ];
    let read = |root: &str, readers: &[&str]| {
        let each =
            readers.iter().map(|reader| reader.replace('@', root) + ".glom.map(p => (p.size, p.hashCode)).collect\n");
        server.objects(&[], &each.collect::<String>())
    };
    let expected = read("", &readers);
    assert_eq!(read("s3://shop/", &readers), expected);
    assert!(server.requests().iter().any(|request| request.query.contains_key("continuation-token")));
    for root in ["s3a://shop/", "gs://shop/", &format!("{AZURE}/")] {
        assert_eq!(read(root, &readers[4..11]), expected[4..11], "{root}");
    }
    assert_eq!(read(&format!("{}/shop/", server.url), &readers[..4]), expected[..4]);
    assert_eq!(server.value(r#"wholeTextFiles("s3://shop/odd").keys.collect"#), json!(["s3://shop/odd/a b+%20é.txt"]));
}

#[test]
fn parquet_fetches_only_the_chunks_that_a_job_needs_and_says_how_much() {
    let server = with_tables();
    let script = r#"r = parquet("s3://shop/wide.parquet").filter(_.n >= 120000).map(_.a.get).filter(_ < 0)
        :stages r
        :submit r"#;
    let shown = server.objects(&[], script);
    let [planned, ran] =
        [0, 1].map(|at| &shown.iter().filter(|it| it["stages"].is_array()).nth(at).unwrap()["stages"][0]);
    let groups = chunks(&server, &["n", "a"]);
    assert_eq!(groups.len(), 4);
    for stage in [planned, ran] {
        // The two columns are neighbours, and two groups are ruled out.
        assert_eq!((&stage["fetchedBytes"], &stage["requests"]), (&json!(groups[2] + groups[3]), &json!(2)));
    }
    let besides = bytes_of(&server.requests(), "wide.parquet") - groups[2] - groups[3];
    assert!(besides < 10_000, "{besides}");
    let text = server.run(&[], script).out;
    assert!(text.contains("fetches about") && text.contains("fetched 1.0 MiB in 2"), "{text}");
}

#[test]
fn a_folder_that_a_filter_rules_out_gives_only_its_footers() {
    let server = with_tables();
    ["k=0", "k=1"].iter().for_each(|folder| {
        _ = server.put(&format!("big/{folder}/a.parquet"), std::fs::read(server.folder.path("wide.parquet")).unwrap())
    });
    assert_eq!(server.value(r#"parquet("s3://shop/big").filter(_.k == 0).map(_.n.get).max"#), 239_999);
    let requests = server.requests();
    assert!(bytes_of(&requests, "k=1") < 10_000 && bytes_of(&requests, "k=0") > 100_000);
}

#[test]
fn with_little_memory_a_row_group_comes_in_small_blocks() {
    let server = with_tables();
    let script = r#"parquet("@wide.parquet").map(r => r.n.get + r.a.get + r.c.get + r.b.get.toLong).sum"#;
    let small = server.objects(&["--memory", "1M"], &script.replace('@', "s3://shop/"));
    assert_eq!(small.last().unwrap()["value"], server.value(&script.replace('@', "")));
    let requests = server.requests();
    assert!(requests.iter().all(|request| request.answered <= 1 << 20));
    assert!(bytes_of(&requests, "wide.parquet") < server.state().objects["shop/wide.parquet"].len() + 10_000);
}

#[test]
fn a_server_with_no_ranges_sends_each_file_whole() {
    let server = with_tables();
    server.put("a.txt", "one\ntwo\n").on_request(|request, _| (!request.is_listing()).then_some(Mishap::NoRanges));
    for root in ["s3://shop".into(), format!("{}/shop", server.url)] {
        let script = format!(r#"(parquet("{root}/wide.parquet").map(_.n.get).max, textFile("{root}/a.txt").collect)"#);
        assert_eq!(server.value(&script), json!([239_999, ["one", "two"]]));
    }
}

#[test]
fn tables_streams_and_mistakes_are_known_as_on_a_disk() {
    let server = with_tables();
    let part = server.state().objects["shop/t/k=0/part-00000.parquet"].clone();
    server.put("lake/hudi/.hoodie/x", "x").put("lake/hudi/k=0/a.parquet", &part).put("nest/inner/a.txt", "a");
    server.put("sink/_spark_metadata/0", "v1\n{\"path\":\"s3a://old/sink/part-0.txt\",\"action\":\"add\"}");
    server.put("sink/part-0.txt", "kept").put("sink/part-1.txt", "lost").put("both/a", "a").put("both/a/b", "b");
    assert_eq!(server.value(r#"textFile("s3://shop/sink").collect"#), json!(["kept"]));
    let exists = r#"List("t", "t/k=1/", "t/*/*.parquet", "wide.parquet", "wide", "t/*.csv").map(p => pathExists("s3://shop/" + p))"#;
    assert_eq!(server.value(exists), json!([true, true, true, true, false, false]));
    let mistakes = [
        (r#"parquet("s3://shop/lake/hudi/k=0/a.parquet")"#, "s3://shop/lake/hudi is a Hudi table"),
        (r#"parquet("s3://shop/lake/*")"#, "s3://shop/lake/hudi is a Hudi table"),
        (r#"textFile("s3://shop/nest")"#, "s3://shop/nest/inner is a folder inside a folder"),
        (r#"textFile("s3://shop/both")"#, "both an object and a folder"),
        (r#"csv("s3://shop/wide.parquet")"#, "is a Parquet file, not text"),
        (r#"parquet("s3://shop/wode.parquet")"#, "did you mean `wide.parquet`?"),
        (r#"parquet("s3://shop/t/*.orc")"#, "no file matches s3://shop/t/*.orc"),
        (r#"textFile("s3://sh*p/a")"#, "the name of one bucket"),
        (r#"textFile("s3://")"#, "the name of one bucket"),
        (r#"textFile("s3://shop/t/../a")"#, "a step `.` or `..`"),
        (r#"textFile("ftp://shop/a")"#, "start with s3://"),
        (&format!(r#"textFile("{}/shop/*.txt")"#, server.url), "a web server cannot list"),
    ];
    mistakes.iter().for_each(|(script, error)| server.fails(script, &[error]));
}

#[test]
fn an_event_log_opens_from_a_store() {
    let server = Server::new();
    let jobs = |path: &str| -> Value { server.objects(&["--open", path], ":jobs").pop().unwrap() };
    let logs = files("tests/logs/*");
    let mut logs = logs.iter().map(|path| path.to_str().unwrap());
    let chosen = [logs.clone().find(|name| name.contains("eventlog_v2_")), logs.find(|name| name.ends_with(".zstd"))];
    assert!(chosen.iter().any(Option::is_some));
    for log in chosen.into_iter().flatten() {
        server.upload(log);
        assert_eq!(jobs(&format!("s3a://shop/{log}")), jobs(log));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn local_files_start_no_threads_for_transfers() {
    let server = Server::new();
    server.put("a.txt", "a").folder.write("a.txt", "a");
    let has_runtime = |path: &str| {
        let mut child =
            server.command(&["-e", &format!("println(textFile(\"{path}\").count); stdin().count")]).spawn().unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        let threads = files(&format!("/proc/{}/task/*/comm", child.id()));
        let found =
            threads.iter().any(|name| std::fs::read_to_string(name).is_ok_and(|name| name.trim() == "transfers"));
        drop(child.stdin.take());
        child.wait().unwrap();
        found
    };
    assert!(!has_runtime("a.txt") && has_runtime("s3://shop/a.txt"));
}
