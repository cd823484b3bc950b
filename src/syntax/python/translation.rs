//! A line of PySpark as it is written here. What might give another answer is not translated.

use crate::data::text::quoted;
use crate::syntax::lexer::{Token, TokenKind};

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
const METHODS: [(&str, &str); 6] = [
    ("len", "size"),
    ("int", "toInt"),
    ("float", "toDouble"),
    ("list", "toList"),
    ("sum", "sum"),
    ("sorted", "sorted"),
];

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

const SPLIT_AT_SPACES: &str = r#"split("\\s+").filter(_.nonEmpty)"#;

/// What needs more than a change of spelling, or rounds, prints or binds differently here.
const UNTRANSLATED: [&str; 17] =
    ["if", "for", "in", "is", "not", "**", "{", ":", "key", "round", "str", "hash", "format", "&", "|", "^", "<<"];

/// With `has_lists`, an index may be one into a list.
pub fn translate(tokens: &[Token], has_lists: bool) -> Option<String> {
    let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.text));
    // Python takes any number for a truth value, and lets a fold of whole numbers turn to fractions.
    let tests_a_number = has(&["filter"]) && has(&["%"]) && !has(&COMPARISONS);
    let folds_to_fractions = has(&["reduce", "reduceByKey", "fold"]) && is_in_a_lambda_of_two(tokens, "/");
    let is_chain = |three: &[Token]| COMPARISONS.contains(&three[0].text) && COMPARISONS.contains(&three[2].text);
    if tests_a_number || folds_to_fractions || tokens.windows(3).any(is_chain) {
        return None;
    }
    Translator { has_lists }.run(tokens)
}

fn is_in_a_lambda_of_two(tokens: &[Token], sign: &str) -> bool {
    let mut lambdas = tokens.split(|token| token.text == "lambda").skip(1);
    lambdas.any(|rest| rest.get(1).is_some_and(|next| next.text == ",") && rest.iter().any(|token| token.text == sign))
}

struct Translator {
    has_lists: bool,
}

/// Where the bracket that `tokens` starts with is closed.
pub(super) fn closing(tokens: &[Token]) -> Option<usize> {
    let mut open = 0;
    tokens.iter().position(|token| {
        open += i32::from(["(", "["].contains(&token.text)) - i32::from([")", "]"].contains(&token.text));
        open == 0
    })
}

/// Whether `tokens`, which follow a `%`, only ask if it divides. The remainder's sign does not matter then.
fn is_compared_with_0(tokens: &[Token]) -> bool {
    let ends = |after: &Token| [")", ",", "and", "or"].contains(&after.text);
    matches!(tokens, [_, sign, zero, rest @ ..]
        if ["==", "!="].contains(&sign.text) && zero.text == "0" && rest.first().is_none_or(ends))
}

/// Python's remainder has the sign of its divisor. `tokens` start with `a % b`.
fn remainder(tokens: &[Token], previous: &str) -> Option<(String, usize)> {
    let [a, _, b, rest @ ..] = tokens else { return None };
    let is_simple = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::Number);
    let stands_apart = !["*", "/", "%", "-", "."].contains(&previous)
        && rest.first().is_none_or(|after| !["(", "[", "."].contains(&after.text));
    (is_simple(a) && is_simple(b) && stands_apart).then(|| (format!("Math.floorMod({}, {})", a.text, b.text), 3))
}

/// Python splits at a text and keeps the last empty pieces, where Scala splits at a regex and drops them.
fn split(arguments: &[Token]) -> Option<String> {
    let separator = match arguments {
        [] => return Some(SPLIT_AT_SPACES.into()),
        [Token { kind: TokenKind::Str(text), .. }] => text.as_str(),
        [other] if !other.text.contains('\\') => other.text.strip_prefix('\'')?.strip_suffix('\'')?,
        _ => return None,
    };
    Some(format!("split({}, -1)", quoted(&regex::escape(separator))))
}

impl Translator {
    fn run(&self, mut tokens: &[Token]) -> Option<String> {
        let (mut out, mut previous) = (String::new(), "");
        while let Some(token) = tokens.first() {
            let (text, taken) = self.piece(tokens, previous, &out)?;
            // Python's division never gives a whole number.
            if token.text == "/" {
                out += ".toDouble";
            }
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
        if tokens.get(1).is_some_and(|sign| sign.text == "%") && !is_compared_with_0(&tokens[2..]) {
            return remainder(tokens, previous);
        }
        if token == "%" && !is_compared_with_0(&tokens[1..]) || matches!(tokens[0].kind, TokenKind::Interpolation(_)) {
            return None;
        }
        if token == "[" {
            let end = closing(tokens)?;
            let inside = self.run(&tokens[1..end])?;
            if !follows_value {
                return Some((format!("List({inside})"), end + 1));
            }
            let index: u8 = inside.parse().ok()?;
            let is_of_split = before.ends_with(", -1)") || before.ends_with(SPLIT_AT_SPACES);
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
            if token == "split" {
                return Some((split(&tokens[2..end])?, end + 1));
            } else if token == "strip" && end > 2 {
                return None;
            } else if token == "range" && previous != "." {
                let is_plain = tokens[2..end].iter().all(|token| token.text != "(");
                if !is_plain || tokens.get(end + 1).is_some_and(|after| ![")", ","].contains(&after.text)) {
                    return None;
                }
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
