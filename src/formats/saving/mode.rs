//! What a save does about what is at its path already.

use std::fmt::Display;

use crate::data::text::{counted, quoted};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// There must be nothing.
    New,
    Overwrite,
    Append,
    /// Replaces the `name=value` folders that get rows.
    OverwritePartitions,
}

/// What is at a path, as far as an error must say.
pub enum Existing {
    File,
    /// With so many files of data, and no `name=value` folders.
    Files(usize),
    /// With so many innermost `name=value` folders.
    Partitions(usize),
}

impl Mode {
    /// From a saver's arguments.
    pub fn of(mode: Option<&str>, overwrite: bool, has_folders: bool) -> Result<Mode> {
        let mode = match mode {
            None if overwrite => Mode::Overwrite,
            None => Mode::New,
            Some("overwrite") => Mode::Overwrite,
            Some("append") => Mode::Append,
            Some("overwritePartitions") => Mode::OverwritePartitions,
            Some(other) => return Err(unknown_mode(other)),
        };
        if overwrite && mode != Mode::Overwrite {
            let error = Diagnostic::error("overwrite = true replaces everything, and this mode does not");
            return Err(error.help("leave out overwrite = true"));
        }
        if mode == Mode::OverwritePartitions && !has_folders {
            let error = Diagnostic::error("mode = \"overwritePartitions\" needs partitionBy");
            return Err(
                error.help("save records as CSV, JSON or Parquet, with partitionBy = List(\"day\") or the like")
            );
        }
        Ok(mode)
    }

    /// Whether rows that were saved before may stay.
    pub fn keeps_rows(self) -> bool {
        matches!(self, Mode::Append | Mode::OverwritePartitions)
    }
}

pub fn not_saved_by_a_job(folder: impl Display) -> Diagnostic {
    Diagnostic::error(format!("{folder} is not a folder that a job saved, so it will not be replaced"))
        .help("remove it yourself, or save somewhere else")
}

pub fn of_a_stream(table: impl Display) -> Diagnostic {
    Diagnostic::error(format!("{table} is a stream's output, where only the files in its log count"))
        .help("save somewhere else")
}

fn unknown_mode(given: &str) -> Diagnostic {
    let help = match given.to_lowercase().as_str() {
        "error" | "errorifexists" | "default" => "leave out mode: a path that exists is refused by default",
        "ignore" => "test the path first: if (!pathExists(path)) { … }",
        _ => {
            "\"append\" adds the rows, \"overwritePartitions\" replaces the folders that get rows, \
             and \"overwrite\" replaces everything"
        }
    };
    Diagnostic::error(format!("there is no mode {}", quoted(given))).help(help)
}

impl Existing {
    /// For a save with no mode. What loses nothing is offered first.
    pub fn refusal(&self, path: &str) -> Diagnostic {
        let append = "pass mode = \"append\" to add these rows";
        let help = match self {
            Existing::File => format!("{append}, or overwrite = true to replace the file"),
            Existing::Files(files) => {
                format!("{append}; overwrite = true would delete its {}", counted(*files, "file"))
            }
            Existing::Partitions(folders) => format!(
                "{append}, or mode = \"overwritePartitions\" to replace only the folders that get rows; \
                 overwrite = true would delete its {}",
                counted(*folders, "folder")
            ),
        };
        Diagnostic::error(format!("{path} already exists")).help(help)
    }
}
