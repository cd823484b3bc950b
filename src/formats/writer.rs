//! Rows as text, CSV, JSON Lines or Parquet.

use std::fs::File;
use std::io::{self, Write};

use super::parquet::ParquetWriter;
use super::table::{columns_of, csv_header, csv_line};
use crate::data::{Column, Type, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Text,
    Csv { separator: char, has_header: bool, guard_formulas: bool },
    Json,
    Parquet,
}

pub struct RowWriter {
    layout: Layout,
    row: Type,
    columns: Type,
    out: Out,
    /// The first text that a spreadsheet would run as a formula, and was written as it is.
    formula: Option<String>,
}

enum Out {
    Text(Sink, String),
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
    Zstd(zstd::Encoder<'static, File>),
}

impl Sink {
    fn new(file: File, compression: Option<Compression>) -> io::Result<Sink> {
        Ok(match compression {
            None => Sink::Plain(file),
            Some(Compression::Gzip) => Sink::Gzip(flate2::write::GzEncoder::new(file, flate2::Compression::default())),
            Some(Compression::Zstd) => Sink::Zstd(zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?),
        })
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Sink::Plain(file) => file.write_all(bytes),
            Sink::Gzip(encoder) => encoder.write_all(bytes),
            Sink::Zstd(encoder) => encoder.write_all(bytes),
        }
    }

    fn finish(self) -> io::Result<File> {
        match self {
            Sink::Plain(file) => Ok(file),
            Sink::Gzip(encoder) => encoder.finish(),
            Sink::Zstd(encoder) => encoder.finish(),
        }
    }
}

impl RowWriter {
    pub fn new(file: File, layout: Layout, compression: Option<Compression>, row: &Type) -> io::Result<RowWriter> {
        let columns = if layout == Layout::Json { with_named_fields(&columns_of(row)) } else { columns_of(row) };
        let out = match layout {
            Layout::Parquet => Out::Parquet(Box::new(ParquetWriter::new(file, columns.clone())?)),
            Layout::Csv { separator, has_header: true, .. } => {
                Out::Text(Sink::new(file, compression)?, csv_header(&columns, separator) + "\n")
            }
            _ => Out::Text(Sink::new(file, compression)?, String::new()),
        };
        Ok(RowWriter { layout, row: row.clone(), columns, out, formula: None })
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        let records =
            if self.row.fields().is_empty() { Column::Struct(rows.len(), vec![rows.clone()]) } else { rows.clone() };
        let (file, lines) = match &mut self.out {
            Out::Parquet(writer) => return writer.write(&records),
            Out::Text(file, lines) => (file, lines),
        };
        for row in 0..rows.len() {
            match (self.layout, rows) {
                (Layout::Text, Column::Str(strings)) => lines.push_str(strings.get(row)),
                (Layout::Text, _) => lines.push_str(&text::to_string(&rows.value(row), &self.row)),
                (Layout::Csv { separator, guard_formulas, .. }, _) => {
                    let formula =
                        csv_line(records.value(row).items(), self.columns.fields(), separator, guard_formulas, lines);
                    self.formula = self.formula.take().or(formula);
                }
                _ => lines.push_str(&text::to_json(&records.value(row), &self.columns).to_string()),
            }
            lines.push('\n');
        }
        if lines.len() >= 128 << 10 {
            file.write_all(lines.as_bytes())?;
            lines.clear();
        }
        Ok(())
    }

    /// Gives a cell that a spreadsheet would run, if one was written.
    pub fn finish(self) -> io::Result<Option<String>> {
        match self.out {
            Out::Text(mut file, lines) => {
                file.write_all(lines.as_bytes())?;
                file.finish()?;
            }
            Out::Parquet(writer) => writer.finish()?,
        }
        Ok(self.formula)
    }
}

/// A tuple is saved as an object of `_1`, `_2`…, as an array of mixed types would not read back.
fn with_named_fields(ty: &Type) -> Type {
    match ty {
        Type::Tuple(_) | Type::Record(..) => {
            Type::record(ty.field_names().into_iter().zip(ty.fields().iter().map(with_named_fields)))
        }
        Type::List(item) => with_named_fields(item).list(),
        Type::Option(inner) => with_named_fields(inner),
        other => other.clone(),
    }
}
