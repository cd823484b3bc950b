//! What a name after a dot, or after `|>`, stands for.

use std::rc::Rc;
use std::sync::Arc;

use super::arg::{Arg, Callee};
use super::links::{Links, take_call, take_member};
use super::names::Meaning;
use super::scala::Member;
use super::scope::Local;
use super::{AtCursor, CURSOR, Checker, hints, required};
use crate::data::Type;
use crate::diagnostic::{Result, Span};
use crate::eval::Expr;
use crate::library::{self, Shape, Signature, Tag};
use crate::syntax::ast::Name;

impl Checker<'_> {
    /// In this order: a field; a `def`, if it is piped to; a method; and a `def` where no method fits.
    pub(super) fn member(&mut self, value: Expr, name: &Name, is_piped: bool, links: &mut Links) -> Result<Expr> {
        if name.text == CURSOR {
            self.cursor = Some(AtCursor::Member { of: value.ty.clone(), is_piped });
        }
        if let Some(index) = self.field_named(&value.ty, name, links) {
            let span = if value.span.source == name.span.source { value.span.to(name.span) } else { name.span };
            return Ok(value.field(index, span));
        }
        let Some(Meaning::Function(def)) = self.look_up(name) else { return self.method(value, name, is_piped, links) };
        let call_def = |checker: &mut Self, value: Expr, links: &mut Links| {
            let (mut args, span) = checker.next_arguments(name.span, links)?;
            args.insert(0, Arg::checked(value));
            checker.apply(&def, args, span)
        };
        let is_inside_it =
            matches!(&def, Callee::Lambda(lambda, ..) if self.expanding.iter().any(|outer| Arc::ptr_eq(outer, lambda)));
        match (self.has_method(&name.text, &value.ty), is_inside_it) {
            (true, true) => self.method(value, name, is_piped, links),
            (true, false) if !is_piped => {
                self.or_else(value, links, |checker, value, links| checker.method(value, name, false, links), call_def)
            }
            _ => call_def(self, value, links),
        }
    }

    /// `first`, unless that is a mistake and `second` is not.
    pub(super) fn or_else(
        &mut self,
        value: Expr,
        links: &mut Links,
        first: impl FnOnce(&mut Self, Expr, &mut Links) -> Result<Expr>,
        second: impl FnOnce(&mut Self, Expr, &mut Links) -> Result<Expr>,
    ) -> Result<Expr> {
        let before = *links;
        first(self, value.clone(), links).or_else(|error| {
            *links = before;
            self.again(|checker| second(checker, value, links)).map_err(|_| error)
        })
    }

    fn field_named(&self, ty: &Type, name: &Name, links: &Links) -> Option<usize> {
        if *ty.required() != Type::Nothing {
            return ty.required().field_names().iter().position(|field| *field == name.text);
        }
        // A fold's state starts with no type, and may turn out to be a record.
        let is_its_own = |form: &Signature| {
            form.is_of_optionals() || matches!(form.parameters[0].shape, Shape::Any | Shape::Variable('T' | 'K'))
        };
        let mut methods = self.methods(&name.text, ty).peekable();
        let is_called = take_call(&mut &**links).is_some() && methods.peek().is_some();
        (!is_called && !methods.any(is_its_own)).then_some(0)
    }

    fn method(&mut self, value: Expr, name: &Name, is_piped: bool, links: &mut Links) -> Result<Expr> {
        let whole = value.ty.required();
        if let (Type::Record(..), "copy") = (whole, name.text.as_str()) {
            return self.copy(required(value), take_call(links).unwrap_or((&[], name.span)), name.span);
        }
        // `rdd.partitions.size` is how Scala programs count partitions.
        if let (Type::Rdd(_), "partitions") = (whole, name.text.as_str())
            && take_member(&mut &**links).is_some_and(|next| ["size", "length"].contains(&next.text.as_str()))
        {
            take_member(links);
            return self.builtin("getNumPartitions", vec![value], name.span);
        }
        let value = match self.scala_member(value, name, links)? {
            Member::Done(result) => return Ok(result),
            Member::Plain(value) => value,
        };
        // After an outer join, one default serves both a row that is missing and a cell that is empty.
        if let (Type::Option(held), "getOrElse") = (&value.ty, name.text.as_str())
            && matches!(**held, Type::Cell(_))
        {
            let cell = value.ty.cell();
            return self.call_with_links(name, Some(value.converted(&cell)), links);
        }
        if matches!(value.ty, Type::Cell(_)) && value.ty.is_collection() {
            return self.method_of_cell(value, name, links);
        }
        let is_function = || library::named(&name.text).any(|form| !form.is_method && !form.parameters.is_empty());
        if self.has_method(&name.text, &value.ty) || is_piped && is_function() {
            return self.call_with_links(name, Some(value), links);
        }
        // A field that `dropNone` has shown to be there may still be asked for its value.
        if name.text == "get" && value.ty.is_plain_cell() && take_call(&mut &**links).is_none() {
            return Ok(value);
        }
        let as_option = value.ty.present().clone().option();
        if value.ty.is_optional() && !value.ty.is_text() && self.has_method(&name.text, &as_option) {
            return self.call_with_links(name, Some(value.converted(&as_option)), links);
        }
        self.method_of_items(value, name, links)
    }

    /// For a cell that holds a collection. Where both have the method, the cell's is tried first.
    fn method_of_cell(&mut self, cell: Expr, name: &Name, links: &mut Links) -> Result<Expr> {
        let of_cell = |checker: &mut Self, cell, links: &mut Links| checker.call_with_links(name, Some(cell), links);
        let has_forms = |test: fn(&Signature) -> bool| library::named(&name.text).any(test);
        if has_forms(|form| form.has(Tag::Size) || form.has(Tag::Foreach)) && !self.lifts_none {
            let items = self.items(cell)?;
            return of_cell(self, items, links);
        }
        if !self.has_method(&name.text, &cell.ty) {
            return self.method_of_items(cell, name, links);
        }
        if !self.methods(&name.text, &cell.ty).any(Signature::is_of_optionals) {
            return of_cell(self, cell, links);
        }
        self.or_else(cell, links, of_cell, |checker, cell, links| {
            // An empty cell gives None, as it does for the cell's own methods.
            let (mut steps, span) = (Vec::new(), name.span);
            let cell = checker.named(cell, &mut steps);
            let held = checker.method(required(cell.clone()), name, false, links)?;
            let names = vec![("cell", Local::Spliced(cell)), ("held", Local::Spliced(held))];
            Ok(Expr::block(steps, checker.template("if (cell.isDefined) held else null", names, span)?))
        })
    }

    /// Maps, sets and strings have the functions of their lists of items, and stay what they are where they can.
    fn method_of_items(&mut self, value: Expr, name: &Name, links: &mut Links) -> Result<Expr> {
        let whole = value.ty.required().clone();
        let items = if whole.is_text() { Some(Type::Char.list()) } else { whole.listed() };
        let form = items.as_ref().and_then(|items| self.methods(&name.text, items).next());
        let is_by_cases = items.is_some() && super::scala::BY_CASES.contains(&name.text.as_str());
        if form.is_none() && !is_by_cases {
            return Err(hints::unknown_member(name, &value, self.globals));
        }
        let value = if self.lifts_none { value } else { required(value) };
        let to_list = library::named("toList").filter(|form| !form.is_of_optionals());
        let list = self.call_of_forms(to_list.collect(), vec![value], name.span)?;
        let result = match self.scala_member(list, name, links)? {
            Member::Done(result) => result,
            Member::Plain(list) => self.call_with_links(name, Some(list), links)?,
        };
        let keeps_order = whole.is_text() || form.is_none_or(|form| !form.has(Tag::Sorts));
        let Some(text) = form.map_or(Some("same(result)"), |form| form.rebuilt).filter(|_| keeps_order) else {
            return Ok(result);
        };
        let (mut steps, span) = (Vec::new(), result.span);
        let result = if text.matches("result").count() > 1 { self.named(result, &mut steps) } else { result };
        let same = move |checker: &mut Checker, mut lists: Vec<Expr>| checker.like(lists.remove(0), &whole, span);
        let names = vec![("result", Local::Spliced(result)), ("same", Local::Native(Rc::new(same)))];
        Ok(Expr::block(steps, self.template(text, names, span)?))
    }

    /// `list` as the kind of collection that `original` is, if that can hold its items.
    fn like(&mut self, list: Expr, original: &Type, span: Span) -> Result<Expr> {
        let Type::List(item) = list.ty.required() else { return Ok(list) };
        let maker = match (original, &**item) {
            (Type::Map(..), Type::Tuple(pair)) if pair.len() == 2 && pair[0].can_be_a_key() => "toMap",
            (Type::Set(_), item) if item.can_be_a_key() => "toSet",
            (Type::Str | Type::Char, Type::Char) => "mkString",
            _ => return Ok(list),
        };
        let forms = library::named(maker).filter(|form| !form.is_of_optionals());
        self.call_of_forms(forms.collect(), vec![list], span)
    }

    /// The list that `for` and `flatMap` go through. An empty cell has no items, whatever it would hold.
    pub(super) fn items(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        let text = match (&value.ty, value.ty.required()) {
            (Type::Cell(_), Type::List(_)) => "value.getOrElse(Nil)",
            (Type::Cell(_), Type::Map(..) | Type::Set(_)) => "value.map(_.toList).getOrElse(Nil)",
            (Type::Cell(_) | Type::Option(_), _) => return self.builtin("as list", vec![value], span),
            (_, Type::Str | Type::Char | Type::Map(..) | Type::Set(_)) => {
                return self.builtin("toList", vec![value], span);
            }
            _ => return Ok(value),
        };
        self.template(text, vec![("value", Local::Spliced(value))], span)
    }
}
