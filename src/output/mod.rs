//! What a session has to show, as plain data, and the way to the front end that shows it.

mod application;
mod front;
mod jobs;
mod journal;
mod report;
mod schemas;
mod screen;
mod secrets;
mod steps;

pub use application::application_report;
pub use front::{Front, Reply, Setting};
pub use jobs::{
    executor_json, job_stages_report, jobs_report, jobs_table, planned_stages, planned_stages_report, submit_report,
};
pub use journal::{Entry, Shown};
pub use report::{CellFormat, Col, Part, Report, Table};
pub use screen::Screen;
pub use secrets::{markup_without_secrets, text_without_secrets};
pub use steps::{StageChange, StageState, TaskEnd};

use crate::data::{Type, Value};
use crate::diagnostic::Result;

pub enum Output {
    Value(Value, Type),
    Rdd {
        id: usize,
        ty: Type,
        /// The type as people are shown it.
        brief: String,
        partitions: usize,
    },
    /// From `println`.
    Line(String),
    /// Lines of a save to standard output, which are the same in every format.
    Saved(String),
    /// A program's text, which is not wrapped.
    Scala(String),
    Report(Report),
    /// `:submit`: the job, and then its rows.
    Submitted(Report, ResultRows),
}

/// A job's rows. If the front end has a row limit, those between `head` and `tail` are left out.
pub struct ResultRows {
    pub ty: Type,
    pub total: usize,
    pub head: Box<dyn Iterator<Item = Result<Value>>>,
    pub tail: Vec<Value>,
}
