//! Bindings, statements, actions and commands. Results leave as plain data, through a [`Front`].

mod actions;
mod advice;
mod cluster;
mod commands;
mod completion;
mod export;
mod files;
mod history;
mod jobs;
mod journal;
mod numeric;
mod operators;
mod output;
mod sorting;
mod statements;
#[cfg(test)]
mod tests;
mod trace;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use commands::COMMANDS;
pub use completion::{Completions, open_call};
pub use journal::{Entry, Shown};
pub use output::{CellFormat, Col, Front, Output, Part, Progress, Reply, Report, ResultRows, Table};

use crate::data::{Random, Type, Value};
use crate::executor::{Disk, Space, Store, describe_panic};
use crate::expr::{AtCursor, Binding, Scope};
use crate::lineage::{Lineage, RddId};
use crate::scheduler::Scheduler;
use crate::syntax::ast::{Statement, StatementKind};
use crate::syntax::{self, Diagnostic, Result, SourceId, Sources, Span};
use history::History;
use statements::Blocks;

#[derive(Clone)]
pub struct Config {
    /// Worker threads, executors, and the default number of partitions.
    pub cores: usize,
    pub memory: usize,
    pub args: Vec<String>,
    /// Set by Ctrl-C.
    pub interrupted: Arc<AtomicBool>,
    /// Standard input holds the script or the user's typing, so `stdin()` cannot have it.
    pub stdin_is_taken: bool,
}

impl Config {
    fn first_scope(&self) -> Scope {
        Scope::from([("args".into(), Binding::of(Value::list(self.args.iter().map(String::as_str)), Type::Str.list()))])
    }
}

pub struct Session {
    config: Config,
    front: Box<dyn Front>,
    sources: Sources,
    scope: Scope,
    blocks: Blocks,
    lineage: Lineage,
    calls: advice::Calls,
    state: JobState,
    space: Space,
    files: files::Files,
    checkpoint_disk: Option<Disk>,
    random: Random,
    /// The innermost statement being run.
    statement: Span,
    /// What a command with no argument takes.
    latest: Option<RddId>,
    /// The name that a line starting with `|>` goes on from.
    subject: String,
    /// The entries at the prompt that succeeded, as a script.
    replay: Vec<String>,
    warned: BTreeSet<String>,
    journal: journal::Journal,
    /// What checking half-typed text found.
    cursor: Option<AtCursor>,
    /// Only errors are shown, as for a talk's hidden set-up.
    pub is_muted: bool,
    is_at_prompt: bool,
    /// A command is looking at data, in a copy of the job state.
    is_looking: bool,
    /// Jobs have run since unreachable outputs were last freed.
    has_new_outputs: bool,
    /// How many `:load`s are in progress.
    loads: usize,
}

/// All that running a job changes.
#[derive(Default)]
struct JobState {
    scheduler: Scheduler,
    store: Store,
    history: History,
    accumulators: Vec<i64>,
}

/// Whether the session goes on after a statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Continue,
    Quit,
}

impl Session {
    pub fn new(config: Config, front: Box<dyn Front>) -> Session {
        Session {
            scope: config.first_scope(),
            space: Space::new(config.memory, config.cores),
            random: Random::new(0, u64::MAX),
            subject: "it".into(),
            config,
            front,
            sources: Sources::default(),
            blocks: Blocks::default(),
            lineage: Lineage::default(),
            calls: advice::Calls::default(),
            state: JobState::default(),
            files: files::Files::default(),
            checkpoint_disk: None,
            statement: Span::default(),
            latest: None,
            replay: Vec::new(),
            warned: BTreeSet::new(),
            journal: journal::Journal::default(),
            cursor: None,
            is_muted: false,
            is_at_prompt: false,
            is_looking: false,
            has_new_outputs: false,
            loads: 0,
        }
    }

    pub fn parse_script(&mut self, name: &str, text: &str) -> Result<Vec<Statement>> {
        syntax::parse(text, self.sources.add(name, text, 1))
    }

    /// Parses a script whole, and runs it up to its first error.
    pub fn run_script(&mut self, name: &str, text: &str) -> Result<Flow> {
        let statements = self.parse_script(name, text)?;
        for statement in &statements {
            if self.guarded(|session| session.run_outermost(statement, false))? == Flow::Quit {
                return Ok(Flow::Quit);
            }
        }
        Ok(Flow::Continue)
    }

    /// Type-checks a script without running a job, and gives a warning for each part that it could not.
    pub fn check_script(&mut self, name: &str, text: &str) -> Result<Vec<Diagnostic>> {
        let statements = self.parse_script(name, text)?;
        self.guarded(|session| session.check_all(&statements, true))
    }

    /// Runs what was typed at the prompt. A statement that fails leaves the names as they were.
    pub fn run_entry(&mut self, text: &str, first_line: usize) -> Result<Flow> {
        self.is_at_prompt = true;
        self.config.interrupted.store(false, Ordering::Relaxed);
        let source = self.sources.add("prompt", text, first_line);
        let statements = self.parse_entry(text, source)?;
        for (at, statement) in statements.iter().enumerate() {
            let before = (self.scope.clone(), self.latest, self.state.accumulators.clone(), self.lineage.marks());
            let ran = self.guarded(|session| session.run_outermost(statement, at == 0 && goes_on(text)));
            if ran.is_err() {
                (self.scope, self.latest, self.state.accumulators) = (before.0, before.1, before.2);
                self.lineage.restore_marks(before.3, |rdd| self.state.store.uncache(rdd));
                self.free_unreachable();
            }
            if ran? == Flow::Quit {
                return Ok(Flow::Quit);
            }
        }
        Ok(Flow::Continue)
    }

    fn parse_entry(&self, text: &str, source: SourceId) -> Result<Vec<Statement>> {
        if !goes_on(text) {
            return syntax::parse(text, source);
        }
        if !self.scope.contains_key(&self.subject) {
            let error = Diagnostic::error("there is no value yet for this line to go on from");
            return Err(error.help("start with one, such as parallelize(1 to 10)"));
        }
        syntax::parse_continuation(&self.subject, text, source)
    }

    fn run_outermost(&mut self, statement: &Statement, goes_on: bool) -> Result<Flow> {
        self.journal.begin(statement.span, self.state.scheduler.next_job());
        self.run_for_replay(statement, goes_on).inspect_err(|error| self.journal.add(Shown::Error(error.clone())))
    }

    fn run_for_replay(&mut self, statement: &Statement, goes_on: bool) -> Result<Flow> {
        let (subject, text) = (self.subject.clone(), self.sources.text(statement.span).to_string());
        let StatementKind::Expr(expr) = &statement.kind else {
            let flow = self.run(statement)?;
            let is_replayed = !matches!(&statement.kind, StatementKind::Command(command) if !commands::is_replayed(&command.name.text));
            self.replay.extend(is_replayed.then_some(text));
            return Ok(flow);
        };
        if !goes_on {
            return self.run(statement).inspect(|_| self.replay.push(text));
        }
        self.statement = statement.span;
        let is_rebound = self.run_continuation(expr, &subject)?;
        self.replay.push(if is_rebound {
            format!("{subject} = {subject} {text}")
        } else {
            format!("{subject} {text}")
        });
        Ok(Flow::Continue)
    }

    /// A bug in rddsh fails the statement, and not the session with all its bindings.
    fn guarded<T>(&mut self, run: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let ran = catch_unwind(AssertUnwindSafe(|| run(self))).unwrap_or_else(|panic| Err(describe_panic(&*panic)));
        (self.blocks, self.loads) = (Blocks::default(), 0);
        ran
    }

    /// Shows an error that one of the `run` methods gave.
    pub fn report(&mut self, error: &Diagnostic) {
        self.front.diagnose(error, &self.sources);
    }

    /// Shows one quiet line that is no result.
    pub fn say(&mut self, text: &str) {
        self.front.remark(text);
    }

    fn show(&mut self, output: Output) -> Result<()> {
        if self.is_muted {
            return Ok(());
        }
        let output = self.journal.hear(output);
        self.front.show(output, &self.sources)
    }

    /// A line for the person at the prompt, which a script does without.
    fn remark(&mut self, text: String) {
        if self.is_at_prompt && !self.is_muted && self.blocks.is_empty() {
            self.front.remark(&text);
        }
    }

    fn warn_once(&mut self, warning: Diagnostic) {
        if self.warned.insert(format!("{} {:?}", warning.message, warning.labels)) {
            self.report(&warning);
        }
    }

    fn check_interrupted(&self) -> Result<()> {
        if self.config.interrupted.load(Ordering::Relaxed) { Err(Diagnostic::interrupted()) } else { Ok(()) }
    }
}

/// Whether an entry applies to the value before it.
fn goes_on(entry: &str) -> bool {
    entry.trim_start().starts_with("|>") || entry.trim_start().starts_with('.')
}

/// An RDD for a sentence: by the user's name for it, or else by id and operator.
fn mention(lineage: &Lineage, id: RddId) -> String {
    match &lineage[id].variable {
        Some(name) if !lineage[id].has_lost_name => format!("`{name}`"),
        _ => format!("RDD {id} ({})", lineage[id].site.operator),
    }
}

fn rdd_id(value: &Value) -> RddId {
    if let Value::Rdd(id) = value { *id } else { unreachable!("the checker saw an RDD here") }
}
