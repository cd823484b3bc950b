//! Rows as the columns of a table, and as lines of CSV.

use std::borrow::Cow;

use super::Formulas;
use super::csv::is_text;
use super::saved_json::{Place, cell_text, saved_json};
use crate::data::as_json::to_json_text;
use crate::data::{Type, Value};

/// The names and types of a row's columns: a record's or tuple's fields, or one called `value`.
pub fn columns_of(row: &Type) -> Type {
    match row {
        Type::Tuple(_) | Type::Record(..) => {
            Type::record(row.field_names().into_iter().zip(row.fields().iter().cloned()))
        }
        other => Type::record([("value", other.clone())]),
    }
}

/// What a byte of a cell shows: that the cell needs quotes, or that it is no number.
const SPECIAL: u8 = 1;
const LETTER: u8 = 2;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b',' | b';' | b'\t' | b'|' | b'"' | b'\n' | b'\r' => SPECIAL,
            b'e' | b'E' => 0,
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            _ => 0u8,
        };
        byte += 1u8;
    }
    classes
};

fn classes_in(cell: &str) -> u8 {
    cell.bytes().fold(0, |found, byte| found | CLASSES[usize::from(byte)])
}

fn has_blank_end(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_whitespace() || c == '\u{feff}') || cell.ends_with(char::is_whitespace)
}

/// Whether it reads back as the same text with no quotes around it.
fn is_plain(cell: &str) -> bool {
    let (classes, bytes) = (classes_in(cell), cell.as_bytes());
    if cell.is_empty() || classes & SPECIAL != 0 || has_blank_end(cell) {
        return false;
    }
    // Of what has letters, only a time and a word such as `true`, `nan` or `-inf` is not text.
    let may_be_a_word =
        (3..=9).contains(&bytes.len()) && b"tTfFnNiI+-\xe2".contains(&bytes[0]) && !bytes[2].is_ascii_digit();
    classes & LETTER != 0 && !may_be_a_word && bytes.get(4) != Some(&b'-') || is_text(cell)
}

fn write_in_quotes(cell: &str, out: &mut String) {
    out.push('"');
    if cell.contains('"') {
        out.push_str(&cell.replace('"', "\"\""))
    } else {
        out.push_str(cell)
    }
    out.push('"');
}

/// Text that would read back as None or as another type goes in quotes.
pub(super) fn write_text(cell: &str, formulas: &mut Formulas, out: &mut String) {
    match formulas.pass(cell) {
        Cow::Borrowed(_) if is_plain(cell) => out.push_str(cell),
        passed => write_in_quotes(&passed, out),
    }
}

pub fn csv_header(columns: &Type, separator: char, formulas: &mut Formulas) -> String {
    let written = |name: &String| {
        let name = formulas.pass(name);
        if classes_in(&name) & SPECIAL == 0 && !has_blank_end(&name) {
            return name.into_owned();
        }
        let mut quoted = String::new();
        write_in_quotes(&name, &mut quoted);
        quoted
    };
    columns.field_names().iter().map(written).collect::<Vec<_>>().join(&separator.to_string())
}

/// Writes one row. The `separator` is a comma or a tab.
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
            _ => write_cell(cell, ty, formulas, out),
        }
    }
}

/// Writes a value that is there.
pub(super) fn write_cell(cell: &Value, ty: &Type, formulas: &mut Formulas, out: &mut String) {
    match cell {
        Value::Str(cell) => write_text(cell, formulas, out),
        Value::Tuple(_) | Value::List(_) | Value::Map(_) => {
            // A Map with the key None is no object, but it can be a list of pairs.
            write_in_quotes(&saved_json(cell, ty, Place::Cell).unwrap_or_else(|| to_json_text(cell, ty)), out)
        }
        _ => out.push_str(&cell_text(cell, ty)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn only_what_reads_back_as_text_goes_without_quotes(
            cell in "[-+−]?(true|FALSE|nan|Infinity|inf|1|2e|3E5|2026-03-04T10:00:00Z|0x1|1d|\\.5|id){1,2}"
        ) {
            prop_assert_eq!(super::is_plain(&cell), super::is_text(&cell));
        }
    }
}
