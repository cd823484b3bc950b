//! What the user said about a CSV file. The rest is inferred.

use encoding_rs::Encoding;

use super::syntax::Syntax;
use crate::diagnostic::{Diagnostic, Result};

#[derive(Default)]
pub struct Options {
    pub separator: Option<String>,
    pub header: Option<bool>,
    pub skip: Option<usize>,
    pub decimal: Option<String>,
    pub nulls: Vec<String>,
    pub encoding: Option<String>,
    pub types: Vec<(String, String)>,
    pub ragged: bool,
    /// For these two, empty text means that there is none.
    pub quote: Option<String>,
    pub escape: Option<String>,
}

impl Options {
    pub(super) fn separator(&self) -> Result<Option<u8>> {
        let check = |given| one_byte("separator", given, |byte| !b"\"\r\n".contains(&byte), "sep = \";\"");
        self.separator.as_deref().map(check).transpose()
    }

    pub(super) fn syntax(&self, separator: u8) -> Result<Syntax> {
        let mark = |argument: &str, given: &Option<String>, usual: Option<u8>, example: &str| match given.as_deref() {
            None => Ok(usual),
            // Spark's way to say none is the character 0.
            Some("" | "\0") => Ok(None),
            Some(given) => {
                one_byte(argument, given, |byte| byte.is_ascii_punctuation() && byte != separator, example).map(Some)
            }
        };
        let quote = mark("quote", &self.quote, Some(b'"'), r#"quote = "'", or quote = "" for none"#)?;
        let escape = mark("escape", &self.escape, None, r#"escape = "\\""#)?;
        Ok(Syntax { separator, quote, escape: escape.filter(|escape| Some(*escape) != quote) })
    }

    pub(super) fn decimal(&self) -> Result<Option<u8>> {
        let check = |given| one_byte("decimal mark", given, |byte| b".,".contains(&byte), "decimal = \",\"");
        self.decimal.as_deref().map(check).transpose()
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let known = |label: &String| {
            let help = "try \"windows-1252\", \"latin1\", \"utf-16le\" or \"shift_jis\"";
            Encoding::for_label(label.replace("latin-1", "latin1").as_bytes())
                .ok_or_else(|| Diagnostic::error(format!("unknown encoding \"{label}\"")).help(help))
        };
        self.encoding.as_ref().map(known).transpose()
    }
}

fn one_byte(argument: &str, given: &str, allowed: impl Fn(u8) -> bool, example: &str) -> Result<u8> {
    match given.replace("\\t", "\t").as_bytes() {
        [byte] if allowed(*byte) => Ok(*byte),
        _ => Err(Diagnostic::error(format!("{given:?} cannot be the {argument}"))
            .help(format!("give one character, such as {example}"))),
    }
}
