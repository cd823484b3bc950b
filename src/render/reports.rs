//! The tables that commands show.

use serde_json::Value as Json;

use super::tables::{Grid, markdown_row};
use super::{Format, Printer};
use crate::data::text::{counted, duration, id_runs, large_byte_size};
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::formats::{Formulas, csv_line};
use crate::output::{CellFormat, Col, Table};
use crate::typeset;

const BAR_WIDTH: usize = 20;
/// A report is read whole more often than data is, so a terminal shows this many times the rows.
pub(super) const REPORT_ROWS_FACTOR: usize = 5;

fn cell(value: &Json, format: CellFormat, largest: f64) -> String {
    let number = value.as_f64().unwrap_or(0.0);
    match (value, format) {
        (Json::Null, _) => String::new(),
        (_, CellFormat::Bytes) => large_byte_size(number as u64).replace(' ', "\u{a0}"),
        (_, CellFormat::Millis) => duration(number).replace(' ', "\u{a0}"),
        (_, CellFormat::Bar) => typeset::bar(number.abs() / largest, BAR_WIDTH),
        (Json::Array(ids), CellFormat::Ids) => id_runs(ids.iter().filter_map(Json::as_u64).map(|id| id as usize)),
        (Json::Array(items), _) => items.iter().map(|item| cell(item, format, largest)).collect::<Vec<_>>().join(", "),
        (Json::String(text), _) => typeset::escaped(text, |c| typeset::is_obeyed(c) && c != '\n').into(),
        (other, _) => other.to_string(),
    }
}

/// Without the columns that have nothing in them.
pub fn grid(table: &Table) -> Grid {
    let column = |col: &Col| {
        let values = || table.rows.iter().map(|row| &row[col.key]);
        let largest = values().filter_map(Json::as_f64).fold(f64::MIN_POSITIVE, |most, n| most.max(n.abs()));
        let cells: Vec<String> = values().map(|value| cell(value, col.format, largest)).collect();
        let is_number = col.format != CellFormat::Bar && values().any(Json::is_number);
        let is_all_zeros = col.hides_zeros && largest == f64::MIN_POSITIVE;
        (cells.iter().any(|cell| !cell.is_empty()) && !is_all_zeros).then_some((
            col.title.to_string(),
            is_number,
            cells,
        ))
    };
    let mut grid = Grid { rows: vec![Vec::new(); table.rows.len()], ..Grid::default() };
    for (title, is_number, cells) in table.columns.iter().filter_map(column) {
        grid.titles.push(title);
        grid.is_number.push(is_number);
        grid.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }
    grid
}

impl Printer<'_> {
    pub(super) fn report_table(&mut self, table: &Table) -> Result<()> {
        let mut grid = grid(table);
        let on_one_line = |cell: &String| cell.replace('\n', "; ").replace('\u{a0}', " ");
        match self.style.format {
            _ if grid.titles.is_empty() => Ok(()),
            Format::Plain => grid
                .rows
                .iter()
                .try_for_each(|row| self.line(&row.iter().map(on_one_line).collect::<Vec<_>>().join("\t"))),
            Format::Csv => [&grid.titles].into_iter().chain(&grid.rows).try_for_each(|row| {
                let value = |cell: &String| match cell.parse::<i64>() {
                    Ok(number) => Value::Int(number),
                    Err(_) => Some(on_one_line(cell)).filter(|cell| !cell.is_empty()).into(),
                };
                let mut line = String::new();
                let mut formulas = Formulas { guards: true, first: None };
                csv_line(
                    &Vec::from_iter(row.iter().map(value)),
                    &vec![Type::Str; row.len()],
                    ',',
                    &mut formulas,
                    &mut line,
                );
                self.line(&line)
            }),
            Format::Markdown => {
                self.line(&grid.markdown_head())?;
                grid.rows.iter().try_for_each(|row| self.line(&markdown_row(row)))?;
                self.line("")
            }
            Format::Table | Format::Json => {
                let total = grid.rows.len();
                let limit = self.style.row_limit().map(|rows| rows * REPORT_ROWS_FACTOR).filter(|limit| total > *limit);
                if let Some(limit) = limit {
                    grid.rows.splice(limit / 2..total - limit / 2, [vec!["⋮".to_string(); grid.titles.len()]]);
                }
                grid.wrap_to(self.style.width());
                self.line(&grid.boxed())?;
                limit.map_or(Ok(()), |_| self.line(&format!("{}, not all shown (:set rows N)", counted(total, "row"))))
            }
        }
    }
}
