//! What a session shows, as blocks of plain data that a page lays out.

use serde_json::{Value as Json, json};

use super::tables::Grid;
use super::{Format, Printer, Style, reports, rows};
use crate::data::text::{counted, shorten};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceId, Sources, Span};
use crate::output::{Output, Part, Report, ResultRows, Table};
use crate::typeset;

/// In characters: of a cell, and of the source on each side of a label.
const LONGEST_CELL: usize = 300;
const LONGEST_EXCERPT: usize = 160;

pub fn of_output(output: Output, style: Style, sources: &Sources) -> Result<Vec<Json>> {
    if style.format != Format::Table {
        return printed(output, style, sources);
    }
    match output {
        Output::Report(report) => Ok(of_report(&report, style, sources)),
        Output::Submitted(report, rows) => Ok([of_report(&report, style, sources), vec![of_rows(rows)?]].concat()),
        Output::Value(ref value, ref ty) if let Some(rows) = rows::of_value(value, ty, style) => {
            Ok(vec![of_rows(rows)?])
        }
        other => printed(other, style, sources),
    }
}

/// As a terminal would have it.
fn printed(output: Output, style: Style, sources: &Sources) -> Result<Vec<Json>> {
    let mut out = Vec::new();
    Printer { out: &mut out, style, sources, formulas: Default::default() }.print(output)?;
    let printed = String::from_utf8_lossy(&out);
    Ok(vec![text(printed.strip_suffix('\n').unwrap_or(&printed))])
}

fn text(text: &str) -> Json {
    json!({"kind": "text", "text": text})
}

fn of_report(report: &Report, style: Style, sources: &Sources) -> Vec<Json> {
    let block = |part: &Part| match part {
        Part::Text(prose) => text(&typeset::visible_lines(prose)),
        Part::Table(table) => of_table(table, style.rows * reports::REPORT_ROWS_FACTOR),
        Part::Picture(picture) => json!({"kind": "picture", "svg": picture.svg()}),
        Part::Advice(advice) => of_diagnostic(advice, sources),
    };
    report.parts.iter().map(block).collect()
}

fn of_table(table: &Table, limit: usize) -> Json {
    let mut grid = reports::grid(table);
    let total = grid.rows.len();
    if total <= limit {
        return of_grid(grid, String::new());
    }
    grid.rows.splice(limit / 2..total - limit / 2, [gap(&grid)]);
    of_grid(grid, format!("{}, not all shown (:set rows N)", counted(total, "row")))
}

fn of_rows(rows: ResultRows) -> Result<Json> {
    let leaves = rows::leaves(&rows.ty);
    let mut grid = rows::empty_grid(&leaves);
    for row in rows.head {
        grid.rows.push(rows::cells(&leaves, &row?, LONGEST_CELL));
    }
    let shown = grid.rows.len() + rows.tail.len();
    if shown < rows.total {
        grid.rows.push(gap(&grid));
    }
    grid.rows.extend(rows.tail.iter().map(|row| rows::cells(&leaves, row, LONGEST_CELL)));
    Ok(of_grid(grid, rows::caption(rows.total, shown)))
}

fn gap(grid: &Grid) -> Vec<String> {
    vec!["⋮".into(); grid.titles.len()]
}

fn of_grid(grid: Grid, caption: String) -> Json {
    json!({"kind": "table", "titles": grid.titles, "isNumber": grid.is_number, "rows": grid.rows, "caption": caption})
}

pub fn of_diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Json {
    let severity = match diagnostic.severity {
        Severity::Warning | Severity::Unchecked => "warning",
        Severity::Advice => "advice",
        Severity::Input => "input",
        Severity::Dropped => "dropped",
        Severity::Error | Severity::Interrupted | Severity::OutputClosed | Severity::Exit(_) => "error",
    };
    let visible = |text: &String| typeset::visible_lines(text).into_owned();
    let labels = diagnostic.labels.iter().filter(|(span, _)| span.source != SourceId::BUILT_IN);
    json!({
        "kind": "diagnostic", "severity": severity, "message": visible(&diagnostic.message),
        "labels": labels.map(|(span, message)| label(*span, &visible(message), sources)).collect::<Json>(),
        "notes": diagnostic.notes.iter().map(visible).collect::<Json>(), "help": diagnostic.help.as_ref().map(visible),
    })
}

/// The span's first line in three pieces, and where the span is for an editor. That counts from the
/// line's end, as a transcript's lines have lost their prompts.
fn label(span: Span, message: &str, sources: &Sources) -> Json {
    let source = sources.get(span.source);
    let [start, end] = [span.start, span.end].map(|at| source.text.floor_char_boundary(at));
    let line = sources.lines_around(Span { start, end: start, ..span });
    let end_in_line = end.clamp(start, line.end);
    let cut = source.text.ceil_char_boundary(start.saturating_sub(LONGEST_EXCERPT)).max(line.start);
    let before = format!("{}{}", if cut > line.start { "…" } else { "" }, &source.text[cut..start]);
    let [marked, after] = [start..end_in_line, end_in_line..line.end]
        .map(|piece| typeset::visible(&shorten(&source.text[piece], LONGEST_EXCERPT)).into_owned());
    json!({
        "source": source.name, "line": sources.line(span), "message": message,
        "before": typeset::visible(before.trim_start()), "marked": marked, "after": after,
        "toLineEnd": utf16_len(&source.text[start..line.end]), "length": utf16_len(&source.text[start..end]),
    })
}

/// JavaScript counts a text's places so.
pub fn utf16_len(text: &str) -> usize {
    text.encode_utf16().count()
}
