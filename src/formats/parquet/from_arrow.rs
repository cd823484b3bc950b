//! Arrow's arrays as rddsh's columns.

use std::cell::Cell;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};

use super::calendar::{Calendar, Calendars, are_modern};
use super::footer::INT96;
use crate::data::time::{self, MICROS_PER_DAY};
use crate::data::{Column, Strings, Type, Value, View};

const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// Converts the arrays of one column of a file.
pub struct Conversion<'a> {
    calendars: &'a Calendars,
    /// A number had more digits than a Double keeps.
    pub has_rounded: Cell<bool>,
}

pub fn nulls(ty: &Type, len: usize) -> Column {
    Column::from_values(ty, [&Value::None]).repeat(0, len)
}

impl Conversion<'_> {
    pub fn new(calendars: &Calendars) -> Conversion<'_> {
        Conversion { calendars, has_rounded: Cell::new(false) }
    }

    pub fn column(&self, array: &ArrayRef, ty: &Type) -> Result<Column, String> {
        let values = match self.required(array, ty.required())? {
            // Another file has Doubles in this column.
            Column::Int(values) if *ty.required() == Type::Double => {
                Column::Double(Arc::new(values.iter().map(|n| self.decimal(i128::from(*n), 0)).collect()))
            }
            values => values,
        };
        if !ty.is_optional() {
            return Ok(values);
        }
        let present = array.logical_nulls().map_or_else(|| vec![true; array.len()], |nulls| nulls.iter().collect());
        Ok(Column::optional(Arc::new(present), values))
    }

    /// The Double nearest to `digits` over ten to the power of `scale`.
    #[inline]
    fn decimal(&self, digits: i128, scale: i8) -> f64 {
        match POWERS.get(scale as usize) {
            // Both are exact, so the quotient is correctly rounded; and fifteen digits always survive.
            Some(power) if digits.unsigned_abs() < 10u128.pow(15) => digits as i64 as f64 / power,
            _ => self.long_decimal(digits, scale),
        }
    }

    #[cold]
    fn long_decimal(&self, digits: i128, scale: i8) -> f64 {
        let nearest: f64 = format!("{digits}e{}", -i32::from(scale)).parse().unwrap_or(f64::NAN);
        if !self.has_rounded.get() {
            let shown = format!("{nearest:e}").replace('.', "");
            let kept = shown.split('e').next().unwrap_or("");
            self.has_rounded.set(kept.trim_end_matches('0') != digits.to_string().trim_end_matches('0'));
        }
        nearest
    }

    /// The values that whole numbers stand for in a column of type `stored`.
    pub fn of_counts(
        &self,
        mut counts: Vec<i64>,
        stored: &DataType,
        ty: &Type,
        is_valid: impl Fn(usize) -> bool,
    ) -> Result<Column, String> {
        match stored {
            DataType::Date32 => moments(counts, MICROS_PER_DAY, is_valid, |days| self.calendars.usual.date(days)),
            DataType::Timestamp(unit, zone) => {
                match unit {
                    TimeUnit::Second => counts.iter_mut().for_each(|n| *n = n.saturating_mul(1_000_000)),
                    TimeUnit::Millisecond => counts.iter_mut().for_each(|n| *n = n.saturating_mul(1000)),
                    TimeUnit::Microsecond => {}
                    TimeUnit::Nanosecond => counts.iter_mut().for_each(|n| *n = n.div_euclid(1000)),
                }
                let calendar = match zone.as_deref() {
                    Some(INT96) => &self.calendars.int96,
                    Some(_) => &self.calendars.usual,
                    // Times with no zone came to Spark after the Julian calendar had gone.
                    None => &Calendar::Gregorian,
                };
                moments(counts, 1, is_valid, |micros| calendar.timestamp(micros))
            }
            _ if *ty != Type::Double => Ok(Column::Int(Arc::new(counts))),
            DataType::Decimal128(_, scale) => Ok(self.decimals(counts, *scale)),
            _ => Ok(self.decimals(counts, 0)),
        }
    }

    fn decimals(&self, counts: Vec<i64>, scale: i8) -> Column {
        /// Adding a small Int to this Double's bits adds it to its value, which vector instructions can do.
        const SHIFT: f64 = (3u64 << 51) as f64;
        let magnitudes = counts.iter().fold(0, |bits, n| bits | (n ^ n >> 63));
        let values = match POWERS.get(scale as usize) {
            Some(power) if magnitudes < 1 << 49 => counts
                .into_iter()
                .map(|n| (f64::from_bits(SHIFT.to_bits().wrapping_add_signed(n)) - SHIFT) / power)
                .collect(),
            _ => counts.into_iter().map(|n| self.decimal(n.into(), scale)).collect(),
        };
        Column::Double(Arc::new(values))
    }

    fn required(&self, array: &ArrayRef, ty: &Type) -> Result<Column, String> {
        let clock = |micros: i64| time::date_time(micros).time().to_string();
        let extents = |offsets: &[i32]| offsets.windows(2).map(|two| [two[0] as u32, two[1] as u32]).collect();
        let times = |counts| self.of_counts(counts, array.data_type(), ty, |row| array.is_valid(row));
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
            DataType::Decimal128(..) if *ty == Type::Str => {
                texts(array, |row| array.as_primitive::<Decimal128Type>().value_as_string(row))
            }
            DataType::Decimal128(..=18, 0) => ints::<Decimal128Type>(array, |n| n as i64),
            DataType::Decimal256(..) => texts(array, |row| array.as_primitive::<Decimal256Type>().value_as_string(row)),
            DataType::Decimal128(_, scale) => doubles::<Decimal128Type>(array, |n| self.decimal(n, *scale)),
            DataType::Float16 => doubles::<Float16Type>(array, f64::from),
            DataType::Float32 => doubles::<Float32Type>(array, f64::from),
            DataType::Float64 => doubles::<Float64Type>(array, f64::from),
            DataType::Date32 => {
                times(array.as_primitive::<Date32Type>().values().iter().map(|n| (*n).into()).collect())?
            }
            DataType::Timestamp(..) => times(array.to_data().buffer::<i64>(0)[..array.len()].to_vec())?,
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
                let views =
                    strings.value_offsets().windows(2).map(|two| View::cut(text, two[0] as usize, two[1] as usize));
                Column::Str(Strings::new(views.collect(), Arc::new(text.into())))
            }
            DataType::Binary => texts(array, |row| hex(array.as_binary::<i32>().value(row))),
            DataType::FixedSizeBinary(_) => texts(array, |row| hex(array.as_fixed_size_binary().value(row))),
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                Column::lists(extents(lists.value_offsets()), self.column(lists.values(), ty.element())?)
            }
            DataType::Struct(_) => {
                let field = |(name, ty): (&String, &Type)| match array.as_struct().column_by_name(name) {
                    Some(field) => self.column(field, ty),
                    None => Ok(nulls(ty, array.len())),
                };
                let names = ty.field_names();
                let fields = names.iter().zip(ty.fields()).map(field);
                Column::Struct(array.len(), fields.collect::<Result<_, _>>()?)
            }
            DataType::Map(..) => {
                let (maps, parts) = (array.as_map(), ty.parts());
                let pairs = Column::pair(self.column(maps.keys(), parts[0])?, self.column(maps.values(), parts[1])?);
                Column::Boxed(Arc::new(
                    Column::lists(extents(maps.value_offsets()), pairs)
                        .values()
                        .map(|list| Value::map(list.items()))
                        .collect(),
                ))
            }
            _ => nulls(ty, array.len()),
        })
    }
}

/// `counts` as `read` takes them. Each stands for `unit` microseconds.
fn moments(
    counts: Vec<i64>,
    unit: i64,
    is_valid: impl Fn(usize) -> bool,
    read: impl Fn(i64) -> Result<i64, String>,
) -> Result<Column, String> {
    let (least, most) = counts.iter().fold((0, 0), |(least, most), n| (*n.min(&least), *n.max(&most)));
    if are_modern(least.saturating_mul(unit), most.saturating_mul(unit)) {
        return Ok(Column::Int(Arc::new(counts)));
    }
    let read_row = |(row, count): (usize, i64)| if is_valid(row) { read(count) } else { Ok(0) };
    Ok(Column::Int(Arc::new(counts.into_iter().enumerate().map(read_row).collect::<Result<_, _>>()?)))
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
