//! The user's names as Scala identifiers that hide nothing.

use std::collections::HashSet;

const KEYWORDS: &str = "abstract case catch class def do else enum export extends false final finally for forSome given \
    if implicit import lazy macro match new null object override package private protected return sealed super then this \
    throw trait true try type val var while with yield";

/// What a program refers to without importing it.
const IN_USE: &str = "sc shell math println assert locally identity main run valueOrdering \
    Any Array BigDecimal Boolean Double Float Int Iterator Long Map Math None Nothing Null Option Ordering Rddsh Seq Set Some String System Thread Through Unit Vector";

/// What every case class has.
const MEMBERS: &str = "asInstanceOf canEqual clone copy eq equals fieldNames finalize getClass hashCode isInstanceOf ne \
    notify notifyAll productArity productElement productElementName productElementNames productIterator productPrefix \
    synchronized toString wait";

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// Letters that Scala is sure to take: Latin, Greek, Cyrillic, kana, Han and Hangul.
fn is_spellable(c: char) -> bool {
    let is_cased = ('\u{c0}'..'\u{530}').contains(&c)
        && (c.is_lowercase() || c.is_uppercase())
        && !('\u{2b0}'..'\u{386}').contains(&c);
    c.is_ascii_alphanumeric() || is_cased || matches!(c, '_' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
}

fn with_first<I: Iterator<Item = char>>(word: &str, change: fn(char) -> I) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(change).take(1).chain(letters).collect()
}

/// `unit price` as `unitPrice`. If it would not start with a letter, `prefix` goes first.
fn identifier(name: &str, prefix: &str) -> String {
    let words = name.split(|c| !is_spellable(c)).filter(|word| !word.is_empty()).enumerate();
    let joined: String =
        words.map(|(at, word)| if at == 0 { word.into() } else { with_first(word, char::to_uppercase) }).collect();
    let joined: String = joined.chars().take(60).collect();
    match joined.trim_end_matches('_') {
        plain if plain.starts_with(|c: char| !c.is_ascii_digit()) => plain.into(),
        other => format!("{prefix}{other}"),
    }
}

/// `orders` as `Orders`.
pub fn capitalised(name: &str, prefix: &str) -> String {
    with_first(&identifier(&name.replace('_', " "), prefix), char::to_uppercase)
}

fn first_free(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidates = std::iter::once(wanted.to_string()).chain((2..).map(|n| format!("{wanted}{n}")));
    candidates.find(|name| !is_taken(name)).expect("the candidates never end")
}

/// The fields of a case class, in order.
pub fn fields(names: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let field = |name: &String| {
        let name = first_free(&identifier(name, "field"), |name| taken.contains(name) || is_among(MEMBERS, name));
        taken.insert(name.clone());
        if is_among(KEYWORDS, &name) { format!("`{name}`") } else { name }
    };
    names.iter().map(field).collect()
}

#[derive(Default)]
pub struct Names {
    /// Those of classes, functions and the variables of the open blocks.
    outer: HashSet<String>,
    /// Those inside the expression being written, innermost last.
    pub locals: Vec<String>,
    /// A function is written apart from the expression that calls it, and sees no local before this one.
    pub first_visible: usize,
}

impl Names {
    fn unused(&self, wanted: &str, locals: &[String]) -> String {
        let wanted = if is_among(KEYWORDS, wanted) { format!("{wanted}Value") } else { wanted.into() };
        first_free(&wanted, |name| {
            self.outer.contains(name)
                || locals.iter().any(|local| local == name)
                || is_among(IN_USE, name)
                || super::helpers::is_imported(name)
        })
    }

    /// In a pattern, only a name that starts in lower case is a new variable.
    fn lower_case(name: &str) -> String {
        let name = identifier(name, "value");
        let lower =
            if name.contains(char::is_lowercase) { with_first(&name, char::to_lowercase) } else { name.to_lowercase() };
        if lower.starts_with(char::is_lowercase) { lower } else { format!("v{lower}") }
    }

    pub fn local(&mut self, name: &str) -> String {
        let name = self.unused(&Names::lower_case(name), &self.locals[self.first_visible..]);
        self.locals.push(name.clone());
        name
    }

    pub fn outer(&mut self, name: &str) -> String {
        self.class(&Names::lower_case(name))
    }

    pub fn class(&mut self, name: &str) -> String {
        let name = self.unused(name, &self.locals);
        self.outer.insert(name.clone());
        name
    }

    pub fn release(&mut self, name: &str) {
        self.outer.remove(name);
    }
}
