//! Queries and plans in event logs: those recorded from Spark, as they are and with their text changed.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::logs::{ask, list, rules};
use crate::support::{Folder, files, snapshot};

const EVERY_COMMAND: &str = ":queries\n:plan\n:plan \"plan.svg\"\n:jobs\n:stages\n:dag\n:tasks\n:timeline\n:executors\n\
                             :advise\n:predict\n:compare \"app\" \"tests/logs/sound.zstd\"\n:report page.html";

fn text_of(log: &str) -> String {
    String::from_utf8(zstd::decode_all(&std::fs::read(format!("tests/logs/{log}.zstd")).unwrap()[..]).unwrap()).unwrap()
}

fn ask_of(text: &str, command: &str) -> Value {
    ask(Folder::new().write("app", text), "app", command)
}

/// As if the application had been started with this setting.
fn with_setting(text: &str, key: &str, value: &str) -> String {
    text.replace("\"spark.app.name\":", &format!("\"{key}\":\"{value}\",\"spark.app.name\":"))
}

#[test]
fn queries_and_their_operators_are_the_history_servers() {
    let mut checked = 0;
    for case in files("tests/logs/*.expected.json") {
        let expected: Value = serde_json::from_slice(&std::fs::read(case).unwrap()).unwrap();
        let Some(queries) = expected["queries"].as_array() else { continue };
        let log = format!("tests/logs/{}", expected["log"].as_str().unwrap());
        let plans: String = queries.iter().map(|query| format!("\n:plan {}", query["id"])).collect();
        let shown = Folder::new().objects(&["--open", &log], &format!(":queries{plans}"));
        assert_eq!(list(&shown[1]["queries"]).len(), queries.len(), "{log}");
        for ((query, listed), plan) in queries.iter().zip(list(&shown[1]["queries"])).zip(&shown[2..]) {
            for key in ["id", "description", "jobs"] {
                assert_eq!(listed[key], query[key], "{log}");
            }
            assert_eq!(json!((1000.0 * listed["seconds"].as_f64().unwrap()).round() as u64), query["millis"]);
            let operators = list(&plan["plan"]["operators"]);
            let counted = operators.iter().filter(|operator| !operator["rows"].is_null());
            assert_eq!(counted.map(|it| json!([it["id"], it["name"], it["rows"]])).collect::<Value>(), query["rows"]);
            let id = |value: &Value| value.as_u64().unwrap();
            let ids: BTreeSet<u64> = operators.iter().map(|operator| id(&operator["id"])).collect();
            for edge in list(&query["edges"]).iter().filter(|edge| list(edge).iter().all(|end| ids.contains(&id(end))))
            {
                let parent = operators.iter().find(|operator| operator["id"] == edge[0]).unwrap();
                assert!(list(&parent["children"]).contains(&edge[1]), "{log}: {edge}");
            }
            checked += operators.len();
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn a_plan_is_cut_into_its_stages() {
    let shown = Folder::new().run(&["--open", "tests/logs/sound.zstd"], ":queries\n:plan\n:jobs\n:executors").out;
    snapshot("tests/pictures/plan.txt", &shown);
    let plan = ask_of(&text_of("lookup"), ":plan");
    let shuffles: Vec<&Value> = list(&plan["operators"]).iter().filter(|it| it["name"] == "Exchange").collect();
    assert_eq!(shuffles[1]["reason"], "both sides of a sort-merge join on `item`");
    assert_eq!([&shuffles[1]["stages"], &shuffles[2]["stages"]], [&json!([2, 6]), &json!([3, 6])]);
}

#[test]
fn a_plan_of_200_operators_keeps_to_its_width() {
    let folder = Folder::new();
    assert!(list(&ask(&folder, "tests/logs/sprawl.zstd", ":plan")["operators"]).len() >= 200);
    let shown = folder.run(&["--open", "tests/logs/sprawl.zstd"], ":plan\n:plan \"plan.svg\"").out;
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    assert_eq!(
        [shown.matches("SortMergeJoin").count(), folder.read("plan.svg").matches("SortMergeJoin").count()],
        [12; 2]
    );
}

#[test]
fn a_plan_may_be_of_any_depth() {
    let open = r#"{"nodeName":"Filter","simpleString":"Filter x","metrics":[],"children":["#;
    let start = r#"{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart","executionId":0,"#;
    let text = format!("{start}\"sparkPlanInfo\":{}{}}}\n", open.repeat(20_000), "]}".repeat(20_000));
    assert_eq!(list(&ask_of(&text, ":plan")["operators"]).len(), 20_000);
}

#[test]
fn a_query_that_is_still_running_has_the_rows_so_far() {
    let text = text_of("gzipped");
    let until_a_task_ends = &text[..text.find("{\"Event\":\"SparkListenerStageCompleted").unwrap()];
    assert_eq!(ask_of(until_a_task_ends, ":queries")[0]["status"], "running");
    assert_eq!(list(&ask_of(until_a_task_ends, ":plan")["operators"]).last().unwrap()["rows"], 2_000_000);
}

#[test]
fn stages_are_named_by_what_they_do() {
    let folder = Folder::new();
    let shown = folder.write("app", text_of("funnel")).run(&["--open", "app"], EVERY_COMMAND);
    assert!(shown.code == Some(0) && shown.out.contains("write out (json)"), "{}{}", shown.out, shown.err);
    assert!(!shown.out.contains("NativeMethod") && !folder.read("page.html").contains("NativeMethod"));
    assert!(["Queries", "Executors", "repartition(2)"].iter().all(|text| folder.read("page.html").contains(text)));
}

#[test]
fn advice_heeds_the_plan() {
    assert!(ask_of(&text_of("funnel"), ":advise")[0]["cure"].to_string().contains("repartition(2)"));
    // The side whose rows are all kept cannot be broadcast.
    let advice = |kind: &str| rules(&ask_of(&text_of("lookup").replace("], Inner", kind), ":advise")).join(" ");
    assert_eq!(["], LeftOuter", "], RightOuter", "], FullOuter"].map(advice), ["broadcast-candidate", "", ""]);
    // With splits of that size, one task for the file is no sign of gzip.
    let one_split = with_setting(&text_of("gzipped"), "spark.sql.files.minPartitionNum", "1");
    assert_eq!(rules(&ask_of(&one_split, ":advise")), ["idle-cores"]);
}

#[test]
fn secrets_are_masked_everywhere() {
    let secrets = [
        "jdbc:postgresql://db/shop?user=ann&password=hunter2&ssl=true",
        "jdbc:sqlserver://db;PWD={a;hunter2};user=ann",
        "jdbc:oracle:thin:ann/hunter2@db:1521",
        "s3a://AKIA:a/hunter2@bucket/ledger",
        "https://a.example/ledger?sv=1&sig=hunter2",
        "https://a.example/ledger%3FX-Amz-Signature=hunter2",
        "OPTIONS (url 'u', password 'a hunter2')",
        "OPTIONS ('fs.s3a.secret.key' = 'hunter2')",
        r#".option(\"password\", \"hunter2\")"#,
        r#"{\"sfPassword\":\"hunter2\"}"#,
        "Map(user -> ann, password -> a,b hunter2)",
        "CREATE USER ann IDENTIFIED BY hunter2",
    ];
    let (folder, text) = (Folder::new(), with_setting(&text_of("lookup"), "spark.unlisted", "hunter2"));
    for secret in secrets {
        let text = text.replace("file:/data/items", secret).replace("record_queries.py:64", secret);
        let text = text
            .replace("isnotnull(item", &format!("{secret} ("))
            .replace("\"Scan parquet ", &format!("\"Scan {secret}"));
        folder.write("app", text);
        for format in ["table", "json"] {
            let ran = folder.run(&["--format", format, "--open", "app"], EVERY_COMMAND);
            assert!(ran.code == Some(0) && ran.out.contains("***"), "{secret}: {}", ran.err);
            let all = [ran.out, ran.err, folder.read("plan.svg"), folder.read("page.html")].concat();
            assert!(!all.contains("hunter2"), "{secret}: {:?}", all.lines().find(|line| line.contains("hunter2")));
        }
    }
}

#[test]
fn no_figure_or_text_in_a_plan_can_break_a_command() {
    let (folder, text) = (Folder::new(), text_of("sound").replace("aisle", r"<script>\u001b[2J\ud83d"));
    let number = regex::Regex::new(r#"([:\[]"?)\d+"#).unwrap();
    let mut random = fastrand::Rng::with_seed(28);
    for _ in 0..8 {
        let odd = ["0", "1", "2", "-1", "1e30", "18446744073709551615"];
        let mangle = |found: &regex::Captures| match random.usize(..60 * odd.len()) {
            at if at < odd.len() => format!("{}{}", &found[1], odd[at]),
            _ => found[0].into(),
        };
        let ran =
            folder.write("app", number.replace_all(&text, mangle).as_bytes()).run(&["--open", "app"], EVERY_COMMAND);
        assert!(ran.code == Some(0) && !ran.out.contains('\x1b'), "{}", ran.err);
        assert!(!folder.read("plan.svg").contains("<script") && !folder.read("page.html").contains("<script"));
    }
}

#[test]
fn two_logs_are_compared() {
    let folder = Folder::new();
    let compare = |before: &str, after: &str| {
        folder.objects(&[], &format!(":compare {before:?} {after:?}")).pop().unwrap()["compare"].take()
    };
    let cured = compare("examples/logs/takings.zstd", "examples/logs/takings-cured.zstd");
    let by_aisle = list(&cured["queries"]).iter().find(|query| query["name"] == "by aisle").unwrap();
    assert_eq!([&by_aisle["before"]["rows"], &by_aisle["after"]["rows"]], [20, 20]);
    assert!(["-SortMergeJoin", "+BroadcastHashJoin"].iter().all(|it| list(&by_aisle["plan"]).contains(&json!(it))));

    folder.write("app", with_setting(&text_of("lookup"), "spark.speculation", "true"));
    let same = compare("tests/logs/lookup.zstd", "app");
    assert_eq!(same["settings"], json!([{"name": "spark.speculation", "before": null, "after": "true"}]));
    assert!(list(&same["queries"]).iter().chain(list(&same["stages"])).all(|it| it["changed"] == false));
    folder.fails(&[], ":compare parallelize(1 to 2) \"app\"", &["two RDDs or two logs"]);
    folder.fails(&[], ":compare \"app\" \"tests/logs\"", &["a folder of logs"]);
}

#[test]
fn a_folder_of_logs_is_listed() {
    let listed = Folder::new().objects(&[], ":open \"tests/logs\"").pop().unwrap();
    let paths =
        |name: &str| Vec::from_iter(list(&listed["logs"]).iter().filter(|it| it["name"] == name).map(|it| &it["path"]));
    assert_eq!(paths("driver"), ["tests/logs/download/driver.zip", "tests/logs/eventlog_v2_driver"]);
    assert_eq!(paths("lookup"), ["tests/logs/lookup.zstd"]);
    assert!(list(&listed["logs"]).iter().all(|log| log["sparkVersion"] == "4.3.0"));
}

#[test]
fn a_log_that_databricks_rolled_is_read_in_order() {
    let (folder, text) = (Folder::new(), text_of("sound"));
    let lines: Vec<&str> = text.lines().collect();
    let names = ["eventlog-2026-01-31--23-00.gz", "eventlog-2026-02-01--00-00.gz", "eventlog"];
    for (name, part) in names.iter().zip(lines.chunks(lines.len() / 3 + 1)) {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, part.join("\n").as_bytes()).unwrap();
        folder.write(&format!("rolled/{name}"), encoder.finish().unwrap());
    }
    folder.write("rolled/pricing.json", "{}");
    let ran = folder.run(&["--format", "json", "--open", "rolled"], ":jobs");
    assert_eq!((&ran.objects()[1]["jobs"], ran.err.as_str()), (&ask_of(&text, ":jobs"), ""));
    let parts = names.map(|name| format!("rolled/{name}"));
    for part in parts.iter().map(String::as_str).chain(["tests/logs/eventlog_v2_waves/events_1_waves.zstd"]) {
        assert!(folder.run(&["--open", part], "").err.contains("only one part"), "{part}");
    }
}

#[test]
fn a_task_may_take_half_a_core() {
    // Its 32 tasks slept for half a second each.
    let predicted = ask_of(&text_of("halves"), ":predict 1 4 16");
    for (size, seconds) in list(&predicted).iter().zip([8.0, 2.0, 0.5]) {
        assert!((1.0..1.5).contains(&(size["seconds"].as_f64().unwrap() / seconds)), "{size}");
    }
}

#[test]
fn what_needs_a_log_or_a_query_says_so() {
    let folder = Folder::new();
    for command in [":queries", ":plan", ":executors"] {
        folder.fails(&[], command, &["none is open"]);
    }
    folder.fails(&["--open", "tests/logs/twice.zstd"], ":plan", &["no SQL or DataFrame queries"]);
    folder.fails(&["--open", "tests/logs/sound.zstd"], ":plan 999", &["no such query"]);
}
