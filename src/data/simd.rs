//! A few vector instructions that every x86-64 has, with plain stand-ins for other processors.
//!
//! They are `unsafe` only because Rust asks for proof that SSE2 exists. Scanning by masks is what
//! makes splitting on a byte cheap when the pieces are short; prefetching hides a hash table's
//! cache misses.
#![allow(unsafe_code)]

/// The top bit of each byte.
#[inline(always)]
fn top_bits(flags: [u8; 16]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64.
    return unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::cast(flags)) } as u32;
    #[cfg(not(target_arch = "x86_64"))]
    flags.iter().enumerate().fold(0, |mask, (index, flag)| mask | u32::from(flag >> 7) << index)
}

/// A bit for each byte of `block` that is one of `wanted`.
#[inline(always)]
fn matches<const N: usize>(block: &[u8; 64], wanted: [u8; N]) -> u64 {
    let mut mask = 0;
    for (index, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let mut flags = [0u8; 16];
        for byte in wanted {
            (0..16).for_each(|at| flags[at] |= 0xff * u8::from(lane[at] == byte));
        }
        mask |= u64::from(top_bits(flags)) << (16 * index);
    }
    mask
}

/// The position of every byte of `bytes` that is one of `wanted`, in order. `bytes` is under 4 GiB.
#[inline]
pub fn find_all<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> Vec<u32> {
    let mut found = Vec::with_capacity(bytes.len() / 4);
    let (blocks, rest) = bytes.as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        let mut mask = matches(block, wanted);
        let end = found.len() + mask.count_ones() as usize;
        // Eight at a time, spare ones cut off after: a loop of varying length would mispredict.
        while found.len() < end {
            found.extend_from_slice(&[0; 8].map(|_: u32| {
                let position = index as u32 * 64 + mask.trailing_zeros();
                mask &= mask.wrapping_sub(1);
                position
            }));
        }
        found.truncate(end);
    }
    let done = blocks.len() * 64;
    found.extend((0..rest.len()).filter(|at| wanted.contains(&rest[*at])).map(|at| (done + at) as u32));
    found
}

/// A bit for each byte of `block` that is `wanted`.
#[inline(always)]
pub fn bytes_equal(block: &[u8; 16], wanted: u8) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64.
    return unsafe {
        use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8};
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytemuck::cast(*block), _mm_set1_epi8(wanted as i8))) as u32
    };
    #[cfg(not(target_arch = "x86_64"))]
    top_bits(block.map(|byte| 0xff * u8::from(byte == wanted)))
}

/// A bit for each byte of `block` that is a double quote, a backslash or a control character.
#[inline(always)]
pub fn quotes_and_escapes(block: &[u8; 16]) -> u32 {
    const HIGH_BITS: u128 = u128::MAX / 255 * 0xe0;
    let high_bits = (u128::from_ne_bytes(*block) & HIGH_BITS).to_ne_bytes();
    bytes_equal(block, b'"') | bytes_equal(block, b'\\') | bytes_equal(&high_bits, 0)
}

/// Up to four ranges of bytes, each as its first byte and how many more follow, in every lane.
pub struct ByteRanges([[[u8; 16]; 2]; 4]);

impl ByteRanges {
    pub fn new(members: &[bool; 256]) -> Option<ByteRanges> {
        let bytes: Vec<u8> = (0..=255).filter(|byte| members[*byte as usize]).collect();
        let ranges: Vec<&[u8]> = bytes.chunk_by(|a, b| a + 1 == *b).collect();
        let lanes = |at: usize| ranges.get(at).map_or(ranges[0], |range| range);
        (1..=4)
            .contains(&ranges.len())
            .then(|| ByteRanges([0, 1, 2, 3].map(lanes).map(|range| [[range[0]; 16], [(range.len() - 1) as u8; 16]])))
    }

    /// A bit for each byte of `block` that lies in one of the ranges.
    #[inline(always)]
    pub fn members(&self, block: &[u8; 16]) -> u32 {
        let mut flags = [0u8; 16];
        for [first, more] in &self.0 {
            (0..16).for_each(|at| flags[at] |= 0xff * u8::from(block[at].wrapping_sub(first[at]) <= more[at]));
        }
        top_bits(flags)
    }
}

/// Asks for `item` to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch has no effect that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn finds_what_a_plain_scan_finds(bytes in proptest::collection::vec(0u8..5, 0..300)) {
            let plain: Vec<u32> = (0..bytes.len() as u32).filter(|at| bytes[*at as usize] < 2).collect();
            assert_eq!(super::find_all(&bytes, [0, 1]), plain);
        }
    }
}
