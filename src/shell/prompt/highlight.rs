//! Colours a line by its tokens.

use crate::diagnostic::SourceId;
use crate::library::{self, Body, Operator};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::{KEYWORDS, SOFT_KEYWORDS};
use crate::typeset::painted;

/// Operators that may shuffle have a colour of their own, so that boundaries show before any job.
fn rendition(token: &Token, previous: Option<&Token>) -> &'static str {
    let is_command = |token: &Token| token.text == ":" && (token.starts_line || token.span.start == 0);
    match (&token.kind, library::named(token.text).next().map(|function| function.body)) {
        _ if is_command(token) || previous.is_some_and(is_command) => "1;36",
        (TokenKind::Number, _) => "33",
        (TokenKind::Str(_) | TokenKind::Interpolation(_) | TokenKind::Unclosed(_), _) => "32",
        (TokenKind::Invalid(_), _) if token.text.starts_with(['"', 's', 'f', 'r']) => "32",
        (TokenKind::Invalid(_), _) => "31",
        (TokenKind::Word, _) if KEYWORDS.iter().chain(&SOFT_KEYWORDS).any(|word| *word == token.text) => "1",
        (TokenKind::Word, Some(Body::Operator(Operator::Wide(_)))) => "35",
        (TokenKind::Word, Some(Body::Operator(_))) => "36",
        (TokenKind::Symbol, _) if matches!(token.text, "|>" | "=>") => "1",
        _ => "",
    }
}

/// The bracket just before the cursor or else under it, and its partner, as token numbers.
fn matched_brackets(tokens: &[Token], cursor: usize) -> Option<[usize; 2]> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "{" | "[" => open.push(at),
            ")" | "}" | "]" => pairs.extend(open.pop().map(|start| [start, at])),
            _ => {}
        }
    }
    let touching =
        |edge: fn(&Token) -> usize| pairs.iter().find(|pair| pair.iter().any(|at| edge(&tokens[*at]) == cursor));
    touching(|token| token.span.end).or(touching(|token| token.span.start)).copied()
}

pub fn highlight(line: &str, cursor: Option<usize>) -> String {
    let tokens = tokenize(line, SourceId::default());
    let brackets = cursor.and_then(|cursor| matched_brackets(&tokens, cursor));
    let comment = |gap: &str| painted(gap, "2", !gap.trim().is_empty());
    let (mut out, mut end) = (String::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let is_marked = brackets.is_some_and(|pair| pair.contains(&at));
        let rendition =
            if is_marked { "1;4" } else { rendition(token, at.checked_sub(1).map(|before| &tokens[before])) };
        out += &comment(&line[end..token.span.start]);
        out += &painted(&line[token.span.range()], rendition, !rendition.is_empty());
        end = token.span.end;
    }
    out + &comment(&line[end..])
}
