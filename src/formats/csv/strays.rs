//! Columns that are mostly numbers. Their other cells are either mistakes, or show that the numbers are names.

use super::numbers;
use crate::data::quoted_field;
use crate::data::text::quoted;
use crate::diagnostic::Diagnostic;
use crate::formats::scalar;

/// After a number, these more likely mean grams, thousands, seconds and the like than the `b` of a house, or are a
/// mistyped zero.
const UNIT_LETTERS: &str = "gkKlLmMshtxoO";

const CURRENCIES: [&str; 10] = ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "BRL"];

/// With the decimal mark that makes the most.
pub fn numbers_among<'a>(cells: &[&'a str]) -> Vec<&'a str> {
    let read_with = |point| cells.iter().copied().filter(|cell| numbers::double(cell, point).is_some()).collect();
    let with_dot: Vec<_> = read_with(b'.');
    if with_dot.len() == cells.len() { with_dot } else { std::cmp::max_by_key(read_with(b','), with_dot, Vec::len) }
}

/// `nan` is on neither side, as pandas writes it for no value of any type.
fn are_most(numbers: &[&str], cells: &[&str]) -> bool {
    numbers.iter().filter(|cell| !scalar::is_nan(cell)).count() > cells.len() - numbers.len()
}

/// The numbers, if the column is one of numbers. Its other cells, such as `12kg` or `Total`, are errors where they are read.
pub fn without_strays<'a>(cells: &[&'a str]) -> Option<Vec<&'a str>> {
    let numbers = numbers_among(cells);
    let strays = cells.len() - numbers.len();
    if strays > 0 && !are_most(&numbers, cells) {
        return None;
    }
    // Names seldom have fractions. Those of versions and of diagnoses do, and then many are no numbers.
    let are_measures =
        || (strays == 1 || 5 * strays <= cells.len()) && numbers.iter().any(|it| it.contains(['.', ',']));
    (strays == 0 || are_measures() || !cells.iter().any(|cell| is_code(cell))).then_some(numbers)
}

/// Whether a cell names something, such as a town, a house, a chromosome or a ticket: `007`, `14b`, `X`, `PC 17599`.
fn is_code(cell: &str) -> bool {
    let has_only = |marks: &[u8]| cell.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte));
    if !has_only(b"+-_/. ") || cell.ends_with('-') || numbers::is_number(cell) {
        return false;
    }
    let Some(first_digit) = cell.find(|c: char| c.is_ascii_digit()) else {
        return cell.len() <= 2 && cell.bytes().all(|byte| byte.is_ascii_uppercase());
    };
    let before = &cell[..first_digit];
    if before.contains(|c: char| c.is_ascii_alphabetic()) {
        let is_remark = before.contains(' ') && before.contains(|c: char| c.is_ascii_lowercase());
        return !is_remark && !CURRENCIES.contains(&before.trim_end());
    }
    let number = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
    match cell[number.len()..].trim_start() {
        // `0800 123456` and `+44 20 7946`, but not `5 6`.
        "" => !cell.contains(' ') || cell.starts_with(['0', '+']),
        _ if !numbers::is_number(number) => !cell.contains(' '),
        "bis" | "ter" => true,
        after => after.len() == 1 && after.chars().all(|c| c.is_ascii_alphabetic() && !UNIT_LETTERS.contains(c)),
    }
}

/// Why a column that is mostly numbers is text.
pub fn why_text(column: &str, cells: &[&str]) -> Option<Diagnostic> {
    let mut codes = cells.iter().filter(|cell| is_code(cell));
    // Nobody takes `01234` for an amount.
    if !are_most(&numbers_among(cells), cells) || codes.clone().any(|cell| cell.bytes().all(|b| b.is_ascii_digit())) {
        return None;
    }
    let (name, code) = (quoted_field(column), quoted(codes.next()?));
    let warning = Diagnostic::warning(format!("the column {name} is read as text, as it has {code} among its numbers"));
    let help = format!("pass nulls = List({code}) if that means no value, or types = ({name} = \"String\")");
    Some(warning.note("as text, \"9\" comes after \"10\"").help(help))
}
