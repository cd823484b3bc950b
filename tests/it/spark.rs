//! The same programs on both engines. These need Spark and Java, so `.ci/spark` runs them.

use crate::parquet_files;
use crate::support::{Folder, Ran, eventually, files, finish};
use parquet::data_type::Int64Type;
use regex::Regex;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// So that the driver's classes are compiled once for all tests.
pub fn shared_cache() -> String {
    format!("{}/cache", env!("CARGO_TARGET_TMPDIR"))
}

pub fn on_spark(folder: &Folder, master: &str, args: &[&str]) -> std::process::Command {
    // A cluster may have the last two as its defaults, and they must change nothing.
    let settings = [
        "spark.ui.enabled=false",
        "spark.log.level=WARN",
        "spark.hadoop.mapreduce.output.fileoutputformat.compress=true",
        "spark.default.parallelism=7",
    ];
    let settings = settings.map(|setting| ["--conf", setting]).concat();
    let mut command = folder.command(&[&["--spark", master], &settings[..], args].concat());
    command.env("XDG_CACHE_HOME", shared_cache()).env("SPARK_LOCAL_IP", "127.0.0.1");
    command
}

/// One application takes all of the cluster's cores, so tests take turns.
pub struct Cluster {
    pub master: String,
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    pub fn take() -> Cluster {
        static TURN: Mutex<()> = Mutex::new(());
        let master = std::env::var("SPARK_MASTER").expect("SPARK_MASTER names a running cluster");
        Cluster { master, _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }
}

/// A stage graph, whatever order siblings are numbered in. Spark's own order varies.
fn shape(stages: &Value) -> Value {
    let mut names: BTreeMap<String, u64> = BTreeMap::new();
    let mut described = Vec::new();
    for stage in stages.as_array().unwrap() {
        let mut parents: Vec<u64> =
            stage["parents"].as_array().unwrap().iter().map(|id| names[&id.to_string()]).collect();
        parents.sort();
        let own = ["kind", "partitions", "tasks", "shuffleRecords"].map(|field| &stage[field]);
        described.push(json!([own, parents]).to_string());
        let name = std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), described.last());
        names.insert(stage["id"].to_string(), name);
    }
    described.sort();
    json!(described)
}

/// Doubles to ten figures, as sums may be taken in any order; and lists sorted, if their order is open.
fn settled(value: &Value, is_order_open: bool) -> Value {
    match value {
        Value::Number(x) if x.is_f64() => json!({"double": format!("{:.9e}", x.as_f64().unwrap())}),
        Value::String(text) if text.contains("RDD[") => json!(lineage(text)),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name, settled(field, is_order_open))).collect(),
        Value::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(|item| settled(item, is_order_open)).collect();
            if is_order_open {
                items.sort_by_key(Value::to_string);
            }
            json!(items)
        }
        other => other.clone(),
    }
}

/// A `toDebugString` without ids or sizes.
fn lineage(text: &str) -> String {
    Regex::new(r"\[\d+\]|; MemorySize.*").unwrap().replace_all(text, "").into()
}

/// What the engines must agree on in one object of `--format json`.
fn essence(object: &Value, is_order_open: bool) -> Value {
    if let Some(sizes) = object["sizes"].as_array() {
        let mut rows = object["value"].as_array().unwrap().iter();
        let partition = |size: &Value| {
            settled(&rows.by_ref().take(size.as_u64().unwrap() as usize).cloned().collect(), is_order_open)
        };
        json!([object["job"], shape(&object["stages"]), sizes.iter().map(partition).collect::<Vec<_>>()])
    } else if let Some(jobs) = object["jobs"].as_array() {
        jobs.iter().map(|job| json!([job["id"], job["action"], job["line"], shape(&job["stages"])])).collect()
    } else if object["rdd"].is_object() {
        json!([object["rdd"]["type"], object["rdd"]["partitions"]])
    } else {
        settled(object, is_order_open)
    }
}

/// That is Spark 3.5's, and it hashes tuples and Options otherwise, so that their rows are in other partitions.
fn has_scala_2_12() -> bool {
    let jars = format!("{}/jars/scala-library-*", std::env::var("SPARK_HOME").unwrap());
    files(&jars)[0].to_string_lossy().contains("scala-library-2.12")
}

fn has_compound_keys(name: &str, text: &str) -> bool {
    let of_a_graph = Regex::new(r"distinct|intersection|subtract\(|List\(\(\(").unwrap();
    name.contains("/graphs/") && of_a_graph.is_match(text)
        || ["spark/keys.", "spark/scala.", "spark/types.", "/key-placement."].iter().any(|part| name.contains(part))
}

/// Runs all the programs in one JVM and in one local shell, with `:reset` between them.
fn compare(master: &str, cores: &str, programs: &[(String, String)], set_up: impl Fn(&Folder)) {
    let local_only = Regex::new(r"(?m)^\s*:(lineage|stages|tasks|partitions|describe|why|follow|trace|storage|lose|corrupt|kill|fail|dag|timeline|shuffle|plot|advise|compare)\b.*").unwrap();
    let script: String =
        programs.iter().map(|(_, text)| format!("{}\n:reset\n", local_only.replace_all(text, ""))).collect();
    let outputs = |is_local: bool| {
        let (folder, args) = (Folder::new(), ["--cores", cores, "--format", "json", "all.rddsh"]);
        set_up(folder.write("all.rddsh", &script));
        let ran = finish(if is_local { folder.command(&args) } else { on_spark(&folder, master, &args) }, "piped\n");
        assert_eq!(
            ran.code,
            Some(0),
            "{}{}",
            ran.err,
            kept_log(&ran).lines().filter(|line| !line.contains(" INFO ")).take(60).collect::<Vec<_>>().join("\n")
        );
        ran.objects().split(|object| object["reset"] == true).map(<[Value]>::to_vec).collect::<Vec<_>>()
    };
    let (local, spark) = (outputs(true), outputs(false));
    assert!(local.len() >= programs.len() && local.len() == spark.len());
    // After these, Spark leaves the order of a partition's rows open.
    let hashes = Regex::new(r"(?i)(reduce|fold|aggregate|combine|group|subtract|count)By|join|cogroup|distinct\(|intersection|subtract|partitionBy|repartition\(").unwrap();
    let mut differences = Vec::new();
    for ((name, text), (local, spark)) in programs.iter().zip(local.iter().zip(&spark)) {
        let [local, spark] = [local, spark]
            .map(|objects| objects.iter().map(|object| essence(object, hashes.is_match(text))).collect::<Vec<_>>());
        assert!(!local.is_empty() || local_only.is_match(text), "{name} shows nothing");
        if has_scala_2_12() && has_compound_keys(name, text) {
            assert_eq!(local.len(), spark.len(), "{name}");
            continue;
        }
        for at in (0..local.len().max(spark.len())).filter(|at| local.get(*at) != spark.get(*at)) {
            differences.push(format!(
                "{name}, output {at}:\n  local: {}\n  Spark: {}",
                json!(local.get(at)),
                json!(spark.get(at))
            ));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn scripts(pattern: &str) -> Vec<(String, String)> {
    files(pattern).iter().map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

fn kept_log(ran: &Ran) -> String {
    let path = Regex::new(r"/\S+\.log").unwrap().find(&ran.err).map(|found| PathBuf::from(found.as_str()));
    path.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default()
}

#[test]
#[ignore = "needs Spark"]
fn examples_and_edge_cases_agree() {
    let mut programs = [scripts("examples/*.rddsh"), scripts("tests/spark/*.rddsh")].concat();
    // One of them ends in `:quit`.
    programs.sort_by_key(|(_, text)| text.contains(":quit"));
    compare("local[2]", "2", &programs, |_| {});
}

#[test]
#[ignore = "needs Spark"]
fn the_references_examples_agree() {
    let page = std::fs::read_to_string("docs/reference.md").unwrap();
    let examples: Vec<&str> = Regex::new(r"(?m) `([^`]+)` gives `.*`\.$")
        .unwrap()
        .captures_iter(&page)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    assert_eq!(examples.len(), page.matches("` gives `").count());
    // `rdd(id)`, `sources` and the figures of a job are refused, and `delta` needs a package, as other tests show.
    let is_portable = |example: &&&str| {
        ["rdd(0)", ".sources(", "jobStats(", "lastJobStats(", "delta("].iter().all(|part| !example.contains(part))
    };
    let portable = examples.iter().filter(is_portable).enumerate();
    let programs: Vec<_> =
        portable.map(|(n, example)| (example.to_string(), example.replace("\"out", &format!("\"out{n}")))).collect();
    // Those that need no fresh application share one.
    let (alone, shared): (Vec<_>, Vec<_>) = programs
        .into_iter()
        .partition(|(text, _)| [".id", "toDebugString", ".toString.take"].iter().any(|part| text.contains(part)));
    let (with_rdds, plain): (Vec<_>, Vec<_>) =
        shared.into_iter().map(|(_, text)| text).partition(|text| text.contains("parallelize"));
    // What touches no RDD is not sent to Spark, unless it stands beside something that does.
    let (statements, expressions): (Vec<_>, Vec<_>) =
        plain.into_iter().partition(|text| text.contains(';') || text.contains(".exit"));
    let sent = expressions.chunks(20).map(|some| format!("(sc.defaultParallelism, ({}))", some.join("), (")));
    let plain: Vec<String> = sent.chain(statements).collect();
    let together = [("functions".to_string(), plain.join("\n")), ("operators".to_string(), with_rdds.join("\n"))];
    compare("local[2]", "2", &[&alone[..], &together].concat(), |_| {});
}

#[test]
#[ignore = "needs Spark"]
fn the_conformance_programs_agree() {
    compare_recorded(&["first", "api"]);
}

#[test]
#[ignore = "needs Spark"]
fn other_peoples_files_agree() {
    let script = r#"
        csv("spark.csv").collect
        csv("songs.tsv").collect
        csv("songs.tsv", quote = "").collect
        csv("from-r.csv").collect
        json("mixed.json").collect
        textFile("lines.zst").collect
        parquet("nanos.parquet").map(_.toString).collect
        parquet("clock.parquet").collect
        parquet("unsigned.parquet").map(_.toString).collect
        csv("exact.csv").map(_.toString).collect
        json("exact.json").map(_.toString).collect
        csv("exact.csv").saveAsCsv("again.csv")
        textFile("again.csv").collect
        textFile("empty.txt").getNumPartitions
        parallelize(List(Some("a"), None, Some(""))).saveAsCsv("one.csv")
        csv("one.csv").collect"#;
    compare("local[2]", "2", &[("files".into(), script.into())], |folder| {
        let nanos = parquet_files::file::<Int64Type>("int64 x (TIMESTAMP(NANOS, true))", &[1_500, -1_500], &[]);
        let clock = parquet_files::file::<Int64Type>("int64 x (TIME(MICROS, false))", &[250_000, 86_400_000_000], &[]);
        let unsigned = parquet_files::file::<Int64Type>("int64 x (INTEGER(64, false))", &[-1, 1], &[]);
        folder
            .write("clock.parquet", clock)
            .write("unsigned.parquet", unsigned)
            .write("exact.csv", "x,at\n1234567890123456789.10,2026-03-04 10:30:00.000000001\n0.50,2026-03-04 10:30\n")
            .write("exact.json", r#"{"x": 1234567890123456789.10, "at": "2026-03-04T10:30:00.000000001Z", "y": 0.50}"#)
            .write("spark.csv", "n, note\n1, \"say \\\"hi\\\",\ntwice\" \n2, plain\n")
            .write("songs.tsv", "n\ttitle\n1\t\"Fog\" at dawn\n2\t\"Ebb\"\n")
            .write("from-r.csv", "\"beam\",\"crew\"\n\"Tern\",3.5,1\n\"Skua\",3,2\n")
            .write("mixed.json", "{\"x\":\"a\"}\n{\"x\":1}\n{\"x\":[\"b\"]}\n")
            .write("lines.zst", zstd::encode_all(&b"rope\nice\n"[..], 3).unwrap())
            .write("nanos.parquet", nanos)
            .write("empty.txt", "");
    });
}

#[test]
#[ignore = "needs Spark"]
fn the_conformance_graphs_agree() {
    compare_recorded(&["graphs"]);
}

#[test]
#[ignore = "needs Spark"]
fn plans_of_the_conformance_graphs_are_what_spark_then_does() {
    let (folder, submit) = (Folder::new(), Regex::new(r"(?m)^(\s*):submit (.+)$").unwrap());
    std::os::unix::fs::symlink(Path::new("../shared/conformance/data").canonicalize().unwrap(), folder.path("data"))
        .unwrap();
    let planned = |(_, text): &(String, String)| {
        format!("{}\n:reset\n", submit.replace_all(text, "${1}planned = $2\n:stages planned\n:submit planned"))
    };
    let script: String = scripts("../shared/conformance/cases/graphs/*.rddsh").iter().map(planned).collect();
    let ran = finish(on_spark(&folder, "local[2]", &["--cores", "4", "--format", "json"]), &script);
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    let objects = ran.objects();
    let jobs: Vec<&[Value]> = objects.windows(2).filter(|pair| pair[1]["sizes"].is_array()).collect();
    assert!(jobs.len() >= submit.find_iter(&script).count());
    // Spark numbers sibling stages in any order, so a stage is known by its RDDs.
    let stages = |job: &Value| {
        let stages = job["stages"].as_array().unwrap();
        let rdds_of = |id: &Value| stages.iter().find(|stage| stage["id"] == *id).unwrap()["rdds"].to_string();
        let describe = |stage: &Value| {
            let parents: BTreeSet<String> = stage["parents"].as_array().unwrap().iter().map(rdds_of).collect();
            let own = ["kind", "rdds", "partitions", "tasks", "reason"].map(|field| &stage[field]);
            json!([own, parents]).to_string()
        };
        (stages.last().map(|last| last["id"].clone()), stages.iter().map(describe).collect::<BTreeSet<_>>())
    };
    for pair in jobs {
        assert_eq!(stages(&pair[0]), stages(&pair[1]));
    }
}

#[test]
#[ignore = "needs Spark"]
fn the_conformance_table_tasks_agree() {
    compare_reported(&["tables"], "2");
}

#[test]
#[ignore = "needs Spark"]
fn the_conformance_scala_agrees() {
    let mut programs = scripts("../shared/conformance/reported/scala/*.rddsh");
    // That one prints how long it took.
    programs.retain(|(name, _)| !name.ends_with("timing-a-job.rddsh"));
    compare("local[4]", "4", &programs, |_| {});
}

#[test]
#[ignore = "needs Spark"]
fn the_conformance_values_agree() {
    compare_reported(&["meanings", "kinds", "defaults", "daily"], "4");
}

/// A case that is meant to stop with an error would end the application, so it is left out.
fn compare_reported(kinds: &[&str], cores: &str) {
    let folder = Path::new("../shared/conformance").canonicalize().expect("the recorded cases lie beside the checkout");
    let link_data = |here: &Folder| std::os::unix::fs::symlink(folder.join("data"), here.path("data")).unwrap();
    let trial = Folder::new();
    link_data(&trial);
    let mut programs: Vec<_> =
        kinds.iter().flat_map(|kind| scripts(&format!("{}/reported/{kind}/*.rddsh", folder.display()))).collect();
    programs.retain(|(_, text)| !text.contains("\n//?") || trial.run(&[], text).code == Some(0));
    compare(&format!("local[{cores}]"), cores, &programs, link_data);
}

fn compare_recorded(kinds: &[&str]) {
    let folder = Path::new("../shared/conformance").canonicalize().expect("the recorded cases lie beside the checkout");
    let programs: Vec<_> =
        kinds.iter().flat_map(|kind| scripts(&format!("{}/cases/{kind}/*.rddsh", folder.display()))).collect();
    compare("local[4]", "4", &programs, |here| {
        std::os::unix::fs::symlink(folder.join("data"), here.path("data")).unwrap()
    });
}

#[test]
#[ignore = "needs Spark"]
fn a_cluster_gives_the_same_rows_and_stages() {
    let join = r#"
        orders = csv("examples/data/orders.csv").map(order => (order.boat, order.price))
        boats = csv("boats.csv").map(boat => (boat.name, boat.town))
        joined = orders.join(boats).map((boat, (price, town)) => (boat = boat, price = price, town = town))
        joined.saveAsCsv("joined")
        :submit joined
        csv("joined", minPartitions = 1).collect()
        joined.map(_.town).distinct(1).coalesce(1).glom.map(_.sorted).foreach(println)"#;
    let [words, ranks] = ["wordcount", "pagerank"].map(|name| scripts(&format!("examples/{name}.rddsh")).remove(0).1);
    let all = format!("{words}\n:submit counts\n{join}\n{ranks}\n:submit ranks\n:jobs");
    compare(&Cluster::take().master, "2", &[("the cluster's script".into(), all)], |folder| {
        folder.write("boats.csv", "name,town\nPetrel,Northwick\nCurlew,Northwick\nSkua,Eastness\n");
    });
}

#[test]
#[ignore = "needs Spark"]
fn a_failed_task_is_shown_on_its_line() {
    let folder = Folder::new();
    folder.write("a.rddsh", "big = args(0).toInt\n:stages parallelize(1 to 2)\n:trace\nparallelize(1 to 2, 2)\n  |> map(n => n * big)\n  |> count()");
    let run = |master: &str, argument: &str| finish(on_spark(&folder, master, &["a.rddsh", argument]), "");
    let failed = run(&Cluster::take().master, &i64::MAX.to_string());
    assert_eq!((failed.code, failed.err.matches("Warning").count()), (Some(1), 1), "{}", failed.err);
    assert!(
        ["integer overflow", "a.rddsh:5:15", "failed 4 times"].iter().all(|part| failed.err.contains(part)),
        "{}",
        failed.err
    );
    assert!(kept_log(&failed).contains("java.lang.ArithmeticException"));

    let unknown = run("nonsense", "1");
    assert!(unknown.code == Some(1) && unknown.err.contains("Spark could not start on nonsense"), "{}", unknown.err);
}

#[test]
#[ignore = "needs Spark"]
fn delta_names_the_package_that_spark_lacks() {
    let ran = finish(on_spark(&Folder::new(), "local[1]", &["-e", "delta(\"examples/stock\", version = 1).count"]), "");
    assert!(ran.code == Some(1) && ran.err.contains("lacks the package io.delta:delta-spark"), "{}", ran.err);
}

#[test]
#[ignore = "needs Spark"]
fn ctrl_c_ends_the_application() {
    let folder = Folder::new();
    folder.write(
        "long.rddsh",
        "parallelize(1 to 2).saveAsTextFile(\"begun.txt\")\nrange(0, 1000000000000000).map(_ % 2).sum()",
    );
    let mark = format!("spark.rddsh.test={}", folder.path("").display());
    let mut shell = on_spark(&folder, "local[1]", &["--conf", &mark, "long.rddsh"]).spawn().unwrap();
    assert!((0..10).any(|_| eventually(|| folder.path("begun.txt").exists())));
    let is_running = || {
        std::process::Command::new("pgrep")
            .args(["-f", &format!("SparkSubmit.*{mark}")])
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(is_running());
    rustix::process::kill_process(rustix::process::Pid::from_child(&shell), rustix::process::Signal::INT).unwrap();
    assert!(shell.wait().unwrap().code() == Some(130) && !is_running());
}

#[test]
#[ignore = "needs Spark"]
fn exported_programs_compile_and_run_by_themselves() {
    let (folder, home) = (Folder::new(), PathBuf::from(std::env::var("SPARK_HOME").unwrap()));
    let all: String = [scripts("examples/*.rddsh"), scripts("tests/spark/*.rddsh")]
        .concat()
        .iter()
        .map(|(_, text)| format!("{text}\n:reset\n"))
        .collect();
    folder.write("all.rddsh", all);
    let all = folder.run(&["--export", "--helpers", "helpers.scala", "all.rddsh"], "").out;
    folder.write("all.scala", format!("package all\n{all}"));
    folder.write("helpers.scala", format!("package all\n{}", folder.read("helpers.scala")));
    folder.write(
        "words.scala",
        format!("package words\n{}", folder.run(&["--export", "examples/wordcount.rddsh"], "").out),
    );
    let late = r#"
        parallelize(List((z = "001", n = 1)), 1).saveAsParquet("zs", partitionBy = List("z"))
        println(parquet("zs").first, parquet("zs", types = (z = "Int")).first)
        println(parquet("late.parquet", types = (price = "Long")).first)
        println(parquet("late.parquet", types = (prise = "Long")).first)"#;
    folder.write("late.rddsh", late);
    folder.write("late.scala", format!("package late\n{}", folder.run(&["--export", "late.rddsh"], "").out));
    folder.values(&[], "parallelize(List((id = 1, price = 7))).saveAsParquet(\"late.parquet\")");
    let attempt = |program: &Path, args: &[&str]| {
        let mut command = std::process::Command::new(program);
        command.args(args).current_dir(folder.path("")).env("SPARK_LOCAL_IP", "127.0.0.1").output().unwrap()
    };
    let run = |program: &Path, args: &[&str]| {
        let output = attempt(program, args);
        assert!(
            output.status.success(),
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let jars = format!("{}/jars/*", home.display());
    run(
        "java".as_ref(),
        &[
            "-XX:TieredStopAtLevel=1",
            "-Xss64m",
            "-cp",
            &jars,
            "scala.tools.nsc.Main",
            "-usejavacp",
            "-d",
            "out.jar",
            "all.scala",
            "helpers.scala",
            "words.scala",
            "late.scala",
        ],
    );
    let submit = home.join("bin/spark-submit");
    let job = |class| ["--master", "local[1]", "--conf", "spark.ui.enabled=false", "--class", class, "out.jar"];
    let late = attempt(&submit, &job("late.LateJob"));
    assert_eq!(String::from_utf8_lossy(&late.stdout), "((n = 1, z = 001),(n = 1, z = 1))\n(price = 7)\n");
    assert!(String::from_utf8_lossy(&late.stderr).contains("has no column prise; its columns are id, price"));
    let printed = run(&submit, &job("words.WordcountJob"));
    let rows = folder.values(&[], ":load examples/wordcount.rddsh\nit.map(_.toString)").pop().unwrap();
    assert_eq!(json!(printed.lines().collect::<Vec<_>>()), rows);
}

#[test]
#[ignore = "needs Spark"]
fn exit_gives_its_code_and_prints_nothing() {
    let script = "println(1)\nx = Try(if (parallelize(1 to 3).count > 2) sys.exit(3) else 0)\nprintln(2)";
    let ran = finish(on_spark(&Folder::new(), "local[1]", &["-e", script]), "");
    assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str()), (Some(3), "1\n", ""));
}
