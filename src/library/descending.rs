//! `desc`, and the values that sort the other way round from text and times. `check/descending.rs` uses those.

use crate::data::Decimal;
use crate::library::lift::lift;
use crate::library::table::recipe;
use crate::library::{INTERNAL, Recipe, Table};

pub fn add(t: &mut Table) {
    t.section = "Any value";
    t.add("desc(value: K): Record", recipe(Recipe::Descending))
        .doc(
            "In a key of a sort, `top` or a window: this part goes the other way, with None last. `.value` gives it back.",
            r#"List(("a", 2), ("b", 2), ("b", 1)).sortBy(p => (desc(p._1), p._2))"#,
            r#"List(("b", 1), ("b", 2), ("a", 2))"#,
        )
        .usage("sortBy(r => (desc(r.day), r.name))");

    t.section = INTERNAL;
    t.add("NanoTimestamp.in mirror: NanoTimestamp", lift!(|micros: Decimal| micros.negated()))
        .scala("Rddsh.mirroredTime($0)");
    t.add("Timestamp.in mirror: Timestamp", lift!(|micros: i64| -micros)).scala("Rddsh.mirroredTime($0)");
    t.add("String.in mirror: String", lift!(|text: &str| mirrored(text))).scala("Rddsh.mirroredText($0)");
}

/// Each byte is counted down from the top. The end sorts above them all, so that a text comes after those that it starts.
fn mirrored(text: &str) -> String {
    let mut mirrored = String::with_capacity(text.len() + 2);
    for byte in text.bytes() {
        if byte < 0x7f {
            mirrored.push(char::from(0x7f - byte));
        } else {
            mirrored.extend(['\0', char::from(0xff - byte)]);
        }
    }
    mirrored.push('\u{80}');
    mirrored
}
