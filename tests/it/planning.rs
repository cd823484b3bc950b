//! The planner changes nothing that a user can see: scripts run with it and without it.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

/// Enough rows for key filters, in every format that the planner treats in its own way.
const MAKE_FILES: &str = r#"
rows = parallelize(0 until 12000, 3).map(i => (
  id = i, k = i * 7 % 601, x = i % 97 / 4.0, tag = List("red", "green", "a rather long blue")(i % 3),
  opt = if (i % 11 == 0) None else i % 5, inner = (a = i % 13, b = s"b${i % 4}"), items = List.fill(i % 3)((p = i, q = "q"))))
rows.saveAsParquet("big.d")
rows.saveAsJson("big.jsonl")
parallelize(0 until 300, 2).map(i => (k = i * 5 % 700, name = s"name number $i", size = if (i % 9 == 0) None else i)).saveAsCsv("small.csv")
"#;

const SOURCES: [&str; 3] = ["parquet(\"big.d\")", "parquet(\"big.d\")", "json(\"big.jsonl\", minPartitions = 3)"];

const TESTS: [&str; 10] = [
    "r.id < 5000",
    "9000 <= r.id",
    "r.id == 7001",
    "r.x > 3",
    "List(\"red\", \"green\").contains(r.tag)",
    "r.opt.isDefined",
    "r.opt == 2",
    "r.inner.a != 3 || r.k < 50",
    "r.items.size > 0",
    "{ seen.add(1); r.k % 2 == 0 }",
];

/// From pairs of a key and a row, to the same. They may use `small`.
const STEPS: [&str; 23] = [
    "join(small.reduceByKey((a, b) => a, 4).filter(_._1 % 3 > 0), 4).mapValues(_._1)",
    "partitionBy(3).join(small.groupByKey(2).mapValues(_.size), 2).mapValues(_._1)",
    "union(keyed).union(keyed).union(keyed).groupByKey(4).join(small, 4).flatMapValues(_._1.take(2))",
    "union(keyed).union(keyed).union(keyed).reduceByKey((a, b) => b, 4).join(small, 4).mapValues(_._1)",
    "join(small, N).mapValues(_._1)",
    "join(small, N).filter(_._2._2.size.isDefined).mapValues(_._1)",
    "leftOuterJoin(small, N).filter(p => p._2._2.isDefined || p._1 % 2 == 0).mapValues(_._1)",
    "rightOuterJoin(small, N).flatMapValues(_._1)",
    "fullOuterJoin(small, N).filter(_._2._1.isDefined).mapValues(_._1.get)",
    "subtractByKey(small, N)",
    "groupByKey(N).flatMapValues(_.take(3))",
    "groupByKey(N).mapValues(_.maxBy(_.id))",
    "cogroup(small, N).flatMapValues(g => g._1.filter(_.id % 3 < g._2.size))",
    "partitionBy(N)",
    "repartition(N)",
    "sortBy(_._2.id, false, N)",
    "values.keyBy(_.k).sortByKey(true, N)",
    "mapPartitions(_.filter(_._2.x < 20))",
    "zipWithIndex.filter(_._2 % 4 != 0).keys",
    "reduceByKey((a, b) => if (a.x > b.x) a else b, N)",
    "union(keyed).coalesce(N)",
    "map(p => { seen.add(p._2.id); p })",
    "cache",
];

const ACTIONS: [&str; 10] = [
    "count",
    "map(_._2.x).sum",
    "map(p => (p._1, p._2.tag)).glom.map(_.hashCode).collect",
    "map(_._2.inner.b).countByValue",
    "flatMap(_._2.items.get).map(_.p).sum",
    "filter(_._2.opt.isDefined).keys.sum",
    "aggregateByKey((0, 0.0))((s, r) => (s._1 + 1, s._2 + r.x), (a, b) => (a._1 + b._1, a._2 + b._2)).collect",
    "aggregateByKey(List())((s, r) => (s :+ r.id.get).sorted.takeRight(2), (a, b) => (a ++ b).sorted.takeRight(2)).collect",
    "take(3)",
    "glom.map(_.hashCode).collect",
];

fn pick(from: &[&'static str], random: &mut Rng) -> &'static str {
    from[random.usize(..from.len())]
}

fn random_script(random: &mut Rng) -> String {
    let mut script = String::from("seen = longAccumulator(\"seen\")\nsmall = csv(\"small.csv\").keyBy(_.k)\n");
    script += &format!("rows = {}", pick(&SOURCES, random));
    for _ in 0..random.usize(..3) {
        script += &format!(".filter(r => ({}) && ({}))", pick(&TESTS[..9], random), pick(&TESTS[3..], random));
    }
    script += "\nkeyed = rows.keyBy(_.k)\nr0 = keyed\n";
    if random.bool() {
        script += "r0 = small.join(keyed).mapValues(_._2)\n";
    }
    let steps = random.usize(1..4);
    for step in 1..=steps {
        let operator = pick(&STEPS, random).replace('N', &random.usize(1..5).to_string());
        script += &format!("r{step} = r{}.{operator}\n", step - 1);
    }
    for _ in 0..3 {
        let rdd = if random.bool() { steps } else { random.usize(..=steps) };
        script += &format!("r{rdd}.{}\n", pick(&ACTIONS, random));
        match random.usize(..6) {
            0 => script += &format!(":kill {}\n", random.usize(..2)),
            1 => script += &format!(":fail r{steps} 0\n"),
            _ => {}
        }
    }
    script + "seen.value\n:jobs\n"
}

/// Without times and sizes in bytes, which the planner may change.
fn visible(mut shown: Value) -> Value {
    match &mut shown {
        Value::Object(fields) => {
            fields.retain(|name, _| !matches!(name.as_str(), "millis" | "shuffleBytes" | "set"));
            fields.values_mut().for_each(|field| *field = visible(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = visible(item.take())),
        _ => {}
    }
    shown
}

fn with_files() -> Folder {
    let folder = Folder::new();
    folder.objects(&[], MAKE_FILES);
    folder
}

fn both_ways(folder: &Folder, args: &[&str], script: &str) -> Vec<Value> {
    let [planned, plain] = [true, false].map(|optimize| {
        let shown = folder.objects(args, &format!(":set optimize {optimize}\n{script}"));
        shown.into_iter().map(visible).collect::<Vec<_>>()
    });
    assert!(planned == plain, "{args:?}\n{script}\n{:?}", planned.iter().zip(&plain).find(|(a, b)| a != b));
    planned
}

#[test]
fn random_pipelines_give_the_same_both_ways() {
    let folder = with_files();
    let seeds = std::env::var("PLANNING_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let args: &[&str] = if seed % 3 == 0 { &["--memory", "64K"] } else { &[] };
        both_ways(&folder, args, &random_script(&mut Rng::with_seed(seed)));
    }
}

const JOINED: &str = "big = parquet(\"big.d\").keyBy(_.k)\njoined = big.join(csv(\"small.csv\").keyBy(_.k))\n";

#[test]
fn a_planned_join_stores_far_less_and_counts_the_same() {
    let folder = with_files();
    let stage = |optimize: bool| {
        let shown = folder.objects(&[], &format!(":set optimize {optimize}\n{JOINED}joined.map(_._2._1.x).sum\n:jobs"));
        let stages = shown.last().unwrap()["jobs"][0]["stages"].as_array().unwrap().clone();
        stages.into_iter().find(|stage| stage["shuffleRecords"] == 12000).unwrap()["shuffleBytes"].as_u64().unwrap()
    };
    assert!(stage(true) * 10 < stage(false));
}

#[test]
fn sides_that_are_partitioned_already_give_and_take_key_filters() {
    let script = "totals = range(0, 90000, 1, 3).map(n => (n % 50000, n)).reduceByKey(_ + _, 3)
        few = range(0, 40, 1, 3).map(n => (n * 7, 1)).reduceByKey(_ + _, 3).filter(_._1 > 0)
        joined = totals.join(few)
        :stages joined
        joined.map(_._2._1).reduce(_ + _)
        totals.join(parallelize(List((5, 0))), 3).map(_._2._1).collect
        joined.count
        totals.values.reduce(_ + _)";
    let folder = Folder::new();
    assert!(json!(folder.objects(&[], script)).to_string().contains("keyFilters"));
    let values = folder.values(&[], script);
    let of_few: i64 = (1..40).map(|n| 2 * n * 7 + 50_000).sum();
    assert_eq!(values, [json!(of_few), json!([50_010]), json!(39), json!((0..90_000i64).sum::<i64>())]);
    both_ways(&folder, &[], &(script.replace(":stages joined", "") + "\n:jobs"));
}

#[test]
fn a_merge_that_fails_for_a_key_with_no_partner_still_fails() {
    let script = "quotients = range(0, 100000, 1, 2).map(n => (n % 50000, n - 99999)).reduceByKey(_ / _, 2)
        quotients.join(parallelize(List((5, 0))), 2).count";
    Folder::new().fails(&[], script, &["by zero"]);
}

#[test]
fn the_cogroup_inside_a_join_still_has_every_row() {
    let script = format!("{JOINED}joined.count\nrdd(6).map(_._2._1.size).sum");
    assert_eq!(both_ways(&with_files(), &[], &script).last().unwrap()["value"], 12000.0);
}

#[test]
fn a_shuffle_outlives_the_file_that_a_save_replaces() {
    let script = r#"
        parallelize(1 to 9).map(i => (a = i % 2, b = i)).saveAsCsv("t.csv", overwrite = true)
        groups = csv("t.csv").groupBy(_.a)
        groups.count
        parallelize(List((c = 1))).saveAsCsv("t.csv", overwrite = true)
        groups.flatMap(_._2.map(_.b)).sum"#;
    assert_eq!(Folder::new().value(script), 45.0);
}

#[test]
fn a_bad_cell_in_a_column_that_no_job_uses_is_no_error() {
    let folder = Folder::new();
    folder.write("t.csv", "a,b,c\n1,2,3\n1,5,oops\n");
    let script = "groups = csv(\"t.csv\", types = (c = \"Int\")).groupBy(_.a)\ngroups.count\n";
    assert_eq!(folder.value(&format!("{script}groups.flatMap(_._2.map(_.b)).sum")), 7.0);
    folder.fails(&[], &format!("{script}groups.flatMap(_._2.map(_.c)).sum"), &["oops", "line 3", "read again"]);
}

#[test]
fn a_pushed_filter_fails_where_the_plain_one_does() {
    let folder = with_files();
    // The statistics rule out every row for the second test, but the first one meets a None.
    folder.fails(&[], "parquet(\"big.d\").filter(r => r.opt.get > 1 && r.id < 0).count", &["get of None"]);
    folder.fails(&[], "parquet(\"big.d\").filter(r => 1 / (r.k - 7) > 1 && r.id < 0).count", &["by zero"]);
    let guarded = "parquet(\"big.d\").filter(r => r.k != 7 && 1 / (r.k - 7) == 1).count";
    assert_eq!(both_ways(&folder, &[], guarded).last().unwrap()["value"], 20);
}

#[test]
fn stages_says_what_is_read_and_pushed() {
    let script = "big = parquet(\"big.d\").filter(_.id >= 0).keyBy(_.k)\n\
                  :stages big.union(big).join(csv(\"small.csv\").keyBy(_.k)).map(_._2._1.inner.a)\n\
                  :stages big.join(csv(\"small.csv\").keyBy(_.k)).keys";
    let shown = with_files().objects(&[], script);
    let reads = |report: &Value| {
        let stages = report["stages"].as_array().unwrap().iter();
        stages.filter_map(|stage| stage.get("reads")).find(|reads| reads[0]["rdd"] == 0).unwrap()[0].clone()
    };
    assert_eq!(reads(&shown[0]), json!({"rdd": 0, "columns": ["id", "k", "inner.a"], "filters": ["_.id >= 0"]}));
    assert_eq!(reads(&shown[1])["columns"], json!(["id", "k"]));
}

#[test]
fn idle_cores_help_with_one_large_partition_and_keep_its_order() {
    let folder = Folder::new();
    let lines: String = (0..150_000).map(|i| format!("{i};{}.5\n", i % 1000)).collect();
    folder.write("t", &lines).write("bad", lines.replace("\n140005;", "\nx;").replace("\n149005;", "\ny;"));
    let numbers = ".coalesce(1).map(_.split(\";\")).filter(_(1).toDouble > 2).map(_(0).toInt)";
    let script = format!("textFile(\"t\", 1){numbers}.fold(0)((hash, n) => (hash * 31 + n) % 1000003)");
    both_ways(&folder, &["--cores", "4"], &script);
    folder.fails(&["--cores", "4"], &format!("textFile(\"bad\", 1){numbers}.sum"), &["\"x\" is not an Int"]);
}

#[test]
fn rows_that_are_sieved_out_while_they_are_read_still_count() {
    // The rows at the start have no None, so their keys are sieved by their dictionary's codes.
    let script = r#"range(0, 80000, 1, 2).map(n => (id = n, k = if (n % 7 == 0 && n > 30000) None else n % 601, x = n * 3)).saveAsParquet("big")
      few = range(0, 20).map(k => (k = k))
      joined = parquet("big").filter(_.id > 10).joinOn(few, _.k, _.k).map(_.x.get)
      :stages joined
      :submit joined
      joined.sum"#;
    let folder = Folder::new();
    assert!(folder.run(&["-e", script], "").out.replace('\n', " ").contains("only the keys of those are decoded"));
    let objects = json!(Folder::new().objects(&[], script)).to_string();
    let keyed = || (11..80_000i64).filter(|n| n % 7 != 0 || *n <= 30_000);
    let sum: i64 = keyed().filter(|n| n % 601 < 20).map(|n| n * 3).sum();
    assert!(objects.contains(&format!(r#""value":{sum}.0"#)), "{objects}");
    assert!(objects.contains(&format!(r#""shuffleRecords":{}"#, keyed().count())), "{objects}");
}
