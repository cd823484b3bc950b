//! What would outgrow the machine is answered or refused.

use serde_json::json;

use crate::support::Folder;

#[test]
fn every_growing_value_meets_one_limit() {
    let growing = [
        r#"s = "a" * 100000; s.replaceAll("a", s).length"#,
        "(1 to 100000).flatMap(x => 1 to 100000).size",
        r#"List.fill(100000)("a" * 1000000).size"#,
        r#"s = "a" * 1000000; (1 to 100000).map(x => (x, s)).size"#,
        r#"(1 to 200000).scanLeft("")(_ + _).size"#,
        r#"s = "a" * 1000000; (1 to 100000).map(x => (x, x)).toMap.mapValues(x => s + x).size"#,
        r#"(1 to 100000).mkString("-" * 100000).length"#,
        r#"("a" * 100000000).toList.size"#,
        r#"parallelize(1 to 2).map(n => List.fill(100000)("a" * (1000000 * n)).size).sum"#,
    ];
    for script in growing {
        Folder::new().fails(&[], script, &["holds at most 1.0 GiB"]);
    }
}

#[test]
fn regexes_that_would_fill_the_memory_are_refused() {
    let regexes = [
        r#""(?<=ba{0,1000000000})a""#,
        r#""(?<!((a{1,1000}){1,1000}){1,1000})a""#,
        r#""(?:(?=a)b?){2000000000}a""#,
        r#""(?<=ba{0,90000})" * 5000"#,
        r#""(?=a)[ab]+" * 100000"#,
        r#""\\p{L}" * 1000000"#,
    ];
    for regex in regexes {
        Folder::new().fails(&[], &format!("\"a\".matches({regex})"), &["it is too large"]);
    }
}

/// The answers are those of Java 17.
#[test]
fn a_large_count_at_the_start_of_a_look_behind_costs_nothing() {
    let script = r#"("a".matches("(?<=a{0,1000000000})a"), "a".matches("(?<!a{0,1000000000})a"),
        "ab aab cb".replaceAll("(?<=a{2,1000000000}|c)b", "!"), "ab caab".replaceAll("(?<=ca{1,1000})b", "!"),
        ("a" * 100000).replaceAll("(?<=a{0,90000})b", "").length)"#;
    assert_eq!(Folder::new().value(script), json!([true, false, "ab aa! c!", "ab caa!", 100000]));
}

#[test]
fn nested_folds_that_widen_and_huge_classes_are_refused() {
    let nested = |depth, zero: &str| {
        (0..depth).fold("0.5".to_string(), |inner, _| format!("List(1).foldLeft({zero})((a, x) => a + {inner})"))
    };
    Folder::new().fails(&[], &nested(24, "0"), &["too many tries", "such as 0.0"]);
    assert_eq!(Folder::new().values(&[], &[nested(24, "0.0"), nested(6, "0")].join("\n")), [0.5, 0.5]);
    let fields: Vec<String> = (0..20_000).map(|n| format!("f{n}: Int")).collect();
    Folder::new().fails(&[], &format!("case class Wide({})", fields.join(", ")), &["at most 1000 parameters"]);
}

#[test]
fn defs_that_double_are_refused() {
    let defs: String = (1..=30).map(|n| format!("def f{n}(x) = f{0}(x) + f{0}(x)\n", n - 1)).collect();
    Folder::new().fails(&["--check"], &format!("def f0(x) = x + 1\n{defs}f30(1)"), &["too large once its defs"]);
}

#[test]
fn what_fits_one_core_fits_many() {
    let script =
        "range(0, 3000000, 1, 3).glom.map(_.size).sum\nrange(0, 900000, 1, 16).groupBy(_ % 2).mapValues(_.size).count";
    assert_eq!(Folder::new().values(&["--memory", "64M", "--cores", "16"], script), [json!(3_000_000.0), json!(2)]);
}

#[test]
fn rows_given_to_parallelize_come_back_from_disk() {
    let script = r#"parallelize((1 to 20000).map(n => (n, "row " + n)), 3).filter(_._1 % 10000 == 0).collect"#;
    assert_eq!(
        Folder::new().values(&["--memory", "1K"], script),
        [json!([[10000, "row 10000"], [20000, "row 20000"]])]
    );
}

#[test]
fn lists_and_maps_grow_in_place_and_leave_their_copies_alone() {
    let script = "xs = List(0); kept = xs; m = Map(0 -> 0)
      for (i <- 1 to 3) { before = xs; xs = xs :+ xs.size + before.size; m = m + (i -> m.size) }
      counts = (1 to 100000).foldLeft(Map(0 -> 0))((m, i) => m + (i -> m.size))
      (xs, kept, m.values, counts(100000))";
    assert_eq!(Folder::new().value(script), serde_json::json!([[0, 2, 4, 6], [0], [0, 1, 2, 3], 100_000]));
}
