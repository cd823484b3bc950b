//! `unionByName`: a map of each side to the fields of both, and a union.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Call, closed, native, slot_of, spliced};
use crate::check::records::fields_of;
use crate::check::{Checker, required};
use crate::data::{Type, Value, quoted_field};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Expr, Op};

/// The narrowest type that holds the values of both. Beside a timestamp, a date is its midnight.
pub fn widened(a: &Type, b: &Type) -> Option<Type> {
    let as_time = |ty: &Type, other: &Type| match other.present().time_kind() {
        Some(_) if *ty.required() == Type::Date => optional_like(other.present().clone(), [ty, ty]),
        _ => ty.clone(),
    };
    as_time(a, b).join(&as_time(b, a))
}

fn optional_like(ty: Type, sides: [&Type; 2]) -> Type {
    if sides.iter().any(|side| side.is_optional()) { ty.optional() } else { ty }
}

/// A field whose two types have none in common.
struct Clash {
    /// From the inside out.
    path: Vec<String>,
    types: [String; 2],
}

/// As [`widened`], where records match by name at any depth, and text holds any other plain value.
fn by_name(a: &Type, b: &Type) -> std::result::Result<Type, Clash> {
    if let Some(both) = widened(a, b) {
        return Ok(both);
    }
    let both = match (a.required(), b.required()) {
        (Type::Record(ours, our_types), Type::Record(theirs, their_types)) => {
            let only_ours = |(name, ty): (&String, &Type)| (name.clone(), ty.clone().optional());
            let mut fields: IndexMap<String, Type> = ours.iter().zip(our_types.iter()).map(only_ours).collect();
            for (name, theirs) in theirs.iter().zip(their_types.iter()) {
                let ty = match fields.get_index_of(name) {
                    Some(at) => by_name(&our_types[at], theirs).map_err(|clash| clash.inside(name))?,
                    None => theirs.clone().optional(),
                };
                fields.insert(name.clone(), ty);
            }
            Type::record(fields)
        }
        (Type::List(ours), Type::List(theirs)) => by_name(ours, theirs)?.list(),
        _ if (a.is_text() || b.is_text()) && a.is_plain_cell() && b.is_plain_cell() => Type::Str,
        _ => return Err(Clash { path: Vec::new(), types: [a.to_string(), b.to_string()] }),
    };
    Ok(optional_like(both, [a, b]))
}

impl Clash {
    fn inside(mut self, name: &str) -> Clash {
        self.path.push(quoted_field(name));
        self
    }
}

impl Checker<'_> {
    pub(super) fn union_by_name(&mut self, call: &Call) -> Result<Expr> {
        let (left, right, span) = (required(call.value("self")), required(call.value("other")), call.span);
        let has_no_names = |side: &&Expr| !matches!(side.ty.element(), Type::Record(..) | Type::Nothing);
        if let Some(side) = [&left, &right].into_iter().find(has_no_names) {
            return call.refuse("unionByName needs two RDDs of records".into(), side);
        }
        let ty =
            by_name(left.ty.element(), right.ty.element()).map_err(|Clash { mut path, types: [ours, theirs] }| {
                path.reverse();
                Diagnostic::error(format!(
                    "the field {} is {ours} on the left and {theirs} on the right",
                    path.join(".")
                ))
                .at(span, "no type holds both")
                .help("convert it on one side with map, or rename it")
            })?;
        let (left, right) = (self.fitted_rows(left, &ty, call)?, self.fitted_rows(right, &ty, call)?);
        self.expand_text("left.union(right)", vec![spliced("left", left), spliced("right", right)], span)
    }

    fn fitted_rows(&mut self, rows: Expr, ty: &Type, call: &Call) -> Result<Expr> {
        if rows.ty.element() == ty || *rows.ty.element() == Type::Nothing {
            return Ok(rows);
        }
        let row = self.variable("row", rows.ty.element(), call.span);
        let fitted = closed("fitted", vec![slot_of(&row)], self.fitted(row.clone(), ty)?);
        self.expand_text("rows.map(fitted)", vec![spliced("rows", rows), fitted], call.span)
    }

    /// `value` as a `ty`, which [`by_name`] has made of its type and another.
    pub(super) fn fitted(&mut self, value: Expr, ty: &Type) -> Result<Expr> {
        let span = value.span;
        if value.ty.fields().is_empty() && value.ty.join(ty).as_ref() == Some(ty) || value.ty == *ty {
            return Ok(value.converted(ty));
        }
        let fitted = match (&value.ty, ty.present()) {
            (Type::Cell(_) | Type::Option(_), held) => {
                let cell = value.ty.cell();
                self.each_fitted(value.converted(&cell), held)?
            }
            (Type::List(_), Type::List(item)) => self.each_fitted(value, item)?,
            (Type::Record(..), wanted @ Type::Record(names, types)) => {
                let mut steps = Vec::new();
                let mut own: HashMap<String, Expr> = fields_of(&self.named(value, &mut steps)).into_iter().collect();
                let field = |(name, ty): (&String, &Type)| match own.remove(name) {
                    Some(field) => self.fitted(field, ty),
                    None => Ok(Expr::constant(Value::None, ty.clone(), span)),
                };
                let fields = names.iter().zip(types.iter()).map(field).collect::<Result<_>>()?;
                Expr::block(steps, Expr::new(Op::Tuple, fields, wanted.clone(), span))
            }
            (_, Type::Str) => self.as_text(value)?,
            (Type::Date, _) => self.builtin("toTimestamp", vec![value], span)?,
            _ => value,
        };
        Ok(fitted.converted(ty))
    }

    /// For a cell or a list.
    fn each_fitted(&mut self, holder: Expr, ty: &Type) -> Result<Expr> {
        let (ty, span) = (ty.clone(), holder.span);
        let fitted = native("fitted", move |checker, mut held| checker.fitted(held.remove(0), &ty));
        self.expand_text("holder.map(fitted)", vec![spliced("holder", holder), fitted], span)
    }
}
