//! The usual kinds of cell as text, which CSV and JSON write alike.

use crate::data::text::USUAL_DOUBLES;
use crate::data::time::{self, MICROS_PER_DAY, MICROS_PER_SECOND};
use crate::data::{Column, Decimals, Strings, Type};

/// The days from 1970 to the years 0 and 10000.
const FOUR_DIGIT_YEARS: std::ops::Range<i64> = -719_528..2_932_897;

pub struct Field<'c> {
    pub ty: &'c Type,
    present: Option<&'c [bool]>,
    pub values: &'c Column,
    pub cells: Cells<'c>,
}

pub enum Cells<'c> {
    Ints(&'c [i64]),
    Doubles(&'c [f64]),
    Bools(&'c [bool]),
    /// With their scale.
    Decimals(&'c [i64], usize),
    Dates(&'c [i64]),
    Times {
        micros: &'c [i64],
        has_zone: bool,
    },
    Texts(&'c Strings),
    Other,
}

impl<'c> Field<'c> {
    pub fn new((column, ty): (&'c Column, &'c Type)) -> Field<'c> {
        let (present, values) = column.split_presence();
        let cells = match (values, ty.required()) {
            (Column::Int(values), Type::Int | Type::Long) => Cells::Ints(values),
            (Column::Int(days), Type::Date) => Cells::Dates(days),
            (Column::Int(micros), Type::Timestamp) => {
                Cells::Times { micros, has_zone: ty.present().time_kind().is_none_or(|(_, has_zone)| has_zone) }
            }
            (Column::Double(values), Type::Double) => Cells::Doubles(values),
            (Column::Decimal(Decimals::Narrow { unscaled, scale }), Type::Decimal(_)) if *scale <= 18 => {
                Cells::Decimals(unscaled, (*scale).into())
            }
            (Column::Bool(flags), _) => Cells::Bools(flags),
            (Column::Str(strings), _) => Cells::Texts(strings),
            _ => Cells::Other,
        };
        Field { ty, present, values, cells }
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.present.is_none_or(|present| present[row])
    }

    /// Does nothing for a text, or a value that is unusual.
    #[inline(always)]
    pub fn write_quickly(&self, row: usize, out: &mut String) -> Option<()> {
        match self.cells {
            Cells::Ints(values) => out.push_str(itoa::Buffer::new().format(values[row])),
            Cells::Doubles(values) if USUAL_DOUBLES.contains(&values[row].abs()) || values[row] == 0.0 => {
                out.push_str(zmij::Buffer::new().format_finite(values[row]));
            }
            Cells::Decimals(unscaled, scale) => write_decimal(unscaled[row], scale, out),
            Cells::Dates(days) => write_date(days[row], out)?,
            Cells::Times { micros, has_zone } => {
                write_date(micros[row].div_euclid(MICROS_PER_DAY), out)?;
                write_clock(micros[row].rem_euclid(MICROS_PER_DAY), out);
                out.extend(has_zone.then_some('Z'));
            }
            Cells::Bools(flags) => out.push_str(if flags[row] { "true" } else { "false" }),
            Cells::Texts(_) | Cells::Doubles(_) | Cells::Other => return None,
        }
        Some(())
    }
}

/// With zeros before it, up to `width` digits.
#[inline]
fn write_padded(n: u64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(n);
    (digits.len()..width).for_each(|_| out.push('0'));
    out.push_str(digits);
}

#[inline]
fn write_two(before: char, n: u8, out: &mut String) {
    out.push(before);
    out.push(char::from((b'0' + n / 10) & 0x7f));
    out.push(char::from((b'0' + n % 10) & 0x7f));
}

fn write_decimal(unscaled: i64, scale: usize, out: &mut String) {
    out.extend((unscaled < 0).then_some('-'));
    write_padded(unscaled.unsigned_abs(), scale + 1, out);
    if scale > 0 {
        out.insert(out.len() - scale, '.');
    }
}

fn write_date(days: i64, out: &mut String) -> Option<()> {
    let date = FOUR_DIGIT_YEARS.contains(&days).then(|| time::date(days))?;
    write_padded(date.year() as u64, 4, out);
    write_two('-', date.month() as u8, out);
    write_two('-', date.day() as u8, out);
    Some(())
}

fn write_clock(micros: i64, out: &mut String) {
    let (seconds, fraction) = (micros / MICROS_PER_SECOND, (micros % MICROS_PER_SECOND) as u64);
    write_two('T', (seconds / 3600) as u8, out);
    write_two(':', (seconds / 60 % 60) as u8, out);
    write_two(':', (seconds % 60) as u8, out);
    if fraction > 0 {
        out.push('.');
        if fraction.is_multiple_of(1000) {
            write_padded(fraction / 1000, 3, out)
        } else {
            write_padded(fraction, 6, out)
        }
    }
}
