//! Saving to a store: every mode, and a failure or a kill at every step.

use std::sync::{Arc, Mutex};

use crate::store_server::{Mishap, Objects, Reply, Request, Server};
use crate::support::eventually;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

const READ: &str = r#"csv("@/t").map(_.n.get).collect.sorted"#;

/// Saves these numbers to the table `t`, in a folder for each last digit.
fn save(numbers: &str, mode: &str) -> String {
    let rows = format!(r#"parallelize(List({numbers}), 2).map(n => (n = n, k = "é " + (n % 10).toString + "/"))"#);
    format!(r#"{rows}.saveAsCsv("@/t", partitionBy = List("k"){mode}); "#)
}

fn in_s3(script: &str) -> String {
    script.replace('@', "s3://shop")
}

fn keys(server: &Server) -> Vec<String> {
    server.state().objects.keys().map(|key| key["shop/".len()..].into()).collect()
}

fn is_change(request: &Request) -> bool {
    request.method != "GET"
}

const APPEND: &str = r#", mode = "append""#;
const BY_PARTITIONS: &str = r#", mode = "overwritePartitions""#;
const OVERWRITE: &str = ", overwrite = true";

#[test]
fn every_mode_leaves_the_rows_that_it_does_on_a_disk() {
    let steps = [("1, 2, 12", ""), ("3, 22", APPEND), ("32, 4", BY_PARTITIONS), ("5, 11", OVERWRITE), ("6", OVERWRITE)];
    let mut script: String = steps.iter().map(|(numbers, mode)| save(numbers, mode) + READ + "\n").collect();
    script += r#"csv("@/t").map(r => (n = r.n.get + 1)).saveAsParquet("@/t", overwrite = true); parquet("@/t").map(_.n.get).collect"#;
    let expected = json!([[1, 2, 12], [1, 2, 3, 12, 22], [1, 3, 4, 32], [5, 11], [6], [7]]);
    for root in [".", "s3://shop", "gs://shop", "abfss://shop@acme.dfs.core.windows.net"] {
        let server = Server::new();
        let values =
            server.objects(&[], &script.replace('@', root)).into_iter().filter_map(|it| it.get("value").cloned());
        assert_eq!(values.filter(|value| value.is_array()).collect::<Value>(), expected, "{root}");
        assert!(keys(&server).iter().all(|key| key == "t/_SUCCESS" || key.ends_with(".parquet")), "{root}");
    }
}

#[test]
fn one_object_is_made_appended_to_and_replaced() {
    let server = Server::new();
    for (name, saver, reader) in
        [("a.csv.gz", "Csv", "csv"), ("a.jsonl", "Json", "json"), ("a.parquet", "Parquet", "parquet")]
    {
        let save = |from: u8, mode: &str| {
            format!(r#"range({from}, {from} + 2).map(n => (n = n)).saveAs{saver}("s3://shop/{name}"{mode}); "#)
        };
        let read = format!(r#"{reader}("s3://shop/{name}").map(_.n.get).collect"#);
        assert_eq!(server.value(&(save(1, APPEND) + &save(3, APPEND) + &read)), json!([1, 2, 3, 4]));
        server.fails(&save(5, ""), &["already exists", "mode = \"append\""]);
        assert_eq!(server.value(&(save(7, OVERWRITE) + &read)), json!([7, 8]));
    }
    assert_eq!(keys(&server), ["a.csv.gz", "a.jsonl", "a.parquet"]);

    // Another save comes just before each of these.
    server.on_request(|request, objects| {
        is_change(request).then(|| objects.entry(request.path.clone()).or_default().extend(b"other\n"));
        None
    });
    server.fails(r#"range(0, 2).saveAsTextFile("s3://shop/b.txt")"#, &["already exists"]);
    server.fails(r#"range(0, 2).saveAsTextFile("s3://shop/b.txt", mode = "append")"#, &["another save changed"]);
    assert_eq!(server.state().objects["shop/b.txt"], b"other\nother\n");
}

#[test]
fn a_large_file_goes_in_parts_which_a_failure_does_not_leave_behind() {
    let server = Server::new();
    let script = r#"range(0, 9).map(n => n.toString * 1000000).saveAsTextFile("s3://shop/a.txt", overwrite = true); 1"#;
    let is_second_part = |request: &Request| request.query.get("partNumber").is_some_and(|number| number == "2");
    server.on_request(move |request, _| {
        is_second_part(request).then(|| Mishap::Answer(Reply::error(403, "AccessDenied")))
    });
    server.fails(script, &["cannot write", "403"]);
    assert!(keys(&server).is_empty() && server.state().uploads.is_empty());
    server.on_request(|_, _| None);
    server.value(script);
    let expected: String = (0..9).map(|n| n.to_string().repeat(1_000_000) + "\n").collect();
    assert!(server.state().objects["shop/a.txt"] == expected.as_bytes());
}

#[test]
fn nothing_is_sent_until_the_job_ends_and_success_comes_last() {
    let server = Server::new();
    server.fails(r#"range(0, 9, 1, 4).map(n => 1 / (n - 8)).saveAsTextFile("s3://shop/out")"#, &["zero"]);
    assert!(!server.requests().iter().any(is_change));
    server.value(r#"range(0, 9, 1, 2).saveAsTextFile("s3://shop/out"); 1"#);
    assert_eq!(keys(&server), ["out/_SUCCESS", "out/part-00000", "out/part-00001"]);
    server.requests();
    server.value(r#"range(0, 9, 1, 3).saveAsTextFile("s3://shop/out", overwrite = true); 1"#);
    let changes =
        server.requests().into_iter().filter(|request| is_change(request) && !request.path.contains("_rddsh"));
    let changes: Vec<String> = changes.map(|request| format!("{} {}", request.method, &request.path[9..13])).collect();
    assert_eq!(changes, ["PUT part", "PUT part", "PUT part", "DELETE part", "DELETE part", "PUT _SUC"]);
}

#[test]
fn what_no_job_saved_is_never_replaced_and_rows_must_fit() {
    let server = Server::new();
    server.value(&in_s3(&(save("1, 2", "") + "1")));
    server
        .put("mine/notes.txt", "mine")
        .put("t/k=é 2%2F/mine.csv", "n\n9\n")
        .put("file", "a")
        .put("t2/part-00000", "a");
    let before = server.state().objects.clone();
    let mistakes = [
        (save("3", ""), "would delete its 2 folders"),
        (save("3", OVERWRITE), "s3://shop/t is not a folder that a job saved"),
        (save("2", BY_PARTITIONS), "s3://shop/t/k=é 2%2F is not a folder that a job saved"),
        (save("3", APPEND).replace("n = n", "m = n"), "these rows do not fit s3://shop/t"),
        (r#"range(0, 1).saveAsTextFile("@/mine", overwrite = true)"#.into(), "is not a folder that a job saved"),
        (
            r#"range(0, 1).saveAsTextFile("@/file", overwrite = true)"#.into(),
            "is not a folder, and this save makes one",
        ),
        (r#"range(0, 1).saveAsTextFile("@/", overwrite = true)"#.into(), "name a file or a folder in the bucket"),
        (format!(r#"range(0, 1).saveAsTextFile("{}/shop/a.txt")"#, server.url), "a web server is only read"),
    ];
    mistakes.iter().for_each(|(script, error)| server.fails(&in_s3(script), &[error]));
    assert!(server.state().objects == before);
}

#[test]
fn a_kill_at_any_step_leaves_the_old_rows_or_the_new_and_a_failure_leaves_nothing() {
    let old = json!([1, 2, 12]);
    for (mode, new) in
        [(APPEND, json!([1, 2, 3, 12, 22])), (BY_PARTITIONS, json!([1, 3, 22])), (OVERWRITE, json!([3, 22]))]
    {
        let (server, script) = (Server::new(), in_s3(&(save("3, 22", mode) + "1")));
        server.value(&in_s3(&(save("1, 2, 12", "") + "1")));
        let states: Arc<Mutex<Vec<Objects>>> = Arc::default();
        let kept = states.clone();
        // A kill leaves the store as it is before some request.
        server.on_request(move |request, objects| {
            is_change(request).then(|| kept.lock().unwrap().push(objects.clone()));
            None
        });
        server.value(&script);
        let states = states.lock().unwrap().clone();
        assert!(states.len() >= 6);
        for (step, state) in states.iter().enumerate() {
            server.on_request(|_, _| None);
            server.state().objects = state.clone();
            let left = server.value(&in_s3(READ));
            assert!(left == old || left == new, "{mode} at {step}: {left}");
            assert_eq!(server.value(&in_s3(&READ.replace("@/t", "@/t/*/*"))), left);
            if mode != APPEND || left == old {
                assert_eq!(server.value(&(script.clone() + ";" + &in_s3(READ))), new, "{mode} at {step}");
                assert!(mode == APPEND || !keys(&server).iter().any(|key| key.contains("_rddsh")) || step == 1);
            }

            server.state().objects = states[0].clone();
            let mut changes = 0;
            server.on_request(move |request, _| {
                changes += usize::from(is_change(request));
                (is_change(request) && changes == step + 1).then(|| Mishap::Answer(Reply::error(403, "AccessDenied")))
            });
            let failed = server.run(&[], &script);
            assert_eq!(failed.code, Some(1));
            if failed.err.contains("the new rows are saved") {
                assert_eq!(server.value(&in_s3(READ)), new, "{mode} at {step}");
            } else {
                assert!(server.state().objects == states[0], "{mode} at {step}: {}", failed.err);
            }
        }
    }
}

#[test]
fn ctrl_c_takes_back_what_was_uploaded() {
    let server = Server::new();
    server.value(&in_s3(&(save("1, 2", "") + "1")));
    let before = server.state().objects.clone();
    // The store has the part, and is slow to say so.
    server.on_request(|request, objects| {
        let is_held = request.method == "PUT" && request.path.contains("k=é 4");
        is_held.then(|| objects.insert(request.path.clone(), b"n\n4\n".into())).map(|_| Mishap::Silence)
    });
    let mut child = server.command(&["-e", &in_s3(&save("3, 4", OVERWRITE))]).spawn().unwrap();
    assert!(eventually(|| keys(&server).iter().any(|key| key.contains("k=é 4"))));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(server.state().objects == before, "{:?}", keys(&server));
}

#[test]
fn appends_at_once_lose_nothing_and_overwrites_at_once_do_not_mix() {
    let server = Server::new();
    let at_once = |mode: &str| -> Vec<bool> {
        let start = |numbers: &str| server.command(&["-e", &in_s3(&save(numbers, mode))]).spawn().unwrap();
        ["1, 2", "11, 3", "21, 4"].map(start).map(|child| child.wait_with_output().unwrap().status.success()).into()
    };
    assert_eq!(at_once(APPEND), [true; 3]);
    let all = json!([1, 2, 3, 4, 11, 21]);
    assert_eq!(server.value(&in_s3(READ)), all);
    let has_any_ended = at_once(OVERWRITE).contains(&true);
    let left = server.value(&in_s3(READ));
    let whole = if has_any_ended { vec![json!([1, 2]), json!([3, 11]), json!([4, 21])] } else { vec![all] };
    assert!(whole.contains(&left), "{left}");
}
