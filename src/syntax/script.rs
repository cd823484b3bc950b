//! Whole scripts, and entries at the prompt.

use nom::Err;

use super::ast::{Expr, ExprKind, Statement, StatementKind};
use super::lexer::{Token, TokenKind, tokenize};
use super::parser::{chain, end_of_statement, links, postfix, statements};
use super::tokens::{Failure, Parsed, Spacing, Tokens, expected};
use super::{Result, SourceId};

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
