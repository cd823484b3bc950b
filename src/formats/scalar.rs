//! Reading one cell as a number, truth value or time, without losing anything that it says.

use crate::data::{Decimal, Digits, NANO_TIMESTAMP, TimeUnit, Type, time};
use crate::diagnostic::{Diagnostic, Result, nearest};

/// A Double holds every whole number with this many digits.
pub const EXACT_DIGITS: usize = 15;

/// The type that `types = (column = "Name")` asks for.
pub fn named_type(name: &str) -> Result<Type> {
    const NAMES: [&str; 10] =
        ["String", "Int", "Long", "Float", "Double", "Decimal(12, 2)", "Boolean", "Date", "Timestamp", NANO_TIMESTAMP];
    Type::named(name).filter(|ty| !ty.is_collection()).ok_or_else(|| {
        let help = if name.to_lowercase().contains("decimal") {
            "write Decimal(digits, places) with at most 38 digits, such as Decimal(12, 2)".into()
        } else {
            nearest(name, NAMES).unwrap_or(format!("use one of {}", NAMES.join(", ")))
        };
        Diagnostic::error(format!("no column can have the type `{name}`")).help(help)
    })
}

/// The name by which `types` asks for this type.
pub fn type_name(ty: &Type) -> String {
    if *ty.plain() == Type::NanoTimestamp { NANO_TIMESTAMP.into() } else { ty.to_string() }
}

/// Digits with perhaps a minus. `007` and `+44` are codes, not numbers.
#[inline]
pub fn int(text: &[u8]) -> Option<i64> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if digits.is_empty() || digits.len() > 1 && digits[0] == b'0' {
        return None;
    }
    if digits.len() > 18 {
        return str::from_utf8(text).ok().filter(|text| !text.starts_with('+'))?.parse().ok();
    }
    let magnitude =
        digits.iter().try_fold(0, |n, byte| byte.is_ascii_digit().then(|| n * 10 + i64::from(byte - b'0')))?;
    Some(if digits.len() < text.len() { -magnitude } else { magnitude })
}

/// A number whose fraction follows `point`. A whole one that would be rounded is more likely an id.
#[inline]
pub fn double(text: &str, point: u8) -> Option<f64> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let body = text.strip_prefix('-').unwrap_or(text).as_bytes();
    if body.len() > 1 && body[0] == b'0' && body[1].is_ascii_digit() {
        return None;
    }
    // Few digits over a power of ten is one exact division, and so correctly rounded.
    let (mut digits, mut points, mut decimals) = (0u64, 0, 0);
    for byte in body {
        if *byte == point {
            points += 1;
        } else if byte.is_ascii_digit() && body.len() <= EXACT_DIGITS {
            digits = digits * 10 + u64::from(byte - b'0');
            decimals += points;
        } else {
            return unusual_double(text, point);
        }
    }
    let magnitude = digits as f64 / POWERS[decimals.min(EXACT_DIGITS)];
    (points <= 1 && body.len() > points).then_some(if body.len() < text.len() { -magnitude } else { magnitude })
}

fn unusual_double(text: &str, point: u8) -> Option<f64> {
    let body = text.trim_start_matches('-');
    if matches!(body, "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let is_long_id = body.len() > EXACT_DIGITS && body.bytes().all(|byte| byte.is_ascii_digit());
    if is_long_id || !body.starts_with(|c: char| c.is_ascii_digit() || c == char::from(point)) {
        return None;
    }
    let plain = match point {
        b'.' => text.parse(),
        _ if text.contains('.') => return None,
        _ => text.replace(',', ".").parse(),
    };
    plain.ok().filter(|x: &f64| x.is_finite())
}

/// As [`double`], among other Doubles, where a long whole number is one too.
#[inline]
pub fn rounded_double(text: &str, point: u8) -> Option<f64> {
    double(text, point).or_else(|| {
        let digits = text.strip_prefix('-').unwrap_or(text);
        (!digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
    })
}

/// `number` with the places that `digits` say, if it has room there.
#[inline]
pub fn fitted(number: Decimal, digits: Digits) -> Option<Decimal> {
    let number = if number.scale() == digits.scale { number } else { number.at_scale(digits.scale) };
    let has_room = number.unscaled().unsigned_abs() < 10u128.pow(digits.precision.into());
    (number.scale() == digits.scale && has_room).then_some(number)
}

/// The nearest Float, unless the number is too large for one.
pub fn float(x: f64) -> Option<f64> {
    Some(f64::from(x as f32)).filter(|near| near.is_finite() || !x.is_finite())
}

/// How R, spreadsheets, databases and pandas write that there is no value. Among text, these are text.
pub fn is_missing(text: &str) -> bool {
    ["NA", "N/A", "#N/A", "NULL", "\\N", "None", "<NA>", "NaT"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A Double among numbers. Among times and truth values, it is how pandas writes that there is none.
pub fn is_nan(text: &str) -> bool {
    matches!(text, "nan" | "NaN" | "NAN")
}

pub fn boolean(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|flag| text.eq_ignore_ascii_case(if *flag { "true" } else { "false" }))
}

/// The narrowest type that reads `text`.
pub fn type_of(text: &str, point: u8) -> Type {
    if int(text.as_bytes()).is_some() {
        Type::Int
    } else if double(text, point).is_some() {
        Type::Double
    } else if boolean(text).is_some() {
        Type::Bool
    } else {
        time_type(text)
    }
}

/// Date or Timestamp for text in ISO form, else String.
pub fn time_type(text: &str) -> Type {
    if time::parse_iso_date(text).is_some() {
        Type::Date
    } else if timestamp(text).is_some() {
        timestamp_type(text)
    } else {
        Type::Str
    }
}

/// The type of a time in ISO form: whether it has a zone, and whether more than six decimals.
fn timestamp_type(text: &str) -> Type {
    let has_zone = text.get(10..).is_some_and(|clock| clock.contains(['Z', 'z', '+', '-', '[']));
    Type::timestamp(if time::past_micros(text).is_empty() { TimeUnit::Micros } else { TimeUnit::Nanos }, has_zone)
}

/// The type that holds all the times among `texts`.
pub fn type_of_times<'a>(texts: impl IntoIterator<Item = &'a str>) -> Type {
    let types = texts.into_iter().filter(|text| time::parse_iso_timestamp(text).is_some()).map(timestamp_type);
    types.reduce(|all, next| all.join(&next).unwrap_or(all)).unwrap_or(Type::Timestamp)
}

/// The type of a column of times that the user `named`, whose sample has the type `seen`.
pub fn named_time(named: &Type, seen: &Type) -> Type {
    match named.time_kind().zip(seen.time_kind()) {
        Some(((least, _), (unit, has_zone))) => Type::timestamp(least.max(unit), has_zone),
        None => named.clone(),
    }
}

/// A time, if the text can be nothing else. ISO 8601 also reads `2026-03-04 0001`, and `10:00-11:00` as 21:00 UTC.
pub fn timestamp(text: &str) -> Option<i64> {
    let is_plain = match text.as_bytes().get(10..)? {
        [] => true,
        [_, _, _, b':', _, _, b':', b'0'..=b'5', _, rest @ ..] => {
            is_offset(&rest[rest.iter().take_while(|byte| matches!(byte, b'.' | b',' | b'0'..=b'9')).count()..])
        }
        [b' ', _, _, b':', _, _, b'-', ..] => false,
        [_, _, _, b':', _, _, rest @ ..] => is_offset(rest),
        _ => false,
    };
    is_plain.then(|| time::parse_iso_timestamp(text))?
}

/// Whether it is nothing, or an offset that some place has, perhaps before its zone's name.
fn is_offset(text: &[u8]) -> bool {
    match text.split(|byte| *byte == b'[').next().unwrap_or_default() {
        [] | [b'Z' | b'z'] => true,
        [sign @ (b'+' | b'-'), tens, ones, rest @ ..] if rest.len() <= 3 => {
            [*tens, *ones] <= if *sign == b'+' { *b"14" } else { *b"12" }
        }
        _ => false,
    }
}

/// "an Int", "a Date".
pub fn with_article(ty: &Type) -> String {
    format!("{} {ty}", if *ty == Type::Int { "an" } else { "a" })
}

/// What is wrong with a cell of a `column`, which would fit the type `wider`.
pub fn fault(column: &Type, wider: &Type) -> String {
    match (column.plain(), wider.plain()) {
        (Type::Double | Type::Decimal(_), Type::Decimal(_)) | (Type::Timestamp, Type::NanoTimestamp) => {
            format!("has more digits than {} holds", with_article(column))
        }
        _ => format!("is not {}", with_article(column)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::data::digits;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_fast_path_agrees(text in "-?[0-9]{0,9}[-./:é,0]{0,1}[0-9]{0,9}", after in "[-0-9.,]{16}") {
            let wide = u128::from_le_bytes(*(text.clone() + &after).as_bytes().first_chunk().unwrap());
            let (int, double) = (digits::signed_int(wide, text.len()), digits::signed_double(wide, text.len(), b'.'));
            prop_assert!(int == super::int(text.as_bytes()) || int.is_none() && text.len() > 16);
            let decimal = digits::signed_decimal(wide, text.len(), b'.').map(|number| number.to_string());
            prop_assert!(decimal.is_none_or(|shown| shown == text || double == Some(0.0)));
            prop_assert!(double.is_none() || double.map(f64::to_bits) == super::double(&text, b'.').map(f64::to_bits));
        }

        #[test]
        fn numbers_read_as_the_standard_library_reads_them(text in "-?(0|[1-9][0-9]{0,13})(\\.[0-9]{1,12})?") {
            prop_assert_eq!(super::double(&text, b'.'), text.parse().ok());
            prop_assert_eq!(super::double(&text.replace('.', ","), b','), text.parse().ok());
            prop_assert_eq!(super::int(text.as_bytes()), text.parse().ok());
        }
    }
}
