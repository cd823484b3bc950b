//! The memory budget.
//!
//! Half of the budget is for what is stored between tasks, and half for tasks at work. Shuffle
//! outputs may take half of the stored share, and rows given to `parallelize` a quarter; caches may
//! take all that those leave.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Disk, Store};
use crate::lineage::RddId;
use crate::system::{refuse_huge_pages, release_memory, resident_bytes, temporary_folder};

/// However small the budget, caches get this much, and one line or group may take this much.
const LEAST_CACHE_BYTES: usize = 4 << 20;
const LEAST_ROW_BYTES: usize = 4 << 20;

/// The process's size is looked at each time that tasks have spilled or gathered this much.
const BYTES_BETWEEN_LOOKS: usize = 2 << 20;

/// Huge pages round the process up by some 25 MiB, which a smaller budget than this cannot spare.
const LEAST_BUDGET_FOR_HUGE_PAGES: usize = 96 << 20;

pub struct Space {
    pub budget: usize,
    workers: usize,
    stored: Pool,
    traffic: AtomicUsize,
    pub disk: Disk,
}

/// Where stored rows go.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// Memory while shuffles and the like have room, then disk.
    Scratch,
    /// For this RDD's cache: memory while there is room or evicting others makes some, then disk.
    Cache(&'a Store, RddId),
    /// For rows given to `parallelize`, which are never freed: memory while little else is stored, then disk.
    Collection,
    Disk(&'a Disk),
}

impl Space {
    pub fn new(budget: usize, workers: usize) -> Space {
        if budget < LEAST_BUDGET_FOR_HUGE_PAGES {
            refuse_huge_pages();
        }
        Space {
            budget,
            workers,
            stored: Pool::default(),
            traffic: AtomicUsize::new(0),
            disk: Disk::new(temporary_folder()),
        }
    }

    /// What the operators of one task may hold between them.
    pub fn per_task(&self) -> usize {
        self.budget / 2 / self.workers
    }

    /// What any task may hold of a line, a group or a whole partition, which cannot spill.
    pub fn usual_row(&self) -> usize {
        self.per_task().max(LEAST_ROW_BYTES)
    }

    /// What one task at a time may hold of such a thing. It does not depend on the cores.
    pub fn largest_row(&self) -> usize {
        (self.budget / 2).max(LEAST_ROW_BYTES)
    }

    /// Whether scratch rows could only go to disk now, so that packing them would be wasted.
    pub(super) fn is_full_for(&self, bytes: usize, place: Place) -> bool {
        matches!(place, Place::Scratch) && self.stored.0.load(Ordering::Relaxed) + bytes / 2 > self.budget / 4
    }

    /// Notes that a task has spilled or gathered so much. The allocator keeps freed memory for a
    /// while, and huge pages round it up. Both are quicker, until they would break the budget.
    pub(super) fn note_traffic(&self, bytes: usize) {
        let before = self.traffic.fetch_add(bytes, Ordering::Relaxed);
        let is_time = before % BYTES_BETWEEN_LOOKS + bytes >= BYTES_BETWEEN_LOOKS;
        if is_time && resident_bytes().is_some_and(|resident| resident > self.budget + self.budget / 2) {
            refuse_huge_pages();
            release_memory();
        }
    }

    pub(super) fn reserve(&self, bytes: usize, place: Place) -> Option<Reservation> {
        let mut reservation = self.stored.reservation();
        let limit = match place {
            Place::Scratch => self.budget / 4,
            Place::Collection => self.budget / 8,
            Place::Cache(..) => (self.budget / 2).max(LEAST_CACHE_BYTES),
            Place::Disk(_) => return None,
        };
        while !reservation.resize(bytes, limit) {
            reservation.resize(0, limit);
            if !matches!(place, Place::Cache(store, rdd) if store.evict_for(rdd, self)) {
                return None;
            }
        }
        Some(reservation)
    }
}

/// A count of bytes in use.
#[derive(Default)]
pub struct Pool(Arc<AtomicUsize>);

/// Bytes counted against a pool until it is dropped.
pub struct Reservation {
    pool: Arc<AtomicUsize>,
    bytes: usize,
}

impl Pool {
    pub fn reservation(&self) -> Reservation {
        Reservation { pool: self.0.clone(), bytes: 0 }
    }
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts `bytes` in place of what it did, and says whether the pool is still within `limit`.
    pub fn resize(&mut self, bytes: usize, limit: usize) -> bool {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        self.pool.fetch_add(change, Ordering::Relaxed).wrapping_add(change) <= limit
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0, 0);
    }
}
