//! What could be typed next. The half-typed text is closed with brackets and type-checked up to the cursor.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Session;
use crate::check::{AtCursor, Binding, CURSOR};
use crate::commands::{offered, settings};
use crate::data::{Type, quoted_field};
use crate::diagnostic::SourceId;
use crate::interpreter::check_all;
use crate::library::{self, Signature};
use crate::syntax::KEYWORDS;
use crate::syntax::lexer::{Token, TokenKind, tokenize};

pub enum Completions {
    Paths,
    /// Where the word being typed starts, and what could replace it.
    Words(usize, Vec<String>),
}

/// The brackets that are still open, as token numbers, innermost last.
fn open_brackets(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "{" => open.push(at),
            ")" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// Where the name stands of the innermost call that `text` ends inside.
pub fn open_call(text: &str) -> Option<Range<usize>> {
    let tokens = tokenize(text, SourceId::default());
    let mut before_brackets = open_brackets(&tokens).into_iter().rev().filter_map(|at| tokens.get(at.checked_sub(1)?));
    before_brackets
        .find(|token| matches!(token.kind, TokenKind::Word) && !KEYWORDS.contains(&token.text))
        .map(|name| name.span.range())
}

fn closers(text: &str) -> Vec<&'static str> {
    let tokens = tokenize(text, SourceId::default());
    let closer = |at: usize| match (at.checked_sub(1).map(|before| tokens[before].text), tokens[at].text) {
        (_, "{") => "}",
        (Some("if"), _) => ") true else true",
        (Some("for" | "while"), _) => ") {}",
        _ => ")",
    };
    open_brackets(&tokens).into_iter().rev().map(closer).collect()
}

fn words(is_offered: impl Fn(&Signature) -> bool) -> impl Iterator<Item = String> {
    let offered = library::all().iter().filter(move |form| form.is_word() && form.name != "apply" && is_offered(form));
    offered.flat_map(Signature::names).map(String::from)
}

impl Session {
    /// `before` is the entry up to the cursor.
    pub fn completions(&mut self, before: &str) -> Completions {
        let line = before.rsplit('\n').next().unwrap_or("").trim_start();
        let tokens = tokenize(before, SourceId::default());
        let is_open_string = |token: &Token| matches!(token.kind, TokenKind::Invalid(_)) && token.text.starts_with('"');
        let takes_file = [":load ", ":save ", ":export ", ":report "].iter().any(|command| line.starts_with(command));
        if takes_file || tokens.iter().rev().nth(1).is_some_and(is_open_string) {
            return Completions::Paths;
        }
        let word_start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let is_in_backticks = before.matches('`').count() % 2 == 1;
        let start = if is_in_backticks { before.rfind('`').unwrap_or(0) } else { word_start };
        let commands = || offered().map(|spec| spec.name.to_string());
        let all: BTreeSet<String> = match line.strip_suffix(&before[start..]).map(str::trim_end) {
            Some(":") => commands().collect(),
            Some(":help") => commands().chain(words(|_| true)).collect(),
            Some(":set") => settings(&self.context()).into_iter().map(|setting| setting.name.into()).collect(),
            _ => self.words_after(&before[..start]),
        };
        let typed = before[start..].trim_start_matches('`');
        Completions::Words(
            start,
            all.into_iter().filter(|word| word.trim_start_matches('`').starts_with(typed)).collect(),
        )
    }

    fn words_after(&mut self, text: &str) -> BTreeSet<String> {
        let names = || {
            let bound = self.interpreter.names.scope.keys().map(|name| name.trim_start_matches('`').to_string());
            let keywords =
                ["match", "yield", "case", "class", "object", "extends", "Partitioner", "Ordering"].map(String::from);
            bound.chain(words(Signature::is_function)).chain(keywords).collect::<BTreeSet<_>>()
        };
        let names = names();
        match self.at_cursor(text) {
            Some(AtCursor::Member { of: Type::Setup("SparkContext"), .. }) => {
                words(|form| form.has(library::Tag::OnContext))
                    .chain(["setLogLevel", "stop"].map(String::from))
                    .collect()
            }
            Some(AtCursor::Member { of, is_piped }) => {
                let items = of.required().listed();
                // The fields that rddsh adds to such a record have spaces in their names.
                let is_shown = |name: &String| !of.hides_fields() || !name.contains(' ');
                let fields = of.required().field_names().into_iter().filter(is_shown).map(|name| quoted_field(&name));
                let fields = fields.chain(of.methods().map(|_| "getPartition".into()));
                let copy =
                    (matches!(of.required(), Type::Record(..)) && !of.hides_fields()).then(|| "copy".to_string());
                let defs = self
                    .interpreter
                    .names
                    .scope
                    .iter()
                    .filter(|(_, binding)| is_piped && matches!(binding, Binding::Function(..)));
                fields
                    .chain(copy)
                    .chain(words(|form| {
                        form.takes_receiver(&of) || items.as_ref().is_some_and(|list| form.takes_receiver(list))
                    }))
                    .chain(defs.map(|def| def.0.clone()))
                    .collect()
            }
            Some(AtCursor::Name { locals }) => {
                names.into_iter().chain(locals.into_iter().filter(|name| !name.starts_with(['_', '`']))).collect()
            }
            None if text.trim_end().ends_with('.') || text.trim_end().ends_with("|>") => BTreeSet::new(),
            None => names,
        }
    }

    /// The signature of the function `name`, which follows `before`.
    pub fn signature(&mut self, before: &str, name: &str) -> Option<&'static str> {
        let mut forms = library::named(name).peekable();
        forms.peek()?;
        let form = match self.at_cursor(before) {
            Some(AtCursor::Member { of, .. }) => forms.find(|form| form.takes_receiver(&of) || !form.is_method),
            _ => forms.find(|form| form.is_function()),
        };
        form.map(|form| form.text)
    }

    fn at_cursor(&mut self, before: &str) -> Option<AtCursor> {
        let closers = closers(before);
        // A call such as aggregate is not checked until it has all of its functions.
        let padded = (0..closers.len().min(4))
            .map(|at| format!("{}, (a, b) => a{}", closers[..at].concat(), closers[at..].concat()));
        [closers.concat()].into_iter().chain(padded).find_map(|ending| {
            let text = format!("{before}{CURSOR}{ending}");
            let source = self.screen.sources.add("prompt", &text, 1);
            let checked = self.parse_entry(&text, source);
            // Checking ends at the cursor, or else at a mistake, which is shown when it is entered.
            let _ = checked.and_then(|statements| self.guarded(|context| check_all(context, &statements, false)));
            self.screen.sources.forget_from(source);
            self.interpreter.cursor.take()
        })
    }
}
