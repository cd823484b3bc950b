//! What the user said about a CSV file. The rest is inferred.

use encoding_rs::Encoding;

use crate::syntax::{Diagnostic, Result};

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
}

impl Options {
    pub(super) fn separator(&self) -> Result<Option<u8>> {
        let check = |given| one_byte("separator", given, |byte| !b"\"\r\n".contains(&byte), "sep = \";\"");
        self.separator.as_deref().map(check).transpose()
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
