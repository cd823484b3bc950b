//! The `:commands`.

mod compare;
pub(super) mod faults;
mod graphs;
mod help;
mod inspect;
mod pictures;
pub(super) mod plan;
mod plot;
mod profile;
pub(super) mod usual;

use super::{Flow, Output, Report, Session};
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::expr::{Checker, Expr};
use crate::lineage::{RddId, Site};
use crate::syntax::ast::{self, Command};
use crate::syntax::{Diagnostic, Result, Span, nearest};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Lineage,
    Stages,
    Submit,
    Jobs,
    Tasks,
    Partitions,
    Describe,
    Trace,
    Step,
    Storage,
    Lose,
    Corrupt,
    Kill,
    Fail,
    Dag,
    Timeline,
    Shuffle,
    Plot,
    Report,
    Advise,
    Compare,
    Type,
    Vars,
    Set,
    Load,
    Save,
    Export,
    Reset,
    Help,
    Quit,
}

pub struct Spec {
    pub(super) kind: Kind,
    pub name: &'static str,
    /// `X` and `Y` are RDDs, `FILE` a String, other capitals numbers, and what is in brackets may be left out.
    pub arguments: &'static str,
    pub about: &'static str,
}

const fn spec(kind: Kind, name: &'static str, arguments: &'static str, about: &'static str) -> Spec {
    Spec { kind, name, arguments, about }
}

pub const COMMANDS: &[Spec] = &[
    spec(Kind::Lineage, "lineage", "[X]", "each RDD that X comes from, once"),
    spec(Kind::Stages, "stages", "[X]", "the stages that a job on X would have now, and why"),
    spec(Kind::Submit, "submit", "[X]", "run X: each stage's figures, then the rows"),
    spec(Kind::Jobs, "jobs", "[N]", "the jobs so far, or the last N"),
    spec(Kind::Tasks, "tasks", "[STAGE]", "a stage's tasks: quantiles, attempts, stragglers"),
    spec(Kind::Partitions, "partitions", "[X]", "rows in each partition, and the heaviest keys"),
    spec(Kind::Describe, "describe", "[X]", "a profile of each column"),
    spec(Kind::Trace, "trace", "[X]", "run X with the scheduler narrated"),
    spec(Kind::Step, "step", "[X]", "the same, an event at each key press"),
    spec(Kind::Storage, "storage", "", "caches, shuffle outputs and checkpoints"),
    spec(Kind::Lose, "lose", "[X] [PARTITION]", "forget what is cached of X or written from it"),
    spec(Kind::Corrupt, "corrupt", "[X] [PARTITION]", "the same, unknown to the scheduler"),
    spec(Kind::Kill, "kill", "EXECUTOR", "lose all that an executor holds"),
    spec(Kind::Fail, "fail", "[X] PARTITION [TIMES]", "make computing a partition throw"),
    spec(Kind::Dag, "dag", "[X] [partitions] [FILE]", "draw the stages; FILE is .svg, .dot or .mmd"),
    spec(Kind::Timeline, "timeline", "[JOB] [FILE]", "draw a job's tasks on each worker"),
    spec(Kind::Shuffle, "shuffle", "[STAGE] [FILE]", "draw the records between partitions"),
    spec(Kind::Plot, "plot", "[X] [FILE]", "bars for pairs, a histogram for numbers"),
    spec(Kind::Report, "report", "file", "write all so far as one HTML page"),
    spec(Kind::Advise, "advise", "[X]", "what is wasteful, and the fix"),
    spec(Kind::Compare, "compare", "X Y", "two pipelines side by side"),
    spec(Kind::Type, "type", "expression", "a type, without running anything"),
    spec(Kind::Vars, "vars", "", "the names that are bound"),
    spec(Kind::Set, "set", "[name value]", "show or change settings"),
    spec(Kind::Load, "load", "file", "run a script here"),
    spec(Kind::Save, "save", "file", "write what has succeeded as a script"),
    spec(Kind::Export, "export", "[file]", "the same, as a Scala program for Spark"),
    spec(Kind::Reset, "reset", "", "forget all names, RDDs and jobs"),
    spec(Kind::Help, "help", "[name]", "this, or a function, operator or command"),
    spec(Kind::Quit, "quit", "", "leave; so does Ctrl-D"),
];

/// Whether a saved script repeats the command.
pub(super) fn is_replayed(name: &str) -> bool {
    COMMANDS.iter().any(|spec| {
        spec.name == name && !matches!(spec.kind, Kind::Save | Kind::Export | Kind::Help | Kind::Quit | Kind::Reset)
    })
}

/// The file that an argument such as `stages.svg` was meant to name.
fn bare_file_name(arg: &ast::Expr) -> Option<String> {
    let ast::ExprKind::Chain(start, links) = &arg.kind else { return None };
    let (ast::ExprKind::Name(stem), [ast::Link { kind: ast::LinkKind::Member(end), .. }]) = (&start.kind, &links[..])
    else {
        return None;
    };
    ["svg", "dot", "gv", "mmd", "mermaid"].contains(&end.text.as_str()).then(|| format!("{stem}.{}", end.text))
}

/// A command's evaluated arguments.
#[derive(Default)]
pub(super) struct Arguments {
    rdds: Vec<RddId>,
    numbers: Vec<(i64, Span)>,
    file: Option<ast::Name>,
    /// What `:plot` was given in place of an RDD, and the type of its items.
    list: Option<(Value, Type)>,
    /// `:dag` was given the word `partitions`.
    has_option: bool,
    span: Span,
}

impl Spec {
    pub(super) fn of(command: &Command) -> Result<&'static Spec> {
        let name = match command.name.text.as_str() {
            "q" | "exit" => "quit",
            "h" => "help",
            name => name,
        };
        COMMANDS.iter().find(|spec| spec.name == name).ok_or_else(|| {
            let help =
                nearest(name, COMMANDS.iter().map(|spec| spec.name)).unwrap_or(":help lists the commands".into());
            Diagnostic::error(format!("unknown command :{name}"))
                .at(command.name.span, "no such command")
                .help(help.replace("mean `", "mean `:"))
        })
    }

    pub(super) fn takes_words(&self) -> bool {
        matches!(self.kind, Kind::Set | Kind::Load | Kind::Save | Kind::Export | Kind::Help | Kind::Report)
    }

    pub(super) fn usage(&self, message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::error(message).at(span, "here").help(format!("write :{} {}", self.name, self.arguments).trim_end())
    }

    /// What a parameter takes, and whether `ty` is that.
    fn takes(&self, parameter: &str, ty: &Type) -> (&'static str, bool) {
        match parameter.trim_matches(['[', ']']) {
            "X" if self.kind == Kind::Plot => {
                ("an RDD or a list", matches!(ty, Type::Rdd(_) | Type::List(_) | Type::Map(..)))
            }
            "X" | "Y" => ("an RDD", matches!(ty, Type::Rdd(_))),
            "FILE" | "partitions" => ("a file's name in quotes", *ty == Type::Str),
            _ => ("an Int", *ty == Type::Int),
        }
    }

    /// Gives each argument to the first parameter left that has its type.
    pub(super) fn check(&self, args: &[ast::Expr], span: Span, checker: &mut Checker) -> Result<Vec<Expr>> {
        let mut parameters = self.arguments.split_whitespace();
        let mut checked = Vec::new();
        for arg in args {
            if self.kind == Kind::Dag && matches!(&arg.kind, ast::ExprKind::Name(word) if word == "partitions") {
                checked.push(Expr::constant(Value::Unit, Type::Unit, arg.span));
                continue;
            }
            let quote_it = |error: Diagnostic| match bare_file_name(arg).filter(|_| self.arguments.contains("FILE")) {
                Some(name) => error.help(format!("put a file's name in quotes: \"{name}\"")),
                None => error,
            };
            let (expr, next) = (checker.expr(arg).map_err(quote_it)?, parameters.clone().next());
            let ty = expr.ty.required().clone();
            let fitting = parameters.find(|parameter| !parameter.starts_with('[') || self.takes(parameter, &ty).1);
            if !fitting.is_some_and(|parameter| self.takes(parameter, &ty).1) {
                let Some(next) = next else {
                    return Err(self.usage(format!(":{} takes no more arguments", self.name), arg.span));
                };
                let what = self.takes(next, &ty).0;
                let error = Diagnostic::error(format!(":{} needs {what}, not {}", self.name, expr.ty));
                let ends_in_action = what == "an RDD" && expr.has_effects();
                let help = if ends_in_action {
                    "leave out the action at its end".into()
                } else {
                    format!("write :{} {}", self.name, self.arguments)
                };
                return Err(error.at(arg.span, format!("this is {}", expr.ty)).help(help));
            }
            checked.push(expr.converted(&ty));
        }
        match parameters.find(|parameter| !parameter.starts_with('[')) {
            Some(missing) => Err(self.usage(format!(":{} needs its {missing}", self.name), span)),
            None => Ok(checked),
        }
    }
}

impl Arguments {
    fn add(&mut self, value: Value, expr: &Expr) {
        match value {
            Value::Int(n) => self.numbers.push((n, expr.span)),
            Value::Rdd(id) => self.rdds.push(id),
            Value::Str(text) => self.file = Some(ast::Name { text: text.to_string(), span: expr.span }),
            Value::Unit => self.has_option = true,
            Value::Map(map) => {
                let row = Type::Tuple(expr.ty.parts().into_iter().cloned().collect());
                self.list = Some((Value::list(map.iter().map(|(key, value)| Value::pair(key, value))), row));
            }
            list => self.list = Some((list, expr.ty.element().clone())),
        }
    }

    /// Number `at`, if it was given. It must be below `limit`, which is how many `things` there are.
    fn index(&self, at: usize, limit: usize, thing: &str) -> Result<Option<usize>> {
        let check = |&(n, span): &(i64, Span)| {
            let wrong = || {
                Diagnostic::error(format!("there is no {thing} {n}")).at(
                    span,
                    format!("there {} {}, from 0", if limit == 1 { "is" } else { "are" }, counted(limit, thing)),
                )
            };
            usize::try_from(n).ok().filter(|n| *n < limit).ok_or_else(wrong)
        };
        self.numbers.get(at).map(check).transpose()
    }

    fn count(&self, at: usize) -> Result<Option<usize>> {
        let check = |&(n, span): &(i64, Span)| {
            usize::try_from(n).map_err(|_| Diagnostic::error("this cannot be negative").at(span, "here"))
        };
        self.numbers.get(at).map(check).transpose()
    }
}

impl Session {
    pub(super) fn run_command(&mut self, command: &Command, span: Span) -> Result<Flow> {
        let spec = Spec::of(command)?;
        if spec.kind == Kind::Type {
            let expr = command.args.first().ok_or_else(|| spec.usage(":type needs an expression", span))?;
            let ty = self.check(|checker| checker.expr(expr))?.ty.to_string();
            return self.show_report(Report::new("type", ty.clone()).text(ty));
        }
        if spec.takes_words() {
            return self.run_word_command(spec, &command.words, span);
        }
        let checked = self.check(|checker| spec.check(&command.args, span, checker))?;
        if self.blocks.is_checking() {
            return Ok(Flow::Continue);
        }
        let (mut arguments, first_job) = (Arguments { span, ..Default::default() }, self.state.scheduler.next_job());
        for expr in &checked {
            arguments.add(self.evaluate(expr)?.unwrap_or_default(), expr);
        }
        if arguments.rdds.is_empty() && arguments.list.is_none() && spec.arguments.starts_with("[X]") {
            let none = || {
                Diagnostic::error(format!("there is no RDD yet for :{}", spec.name))
                    .at(span, "this takes the latest RDD")
            };
            arguments.rdds.push(
                self.latest.ok_or_else(|| none().help("make one first, such as numbers = parallelize(1 to 10)"))?,
            );
        }
        let (rdd, site) = (arguments.rdds.first().copied().unwrap_or(0), Site { operator: spec.name, span });
        let report = match spec.kind {
            Kind::Lineage => self.lineage_report(rdd),
            Kind::Stages => self.stages_report(rdd, site, first_job),
            Kind::Submit => return self.submit(rdd, site).map(|()| Flow::Continue),
            Kind::Trace | Kind::Step => return self.trace(rdd, site, spec.kind == Kind::Step).map(|()| Flow::Continue),
            Kind::Jobs => self.jobs_report(arguments.count(0)?),
            Kind::Tasks => self.tasks_report(arguments.count(0)?, span)?,
            Kind::Storage => self.storage_report(),
            Kind::Partitions => self.look(false, |session| session.partitions_report(rdd, site))?,
            Kind::Describe => self.look(false, |session| session.describe(rdd, site))?,
            Kind::Lose | Kind::Corrupt | Kind::Kill | Kind::Fail => self.run_fault(spec.kind, &arguments)?,
            Kind::Dag | Kind::Timeline | Kind::Shuffle | Kind::Plot => self.draw(spec.kind, &arguments, site)?,
            Kind::Advise => self.advise(rdd, site)?,
            Kind::Compare => self.compare([rdd, arguments.rdds[1]], [checked[0].span, checked[1].span], site)?,
            Kind::Vars => self.vars_report(),
            Kind::Reset => self.reset(span)?,
            Kind::Quit => return Ok(Flow::Quit),
            Kind::Type | Kind::Set | Kind::Load | Kind::Save | Kind::Export | Kind::Help | Kind::Report => {
                unreachable!("these were handled above")
            }
        };
        self.show_report(report)
    }

    fn show_report(&mut self, report: Report) -> Result<Flow> {
        if !self.blocks.is_checking() {
            self.show(Output::Report(report))?;
        }
        Ok(Flow::Continue)
    }
}
