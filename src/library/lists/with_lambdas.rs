//! The functions of lists that take a function.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{flatten, or_empty, size, slice, sorted};
use crate::data::Value;
use crate::data::limits::Growing;
use crate::diagnostic::Result;
use crate::library::table::{higher, written};
use crate::library::{Aggregate, Apply, Sweep, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("List[T].sortBy(f: T => K): List[T]", higher(|a, f| Ok(sorted(a[0].items(), &each(&a[0], f)?))))
        .doc("In rising order of `f`. Equal items keep their order.", "List(3, 1, 2).sortBy(-_)", "List(3, 2, 1)")
        .scala("$0.toVector.sortBy{[%K]}($1)")
        .rebuilt("same(result)")
        .tags([Tag::Sorts, Tag::HandsOnItems]);
    t.add("List[T].groupBy(f: T => K): Map[K, List[T]]", higher(group_by))
        .doc("The items for each result of `f`.", "List(1, 2, 3).groupBy(_ % 2)", "Map(1 -> List(1, 3), 0 -> List(2))")
        .scala("Rddsh.groupBy[%T, %K]($0)($1)")
        .rebuilt("result.mapValues(same)");
    t.add("List[T].map(f: T => U): List[U]", higher(|a, f| Ok(Value::list(each(&a[0], f)?))))
        .doc("`f` of each item.", "List(1, 2).map(_ * 2)", "List(2, 4)")
        .scala("$0.map($1)")
        .rebuilt("same(result)")
        .tags([Tag::Sweep(Sweep::Map), Tag::VisitsItems]);
    t.add("List[T].flatMap(f: T => Many[U]): List[U]", higher(|a, f| Ok(flatten(&each(&a[0], f)?)?)))
        .doc(
            "The lists that `f` gives, joined; or its options, without the Nones.",
            "List(1, 2).flatMap(n => List(n, n))",
            "List(1, 1, 2, 2)",
        )
        .scala("$0.flatMap($1)")
        .rebuilt("same(result)")
        .tags([Tag::Sweep(Sweep::FlatMap), Tag::VisitsItems]);
    t.add("List[T].filter(f: T => Boolean): List[T]", higher(|a, f| those(&a[0], f, true)))
        .doc("The items for which `f` holds.", "List(1, 2, 3).filter(_ > 1)", "List(2, 3)")
        .scala("$0.filter($1)")
        .rebuilt("same(result)")
        .tags([Tag::Sweep(Sweep::Filter), Tag::HandsOnItems, Tag::Test]);
    t.add("List[T].filterNot(f: T => Boolean): List[T]", higher(|a, f| those(&a[0], f, false)))
        .doc("The items for which `f` does not hold.", "List(1, 2, 3).filterNot(_ > 1)", "List(1)")
        .scala("$0.filterNot($1)")
        .rebuilt("same(result)")
        .tags([Tag::HandsOnItems, Tag::TestToFail]);
    t.add("List[T].count(f: T => Boolean): Int", higher(|a, f| Ok(size(&those(&a[0], f, true)?).into())))
        .doc("For how many items `f` holds.", "List(1, 2, 3).count(_ > 1)", "2")
        .scala("$0.count($1).toLong")
        .tags([Tag::Sweep(Sweep::Count), Tag::VisitsItems, Tag::Test, Tag::Aggregates(Aggregate::Count)]);
    t.add("List[T].exists(f: T => Boolean): Boolean", higher(|a, f| Ok(first(&a[0], f, true)?.is_some().into())))
        .doc("Whether `f` holds for any item.", "List(1, 2).exists(_ > 1)", "true")
        .scala("$0.exists($1)")
        .tags([Tag::Sweep(Sweep::Exists), Tag::VisitsItems, Tag::Test]);
    t.add("List[T].forall(f: T => Boolean): Boolean", higher(|a, f| Ok(first(&a[0], f, false)?.is_none().into())))
        .doc("Whether `f` holds for every item.", "List(1, 2).forall(_ > 1)", "false")
        .scala("$0.forall($1)")
        .tags([Tag::Sweep(Sweep::Forall), Tag::VisitsItems]);
    t.add(
        "List[T].find(f: T => Boolean): Option[T]",
        higher(|a, f| Ok(Value::option(first(&a[0], f, true)?.map(|at| &a[0].items()[at])))),
    )
    .doc("The first item for which `f` holds, or None.", "List(1, 2, 3).find(_ > 1)", "Some(2)")
    .scala("$0.find($1)")
    .tags([Tag::HandsOnItems, Tag::Test]);
    t.add("List[T].takeWhile(f: T => Boolean): List[T]", higher(|a, f| Ok(slice(&a[0], 0, leading(&a[0], f)?))))
        .doc("The items before the first for which `f` fails.", "List(1, 2, 1).takeWhile(_ < 2)", "List(1)")
        .scala("$0.takeWhile($1)")
        .rebuilt("same(result)");
    t.add("List[T].dropWhile(f: T => Boolean): List[T]", higher(|a, f| Ok(slice(&a[0], leading(&a[0], f)?, i64::MAX))))
        .doc("The items from the first for which `f` fails.", "List(1, 2, 1).dropWhile(_ < 2)", "List(2, 1)")
        .scala("$0.dropWhile($1)")
        .rebuilt("same(result)");
    t.add(
        "List[T].foldLeft|fold(zero: U)(f: (U, T) => U): U",
        higher(|a, f| fold(std::mem::take(&mut a[1]), a[0].items(), f)),
    )
    .doc("Steps a state through the items.", "List(1, 2, 3).foldLeft(10)(_ - _)", "4")
    .scala("$0.foldLeft{[%U]}($1)($2)")
    .tag(Tag::VisitsItems);
    t.add("List[T].scanLeft(zero: U)(f: (U, T) => U): List[U]", higher(scan))
        .doc("Every state of `foldLeft`.", "List(1, 2, 3).scanLeft(0)(_ + _)", "List(0, 1, 3, 6)")
        .scala("$0.scanLeft{[%U]}($1)($2)");
    t.add(
        "List[T].reduce(f: (T, T) => T): T",
        higher(|a, f| fold(or_empty(a[0].items().first(), "reduce")?, &a[0].items()[1..], f)),
    )
    .doc("Combines the items from the left.", "List(8, 2, 1).reduce(_ - _)", "5")
    .scala("$0.reduce{[%T]}($1)");
    t.add(
        "List[T].minBy(f: T => R): T",
        higher(|a, f| {
            Ok(or_empty(each(&a[0], f)?.iter().zip(a[0].items()).min_by_key(|by| by.0).map(|by| by.1), "minBy")?)
        }),
    )
    .doc("The first item with the least `f`.", r#"List("bb", "a").minBy(_.length)"#, r#""a""#)
    .scala("$0.minBy{[%R]}($1)")
    .tags([Tag::Sorts, Tag::HandsOnItems, Tag::Aggregates(Aggregate::MinBy)]);
    t.add(
        "List[T].maxBy(f: T => R): T",
        higher(|a, f| {
            Ok(or_empty(each(&a[0], f)?.iter().zip(a[0].items()).rev().max_by_key(|by| by.0).map(|by| by.1), "maxBy")?)
        }),
    )
    .doc("The first item with the greatest `f`.", r#"List("bb", "a").maxBy(_.length)"#, r#""bb""#)
    .scala("$0.maxBy{[%R]}($1)")
    .tags([Tag::Sorts, Tag::GreatestFirst, Tag::HandsOnItems, Tag::Aggregates(Aggregate::MaxBy)]);
    t.add("List[T].foreach(f: T => Any): Unit", higher(|a, f| each(&a[0], f).map(|_| Value::Unit)))
        .doc("Runs `f` on each item.", r#"n = longAccumulator("n"); List(1, 2).foreach(n.add(_)); n.value"#, "3")
        .scala("$0.foreach($1)")
        .tags([Tag::VisitsItems, Tag::Foreach]);
    t.add(
        "List[T].partition(f: T => Boolean): (List[T], List[T])",
        written(
            "{ marked = self.map(x => (x, f(x))); (marked.filter(_._2).map(_._1), \
         marked.filterNot(_._2).map(_._1)) }",
        ),
    )
    .doc(
        "The items for which `f` holds and the rest; or it is cut where `f` first fails, or at an index.",
        "List(1, 2, 3).partition(_ % 2 == 1)",
        "(List(1, 3), List(2))",
    )
    .rebuilt("(same(result._1), same(result._2))");
    t.add("List[T].span(f: T => Boolean): (List[T], List[T])", written("self.splitAt(self.takeWhile(f).size)"))
        .rebuilt("(same(result._1), same(result._2))");
    t.add("List[T].splitAt(n: Int): (List[T], List[T])", written("(self.take(n), self.drop(n))"))
        .rebuilt("(same(result._1), same(result._2))");
    t.add(
        "List[T].indexWhere(f: T => Boolean): Int",
        written("{ n = self.takeWhile(x => !f(x)).size; if (n < self.size) n else -1 }"),
    )
    .doc("Where `f` first holds, or -1.", "List(5, 6).indexWhere(_ > 5)", "1");
    t.add("List[T].distinctBy(f: T => K): List[T]", written("self.groupBy(f).values.map(_.head)"))
        .doc("The first item for each result of `f`.", "List(1, 2, 3).distinctBy(_ % 2)", "List(1, 2)")
        .rebuilt("same(result)");
    t.add(
        "List[T].sortWith(before: (T, T) => Boolean): List[T]",
        higher(|a, f| sort_with(a[0].items(), f).map(Value::list)),
    )
    .doc("In the order in which `before` holds.", "List(1, 3, 2).sortWith(_ > _)", "List(3, 2, 1)")
    .scala("$0.sortWith($1)")
    .rebuilt("same(result)")
    .tag(Tag::Sorts);
    t.add("List[T].reduceLeft(f: (T, T) => T): T", written("self.reduce(f)")).doc(
        "`reduce` and `foldLeft`, from either end, or giving None for no items.",
        "List(8, 2, 1).foldRight(0)(_ - _)",
        "7",
    );
    t.add("List[T].reduceRight(f: (T, T) => T): T", written("self.reverse.reduce((a, b) => f(b, a))"));
    t.add(
        "List[T].reduceOption(f: (T, T) => T): Option[T]",
        written("if (self.isEmpty) None else Some(self.reduce(f))"),
    );
    t.add(
        "List[T].foldRight(zero: U)(f: (T, U) => U): U",
        written("self.reverse.foldLeft(zero)((state, x) => f(x, state))"),
    );
}

fn each(list: &Value, f: Apply) -> Result<Vec<Value>> {
    let mut results = Growing::to(list.items().len());
    for item in list.items() {
        results.push(f(&mut [item.clone()])?)?;
    }
    Ok(results.items)
}

fn those(list: &Value, f: Apply, wanted: bool) -> Result<Value> {
    Ok(Value::list(
        each(list, f)?.iter().zip(list.items()).filter(|(test, _)| test.is_true() == wanted).map(|(_, item)| item),
    ))
}

/// The index of the first item for which `f` gives `wanted`. Later items are not tried.
fn first(list: &Value, f: Apply, wanted: bool) -> Result<Option<usize>> {
    for (at, item) in list.items().iter().enumerate() {
        if f(&mut [item.clone()])?.is_true() == wanted {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn leading(list: &Value, f: Apply) -> Result<i64> {
    Ok(first(list, f, false)?.map_or(size(list), |at| at as i64))
}

fn fold(zero: Value, items: &[Value], f: Apply) -> Result<Value> {
    items.iter().try_fold(zero, |state, item| f(&mut [state, item.clone()]))
}

fn scan(args: &mut [Value], f: Apply) -> Result<Value> {
    let mut states = Growing::to(args[0].items().len() + 1);
    states.push(args[1].clone())?;
    for (at, item) in args[0].items().iter().enumerate() {
        states.push(f(&mut [states.items[at].clone(), item.clone()])?)?;
    }
    Ok(Value::list(states.items))
}

fn group_by(args: &mut [Value], f: Apply) -> Result<Value> {
    let mut groups: IndexMap<Value, Vec<&Value>, foldhash::fast::RandomState> = IndexMap::default();
    for (key, item) in each(&args[0], f)?.into_iter().zip(args[0].items()) {
        groups.entry(key).or_default().push(item);
    }
    Ok(Value::Map(Arc::new(groups.into_iter().map(|(key, items)| (key, Value::list(items))).collect())))
}

/// A merge sort, as the user's test need not be an order, and may fail.
fn sort_with(items: &[Value], before: Apply) -> Result<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let mut right = sort_with(right, before)?.into_iter().peekable();
    let mut merged = Vec::with_capacity(items.len());
    for item in sort_with(left, before)? {
        while let Some(next) = right.peek()
            && before(&mut [next.clone(), item.clone()])?.is_true()
        {
            merged.extend(right.next());
        }
        merged.push(item);
    }
    merged.extend(right);
    Ok(merged)
}
