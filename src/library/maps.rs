//! Functions on maps.

use std::sync::Arc;

use std::sync::LazyLock;

use crate::data::limits::Growing;
use crate::data::text;
use crate::data::{Map, Value};
use crate::diagnostic::Result;
use crate::library::table::{higher, plain, written};
use crate::library::{Apply, Call, LookUp, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Maps";
    t.add("Map(entries: (K, V)*): Map[K, V]", plain(|a, _| Ok(Value::map(&*a))))
        .doc(
            "A map. It has every list function too, and stays a map while those give pairs.",
            r#"Map("a" -> 1, "b" -> 2).map(_._2).sum"#,
            "3",
        )
        .scala("Rddsh.OrderedMap{[%K, %V]}($*)")
        .tag(Tag::MakesOfArguments);
    t.add(" Map.empty: Map[K, V]", plain(|_, _| Ok(Value::map([])))).scala("Rddsh.OrderedMap.empty[%K, %V]");
    t.add("Map[K, V].apply(key: K): V", plain(look_up))
        .doc("The value for a key, or an error. Written `map(key)`.", r#"Map("a" -> 1)("a")"#, "1")
        .scala("$0.apply($1)")
        .tag(Tag::LooksUp(LookUp::Apply));
    t.add("Map[K, V].get(key: K): Option[V]", plain(|a, _| Ok(Value::option(entries(&a[0]).get(&a[1])))))
        .doc("The value for a key, or None.", r#"Map("a" -> 1).get("b")"#, "None")
        .scala("$0.get($1)")
        .tag(Tag::LooksUp(LookUp::Get));
    t.add(
        "Map[K, V].getOrElse(key: K, default: => V): V",
        higher(|a, f| entries(&a[0]).get(&a[1]).map_or_else(|| f(&mut []), |value| Ok(value.clone()))),
    )
    .doc("The value for a key, or `default`.", r#"Map("a" -> 1).getOrElse("b", 0)"#, "0")
    .scala("$0.getOrElse($1, $2)")
    .tag(Tag::LooksUp(LookUp::GetOrElse));
    t.add("Map[K, V].contains(key: K): Boolean", plain(|a, _| Ok(entries(&a[0]).contains_key(&a[1]).into())))
        .doc("Whether it has the key.", r#"Map("a" -> 1).contains("a")"#, "true")
        .scala("$0.contains($1)")
        .tags([Tag::LooksUp(LookUp::Contains), Tag::NeverFails]);
    t.add("Map[K, V].keys|keySet: Set[K]", plain(|a, _| Ok(Value::set(entries(&a[0]).keys().cloned()))))
        .doc("The keys, in the order in which they were added.", r#"Map("a" -> 1).keys"#, r#"Set("a")"#)
        .scala("Rddsh.setOf[%K]($0.keys.toVector)");
    t.add("Map[K, V].values: List[V]", plain(|a, _| Ok(Value::list(entries(&a[0]).values()))))
        .doc("The values.", r#"Map("a" -> 1).values"#, "List(1)")
        .scala("$0.values.toVector");
    t.add("Map[K, V].size: Int", plain(|a, _| Ok(entries(&a[0]).len().into())))
        .doc("How many entries it has.", r#"Map("a" -> 1).size"#, "1")
        .scala("$0.size.toLong")
        .tag(Tag::Size);
    t.add("Map[K, V].mapValues(f: V => U): Map[K, U]", higher(map_values))
        .doc("The same keys, with `f` of each value.", r#"Map("a" -> 1).mapValues(_ + 1)"#, r#"Map("a" -> 2)"#)
        .scala("Rddsh.mapValues[%K, %V, %U]($0)($1)");
    t.add("Map[K, V].filter(f: ((K, V)) => Boolean): Map[K, V]", higher(filter))
        .doc("The entries for which `f` holds.", r#"Map("a" -> 1, "b" -> 2).filter(_._2 > 1)"#, r#"Map("b" -> 2)"#)
        .scala("$0.filter($1)")
        .tag(Tag::Test);
    t.add(
        "Map[K, V].updated(key: K, value: V): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(&a[1], &a[2])]))),
    )
    .doc(
        "With one entry added or replaced, or with those of another map.",
        r#"Map("a" -> 1).updated("a", 2)"#,
        r#"Map("a" -> 2)"#,
    )
    .scala("$0.updated($1, $2)");
    t.add(
        "Map[K, V].+(entry: (K, V)): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(a[1].field(0), a[1].field(1))]))),
    )
    .scala("$0.+($1)");
    t.add(
        "Map[K, V].++(other: Map[K, V]): Map[K, V]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), entries(&a[1])))),
    )
    .scala("Rddsh.withEntries[%K, %V]($0, $1)");
    t.add("Map[K, V].++(other: List[(K, V)]): Map[K, V]", written("self ++ other.toMap"));
    t.add("Map[K, V].--(keys: List[K]): Map[K, V]", plain(|a, _| Ok(without(&a[0], &a[1]))))
        .doc("Without some keys, or without one.", r#"Map("a" -> 1, "b" -> 2) - "a""#, r#"Map("b" -> 2)"#)
        .scala("$0.--($1)");
    t.add("Map[K, V].-|removed(key: K): Map[K, V]", written("self -- List(key)"));
    t.add("Map[K, V].filterKeys(f: K => Boolean): Map[K, V]", written("self.filter(entry => f(entry._1))")).doc(
        "The entries whose keys pass.",
        r#"Map(1 -> "a", 2 -> "b").view.filterKeys(_ > 1)"#,
        r#"Map(2 -> "b")"#,
    );
    t.add("Map[K, V].view: Map[K, V]", written("self"));
    t.add(
        "Map[K, V].toList|toSeq|toArray|iterator: List[(K, V)]",
        plain(|a, _| Ok(Value::list(entries(&a[0]).iter().map(|(k, v)| Value::pair(k, v))))),
    )
    .doc("The entries as pairs.", r#"Map("a" -> 1).toList"#, r#"List(("a", 1))"#)
    .scala("$0.toVector");
}

pub(super) fn entries(map: &Value) -> &Map {
    static NONE: LazyLock<Map> = LazyLock::new(Map::default);
    if let Value::Map(map) = map { map } else { &NONE }
}

fn look_up(args: &mut [Value], call: &dyn Call) -> std::result::Result<Value, String> {
    let missing =
        || format!("the map has no key {}; use get or getOrElse", text::to_source(&args[1], call.argument(1), 60));
    entries(&args[0]).get(&args[1]).cloned().ok_or_else(missing)
}

/// Changes the map in place if nothing else holds it, as in a fold.
pub(super) fn extended<'a>(mut map: Value, more: impl IntoIterator<Item = (&'a Value, &'a Value)>) -> Value {
    if let Value::Map(entries) = &mut map {
        Arc::make_mut(entries).extend(more.into_iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    map
}

/// A set or a map without the keys in a list.
pub(super) fn without(held: &Value, keys: &Value) -> Value {
    let gone: foldhash::HashSet<&Value> = keys.items().iter().collect();
    let kept = entries(held).iter().filter(|(key, _)| !gone.contains(key));
    Value::Map(Arc::new(kept.map(|(key, value)| (key.clone(), value.clone())).collect()))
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
