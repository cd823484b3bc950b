//! A shell for Spark's RDD model. `docs/architecture.md` is the map of these modules.
//!
//! The library is the program: its one public item is [`main`].

#![deny(unsafe_code)]
// Without the shell, nothing in this crate calls the core.
#![cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]

mod advice;
mod commands;
mod data;
mod driver;
mod executor;
mod expr;
mod formats;
mod history;
mod interpreter;
mod lineage;
mod output;
mod pictures;
mod plan;
mod render;
mod scheduler;
mod session;
#[cfg(feature = "native")]
mod shell;
mod spark;
mod syntax;
mod system;
mod typeset;

#[cfg(feature = "native")]
pub use shell::main;
