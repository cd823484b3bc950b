//! The text that stands for bytes, UUIDs and times of day, and the way back from it.

use crate::data::Decimal;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub fn hex(bytes: &[u8]) -> String {
    let digit = |half: u8| char::from(b"0123456789abcdef"[usize::from(half)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

pub fn parse_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, []) = text.as_bytes().as_chunks::<2>() else { return None };
    pairs.iter().map(|[high, low]| Some((digit(*high)? << 4 | digit(*low)?) as u8)).collect()
}

/// `bytes` are sixteen.
pub fn uuid(bytes: &[u8]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-")
}

pub fn parse_uuid(text: &str) -> Option<Vec<u8>> {
    parse_hex(&text.replace('-', ""))
}

/// `10:30:00.25`, for so many nanoseconds after midnight. Databases end the day with `24:00:00`.
pub fn clock(nanos: i64) -> Option<String> {
    let (seconds, fraction) = (nanos / NANOS_PER_SECOND, format!(".{:09}", nanos % NANOS_PER_SECOND));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let is_in_a_day = (0..=86_400 * NANOS_PER_SECOND).contains(&nanos);
    is_in_a_day.then(|| format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60))
}

pub fn parse_clock(text: &str) -> Option<i64> {
    let [hours, minutes, seconds] = text.split(':').collect::<Vec<_>>()[..] else { return None };
    let minutes = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    let of_minute = i64::try_from(Decimal::parse(seconds)?.at_scale(9).unscaled()).ok()?;
    let nanos = of_minute.checked_add(minutes * 60 * NANOS_PER_SECOND)?;
    (clock(nanos)? == text).then_some(nanos)
}
