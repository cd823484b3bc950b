//! Rows as the columns of a table, and as lines of CSV.

use std::borrow::Cow;

use super::Formulas;
use super::csv::is_text;
use super::saved_json::{Place, saved_json};
use crate::data::as_json::to_json_text;
use crate::data::{Type, Value, text};

/// The names and types of a row's columns: a record's or tuple's fields, or one called `value`.
pub fn columns_of(row: &Type) -> Type {
    match row {
        Type::Tuple(_) | Type::Record(..) => {
            Type::record(row.field_names().into_iter().zip(row.fields().iter().cloned()))
        }
        other => Type::record([("value", other.clone())]),
    }
}

fn needs_quotes(cell: &str, separator: char) -> bool {
    cell.contains([separator, ',', ';', '\t', '|', '"', '\n', '\r'])
        || cell.trim().len() < cell.len()
        || cell.starts_with('\u{feff}')
}

fn in_quotes(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

pub fn csv_header(columns: &Type, separator: char, formulas: &mut Formulas) -> String {
    let written = |name: &String| {
        let name = formulas.pass(name);
        if needs_quotes(&name, separator) { in_quotes(&name) } else { name.into() }
    };
    columns.field_names().iter().map(written).collect::<Vec<_>>().join(&separator.to_string())
}

/// A plain value as it is saved. A time that came with no zone gets none.
pub(super) fn cell_text(value: &Value, ty: &Type) -> String {
    let mut text = text::to_cell(value, ty);
    if ty.present().time_kind().is_some_and(|(_, has_zone)| !has_zone) {
        text.pop();
    }
    text
}

/// Writes one row. Text that would read back as None or as another type goes in quotes.
pub fn csv_line(cells: &[Value], types: &[Type], separator: char, formulas: &mut Formulas, out: &mut String) {
    // A row of empty cells would be passed over, so one of them is written as `""`.
    let is_empty = |cell: &Value| matches!(cell, Value::None | Value::SomeNone(_));
    let marked = cells.iter().all(is_empty).then(|| types.iter().position(|ty| !ty.is_text()).unwrap_or(0));
    for (at, (cell, ty)) in cells.iter().zip(types).enumerate() {
        out.extend((at > 0).then_some(separator));
        match cell {
            _ if is_empty(cell) && marked != Some(at) => {}
            // In a column of text, `""` would read back as the empty string.
            _ if is_empty(cell) => out.push_str(if ty.is_text() { "\"\" " } else { "\"\"" }),
            Value::Str(cell) => {
                let passed = formulas.pass(cell);
                if let Cow::Owned(guarded) = passed {
                    out.push_str(&in_quotes(&guarded));
                    continue;
                }
                let is_plain = !cell.is_empty() && !needs_quotes(cell, separator) && is_text(cell);
                if is_plain { out.push_str(cell) } else { out.push_str(&in_quotes(cell)) }
            }
            Value::Tuple(_) | Value::List(_) | Value::Map(_) => {
                // A Map with the key None is no object, but it can be a list of pairs.
                let json = saved_json(cell, ty, Place::Cell).unwrap_or_else(|| to_json_text(cell, ty));
                out.push_str(&in_quotes(&json))
            }
            _ => out.push_str(&cell_text(cell, ty)),
        }
    }
}
