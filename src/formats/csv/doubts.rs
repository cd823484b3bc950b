//! What is said about a CSV file that could be read in more ways than one.

use super::numbers;
use crate::data::quoted_field;
use crate::data::text::quoted;
use crate::diagnostic::Diagnostic;

pub fn unclear_column(column: &str, cells: &[&str], mark: u8) -> Diagnostic {
    let cell = cells.iter().find(|cell| cell.contains(char::from(mark))).unwrap_or(&"");
    unclear_number(&format!("the column {}", quoted_field(column)), column, cell)
}

/// For a `cell` such as `1.200`.
pub fn unclear_number(place: &str, column: &str, cell: &str) -> Diagnostic {
    let [with_dot, with_comma] = b".,".map(|point| numbers::double(cell, point).unwrap_or_default());
    Diagnostic::error(format!(
        "{place}: {} may be {with_dot} or {with_comma}, as its decimal mark is unknown",
        quoted(cell)
    ))
    .help(format!(
        "pass decimal = \".\" for {with_dot}, decimal = \",\" for {with_comma}, or types = ({} = \"String\")",
        quoted_field(column)
    ))
}

pub fn one_name_too_few(file: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{file}: the header has one name too few, and it is unclear which column lacks it")).help(
        "pass types = (_1 = \"String\") if the first column holds row names, or ragged = true to leave the last one out",
    )
}
