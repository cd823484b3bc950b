//! A script as Scala, and running that on Apache Spark. The local executor is unknown here.

#[cfg(feature = "native")]
mod cluster;
mod columns;
mod export;
mod program;
mod scala;

#[cfg(feature = "native")]
pub use cluster::{Cluster, OnSpark};
pub use export::{Script, export};
pub use scala::{HEADER, HELPERS_HEADER, Purpose, helpers_file};
