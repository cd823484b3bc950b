//! The top of a CSV file, and what its rows look like: title, header or data.

use super::records::{CellList, Record, Records, Spelling};
use super::syntax::Syntax;
use super::typing::{has_value, is_text, type_of};
use crate::data::Type;
use crate::formats::scalar;

/// The shape of a file is judged by this many rows, and its header must be among them.
pub const TOP_ROWS: usize = 100;

/// The rows at the start of a file that are not blank.
pub struct Sample {
    cells: CellList,
    pub rows: Vec<Row>,
    /// Where it starts in the file's text.
    pub start: u64,
}

pub struct Row {
    cells: std::ops::Range<usize>,
    /// Where it ends in the file's text.
    pub end: u64,
}

pub struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    pub is_after_space: bool,
}

pub struct UsualWidth {
    pub cells: usize,
    /// How many of the top rows have it.
    pub rows: usize,
}

impl Sample {
    pub fn new(text: &str, offset: u64, syntax: Syntax, most_rows: usize) -> Sample {
        let mut records = Records::new(text, syntax);
        let mut rows = Vec::new();
        while rows.len() < most_rows
            && let Some(Record { cells, .. }) = records.next()
        {
            if cells.clone().any(|cell| !records.cells.get(cell).trim_ascii().is_empty()) {
                rows.push(Row { cells, end: offset + records.position as u64 });
            }
        }
        Sample { cells: records.cells, rows, start: offset }
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<Cell<'_>> {
        let at = self.rows.get(row)?.cells.clone().nth(column)?;
        let (raw, spelling) = (self.cells.get(at), self.cells.spellings[at]);
        let is_after_space =
            spelling == Spelling::QuotedAfterSpace || spelling == Spelling::Bare && raw.starts_with(' ');
        Some(Cell { text: raw.trim(), is_quoted: spelling.is_quoted(), is_after_space })
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        (0..).map_while(move |column| self.cell(row, column))
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].cells.len()
    }

    /// The row's width without empty cells at the end.
    pub fn used_width(&self, row: usize) -> usize {
        self.rows[row]
            .cells
            .clone()
            .rposition(|cell| !self.cells.get(cell).trim().is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The row's cells without empty ones at the end.
    pub fn names(&self, row: usize) -> Vec<String> {
        let mut names: Vec<String> = self.row(row).map(|cell| cell.text.trim_matches('"').to_string()).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        names
    }

    /// The commonest width above one, the earliest on a tie.
    pub fn usual_width(&self) -> UsualWidth {
        let widths: Vec<usize> =
            (0..self.rows.len().min(TOP_ROWS)).map(|row| self.width(row)).filter(|width| *width > 1).collect();
        widths
            .iter()
            .rev()
            .map(|width| UsualWidth { cells: *width, rows: widths.iter().filter(|other| *other == width).count() })
            .max_by_key(|usual| usual.rows)
            .unwrap_or(UsualWidth { cells: 1, rows: 0 })
    }

    /// How many cells of the last row are not text.
    pub fn typed_columns(&self) -> usize {
        let is_typed = |cell: &Cell| !is_text(cell.text) || scalar::is_missing(cell.text);
        self.row(self.rows.len() - 1).filter(is_typed).count()
    }

    /// For each cell of `row` above a column that is not text: whether the cell is text.
    fn stands_out(&self, row: usize) -> Vec<bool> {
        let judge = |(column, cell): (usize, Cell)| {
            let below = (row + 1..self.rows.len().min(row + TOP_ROWS)).filter_map(|row| self.cell(row, column));
            let below: Vec<&str> = below.map(|cell| cell.text).filter(|text| has_value(text)).collect();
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
                [b'.', b','].iter().all(|own| kind(type_of(&[cell.text], *own)) != kind(type_of(&below, point)));
            has_value(cell.text).then_some(heads_a_year || differs)
        };
        self.row(row).enumerate().filter_map(judge).collect()
    }

    /// A row is taken for a header unless it looks like the rows below it.
    pub fn is_header(&self, row: usize) -> bool {
        let marks = self.stands_out(row);
        marks.is_empty() || marks.contains(&true)
    }

    pub fn is_surely_header(&self, row: usize) -> bool {
        self.stands_out(row).contains(&true)
    }

    /// Whether only one cell of the row is filled.
    pub fn is_lone(&self, row: usize) -> bool {
        self.row(row).filter(|cell| !cell.text.is_empty()).count() == 1
    }

    /// How many rows of title come before the table.
    pub fn titles(&self) -> usize {
        let usual = self.usual_width().cells;
        let is_title = |row: usize| self.width(row) < usual || self.is_lone(row) && self.width(row) > 1;
        let first = (0..self.rows.len().min(TOP_ROWS)).find(|row| !is_title(*row)).unwrap_or(0);
        // `,total` is more often a header whose first column has no name.
        let is_plain_title = |row: usize| self.is_lone(row) && (usual > 2 || self.names(row).len() == 1);
        if self.is_surely_header(first) || (0..first).all(is_plain_title) && self.is_header(first) { first } else { 0 }
    }
}
