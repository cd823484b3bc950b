//! Statements and commands. The other files have what these are made of.
//!
//! Scala's forms that need no types to be understood become simpler ones here.

mod definitions;
mod expressions;
mod literals;
mod loops;
mod partitioners;
mod patterns;
mod types;

use nom::Parser;
use nom::branch::alt;
use nom::combinator::cut;
use nom::sequence::terminated;

pub use expressions::{links, postfix};

use super::ast::{Command, Expr, ExprKind, Keyword, Link, LinkKind, Name, Operator, Statement, StatementKind};
use super::lexer::TokenKind;
use super::tokens::{Parsed, Spacing, Tokens, expected, in_parentheses, member_name, name, nested, refuse, token};
use super::{build, holes, unsupported};
use crate::diagnostic::{Diagnostic, Span};
use expressions::expression;

/// Commands whose arguments are words or file names.
const WORD_COMMANDS: [&str; 6] = ["report", "help", "set", "load", "save", "export"];

/// Commands whose one argument is the rest of the statement.
const ONE_ARGUMENT_COMMANDS: [&str; 10] =
    ["lineage", "stages", "submit", "partitions", "describe", "why", "trace", "step", "advise", "type"];

/// Words before a definition that change nothing here.
const MODIFIERS: [&str; 6] = ["lazy", "private", "protected", "final", "override", "sealed"];
const DEFINERS: [&str; 8] = ["val", "var", "def", "case", "object", "class", "trait", "abstract"];

/// Statements up to the end of the text, a closing brace or the next case.
pub fn statements(mut input: Tokens) -> Parsed<Vec<Statement>> {
    let mut statements = Vec::new();
    loop {
        input = past_idle_lines(input);
        if input.at_end() || input.is("}") || starts_case(input) {
            return Ok((input, statements));
        }
        let (rest, statement) = whole_statement(input)?;
        statements.push(statement);
        input = rest;
    }
}

/// Passes over what does nothing: `;`, imports, packages and type aliases.
pub fn past_idle_lines(mut input: Tokens) -> Tokens {
    loop {
        let next = input.advance();
        if input.is(";") {
            input = next;
        } else if input.is("import")
            || input.is("package") && next.is_word_on_line() && !next.advance().is("(")
            || input.is("type") && next.is_word_on_line() && next.advance().is("=")
        {
            input = words(next).0;
        } else {
            return input;
        }
    }
}

pub fn whole_statement(input: Tokens) -> Parsed<Statement> {
    terminated(statement, end_of_statement).parse(input)
}

fn starts_case(input: Tokens) -> bool {
    let next = input.advance();
    input.is("case") && !((next.is("class") || next.is("object")) && next.advance().is_word_on_line())
}

fn ends_statement(input: Tokens) -> bool {
    input.at_end() || input.peek().starts_line || input.is(";") || input.is("}") || starts_case(input)
}

pub fn end_of_statement(input: Tokens) -> Parsed<()> {
    if ends_statement(input) { Ok((input, ())) } else { expected("the end of the statement", input) }
}

fn past_modifiers(mut input: Tokens) -> Tokens {
    loop {
        let next = input.advance();
        if input.is("@") && next.is_word_on_line() {
            input = next.advance();
            if input.is("(") && !input.peek().follows_space {
                input = in_parentheses(expression)(input).map_or(input, |(rest, _)| rest);
            }
        } else if input.is("private") && next.is("[") && next.advance().advance().is("]") {
            input = next.advance().advance().advance();
        } else if MODIFIERS.contains(&input.peek().text)
            && DEFINERS.iter().chain(&MODIFIERS).any(|word| next.is(word))
            && !next.peek().starts_line
        {
            input = next;
        } else {
            return input;
        }
    }
}

fn statement(start: Tokens) -> Parsed<Statement> {
    let input = past_modifiers(start);
    if partitioners::starts_here(input) {
        let (rest, kind) = cut(partitioners::definition).parse(input)?;
        return Ok((rest, Statement { kind, span: rest.since(start) }));
    }
    if let Some(error) = unsupported::absent_statement(input) {
        return refuse(error);
    }
    let next = input.advance();
    let (rest, kind) = match input.peek().text {
        "def" => cut(definitions::function).parse(next)?,
        "case" if next.is("class") => cut(definitions::class).parse(next.advance())?,
        "object" if next.is_word_on_line() && (next.advance().is("{") || next.advance().is("extends")) => {
            cut(definitions::object).parse(next)?
        }
        "while" => cut(loops::while_loop).parse(next)?,
        "do" if next.is("{") || next.is_word_on_line() && Operator::spelt(next.peek().text).is_none() => {
            cut(loops::do_loop).parse(input)?
        }
        "val" => cut(|input| definitions::value(input, Keyword::Val)).parse(next)?,
        "var" => cut(|input| definitions::value(input, Keyword::Var)).parse(next)?,
        ":" => cut(command).parse(next)?,
        _ => alt((binding, update, action)).parse(input)?,
    };
    Ok((rest, Statement { kind, span: rest.since(start) }))
}

fn binding(start: Tokens) -> Parsed<StatementKind> {
    let (input, parameters) = terminated(patterns::parameters, token("`=`")).parse(start)?;
    let (rest, value) = cut(expression).parse(input)?;
    let written = parameters.types.into_iter().find(|(name, _)| name.span == parameters.pattern.span());
    let value = definitions::with_type(holes::close(value), written.map(|(_, ty)| ty));
    Ok((rest, StatementKind::Bind(parameters.pattern, value, Keyword::Absent)))
}

/// `name += expr`, which is `name = name + expr`.
fn update(start: Tokens) -> Parsed<StatementKind> {
    let (mut input, name) = name(start)?;
    // `xs.::=(x)`
    if input.is(".") {
        input = input.advance();
    }
    let symbol = input.peek().text.strip_suffix('=').filter(|symbol| !matches!(*symbol, "<" | ">"));
    let Some(operator) = symbol.and_then(Operator::spelt) else { return expected("an expression", start) };
    let (rest, right) = cut(expression).parse(input.advance())?;
    let link = Link { kind: LinkKind::Binary(operator, right), span: rest.since(input) };
    let value = build::chain(build::read(&name), vec![link], rest.since(start));
    Ok((rest, StatementKind::Update(name, value)))
}

/// An expression that stands as a statement.
fn action(start: Tokens) -> Parsed<StatementKind> {
    let (rest, expr) = expression(start)?;
    let is_indexed =
        matches!(&expr.kind, ExprKind::Chain(_, links) if matches!(links[..], [Link { kind: LinkKind::Call(_), .. }]));
    if is_indexed && ["=", "+=", "-=", "*="].contains(&rest.peek().text) {
        let error = Diagnostic::error("an item of a collection cannot be changed")
            .at(rest.advance().since(start), "this would change one");
        return refuse(error.help(crate::syntax::NO_MUTABLE_COLLECTIONS));
    }
    Ok((rest, loops::as_statement(expr)))
}

/// One side of an `if`, or a function's body. A single statement counts as a block that holds it.
fn branch(input: Tokens) -> Parsed<Expr> {
    let (rest, statement) = statement(input)?;
    Ok(match statement.kind {
        StatementKind::Expr(expr) => (rest, expr),
        _ => (rest, Expr { span: statement.span, kind: ExprKind::Block(vec![statement]) }),
    })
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
