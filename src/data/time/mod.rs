//! Dates (days since 1970) and timestamps (microseconds since 1970, UTC) to and from text.

pub mod calendar;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

use super::{Decimal, NANO_SCALE, Type, Value};

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_DAY: i64 = 86_400 * MICROS_PER_SECOND;

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);

pub fn date(days: i64) -> Date {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    // Counted from a first of March in such a cycle, each leap day is the last of its year.
    let days = days.clamp(-5_000_000, 5_000_000) + 719_468;
    let in_cycle = days.rem_euclid(DAYS_IN_400_YEARS);
    let years = (in_cycle - in_cycle / 1460 + in_cycle / 36_524 - in_cycle / (DAYS_IN_400_YEARS - 1)) / 365;
    let in_year = in_cycle - (365 * years + years / 4 - years / 100);
    let months = (5 * in_year + 2) / 153;
    let year = 400 * days.div_euclid(DAYS_IN_400_YEARS) + years + (months + 2) / 12;
    let (month, day) = ((months + 2) % 12 + 1, in_year - (153 * months + 2) / 5 + 1);
    Date::new(year as i16, month as i8, day as i8).unwrap_or(if year < 0 { Date::MIN } else { Date::MAX })
}

pub fn date_time(micros: i64) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_micros(micros))
}

/// The moment that a time with nanoseconds stands for.
pub fn of_nanos(micros: Decimal) -> DateTime {
    let (nanos, per_second) = (micros.at_scale(NANO_SCALE).unscaled(), 1_000_000_000);
    EPOCH.saturating_add(SignedDuration::new((nanos / per_second) as i64, (nanos % per_second) as i32))
}

/// The time with nanoseconds that is so many of them after `micros`.
pub fn with_nanos(micros: i64, nanos: i64) -> Decimal {
    Decimal::new(i128::from(micros) * 1000 + i128::from(nanos), NANO_SCALE).expect("it has at most 22 digits")
}

/// Whether the moment lies in the years -9999 to 9999, which is all that can be shown.
pub fn in_range(micros: i64) -> bool {
    EPOCH.checked_add(SignedDuration::from_micros(micros)).is_ok()
}

pub fn micros(moment: DateTime) -> i64 {
    moment.duration_since(EPOCH).as_nanos().div_euclid(1000) as i64
}

pub fn days(date: Date) -> i64 {
    micros(date.into()) / MICROS_PER_DAY
}

/// Exactly `2026-03-04`.
pub fn parse_iso_date(text: &str) -> Option<i64> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    text.parse().ok().map(days)
}

/// An ISO date, then perhaps a time after `T` or a space, and perhaps an offset.
pub fn parse_iso_timestamp(text: &str) -> Option<i64> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    // A zone's name means nothing without its rules, so the offset must be written too.
    let is_in_a_zone = pieces.time_zone_annotation().is_some() && !text.ends_with("[UTC]");
    let offset = match pieces.to_numeric_offset() {
        Some(offset) => i64::from(offset.seconds()),
        None if is_in_a_zone => return None,
        None => 0,
    };
    let utc = micros(pieces.date().to_datetime(pieces.time().unwrap_or_default())) - offset * MICROS_PER_SECOND;
    in_range(utc).then_some(utc)
}

/// The decimals of a time's second after the sixth.
#[inline]
pub fn past_micros(text: &str) -> &[u8] {
    const SHORTEST: usize = "2026-03-04T100000.1234567".len();
    let Some(point) = (text.len() >= SHORTEST).then(|| text.find(['.', ','])).flatten() else { return &[] };
    let fraction = &text.as_bytes()[point + 1..];
    fraction.get(6..fraction.iter().take_while(|byte| byte.is_ascii_digit()).count()).unwrap_or_default()
}

/// The nanoseconds that a time has after its last whole microsecond.
#[inline]
pub fn nanos(text: &str) -> i64 {
    past_micros(text).iter().zip([100, 10, 1]).map(|(digit, worth)| i64::from(digit - b'0') * worth).sum()
}

/// The time in `text`, which was read as `micros`, as a `ty`. Nothing if that would lose digits.
pub fn exact_value(micros: i64, text: &str, ty: &Type) -> Option<Value> {
    match nanos(text) {
        nanos if *ty.plain() == Type::NanoTimestamp => Some(with_nanos(micros, nanos).into()),
        nanos => (nanos == 0).then_some(Value::Int(micros)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_are_those_that_jiff_counts_to() {
        for days in (-4_500_000..3_000_000).step_by(97).chain(-800..11_500).chain([i64::MIN, i64::MAX]) {
            assert_eq!(super::date(days), super::date_time(days.saturating_mul(super::MICROS_PER_DAY)).date());
        }
    }
}
