//! Recognises Python: a whole program, a line that does not parse, or one that would mean something else here.

mod false_friends;
mod translation;

use std::sync::LazyLock;

use regex::Regex;

use super::lexer::{Token, TokenKind, tokenize};
use crate::diagnostic::{Diagnostic, SourceId, Span};
pub use false_friends::false_friend;

const MAX_TOKENS: usize = 300;
const THE_TABLE: &str = "`:help pyspark` has a short table from PySpark to rddsh";

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("it is well formed")
}

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(from [\w.]+ import\b|import (pyspark|findspark|numpy|pandas)\b|import (sys|os|re|random|json|csv)\s*$)")
});

/// The head of a block. Some have their body on the same line.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(for [\w, ()]+ in .+:|if __name__|def \w+\(.*\): *return\b|(def \w+\(.*\)( *->.+)?|(if|elif|while|with|class) .+|else|try|except.*):\s*(#.*)?$)",
    )
});

/// What only Scala, or only rddsh, has.
fn is_scala(token: &Token) -> bool {
    ["val", "var", "=>", "|>", "<-", "println", "_", "_1", "_2", "List", "true", "false"].contains(&token.text)
}

/// Code that prints as Python does, with nothing that Python lacks.
fn reads_as_python(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[0].text == "print" && pair[1].text == "(") && !tokens.iter().any(is_scala)
}

/// From a token to the end of its line.
fn line_from<'a>(text: &'a str, token: &Token) -> &'a str {
    text[token.span.start..].lines().next().unwrap_or("").trim_end()
}

/// The first token of each line, which stands in no string or comment.
fn line_starts<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a Token<'a>> {
    tokens.iter().enumerate().filter(|(at, token)| *at == 0 || token.starts_line).map(|(_, token)| token)
}

fn is_lambda(pair: &[Token]) -> bool {
    pair[0].text == "lambda" && matches!(pair[1].kind, TokenKind::Word) && !pair[1].starts_line
}

/// One error for all of `text`, if it is a Python program. Text that `parses` needs plainer signs.
pub fn program(text: &str, tokens: &[Token], parses: bool) -> Option<Diagnostic> {
    let is_sign = |token: &&Token| match token.text {
        "from" | "import" => IMPORT.is_match(line_from(text, token)),
        _ if parses => false,
        // A single line after the prompt is translated.
        ">>>" => text.trim().contains('\n') || !tokens.windows(2).any(is_lambda),
        _ => BLOCK.is_match(line_from(text, token)),
    };
    let sign = line_starts(tokens).find(is_sign).or_else(|| docstring(text, tokens, parses));
    let sign = sign.or_else(|| if parses { None } else { first_of_many_lambdas(text, tokens) })?;
    let span = Span { end: sign.span.start + line_from(text, sign).len(), ..sign.span };
    let error = Diagnostic::error("this is a Python program, and rddsh reads Spark's Scala");
    Some(error.at(span, "Python").note("nothing was run").help(THE_TABLE))
}

fn docstring<'a>(text: &str, tokens: &'a [Token<'a>], parses: bool) -> Option<&'a Token<'a>> {
    let first = tokens.first()?;
    let start = &text[first.span.start..];
    let stands_alone = start.starts_with("\"\"\"") && tokens.get(1).is_some_and(|next| next.starts_line);
    let is_python = reads_as_python(tokens) || !parses && !tokens.iter().any(is_scala);
    (stands_alone && is_python || !parses && start.starts_with("'''")).then_some(first)
}

fn first_of_many_lambdas<'a>(text: &str, tokens: &'a [Token<'a>]) -> Option<&'a Token<'a>> {
    let mut lambdas = tokens.windows(2).filter(|pair| is_lambda(pair)).map(|pair| &pair[0]);
    let (first, last) = (lambdas.next()?, lambdas.next_back()?);
    text[first.span.start..last.span.start].contains('\n').then_some(first)
}

/// `error`, with its line as it is written here if that is PySpark and can be worked out.
pub fn explain(error: Diagnostic, text: &str, is_well_formed: fn(&str) -> bool) -> Diagnostic {
    let Some((span, _)) = error.labels.first() else { return error };
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or("").trim().trim_start_matches(">>>").trim_end_matches('\\');
    let tokens = tokenize(line, SourceId::default());
    let is_python = |pair: &[Token]| is_lambda(pair) || ["(", "="].contains(&pair[0].text) && pair[1].text == "[";
    if tokens.len() > MAX_TOKENS || !tokens.windows(2).any(is_python) {
        return error;
    }
    // `x[0]` is `x._1` of a tuple and `x(0)` of a list, and the likely source of a list is a split.
    let has_lists = text.lines().any(|line| line.contains(".split(") && !line.contains("flatMap"));
    // Python's `//` has been read as the start of a comment.
    let is_whole = !line[tokens[tokens.len() - 1].span.start..].trim_start().starts_with("//");
    let translated = translation::translate(&tokens[..tokens.len() - 1], has_lists);
    let error = Diagnostic::error("this is PySpark, and rddsh reads Spark's Scala").at(*span, "Python");
    match translated.filter(|line| is_whole && is_well_formed(line)) {
        Some(line) => error.note(THE_TABLE).help(format!("write {line}")),
        None if !is_whole => error.note("// starts a comment here, and / divides whole numbers").help(THE_TABLE),
        None => {
            error.note("write x => … for lambda x: …, List(1, 2) for [1, 2], and pair._1 for pair[0]").help(THE_TABLE)
        }
    }
}
