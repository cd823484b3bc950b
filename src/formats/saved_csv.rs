//! A batch of rows as lines of CSV, straight from its columns. They are those that `csv_line` writes.

use super::Formulas;
use super::table::{csv_line, write_cell, write_text};
use crate::data::text::USUAL_DOUBLES;
use crate::data::time::{self, MICROS_PER_DAY, MICROS_PER_SECOND};
use crate::data::{Column, Decimals, Strings, Type};

/// The days from 1970 to the years 0 and 10000.
const FOUR_DIGIT_YEARS: std::ops::Range<i64> = -719_528..2_932_897;

struct Field<'c> {
    ty: &'c Type,
    present: Option<&'c [bool]>,
    values: &'c Column,
    cells: Cells<'c>,
}

enum Cells<'c> {
    Ints(&'c [i64]),
    Doubles(&'c [f64]),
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

pub fn csv_lines(records: &Column, types: &[Type], separator: char, formulas: &mut Formulas, out: &mut String) {
    let Column::Struct(len, columns) = records else { unreachable!("the rows are records") };
    let fields: Vec<Field> = columns.iter().zip(types).map(Field::new).collect();
    let has_nested_options = fields.iter().any(|field| matches!(field.values, Column::Option(..)));
    for row in 0..*len {
        if has_nested_options || fields.iter().all(|field| !field.has(row)) {
            csv_line(records.value(row).items(), types, separator, formulas, out);
        } else {
            for field in &fields {
                if field.has(row) && field.write_quickly(row, formulas, out).is_none() {
                    write_cell(&field.values.value(row), field.ty, formulas, out);
                }
                out.push(separator);
            }
            out.pop();
        }
        out.push('\n');
    }
}

impl<'c> Field<'c> {
    fn new((column, ty): (&'c Column, &'c Type)) -> Field<'c> {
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
            (Column::Str(strings), _) => Cells::Texts(strings),
            _ => Cells::Other,
        };
        Field { ty, present, values, cells }
    }

    #[inline]
    fn has(&self, row: usize) -> bool {
        self.present.is_none_or(|present| present[row])
    }

    /// Does nothing for a value that is unusual.
    #[inline]
    fn write_quickly(&self, row: usize, formulas: &mut Formulas, out: &mut String) -> Option<()> {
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
            Cells::Texts(strings) => write_text(strings.get(row), formulas, out),
            Cells::Doubles(_) | Cells::Other => return None,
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

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::data::{Decimal, Digits, TimeUnit, Value};

    fn any_value(ty: &Type, random: &mut Rng) -> Value {
        let n = random.i64(..) >> random.u32(..64);
        match ty.required() {
            _ if ty.is_optional() && random.usize(..3) == 0 => Value::None,
            Type::Double => (n as f64 / 10f64.powi(random.i32(..).rem_euclid(12))).into(),
            Type::Decimal(digits) => Decimal::small(n, digits.scale).into(),
            Type::Date => (n % 2_900_000).into(),
            Type::Timestamp => (n % (1 << 57) / 1000 * [1, 1000][random.usize(..2)] % (1 << 57)).into(),
            Type::Bool => (n > 0).into(),
            Type::Str => ["", "a", "12", "a,b", " c", "=1", "say \"no\""][random.usize(..7)].into(),
            Type::List(_) => Value::list([n]),
            _ => n.into(),
        }
    }

    #[test]
    fn columns_give_the_lines_that_values_give() {
        let decimals = [0, 2, 18, 20].map(|scale| Type::Decimal(Digits::fixed(38, scale)));
        let times = [true, false].map(|has_zone| Type::timestamp(TimeUnit::Micros, has_zone));
        let plain = [Type::Int, Type::Double, Type::Date, Type::Bool, Type::Str, Type::Int.list()];
        let (kinds, mut random) = ([&decimals[..], &times, &plain].concat(), Rng::with_seed(1));
        for _ in 0..300 {
            let any_type = |_| {
                let ty = kinds[random.usize(..kinds.len())].clone();
                if random.bool() { ty.optional() } else { ty }
            };
            let row = Type::Tuple((0..3).map(any_type).collect());
            let any_row = |_| Value::tuple(row.fields().iter().map(|ty| any_value(ty, &mut random)));
            let rows: Vec<Value> = (0..60).map(any_row).collect();
            let (mut lines, mut expected) = (String::new(), String::new());
            let mut formulas = Formulas { guards: true, first: None };
            csv_lines(&Column::from_values(&row, &rows), row.fields(), ',', &mut formulas, &mut lines);
            for cells in rows {
                csv_line(cells.items(), row.fields(), ',', &mut formulas, &mut expected);
                expected.push('\n');
            }
            assert_eq!(lines, expected, "{row}");
        }
    }
}
