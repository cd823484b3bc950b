//! Random pipelines against a naive reference, across partitions, threads, batch edges and spills.

use crate::support::Folder;
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// A key is a number, which each kind of key spells in its own way.
type Pairs = Vec<(i64, i64)>;

const KEYS: [&str; 5] = [
    "k",
    "if (k == 3) None else k",
    "if (k == 0) \"\" else if (k % 2 == 0) s\"é$k\" else s\"a key too long to be inline, 語 $k\"",
    "(k % 3, if (k == 1) None else k.toString, k / 2.0)",
    "List.fill(k % 3)(k) :+ k",
];

fn groups(rows: &Pairs) -> BTreeMap<i64, Vec<i64>> {
    let mut groups: BTreeMap<i64, Vec<i64>> = BTreeMap::new();
    rows.iter().for_each(|(key, value)| groups.entry(*key).or_default().push(*value));
    groups
}

fn per_key(rows: &Pairs, combine: impl Fn(&[i64]) -> i64) -> Pairs {
    groups(rows).iter().map(|(key, values)| (*key, combine(values))).collect()
}

/// A side with no match counts as -1.
fn join(left: &Pairs, right: &Pairs, keeps_left: bool, keeps_right: bool) -> Pairs {
    let (left, right, mut joined) = (groups(left), groups(right), Vec::new());
    for key in left.keys().chain(right.keys()).collect::<BTreeSet<_>>() {
        let side = |side: &BTreeMap<i64, Vec<i64>>, may_lack: bool| {
            side.get(key).cloned().unwrap_or(vec![-1; may_lack.into()])
        };
        for a in side(&left, keeps_right) {
            joined.extend(side(&right, keeps_left).iter().map(|b| (*key, (a * 3 + b) % 1000)));
        }
    }
    joined
}

fn step(random: &mut Rng, rows: &Pairs, (name, other): (&str, &Pairs)) -> (String, Pairs) {
    let n = *random.choice(&[1, 2, 3, 7, 40]).unwrap();
    let set = |rows: &Pairs| rows.iter().copied().collect::<BTreeSet<_>>();
    let is_small = {
        let other = groups(other);
        rows.iter().map(|row| other.get(&row.0).map_or(0, Vec::len)).sum::<usize>() < 20_000
    };
    let joined = |method: &str, keeps_left, keeps_right| {
        let sum = "((a, b) => ((a: Int?).getOrElse(-1) * 3 + (b: Int?).getOrElse(-1)) % 1000)";
        (format!("{method}({name}, {n}).mapValues{sum}"), join(rows, other, keeps_left, keeps_right))
    };
    match random.usize(..if is_small { 21 } else { 17 }) {
        0 => ("mapValues(_ % 7 + 1)".into(), rows.iter().map(|(k, v)| (*k, v % 7 + 1)).collect()),
        1 => ("filter(_._2 % 3 != 0)".into(), rows.iter().copied().filter(|row| row.1 % 3 != 0).collect()),
        2 => (
            "flatMapValues(v => 1 to v % 3)".into(),
            rows.iter().flat_map(|(k, v)| (1..=v % 3).map(|v| (*k, v))).collect(),
        ),
        3 => (format!("reduceByKey(_ + _, {n})"), per_key(rows, |values| values.iter().sum())),
        4 => {
            ("reduceByKey((a, b) => if (a > b) a else b)".into(), per_key(rows, |values| *values.iter().max().unwrap()))
        }
        5 => (
            format!("groupByKey({n}).mapValues(vs => vs.min + vs.size)"),
            per_key(rows, |values| values.iter().min().unwrap() + values.len() as i64),
        ),
        6 => (format!("aggregateByKey(List(), {n})(_ :+ _, _ ++ _).flatMapValues(identity)"), rows.clone()),
        7 => (format!("distinct({n})"), set(rows).into_iter().collect()),
        8 => (format!("repartition({n}).cache()"), rows.clone()),
        9 => (format!("coalesce({n}).glom.flatMap(identity)"), rows.clone()),
        10 => (format!("sortByKey({}, {n})", random.bool()), rows.clone()),
        11 => (format!("partitionBy({n}).persist(StorageLevel.DISK_ONLY).filter(_ => true)"), rows.clone()),
        12 => (format!("union({name})"), [&rows[..], other].concat()),
        13 => (format!("intersection({name})"), set(rows).intersection(&set(other)).copied().collect()),
        14 => (format!("subtract({name}, {n})"), {
            let other = set(other);
            rows.iter().copied().filter(|row| !other.contains(row)).collect()
        }),
        15 => (format!("subtractByKey({name}.filter(_._2 % 50 == 0))"), {
            let gone: BTreeSet<i64> = other.iter().filter(|row| row.1 % 50 == 0).map(|row| row.0).collect();
            rows.iter().copied().filter(|row| !gone.contains(&row.0)).collect()
        }),
        16 => (format!("cogroup({name}, {n}).mapValues((a, b) => a.size - b.size)"), {
            let signs = rows.iter().map(|row| (row.0, 1)).chain(other.iter().map(|row| (row.0, -1)));
            per_key(&signs.collect(), |signs| signs.iter().sum())
        }),
        17 => joined("join", false, false),
        18 => joined("leftOuterJoin", true, false),
        19 => joined("rightOuterJoin", false, true),
        _ => joined("fullOuterJoin", true, true),
    }
}

#[test]
fn pipelines_give_what_the_reference_gives_however_they_are_run() {
    let (mut script, mut wanted) = (Vec::new(), Vec::new());
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let (size, keys) =
            (*random.choice(&[0, 1, 50, 50, 4096, 4097, 9000]).unwrap(), *random.choice(&[1, 5, 3000]).unwrap());
        let mut text = format!(
            "def key(k) = {}\nnumber = (0 until {keys}).map(k => (key(k), k)).toMap\n",
            KEYS[seed as usize % KEYS.len()]
        );
        text += &format!(
            "r0 = parallelize(0 until {size}, {}).map(n => (key(n * 7 % {keys}), n % 101))\n",
            random.usize(1..4)
        );
        let mut made: Vec<Pairs> = vec![(0..size).map(|n| (n * 7 % keys, n % 101)).collect()];
        for at in 1..random.usize(2..6) {
            let other = random.usize(..at);
            let (call, rows) = step(&mut random, &made[at - 1], (&format!("r{other}"), &made[other]));
            text += &format!("r{at} = r{}.{call}\n", at - 1);
            made.push(rows);
        }
        script.push(text + &format!("r{}.map((k, v) => (number(k), v)).glom.collect\n", made.len() - 1));
        wanted.extend(made.pop());
    }
    let run = |args: &[&str]| Folder::new().values(args, &script.concat());
    let (alone, spilled) = (run(&["--cores", "1"]), run(&["--cores", "4", "--memory", "1K"]));
    assert_eq!((alone.len(), spilled.len()), (script.len(), script.len()));
    for (((text, mut wanted), alone), spilled) in script.iter().zip(wanted).zip(alone).zip(spilled) {
        assert!(alone == spilled, "rows or their places depend on threads or memory in\n{text}");
        let mut got = serde_json::from_value::<Vec<Pairs>>(alone).unwrap().concat();
        got.sort_unstable();
        wanted.sort_unstable();
        assert!(got == wanted, "{text}");
    }
}

#[test]
fn sorts_are_stable_and_in_order() {
    let mut random = Rng::with_seed(1);
    let word = |random: &mut Rng| {
        (0..random.usize(..5))
            .map(|_| *random.choice(&["a", "é", "\u{1}", "a shared start", "😀", "\u{ff5e}"]).unwrap())
            .collect()
    };
    let rows: Vec<(String, i64)> = (0..9000).map(|at| (word(&mut random), at)).collect();
    let folder = Folder::new();
    folder.write("words.txt", rows.iter().map(|row| format!("{}\n", row.0)).collect::<String>());
    for (ascending, memory) in [(true, "1G"), (false, "1G"), (true, "1K"), (false, "1K")] {
        let mut sorted = rows.clone();
        sorted.sort_by(|a, b| if ascending { a.0.cmp(&b.0) } else { b.0.cmp(&a.0) });
        let script = format!("textFile(\"words.txt\", 3).zipWithIndex.sortByKey({ascending}, 4).collect");
        let got: Vec<Value> = folder.values(&["--memory", memory], &script);
        assert!(got == [json!(sorted)]);
    }
}
