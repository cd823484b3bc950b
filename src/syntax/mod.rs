//! Text to a spanned tree, with nom. `grammar/rddsh.ebnf` states the grammar. Types are unknown here.

pub mod ast;
mod diagnostic;
mod holes;
pub mod lexer;
mod parser;
mod script;
mod source;
mod tokens;

pub use diagnostic::{Diagnostic, Result, Severity, nearest};
pub use script::{is_unfinished, parse, parse_continuation};
pub use source::{SourceId, Sources, Span};
pub use tokens::{KEYWORDS, NO_MUTATION};

/// How deep brackets, lambdas and blocks may nest. A chain of calls or operators is not nesting.
pub const MAX_NESTING: usize = 100;
