//! Writing Parquet. A row group is encoded one field at a time, as each encoder takes much room.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{self, Compression, LogicalType};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type as Node;

use super::leaves::with_leaves;
use super::to_arrow::record;
use crate::data::{Column, KeyTable, Stored, TimeUnit, Type};

/// The rows of a row group are held in memory until it is written.
const ROW_GROUP_BYTES: usize = 12 << 20;

/// If hardly any of so many values repeat, their field gets no dictionary.
const LEAST_SAMPLE: usize = 1024;

pub struct ParquetWriter {
    file: SerializedFileWriter<File>,
    row: Type,
    /// Small batches wait here, as an array costs much more than a few values do.
    waiting: Option<Column>,
    held: Vec<RecordBatch>,
    held_bytes: usize,
    /// For each field, once a batch has been long enough to tell.
    has_repeats: Vec<bool>,
}

fn properties(has_dictionary: bool) -> Arc<WriterProperties> {
    // An index of pages would be lost when parts are joined.
    let builder =
        WriterProperties::builder().set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true);
    builder.set_compression(Compression::SNAPPY).set_dictionary_enabled(has_dictionary).build().into()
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
        let file = SerializedFileWriter::new(file, schema.root_schema_ptr(), properties(true))?;
        Ok(ParquetWriter { file, row, waiting: None, held: Vec::new(), held_bytes: 0, has_repeats: Vec::new() })
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        if self.waiting.is_none() && rows.len() >= LEAST_SAMPLE {
            return self.hold(rows);
        }
        self.waiting.get_or_insert_with(|| rows.emptied()).append(rows);
        let enough = self.waiting.take_if(|rows| rows.len() >= LEAST_SAMPLE || rows.bytes() >= ROW_GROUP_BYTES / 2);
        enough.map_or(Ok(()), |rows| self.hold(&rows))
    }

    fn hold(&mut self, rows: &Column) -> io::Result<()> {
        if self.has_repeats.is_empty() && rows.len() >= LEAST_SAMPLE {
            self.has_repeats = (0..self.row.fields().len()).map(|at| has_repeats(&rows.field(at))).collect();
        }
        let arrays = self.held.push_mut(batch(rows, &self.row)?);
        self.held_bytes += arrays.get_array_memory_size();
        if self.held_bytes > ROW_GROUP_BYTES { self.end_row_group() } else { Ok(()) }
    }

    fn end_row_group(&mut self) -> io::Result<()> {
        if let Some(rows) = self.waiting.take() {
            self.held.push(batch(&rows, &self.row)?);
        }
        let (held, root) = (std::mem::take(&mut self.held), self.file.schema_descr().root_schema_ptr());
        self.held_bytes = 0;
        let Some(schema) = held.iter().find(|arrays| arrays.num_rows() > 0).map(RecordBatch::schema) else {
            return Ok(());
        };
        let mut group = self.file.next_row_group()?;
        for (at, (field, node)) in schema.fields().iter().zip(root.get_fields()).enumerate() {
            let alone = Node::group_type_builder(root.name()).with_fields(vec![node.clone()]).build()?;
            let has_dictionary = self.has_repeats.get(at) != Some(&false);
            let unwritten = SerializedFileWriter::new(io::sink(), alone.into(), properties(has_dictionary))?;
            let factory = ArrowRowGroupWriterFactory::try_new(&unwritten, Schema::new([field.clone()]).into())?;
            let mut encoders: Vec<ArrowColumnWriter> = factory.create_column_writers(0)?;
            for arrays in &held {
                let leaves = compute_leaves(field, arrays.column(at))?;
                encoders.iter_mut().zip(&leaves).try_for_each(|(encoder, leaf)| encoder.write(leaf))?;
            }
            encoders.into_iter().try_for_each(|encoder| encoder.close()?.append_to_row_group(&mut group))?;
        }
        Ok(group.close().map(drop)?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_row_group()?;
        Ok(self.file.close().map(drop)?)
    }

    /// Adds the row groups of a file of the same rows that this module wrote, without decoding them.
    pub fn copy_from(&mut self, path: &Path) -> io::Result<()> {
        self.end_row_group()?;
        let part = File::open(path)?;
        for from in ParquetMetaDataReader::new().parse_and_finish(&part)?.row_groups() {
            let mut group = self.file.next_row_group()?;
            for chunk in from.columns() {
                let (bytes_written, rows_written) = (chunk.compressed_size() as u64, from.num_rows() as u64);
                let (metadata, (bloom_filter, column_index, offset_index)) = (chunk.clone(), Default::default());
                let closed = ColumnCloseResult {
                    bytes_written,
                    rows_written,
                    metadata,
                    bloom_filter,
                    column_index,
                    offset_index,
                };
                group.append_column(&part, closed)?;
            }
            group.close()?;
        }
        Ok(())
    }
}

fn has_repeats(field: &Column) -> bool {
    let is_flat =
        matches!(field.split_presence().1, Column::Int(_) | Column::Double(_) | Column::Decimal(_) | Column::Str(_));
    let values = if let Column::Option(..) = field { field.flatten() } else { field.clone() };
    !is_flat || values.len() < LEAST_SAMPLE || 100 * KeyTable::default().insert(&values).1.len() < 99 * values.len()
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
