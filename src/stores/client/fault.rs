//! Why a transfer failed. No URL and no body of an answer gets in here, as both can hold secrets.

use std::error::Error;
use std::{fmt, io, iter};

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Interrupted,
    Missing,
    Refused,
    /// The object is not the version that was expected.
    Changed,
    /// The range starts past the object's end.
    PastTheEnd,
    NoRanges,
    /// The bucket is in this region.
    Region(String),
    /// It may pass, so it is worth so many attempts.
    Passing(u32),
    Lasting,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    reason: String,
    note: Option<String>,
    help: Option<String>,
}

impl Fault {
    pub fn new(cause: Cause, reason: impl Into<String>) -> Fault {
        Fault { cause, reason: reason.into(), note: None, help: None }
    }

    pub fn note(self, note: impl Into<String>) -> Fault {
        Fault { note: Some(note.into()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Fault {
        Fault { help: Some(help.into()), ..self }
    }

    /// `action` is such as "read s3://shop/a.csv".
    pub fn in_trying_to(self, action: &str) -> Diagnostic {
        let message = format!("cannot {action}: {}", self.reason);
        let error = match self.cause {
            Cause::Interrupted => return Diagnostic::interrupted(),
            Cause::Passing(_) => Diagnostic::fatal(message),
            _ => Diagnostic::error(message),
        };
        self.note.into_iter().fold(error, Diagnostic::note).maybe_help(self.help)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.reason)
    }
}

impl Error for Fault {}

/// An error, and then what caused it.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |error| (*error).source())
}

impl From<object_store::Error> for Fault {
    fn from(error: object_store::Error) -> Fault {
        if let Some(own) = causes(&error).find_map(|cause| cause.downcast_ref::<Fault>()) {
            return own.clone();
        }
        if let object_store::Error::NotFound { .. } = error {
            return Fault::new(Cause::Missing, "it is not there");
        }
        // What it quotes may come from a file of credentials.
        let text = error.to_string();
        let unquoted = text.split(['"', '`', '\'', '<']).next().unwrap_or("");
        let reason = unquoted.split_once(" error: ").map_or(unquoted, |(_, reason)| reason);
        Fault::new(Cause::Lasting, reason.trim_end_matches([' ', ':']))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        Fault::new(Cause::Lasting, format!("a temporary file failed: {error}"))
    }
}

/// Takes a diagnostic through the readers of `std::io`.
#[derive(Debug)]
struct Carried(Diagnostic);

impl fmt::Display for Carried {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.message)
    }
}

impl Error for Carried {}

pub fn carried(failure: Diagnostic) -> io::Error {
    io::Error::other(Carried(failure))
}

/// Why a transfer failed, if that is what an error comes from.
pub fn failure_in(error: &io::Error) -> Option<Diagnostic> {
    Some(error.get_ref()?.downcast_ref::<Carried>()?.0.clone())
}
