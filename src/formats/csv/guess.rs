//! Which separator and which escape a CSV file has, where the user has not said.

use super::sample::{Sample, TOP_ROWS};
use super::syntax::{Syntax, separator_name};
use super::{Options, numbers};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::scalar;

/// On a tie the later wins: a comma is the likeliest to be there for another reason.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];

/// Spark and Hive write `\"` for a quote. A file is theirs if its quotes pair up better so.
pub fn syntax(text: &str, separator: u8, options: &Options) -> Result<Syntax> {
    let given = options.syntax(separator)?;
    if options.escape.is_some() || !text.contains("\\\"") {
        return Ok(given);
    }
    let escaped = Syntax { escape: Some(b'\\'), ..given };
    Ok(if escaped.loose_quotes(text.as_bytes()) < given.loose_quotes(text.as_bytes()) { escaped } else { given })
}

struct Candidate {
    separator: u8,
    sample: Sample,
    /// How many rows have the usual width.
    regular: usize,
}

impl Candidate {
    fn is_in_first_row(&self) -> bool {
        self.sample.width(0) > 1
    }

    fn is_in_most_rows(&self) -> bool {
        let rows = self.sample.rows.len();
        2 * (0..rows).filter(|row| self.sample.width(*row) > 1).count() > rows
    }

    /// Whether it finds a table below rows of title. Against a rival, that must have a clear header.
    fn is_below_title(&self, has_rival: bool) -> bool {
        let titles = self.sample.titles();
        2 * self.regular >= self.sample.rows.len() && titles > 0 && (!has_rival || self.sample.is_surely_header(titles))
    }

    /// Whether `other` is found only inside numbers, as a comma may be.
    fn accounts_for(&self, other: u8) -> bool {
        let cells = (self.sample.titles()..self.sample.rows.len()).flat_map(|row| self.sample.row(row));
        cells.filter(|cell| cell.text.contains(char::from(other))).all(|cell| numbers::is_number(cell.text))
    }
}

/// The separator that gives the most rows of one width, and then the most columns that are not text.
pub fn separator(text: &str, options: &Options) -> Result<u8> {
    let mut candidates = Vec::new();
    for separator in SEPARATORS.into_iter().filter(|separator| options.syntax(*separator).is_ok()) {
        let sample = Sample::new(text, 0, syntax(text, separator, options)?, TOP_ROWS);
        let regular = sample.usual_width().rows;
        if regular > 0 {
            candidates.push(Candidate { separator, sample, regular });
        }
    }
    let has_rival = candidates.iter().any(|other| other.is_in_first_row() && other.is_in_most_rows());
    candidates.retain(|candidate| candidate.is_in_first_row() || candidate.is_below_title(has_rival));
    let most = candidates.iter().map(|candidate| candidate.regular).max();
    candidates.retain(|candidate| Some(candidate.regular) == most);

    // A tab is hardly ever there for another reason.
    let merit = |candidate: &Candidate| {
        let mut others = candidates.iter().filter(|other| other.separator != candidate.separator);
        let accounts_for_all = others.all(|other| candidate.accounts_for(other.separator));
        // A comma before a house number makes one typed column by chance.
        let typed = candidate.sample.typed_columns();
        (
            accounts_for_all,
            candidate.separator == b'\t',
            if candidate.separator == b',' && typed == 1 { 0 } else { typed },
        )
    };
    let Some(best) = candidates.iter().max_by_key(|candidate| merit(candidate)) else {
        // In a file of one column, `1,5` is a number and not two cells.
        let is_number = |line: &str| line.is_empty() || numbers::is_number(line) || scalar::is_missing(line);
        return Ok(if text.contains(',') && text.lines().skip(1).map(str::trim).all(is_number) { b';' } else { b',' });
    };
    if let Some(rival) = candidates.iter().find(|it| it.separator != best.separator && merit(it) == merit(best)) {
        let [one, other] = [best, rival].map(|candidate| separator_name(candidate.separator));
        let error = format!("the separator is unclear: both a {one} and a {other} give even rows");
        let [one, other] = [best, rival].map(|candidate| char::from(candidate.separator));
        return Err(Diagnostic::error(error).help(format!("pass sep = \"{one}\" or sep = \"{other}\"")));
    }
    Ok(best.separator)
}
