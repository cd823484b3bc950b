//! Random typed expressions against a naive reference: on columns, on single rows, and as folds.

use crate::support::Folder;
use fastrand::Rng;
use serde_json::{Value, json};
use std::rc::Rc;

#[derive(Clone)]
struct Row {
    n: i64,
    x: f64,
    s: String,
    o: Option<i64>,
    xs: Vec<i64>,
    /// The parameter of the innermost lambda.
    i: i64,
}

/// Source text, and what it gives for a row; nothing where that is an error.
struct Term<T>(String, Meaning<T>);
type Meaning<T> = Rc<dyn Fn(&Row) -> Option<T>>;

/// `term!("{a} + {b}", |a = int, b = int| row => …)` makes the parts, then the text and its meaning.
macro_rules! term {
    ($maker:ident, $text:literal, |$($part:ident = $kind:ident),*| $row:pat => $meaning:expr) => {{
        $(let $part = $maker.$kind();)*
        let text = { $(let $part = &$part.0;)* format!($text) };
        $(let $part = $part.1;)*
        Term(text, Rc::new(move |$row: &Row| $meaning))
    }};
}

fn with(row: &Row, i: i64) -> Row {
    Row { i, ..row.clone() }
}

struct Maker {
    random: Rng,
    fuel: usize,
}

impl Maker {
    /// One of `all` forms while there is fuel, and then one of the first `leaves`.
    fn pick(&mut self, leaves: usize, all: usize) -> usize {
        self.fuel = self.fuel.saturating_sub(1);
        self.random.usize(..if self.fuel == 0 { leaves } else { all })
    }

    fn int(&mut self) -> Term<i64> {
        match self.pick(3, 18) {
            0 => term!(self, "r.n", | | r => Some(r.n)),
            1 => term!(self, "i", | | r => Some(r.i)),
            2 => term!(self, "3", | | _ => Some(3)),
            3 => term!(self, "({a} + {b})", |a = int, b = int| r => a(r)?.checked_add(b(r)?)),
            4 => term!(self, "({a} * {b})", |a = int, b = int| r => a(r)?.checked_mul(b(r)?)),
            5 => term!(self, "({a} / {b})", |a = int, b = int| r => a(r)?.checked_div(b(r)?)),
            6 => term!(self, "({a} % 5 - {b})", |a = int, b = int| r => (a(r)? % 5).checked_sub(b(r)?)),
            7 => {
                term!(self, "(if ({c}) {a} else {b})", |c = boolean, a = int, b = int| r => if c(r)? { a(r) } else { b(r) })
            }
            8 => term!(self, "{s}.length", |s = string| r => Some(s(r)?.chars().count() as i64)),
            9 => term!(self, "{o}.getOrElse({a})", |o = option, a = int| r => o(r)?.or_else(|| a(r))),
            10 => term!(self, "{xs}.sum", |xs = list| r => xs(r)?.into_iter().try_fold(0, i64::checked_add)),
            11 => term!(self, "{xs}.size", |xs = list| r => Some(xs(r)?.len() as i64)),
            12 => {
                term!(self, "{xs}.count(i => {c})", |xs = list, c = boolean| r => xs(r)?.into_iter().map(|i| c(&with(r, i)).map(i64::from)).sum())
            }
            13 => term!(self, "({xs} :+ {a}).max", |xs = list, a = int| r => xs(r)?.into_iter().chain([a(r)?]).max()),
            14 => {
                term!(self, "(if (r.o.isDefined) r.o + 1 else {a})", |a = int| r => r.o.map_or_else(|| a(r), |o| Some(o + 1)))
            }
            15 => {
                term!(self, "{x}.floor.toInt", |x = double| r => Some(x(r)?.floor()).filter(|x| x.abs() < 9e18).map(|x| x as i64))
            }
            16 => term!(self, "min({a}, {b})", |a = int, b = int| r => Some(a(r)?.min(b(r)?))),
            _ => {
                term!(self, "(if (r.xs.size > 1) r.xs(1) else {a})", |a = int| r => r.xs.get(1).copied().or_else(|| a(r)))
            }
        }
    }

    fn double(&mut self) -> Term<f64> {
        match self.pick(1, 4) {
            0 => term!(self, "r.x", | | r => Some(r.x)),
            1 => term!(self, "({x} * {a})", |x = double, a = int| r => Some(x(r)? * a(r)? as f64)),
            2 => term!(self, "({x} / 4 - {y})", |x = double, y = double| r => Some(x(r)? / 4.0 - y(r)?)),
            _ => {
                term!(self, "(if ({c}) {a} else {x})", |c = boolean, a = int, x = double| r => if c(r)? { a(r).map(|a| a as f64) } else { x(r) })
            }
        }
    }

    fn boolean(&mut self) -> Term<bool> {
        match self.pick(2, 10) {
            0 => term!(self, "(i < r.n)", | | r => Some(r.i < r.n)),
            1 => term!(self, "r.o.isDefined", | | r => Some(r.o.is_some())),
            2 => term!(self, "({a} >= {b})", |a = int, b = int| r => Some(a(r)? >= b(r)?)),
            3 => term!(self, "({c} && {d})", |c = boolean, d = boolean| r => Some(c(r)? && d(r)?)),
            4 => term!(self, "(!{c} || {d})", |c = boolean, d = boolean| r => Some(!c(r)? || d(r)?)),
            5 => term!(self, "({s} < {t})", |s = string, t = string| r => Some(s(r)? < t(r)?)),
            6 => term!(self, "({o} == {p})", |o = option, p = option| r => Some(o(r)? == p(r)?)),
            7 => term!(self, "{s}.contains({t})", |s = string, t = string| r => Some(s(r)?.contains(&t(r)?))),
            8 => {
                term!(self, "(({xs}, {a}) < ({ys}, {b}))", |xs = list, a = int, ys = list, b = int| r => Some((xs(r)?, a(r)?) < (ys(r)?, b(r)?)))
            }
            _ => term!(self, "({x} < {a})", |x = double, a = int| r => Some(x(r)? < a(r)? as f64)),
        }
    }

    fn string(&mut self) -> Term<String> {
        let count = |n: i64| n.max(0) as usize;
        match self.pick(2, 11) {
            0 => term!(self, "r.s", | | r => Some(r.s.clone())),
            1 => term!(self, "\"é\"", | | _ => Some("é".into())),
            2 => {
                term!(self, "({s} + {a} + {t})", |s = string, a = int, t = string| r => Some(format!("{}{}{}", s(r)?, a(r)?, t(r)?)))
            }
            3 => {
                term!(self, "{s}.take({a})", |s = string, a = int| r => Some(s(r)?.chars().take(count(a(r)?)).collect()))
            }
            4 => {
                term!(self, "{s}.drop({a})", |s = string, a = int| r => Some(s(r)?.chars().skip(count(a(r)?)).collect()))
            }
            5 => term!(self, "{s}.toUpperCase", |s = string| r => Some(s(r)?.to_uppercase())),
            6 => term!(self, "{s}.trim.reverse", |s = string| r => Some(s(r)?.trim().chars().rev().collect())),
            7 => term!(self, "{s}.split(\" \", -1).mkString(\"-\")", |s = string| r => Some(s(r)?.replace(' ', "-"))),
            8 => {
                term!(self, "{s}.split(\"[ ,]\", -1).last", |s = string| r => s(r)?.rsplit([' ', ',']).next().map(String::from))
            }
            9 => term!(self, "{s}.replace(\"a\", {t})", |s = string, t = string| r => Some(s(r)?.replace('a', &t(r)?))),
            _ => {
                term!(self, "(if ({c}) {s} else {t})", |c = boolean, s = string, t = string| r => if c(r)? { s(r) } else { t(r) })
            }
        }
    }

    fn option(&mut self) -> Term<Option<i64>> {
        match self.pick(1, 6) {
            0 => term!(self, "r.o", | | r => Some(r.o)),
            1 => term!(self, "{s}.toIntOption", |s = string| r => Some(s(r)?.parse().ok())),
            2 => {
                term!(self, "{o}.map(i => {a})", |o = option, a = int| r => o(r)?.map_or(Some(None), |i| a(&with(r, i)).map(Some)))
            }
            3 => {
                term!(self, "{o}.filter(i => {c})", |o = option, c = boolean| r => o(r)?.map_or(Some(None), |i| Some(c(&with(r, i))?.then_some(i))))
            }
            4 => term!(self, "{xs}.headOption", |xs = list| r => Some(xs(r)?.first().copied())),
            _ => {
                term!(self, "(if ({c}) {a} else None)", |c = boolean, a = int| r => if c(r)? { a(r).map(Some) } else { Some(None) })
            }
        }
    }

    fn list(&mut self) -> Term<Vec<i64>> {
        match self.pick(1, 10) {
            0 => term!(self, "r.xs", | | r => Some(r.xs.clone())),
            1 => term!(self, "List({a}, {b})", |a = int, b = int| r => Some(vec![a(r)?, b(r)?])),
            2 => term!(self, "(1 to {a} % 4)", |a = int| r => Some((1..=a(r)? % 4).collect())),
            3 => {
                term!(self, "{xs}.map(i => {a})", |xs = list, a = int| r => xs(r)?.into_iter().map(|i| a(&with(r, i))).collect())
            }
            4 => {
                term!(self, "{xs}.filter(i => {c})", |xs = list, c = boolean| r => xs(r)?.into_iter().filter_map(|i| c(&with(r, i)).map(|keeps| keeps.then_some(i)).map_or(Some(None), |kept| kept.map(Some))).collect())
            }
            5 => {
                term!(self, "{xs}.flatMap(i => {ys})", |xs = list, ys = list| r => Some(xs(r)?.into_iter().map(|i| ys(&with(r, i))).collect::<Option<Vec<_>>>()?.concat()))
            }
            6 => {
                term!(self, "{xs}.sorted.drop(1)", |xs = list| r => xs(r).map(|mut xs| { xs.sort(); xs.into_iter().skip(1).collect() }))
            }
            7 => term!(self, "({xs} ++ {ys})", |xs = list, ys = list| r => Some([xs(r)?, ys(r)?].concat())),
            8 => {
                term!(self, "{xs}.zip({ys}).map(_._2)", |xs = list, ys = list| r => Some(xs(r)?.into_iter().zip(ys(r)?).map(|pair| pair.1).collect()))
            }
            _ => {
                term!(self, "{xs}.flatMap(i => {o})", |xs = list, o = option| r => Some(xs(r)?.into_iter().map(|i| o(&with(r, i))).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()))
            }
        }
    }

    fn any(&mut self) -> Term<Value> {
        match self.random.usize(..3) {
            0 => term!(self, "({a}, {s})", |a = int, s = string| r => Some(json!([a(r)?, s(r)?]))),
            1 => term!(self, "({xs}, {c})", |xs = list, c = boolean| r => Some(json!([xs(r)?, c(r)?]))),
            _ => term!(self, "({o}, {x})", |o = option, x = double| r => Some(json!([o(r)?, x(r)?]))),
        }
    }
}

fn rows(random: &mut Rng) -> Vec<Row> {
    let texts = [
        "",
        "a",
        "12",
        " a b ",
        "twelve bytes",
        "thirteen byte",
        "größe, 語 😀 straße",
        "a long line, with a comma and many a space",
    ];
    let row = |at: usize| Row {
        n: random.i64(-9..40),
        x: f64::from(random.i32(-40..40)) / 8.0,
        s: texts[at % texts.len()].into(),
        o: (at % 3 != 1).then(|| random.i64(-2..9)),
        xs: (0..at % 5).map(|_| random.i64(-3..9)).collect(),
        i: 2,
    };
    (0..23).map(row).collect()
}

fn pool(rows: &[Row]) -> String {
    let written = |Row { n, x, s, o, xs, .. }: &Row| {
        let (o, xs) = (o.map_or("None".into(), |o| o.to_string()), format!("{xs:?}"));
        format!("(n = {n}, x = {x:?}, s = \"{s}\", o = {o}, xs = List({}))", xs.trim_matches(['[', ']']))
    };
    format!("i = 2\npool = List({})\n", rows.iter().map(written).collect::<Vec<_>>().join(", "))
}

/// Runs each line, going on after errors, and checks its value; or that it fails, if it has none.
fn check(start: &str, cores: &str, cases: &[(String, Option<Value>)]) {
    let lines: String = cases.iter().enumerate().map(|(at, case)| format!("({at}, {})\n", case.0)).collect();
    let ran = Folder::new().run(&["-i", "--format", "json", "--cores", cores], &format!("{start}{lines}"));
    assert!(!ran.err.contains("internal error"), "{}", ran.err);
    let shown = ran.objects();
    for (at, (text, wanted)) in cases.iter().enumerate() {
        let got = shown.iter().find(|object| object["value"][0] == at).map(|object| &object["value"][1]);
        assert!(got == wanted.as_ref(), "{start}{text}\ngave {got:?}\nnot {wanted:?}");
    }
    assert!(shown.len() > cases.len() / 2, "most cases only fail");
}

#[test]
fn lambdas_give_what_the_reference_gives() {
    // Sizes lie around the edge of a batch.
    for (seed, (size, partitions, cores)) in
        [(23, 1, "1"), (23, 30, "3"), (4097, 1, "1"), (8191, 2, "2")].into_iter().enumerate()
    {
        let mut maker = Maker { random: Rng::with_seed(seed as u64), fuel: 0 };
        let (rows, mut cases) = (rows(&mut maker.random), Vec::new());
        for case in 0..if size < 100 { 400 } else { 80 } {
            maker.fuel = 2 + case % 14;
            let Term(text, meaning) = maker.any();
            let wanted: Option<Value> = rows.iter().map(|row| meaning(row)).collect();
            // Every copy of a row must give the same, so that one result is left for each.
            let on_columns = format!("data.mapValues(r => {text}).collect.distinct.map(_._2)");
            cases.extend([(on_columns, wanted.clone()), (format!("pool.map(r => {text})"), wanted)]);
        }
        let data =
            format!("data = parallelize(0 until {size}, {partitions}).map(k => (k % 23, pool(k % 23))).cache()\n");
        check(&(pool(&rows) + &data), cores, &cases);
    }
}

#[test]
fn folds_give_what_the_reference_gives() {
    let mut maker = Maker { random: Rng::with_seed(7), fuel: 0 };
    let (rows, mut cases) = (rows(&mut maker.random), Vec::new());
    for case in 0..600 {
        maker.fuel = 2 + case % 6;
        let Term(text, step) = maker.int();
        let fold = |key: usize| {
            rows.iter().skip(key).step_by(3).try_fold(1, |i, row| step(&with(row, i))).map(|total| json!([key, total]))
        };
        cases.push((format!("data.aggregateByKey(1)((i, r) => {text}, _ + _).collect"), (0..3).map(fold).collect()));
    }
    check(&(pool(&rows) + "data = parallelize(0 until 23, 1).map(k => (k % 3, pool(k)))\n"), "2", &cases);
}
