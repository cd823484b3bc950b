//! Making Decimals, and the digits of what is computed from them.

use crate::data::Decimals;
use crate::data::text::quoted;
use crate::data::{Column, Decimal, Digits, Rounding, Type, Value};
use crate::library::lift::lift;
use crate::library::table::{unchanged, written};
use crate::library::{Call, Table};

pub const TOO_MANY_DIGITS: &str = "decimal overflow: the result has more than 38 digits; round a part of it, or use toDouble if it may be approximate";

pub fn add(t: &mut Table) {
    t.section = "Decimals";
    t.add("BigDecimal(value: String): Decimal", lift!(|text: &str| parse(text)))
        .doc(
            "An exact number of up to 38 digits, with the scale that it is written with.",
            r#"BigDecimal("0.10") + BigDecimal("0.20")"#,
            "0.30",
        )
        .scala("Rddsh.decimal($0)")
        .typed(made_of);
    t.add("BigDecimal(value: Decimal): Decimal", unchanged()).scala("$0").typed(made_of);
    t.add("BigDecimal(value: Double): Decimal", lift!(|x: f64| of_double(x)))
        .scala("Rddsh.decimal($0.toString)")
        .typed(made_of);
    t.add(" BigDecimal.valueOf|BigDecimal.decimal|BigDecimal.exact(value: Any): Decimal", written("BigDecimal(value)"));
    t.add(
        r#"Decimal.setScale(scale: Int, mode: String = "UNNECESSARY"): Decimal"#,
        lift!(|x: Decimal, scale: i64, mode: &str| rounding(mode).and_then(|mode| rounded(x, scale, mode))),
    )
    .doc(
        "With so many decimals. Losing a digit is an error, unless a mode says how to round.",
        r#"BigDecimal("2.345").setScale(2, BigDecimal.RoundingMode.HALF_UP)"#,
        "2.35",
    )
    .scala("Rddsh.setScale($0, $1, $2)")
    .typed(with_places);
    t.add(
        r#"Double.setScale(scale: Int, mode: String = "UNNECESSARY"): Decimal"#,
        written("BigDecimal(self).setScale(scale, mode)"),
    );
    t.add(" RoundingMode.UP: String", written(r#""UP""#));
    t.add(" RoundingMode.DOWN: String", written(r#""DOWN""#));
    t.add(" RoundingMode.CEILING: String", written(r#""CEILING""#));
    t.add(" RoundingMode.FLOOR: String", written(r#""FLOOR""#));
    t.add(" RoundingMode.HALF_UP: String", written(r#""HALF_UP""#));
    t.add(" RoundingMode.HALF_DOWN: String", written(r#""HALF_DOWN""#));
    t.add(" RoundingMode.HALF_EVEN: String", written(r#""HALF_EVEN""#));
    t.add(" RoundingMode.UNNECESSARY: String", written(r#""UNNECESSARY""#));
    t.add("D.scale: Int", lift!(|x: Decimal| i64::from(x.scale())))
        .doc("How many decimals it has.", r#"BigDecimal("2.50").scale"#, "2")
        .scala("$0.scale.toLong");
}

fn parse(text: &str) -> Result<Decimal, String> {
    Decimal::parse(text).ok_or_else(|| format!("{} is not a number of at most 38 digits", quoted(text)))
}

fn of_double(x: f64) -> Result<Decimal, String> {
    Decimal::of_double(x).ok_or_else(|| format!("{x:e} is not a number of at most 38 digits"))
}

fn rounding(mode: &str) -> Result<Rounding, String> {
    Ok(match mode {
        "UP" => Rounding::Up,
        "DOWN" => Rounding::Down,
        "CEILING" => Rounding::Ceiling,
        "FLOOR" => Rounding::Floor,
        "HALF_UP" => Rounding::HalfUp,
        "HALF_DOWN" => Rounding::HalfDown,
        "HALF_EVEN" => Rounding::HalfEven,
        "UNNECESSARY" => Rounding::Unnecessary,
        _ => return Err(format!("there is no rounding mode {}; write RoundingMode.HALF_UP", quoted(mode))),
    })
}

pub fn rounded(number: Decimal, places: i64, rounding: Rounding) -> Result<Decimal, String> {
    number.rounded(places, rounding).ok_or_else(|| match rounding {
        Rounding::Unnecessary if places < number.scale().into() => {
            format!("{number} would lose a digit; say how to round it: setScale({places}, RoundingMode.HALF_UP)")
        }
        _ => TOO_MANY_DIGITS.into(),
    })
}

pub fn remainder(a: Decimal, b: Decimal) -> Result<Decimal, &'static str> {
    a.remainder(b).ok_or(if b.unscaled() == 0 {
        "division of a Decimal by zero; test for it with if"
    } else {
        TOO_MANY_DIGITS
    })
}

pub fn to_int(number: Decimal) -> Result<i64, String> {
    number.to_int(Rounding::Down).ok_or_else(|| format!("{number} does not fit an Int"))
}

pub fn pairwise(args: &[Column], combine: fn(&Decimals, &Decimals) -> Option<Decimals>) -> Option<Column> {
    let [Column::Decimal(a), Column::Decimal(b)] = args else { return None };
    combine(a, b).map(Column::Decimal)
}

fn digits(ty: &Type) -> Digits {
    ty.digits().unwrap_or(Digits::UNKNOWN)
}

pub fn widest(ty: &Type) -> Type {
    Type::Decimal(digits(ty).widest())
}

pub fn total_of_items(call: &dyn Call) -> Type {
    widest(call.argument(0).element())
}

pub fn of_both(call: &dyn Call, rule: fn(Digits, Digits) -> Digits) -> Type {
    Type::Decimal(rule(digits(call.argument(0)), digits(call.argument(1))))
}

pub fn whole(call: &dyn Call) -> Type {
    Type::Decimal(digits(call.argument(0)).rounded(0))
}

fn with_places(call: &dyn Call) -> Type {
    let own = digits(call.argument(0));
    Type::Decimal(call.constant(1).map_or(Digits::UNKNOWN, |places| own.rounded(places.int())))
}

/// `round` adds no decimals.
pub fn with_fewer_places(call: &dyn Call) -> Type {
    let own = digits(call.argument(0));
    Type::Decimal(match call.constant(1) {
        Some(places) => Digits { is_fixed: own.is_fixed, ..own.rounded(places.int().min(own.scale.into())) },
        None => own.loose(),
    })
}

fn made_of(call: &dyn Call) -> Type {
    let known = call.constant(0).and_then(|value| match value {
        Value::Str(text) => Decimal::parse(text),
        Value::Double(x) => Decimal::of_double(*x),
        exact => Some(exact.decimal()),
    });
    Type::Decimal(known.map_or(digits(call.argument(0)), Digits::of).loose())
}
