//! Spark's `XORShiftRandom`.

use crate::jvm::RandomBits;
use crate::jvm::hash::{avalanche, mix};

pub struct XorShift(u64);

impl XorShift {
    /// The seed's bytes are hashed twice with MurmurHash3, so that neighbouring seeds draw unrelated numbers.
    pub fn new(seed: i64) -> XorShift {
        let words = [(seed >> 32) as u32, seed as u32].map(u32::swap_bytes);
        let murmur = |start: u32| avalanche(words.into_iter().fold(start, mix) ^ 8);
        let low = murmur(0x3c07_4a61);
        XorShift(u64::from(murmur(low)) << 32 | u64::from(low))
    }
}

impl RandomBits for XorShift {
    #[inline]
    fn bits(&mut self, count: u32) -> i32 {
        self.0 ^= self.0 << 21;
        self.0 ^= self.0 >> 35;
        self.0 ^= self.0 << 4;
        (self.0 & ((1 << count) - 1)) as i32
    }
}
