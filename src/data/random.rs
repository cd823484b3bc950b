//! A small seeded generator (SplitMix64), so that a task that runs again draws the same numbers.

#[derive(Clone)]
pub struct Random(u64);

impl Random {
    /// Each `stream` of a seed gives unrelated numbers.
    pub fn new(seed: u64, stream: u64) -> Random {
        Random(Random(Random(seed).next() ^ stream).next())
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// In `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// In `[0, bound)`.
    #[cfg(test)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }
}
