//! An `Ordering` as an argument. It is never a value: its text says which key to sort by, and which way.

use crate::check::Checker;
use crate::check::arg::Callee;
use crate::check::links::{Links, take_call, take_member, take_types};
use crate::check::names::Meaning;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::syntax::ast::{self, ExprKind, Link, Literal, Name, Pattern};
use crate::syntax::build;

const METHODS: [&str; 8] = ["top", "takeOrdered", "max", "min", "sorted", "sortBy", "maxBy", "minBy"];
const NATURAL: [&str; 8] = ["Int", "Long", "Double", "Float", "String", "Char", "Boolean", "TotalOrdering"];

/// Orderings may be named, in terms of one another.
const MAX_NAMES: usize = 8;

#[derive(Default)]
struct Ordering {
    /// The functions that a value goes through, first to last, before it is compared.
    keys: Vec<ast::Expr>,
    is_reversed: bool,
}

impl Ordering {
    fn key(&self, span: Span) -> ast::Expr {
        if let [only] = &self.keys[..] {
            return only.clone();
        }
        let row = build::hidden("row", span);
        let through = |value, key: &ast::Expr| {
            let mapped = build::method(build::list_of(value), "map", [key.clone()], span);
            build::followed_by(mapped, [build::member("head", span)])
        };
        let body = self.keys.iter().fold(build::read(&row), through);
        build::lambda(Pattern::Name(row), body, span)
    }
}

impl Checker<'_> {
    /// If the method `name` is given an Ordering: takes its arguments, and gives the same call without one.
    pub(super) fn with_ordering(&self, receiver: &Type, name: &Name, links: &mut Links) -> Result<Option<Vec<Link>>> {
        let (method, span, mut rest) = (name.text.as_str(), name.span, *links);
        let is_rdd = matches!(receiver, Type::Rdd(_));
        if !METHODS.contains(&method) || !is_rdd && !matches!(receiver, Type::List(_)) {
            return Ok(None);
        }
        let is_alone = !is_rdd && ["sorted", "max", "min"].contains(&method);
        let first = if is_alone { &[][..] } else { take_call(&mut rest).map_or(&[][..], |call| call.0) };
        let Some(([given], end)) = take_call(&mut rest) else { return Ok(None) };
        let Some(mut ordering) = self.ordering(&given.value, MAX_NAMES)? else { return Ok(None) };
        *links = rest;
        let span = span.to(end);
        let mut first = first.iter().map(|argument| argument.value.clone());
        if method.ends_with("By") {
            ordering.keys.splice(0..0, first.next());
        }
        let is_greatest_first = ["top", "max", "maxBy"].contains(&method) != ordering.is_reversed;
        let call = |name: &str, values: Vec<ast::Expr>| vec![build::member(name, span), build::arguments(values, span)];
        let best = |count| call(if is_greatest_first { "top" } else { "takeOrdered" }, vec![count, ordering.key(span)]);
        let reverse = || Vec::from_iter(ordering.is_reversed.then(|| build::member("reverse", span)));
        Ok(Some(match (is_rdd, method) {
            (true, "top" | "takeOrdered") if let Some(count) = first.next() => best(count),
            (true, "max" | "min") => {
                [best(build::literal(Literal::Int(1), span)), vec![build::member("head", span)]].concat()
            }
            // Reversed twice, equal items keep their order.
            (false, "sorted" | "sortBy") => [reverse(), call("sortBy", vec![ordering.key(span)]), reverse()].concat(),
            (false, _) => call(if is_greatest_first { "maxBy" } else { "minBy" }, vec![ordering.key(span)]),
            (true, _) => return Err(unsupported(given.value.span)),
        }))
    }

    fn ordering(&self, expr: &ast::Expr, names_left: usize) -> Result<Option<Ordering>> {
        let (head, mut links) = match &expr.kind {
            ExprKind::Chain(head, links) => (&**head, &links[..]),
            _ => (expr, &[][..]),
        };
        let ExprKind::Name(text) = &head.kind else { return Ok(None) };
        let resolved = self.resolved(Name { text: text.clone(), span: head.span }, &mut links);
        let found = match resolved.meaning {
            None if resolved.name.text == "Ordering" => Some(Ordering::default()),
            Some(Meaning::Function(Callee::Lambda(named, ..))) if named.parameters().is_empty() && names_left > 0 => {
                self.ordering(&named.body, names_left - 1)?
            }
            _ => None,
        };
        let Some(mut ordering) = found else { return Ok(None) };
        take_types(&mut links);
        while !links.is_empty() {
            let member = take_member(&mut links).ok_or_else(|| unsupported(expr.span))?;
            take_types(&mut links);
            match (member.text.as_str(), take_call(&mut links)) {
                ("reverse", _) => ordering.is_reversed = !ordering.is_reversed,
                ("by" | "on", Some(([key], _))) => ordering.keys.insert(0, key.value.clone()),
                (natural, None) if NATURAL.contains(&natural) => {}
                _ => return Err(unsupported(member.span)),
            }
        }
        Ok(Some(ordering))
    }
}

fn unsupported(span: Span) -> Diagnostic {
    Diagnostic::error("this Ordering is not supported")
        .at(span, "here")
        .help("write Ordering[Int], Ordering.by(key) or either with .reverse; an RDD's sortBy takes ascending = false")
}
