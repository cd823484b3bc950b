//! Numbers as people write them in cells: with either decimal mark, and perhaps in groups of digits.

use crate::data::Decimal;
use crate::formats::scalar;

const GROUP_MARKS: &str = ",.'’ \u{a0}\u{2009}\u{202f}";

/// How the numbers of a column are written.
#[derive(Clone, Copy)]
pub struct Notation {
    /// `.` or `,`.
    pub point: u8,
    /// Whether the other of the two is known to part thousands.
    pub is_sure: bool,
}

impl Notation {
    /// The decimal mark of `cell`. Nothing if it reads two ways, and the file has not shown which.
    pub fn point_of(self, cell: &str) -> Option<u8> {
        let other = other_point(self.point);
        if self.is_sure || !cell.contains(char::from(other)) {
            return Some(self.point);
        }
        match (double(cell, self.point), double(cell, other)) {
            (Some(_), Some(_)) => None,
            (Some(_), None) => Some(self.point),
            (None, _) => Some(other),
        }
    }
}

pub fn other_point(point: u8) -> u8 {
    if point == b'.' { b',' } else { b'.' }
}

pub fn int(cell: &str, point: u8) -> Option<i64> {
    scalar::int(cell.as_bytes()).or_else(|| scalar::int(plain(cell, point)?.as_bytes()))
}

pub fn double(cell: &str, point: u8) -> Option<f64> {
    let read = |text: &str| scalar::rounded_double(text, point);
    read(cell).or_else(|| not_finite(cell)).or_else(|| read(&plain(cell, point)?))
}

pub fn decimal(cell: &str, point: u8) -> Option<Decimal> {
    Decimal::parse(&standard(cell, point)?)
}

/// A number as a program would write it: with `.` for its point, and no groups.
pub fn standard(cell: &str, point: u8) -> Option<String> {
    double(cell, point)?;
    Some(plain(cell, point).unwrap_or_else(|| cell.into()).replace(',', "."))
}

/// Whether it is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    double(cell, b'.').or_else(|| double(cell, b',')).is_some()
}

/// As C, Python, R and Java write them.
fn not_finite(cell: &str) -> Option<f64> {
    let word = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    ["nan", "NaN", "NAN", "inf", "Inf", "INF", "infinity", "Infinity"].contains(&word).then(|| cell.parse().ok())?
}

/// A number without the marks between its groups of digits, and with a hyphen for its minus.
fn plain(cell: &str, point: u8) -> Option<String> {
    let unsigned = cell.strip_prefix(['-', '−']).unwrap_or(cell);
    let sign = if unsigned.len() < cell.len() { "-" } else { "" };
    let (whole, fraction) = unsigned.split_at(unsigned.find(char::from(point)).unwrap_or(unsigned.len()));
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else { return Some(format!("{sign}{unsigned}")) };
    if !GROUP_MARKS.contains(mark) || whole.starts_with('0') {
        return None;
    }
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let are_of = |len: usize| (1..=len).contains(&first.len()) && middle.iter().all(|group| group.len() == len);
    // In India, only the last group has three digits.
    let is_grouped = last.len() == 3 && (are_of(3) || mark == ',' && are_of(2));
    let digits = groups.concat();
    (is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| format!("{sign}{digits}{fraction}"))
}

/// Whether `cells`, though each reads as a number, are addresses, telephone numbers or long ids.
pub fn are_codes(cells: &[&str], point: u8) -> bool {
    let is_address = |cell: &&str| cell.parse::<std::net::Ipv4Addr>().is_ok();
    let is_telephone =
        |cell: &&str| cell.len() >= 11 && cell.len() == cells[0].len() && cell.split(' ').all(|group| group.len() == 3);
    let is_whole = |cell: &&str| !cell.contains([char::from(point), 'e', 'E']);
    let is_long = |cell: &&str| {
        cell.len() > scalar::EXACT_DIGITS && double(cell, point).is_some_and(|x| x.abs() >= 2f64.powi(53))
    };
    let would_be_rounded = || cells.iter().any(is_long) && cells.iter().any(|cell| int(cell, point).is_none());
    cells.iter().all(is_address) || cells.iter().all(is_telephone) || would_be_rounded() && cells.iter().all(is_whole)
}
