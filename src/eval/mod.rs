//! A typed [`Expr`] and its evaluators. An RDD is only a number here.
//!
//! The evaluator on rows defines what an expression means. The one on columns and those of folds
//! are fast, and give way to it whenever anything is unusual.

mod choice;
mod columns;
mod conjuncts;
mod fold;
mod frames;
mod function;
mod generators;
mod host;
mod last_uses;
mod lookups;
pub mod need;
mod rows;
mod tree;

pub use crate::library::Effect;
pub use conjuncts::{Test, tests_of_fields_from};
pub use fold::{Fold, Start, States};
pub use frames::{Distance, Frame, Frames, Places, Reach};
pub use function::Function;
pub use generators::Generators;
pub use host::{Argument, Host, OperatorCall, Pure, sleep};
pub use rows::{NONE_HELP, Rows};
pub use tree::{Expr, Op, Slot};

use crate::data::Value;
use crate::diagnostic::Result;
use columns::on_columns;
use last_uses::mark_last_uses;

/// Evaluates a statement's expression on the driver. A range is left as it is, however long.
pub fn evaluate(expr: &Expr, host: &mut dyn Host) -> Result<Value> {
    let mut expr = expr.clone();
    mark_last_uses(&mut expr);
    Rows::new(0, host).eval_lazily(&expr)
}

/// The same for an `expr` that holds the list or map `old`, which nobody else needs any more.
/// It can then be changed in place.
pub fn evaluate_using_up(mut expr: Expr, old: Value, host: &mut dyn Host) -> Result<Value> {
    let mut slot = 0;
    expr.rewrite(&mut |part| slot = part.slots_mut().iter().fold(slot, |free, used| free.max(used + 1)));
    expr.rewrite(&mut |part| {
        if part.as_constant().is_some_and(|value| value.shares_items_with(&old)) {
            part.op = Op::Local(slot, tree::Use::Copy);
        }
    });
    mark_last_uses(&mut expr);
    let mut rows = Rows::new(0, host);
    rows.set(slot, old);
    rows.eval_lazily(&expr)
}

/// The value of an expression that needs no job and no lambda. Checking wants it for files' paths.
pub fn cheap_value(expr: &Expr) -> Option<Value> {
    let is_cheap = !expr.has_effects() && !expr.any(&|part| matches!(part.op, Op::Lambda(_)));
    is_cheap.then(|| evaluate(expr, &mut Pure(None)).ok()).flatten()
}
