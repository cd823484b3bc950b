//! What a session shows, as text: tables, JSON, CSV, Markdown, and diagnostics.

#[cfg(not(feature = "native"))]
pub mod blocks;
mod diagnostics;
mod page;
mod reports;
mod rows;
mod tables;

use std::io::Write;

use serde_json::json;

pub use diagnostics::diagnostic;
pub use page::page;

use crate::data::as_json::to_json_text;
use crate::data::text::{counted, to_string};
use crate::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::formats::Formulas;
use crate::output::{Output, Part, Report, ResultRows};
use crate::typeset;

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Plain,
}

/// How a table shows records.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
pub enum Layout {
    /// As `Fields` if that shows whole what `Rows` would cut.
    Auto,
    /// A record to a line.
    Rows,
    /// A field to a line.
    Fields,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub format: Format,
    pub layout: Layout,
    pub has_color: bool,
    /// The terminal's width, if the output is one.
    pub terminal: Option<usize>,
    /// How many rows of a long table a terminal shows.
    pub rows: usize,
}

/// The width that reports keep to when no terminal gives one.
const USUAL_WIDTH: usize = 80;

impl Style {
    pub fn width(&self) -> usize {
        self.terminal.unwrap_or(USUAL_WIDTH)
    }

    pub fn row_limit(&self) -> Option<usize> {
        (self.terminal.is_some() && self.format == Format::Table).then_some(self.rows)
    }
}

pub struct Printer<'a> {
    pub out: &'a mut dyn Write,
    pub style: Style,
    pub sources: &'a Sources,
    /// Notes a CSV cell that was printed, and that a spreadsheet would run.
    pub formulas: Formulas,
}

impl Printer<'_> {
    pub fn print(&mut self, output: Output) -> Result<()> {
        if self.style.format == Format::Json {
            return self.json(output);
        }
        match output {
            Output::Line(line) | Output::Saved(line) => self.text(&line),
            Output::Scala(program) => self.verbatim(program.trim_end()),
            Output::Rdd { id, brief, partitions, .. } => {
                self.prose(&format!("{brief} · id {id} · {}", counted(partitions, "partition")))
            }
            Output::Value(value, ty) => match rows::of_value(&value, &ty, self.style) {
                Some(rows) => self.rows(rows),
                None if self.style.format == Format::Markdown => self.prose(&to_string(&value, &ty)),
                None => self.text(&to_string(&value, &ty)),
            },
            Output::Report(report) => self.report(&report),
            Output::Submitted(report, rows) => self.report(&report).and_then(|()| self.rows(rows)),
        }
    }

    fn report(&mut self, report: &Report) -> Result<()> {
        report.parts.iter().try_for_each(|part| match part {
            Part::Text(text) => self.prose(text),
            Part::Table(table) => self.report_table(table),
            Part::Picture(picture) => self.verbatim(&picture.text(self.style.width(), self.style.has_color)),
            Part::Advice(advice) => {
                let text = diagnostic(advice, self.sources, self.style.has_color, Some(self.style.width()));
                self.verbatim(text.trim_end())
            }
        })
    }

    /// JSON allows some control characters as they are. Escaped, they mean the same.
    fn json(&mut self, output: Output) -> Result<()> {
        let object = match output {
            Output::Value(value, ty) => {
                return self.line(&typeset::visible(&format!("{{\"value\":{}}}", to_json_text(&value, &ty))));
            }
            Output::Rdd { id, ty, partitions, .. } => {
                json!({"rdd": {"id": id, "type": ty.to_string(), "partitions": partitions}})
            }
            Output::Line(line) => json!({"println": line}),
            Output::Saved(lines) => return self.text(&lines),
            Output::Scala(program) => json!({"export": {"scala": program}}),
            Output::Report(report) => report.json,
            Output::Submitted(report, rows) => return self.json_with_rows(&report, rows),
        };
        self.write(&typeset::visible(&object.to_string()))?;
        self.write("\n")
    }

    /// Writes the rows as they come, as they may not fit in memory.
    fn json_with_rows(&mut self, report: &Report, rows: ResultRows) -> Result<()> {
        let object = report.json.to_string();
        self.write(&typeset::visible(&object[..object.len() - 1]))?;
        self.write(",\"value\":[")?;
        for (at, row) in rows.head.enumerate() {
            self.write(if at > 0 { "," } else { "" })?;
            self.write(&typeset::visible(&to_json_text(&row?, &rows.ty)))?;
        }
        self.write("]}\n")
    }

    /// The user's own text: unchanged, except that a terminal must not obey it.
    fn text(&mut self, text: &str) -> Result<()> {
        if self.style.terminal.is_some() { self.line(&typeset::visible_lines(text)) } else { self.line(text) }
    }

    /// Sentences of ours, which may quote the user.
    fn prose(&mut self, text: &str) -> Result<()> {
        let text = typeset::visible_lines(text);
        if self.style.format == Format::Markdown && !text.contains('\n') {
            return self.line(&format!("{}\n", typeset::markdown(&text)));
        }
        self.verbatim(&typeset::wrap(&text, self.style.width()))
    }

    /// Lines whose layout matters, and that are already safe to show.
    fn verbatim(&mut self, text: &str) -> Result<()> {
        if self.style.format != Format::Markdown {
            return self.line(text);
        }
        let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        self.line(&format!("{fence}\n{text}\n{fence}\n"))
    }

    fn line(&mut self, text: &str) -> Result<()> {
        self.write(text).and_then(|()| self.write("\n"))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).map_err(write_failure)
    }
}

pub fn write_failure(error: std::io::Error) -> Diagnostic {
    match error.kind() {
        std::io::ErrorKind::BrokenPipe => Diagnostic::new(Severity::OutputClosed, "the output was closed"),
        _ => Diagnostic::error(format!("cannot write the output: {error}")),
    }
}
