//! Numbers, Options and collections. What is expected was printed by Scala 2.13 or DuckDB.

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

/// Each line of the table is an expression, a tab, and what it prints.
fn check_printed(start: &str, table: &str) {
    let cases: Vec<(&str, &str)> = table.lines().filter_map(|line| line.split_once('\t')).collect();
    let script: String = cases.iter().map(|(text, _)| format!("println({text})\n")).collect();
    let ran = Folder::new().run(&[], &format!("{start}\n{script}"));
    assert_eq!((ran.err.as_str(), ran.out.lines().count()), ("", cases.len()));
    for ((text, expected), printed) in cases.iter().zip(ran.out.lines()) {
        assert_eq!(printed, *expected, "{text}");
    }
}

#[test]
fn expressions_print_what_scala_does() {
    check_printed("", include_str!("../recorded/scala-values.tsv"));
}

#[test]
fn decimals_are_those_of_duckdb() {
    let start = r#"t = parallelize(List("27597.12,0.01", "1.15,0.10", "-2.50,0.00"), 2)
        .map(_.split(",").map(BigDecimal(_).setScale(2))).map(cells => (price = cells(0), cut = cells(1)))"#;
    let table = "t.map(r => r.price * (1 - r.cut)).collect.mkString(\" \")\t27321.1488 1.0350 -2.5000
t.map(r => round(r.price * (1 - r.cut), 2)).collect.mkString(\" \")\t27321.15 1.04 -2.50
t.map(r => round(r.price)).collect.mkString(\" \")\t27597 1 -3
t.map(r => r.price * 0.10).sum\t2759.5770
t.map(r => if (r.cut > 0.05) r.price else 0).collect.mkString(\" \")\t0.00 1.15 0.00
t.filter(_.cut == 0.06 - 0.05).count\t1
t.map(_.price).reduce(_ + _)\t27595.77
t.map(_.price).fold(0.0)(_ + _)\t27595.77
t.map(_.price).collect.foldLeft(0)(_ + _)\t27595.77
t.map(r => max(0, r.price)).min\t0.00
t.map(r => r.price / 2).max\t13798.56
t.summarize(g => (s = g.sum(_.price), lo = g.min(_.price), n = g.countDistinct(_.cut))).first\t(s = 27595.77, lo = -2.50, n = 3)
t.sortBy(_.price, false).map(r => f\"${r.price}%,.1f\").collect.mkString(\" \")\t27,597.1 1.2 -2.5";
    check_printed(start, table);
}

#[test]
fn a_decimal_keeps_38_digits_and_no_more() {
    let wide =
        r#"big = BigDecimal("9999999999999999999999999999999999.99").setScale(2); rows = parallelize(1 to 100, 3)"#;
    let ran = Folder::new().run(&["--format", "json"], &format!("{wide}; rows.map(_ => big).reduce(_ + _)"));
    assert_eq!(ran.out, "{\"value\":999999999999999999999999999999999999.00}\n");
    for overflow in ["rows.map(_ => big * 2).reduce(_ + _)", "rows.map(_ => big * 2).sum", "big * big"] {
        Folder::new().fails(&[], &format!("{wide}; {overflow}"), &["more than 38 digits"]);
    }
}

/// Some keys' totals outgrow 64 bits, and with a tiny budget every state also goes to disk and back.
#[test]
fn folds_of_decimals_are_those_of_whole_cents() {
    let mut random = Rng::with_seed(24);
    let rows: Vec<(usize, i128)> =
        (0..3000).map(|row| (row % 7, i128::from(random.i64(..)) >> if row % 7 < 3 { 40 } else { 0 })).collect();
    let money =
        |cents: i128| format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100);
    let folder = Folder::new();
    folder.write("t.txt", rows.iter().map(|(key, cents)| format!("{key} {}\n", money(*cents))).collect::<String>());
    let script = r#"t = textFile("t.txt").map(_.split(" ")).map(c => (k = c(0).toInt, x = BigDecimal(c(1)).setScale(2)))
        pairs = t.map(r => (r.k, r.x))
        t.summarize(_.k, g => (sum = g.sum(_.x), lo = g.min(_.x))).sortBy(_.k).map(r => s"${r.sum} ${r.lo}").collect
        pairs.reduceByKey(_ + _).join(pairs.reduceByKey(_ min _)).sortByKey().values.map((a, b) => s"$a $b").collect
        pairs.groupByKey().sortByKey().values.map(all => s"${all.sum} ${all.sorted.head}").collect
        t.map(_.x).union(t.map(_.x * 1.0)).distinct.sortBy(identity).map(_.setScale(2).toString).collect"#;
    let of_key = |key| rows.iter().filter(move |row| row.0 == key).map(|row| row.1);
    let totals: Vec<String> =
        (0..7).map(|k| format!("{} {}", money(of_key(k).sum()), money(of_key(k).min().unwrap()))).collect();
    let sorted: Vec<String> =
        std::collections::BTreeSet::from_iter(rows.iter().map(|row| row.1)).into_iter().map(money).collect();
    for flags in [&[][..], &["--memory", "16K"]] {
        assert_eq!(folder.values(flags, script), [json!(totals), json!(totals), json!(totals), json!(sorted)]);
    }
}

#[test]
fn keys_that_widen_still_meet() {
    let start = "ints = parallelize(-9 to 9).map((_, 1)).partitionBy(HashPartitioner(4))
        longs = parallelize(-9L to 9L).map((_, 1)).partitionBy(HashPartitioner(4))
        cents = parallelize(-9 to 9).map(n => (BigDecimal(n).setScale(2), 1)).partitionBy(HashPartitioner(4))
        options = parallelize(-9 to 9).map(n => (Some(n), 1)).partitionBy(HashPartitioner(4))";
    let table = "ints.join(longs).count\t19
ints.union(longs).reduceByKey(_ + _).count\t19
ints.union(longs).partitioner\tNone
ints.join(cents).count\t19
ints.join(options).count\t19
ints.subtractByKey(longs).count\t0
ints.lookup(-3L).size + longs.lookup(-3).size + cents.lookup(-3).size\t3";
    check_printed(start, table);
}

#[test]
fn options_maps_and_sets_go_wherever_a_value_goes() {
    let script = r#"deep = parallelize(List(Some(Some(1)), Some(None), None, Some(None)), 2)
        println(deep.map((_, 1)).reduceByKey(_ + _).sortByKey().collect.mkString(" "))
        cells = parallelize(List((1, "a"), (2, null)))
        println(parallelize(1 to 3).keyBy(identity).leftOuterJoin(cells).sortByKey().values.values.map(_.isDefined).collect)
        println(parallelize(List(Set(1, 2), Set(2, 1), Set(3))).distinct.count)
        println(parallelize(List(Map(1 -> 2, 3 -> 4), Map(3 -> 4, 1 -> 2))).countByValue.values)
        println(parallelize(List((0.0, 1), (-0.0, 1))).distinct.count)
        tags = parallelize(List((tags = List("a", "b")), (tags = None)))
        println((tags.flatMap(_.tags).collect, tags.map(_.tags.size).collect, tags.map(_.tags.map(_.toUpperCase)).collect))"#;
    let printed = "(None,1) (Some(None),2) (Some(Some(1)),1)\nList(true, true, false)\n2\nList(2)\n1\n\
                   (List(a, b),List(2, 0),List(List(A, B), None))\n";
    for flags in [&[][..], &["--memory", "1K"]] {
        let ran = Folder::new().run(flags, script);
        assert_eq!(ran.out, printed, "{}", ran.err);
    }
}

#[test]
fn statistics_of_huge_numbers_do_not_overflow() {
    let script = "(List(-1e308, 1e308).median, List(1e308, 1.5e308).mean, List(-1.0 / 0, 1.0).median < 0, List(1e308, 1e308, -1e308).stdev > 1e308)";
    assert_eq!(Folder::new().value(script), json!([0.0, 1.25e308, true, true]));
}

#[test]
fn copy_adds_no_field_and_a_val_changes_no_outer_name() {
    Folder::new().fails(&[], "(a = 1).copy(total = 2)", &["no field `total`", "r ++ (total = …)"]);
    assert_eq!(Folder::new().value("x = 1; for (i <- 1 to 3) { val x = x + i }; x"), 1);
}

#[test]
fn a_side_whose_keys_widen_lends_a_join_no_partitioner() {
    // In Scala that side goes through a map, which has the three partitions and forgets how they were made.
    let script = "ints = parallelize(List((-1, 1))).partitionBy(new HashPartitioner(3L))
      ints.join(parallelize(List((-1L, 2)), 5)).reduceByKey((a, _) => a).getNumPartitions";
    assert_eq!(Folder::new().value(script), serde_json::json!(5));
}

#[test]
fn one_default_serves_a_missing_row_and_an_empty_cell() {
    // As COALESCE does after a LEFT JOIN.
    let folder = Folder::new();
    folder.write("q.csv", "id,q\n1,3\n2,\n");
    let script = r#"joined = parallelize(1 to 3).keyBy(n => n).leftOuterJoin(csv("q.csv").keyBy(_.id)).sortByKey()
      joined.map(_._2._2.map(_.q).getOrElse(0) + 1).collect"#;
    assert_eq!(folder.value(script), serde_json::json!([4, 1, 1]));
}
