//! Worker threads, tasks, shuffles, cached blocks and spilling. Why a stage runs is unknown here.

mod buffer;
mod collection;
mod disk;
mod fetch;
mod memory;
mod operators;
mod shuffle;
mod store;
mod stream;
mod task;
mod workers;

pub use buffer::{Buffer, Stored};
pub use collection::Collection;
pub use disk::Disk;
pub use memory::{Place, Space};
pub use operators::TaskHost;
pub use store::{Holding, HoldingKind, Store};
pub use stream::Stream;
use task::Visit;
pub use task::{Counts, ResultTask, TaskContext, TaskReport, Work, describe_panic};
pub use workers::Workers;
