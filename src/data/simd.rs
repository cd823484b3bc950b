//! Two vector instructions that every x86-64 has, with plain stand-ins for other processors.
//!
//! They are `unsafe` only because Rust asks for proof that SSE2 exists. Scanning by masks is what
//! makes splitting on a byte cheap when the pieces are short; prefetching hides a hash table's
//! cache misses.
#![allow(unsafe_code)]

/// A bit for each byte of `block` that is one of `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn matches<const N: usize>(block: &[u8; 64], wanted: [u8; N]) -> u64 {
    use std::arch::x86_64::{__m128i, _mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8};
    let mut mask = 0;
    for (index, lane) in bytemuck::cast::<_, [__m128i; 4]>(*block).into_iter().enumerate() {
        for byte in wanted {
            // SAFETY: SSE2 is part of x86-64.
            let bits = unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(lane, _mm_set1_epi8(byte as i8))) };
            mask |= u64::from(bits as u16) << (16 * index);
        }
    }
    mask
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn matches<const N: usize>(block: &[u8; 64], wanted: [u8; N]) -> u64 {
    block.iter().enumerate().fold(0, |mask, (index, byte)| mask | u64::from(wanted.contains(byte)) << index)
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
