//! The helpers and imports that a program uses, and no others.
//!
//! In `helpers/*.scala`, blank lines part the members of the object `Rddsh`. A line of
//! `helpers/imports.txt` is an import, and then the words that need it if those are not its last.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

const FILES: &[&str] = &[
    include_str!("helpers/library.scala"),
    include_str!("helpers/values.scala"),
    include_str!("helpers/kinds.scala"),
    include_str!("helpers/decimals.scala"),
    include_str!("helpers/text.scala"),
    include_str!("helpers/time.scala"),
    include_str!("helpers/rdds.scala"),
    include_str!("helpers/reading.scala"),
    include_str!("helpers/changes.scala"),
    include_str!("helpers/listing.scala"),
    include_str!("helpers/folders.scala"),
    include_str!("helpers/saving.scala"),
    include_str!("helpers/saving_again.scala"),
    include_str!("helpers/tables.scala"),
    include_str!("helpers/classes.scala"),
    include_str!("helpers/backports.scala"),
];

/// Each helper's name and text.
static HELPERS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let declaration = regex(r"(?m)^(?:\w+ )*(?:def|val|class|trait|object) (\w+)");
    let named = |text: &'static str| Some((declaration.captures(text)?.get(1)?.as_str(), text.trim_end()));
    FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(named).collect()
});

/// For each method of an implicit class, with its dot: that class.
static EXTENSIONS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let method = regex(r"(?m)^  def (\w+)");
    let classes = HELPERS.iter().filter(|(_, text)| text.contains("implicit final class"));
    classes
        .flat_map(|(name, text)| method.captures_iter(text).map(|found| (format!(".{}", &found[1]), *name)))
        .collect()
});

static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"\.?\w+"));

/// Each with the dot before it, if it has one.
fn words(code: &str) -> impl Iterator<Item = &str> {
    code_lines(code).flat_map(|line| WORD.find_iter(line)).map(|word| word.as_str())
}

/// The implicit classes whose methods `code` may call.
pub fn extensions_in(code: &str) -> BTreeSet<&'static str> {
    words(code).filter_map(|word| EXTENSIONS.get(word).copied()).collect()
}

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("it is well formed")
}

/// Each import, and the words that need it.
fn imports() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    include_str!("helpers/imports.txt").lines().map(|line| match line.split_once(' ') {
        Some((import, words)) => (import, words.split(' ').collect()),
        None => (line, line.rsplit('.').take(1).collect()),
    })
}

pub fn is_imported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && (imports().any(|(_, words)| words.contains(&name)) || EXTENSIONS.values().any(|class| *class == name))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']))
}

pub fn all() -> Vec<&'static str> {
    HELPERS.iter().map(|(_, text)| *text).collect()
}

/// The text of the helpers that `program` names, and of those that they use.
pub fn used_by(program: &str) -> Vec<&'static str> {
    let qualified = regex(r"Rddsh\.(\w+)");
    let mut wanted: Vec<&str> = code_lines(program)
        .flat_map(|line| qualified.captures_iter(line))
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let mut used = HashSet::new();
    while let Some(name) = wanted.pop() {
        if let Some((name, text)) = HELPERS.iter().find(|helper| helper.0 == name && !used.contains(name)) {
            used.insert(*name);
            wanted.extend(words(text));
            wanted.extend(extensions_in(text));
        }
    }
    HELPERS.iter().filter(|(name, _)| used.contains(name)).map(|(_, text)| *text).collect()
}

pub fn imports_for(code: &str) -> Vec<String> {
    let words: HashSet<&str> =
        code_lines(code).flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '"')).collect();
    let needed: Vec<_> = imports().filter(|(_, by)| by.iter().any(|word| words.contains(word))).collect();
    let parts: Vec<(&str, &str)> = needed.iter().filter_map(|(import, _)| import.rsplit_once('.')).collect();
    let line = |same: &[(&str, &str)]| match same {
        [(package, name)] => format!("import {package}.{name}"),
        _ => format!("import {}.{{{}}}", same[0].0, same.iter().map(|part| part.1).collect::<Vec<_>>().join(", ")),
    };
    parts.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}
