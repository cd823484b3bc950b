//! Functions on lists.

mod columns;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::numbers::OVERFLOW;
use super::{Apply, Sweep, Table, higher, plain};
use crate::data::limits::{Growing, check_bytes, saturated};
use crate::data::text::{self, counted};
use crate::data::{MAX_LIST_ITEMS, Value};
use crate::diagnostic::Diagnostic;
use crate::eval::Expr;

type Outcome = Result<Value, String>;

pub fn add(t: &mut Table) {
    t.section = "Lists";
    t.add(
        "List|Seq|Array|Iterator|Vector|Iterable|IndexedSeq(items: T*): List[T]",
        plain(|a, _| check_bytes(Value::bytes_of(a)).map(|()| Value::list(&*a))).with_kernel(columns::of_items),
    )
    .doc("A list.", "List(1, 2.5)", "List(1.0, 2.5)")
    .add(
        " Nil|List.empty|Seq.empty|Iterator.empty|Array.empty|Vector.empty|Iterable.empty: List[T]",
        plain(|_, _| Ok(Value::list::<Value>([]))),
    );
    t.add(
        " List.fill|Seq.fill|Array.fill|Vector.fill|Iterator.fill|Array.ofDim(n: Int)(item: => T): List[T]",
        higher(fill),
    )
    .doc("A list of `n` items.", "List.fill(2)(0)", "List(0, 0)");
    t.add("List[T].apply(index: Int): T", plain(|a, _| item(&a[0], a[1].int())).with_kernel(columns::item)).doc(
        "An item, counted from 0. Written `list(index)`.",
        "List(5, 6)(1)",
        "6",
    );
    t.add("List[T].lift(index: Int): T?", plain(|a, _| Ok(item(&a[0], a[1].int()).ok().into()))).doc(
        "An item, or None if there is none at that index.",
        "List(5, 6).lift(2)",
        "None",
    );
    t.add(
        "List[T].size|length: Int",
        plain(|a, _| Ok(size(&a[0]).into())).with_kernel(|a, _| columns::sizes(a, |size| size)),
    )
    .takes_range()
    .doc("How many items it has.", "List(5, 6).size", "2");
    t.add(
        "List[T].isEmpty: Boolean",
        plain(|a, _| Ok((size(&a[0]) == 0).into())).with_kernel(|a, _| columns::sizes(a, |size| size == 0)),
    )
    .doc("Whether it has no items.", "List().isEmpty", "true");
    t.add(
        "List[T].nonEmpty: Boolean",
        plain(|a, _| Ok((size(&a[0]) > 0).into())).with_kernel(|a, _| columns::sizes(a, |size| size > 0)),
    )
    .doc("Whether it has any.", "List(0).nonEmpty", "true");
    t.add(
        "List[T].head: T",
        plain(|a, _| or_empty(a[0].items().first(), "head")).with_kernel(|a, _| columns::pick(&a[0], |_, _| 0)),
    )
    .doc("The first item.", "List(5, 6).head", "5");
    t.add("List[T].headOption: T?", plain(|a, _| Ok(a[0].items().first().into()))).doc(
        "The first item, or None.",
        "List().headOption",
        "None",
    );
    t.add(
        "List[T].last: T",
        plain(|a, _| or_empty(a[0].items().last(), "last"))
            .with_kernel(|a, _| columns::pick(&a[0], |_, size| size - 1)),
    )
    .doc("The last item.", "List(5, 6).last", "6");
    t.add(
        "List[T].tail: List[T]",
        plain(|a, _| or_empty(a[0].items().first(), "tail").map(|_| slice(&a[0], 1, i64::MAX))),
    )
    .doc("All but the first item.", "List(5, 6).tail", "List(6)");
    t.add(
        "List[T].take(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], 0, a[1].int()))).with_kernel(|a, _| columns::slice(&a[0], None, Some(&a[1]))),
    )
    .doc("At most the first `n` items.", "List(5, 6, 7).take(2)", "List(5, 6)");
    t.add(
        "List[T].drop(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], a[1].int(), i64::MAX)))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&a[1]), None)),
    )
    .doc("All but the first `n` items.", "List(5, 6, 7).drop(2)", "List(7)");
    t.add(
        "List[T].takeRight(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], size(&a[0]).saturating_sub(a[1].int()), i64::MAX)))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&columns::from_the_end(a)?), None)),
    )
    .doc("At most the last `n` items.", "List(5, 6, 7).takeRight(2)", "List(6, 7)");
    t.add(
        "List[T].dropRight(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], 0, size(&a[0]).saturating_sub(a[1].int()))))
            .with_kernel(|a, _| columns::slice(&a[0], None, Some(&columns::from_the_end(a)?))),
    )
    .doc("All but the last `n` items.", "List(5, 6, 7).dropRight(2)", "List(5)");
    t.add(
        "List[T].slice(from: Int, until: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], a[1].int(), a[2].int())))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&a[1]), Some(&a[2]))),
    )
    .doc("The items from one index up to another.", "List(5, 6, 7).slice(1, 2)", "List(6)");
    t.add(
        "List[T].++(other: List[T]): List[T]",
        plain(|a, _| concatenate(std::mem::take(&mut a[0]), std::mem::take(&mut a[1])))
            .with_kernel(columns::concatenate),
    )
    .doc("One list after the other.", "List(1) ++ List(2, 3)", "List(1, 2, 3)");
    t.add("List[T].:+(item: T): List[T]", plain(append).with_kernel(columns::append)).doc(
        "With one more item at the end.",
        "List(1) :+ 2",
        "List(1, 2)",
    );
    t.add("List[T].updated(index: Int, item: T): List[T]", plain(updated)).doc(
        "With one item replaced.",
        "List(5, 6).updated(0, 1)",
        "List(1, 6)",
    );
    t.add(
        "List[T].reverse: List[T]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().rev()))).with_kernel(columns::reverse),
    )
    .doc("Backwards.", "List(1, 2).reverse", "List(2, 1)");
    t.add(
        "List[T].contains(item: T): Boolean",
        plain(|a, _| Ok(a[0].items().iter().any(|item| item.equals(&a[1])).into())).with_kernel(columns::contains),
    )
    .doc("Whether `item` is in it.", "List(5, 6).contains(6)", "true");
    t.add(
        "List[T].indexOf(item: T): Int",
        plain(|a, _| Ok(a[0].items().iter().position(|item| item.equals(&a[1])).map_or(-1, |at| at as i64).into())),
    )
    .doc("Where `item` first is, or -1.", "List(5, 6).indexOf(6)", "1");
    t.add(
        "List[K].distinct: List[K]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().collect::<IndexSet<_, foldhash::fast::RandomState>>()))),
    )
    .doc("Each item once, where it first came.", "List(3, 1, 3).distinct", "List(3, 1)");
    t.add("List[K].sorted: List[K]", plain(|a, _| Ok(sorted(a[0].items(), a[0].items()))).with_kernel(columns::sorted))
        .doc("In rising order.", "List(3, 1, 2).sorted", "List(1, 2, 3)");
    t.add("List[T].sortBy(f: T => K): List[T]", higher(|a, f| Ok(sorted(a[0].items(), &each(&a[0], f)?)))).doc(
        "In rising order of `f`. Equal items keep their order.",
        "List(3, 1, 2).sortBy(-_)",
        "List(3, 2, 1)",
    );
    t.add("List[T].groupBy(f: T => K): Map[K, List[T]]", higher(group_by)).doc(
        "The items for each result of `f`.",
        "List(1, 2, 3).groupBy(_ % 2)",
        "Map(1 -> List(1, 3), 0 -> List(2))",
    );
    t.add("List[T].map(f: T => U): List[U]", higher(|a, f| Ok(Value::list(each(&a[0], f)?)))).sweep(Sweep::Map).doc(
        "`f` of each item.",
        "List(1, 2).map(_ * 2)",
        "List(2, 4)",
    );
    t.add("List[T].flatMap(f: T => Many[U]): List[U]", higher(|a, f| Ok(flatten(&each(&a[0], f)?)?)))
        .sweep(Sweep::FlatMap)
        .doc(
            "The lists that `f` gives, joined; or its options, without the Nones.",
            "List(1, 2).flatMap(n => List(n, n))",
            "List(1, 1, 2, 2)",
        );
    t.add("List[T].filter(f: T => Boolean): List[T]", higher(|a, f| those(&a[0], f, true))).sweep(Sweep::Filter).doc(
        "The items for which `f` holds.",
        "List(1, 2, 3).filter(_ > 1)",
        "List(2, 3)",
    );
    t.add("List[T].filterNot(f: T => Boolean): List[T]", higher(|a, f| those(&a[0], f, false))).doc(
        "The items for which `f` does not hold.",
        "List(1, 2, 3).filterNot(_ > 1)",
        "List(1)",
    );
    t.add("List[T].count(f: T => Boolean): Int", higher(|a, f| Ok(size(&those(&a[0], f, true)?).into())))
        .sweep(Sweep::Count)
        .doc("For how many items `f` holds.", "List(1, 2, 3).count(_ > 1)", "2");
    t.add("List[T].exists(f: T => Boolean): Boolean", higher(|a, f| Ok(first(&a[0], f, true)?.is_some().into())))
        .sweep(Sweep::Exists)
        .doc("Whether `f` holds for any item.", "List(1, 2).exists(_ > 1)", "true");
    t.add("List[T].forall(f: T => Boolean): Boolean", higher(|a, f| Ok(first(&a[0], f, false)?.is_none().into())))
        .sweep(Sweep::Forall)
        .doc("Whether `f` holds for every item.", "List(1, 2).forall(_ > 1)", "false");
    t.add(
        "List[T].find(f: T => Boolean): T?",
        higher(|a, f| Ok(first(&a[0], f, true)?.map(|at| &a[0].items()[at]).into())),
    )
    .doc("The first item for which `f` holds, or None.", "List(1, 2, 3).find(_ > 1)", "2");
    t.add("List[T].takeWhile(f: T => Boolean): List[T]", higher(|a, f| Ok(slice(&a[0], 0, leading(&a[0], f)?)))).doc(
        "The items before the first for which `f` fails.",
        "List(1, 2, 1).takeWhile(_ < 2)",
        "List(1)",
    );
    t.add("List[T].dropWhile(f: T => Boolean): List[T]", higher(|a, f| Ok(slice(&a[0], leading(&a[0], f)?, i64::MAX))))
        .doc("The items from the first for which `f` fails.", "List(1, 2, 1).dropWhile(_ < 2)", "List(2, 1)");
    t.add(
        "List[T].foldLeft|fold(zero: U)(f: (U, T) => U): U",
        higher(|a, f| fold(std::mem::take(&mut a[1]), a[0].items(), f)),
    )
    .doc("Steps a state through the items.", "List(1, 2, 3).foldLeft(10)(_ - _)", "4");
    t.add("List[T].scanLeft(zero: U)(f: (U, T) => U): List[U]", higher(scan)).doc(
        "Every state of `foldLeft`.",
        "List(1, 2, 3).scanLeft(0)(_ + _)",
        "List(0, 1, 3, 6)",
    );
    t.add(
        "List[T].reduce(f: (T, T) => T): T",
        higher(|a, f| fold(or_empty(a[0].items().first(), "reduce")?, &a[0].items()[1..], f)),
    )
    .doc("Combines the items from the left.", "List(8, 2, 1).reduce(_ - _)", "5");
    t.add("List[Int].sum: Int", plain(sum_ints).with_kernel(columns::sum))
        .doc("The total.", "List(1, 2, 3).sum", "6")
        .add(
            "List[Double].sum: Double",
            plain(|a, _| Ok(a[0].items().iter().fold(0.0, |sum, x| sum + x.double()).into())).with_kernel(columns::sum),
        );
    t.later(super::statistics::add);
    t.add(
        "List[R].min: R",
        plain(|a, _| or_empty(a[0].items().iter().min(), "min"))
            .with_kernel(|a, _| columns::extreme(&a[0], std::cmp::Ordering::Less)),
    )
    .doc("The least item.", "List(3, 1, 2).min", "1");
    t.add(
        "List[R].max: R",
        plain(|a, _| or_empty(a[0].items().iter().max(), "max"))
            .with_kernel(|a, _| columns::extreme(&a[0], std::cmp::Ordering::Greater)),
    )
    .doc("The greatest item.", "List(3, 1, 2).max", "3");
    t.add(
        "List[T].minBy(f: T => R): T",
        higher(|a, f| {
            Ok(or_empty(each(&a[0], f)?.iter().zip(a[0].items()).min_by_key(|by| by.0).map(|by| by.1), "minBy")?)
        }),
    )
    .doc("The first item with the least `f`.", r#"List("bb", "a").minBy(_.length)"#, r#""a""#);
    t.add(
        "List[T].maxBy(f: T => R): T",
        higher(|a, f| {
            Ok(or_empty(each(&a[0], f)?.iter().zip(a[0].items()).rev().max_by_key(|by| by.0).map(|by| by.1), "maxBy")?)
        }),
    )
    .doc("The first item with the greatest `f`.", r#"List("bb", "a").maxBy(_.length)"#, r#""bb""#);
    t.add(
        "List[T].zip(other: List[U]): List[(T, U)]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().zip(a[1].items()).map(|(x, y)| Value::pair(x, y)))))
            .with_kernel(columns::zip),
    )
    .doc("Pairs of items, as far as the shorter list goes.", r#"List(1, 2).zip(List("a"))"#, r#"List((1, "a"))"#);
    t.add(
        "List[T].zipWithIndex: List[(T, Int)]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().enumerate().map(|(at, x)| Value::pair(x, at))))),
    )
    .doc("Each item with its index.", r#"List("a").zipWithIndex"#, r#"List(("a", 0))"#);
    t.add(
        "List[T].sliding(size: Int, step: Int = 1): List[List[T]]",
        plain(|a, _| sliding(&a[0], a[1].int(), a[2].int())).with_kernel(columns::sliding),
    )
    .doc(
        "Windows of `size` items. The last may be shorter.",
        "List(1, 2, 3).sliding(2)",
        "List(List(1, 2), List(2, 3))",
    );
    t.add("List[T].grouped(size: Int): List[List[T]]", plain(|a, _| sliding(&a[0], a[1].int(), a[1].int()))).doc(
        "Runs of `size` items.",
        "List(1, 2, 3).grouped(2)",
        "List(List(1, 2), List(3))",
    );
    t.add(
        "List[T?].flatten: List[T]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().filter(|item| !item.is_none())))),
    )
    .doc(
        "The inner lists joined; or the options, without the Nones.",
        "List(List(1), List(2, 3)).flatten",
        "List(1, 2, 3)",
    )
    .add("List[List[T]].flatten: List[T]", plain(|a, _| flatten(a[0].items())));
    t.add("List[T].mkString(sep: String = \"\"): String", plain(|a, call| join(&a[0], call, ["", a[1].str(), ""])))
        .doc("The items as one string.", r#"List(1, 2).mkString("-")"#, r#""1-2""#)
        .add(
            "List[T].mkString(start: String, sep: String, end: String): String",
            plain(|a, call| join(&a[0], call, [a[1].str(), a[2].str(), a[3].str()])),
        );
    t.add("List[(K, V)].toMap: Map[K, V]", plain(|a, _| Ok(Value::map(a[0].items())))).doc(
        "A map of the pairs. The last pair for a key wins.",
        r#"List(("a", 1)).toMap"#,
        r#"Map("a" -> 1)"#,
    );
    t.add("List[T].foreach(f: T => Any): Unit", higher(|a, f| each(&a[0], f).map(|_| Value::Unit))).doc(
        "Runs `f` on each item.",
        "n = longAccumulator(\"n\"); List(1, 2).foreach(n.add(_)); n.value",
        "3",
    );
    t.add(
        "List[T].toList|toSeq|toArray|iterator|toVector: List[T]",
        plain(|a, _| Ok(std::mem::take(&mut a[0]))).with_kernel(|a, _| a.first().cloned()),
    )
    .takes_range()
    .doc("The list itself, for Scala habits.", "(1 to 2).toList", "List(1, 2)");
}

fn size(list: &Value) -> i64 {
    if let Value::Range(range) = list { range.len as i64 } else { list.items().len() as i64 }
}

fn item(list: &Value, index: i64) -> Outcome {
    let item = usize::try_from(index).ok().and_then(|index| list.items().get(index));
    item.cloned().ok_or_else(|| {
        format!(
            "index {index} is outside a list of {}; check its size first, or use lift({index}) to get None",
            counted(list.items().len(), "item")
        )
    })
}

fn or_empty(item: Option<&Value>, name: &str) -> Outcome {
    item.cloned().ok_or_else(|| format!("{name} of an empty list; check nonEmpty first"))
}

fn slice(list: &Value, from: i64, until: i64) -> Value {
    let until = until.clamp(0, size(list));
    Value::list(&list.items()[from.clamp(0, until) as usize..until as usize])
}

fn within_limit(items: usize) -> Result<(), String> {
    if items <= MAX_LIST_ITEMS {
        Ok(())
    } else {
        Err(format!("a list holds at most {MAX_LIST_ITEMS} items; keep this many in an RDD"))
    }
}

/// Grows the longer list in place, if nothing else holds it.
fn concatenate(left: Value, right: Value) -> Outcome {
    let (Value::List(mut left), Value::List(mut right)) = (left, right) else { return Ok(Value::list::<Value>([])) };
    within_limit(left.len() + right.len())?;
    if left.len() >= right.len() {
        Arc::make_mut(&mut left).append(&right);
        return Ok(Value::List(left));
    }
    Arc::make_mut(&mut right).prepend(&left);
    Ok(Value::List(right))
}

fn append(args: &mut [Value], _: &Expr) -> Outcome {
    let mut list = std::mem::take(&mut args[0]);
    if let Value::List(items) = &mut list {
        Arc::make_mut(items).append(&args[1..]);
    }
    Ok(list)
}

fn updated(args: &mut [Value], _: &Expr) -> Outcome {
    item(&args[0], args[1].int())?;
    Ok(Value::list(args[0].items().iter().zip(0..).map(|(old, at)| if at == args[1].int() { &args[2] } else { old })))
}

fn sum_ints(args: &mut [Value], _: &Expr) -> Outcome {
    Ok(args[0].items().iter().try_fold(0i64, |sum, n| sum.checked_add(n.int())).ok_or(OVERFLOW)?.into())
}

fn sorted(items: &[Value], keys: &[Value]) -> Value {
    let mut keyed: Vec<_> = keys.iter().zip(items).collect();
    keyed.sort_by_key(|(key, _)| *key);
    Value::list(keyed.into_iter().map(|(_, item)| item))
}

fn flatten(lists: &[Value]) -> Outcome {
    within_limit(lists.iter().map(|list| list.items().len()).sum())?;
    Ok(Value::list(lists.iter().flat_map(Value::items)))
}

/// Where each window starts. The last one is the first that reaches the end.
fn window_starts(len: usize, size: usize, step: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(step).take_while(move |start| *start == 0 || (start - step).saturating_add(size) < len)
}

fn sliding(list: &Value, size: i64, step: i64) -> Outcome {
    if size < 1 || step < 1 {
        return Err("a window's size and step must be at least 1".into());
    }
    let starts = || window_starts(list.items().len(), saturated(size), saturated(step));
    within_limit(starts().count().saturating_mul(list.items().len().min(saturated(size))))?;
    Ok(Value::list(starts().map(|start| slice(list, start as i64, size.saturating_add(start as i64)))))
}

fn join(list: &Value, call: &Expr, [start, separator, end]: [&str; 3]) -> Outcome {
    let mut joined = start.to_string();
    for (at, item) in list.items().iter().enumerate() {
        joined.push_str(if at > 0 { separator } else { "" });
        joined.push_str(&text::to_string(item, call.args[0].ty.element()));
        check_bytes(joined.len())?;
    }
    Ok((joined + end).into())
}

fn each(list: &Value, f: Apply) -> Result<Vec<Value>, Diagnostic> {
    let mut results = Growing::to(list.items().len());
    for item in list.items() {
        results.push(f(&mut [item.clone()])?)?;
    }
    Ok(results.items)
}

fn those(list: &Value, f: Apply, wanted: bool) -> Result<Value, Diagnostic> {
    Ok(Value::list(
        each(list, f)?.iter().zip(list.items()).filter(|(test, _)| test.is_true() == wanted).map(|(_, item)| item),
    ))
}

/// The index of the first item for which `f` gives `wanted`. Later items are not tried.
fn first(list: &Value, f: Apply, wanted: bool) -> Result<Option<usize>, Diagnostic> {
    for (at, item) in list.items().iter().enumerate() {
        if f(&mut [item.clone()])?.is_true() == wanted {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn leading(list: &Value, f: Apply) -> Result<i64, Diagnostic> {
    Ok(first(list, f, false)?.map_or(size(list), |at| at as i64))
}

fn fold(zero: Value, items: &[Value], f: Apply) -> Result<Value, Diagnostic> {
    items.iter().try_fold(zero, |state, item| f(&mut [state, item.clone()]))
}

fn scan(args: &mut [Value], f: Apply) -> Result<Value, Diagnostic> {
    let mut states = Growing::to(args[0].items().len() + 1);
    states.push(args[1].clone())?;
    for (at, item) in args[0].items().iter().enumerate() {
        states.push(f(&mut [states.items[at].clone(), item.clone()])?)?;
    }
    Ok(Value::list(states.items))
}

fn fill(args: &mut [Value], f: Apply) -> Result<Value, Diagnostic> {
    let length = saturated(args[0].int().max(0));
    within_limit(length)?;
    let mut list = Growing::to(length);
    for _ in 0..length {
        list.push(f(&mut [])?)?;
    }
    Ok(Value::list(list.items))
}

fn group_by(args: &mut [Value], f: Apply) -> Result<Value, Diagnostic> {
    let mut groups: IndexMap<Value, Vec<&Value>, foldhash::fast::RandomState> = IndexMap::default();
    for (key, item) in each(&args[0], f)?.into_iter().zip(args[0].items()) {
        groups.entry(key).or_default().push(item);
    }
    Ok(Value::Map(Arc::new(groups.into_iter().map(|(key, items)| (key, Value::list(items))).collect())))
}
