//! How many cores a job's tasks and their helpers keep busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Cores {
    count: usize,
    /// Tasks that are running or waiting for a thread, and helpers.
    load: AtomicUsize,
}

/// Counts towards the load until it is dropped.
pub struct Core(Arc<Cores>);

impl Cores {
    pub fn new(count: usize) -> Arc<Cores> {
        Arc::new(Cores { count, load: AtomicUsize::new(0) })
    }

    pub(super) fn ask_for_one(self: &Arc<Cores>) -> Core {
        self.load.fetch_add(1, Relaxed);
        Core(self.clone())
    }

    /// With no load at all, the tasks run on the driver's own thread, one at a time, and stay there.
    pub(super) fn take_idle(self: &Arc<Cores>) -> Option<Core> {
        let taken = self.load.try_update(Relaxed, Relaxed, |load| (1..self.count).contains(&load).then_some(load + 1));
        taken.ok().map(|_| Core(self.clone()))
    }
}

impl Core {
    pub fn is_wanted_back(&self) -> bool {
        self.0.load.load(Relaxed) > self.0.count
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.0.load.fetch_sub(1, Relaxed);
    }
}
