//! The one table of signatures. The checker, completion, `:help` and the reference page read it.

mod arithmetic;
mod dates;
mod general;
mod json;
#[cfg(test)]
mod kernel_tests;
mod lift;
mod lists;
mod maps;
mod numbers;
mod operator;
mod rdds;
mod scala;
mod shape;
mod statistics;
mod strings;
mod verbs;

use std::sync::LazyLock;

pub use arithmetic::{Arithmetic, Outcomes};
pub use operator::{Action, Fact, FileFormat, Join, Narrow, Operator, Source, Storage, Wide};
pub use shape::{Parameter, Shape, Variables};

use crate::data::{Column, Value};
use crate::diagnostic::Result;
use crate::eval::{Effect, Expr};

/// The most list items that a function on columns makes for a batch of several rows.
pub const MAX_BATCH_ITEMS: usize = 1 << 20;

pub struct Signature {
    pub name: &'static str,
    /// Other names for the same function.
    pub aliases: Vec<&'static str>,
    /// As it is shown, such as `String.take(n: Int): String`.
    pub text: &'static str,
    pub is_method: bool,
    /// A method's first parameter is its receiver, `self`.
    pub parameters: Vec<Parameter>,
    pub result: Shape,
    pub section: &'static str,
    /// Empty for another form of the function before it, and for what only rddsh calls.
    pub about: &'static str,
    /// Statements, and the source form of what the last one gives.
    pub example: (&'static str, &'static str),
    pub body: Body,
    /// The same function on whole columns. It may give up.
    pub kernel: Option<Kernel>,
    pub sweep: Option<Sweep>,
    /// It can take a range that is not written out as its first argument.
    pub takes_range: bool,
    /// It came after the first release, so a script's own `def` of this name goes before it.
    pub yields: bool,
}

pub type Kernel = fn(&[Column], usize) -> Option<Column>;

/// Calls the lambda that was given to a function.
pub type Apply<'a> = &'a mut dyn FnMut(&mut [Value]) -> Result<Value>;

#[derive(Clone, Copy)]
pub enum Body {
    /// It gets its arguments, which it may move out, and its call, for the types.
    Plain(fn(&mut [Value], &Expr) -> std::result::Result<Value, String>),
    /// Its last parameter is a lambda.
    Higher(fn(&mut [Value], Apply) -> Result<Value>),
    Effect(fn(&[Value], &Expr) -> Effect),
    Operator(Operator),
    /// The checker expands a call into calls of other functions.
    Recipe,
    /// The same, from this text in the language. It reads its parameters by name.
    Written(&'static str),
}

/// How the column evaluator runs a function's lambda over the items of lists or options.
#[derive(Clone, Copy)]
pub enum Sweep {
    Map,
    FlatMap,
    Filter,
    Count,
    Exists,
    Forall,
    OrElse,
}

/// A body, and its columnar form if it has one.
struct Code(Body, Option<Kernel>);

impl Code {
    fn with_kernel(self, kernel: Kernel) -> Code {
        Code(self.0, Some(kernel))
    }
}

fn plain(function: fn(&mut [Value], &Expr) -> std::result::Result<Value, String>) -> Code {
    Code(Body::Plain(function), None)
}

fn higher(function: fn(&mut [Value], Apply) -> Result<Value>) -> Code {
    Code(Body::Higher(function), None)
}

fn written(text: &'static str) -> Code {
    Code(Body::Written(text), None)
}

fn effect(function: fn(&[Value], &Expr) -> Effect) -> Code {
    Code(Body::Effect(function), None)
}

#[derive(Default)]
struct Table {
    signatures: Vec<Signature>,
    section: &'static str,
    yields: bool,
}

impl Table {
    fn add(&mut self, text: &'static str, Code(body, kernel): Code) -> &mut Table {
        let shape::Parsed { mut names, is_method, parameters, result } = shape::parse(text);
        let (name, section) = (names.remove(0), self.section);
        self.signatures.push(Signature {
            name,
            aliases: names,
            text,
            is_method,
            parameters,
            result,
            section,
            about: "",
            example: ("", ""),
            body,
            kernel,
            sweep: None,
            takes_range: false,
            yields: self.yields,
        });
        self
    }

    /// Adds functions that the first release did not have.
    fn later(&mut self, add: fn(&mut Table)) {
        self.yields = true;
        add(self);
        self.yields = false;
    }

    fn last(&mut self) -> &mut Signature {
        self.signatures.last_mut().expect("a signature was just added")
    }

    fn doc(&mut self, about: &'static str, example: &'static str, gives: &'static str) -> &mut Table {
        (self.last().about, self.last().example) = (about, (example, gives));
        self
    }

    fn sweep(&mut self, sweep: Sweep) -> &mut Table {
        self.last().sweep = Some(sweep);
        self
    }

    fn takes_range(&mut self) -> &mut Table {
        self.last().takes_range = true;
        self
    }
}

/// Functions on numbers can also be written `abs(x)`.
pub const NUMBERS: &str = "Numbers";

/// What the checker calls for syntax, and users do not.
pub const INTERNAL: &str = "";

static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let mut table = Table::default();
    // An option's own methods come before those of what it holds, and Int forms before Double ones.
    rdds::add(&mut table);
    table.later(verbs::add);
    maps::add_options(&mut table);
    numbers::add(&mut table);
    table.later(scala::add_chars);
    for add in [strings::add, maps::add, lists::add, dates::add, general::add] {
        add(&mut table);
    }
    table.later(scala::add);
    table.signatures
});

pub fn all() -> &'static [Signature] {
    &SIGNATURES
}

/// Every form of the function `name`, in the order in which they are tried.
pub fn named(name: &str) -> impl Iterator<Item = &'static Signature> + use<> {
    static BY_NAME: LazyLock<foldhash::HashMap<&str, Vec<&Signature>>> = LazyLock::new(|| {
        let mut by_name = foldhash::HashMap::<_, Vec<_>>::default();
        for signature in all() {
            signature.names().for_each(|name| by_name.entry(name).or_default().push(signature));
        }
        by_name
    });
    BY_NAME.get(name).into_iter().flatten().copied()
}

impl Signature {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// The operator's name in lineage and jobs.
    pub fn spark_name(&self) -> &'static str {
        match self.name {
            "++" => "union",
            "sort in groups" => "repartitionAndSortWithinPartitions",
            "collect filter" | "collect map" => "collect",
            "slide window" => "mapPartitions",
            name => name,
        }
    }

    /// Whether it can be called as `name(…)`.
    pub fn is_function(&self) -> bool {
        !self.is_method || self.section == NUMBERS
    }

    /// Whether Spark has it as a method of a SparkContext, or it reads files as those do.
    pub fn is_on_context(&self) -> bool {
        let is_of_rdds =
            matches!(self.body, Body::Operator(_)) && !self.name.ends_with("Partitioner") && self.name != "rdd";
        !self.is_method && (is_of_rdds || ["broadcast", "defaultMinPartitions"].contains(&self.name))
    }

    /// Whether users call it by a word, not by a symbol or by syntax.
    pub fn is_word(&self) -> bool {
        self.section != INTERNAL && self.name.starts_with(char::is_alphabetic)
    }
}
