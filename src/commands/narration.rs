//! A script's comments, put back between its statements for `:report`.

use std::collections::HashMap;

use crate::diagnostic::{SourceId, Sources, Span};
use crate::output::Entry;
use crate::syntax::talk::{Paragraph, steps};

/// What a text's comments say of its statements, each of which is known by where it starts.
#[derive(Default)]
struct Comments {
    before: HashMap<usize, Vec<Paragraph>>,
    hidden: Vec<usize>,
    /// The last statement, and what follows it.
    ending: Option<(usize, Vec<Paragraph>)>,
}

impl Comments {
    fn of(source: SourceId, sources: &Sources) -> Comments {
        let text = &sources.get(source).text;
        // An entry that goes on from the one before does not parse by itself, and has no narration.
        let Ok(statements) = crate::syntax::parse(text, source) else { return Comments::default() };
        let mut comments = Comments::default();
        for step in steps(text, &statements) {
            comments.hidden.extend(step.hidden.iter().map(|hidden| statements[hidden.number].span.start));
            match statements.get(step.statement.number) {
                Some(statement) => drop(comments.before.insert(statement.span.start, step.narration)),
                None => comments.ending = statements.last().map(|last| (last.span.start, step.narration)),
            }
        }
        comments
    }
}

/// Gives each entry the comments before it and at the end of its line, and marks those that are hidden.
/// What follows a script's last statement gets an entry with no statement.
pub fn with_narration(entries: Vec<Entry>, sources: &Sources) -> Vec<Entry> {
    let mut narrated = Vec::new();
    for run in entries.chunk_by(|a, b| a.statement.source == b.statement.source) {
        let mut comments = Comments::of(run[0].statement.source, sources);
        for mut entry in run.iter().cloned() {
            let (start, first_job) = (entry.statement.start, entry.first_job);
            entry.narration.extend(comments.before.remove(&start).unwrap_or_default());
            entry.is_hidden |= comments.hidden.binary_search(&start).is_ok();
            entry.statement = with_comment(entry.statement, sources);
            let nothing = Span { end: start, ..entry.statement };
            narrated.push(entry);
            if let Some((_, narration)) = comments.ending.take_if(|(last, after)| *last == start && !after.is_empty()) {
                narrated.push(Entry { narration, statement: nothing, first_job, ..Entry::default() });
            }
        }
    }
    narrated
}

fn with_comment(statement: Span, sources: &Sources) -> Span {
    let end = sources.lines_around(statement).end;
    let rest = sources.text(Span { start: statement.end, end, ..statement }).trim_start();
    if rest.starts_with("//") || rest.starts_with('#') { Span { end, ..statement } } else { statement }
}
