//! A written type is checked. It also widens numbers, and says what an empty collection is for.
//!
//! A name that means nothing here, such as a type parameter or `Any`, stands for whatever is in its place.

use std::collections::{HashMap, HashSet};

use crate::check::arg::Callee;
use crate::check::names::Meaning;
use crate::check::{Checker, hints, tuple};
use crate::data::{Digits, Type};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library::{Operator, Source};
use crate::syntax::ast::{self, LambdaForm, Name, Pattern, unqualified};

const SEQUENCES: [&str; 6] = ["List", "Seq", "Array", "Vector", "Iterator", "IndexedSeq"];

/// A map or a set is one of these too.
const COLLECTIONS: [&str; 2] = ["Iterable", "IterableOnce"];

/// Classes may hold one another, and one that holds itself has no type here.
const MAX_PARTS: usize = 2000;
const MAX_CLASS_DEPTH: usize = 20;

fn scalar(name: &str) -> Option<Type> {
    Some(match name {
        "Int" | "Short" | "Byte" | "Integer" => Type::Int,
        "Long" => Type::Long,
        "Float" => Type::Float,
        "Double" => Type::Double,
        "BigDecimal" | "Decimal" => Type::Decimal(Digits::UNKNOWN),
        "String" => Type::Str,
        "Char" => Type::Char,
        "Boolean" => Type::Bool,
        "Date" => Type::Date,
        "Timestamp" => Type::Timestamp,
        _ => return None,
    })
}

/// What written types have said so far, beyond the types of values.
#[derive(Default)]
pub(in crate::check) struct WrittenTypes {
    /// The `[A, B]` after each name, by where the name stands.
    pub(super) arguments: HashMap<Span, Vec<ast::Type>>,
    /// The parameters that are written as `Any`, so that a pattern may be for values of another type.
    pub(super) anys: HashSet<Slot>,
}

/// How much more of a written type may be looked at.
struct Room {
    parts: usize,
    depth: usize,
}

impl Checker<'_> {
    pub(in crate::check) fn ascribe(&mut self, value: Expr, written: &ast::Type) -> Result<Expr> {
        let value = if stands_for_its_items(&value.ty, written) { self.items(value)? } else { value };
        let wanted = if written.is("Unit") { Type::Unit } else { self.meaning_for(&value.ty, written) };
        let span = value.span;
        match (&value.ty, &wanted) {
            _ if value.ty == wanted => Ok(value),
            _ if written.is("Unit") => Ok(Expr::block(vec![(self.new_slot(), value)], tuple(Vec::new(), span))),
            (Type::Char, number) if number.is_number() => {
                Ok(self.builtin("toInt", vec![value], span)?.converted(number))
            }
            (Type::Rdd(rows), Type::Rdd(wanted_rows)) if rows.fits(wanted_rows) => with_rows(value, wanted_rows),
            _ => {
                let value = self.beside(value, &wanted)?;
                if !value.ty.fits(&wanted) {
                    return Err(misfit(&value, &wanted).maybe_help(hints::conversion(&value.ty, &wanted)));
                }
                let wanted = self.meaning_for(&value.ty, written);
                Ok(value.converted(&wanted))
            }
        }
    }

    /// Binds again each parameter that its written type converts.
    pub(in crate::check) fn convert_parameters(
        &mut self,
        types: &[(Name, ast::Type)],
        steps: &mut Vec<(Slot, Expr)>,
    ) -> Result<()> {
        for (name, written) in types {
            if let Some(Meaning::Value(value)) = self.look_up(name) {
                if written.is("Any") || written.is("AnyRef") || written.is("Object") {
                    self.written.anys.extend(value.place().map(|(slot, _)| slot));
                }
                let converted = self.ascribe(value.clone(), written)?;
                if converted.ty != value.ty {
                    self.bind(&Pattern::Name(name.clone()), converted, steps)?;
                }
            }
        }
        Ok(())
    }

    /// What `written` means for a value of type `have`.
    pub(super) fn meaning_for(&self, have: &Type, written: &ast::Type) -> Type {
        self.meaning_within(have, written, &mut Room { parts: MAX_PARTS, depth: MAX_CLASS_DEPTH })
    }

    fn meaning_within(&self, have: &Type, written: &ast::Type, room: &mut Room) -> Type {
        let (name, parts) = match written {
            ast::Type::Named(name, parts) if room.parts > 0 => (name.as_str(), &parts[..]),
            ast::Type::Tuple(parts) if room.parts > 0 => ("", &parts[..]),
            _ => return have.clone(),
        };
        room.parts -= 1;
        let mut inside = |held: &Type, written| self.meaning_within(held, written, room);
        match (name, parts) {
            ("Option" | "Some", [inner]) => {
                return inside(if have.is_optional() { have.element() } else { have }, inner).option();
            }
            ("?", [inner]) => return inside(have.present(), inner).optional(),
            // One that may be None counts as a `T`, and stays as it is.
            _ if have.is_optional() => return have.with_parts(vec![inside(have.element(), written)]),
            _ => {}
        }
        if let ("Try" | "Success", [inner]) = (name, parts) {
            return inside(have.success().unwrap_or(&Type::Nothing), inner).tried();
        }
        let own = have.parts();
        let mut part =
            |at: usize| inside(own.get(at).filter(|_| own.len() == parts.len()).unwrap_or(&&Type::Nothing), &parts[at]);
        match (name, parts.len()) {
            ("Unit", 0) | ("", 0) => Type::Unit,
            ("", count) if have.fields().len() == count => have.with_parts((0..count).map(part).collect()),
            ("", count) => Type::Tuple((0..count).map(part).collect()),
            ("Set", 1) => part(0).set(),
            ("Broadcast", 1) => Type::Broadcast(part(0).into()),
            ("RDD", 1) => part(0).rdd(),
            ("Map", 2) => Type::Map(part(0).into(), part(1).into()),
            (_, 1) if COLLECTIONS.contains(&name) && have.listed().is_some() => have.clone(),
            (_, 1) if SEQUENCES.contains(&name) || COLLECTIONS.contains(&name) => part(0).list(),
            _ if let Some(class) = self.class_named(name, have, room) => class,
            _ => match (scalar(name), have.plain()) {
                (Some(Type::Decimal(_)), Type::Decimal(_)) | (Some(Type::Timestamp), Type::NanoTimestamp) => {
                    have.clone()
                }
                (Some(Type::Decimal(_)), Type::Int | Type::Long) => Type::Decimal(Digits::OF_INTS.loose()),
                (Some(ty), plain) if ty != *plain => ty,
                _ => have.clone(),
            },
        }
    }

    fn class_named(&self, name: &str, have: &Type, room: &mut Room) -> Option<Type> {
        let meaning = self.resolved(Name { text: name.into(), span: Span::default() }, &mut &[][..]).meaning;
        let Some(Meaning::Function(Callee::Lambda(lambda, ..))) = meaning else { return None };
        let LambdaForm::Constructor(class) = &lambda.form else { return None };
        if have.class() == Some(class) || room.depth == 0 || lambda.written.types.len() < lambda.parameters().len() {
            return Some(have.clone());
        }
        room.depth -= 1;
        let field = |(name, ty): &(Name, ast::Type)| {
            (unqualified(&name.text).to_string(), self.meaning_within(&Type::Nothing, ty, room))
        };
        let ty = Type::record(lambda.written.types.iter().map(field)).of_class(class);
        room.depth += 1;
        Some(ty)
    }
}

/// As in Scala, an Option or a String may stand where a sequence is written.
fn stands_for_its_items(have: &Type, written: &ast::Type) -> bool {
    let ast::Type::Named(name, parts) = written else { return false };
    let is_sequence = parts.len() == 1 && SEQUENCES.iter().chain(&COLLECTIONS).any(|known| known == name);
    is_sequence && (*have == Type::Str || matches!(have, Type::Option(_)) && !have.is_collection())
}

fn misfit(value: &Expr, wanted: &Type) -> Diagnostic {
    Diagnostic::error(format!("the written type is {wanted}, but the value is {}", value.ty))
        .at(value.span, format!("this is {}", value.ty))
}

/// As in Scala, the items that are given to `parallelize` widen, and the rows of any other RDD do not.
fn with_rows(mut rdd: Expr, rows: &Type) -> Result<Expr> {
    if matches!(rdd.op, Op::Call(function) if function.operator() == Some(Operator::Source(Source::Parallelize))) {
        let items = rdd.args.remove(0).converted(&rows.clone().list());
        rdd.args.insert(0, items);
        return Ok(Expr { ty: rows.clone().rdd(), ..rdd });
    }
    if matches!(rdd.op, Op::Call(function) if function.operator() == Some(Operator::Source(Source::Empty))) {
        return Ok(Expr { ty: rows.clone().rdd(), ..rdd });
    }
    if rdd.ty.element().widens_to(rows) {
        return Err(misfit(&rdd, &rows.clone().rdd()).help("convert the rows with toDouble, or write 1.0 for 1"));
    }
    Ok(rdd)
}
