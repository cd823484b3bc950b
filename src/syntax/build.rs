//! Pieces of trees, for the forms that are rewritten as simpler ones.

use std::sync::Arc;

use super::ast::{
    Argument, Case, CaseKind, CasePattern, Expr, ExprKind, Keyword, Lambda, LambdaForm, Link, LinkKind, Literal, Name,
    Pattern, Statement, StatementKind, Type, Written,
};
use crate::diagnostic::Span;

/// A name that hides none of the user's, as no name that can be typed holds a backtick.
pub fn hidden(role: &str, span: Span) -> Name {
    Name { text: format!("`{role} {}", span.start), span }
}

pub fn read(name: &Name) -> Expr {
    Expr { kind: ExprKind::Name(name.text.clone()), span: name.span }
}

pub fn literal(literal: Literal, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(literal), span }
}

pub fn chain(head: Expr, links: Vec<Link>, span: Span) -> Expr {
    if links.is_empty() { head } else { Expr { kind: ExprKind::Chain(Box::new(head), links), span } }
}

pub fn member(name: &str, span: Span) -> Link {
    Link { kind: LinkKind::Member(Name { text: name.into(), span }), span }
}

pub fn arguments(values: impl IntoIterator<Item = Expr>, span: Span) -> Link {
    Link { kind: LinkKind::Call(values.into_iter().map(|value| Argument { name: None, value }).collect()), span }
}

/// `value` with more links. A chain stays flat.
pub fn followed_by(value: Expr, more: impl IntoIterator<Item = Link>) -> Expr {
    let span = value.span;
    match value.kind {
        ExprKind::Chain(head, mut links) => {
            links.extend(more);
            chain(*head, links, span)
        }
        _ => chain(value, more.into_iter().collect(), span),
    }
}

/// `receiver.name(values…)`
pub fn method(receiver: Expr, name: &str, values: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    followed_by(receiver, [member(name, span), arguments(values, span)])
}

/// `name(values…)`
pub fn call(name: &str, values: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    chain(Expr { kind: ExprKind::Name(name.into()), span }, vec![arguments(values, span)], span)
}

/// A list of one value, whatever the user has bound to `List`.
pub fn list_of(value: Expr) -> Expr {
    let span = value.span;
    call("as item", [value], span)
}

pub fn ascribed(value: Expr, ty: Type) -> Expr {
    let span = value.span;
    chain(value, vec![Link { kind: LinkKind::Ascribe(ty), span }], span)
}

/// `expr` with `change` made to each expression that may give its value: both sides of an `if`, and the end of a block.
pub fn with_each_result(expr: Expr, change: &impl Fn(Expr) -> Expr) -> Expr {
    let span = expr.span;
    match expr.kind {
        ExprKind::If(test, then, otherwise) => {
            let otherwise = otherwise.map(|side| with_each_result(*side, change));
            conditional(*test, with_each_result(*then, change), otherwise, span)
        }
        ExprKind::Block(mut statements) => {
            if let Some(Statement { kind: StatementKind::Expr(last), .. }) = statements.last_mut() {
                *last = with_each_result(std::mem::replace(last, unit(span)), change);
            }
            block(statements, span)
        }
        kind => change(Expr { kind, span }),
    }
}

/// `expr`, run only for its effects.
pub fn discarded(expr: Expr) -> Expr {
    with_each_result(expr, &|result| {
        followed_by(result.clone(), [Link { kind: LinkKind::Ascribe(Type::of("Unit", [])), span: result.span }])
    })
}

pub fn unit(span: Span) -> Expr {
    Expr { kind: ExprKind::Tuple(Vec::new()), span }
}

pub fn lambda(pattern: Pattern, body: Expr, span: Span) -> Expr {
    function(Lambda { pattern, body, form: LambdaForm::Arrow, written: Written::default() }, span)
}

pub fn function(lambda: Lambda, span: Span) -> Expr {
    Expr { kind: ExprKind::Lambda(Arc::new(lambda)), span }
}

pub fn matched(value: Expr, cases: Vec<Case>, span: Span) -> Expr {
    chain(value, vec![Link { kind: LinkKind::Match(cases), span }], span)
}

/// `{ case … }`
pub fn by_cases(cases: Vec<Case>, span: Span) -> Expr {
    let value = hidden("case", span);
    let body = matched(read(&value), cases, span);
    function(Lambda { pattern: Pattern::Name(value), body, form: LambdaForm::Cases, written: Written::default() }, span)
}

/// `case _ => body`
pub fn otherwise(body: Expr) -> Case {
    Case { pattern: CasePattern { kind: CaseKind::Ignore, span: body.span }, guard: None, body }
}

pub fn block(statements: Vec<Statement>, span: Span) -> Expr {
    Expr { kind: ExprKind::Block(statements), span }
}

pub fn conditional(condition: Expr, then: Expr, otherwise: Option<Expr>, span: Span) -> Expr {
    Expr { kind: ExprKind::If(Box::new(condition), Box::new(then), otherwise.map(Box::new)), span }
}

pub fn statement(expr: Expr) -> Statement {
    Statement { span: expr.span, kind: StatementKind::Expr(expr) }
}

pub fn binding(pattern: Pattern, value: Expr, keyword: Keyword) -> Statement {
    Statement { span: value.span, kind: StatementKind::Bind(pattern, value, keyword) }
}

/// Those of a block, or else the one that it is.
pub fn statements_of(expr: Expr) -> Vec<Statement> {
    if let ExprKind::Block(statements) = expr.kind { statements } else { vec![statement(expr)] }
}

/// Some names as one value, and the pattern that takes that apart again.
pub struct Bundle {
    pub value: Expr,
    pub pattern: Pattern,
}

pub fn bundle(names: &[&Name], span: Span) -> Bundle {
    let pattern_of = |name: &&Name| Pattern::Name((*name).clone());
    let tuple = || Expr { kind: ExprKind::Tuple(names.iter().map(|name| read(name)).collect()), span };
    match names {
        [] => Bundle { value: tuple(), pattern: Pattern::Ignore(span) },
        [only] => Bundle { value: read(only), pattern: pattern_of(only) },
        _ => Bundle { value: tuple(), pattern: Pattern::Tuple(names.iter().map(pattern_of).collect(), span) },
    }
}

/// A loop as a call of `foreach`.
pub fn foreach(pattern: &Pattern, items: &Expr, body: &[Statement], span: Span) -> Expr {
    method(items.clone(), "foreach", [lambda(pattern.clone(), block(body.to_vec(), span), span)], span)
}
