//! Functions on numbers.

mod arithmetic;
mod decimals;
mod math;
mod rounding;
mod whole;

pub use arithmetic::{java_max, java_min};
pub use decimals::{TOO_MANY_DIGITS, total_of_items};

use super::{NUMBERS, Table};

pub const OVERFLOW: &str =
    "integer overflow: the result does not fit an Int's 64 bits; use toDouble if it may be approximate";

pub fn add(t: &mut Table) {
    arithmetic::add(t);
    t.section = NUMBERS;
    rounding::add(t);
    math::add(t);
    whole::add(t);
    decimals::add(t);
}

/// The nearest Float. One operation on two Floats, done in Doubles and then rounded, gives what Floats would.
#[inline]
pub fn single(x: f64) -> f64 {
    f64::from(x as f32)
}
