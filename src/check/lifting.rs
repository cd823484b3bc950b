//! In the functions of table verbs, what is computed from a None is None, as in SQL.

use super::Checker;
use super::unknowns::decided_by;
use crate::data::{Type, Value};
use crate::eval::{Expr, Op};
use crate::library::{self, Tag};

fn is_defined(option: Expr) -> Expr {
    let asks = |form: &&library::Signature| form.takes_receiver(&option.ty);
    let (signature, span) = (library::named("isDefined").find(asks).expect("it may be None"), option.span);
    Expr::new(Op::Call(signature), vec![option], Type::Bool, span)
}

impl Checker<'_> {
    /// In a verb, [`Checker::guarded`]. There `get` hands a None on too.
    pub(super) fn lifted(&mut self, mut expr: Expr) -> Expr {
        if !self.lifts_none {
            return expr;
        }
        if expr.calls(Tag::Get) {
            let cell = expr.ty.cell();
            return expr.args.remove(0).converted(&cell);
        }
        self.guarded(expr)
    }

    /// A step that runs only if none of the arguments that it unwraps is None, and else gives None.
    pub(super) fn guarded(&mut self, mut expr: Expr) -> Expr {
        let (mut steps, mut tests) = (Vec::new(), Vec::new());
        for arg in expr.args.iter_mut().filter(|arg| arg.unwraps()) {
            let mut option = arg.args.remove(0);
            if option.ty.element().is_optional() {
                let flat = option.ty.cell();
                option = option.converted(&flat);
            }
            if option.place().is_none() {
                let slot = self.new_slot();
                let local = Expr::local(slot, option.ty.clone(), option.span);
                steps.push((slot, std::mem::replace(&mut option, local)));
            }
            tests.push(is_defined(option.clone()));
            arg.args.push(option);
        }
        let span = expr.span;
        let Some(all_defined) = tests.into_iter().reduce(|a, b| decided_by(false, a, b, span)) else { return expr };
        let ty = expr.ty.clone().optional();
        let none = Expr::constant(Value::None, ty.clone(), span);
        Expr::block(steps, Expr::new(Op::If, vec![all_defined, expr.converted(&ty), none], ty, span))
    }

    /// The option that `expr` would unwrap, if Nones are lifted; else `expr`.
    pub(super) fn without_unwrapping(&self, mut expr: Expr) -> Expr {
        if self.lifts_none && expr.unwraps() {
            let ty = expr.ty.clone().optional();
            return expr.args.remove(0).converted(&ty);
        }
        expr
    }
}
