//! `desc(x)`: a record that sorts the other way round from `x`, so that no sort needs to know of it.
//!
//! Its fields are whether `x` is None, a plain value that mirrors `x`, and `x`. A sort that is given one by a key
//! function leaves the last out, and turns the first so that None comes last whichever way the sort goes.

use std::rc::Rc;

use super::arg::{Arg, Callee};
use super::records::fields_of;
use super::verbs::{native, packed, spliced};
use super::{Checker, record, tuple};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library::{Signature, Tag};

const CLASS: &str = "desc";
const FIELDS: [&str; 3] = ["isNone", "mirrored", "value"];

fn is_descending(ty: &Type) -> bool {
    ty.class() == Some(CLASS) && ty.field_names() == FIELDS
}

/// The `x` of a key that is `desc(x)`.
pub(super) fn plain_part(key: &Expr) -> Option<Expr> {
    is_descending(&key.ty).then(|| key.clone().field(2, key.span))
}

/// `desc(_.day)`, which is a function as its argument is.
pub(super) fn of_function(function: Callee, span: Span) -> Callee {
    Callee::Native(Rc::new(move |checker, values| {
        let key = checker.apply(&function, values.into_iter().map(Arg::checked).collect(), span)?;
        checker.descending(key, span)
    }))
}

impl Checker<'_> {
    pub(super) fn descending(&mut self, value: Expr, span: Span) -> Result<Expr> {
        if !value.ty.is_ordered() {
            let error = Diagnostic::error(format!("desc needs to compare values, and {} does not compare", value.ty));
            return Err(error.at(value.span, "here").help("turn a map or a set into a list with toList.sorted"));
        }
        let mut steps = Vec::new();
        let value = self.named(Expr { span, ..value }, &mut steps);
        if let Type::Tuple(_) = value.ty {
            let parts = fields_of(&value).into_iter().map(|(_, part)| self.descending(part, span));
            return Ok(Expr::block(steps, tuple(parts.collect::<Result<_>>()?, span)));
        }
        let parts = [self.is_none(&value)?, self.mirrored_if_there(value.clone())?, value];
        let mut whole = record(FIELDS.map(String::from).into_iter().zip(parts).collect(), span);
        whole.ty = whole.ty.of_class(CLASS);
        Ok(Expr::block(steps, whole))
    }

    fn is_none(&mut self, value: &Expr) -> Result<Expr> {
        if !value.ty.is_optional() {
            return Ok(Expr::constant(false.into(), Type::Bool, value.span));
        }
        self.expand_text(
            "!value.isDefined",
            vec![spliced("value", value.clone().converted(&value.ty.cell()))],
            value.span,
        )
    }

    /// None stays None.
    fn mirrored_if_there(&mut self, value: Expr) -> Result<Expr> {
        let cell = value.ty.cell();
        if value.ty.is_optional() {
            self.in_mirror("value.map(mirrored)", value.converted(&cell))
        } else {
            self.mirrored(value)
        }
    }

    /// A value that sorts the other way round from `value`, which is cheap to repeat.
    fn mirrored(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        let text = match value.ty.plain() {
            ty if ty.is_optional() => {
                return Ok(tuple(vec![self.is_none(&value)?, self.mirrored_if_there(value)?], span));
            }
            Type::Tuple(_) | Type::Record(..) => {
                let parts = fields_of(&value).into_iter().map(|(_, part)| self.mirrored(part));
                return Ok(packed(parts.collect::<Result<_>>()?, span));
            }
            Type::Bool => "!value",
            Type::Int | Type::Long => "-1 - value",
            Type::Decimal(_) => "-value",
            // NaN is the greatest.
            Type::Float | Type::Double => "(!value.isNaN, -value)",
            Type::Date => "0 - value.epochSeconds",
            Type::Str | Type::Char | Type::Timestamp | Type::NanoTimestamp => "value.`in mirror`",
            // Its end sorts above any item.
            Type::List(_) => "value.map(item => (false, Some(mirrored(item)))) ++ List((true, None))",
            _ => return Ok(value),
        };
        self.in_mirror(text, value)
    }

    fn in_mirror(&mut self, text: &str, value: Expr) -> Result<Expr> {
        let span = value.span;
        let mirrored = native("mirrored", |checker, mut parts| checker.mirrored(parts.remove(0)));
        self.expand_text(text, vec![spliced("value", value), mirrored], span)
    }

    /// `key` for a sort that goes this way. `ascending` is cheap to repeat.
    pub(super) fn sort_key(&mut self, key: Expr, ascending: &Expr) -> Result<Expr> {
        if key.ty.fields().is_empty() || !key.ty.contains(&is_descending) {
            return Ok(key);
        }
        let (span, mut steps, is_one) = (key.span, Vec::new(), is_descending(&key.ty));
        let mut parts: Vec<Expr> = fields_of(&self.named(key, &mut steps)).into_iter().map(|(_, part)| part).collect();
        let key = if !is_one {
            packed(parts.into_iter().map(|part| self.sort_key(part, ascending)).collect::<Result<_>>()?, span)
        } else if parts[2].ty.is_optional() {
            let comes_last = self.builtin("==", vec![parts.remove(0), ascending.clone()], span)?;
            tuple(vec![comes_last, parts.remove(0)], span)
        } else {
            parts.remove(1)
        };
        Ok(Expr::block(steps, key))
    }

    /// The same for the key function among the `args` of a sort. Gives the steps that must come before the call.
    pub(super) fn direct_sort(
        &mut self,
        signature: &Signature,
        args: &mut [Expr],
        span: Span,
    ) -> Result<Vec<(Slot, Expr)>> {
        let mut steps = Vec::new();
        let is_key = |arg: &Expr| matches!(arg.op, Op::Lambda(_)) && arg.args[0].ty.contains(&is_descending);
        let Some(at) = args.iter().position(is_key).filter(|_| signature.has(Tag::Sorts)) else { return Ok(steps) };
        let ascending = match signature.parameters.iter().position(|parameter| parameter.name == "ascending") {
            Some(given) => {
                args[given] = self.named(args[given].clone(), &mut steps);
                args[given].clone()
            }
            None => Expr::constant((!signature.has(Tag::GreatestFirst)).into(), Type::Bool, span),
        };
        let key = self.sort_key(args[at].args.remove(0), &ascending)?;
        args[at].args.push(key);
        Ok(steps)
    }
}
