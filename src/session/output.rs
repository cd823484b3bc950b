//! What a session has to show, as data, and the front end that shows it.

use serde_json::Value as Json;

use super::Entry;
use crate::data::{Type, Value};
use crate::pictures::Picture;
use crate::syntax::{Diagnostic, Result, Sources};

pub trait Front {
    fn show(&mut self, output: Output, sources: &Sources) -> Result<()>;

    fn diagnose(&mut self, diagnostic: &Diagnostic, sources: &Sources);

    /// One quiet line that is no result.
    fn remark(&mut self, text: &str);

    /// How many rows it shows of a long result, unless it shows them all.
    fn row_limit(&self) -> Option<usize>;

    fn begin_job(&mut self);

    /// Called often while a job runs. It asks for the stages only if it will draw them.
    fn progress(&mut self, stages: &dyn Fn() -> Vec<Progress>);

    /// All that the job's tasks printed has been shown when this returns.
    fn end_job(&mut self) -> Result<()>;

    /// The statements and what they showed, and then the advice, as one HTML page.
    fn page(&self, entries: &[Entry], advice: &[Diagnostic], sources: &Sources) -> String;

    /// Whether there is a person who can step through a job.
    fn can_step(&self) -> bool;

    /// Shows one step of a job, if there is a new one, and perhaps waits for the person.
    fn step(&mut self, line: Option<&str>, waits: bool) -> Reply;

    /// The front end's own settings: name, value, and what may be given.
    fn settings(&self) -> Vec<[String; 3]>;

    /// Changes one of those, and says whether the value was allowed.
    fn set(&mut self, name: &str, value: &str) -> bool;
}

pub enum Reply {
    Next,
    RunToTheEnd,
    Cancel,
    Command(String),
}

/// A stage that has begun.
pub struct Progress {
    pub stage: usize,
    pub label: &'static str,
    pub done: usize,
    pub tasks: usize,
}

pub enum Output {
    Value(Value, Type),
    Rdd {
        id: usize,
        ty: Type,
        partitions: usize,
    },
    /// From `println`.
    Line(String),
    /// A program's text, which is not wrapped.
    Scala(String),
    Report(Report),
    /// `:submit`: the job, and then its rows.
    Submitted(Report, ResultRows),
}

/// What a command shows: one JSON object for programs, and its parts for people.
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

/// A job's rows. If the front end has a row limit, those between `head` and `tail` are left out.
pub struct ResultRows {
    pub ty: Type,
    pub total: usize,
    pub head: Box<dyn Iterator<Item = Result<Value>>>,
    pub tail: Vec<Value>,
}

impl Col {
    pub const fn new(key: &'static str, title: &'static str, format: CellFormat) -> Col {
        Col { key, title, format }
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
