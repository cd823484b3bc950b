//! Cells that a spreadsheet would run when it opens a CSV file.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Watches the text that goes into one CSV file.
#[derive(Default)]
pub struct Formulas {
    /// Whether a formula gets a `'` before it, which makes it text.
    pub guards: bool,
    /// The first formula that was let through as it is.
    pub first: Option<String>,
}

impl Formulas {
    /// `text` as it should be written.
    #[inline]
    pub(super) fn pass<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        if !is_formula(text) {
            return text.into();
        }
        if self.guards {
            return format!("'{text}").into();
        }
        self.first.get_or_insert_with(|| text.into());
        text.into()
    }
}

/// After `+`, `-` or `@` only a call or a `program|topic!item` link can do harm, so `-5` and `+44 20 7946` are none.
#[inline]
fn is_formula(text: &str) -> bool {
    static CALL_OR_LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)[\p{L}_][0-9.]*\(|\|.*!").expect("it is well formed"));
    // Spreadsheets may drop white space from the start of a cell.
    match text.trim_ascii_start().as_bytes() {
        [b'=', ..] => true,
        [b'+' | b'-' | b'@', ..] => CALL_OR_LINK.is_match(text),
        _ => false,
    }
}
