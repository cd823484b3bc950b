//! A shell for Spark's RDD model. `docs/architecture.md` is the map of these modules.
//!
//! The library is the program: its one public item is `main`. Without the feature `native` that is `Playground`.

#![deny(unsafe_code)]
// Some of the core serves only the shell.
#![cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]

mod advice;
mod check;
mod commands;
mod data;
mod diagnostic;
mod driver;
mod eval;
mod executor;
mod formats;
mod history;
mod interpreter;
mod jvm;
mod library;
mod lineage;
mod output;
mod pictures;
mod plan;
#[cfg(not(feature = "native"))]
mod playground;
mod render;
mod scheduler;
mod session;
#[cfg(feature = "native")]
mod shell;
mod spark;
mod stores;
mod syntax;
mod system;
mod typeset;

#[cfg(not(feature = "native"))]
pub use playground::Playground;
#[cfg(feature = "native")]
pub use shell::main;
#[cfg(not(feature = "native"))]
pub use system::Host;
