//! `:report`: one HTML page that needs no other file, and has no scripts.

use std::collections::HashSet;

use super::tables::Grid;
use super::{diagnostic, reports, rows};
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Sources, masked};
use crate::output::{Entry, Part, Shown};
use crate::pictures::MARKER;
use crate::syntax::talk::Paragraph;
use crate::typeset::markup;

const STYLE: &str = "
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 78rem; margin: 2rem auto; padding: 0 1rem }
section { margin: 1.25rem 0 }
p { margin: .4rem 0; white-space: pre-wrap }
p.item { margin: .1rem 0; padding-left: 1.8rem; text-indent: -.9rem }
pre, table { font: 13px/1.35 ui-monospace, 'DejaVu Sans Mono', monospace; margin: .5rem 0 }
pre { white-space: pre-wrap; overflow-wrap: anywhere }
pre.code { background: #f1f5f9; border-left: 4px solid #2563eb; padding: .6rem .8rem }
pre.error, pre.advice { background: #fffbeb; border-left: 4px solid #d97706; padding: .6rem .8rem }
pre.error { background: #fef2f2; border-color: #dc2626 }
.scrolls { overflow-x: auto }
table { border-collapse: collapse }
th, td { border: 1px solid #d5dbe3; padding: .2rem .6rem; text-align: left; vertical-align: top; white-space: pre-wrap }
th { background: #f8fafc }
.number { text-align: right }
small { color: #52606d }
svg { display: block; margin: .5rem 0; max-width: 100%; height: auto }
";

fn table(grid: &Grid) -> String {
    let row = |cells: &[String], tag: &str| {
        let class = |is_number: &bool| if *is_number { " class=\"number\"" } else { "" };
        let cells = cells
            .iter()
            .zip(&grid.is_number)
            .map(|(cell, right)| format!("<{tag}{}>{}</{tag}>", class(right), markup(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body: String = grid.rows.iter().map(|cells| row(cells, "td")).collect();
    format!("<div class=\"scrolls\"><table>\n{}{body}</table></div>\n", row(&grid.titles, "th"))
}

fn report(class: &str, report: &Diagnostic, sources: &Sources) -> String {
    format!("<pre class=\"{class}\">{}</pre>\n", markup(&diagnostic(report, sources, false, Some(120))))
}

/// `drawn` holds the pictures that the page has so far.
fn html(shown: &Shown, sources: &Sources, drawn: &mut HashSet<String>) -> String {
    match shown {
        Shown::Heading(title) => format!("<h2>{}</h2>\n", markup(title)),
        Shown::Part(Part::Text(text)) => format!("<pre>{}</pre>\n", markup(text)),
        Shown::Part(Part::Table(rows)) if rows.rows.is_empty() => String::new(),
        Shown::Part(Part::Table(rows)) => table(&reports::grid(rows)),
        Shown::Part(Part::Picture(picture)) => match picture.svg() {
            svg if drawn.insert(svg.clone()) => svg,
            _ => "<p><small>This picture is above.</small></p>\n".into(),
        },
        Shown::Part(Part::Advice(advice)) => report("advice", advice, sources),
        Shown::Error(error) => report("error", error, sources),
        Shown::Rows { ty, first, total } => {
            let leaves = rows::leaves(ty);
            let grid = Grid {
                rows: first.iter().map(|row| rows::cells(&leaves, row, 300)).collect(),
                ..rows::empty_grid(&leaves)
            };
            let part = if first.len() < *total { format!("the first {} of ", first.len()) } else { String::new() };
            format!("{}<small>{part}{}</small>\n", table(&grid), counted(*total, "row"))
        }
    }
}

/// What stands between backticks is code.
fn paragraph(whole @ Paragraph { text, is_heading }: &Paragraph) -> String {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let piece = |(at, piece): (usize, &str)| {
        if at % 2 == 1 { format!("<code>{}</code>", markup(piece)) } else { markup(piece) }
    };
    let text = if is_paired { text.split('`').enumerate().map(piece).collect() } else { markup(text) };
    if *is_heading {
        format!("<h2>{text}</h2>\n")
    } else if whole.is_item() {
        format!("<p class=\"item\">{text}</p>\n")
    } else {
        format!("<p>{text}</p>\n")
    }
}

pub fn page(entries: &[Entry], advice: &[Diagnostic], sources: &Sources) -> String {
    let mut drawn = HashSet::new();
    let section = |entry: &Entry| {
        let code = markup(&sources.text(entry.statement).replace("\r\n", "\n"));
        let shown: String = entry.shown.iter().map(|shown| html(shown, sources, &mut drawn)).collect();
        let code = if code.is_empty() { code } else { format!("<pre class=\"code\">{code}</pre>\n") };
        let narration: String = entry.narration.iter().map(paragraph).collect();
        format!("<section>\n{narration}{code}{shown}</section>\n")
    };
    let sections: String = entries.iter().map(section).collect();
    // A value that was shown may be a signed URL.
    let sections = masked(&sections);
    let advice: String = advice.iter().map(|advice| report("advice", advice, sources)).collect();
    let advice = if advice.is_empty() { advice } else { format!("<h2>Advice</h2>\n{advice}") };
    format!(
        "<!DOCTYPE html>\n<!-- {MARKER} -->\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>rddsh report</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>rddsh report</h1>\n\
         {sections}{advice}</body>\n</html>\n"
    )
}
