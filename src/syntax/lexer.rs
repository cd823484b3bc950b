//! Text to tokens. It never fails: what it cannot read becomes a token that says why, so that the
//! parser reports errors in order and the prompt can colour half-typed lines.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, one_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::MAX_NESTING;
use crate::diagnostic::{Diagnostic, SourceId, Span};

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind<'a>,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
}

#[derive(Clone, Debug)]
pub enum TokenKind<'a> {
    /// A name or a keyword.
    Word,
    /// A name in backticks.
    QuotedName,
    Number,
    Str(String),
    Interpolation(Vec<Piece<'a>>),
    Symbol,
    Invalid(Diagnostic),
    /// A comment or raw string that more lines could still close.
    Unclosed(Diagnostic),
    End,
}

#[derive(Clone, Debug)]
pub enum Piece<'a> {
    Text(String),
    Code(Vec<Token<'a>>),
}

/// Longest first, so that `|>` is not read as `|`.
const SYMBOLS: [&str; 52] = [
    "++=", ":+=", ">>>", "+:=", "::=", ":::", "|>", "=>", "->", "<-", "++", ":+", "+:", "<=", ">=", "==", "!=", "&&",
    "||", "+=", "-=", "*=", "/=", "%=", "**", "::", "<<", ">>", "(", ")", "{", "}", "[", "]", ",", ";", ".", ":", "=",
    "+", "-", "*", "/", "%", "<", ">", "!", "?", "|", "&", "^", "@",
];

/// Scala's other spellings of its arrows.
const ARROWS: [(&str, &str); 3] = [("⇒", "=>"), ("←", "<-"), ("→", "->")];

/// The letters that may stand before a string with `$` in it.
const INTERPOLATORS: [&str; 3] = ["s\"", "f\"", "raw\""];

/// The tokens of `text`, ending in [`TokenKind::End`].
pub fn tokenize(text: &str, source: SourceId) -> Vec<Token<'_>> {
    Lexer { text, source }.tokens(text, 0).1
}

type Lexed<'a, T> = IResult<&'a str, T, ()>;

fn word(input: &str) -> Lexed<'_, &str> {
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), take_while(is_word_part))).parse(input)
}

/// Letters of any script, with the combining marks that some of them need.
fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || ('\u{300}'..='\u{36f}').contains(&c)
}

/// Letters stuck to the digits belong to the token, so that `1x` is one bad number.
fn number(input: &str) -> Lexed<'_, &str> {
    let digits = || (satisfy(|c| c.is_ascii_digit()), take_while(|c: char| c.is_ascii_digit() || c == '_'));
    let exponent = (one_of("eE"), opt(one_of("+-")), digits());
    recognize((digits(), opt((char('.'), digits())), opt(exponent), take_while(is_word_part))).parse(input)
}

fn blank(input: &str) -> Lexed<'_, &str> {
    alt((
        take_while1(|c: char| c.is_whitespace() || c == '\u{feff}'),
        preceded(alt((tag("//"), tag("#"))), take_till(|c| c == '\n' || c == '\r')),
        delimited(tag("/*"), take_until("*/"), tag("*/")),
    ))
    .parse(input)
}

fn quoted_name(input: &str) -> Lexed<'_, &str> {
    delimited(char('`'), take_while1(|c| c != '`' && c != '\n'), char('`')).parse(input)
}

/// The character that an escape stands for; `input` follows the backslash.
fn escape(input: &str) -> Option<(&str, char)> {
    let unit = |input: &str| u16::from_str_radix(input.get(..4)?, 16).ok();
    if let Some(digits) = input.strip_prefix('u') {
        let first = unit(digits)?;
        return match char::from_u32(first.into()) {
            Some(c) => Some((&digits[4..], c)),
            None => {
                let second = unit(digits[4..].strip_prefix("\\u")?)?;
                Some((&digits[10..], char::decode_utf16([first, second]).next()?.ok()?))
            }
        };
    }
    let at = "ntrbf0\\\"'$".find(input.chars().next()?)?;
    Some((&input[1..], "\n\t\r\u{8}\u{c}\0\\\"'$".chars().nth(at)?))
}

struct Lexer<'a> {
    text: &'a str,
    source: SourceId,
}

impl<'a> Lexer<'a> {
    fn span(&self, from: &str, rest: &str) -> Span {
        Span { source: self.source, start: self.text.len() - from.len(), end: self.text.len() - rest.len() }
    }

    fn token(&self, kind: TokenKind<'a>, from: &'a str, rest: &str) -> Token<'a> {
        let text = &from[..from.len() - rest.len()];
        let text = ARROWS.iter().find(|arrow| arrow.0 == text).map_or(text, |arrow| arrow.1);
        Token { kind, text, span: self.span(from, rest), starts_line: false, follows_space: false }
    }

    /// Reads to the end; or, `depth` interpolations deep, to the brace that closes the innermost.
    fn tokens(&self, mut input: &'a str, depth: usize) -> (&'a str, Vec<Token<'a>>) {
        let mut tokens = Vec::new();
        let mut braces = 0usize;
        loop {
            let before = input;
            while let Ok((rest, _)) = blank(input) {
                input = rest;
            }
            let gap = &before[..before.len() - input.len()];
            if input.is_empty() || depth > 0 && braces == 0 && input.starts_with('}') {
                tokens.push(self.token(TokenKind::End, before, before));
                return (input, tokens);
            }
            let (rest, kind) = self.next(input, depth);
            let token = self.token(kind, input, rest);
            braces = (braces + usize::from(token.text == "{")).saturating_sub(usize::from(token.text == "}"));
            tokens.push(Token { starts_line: gap.contains(['\n', '\r']), follows_space: !gap.is_empty(), ..token });
            input = rest;
        }
    }

    fn next(&self, input: &'a str, depth: usize) -> (&'a str, TokenKind<'a>) {
        if let Some(inside) = input.strip_prefix("/*") {
            let error = Diagnostic::error("this comment never ends").at(self.span(input, inside), "it starts here");
            ("", TokenKind::Unclosed(error.help("close it with */")))
        } else if input.starts_with(['"', '\'']) || INTERPOLATORS.iter().any(|start| input.starts_with(start)) {
            self.string(input, depth)
        } else if let Ok((rest, _)) = word(input) {
            (rest, TokenKind::Word)
        } else if let Ok((rest, _)) = number(input) {
            (rest, TokenKind::Number)
        } else if let Ok((rest, _)) = quoted_name(input) {
            (rest, TokenKind::QuotedName)
        } else if input.starts_with("-- ") {
            // Without the space, it is two signs, as in `1--1`.
            (&input[2..], TokenKind::Symbol)
        } else if let Some(rest) = ARROWS.iter().find_map(|arrow| input.strip_prefix(arrow.0)) {
            (rest, TokenKind::Symbol)
        } else if let Some(rest) = SYMBOLS.iter().find_map(|symbol| input.strip_prefix(symbol)) {
            (rest, TokenKind::Symbol)
        } else {
            let stray = input.chars().next().unwrap_or(' ');
            let rest = &input[stray.len_utf8()..];
            let help = match stray {
                '“' | '”' | '‘' | '’' | '„' => Some("use straight quotes: \"text\""),
                '−' | '–' | '—' => Some("use the plain minus: -"),
                '\\' => Some("a line that starts with |> or . goes on from the one before, with no backslash"),
                '$' if rest.starts_with('"') => {
                    Some("$\"…\" is a DataFrame's column; on an RDD of records, write _.name")
                }
                '`' => Some("close the name with another `"),
                _ => None,
            };
            let error = Diagnostic::error(format!("unexpected character {stray:?}"));
            (rest, TokenKind::Invalid(error.at(self.span(input, rest), "this has no meaning here").maybe_help(help)))
        }
    }

    /// `"text"`, `'c'`, `"""raw"""`, or one of the double-quoted ones after `s`, `f` or `raw`.
    fn string(&self, start: &'a str, depth: usize) -> (&'a str, TokenKind<'a>) {
        let interpolates = start.starts_with(char::is_alphabetic);
        let opening = start.trim_start_matches(char::is_alphabetic);
        let raw = opening.starts_with("\"\"\"");
        let (quote, mut input) = opening.split_at(if raw { 3 } else { 1 });
        let opened = self.span(start, input);
        let (mut pieces, mut text, mut problem) = (Vec::new(), String::new(), None);
        // In a raw string, quotes just before the closing three are text.
        while !input.starts_with(quote) || raw && input[3..].starts_with('"') {
            let Some(c) = input.chars().next().filter(|c| raw || !matches!(c, '\n' | '\r')) else {
                let error = Diagnostic::error("this string never ends").at(opened, "it starts here");
                let error = problem.unwrap_or(error.help(format!("close it with {quote}")));
                return (input, if raw { TokenKind::Unclosed(error) } else { TokenKind::Invalid(error) });
            };
            let here = input;
            input = &input[c.len_utf8()..];
            match c {
                '\\' if !raw && !start.starts_with("raw") => match escape(input) {
                    Some((rest, c)) => {
                        text.push(c);
                        input = rest;
                    }
                    None => problem = problem.or_else(|| Some(self.bad_escape(here))),
                },
                '$' if interpolates && input.starts_with(['$', '"']) && !input.starts_with(quote) => {
                    text.push_str(&input[..1]);
                    input = &input[1..];
                }
                '$' if interpolates => match self.code(input, depth) {
                    Ok((rest, code)) => {
                        pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Code(code)]);
                        input = rest;
                    }
                    Err(error) => return ("", TokenKind::Invalid(error.or_at(self.span(here, input), "here"))),
                },
                // A script saved with CRLF holds the same text as one saved with LF.
                '\r' if input.starts_with('\n') => {}
                c => text.push(c),
            }
        }
        let rest = &input[quote.len()..];
        let kind = match problem {
            Some(problem) => TokenKind::Invalid(problem),
            None if quote == "'" && text.chars().count() != 1 => TokenKind::Invalid(
                Diagnostic::error("single quotes hold one character")
                    .at(self.span(start, rest), "this is Python's way to write a string")
                    .help(format!("use double quotes: {text:?}")),
            ),
            None if interpolates => TokenKind::Interpolation(pieces.into_iter().chain([Piece::Text(text)]).collect()),
            None => TokenKind::Str(text),
        };
        (rest, kind)
    }

    fn bad_escape(&self, backslash: &str) -> Diagnostic {
        let escape: String = backslash.chars().take(2).collect();
        Diagnostic::error(format!("unknown escape {}", escape.trim_end()))
            .at(self.span(backslash, &backslash[escape.trim_end().len()..]), "not one of \\n \\t \\r \\\" \\\\ \\uXXXX")
            .help(format!("in a regex or path, write \\{} or use a \"\"\"raw string\"\"\"", escape.trim_end()))
    }

    /// What follows a `$`: a name, or code in braces.
    fn code(&self, input: &'a str, depth: usize) -> Result<(&'a str, Vec<Token<'a>>), Diagnostic> {
        if depth >= MAX_NESTING {
            return Err(too_deep());
        }
        if let Ok((rest, _)) = word(input) {
            return Ok((rest, vec![self.token(TokenKind::Word, input, rest), self.token(TokenKind::End, rest, rest)]));
        }
        let stray = || Diagnostic::error("a name or ${…} must follow $").help("write $$ for a dollar sign");
        let (rest, tokens) = self.tokens(input.strip_prefix('{').ok_or_else(stray)?, depth + 1);
        let inner_error = tokens.iter().find_map(|token| match &token.kind {
            TokenKind::Invalid(error) if error.message == too_deep().message => Some(error.clone()),
            _ => None,
        });
        let unclosed = || inner_error.unwrap_or(Diagnostic::error("this ${ is never closed").help("close it with }"));
        Ok((rest.strip_prefix('}').ok_or_else(unclosed)?, tokens))
    }
}

pub fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("this nests more than {MAX_NESTING} deep"))
        .help("give the inner parts names of their own")
}
