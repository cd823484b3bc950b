//! The prompt on Spark, driven by keys. These need Spark and Java, so `.ci/spark` runs them.

use crate::spark::{Cluster, on_spark, shared_cache};
use crate::support::{Folder, eventually, finish};
use crate::terminal::Terminal;
use rustix::process::{Pid, Signal, kill_process};

const CTRL_C: &str = "\x03";

fn start(folder: &Folder, master: &str) -> Terminal {
    // The folder's path in a setting tells this test's JVM from others.
    let mark = format!("spark.rddsh.test={}", folder.path("").display());
    let args = ["--spark", master, "--conf", "spark.ui.enabled=false", "--conf", &mark];
    Terminal::start(folder, &args, &[("XDG_CACHE_HOME", &shared_cache()), ("SPARK_LOCAL_IP", "127.0.0.1")]).patiently()
}

fn driver_of(folder: &Folder) -> Option<Pid> {
    let pattern = format!("SparkSubmit.*spark.rddsh.test={}", folder.path("").display());
    let found = std::process::Command::new("pgrep").args(["-f", &pattern]).output().unwrap();
    Pid::from_raw(String::from_utf8(found.stdout).unwrap().lines().next()?.parse().unwrap())
}

#[test]
#[ignore = "needs Spark"]
fn a_session_on_a_cluster_skips_stages_fails_and_is_interrupted() {
    let (folder, cluster) = (Folder::new(), Cluster::take());
    let shell = start(&folder, &cluster.master);
    shell.expect_last(&format!("{} rddsh>", cluster.master));
    shell.enter("seen = longAccumulator(\"seen\")");
    shell.enter("pairs = parallelize(1 to 8, 2).map(n => { seen.add(1); (n % 2, n) }).cache()");
    shell.enter("sums = pairs.reduceByKey(_ + _)").expect("2 partitions · adds 1 shuffle");
    shell.enter(":stages").expect("`pairs` has no");
    shell.enter("(sums.values.sum, pairs.count, seen.value)").expect("(36.0,8,8)");
    shell.enter(":stages sums").expect("skipped: job 0 wrote");
    shell.enter(":submit sums").enter(":lineage sums").expect("2/2");
    assert_eq!(shell.screen().matches("skipped: job 0 wrote").count(), 2);

    shell.enter("kept = 1").enter("for (n <- 1 to 2) { kept = 2; sums.map(_._2 / (n - 1)).count }");
    shell.expect("division of an Int by zero").expect("prompt:10:").enter("kept + 40").expect("\n41\n");

    shell.press("range(0, 1000000000000000).count\r").expect("0/2 tasks").press(CTRL_C).expect_last("rddsh>");
    shell.enter("(pairs.count, seen.value)").expect("(8,8)").enter(":jobs 2").expect("cancelled");
    assert!(driver_of(&folder).is_some());
    shell.leave();
    assert_eq!(driver_of(&folder), None);
}

/// It leaves the cluster a worker short, so `.ci/spark` runs it last and by itself.
#[test]
#[ignore = "needs Spark"]
fn a_killed_worker_loses_no_rows() {
    let (folder, cluster) = (Folder::new(), Cluster::take());
    let worker = Pid::from_raw(std::env::var("SPARK_WORKER_PID").unwrap().parse().unwrap()).unwrap();
    let shell = start(&folder, &cluster.master);
    shell.enter("slow = parallelize(1 to 40, 40).map(n => { Thread.sleep(500); (n % 4, n) }).reduceByKey(_ + _, 2)");
    shell.press("slow.values.sum\r").expect("20/40 tasks");
    kill_process(worker, Signal::KILL).unwrap();
    shell.expect("was lost").expect("820.0").enter(":tasks 0").expect("failed");
    shell.leave();
}

#[test]
#[ignore = "needs Spark"]
fn a_dead_driver_is_replaced_and_none_outlives_rddsh() {
    let folder = Folder::new();
    let shell = start(&folder, "local[2]");
    shell.enter("rows = parallelize(1 to 1000, 2).sample(false, 0.5)").enter("rows.cache()").enter("size = rows.count");
    shell.enter("both = { rows.saveAsTextFile(\"out.txt\"); List(rows.map(_ * 2), rows) }");
    shell.enter("timed = { now = System.currentTimeMillis; rows.map(_ + now) }");
    std::fs::remove_file(folder.path("out.txt")).unwrap();
    kill_process(driver_of(&folder).unwrap(), Signal::KILL).unwrap();
    shell.enter("rows.count").expect("driver has stopped: it was killed").expect(":rebind");
    shell.enter("size > 0").expect("\ntrue\n").enter(":rebind").expect("bound in a new driver");
    shell.expect("`timed` could not be bound again");
    shell.enter("(both(0).count == size, both(0).sum == 2 * rows.sum, rows.getStorageLevel.useMemory)");
    shell.expect("(true,true,true)");
    assert!(!folder.path("out.txt").exists());
    kill_process(driver_of(&folder).unwrap(), Signal::KILL).unwrap();
    shell.enter(":reset").enter("parallelize(1 to 77).count").expect("\n77\n");
    // It is killed, and gets no chance to tidy up.
    drop(shell);
    assert!(eventually(|| driver_of(&folder).is_none()));
}

#[test]
#[ignore = "needs Spark"]
fn the_commands_show_what_they_show_locally() {
    let script = r#"
        orders = csv("examples/data/orders.csv", minPartitions = 2)
        prices = orders.map(order => (order.boat, order.price)).groupByKey(3)
        totals = prices.mapValues(_.size).cache()
        :describe orders.map(order => (boat = order.boat, product = order.product))
        :partitions orders.map(order => (order.boat, 1)).coalesce(1)
        :advise totals
        parallelize(List((z = "01", n = 1), (z = "02", n = 2)), 1).saveAsCsv("saved", partitionBy = List("z"))
        csv("saved").collect"#;
    let local = Folder::new().objects(&[], script);
    let folder = Folder::new();
    let more = ":submit totals\n:storage\n:tasks\n:timeline\n:predict\n:dag totals\n:report page.html\n:save again.rddsh\n:trace";
    let ran = finish(on_spark(&folder, "local[2]", &["--format", "json"]), &format!("{script}\n{more}"));
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    let spark = ran.objects();
    assert_eq!(spark[0], local[0]);
    for field in ["sizes", "samples", "heaviestKeys"] {
        assert_eq!(spark[1]["partitions"][field], local[1]["partitions"][field]);
    }
    assert_eq!(spark[2]["advise"][0]["rewritten"], local[2]["advise"][0]["rewritten"]);
    assert_eq!(spark[2]["advise"][0]["rule"], "group-then-aggregate");
    assert_eq!(spark[3], local[3]);
    let kinds: Vec<_> = spark[5]["storage"].as_array().unwrap().iter().map(|held| &held["kind"]).collect();
    assert_eq!(kinds, ["cache", "shuffle"]);
    assert!(folder.read("page.html").contains("<svg") && folder.read("again.rddsh").contains("totals = "));
    assert_eq!(ran.err.trim(), "Warning: :trace needs the local engine, so it is skipped on Spark");
}

#[test]
#[ignore = "needs Spark"]
fn commands_work_after_actions_that_make_rdds_of_their_own() {
    let actions = [
        "x.sum",
        "x.countByValue()",
        "x.top(2)",
        "x.treeAggregate(0)(_ + _, _ + _)",
        "x.sortBy(n => -n).zipWithIndex().first",
        "x.map(n => (n = n)).saveAsParquet(\"p\"); parquet(\"p\").count",
        "x.map((_, 1)).reduceByKey(_ + _).lookup(3)",
        "y = x.filter(_ > 2); y.checkpoint(); y.stats()",
    ];
    let commands =
        ":jobs\n:tasks\n:timeline\n:advise\n:advise x\n:predict\n:storage\n:lineage\n:stages\n:dag\n:report r.html";
    let mut script = "setCheckpointDir(\"kept\"); x = parallelize(1 to 9, 9).map(_ * 2)\n".to_string();
    script.extend(actions.map(|action| format!("{action}\n{commands}\n")));
    script += "for (job <- 0 to 8) {\n:stages job\n:dag job\n:advise job\n:timeline job\n}";
    let ran = finish(on_spark(&Folder::new(), "local[2]", &["--format", "json"]), &script);
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    assert!(ran.out.contains(r#"{"kind":"checkpoint","#));
    assert_eq!(ran.objects().iter().filter(|object| object.get("report").is_some()).count(), actions.len());
}

#[test]
#[ignore = "needs Spark"]
fn a_changed_file_and_common_mistakes_are_named() {
    let folder = Folder::new();
    folder.write("u.csv", "a,b\n1,x\n2,y\n");
    let shell = start(&folder, "local[2]");
    shell.enter("(rows, lines, kept) = (csv(\"u.csv\"), textFile(\"u.csv\"), textFile(\"u.csv\").cache())");
    shell.enter("(rows.count, lines.count, kept.count)").expect("(2,3,3)");
    folder.write("u.csv", format!("a,b\n{}", "3,z\n".repeat(100)));
    shell.enter("rows.count").enter("lines.count").enter("(kept.count, csv(\"u.csv\").count)").expect("(3,100)");
    assert_eq!(shell.screen().matches("read it again").count(), 2, "{}", shell.screen());
    let mistakes = [
        ("kept.map(_ => \"1.5\".toInt).sum", "\"1.5\" is not an Int"),
        ("kept.map(_.split(\",\")(2)).first", "index 2 is outside"),
        ("kept.map(line => Map(\"k\" -> 1)(line)).first", "the map has no key a,b"),
        ("kept.filter(_.isEmpty).first", "this RDD is empty"),
    ];
    for (line, message) in mistakes {
        shell.enter(line).expect(message);
    }
    shell.leave();
}

#[test]
#[ignore = "needs Spark"]
fn advice_from_runs_is_what_it_is_locally() {
    let script = r#"
        ports = parallelize(0 to 20000, 2).map(id => (id, id * 2))
        named = ports.join(parallelize(1 to 12000, 4).map(n => (if (n % 4 == 0) n % 7 else 0, n)), 4)
        named.count
        :advise named
        once = parallelize(1 to 100, 2).map(_ * 2).cache()
        once.count
        :advise once
        once.sum
        :advise once
        twice = parallelize(1 to 100, 2).map(_.toString.md5)
        (twice.count, twice.max)
        :advise twice"#;
    let rewrites = |objects: Vec<serde_json::Value>| -> Vec<Vec<String>> {
        let found = objects.iter().filter_map(|object| object["advise"].as_array());
        let rewrite = |advice: &serde_json::Value| Some(format!("{} {}", advice["rule"], advice.get("rewritten")?));
        found.map(|all| all.iter().filter_map(rewrite).collect()).collect()
    };
    let folder = Folder::new();
    let spark = rewrites(finish(on_spark(&folder, "local[2]", &["--format", "json"]), script).objects());
    let rules: Vec<Vec<_>> =
        spark.iter().map(|all| all.iter().filter_map(|it| it.split('"').nth(1)).collect()).collect();
    assert_eq!(rules, [vec!["skewed-key"], vec!["unread-cache"], vec![], vec!["computed-twice"]]);
    assert_eq!(spark, rewrites(folder.objects(&[], script)));
}

#[test]
#[ignore = "needs Spark"]
fn a_file_that_only_spark_can_read_needs_no_types() {
    let folder = Folder::new();
    // Hadoop's table of mounts gives the folder a URL that rddsh itself cannot read.
    let mount = format!("spark.hadoop.fs.viewfs.mounttable.far.link./data=file://{}", folder.path("").display());
    folder.values(&[], "range(0, 200000).map(n => (id = n, code = n.toString.md5)).saveAsParquet(\"big.parquet\")");
    folder
        .write("years/year=2025/a.csv", "town;height\nNorthwick;1,5\n")
        .write("years/year=2026/a.csv", "town;height\nEastness;2,25\n");
    let script = r#"
        csv("viewfs://far/data/years").map(row => (row.year, row.height)).collect
        parquet("viewfs://far/data/big.parquet").map(_.id).max
        parquet("viewfs://far/data/big.parquet", types = (cdoe = "String"))"#;
    let ran = finish(on_spark(&folder, "local[2]", &["--conf", &mount, "--format", "json"]), script);
    assert_eq!(ran.out, "{\"value\":[[2025,1.5],[2026,2.25]]}\n{\"value\":199999}\n", "{}", ran.err);
    assert!(ran.code == Some(1) && ran.err.contains("cdoe"), "{}", ran.err);
}
