//! A Java date pattern, such as `yyyy-MM-dd[ HH:mm]`, as a list of parts.

use std::iter::Peekable;
use std::str::Chars;

const MAX_NESTING: usize = 20;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Year,
    /// From 2000.
    ShortYear,
    Month,
    Day,
    DayOfYear,
    Weekday,
    Hour,
    /// From 1 to 12.
    ClockHour,
    /// 1 for AM and 2 for PM.
    HalfOfDay,
    Minute,
    Second,
    Nanosecond,
    /// In seconds.
    Offset,
}

pub enum Part {
    Literal(char),
    /// With so many letters.
    Number(Field, usize),
    /// The first name stands for 1. Only so many letters of each are used.
    Name(Field, &'static [&'static str], usize),
    Offset(OffsetStyle),
    Optional(Vec<Part>),
}

pub struct OffsetStyle {
    pub zero_is_z: bool,
    pub has_colon: bool,
    pub needs_minutes: bool,
}

pub fn parse(pattern: &str) -> Result<Vec<Part>, String> {
    parts(&mut pattern.chars().peekable(), 0)
}

fn parts(letters: &mut Peekable<Chars>, depth: usize) -> Result<Vec<Part>, String> {
    let mut found = Vec::new();
    let mut is_quoted = false;
    while let Some(letter) = letters.next() {
        match letter {
            '\'' if letters.next_if_eq(&'\'').is_some() => found.push(Part::Literal('\'')),
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted => found.push(Part::Literal(letter)),
            '[' if depth == MAX_NESTING => return Err("a date format nests too many [ ]".into()),
            '[' => found.push(Part::Optional(parts(letters, depth + 1)?)),
            ']' if depth == 0 => return Err("a date format has a ] with no [; quote text as ']'".into()),
            ']' => break,
            _ if letter.is_ascii_alphabetic() => {
                let count = 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count();
                found.push(field(letter, count).ok_or_else(|| {
                    let pattern = letter.to_string().repeat(count);
                    format!(
                        "`{pattern}` has no meaning in a date format; use the letters y M d D E H h m s S a Z X, and quote text as 'T'"
                    )
                })?);
            }
            _ => found.push(Part::Literal(letter)),
        }
    }
    Ok(found)
}

fn field(letter: char, count: usize) -> Option<Part> {
    Some(match (letter, count) {
        ('y' | 'u', 2) => Part::Number(Field::ShortYear, 2),
        ('y' | 'u', ..=9) => Part::Number(Field::Year, count),
        ('M', 1 | 2) => Part::Number(Field::Month, count),
        ('M', 3) => Part::Name(Field::Month, &MONTHS, 3),
        ('M', 4) => Part::Name(Field::Month, &MONTHS, usize::MAX),
        ('d', 1 | 2) => Part::Number(Field::Day, count),
        ('D', 1..=3) => Part::Number(Field::DayOfYear, count),
        ('E', 1..=3) => Part::Name(Field::Weekday, &WEEKDAYS, 3),
        ('E', 4) => Part::Name(Field::Weekday, &WEEKDAYS, usize::MAX),
        ('H', 1 | 2) => Part::Number(Field::Hour, count),
        ('h', 1 | 2) => Part::Number(Field::ClockHour, count),
        ('m', 1 | 2) => Part::Number(Field::Minute, count),
        ('s', 1 | 2) => Part::Number(Field::Second, count),
        ('S', 1..=9) => Part::Number(Field::Nanosecond, count),
        ('a', 1) => Part::Name(Field::HalfOfDay, &["AM", "PM"], 2),
        ('Z', 1..=3) => Part::Offset(OffsetStyle { zero_is_z: false, has_colon: false, needs_minutes: true }),
        ('X' | 'x', 1..=3) => {
            Part::Offset(OffsetStyle { zero_is_z: letter == 'X', has_colon: count == 3, needs_minutes: count > 1 })
        }
        _ => return None,
    })
}
