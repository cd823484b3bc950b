//! Worker threads, tasks, shuffles, cached blocks and spilling. Why a stage runs is unknown here.

mod buffer;
mod collection;
mod disk;
mod memory;
mod operators;
mod pool;
mod shuffle;
mod store;
mod stream;
mod task;

pub use buffer::{Buffer, Stored};
pub use collection::Collection;
pub use disk::Disk;
pub use memory::{Place, Space};
pub use operators::TaskHost;
pub use pool::Pool;
pub use store::{Holding, HoldingKind, Store};
pub use stream::Stream;
use task::Visit;
pub use task::{Context, Report, ResultTask, Work, describe_panic};
