//! `val`, `def`, `case class` and `object`.

use std::collections::HashSet;
use std::sync::Arc;

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::expressions::{block, expression};
use super::patterns::{self, Parameters};
use super::{branch, past_modifiers, types};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{
    Case, CasePattern, Expr, ExprKind, Keyword, Lambda, LambdaForm, Link, LinkKind, Name, Pattern, Statement,
    StatementKind, Type, Written,
};
use crate::syntax::tokens::{Parsed, Tokens, in_parentheses, name, nested, refuse, token};
use crate::syntax::{build, holes, names};

/// The JVM allows 254.
const MAX_PARAMETERS: usize = 1000;

/// What follows `val` or `var`.
pub fn value(input: Tokens, keyword: Keyword) -> Parsed<StatementKind> {
    let (input, pattern) = patterns::binding_pattern(input)?;
    let (input, ty) = types::annotation(input, true)?;
    let (rest, value) = preceded(token("`=`"), expression).parse(input)?;
    if let ([name], true) = (&pattern.names()[..], is_ordering(&value)) {
        // An Ordering is no value, so its name stands for its text.
        let lambda = Lambda {
            pattern: Pattern::Tuple(Vec::new(), name.span),
            body: value,
            form: LambdaForm::Arrow,
            written: Written::default(),
        };
        return Ok((rest, StatementKind::Def((*name).clone(), Arc::new(lambda))));
    }
    Ok((rest, unpacking(pattern, with_type(holes::close(value), ty), keyword)))
}

fn is_ordering(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::Chain(head, _) if matches!(&head.kind, ExprKind::Name(name) if name == "Ordering"))
}

/// A binding. A pattern that may not fit becomes a match that gives its names.
pub fn unpacking(pattern: CasePattern, value: Expr, keyword: Keyword) -> StatementKind {
    if let Some(plain) = patterns::plain(&pattern).filter(|plain| plain.types.is_empty()) {
        return StatementKind::Bind(plain.pattern, value, keyword);
    }
    let (span, names) = (pattern.span, build::bundle(&pattern.names(), pattern.span));
    let case = Case { pattern, guard: None, body: names.value };
    StatementKind::Bind(names.pattern, build::matched(value, vec![case], span), keyword)
}

/// A function's type goes to its parameters and its result.
pub fn with_type(mut value: Expr, ty: Option<Type>) -> Expr {
    match (&mut value.kind, ty) {
        (ExprKind::Lambda(lambda), Some(Type::Function(parameters, result))) => {
            let lambda = Arc::make_mut(lambda);
            let typed = |(pattern, ty): (&Pattern, Type)| match pattern {
                Pattern::Name(name) => Some((name.clone(), ty)),
                _ => None,
            };
            if lambda.parameters().len() == parameters.len() {
                let types: Vec<_> = lambda.parameters().iter().zip(parameters).filter_map(typed).collect();
                lambda.written.types.extend(types);
            }
            lambda.body = with_result(lambda.body.clone(), Some(*result), &mut lambda.written);
            value
        }
        (ExprKind::Lambda(_), _) | (_, None) => value,
        (_, Some(ty)) => build::ascribed(value, ty),
    }
}

/// Notes the type of a function's result. If that is a function too, its body takes the type.
fn with_result(body: Expr, ty: Option<Type>, written: &mut Written) -> Expr {
    if matches!(body.kind, ExprKind::Lambda(_)) {
        return with_type(body, ty);
    }
    written.result = ty;
    body
}

/// All the parameter lists of a `def` or a class, as one.
#[derive(Default)]
pub struct Head {
    patterns: Vec<Pattern>,
    written: Written,
    lists: usize,
}

impl Head {
    fn start_list(&mut self, count: usize) {
        self.written.later_lists.extend((self.lists > 0).then_some(count));
        self.lists += 1;
    }

    pub fn lambda(mut self, body: Expr, form: LambdaForm, span: Span) -> Arc<Lambda> {
        let pattern =
            if self.patterns.len() == 1 { self.patterns.remove(0) } else { Pattern::Tuple(self.patterns, span) };
        Arc::new(Lambda { pattern, body, form, written: self.written })
    }
}

fn parameter(mut input: Tokens) -> Parsed<(Parameters, Option<Expr>)> {
    if input.is("implicit") && input.advance().is_word_on_line() {
        let error = Diagnostic::error("there are no implicits").at(input.peek().span, "not in this language");
        return refuse(error.help("leave this list out, or pass its values as plain arguments"));
    }
    input = past_modifiers(input);
    if input.is("val") || input.is("var") {
        input = input.advance();
    }
    let (input, parameter) = patterns::parameter(input, true)?;
    if input.is("*") {
        let error = Diagnostic::error("a function takes a fixed number of arguments").at(input.peek().span, "here");
        return refuse(error.help("take one List, and pass List(a, b, c)"));
    }
    opt(preceded(token("`=`"), expression)).parse(input).map(|(rest, default)| (rest, (parameter, default)))
}

pub fn head(input: Tokens) -> Parsed<Head> {
    let ((mut input, type_parameters), mut head) = (types::parameters(input)?, Head::default());
    while input.is("(") && (head.lists == 0 || !input.at_line_end()) {
        let (rest, list) = in_parentheses(parameter)(input)?;
        if head.patterns.len() + list.len() > MAX_PARAMETERS {
            let error =
                Diagnostic::error(format!("a function or a case class has at most {MAX_PARAMETERS} parameters"));
            return refuse(
                error.at(input.peek().span, "this list has more").help("a record such as (a = 1, b = 2) may be wider"),
            );
        }
        head.start_list(list.len());
        for (Parameters { pattern, types }, default) in list {
            if let (Pattern::Name(name), Some(default)) = (&pattern, default) {
                head.written.defaults.push((name.clone(), default));
            }
            head.patterns.push(pattern);
            head.written.types.extend(types);
        }
        input = rest;
    }
    head.written.types.iter_mut().for_each(|(_, ty)| types::erase(ty, &type_parameters));
    Ok((input, head))
}

/// What follows `def`.
pub fn function(input: Tokens) -> Parsed<StatementKind> {
    let (start, name) = name(input)?;
    let (input, mut head) = head(start)?;
    let span = if head.lists == 0 { name.span } else { input.since(start) };
    let (input, mut result) = types::annotation(input, true)?;
    if let Some(ty) = &mut result {
        types::erase(ty, &types::parameters(start)?.1);
    }
    let result = result.or(input.is("{").then(|| Type::of("Unit", [])));
    let input = if input.is("{") { input } else { token("`=`")(input)?.0 };
    let (rest, body) = nested(input, input.spacing, branch)?;
    let body = with_result(without_returns(body), result, &mut head.written);
    let kind = match body.kind {
        ExprKind::Lambda(lambda) if head.lists == 0 => StatementKind::Def(name, lambda),
        // A function that gives a function has one more list of parameters.
        ExprKind::Lambda(inner) if inner.form == LambdaForm::Arrow => {
            head.start_list(inner.parameters().len());
            head.patterns.extend(inner.parameters().iter().cloned());
            head.written.types.extend(inner.written.types.iter().cloned());
            head.written.result = inner.written.result.clone();
            StatementKind::Def(name, head.lambda(inner.body.clone(), LambdaForm::Arrow, span))
        }
        _ => StatementKind::Def(name, head.lambda(body, LambdaForm::Arrow, span)),
    };
    Ok((rest, kind))
}

/// `x`, if this is `return x`.
fn returned(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Chain(head, links) = &expr.kind else { return None };
    let [Link { kind: LinkKind::Call(arguments), .. }] = &links[..] else { return None };
    matches!(&head.kind, ExprKind::Name(name) if name == "return").then_some(&arguments.first()?.value)
}

fn ends_in_return(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Block(statements) => {
            matches!(statements.last(), Some(Statement { kind: StatementKind::Expr(last), .. }) if ends_in_return(last))
        }
        _ => returned(expr).is_some(),
    }
}

/// A function's body, with each `return` that ends it as a plain result. What follows
/// `if (test) return x` becomes its `else`.
fn without_returns(expr: Expr) -> Expr {
    if let Some(value) = returned(&expr) {
        return value.clone();
    }
    let span = expr.span;
    match expr.kind {
        ExprKind::If(test, then, otherwise) => {
            build::conditional(*test, without_returns(*then), otherwise.map(|side| without_returns(*side)), span)
        }
        ExprKind::Block(statements) => {
            let mut after: Vec<Statement> = Vec::new();
            for mut statement in statements.into_iter().rev() {
                if let StatementKind::Expr(expr) = &mut statement.kind {
                    if after.is_empty() {
                        *expr = without_returns(expr.clone());
                    } else if let ExprKind::If(_, then, otherwise @ None) = &mut expr.kind
                        && ends_in_return(then)
                    {
                        **then = without_returns((**then).clone());
                        *otherwise = Some(Box::new(build::block(after.drain(..).rev().collect(), span)));
                    }
                }
                after.push(statement);
            }
            build::block(after.into_iter().rev().collect(), span)
        }
        kind => Expr { kind, span },
    }
}

/// `extends A with B`, if it is there: the first of them.
fn parent(input: Tokens) -> Parsed<Option<Type>> {
    let (mut input, first) = opt(preceded(token("`extends`"), types::simple_type)).parse(input)?;
    while first.is_some() && input.is("with") {
        input = types::simple_type(input.advance())?.0;
    }
    Ok((input, first))
}

/// What follows `case class`. The class is the function that makes its records.
pub fn class(start: Tokens) -> Parsed<StatementKind> {
    let (input, name) = name(start)?;
    let (input, head) = head(input)?;
    let (mut rest, _) = parent(input)?;
    let span = rest.since(start);
    if rest.is("{") && !rest.at_line_end() {
        if !rest.advance().is("}") {
            let error =
                Diagnostic::error("a case class has only fields here").at(rest.peek().span, "this starts its methods");
            return refuse(error.help("write each as a def outside the class; for an order, pass sortBy(…) a key"));
        }
        rest = rest.advance().advance();
    }
    if head.patterns.is_empty() || !head.patterns.iter().all(|field| matches!(field, Pattern::Name(_))) {
        return refuse(Diagnostic::error("a case class needs one or more named fields").at(span, "here"));
    }
    let form = LambdaForm::Constructor(name.text.clone());
    Ok((rest, StatementKind::Def(name, head.lambda(build::block(Vec::new(), span), form, span))))
}

/// What follows `object`.
pub fn object(start: Tokens) -> Parsed<StatementKind> {
    let (input, name) = name(start)?;
    let (input, parent) = parent(input)?;
    let (rest, body) = block(input)?;
    let is_app = matches!(parent, Some(Type::Named(parent, _)) if parent == "App");
    let mut members = if is_app { vec![main_of(body, name.span)] } else { build::statements_of(body) };
    let own: HashSet<String> = members.iter().flat_map(defined).map(|name| name.text.clone()).collect();
    // Whatever hides a member is renamed with it, so each name still means what it did.
    names::each_name(&mut members, &mut |text, role| {
        if role != names::Role::Member && own.contains(text.split('.').next().unwrap_or("")) {
            *text = format!("{}.{text}", name.text);
        }
    });
    Ok((rest, StatementKind::Object(name, members)))
}

fn main_of(body: Expr, at: Span) -> Statement {
    let (span, named) = (body.span, |text: &str| Name { text: text.into(), span: at });
    let written = Written { result: Some(Type::of("Unit", [])), ..Written::default() };
    let main = Lambda { pattern: Pattern::Name(named("args")), body, form: LambdaForm::Arrow, written };
    Statement { kind: StatementKind::Def(named("main"), Arc::new(main)), span }
}

pub fn defined(statement: &Statement) -> Vec<&Name> {
    match &statement.kind {
        StatementKind::Bind(pattern, _, Keyword::Val | Keyword::Var) => pattern.names(),
        StatementKind::Def(name, _) | StatementKind::Object(name, _) => vec![name],
        _ => Vec::new(),
    }
}
