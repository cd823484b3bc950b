//! Rounding, and going from one kind of number to another.

use super::{decimals, single};
use crate::data::{Decimal, Rounding};
use crate::library::lift::lift;
use crate::library::table::{unchanged, written};
use crate::library::{Operation, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("I.floor: Double", written("self.toDouble")).doc("Rounds down.", "floor(-2.5)", "-3.0");
    t.add("Decimal.floor: Decimal", lift!(|x: Decimal| decimals::rounded(x, 0, Rounding::Floor)))
        .scala(r#"Rddsh.setScale($0, 0, "FLOOR")"#)
        .typed(decimals::whole);
    t.add("Double.floor: Double", lift!(|x: f64| x.floor())).scala("math.floor($0)");
    t.add("I.ceil: Double", written("self.toDouble")).doc("Rounds up.", "ceil(2.1)", "3.0");
    t.add("Decimal.ceil: Decimal", lift!(|x: Decimal| decimals::rounded(x, 0, Rounding::Ceiling)))
        .scala(r#"Rddsh.setScale($0, 0, "CEILING")"#)
        .typed(decimals::whole);
    t.add("Double.ceil: Double", lift!(|x: f64| x.ceil())).scala("math.ceil($0)");
    t.add("I.round: I", lift!(|n: i64| n))
        .doc(
            "The nearest whole number, halves going up, and for a Decimal away from zero. With `digits`, the \
         nearest number with so many decimals, halves going away from zero.",
            "(round(2.5), round(2.675, 2))",
            "(3, 2.68)",
        )
        .scala("$0");
    t.add("Decimal.round: Decimal", lift!(|x: Decimal| decimals::rounded(x, 0, Rounding::HalfUp)))
        .scala(r#"Rddsh.setScale($0, 0, "HALF_UP")"#)
        .typed(decimals::whole);
    t.add("Double.round: Long", lift!(|x: f64| to_int(x.floor() + f64::from(u8::from(x - x.floor() >= 0.5)))))
        .scala("Rddsh.round($0)");
    t.add("I.round(digits: Int): Double", written("self.toDouble.round(digits)"));
    t.add(
        "D.round(digits: Int): Decimal",
        lift!(|x: Decimal, digits: i64| decimals::rounded(x, digits.min(x.scale().into()), Rounding::HalfUp)),
    )
    .scala("Rddsh.roundDecimal($0, $1)")
    .typed(decimals::with_fewer_places);
    t.add("Double.round(digits: Int): Double", lift!(|x: f64, digits: i64| round_to(x, digits)))
        .scala("Rddsh.roundTo($0, #1)");
    t.add("Int.toInt: Int", unchanged())
        .doc(
            "Cuts off the fraction. An Int and a Long have the same values, and differ in how a negative one \
         hashes.",
            "3.99.toInt",
            "3",
        )
        .scala("$0");
    t.add("Decimal.toInt: Int", lift!(|x: Decimal| decimals::to_int(x))).scala("$0.toBigInt.bigInteger.longValueExact");
    t.add("Double.toInt: Int", lift!(|x: f64| to_int(x))).scala("Rddsh.toLongExact($0)");
    t.add("Int.toLong: Long", unchanged()).scala("$0");
    t.add("Decimal.toLong: Long", lift!(|x: Decimal| decimals::to_int(x)))
        .scala("$0.toBigInt.bigInteger.longValueExact");
    t.add("Double.toLong: Long", lift!(|x: f64| to_int(x))).scala("Rddsh.toLongExact($0)");
    t.add("Int.toDouble: Double", lift!(|n: i64| n as f64))
        .doc("The number as a Double.", "3.toDouble / 2", "1.5")
        .scala("$0.toDouble")
        .tag(Tag::Computes(Operation::ToDouble));
    t.add("Double.toDouble: Double", lift!(|x: f64| x)).scala("$0");
    t.add("Int.toFloat: Float", lift!(|n: i64| f64::from(n as f32)))
        .doc("The nearest number of 32 bits.", "0.1.toFloat.toDouble", "0.10000000149011612")
        .scala("$0.toFloat");
    t.add("Double.toFloat: Float", lift!(|x: f64| single(x))).scala("$0.toFloat");
    t.add("Double.isNaN: Boolean", lift!(|x: f64| x.is_nan()))
        .doc("Whether it is not a number.", "(0.0 / 0).isNaN", "true")
        .scala("$0.isNaN");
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
