//! A log's free text, cut down to what is shown. All that is kept of it comes through here, and is masked.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::secrets::masked;
use crate::data::text::shorten;

/// PySpark calls the JVM by reflection, so the call sites of many of its methods are in these files.
const REFLECTION: [&str; 4] =
    ["NativeMethodAccessorImpl.java", "DirectMethodHandleAccessor.java", "<unknown>", "Method.java"];

/// The start of a long text, masked. It is cut well after what is shown, so that a secret there is still known as one.
fn masked_start(text: &str, shown: usize) -> Cow<'_, str> {
    let text = text.trim();
    masked(&text[..text.floor_char_boundary(4 * shown + 4096)])
}

/// Free text from a log, as a label: on one line, and short.
pub fn label(text: &str) -> String {
    shorten(&masked_start(text, 200).split_whitespace().take(100).collect::<Vec<_>>().join(" "), 200)
}

/// Free text with its lines, such as that of a query.
pub fn paragraph(text: &str) -> String {
    shorten(&masked_start(text, 4000), 4000)
}

/// Of a call site that is not in the program, only the method.
pub fn plain_site(site: &str) -> &str {
    match site.split_once(" at ") {
        Some((method, place)) if REFLECTION.iter().any(|file| place.starts_with(file)) => {
            if method == "showString" {
                "show"
            } else {
                method
            }
        }
        _ => site,
    }
}

/// JSON in which each half of a surrogate pair that stands alone is U+FFFD. Java's strings allow them.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("it is a valid pattern")
    });
    ESCAPE.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\\ufffd").to_string())
}

/// An error's message, without its stack trace.
pub fn error_message(text: &str) -> String {
    let first = || text.lines().find(|line| !line.trim().is_empty()).unwrap_or("").to_string();
    label(&python_exception(text).unwrap_or_else(first))
}

/// A Python traceback has its exception last, after the frame that raised it.
fn python_exception(text: &str) -> Option<String> {
    let (_, frames) = text.split_once("Traceback (most recent call last)")?;
    let (_, last_frame) = frames.rsplit_once("\n  File \"")?;
    let mut lines = last_frame.lines();
    let (path, rest) = lines.next()?.split_once("\", line ")?;
    let (file, number) = (path.rsplit(['/', '\\']).next()?, rest.split(',').next()?);
    let exception = lines.find(|line| line.starts_with(|first: char| !first.is_whitespace()))?;
    Some(format!("{}, at {file}:{number}", shorten(&label(exception), 120)))
}
