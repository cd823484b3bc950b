//! The small files that commands write: saved scripts, pictures and reports.

use std::io::Read;

use super::local_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::Name;
use crate::system::fs::{self, File};

/// Writes `text` whole or not at all. It replaces only a file with `marker` near its start.
pub fn write_own_file(file: &Name, marker: &str, text: &str) -> Result<()> {
    let path = local_path(&file.text);
    let is_ours = || {
        let mut start = Vec::new();
        let read = File::open(&path).and_then(|old| old.take(200).read_to_end(&mut start));
        read.is_ok() && (start.is_empty() || String::from_utf8_lossy(&start).contains(marker))
    };
    if fs::is_there(&path) && !(fs::is_file(&path) && is_ours()) {
        let error = Diagnostic::error(format!("{} exists, and this command did not write it", file.text));
        return Err(error.at(file.span, "this would be lost").help("choose another name"));
    }
    crate::system::replace_file(&path, text.as_bytes()).map_err(|error| {
        let why = if error.kind() == std::io::ErrorKind::NotFound {
            "there is no such folder".into()
        } else {
            error.kind().to_string()
        };
        Diagnostic::error(format!("cannot write {}: {why}", file.text)).at(file.span, "here")
    })
}
