//! Contexts, sessions, settings and loggers. They hold nothing: a call tells the driver what it needs to know.

use crate::check::links::{Links, take_call, take_member};
use crate::check::{Checker, hints, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::library;
use crate::syntax::ast::{self, Argument, ExprKind, Literal, Name};
use crate::syntax::build;

const CONTEXT: &str = "SparkContext";
const CONF: &str = "SparkConf";
const SESSION: &str = "SparkSession";
const BUILDER: &str = "SparkSession.Builder";
const LOGGER: &str = "Logger";

/// What a context says of itself, in the language.
const FACTS: [(&str, &str); 4] =
    [("isLocal", "true"), ("master", "`master of context`()"), ("appName", "\"rddsh\""), ("version", "\"4.3.0\"")];

/// What follows `.textFile(path).rdd`, if the links start so.
fn past_lines_as_rdd<'l>(links: &Links<'l>) -> Option<Links<'l>> {
    let mut rest = *links;
    let is_lines = take_member(&mut rest)?.text == "textFile" && take_call(&mut rest).is_some();
    (is_lines && take_member(&mut rest)?.text == "rdd").then_some(rest)
}

fn setup(class: &'static str, span: Span) -> Expr {
    Expr::constant(Value::Unit, Type::Setup(class), span)
}

pub fn context(span: Span) -> Expr {
    setup(CONTEXT, span)
}

fn is_text(argument: &Argument, wanted: &str) -> bool {
    matches!(&argument.value.kind, ExprKind::Literal(Literal::Str(text)) if text == wanted)
}

/// A logger's line. Each `{}` in a message that is written out takes the next argument, and the rest follow it.
fn log_line(level: &str, arguments: &[Argument], span: Span) -> ast::Expr {
    let text = |text: &str| build::literal(Literal::Str(text.into()), span);
    let mut values = arguments.iter().map(|argument| argument.value.clone()).peekable();
    let mut parts = vec![text(&level.to_uppercase())];
    let is_written_out = |value: &ast::Expr| matches!(value.kind, ExprKind::Literal(Literal::Str(_)));
    if let Some(ast::Expr { kind: ExprKind::Literal(Literal::Str(message)), .. }) = values.next_if(is_written_out) {
        for (at, piece) in message.splitn(arguments.len(), "{}").enumerate() {
            parts.extend(if at == 0 { Some(text(" ")) } else { values.next() });
            parts.push(text(piece));
        }
    }
    parts.extend(values.flat_map(|value| [text(" "), value]));
    parts.push(text("\n"));
    ast::Expr { kind: ExprKind::Interpolation(parts), span }
}

impl Checker<'_> {
    pub(super) fn setup_name(&mut self, name: &Name, links: &mut Links) -> Result<Option<Expr>> {
        let span = name.span;
        let class = match name.text.as_str() {
            "sc" | "sparkContext" => return Ok(Some(context(span))),
            "spark" => return Ok(Some(setup(SESSION, span))),
            "System" if take_member(&mut &**links).is_some_and(|member| member.text == "setProperty") => {
                take_member(links);
                take_call(links);
                return Ok(Some(tuple(Vec::new(), span)));
            }
            CONTEXT => CONTEXT,
            CONF => CONF,
            SESSION => SESSION,
            LOGGER | "LogManager" | "LoggerFactory" | "Configurator" => LOGGER,
            _ => return Ok(None),
        };
        let steps = match (class, take_call(links)) {
            (CONF, Some(_)) => vec![self.builtin("new conf", Vec::new(), span)?],
            (CONTEXT, Some((arguments, _))) => self.start_context("new context", arguments, span)?,
            _ => Vec::new(),
        };
        Ok(Some(self.after(steps, setup(class, span))))
    }

    pub(super) fn setup_member(&mut self, class: &'static str, name: &Name, links: &mut Links) -> Result<Expr> {
        let (member, span) = (name.text.as_str(), name.span);
        if class == CONTEXT && library::named(member).any(library::Signature::is_function) {
            return self.call_with_links(name, None, links);
        }
        if class == CONTEXT
            && let Some((_, text)) = FACTS.iter().find(|fact| fact.0 == member)
        {
            return self.template(text, Vec::new(), span);
        }
        if class == SESSION
            && member == "read"
            && let Some(rest) = past_lines_as_rdd(links)
        {
            let warning =
                Diagnostic::warning("this is read as sc.textFile is, so its partitions may differ from a Dataset's");
            self.warn(warning.at(span, "there are only RDDs here"));
            let reader = take_member(links).expect("it is textFile");
            let lines = self.call_with_links(reader, None, links);
            *links = rest;
            return lines;
        }
        let result = match (class, member) {
            (CONTEXT | SESSION, "stop" | "close") | (CONTEXT, "setLogLevel" | "setJobDescription" | "setJobGroup") => {
                None
            }
            (CONTEXT, "getOrCreate") | (SESSION, "sparkContext") => Some(CONTEXT),
            (CONTEXT, "getConf" | "hadoopConfiguration") | (SESSION, "conf") | (CONF, "registerKryoClasses") => {
                Some(CONF)
            }
            (CONF, _) if member.starts_with("set") => Some(CONF),
            (SESSION, "builder") | (BUILDER, "appName" | "master" | "config" | "enableHiveSupport") => Some(BUILDER),
            (BUILDER, "getOrCreate") => Some(SESSION),
            (LOGGER, _) if member.starts_with("get") => Some(LOGGER),
            (LOGGER, _) => None,
            (SESSION, _) => return Err(hints::dataframe(name, links)),
            _ => return Err(hints::absent_setup(class, name)),
        };
        let arguments = take_call(links).map_or(&[][..], |(arguments, _)| arguments);
        let steps = self.steps_of(class, member, arguments, span)?;
        Ok(self.after(steps, result.map_or(tuple(Vec::new(), span), |class| setup(class, span))))
    }

    /// What a call does. The arguments of other settings, and of `getLogger`, are not even checked.
    fn steps_of(&mut self, class: &str, member: &str, arguments: &[Argument], span: Span) -> Result<Vec<Expr>> {
        let step = match (class, member, arguments) {
            (_, "master" | "setMaster", [master]) => self.setting("set master", master)?,
            (_, "set" | "config", [key, master]) if is_text(key, "spark.master") => {
                self.setting("set master", master)?
            }
            (_, "set" | "config", [key, count]) if is_text(key, "spark.default.parallelism") => {
                self.setting("set parallelism", count)?
            }
            (BUILDER, "config", [conf]) => self.expr(&conf.value)?,
            (_, "getOrCreate", _) => return self.start_context("get or create context", arguments, span),
            (CONTEXT | SESSION, "stop" | "close", _) => self.builtin("stop context", Vec::new(), span)?,
            (LOGGER, "info" | "warn" | "warning" | "error" | "fatal" | "severe", _) => {
                let line = self.expr(&log_line(member, arguments, span))?;
                self.builtin("write to log", vec![line], span)?
            }
            _ => return Ok(Vec::new()),
        };
        Ok(vec![step])
    }

    fn setting(&mut self, step: &str, argument: &Argument) -> Result<Expr> {
        let value = self.expr(&argument.value)?;
        let text = self.as_text(value)?;
        self.builtin(step, vec![text], argument.value.span)
    }

    /// The first argument is a master or a SparkConf.
    fn start_context(&mut self, step: &str, arguments: &[Argument], span: Span) -> Result<Vec<Expr>> {
        let mut steps = Vec::new();
        if let Some(first) = arguments.first() {
            let value = self.expr(&first.value)?;
            steps.push(if value.ty.is_text() { self.builtin("set master", vec![value], span)? } else { value });
        }
        steps.push(self.builtin(step, Vec::new(), span)?);
        Ok(steps)
    }

    /// `result`, after those of `steps` that do anything.
    pub(in crate::check) fn after(&mut self, steps: Vec<Expr>, result: Expr) -> Expr {
        Expr::block(steps.into_iter().filter(Expr::has_effects).map(|step| (self.new_slot(), step)).collect(), result)
    }
}
