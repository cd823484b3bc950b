//! A checked program as Scala, and running that on Apache Spark. The local executor is unknown here.

mod application;
mod failure;
mod install;
mod log;
pub mod messages;
pub mod program;
mod scala;

pub use application::{Application, Cluster, Heard};
pub use install::Spark;
pub use log::Log;
pub use scala::{HEADER, Purpose, Scala, translate};
