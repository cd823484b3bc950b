//! Made-up event logs of what befalls a job on a cluster.

use serde_json::{Value, json};

use crate::logs::{ask, rules};
use crate::support::Folder;

/// Times are in seconds. A job has one stage, with the job's own id, unless it is given others.
#[derive(Default)]
struct Log(Vec<Value>);

fn stamp(second: u64) -> u64 {
    1000 * (second + 1)
}

fn stage(id: u64, tasks: u64, parents: &[u64]) -> Value {
    json!({"Stage ID": id, "Stage Name": "count at app.py:1", "Number of Tasks": tasks, "Parent IDs": parents})
}

fn success() -> Value {
    json!({"Reason": "Success"})
}

impl Log {
    fn add(&mut self, kind: &str, mut event: Value) -> &mut Log {
        event["Event"] = format!("SparkListener{kind}").into();
        self.0.push(event);
        self
    }

    fn executor(&mut self, id: &str, at: u64) -> &mut Log {
        let info = json!({"Total Cores": 2});
        self.add("ExecutorAdded", json!({"Timestamp": stamp(at), "Executor ID": id, "Executor Info": info}))
    }

    /// Submits its first stage too.
    fn job(&mut self, id: u64, at: u64, stages: &[Value], properties: Value) -> &mut Log {
        let start =
            json!({"Job ID": id, "Submission Time": stamp(at), "Stage Infos": stages, "Properties": properties});
        self.add("JobStart", start);
        if let Some(first) = stages.first() {
            self.add("StageSubmitted", json!({"Stage Info": first}));
        }
        self
    }

    fn task(&mut self, stage: u64, index: u64, time: std::ops::Range<u64>, reason: Value) -> &mut Log {
        let task = json!({
            "Task ID": self.0.len(), "Index": index, "Executor ID": "1",
            "Launch Time": stamp(time.start), "Finish Time": stamp(time.end),
        });
        self.add("TaskEnd", json!({"Stage ID": stage, "Task End Reason": reason, "Task Info": task}))
    }

    fn end(&mut self, job: u64, at: u64, result: &str) -> &mut Log {
        self.add("JobEnd", json!({"Job ID": job, "Completion Time": stamp(at), "Job Result": {"Result": result}}))
    }

    /// Two tasks from `start` to a second later, in a job that began at `submitted`.
    fn short_job(&mut self, id: u64, submitted: u64, start: u64, properties: Value) -> &mut Log {
        self.job(id, submitted, &[stage(id, 2, &[])], properties);
        self.task(id, 0, start..start + 1, success()).task(id, 1, start..start + 1, success());
        self.end(id, start + 1, "JobSucceeded")
    }

    fn saved(&self) -> Folder {
        let folder = Folder::new();
        folder.write("app", self.0.iter().map(|event| format!("{event}\n")).collect::<String>());
        folder
    }

    fn ask(&self, command: &str) -> Value {
        ask(&self.saved(), "app", command)
    }
}

#[test]
fn a_python_failure_is_shown_by_its_exception_and_line() {
    let frames = "Traceback (most recent call last):\n  File \"/opt/worker.py\", line 9, in main\n    go()\n  \
                  File \"/srv/app.py\", line 13, in parse\n    return row[key]\nKeyError: 'kg'\n";
    for description in [frames.into(), format!("[PYTHON_EXCEPTION] From the worker: {frames} SQLSTATE: 38000")] {
        let reason = json!({"Reason": "ExceptionFailure", "Class Name": "PythonException", "Description": description});
        let mut log = Log::default();
        log.executor("1", 0).job(0, 0, &[stage(0, 1, &[])], json!({})).task(0, 0, 0..1, reason).end(0, 1, "JobFailed");
        let evidence = log.ask(":advise")[0]["evidence"].to_string();
        assert!(evidence.contains("PythonException: KeyError: 'kg', at app.py:13"), "{evidence}");
    }
}

#[test]
fn failed_fetches_are_blamed_on_the_lost_executor_and_cost_the_rerun() {
    let mut log = Log::default();
    log.executor("1", 0).job(0, 0, &[stage(0, 1, &[]), stage(1, 3, &[0])], json!({})).task(0, 0, 0..10, success());
    log.task(1, 0, 10..11, json!({"Reason": "ExecutorLostFailure", "Loss Reason": "Command exited with code 137"}));
    for index in [1, 2] {
        log.task(1, index, 11..12, json!({"Reason": "FetchFailed", "Message": "no route"}));
    }
    log.task(0, 0, 12..22, success()).end(0, 22, "JobSucceeded");
    let advice = log.ask(":advise");
    let failures = advice.as_array().unwrap().iter().find(|it| it["rule"] == "failed-tasks").unwrap();
    let evidence = failures["evidence"].to_string();
    assert!(evidence.contains("lost 13.00 s") && evidence.contains("code 137"), "{evidence}");
    assert!(failures["cure"].to_string().contains("spark.executor.memory"));
}

#[test]
fn a_killed_task_holds_nothing_up_and_a_stage_that_was_not_reached_is_not_skipped() {
    let mut log = Log::default();
    log.executor("1", 0).job(0, 0, &[stage(0, 1, &[]), stage(1, 1, &[0])], json!({}));
    log.add("StageCompleted", json!({"Stage Info": {"Stage ID": 0, "Completion Time": stamp(3)}}));
    log.end(0, 3, "JobFailed").task(0, 0, 0..9, json!({"Reason": "TaskKilled"}));
    assert_eq!(log.ask(":predict 2")[0]["seconds"], 3.0);
    let stages = log.ask(":stages");
    assert_eq!(
        [&stages[0]["millis"], &stages[1]["skipped"]],
        [&json!(3000.0), &json!("not reached: the job ended first")]
    );
    let shown = log.saved().run(&["--open", "app"], ":jobs\n:dag").out;
    assert!(shown.contains("stage 1 · not reached") && !shown.contains("skipped"), "{shown}");
}

#[test]
fn a_wait_for_executors_is_named_but_for_the_usual_one_at_the_start() {
    let mut log = Log::default();
    log.executor("1", 8).short_job(0, 0, 8, json!({}));
    assert_eq!(log.ask(":advise"), json!([]));
    log.add("ExecutorRemoved", json!({"Timestamp": stamp(9), "Executor ID": "1"}));
    log.executor("2", 14).short_job(1, 9, 14, json!({}));
    let advice = log.ask(":advise");
    assert_eq!([&advice[0]["rule"], &advice[0]["seconds"]], [&json!("no-executors"), &json!(5.0)]);
    let prediction = log.saved().objects(&["--open", "app"], ":predict").pop().unwrap();
    assert!(prediction["assumes"].to_string().contains("waited 13.00 s with no executor"));
}

#[test]
fn a_streams_wait_for_its_trigger_is_not_the_drivers_time() {
    let advice = |properties: Value| {
        let mut log = Log::default();
        log.executor("1", 0).short_job(0, 0, 0, properties.clone()).short_job(1, 10, 10, properties);
        log.ask(":advise")
    };
    assert_eq!(advice(json!({}))[0]["rule"], "driver-time");
    assert_eq!(advice(json!({"streaming.sql.batchId": "0"})), json!([]));
}

#[test]
fn a_job_with_no_partitions_has_its_call_site() {
    let mut log = Log::default();
    log.job(0, 0, &[], json!({"spark.job.description": "count at app.py:16"})).end(0, 0, "JobSucceeded");
    assert_eq!(log.ask(":jobs")[0]["site"], "count at app.py:16");
    assert!(log.saved().run(&["--open", "app"], ":dag").out.contains("no partitions"));
}

#[test]
fn time_spent_typing_is_not_the_drivers() {
    let advice = |kind: &str, event: Value| {
        let mut log = Log::default();
        log.add(kind, event).executor("1", 0).short_job(0, 0, 0, json!({})).short_job(1, 10, 10, json!({}));
        rules(&log.ask(":advise")).join(" ")
    };
    assert_eq!(advice("ApplicationStart", json!({"App Name": "nightly"})), "driver-time");
    assert_eq!(advice("ApplicationStart", json!({"App Name": "PySparkShell"})), "");
    assert_eq!(advice("EnvironmentUpdate", json!({"Spark Properties": {"spark.repl.class.uri": "x"}})), "");
}

#[test]
fn a_failure_comes_first_and_its_job_is_not_tuned() {
    let mut log = Log::default();
    log.executor("1", 0).job(0, 0, &[stage(0, 1, &[])], json!({})).task(0, 0, 0..50, success()).end(
        0,
        50,
        "JobSucceeded",
    );
    log.job(1, 50, &[stage(1, 1, &[])], json!({})).task(1, 0, 50..100, success());
    let result = json!({"Result": "JobFailed", "Exception": {"Message": "bigger than maxResultSize HALF"}});
    log.add("JobEnd", json!({"Job ID": 1, "Completion Time": stamp(100), "Job Result": result}));
    let folder = log.saved();
    // Spark can cut a message in the middle of a surrogate pair.
    folder.write("app", folder.read("app").replace("HALF", "\\ud83d"));
    let advice = ask(&folder, "app", ":advise");
    assert_eq!((rules(&advice), &advice[1]["stages"]), (vec!["failed-job", "idle-cores"], &json!([0])));
    assert_eq!(ask(&folder, "app", ":jobs")[1]["error"], "bigger than maxResultSize \u{fffd}");
}

#[test]
fn a_listing_is_not_the_programs_to_partition() {
    let mut log = Log::default();
    let listing = json!({"spark.job.description": "Listing leaf files and directories for 1 paths"});
    log.executor("1", 0).job(0, 0, &[stage(0, 1, &[])], listing).task(0, 0, 0..50, success()).end(
        0,
        50,
        "JobSucceeded",
    );
    assert_eq!(log.ask(":advise"), json!([]));
}

#[test]
fn speculation_is_advised_only_if_it_is_off() {
    let advises = |is_on: &str| {
        let mut log = Log::default();
        log.executor("1", 0).add("ExecutorAdded", json!({"Executor ID": "2", "Executor Info": {"Host": "far"}}));
        log.job(0, 0, &[stage(0, 3, &[])], json!({"spark.speculation": is_on}));
        log.task(0, 0, 0..1, success()).task(0, 1, 1..2, success()).task(0, 2, 0..50, success());
        log.end(0, 50, "JobSucceeded").ask(":advise").to_string().contains("speculation")
    };
    assert_eq!(["false", "true"].map(advises), [true, false]);
}

#[test]
fn time_in_the_queue_is_no_work() {
    let mut log = Log::default();
    log.executor("1", 0).job(0, 0, &[stage(0, 2, &[])], json!({})).job(1, 0, &[stage(1, 2, &[])], json!({}));
    log.task(0, 0, 0..1, success()).task(1, 0, 0..20, success()).task(1, 1, 1..20, success());
    log.task(0, 1, 20..21, success()).end(1, 20, "JobSucceeded").end(0, 21, "JobSucceeded");
    let longest = &log.saved().objects(&["--open", "app"], "")[0]["open"]["longestStages"];
    assert_eq!(
        [&longest[0]["stage"], &longest[1]["millis"], &longest[1]["queuedMillis"]],
        [&json!(1), &json!(1e3), &json!(2e4)]
    );
}

#[test]
fn a_stage_takes_the_cores_that_its_profile_asks_for() {
    let mut log = Log::default();
    log.add(
        "ResourceProfileAdded",
        json!({"Resource Profile Id": 1, "Task Resource Requests": {"cpus": {"Amount": 2}}}),
    );
    let mut wide = stage(1, 2, &[]);
    wide["Resource Profile Id"] = 1.into();
    log.executor("1", 0).short_job(0, 0, 0, json!({})).job(1, 1, &[wide], json!({}));
    log.task(1, 0, 1..11, success()).task(1, 1, 11..21, success()).end(1, 21, "JobSucceeded");
    log.add("ExecutorRemoved", json!({"Timestamp": stamp(42), "Executor ID": "1", "Removed Reason": "idle"}));
    let predicted = log.ask(":predict 2 4");
    assert_eq!([&predicted[0]["seconds"], &predicted[1]["seconds"]], [21.0, 11.0]);
    assert_eq!(log.ask(":advise"), json!([]));
    let executor = &log.ask(":executors")[0];
    assert_eq!(
        [&executor["seconds"], &executor["busy"], &executor["reason"]],
        [&json!(42.0), &json!(0.5), &json!("idle")]
    );
}
