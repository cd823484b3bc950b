//! The size, the items and the parts of a list.

use super::{Outcome, columns, item, or_empty, size, slice};
use crate::data::Value;
use crate::data::limits::check_bytes;
use crate::data::text;
use crate::library::prints_as_in_scala;
use crate::library::table::{plain, unchanged, written};
use crate::library::{Aggregate, Call, LookUp, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("List[T].apply(index: Int): T", plain(|a, _| item(&a[0], a[1].int())).with_kernel(columns::item))
        .doc("An item, counted from 0. Written `list(index)`.", "List(5, 6)(1)", "6")
        .scala("$0.apply(#1)")
        .tag(Tag::HandsOnItems);
    t.add(
        "List[T].lift(index: Int): Option[T]",
        plain(|a, _| Ok(Value::option(item(&a[0], a[1].int()).ok().as_ref()))),
    )
    .doc("An item, or None if there is none at that index.", "List(5, 6).lift(2)", "None")
    .scala("$0.lift(#1)");
    t.add(
        "List[T].size|length: Int",
        plain(|a, _| Ok(size(&a[0]).into())).with_kernel(|a, _| columns::sizes(a, |size| size)),
    )
    .doc("How many items it has.", "List(5, 6).size", "2")
    .scala("$0.size.toLong")
    .tags([Tag::TakesRange, Tag::VisitsItems, Tag::Size]);
    t.add(
        "List[T].isEmpty: Boolean",
        plain(|a, _| Ok((size(&a[0]) == 0).into())).with_kernel(|a, _| columns::sizes(a, |size| size == 0)),
    )
    .doc("Whether it has no items.", "List().isEmpty", "true")
    .scala("$0.isEmpty")
    .tags([Tag::VisitsItems, Tag::NeverFails]);
    t.add(
        "List[T].nonEmpty: Boolean",
        plain(|a, _| Ok((size(&a[0]) > 0).into())).with_kernel(|a, _| columns::sizes(a, |size| size > 0)),
    )
    .doc("Whether it has any.", "List(0).nonEmpty", "true")
    .scala("$0.nonEmpty")
    .tags([Tag::VisitsItems, Tag::NeverFails]);
    t.add(
        "List[T].head: T",
        plain(|a, _| or_empty(a[0].items().first(), "head")).with_kernel(|a, _| columns::pick(&a[0], |_, _| 0)),
    )
    .doc("The first item.", "List(5, 6).head", "5")
    .scala("$0.head")
    .tag(Tag::HandsOnItems);
    t.add("List[T].headOption: Option[T]", plain(|a, _| Ok(Value::option(a[0].items().first()))))
        .doc("The first item, or None.", "List().headOption", "None")
        .scala("$0.headOption");
    t.add(
        "List[T].last: T",
        plain(|a, _| or_empty(a[0].items().last(), "last"))
            .with_kernel(|a, _| columns::pick(&a[0], |_, size| size - 1)),
    )
    .doc("The last item.", "List(5, 6).last", "6")
    .scala("$0.last")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].tail: List[T]",
        plain(|a, _| or_empty(a[0].items().first(), "tail").map(|_| slice(&a[0], 1, i64::MAX))),
    )
    .doc("All but the first item.", "List(5, 6).tail", "List(6)")
    .scala("$0.tail")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].take(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], 0, a[1].int()))).with_kernel(|a, _| columns::slice(&a[0], None, Some(&a[1]))),
    )
    .doc("At most the first `n` items.", "List(5, 6, 7).take(2)", "List(5, 6)")
    .scala("$0.take(#1)")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].drop(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], a[1].int(), i64::MAX)))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&a[1]), None)),
    )
    .doc("All but the first `n` items.", "List(5, 6, 7).drop(2)", "List(7)")
    .scala("$0.drop(#1)")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].takeRight(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], size(&a[0]).saturating_sub(a[1].int()), i64::MAX)))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&columns::from_the_end(a)?), None)),
    )
    .doc("At most the last `n` items.", "List(5, 6, 7).takeRight(2)", "List(6, 7)")
    .scala("$0.takeRight(#1)")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].dropRight(n: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], 0, size(&a[0]).saturating_sub(a[1].int()))))
            .with_kernel(|a, _| columns::slice(&a[0], None, Some(&columns::from_the_end(a)?))),
    )
    .doc("All but the last `n` items.", "List(5, 6, 7).dropRight(2)", "List(5)")
    .scala("$0.dropRight(#1)")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add(
        "List[T].slice(from: Int, until: Int): List[T]",
        plain(|a, _| Ok(slice(&a[0], a[1].int(), a[2].int())))
            .with_kernel(|a, _| columns::slice(&a[0], Some(&a[1]), Some(&a[2]))),
    )
    .doc("The items from one index up to another.", "List(5, 6, 7).slice(1, 2)", "List(6)")
    .scala("$0.slice(#1, #2)")
    .rebuilt("same(result)")
    .tag(Tag::HandsOnItems);
    t.add("List[T].init: List[T]", written("self.reverse.tail.reverse"))
        .doc("All but the last item.", "List(5, 6).init", "List(5)")
        .rebuilt("same(result)");
    t.add("List[T].lastOption: Option[T]", written("self.takeRight(1).headOption")).doc(
        "The last item, or None.",
        "List(5, 6).lastOption",
        "Some(6)",
    );
    t.add("List[T].indices: List[Int]", written("0 until self.size")).doc(
        "Its indexes.",
        "List(5, 6).indices",
        "List(0, 1)",
    );
    t.add(
        "List[T].contains(item: T): Boolean",
        plain(|a, _| Ok(a[0].items().iter().any(|item| item.equals(&a[1])).into())).with_kernel(columns::contains),
    )
    .doc("Whether `item` is in it.", "List(5, 6).contains(6)", "true")
    .scala("$0.contains($1)")
    .tags([Tag::LooksUp(LookUp::Contains), Tag::NeverFails]);
    t.add(
        "List[T].indexOf(item: T): Int",
        plain(|a, _| Ok(a[0].items().iter().position(|item| item.equals(&a[1])).map_or(-1, |at| at as i64).into())),
    )
    .doc("Where `item` first is, or -1.", "List(5, 6).indexOf(6)", "1")
    .scala("$0.indexOf($1).toLong");
    t.add(
        "List[R].min: R",
        plain(|a, _| or_empty(a[0].items().iter().min(), "min"))
            .with_kernel(|a, _| columns::extreme(&a[0], std::cmp::Ordering::Less)),
    )
    .doc("The least item.", "List(3, 1, 2).min", "1")
    .scala("$0.min{[%R]}")
    .tags([Tag::Sorts, Tag::Aggregates(Aggregate::Min)]);
    t.add(
        "List[R].max: R",
        plain(|a, _| or_empty(a[0].items().iter().max(), "max"))
            .with_kernel(|a, _| columns::extreme(&a[0], std::cmp::Ordering::Greater)),
    )
    .doc("The greatest item.", "List(3, 1, 2).max", "3")
    .scala("$0.max{[%R]}")
    .tags([Tag::Sorts, Tag::Aggregates(Aggregate::Max)]);
    t.add(r#"List[T].mkString(sep: String = ""): String"#, plain(|a, call| join(&a[0], call, ["", a[1].str(), ""])))
        .doc("The items as one string.", r#"List(1, 2).mkString("-")"#, r#""1-2""#)
        .scala("$0.mkString($1)")
        .scala_if(has_items_to_show, "Rddsh.showEach(@0).mkString($1)");
    t.add(
        "List[T].mkString(start: String, sep: String, end: String): String",
        plain(|a, call| join(&a[0], call, [a[1].str(), a[2].str(), a[3].str()])),
    )
    .scala("$0.mkString($1, $2, $3)")
    .scala_if(has_items_to_show, "Rddsh.showEach(@0).mkString($1, $2, $3)");
    t.add("List[(K, V)].toMap: Map[K, V]", plain(|a, _| Ok(Value::map(a[0].items()))))
        .doc("A map of the pairs. The last pair for a key wins.", r#"List(("a", 1)).toMap"#, r#"Map("a" -> 1)"#)
        .scala("Rddsh.OrderedMap.from{[%K, %V]}($0)");
    t.add("List[T].toList|toSeq|toArray|iterator|toVector: List[T]", unchanged())
        .doc("The list itself, for Scala habits.", "(1 to 2).toList", "List(1, 2)")
        .scala("$0")
        .tags([Tag::TakesRange, Tag::HandsOnItems]);
}

fn has_items_to_show(call: &dyn Call) -> bool {
    !prints_as_in_scala(call.argument(0).element())
}

fn join(list: &Value, call: &dyn Call, [start, separator, end]: [&str; 3]) -> Outcome {
    let (items, ty) = (list.items(), call.argument(0).element());
    // What is sure to be too long is refused before any of it is made.
    let known = items.iter().map(|item| item.str().len() + separator.len()).fold(0, usize::saturating_add);
    check_bytes(known.saturating_sub(separator.len()))?;
    let mut joined = start.to_string();
    for (at, item) in items.iter().enumerate() {
        joined.push_str(if at > 0 { separator } else { "" });
        joined.push_str(&text::to_string(item, ty));
        check_bytes(joined.len())?;
    }
    Ok((joined + end).into())
}
