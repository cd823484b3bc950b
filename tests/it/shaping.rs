//! The verbs that reshape tables, each against a naive reference, with room and spilled.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;
use crate::verbs::{Row, SIZES, SUMMARY, by_key, check, random_rows, sum, summary, table, values};

fn seeded(size: i64, keys: i64) -> (Folder, Vec<Row>, String) {
    let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed((size + keys) as u64), size, keys));
    let script = table(&folder, "t", &rows);
    (folder, rows, script)
}

#[test]
fn fields_are_selected_renamed_and_matched_by_name() {
    let (folder, rows, script) = seeded(150, 9);
    let script = script
        + r#"t.select("v", "k", "id").rename("k" -> "v", "v" -> "k")
               .unionByName(t.map(r => (id = r.id + 0.5, o = r.o, k = r.k.map(n => s"n$n")))).collect"#;
    let left = rows.iter().map(|r| json!({"k": r.v.map(|v| v.to_string()), "v": r.k, "id": r.id as f64, "o": null}));
    let right =
        rows.iter().map(|r| json!({"k": r.k.map(|k| format!("n{k}")), "v": null, "id": r.id as f64 + 0.5, "o": r.o}));
    assert_eq!(folder.value(&script).to_string(), json!(left.chain(right).collect::<Vec<_>>()).to_string());
}

#[test]
fn nested_records_and_dates_are_matched_too() {
    let script = r#"a = parallelize(List((at = date(2026, 3, 1), tags = List((x = 1, y = 2)))))
        b = parallelize(List((tags = List((z = 3, x = 4)), at = "2026-03-02T10:00:00Z".toTimestamp)))
        a.unionByName(b).collect"#;
    let expected = json!([
        {"at": "2026-03-01T00:00:00Z", "tags": [{"x": 1, "y": 2, "z": null}]},
        {"at": "2026-03-02T10:00:00Z", "tags": [{"x": 4, "y": null, "z": 3}]},
    ]);
    assert_eq!(Folder::new().value(script), expected);
}

#[test]
fn a_pivot_is_a_filtered_summary_for_each_value() {
    for size in SIZES {
        let (folder, rows, script) = seeded(size, 1 + size / 20);
        let script = script
            + &format!("t.pivot(_.k, _.o, {SUMMARY}).collect\n")
            + "t.pivot(_.k, _.o, g => g.sum(_.v), values = List(7, 99, 2)).collect";
        let found: BTreeSet<i64> = rows.iter().filter_map(|row| row.o).collect();
        let (mut all, mut given) = (Vec::new(), Vec::new());
        for (k, group) in by_key(&rows) {
            let with = |o: i64| group.iter().filter(|row| row.o == Some(o)).copied().collect::<Vec<_>>();
            all.push([json!(k)].into_iter().chain(found.iter().flat_map(|o| summary(&with(*o)))).collect());
            given.push([k].into_iter().chain([7, 99, 2].map(|o| sum(&values(&with(o))))).collect());
        }
        check(&folder, &script, &[all, given]);
    }
}

#[test]
fn a_pivots_fields_have_duckdbs_names() {
    let script = r#"t = parallelize(List((k = 1, c = "k"), (k = 1, c = ""), (k = 1, c = "a b"), (k = 2, c = None)), 1)
        t.pivot(_.k, _.c, g => g.count).collect
        t.pivot(_.k, r => r.k * 0.5, g => (n = g.count)).first"#;
    let counts = json!([{"k": 1, "''": 1, "a b": 1, "k_1": 1}, {"k": 2, "''": 0, "a b": 0, "k_1": 0}]);
    assert_eq!(Folder::new().values(&[], script), [counts, json!({"k": 1, "0.5_n": 3, "1.0_n": 0})]);
}

#[test]
fn every_nan_and_every_zero_is_one_value_of_a_pivot() {
    let script = "t = parallelize(List(0.0 / 0.0, -0.0, 10.5, 0.0, 9.0, 0.0 / 0.0))
        t.pivot(_ => 0, x => x, g => g.count).first.toString
        t.pivot(_ => 0, x => x, g => g.count, values = List(9, 0)).first.toString";
    let expected = ["(key = 0, `0.0` = 2, `9.0` = 1, `10.5` = 1, NaN = 2)", "(key = 0, `9` = 1, `0` = 2)"];
    assert_eq!(Folder::new().values(&[], script), expected);
}

#[test]
fn what_fails_for_no_rows_is_none_in_a_pivot() {
    let script = "range(0, 3, 1, 1).pivot(_ / 2, _ % 2, g => 100 * g.count(_ > 0) / g.count).collect";
    assert_eq!(Folder::new().value(script), json!([{"key": 0, "0": 0, "1": 100}, {"key": 1, "0": 100, "1": null}]));
}

#[test]
fn an_export_finds_a_pivots_fields_and_does_nothing_else() {
    let script = r#"(rows, _) = (range(0, 4).map(n => { println("seen"); n }), 0)
        rows.saveAsTextFile("out")
        rows = rows.map(_ + 7)
        rows.pivot(_ => 0, _ % 9, g => g.count).first.`8`"#;
    let folder = Folder::new();
    let ran = folder.write("job.rddsh", script).run(&["--export", "job.rddsh"], "");
    assert!(ran.out.starts_with("// Exported") && ran.out.contains(r#""0, 1, 7, 8""#), "{}{}", ran.out, ran.err);
    assert!(!folder.path("out").exists());
}

#[test]
fn a_pivot_runs_its_input_once() {
    let script = r#"seen = longAccumulator("seen")
        def counted(rows) = rows.map(n => { seen.add(1); n }).map(n => n).map(n => n).map(n => n).map(n => n)
        { seen.add(100); rows = counted(range(0, 10)); rows.pivot(_ % 2, _ % 3, g => g.count).count }
        seen.value"#;
    assert_eq!(Folder::new().values(&[], script), [json!(2), json!(110)]);
}

#[test]
fn a_thousand_values_go_there_and_back() {
    let script = "wide = range(0, 60000).pivot(_ / 1000, _ % 1000, g => g.sum(n => n))
        wide.unpivot((0 until 1000).map(_.toString)).map(r => r.value - r.key * 1000 - r.name.toInt).countByValue";
    assert_eq!(Folder::new().value(script), json!([[0, 60_000]]));
    Folder::new().fails(&[], "range(0, 1001).pivot(_ => 0, n => n, g => g.count)", &["more than 1000 values"]);
}

#[test]
fn an_unpivot_has_a_row_for_each_cell_that_is_there() {
    for size in SIZES {
        let (folder, rows, script) = seeded(size, 5);
        let cells = |r: &Row| [("v", r.v), ("k", r.k)].map(|(name, cell)| cell.map(|n| json!([r.id, r.o, name, n])));
        let expected = rows.iter().flat_map(cells).flatten().collect();
        check(&folder, &(script + r#"t.unpivot(List("v", "k")).collect"#), &[expected]);
    }
}

#[test]
fn an_as_of_join_takes_the_latest_row() {
    for (seed, (left, right, keys)) in
        [(0, 9, 2), (9, 0, 2), (40, 20, 3), (9000, 60, 2), (5000, 900, 400)].into_iter().enumerate()
    {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed as u64));
        let (left, right) = (random_rows(&mut random, left, keys), random_rows(&mut random, right, keys));
        let script = table(&folder, "a", &left)
            + &table(&folder, "b", &right)
            + r#"a.joinAsOf(b, _.k, _.k, _.v, _.v, how = "left").collect
                 a.joinAsOf(b, _.k, _.k, _.v, _.v).map(r => (r.id, r.id_2)).collect"#;
        let (mut all, mut matched) = (Vec::new(), Vec::new());
        for l in &left {
            let fits = |r: &&Row| r.k.is_some() && r.k == l.k && r.v.is_some() && r.v <= l.v;
            let r = right.iter().filter(fits).max_by_key(|r| (r.v, -r.id));
            all.push(json!([l.id, l.k, l.o, l.v, r.map(|r| r.id), r.and_then(|r| r.o), r.and_then(|r| r.v)]));
            matched.extend(r.map(|r| json!([l.id, r.id])));
        }
        check(&folder, &script, &[all, matched]);
    }
}

#[test]
fn one_key_and_many_ties_take_no_longer() {
    // Row against row, these would take hours.
    let script = "t = range(0, 60000).map(n => (n = n, at = n / 20000))
        t.joinAsOf(t, _ => 0, _ => 0, _.at, _.at).map(_.n_2).reduce(_ + _)
        t.window(_ => 0, _.at, (r, w) => (w.within(1).count, w.within(0).median(_.at), w.within(1).countDistinct(_.at))).max
        t.window(_ => 0, _.n, (r, w) => w.within(30000).min(_.n)).max";
    assert_eq!(Folder::new().values(&[], script), [json!(1_200_000_000), json!([40_000, 2.0, 2]), json!(29_999)]);
}

#[test]
fn every_function_of_a_group_slides_within_a_distance() {
    for (size, keys, step, n, ascending) in [
        (0, 1, 0, 1, true),
        (150, 3, 0, 0, true),
        (900, 9, 0, 3, false),
        (6000, 2, 1, 9, true),
        (6000, 600, 0, 2, true),
    ] {
        let (folder, rows, script) = seeded(size, keys);
        // With a step, the orders rise unevenly over several batches, and none is None.
        let order = |row: &Row| if step == 0 { row.o } else { Some(row.id / 2 + row.o.unwrap_or(0)) };
        let script = script
            + &format!("def all(g) = {}\n", SUMMARY.trim_start_matches("g =>"))
            + &format!(
                "t.window(_.k, r => {}, (r, w) => (id = r.id, next = w.lead(_.id)) ++ all(w.within({n})), {ascending}).collect",
                if step == 0 { "r.o" } else { "r.id / 2 + r.o.getOrElse(0)" }
            );
        let mut expected = Vec::new();
        for mut group in by_key(&rows).into_values() {
            let place = |row: &Row| order(row).unwrap_or(-1_000_000) * if ascending { 1 } else { -1 };
            group.sort_by_key(place);
            for (at, row) in group.iter().enumerate() {
                let start = group.partition_point(|other| place(other) < place(row) - n);
                let end = group.partition_point(|other| place(other) <= place(row));
                let own = vec![json!(row.id), json!(group.get(at + 1).map(|next| next.id))];
                expected.push(json!([own, summary(&group[start..end])].concat()));
            }
        }
        check(&folder, &script, &[expected]);
    }
}

#[test]
fn a_distance_is_in_the_unit_of_its_order() {
    let orders = [
        ("date(2026, 2, 27).plusDays(n)", "2"),
        ("desc(date(2026, 2, 27).plusDays(-n))", "2.5"),
        ("n.toTimestamp(\"ms\")", "0.002"),
        ("BigDecimal(n) * BigDecimal(\"0.1\")", "0.2"),
        ("n * 0.25", "0.5"),
    ];
    let line = |(order, n)| {
        format!(
            "parallelize(List(0, 1, 3, 3, 4, 9)).window(_ => 0, n => {order}, (_, w) => w.within({n}).count).collect\n"
        )
    };
    assert_eq!(Folder::new().values(&[], &orders.map(line).concat()), vec![json!([1, 2, 3, 3, 3, 1]); orders.len()]);
}

/// This way or the other, with None last.
fn directed(a: Option<i64>, b: Option<i64>, ascending: bool) -> Ordering {
    a.is_none().cmp(&b.is_none()).then(if ascending { a.cmp(&b) } else { b.cmp(&a) })
}

#[test]
fn desc_turns_its_part_round_with_none_last() {
    let (folder, rows, script) = seeded(3000, 5);
    let script = script
        + "def key(r) = (desc(r.k), r.o, desc((r.v, r.id)))
           t.sortBy(key).map(_.id).collect
           t.takeOrdered(3000, by = key).map(_.id)
           t.collect.sortBy(key).map(_.id)
           t.keyBy(key).sortByKey().map(_._1._3._2.value).collect
           t.window(_ => 0, key, (r, w) => r.id).collect
           t.sortBy(key, ascending = t.count < 0).map(_.id).collect
           t.top(3000, by = key).map(_.id)
           t.window(_ => 0, key, (r, w) => r.id, ascending = false).collect";
    let sorted = |up: bool| {
        let mut sorted = rows.clone();
        sorted.sort_by(|a, b| {
            let plain = if up { a.o.cmp(&b.o) } else { b.o.cmp(&a.o) };
            directed(a.k, b.k, !up).then(plain).then(directed(a.v, b.v, !up)).then(directed(
                Some(a.id),
                Some(b.id),
                !up,
            ))
        });
        json!(sorted.iter().map(|row| row.id).collect::<Vec<_>>())
    };
    assert!(folder.values(&[], &script) == [vec![sorted(true); 5], vec![sorted(false); 3]].concat());
}

#[test]
fn desc_turns_every_type_round() {
    let rising = [
        r#"List("", "\u0000", "a", "a\u0000", "ab", "b", "\u007f", "é", "éa", "\uffff", "𝄞")"#,
        "List(Long.MinValue, -1, 0, Long.MaxValue)",
        "List(Double.NegativeInfinity, -1.5, -0.0, 0.0, 1e300, 0.0 / 0.0)",
        "List(false, true)",
        "List(BigDecimal(\"-0.5\"), BigDecimal(\"0.25\"))",
        "List(date(1, 1, 1), date(1970, 1, 1), date(9999, 12, 31))",
        "List(-1, 0, 1).map(_.toTimestamp(\"us\"))",
        "List(List(), List(None), List(1), List(1, 2), List(2))",
        "List(None, (a = 1, b = None), (a = 1, b = \"x\"), (a = 2, b = \"\"))",
    ];
    let line = |items| {
        format!("xs = {items}.zipWithIndex\nparallelize(xs).sortBy(desc(_._1)).values.collect == xs.indices.reverse\n")
    };
    assert_eq!(Folder::new().values(&[], &rising.map(line).concat()), vec![json!(true); rising.len()]);
}

fn correlation(rows: &[Row]) -> Option<f64> {
    let pairs: Vec<(f64, f64)> = rows.iter().filter_map(|row| Some((row.o? as f64, row.v? as f64))).collect();
    let mean = |of: &dyn Fn(&(f64, f64)) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
    let (x, y) = (mean(&|p| p.0), mean(&|p| p.1));
    let r = mean(&|p| (p.0 - x) * (p.1 - y)) / (mean(&|p| (p.0 - x).powi(2)) * mean(&|p| (p.1 - y).powi(2))).sqrt();
    (!r.is_nan()).then_some(r + 2.0)
}

#[test]
fn a_group_gives_its_best_row_and_a_correlation() {
    for size in SIZES {
        let (folder, rows, script) = seeded(size, 1 + size / 8);
        let script = script
            + "t.summarize(_.k, g => g.maxBy(_.v)).collect
               t.summarize(_.k, g => (r = g.corr(_.o + 100000, _.v).filter(r => !r.isNaN) + 2)).collect";
        let (mut best, mut correlations) = (Vec::new(), Vec::new());
        for (k, group) in by_key(&rows) {
            let row = group.iter().filter(|row| row.v.is_some()).max_by_key(|row| (row.v, -row.id));
            best.push(json!([row.map(|r| r.id), k, row.and_then(|r| r.o), row.and_then(|r| r.v)]));
            correlations.push(json!([k, correlation(&group)]));
        }
        check(&folder, &script, &[best, correlations]);
    }
}

#[test]
fn weeks_and_digests_are_duckdbs() {
    let script = r#"List(date(2027, 1, 3), date(2024, 12, 30), date(2026, 3, 4)).map(day => (day.isoYear, day.toTimestamp.week))
        (md5("é"), "".sha256)"#;
    let digests =
        json!(["66ddcd97cfdeabb2f6fb8a999b4bc76f", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"]);
    assert_eq!(Folder::new().values(&[], script), [json!([[2026, 53], [2025, 1], [2026, 10]]), digests]);
}

#[test]
fn parsed_json_loses_no_nanoseconds() {
    let parse =
        |ty: &str| format!(r#""{{\"at\": \"2026-03-04T10:00:00.123456789Z\"}}".parseJson(types = (at = "{ty}"))"#);
    assert_eq!(Folder::new().value(&parse("Timestamp(9)")), json!({"at": "2026-03-04T10:00:00.123456789Z"}));
    Folder::new().fails(&[], &parse("Timestamp"), &["more digits than a Timestamp holds", "Timestamp(9)"]);
}

#[test]
fn the_new_words_are_still_names() {
    let script = r#"date = "2026-03-04"; today = date.toDate; desc = List(5); def week(n) = n / 7
        object Keys { val sha256 = 2 }; import Keys._
        r = (select = 1, pivot = sha256, md5 = 3)
        (date.take(4), today == date(2026, 3, 4), desc(0), 15.week, r.select + r.pivot + r.md5)"#;
    assert_eq!(Folder::new().value(script), json!(["2026", true, 5, 2, 6]));
}
