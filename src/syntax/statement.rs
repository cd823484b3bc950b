//! Statements, commands and whole scripts.

use std::sync::Arc;

use nom::branch::alt;
use nom::combinator::{cut, opt};
use nom::sequence::{delimited, separated_pair, terminated};
use nom::{Err, Parser};

use super::ast::{
    Command, Expr, ExprKind, Lambda, LambdaForm, Link, LinkKind, Name, Operator, Pattern, Statement, StatementKind,
};
use super::expression::{block, chain, condition, expression, links, pattern, postfix};
use super::lexer::{Token, TokenKind, tokenize};
use super::tokens::{Failure, Parsed, Spacing, Tokens, annotation, expected, member_name, name, nested, token};
use super::{Result, SourceId, Span, holes};

/// Commands whose arguments are words or file names.
const WORD_COMMANDS: [&str; 6] = ["report", "help", "set", "load", "save", "export"];

/// Commands whose one argument is the rest of the statement.
const ONE_ARGUMENT_COMMANDS: [&str; 9] =
    ["lineage", "stages", "submit", "partitions", "describe", "trace", "step", "advise", "type"];

pub fn parse(text: &str, source: SourceId) -> Result<Vec<Statement>> {
    finish(script(start(&tokenize(text, source))))
}

/// Parses a line that starts with `|>` or `.` as though the name `subject` stood before it.
pub fn parse_continuation(subject: &str, text: &str, source: SourceId) -> Result<Vec<Statement>> {
    finish(continuation(subject, start(&tokenize(text, source))))
}

/// Whether more lines could turn `text` into a whole script.
pub fn is_unfinished(text: &str) -> bool {
    let tokens = tokenize(text, SourceId::default());
    let input = start(&tokens);
    match if input.is("|>") || input.is(".") { continuation("it", input) } else { script(input) } {
        Err(Err::Error(Failure::Expected(_, at, _)) | Err::Failure(Failure::Expected(_, at, _))) => {
            matches!(at.peek().kind, TokenKind::End | TokenKind::Unclosed(_))
        }
        _ => false,
    }
}

fn start<'a>(tokens: &'a [Token<'a>]) -> Tokens<'a> {
    Tokens { rest: tokens, previous: tokens[0].span, spacing: Spacing::Lines, depth: 0 }
}

fn finish(parsed: Parsed<Vec<Statement>>) -> Result<Vec<Statement>> {
    use nom::Finish;
    parsed.finish().map(|(_, statements)| statements).map_err(Failure::into_diagnostic)
}

fn script(input: Tokens) -> Parsed<Vec<Statement>> {
    match statements(input)? {
        (rest, _) if !rest.at_end() => expected("a statement", rest),
        parsed => Ok(parsed),
    }
}

fn continuation<'a>(subject: &str, start: Tokens<'a>) -> Parsed<'a, Vec<Statement>> {
    let head = Expr { kind: ExprKind::Name(subject.into()), span: start.peek().span };
    let mut members = Vec::new();
    let (rest, ()) = postfix(start, &mut members)?;
    let (rest, expr) = links(start, rest, chain(head, members, rest.since(start)), 0)?;
    let (rest, mut statements) = script(end_of_statement(rest)?.0)?;
    statements.insert(0, Statement { span: expr.span, kind: StatementKind::Expr(expr) });
    Ok((rest, statements))
}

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

fn end_of_statement(input: Tokens) -> Parsed<()> {
    if ends_statement(input) { Ok((input, ())) } else { expected("the end of the statement", input) }
}

pub fn statement(start: Tokens) -> Parsed<Statement> {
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
        match words.last_mut().filter(|_| !next.follows_space) {
            Some(word) => {
                word.text.push_str(text);
                word.span = Span::to(word.span, next.span);
            }
            None => words.push(Name { text: text.into(), span: next.span }),
        }
        input = input.advance();
    }
    (input, words)
}
