//! INT96 times. Their type allows nanoseconds in any year, but most writers give them only microseconds.

use std::sync::Arc;

use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int96Type;
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::source::Source;
use crate::data::time::MICROS_PER_DAY;

pub const BYTES: usize = 12;

/// So many rows show whether a column has nanoseconds.
const SAMPLE_ROWS: usize = 8192;

pub struct Int96 {
    /// Since 1970.
    pub micros: i64,
    /// After that microsecond.
    pub nanos: i64,
}

impl Int96 {
    /// From the nanoseconds of a day, and then its Julian number.
    pub fn of(bytes: &[u8; BYTES]) -> Int96 {
        const JULIAN_DAY_OF_1970: i64 = 2_440_588;
        let [of_day @ .., a, b, c, d] = *bytes;
        let (of_day, day) = (i64::from_le_bytes(of_day), i64::from(i32::from_le_bytes([a, b, c, d])));
        let midnight = (day - JULIAN_DAY_OF_1970).saturating_mul(MICROS_PER_DAY);
        Int96 { micros: midnight.saturating_add(of_day.div_euclid(1000)), nanos: of_day.rem_euclid(1000) }
    }
}

pub fn has_nanos(file: &Source, metadata: &ParquetMetaData, leaf: usize) -> bool {
    let mut marks = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    let is_from_spark = marks.any(|mark| mark.key.starts_with("org.apache.spark."));
    // A damaged page is an error only for a job that reads it.
    !is_from_spark && starts_with_nanos(file, metadata, leaf).unwrap_or(false)
}

fn starts_with_nanos(file: &Source, metadata: &ParquetMetaData, leaf: usize) -> Result<bool> {
    let (file, mut left, mut times) = (Arc::new(file.clone()), SAMPLE_ROWS, Vec::new());
    for group in metadata.row_groups() {
        if left == 0 {
            break;
        }
        let chunk = group.column(leaf);
        let pages = SerializedPageReader::new(file.clone(), chunk, group.num_rows() as usize, None)?;
        let mut reader = ColumnReaderImpl::<Int96Type>::new(chunk.column_descr_ptr(), Box::new(pages));
        left -= reader.read_records(left, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut times)?.0;
    }
    Ok(times.iter().any(|time| (u64::from(time.data()[1]) << 32 | u64::from(time.data()[0])) as i64 % 1000 != 0))
}
