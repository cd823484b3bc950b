//! Tests that meet a None, against SQL's three values worked out naively.

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

type Row = [Option<i64>; 3];

/// A test in the language, and its value for each row.
struct Test {
    text: String,
    values: Vec<Option<bool>>,
}

fn rows() -> Vec<Row> {
    let cells = [None, Some(0), Some(1), Some(2)];
    cells.iter().flat_map(|a| cells.iter().flat_map(move |b| cells.map(|c| [*a, *b, c]))).collect()
}

fn decided_by(decisive: bool, left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(decisive) || right == Some(decisive) { Some(decisive) } else { left.and(right) }
}

fn any_test(random: &mut Rng, depth: usize) -> Test {
    let [i, j] = [random.usize(..3), random.usize(..3)];
    let (x, y, n) = (["r.a", "r.b", "r.c"][i], ["r.a", "r.b", "r.c"][j], random.i64(0..3));
    let leaf = |text, value: &dyn Fn(&Row) -> Option<bool>| Test { text, values: rows().iter().map(value).collect() };
    match random.usize(..if depth == 0 { 7 } else { 18 }) {
        0 => leaf(format!("{x} > {n}"), &|row| Some(row[i]? > n)),
        1 => leaf(format!("{x} + {y} <= {n}"), &|row| Some(row[i]? + row[j]? <= n)),
        2 => leaf(format!("{x} == {n}"), &|row| Some(row[i] == Some(n))),
        3 => leaf(format!("{x} * 2 != {y}"), &|row| Some(row[i].map(|x| x * 2) != row[j])),
        4 => leaf(format!("{x}.isEmpty"), &|row| Some(row[i].is_none())),
        5 => leaf(format!("{{ twice = {x} * 2; twice > {n} }}"), &|row| Some(row[i]? * 2 > n)),
        6 => leaf(format!("List(0, 1).exists(_ > {x})"), &|row| Some(row[i].is_some_and(|x| x < 1))),
        7 | 8 => {
            let Test { text, values } = any_test(random, depth - 1);
            Test { text: format!("!({text})"), values: values.iter().map(|value| value.map(|is| !is)).collect() }
        }
        9 | 10 => {
            let (test, other, known) = (any_test(random, depth - 1), any_test(random, depth - 1), random.bool());
            let sides =
                if known { format!("true else ({})", other.text) } else { format!("({}) else false", other.text) };
            let value =
                |(test, other): (&Option<bool>, &Option<bool>)| if (*test)? == known { Some(known) } else { *other };
            Test {
                text: format!("(if ({}) {sides})", test.text),
                values: test.values.iter().zip(&other.values).map(value).collect(),
            }
        }
        _ => {
            let (is_or, left, right) = (random.bool(), any_test(random, depth - 1), any_test(random, depth - 1));
            Test {
                text: format!("({}) {} ({})", left.text, if is_or { "||" } else { "&&" }, right.text),
                values: left.values.iter().zip(&right.values).map(|(a, b)| decided_by(is_or, *a, *b)).collect(),
            }
        }
    }
}

#[test]
fn filters_and_verbs_have_three_values() {
    let line = |(id, row): (usize, &Row)| {
        format!("{id},{}\n", row.map(|cell| cell.map_or(String::new(), |n| n.to_string())).join(","))
    };
    let folder = Folder::new();
    folder.write("t.csv", format!("id,a,b,c\n{}", rows().iter().enumerate().map(line).collect::<String>()));
    let mut script =
        "t = csv(\"t.csv\", minPartitions = 1); t.saveAsParquet(\"t.parquet\"); all = t.collect\n".to_string();
    let (mut random, mut expected) = (Rng::with_seed(23), Vec::new());
    for _ in 0..40 {
        let Test { text, values } = any_test(&mut random, 3);
        let those = |wanted| Vec::from_iter((0..values.len()).filter(|id| values[*id] == Some(wanted)));
        script += &format!(
            "(t.filter(r => {text}).map(_.id).collect, parquet(\"t.parquet\").filter(r => {text}).map(_.id).collect,
              all.filterNot(r => {text}).map(_.id), t.collect {{ case r if {text} => r.id }}.collect,
              t.summarize(g => (n = g.count(r => {text}))).first.n, t.window(_ => 0, _.id, (r, w) => {text}).collect)\n"
        );
        expected.push((text, json!([those(true), those(true), those(false), those(true), those(true).len(), values])));
    }
    let shown = folder.values(&[], &script);
    assert_eq!(shown.len(), expected.len());
    for (shown, (text, expected)) in shown.iter().zip(&expected) {
        assert_eq!(shown, expected, "{text}");
    }
}

#[test]
fn a_none_still_stops_arithmetic_in_a_map_and_get_in_a_filter() {
    let rows = "t = parallelize(List((a = 1, ok = true), (a = None, ok = None)))\n";
    Folder::new().fails(&[], &format!("{rows}t.map(_.a + 1).collect"), &["a None arrived"]);
    Folder::new().fails(&[], &format!("{rows}t.filter(_.a.get > 0).collect"), &["get of None"]);
    let logic = format!("{rows}t.map(r => (r.ok || true, r.ok && true, !r.ok)).collect");
    assert_eq!(Folder::new().value(&logic), json!([[true, true, false], [true, null, null]]));
}

#[test]
fn a_test_sees_the_types_that_a_map_does() {
    let script = r#"t = parallelize(List((line = "a,,b"), (line = "a,b"), (line = None)))
        t.filter(_.line.split(",").exists(_.isEmpty)).map(_.line).collect"#;
    assert_eq!(Folder::new().value(script), json!(["a,,b"]));
}
