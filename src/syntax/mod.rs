//! Text to a spanned tree, with nom. `grammar/rddsh.ebnf` states the grammar. Types are unknown here.

pub mod ast;
pub mod build;
mod foreign_tokens;
mod holes;
pub mod lexer;
pub mod names;
mod parser;
mod python;
mod script;
mod sql;
pub mod talk;
mod tokens;
mod transcript;
mod unsupported;

pub use foreign_tokens::{NO_MUTABLE_COLLECTIONS, NO_MUTATION};
pub use script::{is_unfinished, main_of, parse, parse_continuation, parse_each, parse_script, without_output};
pub use tokens::{KEYWORDS, SOFT_KEYWORDS};

/// How deep brackets, lambdas and blocks may nest. A chain of calls or operators is not nesting.
pub const MAX_NESTING: usize = 100;
