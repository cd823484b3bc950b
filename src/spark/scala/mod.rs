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
mod statement;
mod steps;
mod types;

use std::collections::HashMap;

use indexmap::IndexSet;

use super::program::{Program, Step, VariableId};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Sources, Span, masked};
use code::{braces, indent, string};
pub use marks::Announcement;
pub use statement::{Declared, translate_statement};

/// How every program starts.
pub const HEADER: &str = "// Exported by rddsh from ";
pub const HELPERS_HEADER: &str = "// Helpers for the programs exported by rddsh ";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For people to read and submit. It prints its values.
    Review,
    /// The same without its helpers, which are in [`helpers_file`].
    ReviewAlone,
    /// For `--spark`: one expression, which reports to rddsh through `Shell.scala`.
    Run,
}

pub struct Scala {
    pub text: String,
    /// The object that has `main`.
    pub main: String,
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
    announcements: Vec<marks::Announcement>,
    inputs: Vec<statement::Input>,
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
    let support = helpers.first().map_or(String::new(), |_| format!("\n{}", helper_object(&helpers)));
    let imports = helpers::imports_for(&format!("{body}\n{support}")).join("\n");
    let text = format!("{HEADER}{}.\n{imports}\n\n{body}\n{support}", comments::as_comment(file));
    if let Some(line) = text.lines().position(|line| masked(line) != line) {
        let error = Diagnostic::error("the exported program would hold a secret, which is part of a URL in the script")
            .note(format!("it would be in this line: {}", masked(text.lines().nth(line).unwrap_or("").trim())));
        return Err(writer.refusal.unwrap_or(error.help("pass the URL in `args`")));
    }
    writer.refusal.map_or(Ok(Scala { text, main }), Err)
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
            announcements: Vec::new(),
            inputs: Vec::new(),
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
        let imports = self.implicit_imports(&parts.join("\n"));
        let mut members = Vec::from_iter(imports.first().map(|_| imports.join("\n")));
        members.extend(self.classes.iter().map(|class| class.declaration.clone()));
        members.push(self.main(&methods, &string(title)));
        format!("object {name} {}", braces(&[[members, parts].concat().join("\n\n")]))
    }

    /// Those that `code` needs of the helpers' implicits.
    fn implicit_imports(&self, code: &str) -> Vec<String> {
        let names =
            helpers::extensions_in(code).into_iter().chain(self.needs_ordering.then_some("Orderings.valueOrdering"));
        names.map(|name| format!("import Rddsh.{name}")).collect()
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
        format!("def {name}(sc: SparkContext, {parameter}: Seq[String]): Unit = {}", braces(&lines))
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
            [only] => run(only),
            _ => format!("for (part <- Seq({all})) {{\n{}\n}}", indent(&run("part"))),
        };
        format!("def main(args: Array[String]): Unit = {}", braces(&[body]))
    }
}
