//! Worker threads, tasks, shuffles, cached blocks and spilling. Why a stage runs is unknown here.

mod accumulators;
mod agenda;
mod buffer;
mod collection;
mod cores;
mod disk;
mod fetch;
mod key_filter;
mod memory;
mod operators;
mod scan;
mod shared;
mod shuffle;
mod store;
mod stream;
mod task;
mod workers;

pub use accumulators::Totals;
pub use agenda::Agenda;
pub use buffer::{Buffer, Stored};
pub use collection::Collection;
pub use disk::Disk;
pub use memory::{Place, Space};
pub use operators::{TaskHost, by_bucket, need_to_yield, paired_nones, yields};
pub use scan::Wanted;
pub use shuffle::{output_of, records_of};
pub use store::{Holding, HoldingKind, Store};
pub use stream::Stream;
use task::Visit;
pub use task::{Common, Counts, ResultTask, TaskContext, TaskReport, Work, describe_panic};
pub use workers::Workers;
