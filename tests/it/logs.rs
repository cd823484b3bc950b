//! Event logs: those recorded from Spark in `tests/logs`, as they are and as they get mangled, and made-up ones.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Folder, files, snapshot};

pub fn ask(folder: &Folder, log: &str, command: &str) -> Value {
    let key = command.split(' ').next().unwrap().trim_start_matches(':');
    folder.objects(&["--open", log], command).pop().unwrap()[key].take()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn rules(advice: &Value) -> Vec<&str> {
    list(advice).iter().map(|advice| advice["rule"].as_str().unwrap()).collect()
}

fn plain_text() -> Vec<u8> {
    zstd::decode_all(&std::fs::read("tests/logs/twice.zstd").unwrap()[..]).unwrap()
}

const EVERY_COMMAND: &str = ":jobs\n:stages\n:tasks\n:dag\n:dag \"dag.svg\"\n:timeline\n:timeline \"time.svg\"\n\
                             :advise\n:predict\n:queries\n:executors\n:report page.html";

#[test]
fn recorded_logs_give_sparks_own_figures() {
    let folder = Folder::new();
    for case in files("tests/logs/*.expected.json") {
        let expected: Value = serde_json::from_slice(&std::fs::read(case).unwrap()).unwrap();
        let log = format!("tests/logs/{}", expected["log"].as_str().unwrap());
        let jobs = ask(&folder, &log, ":jobs");
        let ids = |job: &Value| list(&job["stages"]).iter().map(|stage| stage["id"].clone()).collect::<Value>();
        let outline = |job: &Value| json!({"id": job["id"], "status": job["status"], "stages": ids(job)});
        assert_eq!(list(&jobs).iter().map(outline).collect::<Value>(), expected["jobs"], "{log}");
        let ran = list(&jobs).iter().flat_map(|job| list(&job["stages"])).filter(|stage| stage["tasks"] != 0);
        let mut ran = Vec::from_iter(ran);
        ran.sort_by_key(|stage| stage["id"].as_u64());
        let figures =
            |it: &Value| json!({"id": it["id"], "succeeded": it["succeeded"], "shuffleRecords": it["shuffleRecords"]});
        assert_eq!(ran.into_iter().map(figures).collect::<Value>(), expected["stages"], "{log}");
        if let Some(advice) = expected.get("advice") {
            let found = ask(&folder, &log, ":advise");
            assert_eq!(
                rules(&found).into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect::<Value>(),
                *advice
            );
        }
        for (cores, seconds) in expected["seconds"].as_object().into_iter().flatten() {
            let predicted = ask(&folder, &log, &format!(":predict {cores}"))[0]["seconds"].as_f64().unwrap();
            assert!((predicted / seconds.as_f64().unwrap() - 1.0).abs() < 0.1, "{log} on {cores}: {predicted}");
        }
    }
}

#[test]
fn a_log_is_shown_as_it_was() {
    let script = ":jobs\n:stages 1\n:tasks 3\n:dag 2\n:timeline\n:advise\n:predict\n:close\n:jobs";
    snapshot("tests/pictures/log.txt", &Folder::new().run(&["--open", "tests/logs/failures.lzf"], script).out);
}

#[test]
fn every_wrapping_gives_the_same_jobs() {
    let (folder, text) = (Folder::new(), plain_text());
    let gzipped = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let lines = || str::from_utf8(&text).unwrap().lines();
    let spaced: Vec<String> = lines().map(|line| line.replacen("\":\"", "\": \"", 1)).collect();
    let unknown = format!("{{\"Event\":\"com.example.Plan\",\"text\":\"{}\"}}\n", "x".repeat(200_000));
    folder.write("plain", &text).write("app.gz", gzipped(&text));
    folder.write("twice over", gzipped(&std::fs::read("tests/logs/twice.zstd").unwrap()));
    folder.write("windows", format!("\u{feff}{}", spaced.join("\r\n\r\n")));
    folder.write("unknown", [unknown.as_bytes(), &text].concat());
    let expected = ask(&folder, "tests/logs/twice.zstd", ":jobs");
    for name in ["plain", "app.gz", "twice over", "windows", "unknown"] {
        let ran = folder.run(&["--format", "json", "--open", name], ":jobs");
        assert_eq!((&ran.objects()[1]["jobs"], ran.err.as_str()), (&expected, ""), "{name}");
    }
    // The History Server wrote this zip.
    assert_eq!(
        ask(&folder, "tests/logs/download/driver.zip", ":jobs"),
        ask(&folder, "tests/logs/eventlog_v2_driver", ":jobs")
    );
}

#[test]
fn a_log_that_is_cut_short_or_damaged_opens_with_a_warning() {
    let folder = Folder::new();
    let recorded = ["rounds.lzf", "diamond.lz4", "skew.snappy", "twice.zstd"];
    for whole in
        recorded.map(|name| std::fs::read(format!("tests/logs/{name}")).unwrap()).into_iter().chain([plain_text()])
    {
        folder.write("app.inprogress", &whole[..whole.len() * 3 / 4]);
        let ran = folder.run(&["--open", "app.inprogress"], EVERY_COMMAND);
        assert!(ran.code == Some(0) && ran.err.contains("cut short") && ran.err.contains("no end"), "{}", ran.err);
    }
    assert_eq!(list(&ask(&folder, "app.inprogress", ":jobs")).last().unwrap()["status"], "running");

    let mut flipped = std::fs::read("tests/logs/diamond.lz4").unwrap();
    flipped[15_000] ^= 1;
    assert!(folder.write("flipped", flipped).run(&["--open", "flipped"], "").err.contains("is damaged at line"));
    for part in files("tests/logs/eventlog_v2_waves/events_[!5]*") {
        folder.write(&format!("gap/{}", part.file_name().unwrap().display()), std::fs::read(part).unwrap());
    }
    assert!(folder.run(&["--open", "gap"], "").err.contains("events_5 is missing"));
}

#[test]
fn what_is_no_log_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("empty", "").write("bad.zip", b"PK\x03\x04 and no more");
    for (path, why) in [
        ("examples/data/boats.jsonl", "not a Spark event log"),
        ("examples/data/orders.csv", "not a Spark event log"),
        ("examples/data", "holds no Spark event log"),
        ("empty", "it is empty"),
        ("bad.zip", "cut short"),
        ("nowhere", "no such file"),
    ] {
        folder.fails(&["--open", path], "", &[path, why]);
    }
}

#[test]
fn no_figure_in_a_log_can_break_a_command() {
    let (folder, text) = (Folder::new(), String::from_utf8(plain_text()).unwrap());
    let number = regex::Regex::new(r"([:\[])\d+").unwrap();
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..25 {
        let kept: Vec<&str> = text.lines().filter(|_| random.u8(..20) > 0).collect();
        let odd = ["0", "1", "2", "-1", "null", "1e30", "2147483647", "9223372036854775807"];
        let mangle = |found: &regex::Captures| match random.usize(..20 * odd.len()) {
            at if at < odd.len() => format!("{}{}", &found[1], odd[at]),
            _ => found[0].into(),
        };
        folder.write("mangled", number.replace_all(&kept.join("\n"), mangle).as_bytes());
        let ran = folder.run(&["--open", "mangled"], EVERY_COMMAND);
        assert!(
            ran.code == Some(0) || ran.err.contains("no job has had") || ran.err.contains("no such job"),
            "{}",
            ran.err
        );
    }
}

#[test]
fn text_stays_text_and_settings_stay_secret() {
    let text = String::from_utf8(plain_text()).unwrap();
    let hostile = r"<script>\u001b[2J";
    let text = text.replace("Logs.scala", hostile).replace("\"App Name\":\"", &format!("\"App Name\":\"{hostile}"));
    let text = text.replace("Properties\":{\"", "Properties\":{\"spark.password\":\"hunter2\",\"");
    let folder = Folder::new();
    folder.write("app", text.replace("\\\"name\\\":\\\"map", "\\\"name\\\":\\\"<script>\\\\u001b"));
    for format in ["table", "json", "markdown"] {
        let ran = folder.run(&["--format", format, "--open", "app"], EVERY_COMMAND);
        assert!(ran.code == Some(0) && ran.out.contains("script"), "{}", ran.err);
        assert!(!ran.out.contains('\x1b') && !ran.out.contains("hunter2"));
    }
    for written in ["dag.svg", "time.svg", "page.html"].map(|name| folder.read(name)) {
        assert!(written.contains("&lt;script") && !written.contains("<script") && !written.contains("hunter2"));
    }
}

/// A log of one stage on four cores, whose tasks take so many milliseconds and have these metrics.
fn made_up(times: &[u64], metrics: Value) -> String {
    let stage = json!({"Stage ID": 0, "Stage Name": "count at Made.scala:1", "Number of Tasks": times.len()});
    let mut events = vec![
        json!({"Event": "SparkListenerExecutorAdded", "Timestamp": 1, "Executor ID": "1", "Executor Info": {"Total Cores": 4}}),
        json!({"Event": "SparkListenerJobStart", "Job ID": 0, "Submission Time": 1, "Stage Infos": [stage]}),
        json!({"Event": "SparkListenerStageSubmitted", "Stage Info": stage}),
    ];
    let mut free = [1; 4];
    for (index, time) in times.iter().enumerate() {
        free.sort_unstable();
        let task = json!({"Task ID": index, "Index": index, "Executor ID": "1", "Launch Time": free[0], "Finish Time": free[0] + time});
        free[0] += time;
        events.push(json!({
            "Event": "SparkListenerTaskEnd", "Stage ID": 0, "Task End Reason": {"Reason": "Success"}, "Task Info": task,
            "Task Metrics": metrics,
        }));
    }
    let end = free.iter().max();
    events.push(json!({"Event": "SparkListenerJobEnd", "Job ID": 0, "Completion Time": end, "Job Result": {"Result": "JobSucceeded"}}));
    events.push(json!({"Event": "SparkListenerApplicationEnd", "Timestamp": end}));
    events.iter().map(|event| format!("{event}\n")).collect()
}

#[test]
fn waste_is_found_and_ranked() {
    let folder = Folder::new();
    let advice = |times: &[u64], metrics: Value| {
        folder.write("app", made_up(times, metrics));
        rules(&ask(&folder, "app", ":advise")).join(" ")
    };
    assert_eq!(advice(&[5000; 8], json!({"JVM GC Time": 100})), "");
    assert_eq!(advice(&[5000; 8], json!({"JVM GC Time": 2000, "Disk Bytes Spilled": 1e7})), "gc-time spill");
    assert_eq!(advice(&[5000; 8], json!({"JVM GC Time": 1000, "Disk Bytes Spilled": 1e9})), "spill gc-time");
    assert_eq!(advice(&[8; 3000], json!({"Executor Run Time": 1})), "tiny-tasks");
    // All four cores are slow to warm up, which is no skew.
    assert_eq!(advice(&[[3000; 4].as_slice(), &[200; 20]].concat(), json!({})), "");
}

#[test]
fn a_stage_needs_no_name_and_a_log_with_no_tasks_is_not_called_healthy() {
    let folder = Folder::new();
    let spills = made_up(&[5000; 8], json!({"Disk Bytes Spilled": 1e9}));
    folder.write("app", spills.replace("\"count at Made.scala:1\"", "null"));
    assert_eq!(ask(&folder, "app", ":advise")[0]["site"], "a stage with no name");
    folder.write("app", made_up(&[], json!({})));
    let shown = folder.run(&["--open", "app"], ":advise\n:predict");
    assert!(shown.out.contains("there are no tasks to judge by"), "{}", shown.out);
    assert!(shown.err.contains("this log has none"), "{}", shown.err);
}

#[test]
fn thousands_of_tasks_are_drawn_as_a_load_and_predicted_exactly() {
    let folder = Folder::new();
    folder.write("app", made_up(&[500; 4000], json!({})));
    let predicted = ask(&folder, "app", ":predict 1 4 3000 4000");
    assert_eq!(
        list(&predicted).iter().map(|size| size["seconds"].clone()).collect::<Value>(),
        json!([2000.0, 500.0, 1.0, 0.5])
    );
    let ran = folder.run(&["--open", "app"], ":timeline \"load.svg\"\n:timeline\n:tasks");
    assert!(ran.out.lines().count() < 70 && folder.read("load.svg").len() < 60_000, "{}", ran.out);
}

#[test]
fn a_shared_stage_counts_once_and_so_does_a_task_whose_executor_is_lost() {
    let text = made_up(&[1000; 4], json!({}));
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    lines.insert(7, lines[3].replace("Success", "Resubmitted"));
    lines.insert(4, lines[1].replace("\"Job ID\":0", "\"Job ID\":1"));
    let folder = Folder::new();
    let jobs = ask(folder.write("app", lines.join("\n")), "app", ":jobs");
    assert_eq!([&jobs[0]["stages"][0]["succeeded"], &jobs[1]["stages"][0]["succeeded"]], [4, 0]);
    assert_eq!(jobs[1]["stages"][0]["skipped"], "shared with job 0");
    assert_eq!(ask(&folder, "app", ":predict 1")[0]["seconds"], 4.0);
}

#[test]
fn the_shells_own_jobs_are_predicted_and_outlast_a_log() {
    let script = "n = parallelize(1 to 100, 8).keyBy(_ % 3).reduceByKey(_ + _).count()\n\
                  :open \"tests/logs/twice.zstd\"\n:jobs\n:close\n:jobs\n:stages 0\n:predict 1 8";
    let shown = Folder::new().objects(&[], script);
    assert_eq!([&shown[1]["jobs"], &shown[3]["jobs"], &shown[4]["stages"]].map(|all| list(all).len()), [3, 1, 2]);
    assert!(shown[5]["predict"][0]["seconds"].as_f64() >= shown[5]["predict"][1]["seconds"].as_f64());
    assert_eq!(shown[5]["criticalPath"]["stages"], json!([0, 1]));
    Folder::new().fails(&["--open", "tests/logs/twice.zstd"], ":predict 0", &["cannot predict for 0 cores"]);
}
