//! The hash table under [`super::KeyTable`].

use super::NO_KEY;
use crate::data::simd::prefetch;

/// How many rows ahead a probe asks for its slot.
const LOOK_AHEAD: usize = 16;

/// An open-addressed table whose slots hold their keys, so that most probes touch one cache line.
#[derive(Default)]
pub struct Slots<const WORDS: usize> {
    pub slots: Vec<Slot<WORDS>>,
    pub used: usize,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Slot<const WORDS: usize> {
    pub key: [u64; WORDS],
    pub id: u32,
}

#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

impl<const WORDS: usize> Slots<WORDS> {
    /// Makes room for `more` keys. A small table is at most half full, and a large one three quarters.
    pub fn reserve(&mut self, more: usize, hash: impl Fn([u64; WORDS]) -> u64) {
        let keys = self.used + more;
        let wanted = (keys * 4 / 3 + (keys * 2 / 3).min(1 << 15) + 2).next_power_of_two();
        if wanted <= self.slots.len() {
            return;
        }
        let old = std::mem::replace(&mut self.slots, vec![Slot { key: [0; WORDS], id: NO_KEY }; wanted]);
        for slot in old.into_iter().filter(|slot| slot.id != NO_KEY) {
            let at = self.probe(hash(slot.key), |_| false);
            self.slots[at] = slot;
        }
    }

    /// The top bits of the hash choose the slot, so growing the table reads and writes in order.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds the key, or the free one where it belongs.
    #[inline(always)]
    pub fn probe(&self, hash: u64, is_key: impl Fn([u64; WORDS]) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].id != NO_KEY && !is_key(self.slots[at].key) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline(always)]
    pub fn look_ahead(&self, hashes: &[u64], row: usize) {
        if let Some(hash) = hashes.get(row + LOOK_AHEAD) {
            prefetch(&self.slots[self.home(*hash)]);
        }
    }
}
