//! Arrow's arrays as rddsh's columns.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};

use super::calendar::{Calendar, Calendars, are_modern};
use super::int96::Int96;
use super::retyping::retyped;
use super::texts::{clock, hex, uuid};
use crate::data::time::{self, MICROS_PER_DAY};
use crate::data::{Column, Decimal, Decimals, NANO_SCALE, Stored, Strings, Type, Value, View};

type Result<T> = std::result::Result<T, String>;

/// Converts the arrays of one column of a file. Its `own` type is the one that it has in that file alone.
pub struct Conversion<'a> {
    pub calendars: &'a Calendars,
    /// The user named the column's type, and so asked for any rounding that it takes.
    pub is_declared: bool,
}

pub fn nulls(ty: &Type, len: usize) -> Column {
    Column::from_values(ty, [&Value::None]).repeat(0, len)
}

impl Conversion<'_> {
    pub fn column(&self, array: &ArrayRef, own: &Type, ty: &Type) -> Result<Column> {
        let values = self.present(array, own.present(), ty.present())?;
        if !ty.is_optional() {
            return if array.null_count() == 0 {
                Ok(values)
            } else {
                Err("it has a null where its type allows none".into())
            };
        }
        let present = array.logical_nulls().map_or_else(|| vec![true; array.len()], |nulls| nulls.iter().collect());
        Ok(Column::optional(Arc::new(present), values))
    }

    fn present(&self, array: &ArrayRef, own: &Type, ty: &Type) -> Result<Column> {
        let extents = |offsets: &[i32]| offsets.windows(2).map(|two| [two[0] as u32, two[1] as u32]).collect();
        Ok(match array.data_type() {
            DataType::Null => nulls(ty, array.len()),
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                Column::lists(extents(lists.value_offsets()), self.column(lists.values(), own.element(), ty.element())?)
            }
            DataType::Struct(_) => {
                let stored = own.field_names();
                let field = |(name, ty): (&String, &Type)| match stored.iter().position(|own| own == name) {
                    Some(at) => self.column(array.as_struct().column(at), &own.fields()[at], ty),
                    None => Ok(nulls(ty, array.len())),
                };
                let names = ty.field_names();
                Column::Struct(array.len(), names.iter().zip(ty.fields()).map(field).collect::<Result<_>>()?)
            }
            DataType::Map(..) => {
                let (maps, own, parts) = (array.as_map(), own.parts(), ty.parts());
                let keys = self.column(maps.keys(), own[0], parts[0])?;
                let pairs = Column::pair(keys, self.column(maps.values(), own[1], parts[1])?);
                let entries = Column::lists(extents(maps.value_offsets()), pairs);
                Column::Boxed(Arc::new(entries.values().map(|list| Value::map(list.items())).collect()))
            }
            // The footer has INT96 handed over as bytes.
            DataType::FixedSizeBinary(_) if own.time_kind().is_some() => self.int96(array, ty)?,
            _ => retyped(self.leaf(array, own)?, own, ty, self.is_declared)?,
        })
    }

    /// The values that whole numbers stand for in a column of type `stored`.
    pub fn of_counts(
        &self,
        mut counts: Vec<i64>,
        stored: &DataType,
        is_valid: impl Fn(usize) -> bool,
    ) -> Result<Column> {
        match stored {
            DataType::Date32 => moments(counts, MICROS_PER_DAY, is_valid, |days| self.calendars.usual.date(days)),
            DataType::Timestamp(TimeUnit::Nanosecond, _) => Ok(Column::Decimal(Decimals::narrow(counts, NANO_SCALE))),
            DataType::Timestamp(unit, zone) => {
                if *unit == TimeUnit::Millisecond {
                    counts.iter_mut().for_each(|n| *n = n.saturating_mul(1000));
                }
                // Times with no zone came to Spark after the Julian calendar had gone.
                let calendar = if zone.is_some() { &self.calendars.usual } else { &Calendar::Gregorian };
                moments(counts, 1, is_valid, |micros| calendar.timestamp(micros))
            }
            DataType::Decimal128(_, scale) => Ok(Column::Decimal(Decimals::narrow(counts, *scale as u16))),
            _ => Ok(Column::Int(Arc::new(counts))),
        }
    }

    fn leaf(&self, array: &ArrayRef, own: &Type) -> Result<Column> {
        let times = |counts| self.of_counts(counts, array.data_type(), |row| array.is_valid(row));
        Ok(match array.data_type() {
            DataType::Boolean => Column::bools(array.as_boolean().values()),
            DataType::Int8 => ints::<Int8Type>(array, i64::from),
            DataType::Int16 => ints::<Int16Type>(array, i64::from),
            DataType::Int32 => ints::<Int32Type>(array, i64::from),
            DataType::Int64 => ints::<Int64Type>(array, i64::from),
            DataType::UInt8 => ints::<UInt8Type>(array, i64::from),
            DataType::UInt16 => ints::<UInt16Type>(array, i64::from),
            DataType::UInt32 => ints::<UInt32Type>(array, i64::from),
            DataType::UInt64 if *own == Type::Stored(Stored::Huge) => {
                decimals::<UInt64Type>(array, 0, |n| Some(n.into()))?
            }
            DataType::UInt64 => {
                match array.as_primitive::<UInt64Type>().iter().flatten().find(|n| i64::try_from(*n).is_err()) {
                    Some(n) => return Err(format!("it has {n}, which is more than its footer says")),
                    None => ints::<UInt64Type>(array, |n| n as i64),
                }
            }
            DataType::Decimal128(..) if own.is_text() => {
                texts(array, |row| array.as_primitive::<Decimal128Type>().value_as_string(row))
            }
            DataType::Decimal256(..) if own.is_text() => {
                texts(array, |row| array.as_primitive::<Decimal256Type>().value_as_string(row))
            }
            DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale as u16, Some)?,
            DataType::Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale as u16, |n| n.to_i128())?,
            DataType::Float16 => doubles::<Float16Type>(array, f64::from),
            DataType::Float32 => doubles::<Float32Type>(array, f64::from),
            DataType::Float64 => doubles::<Float64Type>(array, f64::from),
            DataType::Date32 => {
                times(array.as_primitive::<Date32Type>().values().iter().map(|n| (*n).into()).collect())?
            }
            DataType::Timestamp(..) => times(array.to_data().buffer::<i64>(0)[..array.len()].to_vec())?,
            DataType::Time32(_) => clocks::<Time32MillisecondType>(array, |n| i64::from(n) * 1_000_000)?,
            DataType::Time64(TimeUnit::Microsecond) => {
                clocks::<Time64MicrosecondType>(array, |n| n.saturating_mul(1000))?
            }
            DataType::Time64(_) => clocks::<Time64NanosecondType>(array, |n| n)?,
            DataType::Utf8 => {
                let strings = array.as_string::<i32>();
                let text = simdutf8::basic::from_utf8(strings.value_data()).map_err(|error| error.to_string())?;
                let views =
                    strings.value_offsets().windows(2).map(|two| View::cut(text, two[0] as usize, two[1] as usize));
                Column::Str(Strings::new(views.collect(), Arc::new(text.into())))
            }
            DataType::Binary => texts(array, |row| hex(array.as_binary::<i32>().value(row))),
            DataType::FixedSizeBinary(_) => {
                let show = if *own == Type::Stored(Stored::Uuid) { uuid } else { hex };
                texts(array, |row| show(array.as_fixed_size_binary().value(row)))
            }
            _ => return Err("intervals cannot be read; leave this column out with map".into()),
        })
    }

    fn int96(&self, array: &ArrayRef, ty: &Type) -> Result<Column> {
        let read = |bytes: Option<&[u8]>| bytes.and_then(|bytes| bytes.first_chunk()).map(Int96::of);
        let times: Vec<Int96> = array
            .as_fixed_size_binary()
            .iter()
            .map(|bytes| read(bytes).unwrap_or(Int96 { micros: 0, nanos: 0 }))
            .collect();
        let counts = times.iter().map(|time| time.micros).collect();
        let micros = moments(counts, 1, |_| true, |micros| self.calendars.int96.timestamp(micros))?;
        if *ty.plain() == Type::NanoTimestamp {
            let exact = micros.as_ints().iter().zip(&times).map(|(micros, time)| time::with_nanos(*micros, time.nanos));
            return Ok(Column::Decimal(exact.collect()));
        }
        if !self.is_declared && times.iter().any(|time| time.nanos != 0) {
            return Err("it has nanoseconds, which its first rows do not; \
                        name it in types as \"Timestamp(9)\" to keep them, or as \"Timestamp\" to drop them"
                .into());
        }
        Ok(micros)
    }
}

/// `counts` as `read` takes them. Each stands for `unit` microseconds.
fn moments(
    counts: Vec<i64>,
    unit: i64,
    is_valid: impl Fn(usize) -> bool,
    read: impl Fn(i64) -> Result<i64>,
) -> Result<Column> {
    let (least, most) = counts.iter().fold((0, 0), |(least, most), n| (*n.min(&least), *n.max(&most)));
    if are_modern(least.saturating_mul(unit), most.saturating_mul(unit)) {
        return Ok(Column::Int(Arc::new(counts)));
    }
    let read_row = |(row, count): (usize, i64)| if is_valid(row) { read(count) } else { Ok(0) };
    Ok(Column::Int(Arc::new(counts.into_iter().enumerate().map(read_row).collect::<Result<_>>()?)))
}

fn ints<T: ArrowPrimitiveType>(array: &ArrayRef, convert: impl Fn(T::Native) -> i64) -> Column {
    Column::ints(array.as_primitive::<T>().values().iter().map(|n| convert(*n)))
}

fn doubles<T: ArrowPrimitiveType>(array: &ArrayRef, convert: impl Fn(T::Native) -> f64) -> Column {
    Column::doubles(array.as_primitive::<T>().values().iter().map(|x| convert(*x)))
}

fn decimals<T: ArrowPrimitiveType>(
    array: &ArrayRef,
    scale: u16,
    unscaled: impl Fn(T::Native) -> Option<i128>,
) -> Result<Column> {
    let numbers = array.as_primitive::<T>();
    let narrow = numbers.values().iter().map(|n| i64::try_from(unscaled(*n)?).ok());
    if let Some(narrow) = narrow.collect() {
        return Ok(Column::Decimal(Decimals::narrow(narrow, scale)));
    }
    let wide = numbers.iter().map(|n| Decimal::new(n.map_or(Some(0), &unscaled)?, scale));
    wide.collect::<Option<_>>().map(Column::Decimal).ok_or("it has a number with more digits than its type".into())
}

fn clocks<T: ArrowPrimitiveType>(array: &ArrayRef, nanos: impl Fn(T::Native) -> i64) -> Result<Column> {
    let times = array.as_primitive::<T>().iter().map(|count| clock(count.map_or(0, &nanos)));
    times.collect::<Option<_>>().map(Column::Str).ok_or("it has a time that lies outside the day".into())
}

fn texts(array: &ArrayRef, text: impl Fn(usize) -> String) -> Column {
    Column::Str((0..array.len()).map(text).collect())
}
