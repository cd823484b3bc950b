//! Sets, and more functions on maps and options.

use std::sync::Arc;

use crate::data::Value;
use crate::library::maps::{entries, extended};
use crate::library::{Table, plain, written};

pub fn add(t: &mut Table) {
    t.section = "Sets";
    t.add("Set(items: K*): Set[K]", plain(|a, _| Ok(Value::set(a.iter().cloned()))))
        .doc(
            "Each item once, in the order in which they were added. Every list function works on it too.",
            "Set(2, 1, 2).map(_ * 2)",
            "Set(4, 2)",
        )
        .add(" Set.empty: Set[K]", plain(|_, _| Ok(Value::set([]))))
        .add("List[K].toSet: Set[K]", plain(|a, _| Ok(Value::set(a[0].items().iter().cloned()))));
    t.add("Set[K].contains|apply(item: K): Boolean", plain(|a, _| Ok(entries(&a[0]).contains_key(&a[1]).into()))).doc(
        "Whether it has the item. A set is also the function that says so.",
        "List(1, 2).filter(Set(2, 3))",
        "List(2)",
    );
    t.add("Set[K].size: Int", plain(|a, _| Ok(entries(&a[0]).len().into()))).doc(
        "How many items it has.",
        "Set(1, 1).size",
        "1",
    );
    t.add("Set[K].+(item: K): Set[K]", plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(&a[1], &Value::Unit)]))))
        .doc("With one more item, or with those of a list or a set.", "Set(1) + 2 ++ List(3)", "Set(1, 2, 3)")
        .add(
            "Set[K].++|union(others: List[K]): Set[K]",
            plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), a[1].items().iter().map(|item| (item, &Value::Unit))))),
        )
        .add("Set[K].|(others: Set[K]): Set[K]", written("self ++ others"));
    t.add("Set[K].--|diff(others: List[K]): Set[K]", plain(|a, _| Ok(without(&a[0], &a[1]))))
        .doc("Without some items, or without one.", "Set(1, 2, 3) - 1 -- Set(2)", "Set(3)")
        .add("Set[K].-(item: K): Set[K]", written("self -- List(item)"));
    t.add("Set[K].intersect|&(other: Set[K]): Set[K]", written("self.filter(other.contains(_))")).doc(
        "The items that are in both.",
        "Set(1, 2).intersect(Set(2, 3))",
        "Set(2)",
    );
    t.add("Set[K].subsetOf(other: Set[K]): Boolean", written("self.forall(other.contains(_))")).doc(
        "Whether `other` has all its items.",
        "Set(1).subsetOf(Set(1, 2))",
        "true",
    );
    t.add("Set[K].toList|toSeq|toArray|iterator: List[K]", plain(|a, _| Ok(Value::list(entries(&a[0]).keys())))).doc(
        "Its items.",
        "Set(2, 1).toList.sorted",
        "List(1, 2)",
    );

    t.section = "More on maps and options";
    t.add("Map[K, V].--(keys: List[K]): Map[K, V]", plain(|a, _| Ok(without(&a[0], &a[1]))))
        .doc("Without some keys, or without one.", r#"Map("a" -> 1, "b" -> 2) - "a""#, r#"Map("b" -> 2)"#)
        .add("Map[K, V].-|removed(key: K): Map[K, V]", written("self -- List(key)"));
    t.add("Map[K, V].filterKeys(f: K => Boolean): Map[K, V]", written("self.filter(entry => f(entry._1))"))
        .doc("The entries whose keys pass.", r#"Map(1 -> "a", 2 -> "b").view.filterKeys(_ > 1)"#, r#"Map(2 -> "b")"#)
        .add("Map[K, V].view: Map[K, V]", written("self"));
    t.add("T?.orElse(other: => T?): T?", written("{ first = self; if (first.isDefined) first else other }")).doc(
        "It, or `other` if it is None.",
        "None.orElse(Some(1))",
        "1",
    );
}

/// A set or a map without the keys in a list.
fn without(held: &Value, keys: &Value) -> Value {
    let gone: foldhash::HashSet<&Value> = keys.items().iter().collect();
    let kept = entries(held).iter().filter(|(key, _)| !gone.contains(key));
    Value::Map(Arc::new(kept.map(|(key, value)| (key.clone(), value.clone())).collect()))
}
