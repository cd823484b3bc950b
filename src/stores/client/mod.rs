//! The native build's way to stores. `transport.rs` sends every request, and `object_store` signs and words those to a cloud.

mod allowance;
mod bucket;
mod clouds;
mod connector;
mod fault;
mod listings;
mod object;
mod prefix;
mod ranges;
mod reader;
mod tasks;
mod transport;
mod web;
mod window;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use fault::failure_in;
pub use listings::Listings;
pub use object::Object;
pub use prefix::Prefix;
pub use ranges::{Ahead, Ranges};
pub use tasks::{delay_exit, despite_ctrl_c};

/// Tells transfers of Ctrl-C's flag, and of the budget that they have a share of.
pub fn configure(interrupted: &Arc<AtomicBool>, memory: usize, cores: usize) {
    tasks::watch(interrupted);
    allowance::set(memory, cores);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An empty variable counts as none.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_true(value: &str) -> bool {
    ["true", "1", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
