//! Each rule of `:advise`: its fix gives the same rows for less work, and a near miss gets no advice.

use crate::support::Folder;
use serde_json::Value;

const START: &str = "seen = longAccumulator(\"seen\")
big = parallelize(1 to 20000, 4).map(n => { seen.add(1); (n % 500, n) })
small = parallelize(0 until 500, 2).map(n => (n, n * 2))
";

/// What a fix may make less of.
#[derive(Clone, Copy)]
enum Work {
    ShuffledRecords,
    RowsComputed,
    /// The rows of the busiest task of the first stage that ran.
    FirstStage,
    /// The rows of the busiest task of any stage.
    BusiestTask,
    CachedRows,
}

/// Runs a script that binds `out` and `answer`. Gives the answer, the work, and the advice by `rule`.
fn run(script: &str, rule: &str, work: Work) -> (Value, u64, Vec<Value>) {
    let folder = Folder::new();
    let shown = folder.objects(&[], &format!("{script}\n(answer, seen.value)\n:jobs\n:storage\n:advise out"));
    let [.., result, jobs, storage, advice] = &shown[..] else { panic!("{shown:?}") };
    let list = |value: &Value| value.as_array().unwrap().clone();
    let number = |value: &Value| value.as_u64().unwrap();
    let stages: Vec<Value> = list(&jobs["jobs"]).iter().flat_map(|job| list(&job["stages"])).collect();
    let busiest = |stages: &[Value]| {
        let asks: String = stages.iter().map(|stage| format!("\n:tasks {}", stage["id"])).collect();
        let tasks = folder.objects(&[], &format!("{script}{asks}"));
        tasks.iter().flat_map(|shown| list(&shown["tasks"]["tasks"])).map(|task| number(&task["rows"])).max().unwrap()
    };
    let done = match work {
        Work::ShuffledRecords => stages.iter().map(|stage| number(&stage["shuffleRecords"])).sum(),
        Work::RowsComputed => number(&result["value"][1]),
        Work::FirstStage => busiest(&stages[..1]),
        Work::BusiestTask => busiest(&stages),
        Work::CachedRows => list(&storage["storage"])
            .iter()
            .filter(|held| held["kind"] == "cache")
            .map(|held| number(&held["rows"]))
            .sum(),
    };
    (
        result["value"][0].clone(),
        done,
        list(&advice["advise"]).into_iter().filter(|advice| advice["rule"] == rule).collect(),
    )
}

fn check(rule: &str, work: Work, wasteful: &str, near_miss: &str) {
    let whole = |lines: &str| {
        format!("{START}{lines}{}", if lines.contains("answer") { "" } else { "\nanswer = out.collect().sorted" })
    };
    let mut script = whole(wasteful);
    let (answer, before, advice) = run(&script, rule, work);
    let [advice] = &advice[..] else { panic!("{rule} gave {advice:?} for {wasteful}") };
    let mut edits = advice["edits"].as_array().unwrap().clone();
    edits.sort_by_key(|edit| (edit["start"].as_u64(), edit["end"].as_u64()));
    for edit in edits.iter().rev() {
        let [start, end] = ["start", "end"].map(|edge| edit[edge].as_u64().unwrap() as usize);
        script.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    let (fixed_answer, after, again) = run(&script, rule, work);
    assert!(answer == fixed_answer, "another answer from\n{script}");
    assert!(after < before && again.is_empty(), "{before} became {after}, with {again:?}, in\n{script}");
    assert_eq!(run(&whole(near_miss), rule, work).2, Vec::<Value>::new(), "{near_miss}");
}

#[test]
fn a_group_that_is_only_aggregated() {
    for aggregate in ["mapValues(_.sum)", "mapValues(xs => xs.size)", "mapValues(_.min)", "map((k, xs) => (k, xs.max))"]
    {
        let near_miss = "out = big.groupByKey().mapValues(xs => xs.sum - xs.head)";
        check(
            "group-then-aggregate",
            Work::ShuffledRecords,
            &format!("out = big |> groupByKey() |> {aggregate}"),
            near_miss,
        );
    }
}

#[test]
fn a_map_that_drops_a_partitioner() {
    let pipeline = |key: &str| format!("out = big.reduceByKey(_ + _).map((k, v) => ({key}, v * 2)).reduceByKey(_ + _)");
    check("dropped-partitioner", Work::ShuffledRecords, &pipeline("k"), &pipeline("k / 2"));
}

#[test]
fn a_filter_on_the_key_after_a_shuffle() {
    let pipeline = |test: &str| format!("out = big.reduceByKey(_ + _).filter((k, v) => {test})");
    check("late-filter", Work::ShuffledRecords, &pipeline("k < 9"), &pipeline("k < 9 && v > 5"));
}

#[test]
fn an_rdd_that_is_computed_twice() {
    let pipeline = |first: &str| format!("out = big.filter(_._2 > 5)\nanswer = ({first}, out.values.sum)");
    check("computed-twice", Work::RowsComputed, &pipeline("out.count"), &pipeline("small.count"));
}

#[test]
fn a_cache_that_is_never_read() {
    let pipeline = |answer: &str| format!("out = big.filter(_._2 > 5).cache()\nanswer = {answer}");
    check("unread-cache", Work::CachedRows, &pipeline("out.count"), &pipeline("out.count + out.count"));
}

#[test]
fn a_cache_that_was_dropped_or_is_a_loops_last_gets_no_advice() {
    let dropped = "out = big.map(_._2 + 1).cache()\nout.count\nout.unpersist()\nanswer = out.count + out.count";
    let in_a_loop = "out = big\nfor (i <- 1 to 3) { out = out.mapValues(_ + i).cache(); out.count }\nanswer = 1";
    for (script, rule) in [(dropped, "computed-twice"), (in_a_loop, "unread-cache")] {
        let advice = run(&format!("{START}{script}"), rule, Work::CachedRows).2;
        assert!(advice.iter().all(|it| it.get("edits").is_none()), "{advice:?}");
    }
}

#[test]
fn a_sort_that_is_only_taken_from() {
    let pipeline = |answer: &str| format!("out = big.sortBy(_._2, false)\nanswer = {answer}");
    check("sort-for-take", Work::ShuffledRecords, &pipeline("out.take(3)"), &pipeline("(out.take(3), out.collect)"));
}

#[test]
fn a_coalesce_that_starves_its_stage() {
    check(
        "starving-coalesce",
        Work::FirstStage,
        "out = big.mapValues(_ + 1).coalesce(1)",
        "out = big.mapValues(_ + 1).coalesce(2)",
    );
}

#[test]
fn a_join_with_a_small_side() {
    for join in ["big.join(small)", "small.join(big)", "big.leftOuterJoin(small)"] {
        check(
            "small-join-side",
            Work::ShuffledRecords,
            &format!("out = {join}"),
            "out = big.map(_.swap).join(big.map(_.swap))",
        );
    }
}

#[test]
fn a_side_that_is_shuffled_in_every_round() {
    let pipeline = |links: &str| {
        format!(
            "links = {links}\nout = small\nfor (i <- 1 to 3) {{\n  out = links.join(out).mapValues(_._2 % 7).reduceByKey(_ + _)\n}}"
        )
    };
    check(
        "shuffled-each-round",
        Work::ShuffledRecords,
        &pipeline("big.mapValues(_ + 1)"),
        &pipeline("big.partitionBy(4).cache()"),
    );
}

#[test]
fn a_skewed_key() {
    let pipeline = |key: &str| format!("out = big.map((_, n) => ({key}, n)).join(big.map(_.swap), 8)");
    check("skewed-key", Work::BusiestTask, &pipeline("if (n % 10 > 0) 1 else n"), &pipeline("n"));
}

#[test]
fn only_the_uses_that_ran_are_blamed() {
    let script =
        "p = parallelize(1 to 20, 2).map(x => (x % 3, x))\nidle = p.groupByKey()\np.count\np.collect.size\n:advise p";
    let advice = Folder::new().run(&[], script).out;
    assert!(advice.contains("p.count") && advice.contains("p.collect") && !advice.contains("idle"), "{advice}");
}

#[test]
fn only_its_own_shuffles_make_advice_ask_for_a_run() {
    let asks = |rdd: &str| {
        let script = format!("other = parallelize(1 to 4).distinct\n:advise {rdd}");
        Folder::new().run(&[], &script).out.contains("needs a run")
    };
    assert!(asks("other.map(_ + 1)") && !asks("parallelize(1 to 4).map(_ + 1)"));
}

#[test]
fn a_group_of_rows_that_is_only_summarized() {
    check(
        "group-for-summary",
        Work::ShuffledRecords,
        "out = big.groupBy(_._1).mapValues(rows => (rows.size, rows.map(_._2).sum))",
        "out = big.groupBy(_._1).mapValues(rows => rows.map(_._2).sorted.head)",
    );
}

#[test]
fn a_join_on_a_small_table() {
    let pipeline = |rows: usize, how: &str| {
        format!(
            "shops = parallelize(0 until {rows}).map(n => (id = n, rent = n))\n\
             out = big.map((k, n) => (shop = k % 20, n = n)).joinOn(shops, _.shop, _.id{how})\nanswer = out.count"
        )
    };
    for how in ["", ", how = \"left\""] {
        check("small-join-side", Work::ShuffledRecords, &pipeline(16, how), &pipeline(16, ", how = \"full\""));
    }
}

#[test]
fn a_file_is_cached_only_once_most_of_its_columns_are_dropped() {
    let is_advised = |steps: &str| {
        let script = format!("rows = csv(\"examples/data/orders.csv\"){steps}\nrows.count\nrows.count\n:advise rows");
        Folder::new().run(&[], &script).out.contains("not cached")
    };
    assert_eq!(["", ".filter(row => true)", ".map(_.toString)"].map(is_advised), [false, false, true]);
}
