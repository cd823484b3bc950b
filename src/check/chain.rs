//! Names, and the fields, calls and operators that follow a value.

use super::arg::{Arg, Callee};
use super::links::{Links, take_call, take_member};
use super::names::{Meaning, Resolved};
use super::{AtCursor, CURSOR, Checker, hints, scala, within_limits};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Slot};
use crate::jvm::regexes;
use crate::library::{self, Tag};
use crate::syntax::ast::{self, Argument, ExprKind, Link, LinkKind, Name};

/// A long chain is cut into steps of this many links, so that its tree stays shallow.
const LINKS_PER_STEP: usize = 8;

/// The first argument of the call that comes next, if it is such as `'|'`.
fn first_character<'l>(links: &Links<'l>) -> Option<&'l str> {
    let first = &take_call(&mut &**links)?.0.first()?.value;
    if let ExprKind::Literal(ast::Literal::Char(text)) = &first.kind { Some(text) } else { None }
}

impl Checker<'_> {
    pub(super) fn chain(&mut self, head: &ast::Expr, mut links: Links) -> Result<Expr> {
        let value = match &head.kind {
            ExprKind::Name(text) => self.name(Name { text: text.clone(), span: head.span }, &mut links)?,
            _ => self.expr(head)?,
        };
        self.links(value, links)
    }

    pub(super) fn links(&mut self, mut value: Expr, mut links: Links) -> Result<Expr> {
        let mut steps: Vec<(Slot, Expr)> = Vec::new();
        let mut linked = 0;
        while let Some(link) = links.split_off_first() {
            linked += 1;
            if linked % LINKS_PER_STEP == 0 {
                let (slot, ty, span) = (self.new_slot(), value.ty.clone(), value.span);
                self.note(slot, || super::Origin::Link);
                self.push_step(slot, std::mem::replace(&mut value, Expr::local(slot, ty, span)), &mut steps);
            }
            value = within_limits(match &link.kind {
                LinkKind::Member(name) | LinkKind::Pipe(name) => {
                    self.take_type_arguments(name, &mut links);
                    self.member(value, name, matches!(link.kind, LinkKind::Pipe(_)), &mut links)?
                }
                LinkKind::Types(_) => value,
                LinkKind::Call(arguments) => self.index(value, arguments, link.span)?,
                LinkKind::Binary(operator, right) => self.binary(value, *operator, right, link.span, &mut links)?,
                LinkKind::Ascribe(written) => self.ascribe(value, written)?,
                LinkKind::Match(cases) => self.matched(value, cases, link.span)?,
            })?;
        }
        Ok(Expr::block(steps, value))
    }

    fn name(&mut self, name: Name, links: &mut Links) -> Result<Expr> {
        let Resolved { name, meaning } = self.resolved(name, links);
        self.take_type_arguments(&name, links);
        let is_called = matches!(links.first(), Some(Link { kind: LinkKind::Call(_), .. }));
        let is_function = library::named(&name.text).any(library::Signature::is_function);
        match meaning {
            Some(Meaning::Value(value)) => {
                // A file's path may be called `csv`, and a list `range`.
                if !is_called || !is_function || value.ty.is_collection() {
                    return self.usable_here(value, &name);
                }
                let index = |checker: &mut Self, value, links: &mut Links| {
                    let (arguments, span) = take_call(links).expect("it is called");
                    checker.index(value, arguments, span)
                };
                let call = |checker: &mut Self, _, links: &mut Links| checker.call_with_links(&name, None, links);
                let is_indexed =
                    value.ty.is_text() && take_call(&mut &**links).is_some_and(|(given, _)| given.len() == 1);
                return if is_indexed { self.or_else(value, links, index, call) } else { call(self, value, links) };
            }
            Some(Meaning::Function(callee)) => return self.call_of_user(&callee, name.span, links),
            Some(Meaning::Unchecked) => {
                return Err(Diagnostic::unchecked(format!("it uses `{}`", name.text)).at(name.span, "not checked"));
            }
            None => {}
        }
        if name.text == CURSOR {
            let locals = self.env.locals().map(|(name, _)| name.into()).collect();
            self.cursor = Some(AtCursor::Name { locals });
        }
        match name.text.as_str() {
            "Random" if !is_called => self.builtin("shared Random", Vec::new(), name.span),
            "Try" => {
                let written = *links;
                self.call_with_links(&name, None, links).map_err(|error| hints::in_a_try(error, written))
            }
            _ if is_function => self.call_with_links(&name, None, links),
            _ => match self.scala_name(&name, links)? {
                Some(value) => Ok(value),
                None => Err(hints::unknown_name(&name, links, self.names_in_scope())),
            },
        }
    }

    /// Takes as many lists of arguments as the function has.
    fn call_of_user(&mut self, callee: &Callee, start: Span, links: &mut Links) -> Result<Expr> {
        if matches!(links.first(), Some(Link { kind: LinkKind::Member(name), .. }) if name.text == "apply") {
            take_member(links);
        }
        let (mut args, mut span) = self.next_arguments(start, links)?;
        if let Callee::Lambda(lambda, ..) = callee {
            for _ in &lambda.written.later_lists {
                let (more, end) = self.next_arguments(span, links)?;
                args.extend(more);
                span = end;
            }
        }
        self.apply(callee, args, span)
    }

    fn names_in_scope(&self) -> Vec<String> {
        let all = self.env.locals().map(|(name, _)| name.to_string()).chain(self.globals.keys().cloned());
        all.filter(|name| !name.starts_with('`')).collect()
    }

    /// A task has only its own rows: it cannot reach an RDD.
    fn usable_here(&self, value: Expr, name: &Name) -> Result<Expr> {
        match self.task {
            Some(task) if value.ty.contains(&|ty| matches!(ty, Type::Rdd(_))) => Err(hints::rdd_in_task(name, task)),
            _ => Ok(value),
        }
    }

    /// The arguments that come next, if any do, and the span from `start` to their end.
    pub(super) fn next_arguments(&mut self, start: Span, links: &mut Links) -> Result<(Vec<Arg>, Span)> {
        let (arguments, span) = take_call(links).unwrap_or((&[], start));
        Ok((self.arguments(arguments)?, start.to(span)))
    }

    /// Calls a function of the table with as many of the argument lists that follow as it takes.
    pub(super) fn call_with_links(&mut self, name: &Name, receiver: Option<Expr>, links: &mut Links) -> Result<Expr> {
        let has_no_parameters = receiver.as_ref().is_some_and(|receiver| {
            self.methods(&name.text, &receiver.ty).next().is_some()
                && self.methods(&name.text, &receiver.ty).all(|f| f.parameters.len() == 1)
        });
        // `line.words(0)`: the arguments index the result.
        let indexes = has_no_parameters
            && matches!(links.first(), Some(Link { kind: LinkKind::Call(arguments), .. }) if !arguments.is_empty());
        let separator = if library::named(&name.text).any(|form| form.has(Tag::TakesCharAsText)) {
            first_character(links)
        } else {
            None
        };
        let (mut args, span) = if indexes { (Vec::new(), name.span) } else { self.next_arguments(name.span, links)? };
        if let Some(separator) = separator {
            args[0] = Arg::checked(Expr::constant(regexes::escape(separator).into(), Type::Str, args[0].span()));
        }
        let second = if !indexes { take_call(&mut &**links) } else { None };
        let (call, took_second) = match receiver {
            Some(receiver) => {
                args.insert(0, Arg::checked(receiver));
                self.call_method(name, args, second, span)?
            }
            None => self.call_function(name, args, second, span)?,
        };
        if took_second {
            take_call(links);
        }
        Ok(call)
    }

    fn index(&mut self, value: Expr, arguments: &[Argument], span: Span) -> Result<Expr> {
        if arguments.is_empty() {
            return Ok(value);
        }
        if !self.has_method("apply", &value.ty) {
            return Err(hints::not_indexable(&value, span));
        }
        let whole = if value.span.source == span.source { value.span.to(span) } else { span };
        let mut args = self.arguments(arguments)?;
        args.insert(0, Arg::checked(value));
        self.call_method(&Name { text: "apply".into(), span }, args, None, whole).map(|(call, _)| call)
    }

    pub(super) fn as_text(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        match value.ty.plain() {
            Type::Str | Type::Char => Ok(value.converted(&Type::Str)),
            own if own.methods().is_some() => Ok(value.field(scala::TEXT_FIELD, span)),
            Type::Int | Type::Long => self.builtin("as text", vec![value], span),
            _ => self.builtin("toString", vec![value], span),
        }
    }

    /// A map or a set as its list of items; anything else as it is.
    pub(super) fn as_list(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        if value.ty.listed().is_some() { self.builtin("toList", vec![value], span) } else { Ok(value) }
    }
}
