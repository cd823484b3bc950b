//! The texts that have been entered, and places in them.

use std::ops::Range;

use super::masked;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(u32);

impl SourceId {
    /// For code that rddsh writes itself, which no diagnostic points into.
    pub const BUILT_IN: SourceId = SourceId(u32::MAX);
}

/// A run of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone)]
pub struct Source {
    pub name: String,
    /// With the secrets of its URLs masked.
    pub text: String,
    /// As it was entered, if that differs.
    unmasked: Option<String>,
    /// The number of the first line. Entries at the prompt count on from one another.
    pub first_line: usize,
    line_starts: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, name: &str, text: &str, first_line: usize) -> SourceId {
        let shown = masked(text);
        let id = self.add_data(name, &shown, first_line);
        self.0[id.0 as usize].unmasked = (shown != text).then(|| text.into());
        id
    }

    /// A line of a file, which is shown as it is.
    pub fn add_data(&mut self, name: &str, text: &str, first_line: usize) -> SourceId {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.0.push(Source { name: name.into(), text: text.into(), unmasked: None, first_line, line_starts });
        SourceId(self.0.len() as u32 - 1)
    }

    /// For text that was only tried out.
    pub fn forget_from(&mut self, id: SourceId) {
        self.0.truncate(id.0 as usize);
    }

    pub fn get(&self, id: SourceId) -> &Source {
        &self.0[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.source).text.get(span.range()).unwrap_or("")
    }

    /// For running it again, and never for showing.
    pub fn unmasked_text(&self, span: Span) -> &str {
        let source = self.get(span.source);
        source.unmasked.as_ref().unwrap_or(&source.text).get(span.range()).unwrap_or("")
    }

    pub fn line(&self, span: Span) -> usize {
        let source = self.get(span.source);
        source.first_line + source.line_starts.partition_point(|start| *start <= span.start) - 1
    }

    /// The whole lines that the span touches.
    pub fn lines_around(&self, span: Span) -> Span {
        let text = &self.get(span.source).text;
        let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[span.end..].find(['\r', '\n']).map_or(text.len(), |at| span.end + at);
        Span { start, end, ..span }
    }

    /// `file:line`, as Spark writes a call site: no folder and no spaces.
    pub fn site(&self, span: Span) -> String {
        let name = self.get(span.source).name.rsplit('/').next().unwrap_or("");
        format!("{}:{}", name.replace(' ', "_"), self.line(span))
    }
}
