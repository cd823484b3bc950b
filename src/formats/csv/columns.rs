//! One column of a CSV file: its cells as its type.

use std::str::FromStr;
use std::sync::Arc;

use super::cells::Cells;
use super::dialect::{CsvColumn, Dialect, Origin};
use super::{doubts, numbers, typing};
use crate::data::text::quoted;
use crate::data::{Column, Strings, Type, View, digits, quoted_field, time};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::scalar;

/// Which cells have a value, and the values.
type Parsed<T> = (Arc<Vec<bool>>, Arc<Vec<T>>);

impl CsvColumn {
    pub fn read(&self, cells: &Cells, at: usize, dialect: &Dialect) -> Result<Column> {
        let ints = |(present, values)| Column::optional(present, Column::Int(values));
        let point = self.notation.point;
        Ok(match self.ty {
            Type::Int => ints(self.parse(
                cells,
                at,
                dialect,
                // A function's name would be called through a shim that is not inlined.
                #[allow(clippy::redundant_closure)]
                #[inline(always)]
                |wide, len| digits::signed_int(wide, len),
                |cell| scalar::int(cell.as_bytes()).or_else(|| self.number(cell, numbers::int)),
            )?),
            Type::Date => ints(self.parse(cells, at, dialect, |_, _| None, time::parse_iso_date)?),
            Type::Timestamp => {
                let parse = if self.origin == Origin::Declared { time::parse_iso_timestamp } else { scalar::timestamp };
                ints(self.parse(cells, at, dialect, |_, _| None, parse)?)
            }
            Type::Double => {
                let (present, values) = self.parse(
                    cells,
                    at,
                    dialect,
                    #[inline(always)]
                    |wide, len| digits::signed_double(wide, len, point),
                    |cell| scalar::double(cell, point).or_else(|| self.number(cell, numbers::double)),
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

    /// A number that is more than digits and a decimal mark.
    #[inline(never)]
    fn number<T: FromStr>(&self, cell: &str, read: fn(&str, u8) -> Option<T>) -> Option<T> {
        let point = self.notation.point_of(cell)?;
        let may_be_code = self.origin == Origin::Declared && !cell.contains(char::from(numbers::other_point(point)));
        read(cell, point).or_else(|| may_be_code.then(|| cell.replace(',', ".").parse().ok())?)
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
        let wider = match self.ty {
            Type::Int if is_double => "Double",
            Type::Double if cell.trim().parse::<f64>().is_ok() => "Double",
            Type::Date if scalar::timestamp(cell.trim()).is_some() => "Timestamp",
            _ => "String",
        };
        let name = quoted_field(&self.name);
        let error = Diagnostic::error(format!("{place}: {} is not {}", quoted(cell), scalar::with_article(&self.ty)));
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
