//! The table verbs, and what their functions can ask. `check/verbs` expands them.

use crate::library::table::{narrow, recipe, source, wide};
use crate::library::{Aggregate, INTERNAL, Narrow, Neighbourhood, Recipe, Source, Table, Wide};

/// The start of most examples.
macro_rules! on_rows {
    ($rest:literal) => {
        concat!(r#"parallelize(List((k = "a", n = 1), (k = "a", n = 4), (k = "a", n = 4)))."#, $rest)
    };
}

pub fn add(t: &mut Table) {
    t.section = "Table verbs";
    t.add("RDD[T].summarize(key: T => K, f: Group[T] => Row): RDD[Row]", recipe(Recipe::Summarize))
        .doc(
            "A record for each key: the key's fields, then those that `f` gives. With no key, one record. \
             `g => g.maxBy(…)` gives the whole row.",
            on_rows!("summarize(_.k, g => (rows = g.count, total = g.sum(_.n))).collect"),
            r#"List((k = "a", rows = 3, total = 9))"#,
        )
        .usage("summarize(_.shop, g => (rows = g.count, total = g.sum(_.price)))");
    t.add("RDD[T].summarize(f: Group[T] => Row): RDD[Row]", recipe(Recipe::Summarize))
        .usage("summarize(_.shop, g => (rows = g.count, total = g.sum(_.price)))");
    t.add(
        "RDD[T].joinOn(other: RDD[U], leftKey: T => K, rightKey: U => K, how: String = \"inner\", broadcast: \
         Boolean = false): RDD[Row]",
        recipe(Recipe::JoinOn),
    )
    .doc(
        "SQL's join, as flat records. `how` is inner, left, right, full, semi or anti. None matches nothing.",
        "parallelize(List((k = 1, a = 2))).joinOn(parallelize(List((k = 1, a = 3))), _.k, _.k).collect",
        "List((k = 1, a = 2, a_2 = 3))",
    )
    .usage(r#"joinOn(shops, _.shop, _.name, how = "left")"#);
    t.add(
        "RDD[T].joinAsOf(other: RDD[U], leftKey: T => K, rightKey: U => K, leftTime: T => O, rightTime: U => O, how: \
         String = \"inner\"): RDD[Row]",
        recipe(Recipe::JoinAsOf),
    )
    .doc(
        "Each row with the latest right row of its key that is at or before it. `how` is inner or left.",
        "rates = parallelize(List((k = 1, since = 2), (k = 1, since = 6))); \
         parallelize(List((k = 1, day = 5))).joinAsOf(rates, _.k, _.k, _.day, _.since).collect",
        "List((k = 1, day = 5, since = 2))",
    )
    .usage(r#"joinAsOf(rates, _.coin, _.coin, _.day, _.since, how = "left")"#);
    t.add(
        "RDD[T].window(key: T => K, order: T => O, f: (T, Window[T]) => U, ascending: Boolean = true): RDD[U]",
        recipe(Recipe::Window),
    )
    .doc(
        "`f` of each row and its window: the rows of its key, in order.",
        on_rows!("window(_.k, _.n, (r, w) => r.n - w.lag(_.n)).collect"),
        "List(None, 3, 0)",
    )
    .usage("window(_.shop, _.day, (r, w) => r ++ (before = w.lag(_.price)))");
    t.add(
        "RDD[T].pivot(key: T => K, column: T => C, f: Group[T] => U, values?: List[V]): RDD[Row]",
        recipe(Recipe::Pivot),
    )
    .doc(
        "A record for each key, with a field for each value of `column`. A job finds those at once, unless `values` lists them.",
        on_rows!("pivot(_.k, _.n, g => g.count).collect"),
        r#"List((k = "a", `1` = 1, `4` = 2))"#,
    )
    .usage("pivot(_.shop, _.month, g => g.sum(_.price))");
    t.add(
        r#"RDD[T].unpivot(fields: List[String], name: String = "name", value: String = "value"): RDD[Row]"#,
        recipe(Recipe::Unpivot),
    )
    .doc(
        "A row for each of these fields that is not None: the other fields, then its name and its value.",
        r#"parallelize(List((k = 1, a = 2, b = None))).unpivot(List("a", "b")).collect"#,
        r#"List((k = 1, name = "a", value = 2))"#,
    )
    .usage(r#"unpivot(List("jan", "feb"), name = "month", value = "kilos")"#);
    t.add("RDD[T].unionByName(other: RDD[U]): RDD[Row]", recipe(Recipe::UnionByName))
        .doc(
            "The rows of both, with their fields matched by name. A field that one side lacks is None there.",
            "parallelize(List((a = 1, b = 2))).unionByName(parallelize(List((c = 3, a = 4)))).collect",
            "List((a = 1, b = 2, c = None), (a = 4, b = None, c = 3))",
        )
        .usage("march.unionByName(april)");
    t.add("RDD[T].select(names: String*): RDD[Row]", recipe(Recipe::SelectFields))
        .doc(
            "Each row with only these fields, or with new names for some.",
            on_rows!(r#"select("n").rename("n" -> "size").first"#),
            "(size = 1)",
        )
        .usage(r#"select("id", "price")"#);
    t.add("RDD[T].select(names: List[String]): RDD[Row]", recipe(Recipe::SelectFields))
        .usage(r#"select("id", "price")"#);
    t.add("RDD[T].rename(names: (String, String)*): RDD[Row]", recipe(Recipe::RenameFields))
        .usage(r#"rename("unit price" -> "price")"#);
    t.add("RDD[T].dropNone(f?: T => Any): RDD[T]", recipe(Recipe::DropNone))
        .doc(
            "The rows that have no None; or none in what `f` gives. Those fields are then no longer optional.",
            "parallelize(List((a = 1), (a = None))).dropNone(_.a).collect",
            "List((a = 1))",
        )
        .usage("dropNone() or dropNone(_.price)");
    t.add("RDD[T].rejects: RDD[Reject]", source(Source::Rejects)).doc(
        r#"What a reader with `onError = "skip"` skips, as records of `file`, `line`, `reason` and `text`."#,
        r#"csv("examples/data/orders.csv", types = (price = "Int"), onError = "skip").rejects.first.line"#,
        "2",
    );

    t.section = "Groups";
    t.add("Group[T].count(test?: T => Boolean): Int", recipe(Recipe::OfGroup(Aggregate::Count)))
        .doc(
            "How many rows it has, or how many pass the test.",
            on_rows!("summarize(g => (all = g.count, large = g.count(_.n > 1))).first"),
            "(all = 3, large = 2)",
        )
        .usage("g.count(_.price > 10)");
    t.add("Group[T].sum(f: T => N): N?", recipe(Recipe::OfGroup(Aggregate::Sum)))
        .doc(
            "Of the values that are not None; with no such value, None. `stdev` is that of a sample.",
            on_rows!("summarize(g => (sum = g.sum(_.n), mean = g.mean(_.n), max = g.max(_.n))).first"),
            "(sum = 9, mean = 3.0, max = 4)",
        )
        .usage("g.sum(_.price)");
    t.add("Group[T].mean(f: T => Double): Double?", recipe(Recipe::OfGroup(Aggregate::Mean))).usage("g.mean(_.price)");
    t.add("Group[T].min(f: T => R): R?", recipe(Recipe::OfGroup(Aggregate::Min))).usage("g.min(_.price)");
    t.add("Group[T].max(f: T => R): R?", recipe(Recipe::OfGroup(Aggregate::Max))).usage("g.max(_.price)");
    t.add("Group[T].stdev(f: T => Double): Double?", recipe(Recipe::OfGroup(Aggregate::Stdev)))
        .usage("g.stdev(_.price)");
    t.add("Group[T].corr(x: T => Double, y: T => Double): Double?", recipe(Recipe::OfGroup(Aggregate::Correlation)))
        .doc(
            "Pearson's correlation, over the rows that have both. It is None for no such row, and NaN if one does not vary.",
            on_rows!("summarize(g => (r = g.corr(_.n, r => -r.n).round(6))).first"),
            "(r = -1.0)",
        )
        .usage("g.corr(_.wind, _.delay)");
    t.add("Group[T].median(f: T => Double): Double?", recipe(Recipe::OfGroup(Aggregate::Median)))
        .doc(
            "Interpolated. These hold a group's values in memory.",
            on_rows!("summarize(g => (median = g.median(_.n), low = g.quantile(_.n, 0.25))).first"),
            "(median = 4.0, low = 2.5)",
        )
        .usage("g.median(_.price)");
    t.add("Group[T].quantile(f: T => Double, share: Double): Double?", recipe(Recipe::OfGroup(Aggregate::Quantile)))
        .usage("g.quantile(_.price, 0.9)");
    t.add("Group[T].countDistinct(f: T => K): Int", recipe(Recipe::OfGroup(Aggregate::CountDistinct)))
        .doc(
            "How many different values there are, None aside.",
            on_rows!("summarize(g => (sizes = g.countDistinct(_.n))).first"),
            "(sizes = 2)",
        )
        .usage("g.countDistinct(_.price)");
    t.add("Group[T].list(f: T => U): List[U]", recipe(Recipe::OfGroup(Aggregate::List)))
        .doc(
            "The values that are not None, in the rows' order.",
            on_rows!("summarize(g => (all = g.list(_.n))).first"),
            "(all = List(1, 4, 4))",
        )
        .usage("g.list(_.price)");
    t.add("Group[T].minBy(f: T => R): T?", recipe(Recipe::OfGroup(Aggregate::MinBy)))
        .doc(
            "The first row with the least or greatest value.",
            on_rows!("summarize(g => (least = g.minBy(_.n))).first"),
            r#"(least = (k = "a", n = 1))"#,
        )
        .usage("g.minBy(_.price)");
    t.add("Group[T].maxBy(f: T => R): T?", recipe(Recipe::OfGroup(Aggregate::MaxBy))).usage("g.maxBy(_.price)");
    t.add("Group[T].filter(test: T => Boolean): Group[T]", recipe(Recipe::OfGroup(Aggregate::Filter)))
        .doc(
            "The group of the rows that pass.",
            on_rows!("summarize(g => (large = g.filter(_.n > 1).sum(_.n))).first"),
            "(large = 8)",
        )
        .usage("g.filter(_.price > 10)");

    t.section = "Windows";
    t.add("Window[T].rowNumber: Int", recipe(Recipe::OfWindow(Neighbourhood::RowNumber))).doc(
        "From 1. Rows that tie share a rank; after them `rank` skips numbers, and `denseRank` does not.",
        on_rows!("window(_.k, _.n, (_, w) => (w.rowNumber, w.rank, w.denseRank), ascending = false).collect"),
        "List((1, 1, 1), (2, 1, 1), (3, 3, 2))",
    );
    t.add("Window[T].rank: Int", recipe(Recipe::OfWindow(Neighbourhood::Rank)));
    t.add("Window[T].denseRank: Int", recipe(Recipe::OfWindow(Neighbourhood::DenseRank)));
    t.add("Window[T].lag(f: T => U, n: Int = 1): U?", recipe(Recipe::OfWindow(Neighbourhood::Lag)))
        .doc(
            "`f` of the row `n` before or after this one, or None.",
            on_rows!("window(_.k, _.n, (_, w) => w.lead(_.n)).collect"),
            "List(4, 4, None)",
        )
        .usage("w.lag(_.price, 2)");
    t.add("Window[T].lead(f: T => U, n: Int = 1): U?", recipe(Recipe::OfWindow(Neighbourhood::Lead)))
        .usage("w.lead(_.price, 2)");
    t.add("Window[T].soFar: Group[T]", recipe(Recipe::OfWindow(Neighbourhood::SoFar))).doc(
        "The rows up to this one, the last `n` of those, and all of the key. Only `all` holds a key in memory.",
        on_rows!("window(_.k, _.n, (_, w) => (w.soFar.sum(_.n), w.last(2).sum(_.n), w.all.count)).collect"),
        "List((1, 1, 3), (5, 5, 3), (9, 8, 3))",
    );
    t.add("Window[T].last(n: Int): Group[T]", recipe(Recipe::OfWindow(Neighbourhood::Last)))
        .usage("w.last(3).mean(_.price)");
    t.add("Window[T].all: Group[T]", recipe(Recipe::OfWindow(Neighbourhood::All)));
    t.add("Window[T].within(n: Double): Group[T]", recipe(Recipe::OfWindow(Neighbourhood::Within)))
        .doc(
            "The rows whose order is at most `n` before this one's, ties included: days for a Date, seconds for a Timestamp.",
            on_rows!("window(_.k, _.n, (_, w) => w.within(2).count).collect"),
            "List(1, 2, 2)",
        )
        .usage("w.within(6).sum(_.price)");

    t.section = INTERNAL;
    // Rows go where the first field of their key sends them, and are sorted by the whole key.
    t.add("RDD[(K, V)].sort in groups(ascending: Boolean): RDD[(K, V)]", wide(Wide::SortInGroups))
        .scala("$0.through(Rddsh.sortInGroups(_, ascending = $1))")
        .known_as("repartitionAndSortWithinPartitions");
    // See `executor/operators/window.rs`.
    t.add(
        "RDD[((G, O, Long), (T, X, S, A))].slide window(before: Int, after: Int, frames: List[(Int, Int?, \
         Double?, Double)], merge: (S, S) => S, all: (A, A) => A, answers: A => Z, usesAll: Boolean): RDD[(T, (Int, Int, \
         Int), List[X], List[X], S, Z)]",
        narrow(Narrow::SlideWindow),
    )
    .scala("$0.through(Rddsh.slideWindow(_, before = #1, after = #2, frames = $3, usesAll = $7)($4, $5, $6))")
    .known_as("mapPartitions");
}
