//! Parquet files, through Arrow, which goes no further into rddsh than this folder.

mod from_arrow;
mod to_arrow;

use std::fs::File;
use std::ops::Range;

use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::RowGroupMetaData;

pub use to_arrow::ParquetWriter;

use super::{Batches, Input, InputFile, Reading, batches};
use crate::data::{BATCH_ROWS, Column, Type, rows_per_batch};
use crate::syntax::{Diagnostic, Result};

const MAX_PARTITION_BYTES: i64 = 32 << 20;

pub struct Parquet {
    files: Vec<(InputFile, ArrowReaderMetadata)>,
    /// A file, and some of its row groups.
    partitions: Vec<(usize, Range<usize>)>,
    row: Type,
}

fn unreadable(file: &InputFile, error: impl std::fmt::Display) -> Diagnostic {
    file.check_unchanged()
        .err()
        .unwrap_or_else(|| Diagnostic::error(format!("cannot read {} as Parquet: {error}", file.name())))
}

fn open(file: &InputFile) -> Result<File> {
    file.check_unchanged()?;
    File::open(&file.path).map_err(|error| file.failure(error))
}

impl Parquet {
    pub fn new(files: Vec<InputFile>, types: &[(String, String)], min_partitions: usize) -> Result<Parquet> {
        let share =
            (files.iter().map(|file| file.len as i64).sum::<i64>() / min_partitions as i64).min(MAX_PARTITION_BYTES);
        let mut parquet = Parquet { files: Vec::new(), partitions: Vec::new(), row: Type::Nothing };
        for (index, file) in files.into_iter().enumerate() {
            // Arrow's own hints would only bring in other layouts of the same values.
            let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
            let metadata =
                ArrowReaderMetadata::load(&open(&file)?, options).map_err(|error| unreadable(&file, error))?;
            let row = from_arrow::record_type(metadata.schema().fields()).map_err(|error| unreadable(&file, error))?;
            parquet.row = parquet.row.join(&row).ok_or_else(|| {
                Diagnostic::error(format!(
                    "{} has the columns {row}, and the files before it {}",
                    file.name(),
                    parquet.row
                ))
                .help("read files with different columns one by one")
            })?;
            let groups = metadata.metadata().row_groups();
            let (mut start, mut bytes) = (0, 0);
            for (at, group) in groups.iter().enumerate().take(groups.len().saturating_sub(1)) {
                bytes += group.compressed_size();
                if bytes + groups[at + 1].compressed_size() / 2 >= share {
                    parquet.partitions.push((index, start..at + 1));
                    (start, bytes) = (at + 1, 0);
                }
            }
            parquet.partitions.push((index, start..groups.len()));
            parquet.files.push((file, metadata));
        }
        let columns = parquet.row.field_names();
        for (name, ty) in types {
            let found = columns.iter().position(|column| column == name).map(|at| parquet.row.fields()[at].required());
            if found != Some(&super::named_type(ty)?) {
                let error = Diagnostic::error(format!("the files have no {ty} column `{name}`"));
                return Err(error.note(format!("their columns are {}", parquet.row)));
            }
        }
        Ok(parquet)
    }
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

impl Input for Parquet {
    fn partitions(&self) -> usize {
        self.partitions.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn read<'a>(&'a self, partition: usize, reading: Reading<'a>) -> Result<Batches<'a>> {
        let (index, groups) = self.partitions[partition].clone();
        let (file, metadata) = &self.files[index];
        let wanted = (0..reading.fields.len()).filter(|at| reading.fields[*at]);
        let columns = ProjectionMask::roots(metadata.parquet_schema(), wanted);
        let batch_rows = groups.clone().map(|group| batch_rows(metadata.metadata().row_group(group), &columns)).min();
        let mut reader = ParquetRecordBatchReaderBuilder::new_with_metadata(open(file)?, metadata.clone())
            .with_projection(columns)
            .with_row_groups(groups.collect())
            .with_batch_size(batch_rows.unwrap_or(BATCH_ROWS))
            .build()
            .map_err(|error| unreadable(file, error))?;
        Ok(batches(move || {
            let Some(batch) = reader.next() else { return file.check_unchanged().map(|()| None) };
            let batch = batch.map_err(|error| unreadable(file, error))?;
            let mut arrays = batch.columns().iter().zip(batch.schema_ref().fields());
            let fields = reading.fields.iter().zip(self.row.fields()).map(|(is_read, ty)| {
                match is_read.then(|| arrays.next()).flatten() {
                    Some((array, field)) => from_arrow::column(array, ty)
                        .map_err(|error| unreadable(file, format!("column `{}`: {error}", field.name()))),
                    None => Ok(Column::units(batch.num_rows())),
                }
            });
            Ok(Some(Column::Struct(batch.num_rows(), fields.collect::<Result<_>>()?)))
        }))
    }
}
