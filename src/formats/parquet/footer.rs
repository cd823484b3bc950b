//! A file's footer, mended where Arrow alone would read it differently from Spark.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::schema::types::ColumnDescPtr;

use super::panics::caught;
use crate::formats::InputFile;

/// Stands for the time zone of an INT96 column, which has none, to tell it from other timestamps.
pub const INT96: &str = "INT96";

const DAMAGED: &str = "its footer is damaged";

pub fn load(file: &File) -> Result<ArrowReaderMetadata, String> {
    caught(DAMAGED, || {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(file).map_err(|error| error.to_string())?;
        let columns = metadata.file_metadata().schema_descr().num_columns();
        if !metadata.row_groups().iter().all(|group| group.num_columns() == columns && is_consistent(group)) {
            return Err(DAMAGED.into());
        }
        for_arrow(Arc::new(with_true_total(metadata))).map_err(|error| error.to_string())
    })
}

/// A `count` reads no page, so the group's number of rows must be borne out by its columns' own counts.
fn is_consistent(group: &RowGroupMetaData) -> bool {
    let (rows, chunks) = (group.num_rows(), group.columns());
    let is_flat = |chunk: &&ColumnChunkMetaData| chunk.column_descr().max_rep_level() == 0;
    let mut flat = chunks.iter().filter(is_flat).peekable();
    let has_its_rows = if flat.peek().is_some() {
        flat.any(|chunk| chunk.num_values() == rows)
    } else {
        chunks.iter().all(|chunk| chunk.num_values() >= rows)
    };
    let bytes = chunks.iter().try_fold(0i64, |sum, chunk| sum.checked_add(chunk.compressed_size()));
    rows >= 0 && has_its_rows && bytes.is_some()
}

fn for_arrow(metadata: Arc<ParquetMetaData>) -> Result<ArrowReaderMetadata, ParquetError> {
    // Arrow's own hints would only bring in other layouts of the same values.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::try_new(metadata.clone(), options.clone())?;
    let mut leaves = plain.parquet_schema().columns().iter();
    let fields: Vec<FieldRef> = plain.schema().fields().iter().map(|field| hinted(field, &mut leaves)).collect();
    if fields[..] == plain.schema().fields()[..] {
        return Ok(plain);
    }
    ArrowReaderMetadata::try_new(metadata, options.with_schema(Arc::new(Schema::new(fields))))
}

/// Some writers leave the total of rows at 0, and Arrow reads no more rows at a time than that.
fn with_true_total(metadata: ParquetMetaData) -> ParquetMetaData {
    let total = metadata.row_groups().iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
    let file = metadata.file_metadata();
    if file.num_rows() == total {
        return metadata;
    }
    let mended = FileMetaData::new(
        file.version(),
        total,
        file.created_by().map(String::from),
        file.key_value_metadata().cloned(),
        file.schema_descr_ptr(),
        file.column_orders().cloned(),
    );
    ParquetMetaData::new(mended, metadata.row_groups().to_vec())
}

/// Asks for INT96 in microseconds, as nanoseconds span only 1677 to 2262, and for an ENUM as text.
fn hinted<'a>(field: &Field, leaves: &mut impl Iterator<Item = &'a ColumnDescPtr>) -> FieldRef {
    let ty = match field.data_type() {
        DataType::List(item) => DataType::List(hinted(item, leaves)),
        DataType::Map(entries, is_sorted) => DataType::Map(hinted(entries, leaves), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| hinted(field, leaves)).collect()),
        plain => match leaves.next() {
            Some(leaf) if leaf.physical_type() == PhysicalType::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, Some(INT96.into()))
            }
            Some(leaf) if leaf.converted_type() == ConvertedType::ENUM => DataType::Utf8,
            Some(leaf) if leaf.logical_type_ref() == Some(&LogicalType::Enum) => DataType::Utf8,
            _ => plain.clone(),
        },
    };
    Arc::new(field.clone().with_data_type(ty))
}

/// Whether the statistics say that a top-level column of plain values has none but nulls.
pub fn is_all_null(metadata: &ArrowReaderMetadata, root: usize) -> bool {
    let schema = metadata.parquet_schema();
    let leaf = (0..schema.num_columns()).find(|leaf| schema.get_column_root_idx(*leaf) == root);
    let Some(leaf) = leaf else { return false };
    if metadata.schema().field(root).data_type().is_nested() {
        return false;
    }
    metadata.metadata().row_groups().iter().all(|group| {
        let nulls = group.column(leaf).statistics().and_then(|statistics| statistics.null_count_opt());
        nulls.unwrap_or(0) == group.num_rows() as u64
    })
}

/// An encrypted column is a chain of modules, each after its length, that fills it exactly.
pub fn is_encrypted(file: &InputFile, column: &ColumnChunkMetaData) -> bool {
    let start = column.dictionary_page_offset().unwrap_or(column.data_page_offset()).max(0) as u64;
    let end = start.saturating_add(column.compressed_size().max(0) as u64);
    let mut at = start;
    while at < end {
        let mut length = [0; 4];
        if !file.raw(at..end).is_ok_and(|mut bytes| bytes.read_exact(&mut length).is_ok()) || length == [0; 4] {
            return false;
        }
        at += 4 + u64::from(u32::from_le_bytes(length));
    }
    at == end && end > start
}
