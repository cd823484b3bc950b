//! `--export` and `:export`: checking a whole script into a [`Program`], and printing its Scala.

mod inputs;
mod variables;
mod walk;

use serde_json::json;

use super::{Flow, Output, Report, Session};
use crate::formats::write_own_file;
use crate::spark::program::Program;
use crate::spark::{HEADER, Purpose, Scala, translate};
use crate::syntax::Result;
use crate::syntax::ast::{Name, Statement};

/// A program, and the commands that it leaves to the shell.
#[derive(Default)]
pub(super) struct Export {
    pub program: Program,
    /// Those that need no engine.
    pub asides: Vec<Aside>,
    /// Those that need the local one.
    pub skipped: Vec<Name>,
}

pub(super) enum Aside {
    Run(Statement),
    /// `:type`, with its answer.
    Type(String),
}

impl Session {
    pub(super) fn export(
        &mut self,
        name: &str,
        text: &str,
        purpose: Purpose,
        cores: Option<usize>,
    ) -> Result<(Export, Scala)> {
        let statements = self.parse_script(name, text)?;
        let mut export = walk::check(&statements, &mut self.sources, &self.config)?;
        export.program.name = name.into();
        let scala = translate(&export.program, &self.sources, purpose, cores)?;
        Ok((export, scala))
    }

    /// Prints a script as Scala. `cores` fixes the default number of partitions.
    pub fn export_script(&mut self, name: &str, text: &str, cores: Option<usize>) -> Result<Flow> {
        let (_, scala) = self.guarded(|session| session.export(name, text, Purpose::Review, cores))?;
        self.show(Output::Scala(scala.text))?;
        Ok(Flow::Continue)
    }

    /// The same for the statements that have succeeded so far.
    pub(super) fn export_session(&mut self, file: Option<&Name>) -> Result<Flow> {
        let (_, scala) = self.export("session", &self.replay.join("\n"), Purpose::Review, None)?;
        let Some(file) = file else { return self.show(Output::Scala(scala.text)).map(|()| Flow::Continue) };
        write_own_file(file, HEADER, &scala.text)?;
        let text = format!("Wrote the object {} to {}.", scala.main, file.text);
        self.show(Output::Report(Report::new("export", json!({"file": file.text})).text(text)))?;
        Ok(Flow::Continue)
    }
}
