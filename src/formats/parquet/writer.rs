//! Writing Parquet. A row group is encoded one field at a time, as each encoder takes much room.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{FieldRef, Schema, SchemaRef};
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{self, Compression, LogicalType};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};

use super::dictionary::{self, Dictionary};
use super::leaves::with_leaves;
use super::to_arrow::{named, record};
use crate::data::{Column, KeyTable, Packed, Stored, TimeUnit, Type};

/// The rows of a row group are held in memory until it is written.
const ROW_GROUP_BYTES: usize = 12 << 20;
const ROW_GROUP_ROWS: usize = 1 << 18;

/// If hardly any of so many values repeat, their field gets no dictionary.
const LEAST_SAMPLE: usize = 1024;

pub struct ParquetWriter {
    file: SerializedFileWriter<File>,
    fields: Vec<Field>,
    /// Small batches wait here, as a batch costs much more than a few values do.
    waiting: Option<Column>,
    held_rows: usize,
    held_bytes: usize,
}

struct Field {
    ty: Type,
    arrow: FieldRef,
    /// A schema with only this field.
    alone: TypePtr,
    held: Vec<Packed>,
    /// Once a batch has been long enough to tell.
    has_repeats: Option<bool>,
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
        let no_rows = record(&Column::new(&row), &row, &row.field_names(), None).map_err(io::Error::other)?;
        let arrays: SchemaRef = RecordBatch::from(no_rows).schema();
        let mut leaves = leaves_of(&row).into_iter();
        let schema = with_leaves(&ArrowSchemaConverter::new().convert(&arrays)?, |leaf| {
            let logical = logical_type(leaves.next()?)?;
            let Node::PrimitiveType { physical_type, type_length, .. } = leaf else { return None };
            let same = Node::primitive_type_builder(leaf.name(), *physical_type).with_length(*type_length);
            Some(same.with_logical_type(Some(logical)))
        })?;
        let file = SerializedFileWriter::new(file, schema.root_schema_ptr(), properties(true))?;
        let (root, mut fields) = (schema.root_schema(), Vec::new());
        for ((ty, arrow), node) in row.fields().iter().zip(arrays.fields()).zip(root.get_fields()) {
            let alone = Node::group_type_builder(root.name()).with_fields(vec![node.clone()]).build()?.into();
            fields.push(Field { ty: ty.clone(), arrow: arrow.clone(), alone, held: Vec::new(), has_repeats: None });
        }
        Ok(ParquetWriter { file, fields, waiting: None, held_rows: 0, held_bytes: 0 })
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        if self.waiting.is_none() && rows.len() >= LEAST_SAMPLE {
            self.hold(rows);
        } else {
            self.waiting.get_or_insert_with(|| rows.emptied()).append(rows);
            let is_enough = |rows: &mut Column| rows.len() >= LEAST_SAMPLE || rows.bytes() >= ROW_GROUP_BYTES / 2;
            self.waiting.take_if(is_enough).iter().for_each(|rows| self.hold(rows));
        }
        if self.held_bytes > ROW_GROUP_BYTES || self.held_rows >= ROW_GROUP_ROWS {
            self.end_row_group()
        } else {
            Ok(())
        }
    }

    fn hold(&mut self, rows: &Column) {
        self.held_rows += rows.len();
        for (at, field) in self.fields.iter_mut().enumerate() {
            let values = rows.field(at);
            if rows.len() >= LEAST_SAMPLE {
                field.has_repeats.get_or_insert_with(|| has_repeats(&values));
            }
            self.held_bytes += size_of::<Packed>() + field.held.push_mut(Packed::new(&values)).bytes();
        }
    }

    fn end_row_group(&mut self) -> io::Result<()> {
        self.waiting.take().iter().for_each(|rows| self.hold(rows));
        if self.held_rows > 0 {
            let mut group = self.file.next_row_group()?;
            self.fields.iter_mut().try_for_each(|field| field.write(&mut group))?;
            group.close()?;
        }
        self.fields.iter_mut().for_each(|field| field.held.clear());
        (self.held_rows, self.held_bytes) = (0, 0);
        Ok(())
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
                group.append_column(&part, closed(chunk.clone(), from.num_rows()))?;
            }
            group.close()?;
        }
        Ok(())
    }
}

impl Field {
    fn write(&mut self, group: &mut SerializedRowGroupWriter<File>) -> io::Result<()> {
        let to_arrow = |values: &Column| named(self.arrow.name(), values, &self.ty, None).map_err(io::Error::other);
        let batches = || self.held.iter().map(Packed::unpack);
        let mut has_dictionary = self.has_repeats != Some(false);
        if has_dictionary && dictionary::suits(self.arrow.data_type()) {
            if let Some(dictionary) = Dictionary::of(batches(), self.arrow.data_type()) {
                let column = SchemaDescriptor::new(self.alone.clone()).column(0);
                let chunk = dictionary.encode(&to_arrow(&dictionary.values)?, column)?;
                let rows = chunk.metadata.num_values();
                return Ok(group.append_column(&chunk.bytes, closed(chunk.metadata, rows))?);
            }
            has_dictionary = false;
        }
        let unwritten = SerializedFileWriter::new(io::sink(), self.alone.clone(), properties(has_dictionary))?;
        let factory = ArrowRowGroupWriterFactory::try_new(&unwritten, Schema::new([self.arrow.clone()]).into())?;
        let mut encoders: Vec<ArrowColumnWriter> = factory.create_column_writers(0)?;
        for values in batches() {
            let leaves = compute_leaves(&self.arrow, &to_arrow(&values)?)?;
            encoders.iter_mut().zip(&leaves).try_for_each(|(encoder, leaf)| encoder.write(leaf))?;
        }
        Ok(encoders.into_iter().try_for_each(|encoder| encoder.close()?.append_to_row_group(group))?)
    }
}

/// A column that was encoded elsewhere.
fn closed(metadata: ColumnChunkMetaData, rows: i64) -> ColumnCloseResult {
    let (bytes_written, rows_written) = (metadata.compressed_size() as u64, rows as u64);
    let (bloom_filter, column_index, offset_index) = Default::default();
    ColumnCloseResult { bytes_written, rows_written, metadata, bloom_filter, column_index, offset_index }
}

fn has_repeats(field: &Column) -> bool {
    let is_flat =
        matches!(field.split_presence().1, Column::Int(_) | Column::Double(_) | Column::Decimal(_) | Column::Str(_));
    let values = if let Column::Option(..) = field { field.flatten() } else { field.clone() };
    !is_flat || values.len() < LEAST_SAMPLE || 100 * KeyTable::default().insert(&values).1.len() < 99 * values.len()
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
