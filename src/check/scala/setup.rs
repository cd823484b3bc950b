//! Contexts, sessions, settings and loggers. Programs make them, and nothing here depends on them.

use crate::check::links::{Links, take_call, take_member};
use crate::check::{Checker, hints, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::library;
use crate::syntax::ast::{Argument, ExprKind, Literal, Name};

const CONTEXT: &str = "SparkContext";
const CONF: &str = "SparkConf";
const SESSION: &str = "SparkSession";
const BUILDER: &str = "SparkSession.Builder";
const LOGGER: &str = "Logger";

/// What a context says of itself, in the language.
const FACTS: [(&str, &str); 4] = [
    ("isLocal", "true"),
    ("master", "s\"local[$defaultParallelism]\""),
    ("appName", "\"rddsh\""),
    ("version", "\"4.3.0\""),
];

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

fn first_text(arguments: &[Argument]) -> Option<&str> {
    if let ExprKind::Literal(Literal::Str(text)) = &arguments.first()?.value.kind { Some(text) } else { None }
}

impl Checker<'_> {
    /// Their arguments are not looked at.
    pub(super) fn setup_name(&mut self, name: &Name, links: &mut Links) -> Option<Expr> {
        let class = match name.text.as_str() {
            "sc" | "sparkContext" => return Some(context(name.span)),
            "spark" => return Some(setup(SESSION, name.span)),
            "System" if take_member(&mut &**links).is_some_and(|member| member.text == "setProperty") => {
                take_member(links);
                take_call(links);
                return Some(tuple(Vec::new(), name.span));
            }
            CONTEXT => CONTEXT,
            CONF => CONF,
            SESSION => SESSION,
            LOGGER | "LogManager" | "LoggerFactory" | "Configurator" => LOGGER,
            _ => return None,
        };
        if let Some((arguments, span)) = take_call(links) {
            self.check_master(arguments, span);
        }
        Some(setup(class, name.span))
    }

    pub(super) fn setup_member(&mut self, class: &'static str, name: &Name, links: &mut Links) -> Result<Expr> {
        let member = name.text.as_str();
        if class == CONTEXT && library::named(member).any(library::Signature::is_function) {
            return self.call_with_links(name, None, links);
        }
        if class == CONTEXT
            && let Some((_, text)) = FACTS.iter().find(|fact| fact.0 == member)
        {
            return self.template(text, Vec::new(), name.span);
        }
        if class == SESSION
            && member == "read"
            && let Some(rest) = past_lines_as_rdd(links)
        {
            let warning =
                Diagnostic::warning("this is read as sc.textFile is, so its partitions may differ from a Dataset's");
            self.warn(warning.at(name.span, "there are only RDDs here"));
            let reader = take_member(links).expect("it is textFile");
            let lines = self.call_with_links(reader, None, links);
            *links = rest;
            return lines;
        }
        if class == LOGGER && ["info", "warn", "error", "debug", "trace"].contains(&member) {
            self.warn(
                Diagnostic::warning("a logger writes nothing here")
                    .at(name.span, "this is passed over")
                    .help("write println(…)"),
            );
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
        if let Some((arguments, span)) = take_call(links)
            && ["master", "setMaster"].contains(&member)
        {
            self.check_master(arguments, span);
        }
        Ok(result.map_or(tuple(Vec::new(), name.span), |class| setup(class, name.span)))
    }

    /// On Spark, the master would decide how many partitions an RDD has by default.
    fn check_master(&mut self, arguments: &[Argument], span: Span) {
        let asked = match first_text(arguments) {
            Some("local") => Some(1),
            master => master.and_then(|text| text.strip_prefix("local[")?.strip_suffix(']')?.parse().ok()),
        };
        let cores = self.catalog.as_ref().and_then(|catalog| catalog.cores());
        if let Some((asked, cores)) = asked.zip(cores).filter(|(asked, cores)| asked != cores) {
            let warning = Diagnostic::warning(format!(
                "a master changes nothing, so the default number of partitions stays {cores}"
            ));
            self.warn(
                warning
                    .at(span, format!("on Spark it would be {asked}"))
                    .help(format!("start rddsh with --cores {asked}")),
            );
        }
    }
}
