//! An error, warning or piece of advice, as data: what, where, and the way out.

mod secrets;
mod source;

pub use secrets::masked;
pub use source::{SourceId, Sources, Span};

use std::ops::Deref;

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    Error,
    Warning,
    /// A statement whose types depend on one that has not run. It stops only a statement that must run now.
    Unchecked,
    Advice,
    /// The lines that a trace ends in.
    Input,
    /// Where a trace loses its rows.
    Dropped,
    /// Ctrl-C.
    Interrupted,
    /// Whatever was reading the output has gone, which ends a script quietly.
    OutputClosed,
    /// `sys.exit`, which leaves every expression as an error does.
    Exit(u8),
}

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub message: String,
    /// The first is where the trouble is; the others give context.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// The fault is not the program's, as when memory or disk runs out, so `Try` lets it through.
    pub is_fatal: bool,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details {
            severity,
            message: masked(&message.into()).into_owned(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            is_fatal: false,
        }))
    }

    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, message)
    }

    pub fn fatal(message: impl Into<String>) -> Diagnostic {
        let mut error = Diagnostic::error(message);
        error.0.is_fatal = true;
        error
    }

    pub fn unchecked(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Unchecked, message)
    }

    pub fn interrupted() -> Diagnostic {
        Diagnostic::new(Severity::Interrupted, "interrupted")
    }

    pub fn exit(code: u8) -> Diagnostic {
        Diagnostic::new(Severity::Exit(code), format!("the script called exit({code})"))
    }

    /// What could not be checked is an error in a statement that must run.
    pub fn into_error(mut self) -> Diagnostic {
        if self.severity == Severity::Unchecked {
            self.0.severity = Severity::Error;
        }
        self
    }

    pub fn at(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.0.labels.push((span, label.into()));
        self
    }

    /// Points at `span`, unless a more exact place is already known.
    pub fn or_at(self, span: Span, label: impl Into<String>) -> Diagnostic {
        if self.labels.is_empty() { self.at(span, label) } else { self }
    }

    pub fn with_spans(mut self, change: impl Fn(&mut Span)) -> Diagnostic {
        self.0.labels.iter_mut().for_each(|(span, _)| change(span));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        self.maybe_help(Some(help))
    }

    pub fn maybe_help(mut self, help: Option<impl Into<String>>) -> Diagnostic {
        self.0.help = help.map(Into::into).or(self.0.help.take());
        self
    }
}

impl From<String> for Diagnostic {
    fn from(message: String) -> Diagnostic {
        Diagnostic::error(message)
    }
}

/// "did you mean `x`?", if one of `candidates` is a likely slip away from `name`.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace(['_', ' '], "");
    let wanted = plain(name);
    let slips = (wanted.chars().count() / 4).min(2);
    let close = candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= 8 && name.len() < 200);
    let scored = close
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate.as_ref())), candidate.as_ref().to_string()));
    let (_, best) = scored.filter(|(distance, candidate)| *distance <= slips && candidate != name).min()?;
    Some(format!("did you mean `{best}`?"))
}
