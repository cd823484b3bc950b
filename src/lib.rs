//! A shell for Spark's RDD model. `docs/architecture.md` is the map of these modules.
//!
//! The library is the program: its one public item is [`main`].

#![deny(unsafe_code)]

mod data;
mod executor;
mod expr;
mod formats;
mod lineage;
mod pictures;
mod render;
mod scheduler;
mod session;
mod shell;
mod spark;
mod syntax;
mod typeset;

pub use shell::main;
