//! Recognises a line of PySpark that did not parse, and says what it is here.

use super::lexer::{Token, TokenKind, tokenize};
use crate::diagnostic::{Diagnostic, SourceId};

const MAX_TOKENS: usize = 300;

const WORDS: [(&str, &str); 13] = [
    ("True", "true"),
    ("False", "false"),
    ("and", "&&"),
    ("or", "||"),
    ("print", "println"),
    ("lower", "toLowerCase"),
    ("upper", "toUpperCase"),
    ("strip", "trim"),
    ("startswith", "startsWith"),
    ("endswith", "endsWith"),
    ("add", "_ + _"),
    ("list", "identity"),
    ("len", "_.size"),
];

/// Python's functions that are methods here.
const METHODS: [(&str, &str); 7] = [
    ("len", "size"),
    ("int", "toInt"),
    ("float", "toDouble"),
    ("str", "toString"),
    ("list", "toList"),
    ("sum", "sum"),
    ("sorted", "sorted"),
];

/// What needs more than a change of spelling.
const UNTRANSLATED: [&str; 9] = ["if", "for", "in", "is", "not", "**", "{", ":", "key"];

/// `error`, with the line as it is written here if that can be worked out.
pub fn explain(error: Diagnostic, text: &str, is_well_formed: fn(&str) -> bool) -> Diagnostic {
    let Some((span, _)) = error.labels.first() else { return error };
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or("").trim();
    let as_python = || Diagnostic::error("this is PySpark, and rddsh reads Spark's Scala").at(*span, "Python");
    if line.starts_with("from pyspark") {
        return as_python().help("leave this line out: sc is there already");
    }
    if line.starts_with("def ") && line.ends_with("):") {
        return as_python().help(format!("write {} = …, with the result last", line.trim_end_matches(':')));
    }
    let tokens = tokenize(line.trim_start_matches(">>>").trim_end_matches('\\'), SourceId::default());
    let is_python = |pair: &[Token]| {
        pair[0].text == "lambda" && matches!(pair[1].kind, TokenKind::Word)
            || ["(", "="].contains(&pair[0].text) && pair[1].text == "["
    };
    if tokens.len() > MAX_TOKENS || !tokens.windows(2).any(is_python) {
        return error;
    }
    // `x[0]` is `x._1` of a tuple and `x(0)` of a list, and the likely source of a list is a split.
    let has_lists = text.lines().any(|line| line.contains(".split(") && !line.contains("flatMap"));
    let translated = Translator { has_lists }.run(&tokens[..tokens.len() - 1]);
    match translated.filter(|line| is_well_formed(line)) {
        Some(line) => as_python().help(format!("write {line}")),
        None => as_python().help("write x => … for lambda x: …, List(1, 2) for [1, 2], and pair._1 for pair[0]"),
    }
}

struct Translator {
    has_lists: bool,
}

/// Where the bracket that `tokens` starts with is closed.
fn closing(tokens: &[Token]) -> Option<usize> {
    let mut open = 0;
    tokens.iter().position(|token| {
        open += i32::from(["(", "["].contains(&token.text)) - i32::from([")", "]"].contains(&token.text));
        open == 0
    })
}

impl Translator {
    fn run(&self, mut tokens: &[Token]) -> Option<String> {
        let (mut out, mut previous) = (String::new(), "");
        while let Some(token) = tokens.first() {
            let (text, taken) = self.piece(tokens, previous, &out)?;
            if token.follows_space && !out.is_empty() {
                out.push(' ');
            }
            out += &text;
            previous = tokens[taken - 1].text;
            tokens = &tokens[taken..];
        }
        Some(out)
    }

    /// What the first tokens become, and how many those are.
    fn piece(&self, tokens: &[Token], previous: &str, before: &str) -> Option<(String, usize)> {
        let (token, next) = (tokens[0].text, tokens.get(1).map_or("", |next| next.text));
        let follows_value = previous.ends_with(|c: char| c.is_alphanumeric() || c == ')' || c == ']');
        if token == "lambda" {
            let colon = tokens.iter().position(|token| token.text == ":")?;
            let names = self.run(&tokens[1..colon])?;
            let is_bare = colon == 2 || next == "(";
            return Some((if is_bare { format!("{names} =>") } else { format!("({names}) =>") }, colon + 1));
        }
        if token == "[" {
            let end = closing(tokens)?;
            let inside = self.run(&tokens[1..end])?;
            if !follows_value {
                return Some((format!("List({inside})"), end + 1));
            }
            let index: u8 = inside.parse().ok()?;
            let is_of_split = before.rsplit('.').next().is_some_and(|call| call.starts_with("split("));
            return match (is_of_split, self.has_lists) {
                (true, _) => Some((format!("({index})"), end + 1)),
                (false, false) => Some((format!("._{}", usize::from(index) + 1), end + 1)),
                (false, true) => None,
            };
        }
        if next == "("
            && let Some(end) = closing(&tokens[1..]).map(|end| end + 1)
        {
            let method = METHODS.iter().find(|entry| entry.0 == token && previous != ".");
            if token == "split" && end == 2 {
                return Some((r#"trim.split("\\s+")"#.into(), 3));
            } else if token == "range" && previous != "." {
                let ends = self.run(&tokens[2..end])?.replacen(',', " until", 1).replacen(',', " by", 1);
                return Some((if ends.contains(" until") { ends } else { format!("0 until {ends}") }, end + 1));
            } else if let Some((_, method)) = method {
                let inside = self.run(&tokens[2..end])?;
                return Some((
                    if inside.contains(' ') { format!("({inside}).{method}") } else { format!("{inside}.{method}") },
                    end + 1,
                ));
            }
        }
        if UNTRANSLATED.contains(&token) {
            return None;
        }
        if let Some(text) = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            return Some((format!("\"{}\"", text.replace('"', "\\\"")), 1));
        }
        let is_method = token == "add" && previous == ".";
        let word = WORDS.iter().find(|entry| entry.0 == token && !is_method).map_or(token, |entry| entry.1);
        Some((word.into(), 1))
    }
}
