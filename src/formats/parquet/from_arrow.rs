//! Arrow's types and arrays as rddsh's.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_schema::{DataType, Field, Fields, TimeUnit};

use crate::data::{Column, Strings, Type, Value, View, time};

pub fn record_type(fields: &Fields) -> Result<Type, String> {
    let fields = fields.iter().map(|field| Ok((field.name(), type_of(field)?.optional())));
    Ok(Type::record(fields.collect::<Result<Vec<_>, String>>()?))
}

fn type_of(field: &Field) -> Result<Type, String> {
    let inner =
        |field: &Field| Ok::<_, String>(if field.is_nullable() { type_of(field)?.optional() } else { type_of(field)? });
    Ok(match field.data_type() {
        DataType::Boolean => Type::Bool,
        ty if ty.is_integer() => Type::Int,
        DataType::Decimal128(..=18, 0) => Type::Int,
        // Whole numbers too long for an Int keep every digit as text.
        DataType::Decimal128(_, 0) | DataType::Decimal256(..) => Type::Str,
        DataType::Float16 | DataType::Float32 | DataType::Float64 | DataType::Decimal128(..) => Type::Double,
        DataType::Date32 => Type::Date,
        DataType::Timestamp(..) => Type::Timestamp,
        DataType::Utf8
        | DataType::Binary
        | DataType::FixedSizeBinary(_)
        | DataType::Time32(_)
        | DataType::Time64(_)
        | DataType::Null => Type::Str,
        DataType::Interval(arrow_schema::IntervalUnit::DayTime) => Type::Str,
        DataType::List(item) => inner(item)?.list(),
        DataType::Struct(fields) => record_type(fields)?,
        DataType::Map(entries, _) => match entries.data_type() {
            DataType::Struct(pair) if pair.len() == 2 => Type::Map(type_of(&pair[0])?.into(), inner(&pair[1])?.into()),
            _ => return Err(format!("the map `{}` has no values", field.name())),
        },
        other => {
            return Err(format!("the column `{}` has the type {other}, which has no counterpart here", field.name()));
        }
    })
}

pub fn column(array: &ArrayRef, ty: &Type) -> Result<Column, String> {
    let values = match required(array, ty.required())? {
        // Another file has Doubles in this column.
        ints @ Column::Int(_) if *ty.required() == Type::Double => ints.convert(&Type::Double).unwrap_or(ints),
        values => values,
    };
    if !ty.is_optional() {
        return Ok(values);
    }
    let present = array.logical_nulls().map_or_else(|| vec![true; array.len()], |nulls| nulls.iter().collect());
    Ok(Column::optional(Arc::new(present), values))
}

fn ints<T: ArrowPrimitiveType>(array: &ArrayRef, convert: impl Fn(T::Native) -> i64) -> Column {
    Column::ints(array.as_primitive::<T>().values().iter().map(|n| convert(*n)))
}

fn doubles<T: ArrowPrimitiveType>(array: &ArrayRef, convert: impl Fn(T::Native) -> f64) -> Column {
    Column::Double(Arc::new(array.as_primitive::<T>().values().iter().map(|x| convert(*x)).collect()))
}

fn texts(array: &ArrayRef, text: impl Fn(usize) -> String) -> Column {
    Column::Str((0..array.len()).map(text).collect())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn required(array: &ArrayRef, ty: &Type) -> Result<Column, String> {
    let clock = |micros: i64| time::date_time(micros).time().to_string();
    let extents = |offsets: &[i32]| offsets.windows(2).map(|two| [two[0] as u32, two[1] as u32]).collect();
    Ok(match array.data_type() {
        DataType::Boolean => Column::bools(array.as_boolean().values()),
        DataType::Int8 => ints::<Int8Type>(array, i64::from),
        DataType::Int16 => ints::<Int16Type>(array, i64::from),
        DataType::Int32 => ints::<Int32Type>(array, i64::from),
        DataType::Int64 => ints::<Int64Type>(array, i64::from),
        DataType::UInt8 => ints::<UInt8Type>(array, i64::from),
        DataType::UInt16 => ints::<UInt16Type>(array, i64::from),
        DataType::UInt32 => ints::<UInt32Type>(array, i64::from),
        DataType::UInt64 => {
            match array.as_primitive::<UInt64Type>().iter().flatten().find(|n| i64::try_from(*n).is_err()) {
                Some(n) => return Err(format!("{n} does not fit an Int")),
                None => ints::<UInt64Type>(array, |n| n as i64),
            }
        }
        DataType::Decimal128(..=18, 0) => ints::<Decimal128Type>(array, |n| n as i64),
        DataType::Decimal128(_, 0) => texts(array, |row| array.as_primitive::<Decimal128Type>().value_as_string(row)),
        DataType::Decimal256(..) => texts(array, |row| array.as_primitive::<Decimal256Type>().value_as_string(row)),
        DataType::Decimal128(_, scale) => {
            doubles::<Decimal128Type>(array, |n| match n.unsigned_abs() < 1 << 53 && *scale <= 22 {
                true => n as f64 / 10f64.powi(i32::from(*scale)),
                false => format!("{n}e-{scale}").parse().unwrap_or(f64::NAN),
            })
        }
        DataType::Float16 => doubles::<Float16Type>(array, f64::from),
        DataType::Float32 => doubles::<Float32Type>(array, f64::from),
        DataType::Float64 => doubles::<Float64Type>(array, f64::from),
        DataType::Date32 => ints::<Date32Type>(array, i64::from),
        DataType::Timestamp(TimeUnit::Second, _) => ints::<TimestampSecondType>(array, |n| n.saturating_mul(1_000_000)),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            ints::<TimestampMillisecondType>(array, |n| n.saturating_mul(1000))
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => ints::<TimestampMicrosecondType>(array, |n| n),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => ints::<TimestampNanosecondType>(array, |n| n.div_euclid(1000)),
        DataType::Time32(_) => {
            texts(array, |row| clock(i64::from(array.as_primitive::<Time32MillisecondType>().value(row)) * 1000))
        }
        DataType::Time64(TimeUnit::Microsecond) => {
            texts(array, |row| clock(array.as_primitive::<Time64MicrosecondType>().value(row)))
        }
        DataType::Time64(_) => {
            texts(array, |row| clock(array.as_primitive::<Time64NanosecondType>().value(row) / 1000))
        }
        DataType::Interval(_) => return Err("intervals cannot be read; leave this column out with map".into()),
        DataType::Utf8 => {
            let strings = array.as_string::<i32>();
            let text = simdutf8::basic::from_utf8(strings.value_data()).map_err(|error| error.to_string())?;
            let views = strings.value_offsets().windows(2).map(|two| View::cut(text, two[0] as usize, two[1] as usize));
            Column::Str(Strings::new(views.collect(), Arc::new(text.into())))
        }
        DataType::Binary => texts(array, |row| hex(array.as_binary::<i32>().value(row))),
        DataType::FixedSizeBinary(_) => texts(array, |row| hex(array.as_fixed_size_binary().value(row))),
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            Column::lists(extents(lists.value_offsets()), column(lists.values(), ty.element())?)
        }
        DataType::Struct(_) => {
            let fields = array.as_struct().columns().iter().zip(ty.fields()).map(|(field, ty)| column(field, ty));
            Column::Struct(array.len(), fields.collect::<Result<_, _>>()?)
        }
        DataType::Map(..) => {
            let (maps, parts) = (array.as_map(), ty.parts());
            let pairs = Column::pair(column(maps.keys(), parts[0])?, column(maps.values(), parts[1])?);
            Column::Boxed(Arc::new(
                Column::lists(extents(maps.value_offsets()), pairs)
                    .values()
                    .map(|list| Value::map(list.items()))
                    .collect(),
            ))
        }
        _ => texts(array, |_| String::new()),
    })
}
