//! Lists joined, turned, paired and cut into runs.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Outcome, columns, flatten, item, slice, sorted, within_limit};
use crate::data::Value;
use crate::data::limits::saturated;
use crate::library::table::{plain, written};
use crate::library::{Call, Merge, Table, Tag};

pub fn add(t: &mut Table) {
    t.add(
        "List[T].++(other: List[T]): List[T]",
        plain(|a, _| concatenate(std::mem::take(&mut a[0]), std::mem::take(&mut a[1])))
            .with_kernel(columns::concatenate),
    )
    .doc("One list after the other.", "List(1) ++ List(2, 3)", "List(1, 2, 3)")
    .scala("$0 ++ $1")
    .tag(Tag::Merges(Merge::Lists));
    t.add("List[T].:+(item: T): List[T]", plain(append).with_kernel(columns::append))
        .doc("With one more item at the end.", "List(1) :+ 2", "List(1, 2)")
        .scala("$0.:+($1)");
    t.add("List[T].updated(index: Int, item: T): List[T]", plain(updated))
        .doc("With one item replaced.", "List(5, 6).updated(0, 1)", "List(1, 6)")
        .scala("$0.updated(#1, $2)");
    t.add(
        "List[T].reverse: List[T]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().rev()))).with_kernel(columns::reverse),
    )
    .doc("Backwards.", "List(1, 2).reverse", "List(2, 1)")
    .scala("$0.reverse")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[K].distinct: List[K]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().collect::<IndexSet<_, foldhash::fast::RandomState>>())))
            .with_kernel(columns::distinct),
    )
    .doc("Each item once, where it first came.", "List(3, 1, 3).distinct", "List(3, 1)")
    .scala("$0.distinct")
    .rebuilt("same(result)");
    t.add("List[K].sorted: List[K]", plain(|a, _| Ok(sorted(a[0].items(), a[0].items()))).with_kernel(columns::sorted))
        .doc("In rising order.", "List(3, 1, 2).sorted", "List(1, 2, 3)")
        .scala("$0.toVector.sorted{[%K]}")
        .rebuilt("same(result)")
        .tag(Tag::Sorts);
    t.add(
        "List[T].zip(other: List[U]): List[(T, U)]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().zip(a[1].items()).map(|(x, y)| Value::pair(x, y)))))
            .with_kernel(columns::zip),
    )
    .doc("Pairs of items, as far as the shorter list goes.", r#"List(1, 2).zip(List("a"))"#, r#"List((1, "a"))"#)
    .scala("$0.zip($1)");
    t.add(
        "List[T].zipWithIndex: List[(T, Int)]",
        plain(|a, _| Ok(Value::list(a[0].items().iter().enumerate().map(|(at, x)| Value::pair(x, at))))),
    )
    .doc("Each item with its index.", r#"List("a").zipWithIndex"#, r#"List(("a", 0))"#)
    .scala("$0.zip(0L until Int.MaxValue)");
    t.add(
        "List[T].sliding(size: Int, step: Int = 1): List[List[T]]",
        plain(|a, _| sliding(&a[0], a[1].int(), a[2].int())).with_kernel(columns::sliding),
    )
    .doc(
        "Windows of `size` items. The last may be shorter.",
        "List(1, 2, 3).sliding(2)",
        "List(List(1, 2), List(2, 3))",
    )
    .scala("$0.sliding(#1, #2).toVector")
    .rebuilt("result.map(same)");
    t.add("List[T].grouped(size: Int): List[List[T]]", plain(|a, _| sliding(&a[0], a[1].int(), a[1].int())))
        .doc("Runs of `size` items.", "List(1, 2, 3).grouped(2)", "List(List(1, 2), List(3))")
        .scala("$0.grouped(#1).toVector")
        .rebuilt("result.map(same)");
    t.add("List[Option[T]].flatten: List[T]", plain(|a, _| Ok(present_items(&a[0]))))
        .doc(
            "The inner lists joined; or the options, without the Nones.",
            "List(List(1), List(2, 3)).flatten",
            "List(1, 2, 3)",
        )
        .scala("$0.flatten[%T]");
    t.add("List[T?].flatten: List[T]", plain(|a, _| Ok(present_items(&a[0])))).scala("$0.flatten[%T]");
    t.add("List[List[T]].flatten: List[T]", plain(|a, _| flatten(a[0].items()))).scala("$0.flatten[%T]");
    t.add("List[T].::(item: T): List[T]", written("List(item) ++ self")).doc(
        "With an item or a list in front. These operators group to the right.",
        "0 :: List(1) ::: 2 +: Nil",
        "List(0, 1, 2)",
    );
    t.add("List[T].+:(item: T): List[T]", written("List(item) ++ self"));
    t.add("List[T].:::(front: List[T]): List[T]", written("front ++ self"));
    t.add("List[(A, B)].unzip: (List[A], List[B])", written("(self.map(_._1), self.map(_._2))")).doc(
        "The first parts, and the second.",
        r#"List((1, "a")).unzip"#,
        r#"(List(1), List("a"))"#,
    );
    t.add(
        "List[T].zipAll(other: List[U], ours: T, theirs: U): List[(T, U)]",
        written(
            "(self ++ List.fill(other.size - self.size)(ours)).zip(other ++ List.fill(self.size - \
         other.size)(theirs))",
        ),
    )
    .doc("As `zip`, with the shorter list filled up.", "List(1).zipAll(List(2, 3), 0, 0)", "List((1, 2), (0, 3))");
    t.add("List[K].diff(other: List[K]): List[K]", plain(|a, _| Ok(by_counts(&a[0], &a[1], false))))
        .doc(
            "Its items without, or only, those in `other`, as often as they are there.",
            "List(1, 1, 2).diff(List(1))",
            "List(1, 2)",
        )
        .scala("$0.diff($1)")
        .rebuilt("same(result)");
    t.add("List[K].intersect(other: List[K]): List[K]", plain(|a, _| Ok(by_counts(&a[0], &a[1], true))))
        .scala("$0.intersect($1)")
        .rebuilt("same(result)");
    t.add("List[T].concat|union(other: List[T]): List[T]", written("self ++ other"))
        .doc(
            "Other spellings of `++`, `==`, `filter` and the list itself.",
            "List(1).concat(List(2)).view.sameElements(1 to 2)",
            "true",
        )
        .rebuilt("same(result)");
    t.add("List[T].sameElements(other: List[T]): Boolean", written("self == other"));
    t.add("List[T].withFilter(f: T => Boolean): List[T]", written("self.filter(f)")).rebuilt("same(result)");
    t.add("List[T].view|toIterator|toIterable|toIndexedSeq|clone: List[T]", written("self"));
}

fn present_items(options: &Value) -> Value {
    Value::list(options.items().iter().filter(|item| !item.is_none()).map(|item| item.clone().into_held()))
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

fn append(args: &mut [Value], _: &dyn Call) -> Outcome {
    let mut list = std::mem::take(&mut args[0]);
    if let Value::List(items) = &mut list {
        Arc::make_mut(items).append(&args[1..]);
    }
    Ok(list)
}

fn updated(args: &mut [Value], _: &dyn Call) -> Outcome {
    item(&args[0], args[1].int())?;
    Ok(Value::list(args[0].items().iter().zip(0..).map(|(old, at)| if at == args[1].int() { &args[2] } else { old })))
}

fn sliding(list: &Value, size: i64, step: i64) -> Outcome {
    if size < 1 || step < 1 {
        return Err("a window's size and step must be at least 1".into());
    }
    let starts = || columns::window_starts(list.items().len(), saturated(size), saturated(step));
    within_limit(starts().count().saturating_mul(list.items().len().min(saturated(size))))?;
    Ok(Value::list(starts().map(|start| slice(list, start as i64, size.saturating_add(start as i64)))))
}

/// The items of `list` that can, or else cannot, each be paired with one of `other`.
fn by_counts(list: &Value, other: &Value, is_paired: bool) -> Value {
    let mut unpaired = foldhash::HashMap::<&Value, i64>::default();
    other.items().iter().for_each(|item| *unpaired.entry(item).or_default() += 1);
    Value::list(list.items().iter().filter(|item| {
        let left = unpaired.entry(item).or_default();
        *left -= 1;
        (*left >= 0) == is_paired
    }))
}
