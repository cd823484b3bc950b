//! A program as Scala for Spark's RDD API. Each signature in the library has its own form.

mod calls;
mod code;
mod comments;
mod convert;
mod expr;
mod files;
mod forms;
mod functions;
mod helpers;
mod kinds;
mod lookups;
mod marks;
mod names;
mod saves;
mod schemas;
mod shuffles;
mod steps;
mod types;

use std::collections::HashMap;

use indexmap::IndexSet;

use super::program::{Program, Step, VariableId};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Sources, Span, masked};
use code::{braces, indent, string};
use marks::unmarked;

/// How every program starts.
pub const HEADER: &str = "// Exported by rddsh from ";
pub const HELPERS_HEADER: &str = "// Helpers for the programs exported by rddsh ";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For people to read and submit. It prints its values.
    Review,
    /// The same without its helpers, which are in [`helpers_file`].
    ReviewAlone,
    /// For `--spark`. The same, but it reports to rddsh through `Shell.scala`.
    Run,
}

pub struct Scala {
    pub text: String,
    /// The object that has `main`.
    pub main: String,
    /// For each line, the part of the script that it stands for.
    pub lines: Vec<Option<Span>>,
    /// The operators and the types that a running program refers to by number.
    pub sites: IndexSet<(&'static str, Span)>,
    pub shown: Vec<Type>,
}

struct Writer<'p> {
    program: &'p Program,
    sources: &'p Sources,
    purpose: Purpose,
    /// The default number of partitions, if it is not left to Spark.
    cores: Option<usize>,
    names: names::Names,
    classes: Vec<types::Class>,
    /// What the next new class is named after.
    holder: String,
    /// Each variable's name in Scala, and its order among all declarations.
    variables: HashMap<VariableId, (String, usize)>,
    declared: usize,
    blocks: Vec<steps::Block>,
    comments: comments::Comments,
    /// The step being written.
    span: Span,
    statement: steps::Statement<'p>,
    /// The rows of each reader of `name=value` folders so far, and their first field that comes from one.
    foldered: Vec<(Type, usize)>,
    needs_ordering: bool,
    reads_text: bool,
    marks: IndexSet<Span>,
    sites: IndexSet<(&'static str, Span)>,
    shown: Vec<Type>,
    refusal: Option<Diagnostic>,
}

pub fn translate(program: &Program, sources: &Sources, purpose: Purpose, cores: Option<usize>) -> Result<Scala> {
    let mut writer = Writer::new(program, sources, purpose, cores);
    let file = program.name.rsplit('/').next().unwrap_or("");
    let title = file.strip_suffix(".rddsh").unwrap_or("script");
    // A class's name is also a file's.
    let main = format!("{}Job", names::capitalised(&title.replace(|c: char| !c.is_ascii(), " "), "Script"));
    let body = writer.object(&main, title);
    let helpers = if purpose == Purpose::ReviewAlone { Vec::new() } else { helpers::used_by(&body) };
    let support = helpers.first().map_or(String::new(), |_| format!("\n{}{}", marks::NOWHERE, helper_object(&helpers)));
    let imports = helpers::imports_for(&format!("{body}\n{support}")).join("\n");
    let (text, lines) =
        unmarked(&writer, &format!("{HEADER}{}.\n{imports}\n\n{body}\n{support}", crate::typeset::visible(file)));
    if purpose != Purpose::Run
        && let Some(line) = text.lines().position(|line| masked(line) != line)
    {
        let error = Diagnostic::error("the exported program would hold a secret, which is part of a URL in the script")
            .note(format!("it would be in this line: {}", masked(text.lines().nth(line).unwrap_or("").trim())));
        return Err(writer.refusal.unwrap_or(error.help("pass the URL in `args`")));
    }
    writer.refusal.map_or(Ok(Scala { text, main, lines, sites: writer.sites, shown: writer.shown }), Err)
}

fn helper_object(helpers: &[&str]) -> String {
    let about = "/** Where the JVM's ways differ from rddsh's, these keep the script's meaning. */";
    format!("{about}\nobject Rddsh {}\n", braces(&[helpers.join("\n\n")]))
}

/// All the helpers, so that one file serves any number of programs.
pub fn helpers_file() -> String {
    let object = helper_object(&helpers::all());
    format!("{HELPERS_HEADER}{}.\n{}\n\n{object}", env!("CARGO_PKG_VERSION"), helpers::imports_for(&object).join("\n"))
}

impl<'p> Writer<'p> {
    fn new(program: &'p Program, sources: &'p Sources, purpose: Purpose, cores: Option<usize>) -> Writer<'p> {
        Writer {
            program,
            sources,
            purpose,
            cores,
            names: names::Names::default(),
            classes: Vec::new(),
            holder: String::new(),
            variables: HashMap::new(),
            declared: 0,
            blocks: Vec::new(),
            comments: comments::Comments::default(),
            span: Span::default(),
            statement: steps::Statement::default(),
            foldered: Vec::new(),
            needs_ordering: false,
            reads_text: false,
            marks: IndexSet::new(),
            sites: IndexSet::new(),
            shown: Vec::new(),
            refusal: None,
        }
    }

    /// Writing goes on, and fails at the end.
    fn refuse(&mut self, error: Diagnostic) {
        self.refusal.get_or_insert(error.or_at(self.span, "in this statement"));
    }

    fn object(&mut self, name: &str, title: &str) -> String {
        self.names.class(name);
        let count = self.program.parts.len();
        let methods: Vec<String> = (1..=count)
            .map(|n| if count == 1 { "run".into() } else { self.names.class(&format!("part{n}")) })
            .collect();
        let parts = self.program.parts.iter().zip(&methods).enumerate();
        let parts: Vec<String> =
            parts.map(|(at, ((args, steps), method))| self.method(method, *args, steps, at + 1 == count)).collect();
        let implicits =
            [("Through", parts.iter().any(|part| part.contains(".through"))), ("valueOrdering", self.needs_ordering)];
        let imports: Vec<String> =
            implicits.iter().filter(|entry| entry.1).map(|entry| format!("import Rddsh.{}", entry.0)).collect();
        let mut members = Vec::from_iter(imports.first().map(|_| imports.join("\n")));
        members.extend(self.classes.iter().map(|class| class.declaration.clone()));
        members.push(self.main(&methods, &string(title)));
        format!("object {name} {}", braces(&[[members, parts].concat().join("\n\n")]))
    }

    fn method(&mut self, name: &str, args: VariableId, steps: &'p [Step], is_last: bool) -> String {
        let mut parameter = String::new();
        let lines = self.in_block(|writer| {
            parameter = writer.parameter(args);
            writer.steps(steps);
            if is_last && let Some(last) = steps.last() {
                writer.comments_before(last.span, usize::MAX);
            }
        });
        let shell = if self.purpose == Purpose::Run { ", shell: Shell" } else { "" };
        format!("def {name}(sc: SparkContext, {parameter}: Seq[String]{shell}): Unit = {}", braces(&lines))
    }

    /// The expression for the application's settings.
    fn conf(&self, title: &str) -> String {
        let mut conf = format!("new SparkConf().setAppName({title})");
        if let Some(count) = self.program.parallelism {
            conf += &format!("\n  .set(\"spark.default.parallelism\", \"{count}\")");
        } else if self.cores.is_some() {
            // It would override the number of partitions after each shuffle.
            conf += "\n  .remove(\"spark.default.parallelism\")";
        }
        if self.reads_text {
            // Hadoop's own reader of .zst needs a native library, which Spark does not bring.
            conf += "\n  .setIfMissing(\"spark.hadoop.io.compression.codecs\", \"io.airlift.compress.zstd.ZstdCodec\")";
        }
        conf
    }

    /// After `:reset`, the next part has a new application.
    fn main(&self, methods: &[String], title: &str) -> String {
        let conf = self.conf(title);
        let run = |method: &str| {
            format!("val sc = new SparkContext({conf})\ntry {method}(sc, args.toVector) finally sc.stop()")
        };
        let all = code::listed(&methods.iter().map(|method| format!("{method} _")).collect::<Vec<_>>());
        let body = match methods {
            _ if self.purpose == Purpose::Run => format!("Shell.run({conf}, args, {all})"),
            [only] => run(only),
            _ => format!("for (part <- Seq({all})) {{\n{}\n}}", indent(&run("part"))),
        };
        format!("def main(args: Array[String]): Unit = {}", braces(&[body]))
    }
}
