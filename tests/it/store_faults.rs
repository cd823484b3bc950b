//! Servers that throttle, hang up, stall, or change an object.

use std::time::{Duration, Instant};

use crate::store_reading::with_tables;
use crate::store_server::{Mishap, Reply, Request, Server};
use crate::support::eventually;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

/// Has `n.txt`, whose lines add up to 4,999,950,000.
fn with_numbers() -> Server {
    let server = Server::new();
    server.put("n.txt", (0..100_000).map(|n| format!("{n}\n")).collect::<String>());
    server
}

/// It is past what opening a file of text fetches, and before any footer.
fn is_of_a_job(request: &Request) -> bool {
    request.range().is_some_and(|(start, end)| start > 0 && end - start > 40_000)
}

#[test]
fn faults_that_pass_change_no_answer() {
    let mut server = with_tables();
    server.variables.insert("RDDSH_STORE_TIMEOUT", "2".into());
    server.put("n.txt", (0..100_000).map(|n| format!("{n}\n")).collect::<String>());
    let (mut random, mut failed, mut has_stalled) =
        (fastrand::Rng::with_seed(27), std::collections::HashSet::new(), false);
    // Each request fails once.
    server.on_request(move |request, _| {
        failed.insert(format!("{} {:?} {:?}", request.path, request.query, request.range())).then(|| {
            match random.u8(..5) {
                _ if is_of_a_job(request) && !std::mem::replace(&mut has_stalled, true) => Mishap::Stall,
                0 => Mishap::Answer(Reply::error(503, "SlowDown")),
                1 => Mishap::Answer(Reply::new(429, "")),
                2 => Mishap::Answer(Reply::error(500, "InternalError")),
                3 => Mishap::Cut,
                _ => Mishap::HangUp,
            }
        })
    });
    let script = format!(
        r#"(textFile("s3://shop/n.txt").map(_.toLong).reduce(_ + _), textFile("{}/shop/n.txt", 3).count,
        parquet("s3://shop/t").count, parquet("s3://shop/wide.parquet").map(_.n.get).max)"#,
        server.url
    );
    assert_eq!(server.value(&script), json!([4_999_950_000u64, 100_000, 600, 239_999]));
}

#[test]
fn faults_that_last_are_named() {
    let mut server = with_tables();
    server.variables.insert("RDDSH_STORE_TIMEOUT", "0.5".into());
    server.put("n.txt", "0123456\n".repeat(100_000));
    type Fault = fn() -> Mishap;
    let faults: [(Fault, &str); 3] = [
        (|| Mishap::Answer(Reply::error(503, "SlowDown")), "503 Service Unavailable (SlowDown)"),
        (|| Mishap::Cut, "the connection was dropped"),
        (|| Mishap::Stall, "the server was silent for 500ms"),
    ];
    for (mishap, reason) in faults {
        server.on_request(move |request, _| is_of_a_job(request).then(mishap));
        server.fails(r#"textFile("s3://shop/n.txt").count"#, &["cannot read s3://shop/n.txt", reason, "was tried"]);
    }
    // Neither is the file called damaged, nor is a row skipped.
    server.fails(r#"parquet("s3://shop/wide.parquet").map(_.n).collect"#, &["wide.parquet: the server was silent"]);
    server.fails(r#"csv("s3://shop/n.txt", onError = "skip").count"#, &["the server was silent"]);
}

#[test]
fn a_log_that_stops_coming_is_an_error_and_not_a_short_log() {
    let server = Server::new();
    server.put("log", "{\"Event\":\"SparkListenerLogStart\",\"Spark Version\":\"4.0.0\"}\n".repeat(9000));
    server.on_request(|request, _| is_of_a_job(request).then(|| Mishap::Answer(Reply::error(403, "AccessDenied"))));
    server.fails(r#":open "s3://shop/log""#, &["cannot read s3://shop/log", "403 Forbidden"]);
}

#[test]
fn an_object_that_changes_or_vanishes_while_it_is_read_is_an_error() {
    /// Says whether the object stays.
    type Change = fn(&mut Vec<u8>) -> bool;
    let changes: [(Change, &str); 3] = [
        (|bytes| (bytes[9] = b'7', true).1, "changed"),
        (|bytes| (bytes.truncate(10), true).1, "changed"),
        (|_| false, "vanished"),
    ];
    let parquet = with_tables().state().objects["shop/wide.parquet"].clone();
    for (change, what) in changes {
        for script in [
            r#"textFile("s3://shop/n.txt")"#,
            r#"textFile("@/shop/n.txt")"#,
            r#"parquet("s3://shop/p").map(_.n).distinct"#,
        ] {
            let server = with_numbers();
            server.put("p", &parquet).on_request(move |request, objects| {
                objects.retain(|_, bytes| !is_of_a_job(request) || change(bytes));
                None
            });
            server.fails(
                &(script.replace('@', &server.url) + ".count"),
                &[&format!("has {what} since this RDD was made")],
            );
        }
    }
}

#[test]
fn ctrl_c_stops_a_transfer_and_the_session_goes_on() {
    let server = with_numbers();
    server.on_request(|request, _| is_of_a_job(request).then_some(Mishap::Stall));
    // At the prompt, only the transfer's own end stops it.
    let mut child = server.command(&["-i", "-e", r#"textFile("s3://shop/n.txt").count"#]).spawn().unwrap();
    assert!(eventually(|| server.state().log.iter().any(is_of_a_job)));
    let began = Instant::now();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"6 * 7\n").unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(began.elapsed() < Duration::from_secs(10));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("Interrupted"));
    assert!(String::from_utf8_lossy(&ended.stdout).contains("42"));
}
