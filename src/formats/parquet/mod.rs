//! Parquet files, through Arrow, which goes no further into rddsh than this folder.

mod calendar;
mod footer;
mod from_arrow;
mod schema;
mod to_arrow;

use std::fs::File;
use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::RowGroupMetaData;

pub use to_arrow::ParquetWriter;

use super::{Batches, InputFile, InputFormat, Reading, batches};
use crate::data::{BATCH_ROWS, Column, Type, quoted_field, rows_per_batch};
use crate::syntax::{Diagnostic, Result};
use calendar::Calendars;
use from_arrow::Conversion;
use schema::Schema;

const MAX_PARTITION_BYTES: i64 = 32 << 20;

pub struct Parquet {
    files: Vec<ParquetFile>,
    partitions: Vec<RowGroups>,
    row: Type,
}

struct ParquetFile {
    input: InputFile,
    metadata: ArrowReaderMetadata,
    calendars: Calendars,
    /// For each field of a row, which of this file's columns holds it.
    roots: Vec<Option<usize>>,
}

struct RowGroups {
    file: usize,
    groups: Range<usize>,
}

fn unreadable(file: &InputFile, error: impl std::fmt::Display) -> Diagnostic {
    file.check_unchanged()
        .err()
        .unwrap_or_else(|| Diagnostic::error(format!("cannot read {} as Parquet: {error}", file.name())))
}

fn encrypted(file: &InputFile, part: &str) -> Diagnostic {
    unreadable(file, format!("{part} is encrypted")).help("save a plain copy with a program that has its keys")
}

fn open(file: &InputFile) -> Result<File> {
    file.check_unchanged()?;
    File::open(&file.path).map_err(|error| file.failure(error))
}

impl Parquet {
    pub fn new(mut inputs: Vec<InputFile>, types: &[(String, String)], min_partitions: usize) -> Result<Parquet> {
        // Hive leaves files of no bytes for tasks that had no rows.
        if inputs.iter().any(|input| input.len > 0) {
            inputs.retain(|input| input.len > 0);
        }
        let mut schema = Schema::default();
        let mut files = Vec::new();
        for input in inputs {
            if input.magic.starts_with(b"PARE") {
                return Err(encrypted(&input, "it"));
            }
            let metadata = footer::load(&open(&input)?).map_err(|error| unreadable(&input, error))?;
            schema.add(&metadata).map_err(|error| unreadable(&input, error))?;
            let calendars = Calendars::of(metadata.metadata().file_metadata());
            files.push(ParquetFile { input, metadata, calendars, roots: Vec::new() });
        }
        for file in &mut files {
            file.roots = schema.roots_in(&file.metadata);
        }
        for (name, ty) in types {
            declare(&mut schema, &files, name, super::named_type(ty)?)?;
        }
        Ok(Parquet { partitions: partitions(&files, min_partitions), files, row: schema.row_type() })
    }
}

/// `types` converts nothing, but it can keep every digit of a DECIMAL, as text.
fn declare(schema: &mut Schema, files: &[ParquetFile], name: &str, ty: Type) -> Result<()> {
    let row = schema.row_type();
    if let Some(at) = row.field_names().iter().position(|column| column == name) {
        if *row.fields()[at].required() == ty {
            return Ok(());
        }
        let is_decimal = |file: &ParquetFile| {
            let stored = file.roots[at].map(|root| file.metadata.schema().field(root).data_type());
            matches!(stored, None | Some(DataType::Decimal128(..) | DataType::Null))
        };
        if ty == Type::Str && files.iter().all(is_decimal) {
            schema.retype(name, ty);
            return Ok(());
        }
    }
    Err(Diagnostic::error(format!("the files have no {ty} column `{name}`")).note(format!("their columns are {row}")))
}

fn partitions(files: &[ParquetFile], min_partitions: usize) -> Vec<RowGroups> {
    let total: i64 = files.iter().map(|file| file.input.len as i64).sum();
    let share = (total / min_partitions as i64).min(MAX_PARTITION_BYTES);
    let mut partitions = Vec::new();
    for (file, ParquetFile { metadata, .. }) in files.iter().enumerate() {
        let groups = metadata.metadata().row_groups();
        let (mut start, mut bytes) = (0, 0i64);
        for (at, group) in groups.iter().enumerate().take(groups.len().saturating_sub(1)) {
            bytes = bytes.saturating_add(group.compressed_size());
            if bytes.saturating_add(groups[at + 1].compressed_size() / 2) >= share {
                partitions.push(RowGroups { file, groups: start..at + 1 });
                (start, bytes) = (at + 1, 0);
            }
        }
        partitions.push(RowGroups { file, groups: start..groups.len() });
    }
    partitions
}

/// How many rows to read at a time: fewer if the footer says that they are wide.
fn batch_rows(group: &RowGroupMetaData, columns: &ProjectionMask) -> usize {
    /// One read may take this many times the bytes of a usual batch.
    const SLACK: usize = 4;
    let read = group.columns().iter().enumerate().filter(|(leaf, _)| columns.leaf_included(*leaf));
    let sizes =
        read.map(|(_, column)| column.uncompressed_size().max(column.unencoded_byte_array_data_bytes().unwrap_or(0)));
    let row_bytes = sizes.fold(0, i64::saturating_add) / group.num_rows().max(1);
    rows_per_batch(SLACK, row_bytes.max(1) as usize)
}

impl InputFormat for Parquet {
    fn partitions(&self) -> usize {
        self.partitions.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn inferred(&self) -> Option<String> {
        let is_lacking = |at: &usize| self.files.iter().any(|file| file.roots[*at].is_none());
        let names = self.row.field_names();
        let lacking: Vec<String> = (0..names.len()).filter(is_lacking).map(|at| quoted_field(&names[at])).collect();
        (!lacking.is_empty()).then(|| format!("None where a file lacks {}", lacking.join(", ")))
    }

    fn read<'a>(&'a self, partition: usize, reading: Reading<'a>) -> Result<Batches<'a>> {
        let RowGroups { file, groups } = &self.partitions[partition];
        let file = &self.files[*file];
        let ParquetFile { input, metadata, roots, .. } = file;
        let wanted = (0..roots.len()).filter(|at| reading.fields[*at]).filter_map(|at| roots[at]);
        let columns = ProjectionMask::roots(metadata.parquet_schema(), wanted);
        let batch_rows = groups.clone().map(|group| batch_rows(metadata.metadata().row_group(group), &columns)).min();
        let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(open(input)?, metadata.clone())
            .with_projection(columns.clone())
            .with_row_groups(groups.clone().collect())
            .with_batch_size(batch_rows.unwrap_or(BATCH_ROWS))
            .build()
            .map_err(|error| unreadable(input, error))?;
        Ok(batches(move || {
            let Some(batch) = reader.next() else { return input.check_unchanged().map(|()| None) };
            let batch = batch.map_err(|error| file.failure(groups.start, &columns, error))?;
            file.rows(&batch, &self.row, &reading).map(Some)
        }))
    }
}

impl ParquetFile {
    fn rows(&self, batch: &RecordBatch, row: &Type, reading: &Reading) -> Result<Column> {
        let mut fields = Vec::new();
        for (at, ty) in row.fields().iter().enumerate() {
            let name = self.roots[at].map_or("", |root| self.metadata.schema().field(root).name());
            fields.push(match self.roots[at].and_then(|_| batch.column_by_name(name)) {
                _ if !reading.fields[at] => Column::units(batch.num_rows()),
                None => from_arrow::nulls(ty, batch.num_rows()),
                Some(array) => {
                    let conversion = Conversion::new(&self.calendars);
                    let column = conversion.column(array, ty);
                    if conversion.has_rounded.get() {
                        reading.warnings.borrow_mut().insert(lost_digits(name, array.data_type()));
                    }
                    column.map_err(|error| unreadable(&self.input, format!("column `{name}`: {error}")))?
                }
            });
        }
        Ok(Column::Struct(batch.num_rows(), fields))
    }

    /// A file may have a plain footer, and columns that are encrypted.
    fn failure(&self, group: usize, read: &ProjectionMask, error: impl std::fmt::Display) -> Diagnostic {
        let columns = self.metadata.metadata().row_groups().get(group).map_or(&[][..], |group| group.columns());
        for (leaf, column) in columns.iter().enumerate() {
            if read.leaf_included(leaf) && footer::is_encrypted(&self.input, column) {
                return encrypted(&self.input, &format!("its column `{}`", column.column_path().string()));
            }
        }
        unreadable(&self.input, error)
    }
}

fn lost_digits(column: &str, stored: &DataType) -> String {
    let name = quoted_field(column);
    let warning = format!("the column {name} has numbers with more digits than a Double keeps, which are rounded");
    match stored {
        DataType::Decimal128(..) => format!("{warning}; types = ({name} = \"String\") keeps them as text"),
        _ => warning,
    }
}
