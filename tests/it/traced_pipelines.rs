//! `:why`, `:follow` and `sources` on random pipelines, against an evaluator whose rows carry their sources.

use crate::support::Folder;
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Which input, and which of its rows, from 1.
type Id = (usize, i64);

#[derive(Clone)]
struct Row {
    key: i64,
    value: i64,
    ids: BTreeSet<Id>,
}

fn made_of(key: i64, value: i64, parents: &[&Row]) -> Row {
    Row { key, value, ids: parents.iter().flat_map(|row| row.ids.iter().copied()).collect() }
}

fn grouped<K: Ord>(rows: &[Row], by: impl Fn(&Row) -> K) -> BTreeMap<K, Vec<&Row>> {
    let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
    rows.iter().for_each(|row| groups.entry(by(row)).or_default().push(row));
    groups
}

fn sums(rows: &[Row], by: impl Fn(&Row) -> i64) -> Vec<Row> {
    let sum = |group: &[&Row]| group.iter().map(|row| row.value).sum::<i64>() % 1000;
    grouped(rows, by).iter().map(|(key, group)| made_of(*key, sum(group), group)).collect()
}

fn distinct(rows: &[Row]) -> Vec<Row> {
    let groups = grouped(rows, |row| (row.key, row.value));
    groups.iter().map(|((key, value), group)| made_of(*key, *value, group)).collect()
}

/// A side with no match counts as 1.
fn join(left: &[Row], right: &[Row], keeps_left: bool, keeps_right: bool) -> Vec<Row> {
    let (ours, theirs, mut joined) = (grouped(left, |row| row.key), grouped(right, |row| row.key), Vec::new());
    for a in left {
        match theirs.get(&a.key) {
            Some(partners) => {
                joined.extend(partners.iter().map(|b| made_of(a.key, (a.value * 3 + b.value) % 1000, &[a, b])));
            }
            None if keeps_left => joined.push(made_of(a.key, (a.value * 3 + 1) % 1000, &[a])),
            None => {}
        }
    }
    let left_over = right.iter().filter(|b| keeps_right && !ours.contains_key(&b.key));
    joined.extend(left_over.map(|b| made_of(b.key, (3 + b.value) % 1000, &[b])));
    joined
}

fn step(random: &mut Rng, rows: &[Row], name: &str, other: &[Row]) -> (String, Vec<Row>) {
    let n = random.i64(1..6);
    let both = [rows, other].concat();
    let joined = |method: &str, keeps_left, keeps_right| {
        let sum = "((a, b) => ((a: Int?).getOrElse(1) * 3 + (b: Int?).getOrElse(1)) % 1000)";
        (format!("{method}({name}, {n}).mapValues{sum}"), join(rows, other, keeps_left, keeps_right))
    };
    let keeping = |keep: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| keep(row)).cloned().collect();
    let pairs_of = |rows: &[Row]| rows.iter().map(|row| (row.key, row.value)).collect::<BTreeSet<_>>();
    let (our_pairs, their_pairs) = (pairs_of(rows), pairs_of(other));
    match random.usize(..if rows.len() * other.len() < 20_000 { 23 } else { 18 }) {
        0 => ("map((k, v) => (v % 7, k))".into(), rows.iter().map(|r| made_of(r.value % 7, r.key, &[r])).collect()),
        1 => ("filter(_._2 % 3 != 0)".into(), keeping(&|row| row.value % 3 != 0)),
        2 => (
            "flatMapValues(v => v until v + v % 3)".into(),
            rows.iter().flat_map(|r| (0..r.value % 3).map(move |i| made_of(r.key, r.value + i, &[r]))).collect(),
        ),
        3 => (
            "flatMap((k, v) => List.fill(k % 3)((k + 1, v)))".into(),
            rows.iter().flat_map(|r| vec![made_of(r.key + 1, r.value, &[r]); r.key as usize % 3]).collect(),
        ),
        4 => (format!("reduceByKey(_ + _, {n}).mapValues(_ % 1000)"), sums(rows, |row| row.key)),
        5 => ("groupByKey().mapValues(_.sum % 1000)".into(), sums(rows, |row| row.key)),
        6 => ("distinct()".into(), distinct(rows)),
        7 => (format!("repartition({n}).cache()"), rows.into()),
        8 => (format!("coalesce({n}).zipWithIndex.keys"), rows.into()),
        9 => (format!("sortByKey({}, {n})", random.bool()), rows.into()),
        10 => (format!("sortBy(_._2 % 5, {})", random.bool()), rows.into()),
        11 => (format!("partitionBy({n}).localCheckpoint()"), rows.into()),
        12 => (format!("union({name})"), both),
        13 => {
            let mut shared = distinct(&both);
            shared.retain(|row| [&our_pairs, &their_pairs].iter().all(|pairs| pairs.contains(&(row.key, row.value))));
            (format!("intersection({name})"), shared)
        }
        14 => {
            let gone = |row: &Row| row.value % 2 == 0 && their_pairs.contains(&(row.key, row.value));
            (format!("subtract({name}.filter(_._2 % 2 == 0), {n})"), keeping(&|row| !gone(row)))
        }
        15 => (format!("cogroup({name}, {n}).mapValues((a, b) => (a.sum + b.sum) % 1000)"), sums(&both, |row| row.key)),
        16 => (
            format!(
                "partitionBy({n}).mapPartitionsWithIndex((i, all) => if (all.isEmpty) Nil else List((i, all.map(_._2).sum % 1000)))"
            ),
            sums(rows, |row| row.key % n),
        ),
        17 => (format!("partitionBy({n}).union({name}.partitionBy({n}))"), both),
        18 => joined("join", false, false),
        19 => joined("leftOuterJoin", true, false),
        20 => joined("rightOuterJoin", false, true),
        21 => joined("fullOuterJoin", true, true),
        _ => (
            format!("cartesian({name}).map((a, b) => (a._1, b._2))"),
            rows.iter().flat_map(|a| other.iter().map(move |b| made_of(a.key, b.value, &[a, b]))).collect(),
        ),
    }
}

struct Case {
    script: String,
    /// Of the rows that are asked about.
    sources: BTreeSet<Id>,
    asked: usize,
    reached: Vec<(i64, i64)>,
    is_dropped: bool,
}

fn case(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let (mut script, mut made) = (String::new(), Vec::<Vec<Row>>::new());
    for input in 0..2 {
        let (size, keys) =
            (*random.choice(&[0, 1, 12, 12, 40, 40, 5000]).unwrap(), *random.choice(&[3, 9, 900]).unwrap());
        script += &format!("s{input} = parallelize(1 to {size}, {})\n", random.usize(1..4));
        script += &format!("r{input} = s{input}.map(n => (n * 7 % {keys}, n % 101))\n");
        made.push((1..=size).map(|n| Row { key: n * 7 % keys, value: n % 101, ids: [(input, n)].into() }).collect());
    }
    for at in 2..random.usize(3..8) {
        let other = random.usize(..at);
        let (call, rows) = step(&mut random, &made[at - 1], &format!("r{other}"), &made[other]);
        script += &format!("r{at} = r{}.{call}\n", at - 1);
        made.push(rows);
    }
    let (last, rows) = (made.len() - 1, &made[made.len() - 1]);
    let value = if rows.is_empty() { 0 } else { rows[random.usize(..rows.len())].value };
    let followed = random.i64(1..=made[1].len().max(1) as i64);
    // Half of the traces find caches, checkpoints and shuffle outputs in place.
    script += &format!(
        "n = r{}.count\nasked = r{last}.filter(_._2 == {value})\n:why asked\n:follow (s1.filter(_ == {followed})) r{last}\n",
        if random.bool() { last } else { 0 }
    );
    script += "(s0.id, s1.id, s1.sources(asked).collect)\n";
    let asked: Vec<&Row> = rows.iter().filter(|row| row.value == value).collect();
    let reached = rows.iter().filter(|row| row.ids.contains(&(1, followed)));
    let mut reached: Vec<(i64, i64)> = reached.map(|row| (row.key, row.value)).collect();
    reached.sort_unstable();
    let is_dropped = reached.is_empty() && !made[1].is_empty();
    Case { script, sources: made_of(0, 0, &asked).ids, asked: asked.len(), reached, is_dropped }
}

fn check(case: &Case, [why, follow, facts]: &[Value; 3]) {
    let (why, follow, facts, script) = (&why["why"], &follow["follow"], &facts["value"], &case.script);
    let source = |(input, line): &Id| json!({"rdd": facts[*input], "file": null, "line": line, "value": line});
    assert!(why["sources"] == case.sources.iter().map(source).collect::<Value>(), "the sources of\n{script}");
    assert_eq!(why["steps"][0]["rows"], case.asked, "{script}");
    let picked = case.sources.iter().filter(|id| id.0 == 1).map(|id| id.1);
    assert!(facts[2] == picked.collect::<Value>(), "the RDD of the sources of\n{script}");
    let mut reached: Vec<(i64, i64)> = serde_json::from_value(follow["value"].clone()).unwrap();
    reached.sort_unstable();
    assert!(reached == case.reached, "the rows reached in\n{script}");
    assert_eq!(follow["droppedAt"].is_number(), case.is_dropped, "{script}");
}

#[test]
fn traces_find_what_rows_that_carry_their_sources_hold() {
    let cases: Vec<Case> = (0..200).map(case).collect();
    assert!(cases.iter().filter(|case| !case.sources.is_empty()).count() > 100);
    assert!(cases.iter().filter(|case| !case.reached.is_empty()).count() > 60);
    let script: String = cases.iter().map(|case| case.script.as_str()).collect();
    let objects = Folder::new().objects(&["--cores", "3"], &script);
    let (answers, rest) = objects.as_chunks::<3>();
    assert_eq!((answers.len(), rest.len()), (cases.len(), 0));
    cases.iter().zip(answers).for_each(|(case, answers)| check(case, answers));
}
