//! Whole scripts, and entries at the prompt.

use nom::Err;

use super::ast::{Expr, ExprKind, Name, Statement, StatementKind};
use super::lexer::{Token, TokenKind, tokenize};
use super::parser::{end_of_statement, links, past_idle_lines, postfix, statements, whole_statement};
use super::tokens::{Failure, Parsed, Spacing, Tokens, expected};
use super::{build, python, sql, transcript};
use crate::diagnostic::{Diagnostic, Result, SourceId, Sources};

pub fn parse(text: &str, source: SourceId) -> Result<Vec<Statement>> {
    let tokens = tokenize(text, source);
    let parsed = finish(script(start(&tokens)));
    if source == SourceId::BUILT_IN {
        return parsed;
    }
    match python_in(text, &tokens, parsed.is_ok()) {
        Some(error) => Err(error),
        None => parsed.map_err(|error| explained(error, text)),
    }
}

fn python_in(text: &str, tokens: &[Token], parses: bool) -> Option<Diagnostic> {
    python::program(text, tokens, parses).or_else(|| python::false_friend(text, tokens))
}

/// Parses a file, which may be a transcript. One that ends in an object with a `main` calls that.
pub fn parse_script(name: &str, text: &str, sources: &mut Sources) -> Result<Vec<Statement>> {
    let text = without_output(text);
    let mut statements = parse(&text, sources.add(name, &text, 1))?;
    let is_definition =
        |statement: &&Statement| matches!(statement.kind, StatementKind::Object(..) | StatementKind::Def(..));
    if let Some(main) = statements.iter().rev().take_while(is_definition).find_map(main_of) {
        let args = Expr { kind: ExprKind::Name("args".into()), span: main.span };
        statements.push(build::statement(build::call(&main.text, [args], main.span)));
    }
    Ok(statements)
}

/// An entry at the prompt, without the prompts and output that were pasted with it.
pub fn without_output(text: &str) -> std::borrow::Cow<'_, str> {
    transcript::statements_in(text, is_unfinished)
}

/// The `main` of an object, under its full name.
pub fn main_of(statement: &Statement) -> Option<Name> {
    let StatementKind::Object(object, members) = &statement.kind else { return None };
    let main = format!("{}.main", object.text);
    let has_main =
        members.iter().any(|member| matches!(&member.kind, StatementKind::Def(name, _) if name.text == main));
    has_main.then_some(Name { text: main, span: object.span })
}

/// Parses what was pasted, and after a mistake goes on with the next statement.
pub fn parse_each(text: &str, source: SourceId) -> Vec<Result<Statement>> {
    let tokens = tokenize(text, source);
    if let Some(error) = python_in(text, &tokens, is_well_formed(text)) {
        return vec![Err(error)];
    }
    let (mut input, mut parsed) = (past_idle_lines(start(&tokens)), Vec::new());
    while !input.at_end() {
        match whole_statement(input) {
            Ok((rest, statement)) => {
                parsed.push(Ok(statement));
                input = rest;
            }
            Err(Err::Error(failure) | Err::Failure(failure)) => {
                let error = failure.into_diagnostic();
                input = past_mistake(input, &error);
                parsed.push(Err(explained(error, text)));
            }
            Err(Err::Incomplete(_)) => unreachable!("the tokens are all there"),
        }
        input = past_idle_lines(input);
    }
    parsed
}

/// The first line after the mistake that starts a statement outside all brackets. If they never
/// close, nothing after them can be trusted to stand alone.
fn past_mistake<'a>(mut input: Tokens<'a>, error: &Diagnostic) -> Tokens<'a> {
    let mistake = error.labels.first().map_or(0, |label| label.0.start);
    let mut open = 0usize;
    loop {
        match input.peek().text {
            "(" | "{" | "[" => open += 1,
            ")" | "}" | "]" => open = open.saturating_sub(1),
            _ => {}
        }
        input = input.advance();
        let next = input.peek();
        let goes_on = ["|>", ".", "else"].contains(&next.text);
        if input.at_end() || open == 0 && next.starts_line && next.span.start > mistake && !goes_on {
            return input;
        }
    }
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
            match at.peek().kind {
                TokenKind::End => python_in(text, &tokens, false).is_none(),
                TokenKind::Unclosed(_) => true,
                _ => false,
            }
        }
        _ => false,
    }
}

/// A mistake may be a line of another language.
fn explained(error: Diagnostic, text: &str) -> Diagnostic {
    sql::explain(&error, text).unwrap_or_else(|| python::explain(error, text, is_well_formed))
}

fn is_well_formed(text: &str) -> bool {
    script(start(&tokenize(text, SourceId::default()))).is_ok()
}

fn start<'a>(tokens: &'a [Token<'a>]) -> Tokens<'a> {
    Tokens { rest: tokens, previous: tokens[0].span, spacing: Spacing::Lines, depth: 0, is_guard: false }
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
    let (rest, expr) = links(start, rest, build::chain(head, members, rest.since(start)), 0)?;
    let (rest, mut statements) = script(end_of_statement(rest)?.0)?;
    statements.insert(0, Statement { span: expr.span, kind: StatementKind::Expr(expr) });
    Ok((rest, statements))
}
