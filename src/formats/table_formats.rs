//! Delta, Iceberg and Hudi tables. Their folders also hold the files of earlier versions and of failed writes,
//! so reading the files that are there gives rows that the table does not have.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::tree::{Tree, ancestors};
use crate::data::Type;
use crate::data::text::to_source;
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::without_secrets;

pub const DELTA_LOG: &str = "_delta_log";

struct TableFormat {
    name: &'static str,
    /// The folder in a table that says which files count.
    log: &'static str,
    /// Whether such a folder, which exists, is a log.
    is_log: fn(&Path, &mut Tree) -> bool,
}

static FORMATS: [TableFormat; 3] = [
    TableFormat { name: "Delta", log: DELTA_LOG, is_log: |_, _| true },
    TableFormat { name: "Hudi", log: ".hoodie", is_log: |_, _| true },
    TableFormat { name: "Iceberg", log: "metadata", is_log: has_iceberg_versions },
];

/// Many a folder is called `metadata`. Iceberg's has `v1.metadata.json` or `00001-UUID.metadata.json`.
fn has_iceberg_versions(folder: &Path, tree: &mut Tree) -> bool {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^v?[0-9]+(-.*)?(\.gz)?\.metadata\.json(\.gz)?$").expect("it is well formed"));
    let mut entries = tree.entries(folder).into_iter().flatten();
    entries.any(|entry| VERSION.is_match(&entry.file_name().unwrap_or_default().to_string_lossy()))
}

/// The names of the folders that make a table of the folder that they are in.
pub fn logs() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.log)
}

/// Remembers which folders are tables, as many files share their ancestors.
#[derive(Default)]
pub struct Tables(HashMap<PathBuf, Option<&'static TableFormat>>);

/// A table that some path is, or lies in.
struct Table<'a> {
    root: &'a Path,
    format: &'static TableFormat,
}

impl Tables {
    /// `path` is canonical. A table's log does not count as part of it.
    fn around<'a>(&mut self, path: &'a Path, tree: &mut Tree) -> Result<Option<Table<'a>>> {
        for root in ancestors(path) {
            let format = match self.0.entry(root.into()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(format_of(root, tree)?),
            };
            if let Some(format) = format
                && !path.starts_with(root.join(format.log))
            {
                return Ok(Some(Table { root, format }));
            }
        }
        Ok(None)
    }

    /// Refuses to read a table's files as plain ones.
    pub fn check_outside(&mut self, folder: &Path, tree: &mut Tree) -> Result<()> {
        let Some(Table { root, format: TableFormat { name, log, .. } }) = self.around(folder, tree)? else {
            return Ok(());
        };
        let article = if name.starts_with('I') { "an" } else { "a" };
        let (how, help) = match *log {
            DELTA_LOG => ("read as plain files", format!("read it with delta({})", quoted_path(root))),
            _ => ("read", format!("save the table as plain Parquet with a program that reads {name}, and read that")),
        };
        Err(Diagnostic::error(format!("{} is {article} {name} table, which cannot be {how}", root.display()))
            .note(format!("its folder also holds rows that were deleted or replaced, and only its {log} says which"))
            .help(help))
    }
}

/// Refuses to save at or below a table, whose log would not list the new files, nor miss the old ones.
#[cfg(feature = "native")]
pub fn check_not_saved_in_table(target: &Path) -> Result<()> {
    let Some(Table { root, format }) = Tables::default().around(target, &mut Tree::default())? else { return Ok(()) };
    let error = format!("cannot save in {}: rddsh does not write {} tables", root.display(), format.name);
    let note = format!("only the files in its {} are part of it", format.log);
    Err(Diagnostic::error(error).note(note).help("save somewhere else"))
}

/// As a script would spell it.
pub fn quoted_path(path: &Path) -> String {
    to_source(&without_secrets(&path.to_string_lossy()).as_str().into(), &Type::Str, usize::MAX)
}

fn format_of(folder: &Path, tree: &mut Tree) -> Result<Option<&'static TableFormat>> {
    for format in &FORMATS {
        let log = folder.join(format.log);
        if tree.is_folder(&log)? && (format.is_log)(&log, tree) {
            return Ok(Some(format));
        }
    }
    Ok(None)
}
