//! What a command shows.

use serde_json::Value as Json;

use crate::diagnostic::Diagnostic;
use crate::pictures::Picture;

/// One JSON object for programs, and its parts for people.
pub struct Report {
    pub json: Json,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub enum Part {
    Text(String),
    Table(Table),
    Advice(Diagnostic),
    Picture(Picture),
}

/// Some fields of some JSON objects.
#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Col>,
    pub rows: Vec<Json>,
}

#[derive(Clone, Copy)]
pub struct Col {
    pub key: &'static str,
    pub title: &'static str,
    pub format: CellFormat,
    /// It is left out if all its figures are 0.
    pub hides_zeros: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CellFormat {
    Plain,
    Bytes,
    Millis,
    /// A bar as long as the number, relative to the column's largest.
    Bar,
    /// A list of numbers, with runs written as `1-4`.
    Ids,
}

impl Col {
    pub const fn new(key: &'static str, title: &'static str, format: CellFormat) -> Col {
        Col { key, title, format, hides_zeros: false }
    }

    pub const fn unless_zero(self) -> Col {
        Col { hides_zeros: true, ..self }
    }

    pub const fn plain(key: &'static str) -> Col {
        Col::new(key, key, CellFormat::Plain)
    }
}

impl Report {
    pub fn new(key: &str, json: impl Into<Json>) -> Report {
        Report { json: Json::Object([(key.to_string(), json.into())].into_iter().collect()), parts: Vec::new() }
    }

    /// A report that is one table, or else the sentence `if_empty`.
    pub fn of_rows(key: &str, columns: &[Col], rows: Vec<Json>, if_empty: &str) -> Report {
        let report = Report::new(key, rows.clone());
        if rows.is_empty() { report.text(if_empty) } else { report.table(columns, rows) }
    }

    pub fn text(mut self, text: impl Into<String>) -> Report {
        self.parts.push(Part::Text(text.into()));
        self
    }

    pub fn table(mut self, columns: &[Col], rows: Vec<Json>) -> Report {
        self.parts.push(Part::Table(Table { columns: columns.to_vec(), rows }));
        self
    }
}
