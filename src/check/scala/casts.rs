//! `asInstanceOf`, `isInstanceOf`, `getClass` and the types in patterns.
//!
//! A value's type is always known, also where `Any` is written, so most answers need no test.

use crate::check::Checker;
use crate::check::arg::Callee;
use crate::check::links::{Links, take_call, take_member};
use crate::check::names::Meaning;
use crate::check::scope::Local;
use crate::data::Type;
use crate::diagnostic::{Result, Span};
use crate::eval::{Expr, Op};
use crate::syntax::ast::{self, LambdaForm, Name, unqualified};

/// The classes that every exception or partitioner has.
const ANCESTORS: [&str; 7] = ["Any", "AnyRef", "Object", "Serializable", "Partitioner", "Throwable", "Exception"];

pub(super) enum Fits {
    Always,
    Never,
    If(Expr),
}

/// A regex for the full names of an exception's class and its common subclasses.
fn family_of(exception: &str) -> String {
    match exception {
        "RuntimeException" => r"(?!java\.lang\.Exception$).*".into(),
        "IllegalArgumentException" => r".*\.(IllegalArgument|NumberFormat)Exception".into(),
        "IndexOutOfBoundsException" => ".*IndexOutOfBoundsException".into(),
        other => format!(r".*\.{}", crate::jvm::regexes::escape(other)),
    }
}

impl Checker<'_> {
    /// Nothing if `name` is another member.
    pub(super) fn ask_of_type(&mut self, value: &Expr, name: &Name, links: &mut Links) -> Result<Option<Expr>> {
        let span = name.span;
        match (name.text.as_str(), &self.type_arguments(name)[..]) {
            ("asInstanceOf", [written]) => self.cast(value.clone(), written, span).map(Some),
            ("isInstanceOf", [written]) => self.is_instance(value.clone(), written, span).map(Some),
            ("equals", _)
                if self.is_any(value)
                    && let Some(([other], end)) = take_call(&mut &**links) =>
            {
                take_call(links);
                self.binary(value.clone(), ast::Operator::Equal, &other.value, span.to(end), &mut &[][..]).map(Some)
            }
            ("getClass", _) => self.class_name(value, links, span),
            _ => Ok(None),
        }
    }

    /// Whether it is, or is a part of, a parameter that is written as `Any`.
    pub(in crate::check) fn is_any(&self, value: &Expr) -> bool {
        value.place().is_some_and(|(slot, _)| self.written.anys.contains(&slot))
    }

    fn is_instance(&mut self, value: Expr, written: &ast::Type, span: Span) -> Result<Expr> {
        let (is_any, mut steps) = (self.is_any(&value), Vec::new());
        let value = self.named(value, &mut steps);
        let is_cell = matches!(value.ty, Type::Cell(_));
        let held = if is_cell { crate::check::required(value.clone()) } else { value.clone() };
        let flag = |flag: bool| Expr::constant(flag.into(), Type::Bool, span);
        let mut test = match self.fits_type(&held, written, is_any)? {
            Fits::Always => flag(true),
            Fits::Never => flag(false),
            Fits::If(test) => test,
        };
        if is_cell {
            let is_there = self.builtin("isDefined", vec![value], span)?;
            test = Expr::new(Op::If, vec![is_there, test, flag(false)], Type::Bool, span);
        }
        Ok(Expr::block(steps, test))
    }

    /// Whether `value`, which is cheap to repeat, has the type. In an `Any`, an Int is no Long, and a Char no String.
    pub(super) fn fits_type(&mut self, value: &Expr, written: &ast::Type, is_any: bool) -> Result<Fits> {
        let class = if let ast::Type::Named(name, _) = written { unqualified(name) } else { "" };
        let known = |fits: bool| if fits { Fits::Always } else { Fits::Never };
        let is_partitioner = value.ty == Type::Partitioner;
        if (is_partitioner || value.ty.is_exception()) && !ANCESTORS.contains(&class) {
            let names = if is_partitioner { crate::jvm::regexes::escape(class) } else { family_of(class) };
            let names = Expr::constant(names.into(), Type::Str, value.span);
            let own = self.builtin("class name", vec![value.clone()], value.span)?;
            return self.builtin("matches", vec![own, names], value.span).map(Fits::If);
        }
        if value.ty.methods().is_some() || self.is_partitioner_class(written) {
            return Ok(known(value.ty.class() == Some(class) || ANCESTORS.contains(&class)));
        }
        if value.ty.success().is_some() && ["Success", "Failure"].contains(&class) {
            return self.builtin(&format!("is{class}"), vec![value.clone()], value.span).map(Fits::If);
        }
        let wanted = self.meaning_for(&value.ty, written);
        let is_other_class = is_any && wanted.parts().is_empty() && value.ty.required() != wanted.required();
        Ok(known(
            value.ty == Type::Nothing || value.ty.fits(&wanted) && !value.ty.widens_to(&wanted) && !is_other_class,
        ))
    }

    fn is_partitioner_class(&self, written: &ast::Type) -> bool {
        let ast::Type::Named(name, _) = written else { return false };
        let meaning = self.resolved(Name { text: name.clone(), span: Span::default() }, &mut &[][..]).meaning;
        matches!(meaning, Some(Meaning::Function(Callee::Lambda(class, ..))) if matches!(class.form, LambdaForm::Partitioner { .. }))
    }

    /// As in Scala, a cast that cannot work fails only if it is reached.
    fn cast(&mut self, value: Expr, written: &ast::Type, span: Span) -> Result<Expr> {
        let wanted = self.meaning_for(&value.ty, written);
        if value.ty.fits(&wanted) || matches!(value.ty, Type::Rdd(_)) {
            return self.ascribe(value, written);
        }
        if (value.ty.is_number() || value.ty == Type::Char) && wanted.is_number() && !self.is_any(&value) {
            let number = self.builtin(if wanted.is_whole() { "toInt" } else { "toFloat" }, vec![value], span)?;
            return self.ascribe(number, written);
        }
        let message = format!("ClassCastException: {} cannot be cast to {wanted}", value.ty);
        let failure = self.builtin("sys.error", vec![Expr::constant(message.into(), Type::Str, span)], span)?;
        Ok(failure.converted(&wanted))
    }

    /// `getClass.getSimpleName` of a partitioner or an exception.
    fn class_name(&mut self, value: &Expr, links: &mut Links, span: Span) -> Result<Option<Expr>> {
        let mut rest = *links;
        take_call(&mut rest);
        let text = match take_member(&mut rest).map(|name| name.text.as_str()) {
            Some("getSimpleName" | "getName") if value.ty.methods().is_some() => {
                *links = rest;
                return Ok(value.ty.class().map(|class| Expr::constant(class.into(), Type::Str, span)));
            }
            _ if !self.has_method("class name", &value.ty) => return Ok(None),
            Some("getSimpleName") => "x.`class name`.split('.').last",
            Some("getName") if value.ty.is_exception() => "x.`class name`",
            Some("getName") => r#"x.`class name`.replaceFirst("^(Hash|Range)Partitioner$", "org.apache.spark.$0")"#,
            _ => return Ok(None),
        };
        *links = rest;
        self.template(text, vec![("x", Local::Spliced(value.clone()))], span).map(Some)
    }
}
