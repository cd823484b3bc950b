//! One column of a CSV file: its cells as its type.

use std::sync::Arc;

use super::cells::Cells;
use super::dialect::{CsvColumn, Dialect, Origin};
use super::{doubts, numbers, typing};
use crate::data::text::quoted;
use crate::data::{Column, Decimal, Decimals, Digits, NANO_SCALE, Strings, Type, View, digits, quoted_field, time};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::fractions::wider_type;
use crate::formats::scalar::{self, EXACT_DIGITS};

/// Which cells have a value, and the values.
type Parsed<T> = (Arc<Vec<bool>>, Arc<Vec<T>>);

impl CsvColumn {
    pub fn read(&self, cells: &Cells, at: usize, dialect: &Dialect) -> Result<Column> {
        let ints = |(present, values)| Column::optional(present, Column::Int(values));
        let point = self.notation.point;
        let moment = if self.origin == Origin::Declared { time::parse_iso_timestamp } else { scalar::timestamp };
        Ok(match *self.ty.plain() {
            Type::Int | Type::Long => ints(self.parse(
                cells,
                at,
                dialect,
                // A function's name would be called through a shim that is not inlined.
                #[allow(clippy::redundant_closure)]
                #[inline(always)]
                |wide, len| digits::signed_int(wide, len),
                |cell| {
                    scalar::int(cell.as_bytes()).or_else(|| self.number(cell, numbers::int, |code| code.parse().ok()))
                },
            )?),
            Type::Date => ints(self.parse(cells, at, dialect, |_, _| None, time::parse_iso_date)?),
            Type::Timestamp => {
                let parse = |cell: &str| moment(cell).filter(|_| time::nanos(cell) == 0);
                ints(self.parse(cells, at, dialect, |_, _| None, parse)?)
            }
            Type::NanoTimestamp => {
                let parse = |cell: &str| Some(time::with_nanos(moment(cell)?, time::nanos(cell)));
                decimals(self.parse(cells, at, dialect, |_, _| None, parse)?, NANO_SCALE)
            }
            Type::Decimal(digits) => self.read_decimals(cells, at, dialect, digits)?,
            Type::Float => {
                let parse = |cell: &str| scalar::float(self.double(cell)?);
                let (present, values) = self.parse(cells, at, dialect, |_, _| None, parse)?;
                Column::optional(present, Column::Double(values))
            }
            Type::Double => {
                let (present, values) = self.parse(
                    cells,
                    at,
                    dialect,
                    #[inline(always)]
                    |wide, len| digits::signed_double(wide, len, point),
                    |cell| self.double(cell).filter(|_| cell.len() <= EXACT_DIGITS || !self.is_too_long(cell)),
                )?;
                Column::optional(present, Column::Double(values))
            }
            Type::Bool => {
                let (present, values) = self.parse(cells, at, dialect, |_, _| None, scalar::boolean)?;
                Column::optional(present, Column::Bool(values))
            }
            _ if self.origin == Origin::Assumed => {
                self.refuse_other_types(cells, at, dialect)?;
                strings(cells, at, dialect)
            }
            _ => strings(cells, at, dialect),
        })
    }

    fn read_decimals(&self, cells: &Cells, at: usize, dialect: &Dialect, digits: Digits) -> Result<Column> {
        let quick = |wide, len| scalar::fitted(digits::signed_decimal(wide, len, self.notation.point)?, digits);
        let parse = |cell: &str| scalar::fitted(self.decimal(cell)?, digits);
        Ok(decimals(self.parse(cells, at, dialect, quick, parse)?, digits.scale))
    }

    #[inline]
    fn double(&self, cell: &str) -> Option<f64> {
        scalar::double(cell, self.notation.point)
            .or_else(|| self.number(cell, numbers::double, |code| code.parse().ok()))
    }

    fn decimal(&self, cell: &str) -> Option<Decimal> {
        self.number(cell, numbers::decimal, Decimal::parse)
    }

    /// Whether the column would have been one of Decimals, had the sample reached this cell.
    fn is_too_long(&self, cell: &str) -> bool {
        let text = || numbers::standard(cell, self.notation.point_of(cell)?);
        self.places.is_some_and(|places| text().is_some_and(|text| places.is_too_long(&text)))
    }

    /// A number that is more than digits and a decimal mark. In a declared column, `read_code` takes `007` and `+7`.
    #[inline(never)]
    fn number<T>(&self, cell: &str, read: fn(&str, u8) -> Option<T>, read_code: fn(&str) -> Option<T>) -> Option<T> {
        let point = self.notation.point_of(cell)?;
        let may_be_code = self.origin == Origin::Declared && !cell.contains(char::from(numbers::other_point(point)));
        read(cell, point).or_else(|| may_be_code.then(|| read_code(&cell.replace(',', ".")))?)
    }

    fn is_missing(&self, cell: &str) -> bool {
        cell.is_empty() || scalar::is_missing(cell) || !self.ty.is_number() && scalar::is_nan(cell)
    }

    fn refuse_other_types(&self, cells: &Cells, at: usize, dialect: &Dialect) -> Result<()> {
        for (row, cell) in cells.column(at).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let cell = cells.text[cell].trim();
            if !(typing::is_text(cell) || dialect.is_null(cell) || dialect.quotes_mark_text && cells.is_quoted(row, at))
            {
                let (name, ty) = (quoted_field(&self.name), typing::type_of(&[cell], self.notation.point));
                let error = format!(
                    "{}: {} comes too late to give the column its type",
                    self.place(cells, row, at),
                    quoted(cell)
                );
                return Err(Diagnostic::error(error)
                    .note("it has no value at the start of the input")
                    .help(format!("pass types = ({name} = \"{ty}\"), or another type")));
            }
        }
        Ok(())
    }

    fn place(&self, cells: &Cells, row: usize, at: usize) -> String {
        format!("{}, column {} ({})", cells.place(row), at + 1, quoted_field(&self.name))
    }

    #[inline(always)]
    fn parse<T: Default + Clone>(
        &self,
        cells: &Cells,
        at: usize,
        dialect: &Dialect,
        quick: impl Fn(u128, usize) -> Option<T>,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Parsed<T>> {
        let (mut present, mut values) = (vec![true; cells.rows], vec![T::default(); cells.rows]);
        let text: &str = &cells.text;
        for (row, (cell, value)) in cells.column(at).zip(&mut values).enumerate() {
            let wide = if dialect.nulls.is_empty() { text.as_bytes()[cell.start..].first_chunk() } else { None };
            if let Some(parsed) = wide.and_then(|wide| quick(u128::from_le_bytes(*wide), cell.len())) {
                *value = parsed;
                continue;
            }
            let cell = &text[cell];
            match parse(cell) {
                Some(parsed) if dialect.nulls.is_empty() => *value = parsed,
                _ if self.is_missing(cell.trim()) || dialect.is_null(cell.trim()) => present[row] = false,
                _ => *value = parse(cell.trim()).ok_or_else(|| self.misfit(cell, &self.place(cells, row, at)))?,
            }
        }
        Ok((Arc::new(present), Arc::new(values)))
    }

    #[cold]
    fn misfit(&self, cell: &str, place: &str) -> Diagnostic {
        let point = self.notation.point_of(cell.trim());
        if self.ty.is_number() && point.is_none() {
            return doubts::unclear_number(place, &self.name, cell.trim());
        }
        let is_double = point.and_then(|point| numbers::double(cell.trim(), point)).is_some();
        let wider = match self.ty.plain() {
            Type::Int | Type::Long | Type::Decimal(_) if is_double => wider_type(self.decimal(cell.trim()), &self.ty),
            Type::Double if let Some(places) = self.places.filter(|_| is_double) => places.decimal(),
            Type::Float | Type::Double if cell.trim().parse::<f64>().is_ok() => Type::Double,
            Type::Date | Type::Timestamp if scalar::timestamp(cell.trim()).is_some() => scalar::time_type(cell.trim()),
            _ => Type::Str,
        };
        let (name, fault) = (quoted_field(&self.name), scalar::fault(&self.ty, &wider));
        let (error, wider) =
            (Diagnostic::error(format!("{place}: {} {fault}", quoted(cell))), scalar::type_name(&wider));
        let error = if self.origin == Origin::Declared {
            error
        } else {
            error.note("the column's type was inferred from the start of the input")
        };
        error.help(format!(
            "pass types = ({name} = \"{wider}\"); or nulls = List({}), if it means no value",
            quoted(cell.trim())
        ))
    }
}

fn decimals((present, numbers): Parsed<Decimal>, scale: u16) -> Column {
    let mut column = Decimals::narrow(Vec::with_capacity(numbers.len()), scale);
    column.extend(present.iter().zip(numbers.iter()).map(|(is_present, number)| is_present.then_some(*number)));
    Column::optional(present, Column::Decimal(column))
}

fn strings(cells: &Cells, at: usize, dialect: &Dialect) -> Column {
    let text: &str = &cells.text;
    let mut present = vec![true; cells.rows];
    let is_plain = dialect.nulls.is_empty() && !dialect.is_padded;
    let views = cells.column(at).enumerate().map(|(row, mut cell)| {
        if (cell.is_empty() || !is_plain) && !(dialect.quotes_mark_text && cells.is_quoted(row, at)) {
            if dialect.is_padded {
                cell.start = cell.end - text[cell.clone()].trim_start().len();
                cell.end = cell.start + text[cell.clone()].trim_end().len();
            }
            present[row] = !cell.is_empty() && !dialect.is_null(text[cell.clone()].trim());
        }
        View::cut(text, cell.start, cell.end)
    });
    let strings = Strings::new(views.collect(), cells.text.clone());
    Column::optional(Arc::new(present), Column::Str(strings))
}
