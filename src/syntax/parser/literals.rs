//! Numbers, strings and interpolations.

use std::sync::LazyLock;

use nom::Err;
use regex::Regex;

use super::expressions::expression;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Expr, ExprKind, Literal};
use crate::syntax::build;
use crate::syntax::lexer::{Piece, Token, TokenKind};
use crate::syntax::tokens::{Parsed, Spacing, Tokens, expected, nested, refuse};

pub fn literal(start: Tokens) -> Parsed<Expr> {
    let next = start.peek();
    let literal = |literal| (start.advance(), ExprKind::Literal(literal));
    let (rest, kind) = match (&next.kind, next.text) {
        (TokenKind::Number, _) => number(start, "")?,
        (TokenKind::Str(text), _) if next.text.starts_with('\'') => literal(Literal::Char(text.clone())),
        (TokenKind::Str(text), _) => literal(Literal::Str(text.clone())),
        (TokenKind::Interpolation(pieces), _) => interpolation(start, pieces)?,
        (_, "-") if matches!(start.advance().peek().kind, TokenKind::Number) => number(start.advance(), "-")?,
        (_, "true" | "false") => literal(Literal::Bool(next.text == "true")),
        (_, "None") => literal(Literal::None),
        _ => return expected("an expression", start),
    };
    Ok((rest, Expr { kind, span: rest.since(start) }))
}

fn number<'a>(input: Tokens<'a>, sign: &str) -> Parsed<'a, ExprKind> {
    let token = input.peek();
    let text = token.text.replace('_', "");
    let whole = text.strip_suffix(['L', 'l']).unwrap_or(&text);
    let (digits, radix) = whole.strip_prefix("0x").map_or((whole, 10), |digits| (digits, 16));
    let literal = if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let too_large = ("this number is too large for an Int", "an Int has 64 bits; add .0 to make it a Double");
        let kind = if whole.len() < text.len() { Literal::Long } else { Literal::Int };
        i64::from_str_radix(&format!("{sign}{digits}"), radix).map(kind).map_err(|_| too_large)
    } else {
        let number = format!("{sign}{}", text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(&text));
        match number.parse::<f64>() {
            Ok(_) if text.ends_with(['f', 'F']) => {
                let too_large = ("this number is too large for a Float", "leave out the f to make it a Double");
                number.parse().ok().filter(|x: &f32| x.is_finite()).map(Literal::Float).ok_or(too_large)
            }
            Ok(x) if x.is_finite() => Ok(Literal::Double(x, format!("{sign}{text}"))),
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
    static SPECIFIER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^%[-+ #0,(]*\d*(\.\d+)?[a-mo-zA-Z]").expect("it is well formed"));
    let (span, is_formatted) = (input.peek().span, input.peek().text.starts_with('f'));
    let text_of = |text: &str| build::literal(Literal::Str(text.into()), span);
    let mut parts: Vec<Expr> = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Code(tokens) => parts.push(code(input, tokens)?.1),
            Piece::Text(text) if is_formatted => {
                let specifier = SPECIFIER.find(text).map_or("", |found| found.as_str());
                if !specifier.is_empty()
                    && let Some(value) = parts.pop()
                {
                    let at = value.span;
                    parts.push(build::call("f\"\"", [text_of(specifier), value], at));
                }
                let rest = &text[specifier.len()..];
                parts.push(if rest.contains('%') {
                    build::call("f\"\"", [text_of(rest)], span)
                } else {
                    text_of(rest)
                });
            }
            Piece::Text(text) => parts.push(text_of(text)),
        }
    }
    Ok((input.advance(), ExprKind::Interpolation(parts)))
}

/// What follows a `$` in the string at `input`.
fn code<'a>(input: Tokens<'a>, tokens: &'a [Token<'a>]) -> Parsed<'a, Expr> {
    let whole = |input| match expression(input)? {
        (rest, _) if !rest.at_end() => expected("`}`", rest),
        parsed => Ok(parsed),
    };
    match nested(Tokens { rest: tokens, previous: input.peek().span, is_guard: false, ..input }, Spacing::Free, whole) {
        Err(Err::Error(failure) | Err::Failure(failure)) => refuse(failure.into_diagnostic()),
        parsed => parsed,
    }
}
