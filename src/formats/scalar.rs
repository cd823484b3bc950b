//! Reading one cell as a number, truth value or time, without losing anything that it says.

use crate::data::{Type, time};
use crate::diagnostic::{Diagnostic, Result, nearest};

/// A Double holds every whole number with this many digits.
const EXACT_DIGITS: usize = 15;

/// The type that `types = (column = "Name")` asks for.
pub fn named_type(name: &str) -> Result<Type> {
    let names = Type::SCALARS.map(|ty| ty.to_string());
    let found = Type::named(name).filter(|ty| Type::SCALARS.contains(ty));
    found.ok_or_else(|| {
        Diagnostic::error(format!("no column can have the type `{name}`"))
            .help(nearest(name, &names).unwrap_or(format!("use one of {}", names.join(", "))))
    })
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

/// A number whose fraction follows `point`. With a comma there, dots may mark its thousands.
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
    let plain = if point == b',' { without_thousands(text)?.replace(',', ".").parse() } else { text.parse() };
    plain.ok().filter(|x: &f64| x.is_finite())
}

fn without_thousands(text: &str) -> Option<String> {
    let whole = text.trim_start_matches('-').split(',').next()?;
    let is_grouped = whole
        .split('.')
        .enumerate()
        .all(|(at, group)| if at == 0 { (1..=3).contains(&group.len()) && group != "0" } else { group.len() == 3 });
    (!text.contains('.')
        || is_grouped && !text[text.len() - text.trim_start_matches('-').len() + whole.len()..].contains('.'))
    .then(|| text.replace('.', ""))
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
    } else if time::parse_iso_timestamp(text).is_some() {
        Type::Timestamp
    } else {
        Type::Str
    }
}

/// "an Int", "a Date".
pub fn with_article(ty: &Type) -> String {
    format!("{} {ty}", if *ty == Type::Int { "an" } else { "a" })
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
