//! A moment as text, in a Java pattern.

use jiff::civil::DateTime;

use super::pattern::{Field, OffsetStyle, Part};

pub fn write(parts: &[Part], moment: DateTime, out: &mut String) {
    for part in parts {
        match part {
            Part::Literal(character) => out.push(*character),
            Part::Number(Field::Nanosecond, count) => *out += &format!("{:09}", moment.subsec_nanosecond())[..*count],
            Part::Number(field, count) => {
                let number = value(*field, moment);
                *out += &format!("{}{:0count$}", if number < 0 { "-" } else { "" }, number.abs());
            }
            Part::Name(field, names, letters) => {
                out.extend(names[value(*field, moment) as usize - 1].chars().take(*letters));
            }
            Part::Offset(OffsetStyle { zero_is_z: true, .. }) => out.push('Z'),
            Part::Offset(OffsetStyle { has_colon: true, .. }) => *out += "+00:00",
            Part::Offset(style) => *out += if style.needs_minutes { "+0000" } else { "+00" },
            Part::Optional(inner) => write(inner, moment, out),
        }
    }
}

pub fn value(field: Field, moment: DateTime) -> i32 {
    match field {
        Field::Year => moment.year().into(),
        Field::ShortYear => (moment.year().abs() % 100).into(),
        Field::Month => moment.month().into(),
        Field::Day => moment.day().into(),
        Field::DayOfYear => moment.day_of_year().into(),
        Field::Weekday => moment.weekday().to_monday_one_offset().into(),
        Field::Hour => moment.hour().into(),
        Field::ClockHour => ((moment.hour() + 11) % 12 + 1).into(),
        Field::HalfOfDay => (moment.hour() / 12 + 1).into(),
        Field::Minute => moment.minute().into(),
        Field::Second => moment.second().into(),
        Field::Nanosecond => moment.subsec_nanosecond(),
        Field::Offset => 0,
    }
}
