//! The statements so far, and the start of what each showed, for `:report` and `:save`.

use std::collections::{BTreeSet, VecDeque};

use super::{Output, Part};
use crate::data::text::{shorten, to_source};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Span};
use crate::scheduler::JobId;
use crate::syntax::talk::Paragraph;

const MAX_ENTRIES: usize = 1000;
/// For each statement, as a loop may show any number of things.
const MAX_SHOWN: usize = 40;
const MAX_ROWS: usize = 25;
const MAX_TEXT: usize = 20_000;

#[derive(Default)]
pub struct Journal {
    pub entries: VecDeque<Entry>,
    /// What a talk has said before the statement that comes next.
    pub narration: Vec<Paragraph>,
    /// The statements that succeeded, as a script.
    pub replay: Vec<String>,
    /// A statement that failed has run a job, so jobs and stages have other numbers in that script.
    pub skips_jobs: bool,
    /// The jobs that came next after a command, whose time is not the program's.
    pub after_commands: BTreeSet<JobId>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub narration: Vec<Paragraph>,
    /// It stands between `// hide` and `// show`.
    pub is_hidden: bool,
    pub statement: Span,
    pub first_job: JobId,
    pub shown: Vec<Shown>,
}

#[derive(Clone)]
pub enum Shown {
    Heading(String),
    Part(Part),
    Rows { ty: Type, first: Vec<Value>, total: usize },
    Error(Diagnostic),
}

impl Journal {
    pub fn begin(&mut self, statement: Span, first_job: JobId, is_hidden: bool) {
        self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
        let narration = std::mem::take(&mut self.narration);
        self.entries.push_back(Entry { narration, is_hidden, statement, first_job, shown: Vec::new() });
    }

    pub fn add(&mut self, shown: Shown) {
        let Some(entry) = self.entries.back_mut().filter(|entry| entry.shown.len() <= MAX_SHOWN) else { return };
        entry.shown.push(if entry.shown.len() < MAX_SHOWN { shown } else { Shown::Part(Part::Text("…".into())) });
    }

    fn add_text(&mut self, text: &str) {
        self.add(Shown::Part(Part::Text(shorten(text, MAX_TEXT))));
    }

    fn add_parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Text(text) => self.add_text(text),
                Part::Table(table) if table.rows.len() > 4 * MAX_ROWS => {
                    let (columns, rows) = (table.columns.clone(), table.rows[..4 * MAX_ROWS].to_vec());
                    self.add(Shown::Part(Part::Table(super::Table { columns, rows })));
                    self.add_text(&format!("the first {} of {} rows", 4 * MAX_ROWS, table.rows.len()));
                }
                other => self.add(Shown::Part(other.clone())),
            }
        }
    }

    /// Keeps the start of `output`, and hands all of it back.
    pub fn hear(&mut self, mut output: Output) -> Output {
        match &mut output {
            Output::Value(Value::List(items), ty) => {
                let first = items.iter().take(MAX_ROWS).cloned().collect();
                self.add(Shown::Rows { ty: ty.required().element().clone(), first, total: items.len() });
            }
            Output::Value(Value::Str(text), _) => self.add_text(text),
            Output::Value(value, ty) => self.add_text(&to_source(value, ty, MAX_TEXT)),
            Output::Rdd { id, ty, .. } => self.add_text(&format!("{ty} · id {id}")),
            Output::Line(text) | Output::Saved(text) | Output::Scala(text) => self.add_text(text),
            Output::Report(report) => self.add_parts(&report.parts),
            Output::Submitted(report, rows) => {
                self.add_parts(&report.parts);
                let taken: Vec<_> = rows.head.by_ref().take(MAX_ROWS).collect();
                let first = taken.iter().flatten().cloned().collect();
                self.add(Shown::Rows { ty: rows.ty.clone(), first, total: rows.total });
                let rest = std::mem::replace(&mut rows.head, Box::new(std::iter::empty()));
                rows.head = Box::new(taken.into_iter().chain(rest));
            }
        }
        output
    }
}
