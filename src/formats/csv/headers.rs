//! Where each file's header is, and which columns its names are.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::dialect::{Dialect, Layout};
use super::infer::head;
use super::sample::{Sample, TOP_ROWS};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::InputFile;

/// A missing name is `_1`, `_2`…, and a repeated one `name_2`.
pub fn column_names(header: &[String], width: usize, has_row_names: bool) -> IndexSet<String> {
    let written: HashSet<&String> = header.iter().collect();
    let mut names = IndexSet::new();
    for at in 0..width {
        let given = at.checked_sub(usize::from(has_row_names)).and_then(|at| header.get(at));
        let name = given.filter(|name| !name.is_empty()).cloned().unwrap_or(format!("_{}", at + 1));
        let mut numbered = (2..).map(|n| format!("{name}_{n}")).filter(|other| !written.contains(other));
        let mut candidate = name.clone();
        while !names.insert(candidate) {
            candidate = numbered.next().expect("the numbers never end");
        }
    }
    names
}

impl Layout {
    /// Matches a file's `own` names to `columns`, whatever their case, and adds those that are new.
    pub fn matching(header: Vec<String>, own: &IndexSet<String>, columns: &mut IndexSet<String>) -> Layout {
        let mut cells: Vec<Option<usize>> = columns.iter().map(|name| own.get_index_of(name)).collect();
        let mut lacking: Vec<usize> = (0..cells.len()).filter(|column| cells[*column].is_none()).collect();
        for (cell, name) in own.iter().enumerate() {
            if columns.contains(name) {
                continue;
            }
            match lacking.iter().position(|column| columns[*column].eq_ignore_ascii_case(name)) {
                Some(at) => cells[lacking.remove(at)] = Some(cell),
                None => {
                    columns.insert(name.clone());
                    cells.push(Some(cell));
                }
            }
        }
        Layout { header, width: own.len(), cells }
    }
}

impl Dialect {
    /// The rows at the top of a file, among which its header must be.
    pub(super) fn top(&self, file: &InputFile) -> Result<Sample> {
        let (text, offset) = head(file, self.skip, 32 << 10, self.syntax)?;
        Ok(Sample::new(&text, offset, self.syntax, TOP_ROWS + 1))
    }

    /// Nothing if the sample lacks a header that is like the first file's.
    pub(super) fn first_data_row(&self, sample: &Sample) -> Option<usize> {
        let Some(header) = &self.header else { return Some(self.titles.min(sample.rows.len())) };
        let is_above = |row: &usize| *row <= self.titles || sample.is_lone(row - 1) && header.len() > 1;
        let rows = || (0..sample.rows.len()).take_while(is_above);
        if let Some(row) = rows().find(|row| sample.names(*row) == *header) {
            return Some(row + 1);
        }
        let lower = |names: &[String]| -> HashSet<String> {
            names.iter().filter(|name| !name.is_empty()).map(|name| name.to_ascii_lowercase()).collect()
        };
        let first = lower(header);
        let shared_names = |row: usize| {
            let own = lower(&sample.names(row));
            let shared = own.intersection(&first).count();
            // Two rows of data may share a cell too.
            let is_header = shared == own.len().min(first.len()) || sample.is_surely_header(row);
            (shared > 0 && is_header).then_some((shared, std::cmp::Reverse(row)))
        };
        rows().filter_map(shared_names).max().map(|(_, row)| row.0 + 1)
    }

    /// Where a file's data starts, below its own title and header.
    pub fn data_start(&self, file: &InputFile) -> Result<u64> {
        let sample = self.top(file)?;
        match self.first_data_row(&sample) {
            Some(row) => Ok(row.checked_sub(1).map_or(sample.start, |above| sample.rows[above].end)),
            None if sample.rows.is_empty() => Ok(sample.start),
            None => {
                let (found, wanted) = (sample.names(0), self.header.clone().unwrap_or_default());
                let at = (0..).find(|at| found.get(*at) != wanted.get(*at)).unwrap_or(0);
                let [found, wanted] =
                    [found, wanted].map(|names| names.get(at).map_or("nothing".into(), |name| format!("`{name}`")));
                Err(Diagnostic::error(format!(
                    "{}, column {}: the header has {found} where the first file's has {wanted}",
                    file.place(sample.start),
                    at + 1
                ))
                .help("read files of different tables one by one; or pass header = false, if they have no header"))
            }
        }
    }
}
