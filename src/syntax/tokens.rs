//! The parser's input, its smallest parsers, and what it says when a token is not the expected one.

use nom::combinator::opt;
use nom::error::{ErrorKind, ParseError};
use nom::{Err, IResult, Parser};

use super::ast::Name;
use super::lexer::{Token, TokenKind, too_deep};
use super::{MAX_NESTING, foreign_tokens};
use crate::diagnostic::{Diagnostic, Span};

pub const KEYWORDS: [&str; 13] =
    ["if", "else", "for", "while", "def", "val", "var", "import", "new", "case", "true", "false", "None"];

/// These are names, except where Scala has them as keywords.
pub const SOFT_KEYWORDS: [&str; 6] = ["match", "yield", "class", "object", "extends", "do"];

/// What white space means where the parser stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// Inside `()`: nothing.
    Free,
    /// At the top and inside `{}`: a line end ends a statement.
    Lines,
    /// Among a command's arguments: also, a space before `(` starts the next one.
    Arguments,
}

/// The tokens that are left. The last is always [`TokenKind::End`].
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub rest: &'a [Token<'a>],
    /// The last token taken.
    pub previous: Span,
    pub spacing: Spacing,
    pub depth: usize,
    /// In `case x if test =>`, where an arrow ends the test and starts no lambda.
    pub is_guard: bool,
}

pub type Parsed<'a, T> = IResult<Tokens<'a>, T, Failure<'a>>;

impl<'a> Tokens<'a> {
    pub fn peek(self) -> &'a Token<'a> {
        &self.rest[0]
    }

    pub fn at_end(self) -> bool {
        self.rest.len() == 1
    }

    pub fn advance(self) -> Tokens<'a> {
        if self.at_end() { self } else { Tokens { rest: &self.rest[1..], previous: self.peek().span, ..self } }
    }

    /// Whether the next token is this symbol or word.
    pub fn is(self, text: &str) -> bool {
        self.peek().text == text
    }

    /// Whether the next token is a name that goes on the line.
    pub fn is_word_on_line(self) -> bool {
        matches!(self.peek().kind, TokenKind::Word | TokenKind::QuotedName) && !self.peek().starts_line
    }

    /// Whether a line end that matters comes before the next token.
    pub fn at_line_end(self) -> bool {
        self.spacing != Spacing::Free && self.peek().starts_line
    }

    /// From the first token of `start` to the last one taken.
    pub fn since(self, start: Tokens) -> Span {
        start.peek().span.to(self.previous)
    }
}

pub enum Failure<'a> {
    /// Kept cheap, because most failures only make the parser try something else.
    Expected(&'static str, Tokens<'a>, Option<Span>),
    Known(Diagnostic),
}

impl<'a> ParseError<Tokens<'a>> for Failure<'a> {
    fn from_error_kind(input: Tokens<'a>, _: ErrorKind) -> Failure<'a> {
        Failure::Expected("something else", input, None)
    }

    fn append(_: Tokens<'a>, _: ErrorKind, other: Failure<'a>) -> Failure<'a> {
        other
    }

    /// Of two alternatives that failed, the one that got further says more.
    fn or(self, other: Failure<'a>) -> Failure<'a> {
        match (&self, &other) {
            (Failure::Expected(_, a, _), Failure::Expected(_, b, _)) if a.rest.len() < b.rest.len() => self,
            _ => other,
        }
    }
}

impl Failure<'_> {
    pub fn into_diagnostic(self) -> Diagnostic {
        let (what, input, opened) = match self {
            Failure::Known(diagnostic) => return diagnostic,
            Failure::Expected(what, input, opened) => (what, input, opened),
        };
        let token = input.peek();
        let error = match &token.kind {
            TokenKind::Invalid(error) | TokenKind::Unclosed(error) => return error.clone(),
            TokenKind::End => Diagnostic::error(format!("expected {what}, but the text ends"))
                .at(input.previous, "it ends after this"),
            _ => Diagnostic::error(format!("expected {what}, found `{}`", crate::data::text::shorten(token.text, 30)))
                .at(token.span, "unexpected")
                .maybe_help(foreign_tokens::help_for(token)),
        };
        match opened.filter(|opened| *opened != input.previous || !input.at_end()) {
            Some(opened) => error.at(opened, "this is still open"),
            None => error,
        }
    }
}

pub fn expected<'a, T>(what: &'static str, input: Tokens<'a>) -> Parsed<'a, T> {
    Err(Err::Error(Failure::Expected(what, input, None)))
}

pub fn refuse<'a, T>(error: Diagnostic) -> Parsed<'a, T> {
    Err(Err::Failure(Failure::Known(error)))
}

/// A symbol or keyword, given in backticks so that it can stand in a message.
pub fn token<'a>(quoted: &'static str) -> impl Fn(Tokens<'a>) -> Parsed<'a, Span> {
    move |input| {
        if input.is(quoted.trim_matches('`')) {
            Ok((input.advance(), input.peek().span))
        } else {
            expected(quoted, input)
        }
    }
}

/// A name after a dot, where keywords are names like any other.
pub fn member_name(input: Tokens) -> Parsed<Name> {
    let token = input.peek();
    match token.kind {
        TokenKind::Word | TokenKind::QuotedName => {
            Ok((input.advance(), Name { text: token.text.trim_matches('`').into(), span: token.span }))
        }
        _ => expected("a name", input),
    }
}

pub fn name(input: Tokens) -> Parsed<Name> {
    if input.is("_") || KEYWORDS.contains(&input.peek().text) { expected("a name", input) } else { member_name(input) }
}

/// Runs `parser` one level deeper, with white space meaning `spacing`.
pub fn nested<'a, T>(
    input: Tokens<'a>,
    spacing: Spacing,
    parser: impl FnOnce(Tokens<'a>) -> Parsed<'a, T>,
) -> Parsed<'a, T> {
    if input.depth >= MAX_NESTING {
        return refuse(too_deep().at(input.peek().span, "too deep here"));
    }
    let (rest, parsed) = parser(Tokens { spacing, depth: input.depth + 1, ..input })?;
    Ok((Tokens { spacing: input.spacing, depth: input.depth, is_guard: input.is_guard, ..rest }, parsed))
}

/// `(item, item, …)`, with a last comma allowed.
pub fn in_parentheses<'a, T>(item: impl Fn(Tokens<'a>) -> Parsed<'a, T>) -> impl Fn(Tokens<'a>) -> Parsed<'a, Vec<T>> {
    move |input| {
        let (input, opened) = token("`(`")(input)?;
        nested(Tokens { is_guard: false, ..input }, Spacing::Free, |mut input| {
            let mut items = Vec::new();
            while !input.is(")") {
                let (rest, parsed) = item(input)?;
                items.push(parsed);
                if !rest.is(",") && !rest.is(")") {
                    return Err(Err::Error(Failure::Expected("`,` or `)`", rest, Some(opened))));
                }
                input = opt(token("`,`")).parse(rest)?.0;
            }
            Ok((input.advance(), items))
        })
        .map(|(rest, items)| (Tokens { is_guard: input.is_guard, ..rest }, items))
    }
}
