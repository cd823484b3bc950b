//! Arithmetic, and functions on Ints and Doubles.

use super::lift::lift;
use super::{Body, Code, INTERNAL, NUMBERS, Table, plain};
use crate::data::{Column, Range, Value, lay_out};
use crate::eval::Effect;

pub const OVERFLOW: &str =
    "integer overflow: the result does not fit an Int's 64 bits; use toDouble if it may be approximate";
const BY_ZERO: &str = "division of an Int by zero; test for it with if, or use toDouble";

pub fn add(t: &mut Table) {
    t.section = NUMBERS;
    t.add("Int.+(other: Int): Int", lift!(|a: i64, b: i64| a.checked_add(b).ok_or(OVERFLOW)))
        .doc("Adds. An Int widens to a Double where they meet; overflow is an error.", "1 + 2.5", "3.5")
        .add("Double.+(other: Double): Double", lift!(|a: f64, b: f64| a + b));
    t.add("Int.-(other: Int): Int", lift!(|a: i64, b: i64| a.checked_sub(b).ok_or(OVERFLOW)))
        .doc("Subtracts.", "7 - 2", "5")
        .add("Double.-(other: Double): Double", lift!(|a: f64, b: f64| a - b));
    t.add("Int.*(other: Int): Int", lift!(|a: i64, b: i64| a.checked_mul(b).ok_or(OVERFLOW)))
        .doc("Multiplies.", "6 * 7", "42")
        .add("Double.*(other: Double): Double", lift!(|a: f64, b: f64| a * b));
    t.add(
        "Int./(other: Int): Int",
        lift!(|a: i64, b: i64| a.checked_div(b).ok_or(if b == 0 { BY_ZERO } else { OVERFLOW })),
    )
    .doc("Divides. Two Ints give an Int, cut towards zero.", "(-7 / 2, 7 / 2.0)", "(-3, 3.5)")
    .add("Double./(other: Double): Double", lift!(|a: f64, b: f64| a / b));
    t.add("Int.%(other: Int): Int", lift!(|a: i64, b: i64| if b == 0 { Err(BY_ZERO) } else { Ok(a.wrapping_rem(b)) }))
        .doc("The remainder, with the sign of the left side.", "-7 % 3", "-1")
        .add("Double.%(other: Double): Double", lift!(|a: f64, b: f64| a % b));
    t.add("Int.abs: Int", lift!(|n: i64| n.checked_abs().ok_or(OVERFLOW)))
        .doc("The number without its sign.", "abs(-3)", "3")
        .add("Double.abs: Double", lift!(|x: f64| x.abs()));
    t.add("Int.min(other: Int): Int", lift!(|a: i64, b: i64| a.min(b)))
        .doc("The lesser of two numbers.", "min(3, 5)", "3")
        .add("Double.min(other: Double): Double", lift!(|a: f64, b: f64| java_min(a, b)));
    t.add("Int.max(other: Int): Int", lift!(|a: i64, b: i64| a.max(b)))
        .doc("The greater of two numbers.", "3.max(5)", "5")
        .add("Double.max(other: Double): Double", lift!(|a: f64, b: f64| java_max(a, b)));
    t.add("Double.sqrt: Double", lift!(|x: f64| x.sqrt())).doc("The square root.", "sqrt(16)", "4.0");
    t.add("Double.pow(exponent: Double): Double", lift!(|x: f64, y: f64| x.powf(y))).doc(
        "A power.",
        "pow(2, 10)",
        "1024.0",
    );
    t.add("Double.exp: Double", lift!(|x: f64| x.exp())).doc("e to this power.", "exp(0)", "1.0");
    t.add("Double.log: Double", lift!(|x: f64| x.ln())).doc("The natural logarithm.", "log(1)", "0.0");
    t.add("Double.log10: Double", lift!(|x: f64| x.log10())).doc("The logarithm to base 10.", "log10(1000)", "3.0");
    t.add("Double.sin: Double", lift!(|x: f64| x.sin())).doc("The sine of an angle in radians.", "sin(0)", "0.0");
    t.add("Double.cos: Double", lift!(|x: f64| x.cos())).doc("The cosine of an angle in radians.", "cos(0)", "1.0");
    t.add("Double.floor: Double", lift!(|x: f64| x.floor())).doc("Rounds down.", "floor(-2.5)", "-3.0");
    t.add("Double.ceil: Double", lift!(|x: f64| x.ceil())).doc("Rounds up.", "ceil(2.1)", "3.0");
    t.add("Int.round: Int", lift!(|n: i64| n))
        .doc(
            "The nearest Int, halves going up; or the nearest Double with so many decimals.",
            "(round(2.5), round(2.675, 2))",
            "(3, 2.68)",
        )
        .add("Double.round: Int", lift!(|x: f64| to_int(x.floor() + f64::from(u8::from(x - x.floor() >= 0.5)))))
        .add("Double.round(digits: Int): Double", lift!(|x: f64, digits: i64| round_to(x, digits)));
    t.add("Int.toInt|toLong: Int", lift!(|n: i64| n))
        .doc("Cuts off the fraction.", "3.99.toInt", "3")
        .add("Double.toInt|toLong: Int", lift!(|x: f64| to_int(x)));
    t.add("Int.toDouble: Double", lift!(|n: i64| n as f64))
        .doc("The number as a Double.", "3.toDouble / 2", "1.5")
        .add("Double.toDouble: Double", lift!(|x: f64| x));
    t.add("Double.isNaN: Boolean", lift!(|x: f64| x.is_nan())).doc(
        "Whether it is not a number.",
        "(0.0 / 0).isNaN",
        "true",
    );
    t.add("random(): Double", Code(Body::Effect(|_, _| Effect::Random), None)).doc(
        "A number from 0 up to 1. A task that runs again draws the same ones.",
        "random() < 1",
        "true",
    );
    t.add(
        "Int.to(end: Int, step: Int = 1): List[Int]",
        plain(|args, _| range(args, true)).with_kernel(|args, _| ranges(args, true)),
    )
    .doc("The Ints up to and including `end`.", "1 to 10 by 3", "List(1, 4, 7, 10)");
    t.add(
        "Int.until(end: Int, step: Int = 1): List[Int]",
        plain(|args, _| range(args, false)).with_kernel(|args, _| ranges(args, false)),
    )
    .doc("The Ints up to but not including `end`.", "0 until 3", "List(0, 1, 2)");
    t.add("Pi|PI: Double", plain(|_, _| Ok(std::f64::consts::PI.into()))).doc("π.", "round(math.Pi, 2)", "3.14");
    t.add(" Long.MaxValue: Int", plain(|_, _| Ok(i64::MAX.into())))
        .doc("The limits of the number types.", "Long.MaxValue", "9223372036854775807")
        .add(" Long.MinValue: Int", plain(|_, _| Ok(i64::MIN.into())))
        .add(" Int.MaxValue: Int", plain(|_, _| Ok(i64::from(i32::MAX).into())))
        .add(" Int.MinValue: Int", plain(|_, _| Ok(i64::from(i32::MIN).into())))
        .add(" Double.MaxValue: Double", plain(|_, _| Ok(f64::MAX.into())))
        .add(" Double.MinValue: Double", plain(|_, _| Ok(f64::MIN.into())))
        .add(" Double.PositiveInfinity: Double", plain(|_, _| Ok(f64::INFINITY.into())))
        .add(" Double.NegativeInfinity: Double", plain(|_, _| Ok(f64::NEG_INFINITY.into())));

    t.section = INTERNAL;
    t.add("Int.unary -: Int", lift!(|n: i64| n.checked_neg().ok_or(OVERFLOW)))
        .add("Double.unary -: Double", lift!(|x: f64| -x));
    t.add("Int.as text: String", lift!(|n: i64| itoa::Buffer::new().format(n).to_string()));
    t.add("Boolean.!: Boolean", lift!(|flag: bool| !flag));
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

fn to_int(x: f64) -> Result<i64, String> {
    if (i64::MIN as f64..i64::MAX as f64).contains(&x) {
        Ok(x as i64)
    } else {
        Err(format!("{x:e} does not fit an Int"))
    }
}

/// Rounds the number as it is written in decimal, halves away from zero, as Spark SQL does.
fn round_to(x: f64, digits: i64) -> f64 {
    let shift = |x: f64, places: i64| {
        let written = format!("{x:e}");
        let (mantissa, exponent) = written.split_once('e')?;
        format!("{mantissa}e{}", exponent.parse::<i64>().ok()? + places).parse::<f64>().ok()
    };
    let digits = digits.clamp(-400, 400);
    shift(x, digits)
        .filter(|scaled| scaled.abs() < 1e16)
        .and_then(|scaled| shift(scaled.round() + 0.0, -digits))
        .unwrap_or(x)
}

fn range(args: &[Value], inclusive: bool) -> Result<Value, String> {
    Ok(Value::Range(Range::new(args[0].int(), args[1].int(), args[2].int(), inclusive)?.into()))
}

fn ranges(args: &[Column], inclusive: bool) -> Option<Column> {
    let bounds = args[0].as_ints().iter().zip(args[1].as_ints()).zip(args[2].as_ints());
    let ranges: Vec<Range> =
        bounds.map(|((start, end), step)| Range::new(*start, *end, *step, inclusive).ok()).collect::<Option<_>>()?;
    if ranges.iter().map(|range| range.len).fold(0, u64::saturating_add) > super::MAX_BATCH_ITEMS as u64 {
        return None;
    }
    let mut extents = Vec::new();
    lay_out(&mut extents, 0, ranges.iter().map(|range| range.len as usize));
    Some(Column::lists(
        extents,
        Column::ints(ranges.iter().flat_map(|range| (0..range.len).map(|index| range.at(index)))),
    ))
}
