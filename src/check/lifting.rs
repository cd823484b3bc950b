//! In the functions of table verbs, what is computed from a None is None, as in SQL.

use super::Checker;
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::eval::{Expr, Op};
use crate::library;

/// Whether it turns an option into a value, which fails for None.
fn unwraps(expr: &Expr) -> bool {
    matches!(expr.op, Op::Convert { .. }) && expr.args[0].ty.is_optional() && !expr.ty.is_optional()
}

fn is_defined(option: Expr) -> Expr {
    let (signature, span) = (library::named("isDefined").next().expect("it is in the table"), option.span);
    Expr::new(Op::Call(signature), vec![option], Type::Bool, span)
}

impl Checker<'_> {
    /// A call or an `if` that runs only if none of the options that it unwraps is None.
    pub(super) fn lifted(&mut self, mut expr: Expr) -> Expr {
        if !self.lifts_none {
            return expr;
        }
        if matches!(expr.op, Op::Call(signature) if signature.name == "get") && expr.args.len() == 1 {
            return expr.args.remove(0);
        }
        let (mut steps, mut tests) = (Vec::new(), Vec::new());
        for arg in expr.args.iter_mut().filter(|arg| unwraps(arg)) {
            let option = &mut arg.args[0];
            if option.place().is_none() {
                let slot = self.new_slot();
                let local = Expr::local(slot, option.ty.clone(), option.span);
                steps.push((slot, std::mem::replace(option, local)));
            }
            tests.push(is_defined(option.clone()));
        }
        let span = expr.span;
        let both =
            |a, b| Expr::new(Op::If, vec![a, b, Expr::constant(false.into(), Type::Bool, span)], Type::Bool, span);
        let Some(all_defined) = tests.into_iter().reduce(both) else { return expr };
        let ty = expr.ty.clone().optional();
        let none = Expr::constant(Value::None, ty.clone(), span);
        Expr::block(steps, Expr::new(Op::If, vec![all_defined, expr.converted(&ty), none], ty, span))
    }

    /// The option that `expr` would unwrap, if Nones are lifted; else `expr`.
    pub(super) fn without_unwrapping(&self, mut expr: Expr) -> Expr {
        if self.lifts_none && unwraps(&expr) {
            let ty = expr.ty.clone().optional();
            return expr.args.remove(0).converted(&ty);
        }
        expr
    }

    /// A test that gives None has not been passed.
    pub(super) fn or_false(&mut self, test: Expr) -> Result<Expr> {
        if !test.ty.is_optional() {
            return Ok(test);
        }
        let span = test.span;
        self.builtin("getOrElse", vec![test, Expr::constant(false.into(), Type::Bool, span)], span)
    }
}
