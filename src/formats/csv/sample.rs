//! The top of a CSV file, and what its rows look like: title, header or data.

use super::columns::type_of;
use super::records::Records;
use crate::data::Type;
use crate::formats::scalar;

/// The shape of a file is judged by this many rows, and its header must be among them.
pub const TOP_ROWS: usize = 100;

/// The rows at the start of a file that are not blank.
pub struct Sample {
    text: String,
    ends: Vec<u32>,
    quoted: Vec<bool>,
    /// Each row's cells, and where the row ends in the file's text.
    pub rows: Vec<(std::ops::Range<usize>, u64)>,
}

pub struct Cell<'a> {
    pub raw: &'a str,
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Sample {
    pub fn new(text: &str, offset: u64, separator: u8, most_rows: usize) -> Sample {
        let mut records = Records::new(text, separator);
        let mut rows = Vec::new();
        while let Some((_, cells)) = records.next().filter(|_| rows.len() < most_rows) {
            if cells.clone().any(|cell| !records.cell(cell).trim_ascii().is_empty()) {
                rows.push((cells, offset + records.position as u64));
            }
        }
        let (text, ends, quoted) = records.into_parts();
        Sample { text, ends, quoted, rows }
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<Cell<'_>> {
        let at = self.rows.get(row)?.0.clone().nth(column)?;
        let raw =
            &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1)..self.ends[at] as usize];
        Some(Cell { raw, text: raw.trim(), is_quoted: self.quoted[at] })
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        (0..).map_while(move |column| self.cell(row, column))
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].0.len()
    }

    /// The row's cells without empty ones at the end.
    pub fn names(&self, row: usize) -> Vec<String> {
        let mut names: Vec<String> = self.row(row).map(|cell| cell.text.trim_matches('"').to_string()).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        names
    }

    /// The commonest width above one, the earliest on a tie, and how many of the top rows have it.
    pub fn usual_width(&self) -> (usize, usize) {
        let widths: Vec<usize> =
            (0..self.rows.len().min(TOP_ROWS)).map(|row| self.width(row)).filter(|width| *width > 1).collect();
        widths
            .iter()
            .rev()
            .map(|width| (*width, widths.iter().filter(|other| *other == width).count()))
            .max_by_key(|found| found.1)
            .unwrap_or((1, 0))
    }

    /// For each cell of `row` above a column that is not text: whether the cell is text.
    fn stands_out(&self, row: usize) -> Vec<bool> {
        let judge = |(column, cell): (usize, Cell)| {
            let below = (row + 1..self.rows.len().min(row + TOP_ROWS)).filter_map(|row| self.cell(row, column));
            let below: Vec<&str> = below.map(|cell| cell.text).filter(|text| !text.is_empty()).collect();
            let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
            let heads_a_year = column > 0 && is_year(cell.text) && !below.iter().any(|text| is_year(text));
            let point = [b'.', b','].into_iter().find(|point| type_of(&below, *point) != Type::Str)?;
            let kind = |ty: Type| {
                if ty.is_number() {
                    Type::Double
                } else if ty == Type::Date {
                    Type::Timestamp
                } else {
                    ty
                }
            };
            let differs =
                [b'.', b','].iter().all(|own| kind(scalar::type_of(cell.text, *own)) != kind(type_of(&below, point)));
            (!cell.text.is_empty()).then_some(heads_a_year || differs)
        };
        self.row(row).enumerate().filter_map(judge).collect()
    }

    /// A row is taken for a header unless it looks like the rows below it.
    pub fn is_header(&self, row: usize) -> bool {
        let marks = self.stands_out(row);
        marks.is_empty() || marks.contains(&true)
    }

    /// How many rows of title come before the table.
    pub fn titles(&self) -> usize {
        let filled = |row: usize| self.row(row).filter(|cell| !cell.text.is_empty()).count();
        let is_title =
            |row: usize| self.width(row) < self.usual_width().0 || self.names(row).len() == 1 && self.width(row) > 1;
        let first = (0..self.rows.len().min(TOP_ROWS)).find(|row| !is_title(*row)).unwrap_or(0);
        let is_sure = self.stands_out(first).contains(&true);
        if is_sure || (0..first).all(|row| filled(row) == 1) && self.is_header(first) { first } else { 0 }
    }
}
