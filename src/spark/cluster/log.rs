//! The file that takes the compiler's and the JVM's output. It is kept only if something fails.

use std::fs::File;
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::diagnostic::{Diagnostic, Result};

pub struct Log(NamedTempFile);

/// Where logs and the compiled driver go. All of it may be deleted at any time.
pub fn cache_folder() -> Result<PathBuf> {
    let folder =
        dirs::cache_dir().ok_or("there is no cache folder; set XDG_CACHE_HOME".to_string())?.join("rddsh/spark");
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    Ok(folder)
}

impl Log {
    pub fn new() -> Result<Log> {
        let file = tempfile::Builder::new().prefix("run-").suffix(".log").append(true).tempfile_in(cache_folder()?);
        Ok(Log(file.map_err(|error| format!("cannot start a log: {error}"))?))
    }

    pub fn writer(&self) -> Result<File> {
        Ok(self.0.as_file().try_clone().map_err(|error| format!("cannot write the log: {error}"))?)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.0.path()).unwrap_or_default()).into_owned()
    }

    /// Keeps the log, if there is anything in it, and has `error` say where.
    pub fn keep_for(&mut self, error: Diagnostic) -> Diagnostic {
        if self.0.as_file().metadata().is_ok_and(|file| file.len() == 0) {
            return error;
        }
        self.0.disable_cleanup(true);
        error.note(format!("the JVM's log is in {}", self.0.path().display()))
    }
}
