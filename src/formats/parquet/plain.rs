//! The values of the commonest columns, as they lie in a page or a dictionary.

use std::sync::Arc;

use arrow_schema::DataType;
use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::file::metadata::ColumnChunkMetaData;

use super::from_arrow::Conversion;
use super::retyping::retyped;
use crate::data::{Column, Rows, Strings, Type, View};
use crate::formats::pieces::into_text;

pub const DAMAGED: &str = "one of its pages is damaged";

#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Int32,
    Int64,
    Float,
    Double,
    /// A DECIMAL in so many bytes, the highest first.
    BigEndian(usize),
    Text,
}

/// How one column's values are stored, and what they mean.
pub struct Plain<'a> {
    stored: Stored,
    meaning: &'a DataType,
    /// Its type in this file alone.
    pub own: &'a Type,
    /// The field's type, but not optional.
    pub ty: &'a Type,
}

impl<'a> Plain<'a> {
    /// Nothing if the column is left to Arrow.
    pub fn of(chunk: &ColumnChunkMetaData, meaning: &'a DataType, own: &'a Type, ty: &'a Type) -> Option<Plain<'a>> {
        let column = chunk.column_descr();
        let has = |encoding| chunk.encodings().any(|used| used == encoding);
        let is_usual = chunk.encodings().all(|encoding| match encoding {
            Encoding::PLAIN | Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY | Encoding::RLE => true,
            // Old writers name it for levels that they do not write.
            #[allow(deprecated)]
            Encoding::BIT_PACKED => column.max_def_level() == 0 || has(Encoding::RLE),
            _ => false,
        });
        let is_number = match meaning {
            DataType::Decimal128(..=18, _) => *ty != Type::Str,
            other => other.is_signed_integer() || matches!(other, DataType::Date32 | DataType::Timestamp(..)),
        };
        let stored = match (column.physical_type(), meaning) {
            (PhysicalType::INT32, _) if is_number => Stored::Int32,
            (PhysicalType::INT64, _) if is_number => Stored::Int64,
            (PhysicalType::FIXED_LEN_BYTE_ARRAY, _) if is_number && (1..=8).contains(&column.type_length()) => {
                Stored::BigEndian(column.type_length() as usize)
            }
            (PhysicalType::FLOAT, DataType::Float32) => Stored::Float,
            (PhysicalType::DOUBLE, DataType::Float64) => Stored::Double,
            (PhysicalType::BYTE_ARRAY, DataType::Utf8) => Stored::Text,
            _ => return None,
        };
        let is_flat = column.max_rep_level() == 0 && column.max_def_level() <= 1;
        (is_usual && is_flat && chunk.encodings().next().is_some()).then_some(Plain { stored, meaning, own, ty })
    }

    /// The bytes of each value, unless they are strings.
    pub fn width(&self) -> Option<usize> {
        match self.stored {
            Stored::Int32 | Stored::Float => Some(4),
            Stored::Int64 | Stored::Double => Some(8),
            Stored::BigEndian(width) => Some(width),
            Stored::Text => None,
        }
    }

    /// Some of the numbers in `bytes`, which must hold them.
    pub fn numbers(&self, bytes: &[u8], rows: &Rows, conversion: &Conversion) -> Result<Column, String> {
        fn pick<const N: usize, T>(bytes: &[u8], rows: &Rows, read: impl Fn([u8; N]) -> T) -> Vec<T> {
            let all = bytes.as_chunks::<N>().0;
            match rows {
                Rows::Range(range) => all[range.clone()].iter().map(|bytes| read(*bytes)).collect(),
                Rows::Picked(rows) => rows.iter().map(|row| read(all[*row as usize])).collect(),
            }
        }
        let counts = match self.stored {
            Stored::Int32 => pick(bytes, rows, |bytes| i32::from_le_bytes(bytes).into()),
            Stored::Int64 => pick(bytes, rows, i64::from_le_bytes),
            Stored::Float => return Ok(doubles(pick(bytes, rows, |bytes| f32::from_le_bytes(bytes).into()))),
            Stored::Double => return Ok(doubles(pick(bytes, rows, f64::from_le_bytes))),
            Stored::BigEndian(width) => match rows {
                Rows::Range(range) => range.clone().map(|row| big_endian(&bytes[row * width..], width)).collect(),
                Rows::Picked(rows) => {
                    rows.iter().map(|row| big_endian(&bytes[*row as usize * width..], width)).collect()
                }
            },
            Stored::Text => unreachable!("strings have no width"),
        };
        retyped(conversion.of_counts(counts, self.meaning, |_| true)?, self.own, self.ty, conversion.is_declared)
    }

    /// One value, as statistics hold it.
    pub fn bound(&self, bytes: &[u8], conversion: &Conversion) -> Option<Column> {
        match self.width() {
            Some(width) if width == bytes.len() => self.numbers(bytes, &Rows::Range(0..1), conversion).ok(),
            Some(_) => None,
            None => Some(Column::Str([str::from_utf8(bytes).ok()?].into_iter().collect())),
        }
    }
}

fn doubles(values: Vec<f64>) -> Column {
    Column::Double(Arc::new(values))
}

#[inline(always)]
fn big_endian(bytes: &[u8], width: usize) -> i64 {
    let wide = bytes.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0)));
    i64::from_be_bytes(wide) >> (64 - 8 * width)
}

/// At most `most` strings, each after its length, from byte `start` on.
pub fn strings(mut bytes: Vec<u8>, start: usize, most: usize) -> Result<Column, String> {
    // With zeros in place of all else, the page itself is the column's text.
    bytes.get_mut(..start).ok_or(DAMAGED)?.fill(0);
    let (mut ends, mut at) = (Vec::with_capacity(most.min(bytes.len() / 4)), start);
    while let Some(length) = bytes.get_mut(at..).and_then(|rest| rest.first_chunk_mut::<4>())
        && ends.len() < most
    {
        at += 4 + u32::from_le_bytes(std::mem::take(length)) as usize;
        ends.push(at);
    }
    if at > bytes.len() {
        return Err(DAMAGED.into());
    }
    bytes.truncate(at);
    let text = into_text(bytes).map_err(|_| "it has text that is not valid UTF-8")?;
    let mut before = start;
    let views = ends.into_iter().map(|end| View::cut(&text, std::mem::replace(&mut before, end) + 4, end)).collect();
    Ok(Column::Str(Strings::new(views, Arc::new(text))))
}
