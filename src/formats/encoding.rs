//! Bytes as text. A byte-order mark names the encoding, and is no part of the text.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::files::cannot_read;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::fs;

#[derive(Clone, Copy)]
pub struct Mark {
    pub encoding: &'static Encoding,
    pub len: u64,
}

/// The byte-order mark that `bytes` start with.
pub fn mark_of(bytes: &[u8]) -> Option<Mark> {
    Encoding::for_bom(bytes).map(|(encoding, len)| Mark { encoding, len: len as u64 })
}

/// Text in the encoding that its mark names, or else in the `declared` one, or else in UTF-8, which is not checked.
pub fn as_utf8(bytes: Box<dyn Read>, declared: Option<&'static Encoding>) -> Box<dyn Read> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Box::new(decoder.encoding(declared).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes))
}

/// A script's text, from UTF-8 or, after a byte-order mark, UTF-16.
pub fn read_script(path: &Path) -> Result<String> {
    decode_script(&fs::read(path).map_err(|error| cannot_read(path, &error))?, &path.to_string_lossy())
}

pub fn decode_script(bytes: &[u8], name: &str) -> Result<String> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, ..) => {
            let line = 1 + text.split('\u{fffd}').next().unwrap_or("").matches('\n').count();
            Err(Diagnostic::error(format!("{name}, line {line}: this is not valid UTF-8"))
                .help("save the script as UTF-8"))
        }
    }
}
