//! A session composes an interpreter, a driver and a screen, and takes back a statement that fails.

mod completion;
#[cfg(test)]
mod grammar;
#[cfg(test)]
mod reference;
#[cfg(feature = "native")]
mod spark_engine;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

pub use completion::{Completions, open_call};

use crate::commands::{self, COMMANDS};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceId, Sources, Span};
use crate::driver::{Config, Driver};
use crate::executor::describe_panic;
use crate::formats::write_own_file;
use crate::interpreter::{self, Context, Flow, Interpreter, Names, find_command};
use crate::output::{Front, Output, Screen, Shown};
use crate::spark::{self, Purpose, Script};
use crate::syntax;
use crate::syntax::ast::{Name, Statement, StatementKind};

pub struct Session {
    interpreter: Interpreter,
    driver: Driver,
    pub screen: Screen,
}

/// A statement of an entry that failed, and where its last line ends.
struct Failure {
    error: Diagnostic,
    line_end: usize,
}

impl Session {
    pub fn new(config: Config, args: Vec<String>, front: Box<dyn Front>) -> Session {
        Session {
            interpreter: Interpreter::new(args, commands::run),
            driver: Driver::new(config),
            screen: Screen::new(front),
        }
    }

    /// That of a session which ends with no error.
    pub fn exit_code(&self) -> u8 {
        self.interpreter.exit_code
    }

    pub fn parse_script(&mut self, name: &str, text: &str) -> Result<Vec<Statement>> {
        let is_result = |(at, _)| text[at + "res".len()..].starts_with(|c: char| c.is_ascii_digit());
        self.interpreter.keeps_results = text.match_indices("res").any(is_result) || text.contains(":load");
        syntax::parse_script(name, text, &mut self.screen.sources)
    }

    /// Parses a script whole, and runs it up to its first error.
    pub fn run_script(&mut self, name: &str, text: &str) -> Result<Flow> {
        let statements = self.parse_script(name, text)?;
        self.run_statements(&statements)
    }

    fn run_statements(&mut self, statements: &[Statement]) -> Result<Flow> {
        let mut ran =
            statements.iter().map(|statement| self.guarded(|context| run_outermost(context, statement, false)));
        let end = ran.find(|flow| !matches!(flow, Ok(Flow::Continue))).unwrap_or(Ok(Flow::Continue));
        self.screen.end_line().and(end)
    }

    /// Type-checks a script without running a job, and gives a warning for each part that it could not.
    pub fn check_script(&mut self, name: &str, text: &str) -> Result<Vec<Diagnostic>> {
        let statements = self.parse_script(name, text)?;
        self.guarded(|context| interpreter::check_all(context, &statements, true))
    }

    /// Prints a script as Scala. `cores` fixes the default number of partitions.
    /// With a file for `helpers`, they go there and not into the program.
    pub fn export_script(
        &mut self,
        name: &str,
        text: &str,
        cores: Option<usize>,
        helpers: Option<&str>,
    ) -> Result<Flow> {
        let script = Script { name, text, cores, commands: COMMANDS };
        let purpose = if helpers.is_some() { Purpose::ReviewAlone } else { Purpose::Review };
        let export = self.guarded(|context| spark::export(context, &script, purpose))?;
        if let Some(file) = helpers {
            let span = Span { source: SourceId::BUILT_IN, ..Span::default() };
            write_own_file(&Name { text: file.into(), span }, spark::HELPERS_HEADER, &spark::helpers_file())?;
        }
        self.screen.show(Output::Scala(export.text)).map(|()| Flow::Continue)
    }

    /// Runs what was typed at the prompt. A mistake ends its line, and the lines that were pasted with it go on.
    /// The last mistake is given back if nothing follows it, and the others are shown.
    pub fn run_entry(&mut self, text: &str, first_line: usize) -> Result<Flow> {
        self.run_entry_while(text, first_line, |_| true)
    }

    /// The same, but before each statement `may_go_on` hears how many are behind it.
    pub fn run_entry_while(
        &mut self,
        text: &str,
        first_line: usize,
        may_go_on: impl Fn(usize) -> bool,
    ) -> Result<Flow> {
        self.screen.is_chatty = true;
        self.driver.config.interrupted.store(false, Ordering::Relaxed);
        let text = &*syntax::without_output(text);
        let source = self.screen.sources.add("prompt", text, first_line);
        let statements = match self.parse_entry(text, source) {
            Ok(statements) => statements.into_iter().map(Ok).collect(),
            Err(error) if goes_on(text) || !text.trim().contains('\n') => return Err(error),
            Err(_) => syntax::parse_each(text, source),
        };
        let mut failure: Option<Failure> = None;
        for (at, statement) in statements.into_iter().enumerate().take_while(|(at, _)| may_go_on(*at)) {
            let span = statement.as_ref().map_or(Span::default(), |statement| statement.span);
            if failure.as_ref().is_some_and(|failure| statement.is_ok() && span.start < failure.line_end) {
                continue;
            }
            failure.take().inspect(|earlier| self.screen.diagnose(&earlier.error));
            let ran = statement.and_then(|statement| self.run_or_take_back(&statement, at == 0 && goes_on(text)));
            match self.screen.end_line().and(ran) {
                Ok(Flow::Continue) => {}
                Err(error) if error.severity == Severity::Error => {
                    let line_end = text[span.end..].find('\n').map_or(text.len(), |end| span.end + end);
                    failure = Some(Failure { error, line_end });
                }
                ended => return ended,
            }
        }
        failure.map_or(Ok(Flow::Continue), |failure| Err(failure.error))
    }

    pub fn run_or_take_back(&mut self, statement: &Statement, goes_on: bool) -> Result<Flow> {
        let names = self.interpreter.names.clone();
        let snapshot = self.driver.snapshot();
        let ran = self.guarded(|context| run_outermost(context, statement, goes_on));
        if ran.is_err() {
            let is_restored = self.driver.restore(snapshot);
            self.interpreter.names = if is_restored { names } else { Names::new(&self.interpreter.args) };
            self.context().free_unreachable();
        }
        ran
    }

    fn parse_entry(&self, text: &str, source: SourceId) -> Result<Vec<Statement>> {
        let Names { scope, subject, .. } = &self.interpreter.names;
        if !goes_on(text) {
            return syntax::parse(text, source);
        }
        if !scope.contains_key(subject) {
            let error = Diagnostic::error("there is no value yet for this line to go on from");
            return Err(error.help("start with one, such as parallelize(1 to 10)"));
        }
        syntax::parse_continuation(subject, text, source)
    }

    fn context(&mut self) -> Context<'_> {
        Context { interpreter: &mut self.interpreter, driver: &mut self.driver, screen: &mut self.screen }
    }

    /// A bug in rddsh fails the statement, and not the session with all its bindings.
    fn guarded<T>(&mut self, run: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        let ran = catch_unwind(AssertUnwindSafe(|| run(&mut self.context())));
        self.interpreter.unwind();
        ran.unwrap_or_else(|panic| {
            self.driver.abandon_job();
            Err(describe_panic(&*panic))
        })
    }
}

/// Whether an entry applies to the value before it.
fn goes_on(entry: &str) -> bool {
    entry.trim_start().starts_with("|>") || entry.trim_start().starts_with('.')
}

/// Runs a statement that stands in no other, and puts it in the journal.
fn run_outermost(context: &mut Context, statement: &Statement, goes_on: bool) -> Result<Flow> {
    let first_job = context.driver.state.scheduler.next_job();
    context.screen.journal.begin(statement.span, first_job, context.screen.is_muted);
    let mut text = context.screen.sources.unmasked_text(statement.span).to_string();
    let ran = match &statement.kind {
        StatementKind::Expr(expr) if goes_on => {
            let subject = context.interpreter.names.subject.clone();
            interpreter::run_continuation(context, expr, statement.span).map(|is_rebound| {
                text = if is_rebound { format!("{subject} = {subject} {text}") } else { format!("{subject} {text}") };
                Flow::Continue
            })
        }
        _ => interpreter::run(context, statement),
    };
    match &ran {
        Err(exit) if let Severity::Exit(code) = exit.severity => {
            context.interpreter.exit_code = code;
            return Ok(Flow::Quit);
        }
        Err(error) => {
            context.screen.journal.add(Shown::Error(error.clone()));
            context.screen.journal.skips_jobs |= context.driver.state.scheduler.next_job() != first_job;
        }
        Ok(_) if context.screen.journal.skips_jobs && names_a_job(statement, &context.screen.sources) => {}
        Ok(_) if is_replayed(statement) => context.screen.journal.replay.push(text),
        Ok(_) => {}
    }
    if ran.is_ok() {
        context.release_unreachable();
    }
    ran
}

/// Whether it is a command with the number of a job or a stage.
fn names_a_job(statement: &Statement, sources: &Sources) -> bool {
    let StatementKind::Command(written) = &statement.kind else { return false };
    let takes_one = |arguments: &str| arguments.contains("JOB") || arguments.contains("STAGE");
    find_command(COMMANDS, &written.name).is_ok_and(|command| takes_one(command.arguments))
        && written.args.first().is_some_and(|first| sources.text(first.span).parse::<usize>().is_ok())
}

fn is_replayed(statement: &Statement) -> bool {
    let StatementKind::Command(written) = &statement.kind else { return true };
    find_command(COMMANDS, &written.name).is_ok_and(|command| command.is_replayed)
}
