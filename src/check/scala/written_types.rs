//! What a written type does: it makes Doubles of Ints, and says what an empty collection is for.
//! Types flow from the data, so a written one that does not fit is passed over.

use crate::check::Checker;
use crate::check::arg::Callee;
use crate::check::names::Meaning;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Slot};
use crate::syntax::ast::{self, LambdaForm, Name, Pattern, unqualified};

const LISTS: [&str; 8] = ["List", "Seq", "Array", "Vector", "Iterable", "Iterator", "IndexedSeq", "IterableOnce"];

/// Classes may hold one another, and one that holds itself has no type here.
const MAX_PARTS: usize = 2000;
const MAX_CLASS_DEPTH: usize = 20;

impl Checker<'_> {
    pub(in crate::check) fn ascribe(&mut self, value: Expr, written: &ast::Type) -> Result<Expr> {
        let span = value.span;
        if value.ty == Type::Char && self.meaning_of(written).is_some_and(|ty| ty.is_number()) {
            let code = self.builtin("toInt", vec![value], span)?;
            return self.ascribe(code, written);
        }
        if let (Type::Rdd(rows), ast::Type::Named(_, parts)) = (&value.ty, written)
            && parts.first().is_some_and(|row| rows.widens_to(&self.widened(rows, row)))
        {
            let warning = Diagnostic::warning("a written Double does not convert the rows of an RDD");
            self.warn(
                warning
                    .at(span, format!("this stays {}", value.ty))
                    .help("convert them with toDouble, or write 1.0 for 1"),
            );
        }
        if value.ty == Type::Double && self.meaning_of(written) == Some(Type::Int) {
            self.warn(
                Diagnostic::warning("a written Int does not convert a Double")
                    .at(span, "this stays a Double")
                    .help("write toInt"),
            );
        }
        let ty = self.widened(&value.ty, written);
        Ok(value.converted(&ty))
    }

    /// Binds again each parameter that its written type converts.
    pub(in crate::check) fn convert_parameters(
        &mut self,
        types: &[(Name, ast::Type)],
        steps: &mut Vec<(Slot, Expr)>,
    ) -> Result<()> {
        for (name, written) in types {
            if let Some(Meaning::Value(value)) = self.look_up(name) {
                let converted = self.ascribe(value.clone(), written)?;
                if converted.ty != value.ty {
                    self.bind(&Pattern::Name(name.clone()), converted, steps)?;
                }
            }
        }
        Ok(())
    }

    fn widened(&self, have: &Type, written: &ast::Type) -> Type {
        let (name, parts) = match written {
            ast::Type::Named(name, parts) => (name.as_str(), &parts[..]),
            ast::Type::Tuple(parts) => ("", &parts[..]),
            ast::Type::Function(..) => return have.clone(),
        };
        match (have, name, parts) {
            (Type::Nothing, ..) => self.meaning_of(written).unwrap_or(Type::Nothing),
            (Type::Int, "Double" | "Float", _) => Type::Double,
            (Type::Option(held), "Option" | "Some", [inner]) => self.widened(held, inner).optional(),
            (Type::Option(held), ..) => self.widened(held, written).optional(),
            (Type::List(item), _, [inner]) if LISTS.contains(&name) => self.widened(item, inner).list(),
            (Type::Set(item), "Set", [inner]) => self.widened(item, inner).set(),
            (Type::Map(key, value), "Map", [k, v]) => {
                Type::Map(self.widened(key, k).into(), self.widened(value, v).into())
            }
            (Type::Tuple(fields), "", _) if fields.len() == parts.len() => {
                Type::Tuple(fields.iter().zip(parts).map(|(field, part)| self.widened(field, part)).collect())
            }
            _ => have.clone(),
        }
    }

    /// Nothing if some part of it, such as a type parameter, means nothing here.
    pub(super) fn meaning_of(&self, written: &ast::Type) -> Option<Type> {
        self.meaning_within(written, &mut { MAX_PARTS }, MAX_CLASS_DEPTH)
    }

    fn meaning_within(&self, written: &ast::Type, room: &mut usize, depth: usize) -> Option<Type> {
        *room = room.checked_sub(1)?;
        let (name, parts) = match written {
            ast::Type::Named(name, parts) => (name.as_str(), parts),
            ast::Type::Tuple(parts) => ("", parts),
            ast::Type::Function(..) => return None,
        };
        let parts: Vec<Type> =
            parts.iter().map(|part| self.meaning_within(part, room, depth)).collect::<Option<_>>()?;
        if let Some(Meaning::Function(Callee::Lambda(lambda, ..))) =
            self.resolved(Name { text: name.into(), span: Span::default() }, &mut &[][..]).meaning
            && let LambdaForm::Constructor(class) = &lambda.form
        {
            let field = |(name, ty): &(Name, ast::Type)| {
                Some((unqualified(&name.text).to_string(), self.meaning_within(ty, room, depth.checked_sub(1)?)?))
            };
            let fields: Vec<(String, Type)> = lambda.written.types.iter().map(field).collect::<Option<_>>()?;
            return (fields.len() == lambda.parameters().len()).then(|| Type::record(fields).of_class(class));
        }
        Some(match (name, &parts[..]) {
            ("", [_, _, ..]) => Type::Tuple(parts.into()),
            ("Int" | "Long" | "Short" | "Byte" | "Integer", []) => Type::Int,
            ("Double" | "Float", []) => Type::Double,
            ("String", []) => Type::Str,
            ("Char", []) => Type::Char,
            ("Boolean", []) => Type::Bool,
            ("Option", [held]) => held.clone().optional(),
            ("Set", [item]) if item.is_ordered() => item.clone().set(),
            ("Map", [key, value]) if key.is_ordered() => Type::Map(key.clone().into(), value.clone().into()),
            (_, [item]) if LISTS.contains(&name) => item.clone().list(),
            _ => return None,
        })
    }
}
