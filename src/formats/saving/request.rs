//! What one save asks for, and the names and contents of its parts.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::Mode;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::writer::Compression;
use crate::formats::{Layout, RowWriter};
use crate::system::fs::File;

/// The path that means standard output.
const STANDARD_OUTPUT: &str = "-";

pub(super) const SUCCESS: &str = "_SUCCESS";

#[derive(Clone)]
pub struct Save {
    /// As the user wrote it.
    pub path: String,
    pub mode: Mode,
    pub layout: Layout,
    pub compression: Option<Compression>,
    pub is_one_file: bool,
    pub is_standard_output: bool,
    /// The fields that name folders, outermost first.
    pub folders: Vec<(String, Type)>,
    /// The rows that go into the files.
    pub row: Type,
    /// The type that they are written with, which a table that they join may decide.
    pub stored: Type,
    /// No other save has it, and a later one's sorts after it.
    pub id: String,
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Those that make a path one file. The first is that of parts.
pub(super) fn extensions(layout: Layout) -> &'static [&'static str] {
    match layout {
        Layout::Text => &["txt"],
        Layout::Csv { .. } => &["csv", "tsv"],
        Layout::Json => &["json", "jsonl", "ndjson"],
        Layout::Parquet => &["parquet"],
    }
}

/// The compression that a file's name asks for, and the extension before that.
pub(super) fn packing_of(path: &Path) -> (Option<Compression>, String) {
    match extension_of(path).as_str() {
        "gz" => (Some(Compression::Gzip), extension_of(&path.with_extension(""))),
        "zst" => (Some(Compression::Zstd), extension_of(&path.with_extension(""))),
        plain => (None, plain.into()),
    }
}

/// How the names start of the parts that the save `id` adds to a table.
pub(super) fn part_prefix(id: &str) -> String {
    format!("part-{id}-")
}

/// Whether it is the name of a part, of `_SUCCESS`, or of Hadoop's checksum for one of those.
pub(super) fn is_job_file(name: &str) -> bool {
    let name = name.strip_prefix('.').and_then(|name| name.strip_suffix(".crc")).unwrap_or(name);
    name == SUCCESS
        || name.strip_prefix("part-").is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= 5)
}

/// How long ago the save `id` began.
pub(super) fn age_of(id: &str) -> Option<Duration> {
    crate::system::wall_clock().checked_sub(Duration::from_millis(id.split('-').next()?.parse().ok()?))
}

fn new_id() -> String {
    format!("{:013}-{:016x}", crate::system::wall_clock().as_millis(), RandomState::new().hash_one(()))
}

impl Save {
    pub fn new(path: &str, mut layout: Layout, mode: Mode, row: Type, folders: Vec<(String, Type)>) -> Result<Save> {
        let refuse = |help: &str| Err(Diagnostic::error(format!("cannot save to \"{path}\"")).help(help));
        let (compression, extension) = packing_of(Path::new(path));
        let is_standard_output = path == STANDARD_OUTPUT;
        let is_one_stream = is_standard_output || compression.is_some();
        if is_one_stream && !folders.is_empty() {
            return refuse("partitionBy makes folders, so name a folder");
        }
        if is_one_stream && layout == Layout::Parquet {
            return refuse(
                "Parquet is not text, and is compressed already; name a folder or a file that ends in .parquet",
            );
        }
        let is_one_file = is_one_stream || folders.is_empty() && extensions(layout).contains(&extension.as_str());
        if let Layout::Csv { separator, .. } = &mut layout
            && is_one_file
            && extension == "tsv"
        {
            *separator = '\t';
        }
        Ok(Save {
            path: path.into(),
            mode: if is_standard_output { Mode::New } else { mode },
            layout,
            compression,
            is_one_file,
            is_standard_output,
            folders,
            stored: row.clone(),
            row,
            id: new_id(),
        })
    }

    /// A part that joins others has the save's id in its name, so it replaces none and is read after them.
    pub fn part_name(&self, partition: usize) -> String {
        let prefix = if self.mode.keeps_rows() { part_prefix(&self.id) } else { "part-".into() };
        match self.layout {
            Layout::Text => format!("{prefix}{partition:05}"),
            layout => format!("{prefix}{partition:05}.{}", extensions(layout)[0]),
        }
    }

    /// Starts a partition's part. Of those that become one CSV file, only the first has the header,
    /// and none if they are appended.
    pub fn writer(&self, file: File, partition: usize) -> io::Result<RowWriter> {
        let mut layout = self.layout;
        if let Layout::Csv { has_header, .. } = &mut layout {
            *has_header = !self.is_one_file || partition == 0 && self.mode != Mode::Append;
        }
        Ok(RowWriter::new(file, layout, self.compression, &self.stored)?.converting_from(&self.row))
    }
}
