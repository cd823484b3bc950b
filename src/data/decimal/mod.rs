//! Exact numbers of up to 38 digits. Each carries its own scale, so arithmetic needs no types.

mod column;
mod digits;

pub use column::Decimals;
pub use digits::Digits;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub const MAX_DIGITS: u16 = 38;

/// Enough for the least Double.
const MAX_SCALE: i64 = 400;

/// Ten to the power of each index. All of these are exact as Doubles.
const EXACT_POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// `unscaled` over ten to the power of `scale`. 1.0 and 1.00 are equal, and print differently.
///
/// It is packed so that it makes a `Value` no larger.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed(2))]
pub struct Decimal {
    unscaled: i128,
    scale: u16,
}

/// Java's `RoundingMode`.
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    /// Fails if a digit would be lost.
    Unnecessary,
}

fn power_of_ten(exponent: u16) -> Option<i128> {
    10i128.checked_pow(exponent.into())
}

impl Decimal {
    /// Nothing if it has more than 38 digits.
    #[inline]
    pub fn new(unscaled: i128, scale: u16) -> Option<Decimal> {
        const LIMIT: u128 = 10u128.pow(MAX_DIGITS as u32);
        (unscaled.unsigned_abs() < LIMIT && i64::from(scale) <= MAX_SCALE).then_some(Decimal { unscaled, scale })
    }

    #[inline]
    pub fn small(unscaled: i64, scale: u16) -> Decimal {
        Decimal { unscaled: unscaled.into(), scale }
    }

    pub fn unscaled(self) -> i128 {
        self.unscaled
    }

    pub fn scale(self) -> u16 {
        self.scale
    }

    /// `-12.50` or `1.25e3`, with the scale that it is written with.
    pub fn parse(text: &str) -> Option<Decimal> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let add_digit = |n: i128, digit: char| n.checked_mul(10)?.checked_add(digit.to_digit(10)?.into());
        let magnitude = whole.chars().chain(fraction.chars()).try_fold(0, add_digit)?;
        let unscaled = if mantissa.starts_with('-') { -magnitude } else { magnitude };
        Decimal::with_any_scale(unscaled, fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?))
    }

    /// A negative scale stands for zeros at the end.
    fn with_any_scale(unscaled: i128, scale: i64) -> Option<Decimal> {
        if scale >= 0 || unscaled == 0 {
            return Decimal::new(unscaled, scale.max(0).try_into().ok()?);
        }
        Decimal::new(unscaled.checked_mul(power_of_ten((-scale).try_into().ok()?)?)?, 0)
    }

    /// The number that a Double prints as.
    pub fn of_double(x: f64) -> Option<Decimal> {
        let mut text = String::new();
        super::text::write_double(x, &mut text);
        Decimal::parse(&text)
    }

    /// The nearest Double.
    #[inline]
    pub fn to_double(self) -> f64 {
        match EXACT_POWERS.get(usize::from(self.scale)) {
            // Both are exact, so the quotient is correctly rounded.
            Some(power) if self.unscaled().unsigned_abs() < 1 << 53 => self.unscaled as i64 as f64 / power,
            _ => format!("{}e-{}", self.unscaled(), self.scale()).parse().unwrap_or(f64::NAN),
        }
    }

    /// Whether the nearest Double prints as the same number. With fifteen digits it always does.
    pub fn survives_as_double(self) -> bool {
        self.unscaled().unsigned_abs() < 10u128.pow(15) || Decimal::of_double(self.to_double()) == Some(self)
    }

    /// Without its fraction, if that fits 64 bits.
    pub fn to_int(self, rounding: Rounding) -> Option<i64> {
        self.rounded(0, rounding)?.unscaled().try_into().ok()
    }

    /// With exactly `places` decimals. Fewer than none round to tens, hundreds and so on.
    pub fn rounded(self, places: i64, rounding: Rounding) -> Option<Decimal> {
        let places = places.max(-MAX_SCALE);
        let dropped = i64::from(self.scale) - places;
        if dropped <= 0 {
            let scale = u16::try_from(places).ok()?;
            return Decimal::new(self.unscaled_at(scale)?, scale);
        }
        // A divisor too large for 128 bits is more than twice any number here, as this one is.
        let divisor = 10u128.checked_pow(dropped as u32).unwrap_or(u128::MAX);
        let (magnitude, is_negative) = (self.unscaled().unsigned_abs(), self.unscaled() < 0);
        let (kept, rest) = (magnitude / divisor, magnitude % divisor);
        let against_half = rest.cmp(&(divisor - rest));
        let goes_up = match rounding {
            _ if rest == 0 => false,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !is_negative,
            Rounding::Floor => is_negative,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfDown => against_half.is_gt(),
            Rounding::HalfEven => against_half.is_gt() || against_half.is_eq() && kept % 2 == 1,
            Rounding::Unnecessary => return None,
        };
        let magnitude = (kept + u128::from(goes_up)) as i128;
        Decimal::with_any_scale(if is_negative { -magnitude } else { magnitude }, places)
    }

    /// The same number with `scale` decimals, if it can have just so many; and else as it is.
    pub fn at_scale(self, scale: u16) -> Decimal {
        self.rounded(scale.into(), Rounding::Unnecessary).unwrap_or(self)
    }

    /// `scale` is no less than its own.
    #[inline]
    fn unscaled_at(self, scale: u16) -> Option<i128> {
        if scale == self.scale() || self.unscaled() == 0 {
            return Some(self.unscaled);
        }
        self.unscaled().checked_mul(power_of_ten(scale - self.scale)?)
    }

    /// With no zeros at the end of its fraction. Equal numbers give the same.
    pub fn stripped(mut self) -> Decimal {
        while self.scale() > 0 && self.unscaled() % 10 == 0 {
            self = Decimal { unscaled: self.unscaled / 10, scale: self.scale - 1 };
        }
        self
    }

    #[inline]
    fn aligned(self, other: Decimal, combine: impl Fn(i128, i128) -> Option<i128>) -> Option<Decimal> {
        let scale = self.scale().max(other.scale);
        Decimal::new(combine(self.unscaled_at(scale)?, other.unscaled_at(scale)?)?, scale)
    }

    #[inline]
    pub fn plus(self, other: Decimal) -> Option<Decimal> {
        self.aligned(other, i128::checked_add)
    }

    #[inline]
    pub fn minus(self, other: Decimal) -> Option<Decimal> {
        self.aligned(other, i128::checked_sub)
    }

    #[inline]
    pub fn times(self, other: Decimal) -> Option<Decimal> {
        Decimal::new(self.unscaled().checked_mul(other.unscaled)?, self.scale + other.scale)
    }

    /// With the sign of `self`.
    pub fn remainder(self, other: Decimal) -> Option<Decimal> {
        self.aligned(other, i128::checked_rem)
    }

    pub fn negated(self) -> Decimal {
        Decimal { unscaled: -self.unscaled, scale: self.scale }
    }

    pub fn abs(self) -> Decimal {
        Decimal { unscaled: self.unscaled().abs(), scale: self.scale }
    }
}

impl From<i64> for Decimal {
    fn from(n: i64) -> Decimal {
        Decimal::small(n, 0)
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        let scale = self.scale().max(other.scale);
        // The side that overflows at the other's scale is the further from zero.
        match (self.unscaled_at(scale), other.unscaled_at(scale)) {
            (Some(a), Some(b)) => a.cmp(&b),
            (None, _) => self.unscaled().cmp(&0),
            (_, None) => 0.cmp(&other.unscaled()),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Decimal) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        bytemuck::bytes_of(&self.stripped()).hash(state);
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, scale) = (if self.unscaled() < 0 { "-" } else { "" }, usize::from(self.scale));
        let digits = format!("{:0>1$}", self.unscaled().unsigned_abs(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        write!(f, "{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" })
    }
}
