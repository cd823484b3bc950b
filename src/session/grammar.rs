//! Keeps the files in `grammar/` true.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::diagnostic::SourceId;
use crate::library::{self, Body, Operator};
use crate::syntax::{KEYWORDS, SOFT_KEYWORDS, parse};

enum Rule {
    Token(String),
    Named(String),
    Sequence(Vec<Rule>),
    Choice(Vec<Rule>),
    /// At most so many times.
    Repeated(Box<Rule>, usize),
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

fn separated(words: &mut Words, separator: &str, item: fn(&mut Words) -> Rule) -> Vec<Rule> {
    let mut items = vec![item(words)];
    while words.next_if_eq(&separator).is_some() {
        items.push(item(words));
    }
    items
}

fn choice(words: &mut Words) -> Rule {
    Rule::Choice(separated(words, "|", |words| Rule::Sequence(separated(words, ",", term))))
}

fn term(words: &mut Words) -> Rule {
    match words.next().unwrap() {
        open @ ("(" | "[" | "{") => {
            let (inner, _close) = (choice(words), words.next());
            if open == "(" { inner } else { Rule::Repeated(Box::new(inner), if open == "[" { 1 } else { 2 }) }
        }
        word if word.starts_with('"') => Rule::Token(word.trim_matches('"').into()),
        word => Rule::Named(word.into()),
    }
}

fn rules() -> BTreeMap<String, Rule> {
    let text = regex::Regex::new(r"(?s)\(\*.*?\*\)").unwrap().replace_all(include_str!("../../grammar/rddsh.ebnf"), "");
    let (mut words, mut rules) = (text.split_whitespace().peekable(), BTreeMap::new());
    while let (Some(name), Some("=")) = (words.next(), words.next()) {
        rules.insert(name.into(), choice(&mut words));
        assert_eq!(words.next(), Some(";"), "after {name}");
    }
    rules
}

struct Deriver {
    random: Rng,
    /// When it runs out, only the shortest ways are taken.
    fuel: usize,
    tokens: Vec<String>,
}

impl Deriver {
    fn derive(&mut self, rule: &Rule, rules: &BTreeMap<String, Rule>) {
        match rule {
            Rule::Token(token) => self.tokens.push(token.clone()),
            Rule::Sequence(parts) => parts.iter().for_each(|part| self.derive(part, rules)),
            Rule::Choice(ways) => {
                let is_one_token = |way: &&Rule| matches!(way, Rule::Sequence(parts) if matches!(parts[..], [Rule::Token(_) | Rule::Named(_)]));
                let shortest = ways.iter().find(is_one_token).unwrap_or(&ways[0]);
                let way = if self.fuel == 0 { shortest } else { self.random.choice(ways).unwrap() };
                self.fuel = self.fuel.saturating_sub(usize::from(ways.len() > 1));
                self.derive(way, rules);
            }
            Rule::Repeated(inner, most) if self.fuel > 0 && self.random.usize(..10) < 3 => {
                (0..self.random.usize(1..=*most)).for_each(|_| self.derive(inner, rules));
            }
            Rule::Repeated(..) => {}
            Rule::Named(name) => {
                let samples: &[&str] = match name.as_str() {
                    "NAME" => &["x", "größe", "_1", "`unit price`"],
                    "TYPE_NAME" => &["Int", "List"],
                    "NUMBER" => &["12", "1_000", "1L", "0xff", "2.5", "1e6"],
                    "STRING" => &[r#""a\n""#, "'c'", r#""""r\aw""""#, r#"s"$x ${x + 1}""#],
                    "NEWLINE" => &["\n"],
                    "ONE_ARGUMENT_COMMAND" => &["stages", "type"],
                    "WORD_COMMAND" => &["set", "report"],
                    "OTHER_COMMAND" => &["lose", "dag"],
                    rule => return self.derive(&rules[rule], rules),
                };
                self.tokens.push(self.random.choice(samples).unwrap().to_string());
            }
        }
    }
}

#[test]
fn every_sentence_of_the_grammar_parses() {
    let (rules, mut seen, mut wrong) = (rules(), BTreeSet::new(), Vec::new());
    for seed in 0..10_000 {
        let mut deriver = Deriver { random: Rng::with_seed(seed), fuel: 2 + seed as usize % 25, tokens: Vec::new() };
        deriver.derive(&rules[if seed % 4 == 0 { "script" } else { "statement" }], &rules);
        let text = deriver.tokens.join(" ");
        wrong.extend(parse(&text, SourceId::default()).err().map(|error| format!("{text:?}: {}", error.message)));
        seen.extend(deriver.tokens);
    }
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} failed:\n{}", wrong.len(), wrong[..wrong.len().min(12)].join("\n"));
    assert!(KEYWORDS.iter().chain(&SOFT_KEYWORDS).all(|keyword| seen.contains(*keyword)));
}

#[test]
fn the_textmate_grammar_knows_the_keywords_and_the_wide_operators() {
    let grammar: serde_json::Value = serde_json::from_str(include_str!("../../grammar/rddsh.tmLanguage.json")).unwrap();
    let scope_of = |word: &str| {
        let matches =
            |pattern: &str| regex::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(word));
        let patterns = grammar["repository"]["code"]["patterns"].as_array().unwrap();
        patterns
            .iter()
            .find(|pattern| pattern["match"].as_str().is_some_and(matches))
            .map(|pattern| pattern["name"].clone())
    };
    assert!(KEYWORDS.iter().chain(&SOFT_KEYWORDS).all(|keyword| scope_of(keyword).is_some()));
    let written = library::all().iter().filter(|form| form.section != library::INTERNAL);
    for wide in written.filter(|form| matches!(form.body, Body::Operator(Operator::Wide(_)))) {
        assert_eq!(scope_of(wide.name).unwrap(), "support.function.wide.rddsh");
    }
}
