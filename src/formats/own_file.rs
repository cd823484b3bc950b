//! The small files that commands write: saved scripts, pictures and reports.

use std::fs::{File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use super::local_path;
use crate::syntax::ast::Name;
use crate::syntax::{Diagnostic, Result};

/// Writes `text` whole or not at all. It replaces only a file with `marker` near its start.
pub fn write_own_file(file: &Name, marker: &str, text: &str) -> Result<()> {
    let path = local_path(&file.text);
    let is_ours = || {
        let mut start = Vec::new();
        let read = File::open(&path).and_then(|old| old.take(200).read_to_end(&mut start));
        read.is_ok() && (start.is_empty() || String::from_utf8_lossy(&start).contains(marker))
    };
    if path.exists() && !(path.is_file() && is_ours()) {
        let error = Diagnostic::error(format!("{} exists, and this command did not write it", file.text));
        return Err(error.at(file.span, "this would be lost").help("choose another name"));
    }
    let write = || {
        let path = path.canonicalize().or_else(|_| std::path::absolute(&path))?;
        let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut staged = tempfile::Builder::new().permissions(permissions).tempfile_in(path.with_file_name(""))?;
        staged.write_all(text.as_bytes())?;
        staged.persist(&path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| {
        let why = if error.kind() == std::io::ErrorKind::NotFound {
            "there is no such folder".into()
        } else {
            error.kind().to_string()
        };
        Diagnostic::error(format!("cannot write {}: {why}", file.text)).at(file.span, "here")
    })
}
