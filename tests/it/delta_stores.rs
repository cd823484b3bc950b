//! Delta tables in a store, and on a web server.

use serde_json::{Value, json};

use crate::delta_files::{in_a_file, inline};
use crate::delta_table::{add, column, commit, log_file, longs, metadata, parquet, protocol, with};
use crate::store_server::{Mishap, Reply, Server};
use crate::support::files;

#[test]
fn a_table_has_the_same_rows_wherever_it_is() {
    let server = Server::new();
    for table in ["history", "by-text"] {
        for file in files(&format!("tests/delta/{table}/**/*")).into_iter().filter(|file| file.is_file()) {
            server.put(file.strip_prefix("tests/delta").unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
        let recorded = std::fs::read_to_string(format!("tests/delta/{table}.expected.jsonl")).unwrap();
        let versions: Vec<Value> = recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let web = format!("{}/shop/{table}/?token=made-up", server.url);
        for path in [format!("s3://shop/{table}"), format!("abfss://shop@acme.dfs.core.windows.net/{table}"), web] {
            let rows = |version: &str| server.value(&format!("delta(\"{path}\"{version}).sortBy(_.id).collect"));
            assert_eq!([&rows(", version = 0"), &rows("")], [&versions[0], versions.last().unwrap()], "{path}");
        }
    }
    server.fails("parquet(\"s3://shop/history\")", &["delta(\"s3://shop/history\")"]);
    server.fails("delta(\"s3://shop/nothing\")", &["no such file or folder"]);
    server.fails(&format!("delta(\"{}/shop/nothing\")", server.url), &["is not a Delta table"]);
    server.on_request(|_, _| Some(Mishap::Answer(Reply::new(200, "<html>Welcome</html>"))));
    server.fails(&format!("delta(\"{}/shop/nothing\")", server.url), &["is no commit"]);
}

/// Each of its files has three numbers, of which the first is deleted.
fn with_files(count: i64) -> Server {
    let server = Server::new();
    let (folder, mut actions) =
        (&server.folder, vec![protocol(&["deletionVectors"]), metadata(&[column("n", "long")])]);
    for at in 0..count {
        folder.write(&format!("t/file-{at}"), parquet(vec![("n", longs(3 * at..3 * at + 3))]));
        let stats = json!({"minValues": {"n": 3 * at}, "maxValues": {"n": 3 * at + 2}}).to_string();
        let vector = if at % 2 == 0 { inline(&[0]) } else { in_a_file(folder, &[0]) };
        actions.push(with(with(add(&format!("file-{at}")), "stats", json!(stats)), "deletionVector", vector));
    }
    commit(folder, 0, &actions);
    server.upload("t");
    server
}

#[test]
fn only_the_files_that_a_filter_may_want_are_fetched() {
    let server = with_files(40);
    assert_eq!(
        server.value("delta(\"s3://shop/t\").map(_.n.get).reduce(_ + _)"),
        (0..120).filter(|n| n % 3 != 0).sum::<i64>()
    );
    server.requests();
    assert_eq!(server.value("delta(\"s3://shop/t\").filter(r => r.n >= 3 && r.n < 6).map(_.n).collect"), json!([4, 5]));
    let stages = server.run(&[], ":stages delta(\"s3://shop/t\").filter(_.n == 4)").out;
    assert!(stages.contains("skips 39 of the 40 files") && stages.contains("in 1 request"), "{stages}");
    let requests = server.requests();
    assert!(requests.iter().all(|it| !it.path.contains("file-") || it.path.ends_with("file-1")), "{requests:?}");
}

#[test]
fn no_save_changes_a_table() {
    let server = with_files(1);
    let before = server.state().objects.clone();
    for (table, mode) in ["t", "s3://shop/t"].into_iter().flat_map(|table| [(table, "append"), (table, "overwrite")]) {
        server.fails(&format!("parallelize(List((n = 1))).saveAsParquet(\"{table}\", mode = \"{mode}\")"), &[table]);
    }
    assert!(server.state().objects == before && server.value("delta(\"t\").count") == 2);
}

#[test]
fn a_log_leads_to_no_other_kind_of_place() {
    let server = with_files(1);
    server.put("other/a", parquet(vec![("n", longs([7]))]));
    let (own, web) = (server.folder.path("t/file-0").display().to_string(), format!("{}/shop/other/a", server.url));
    let with_file = |path: &str| {
        server
            .put(&log_file(1, "json"), add(path).to_string())
            .folder
            .write(&log_file(1, "json"), add(path).to_string())
    };
    for (table, path) in
        [("s3://shop/t", &own), ("s3://shop/t", &web), ("t", &web), (&format!("{}/shop/t", server.url), &web)]
    {
        with_file(path);
        server.fails(&format!("delta(\"{table}\").count"), &["lies elsewhere"]);
    }
    assert!(server.requests().iter().all(|request| !request.path.contains("other")));
    with_file("s3a://shop/other/a");
    assert_eq!(server.value("delta(\"s3://shop/t\").count"), 3);
}
