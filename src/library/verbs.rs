//! The signatures of the table verbs, and of what their functions can ask. `check/verbs` expands them.

use super::{Body, Code, INTERNAL, Narrow, Operator, Source, Table, Wide};

const RECIPE: Code = Code(Body::Recipe, None);

/// The start of most examples.
macro_rules! on_rows {
    ($rest:literal) => {
        concat!(r#"parallelize(List((k = "a", n = 1), (k = "a", n = 4), (k = "a", n = 4)))."#, $rest)
    };
}

pub fn add(t: &mut Table) {
    verbs(t);
    groups(t);
    windows(t);
    records(t);
    t.section = INTERNAL;
    // Rows go where the first field of their key sends them, and are sorted by the whole key.
    t.add("RDD[(K, V)].sort in groups(ascending: Boolean): RDD[(K, V)]", operator(Operator::Wide(Wide::SortInGroups)));
    // See `executor/operators/window.rs`.
    t.add(
        "RDD[((G, O, Int), (T, X, S, A))].slide window(before: Int, after: Int, soFar: (S, S) => S, all: (A, A) => A, answers: A => Z, usesAll: Boolean): RDD[(T, (Int, Int, Int), List[X], List[X], S, Z)]",
        operator(Operator::Narrow(Narrow::SlideWindow)),
    );
}

fn operator(operator: Operator) -> Code {
    Code(Body::Operator(operator), None)
}

fn verbs(t: &mut Table) {
    t.section = "Table verbs";
    t.add("RDD[T].summarize(key: T => K, f: Group[T] => Row): RDD[Row]", RECIPE)
        .doc(
            "A record for each key: the key's fields, then those that `f` gives. With no key, one record.",
            on_rows!("summarize(_.k, g => (rows = g.count, total = g.sum(_.n))).collect"),
            r#"List((k = "a", rows = 3, total = 9))"#,
        )
        .add("RDD[T].summarize(f: Group[T] => Row): RDD[Row]", RECIPE);
    t.add(
        "RDD[T].joinOn(other: RDD[U], leftKey: T => K, rightKey: U => K, how: String = \"inner\", broadcast: Boolean = false): RDD[Row]",
        RECIPE,
    )
    .doc(
        "SQL's join, as flat records. `how` is inner, left, right, full, semi or anti. None matches nothing.",
        r#"parallelize(List((k = 1, a = 2))).joinOn(parallelize(List((k = 1, a = 3))), _.k, _.k).collect"#,
        "List((k = 1, a = 2, a_2 = 3))",
    );
    t.add(
        "RDD[T].window(key: T => K, order: T => O, f: (T, Window[T]) => U, ascending: Boolean = true): RDD[U]",
        RECIPE,
    )
    .doc(
        "`f` of each row and its window: the rows of its key, in order.",
        on_rows!("window(_.k, _.n, (r, w) => r.n - w.lag(_.n)).collect"),
        "List(None, 3, 0)",
    );
    t.add("RDD[T].dropNone(f?: T => Any): RDD[T]", RECIPE).doc(
        "The rows that have no None; or none in what `f` gives. Those fields are then no longer optional.",
        "parallelize(List((a = 1), (a = None))).dropNone(_.a).collect",
        "List((a = 1))",
    );
    t.add("RDD[T].rejects: RDD[Reject]", operator(Operator::Source(Source::Rejects))).doc(
        "What a reader with `onError = \"skip\"` skips, as records of `file`, `line`, `reason` and `text`.",
        r#"csv("examples/data/orders.csv", types = (price = "Int"), onError = "skip").rejects.first.line"#,
        "2",
    );
}

fn groups(t: &mut Table) {
    t.section = "Groups";
    t.add("Group[T].count(test?: T => Boolean): Int", RECIPE).doc(
        "How many rows it has, or how many pass the test.",
        on_rows!("summarize(g => (all = g.count, large = g.count(_.n > 1))).first"),
        "(all = 3, large = 2)",
    );
    t.add("Group[T].sum(f: T => N): N?", RECIPE)
        .doc(
            "Of the values that are not None; with no such value, None. `stdev` is that of a sample.",
            on_rows!("summarize(g => (sum = g.sum(_.n), mean = g.mean(_.n), max = g.max(_.n))).first"),
            "(sum = 9, mean = 3.0, max = 4)",
        )
        .add("Group[T].mean(f: T => Double): Double?", RECIPE)
        .add("Group[T].min(f: T => R): R?", RECIPE)
        .add("Group[T].max(f: T => R): R?", RECIPE)
        .add("Group[T].stdev(f: T => Double): Double?", RECIPE);
    t.add("Group[T].median(f: T => Double): Double?", RECIPE)
        .doc(
            "Interpolated. These hold a group's values in memory.",
            on_rows!("summarize(g => (median = g.median(_.n), low = g.quantile(_.n, 0.25))).first"),
            "(median = 4.0, low = 2.5)",
        )
        .add("Group[T].quantile(f: T => Double, share: Double): Double?", RECIPE);
    t.add("Group[T].countDistinct(f: T => K): Int", RECIPE).doc(
        "How many different values there are, None aside.",
        on_rows!("summarize(g => (sizes = g.countDistinct(_.n))).first"),
        "(sizes = 2)",
    );
    t.add("Group[T].list(f: T => U): List[U]", RECIPE).doc(
        "The values that are not None, in the rows' order.",
        on_rows!("summarize(g => (all = g.list(_.n))).first"),
        "(all = List(1, 4, 4))",
    );
    t.add("Group[T].minBy(f: T => R): T?", RECIPE)
        .doc(
            "The first row with the least or greatest value.",
            on_rows!("summarize(g => (least = g.minBy(_.n))).first"),
            r#"(least = (k = "a", n = 1))"#,
        )
        .add("Group[T].maxBy(f: T => R): T?", RECIPE);
    t.add("Group[T].filter(test: T => Boolean): Group[T]", RECIPE).doc(
        "The group of the rows that pass.",
        on_rows!("summarize(g => (large = g.filter(_.n > 1).sum(_.n))).first"),
        "(large = 8)",
    );
}

fn windows(t: &mut Table) {
    t.section = "Windows";
    t.add("Window[T].rowNumber: Int", RECIPE)
        .doc(
            "From 1. Rows that tie share a rank; after them `rank` skips numbers, and `denseRank` does not.",
            on_rows!("window(_.k, _.n, (_, w) => (w.rowNumber, w.rank, w.denseRank), ascending = false).collect"),
            "List((1, 1, 1), (2, 1, 1), (3, 3, 2))",
        )
        .add("Window[T].rank: Int", RECIPE)
        .add("Window[T].denseRank: Int", RECIPE);
    t.add("Window[T].lag(f: T => U, n: Int = 1): U?", RECIPE)
        .doc(
            "`f` of the row `n` before or after this one, or None.",
            on_rows!("window(_.k, _.n, (_, w) => w.lead(_.n)).collect"),
            "List(4, 4, None)",
        )
        .add("Window[T].lead(f: T => U, n: Int = 1): U?", RECIPE);
    t.add("Window[T].soFar: Group[T]", RECIPE)
        .doc(
            "The rows up to this one, the last `n` of those, and all of the key. Only `all` holds a key in memory.",
            on_rows!("window(_.k, _.n, (_, w) => (w.soFar.sum(_.n), w.last(2).sum(_.n), w.all.count)).collect"),
            "List((1, 1, 3), (5, 5, 3), (9, 8, 3))",
        )
        .add("Window[T].last(n: Int): Group[T]", RECIPE)
        .add("Window[T].all: Group[T]", RECIPE);
}

fn records(t: &mut Table) {
    t.section = "Records";
    t.add("Row.++(other: Row): Row", RECIPE).doc(
        "The fields of both. A name that both have takes the second one's value, in the first one's place.",
        "(a = 1, b = 2) ++ (c = 3, a = 4)",
        "(a = 4, b = 2, c = 3)",
    );
    t.add("Row.drop(names: String*): Row", RECIPE).doc(
        "Without these fields.",
        r#"(a = 1, b = 2).drop("a")"#,
        "(b = 2)",
    );
}
