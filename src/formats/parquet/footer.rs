//! A file's footer, mended where Arrow alone would read it differently from Spark.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::{LogicalType, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::schema::types::Type as Node;

use super::int96;
use super::leaves::with_leaves;
use super::own_types::{is_enum, own_types};
use super::panics::caught;
use super::source::{Source, bytes_of};
use crate::data::Type;
use crate::formats::InputFile;

const DAMAGED: &str = "its footer is damaged";

pub struct Footer {
    pub metadata: ArrowReaderMetadata,
    /// Those of its columns, whatever other files have.
    pub types: Vec<Type>,
}

pub fn load(file: &Source) -> Result<Footer, String> {
    caught(DAMAGED, || {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(file).map_err(|error| error.to_string())?;
        let columns = metadata.file_metadata().schema_descr().num_columns();
        if !metadata.row_groups().iter().all(|group| group.num_columns() == columns && is_consistent(group)) {
            return Err(DAMAGED.into());
        }
        let mended = for_arrow(&metadata).map_err(|error| error.to_string())?;
        Ok(Footer { types: own_types(mended.schema().fields(), file, &metadata)?, metadata: mended })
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

fn for_arrow(metadata: &ParquetMetaData) -> Result<ArrowReaderMetadata, ParquetError> {
    let file = metadata.file_metadata();
    // Arrow would give an ENUM as bytes, and would cut either the years or the nanoseconds of an INT96.
    let schema = with_leaves(file.schema_descr(), |leaf| {
        let (about, of) = (leaf.get_basic_info(), |physical| Node::primitive_type_builder(leaf.name(), physical));
        if leaf.get_physical_type() == PhysicalType::INT96 {
            return Some(of(PhysicalType::FIXED_LEN_BYTE_ARRAY).with_length(int96::BYTES as i32));
        }
        is_enum(about.logical_type_ref(), about.converted_type())
            .then(|| of(PhysicalType::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)))
    })?;
    // Some writers leave the total of rows at 0, and Arrow reads no more rows at a time than that.
    let total = metadata.row_groups().iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
    let mended = FileMetaData::new(
        file.version(),
        total,
        file.created_by().map(String::from),
        file.key_value_metadata().cloned(),
        Arc::new(schema),
        file.column_orders().cloned(),
    );
    // Arrow's own hints would only bring in other layouts of the same values.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    ArrowReaderMetadata::try_new(Arc::new(ParquetMetaData::new(mended, metadata.row_groups().to_vec())), options)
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
    let Range { start, end } = bytes_of(column);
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
