//! Which fractions in text are Decimals: those with a fixed number of places, and more digits than a Double holds.

use super::scalar::EXACT_DIGITS;
use crate::data::{Decimal, Digits, MAX_DIGITS, Type};

/// Numbers that all have the same number of places. Their text has `.` for a point, and no groups.
#[derive(Clone, Copy)]
pub struct FixedPlaces {
    places: u16,
    /// Some number says more than a Double does.
    is_long: bool,
}

impl FixedPlaces {
    /// Nothing unless it is digits with a point among them.
    pub fn of(text: &str) -> Option<FixedPlaces> {
        /// Amounts of money have at most so many.
        const FEW_PLACES: u16 = 4;
        let number = Decimal::parse(text).filter(|_| !text.contains(['e', 'E']))?;
        let places = number.scale();
        let has_many_digits = number.unscaled().unsigned_abs() >= 10u128.pow(EXACT_DIGITS as u32);
        // `0.30000000000000004` is how programs print a Double.
        let is_printed_double = || places > FEW_PLACES && number.to_double().to_string() == text;
        (1..=MAX_DIGITS)
            .contains(&places)
            .then(|| FixedPlaces { places, is_long: has_many_digits && !is_printed_double() })
    }

    pub fn of_all(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<FixedPlaces> {
        let mut each = texts.into_iter().map(|text| FixedPlaces::of(text.as_ref()));
        let first = each.next()??;
        each.try_fold(first, |all, next| all.and(next?))
    }

    pub fn and(self, other: FixedPlaces) -> Option<FixedPlaces> {
        (self.places == other.places).then_some(FixedPlaces { is_long: self.is_long || other.is_long, ..self })
    }

    pub fn ty(self) -> Type {
        if self.is_long { self.decimal() } else { Type::Double }
    }

    /// It has room for any number further on.
    pub fn decimal(self) -> Type {
        Type::Decimal(Digits::fixed(MAX_DIGITS, self.places))
    }

    /// Whether `text` would have made a sample of Doubles one of Decimals, and a Double would round it.
    #[inline]
    pub fn is_too_long(self, text: &str) -> bool {
        text.len() > EXACT_DIGITS
            && FixedPlaces::of(text).is_some_and(|own| own.places == self.places)
            && Decimal::parse(text).is_some_and(|number| !number.survives_as_double())
    }
}

/// The type that keeps every digit of a number which does not fit its column of whole numbers or Decimals.
pub fn wider_type(number: Option<Decimal>, column: &Type) -> Type {
    match number {
        Some(number) if number.scale() <= MAX_DIGITS && (number.scale() == 0 || !column.is_whole()) => {
            let places = column.digits().map_or(0, |digits| digits.scale).max(number.scale());
            Type::Decimal(Digits::fixed(MAX_DIGITS, places))
        }
        _ => Type::Double,
    }
}
