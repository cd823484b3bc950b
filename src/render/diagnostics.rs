//! Diagnostics on the user's own lines, with ariadne.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::diagnostic::{Diagnostic, Severity, SourceId, Sources, Span};
use crate::typeset::{self, UnicodeWidthStr};

/// Where no terminal sets a limit, a line of source is shown whole up to this width.
const LONGEST_LINE: usize = 240;
/// The columns that ariadne puts before a line of source, and before a note.
const MARGIN: usize = 8;
const NOTE_MARGIN: usize = 14;
/// Follows a place in a heading. ariadne adds its own, which is wrong where a long line is cut.
const END_OF_PLACE: char = '\0';

/// `terminal` is the width of the one that will show it.
pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources, has_color: bool, terminal: Option<usize>) -> String {
    let (title, color, rendition) = match diagnostic.severity {
        Severity::Warning | Severity::Unchecked => ("Warning:", Color::Yellow, "33"),
        Severity::Advice => ("Advice:", Color::Cyan, "36"),
        Severity::Input => ("Input:", Color::Green, "32"),
        Severity::Dropped => ("Dropped:", Color::Yellow, "33"),
        Severity::Interrupted => return "Interrupted.\n".into(),
        Severity::Error | Severity::OutputClosed | Severity::Exit(_) => ("Error:", Color::Red, "31"),
    };
    let width = terminal.unwrap_or(LONGEST_LINE).max(40);
    let fitted = |text: &str, margin: usize| typeset::wrap(&typeset::visible_lines(text), width - margin);
    let hanging = |text: &str, margin: usize| fitted(text, margin).replace('\n', &format!("\n{:margin$}", ""));
    let heading = format!(
        "{} {}\n",
        typeset::painted(title, rendition, has_color),
        hanging(&diagnostic.message, title.len() + 1)
    );
    let labels: Vec<_> = diagnostic.labels.iter().filter(|(span, _)| span.source != SourceId::BUILT_IN).collect();
    if labels.is_empty() {
        let notes = diagnostic.notes.iter().map(|note| ("Note", note));
        let lines = notes.chain(diagnostic.help.iter().map(|help| ("Help", help)));
        return lines.fold(heading, |text, (kind, line)| format!("{text}  {kind}: {}\n", hanging(line, 8)));
    }
    let mut excerpts = Excerpts::default();
    let is_quoted = diagnostic.severity == Severity::Input;
    let numbers: Vec<usize> = labels.iter().filter(|_| is_quoted).map(|(span, _)| sources.line(*span)).collect();
    let more_digits = numbers.iter().max().map_or(0, |most| most.to_string().len() - 1);
    let places: Vec<Place> = labels
        .iter()
        .map(|(span, _)| excerpts.place(*span, sources, width - MARGIN - more_digits, is_quoted))
        .collect();
    let config = Config::new().with_color(has_color).with_index_type(IndexType::Char);
    let mut report = Report::build(ReportKind::Error, places[0].clone()).with_config(config);
    for (at, (place, (span, label))) in places.iter().zip(&labels).enumerate() {
        // Down the lines, and along a line from the right, so that no arrow crosses another.
        let key = |span: &Span| (span.source, sources.line(*span), std::cmp::Reverse(span.start));
        let order = labels.iter().filter(|other| key(&other.0) < key(span)).count() as i32;
        let is_main = at == 0 || label.is_empty();
        let mark = Label::new(place.clone()).with_color(if is_main { color } else { Color::Blue }).with_order(order);
        let message = typeset::fit(&typeset::visible(label), 160).into_owned();
        report.add_label(if message.is_empty() { mark } else { mark.with_message(message) });
    }
    if !diagnostic.notes.is_empty() {
        report.set_note(diagnostic.notes.iter().map(|note| fitted(note, NOTE_MARGIN)).collect::<Vec<_>>().join("\n"));
    }
    diagnostic.help.iter().for_each(|help| report.set_help(fitted(help, NOTE_MARGIN)));
    let mut out = Vec::new();
    report.finish().write(excerpts, &mut out).expect("writing to memory cannot fail");
    // The first line is ariadne's heading, in whose place stands one that may wrap.
    let drawn = String::from_utf8_lossy(&out);
    let lines = drawn.lines().skip(1).map(|line| narrowed(line.trim_end(), width));
    if is_quoted {
        return heading + &renumbered(lines, &numbers, more_digits);
    }
    lines.fold(heading, |text, line| text + &line + "\n")
}

/// Gives quoted lines their numbers. ariadne would need a table of the millions of lines above them.
fn renumbered(lines: impl Iterator<Item = String>, numbers: &[usize], more_digits: usize) -> String {
    let (mut numbers, mut text) = (numbers.iter(), String::new());
    for line in lines {
        let plain = typeset::unpainted(&line);
        if plain.starts_with(" 1 │")
            && let Some(number) = numbers.next()
        {
            text += &line.replacen("1 │", &format!("{number:>0$} │", more_digits + 1), 1);
        } else if plain.starts_with('─') {
            text += &line.replacen('─', &"─".repeat(more_digits + 1), 1);
        } else if plain.trim() == "│" {
            continue;
        } else {
            text += &format!("{:more_digits$}{line}", "");
        }
        text.push('\n');
    }
    text
}

/// A label that would pass the edge moves under the source, onto lines of its own.
fn narrowed(line: &str, width: usize) -> String {
    if let Some((place, rest)) = line.split_once(END_OF_PLACE) {
        return place.to_string() + rest.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit());
    }
    let plain = typeset::unpainted(line);
    let label =
        plain.split_once('╰').filter(|(before, _)| before.chars().all(|c| " │".contains(c)) && plain.width() > width);
    let Some((before, after)) = label else { return line.into() };
    let (text, margin) =
        (after.trim_start_matches(['─', '│']).trim_start(), before.split_inclusive('│').next().unwrap_or(""));
    if before.width() + 3 + text.width() <= width {
        return format!("{before}╰─ {text}");
    }
    let lines = typeset::wrap(text, width - MARGIN);
    let indent =
        width.saturating_sub(margin.width() + lines.lines().map(str::width).max().unwrap_or(0)).min(before.width());
    lines.lines().fold(format!("{before}│"), |out, line| format!("{out}\n{margin}{:indent$}{line}", ""))
}

/// An excerpt's number, and a run of its characters.
type Place = (usize, Range<usize>);

/// A whole source, or a piece of one of its long lines.
struct Excerpt {
    span: Span,
    name: String,
    source: ariadne::Source,
}

#[derive(Default)]
struct Excerpts(Vec<Excerpt>);

/// As much of the span's first line as fits in `width`, around its start.
fn window(span: Span, sources: &Sources, width: usize) -> Span {
    let (text, line) = (&sources.get(span.source).text, sources.lines_around(Span { end: span.start, ..span }));
    // A character takes no more columns than it has bytes.
    let start = span.start.saturating_sub(width / 4).min(line.end.saturating_sub(width - 2)).max(line.start);
    let start = text.ceil_char_boundary(start).min(span.start);
    Span { start, end: text.floor_char_boundary(start + width - 2).min(line.end), ..span }
}

impl Excerpts {
    /// A line that `is_quoted` from an input is drawn as line 1.
    fn place(&mut self, span: Span, sources: &Sources, width: usize, is_quoted: bool) -> Place {
        let (source, text) = (sources.get(span.source), &sources.get(span.source).text);
        let span =
            Span { start: text.floor_char_boundary(span.start), end: text.floor_char_boundary(span.end), ..span };
        let is_long = sources.text(sources.lines_around(span)).lines().any(|line| line.width() > width);
        let whole = Span { start: 0, end: text.len(), ..span };
        let wanted = if is_long { window(span, sources, width) } else { whole };
        let serves = |shown: Span| {
            shown == wanted
                || is_long
                    && shown != whole
                    && shown.source == span.source
                    && shown.start <= span.start
                    && span.end <= shown.end
        };
        let at = self.0.iter().position(|excerpt| serves(excerpt.span)).unwrap_or(self.0.len());
        let shown = self.0.get(at).map_or(wanted, |excerpt| excerpt.span);
        let line = sources.lines_around(shown);
        let [before, after] =
            [shown.start > line.start, shown.end < line.end].map(|is_cut| if is_cut { "…" } else { "" });
        // Empty lines in place of those above, as ariadne numbers the margin from the excerpt's start.
        let above = "\n".repeat(if is_quoted { 0 } else { sources.line(shown) - 1 });
        if at == self.0.len() {
            // One character for one, so that the labels stay in place.
            let inert =
                |c: char| if typeset::is_obeyed(c) && !matches!(c, '\n' | '\t' | '\r') { '\u{fffd}' } else { c };
            let excerpt =
                format!("{above}{before}{}{after} ", sources.text(shown).chars().map(inert).collect::<String>());
            let column = 1 + text[sources.lines_around(span).start..span.start].chars().count();
            let name = format!("{}:{}:{column}{END_OF_PLACE}", typeset::visible(&source.name), sources.line(span));
            self.0.push(Excerpt { span: shown, name, source: ariadne::Source::from(excerpt) });
        }
        let position =
            |byte: usize| above.len() + before.chars().count() + text[shown.start..byte.min(shown.end)].chars().count();
        (at, position(span.start)..position(span.end).max(position(span.start) + 1))
    }
}

impl ariadne::Cache<usize> for Excerpts {
    type Storage = String;

    fn fetch(&mut self, id: &usize) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.0.get(*id).map(|excerpt| &excerpt.source).ok_or("no such excerpt")
    }

    fn display<'a>(&self, id: &'a usize) -> Option<impl std::fmt::Display + 'a> {
        self.0.get(*id).map(|excerpt| excerpt.name.clone())
    }
}
