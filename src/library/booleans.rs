//! Booleans, and SQL's three values for those that may be None.

use crate::data::Value;
use crate::diagnostic::Result;
use crate::library::lift::lift;
use crate::library::table::{higher, written};
use crate::library::{Apply, INTERNAL, Operation, Sweep, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Booleans";
    t.add("Boolean.&(other: Boolean): Boolean", written("self && other")).doc(
        "And, or, and exclusive or.",
        "(true & false, true | false, true ^ true)",
        "(false, true, false)",
    );
    t.add("Boolean.|(other: Boolean): Boolean", written("self || other"));
    t.add("Boolean.^(other: Boolean): Boolean", written("self != other"));

    t.section = INTERNAL;
    t.add("Boolean.!: Boolean", lift!(|flag: bool| !flag))
        .scala("!$0")
        .tags([Tag::Computes(Operation::Not), Tag::NeverFails]);
    t.add("Boolean?.and unknown(other: => Boolean?): Boolean?", higher(|a, other| decide(&a[0], other, false)))
        .scala("Rddsh.unlessAny(false, $0, $1)")
        .tag(Tag::Sweep(Sweep::DecidedBy(false)));
    t.add("Boolean?.or unknown(other: => Boolean?): Boolean?", higher(|a, other| decide(&a[0], other, true)))
        .scala("Rddsh.unlessAny(true, $0, $1)")
        .tag(Tag::Sweep(Sweep::DecidedBy(true)));
}

/// `decisive` if either side is; and else None if either side is.
fn decide(first: &Value, second: Apply, decisive: bool) -> Result<Value> {
    let decisive = Value::Bool(decisive);
    if *first == decisive {
        return Ok(decisive);
    }
    let second = second(&mut [])?;
    Ok(if first.is_none() && second != decisive { Value::None } else { second })
}
