//! Types as Spark SQL has them, through which Parquet is read and saved.

use super::code::{listed, string};
use crate::data::{Stored, TimeUnit, Type};

/// The type that a column is saved with. One that Spark SQL lacks is given as it is read: a count, or bytes.
pub(super) fn sql_type(ty: &Type) -> String {
    match ty.present() {
        Type::Stored(Stored::Whole { bits, is_signed }) => {
            match if *is_signed { *bits } else { bits.saturating_mul(2) } {
                8 => "ByteType".into(),
                16 => "ShortType".into(),
                32 => "IntegerType".into(),
                _ => "LongType".into(),
            }
        }
        Type::Stored(Stored::Binary(_) | Stored::Uuid) => "BinaryType".into(),
        Type::Stored(Stored::TimeOfDay { unit: TimeUnit::Millis, .. }) => "IntegerType".into(),
        Type::Int | Type::Stored(Stored::TimeOfDay { .. }) => "LongType".into(),
        time if *time.plain() == Type::NanoTimestamp => "LongType".into(),
        Type::Stored(Stored::Timestamp { has_zone: false, .. }) => "TimestampNTZType".into(),
        Type::Stored(stored) => sql_type(stored.plain()),
        Type::Decimal(digits) => format!("DecimalType({}, {})", digits.precision, digits.scale),
        Type::List(item) | Type::Set(item) => {
            format!("ArrayType({}, containsNull = {})", sql_type(item), item.is_optional())
        }
        Type::Map(key, value) => format!("MapType({}, {})", sql_type(key), sql_type(value)),
        row @ (Type::Tuple(_) | Type::Record(..)) => struct_type(row, usize::MAX),
        Type::Nothing | Type::Unit | Type::Char => "StringType".into(),
        plain => format!("{plain}Type"),
    }
}

/// That of a row's first fields.
pub(super) fn struct_type(row: &Type, count: usize) -> String {
    let field = |(name, ty): (String, &Type)| format!("StructField({}, {})", string(&name), sql_type(ty));
    let fields = row.field_names().into_iter().zip(row.fields()).take(count);
    format!("StructType(Seq({}))", listed(&fields.map(field).collect::<Vec<_>>()))
}
