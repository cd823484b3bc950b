//! Functions on lists. This file makes them, and has what the others share.

mod arranging;
mod columns;
mod numbers;
pub mod quantiles;
mod reading;
mod with_lambdas;

use crate::data::limits::{Growing, check_bytes, saturated};
use crate::data::text::counted;
use crate::data::{MAX_LIST_ITEMS, Value};
use crate::diagnostic::Diagnostic;
use crate::library::table::{higher, plain, written};
use crate::library::{Apply, INTERNAL, Table, Tag};

type Outcome = Result<Value, String>;

pub fn add(t: &mut Table) {
    t.section = "Lists";
    t.add(
        "List|Seq|Array|Iterator|Vector|Iterable|IndexedSeq(items: T*): List[T]",
        plain(|a, _| check_bytes(Value::bytes_of(a)).map(|()| Value::list(&*a))).with_kernel(columns::of_items),
    )
    .doc("A list.", "List(1, 2.5)", "List(1.0, 2.5)")
    .scala("Vector($*)")
    .tag(Tag::MakesOfArguments);
    t.add(
        " Nil|List.empty|Seq.empty|Iterator.empty|Array.empty|Vector.empty|Iterable.empty: List[T]",
        plain(|_, _| Ok(Value::list::<Value>([]))),
    )
    .scala("Vector.empty[%T]");
    t.add(
        " List.fill|Seq.fill|Array.fill|Vector.fill|Iterator.fill|Array.ofDim(n: Int)(item: => T): List[T]",
        higher(fill),
    )
    .doc("A list of `n` items.", "List.fill(2)(0)", "List(0, 0)")
    .scala("Vector.fill(#0)($1)")
    .tag(Tag::FillsWithZeros);
    t.add(
        " Range|List.range|Seq.range|Array.range(start: Int, end: Int, step: Int = 1): List[Int]",
        written("start until end by step"),
    )
    .doc("The Ints from `start` up to but not including `end`.", "List.range(0, 3)", "List(0, 1, 2)");
    t.add(" List.tabulate|Seq.tabulate|Array.tabulate(n: Int)(f: Int => T): List[T]", written("(0 until n).map(f)"))
        .doc("`f` of each index.", "List.tabulate(3)(_ * 2)", "List(0, 2, 4)");
    t.add(" Iterator.single(item: T): List[T]", written("List(item)"));
    reading::add(t);
    arranging::add(t);
    with_lambdas::add(t);
    numbers::add(t);

    t.section = INTERNAL;
    t.add("as item(item: T): List[T]", written("List(item)"));
    t.add("no items(): List[T]", written("List()"));
    t.add("repeat while(state: U, step: U => (Boolean, U)): U", higher(repeat)).scala("Rddsh.repeatWhile[%U]($0)($1)");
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

fn sorted(items: &[Value], keys: &[Value]) -> Value {
    let mut keyed: Vec<_> = keys.iter().zip(items).collect();
    keyed.sort_by_key(|(key, _)| *key);
    Value::list(keyed.into_iter().map(|(_, item)| item))
}

fn flatten(lists: &[Value]) -> Outcome {
    within_limit(lists.iter().map(|list| list.items().len()).sum())?;
    Ok(Value::list(lists.iter().flat_map(Value::items)))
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

fn repeat(args: &mut [Value], step: Apply) -> Result<Value, Diagnostic> {
    let mut state = std::mem::take(&mut args[0]);
    loop {
        let next = step(&mut [state])?;
        state = next.field(1).clone();
        if !next.field(0).is_true() {
            return Ok(state);
        }
    }
}
