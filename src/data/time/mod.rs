//! Dates (days since 1970) and timestamps (microseconds since 1970, UTC) to and from text.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_DAY: i64 = 86_400 * MICROS_PER_SECOND;

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);

pub fn date(days: i64) -> Date {
    date_time(days.saturating_mul(MICROS_PER_DAY)).date()
}

pub fn date_time(micros: i64) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_micros(micros))
}

/// Whether the moment lies in the years -9999 to 9999, which is all that can be shown.
pub fn in_range(micros: i64) -> bool {
    EPOCH.checked_add(SignedDuration::from_micros(micros)).is_ok()
}

fn micros(moment: DateTime) -> i64 {
    moment.duration_since(EPOCH).as_micros() as i64
}

/// Exactly `2026-03-04`.
pub fn parse_iso_date(text: &str) -> Option<i64> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    Some(micros(text.parse::<Date>().ok()?.into()) / MICROS_PER_DAY)
}

/// An ISO date, then perhaps a time after `T` or a space, and perhaps an offset.
pub fn parse_iso_timestamp(text: &str) -> Option<i64> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    let offset = pieces.to_numeric_offset().map_or(0, |offset| i64::from(offset.seconds()));
    Some(micros(pieces.date().to_datetime(pieces.time().unwrap_or_default())) - offset * MICROS_PER_SECOND)
}

/// The moment that `text` spells in a Java `format`. A format that is itself wrong is an error.
pub fn parse(text: &str, format: &str) -> Result<Option<i64>, String> {
    let format = translate(format, Direction::Read)?;
    let read = || {
        let mut fields = BrokenDownTime::parse(&format, text).ok()?;
        if fields.day().is_none() && fields.day_of_year().is_none() {
            fields.set_day(Some(1)).ok()?;
        }
        // To Java, two digits are a year from 2000 to 2099.
        if let Some(year @ ..2000) = fields.year().filter(|_| format.contains("%y")) {
            fields.set_year(Some(year + 100)).ok()?;
        }
        let offset = fields.offset().map_or(0, |offset| i64::from(offset.seconds()));
        Some(micros(fields.to_datetime().ok()?) - offset * MICROS_PER_SECOND)
    };
    Ok(read())
}

pub fn format(micros: i64, format: &str) -> Result<String, String> {
    jiff::fmt::strtime::format(translate(format, Direction::Write)?, date_time(micros))
        .map_err(|error| error.to_string())
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Read,
    Write,
}

/// A Java date format as a `strftime` one.
fn translate(format: &str, direction: Direction) -> Result<String, String> {
    let mut out = String::new();
    let mut quoted = false;
    let mut letters = format.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\'' if letters.next_if_eq(&'\'').is_some() => out.push('\''),
            '\'' => quoted = !quoted,
            '%' => out.push_str("%%"),
            _ if quoted || !letter.is_ascii_alphabetic() => out.push(letter),
            _ => {
                let count = 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count();
                out.push_str(field(letter, count, direction).ok_or_else(|| {
                    let pattern = letter.to_string().repeat(count);
                    format!(
                        "`{pattern}` has no meaning in a date format; use the letters y M d D E H h m s S a Z X, and quote text as 'T'"
                    )
                })?);
            }
        }
    }
    Ok(out)
}

fn field(letter: char, count: usize, direction: Direction) -> Option<&'static str> {
    let reading = direction == Direction::Read;
    Some(match (letter, count) {
        ('y' | 'u', 2) => "%y",
        ('y' | 'u', _) => "%Y",
        ('M', 1) => "%-m",
        ('M', 2) => "%m",
        ('M', 3) => "%b",
        ('M', 4) => "%B",
        ('d', 1) => "%-d",
        ('d', 2) => "%d",
        ('D', 1) => "%-j",
        ('D', 3) => "%j",
        ('E', 1..=3) => "%a",
        ('E', 4) => "%A",
        ('H', 1) => "%-H",
        ('H', 2) => "%H",
        ('h', 1) => "%-I",
        ('h', 2) => "%I",
        ('m', 1) => "%-M",
        ('m', 2) => "%M",
        ('s', 1) => "%-S",
        ('s', 2) => "%S",
        ('a', 1) => "%p",
        ('S', 1..=9) if reading => "%f",
        ('S', 1..=9) => ["%1f", "%2f", "%3f", "%4f", "%5f", "%6f", "%7f", "%8f", "%9f"][count - 1],
        ('Z', 1..=3) | ('X' | 'x', 2) if reading => "%z",
        ('X' | 'x', 3) if reading => "%:z",
        ('Z', 1..=3) | ('x', 2) => "+0000",
        ('x', 3) => "+00:00",
        ('X', 2 | 3) => "Z",
        _ => return None,
    })
}
