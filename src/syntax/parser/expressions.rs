//! Operators, calls, lambdas, blocks and conditionals.

use nom::combinator::{cut, opt};
use nom::sequence::{delimited, preceded, terminated};
use nom::{Err, Parser};

use super::patterns::{self, Parameters};
use super::{branch, literals, loops, partitioners, starts_case, statements, types};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{
    Argument, CaseKind, Expr, ExprKind, Lambda, LambdaForm, Link, LinkKind, Literal, Operator, Type, Written,
};
use crate::syntax::build::{self, chain};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tokens::{
    Failure, KEYWORDS, Parsed, Spacing, Tokens, expected, in_parentheses, member_name, name, nested, refuse, token,
};
use crate::syntax::{holes, unsupported};

/// That of a method which stands between its receiver and its argument, as in `a union b`.
const WORD_PRECEDENCE: u8 = 1;

/// Words that are never such a method. Most are Python's operators, which get their own help.
const NO_METHODS: [&str; 7] = ["and", "or", "in", "is", "not", "yield", "lambda"];

pub fn expression(input: Tokens) -> Parsed<Expr> {
    binary(input, 0)
}

/// An operand and every operator after it that binds at least as tightly as `weakest`.
fn binary(start: Tokens, weakest: u8) -> Parsed<Expr> {
    let (input, head) = operand(start)?;
    links(start, input, head, weakest)
}

pub fn links<'a>(start: Tokens<'a>, mut input: Tokens<'a>, mut head: Expr, weakest: u8) -> Parsed<'a, Expr> {
    let mut links = Vec::new();
    loop {
        let from = input;
        let takes_words = weakest <= WORD_PRECEDENCE && !input.at_line_end() && input.spacing != Spacing::Arguments;
        if let Some(operator) = operator_at(input).filter(|operator| operator.precedence() >= weakest) {
            if operator.groups_right() {
                let left = chain(head, std::mem::take(&mut links), input.since(start));
                (input, head) = grouped_right(left, input, operator.precedence())?;
                continue;
            }
            let (rest, right) = cut(|input| binary(input, operator.precedence() + 1)).parse(input.advance())?;
            links.push(Link { kind: LinkKind::Binary(operator, right), span: rest.since(from) });
            input = rest;
        } else if input.is("|>") && weakest == 0 {
            let (rest, name) = cut(member_name).parse(input.advance())?;
            links.push(Link { kind: LinkKind::Pipe(name), span: rest.since(from) });
            input = postfix(rest, &mut links)?.0;
        } else if takes_words && input.is("match") {
            let (rest, cases) = cut(patterns::cases_in_braces).parse(input.advance())?;
            links.push(Link { kind: LinkKind::Match(cases), span: from.peek().span });
            input = rest;
        } else if takes_words && is_infix_method(input) {
            input = infix_call(input, &mut links)?.0;
        } else {
            return Ok((input, chain(head, links, input.since(start))));
        }
    }
}

fn operator_at(input: Tokens) -> Option<Operator> {
    Operator::spelt(input.peek().text).filter(|_| !input.at_line_end())
}

/// Each `::` copies the list.
const MAX_PREPENDED: usize = 1000;

/// `first :: b :: last`, as a flat chain from `last` backwards.
fn grouped_right(first: Expr, mut input: Tokens, precedence: u8) -> Parsed<Expr> {
    let (start, mut last, mut links) = (first.span, first, Vec::new());
    while let Some(operator) = operator_at(input).filter(|next| next.groups_right() && next.precedence() == precedence)
    {
        if links.len() == MAX_PREPENDED {
            let error = Diagnostic::error(format!("at most {MAX_PREPENDED} items can be put before a list in a row"));
            return refuse(error.at(input.peek().span, "one too many").help("write List(a, b, …)"));
        }
        let (rest, right) = cut(|input| binary(input, precedence + 1)).parse(input.advance())?;
        let left = std::mem::replace(&mut last, right);
        links.push(Link { span: left.span.to(input.peek().span), kind: LinkKind::Binary(operator, left) });
        input = rest;
    }
    links.reverse();
    Ok((input, chain(last, links, start.to(input.previous))))
}

fn starts_operand(input: Tokens) -> bool {
    let token = input.peek();
    let is_value = match token.kind {
        TokenKind::Word => !KEYWORDS.contains(&token.text) || ["true", "false", "None", "new"].contains(&token.text),
        TokenKind::Symbol => token.text == "(" || token.text == "{",
        TokenKind::Invalid(_) | TokenKind::Unclosed(_) | TokenKind::End => false,
        _ => true,
    };
    is_value && !input.at_line_end()
}

fn is_infix_method(input: Tokens) -> bool {
    name(input).is_ok() && !NO_METHODS.contains(&input.peek().text) && starts_operand(input.advance())
}

/// `method argument`, which is `.method(argument)`.
fn infix_call<'a>(start: Tokens<'a>, links: &mut Vec<Link>) -> Parsed<'a, ()> {
    let (input, method) = name(start)?;
    let (rest, value) = cut(|input| binary(input, WORD_PRECEDENCE + 1)).parse(input)?;
    let values = match value.kind {
        ExprKind::Tuple(values) => values.into_iter().map(holes::close).collect(),
        _ if input.is("(") || input.is("{") => vec![holes::close(value)],
        _ => vec![value],
    };
    links.extend([build::member(&method.text, method.span), build::arguments(values, rest.since(input))]);
    Ok((rest, ()))
}

/// The members and calls that follow a value.
pub fn postfix<'a>(mut input: Tokens<'a>, links: &mut Vec<Link>) -> Parsed<'a, ()> {
    loop {
        let next = input.peek();
        let starts_anew =
            input.at_line_end() || input.spacing == Spacing::Arguments && next.follows_space && next.text == "(";
        let (rest, kind) = match next.text {
            "." if let Some(operator) =
                Operator::spelt(input.advance().peek().text).filter(|it| it.precedence() > WORD_PRECEDENCE) =>
            {
                cut(condition).map(|operand| LinkKind::Binary(operator, operand)).parse(input.advance().advance())?
            }
            "." => cut(member_name).map(LinkKind::Member).parse(input.advance())?,
            _ if starts_anew => break,
            "(" => cut(in_parentheses(argument)).map(LinkKind::Call).parse(input)?,
            "{" => block
                .map(|value| LinkKind::Call(vec![Argument { name: None, value: holes::close(value) }]))
                .parse(input)?,
            "[" if starts_type(input.advance()) => cut(types::arguments).map(LinkKind::Types).parse(input)?,
            "[" => {
                let error = Diagnostic::error("square brackets do not index").at(next.span, "this is Python's way");
                return refuse(error.help("write list(0) for a list, pair._1 for a tuple and row.name for a record"));
            }
            _ => break,
        };
        links.push(Link { kind, span: rest.since(input) });
        input = rest;
    }
    Ok((input, ()))
}

fn starts_type(input: Tokens) -> bool {
    input.is("(")
        || input.peek().text.starts_with(char::is_uppercase)
        || ["org", "java", "scala"].contains(&input.peek().text)
}

fn argument(input: Tokens) -> Parsed<Argument> {
    let (input, name) = opt(terminated(name, token("`=`"))).parse(input)?;
    typed_expression(input).map(|(rest, value)| (rest, Argument { name, value: holes::close(value) }))
}

/// Inside parentheses: an expression, perhaps with `: Type`.
fn typed_expression(input: Tokens) -> Parsed<Expr> {
    let (input, value) = expression(input)?;
    let (rest, ty) = types::annotation(input, true)?;
    if rest.is("*") && matches!(&ty, Some(Type::Named(name, _)) if name == "_") {
        let error = Diagnostic::error("a list cannot be spread into arguments").at(rest.advance().since(input), "here");
        return refuse(error.help("write xs.toList, xs.toSet or xs.toMap, or pass the list itself"));
    }
    Ok((rest, if let Some(ty) = ty { build::ascribed(value, ty) } else { value }))
}

fn operand(start: Tokens) -> Parsed<Expr> {
    let prefixed = |wrap: fn(Box<Expr>) -> ExprKind| {
        let (rest, operand) = nested(start.advance(), start.spacing, operand)?;
        Ok((rest, Expr { kind: wrap(Box::new(operand)), span: rest.since(start) }))
    };
    let next = start.advance();
    match start.peek().text {
        "!" => return prefixed(ExprKind::Not),
        "-" if !matches!(next.peek().kind, TokenKind::Number) => return prefixed(ExprKind::Negate),
        "if" => return nested(start, start.spacing, conditional),
        "for" => return nested(start, start.spacing, |input| cut(loops::for_loop).parse(input)),
        "throw" if next.is("new") => return nested(start, start.spacing, thrown),
        "throw" if next.is_word_on_line() && Operator::spelt(next.peek().text).is_none() => {
            let (rest, exception) = nested(next, start.spacing, expression)?;
            return Ok((rest, build::call("throw again", [exception], rest.since(start))));
        }
        "return" if starts_operand(next) && Operator::spelt(next.peek().text).is_none() => {
            let (rest, value) = nested(next, start.spacing, expression)?;
            return Ok((rest, build::call("return", [value], rest.since(start))));
        }
        _ => {}
    }
    if !start.is_guard
        && let (body, Some(parameters)) = opt(lambda_head).parse(start)?
    {
        let (rest, body) = nested(body, start.spacing, |input| cut(branch).parse(input))?;
        return Ok((rest, lambda(parameters, body, rest.since(start))));
    }
    let (rest, value) = if start.is("new") { cut(made).parse(next)? } else { with_suffixes(start, None)? };
    // `f _` is the function `f`.
    let is_named = matches!(value.kind, ExprKind::Name(_) | ExprKind::Chain(..));
    if is_named && rest.is("_") && !rest.peek().starts_line && rest.spacing != Spacing::Arguments {
        return Ok((rest.advance(), as_function(value, rest.advance().since(start))));
    }
    Ok((rest, value))
}

/// A primary and what follows it, with `first` as a link in between.
fn with_suffixes(start: Tokens, first: Option<Link>) -> Parsed<Expr> {
    let (input, head) = primary(start)?;
    let mut links = Vec::from_iter(first);
    let (rest, ()) = postfix(input, &mut links)?;
    Ok((rest, chain(head, links, rest.since(start))))
}

/// What follows `new`. It is a call, whether or not that is written.
fn made(start: Tokens) -> Parsed<Expr> {
    let span = start.peek().span;
    if let Some(members) = partitioners::past_parent(start).filter(|rest| rest.is("{")) {
        return partitioners::anonymous(members, "Partitioner", span);
    }
    if start.is("Array") && start.advance().is("[") {
        return with_suffixes(start, Some(build::member("ofDim", span)));
    }
    let (rest, value) = with_suffixes(start, None)?;
    let is_called = matches!(&value.kind, ExprKind::Chain(_, links) if links.iter().any(|link| matches!(link.kind, LinkKind::Call(_))));
    Ok((rest, if is_called { value } else { build::followed_by(value, [build::arguments([], span)]) }))
}

/// `throw new SomeException(message)`
fn thrown(start: Tokens) -> Parsed<Expr> {
    let (input, class) = cut(types::simple_type).parse(start.advance().advance())?;
    let (rest, values) = opt(in_parentheses(expression)).parse(input)?;
    let span = rest.since(start);
    let text = |text: &str| build::literal(Literal::Str(text.into()), span);
    let mut parts = vec![text(if let Type::Named(name, _) = &class { name } else { "Exception" })];
    parts.extend(values.into_iter().flatten().take(1).flat_map(|message| [text(": "), message]));
    Ok((rest, build::call("sys.error", [Expr { kind: ExprKind::Interpolation(parts), span }], span)))
}

fn as_function(function: Expr, span: Span) -> Expr {
    let given = build::hidden("argument", span);
    let body = build::followed_by(function, [build::arguments([build::read(&given)], span)]);
    let pattern = crate::syntax::ast::Pattern::Name(given);
    build::function(Lambda { pattern, body, form: LambdaForm::Cases, written: Written::default() }, span)
}

fn lambda_head(input: Tokens) -> Parsed<Parameters> {
    terminated(patterns::parameters, token("`=>`")).parse(input)
}

fn lambda(Parameters { pattern, types }: Parameters, body: Expr, span: Span) -> Expr {
    build::function(
        Lambda { pattern, body, form: LambdaForm::Arrow, written: Written { types, ..Written::default() } },
        span,
    )
}

/// `(condition)`
pub fn condition(input: Tokens) -> Parsed<Expr> {
    let inner = |input| nested(input, Spacing::Free, expression);
    cut(delimited(token("`(`"), inner, token("`)`"))).parse(input)
}

fn conditional(start: Tokens) -> Parsed<Expr> {
    let (rest, (condition, then)) = (condition, cut(branch)).parse(start.advance())?;
    let (rest, otherwise) = opt(preceded(token("`else`"), cut(branch))).parse(rest)?;
    let kind = ExprKind::If(Box::new(condition), Box::new(then), otherwise.map(Box::new));
    Ok((rest, Expr { kind, span: rest.since(start) }))
}

/// `{ statements }`, or a lambda whose body they are: `{ x => … }`, `{ case (k, v) => … }`.
pub fn block(start: Tokens) -> Parsed<Expr> {
    let (input, opened) = token("`{`")(start)?;
    if starts_case(input) {
        let (rest, mut cases) = patterns::cases_in_braces(start)?;
        let tests_type = matches!(cases[0].pattern.kind, CaseKind::Typed(..));
        let takes_all = cases.len() == 1 && cases[0].guard.is_none() && !tests_type;
        return Ok(match patterns::plain(&cases[0].pattern).filter(|_| takes_all) {
            Some(parameters) => (rest, lambda(parameters, cases.remove(0).body, rest.since(start))),
            None => (rest, build::by_cases(cases, rest.since(start))),
        });
    }
    nested(input, Spacing::Lines, |input| {
        let (first, parameters) = opt(lambda_head).parse(Tokens { is_guard: false, ..input })?;
        let (rest, body) = cut(statements).parse(first)?;
        if !rest.is("}") {
            return Err(Err::Failure(Failure::Expected("`}`", rest, Some(opened))));
        }
        let span = rest.advance().since(start);
        let expr = match parameters {
            Some(parameters) => lambda(parameters, build::block(body, rest.since(first)), span),
            None => build::block(body, span),
        };
        Ok((rest.advance(), expr))
    })
}

fn primary(start: Tokens) -> Parsed<Expr> {
    if let Some(error) = unsupported::absent_expression(start) {
        return refuse(error);
    }
    let (rest, kind) = match start.peek().text {
        "_" => (start.advance(), ExprKind::Hole),
        "{" => return block(start),
        "(" => cut(parenthesised).parse(start)?,
        _ => match (opt(literals::literal).parse(start)?, name(start)) {
            ((rest, Some(literal)), _) => return Ok((rest, literal)),
            (_, Ok((rest, name))) => (rest, ExprKind::Name(name.text)),
            (_, Err(_)) => return expected("an expression", start),
        },
    };
    Ok((rest, Expr { kind, span: rest.since(start) }))
}

/// A tuple, a record, or one expression in parentheses.
fn parenthesised(start: Tokens) -> Parsed<ExprKind> {
    let field = || terminated(member_name, token("`=`"));
    if field().parse(start.advance()).is_ok() {
        return in_parentheses(|input| (field(), expression).parse(input)).map(ExprKind::Record).parse(start);
    }
    let (rest, mut items) = in_parentheses(typed_expression)(start)?;
    Ok((rest, if items.len() == 1 { items.remove(0).kind } else { ExprKind::Tuple(items) }))
}
