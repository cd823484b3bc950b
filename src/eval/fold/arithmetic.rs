//! The operations that a numeric fold can run without boxing, on the bits of numbers.

use crate::data::{Decimal, Type};
use crate::library::{Operation, Outcomes, java_max, java_min, single};

#[derive(Clone, Copy)]
pub enum Arithmetic {
    AddInts,
    SubtractInts,
    MultiplyInts,
    DivideInts,
    RemainderOfInts,
    LeastInt,
    GreatestInt,
    AbsoluteInt,
    AddDoubles,
    SubtractDoubles,
    MultiplyDoubles,
    DivideDoubles,
    LeastDouble,
    GreatestDouble,
    AbsoluteDouble,
    ToDouble,
    RoundToFloat,
    Not,
    CompareInts(Outcomes),
    CompareDoubles(Outcomes),
}

impl Arithmetic {
    /// The same operation for the kind of number that `operand` is. That for a Float must then be rounded.
    pub fn of(operation: Operation, operand: &Type) -> Option<Arithmetic> {
        let is_whole = matches!(operand.plain(), Type::Int | Type::Long | Type::Date | Type::Timestamp | Type::Bool);
        if !is_whole && !matches!(operand.plain(), Type::Float | Type::Double) {
            return None;
        }
        let either = |whole, fraction| if is_whole { whole } else { fraction };
        Some(match operation {
            Operation::Add => either(Arithmetic::AddInts, Arithmetic::AddDoubles),
            Operation::Subtract => either(Arithmetic::SubtractInts, Arithmetic::SubtractDoubles),
            Operation::Multiply => either(Arithmetic::MultiplyInts, Arithmetic::MultiplyDoubles),
            Operation::Divide => either(Arithmetic::DivideInts, Arithmetic::DivideDoubles),
            Operation::Remainder => is_whole.then_some(Arithmetic::RemainderOfInts)?,
            Operation::Least => either(Arithmetic::LeastInt, Arithmetic::LeastDouble),
            Operation::Greatest => either(Arithmetic::GreatestInt, Arithmetic::GreatestDouble),
            Operation::Absolute => either(Arithmetic::AbsoluteInt, Arithmetic::AbsoluteDouble),
            Operation::ToDouble => is_whole.then_some(Arithmetic::ToDouble)?,
            Operation::Not => Arithmetic::Not,
            Operation::Compare(holds) => either(Arithmetic::CompareInts(holds), Arithmetic::CompareDoubles(holds)),
        })
    }

    /// Nothing, where the function gives an error. One that takes one operand ignores `b`.
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> Option<u64> {
        let (m, n) = (a as i64, b as i64);
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        Some(match self {
            Arithmetic::AddInts => m.checked_add(n)? as u64,
            Arithmetic::SubtractInts => m.checked_sub(n)? as u64,
            Arithmetic::MultiplyInts => m.checked_mul(n)? as u64,
            Arithmetic::DivideInts => m.checked_div(n)? as u64,
            Arithmetic::RemainderOfInts => (n != 0).then(|| m.wrapping_rem(n))? as u64,
            Arithmetic::LeastInt => m.min(n) as u64,
            Arithmetic::GreatestInt => m.max(n) as u64,
            Arithmetic::AbsoluteInt => m.checked_abs()? as u64,
            Arithmetic::AddDoubles => (x + y).to_bits(),
            Arithmetic::SubtractDoubles => (x - y).to_bits(),
            Arithmetic::MultiplyDoubles => (x * y).to_bits(),
            Arithmetic::DivideDoubles => (x / y).to_bits(),
            Arithmetic::LeastDouble => java_min(x, y).to_bits(),
            Arithmetic::GreatestDouble => java_max(x, y).to_bits(),
            Arithmetic::AbsoluteDouble => x.abs().to_bits(),
            Arithmetic::ToDouble => (m as f64).to_bits(),
            Arithmetic::RoundToFloat => single(x).to_bits(),
            Arithmetic::Not => a ^ 1,
            Arithmetic::CompareInts(outcomes) => outcomes.holds(Some(m.cmp(&n))).into(),
            Arithmetic::CompareDoubles(outcomes) => outcomes.holds(x.partial_cmp(&y)).into(),
        })
    }
}

/// A Decimal's digits take two words, the low one first.
#[inline(always)]
pub fn from_words(low: u64, high: u64) -> i128 {
    i128::from(high as i64) << 64 | i128::from(low)
}

/// The high word of a Decimal that fits the low one.
#[inline(always)]
pub fn sign_of(low: u64) -> u64 {
    (low as i64 >> 63) as u64
}

#[inline(always)]
pub fn to_words(unscaled: i128) -> [u64; 2] {
    [unscaled as u64, (unscaled >> 64) as u64]
}

/// An operation on the digits of two Decimals of one scale. A comparison gives 1 or 0.
#[inline(always)]
pub fn on_decimals(operation: Operation, a: i128, b: i128) -> Option<i128> {
    let result = match operation {
        Operation::Add => a.checked_add(b)?,
        Operation::Subtract => a.checked_sub(b)?,
        Operation::Least => a.min(b),
        Operation::Greatest => a.max(b),
        Operation::Compare(outcomes) => outcomes.holds(Some(a.cmp(&b))).into(),
        _ => return None,
    };
    Decimal::new(result, 0).map(Decimal::unscaled)
}
