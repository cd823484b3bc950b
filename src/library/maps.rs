//! Functions on options and on maps.

use std::sync::{Arc, LazyLock};

use super::{Apply, Sweep, Table, higher, plain};
use crate::data::limits::Growing;
use crate::data::{Column, Map, Value, text};
use crate::diagnostic::Result;
use crate::eval::Expr;

pub fn add_options(t: &mut Table) {
    t.section = "Options";
    t.add(
        "Some|Option(value: T): T?",
        plain(|a, _| Ok(std::mem::take(&mut a[0])))
            .with_kernel(|a, len| Some(Column::optional(Arc::new(vec![true; len]), a[0].clone()))),
    )
    .doc("A value as an option.", "List(Some(1), None).flatten", "List(1)");
    t.add(
        "T?.getOrElse(default: => T): T",
        higher(|a, f| if a[0].is_none() { f(&mut []) } else { Ok(std::mem::take(&mut a[0])) }),
    )
    .sweep(Sweep::OrElse)
    .doc("The value, or `default` for None.", r#""x".toIntOption.getOrElse(0)"#, "0");
    t.add("T?.isDefined: Boolean", plain(|a, _| Ok((!a[0].is_none()).into())).with_kernel(|a, _| presence(&a[0]))).doc(
        "Whether it is not None.",
        r#""1".toIntOption.isDefined"#,
        "true",
    );
    t.add("T?.isEmpty: Boolean", plain(|a, _| Ok(is_empty(&a[0]).into()))).doc(
        "Whether it is None, or an empty string, list or map.",
        r#"Some("").isEmpty"#,
        "true",
    );
    t.add("T?.nonEmpty: Boolean", plain(|a, _| Ok((!is_empty(&a[0])).into()))).doc(
        "The opposite of `isEmpty`.",
        r#""x".toIntOption.nonEmpty"#,
        "false",
    );
    t.add("T?.get: T", plain(get).with_kernel(|a, len| Some(a[0].flatten()).filter(|values| values.len() == len))).doc(
        "The value. None is an error.",
        r#""1".toIntOption.get"#,
        "1",
    );
    t.add(
        "T?.map|flatMap(f: T => U): U?",
        higher(|a, f| if a[0].is_none() { Ok(Value::None) } else { f(&mut a[..1]) }),
    )
    .sweep(Sweep::Map)
    .doc("`f` of the value; None stays None.", r#""1".toIntOption.map(_ + 1)"#, "2");
    t.add(
        "T?.filter(f: T => Boolean): T?",
        higher(|a, f| Ok(if holds(&a[0], f)? { a[0].clone() } else { Value::None })),
    )
    .sweep(Sweep::Filter)
    .doc("The value if `f` holds for it, else None.", "Some(1).filter(_ > 1)", "None");
    t.add("T?.exists(f: T => Boolean): Boolean", higher(|a, f| Ok(holds(&a[0], f)?.into()))).sweep(Sweep::Exists).doc(
        "Whether there is a value and `f` holds for it.",
        "Some(2).exists(_ > 1)",
        "true",
    );

    t.section = super::INTERNAL;
    t.add(
        "T?.as list: List[T]",
        plain(|a, _| Ok(Value::list(a.iter().filter(|value| !value.is_none())))).with_kernel(as_lists),
    );
}

pub fn add(t: &mut Table) {
    t.section = "Maps";
    t.add("Map(entries: (K, V)*): Map[K, V]", plain(|a, _| Ok(Value::map(&*a))))
        .doc(
            "A map. Every list function works on it too, as on its list of pairs.",
            r#"Map("a" -> 1, "b" -> 2).map(_._2).sum"#,
            "3",
        )
        .add(" Map.empty: Map[K, V]", plain(|_, _| Ok(Value::map([]))));
    t.add("Map[K, V].apply(key: K): V", plain(look_up)).doc(
        "The value for a key, or an error. Written `map(key)`.",
        r#"Map("a" -> 1)("a")"#,
        "1",
    );
    t.add("Map[K, V].get(key: K): V?", plain(|a, _| Ok(entries(&a[0]).get(&a[1]).into()))).doc(
        "The value for a key, or None.",
        r#"Map("a" -> 1).get("b")"#,
        "None",
    );
    t.add(
        "Map[K, V].getOrElse(key: K, default: => V): V",
        higher(|a, f| entries(&a[0]).get(&a[1]).map_or_else(|| f(&mut []), |value| Ok(value.clone()))),
    )
    .doc("The value for a key, or `default`.", r#"Map("a" -> 1).getOrElse("b", 0)"#, "0");
    t.add("Map[K, V].contains(key: K): Boolean", plain(|a, _| Ok(entries(&a[0]).contains_key(&a[1]).into()))).doc(
        "Whether it has the key.",
        r#"Map("a" -> 1).contains("a")"#,
        "true",
    );
    t.add("Map[K, V].keys|keySet: List[K]", plain(|a, _| Ok(Value::list(entries(&a[0]).keys())))).doc(
        "The keys, in the order in which they were added.",
        r#"Map("a" -> 1).keys"#,
        r#"List("a")"#,
    );
    t.add("Map[K, V].values: List[V]", plain(|a, _| Ok(Value::list(entries(&a[0]).values())))).doc(
        "The values.",
        r#"Map("a" -> 1).values"#,
        "List(1)",
    );
    t.add("Map[K, V].size: Int", plain(|a, _| Ok(entries(&a[0]).len().into()))).doc(
        "How many entries it has.",
        r#"Map("a" -> 1).size"#,
        "1",
    );
    t.add("Map[K, V].mapValues(f: V => U): Map[K, U]", higher(map_values)).doc(
        "The same keys, with `f` of each value.",
        r#"Map("a" -> 1).mapValues(_ + 1)"#,
        r#"Map("a" -> 2)"#,
    );
    t.add("Map[K, V].filter(f: ((K, V)) => Boolean): Map[K, V]", higher(filter)).doc(
        "The entries for which `f` holds.",
        r#"Map("a" -> 1, "b" -> 2).filter(_._2 > 1)"#,
        r#"Map("b" -> 2)"#,
    );
    t.add(
        "Map[K, V].updated(key: K, value: V): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(&a[1], &a[2])]))),
    )
    .doc(
        "With one entry added or replaced, or with those of another map.",
        r#"Map("a" -> 1).updated("a", 2)"#,
        r#"Map("a" -> 2)"#,
    )
    .add(
        "Map[K, V].+(entry: (K, V)): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(a[1].field(0), a[1].field(1))]))),
    )
    .add(
        "Map[K, V].++(other: Map[K, V]): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), entries(&a[1])))),
    );
    t.add(
        "Map[K, V].toList|toSeq|toArray|iterator: List[(K, V)]",
        plain(|a, _| Ok(Value::list(entries(&a[0]).iter().map(|(k, v)| Value::pair(k, v))))),
    )
    .doc("The entries as pairs.", r#"Map("a" -> 1).toList"#, r#"List(("a", 1))"#);
}

fn presence(options: &Column) -> Option<Column> {
    if let Column::Option(present, _) = options { Some(Column::Bool(present.clone())) } else { None }
}

fn as_lists(args: &[Column], _: usize) -> Option<Column> {
    let Column::Option(present, values) = &args[0] else { return None };
    Some(Column::lists(
        present.iter().zip(0..).map(|(is, row)| [row, row + u32::from(*is)]).collect(),
        (**values).clone(),
    ))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Str(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(map) => map.is_empty(),
        other => other.is_none(),
    }
}

fn get(args: &mut [Value], _: &Expr) -> std::result::Result<Value, String> {
    if args[0].is_none() {
        Err("get of None; use getOrElse, or check isDefined first".into())
    } else {
        Ok(std::mem::take(&mut args[0]))
    }
}

fn holds(option: &Value, f: Apply) -> Result<bool> {
    Ok(!option.is_none() && f(&mut [option.clone()])?.is_true())
}

pub(super) fn entries(map: &Value) -> &Map {
    static NONE: LazyLock<Map> = LazyLock::new(Map::default);
    if let Value::Map(map) = map { map } else { &NONE }
}

fn look_up(args: &mut [Value], call: &Expr) -> std::result::Result<Value, String> {
    let missing =
        || format!("the map has no key {}; use get or getOrElse", text::to_source(&args[1], &call.args[1].ty, 60));
    entries(&args[0]).get(&args[1]).cloned().ok_or_else(missing)
}

/// Changes the map in place if nothing else holds it, as in a fold.
pub(super) fn extended<'a>(mut map: Value, more: impl IntoIterator<Item = (&'a Value, &'a Value)>) -> Value {
    if let Value::Map(entries) = &mut map {
        Arc::make_mut(entries).extend(more.into_iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    map
}

fn map_values(args: &mut [Value], f: Apply) -> Result<Value> {
    let map = entries(&args[0]);
    let mut values = Growing::to(map.len());
    for value in map.values() {
        values.push(f(&mut [value.clone()])?)?;
    }
    Ok(Value::Map(Arc::new(map.keys().cloned().zip(values.items).collect())))
}

fn filter(args: &mut [Value], f: Apply) -> Result<Value> {
    let mut kept = Map::default();
    for (key, value) in entries(&args[0]) {
        if f(&mut [Value::pair(key, value)])?.is_true() {
            kept.insert(key.clone(), value.clone());
        }
    }
    Ok(Value::Map(Arc::new(kept)))
}
