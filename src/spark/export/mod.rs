//! Checking a whole script into a [`Program`](super::program::Program), and writing that as Scala.

mod inputs;
mod rehearsal;
mod settings;
mod variables;
mod walk;

pub use inputs::{Fetched, Inputs};
pub use walk::refuse_local_only;

use super::scala::{Purpose, Scala, translate};
use crate::diagnostic::Result;
use crate::interpreter::{Command, Context};
use crate::syntax;

pub struct Script<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The default number of partitions, if it is not left to Spark.
    pub cores: Option<usize>,
    pub commands: &'static [Command],
}

pub fn export(context: &mut Context, script: &Script, purpose: Purpose) -> Result<Scala> {
    let sources = &mut context.screen.sources;
    let statements = syntax::parse_script(script.name, script.text, sources)?;
    let mut walked =
        walk::check(&statements, sources, &context.interpreter.args, script.commands, &context.driver.config)?;
    walked.program.name = script.name.into();
    let own = if script.cores.is_none() { settings::settings_of(&walked.program)? } else { Default::default() };
    walked.program.parallelism = own.parallelism;
    let scala = translate(&walked.program, sources, purpose, script.cores.or(own.default_parallelism()))?;
    walked.warnings.iter().for_each(|warning| context.screen.warn_once(warning));
    Ok(scala)
}
