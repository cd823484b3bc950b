//! The RDD operators. Names and argument orders are those of Spark's Scala API.

mod actions;
mod facts;
mod narrow;
mod numbers;
mod partitioners;
mod saves;
mod sketch;
mod sources;
mod storage;
mod wide;

pub use partitioners::Placer;

use super::Table;

pub fn add(t: &mut Table) {
    sources::add(t);
    narrow::add(t);
    wide::add(t);
    storage::add(t);
    actions::add(t);
    numbers::add(t);
    saves::add(t);
    facts::add(t);
    sketch::add(t);
    partitioners::add(t);
}
