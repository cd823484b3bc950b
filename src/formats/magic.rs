//! What a file's first bytes say that it is, so that no reader takes another format for its own.

use std::path::Path;

use super::encoding::mark_of;
use crate::diagnostic::Diagnostic;

/// How many of a file's first bytes are looked at.
pub const MAGIC_BYTES: usize = 64;

/// A format that is not text.
#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Parquet,
    Orc,
    Avro,
    Arrow,
    SequenceFile,
    Sqlite,
    Xlsx,
    Xls,
    Zip,
}

/// Whether these first bytes may be those of text.
pub fn is_text(magic: &[u8]) -> bool {
    const ESCAPE: u8 = 0x1b;
    let is_control = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace() && *byte != ESCAPE;
    // The last character may be cut short.
    let is_utf8 = !str::from_utf8(magic).is_err_and(|error| error.error_len().is_some());
    mark_of(magic).is_some() || is_utf8 && !magic.iter().any(is_control)
}

impl Binary {
    pub fn of(path: &Path, magic: &[u8]) -> Option<Binary> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Some(match magic {
            // These two marks are letters, with which text may start too.
            [b'P', b'A', b'R', b'1', ..] if extension == "parquet" || has_control(magic) => Binary::Parquet,
            [b'O', b'R', b'C', ..] if extension == "orc" || has_control(magic) => Binary::Orc,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] => Binary::Arrow,
            [b'O', b'b', b'j', 1, ..] => Binary::Avro,
            [b'S', b'E', b'Q', 4..=6, ..] => Binary::SequenceFile,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Binary::Xls,
            [b'P', b'K', 3, 4, ..] if is_workbook(&extension, magic) => Binary::Xlsx,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Binary::Zip,
            _ if magic.starts_with(b"SQLite format 3\0") => Binary::Sqlite,
            _ => return None,
        })
    }

    /// The error for a reader that was given such a file, and `expected` something else.
    pub fn refusal(self, path: &Path, expected: &str) -> Diagnostic {
        const CONVERT: &str = "convert it to Parquet first, with Spark for example";
        let (what, help) = match self {
            Binary::Parquet => ("a Parquet file", "read it with parquet(path)"),
            Binary::Orc => ("an ORC file", CONVERT),
            Binary::Avro => ("an Avro file", CONVERT),
            Binary::Arrow => ("an Arrow (Feather) file", "convert it to Parquet first, with pyarrow for example"),
            Binary::SequenceFile => ("a Hadoop SequenceFile", CONVERT),
            Binary::Sqlite => ("an SQLite database", "export the table as CSV first"),
            Binary::Xlsx => ("an Excel workbook (xlsx)", "save the sheet as CSV first"),
            Binary::Xls => ("an Excel workbook (xls) or another Office file", "save the sheet as CSV first"),
            Binary::Zip => ("a zip archive", "unpack it first"),
        };
        Diagnostic::error(format!("{} is {what}, not {expected}", path.display())).help(help)
    }
}

/// Whether there is a byte that plain text does not hold.
fn has_control(magic: &[u8]) -> bool {
    magic.iter().any(|byte| *byte < b' ' && !byte.is_ascii_whitespace())
}

/// A workbook is a zip, whose first entry has one of a few names.
fn is_workbook(extension: &str, magic: &[u8]) -> bool {
    const NAME_OFFSET: usize = 30;
    let first_entry = magic.get(NAME_OFFSET..).unwrap_or_default();
    match extension {
        "xlsx" | "xlsm" => true,
        "docx" | "pptx" => false,
        _ => ["[Content_Types]", "_rels/", "docProps/", "xl/"]
            .iter()
            .any(|name| first_entry.starts_with(name.as_bytes())),
    }
}
