//! Two quotes that are only text, as in `"Long rope` and `hook 2"`, look like one cell that holds the rows between.

use super::dialect::{Dialect, Layout};
use crate::data::Type;
use crate::diagnostic::Diagnostic;
use crate::formats::scalar;

/// When a cell in quotes is taken for rows that they swallowed.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Suspicion {
    /// The user named the quote.
    Never,
    /// The file quotes other cells that need it, so each line must have a row's cells, and values where the columns are not text.
    IfTyped,
    /// Nothing else in the sample needs quotes, so less is enough.
    IfRare,
}

impl Dialect {
    /// Whether the text of one record is more likely several rows.
    pub fn swallows_rows(&self, record: &str, layout: &Layout) -> bool {
        let (separator, record) = (char::from(self.syntax.separator), record.trim_end_matches(['\r', '\n']));
        let lines = || record.split(['\r', '\n']).filter(|line| !line.is_empty());
        if self.suspicion == Suspicion::Never || layout.width < 2 || lines().count() < 2 {
            return false;
        }
        let quotes_little = self.suspicion == Suspicion::IfRare;
        if quotes_little && separator == '\t' {
            return record.matches('\t').count() >= 2 * (layout.width - 1);
        }
        if lines().any(|line| line.split(separator).count() != layout.width) {
            return false;
        }
        let mut is_typed = vec![false; layout.width];
        for (column, cell) in self.columns.iter().zip(&layout.cells) {
            cell.iter().for_each(|cell| is_typed[*cell] = column.ty != Type::Str);
        }
        if !is_typed.contains(&true) {
            // Two lines with a comma each are often an address.
            return quotes_little && lines().count() > 2;
        }
        let fits = |(cell, is_typed): (&str, &bool)| !is_typed || may_be_value(cell.trim());
        lines().all(|line| line.split(separator).zip(&is_typed).all(fits))
    }

    pub fn header_swallows_rows(&self) -> bool {
        let (names, separator) = (self.header.as_deref().unwrap_or_default(), char::from(self.syntax.separator));
        let text = names.join(&separator.to_string());
        names.len() > 1 && text.contains('\n') && text.lines().all(|line| line.split(separator).count() == names.len())
    }
}

pub fn swallowed_rows(place: &str) -> Diagnostic {
    Diagnostic::error(format!("{place}: a quote opens here, and the lines up to the next quote look like rows"))
        .help(r#"pass quote = "" if quotes are only text in this file, or quote = "\"" if those lines are one cell"#)
}

fn may_be_value(cell: &str) -> bool {
    let is_numeric = cell.chars().all(|c| c.is_ascii_digit() || "-+.,:' eETZ".contains(c));
    is_numeric || scalar::is_missing(cell) || scalar::is_nan(cell) || scalar::boolean(cell).is_some()
}
