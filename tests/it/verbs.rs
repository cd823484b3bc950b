//! Each table verb against a naive reference, on random rows with Nones, with room and spilled.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

#[derive(Clone, Copy)]
pub struct Row {
    pub id: i64,
    pub k: Option<i64>,
    pub o: Option<i64>,
    pub v: Option<i64>,
}

/// From none, through a few, to several batches.
pub const SIZES: [i64; 5] = [0, 1, 9, 150, 9000];

pub fn random_rows(random: &mut Rng, count: i64, keys: i64) -> Vec<Row> {
    let mut maybe = |below: i64| (random.u8(..6) > 0).then(|| random.i64(0..below));
    (0..count).map(|id| Row { id, k: maybe(keys), o: maybe(12), v: maybe(40) }).collect()
}

/// The line that binds `name` to these rows.
pub fn table(folder: &Folder, name: &str, rows: &[Row]) -> String {
    let cell = |value: Option<i64>| value.map_or(String::new(), |n| n.to_string());
    let lines: String = rows.iter().map(|r| format!("{},{},{},{}\n", r.id, cell(r.k), cell(r.o), cell(r.v))).collect();
    folder.write(&format!("{name}.csv"), format!("id,k,o,v\n-1,0,0,0\n{lines}"));
    format!("{name} = csv(\"{name}.csv\", minPartitions = 3).filter(_.id >= 0)\n")
}

/// Doubles to nine figures, and rows in any order.
fn settled(rows: &Value) -> Vec<String> {
    let cell = |cell: &Value| cell.as_f64().map_or(cell.to_string(), |x| format!("{x:.8e}"));
    let row = |row: &Value| match row {
        Value::Object(fields) => fields.values().map(cell).collect::<Vec<_>>().join(" "),
        other => other.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" "),
    };
    let mut rows: Vec<String> = rows.as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

pub fn check(folder: &Folder, script: &str, expected: &[Vec<Value>]) {
    for memory in ["1G", "1K"] {
        let values = folder.values(&["--memory", memory], script);
        assert_eq!(values.len(), expected.len());
        for (at, (found, expected)) in values.iter().zip(expected).enumerate() {
            let (found, expected) = (settled(found), settled(&json!(expected)));
            let difference = found.iter().zip(&expected).find(|(found, expected)| found != expected);
            assert_eq!((found.len(), difference), (expected.len(), None), "value {at} with {memory} of\n{script}");
        }
    }
}

pub fn by_key(rows: &[Row]) -> BTreeMap<Option<i64>, Vec<Row>> {
    let mut groups: BTreeMap<_, Vec<Row>> = BTreeMap::new();
    rows.iter().for_each(|row| groups.entry(row.k).or_default().push(*row));
    groups
}

pub fn values(rows: &[Row]) -> Vec<i64> {
    rows.iter().filter_map(|row| row.v).collect()
}

pub fn sum(values: &[i64]) -> Option<i64> {
    values.iter().copied().reduce(|a, b| a + b)
}

fn quantile(values: &[i64], share: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort();
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (low, high) = (sorted[place as usize] as f64, sorted[place.ceil() as usize] as f64);
    Some(low + (high - low) * place.fract())
}

pub const SUMMARY: &str = "g => (n = g.count, large = g.count(_.v > 20), sum = g.sum(_.v), mean = g.mean(_.v),
  min = g.min(_.v), max = g.max(_.v), stdev = g.stdev(_.v), median = g.median(_.v), high = g.quantile(_.v, 0.9),
  distinct = g.countDistinct(_.v), list = g.list(_.v), least = g.minBy(_.v).id, most = g.maxBy(_.v).id,
  early = g.filter(_.o < 5).sum(r => r.v * r.o))";

pub fn summary(rows: &[Row]) -> Vec<Value> {
    let all = values(rows);
    let mean = sum(&all).map(|sum| sum as f64 / all.len() as f64);
    let squares = |mean: f64| all.iter().map(|v| (*v as f64 - mean).powi(2)).sum::<f64>();
    let stdev = mean.filter(|_| all.len() > 1).map(|mean| (squares(mean) / (all.len() - 1) as f64).sqrt());
    let first_with = |v: Option<&i64>| v.map(|v| rows.iter().find(|row| row.v == Some(*v)).unwrap().id);
    let early: Vec<i64> = rows.iter().filter_map(|row| Some(row.v? * row.o.filter(|o| *o < 5)?)).collect();
    let (min, max, large) = (all.iter().min(), all.iter().max(), all.iter().filter(|v| **v > 20).count());
    let (median, high, distinct) = (quantile(&all, 0.5), quantile(&all, 0.9), BTreeSet::from_iter(&all).len());
    let (least, most) = (first_with(min), first_with(max));
    let cells = json!([
        rows.len(),
        large,
        sum(&all),
        mean,
        min,
        max,
        stdev,
        median,
        high,
        distinct,
        all,
        least,
        most,
        sum(&early)
    ]);
    cells.as_array().unwrap().clone()
}

#[test]
fn summaries_are_those_of_each_group() {
    for (seed, size) in SIZES.into_iter().enumerate() {
        let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed(seed as u64), size, 1 + size / 20));
        let script = table(&folder, "t", &rows)
            + &format!("t.summarize(_.k, {SUMMARY}).collect\nt.summarize({SUMMARY}).collect");
        let keyed = by_key(&rows).into_iter().map(|(k, group)| json!([vec![json!(k)], summary(&group)].concat()));
        check(&folder, &script, &[keyed.collect(), vec![json!(summary(&rows))]]);
    }
}

fn joined(left: &[Row], right: &[Row], how: &str) -> Vec<Value> {
    let (partners, left_keys) = (by_key(right), by_key(left));
    let flat = |l: Option<&Row>, r: Option<&Row>| {
        let cells = |row: Option<&Row>| [row.map(|row| row.id), row.and_then(|row| row.o), row.and_then(|row| row.v)];
        let ([id, o, v], [id_2, o_2, v_2]) = (cells(l), cells(r));
        json!([id, l.or(r).unwrap().k, o, v, id_2, o_2, v_2])
    };
    let mut rows = Vec::new();
    for l in left {
        let found = partners.get(&l.k).filter(|_| l.k.is_some());
        match (how, found) {
            ("semi", Some(_)) | ("anti", None) => rows.push(json!([l.id, l.k, l.o, l.v])),
            ("semi" | "anti", _) | ("inner" | "right", None) => {}
            (_, Some(found)) => rows.extend(found.iter().map(|r| flat(Some(l), Some(r)))),
            (_, None) => rows.push(flat(Some(l), None)),
        }
    }
    if how == "right" || how == "full" {
        rows.extend(
            right.iter().filter(|r| r.k.is_none() || !left_keys.contains_key(&r.k)).map(|r| flat(None, Some(r))),
        );
    }
    rows
}

#[test]
fn joins_are_those_of_sql() {
    for (seed, (left, right)) in [(0, 0), (0, 9), (9, 0), (30, 30), (3000, 200)].into_iter().enumerate() {
        let (folder, mut random, keys) = (Folder::new(), Rng::with_seed(seed as u64), 3 + left / 2);
        let (left, right) = (random_rows(&mut random, left, keys), random_rows(&mut random, right, keys));
        let (mut script, mut expected) = (table(&folder, "a", &left) + &table(&folder, "b", &right), Vec::new());
        for how in ["inner", "left", "right", "full", "semi", "anti"] {
            for broadcast in if how == "right" || how == "full" { &[false][..] } else { &[false, true] } {
                script += &format!("a.joinOn(b, _.k, _.k, how = \"{how}\", broadcast = {broadcast}).collect\n");
                expected.push(joined(&left, &right, how));
            }
        }
        check(&folder, &script, &expected);
    }
}

fn windows(rows: &[Row], ascending: bool, with_all: bool) -> Vec<Value> {
    let mut results = Vec::new();
    for mut group in by_key(rows).into_values() {
        group.sort_by(|a, b| if ascending { a.o.cmp(&b.o) } else { b.o.cmp(&a.o) });
        let mut orders: Vec<_> = group.iter().map(|row| row.o).collect();
        orders.dedup();
        let (total, mut so_far) = (sum(&values(&group)).filter(|_| with_all), None);
        for (at, row) in group.iter().enumerate() {
            let rank = 1 + group.iter().position(|other| other.o == row.o).unwrap();
            let dense = 1 + orders.iter().position(|o| *o == row.o).unwrap();
            let (lag, lead) = (at.checked_sub(2).and_then(|at| group[at].v), group.get(at + 1).and_then(|row| row.v));
            so_far = row.v.map(|v| v + so_far.unwrap_or(0)).or(so_far);
            let recent = values(&group[at.saturating_sub(2)..=at]);
            results.push(json!([row.id, at + 1, rank, dense, lag, lead, so_far, recent.iter().max(), recent, total]));
        }
    }
    results
}

#[test]
fn windows_see_the_rows_of_their_key_in_order() {
    for (seed, size) in SIZES.into_iter().enumerate() {
        let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed(seed as u64), size, 3));
        let (mut script, mut expected) = (table(&folder, "t", &rows), Vec::new());
        for (ascending, total) in [(true, "None"), (false, "w.all.sum(_.v)")] {
            script += &format!(
                "t.window(_.k, _.o, (r, w) => (r.id, w.rowNumber, w.rank, w.denseRank, w.lag(_.v, 2), w.lead(_.v),
                   w.soFar.sum(_.v), w.last(3).max(_.v), w.last(3).list(_.v), {total}), ascending = {ascending}).collect\n"
            );
            expected.push(windows(&rows, ascending, total != "None"));
        }
        check(&folder, &script, &expected);
    }
}

#[test]
fn every_function_of_a_group_slides() {
    // Long keys cross batches and the chunks of a quantile, and short ones start anew inside a batch.
    for (size, keys, frame, reach) in [
        (150, 9, "last(1)", 1),
        (9000, 3, "last(7)", 7),
        (9000, 900, "last(4)", 4),
        (900, 1, "last(400)", 400),
        (700, 1, "soFar", 700),
    ] {
        let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed(reach as u64), size, keys));
        let script = table(&folder, "t", &rows)
            + &format!("def all = {SUMMARY}\n").replace("def all = g =>", "def all(g) =")
            + &format!("t.window(_.k, _.id, (r, w) => (id = r.id) ++ all(w.{frame})).collect");
        let mut expected = Vec::new();
        for group in by_key(&rows).into_values() {
            for (at, row) in group.iter().enumerate() {
                expected
                    .push(json!([vec![json!(row.id)], summary(&group[(at + 1).saturating_sub(reach)..=at])].concat()));
            }
        }
        check(&folder, &script, &[expected]);
    }
}

#[test]
fn long_frames_slide_past_many_values() {
    // Added up again for each row, these would take hours. Row n has the numbers n - 29999 to n.
    let script = "range(0, 90000).window(_ => 0, n => n, (n, w) => {
        last = w.last(30000)
        (n, last.sum(n => n), last.median(n => -n), last.countDistinct(_ / 2), w.last(3).countDistinct(n => n),
          w.soFar.quantile(n => n, 0.25), w.soFar.countDistinct(_ % 777), last.min(n => (n, n)))
      }).max";
    let sum: i64 = (60_000..90_000).sum();
    let expected = json!([89_999, sum, -74_999.5, 15_000, 3, 22_499.75, 777, [60_000, 60_000]]);
    assert_eq!(Folder::new().value(script), expected);
}

#[test]
fn a_huge_number_that_has_left_a_frame_leaves_no_trace() {
    let script =
        "parallelize(List(1e20, 1.0, 2.0, 3.0, 4.0)).window(_ => 0, _ => 0, (_, w) => w.last(2).sum(x => x)).collect";
    assert_eq!(Folder::new().value(script), json!([1e20, 1e20, 3.0, 5.0, 7.0]));
}

#[test]
fn distinct_values_are_counted_once_however_often_they_come() {
    let script = "range(0, 600000, 1, 2).summarize(_ % 2, g => (few = g.countDistinct(_ % 1000),
      far = g.countDistinct(_ % 6 * 1000000007), zeros = g.countDistinct(n => (n % 4 - 2) * 0.0))).collect";
    let counts = |key: i64| json!({"key": key, "few": 500, "far": 3, "zeros": 1});
    assert_eq!(Folder::new().value(script), json!([counts(0), counts(1)]));
}

#[test]
fn the_first_ranks_are_those_of_a_whole_sort() {
    let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed(1), 9000, 300));
    let (mut script, mut expected) = (table(&folder, "t", &rows), Vec::new());
    for ascending in [true, false] {
        let ranked = windows(&rows, ascending, false);
        for (at, rank) in ["rowNumber", "rank", "denseRank"].into_iter().enumerate() {
            script += &format!(
                "first = t.window(_.k, _.o, (r, w) => (id = r.id, n = w.{rank}), ascending = {ascending}).filter(_.n <= 3)
                 first.collect\n"
            );
            let first = ranked.iter().filter(|row| row[1 + at].as_i64() <= Some(3));
            expected.push(first.map(|row| json!([row[0], row[1 + at]])).collect());
        }
    }
    check(&folder, &script, &expected);
    assert!(folder.run(&["-e", &(script + ":stages first")], "").out.contains("keeps no rank above 3"));
}

#[test]
fn rows_with_none_are_dropped() {
    let (folder, rows) = (Folder::new(), random_rows(&mut Rng::with_seed(1), 150, 5));
    let kept = |test: fn(&Row) -> bool| rows.iter().filter(|r| test(r)).map(|r| json!([r.id, r.k, r.o, r.v])).collect();
    let expected = [kept(|r| r.k.and(r.o).and(r.v).is_some()), kept(|r| r.v.is_some())];
    check(&folder, &(table(&folder, "t", &rows) + "t.dropNone().collect\nt.dropNone(_.v).collect"), &expected);
}

#[test]
fn a_scripts_own_names_go_before_the_verbs() {
    let script = "def summarize(rows) = rows.count\nwindow = 2\nparallelize(1 to window) |> summarize";
    assert_eq!(Folder::new().value(script), json!(2));
}

#[test]
fn clocks_follow_java_in_gaps_and_overlaps() {
    let script = r#"List("2026-03-29 02:30:00", "2026-10-25 02:30:00").map(_.toTimestamp.fromZone("Europe/Paris"))"#;
    assert_eq!(Folder::new().value(script), json!(["2026-03-29T01:30:00Z", "2026-10-25T00:30:00Z"]));
}

#[test]
fn what_is_asked_of_a_whole_key_is_worked_out_once() {
    // Once for each row, this would take hours.
    let script =
        "range(0, 60001).window(_ => 0, n => n, (_, w) => w.all.median(n => n) + w.all.countDistinct(n => n)).max";
    assert_eq!(Folder::new().value(script), json!(90001.0));
}
