//! Arithmetic. Each operator has a form for whole numbers, Decimals, Floats and Doubles, tried in that order.

use super::decimals::{self, TOO_MANY_DIGITS};
use super::{OVERFLOW, single};
use crate::data::Decimals;
use crate::data::{Decimal, Digits};
use crate::library::lift::lift;
use crate::library::table::unchanged;
use crate::library::{INTERNAL, NUMBERS, Operation, Table, Tag};

const BY_ZERO: &str = "division of an Int by zero; test for it with if, or use toDouble";

pub fn add(t: &mut Table) {
    t.section = NUMBERS;
    t.add("I.+(other: I): I", lift!(|a: i64, b: i64| a.checked_add(b).ok_or(OVERFLOW)))
        .doc(
            "Adds. The narrower number widens to the other; overflow is an error. Decimals are exact.",
            "1 + 2.5",
            "3.5",
        )
        .scala("Math.addExact($0, $1)")
        .tag(Tag::Computes(Operation::Add));
    t.add(
        "Decimal.+(other: Decimal): Decimal",
        lift!(|a: Decimal, b: Decimal| a.plus(b).ok_or(TOO_MANY_DIGITS))
            .with_kernel(|a, _| decimals::pairwise(a, Decimals::plus)),
    )
    .scala("Rddsh.plus($0, $1)")
    .typed(|call| decimals::of_both(call, Digits::of_sum))
    .tag(Tag::Computes(Operation::Add));
    t.add("Float.+(other: Float): Float", lift!(|a: f64, b: f64| single(a + b)))
        .scala("$0 + $1")
        .tag(Tag::Computes(Operation::Add));
    t.add("Double.+(other: Double): Double", lift!(|a: f64, b: f64| a + b))
        .scala("$0 + $1")
        .tag(Tag::Computes(Operation::Add));
    t.add("I.-(other: I): I", lift!(|a: i64, b: i64| a.checked_sub(b).ok_or(OVERFLOW)))
        .doc("Subtracts.", "7 - 2", "5")
        .scala("Math.subtractExact($0, $1)")
        .tag(Tag::Computes(Operation::Subtract));
    t.add(
        "Decimal.-(other: Decimal): Decimal",
        lift!(|a: Decimal, b: Decimal| a.minus(b).ok_or(TOO_MANY_DIGITS))
            .with_kernel(|a, _| decimals::pairwise(a, Decimals::minus)),
    )
    .scala("Rddsh.minus($0, $1)")
    .typed(|call| decimals::of_both(call, Digits::of_sum))
    .tag(Tag::Computes(Operation::Subtract));
    t.add("Float.-(other: Float): Float", lift!(|a: f64, b: f64| single(a - b)))
        .scala("$0 - $1")
        .tag(Tag::Computes(Operation::Subtract));
    t.add("Double.-(other: Double): Double", lift!(|a: f64, b: f64| a - b))
        .scala("$0 - $1")
        .tag(Tag::Computes(Operation::Subtract));
    t.add("I.*(other: I): I", lift!(|a: i64, b: i64| a.checked_mul(b).ok_or(OVERFLOW)))
        .doc("Multiplies.", "6 * 7", "42")
        .scala("Math.multiplyExact($0, $1)")
        .tag(Tag::Computes(Operation::Multiply));
    t.add(
        "Decimal.*(other: Decimal): Decimal",
        lift!(|a: Decimal, b: Decimal| a.times(b).ok_or(TOO_MANY_DIGITS))
            .with_kernel(|a, _| decimals::pairwise(a, Decimals::times)),
    )
    .scala("Rddsh.times($0, $1)")
    .typed(|call| decimals::of_both(call, Digits::of_product))
    .tag(Tag::Computes(Operation::Multiply));
    t.add("Float.*(other: Float): Float", lift!(|a: f64, b: f64| single(a * b)))
        .scala("$0 * $1")
        .tag(Tag::Computes(Operation::Multiply));
    t.add("Double.*(other: Double): Double", lift!(|a: f64, b: f64| a * b))
        .scala("$0 * $1")
        .tag(Tag::Computes(Operation::Multiply));
    t.add("I./(other: I): I", lift!(|a: i64, b: i64| a.checked_div(b).ok_or(if b == 0 { BY_ZERO } else { OVERFLOW })))
        .doc(
            "Divides. Two whole numbers give a whole number, cut towards zero. Decimals give a Double.",
            "(-7 / 2, 7 / 2.0)",
            "(-3, 3.5)",
        )
        .scala("Rddsh.divideExact($0, $1)")
        .scala_if(|call| call.constant(1).is_some_and(|by| by.int() > 0), "$0 / $1")
        .tag(Tag::Computes(Operation::Divide));
    t.add("Float./(other: Float): Float", lift!(|a: f64, b: f64| single(a / b)))
        .scala("$0 / $1")
        .tag(Tag::Computes(Operation::Divide));
    t.add("Double./(other: Double): Double", lift!(|a: f64, b: f64| a / b))
        .scala("$0 / $1")
        .tag(Tag::Computes(Operation::Divide));
    t.add("I.%(other: I): I", lift!(|a: i64, b: i64| if b == 0 { Err(BY_ZERO) } else { Ok(a.wrapping_rem(b)) }))
        .doc("The remainder, with the sign of the left side.", "-7 % 3", "-1")
        .scala("$0 % $1")
        .tag(Tag::Computes(Operation::Remainder));
    t.add("Decimal.%(other: Decimal): Decimal", lift!(|a: Decimal, b: Decimal| decimals::remainder(a, b)))
        .scala("Rddsh.remainder($0, $1)")
        .typed(|call| decimals::of_both(call, Digits::join));
    t.add("Float.%(other: Float): Float", lift!(|a: f64, b: f64| single(a % b)))
        .scala("$0 % $1")
        .tag(Tag::Computes(Operation::Remainder));
    t.add("Double.%(other: Double): Double", lift!(|a: f64, b: f64| a % b))
        .scala("$0 % $1")
        .tag(Tag::Computes(Operation::Remainder));
    t.add("I.min(other: I): I", lift!(|a: i64, b: i64| a.min(b)))
        .doc("The lesser of two numbers.", "min(3, 5)", "3")
        .scala("math.min($0, $1)")
        .tag(Tag::Computes(Operation::Least));
    t.add("D.min(other: D): D", lift!(|a: Decimal, b: Decimal| if b < a { b } else { a }))
        .scala("$0.min($1)")
        .tag(Tag::Computes(Operation::Least));
    t.add("Float.min(other: Float): Float", lift!(|a: f64, b: f64| java_min(a, b)))
        .scala("math.min($0, $1)")
        .tag(Tag::Computes(Operation::Least));
    t.add("Double.min(other: Double): Double", lift!(|a: f64, b: f64| java_min(a, b)))
        .scala("math.min($0, $1)")
        .tag(Tag::Computes(Operation::Least));
    t.add("I.max(other: I): I", lift!(|a: i64, b: i64| a.max(b)))
        .doc("The greater of two numbers.", "3.max(5)", "5")
        .scala("math.max($0, $1)")
        .tag(Tag::Computes(Operation::Greatest));
    t.add("D.max(other: D): D", lift!(|a: Decimal, b: Decimal| if b > a { b } else { a }))
        .scala("$0.max($1)")
        .tag(Tag::Computes(Operation::Greatest));
    t.add("Float.max(other: Float): Float", lift!(|a: f64, b: f64| java_max(a, b)))
        .scala("math.max($0, $1)")
        .tag(Tag::Computes(Operation::Greatest));
    t.add("Double.max(other: Double): Double", lift!(|a: f64, b: f64| java_max(a, b)))
        .scala("math.max($0, $1)")
        .tag(Tag::Computes(Operation::Greatest));
    t.add("I.abs: I", lift!(|n: i64| n.checked_abs().ok_or(OVERFLOW)))
        .doc("The number without its sign.", "abs(-3)", "3")
        .scala("Math.absExact($0)")
        .tag(Tag::Computes(Operation::Absolute));
    t.add("D.abs: D", lift!(|x: Decimal| x.abs())).scala("$0.abs");
    t.add("Float.abs: Float", lift!(|x: f64| x.abs())).scala("math.abs($0)").tag(Tag::Computes(Operation::Absolute));
    t.add("Double.abs: Double", lift!(|x: f64| x.abs())).scala("math.abs($0)").tag(Tag::Computes(Operation::Absolute));

    t.section = INTERNAL;
    t.add("I.unary -: I", lift!(|n: i64| n.checked_neg().ok_or(OVERFLOW)))
        .scala("Math.negateExact($0)")
        .scala_if(|call| call.constant(0).is_some_and(|n| n.int() >= 0), "-$0");
    t.add("D.unary -: D", lift!(|x: Decimal| x.negated())).scala("Rddsh.minus(BigDecimal(0), $0)");
    t.add("Float.unary -: Float", lift!(|x: f64| -x)).scala("-$0");
    t.add("Double.unary -: Double", lift!(|x: f64| -x)).scala("-$0");
    t.add("Int.as text: String", lift!(|n: i64| itoa::Buffer::new().format(n).to_string()))
        .scala("$0.toString")
        .tag(Tag::ToText);
    t.add("Decimal.as total: Decimal", unchanged()).scala("$0").typed(|call| decimals::widest(call.argument(0)));
}

/// Unlike Rust's, NaN wins.
#[inline]
pub fn java_min(a: f64, b: f64) -> f64 {
    if a < b {
        return a;
    }
    if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

#[inline]
pub fn java_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { -java_min(-a, -b) }
}
