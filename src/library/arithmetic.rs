//! The operations that a numeric fold can run without boxing, on the bits of Ints and Doubles.

use std::cmp::Ordering;

use super::Signature;
use super::numbers::{java_max, java_min};
use crate::data::Type;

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
    Not,
    CompareInts(Outcomes),
    CompareDoubles(Outcomes),
}

/// Whether a comparison holds when its left side is less, equal, greater, or NaN is involved.
#[derive(Clone, Copy)]
pub struct Outcomes([bool; 4]);

impl Outcomes {
    pub fn of(symbol: &str) -> Option<Outcomes> {
        Some(Outcomes(match symbol {
            "<" => [true, false, false, false],
            "<=" => [true, true, false, false],
            ">" => [false, false, true, false],
            ">=" => [false, true, true, false],
            "==" => [false, true, false, false],
            "!=" => [true, false, true, true],
            _ => return None,
        }))
    }

    #[inline(always)]
    pub fn holds(self, ordering: Option<Ordering>) -> bool {
        self.0[ordering.map_or(3, |ordering| (ordering as i8 + 1) as usize)]
    }
}

impl Arithmetic {
    /// The operation that `signature` is when its first argument is an `operand`.
    pub fn of(signature: &Signature, operand: &Type) -> Option<Arithmetic> {
        Some(match (operand, signature.name) {
            (Type::Int, "+") => Arithmetic::AddInts,
            (Type::Int, "-") => Arithmetic::SubtractInts,
            (Type::Int, "*") => Arithmetic::MultiplyInts,
            (Type::Int, "/") => Arithmetic::DivideInts,
            (Type::Int, "%") => Arithmetic::RemainderOfInts,
            (Type::Int, "min") => Arithmetic::LeastInt,
            (Type::Int, "max") => Arithmetic::GreatestInt,
            (Type::Int, "abs") => Arithmetic::AbsoluteInt,
            (Type::Int, "toDouble") => Arithmetic::ToDouble,
            (Type::Double, "+") => Arithmetic::AddDoubles,
            (Type::Double, "-") => Arithmetic::SubtractDoubles,
            (Type::Double, "*") => Arithmetic::MultiplyDoubles,
            (Type::Double, "/") => Arithmetic::DivideDoubles,
            (Type::Double, "min") => Arithmetic::LeastDouble,
            (Type::Double, "max") => Arithmetic::GreatestDouble,
            (Type::Double, "abs") => Arithmetic::AbsoluteDouble,
            (Type::Bool, "!") => Arithmetic::Not,
            (Type::Int | Type::Date | Type::Timestamp | Type::Bool, name) => {
                Arithmetic::CompareInts(Outcomes::of(name)?)
            }
            (Type::Double, name) => Arithmetic::CompareDoubles(Outcomes::of(name)?),
            _ => return None,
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
            Arithmetic::Not => a ^ 1,
            Arithmetic::CompareInts(outcomes) => outcomes.holds(Some(m.cmp(&n))).into(),
            Arithmetic::CompareDoubles(outcomes) => outcomes.holds(x.partial_cmp(&y)).into(),
        })
    }
}
