//! From flags to the rows that have them, with no branch to mispredict.

/// For each byte, the places of its bits that are set, and how many those are.
static SET_BITS: [([u32; 8], u8); 256] = {
    let (mut table, mut at) = ([([0; 8], 0); 256], 0);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            table[byte].0[table[byte].1 as usize] = bit as u32;
            table[byte].1 += 1;
        }
        at += 1;
    }
    table
};

/// The rows at which `mask` equals `wanted`.
pub fn positions(mask: &[bool], wanted: bool) -> Vec<u32> {
    /// Multiplying by it gathers the lowest bits of eight bytes in the highest one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut rows, mut found) = (vec![0; mask.len()], 0);
    let (eights, rest) = bytemuck::cast_slice::<bool, u8>(mask).as_chunks::<8>();
    let flip = if wanted { 0 } else { u8::MAX };
    for (eight, first) in eights.iter().zip((0u32..).step_by(8)) {
        let bits = (u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56) as u8 ^ flip;
        let (places, count) = &SET_BITS[usize::from(bits)];
        rows[found..found + 8].copy_from_slice(&places.map(|place| first + place));
        found += usize::from(*count);
    }
    rows.truncate(found);
    rows.extend((mask.len() - rest.len()..mask.len()).filter(|row| mask[*row] == wanted).map(|row| row as u32));
    rows
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn finds_what_a_plain_filter_finds(mask in proptest::collection::vec(proptest::bool::ANY, 0..90), wanted: bool) {
            let plain: Vec<u32> = (0..mask.len() as u32).filter(|row| mask[*row as usize] == wanted).collect();
            assert_eq!(super::positions(&mask, wanted), plain);
        }
    }
}
