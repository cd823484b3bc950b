//! The types of one file's columns.

use arrow_schema::{DataType, Field, Fields};
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::ColumnDescriptor;

use super::int96;
use super::source::Source;
use crate::data::{Digits, Stored, TimeUnit, Type};

/// One for each of `fields`, which are how Arrow sees the file that `metadata` describes.
pub fn own_types(fields: &Fields, file: &Source, metadata: &ParquetMetaData) -> Result<Vec<Type>, String> {
    let mut walk = Walk { file, metadata, next_leaf: 0 };
    fields.iter().map(|field| walk.type_of(field)).collect()
}

fn unit_of(unit: &arrow_schema::TimeUnit) -> TimeUnit {
    match unit {
        arrow_schema::TimeUnit::Nanosecond => TimeUnit::Nanos,
        arrow_schema::TimeUnit::Microsecond => TimeUnit::Micros,
        // Parquet has no seconds.
        _ => TimeUnit::Millis,
    }
}

/// Goes through Arrow's fields and Parquet's leaves in step, as only the leaves say all.
struct Walk<'a> {
    file: &'a Source,
    metadata: &'a ParquetMetaData,
    next_leaf: usize,
}

impl Walk<'_> {
    fn type_of(&mut self, field: &Field) -> Result<Type, String> {
        Ok(match field.data_type() {
            DataType::List(item) => self.item(item)?.list(),
            DataType::Struct(fields) => {
                let fields = fields.iter().map(|field| Ok((field.name(), self.type_of(field)?.optional())));
                Type::record(fields.collect::<Result<Vec<_>, String>>()?)
            }
            DataType::Map(entries, _) => match entries.data_type() {
                DataType::Struct(pair) if pair.len() == 2 => {
                    Type::Map(self.type_of(&pair[0])?.into(), self.item(&pair[1])?.into())
                }
                _ => return Err(format!("the map `{}` has no values", field.name())),
            },
            plain => {
                self.next_leaf += 1;
                self.leaf(plain, self.next_leaf - 1).ok_or_else(|| {
                    format!("the column `{}` has the type {plain}, which has no counterpart here", field.name())
                })?
            }
        })
    }

    fn item(&mut self, field: &Field) -> Result<Type, String> {
        let ty = self.type_of(field)?;
        Ok(if field.is_nullable() { ty.optional() } else { ty })
    }

    fn leaf(&self, seen: &DataType, at: usize) -> Option<Type> {
        let leaf = self.metadata.file_metadata().schema_descr().columns().get(at)?;
        Some(match seen {
            _ if leaf.physical_type() == PhysicalType::INT96 => {
                if int96::has_nanos(self.file, self.metadata, at) {
                    Type::NanoTimestamp
                } else {
                    Type::Timestamp
                }
            }
            DataType::Null => Type::Nothing,
            DataType::Boolean => Type::Bool,
            DataType::Int64 => Type::Long,
            DataType::UInt64 if !self.fits_an_int(at) => Type::Stored(Stored::Huge),
            DataType::Float32 => Type::Float,
            DataType::Float64 => Type::Double,
            DataType::Decimal128(precision, scale) | DataType::Decimal256(precision, scale) => {
                let (precision, scale) = (*precision, u8::try_from(*scale).ok()?);
                let long = Type::Stored(Stored::LongDecimal { precision, scale });
                Digits::checked(precision.into(), scale.into()).map_or(long, Type::Decimal)
            }
            DataType::Date32 => Type::Date,
            DataType::Timestamp(unit, zone) => Type::timestamp(unit_of(unit), zone.is_some()),
            _ => match stored(seen, leaf) {
                Some(stored) => Type::Stored(stored),
                None => matches!(seen, DataType::Utf8 | DataType::Interval(_)).then_some(Type::Str)?,
            },
        })
    }

    /// Whether the statistics show that no unsigned number has its highest bit set.
    /// Old writers ordered them as signed, so both ends are looked at.
    fn fits_an_int(&self, leaf: usize) -> bool {
        let is_small = |bytes: Option<&[u8]>| matches!(bytes, Some([.., highest]) if *highest < 0x80);
        self.metadata.row_groups().iter().map(|group| group.column(leaf)).all(|chunk| match chunk.statistics() {
            Some(known) if known.null_count_opt() == Some(chunk.num_values() as u64) => true,
            Some(known) => is_small(known.min_bytes_opt()) && is_small(known.max_bytes_opt()),
            None => chunk.num_values() == 0,
        })
    }
}

pub fn is_enum(logical: Option<&LogicalType>, converted: ConvertedType) -> bool {
    logical == Some(&LogicalType::Enum) || converted == ConvertedType::ENUM
}

fn stored(seen: &DataType, leaf: &ColumnDescriptor) -> Option<Stored> {
    let (logical, converted) = (leaf.logical_type_ref(), leaf.converted_type());
    Some(match seen {
        whole if whole.is_integer() => {
            Stored::Whole { bits: 8 * whole.primitive_width()? as u8, is_signed: whole.is_signed_integer() }
        }
        DataType::Float16 => Stored::Float16,
        DataType::Time32(unit) | DataType::Time64(unit) => {
            // Before there were logical types, every TIME counted as UTC.
            let has_zone = !matches!(logical, Some(LogicalType::Time(time)) if !time.is_adjusted_to_u_t_c);
            Stored::TimeOfDay { unit: unit_of(unit), has_zone }
        }
        DataType::Utf8 if is_enum(logical, converted) => Stored::Enum,
        DataType::Utf8 if logical == Some(&LogicalType::Json) || converted == ConvertedType::JSON => Stored::Json,
        DataType::FixedSizeBinary(16) if logical == Some(&LogicalType::Uuid) => Stored::Uuid,
        DataType::FixedSizeBinary(len) => Stored::Binary(Some(u32::try_from(*len).ok()?)),
        DataType::Binary => Stored::Binary(None),
        _ => return None,
    })
}
