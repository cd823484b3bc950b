//! The part of the memory budget that fetched bytes may take.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// So much on its way keeps one core busy.
pub const AHEAD_FOR_A_CORE: u64 = 16 << 20;
pub const LEAST_BLOCK: u64 = 64 << 10;
const LARGEST_BLOCK: u64 = 4 << 20;

static ALL: AtomicU64 = AtomicU64::new(0);
static FOR_READING_AHEAD: AtomicU64 = AtomicU64::new(0);
static CORES: AtomicU64 = AtomicU64::new(1);
static TAKEN: AtomicU64 = AtomicU64::new(0);

pub fn set(memory: usize, cores: usize) {
    let all = (memory as u64 / 8).max(1 << 20);
    ALL.store(all, Relaxed);
    FOR_READING_AHEAD.store((all / 2).min(AHEAD_FOR_A_CORE * cores as u64), Relaxed);
    CORES.store(cores as u64, Relaxed);
}

/// How much to ask for at once, for each of so many streams that one task reads. It needs no share.
pub fn block_bytes(streams: usize) -> u64 {
    (ALL.load(Relaxed) / 4 / CORES.load(Relaxed) / streams.max(1) as u64).clamp(LEAST_BLOCK, LARGEST_BLOCK)
}

/// Bytes that count against the allowance until it is dropped.
pub struct Share(u64);

impl Share {
    /// For what is about to be read.
    pub fn take(bytes: u64) -> Option<Share> {
        Share::within(bytes, ALL.load(Relaxed))
    }

    /// For what is read later, if at all.
    pub fn take_ahead(bytes: u64) -> Option<Share> {
        Share::within(bytes, FOR_READING_AHEAD.load(Relaxed))
    }

    fn within(bytes: u64, limit: u64) -> Option<Share> {
        let taken = TAKEN.try_update(Relaxed, Relaxed, |taken| taken.checked_add(bytes).filter(|sum| *sum <= limit));
        taken.ok().map(|_| Share(bytes))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        TAKEN.fetch_sub(self.0, Relaxed);
    }
}
