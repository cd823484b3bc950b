//! The user's comments and blank lines, which the parser passes over.

use std::collections::{HashMap, VecDeque};

use regex::Regex;

use crate::diagnostic::{SourceId, Sources, Span};
use crate::syntax::lexer::tokenize;
use crate::typeset::visible;

/// For each source, the comments that are not written yet.
#[derive(Default)]
pub struct Comments(HashMap<SourceId, VecDeque<Span>>);

fn comments_in(source: SourceId, text: &str) -> VecDeque<Span> {
    let comment = Regex::new(r"(?s)/\*.*?\*/|(//|#)[^\r\n]*").expect("it is well formed");
    let tokens = tokenize(text, source);
    let starts = std::iter::once(0).chain(tokens.iter().map(|token| token.span.end));
    let ends = tokens[..tokens.len() - 1].iter().map(|token| token.span.start).chain([text.len()]);
    let in_gap = |(start, end)| {
        let found = comment.find_iter(&text[start..end]).filter(|found| !found.as_str().starts_with("#!"));
        found.map(move |found| Span { source, start: start + found.start(), end: start + found.end() })
    };
    starts.zip(ends).flat_map(in_gap).collect()
}

/// Scala 2.12 reads `\u` as an escape even in a comment, unless its backslash follows another.
pub fn as_comment(line: &str) -> String {
    let shown = visible(&line.replace('\t', " ")).into_owned();
    if shown.contains("\\u") { shown.replace('\\', "\\\\") } else { shown }
}

/// Text as line comments, which nothing in it can end.
pub fn commented(text: &str) -> String {
    text.lines().map(|line| format!("// {}", as_comment(line)).trim_end().to_string()).collect::<Vec<_>>().join("\n")
}

fn as_scala(comment: &str) -> String {
    let inside = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")).map(str::trim);
    let text = inside.or(comment.strip_prefix("//")).unwrap_or(&comment[1..]);
    commented(text.strip_prefix(' ').filter(|text| !text.is_empty()).unwrap_or(if text.is_empty() {
        " "
    } else {
        text
    }))
}

pub fn follows_blank_line(sources: &Sources, at: Span) -> bool {
    let before = &sources.get(at.source).text[..at.start];
    before[before.trim_end().len()..].matches('\n').count() > 1
}

impl Comments {
    fn of(&mut self, sources: &Sources, source: SourceId) -> &mut VecDeque<Span> {
        self.0.entry(source).or_insert_with(|| comments_in(source, &sources.get(source).text))
    }

    /// Those that start before `end`, as lines. An empty line stands for a blank one.
    pub fn before(&mut self, sources: &Sources, source: SourceId, end: usize) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(comment) = self.of(sources, source).pop_front_if(|comment| comment.start < end) {
            lines.extend(follows_blank_line(sources, comment).then(String::new));
            lines.push(as_scala(sources.text(comment)));
        }
        lines
    }

    /// One that follows `statement` on its last line.
    pub fn after(&mut self, sources: &Sources, statement: Span) -> Option<String> {
        let is_beside = |comment: &mut Span| {
            let between = sources.text(Span { start: statement.end, end: comment.start, ..statement });
            between.chars().all(|c| " \t;".contains(c)) && !sources.text(*comment).contains('\n')
        };
        self.of(sources, statement.source).pop_front_if(is_beside).map(|comment| as_scala(sources.text(comment)))
    }
}
