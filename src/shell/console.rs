//! The front end on standard output and standard error.

use std::io::{BufWriter, IsTerminal, Write};

use clap::ValueEnum;

use super::pager::Pager;
use super::progress::Bars;
use super::stdout::Stdout;
use super::terminal;
use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::formats::Formulas;
use crate::history::Progress;
use crate::output::{Entry, Front, Output, Reply, Setting};
use crate::render::{self, Format, Layout, Printer, Style};
use crate::typeset;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    pub fn is_on(self, stream: impl IsTerminal) -> bool {
        let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        self == Color::Always || self == Color::Auto && stream.is_terminal() && !is_declined && !terminal::is_dumb()
    }
}

pub struct Console {
    format: Format,
    layout: Layout,
    color: Color,
    rows: usize,
    out: BufWriter<Stdout>,
    /// Found out once, as a job may print a line for each row.
    style: Style,
    bars: Bars,
    pager: Option<Pager>,
    is_in_job: bool,
    has_warned_of_formulas: bool,
}

impl Console {
    pub fn new(format: Format, color: Color, pager: Option<Pager>, out: Stdout) -> Console {
        let (out, rows) = (BufWriter::with_capacity(1 << 16, out), 20);
        let style = style(format, Layout::Auto, color, rows);
        Console {
            format,
            layout: Layout::Auto,
            color,
            rows,
            out,
            style,
            bars: Bars::default(),
            pager,
            is_in_job: false,
            has_warned_of_formulas: false,
        }
    }

    /// Rows that stream from a job are never held, as they may not fit in memory.
    fn may_page(&self, output: &Output) -> bool {
        let streams = matches!(output, Output::Submitted(..)) && self.style.row_limit().is_none();
        self.pager.is_some() && !self.is_in_job && !streams
    }

    fn page_if_long(&mut self, text: &str, sources: &Sources) -> Result<()> {
        if let Some(pager) = self.pager.as_ref().filter(|_| Pager::is_needed_for(text)) {
            if pager.show(text) {
                return Ok(());
            }
            self.pager = None;
            self.diagnose(&Diagnostic::warning("$PAGER could not be run, so output is not paged"), sources);
        }
        self.out.write_all(text.as_bytes()).map_err(render::write_failure)
    }

    fn tell(&mut self, text: &str) {
        self.bars.clear();
        // With nowhere to report to, there is nothing to do about a failure.
        let _ = self.out.flush();
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}

fn style(format: Format, layout: Layout, color: Color, rows: usize) -> Style {
    Style {
        format,
        layout,
        has_color: color.is_on(std::io::stdout()),
        terminal: terminal::width(std::io::stdout()),
        rows,
    }
}

fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or(String::new(), |value| value.get_name().into())
}

impl Front for Console {
    fn show(&mut self, output: Output, sources: &Sources) -> Result<()> {
        if !self.is_in_job {
            self.style = style(self.format, self.layout, self.color, self.rows);
        }
        self.bars.clear();
        let mut held = self.may_page(&output).then(Vec::new);
        let out: &mut dyn Write = if let Some(held) = &mut held { held } else { &mut self.out };
        let mut printer = Printer { out, style: self.style, sources, formulas: Formulas::default() };
        let (mut printed, formula) = (printer.print(output), printer.formulas.first);
        if let Some(held) = held {
            printed = printed.and(self.page_if_long(&String::from_utf8_lossy(&held), sources));
        }
        if !self.has_warned_of_formulas
            && let Some(formula) = formula
        {
            self.has_warned_of_formulas = true;
            let warning =
                Diagnostic::warning(format!("a spreadsheet would run the cell {} as a formula", quoted(&formula)));
            self.diagnose(&warning.help("saveAsCsv(\"-\", guardFormulas = true) puts ' before such text"), sources);
        }
        if self.is_in_job && self.style.terminal.is_none() {
            return printed;
        }
        printed.and(self.out.flush().map_err(render::write_failure))
    }

    fn diagnose(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        if diagnostic.severity != Severity::OutputClosed {
            let (has_color, terminal) = (self.color.is_on(std::io::stderr()), terminal::width(std::io::stderr()));
            self.tell(&render::diagnostic(diagnostic, sources, has_color, terminal));
        }
    }

    fn log(&mut self, text: &str) {
        self.tell(&if std::io::stderr().is_terminal() { typeset::visible_lines(text) } else { text.into() });
    }

    fn remark(&mut self, remark: &str) {
        let width = terminal::width(std::io::stderr()).unwrap_or(240);
        let remark = typeset::wrap(&typeset::fit(&typeset::visible(remark), 4 * width), width);
        self.tell(&(typeset::painted(&remark, "2", self.color.is_on(std::io::stderr())) + "\n"));
    }

    fn row_limit(&self) -> Option<usize> {
        self.style.row_limit()
    }

    fn begin_job(&mut self) {
        self.is_in_job = true;
    }

    fn progress(&mut self, stages: &dyn Fn() -> Vec<Progress>) {
        self.bars.update(stages);
    }

    fn end_job(&mut self) -> Result<()> {
        (self.bars, self.is_in_job) = (Bars::default(), false);
        self.out.flush().map_err(render::write_failure)
    }

    fn page(&self, entries: &[Entry], advice: &[Diagnostic], sources: &Sources) -> String {
        render::page(entries, advice, sources)
    }

    fn can_step(&self) -> bool {
        std::io::stdin().is_terminal() && self.style.row_limit().is_some()
    }

    fn begin_steps(&mut self, _: usize) {
        self.remark("any key: next · t: next task · s: next stage · c: to the end · q: cancel");
        self.remark("\":\" for :lose :corrupt :kill :fail");
    }

    fn step(&mut self, line: Option<&str>, waits: bool) -> Reply {
        if let Some(line) = line {
            let _ = writeln!(self.out, "{}", typeset::wrap(&typeset::visible(line), self.style.width()));
        }
        let _ = self.out.flush();
        match if waits { terminal::read_key() } else { Some(b' ') } {
            Some(b't') => Reply::NextTask,
            Some(b's') => Reply::NextStage,
            Some(b'c') => Reply::RunToTheEnd,
            // Ctrl-C and Ctrl-D
            Some(b'q' | 3 | 4) | None => Reply::Cancel,
            Some(b':') => {
                self.tell(":");
                Reply::Command(format!(
                    ":{}",
                    std::io::stdin().lines().next().and_then(|line| line.ok()).unwrap_or_default()
                ))
            }
            Some(_) => Reply::Next,
        }
    }

    fn settings(&self) -> Vec<Setting> {
        vec![
            Setting { name: "format", value: name_of(self.format), takes: "table, json, csv, markdown or plain" },
            Setting {
                name: "layout",
                value: name_of(self.layout),
                takes: "rows, for a record to a line; fields, for a field to a line; or auto",
            },
            Setting { name: "color", value: name_of(self.color), takes: "auto, always or never" },
            Setting {
                name: "rows",
                value: self.rows.to_string(),
                takes: "how many rows a terminal shows, from 2 to 100000",
            },
        ]
    }

    fn set(&mut self, name: &str, value: &str) -> bool {
        let is_set = match name {
            "format" => Format::from_str(value, true).map(|format| self.format = format).is_ok(),
            "layout" => Layout::from_str(value, true).map(|layout| self.layout = layout).is_ok(),
            "color" => Color::from_str(value, true).map(|color| self.color = color).is_ok(),
            _ => value.parse().ok().filter(|rows| (2..=100_000).contains(rows)).map(|rows| self.rows = rows).is_some(),
        };
        self.style = style(self.format, self.layout, self.color, self.rows);
        is_set
    }
}
