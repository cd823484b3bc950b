//! Records made from others: `copy`, `++` and `drop`; and `parseJson`, whose type is written as text.

use super::{Checker, hints, record, required};
use crate::data::{Type, Value, quoted_field};
use crate::diagnostic::{Diagnostic, Result, Span, nearest};
use crate::eval::{Expr, Op, Slot};
use crate::library;
use crate::syntax::ast::Argument;

pub(super) type Fields = Vec<(String, Expr)>;

/// Each field of `whole`, which is cheap to repeat.
pub(super) fn fields_of(whole: &Expr) -> Fields {
    let names = whole.ty.required().field_names().into_iter().enumerate();
    names.map(|(index, name)| (name, whole.clone().field(index, whole.span))).collect()
}

pub(super) fn no_such_field(name: &str, all: &[String], span: Span) -> Diagnostic {
    let help = nearest(name, all).unwrap_or(format!("its fields are {}", all.join(", ")));
    Diagnostic::error(format!("this record has no field `{name}`")).at(span, "not one of its fields").help(help)
}

fn set(fields: &mut Fields, name: String, value: Expr) {
    match fields.iter_mut().find(|field| field.0 == name) {
        Some(field) => field.1 = value,
        None => fields.push((name, value)),
    }
}

impl Checker<'_> {
    /// `value` in a form that is cheap to repeat: as it is, or as a name that a new step sets.
    pub(super) fn named(&mut self, value: Expr, steps: &mut Vec<(Slot, Expr)>) -> Expr {
        if value.place().is_some() || value.as_constant().is_some() {
            return value;
        }
        let (slot, ty, span) = (self.new_slot(), value.ty.clone(), value.span);
        self.push_step(slot, value, steps);
        Expr::local(slot, ty, span)
    }

    /// The fields of a record. One that is written out is taken apart, and never made.
    pub(super) fn parts(&mut self, value: Expr, steps: &mut Vec<(Slot, Expr)>) -> Fields {
        let value = if self.lifts_none { self.without_unwrapping(value) } else { required(value) };
        if let Op::Tuple = value.op {
            return value.ty.field_names().into_iter().zip(value.args).collect();
        }
        fields_of(&self.named(value, steps))
    }

    pub(super) fn copy(&mut self, value: Expr, (arguments, end): (&[Argument], Span), start: Span) -> Result<Expr> {
        let (slot, ty, span) = (self.new_slot(), value.ty.clone(), start.to(end));
        let mut fields = fields_of(&Expr::local(slot, ty.clone(), span));
        for argument in arguments {
            let Some(name) = &argument.name else {
                return Err(Diagnostic::error("copy needs the name of each field")
                    .at(argument.value.span, "which field is this?")
                    .help("write copy(total = …)"));
            };
            if !fields.iter().any(|field| field.0 == name.text) {
                let add = format!("to add a field, write r ++ ({} = …)", quoted_field(&name.text));
                let error = Diagnostic::error(format!("this record has no field `{}` for copy to change", name.text));
                return Err(error
                    .at(name.span, "not one of its fields")
                    .help(nearest(&name.text, ty.field_names()).unwrap_or(add)));
            }
            set(&mut fields, name.text.clone(), self.expr(&argument.value)?);
        }
        let mut copy = record(fields, span);
        if let Some(class) = ty.class() {
            // A field of a class stays a Double, even if it is given an Int.
            let kept = |(new, old): (Expr, &Type)| {
                if new.ty.fits(old) && (old.is_optional() || !new.ty.is_optional()) { new.converted(old) } else { new }
            };
            copy = record(
                ty.field_names().into_iter().zip(copy.args.into_iter().zip(ty.fields()).map(kept)).collect(),
                span,
            );
            copy.ty = copy.ty.of_class(class);
        }
        Ok(Expr::block(vec![(slot, value)], copy))
    }

    pub(super) fn concatenated(&mut self, first: Expr, second: Expr, span: Span) -> Expr {
        let mut steps = Vec::new();
        let mut fields = self.parts(first, &mut steps);
        for (name, value) in self.parts(second, &mut steps) {
            set(&mut fields, name, value);
        }
        Expr::block(steps, record(fields, span))
    }

    pub(super) fn without_fields(&mut self, value: Expr, names: &[Expr], span: Span) -> Result<Expr> {
        let (all, mut steps) = (value.ty.required().field_names(), Vec::new());
        let mut fields = self.parts(value, &mut steps);
        for name in names {
            let text = self.written_out(name, "the name of a field to drop")?;
            if !all.iter().any(|field| field == text.str()) {
                return Err(no_such_field(text.str(), &all, name.span));
            }
            fields.retain(|field| field.0 != text.str());
        }
        if fields.is_empty() {
            return Err(Diagnostic::error("a record needs at least one field").at(span, "this drops them all"));
        }
        Ok(Expr::block(steps, record(fields, span)))
    }

    /// The value of an argument that decides a type.
    pub(super) fn written_out(&self, argument: &Expr, what: &str) -> Result<Value> {
        self.known_value(argument).unwrap_or_else(|| {
            let message = format!("{what} must be known before anything runs, as the result's type depends on it");
            let is_only_unchecked = argument.any(&|part| matches!(part.op, Op::Unknown)) && self.notes.is_none();
            let error = if is_only_unchecked { Diagnostic::unchecked(message) } else { Diagnostic::error(message) };
            Err(error.at(argument.span, "write it out here"))
        })
    }

    pub(super) fn parse_json(&mut self, text: Expr, types: &Expr, span: Span) -> Result<Expr> {
        let row =
            declared(&self.written_out(types, "`types`")?, &types.ty).map_err(|error| error.at(types.span, "here"))?;
        let signature = library::named("parse json").next().expect("it is in the table");
        Ok(self.lifted(Expr::new(Op::Call(signature), vec![text.converted(&Type::Str)], row.optional(), span)))
    }
}

/// The type that a name stands for, or a record of such.
fn declared(value: &Value, ty: &Type) -> Result<Type> {
    if let Type::Record(names, types) = ty {
        let field = |(value, ty)| declared(value, ty).map(Type::optional);
        return Ok(Type::Record(
            names.clone(),
            value.items().iter().zip(types.iter()).map(field).collect::<Result<_>>()?,
        ));
    }
    Type::named(value.str()).ok_or_else(|| {
        Diagnostic::error(format!("no field can have the type {}", crate::data::text::to_source(value, ty, 60)))
            .note("the types are String, Int, Double, Decimal(p, s), Boolean, Date, Timestamp, Timestamp(9), List[T] and Map[String, T]")
            .maybe_help(library::named("parseJson").find_map(hints::usage))
    })
}
