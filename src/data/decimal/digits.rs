//! What a type says of its Decimals, and what it then says of their sums and products.

use std::fmt;

use super::{Decimal, MAX_DIGITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits {
    pub precision: u16,
    pub scale: u16,
    /// Every value has just this scale, as in a column. Otherwise each has its own, as Scala's
    /// BigDecimal does, and these digits only say how to save it.
    pub is_fixed: bool,
}

impl Digits {
    pub const OF_INTS: Digits = Digits::fixed(19, 0);

    /// For a BigDecimal that is only known when it is made. Spark saves one with these digits too.
    pub const UNKNOWN: Digits = Digits { precision: MAX_DIGITS, scale: 18, is_fixed: false };

    pub const fn fixed(precision: u16, scale: u16) -> Digits {
        Digits { precision, scale, is_fixed: true }
    }

    /// Those of a type that a user wrote, if there can be such a type.
    pub fn checked(precision: u16, scale: u16) -> Option<Digits> {
        ((1..=MAX_DIGITS).contains(&precision) && scale <= precision).then_some(Digits::fixed(precision, scale))
    }

    /// The fewest that hold this number.
    pub fn of(number: Decimal) -> Digits {
        let written = number.unscaled().unsigned_abs().checked_ilog10().map_or(1, |log| log as u16 + 1);
        Digits::capped(written.saturating_sub(number.scale()), number.scale(), true)
    }

    /// Whether the number can be saved with these digits, and lose none.
    pub fn hold(self, number: Decimal) -> bool {
        let own = Digits::of(number.stripped());
        number.stripped().scale() <= self.scale && (own.whole() <= self.whole() || number.unscaled() == 0)
    }

    fn whole(self) -> u16 {
        self.precision - self.scale
    }

    fn capped(whole: u16, scale: u16, is_fixed: bool) -> Digits {
        if scale > MAX_DIGITS || !is_fixed && whole + scale > MAX_DIGITS && scale >= Digits::UNKNOWN.scale {
            return Digits::UNKNOWN;
        }
        Digits { precision: (whole + scale).min(MAX_DIGITS), scale, is_fixed }
    }

    pub fn loose(self) -> Digits {
        Digits { is_fixed: false, ..self }
    }

    /// Room for a total of any number of them.
    pub fn widest(self) -> Digits {
        Digits { precision: MAX_DIGITS, ..self }
    }

    /// Those that hold both. Where no fixed ones do, each value keeps its scale.
    pub fn join(self, other: Digits) -> Digits {
        let (whole, scale) = (self.whole().max(other.whole()), self.scale.max(other.scale));
        Digits::capped(whole, scale, self.is_fixed && other.is_fixed && whole + scale <= MAX_DIGITS)
    }

    pub fn of_sum(self, other: Digits) -> Digits {
        let whole = self.whole().max(other.whole()) + 1;
        Digits::capped(whole, self.scale.max(other.scale), self.is_fixed && other.is_fixed)
    }

    pub fn of_product(self, other: Digits) -> Digits {
        Digits::capped(self.whole() + other.whole(), self.scale + other.scale, self.is_fixed && other.is_fixed)
    }

    /// After rounding to so many places, which may carry into a new digit.
    pub fn rounded(self, places: i64) -> Digits {
        Digits::capped(self.whole() + 1, places.clamp(0, i64::from(MAX_DIGITS) + 1) as u16, true)
    }
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_fixed { write!(f, "Decimal({}, {})", self.precision, self.scale) } else { f.write_str("BigDecimal") }
    }
}
