//! Records made from others.

use crate::library::table::recipe;
use crate::library::{Recipe, Table};

pub fn add(t: &mut Table) {
    t.section = "Records";
    t.add("Row.++(other: Row): Row", recipe(Recipe::AddFields)).doc(
        "The fields of both. A name that both have takes the second one's value, in the first one's place.",
        "(a = 1, b = 2) ++ (c = 3, a = 4)",
        "(a = 4, b = 2, c = 3)",
    );
    t.add("Row.drop(names: String*): Row", recipe(Recipe::DropFields))
        .doc("Without these fields.", r#"(a = 1, b = 2).drop("a")"#, "(b = 2)")
        .usage(r#"r.drop("id", "price")"#);
    t.add("Row.select(names: String*): Row", recipe(Recipe::SelectFields))
        .doc("Only these fields, in this order.", r#"(a = 1, b = 2, c = 3).select("c", "a")"#, "(c = 3, a = 1)")
        .usage(r#"r.select("id", "price")"#);
    t.add("Row.select(names: List[String]): Row", recipe(Recipe::SelectFields)).usage(r#"r.select("id", "price")"#);
    t.add("Row.rename(names: (String, String)*): Row", recipe(Recipe::RenameFields))
        .doc("With new names for these fields, all at once.", r#"(a = 1, b = 2).rename("a" -> "c")"#, "(c = 1, b = 2)")
        .usage(r#"r.rename("unit price" -> "price")"#);
}
