//! The keys of a join's small side, as a Bloom filter over the hash codes that place them.

use std::sync::OnceLock;

use super::{TaskContext, fetch};
use crate::data::jvm::hash_codes;
use crate::lineage::Shuffle;

const BITS_FOR_EACH_KEY: usize = 16;
/// A larger filter would miss the cache for every row.
const MAX_KEYS: usize = 4 << 20;

/// Made by the first task that wants it.
#[derive(Default)]
pub struct SharedFilter(OnceLock<Option<KeyFilter>>);

pub struct KeyFilter {
    words: Vec<u64>,
}

impl SharedFilter {
    /// Nothing if the small side is not all there, or not small.
    pub(super) fn get<'t>(&self, small: &'t Shuffle, context: &'t TaskContext<'t>) -> Option<&KeyFilter> {
        self.0.get_or_init(|| KeyFilter::of(small, context)).as_ref()
    }
}

impl KeyFilter {
    fn of<'t>(small: &'t Shuffle, context: &'t TaskContext<'t>) -> Option<KeyFilter> {
        let buckets = context.store.whole_shuffle(small.id, context.lineage[small.parent].partitions)?;
        let keys: usize = buckets.iter().map(|bucket| bucket.rows).sum();
        let words = (keys * BITS_FOR_EACH_KEY / 64).next_power_of_two();
        if keys > MAX_KEYS || 8 * words > context.space.usual_row() {
            return None;
        }
        let mut filter = KeyFilter { words: vec![0; words] };
        for pairs in fetch::pairs_in(buckets, small) {
            for hash in hash_codes(&pairs.ok()?.field(0), &small.row.fields()[0]) {
                let (word, bits) = filter.place(hash);
                filter.words[word] |= bits;
            }
        }
        Some(filter)
    }

    /// All of a key's bits lie in one word, so that a test is one read.
    #[inline(always)]
    fn place(&self, hash: i32) -> (usize, u64) {
        let mixed = u64::from(hash as u32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = 1 << (mixed >> 58) | 1 << (mixed >> 22 & 63) | 1 << (mixed >> 28 & 63);
        ((mixed >> 34) as usize & (self.words.len() - 1), bits)
    }

    /// The rows whose keys may be on the small side, by their hash codes.
    pub fn candidates(&self, hashes: &[i32]) -> Vec<u32> {
        let (mut rows, mut count) = (vec![0; hashes.len() + 1], 0);
        for (row, hash) in hashes.iter().enumerate() {
            let (word, bits) = self.place(*hash);
            rows[count] = row as u32;
            count += usize::from(self.words[word] & bits == bits);
        }
        rows.truncate(count);
        rows
    }
}
