//! Each function once: its signature, body, kernel, help and Scala form, in the file of the type that it serves.
//!
//! The checker, the evaluators, completion, `:help`, the reference page and exports all read this table.

mod any;
mod booleans;
mod chars;
mod dates;
mod descending;
mod digests;
mod effect;
mod json;
#[cfg(test)]
mod kernel_tests;
mod lift;
mod lists;
mod manners;
mod maps;
mod merges;
mod numbers;
mod operator;
mod options;
mod pivots;
mod printing;
mod random_and_clocks;
mod rdds;
mod records;
mod sets;
mod setup;
mod shape;
mod shared_variables;
mod signature;
mod strings;
mod table;
mod tags;
mod tries;
mod verbs;

use std::sync::LazyLock;

pub use effect::Effect;
pub use lists::quantiles;
pub use merges::{merged_moments, replaces};
pub use numbers::{TOO_MANY_DIGITS, java_max, java_min, single};
pub use operator::{Action, Fact, FileFormat, Join, Narrow, Operator, Setup, Source, Storage, Wide};
pub use pivots::MAX_PIVOT_VALUES;
pub use rdds::Placer;
pub use shape::{Parameter, Shape, Variables};
pub use signature::{Apply, Body, Call, Signature, prints_as_in_scala};
pub use tags::{Aggregate, LookUp, Merge, Neighbourhood, Operation, Outcomes, Recipe, Slide, Sweep, Tag};

use table::Table;

/// The most list items that a function on columns makes for a batch of several rows.
pub const MAX_BATCH_ITEMS: usize = 1 << 20;

/// Functions on numbers can also be written `abs(x)`.
const NUMBERS: &str = "Numbers";

/// What the checker calls for syntax, and users do not.
pub const INTERNAL: &str = "";

static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let mut table = Table::default();
    // Forms are tried in this order: an option's own before those of what it holds, and a Char's before a String's.
    let parts = [
        rdds::add,
        setup::add,
        verbs::add,
        merges::add,
        pivots::add,
        records::add,
        options::add,
        tries::add,
        numbers::add,
        booleans::add,
        chars::add,
        strings::add,
        digests::add,
        json::add,
        maps::add,
        lists::add,
        sets::add,
        dates::add,
        any::add,
        descending::add,
        printing::add,
        manners::add,
        shared_variables::add,
        random_and_clocks::add,
    ];
    parts.into_iter().for_each(|add| add(&mut table));
    table.signatures
});

pub fn all() -> &'static [Signature] {
    &SIGNATURES
}

/// Every form of the function `name`, in the order in which they are tried.
pub fn named(name: &str) -> impl Iterator<Item = &'static Signature> + use<> {
    static BY_NAME: LazyLock<foldhash::HashMap<&str, Vec<&Signature>>> = LazyLock::new(|| {
        let mut by_name = foldhash::HashMap::<_, Vec<_>>::default();
        for signature in all() {
            signature.names().for_each(|name| by_name.entry(name).or_default().push(signature));
        }
        by_name
    });
    BY_NAME.get(name).into_iter().flatten().copied()
}
