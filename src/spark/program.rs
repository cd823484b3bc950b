//! A whole script, checked, with each name resolved to a variable that has one type.

use std::rc::Rc;

use crate::check::Notes;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::Expr;
use crate::formats::{csv, json};

pub type VariableId = usize;

#[derive(Default)]
pub struct Program {
    /// The script's file.
    pub name: String,
    pub variables: Vec<Variable>,
    /// `spark.default.parallelism`, if the script sets it.
    pub parallelism: Option<usize>,
    /// What lies between `:reset`s: the variable for `args`, and the steps.
    pub parts: Vec<(VariableId, Vec<Step>)>,
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Where it is first bound.
    pub span: Span,
    pub is_read: bool,
    pub is_reassigned: bool,
}

pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

pub enum StepKind {
    /// An expression that gives nothing.
    Do(Checked),
    /// The variable is `it`.
    Show(VariableId, Checked),
    Let(Target, Checked),
    Assign(VariableId, Checked),
    /// For a lambda: the first variable keeps the value that the second has now.
    Keep(VariableId, VariableId),
    /// Where the function with this body was written. Its types are known only where it is used.
    Define(Span),
    For(Target, Checked, Vec<Step>),
    While(Checked, Vec<Step>),
    If(Checked, Vec<Step>, Vec<Step>),
    Submit(Checked),
    /// Any other command, which only rddsh can run.
    Skipped,
    Quit,
}

pub enum Target {
    Variable(VariableId),
    Ignored,
    Parts(Type, Vec<Target>),
}

#[derive(Clone)]
pub struct Checked {
    pub expr: Expr,
    pub notes: Notes,
    pub readings: Vec<Rc<Reading>>,
}

/// What was found out about the files of one call of `csv`, `json`, `parquet` or `delta`.
pub struct Reading {
    pub span: Span,
    pub row: Type,
    pub reader: Reader,
    pub skips_bad_rows: bool,
    pub folders: Option<Folders>,
    pub path: String,
    /// What a sample showed, and left in doubt.
    pub inferred: Option<String>,
    pub doubts: Vec<Diagnostic>,
}

/// The `name=value` folders that a reader's files lie in.
pub struct Folders {
    pub depth: usize,
    /// The fields from this one on come from them.
    pub first_field: usize,
    /// The field that each of them gives. An earlier one has the name of a column in the files.
    pub places: Vec<usize>,
}

pub enum Reader {
    Csv(csv::Description),
    /// The shape is absent if the files were not sampled.
    Json {
        shape: Option<json::Shape>,
        has_lines: bool,
    },
    Parquet,
    /// Only `types` has said what its columns are.
    DeclaredParquet,
    Delta,
}

impl Target {
    pub fn variables(&self) -> Vec<VariableId> {
        match self {
            Target::Variable(id) => vec![*id],
            Target::Ignored => Vec::new(),
            Target::Parts(_, parts) => parts.iter().flat_map(Target::variables).collect(),
        }
    }
}
