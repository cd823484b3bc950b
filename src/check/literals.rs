//! Literals. A number that is written beside a Decimal is one too, so that `price * 0.1` is exact.

use super::arg::{Arg, Given};
use super::{Checker, tuple};
use crate::data::{Decimal, Digits, Type, Value};
use crate::diagnostic::{Result, Span};
use crate::eval::{Expr, Op};
use crate::library::{Operation, Shape, Signature, Variables};
use crate::syntax::ast::Literal;

pub(super) fn literal(literal: &Literal, span: Span) -> Expr {
    match literal {
        Literal::Int(n) => Expr::literal(Value::Int(*n), Some((*n).into()), Type::Int, span),
        Literal::Long(n) => Expr::literal(Value::Int(*n), Some((*n).into()), Type::Long, span),
        Literal::Float(x) => Expr::constant(f64::from(*x).into(), Type::Float, span),
        Literal::Double(x, text) => Expr::literal(Value::Double(*x), Decimal::parse(text), Type::Double, span),
        Literal::Bool(flag) => Expr::constant(Value::Bool(*flag), Type::Bool, span),
        Literal::Str(text) => Expr::constant(text.as_str().into(), Type::Str, span),
        Literal::Char(text) => Expr::constant(text.as_str().into(), Type::Char, span),
        Literal::None => Expr::constant(Value::None, Type::Nothing.option(), span),
    }
}

fn is_decimal(ty: &Type) -> bool {
    matches!(ty.required(), Type::Decimal(_))
}

/// Whether it is a literal, or only adds, multiplies or chooses between some.
fn is_written_out(expr: &Expr) -> bool {
    let expr = expr.unconverted();
    match &expr.op {
        Op::Const(constant) => constant.written.is_some(),
        Op::If => expr.args[1..].iter().all(is_written_out),
        Op::Call(function) => {
            matches!(function.operation(), Some(Operation::Add | Operation::Subtract | Operation::Multiply))
                && expr.args.iter().all(is_written_out)
        }
        _ => false,
    }
}

impl Checker<'_> {
    /// `expr` with its literals as Decimals wherever `other` has one.
    pub(super) fn beside(&mut self, expr: Expr, other: &Type) -> Result<Expr> {
        match (&expr.op, &expr.ty) {
            _ if is_decimal(other) && !is_decimal(&expr.ty) && is_written_out(&expr) => self.exact(expr.unconverted()),
            (Op::Tuple, Type::Tuple(_)) if other.required().fields().len() == expr.args.len() => {
                let parts =
                    expr.args.into_iter().zip(other.required().fields()).map(|(part, ty)| self.beside(part, ty));
                Ok(tuple(parts.collect::<Result<_>>()?, expr.span))
            }
            _ => Ok(expr),
        }
    }

    fn exact(&mut self, expr: &Expr) -> Result<Expr> {
        let mut exact = |part: &Expr| self.exact(part.unconverted());
        match &expr.op {
            Op::Const(constant) if let Some(number) = constant.written => {
                Ok(Expr::constant(number.into(), Type::Decimal(Digits::of(number)), expr.span))
            }
            Op::Call(function) => {
                let operands = expr.args.iter().map(exact).collect::<Result<_>>()?;
                self.builtin(function.name, operands, expr.span)
            }
            _ => {
                let (then, otherwise) = (exact(&expr.args[1])?, exact(&expr.args[2])?);
                self.choice(expr.args[0].clone(), then, otherwise, expr.span)
            }
        }
    }

    /// Does the same for each argument that must have the type of another, or of its items.
    pub(super) fn match_literals(&mut self, forms: &[&Signature], args: &mut [Arg]) -> Result<()> {
        let value_of = |arg: &Arg| if let Given::Value(value) = &arg.given { Some(value.ty.clone()) } else { None };
        let types: Vec<Option<Type>> = args.iter().map(value_of).collect();
        let Some(with_decimals) = types.iter().flatten().find(|ty| ty.contains(&is_decimal)) else { return Ok(()) };
        let takes_them = |form: &&&Signature| {
            form.parameters.len() >= types.len() || form.parameters.last().is_some_and(|last| last.repeats)
        };
        for form in forms.iter().filter(takes_them) {
            let shape_at = |at: usize| match &form.parameters[at.min(form.parameters.len() - 1)].shape {
                Shape::Function(inputs, result) if inputs.is_empty() => &**result,
                shape => shape,
            };
            let mut variables = Variables::default();
            for (at, ty) in types.iter().enumerate() {
                if let Some(ty) = ty.as_ref().filter(|ty| ty.contains(&is_decimal)) {
                    variables.bind(shape_at(at), ty);
                }
            }
            for (at, arg) in args.iter_mut().enumerate().filter(|(_, arg)| arg.name.is_none()) {
                let Given::Value(value) = &mut arg.given else { continue };
                let other = match shape_at(at) {
                    Shape::Decimal => with_decimals.clone(),
                    shape => variables.resolve(shape, &Type::Nothing),
                };
                if other.contains(&is_decimal) {
                    *value = self.beside(value.clone(), &other)?;
                }
            }
        }
        Ok(())
    }
}
