//! A typed [`Expr`] and its evaluators. An RDD is only a number here.
//!
//! The evaluator on rows defines what an expression means. The one on columns and those of folds
//! are fast, and give way to it whenever anything is unusual.

mod choice;
mod columns;
mod conjuncts;
mod fold;
mod function;
mod generators;
mod host;
mod lookups;
pub mod need;
mod rows;
mod tree;

pub use crate::library::Effect;
pub use conjuncts::{Test, tests_of_fields_from};
pub use fold::{Fold, Start, States};
pub use function::Function;
pub use generators::Generators;
pub use host::{Argument, Host, OperatorCall, Pure, sleep};
pub use rows::{NONE_HELP, Rows};
pub use tree::{Expr, Op, Slot};

use crate::data::Value;
use crate::diagnostic::Result;
use columns::on_columns;

/// Evaluates a statement's expression on the driver. A range is left as it is, however long.
pub fn evaluate(expr: &Expr, host: &mut dyn Host) -> Result<Value> {
    Rows::new(0, host).eval_lazily(expr)
}

/// The value of an expression that needs no job and no lambda. Checking wants it for files' paths.
pub fn cheap_value(expr: &Expr) -> Option<Value> {
    let is_cheap = !expr.has_effects() && !expr.any(&|part| matches!(part.op, Op::Lambda(_)));
    is_cheap.then(|| evaluate(expr, &mut Pure(None)).ok()).flatten()
}
