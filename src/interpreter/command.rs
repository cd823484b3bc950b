//! What a `:command` is, and how its arguments are checked and evaluated.

use super::context::{Context, Flow};
use crate::check::Checker;
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span, nearest};
use crate::eval::Expr;
use crate::lineage::{RddId, Site};
use crate::output::{Output, Report};
use crate::scheduler::JobId;
use crate::syntax::ast::{self, Name};

const OPTIONS: &str = "partitions|rows";

pub struct Command {
    pub name: &'static str,
    /// `X`, `Y`, `A` and `B` are RDDs, `FILE` and `LOG` Strings, other capitals numbers, and what is in brackets may be
    /// left out. A first one in lower case means that the arguments are taken as they are written.
    pub arguments: &'static str,
    pub about: &'static str,
    pub body: Body,
    /// A saved script repeats it.
    pub is_replayed: bool,
    /// It runs even while a script is only being checked, and then shows nothing.
    pub is_checked: bool,
    /// Whether it needs the local engine for these arguments.
    pub is_local: fn(&Arguments) -> bool,
}

#[derive(Clone, Copy)]
pub enum Body {
    Reports(fn(&mut Context, &Arguments) -> Result<Report>),
    /// It shows what it has to by itself.
    Acts(fn(&mut Context, &Arguments) -> Result<Flow>),
}

pub struct Arguments<'a> {
    pub command: &'static Command,
    pub written: &'a ast::Command,
    pub span: Span,
    /// The jobs from this one on were run to get the arguments.
    pub first_job: JobId,
    pub rdds: Vec<(RddId, Span)>,
    numbers: Vec<(i64, Span)>,
    pub file: Option<Name>,
    /// The first of two.
    pub earlier_file: Option<Name>,
    /// A list that was given in place of an RDD, and the type of its items.
    pub list: Option<(Value, Type)>,
    /// The word `partitions` or `rows`, if it was given one.
    pub option: Option<String>,
}

pub fn find_command(commands: &'static [Command], written: &Name) -> Result<&'static Command> {
    let name = match written.text.as_str() {
        "q" | "exit" => "quit",
        "h" => "help",
        name => name,
    };
    commands.iter().find(|command| command.name == name).ok_or_else(|| {
        let help = nearest(name, commands.iter().map(|command| command.name));
        Diagnostic::error(format!("unknown command :{name}"))
            .at(written.span, "no such command")
            .help(help.unwrap_or(":help lists the commands".into()).replace("mean `", "mean `:"))
    })
}

/// A file's name may have spaces in it.
pub fn joined(words: &[Name], span: Span) -> Name {
    Name {
        text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "),
        span: words.first().map_or(span, |first| first.span.to(span)),
    }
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

/// What a parameter takes, and whether `ty` is that.
fn takes(parameter: &str, ty: &Type) -> (&'static str, bool) {
    let is_rdd = matches!(ty, Type::Rdd(_));
    match parameter.trim_matches(['[', ']']) {
        "X" | "Y" | "A" | "B" => ("an RDD", is_rdd),
        "X|LOG" | "Y|LOG" => ("an RDD or a log's path in quotes", is_rdd || ty.is_text()),
        "X|LIST" => ("an RDD or a list", is_rdd || matches!(ty, Type::List(_) | Type::Map(..))),
        "X|JOB" => ("an RDD or a job's number", is_rdd || ty.is_whole() && !ty.is_optional()),
        "FILE" | OPTIONS => ("a file's name in quotes", ty.is_text()),
        _ => ("an Int", ty.is_whole() && !ty.is_optional()),
    }
}

impl Command {
    pub fn run(&'static self, context: &mut Context, written: &ast::Command, span: Span) -> Result<Flow> {
        let mut arguments = Arguments::new(self, written, span, context.driver.state.scheduler.next_job());
        let mut checked = Vec::new();
        if !self.arguments.trim_start_matches('[').starts_with(char::is_lowercase) {
            checked = context.check(|checker| self.check(&written.args, span, checker))?;
        } else if self.arguments == "file" && written.words.is_empty() {
            return Err(self.usage(format!(":{} needs a file", self.name), span));
        }
        if context.interpreter.is_checking() && !self.is_checked {
            return Ok(Flow::Continue);
        }
        for expr in &checked {
            arguments.add(context.evaluate(expr)?.unwrap_or_default(), expr);
        }
        // While a log is open, a command that can take a job is about that, and not the latest RDD.
        if context.driver.opened.is_none() || !self.arguments.starts_with("[X|JOB") {
            arguments.default_to(context.interpreter.names.latest)?;
        }
        if context.driver.remote.is_some() && (self.is_local)(&arguments) {
            let what = arguments.option.as_ref().map_or(String::new(), |option| format!(" with {option}"));
            let warning = format!(":{}{what} needs the local engine, so it is skipped on Spark", self.name);
            context.screen.diagnose(&Diagnostic::warning(warning));
            return Ok(Flow::Continue);
        }
        if !arguments.rdds.is_empty() {
            context.host().refresh()?;
        }
        match self.body {
            Body::Acts(act) => act(context, &arguments),
            Body::Reports(report) => {
                let report = report(context, &arguments)?;
                if !context.interpreter.is_checking() {
                    context.screen.show(Output::Report(report))?;
                }
                Ok(Flow::Continue)
            }
        }
    }

    pub fn usage(&self, message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::error(message).at(span, "here").help(format!("write :{} {}", self.name, self.arguments).trim_end())
    }

    /// Gives each argument to the first parameter left that has its type.
    pub fn check(&self, args: &[ast::Expr], span: Span, checker: &mut Checker) -> Result<Vec<Expr>> {
        let repeated = self.arguments.strip_suffix("...").into_iter().cycle().take(args.len());
        let mut parameters = self.arguments.trim_end_matches("...").split_whitespace().chain(repeated);
        let mut checked = Vec::new();
        for arg in args {
            if let Some(word) = self.option(arg, checked.is_empty(), checker) {
                checked.push(Expr::constant(word.into(), Type::Unit, arg.span));
                continue;
            }
            let quote_it = |error: Diagnostic| match bare_file_name(arg) {
                Some(name) if self.arguments.contains("FILE") => {
                    error.help(format!("put a file's name in quotes: \"{name}\""))
                }
                _ if self.arguments == "FILE" => error.help("put a path in quotes"),
                _ => error,
            };
            let expr = checker.expr(arg).map_err(quote_it)?;
            let ty = expr.ty.required().clone();
            let next = parameters.clone().next();
            let fitting = parameters.find(|parameter| !parameter.starts_with('[') || takes(parameter, &ty).1);
            if !fitting.is_some_and(|parameter| takes(parameter, &ty).1) {
                return Err(self.misfit(next, &expr, arg.span));
            }
            // What an action gives is no job's number.
            if fitting == Some("[X|JOB]") && ty.is_whole() && expr.has_effects() {
                return Err(self.misfit(Some("X"), &expr, arg.span));
            }
            checked.push(expr.converted(&ty));
        }
        match parameters.find(|parameter| !parameter.starts_with('[')) {
            Some(missing) => Err(self.usage(format!(":{} needs its {missing}", self.name), span)),
            None => Ok(checked),
        }
    }

    /// `rows` is a likely name, so it is the option only where the name could not be an argument.
    fn option<'a>(&self, arg: &'a ast::Expr, is_first: bool, checker: &mut Checker) -> Option<&'a str> {
        let ast::ExprKind::Name(word) = &arg.kind else { return None };
        let is_option = match word.as_str() {
            _ if !self.arguments.contains(OPTIONS) => false,
            "partitions" => true,
            "rows" => !checker.expr(arg).is_ok_and(|name| is_first || name.ty.required().is_text()),
            _ => false,
        };
        is_option.then_some(word)
    }

    fn misfit(&self, parameter: Option<&str>, expr: &Expr, span: Span) -> Diagnostic {
        let Some(parameter) = parameter else {
            return self.usage(format!(":{} takes no more arguments", self.name), span);
        };
        let (what, _) = takes(parameter, &expr.ty);
        let help = if matches!(parameter, "X" | "[X]" | "A" | "B" | "X|LOG" | "Y|LOG") && expr.has_effects() {
            "leave out the action at its end".into()
        } else {
            format!("write :{} {}", self.name, self.arguments)
        };
        Diagnostic::error(format!(":{} needs {what}, not {}", self.name, expr.ty))
            .at(span, format!("this is {}", expr.ty))
            .help(help)
    }
}

impl<'a> Arguments<'a> {
    pub fn new(command: &'static Command, written: &'a ast::Command, span: Span, first_job: JobId) -> Arguments<'a> {
        Arguments {
            command,
            written,
            span,
            first_job,
            rdds: Vec::new(),
            numbers: Vec::new(),
            file: None,
            earlier_file: None,
            list: None,
            option: None,
        }
    }

    pub fn add(&mut self, value: Value, expr: &Expr) {
        match value {
            Value::Int(n) => self.numbers.push((n, expr.span)),
            Value::Rdd(id) => self.rdds.push((id, expr.span)),
            Value::Str(word) if expr.ty == Type::Unit => self.option = Some(word.to_string()),
            Value::Str(text) => self.earlier_file = self.file.replace(Name { text: text.to_string(), span: expr.span }),
            Value::Map(map) => {
                let row = Type::Tuple(expr.ty.parts().into_iter().cloned().collect());
                self.list = Some((Value::list(map.iter().map(|(key, value)| Value::pair(key, value))), row));
            }
            list => self.list = Some((list, expr.ty.element().clone())),
        }
    }

    /// An RDD that was left out is `latest`.
    pub fn default_to(&mut self, latest: Option<RddId>) -> Result<()> {
        let has_job = self.command.arguments.starts_with("[X|JOB") && !self.numbers.is_empty();
        if !self.command.arguments.starts_with("[X") || !self.rdds.is_empty() || self.list.is_some() || has_job {
            return Ok(());
        }
        let latest = latest.ok_or_else(|| {
            Diagnostic::error(format!("there is no RDD yet for :{}", self.command.name))
                .at(self.span, "this takes the latest RDD")
                .help("make one first, such as numbers = parallelize(1 to 10)")
        })?;
        self.rdds.push((latest, self.span));
        Ok(())
    }

    /// The first RDD, of a command that takes one.
    pub fn rdd(&self) -> RddId {
        self.rdds[0].0
    }

    pub fn site(&self) -> Site {
        Site { operator: self.command.name, span: self.span }
    }

    /// All its words as one.
    pub fn text(&self) -> Name {
        joined(&self.written.words, self.span)
    }

    /// Number `at`, if it was given. It must be below `limit`, which is how many `things` there are.
    pub fn index(&self, at: usize, limit: usize, thing: &str) -> Result<Option<usize>> {
        let Some(&(n, span)) = self.numbers.get(at) else { return Ok(None) };
        if let Some(index) = usize::try_from(n).ok().filter(|index| *index < limit) {
            return Ok(Some(index));
        }
        let label = format!("there {} {}, from 0", if limit == 1 { "is" } else { "are" }, counted(limit, thing));
        Err(Diagnostic::error(format!("there is no {thing} {n}")).at(span, label))
    }

    pub fn count(&self, at: usize) -> Result<Option<usize>> {
        let Some(&(n, span)) = self.numbers.get(at) else { return Ok(None) };
        usize::try_from(n).map(Some).map_err(|_| Diagnostic::error("this cannot be negative").at(span, "here"))
    }
}
