//! The interpreter's state, and all that a statement or a command may touch.

use std::path::Path;

use super::names::{Blocks, Names, holds_rdds};
use crate::check::Binding;
use crate::check::{AtCursor, Checker, Notes};
use crate::data::Value;
use crate::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::driver::{Driver, DriverHost, Types, needs_remote};
use crate::eval::{self, Expr, Op};
use crate::formats::{local_path, read_script};
use crate::library::{Action, Operator};
use crate::output::Screen;
use crate::syntax;
use crate::syntax::ast::{self, Name, Statement};
use crate::system::fs;

const MAX_NESTED_LOADS: usize = 16;

/// Whether the session goes on after a statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Continue,
    Quit,
}

pub type RunCommand = fn(&mut Context, &ast::Command, Span) -> Result<Flow>;

pub struct Interpreter {
    pub names: Names,
    /// The script's arguments.
    pub args: Vec<String>,
    pub(super) run_command: RunCommand,
    pub(super) blocks: Blocks,
    /// While statements are only being checked.
    pub(super) checking: Option<Checking>,
    /// The innermost statement being run.
    pub statement: Span,
    /// How many `:load`s are in progress.
    pub loads: usize,
    /// A script that has `res0` or the like in it keeps all its results.
    pub keeps_results: bool,
    /// What checking half-typed text found.
    pub cursor: Option<AtCursor>,
    /// For a remote engine: those of the latest check.
    notes: Option<Notes>,
    /// What `sys.exit` was given.
    pub exit_code: u8,
}

pub(super) struct Checking {
    /// A warning for each part that could not be checked.
    pub unchecked: Vec<Diagnostic>,
    /// A file that cannot be read only leaves its statement unchecked.
    pub is_lenient: bool,
    pub follows_a_save: bool,
}

impl Interpreter {
    pub fn new(args: Vec<String>, run_command: RunCommand) -> Interpreter {
        Interpreter {
            names: Names::new(&args),
            args,
            run_command,
            blocks: Blocks::default(),
            checking: None,
            statement: Span::default(),
            loads: 0,
            keeps_results: false,
            cursor: None,
            notes: None,
            exit_code: 0,
        }
    }

    pub fn is_checking(&self) -> bool {
        self.checking.is_some()
    }

    pub fn is_in_block(&self) -> bool {
        self.blocks.depth() > 0
    }

    /// Leaves whatever an error or a panic has broken off.
    pub fn unwind(&mut self) {
        self.blocks = Blocks::default();
        self.checking = None;
        self.loads = 0;
    }
}

pub struct Context<'a> {
    pub interpreter: &'a mut Interpreter,
    pub driver: &'a mut Driver,
    pub screen: &'a mut Screen,
}

impl Context<'_> {
    pub fn host(&mut self) -> DriverHost<'_> {
        DriverHost::new(self.driver, self.screen, self.interpreter.statement)
    }

    pub fn check<T>(&mut self, check: impl FnOnce(&mut Checker) -> Result<T>) -> Result<T> {
        let checking = self.interpreter.checking.as_ref();
        let follows_a_save = checking.is_some_and(|checking| checking.follows_a_save);
        let is_lenient = follows_a_save || checking.is_some_and(|checking| checking.is_lenient);
        let notes = self.driver.remote.as_ref().filter(|_| checking.is_none()).map(|remote| {
            remote.borrow_mut().forget_inputs();
            Notes { runs_now: true, ..Notes::default() }
        });
        let host = DriverHost::new(self.driver, self.screen, self.interpreter.statement);
        let mut catalog = Types { host, may_run_jobs: checking.is_none(), is_lenient, follows_a_save };
        let mut checker = Checker::new(&self.interpreter.names.scope, Some(&mut catalog));
        checker.notes = notes;
        let checked = check(&mut checker);
        let Checker { warnings, cursor, notes, .. } = checker;
        self.interpreter.notes = notes;
        if checked.is_ok() && self.interpreter.checking.is_none() {
            warnings.iter().for_each(|warning| self.screen.warn_once(warning));
        }
        if let Some(cursor) = cursor {
            self.interpreter.cursor = Some(cursor);
        }
        checked
    }

    /// While only checking, there is a value only where a file's path might need it and it is cheap.
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Option<Value>> {
        if let Some(checking) = &mut self.interpreter.checking {
            // A later statement may read what this one would save.
            checking.follows_a_save |=
                expr.any(&|part| matches!(&part.op, Op::Call(function) if matches!(function.operator(), Some(Operator::Action(Action::Save(_))))));
            return Ok(eval::cheap_value(expr));
        }
        self.run(|host, notes| host.evaluate(expr, notes))
    }

    /// For `name = expr` in a loop: the name gives up its list or map, so that `xs = xs :+ x` copies nothing.
    /// If that fails, the session gives the name back its value from before the loop.
    pub fn evaluate_for(&mut self, name: &str, expr: Expr) -> Result<Option<Value>> {
        let Interpreter { names, blocks, checking: None, .. } = &mut *self.interpreter else {
            return self.evaluate(&expr);
        };
        match names.scope.get_mut(name) {
            Some(Binding::Value(ty, Some(old @ (Value::List(_) | Value::Map(_)))))
                if blocks.depth() > 0 && !holds_rdds(ty) && !(self.driver.remote.is_some() && needs_remote(&expr)) =>
            {
                let old = std::mem::take(old);
                self.run(|host, _| eval::evaluate_using_up(expr, old, host))
            }
            _ => self.evaluate(&expr),
        }
    }

    fn run(
        &mut self,
        evaluate: impl FnOnce(&mut DriverHost, Option<&Notes>) -> Result<Value>,
    ) -> Result<Option<Value>> {
        let mut host = DriverHost::new(self.driver, self.screen, self.interpreter.statement);
        let value = evaluate(&mut host, self.interpreter.notes.as_ref());
        if let Some(latest) = host.latest {
            self.interpreter.names.latest = Some(latest);
        }
        value.map(Some)
    }

    /// Lets a remote engine forget the RDDs that no name reaches. They cannot be had again, so no statement that may
    /// yet be taken back is running.
    pub fn release_unreachable(&mut self) {
        if let Some(remote) = &self.driver.remote {
            remote.borrow_mut().keep_only(self.interpreter.names.reachable_rdds(&self.interpreter.blocks));
        }
    }

    /// Frees the shuffle outputs, caches and checkpoints that no name can reach.
    pub fn free_unreachable(&mut self) {
        self.driver.state.has_new_outputs = false;
        if !self.driver.state.store.is_empty() {
            self.driver.keep_only(self.interpreter.names.reachable_rdds(&self.interpreter.blocks));
        }
    }
}

/// The statements of a script that is loaded from inside `depth` others.
pub fn load_script(file: &Name, depth: usize, sources: &mut Sources) -> Result<Vec<Statement>> {
    if depth >= MAX_NESTED_LOADS {
        return Err(Diagnostic::error(format!("scripts load one another more than {MAX_NESTED_LOADS} deep"))
            .at(file.span, "does this load itself?"));
    }
    // The working folder comes first, as it does for every other path.
    let beside = Path::new(&sources.get(file.span.source).name).with_file_name(&file.text);
    let is_beside = !fs::is_there(&local_path(&file.text)) && fs::is_there(&beside);
    let name = if is_beside { beside.to_string_lossy().into_owned() } else { file.text.clone() };
    let text = read_script(&local_path(&name)).map_err(|error| error.at(file.span, "this script"))?;
    syntax::parse_script(&name, &text, sources)
}
