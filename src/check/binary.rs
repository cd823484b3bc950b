//! Operators between two values.

use super::links::Links;
use super::{Checker, expect, hints, required, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::syntax::ast::{self, ExprKind, Link, LinkKind, Literal, Name, Operator};
use crate::syntax::build;

/// Whether `value + "text"` is text. For a collection, it would more likely be meant to add an item.
fn joins_text(left: &Type) -> bool {
    left.is_number() || matches!(left, Type::Bool | Type::Tuple(_) | Type::Record(..))
}

impl Checker<'_> {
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
        let is_null = matches!(&right.kind, ExprKind::Name(name) if name == "null")
            && matches!(operator, Operator::Equal | Operator::NotEqual)
            && self.look_up(&Name { text: "null".into(), span }).is_none();
        let right = if is_null { self.expr(&build::literal(Literal::None, right.span))? } else { self.expr(right)? };
        let mut operands = self.with_scalas_meaning(operator, vec![left, right], span)?;
        match operator {
            Operator::Arrow => return Ok(tuple(operands, span)),
            Operator::And | Operator::Or => {
                let what = format!("each side of {}", operator.symbol());
                let mut args =
                    operands.into_iter().map(|side| expect(side, &Type::Bool, &what)).collect::<Result<Vec<_>>>()?;
                let (right, left) = (self.without_unwrapping(args.remove(1)), args.remove(0));
                let is_or = operator == Operator::Or;
                let (decided, ty) = (Expr::constant(Value::Bool(is_or), Type::Bool, span), right.ty.clone());
                let (then, otherwise) = if is_or { (decided, right) } else { (right, decided) };
                return Ok(self.choice(left, then, otherwise, &ty, span));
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
                // A None would otherwise slip into the text unseen.
                let text =
                    |side: Expr| self.as_text(if *side.ty.required() == Type::Nothing { side } else { required(side) });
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
