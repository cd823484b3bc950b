//! The parts of Scala's library that tutorials use, beyond the core of the language.

mod lists;
mod numbers;
mod sets;
mod sketch;
mod text;
mod world;

pub(super) use text::add_chars;

use super::Table;

pub(super) fn add(t: &mut Table) {
    for add in [sets::add, lists::add, text::add, numbers::add, world::add, sketch::add] {
        add(t);
    }
}
