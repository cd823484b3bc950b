//! Months, the starts of periods, and time zones. A wall clock is held as the timestamp that shows it.

use std::cell::RefCell;

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{Span, Timestamp};

use super::{MICROS_PER_DAY, MICROS_PER_SECOND, date, date_time, days, in_range, micros};
use crate::data::text::quoted;

fn within_range(micros: i64) -> Result<i64, String> {
    if in_range(micros) { Ok(micros) } else { Err(out_of_range()) }
}

fn out_of_range() -> String {
    "this is after the year 9999 or as long before".into()
}

pub fn plus_months(moment: i64, months: i64) -> Result<i64, String> {
    let later = Span::new().try_months(months).and_then(|months| date_time(moment).checked_add(months));
    later.map(micros).map_err(|_| out_of_range())
}

pub fn truncate(moment: i64, unit: &str) -> Result<i64, String> {
    let day = moment.div_euclid(MICROS_PER_DAY);
    let start_of_months = |months: i8| {
        let date = date(day);
        days(jiff::civil::date(date.year(), (date.month() - 1) / months * months + 1, 1)) * MICROS_PER_DAY
    };
    let floor = |seconds: i64| moment - moment.rem_euclid(seconds * MICROS_PER_SECOND);
    Ok(match unit {
        "year" => start_of_months(12),
        "quarter" => start_of_months(3),
        "month" => start_of_months(1),
        // 1970 began on a Thursday.
        "week" => within_range((day - (day + 3).rem_euclid(7)) * MICROS_PER_DAY)?,
        "day" => floor(86_400),
        "hour" => floor(3600),
        "minute" => floor(60),
        _ => {
            return Err(format!("{} is not a unit; use year, quarter, month, week, day, hour or minute", quoted(unit)));
        }
    })
}

pub fn in_zone(moment: i64, zone: &str) -> Result<i64, String> {
    // jiff's instants stop a day short of each end of the calendar. No zone changes its offset on those days.
    let second = moment.div_euclid(MICROS_PER_SECOND).clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
    let instant = Timestamp::from_second(second).map_err(|_| out_of_range())?;
    let offset = with_zone(zone, |zone| zone.to_offset(instant))?;
    within_range(moment + i64::from(offset.seconds()) * MICROS_PER_SECOND)
}

/// In a gap and in an overlap alike, Java takes the offset from before the change.
pub fn from_zone(clock: i64, zone: &str) -> Result<i64, String> {
    let offset = match with_zone(zone, |zone| zone.to_ambiguous_timestamp(date_time(clock)).offset())? {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
    };
    within_range(clock - i64::from(offset.seconds()) * MICROS_PER_SECOND)
}

fn with_zone<T>(name: &str, ask: impl FnOnce(&TimeZone) -> T) -> Result<T, String> {
    // Most rows name the zone that the row before did, and the database has a lock.
    thread_local!(static LAST: RefCell<Option<(String, TimeZone)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| match last {
        Some((known, zone)) if known == name => Ok(ask(zone)),
        _ => {
            let unknown =
                || format!("{} is not a time zone; write one such as Europe/Paris, UTC or +02:00", quoted(name));
            Ok(ask(&last.insert((name.into(), find_zone(name).ok_or_else(unknown)?)).1))
        }
    })
}

/// Names that the database has and Java refuses.
const NOT_JAVAS: [&str; 6] = ["EST", "MST", "HST", "ROC", "Factory", "Etc/Unknown"];

/// As Java's `ZoneId.of`.
fn find_zone(name: &str) -> Option<TimeZone> {
    let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix));
    if name == "Z" || offset == Some("") {
        return Some(TimeZone::UTC);
    }
    let offset = offset.unwrap_or(name);
    if let Some(digits) = offset.strip_prefix(['+', '-']) {
        let seconds = offset_seconds(digits)?;
        return Offset::from_seconds(if offset.starts_with('-') { -seconds } else { seconds })
            .ok()
            .map(TimeZone::fixed);
    }
    // The database ignores case.
    TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name) && !NOT_JAVAS.contains(&name))
}

/// `h`, `hh`, `hh:mm` or `hh:mm:ss`, with all of the colons or none, up to 18 hours.
fn offset_seconds(text: &str) -> Option<i32> {
    let digits = match *text.as_bytes() {
        [h] => vec![b'0', h],
        [h1, h2, b':', m1, m2] => vec![h1, h2, m1, m2],
        [h1, h2, b':', m1, m2, b':', s1, s2] => vec![h1, h2, m1, m2, s1, s2],
        _ => text.into(),
    };
    if ![2, 4, 6].contains(&digits.len()) || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let part = |at: usize| digits.get(at..at + 2).map_or(0, |two| i32::from((two[0] - b'0') * 10 + (two[1] - b'0')));
    let [hours, minutes, seconds] = [0, 2, 4].map(part);
    let total = hours * 3600 + minutes * 60 + seconds;
    (minutes < 60 && seconds < 60 && total <= 18 * 3600).then_some(total)
}
