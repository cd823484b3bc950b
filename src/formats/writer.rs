//! Rows as text, CSV, JSON Lines or Parquet.

use std::io::{self, Write};
use std::path::Path;

use super::Formulas;
#[cfg(feature = "native")]
use super::parquet::ParquetWriter;
use super::saved_json::NONE_AS_KEY;
use super::saved_lines::{csv_lines, json_lines};
use super::table::{columns_of, csv_header};
use crate::data::{Column, Type, text};
use crate::system::fs::File;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Text,
    /// Unless `guard_formulas` says what to do with a formula, one is an error.
    Csv {
        separator: char,
        has_header: bool,
        guard_formulas: Option<bool>,
    },
    Json,
    Parquet,
}

pub struct RowWriter {
    layout: Layout,
    row: Type,
    columns: Type,
    out: Out,
    formulas: Formulas,
    /// The rows come with another type, and are converted.
    converts: bool,
}

enum Out {
    Text(Sink, String),
    #[cfg(feature = "native")]
    Parquet(Box<ParquetWriter>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    Gzip,
    Zstd,
}

/// Compressed parts can be joined end to end, as plain ones can.
enum Sink {
    Plain(File),
    Gzip(flate2::write::GzEncoder<File>),
    #[cfg(feature = "native")]
    Zstd(zstd::Encoder<'static, File>),
}

impl Sink {
    fn new(file: File, compression: Option<Compression>) -> io::Result<Sink> {
        Ok(match compression {
            None => Sink::Plain(file),
            Some(Compression::Gzip) => Sink::Gzip(flate2::write::GzEncoder::new(file, flate2::Compression::default())),
            #[cfg(not(feature = "native"))]
            Some(Compression::Zstd) => return Err(io::ErrorKind::Unsupported.into()),
            #[cfg(feature = "native")]
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Sink::Zstd(encoder)
            }
        })
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Sink::Plain(file) => file.write_all(bytes),
            Sink::Gzip(encoder) => encoder.write_all(bytes),
            #[cfg(feature = "native")]
            Sink::Zstd(encoder) => encoder.write_all(bytes),
        }
    }

    fn finish(self) -> io::Result<File> {
        match self {
            Sink::Plain(file) => Ok(file),
            Sink::Gzip(encoder) => encoder.finish(),
            #[cfg(feature = "native")]
            Sink::Zstd(encoder) => encoder.finish(),
        }
    }
}

impl RowWriter {
    pub fn new(file: File, layout: Layout, compression: Option<Compression>, row: &Type) -> io::Result<RowWriter> {
        let columns = columns_of(row);
        let guards = matches!(layout, Layout::Csv { guard_formulas: Some(true), .. });
        let mut formulas = Formulas { guards, first: None };
        let out = match layout {
            #[cfg(feature = "native")]
            Layout::Parquet => Out::Parquet(Box::new(ParquetWriter::new(file, columns.clone())?)),
            Layout::Csv { separator, has_header: true, .. } => {
                Out::Text(Sink::new(file, compression)?, csv_header(&columns, separator, &mut formulas) + "\n")
            }
            _ => Out::Text(Sink::new(file, compression)?, String::new()),
        };
        Ok(RowWriter { layout, row: row.clone(), columns, out, formulas, converts: false })
    }

    /// For rows that come as `given`, which fits the type that they are written with.
    pub(super) fn converting_from(self, given: &Type) -> RowWriter {
        RowWriter { converts: *given != self.row, ..self }
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        let converted = if self.converts { rows.convert(&self.row) } else { None };
        let rows = converted.as_ref().unwrap_or(rows);
        let records =
            if self.row.fields().is_empty() { Column::Struct(rows.len(), vec![rows.clone()]) } else { rows.clone() };
        let (file, lines) = match &mut self.out {
            #[cfg(feature = "native")]
            Out::Parquet(writer) => return writer.write(&records),
            Out::Text(file, lines) => (file, lines),
        };
        if let Layout::Csv { separator, .. } = self.layout {
            csv_lines(&records, self.columns.fields(), separator, &mut self.formulas, lines);
        } else if self.layout == Layout::Json {
            json_lines(&records, &self.columns, lines).ok_or_else(|| io::Error::other(NONE_AS_KEY))?;
        } else {
            for row in 0..rows.len() {
                match rows {
                    Column::Str(strings) => lines.push_str(strings.get(row)),
                    _ => lines.push_str(&text::to_string(&rows.value(row), &self.row)),
                }
                lines.push('\n');
            }
        }
        if lines.len() >= 128 << 10 {
            file.write_all(lines.as_bytes())?;
            lines.clear();
        }
        Ok(())
    }

    /// For Parquet: adds the rows of a finished part.
    #[cfg(feature = "native")]
    pub(super) fn copy_from(&mut self, part: &Path) -> io::Result<()> {
        let Out::Parquet(writer) = &mut self.out else { unreachable!("text parts are joined end to end") };
        writer.copy_from(part)
    }

    /// A cell so far that a spreadsheet would run, if the caller has not said what to do with those.
    pub fn unwanted_formula(&self) -> Option<&str> {
        self.formulas.first.as_deref().filter(|_| matches!(self.layout, Layout::Csv { guard_formulas: None, .. }))
    }

    pub fn finish(self) -> io::Result<()> {
        match self.out {
            Out::Text(mut file, lines) => {
                file.write_all(lines.as_bytes())?;
                file.finish()?;
            }
            #[cfg(feature = "native")]
            Out::Parquet(writer) => writer.finish()?,
        }
        Ok(())
    }
}
