//! The moment that a text spells in a Java pattern.

use jiff::civil::{Date, DateTime, Time};

use super::pattern::{Field, OffsetStyle, Part};
use super::write::value;
use crate::data::time::{MICROS_PER_SECOND, in_range, micros};

struct Reader<'t> {
    rest: &'t str,
    found: Vec<(Field, i32)>,
}

pub fn read(parts: &[Part], text: &str) -> Option<i64> {
    let mut reader = Reader { rest: text, found: Vec::with_capacity(parts.len()) };
    reader.parts(parts)?;
    let moment = reader.moment()?;
    // A weekday, or a field that is given twice, must agree with the rest.
    let agrees = |(field, number): &(Field, i32)| *field == Field::Offset || value(*field, moment) == *number;
    let utc = micros(moment) - i64::from(reader.get(Field::Offset).unwrap_or(0)) * MICROS_PER_SECOND;
    (reader.rest.is_empty() && reader.found.iter().all(agrees) && in_range(utc)).then_some(utc)
}

impl Reader<'_> {
    fn parts(&mut self, parts: &[Part]) -> Option<()> {
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Literal(character) => self.word(character.encode_utf8(&mut [0; 4]))?,
                Part::Number(field, count) => {
                    let follows_number = matches!(parts[..at].last(), Some(Part::Number(..)));
                    self.number(*field, *count, follows_number, &parts[at + 1..])?;
                }
                Part::Name(field, names, letters) => {
                    let index = names.iter().position(|name| self.word(&name[..name.len().min(*letters)]).is_some())?;
                    self.found.push((*field, index as i32 + 1));
                }
                Part::Offset(style) => {
                    let seconds = self.offset(style)?;
                    self.found.push((Field::Offset, seconds));
                }
                Part::Optional(inner) => {
                    let (rest, known) = (self.rest, self.found.len());
                    if self.parts(inner).is_none() {
                        self.rest = rest;
                        self.found.truncate(known);
                    }
                }
            }
        }
        Some(())
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let (start, rest) = self.rest.split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then(|| self.rest = rest)
    }

    fn digits(&mut self, count: usize) -> Option<i32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        let number =
            digits.bytes().try_fold(0, |n, byte| byte.is_ascii_digit().then(|| n * 10 + i32::from(byte - b'0')))?;
        self.rest = rest;
        Some(number)
    }

    /// In a row of numbers with nothing between, as in `Hmm`, only the first may vary in length.
    fn number(&mut self, field: Field, count: usize, follows_number: bool, after: &[Part]) -> Option<()> {
        let widths = match field {
            _ if follows_number && count > 1 => count..=count,
            Field::Year => count..=count.max(4),
            Field::ShortYear => 2..=2,
            Field::DayOfYear => 1..=3,
            Field::Nanosecond => 1..=9,
            _ => 1..=2,
        };
        let fixed_width = |part: &Part| if let Part::Number(_, count @ 2..) = part { Some(*count) } else { None };
        let reserved: usize = after.iter().map_while(fixed_width).sum();
        let available = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let width = available.saturating_sub(reserved).clamp(*widths.start(), *widths.end());
        let number = self.digits(width)?;
        self.found
            .push((field, if field == Field::Nanosecond { number * 10i32.pow(9 - width as u32) } else { number }));
        Some(())
    }

    fn offset(&mut self, style: &OffsetStyle) -> Option<i32> {
        if style.zero_is_z && self.word("Z").is_some() {
            return Some(0);
        }
        let sign = if self.word("-").is_some() { -1 } else { self.word("+").map(|()| 1)? };
        let hours = self.digits(2)?;
        if style.has_colon {
            self.word(":")?;
        }
        let minutes = if style.needs_minutes { self.digits(2)? } else { self.digits(2).unwrap_or(0) };
        (minutes < 60 && hours * 60 + minutes <= 18 * 60).then_some(sign * (hours * 60 + minutes) * 60)
    }

    fn get(&self, wanted: Field) -> Option<i32> {
        self.found.iter().find(|(field, _)| *field == wanted).map(|(_, number)| *number)
    }

    /// Only the year must be given.
    fn moment(&self) -> Option<DateTime> {
        let or = |field: Field, usual: i32| i8::try_from(self.get(field).unwrap_or(usual)).ok();
        let year = i16::try_from(self.get(Field::Year).or_else(|| Some(2000 + self.get(Field::ShortYear)?))?).ok()?;
        let mut date = Date::new(year, or(Field::Month, 1)?, or(Field::Day, 1)?).ok()?;
        if let Some(day) = self.get(Field::DayOfYear) {
            date = date.with().day_of_year(day as i16).build().ok()?;
        }
        let by_clock =
            self.get(Field::ClockHour).unwrap_or(0) % 12 + 12 * (self.get(Field::HalfOfDay).unwrap_or(1) - 1);
        let nanoseconds = self.get(Field::Nanosecond).unwrap_or(0);
        let time = Time::new(or(Field::Hour, by_clock)?, or(Field::Minute, 0)?, or(Field::Second, 0)?, nanoseconds);
        Some(date.to_datetime(time.ok()?))
    }
}
