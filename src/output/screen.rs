//! All that a session shows goes through here: to the front end, and into the journal.

use std::collections::BTreeSet;

use super::Output;
use super::front::Front;
use super::journal::Journal;
use super::schemas::Schemas;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::driver::{Notice, Observer};

pub struct Screen {
    pub front: Box<dyn Front>,
    /// The texts that results and diagnostics point into.
    pub sources: Sources,
    pub journal: Journal,
    /// Only errors are shown, as for a talk's hidden set-up.
    pub is_muted: bool,
    /// A person typed the statement that is running, and it stands in no loop or branch.
    pub is_chatty: bool,
    warned: BTreeSet<String>,
    schemas: Schemas,
    /// What `print` has written of a line that is not ended yet.
    open_line: String,
}

impl Screen {
    pub fn new(front: Box<dyn Front>) -> Screen {
        Screen {
            front,
            sources: Sources::default(),
            journal: Journal::default(),
            is_muted: false,
            is_chatty: false,
            warned: BTreeSet::new(),
            schemas: Schemas::default(),
            open_line: String::new(),
        }
    }

    pub fn print(&mut self, text: String) -> Result<()> {
        let mut line = if self.open_line.is_empty() { text } else { std::mem::take(&mut self.open_line) + &text };
        if !line.ends_with('\n') {
            self.open_line = line;
            return Ok(());
        }
        line.pop();
        self.show(Output::Line(line))
    }

    pub fn log(&mut self, text: &str) {
        if !self.is_muted {
            self.front.log(text);
        }
    }

    /// Shows what `print` has left.
    pub fn end_line(&mut self) -> Result<()> {
        if self.open_line.is_empty() { Ok(()) } else { self.print("\n".into()) }
    }

    pub fn show(&mut self, output: Output) -> Result<()> {
        self.end_line()?;
        if self.is_muted {
            return Ok(());
        }
        let output = self.journal.hear(output);
        self.front.show(output, &self.sources)
    }

    pub fn diagnose(&mut self, diagnostic: &Diagnostic) {
        self.front.diagnose(diagnostic, &self.sources);
    }

    pub fn warn_once(&mut self, warning: &Diagnostic) {
        if self.warned.insert(format!("{} {:?}", warning.message, warning.labels)) {
            self.diagnose(warning);
        }
    }

    /// For the person at the prompt, a type leaves out the columns of files that have been shown.
    pub fn brief(&self, ty: &Type) -> String {
        if self.is_chatty { self.schemas.brief(ty) } else { ty.to_string() }
    }

    fn introduce(&mut self, path: &str, inferred: Option<String>, row: &Type) {
        if !self.is_chatty || self.is_muted {
            return;
        }
        let columns = self.schemas.add(path, row).then(|| row.to_string().replace('?', ""));
        let facts: Vec<String> = inferred.into_iter().chain(columns).collect();
        if !facts.is_empty() {
            self.front.remark(&format!("{path}: {}", facts.join("; ")));
        }
    }

    /// A line for the person at the prompt, which a script does without.
    pub fn remark(&mut self, text: impl FnOnce() -> String) {
        if self.is_chatty && !self.is_muted {
            self.front.remark(&text());
        }
    }
}

impl Observer for Screen {
    fn notify(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Printed(text) => self.print(text)?,
            Notice::Logged(text) => self.log(&text),
            Notice::Saved(lines) => self.show(Output::Saved(lines))?,
            Notice::Warning(warning) => self.warn_once(&warning),
            Notice::Read { path, inferred, row } => self.introduce(path, inferred, &row),
            Notice::Waiting(text) => self.front.remark(&text),
            Notice::JobBegan => self.front.begin_job(),
            Notice::Progress(stages) => self.front.progress(stages),
            Notice::JobEnded => self.front.end_job()?,
        }
        Ok(())
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }
}
