//! Diagnostics on the user's own lines, with ariadne.

use std::collections::BTreeMap;
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::syntax::{Diagnostic, Severity, SourceId, Sources, Span};
use crate::typeset::{self, UnicodeWidthStr};

/// Of a longer line, only what is near a label is shown.
const LONGEST_LINE: usize = 240;
const CONTEXT: usize = 50;
/// The margin that ariadne puts before a note.
const MARGIN: usize = 14;

pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources, has_color: bool, width: usize) -> String {
    let (title, color, rendition) = match diagnostic.severity {
        Severity::Warning => ("Warning", Color::Yellow, "33"),
        Severity::Advice => ("Advice", Color::Cyan, "36"),
        Severity::Interrupted => return "Interrupted.\n".into(),
        Severity::Error | Severity::OutputClosed => ("Error", Color::Red, "31"),
    };
    let fitted =
        |text: &str, margin: usize| typeset::wrap(&typeset::visible_lines(text), width.saturating_sub(margin).max(30));
    let message = fitted(&diagnostic.message, title.len() + 2).replace('\n', &format!("\n{:1$}", "", title.len() + 2));
    let labels: Vec<_> = diagnostic.labels.iter().filter(|(span, _)| span.source != SourceId::BUILT_IN).collect();
    let heading = typeset::painted(&format!("{title}:"), rendition, has_color);
    if labels.is_empty() {
        let notes = diagnostic.notes.iter().map(|note| ("Note", note));
        let lines = notes.chain(diagnostic.help.iter().map(|help| ("Help", help)));
        let lines = lines.map(|(kind, text)| format!("  {kind}: {}\n", fitted(text, 8).replace('\n', "\n        ")));
        return format!("{heading} {message}\n{}", lines.collect::<String>());
    }
    let mut excerpts = Excerpts::default();
    let places: Vec<Place> = labels.iter().map(|(span, _)| excerpts.place(*span, sources)).collect();
    let config = Config::new().with_color(has_color).with_index_type(IndexType::Char);
    let mut report = Report::build(ReportKind::Error, places[0].clone()).with_config(config);
    for (at, (place, (_, label))) in places.iter().zip(&labels).enumerate() {
        let color = if at == 0 { color } else { Color::Blue };
        let label = typeset::fit(&typeset::visible(label), 160).into_owned();
        report.add_label(Label::new(place.clone()).with_message(label).with_color(color));
    }
    if !diagnostic.notes.is_empty() {
        report.set_note(diagnostic.notes.iter().map(|note| fitted(note, MARGIN)).collect::<Vec<_>>().join("\n"));
    }
    diagnostic.help.iter().for_each(|help| report.set_help(fitted(help, MARGIN)));
    let mut out = Vec::new();
    report.finish().write(excerpts, &mut out).expect("writing to memory cannot fail");
    // The first line is ariadne's heading, in whose place stands one that may wrap.
    let body =
        String::from_utf8_lossy(&out).lines().skip(1).map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    format!("{heading} {message}\n{body}")
}

/// An excerpt, and a run of its characters.
type Place = (Excerpt, Range<usize>);
/// A source; and for a piece of one of its long lines, where that starts.
type Excerpt = (SourceId, Option<usize>);

#[derive(Default)]
struct Excerpts(BTreeMap<Excerpt, (String, ariadne::Source)>);

impl Excerpts {
    fn place(&mut self, span: Span, sources: &Sources) -> Place {
        let source = sources.get(span.source);
        let text = &source.text;
        let (start, end) = (text.floor_char_boundary(span.start), text.floor_char_boundary(span.end));
        let is_long = text[sources.lines_around(Span { start, end, ..span }).range()]
            .lines()
            .any(|line| line.width() > LONGEST_LINE);
        let (mut shown, mut first_line) = (0..text.len(), source.first_line);
        if is_long {
            let line = sources.lines_around(Span { start, end: start, ..span });
            let to = text.floor_char_boundary(end.min(start + 2 * CONTEXT) + CONTEXT).min(line.end);
            shown = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line.start)..to;
            first_line = sources.line(span);
        }
        let id = (span.source, is_long.then_some(shown.start));
        self.0.entry(id).or_insert_with(|| {
            // One character for one, so that the labels stay in place.
            let inert =
                |c: char| if typeset::is_obeyed(c) && !matches!(c, '\n' | '\t' | '\r') { '\u{fffd}' } else { c };
            let excerpt: String = text[shown.clone()].chars().map(inert).chain([' ']).collect();
            let name = typeset::visible(&source.name).into_owned();
            (name, ariadne::Source::from(excerpt).with_display_line_offset(first_line - 1))
        });
        let position = |at: usize| text[shown.start..at.min(shown.end)].chars().count();
        (id, position(start)..position(end).max(position(start) + 1))
    }
}

impl ariadne::Cache<Excerpt> for Excerpts {
    type Storage = String;

    fn fetch(&mut self, id: &Excerpt) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.0.get(id).map(|(_, source)| source).ok_or("no such excerpt")
    }

    fn display<'a>(&self, id: &'a Excerpt) -> Option<impl std::fmt::Display + 'a> {
        self.0.get(id).map(|(name, _)| name.clone())
    }
}
