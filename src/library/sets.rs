//! Functions on sets, which are held as maps to Unit.

use super::maps::{entries, extended, without};
use crate::data::Value;
use crate::library::table::{plain, written};
use crate::library::{LookUp, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Sets";
    t.add("Set(items: K*): Set[K]", plain(|a, _| Ok(Value::set(a.iter().cloned()))))
        .doc(
            "Each item once, in the order in which they were added. Every list function works on it too.",
            "Set(2, 1, 2).map(_ * 2)",
            "Set(4, 2)",
        )
        .scala("Rddsh.setOf[%K](Vector($*))");
    t.add(" Set.empty: Set[K]", plain(|_, _| Ok(Value::set([])))).scala("Rddsh.setOf[%K](Nil)");
    t.add("List[K].toSet: Set[K]", plain(|a, _| Ok(Value::set(a[0].items().iter().cloned()))))
        .scala("Rddsh.setOf[%K]($0)");
    t.add("Set[K].contains|apply(item: K): Boolean", plain(|a, _| Ok(entries(&a[0]).contains_key(&a[1]).into())))
        .doc(
            "Whether it has the item. A set is also the function that says so.",
            "List(1, 2).filter(Set(2, 3))",
            "List(2)",
        )
        .scala("$0.contains($1)")
        .tags([Tag::LooksUp(LookUp::Contains), Tag::NeverFails]);
    t.add("Set[K].size: Int", plain(|a, _| Ok(entries(&a[0]).len().into())))
        .doc("How many items it has.", "Set(1, 1).size", "1")
        .scala("$0.size.toLong")
        .tag(Tag::Size);
    t.add("Set[K].+(item: K): Set[K]", plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), [(&a[1], &Value::Unit)]))))
        .doc("With one more item, or with those of a list or a set.", "Set(1) + 2 ++ List(3)", "Set(1, 2, 3)")
        .scala("$0.+($1)");
    t.add(
        "Set[K].++|union(others: List[K]): Set[K]",
        plain(|a, _| Ok(extended(std::mem::take(&mut a[0]), a[1].items().iter().map(|item| (item, &Value::Unit))))),
    )
    .scala("Rddsh.withAll[%K]($0, $1)");
    t.add("Set[K].|(others: Set[K]): Set[K]", written("self ++ others"));
    t.add("Set[K].--|diff(others: List[K]): Set[K]", plain(|a, _| Ok(without(&a[0], &a[1]))))
        .doc("Without some items, or without one.", "Set(1, 2, 3) - 1 -- Set(2)", "Set(3)")
        .scala("$0.--($1)");
    t.add("Set[K].-(item: K): Set[K]", written("self -- List(item)"));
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
    t.add("Set[K].toList|toSeq|toArray|iterator: List[K]", plain(|a, _| Ok(Value::list(entries(&a[0]).keys()))))
        .doc("Its items.", "Set(2, 1).toList.sorted", "List(1, 2)")
        .scala("$0.toVector");
}
