//! Operators between two values.

use super::links::Links;
use super::{Checker, expect, hints, required, tuple};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::syntax::ast::{self, Link, LinkKind, Operator};

/// Whether `value + "text"` is text. For a collection, it would more likely be meant to add an item.
fn joins_text(left: &Type) -> bool {
    left.is_number() || matches!(left, Type::Bool | Type::Tuple(_) | Type::Record(..))
}

/// Whether a Char among the operands stands for its code: it does in arithmetic, and not beside a String.
fn counts_chars(operator: Operator, operands: &[Expr]) -> bool {
    let has_number = operands.iter().any(|side| side.ty.is_number());
    let is_char = |side: &Expr| *side.ty.required() == Type::Char;
    match operator {
        Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => has_number,
        Operator::Equal | Operator::NotEqual => has_number,
        Operator::Add
        | Operator::Subtract
        | Operator::Multiply
        | Operator::Divide
        | Operator::Remainder
        | Operator::BitAnd
        | Operator::BitOr
        | Operator::BitXor
        | Operator::ShiftLeft
        | Operator::ShiftRight
        | Operator::ShiftInZeros => has_number || operands.iter().all(is_char),
        _ => false,
    }
}

impl Checker<'_> {
    pub(super) fn code_of_char(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        if *value.ty.required() == Type::Char { self.builtin("toInt", vec![value], span) } else { Ok(value) }
    }

    pub(super) fn binary(
        &mut self,
        left: Expr,
        operator: Operator,
        right: &ast::Expr,
        link: Span,
        links: &mut Links,
    ) -> Result<Expr> {
        let mut span =
            if left.span.source == link.source && !operator.groups_right() { left.span.to(link) } else { link };
        let mut operands = vec![left, self.expr(right)?];
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            operands = operands.into_iter().map(|side| self.comparable(side)).collect::<Result<_>>()?;
            if operands.iter().any(|side| self.is_any(side)) && operands[0].ty.join(&operands[1].ty).is_none() {
                return Ok(
                    self.after(operands, Expr::constant((operator == Operator::NotEqual).into(), Type::Bool, span))
                );
            }
        }
        if counts_chars(operator, &operands) {
            operands = operands.into_iter().map(|side| self.code_of_char(side)).collect::<Result<_>>()?;
        }
        match operator {
            Operator::Arrow => return Ok(tuple(operands, span)),
            Operator::And | Operator::Or => {
                if let Some(wrong) = operands.iter().find(|side| !side.ty.fits(&Type::Bool)) {
                    return expect(wrong.clone(), &Type::Bool, &format!("each side of {}", operator.symbol()));
                }
                let (right, left) = (operands.remove(1), operands.remove(0));
                return self.logic(operator == Operator::Or, left, right, span);
            }
            // Here an Option stands for its value, as a cell does.
            Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => {
                let as_cell = |side: Expr| {
                    if let Type::Option(_) = side.ty {
                        let cell = side.ty.cell();
                        side.converted(&cell)
                    } else {
                        side
                    }
                };
                operands = operands.into_iter().map(as_cell).collect();
            }
            Operator::By => {
                return Err(Diagnostic::error("`by` only follows a range").at(link, "here").help("write 1 to 10 by 2"));
            }
            Operator::To | Operator::Until => {
                if let Some(Link { kind: LinkKind::Binary(Operator::By, step), span: by }) = links.first() {
                    operands.push(self.expr(step)?);
                    span = span.to(*by);
                    *links = &links[1..];
                }
            }
            Operator::Add if operands[0].ty.is_text() || operands[1].ty.is_text() && joins_text(&operands[0].ty) => {
                // An empty cell would otherwise slip into the text unseen.
                let is_cell = |side: &Expr| matches!(side.ty, Type::Cell(_)) && *side.ty.required() != Type::Nothing;
                let text = |side: Expr| self.as_text(if is_cell(&side) { required(side) } else { side });
                operands = operands.into_iter().map(text).collect::<Result<_>>()?;
            }
            _ => {}
        }
        let sides: Vec<(Type, Span)> = operands.iter().map(|side| (side.ty.clone(), side.span)).collect();
        if !self.accepts(operator.symbol(), &operands) {
            return Err(hints::bad_operands(operator, &sides));
        }
        self.builtin(operator.symbol(), operands, span)
    }
}
