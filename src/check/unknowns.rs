//! SQL's three values. A test that meets a None is unknown, and a filter keeps only what is known to pass.

use super::Checker;
use crate::data::Type;
use crate::diagnostic::{Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library::{Operation, Outcomes, Sweep};

fn flag(value: bool, span: Span) -> Expr {
    Expr::constant(value.into(), Type::Bool, span)
}

/// `first || second` if `decisive` is true, and else `first && second`. Neither may be None.
pub(super) fn decided_by(decisive: bool, first: Expr, second: Expr, span: Span) -> Expr {
    let decided = flag(decisive, span);
    let args = if decisive { vec![first, decided, second] } else { vec![first, second, decided] };
    Expr::new(Op::If, args, Type::Bool, span)
}

/// `if (c) true else b` must not pass for `c || b`, which may be known when `c` is not.
pub(super) fn as_side_of_if(side: Expr) -> Expr {
    if side.ty != Type::Bool || side.as_constant().is_none() {
        return side;
    }
    let span = side.span;
    Expr::new(Op::Convert { changes_values: false }, vec![side], Type::Bool, span)
}

/// If it is an `&&` or an `||` of plain Booleans: the value that decides it.
fn decisive_value(expr: &Expr) -> Option<bool> {
    let (Op::If, Type::Bool, [_, then, otherwise]) = (&expr.op, &expr.ty, &expr.args[..]) else { return None };
    let is = |side: &Expr, value: bool| side.as_constant() == Some(&value.into());
    if is(otherwise, false) { Some(false) } else { is(then, true).then_some(true) }
}

/// The same value as one that may be None, with no unwrapping that would fail for that.
fn as_optional(mut expr: Expr) -> Expr {
    let ty = expr.ty.clone().optional();
    if expr.unwraps() { expr.args.remove(0).converted(&ty) } else { expr.converted(&ty) }
}

impl Checker<'_> {
    /// `||` if `decisive` is true, and else `&&`.
    pub(super) fn logic(&mut self, decisive: bool, first: Expr, second: Expr, span: Span) -> Result<Expr> {
        if !first.ty.is_optional() && !second.ty.is_optional() {
            return Ok(decided_by(decisive, first.converted(&Type::Bool), second.converted(&Type::Bool), span));
        }
        let sides = [first, second].map(|side| side.converted(&Type::Bool.optional()));
        self.builtin(if decisive { "or unknown" } else { "and unknown" }, sides.into(), span)
    }

    /// Whether `test` is known to be `wanted`.
    pub(super) fn known_to_be(&mut self, test: Expr, wanted: bool) -> Result<Expr> {
        let mut test = self.unwrapping_last(test)?;
        if test.unwraps() {
            test = test.args.remove(0);
        }
        self.settled(test, wanted)
    }

    /// Takes `test` apart as far as it can, so that a reader still finds the tests that `&&` joins.
    fn settled(&mut self, mut test: Expr, wanted: bool) -> Result<Expr> {
        let span = test.span;
        match test.op.clone() {
            _ if !test.ty.is_optional() => {}
            Op::Const(constant) => return Ok(flag(constant.value == wanted.into(), span)),
            Op::Convert { .. } => return self.settled(test.args.remove(0), wanted),
            Op::Block(_) | Op::If => {
                let first_result = if let Op::If = test.op { 1 } else { test.args.len() - 1 };
                for result in test.args.split_off(first_result) {
                    test.args.push(self.settled(result, wanted)?.converted(&Type::Bool));
                }
                return Ok(Expr { ty: Type::Bool, ..test });
            }
            Op::Call(function) if let Some(Sweep::DecidedBy(decisive)) = function.sweep() => {
                let second = self.settled(test.args.remove(1).args.remove(0), wanted)?;
                let first = self.settled(test.args.remove(0), wanted)?;
                return Ok(decided_by(decisive == wanted, first, second, span));
            }
            _ => {
                test =
                    self.builtin("getOrElse", vec![test.converted(&Type::Bool.optional()), flag(!wanted, span)], span)?
            }
        }
        if wanted { Ok(test) } else { self.builtin("!", vec![test], span) }
    }

    /// The same expression, in which a None is handed on from step to step. Only its last step may fail for one.
    fn unwrapping_last(&mut self, mut expr: Expr) -> Result<Expr> {
        let (ty, span) = (expr.ty.clone(), expr.span);
        // An effect is never passed over.
        if matches!(expr.op, Op::Lambda(_)) || ty == Type::Unit || !expr.any(&Expr::unwraps) {
            return Ok(expr);
        }
        if let Op::Block(slots) = expr.op.clone() {
            return self.block_unwrapping_last(&slots, expr);
        }
        let decisive = decisive_value(&expr);
        expr.args =
            std::mem::take(&mut expr.args).into_iter().map(|arg| self.unwrapping_last(arg)).collect::<Result<_>>()?;
        let meets_none = expr.args.iter().any(Expr::unwraps);
        let handed_on = match expr.op {
            Op::Call(function) if let Some(Sweep::DecidedBy(_)) = function.sweep() => {
                let second = self.unwrapping_last(expr.args[1].args.remove(0))?;
                expr.args[1].args.push(second);
                expr
            }
            _ if !meets_none => expr,
            Op::Convert { .. } => expr.args.remove(0).args.remove(0),
            Op::If if let Some(decisive) = decisive => {
                let second = as_optional(expr.args.remove(if decisive { 2 } else { 1 }));
                self.logic(decisive, as_optional(expr.args.remove(0)), second, span)?
            }
            Op::If => {
                let sides = expr.args.split_off(1).into_iter().map(as_optional);
                expr.args.extend(sides);
                self.guarded(Expr { ty: ty.clone().optional(), ..expr })
            }
            // These two see a None as a value.
            Op::Call(function)
                if let Some(Operation::Compare(Outcomes::EQUAL | Outcomes::NOT_EQUAL)) = function.operation() =>
            {
                Expr { args: expr.args.into_iter().map(as_optional).collect(), ..expr }
            }
            _ => self.guarded(expr),
        };
        Ok(handed_on.converted(&ty))
    }

    fn block_unwrapping_last(&mut self, slots: &[Slot], block: Expr) -> Result<Expr> {
        let (mut steps, mut may_be_none) = (Vec::new(), Vec::<Slot>::new());
        let mut values = block.args.into_iter();
        let mut next = |checker: &mut Self, may_be_none: &[Slot]| {
            let mut value = values.next().expect("a block has a value for each slot, and a result");
            value.rewrite(&mut |part| match part.op {
                Op::Local(slot, _) if may_be_none.contains(&slot) => {
                    *part = Expr::local(slot, part.ty.clone().optional(), part.span).converted(&part.ty);
                }
                _ => {}
            });
            // A pattern needs something to take apart.
            let is_of_a_pattern =
                !value.ty.fields().is_empty() || matches!(value.op, Op::Field(_)) && value.args[0].unwraps();
            if is_of_a_pattern { Ok(value) } else { checker.unwrapping_last(value) }
        };
        for slot in slots {
            let mut value = next(self, &may_be_none)?;
            if value.unwraps() && value.ty.fields().is_empty() {
                value = as_optional(value);
                may_be_none.push(*slot);
            }
            steps.push((*slot, value));
        }
        let result = next(self, &may_be_none)?;
        Ok(Expr::block(steps, if result.unwraps() { as_optional(result) } else { result }).converted(&block.ty))
    }
}
