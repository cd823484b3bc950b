//! Writing Parquet.

use std::fs::File;
use std::io;

use arrow_array::RecordBatch;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{self, Compression, LogicalType};
use parquet::file::properties::WriterProperties;
use parquet::schema::types::Type as Node;

use super::leaves::with_leaves;
use super::to_arrow::record;
use crate::data::{Column, Stored, TimeUnit, Type};

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 8 << 20;

pub struct ParquetWriter {
    writer: ArrowWriter<File>,
    row: Type,
}

impl ParquetWriter {
    /// `row` is a record.
    pub fn new(file: File, row: Type) -> io::Result<ParquetWriter> {
        let arrays = batch(&Column::new(&row), &row)?.schema();
        let mut leaves = leaves_of(&row).into_iter();
        let schema = with_leaves(&ArrowSchemaConverter::new().convert(&arrays)?, |leaf| {
            let logical = logical_type(leaves.next()?)?;
            let Node::PrimitiveType { physical_type, type_length, .. } = leaf else { return None };
            let same = Node::primitive_type_builder(leaf.name(), *physical_type).with_length(*type_length);
            Some(same.with_logical_type(Some(logical)))
        })?;
        // Arrow's own copy of the schema would say less, and some readers prefer it.
        let options = ArrowWriterOptions::new()
            .with_properties(WriterProperties::builder().set_compression(Compression::SNAPPY).build())
            .with_parquet_schema(schema)
            .with_skip_arrow_metadata(true);
        Ok(ParquetWriter { writer: ArrowWriter::try_new_with_options(file, arrays, options)?, row })
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        self.writer.write(&batch(rows, &self.row)?)?;
        if self.writer.in_progress_size() > ROW_GROUP_BYTES {
            self.writer.flush()?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.writer.close().map(|_| ())?)
    }
}

fn batch(rows: &Column, row: &Type) -> io::Result<RecordBatch> {
    Ok(record(rows, row, &row.field_names(), None).map_err(io::Error::other)?.into())
}

fn leaves_of(ty: &Type) -> Vec<&Type> {
    let parts = ty.parts();
    if parts.is_empty() { vec![ty] } else { parts.into_iter().flat_map(leaves_of).collect() }
}

/// Those that Arrow's types do not bring with them.
fn logical_type(leaf: &Type) -> Option<LogicalType> {
    let Type::Stored(stored) = leaf else { return None };
    Some(match stored {
        Stored::Uuid => LogicalType::Uuid,
        Stored::Json => LogicalType::Json,
        Stored::Enum => LogicalType::Enum,
        Stored::TimeOfDay { unit: TimeUnit::Millis, has_zone } => LogicalType::time(*has_zone, basic::TimeUnit::MILLIS),
        Stored::TimeOfDay { unit: TimeUnit::Micros, has_zone } => LogicalType::time(*has_zone, basic::TimeUnit::MICROS),
        Stored::TimeOfDay { unit: TimeUnit::Nanos, has_zone } => LogicalType::time(*has_zone, basic::TimeUnit::NANOS),
        _ => return None,
    })
}
