//! A fast path for the commonest numbers: few enough digits to read eight at a time.
//!
//! Each function is given the 16 bytes from a cell's start, and the cell's length.

use super::Decimal;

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
fn int(wide: u128, len: usize) -> Option<i64> {
    let number = match len {
        _ if (len > 1) & (wide as u8 == b'0') => return None,
        1..=8 => eight(wide as u64, len)?,
        9..=16 => eight(wide as u64, 8)? * POWERS[len - 8] + eight((wide >> 64) as u64, len - 8)?,
        _ => return None,
    };
    Some(number as i64)
}

/// The digits of a number with a point, and how many follow it.
#[inline(always)]
fn fraction(wide: u128, len: usize, point: u8) -> Option<(i64, usize)> {
    let marked = wide as u64 ^ (EACH_BYTE * u64::from(point));
    let whole = (marked.wrapping_sub(EACH_BYTE) & !marked & (EACH_BYTE * 0x80)).trailing_zeros() as usize / 8;
    if !(1..8).contains(&whole) || !(whole + 2..=9).contains(&len) || (whole > 1) & (wide as u8 == b'0') {
        return None;
    }
    let before_point = (1 << (8 * whole)) - 1;
    let digits = eight(wide as u64 & before_point | (wide >> 8) as u64 & !before_point, len - 1)?;
    Some((digits as i64, len - 1 - whole))
}

/// The text without a minus, and whether it had one. Signs follow no pattern, so this has no branch.
#[inline(always)]
fn unsigned(wide: u128, len: usize) -> (u128, usize, bool) {
    let is_negative = (wide as u8 == b'-') & (len > 0);
    (std::hint::select_unpredictable(is_negative, wide >> 8, wide), len - usize::from(is_negative), is_negative)
}

#[inline(always)]
pub fn signed_int(wide: u128, len: usize) -> Option<i64> {
    let (wide, len, is_negative) = unsigned(wide, len);
    Some(int(wide, len)? * (1 - 2 * i64::from(is_negative)))
}

#[inline(always)]
pub fn signed_double(wide: u128, len: usize, point: u8) -> Option<f64> {
    let (wide, len, is_negative) = unsigned(wide, len);
    let (digits, places) = fraction(wide, len, point)?;
    let magnitude = digits as f64 / POWERS[places] as i64 as f64;
    Some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
}

#[inline(always)]
pub fn signed_decimal(wide: u128, len: usize, point: u8) -> Option<Decimal> {
    let (wide, len, is_negative) = unsigned(wide, len);
    let (digits, places) = fraction(wide, len, point)?;
    Some(Decimal::small(digits * (1 - 2 * i64::from(is_negative)), places as u16))
}
