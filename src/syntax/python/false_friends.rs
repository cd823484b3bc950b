//! Python that parses here, and means something else: `f"{word}"`, `7 // 2` and `range`.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::translation::closing;
use super::{THE_TABLE, is_scala, reads_as_python, regex};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::lexer::{Piece, Token, TokenKind};

static HOLE: LazyLock<Regex> = LazyLock::new(|| regex(r#"\{\s*[\w(][^{}"]*\}"#));
static PLAIN_HOLE: LazyLock<Regex> = LazyLock::new(|| regex(r"\{([A-Za-z_]\w*)\}"));
/// Operands with operators between them, and perhaps the brackets that the line had opened. Prose is not.
static DIVISOR: LazyLock<Regex> = LazyLock::new(|| regex(r"^ *[-(]*[\w.]+\)*( *[-+*/%,(]+ *[\w.]*\)*)* *(#.*)?$"));

pub fn false_friend(text: &str, tokens: &[Token]) -> Option<Diagnostic> {
    // Only in a script that reads as Python may a comment of one name be a divisor.
    let words = tokens.iter().filter(|token| matches!(token.kind, TokenKind::Word)).map(|token| token.text);
    let names: Option<HashSet<&str>> = reads_as_python(tokens).then(|| words.collect());
    let bound: HashSet<&str> = tokens.windows(2).filter(|pair| pair[1].text == "=").map(|pair| pair[0].text).collect();
    let has_own_range =
        bound.contains("range") || tokens.windows(2).any(|pair| [pair[0].text, pair[1].text] == ["def", "range"]);
    let mut lines = tokens[..tokens.len() - 1].chunk_by(|_, next| !next.starts_line);
    lines.find_map(|line| {
        let range = || parallelized_range(line).filter(|_| !has_own_range);
        line.iter().find_map(f_string).or_else(|| floor_division(text, line, names.as_ref(), &bound)).or_else(range)
    })
}

/// Here `range` makes an RDD already, so that it can be no argument of `parallelize` by itself.
fn parallelized_range(line: &[Token]) -> Option<Diagnostic> {
    let is_start = |four: &[Token]| four.iter().map(|token| token.text).eq(["parallelize", "(", "range", "("]);
    let call = &line[line.windows(4).position(is_start)? + 2..];
    let after = call.get(closing(&call[1..])? + 2)?;
    if ![")", ","].contains(&after.text) {
        return None;
    }
    let error = Diagnostic::error("this is Python's range, and here range makes an RDD").at(call[0].span, "Python");
    Some(error.note(THE_TABLE).help("write 0 until 10 for range(10), and 1 until 5 for range(1, 5)"))
}

/// Scala's `f` has a purpose only with a `$` or a `%`.
fn f_string(token: &Token) -> Option<Diagnostic> {
    let TokenKind::Interpolation(pieces) = &token.kind else { return None };
    let [Piece::Text(text)] = &pieces[..] else { return None };
    if !token.text.starts_with('f') || !HOLE.is_match(text) {
        return None;
    }
    let written = &token.text[1..];
    let help = if PLAIN_HOLE.replace_all(written, "").contains(['{', '}', '$']) {
        r#"write s"${word}", or f"${price}%.2f" for a format"#.into()
    } else {
        format!("write s{}", PLAIN_HOLE.replace_all(written, "$${${1}}"))
    };
    let error = Diagnostic::error("this is Python's f-string, and here a value follows a $");
    Some(error.at(token.span, "this would keep its braces").note(THE_TABLE).help(help))
}

/// A comment often gives a line's result, as in `xs.size // 3`, so more than its looks must speak for Python.
fn floor_division(
    text: &str,
    line: &[Token],
    python_names: Option<&HashSet<&str>>,
    bound: &HashSet<&str>,
) -> Option<Diagnostic> {
    let last = line.last()?;
    let rest = text[last.span.end..].lines().next()?;
    let divisor = rest.trim_start().strip_prefix("//")?;
    let ends_operand = matches!(last.kind, TokenKind::Word | TokenKind::Number) || last.text == ")";
    if !ends_operand || line.iter().any(is_scala) || !DIVISOR.is_match(divisor) {
        return None;
    }
    let count = |bracket: &str| line.iter().filter(|token| token.text == bracket).count();
    let closes_a_bracket = count("(") > count(")") && divisor.matches(')').count() > divisor.matches('(').count();
    let value = if line.len() > 2 && line[1].text == "=" { &line[2..] } else { line };
    let is_number = divisor.trim().parse::<u64>().is_ok();
    let divides_literals =
        matches!(value, [Token { kind: TokenKind::Number, .. }]) && is_number && divisor.trim() != last.text;
    let is_tight = rest.starts_with("//") && !divisor.starts_with(' ') && is_number;
    let is_prose =
        |names: &HashSet<&str>| divisor.trim().chars().all(char::is_alphabetic) && !names.contains(divisor.trim());
    let binds_in_python = value.len() < line.len() && python_names.is_some_and(|names| !is_prose(names));
    // Hardly anyone gives a name to a name, and then remarks only a number or a third name. An entry at the prompt does
    // not show which names there are, so there a letter counts as one.
    let is_an_entrys_letter = divisor.trim().len() == 1 && !text.trim().contains('\n');
    let divides_a_name = value.len() < line.len()
        && matches!(value, [Token { kind: TokenKind::Word, .. }])
        && (is_number || is_an_entrys_letter || bound.contains(divisor.trim()) && divisor.trim() != line[0].text);
    if !(closes_a_bracket || divides_literals || is_tight || binds_in_python || divides_a_name) {
        return None;
    }
    let end = last.span.end + rest.trim_end().len();
    let error = Diagnostic::error("// divides in Python, and here it starts a comment");
    Some(
        error
            .at(Span { start: end - rest.trim().len(), end, ..last.span }, "this would be left out")
            .note(THE_TABLE)
            .help("/ divides whole numbers, and rounds towards 0; if this is a comment, start it with #"),
    )
}
