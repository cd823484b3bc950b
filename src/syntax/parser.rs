//! Statements, expressions and patterns, each of which may hold the others.

use std::sync::Arc;

use nom::branch::alt;
use nom::combinator::{cut, opt};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{Err, Parser};

use super::ast::{
    Argument, Command, Expr, ExprKind, Lambda, LambdaForm, Link, LinkKind, Literal, Name, Operator, Pattern, Statement,
    StatementKind,
};
use super::lexer::{Piece, Token, TokenKind};
use super::tokens::{
    Failure, Parsed, Spacing, Tokens, annotation, expected, in_parentheses, member_name, name, nested, refuse, token,
    type_arguments,
};
use super::{Diagnostic, Span, holes};

/// Commands whose arguments are words or file names.
const WORD_COMMANDS: [&str; 6] = ["report", "help", "set", "load", "save", "export"];

/// Commands whose one argument is the rest of the statement.
const ONE_ARGUMENT_COMMANDS: [&str; 9] =
    ["lineage", "stages", "submit", "partitions", "describe", "trace", "step", "advise", "type"];

/// Statements up to the end of the text or a closing brace.
pub fn statements(mut input: Tokens) -> Parsed<Vec<Statement>> {
    let mut statements = Vec::new();
    while !input.at_end() && !input.is("}") {
        if input.is(";") {
            input = input.advance();
        } else if input.is("import") {
            input = words(input.advance()).0;
        } else {
            let (rest, statement) = terminated(statement, end_of_statement).parse(input)?;
            statements.push(statement);
            input = rest;
        }
    }
    Ok((input, statements))
}

fn ends_statement(input: Tokens) -> bool {
    input.at_end() || input.peek().starts_line || input.is(";") || input.is("}")
}

pub fn end_of_statement(input: Tokens) -> Parsed<()> {
    if ends_statement(input) { Ok((input, ())) } else { expected("the end of the statement", input) }
}

fn statement(start: Tokens) -> Parsed<Statement> {
    let (rest, kind) = match start.peek().text {
        "def" => cut(definition).parse(start.advance())?,
        "for" => cut(for_loop).parse(start.advance())?,
        "while" => (condition, cut(body))
            .map(|(condition, body)| StatementKind::While(condition, body))
            .parse(start.advance())?,
        "val" | "var" => cut(binding).parse(start.advance())?,
        ":" => cut(command).parse(start.advance())?,
        _ => alt((binding, update, expression.map(StatementKind::Expr))).parse(start)?,
    };
    Ok((rest, Statement { kind, span: rest.since(start) }))
}

fn binding(input: Tokens) -> Parsed<StatementKind> {
    let (rest, (pattern, value)) = separated_pair(pattern, token("`=`"), cut(expression)).parse(input)?;
    Ok((rest, StatementKind::Bind(pattern, holes::close(value))))
}

/// `name += expr`, which is `name = name + expr`.
fn update(start: Tokens) -> Parsed<StatementKind> {
    let (input, name) = name(start)?;
    let symbol = input.peek().text.strip_suffix('=').filter(|symbol| !matches!(*symbol, "<" | ">"));
    let Some(operator) = symbol.and_then(Operator::spelt) else { return expected("an expression", start) };
    let (rest, right) = cut(expression).parse(input.advance())?;
    let old = Expr { kind: ExprKind::Name(name.text.clone()), span: name.span };
    let link = Link { kind: LinkKind::Binary(operator, right), span: rest.since(input) };
    Ok((rest, StatementKind::Update(name, chain(old, vec![link], rest.since(start)))))
}

fn definition(input: Tokens) -> Parsed<StatementKind> {
    let (input, name) = name(input)?;
    let (input, parameters) =
        if input.is("(") { pattern(input)? } else { (input, Pattern::Tuple(Vec::new(), name.span)) };
    let (input, _) = (annotation, token("`=`")).parse(input)?;
    let (rest, body) = nested(input, input.spacing, expression)?;
    Ok((rest, StatementKind::Def(name, Arc::new(Lambda { pattern: parameters, body, form: LambdaForm::Arrow }))))
}

fn for_loop(input: Tokens) -> Parsed<StatementKind> {
    let generator =
        |input| nested(input, Spacing::Free, |input| separated_pair(pattern, token("`<-`"), expression).parse(input));
    let (rest, ((pattern, list), body)) = (delimited(token("`(`"), generator, token("`)`")), body).parse(input)?;
    Ok((rest, StatementKind::For(pattern, list, body)))
}

/// A loop's statements: a block, or just one.
fn body(input: Tokens) -> Parsed<Vec<Statement>> {
    match opt(block).parse(input)? {
        (rest, Some(Expr { kind: ExprKind::Block(statements), .. })) => Ok((rest, statements)),
        (rest, Some(lambda)) => Ok((rest, vec![Statement { span: lambda.span, kind: StatementKind::Expr(lambda) }])),
        (_, None) => nested(input, input.spacing, statement).map(|(rest, statement)| (rest, vec![statement])),
    }
}

fn command(input: Tokens) -> Parsed<StatementKind> {
    let (mut input, name) = member_name(input)?;
    let mut command = Command { name, args: Vec::new(), words: Vec::new() };
    if WORD_COMMANDS.contains(&command.name.text.as_str()) {
        (input, command.words) = words(input);
    }
    let takes_one = ONE_ARGUMENT_COMMANDS.contains(&command.name.text.as_str());
    while !ends_statement(input) && !input.is("else") && (command.args.is_empty() || !takes_one) {
        let (rest, argument) = nested(input, if takes_one { Spacing::Lines } else { Spacing::Arguments }, expression)?;
        command.args.push(argument);
        input = rest;
    }
    Ok((input, StatementKind::Command(command)))
}

/// The rest of the statement, split at spaces. A string in quotes is one word.
fn words(mut input: Tokens) -> (Tokens, Vec<Name>) {
    let mut words: Vec<Name> = Vec::new();
    let mut braces = 0;
    while !ends_statement(input) || braces > 0 && input.is("}") {
        let next = input.peek();
        braces += i32::from(next.text == "{") - i32::from(next.text == "}");
        let text = if let TokenKind::Str(text) = &next.kind { text } else { next.text };
        match words.last_mut() {
            Some(word) if !next.follows_space => {
                word.text.push_str(text);
                word.span = Span::to(word.span, next.span);
            }
            _ => words.push(Name { text: text.into(), span: next.span }),
        }
        input = input.advance();
    }
    (input, words)
}

fn expression(input: Tokens) -> Parsed<Expr> {
    binary(input, 0)
}

/// An operand and every operator after it that binds at least as tightly as `weakest`.
fn binary(start: Tokens, weakest: u8) -> Parsed<Expr> {
    let (input, head) = operand(start)?;
    links(start, input, head, weakest)
}

pub fn links<'a>(start: Tokens<'a>, mut input: Tokens<'a>, head: Expr, weakest: u8) -> Parsed<'a, Expr> {
    let mut links = Vec::new();
    loop {
        let from = input;
        let operator =
            Operator::spelt(input.peek().text).filter(|op| op.precedence() >= weakest && !input.at_line_end());
        if let Some(operator) = operator {
            let (rest, right) = cut(|input| binary(input, operator.precedence() + 1)).parse(input.advance())?;
            links.push(Link { kind: LinkKind::Binary(operator, right), span: rest.since(from) });
            input = rest;
        } else if input.is("|>") && weakest == 0 {
            let (rest, name) = cut(member_name).parse(input.advance())?;
            links.push(Link { kind: LinkKind::Pipe(name), span: rest.since(from) });
            input = postfix(rest, &mut links)?.0;
        } else {
            return Ok((input, chain(head, links, input.since(start))));
        }
    }
}

pub fn chain(head: Expr, links: Vec<Link>, span: super::Span) -> Expr {
    if links.is_empty() { head } else { Expr { kind: ExprKind::Chain(Box::new(head), links), span } }
}

/// The members and calls that follow a value.
pub fn postfix<'a>(mut input: Tokens<'a>, links: &mut Vec<Link>) -> Parsed<'a, ()> {
    loop {
        let next = input.peek();
        let starts_anew =
            input.at_line_end() || input.spacing == Spacing::Arguments && next.follows_space && next.text == "(";
        let (rest, kind) = match next.text {
            "." => cut(member_name).map(LinkKind::Member).parse(input.advance())?,
            _ if starts_anew => return Ok((input, ())),
            "(" => cut(in_parentheses(argument)).map(LinkKind::Call).parse(input)?,
            "{" => block
                .map(|value| LinkKind::Call(vec![Argument { name: None, value: holes::close(value) }]))
                .parse(input)?,
            "[" if input.advance().is("(") || input.advance().peek().text.starts_with(char::is_uppercase) => {
                input = cut(type_arguments).parse(input)?.0;
                continue;
            }
            "[" => {
                let error = Diagnostic::error("square brackets do not index").at(next.span, "this is Python's way");
                return refuse(error.help("write list(0) for a list, pair._1 for a tuple and row.name for a record"));
            }
            _ => return Ok((input, ())),
        };
        links.push(Link { kind, span: rest.since(input) });
        input = rest;
    }
}

fn argument(input: Tokens) -> Parsed<Argument> {
    let (input, name) = opt(terminated(name, token("`=`"))).parse(input)?;
    expression(input).map(|(rest, value)| (rest, Argument { name, value: holes::close(value) }))
}

fn operand(start: Tokens) -> Parsed<Expr> {
    let prefixed = |wrap: fn(Box<Expr>) -> ExprKind| {
        let (rest, operand) = nested(start.advance(), start.spacing, operand)?;
        Ok((rest, Expr { kind: wrap(Box::new(operand)), span: rest.since(start) }))
    };
    match start.peek().text {
        "!" => return prefixed(ExprKind::Not),
        "-" if !matches!(start.advance().peek().kind, TokenKind::Number) => return prefixed(ExprKind::Negate),
        "if" => return nested(start, start.spacing, conditional),
        _ => {}
    }
    if let (body, Some(pattern)) = opt(parameters).parse(start)? {
        let (rest, body) = nested(body, start.spacing, |input| cut(expression).parse(input))?;
        return Ok((rest, lambda(pattern, body, rest.since(start))));
    }
    let (input, head) = primary(opt(token("`new`")).parse(start)?.0)?;
    let mut links = Vec::new();
    let (rest, ()) = postfix(input, &mut links)?;
    Ok((rest, chain(head, links, rest.since(start))))
}

fn parameters(input: Tokens) -> Parsed<Pattern> {
    terminated(pattern, token("`=>`")).parse(input)
}

fn lambda(pattern: Pattern, body: Expr, span: super::Span) -> Expr {
    Expr { kind: ExprKind::Lambda(Arc::new(Lambda { pattern, body, form: LambdaForm::Arrow })), span }
}

fn pattern(start: Tokens) -> Parsed<Pattern> {
    let tuple = |input| {
        let (rest, mut parts) = in_parentheses(pattern)(input)?;
        Ok((rest, if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, rest.since(start)) }))
    };
    terminated(alt((token("`_`").map(Pattern::Ignore), name.map(Pattern::Name), tuple)), annotation).parse(start)
}

/// `(condition)`
fn condition(input: Tokens) -> Parsed<Expr> {
    let inner = |input| nested(input, Spacing::Free, expression);
    cut(delimited(token("`(`"), inner, token("`)`"))).parse(input)
}

fn conditional(start: Tokens) -> Parsed<Expr> {
    let (rest, (condition, then)) = (condition, cut(branch)).parse(start.advance())?;
    let (rest, otherwise) = opt(preceded(token("`else`"), cut(branch))).parse(rest)?;
    let kind = ExprKind::If(Box::new(condition), Box::new(then), otherwise.map(Box::new));
    Ok((rest, Expr { kind, span: rest.since(start) }))
}

/// One side of an `if`. A single statement counts as a block that holds it.
fn branch(input: Tokens) -> Parsed<Expr> {
    let (rest, statement) = statement(input)?;
    Ok(match statement.kind {
        StatementKind::Expr(expr) => (rest, expr),
        _ => (rest, Expr { span: statement.span, kind: ExprKind::Block(vec![statement]) }),
    })
}

/// `{ statements }`, or a lambda whose body they are: `{ x => … }`, `{ case (k, v) => … }`.
fn block(start: Tokens) -> Parsed<Expr> {
    let (input, opened) = token("`{`")(start)?;
    nested(input, Spacing::Lines, |input| {
        let (first, pattern) = opt(alt((preceded(token("`case`"), cut(parameters)), parameters))).parse(input)?;
        let (rest, body) = cut(statements).parse(first)?;
        if !rest.is("}") {
            return Err(Err::Failure(Failure::Expected("`}`", rest, Some(opened))));
        }
        let span = rest.advance().since(start);
        let expr = match pattern {
            Some(pattern) => lambda(pattern, Expr { kind: ExprKind::Block(body), span: rest.since(first) }, span),
            None => Expr { kind: ExprKind::Block(body), span },
        };
        Ok((rest.advance(), expr))
    })
}

fn primary(start: Tokens) -> Parsed<Expr> {
    let next = start.peek();
    let literal = |literal| (start.advance(), ExprKind::Literal(literal));
    let (rest, kind) = match (&next.kind, next.text) {
        (TokenKind::Number, _) => number(start, "")?,
        (TokenKind::Str(text), _) if next.text.starts_with('\'') => literal(Literal::Char(text.clone())),
        (TokenKind::Str(text), _) => literal(Literal::Str(text.clone())),
        (TokenKind::Interpolation(pieces), _) => interpolation(start, pieces)?,
        (_, "-") => number(start.advance(), "-")?,
        (_, "true" | "false") => literal(Literal::Bool(next.text == "true")),
        (_, "None") => literal(Literal::None),
        (_, "_") => (start.advance(), ExprKind::Hole),
        (_, "{") => return block(start),
        (_, "(") => cut(parenthesised).parse(start)?,
        (_, "lambda" | "not") if is_operand(start.advance().peek()) => {
            let help = if next.text == "not" { "write !condition" } else { "write x => x + 1, or just _ + 1" };
            return refuse(
                Diagnostic::error(format!("`{}` is Python", next.text))
                    .at(next.span, "not in this language")
                    .help(help),
            );
        }
        _ => match name(start) {
            Ok((rest, name)) => (rest, ExprKind::Name(name.text)),
            Err(_) => return expected("an expression", start),
        },
    };
    Ok((rest, Expr { kind, span: rest.since(start) }))
}

fn is_operand(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Word)
        && !token.starts_line
        && token.text != "else"
        && Operator::spelt(token.text).is_none()
}

/// A tuple, a record, or one expression in parentheses.
fn parenthesised(start: Tokens) -> Parsed<ExprKind> {
    let field = || terminated(member_name, token("`=`"));
    if field().parse(start.advance()).is_ok() {
        return in_parentheses(|input| (field(), expression).parse(input)).map(ExprKind::Record).parse(start);
    }
    let (rest, mut items) = in_parentheses(expression)(start)?;
    Ok((rest, if items.len() == 1 { items.remove(0).kind } else { ExprKind::Tuple(items) }))
}

fn number<'a>(input: Tokens<'a>, sign: &str) -> Parsed<'a, ExprKind> {
    let token = input.peek();
    let text = token.text.replace('_', "");
    let whole = text.strip_suffix(['L', 'l']).unwrap_or(&text);
    let (digits, radix) = whole.strip_prefix("0x").map_or((whole, 10), |digits| (digits, 16));
    let literal = if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let too_large = ("this number is too large for an Int", "an Int has 64 bits; add .0 to make it a Double");
        i64::from_str_radix(&format!("{sign}{digits}"), radix).map(Literal::Int).map_err(|_| too_large)
    } else {
        match format!("{sign}{}", text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(&text)).parse::<f64>() {
            Ok(x) if x.is_finite() => Ok(Literal::Double(x)),
            Ok(_) => Err(("this number is too large for a Double", "the largest is about 1.8e308")),
            Err(_) => Err(("this is not a number", "numbers look like 1, 2.5 or 1e6, and names start with a letter")),
        }
    };
    match literal {
        Ok(literal) => Ok((input.advance(), ExprKind::Literal(literal))),
        Err((message, help)) => refuse(Diagnostic::error(message).at(token.span, "here").help(help)),
    }
}

fn interpolation<'a>(input: Tokens<'a>, pieces: &'a [Piece<'a>]) -> Parsed<'a, ExprKind> {
    let mut parts = Vec::new();
    for piece in pieces {
        parts.push(match piece {
            Piece::Text(text) => Expr { kind: ExprKind::Literal(Literal::Str(text.clone())), span: input.peek().span },
            Piece::Code(tokens) => {
                let whole = |input| match expression(input)? {
                    (rest, _) if !rest.at_end() => expected("`}`", rest),
                    parsed => Ok(parsed),
                };
                match nested(Tokens { rest: tokens, previous: input.peek().span, ..input }, Spacing::Free, whole) {
                    Ok((_, expr)) => expr,
                    Err(Err::Error(failure) | Err::Failure(failure)) => return refuse(failure.into_diagnostic()),
                    Err(other) => return Err(other),
                }
            }
        });
    }
    Ok((input.advance(), ExprKind::Interpolation(parts)))
}
