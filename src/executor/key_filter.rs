//! The keys of a join's small side, by the hash codes that place them.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{TaskContext, fetch};
use crate::jvm::hash::hash_codes;
use crate::lineage::Shuffle;

const BITS_FOR_EACH_KEY: usize = 16;
/// A larger filter would miss the cache for every row.
const MAX_KEYS: usize = 4 << 20;

const MAX_DENSE_BITS: usize = 1 << 24;

/// Made by the first task that wants it.
#[derive(Default)]
pub struct SharedFilter(OnceLock<Option<Arc<KeyFilter>>>);

pub struct KeyFilter {
    words: Vec<u64>,
    /// Each hash code has a bit of its own, as those of ids can. Else it is a Bloom filter.
    is_dense: bool,
}

impl SharedFilter {
    /// Nothing if the small side is not all there, or not small.
    pub(super) fn get<'t>(&self, small: &'t Shuffle, context: &'t TaskContext<'t>) -> Option<&Arc<KeyFilter>> {
        self.0.get_or_init(|| KeyFilter::of(small, context).map(Arc::new)).as_ref()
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
        let mut hashes = Vec::with_capacity(keys);
        for pairs in fetch::pairs_in(buckets, small) {
            hashes.extend(hash_codes(&pairs.ok()?.field(0), &small.row.fields()[0]));
        }
        let largest = hashes.iter().map(|hash| *hash as u32 as usize).max().unwrap_or(0);
        let is_dense = largest < MAX_DENSE_BITS;
        let mut filter = KeyFilter { words: vec![0; if is_dense { largest / 64 + 2 } else { words }], is_dense };
        for hash in hashes {
            let (word, bits) = if is_dense { filter.own_bit(hash) } else { filter.place(hash) };
            filter.words[word] |= bits;
        }
        Some(filter)
    }

    /// The last word is empty, and stands for all that lie beyond it.
    #[inline(always)]
    fn own_bit(&self, hash: i32) -> (usize, u64) {
        ((hash as u32 as usize / 64).min(self.words.len() - 1), 1 << (hash & 63))
    }

    /// All of a key's bits lie in one word, so that a test is one read.
    #[inline(always)]
    fn place(&self, hash: i32) -> (usize, u64) {
        let mixed = u64::from(hash as u32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = 1 << (mixed >> 58) | 1 << (mixed >> 22 & 63) | 1 << (mixed >> 28 & 63);
        ((mixed >> 34) as usize & (self.words.len() - 1), bits)
    }

    /// What becomes of rows, by their keys' hash codes and their `places` in the shuffle.
    pub fn fates(&self, hashes: &[i32], places: &[u32]) -> Vec<Fate> {
        if self.is_dense {
            self.fates_by(hashes, places, |hash| self.own_bit(hash))
        } else {
            self.fates_by(hashes, places, |hash| self.place(hash))
        }
    }

    fn fates_by(&self, hashes: &[i32], places: &[u32], bits_of: impl Fn(i32) -> (usize, u64)) -> Vec<Fate> {
        let fate = |(hash, place): (&i32, &u32)| {
            let (word, bits) = bits_of(*hash);
            std::hint::select_unpredictable(self.words[word] & bits == bits, Fate::KEPT, Fate(*place))
        };
        hashes.iter().zip(places).map(fate).collect()
    }
}

/// The bucket that a row is dropped from, or one of two numbers that no bucket has.
#[derive(Clone, Copy, PartialEq)]
pub struct Fate(u32);

impl Fate {
    /// Its key may be on the small side.
    const KEPT: Fate = Fate(u32::MAX);
    pub const NEVER_SHUFFLED: Fate = Fate(u32::MAX - 1);

    pub fn kept(fates: &[Fate]) -> Vec<bool> {
        fates.iter().map(|fate| *fate == Fate::KEPT).collect()
    }
}

/// How many rows a filter has kept out of each bucket.
#[derive(Default)]
pub struct Dropped(HashMap<u32, usize>);

impl Dropped {
    pub fn add(&mut self, fates: &[Fate], buckets: usize) {
        /// Up to this many buckets, a vector pass for each beats counters that wait for their last write.
        const FEW: usize = 32;
        let mut add = |bucket: u32, rows: usize| *self.0.entry(bucket).or_default() += rows;
        if buckets <= FEW {
            let bytes: Vec<u8> = fates.iter().map(|fate| fate.0 as u8).collect();
            (0..buckets as u8).for_each(|bucket| add(bucket.into(), memchr::memchr_iter(bucket, &bytes).count()));
        } else if buckets <= fates.len() {
            let mut rows = vec![0; buckets + 1];
            fates.iter().for_each(|fate| rows[buckets.min(fate.0 as usize)] += 1);
            (0..buckets).for_each(|bucket| add(bucket as u32, rows[bucket]));
        } else {
            fates.iter().filter(|fate| (fate.0 as usize) < buckets).for_each(|fate| add(fate.0, 1));
        }
    }

    pub fn merge(&mut self, other: &Dropped) {
        other.0.iter().for_each(|(bucket, rows)| *self.0.entry(*bucket).or_default() += rows);
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn by_bucket(mut self) -> HashMap<u32, usize> {
        self.0.retain(|_, rows| *rows > 0);
        self.0
    }
}
