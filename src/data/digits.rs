//! A fast path for the commonest numbers: no sign, and few enough digits to read eight at a time.
//!
//! Each function is given the 16 bytes from a cell's start, and the cell's length.

const EACH_BYTE: u64 = u64::MAX / 255;
const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The number in the first `len` bytes of `word`, if they are all digits. `len` is from 1 to 8.
#[inline(always)]
fn eight(word: u64, len: usize) -> Option<u64> {
    let digits = (word ^ (EACH_BYTE * 0x30)) << (8 * (8 - len));
    // Neighbouring digits join into pairs, those into fours, and those into the whole.
    let pairs = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    let all_digits = (digits.wrapping_add(EACH_BYTE * 0x76) | digits) & (EACH_BYTE * 0x80) == 0;
    all_digits.then_some(fours.wrapping_mul((10_000 << 32) + 1) >> 32)
}

#[inline(always)]
pub fn int(wide: u128, len: usize) -> Option<i64> {
    let number = match len {
        2.. if wide as u8 == b'0' => return None,
        1..=8 => eight(wide as u64, len)?,
        9..=16 => eight(wide as u64, 8)? * POWERS[len - 8] + eight((wide >> 64) as u64, len - 8)?,
        _ => return None,
    };
    Some(number as i64)
}

#[inline(always)]
pub fn double(wide: u128, len: usize, point: u8) -> Option<f64> {
    let marked = wide as u64 ^ (EACH_BYTE * u64::from(point));
    let whole = (marked.wrapping_sub(EACH_BYTE) & !marked & (EACH_BYTE * 0x80)).trailing_zeros() as usize / 8;
    if !(1..8).contains(&whole) || !(whole + 2..=9).contains(&len) || whole > 1 && wide as u8 == b'0' {
        return None;
    }
    let before_point = (1 << (8 * whole)) - 1;
    let digits = eight(wide as u64 & before_point | (wide >> 8) as u64 & !before_point, len - 1)?;
    Some(digits as i64 as f64 / POWERS[len - 1 - whole] as i64 as f64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::formats::scalar;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_the_plain_readers(text in "[0-9]{0,9}[-./:é,0]{0,1}[0-9]{0,9}", after in "[0-9.,]{16}") {
            let wide = u128::from_le_bytes(*(text.clone() + &after).as_bytes().first_chunk().unwrap());
            let (int, double) = (super::int(wide, text.len()), super::double(wide, text.len(), b'.'));
            prop_assert_eq!(int, scalar::int(text.as_bytes()).filter(|_| text.len() <= 16 && !text.starts_with('-')));
            prop_assert!(double.is_none() || double == scalar::double(&text, b'.'));
        }
    }
}
