//! One column of a CSV file: its type from a sample, and its cells as that type.

use std::sync::Arc;

use super::cells::Cells;
use super::dialect::{CsvColumn, Dialect};
use crate::data::text::quoted;
use crate::data::{Column, Strings, Type, View, digits, quoted_field, time};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::scalar;

/// Which cells have a value, and the values.
type Parsed<T> = (Arc<Vec<bool>>, Arc<Vec<T>>);

impl CsvColumn {
    pub fn read(&self, cells: &Cells, at: usize, dialect: &Dialect) -> Result<Column> {
        let ints = |(present, values)| Column::optional(present, Column::Int(values));
        let lenient = |cell: &str| self.is_declared.then(|| cell.replace(char::from(self.point), "."));
        Ok(match self.ty {
            Type::Int => ints(self.parse(
                cells,
                at,
                dialect,
                // A function's name would be called through a shim that is not inlined.
                #[allow(clippy::redundant_closure)]
                #[inline(always)]
                |wide, len| digits::signed_int(wide, len),
                |cell| scalar::int(cell.as_bytes()).or_else(|| lenient(cell)?.parse().ok()),
            )?),
            Type::Date => ints(self.parse(cells, at, dialect, |_, _| None, time::parse_iso_date)?),
            Type::Timestamp => ints(self.parse(cells, at, dialect, |_, _| None, time::parse_iso_timestamp)?),
            Type::Double => {
                let (present, values) = self.parse(
                    cells,
                    at,
                    dialect,
                    #[inline(always)]
                    |wide, len| digits::signed_double(wide, len, self.point),
                    |cell| scalar::double(cell, self.point).or_else(|| lenient(cell)?.parse().ok()),
                )?;
                Column::optional(present, Column::Double(values))
            }
            Type::Bool => {
                let (present, values) = self.parse(cells, at, dialect, |_, _| None, scalar::boolean)?;
                Column::optional(present, Column::Bool(values))
            }
            _ => strings(cells, at, dialect),
        })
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
                _ if cell.trim().is_empty() || dialect.is_null(cell.trim()) => present[row] = false,
                _ => *value = parse(cell.trim()).ok_or_else(|| self.misfit(cell, &cells.place(row), at))?,
            }
        }
        Ok((Arc::new(present), Arc::new(values)))
    }

    #[cold]
    fn misfit(&self, cell: &str, place: &str, at: usize) -> Diagnostic {
        let wider =
            if self.ty == Type::Int && scalar::double(cell.trim(), self.point).is_some() { "Double" } else { "String" };
        let name = quoted_field(&self.name);
        let error = Diagnostic::error(format!(
            "{place}, column {} ({name}): {} is not {}",
            at + 1,
            quoted(cell),
            scalar::with_article(&self.ty)
        ));
        let error = if self.is_declared {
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
