//! Warnings about a CSV file that may not have been read as it was meant.

use crate::data::quoted_field;
use crate::data::text::quoted;
use crate::diagnostic::Diagnostic;
use crate::formats::scalar;

/// Why a column that is mostly numbers is text. `cells` are trimmed and not empty.
pub fn text_column(column: &str, cells: &[&str], point: u8) -> Option<Diagnostic> {
    let name = quoted_field(column);
    let others: Vec<&str> = cells.iter().copied().filter(|cell| scalar::double(cell, point).is_none()).collect();
    let strays: Vec<&str> = others.iter().copied().filter(|cell| thousands_mark(cell).is_none()).collect();
    // Digits that are no number are a code or a long id, and so is the rest of their column.
    let has_codes = strays.iter().any(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    if has_codes || 5 * strays.len() > cells.len() {
        return None;
    }
    if let Some((cell, mark)) = others.iter().find_map(|cell| Some((quoted(cell), thousands_mark(cell)?))) {
        let warning = format!("the column {name} is read as text, as {cell} may have a thousands separator");
        let help = format!("if so, write _.{name}.replace(\"{mark}\", \"\").toDouble");
        let help = if mark == ',' { help + "; if it is a decimal comma, pass decimal = \",\"" } else { help };
        return Some(Diagnostic::warning(warning).help(help));
    }
    let stray = quoted(strays.first()?);
    let warning = format!("the column {name} is read as text, as it has {stray} among its numbers");
    Some(Diagnostic::warning(warning).help(format!(
        "pass nulls = List({stray}) if that means no value, skip = N if it is a heading, or types = ({name} = \"String\")"
    )))
}

/// What parts the digits of `1,234.5`, `1'234` or `1,23,456`.
fn thousands_mark(cell: &str) -> Option<char> {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    let mark = digits.chars().find(|c| !c.is_ascii_digit()).filter(|c| ",' ’\u{a0}\u{202f}".contains(*c))?;
    let (whole, fraction) = digits.split_once(|c| c != mark && ".,".contains(c)).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(mark).collect();
    let is_number = groups.iter().chain([&fraction]).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let is_grouped = (1..=3).contains(&groups[0].len())
        && groups[1..].iter().all(|group| (2..=3).contains(&group.len()))
        && groups[groups.len() - 1].len() == 3;
    (is_number && is_grouped && !digits.starts_with('0')).then_some(mark)
}

/// Other columns have decimal commas, so `1.234` may be a thousand and more.
pub fn ambiguous_dots(column: &str) -> Diagnostic {
    let name = quoted_field(column);
    Diagnostic::warning(format!("the column {name} is read as text, as its dots may mark thousands or decimals"))
        .help(format!("pass decimal = \",\" if they mark thousands, or else types = ({name} = \"Double\")"))
}

pub fn row_names() -> Diagnostic {
    Diagnostic::warning("the header has one name too few, so the first column is taken for row names and called _1")
        .help("R saves tables so; if it is the last column that has no name, add one to the file")
}

/// In tab-separated files a quote is often only text, and two of them then swallow the rows between.
pub fn swallowed_rows(cell: &str) -> Diagnostic {
    let start = quoted(cell.lines().next().unwrap_or(""));
    Diagnostic::warning(format!("the cell that starts with {start} holds tabs and line ends, as it is in quotes"))
        .help("pass quote = \"\" if quotes are only text in this file")
}
