//! rddsh's columns as Arrow's arrays. A value that its type in the file cannot hold is an error.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, FixedSizeBinaryArray, ListArray, MapArray, NullArray,
    PrimitiveArray, StringArray, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer, i256};
use arrow_schema::{ArrowError, Field};

use super::texts::{parse_clock, parse_hex, parse_uuid};
use crate::data::text::{quoted, to_cell};
use crate::data::{Column, Decimal, Decimals, Digits, NANO_SCALE, Stored, TimeUnit, Type, Value, all_present};
use crate::formats::saved_json::NONE_AS_KEY;

type Result<T> = std::result::Result<T, String>;

fn worded(error: ArrowError) -> String {
    error.to_string()
}

fn field(name: &str, array: &ArrayRef, ty: &Type) -> Arc<Field> {
    Arc::new(Field::new(name, array.data_type().clone(), ty.is_optional() || matches!(ty, Type::Unit | Type::Nothing)))
}

/// The fields of a row that is absent hold meaningless values, so they are absent too.
pub fn record(rows: &Column, ty: &Type, names: &[String], nulls: Option<NullBuffer>) -> Result<StructArray> {
    let (mut fields, mut arrays) = (Vec::new(), Vec::new());
    for (at, (name, ty)) in names.iter().zip(ty.fields()).enumerate() {
        let values = named(name, &rows.field(at), ty, nulls.clone())?;
        fields.push(field(name, &values, ty));
        arrays.push(values);
    }
    StructArray::try_new(fields.into(), arrays, nulls).map_err(worded)
}

/// The values of the field `name`.
pub fn named(name: &str, column: &Column, ty: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    array(column, ty, nulls).map_err(|error| format!("in `{name}`, {error}"))
}

fn array(column: &Column, ty: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let is_valid = |row: usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    Ok(match (column, ty.present()) {
        (Column::Option(present, inner), _) if all_present(present) => array(inner, ty, nulls)?,
        (Column::Option(present, inner), _) => {
            array(inner, ty, NullBuffer::union(nulls.as_ref(), Some(&NullBuffer::from(&present[..]))))?
        }
        (_, Type::Broadcast(inner)) => array(column, inner, nulls)?,
        (Column::List(extents, items), ty) => {
            let extents: Vec<_> =
                (0..extents.len()).map(|row| if is_valid(row) { extents[row] } else { [0, 0] }).collect();
            let offsets = OffsetBuffer::from_lengths(extents.iter().map(|[start, end]| (end - start) as usize));
            list(offsets, &Column::lists(extents, (**items).clone()).flatten(), ty.element(), nulls)?
        }
        (Column::Boxed(boxed), ty @ (Type::Set(_) | Type::Map(..))) => {
            let held = |row: usize| match &boxed[row] {
                Value::Map(map) if is_valid(row) => Some(map),
                _ => None,
            };
            let offsets = OffsetBuffer::from_lengths((0..boxed.len()).map(|row| held(row).map_or(0, |map| map.len())));
            let entries: Vec<_> = (0..boxed.len()).filter_map(held).flat_map(|map| map.iter()).collect();
            match ty {
                Type::Map(key, value) => map(offsets, &entries, [key, value], nulls)?,
                set => {
                    let items = Column::from_values(set.element(), entries.iter().map(|(item, _)| *item));
                    list(offsets, &items, set.element(), nulls)?
                }
            }
        }
        (_, ty @ (Type::Tuple(_) | Type::Record(..))) => Arc::new(record(column, ty, &ty.field_names(), nulls)?),
        (_, ty) => Leaf { column, ty, nulls }.array()?,
    })
}

fn list(offsets: OffsetBuffer<i32>, items: &Column, item: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let items = array(items, item, None)?;
    Ok(Arc::new(ListArray::try_new(field("element", &items, item), offsets, items, nulls).map_err(worded)?))
}

fn map(
    offsets: OffsetBuffer<i32>,
    entries: &[(&Value, &Value)],
    [key, value]: [&Type; 2],
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    if entries.iter().any(|(key, _)| matches!(key, Value::None | Value::SomeNone(_))) {
        return Err(NONE_AS_KEY.into());
    }
    // Parquet's keys are never optional, though a key that came from a cell has such a type.
    let key = if *key.present() == Type::Nothing { &Type::Str } else { key.present() };
    let keys = Column::from_values(key, entries.iter().map(|(key, _)| *key));
    let values = Column::from_values(value, entries.iter().map(|(_, value)| *value));
    let pair = Type::pair(key.clone(), value.clone());
    let pairs = record(&Column::pair(keys, values), &pair, &["key".into(), "value".into()], None)?;
    let entry = field("key_value", &(Arc::new(pairs.clone()) as ArrayRef), &pair);
    Ok(Arc::new(MapArray::try_new(entry, offsets, pairs, nulls, false).map_err(worded)?))
}

/// A column of plain values.
struct Leaf<'a> {
    column: &'a Column,
    ty: &'a Type,
    nulls: Option<NullBuffer>,
}

impl Leaf<'_> {
    fn array(&self) -> Result<ArrayRef> {
        let nulls = self.nulls.clone();
        Ok(match (self.column, self.ty) {
            (_, time) if let Some((unit, has_zone)) = time.time_kind() => self.times(unit, has_zone)?,
            (Column::Int(_), Type::Date) => self.whole::<Date32Type>()?,
            (Column::Int(_), Type::Stored(Stored::Whole { bits, is_signed })) => match (bits, is_signed) {
                (8, true) => self.whole::<Int8Type>()?,
                (16, true) => self.whole::<Int16Type>()?,
                (32, true) => self.whole::<Int32Type>()?,
                (_, true) => self.whole::<Int64Type>()?,
                (8, false) => self.whole::<UInt8Type>()?,
                (16, false) => self.whole::<UInt16Type>()?,
                (32, false) => self.whole::<UInt32Type>()?,
                (_, false) => self.whole::<UInt64Type>()?,
            },
            (Column::Int(values), _) => Arc::new(PrimitiveArray::<Int64Type>::new(values.to_vec().into(), nulls)),
            (Column::Double(values), Type::Stored(Stored::Float16)) => {
                let halves = values.iter().map(|x| <Float16Type as ArrowPrimitiveType>::Native::from_f64(*x));
                Arc::new(PrimitiveArray::<Float16Type>::new(halves.collect(), nulls))
            }
            (Column::Double(values), Type::Float) => {
                Arc::new(PrimitiveArray::<Float32Type>::new(values.iter().map(|x| *x as f32).collect(), nulls))
            }
            (Column::Double(values), _) => Arc::new(PrimitiveArray::<Float64Type>::new(values.to_vec().into(), nulls)),
            (Column::Decimal(numbers), Type::Decimal(digits)) => self.decimals(numbers, *digits)?,
            (Column::Decimal(numbers), _) => {
                Arc::new(self.numbers::<UInt64Type>(|row| unscaled(numbers.get(row), 0)?.try_into().ok())?)
            }
            (Column::Bool(values), _) => Arc::new(BooleanArray::new(values.iter().copied().collect(), nulls)),
            (Column::Str(texts), Type::Stored(stored)) if !matches!(stored, Stored::Json | Stored::Enum) => {
                self.of_texts(&|row| texts.get(row), *stored)?
            }
            (Column::Str(texts), _) => {
                let (offsets, text, _) = StringArray::from_iter_values(texts.iter()).into_parts();
                Arc::new(StringArray::try_new(offsets, text, nulls).map_err(worded)?)
            }
            _ => Arc::new(NullArray::new(self.column.len())),
        })
    }

    /// What `convert` makes of each row that is present.
    fn each<T: Clone>(&self, blank: T, convert: impl Fn(usize) -> Option<T>) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(self.column.len());
        for row in 0..self.column.len() {
            let is_absent = self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
            values.push(if is_absent { blank.clone() } else { convert(row).ok_or_else(|| self.misfit(row))? });
        }
        Ok(values)
    }

    fn numbers<T: ArrowPrimitiveType>(
        &self,
        convert: impl Fn(usize) -> Option<T::Native>,
    ) -> Result<PrimitiveArray<T>> {
        Ok(PrimitiveArray::new(self.each(T::Native::default(), convert)?.into(), self.nulls.clone()))
    }

    fn whole<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(&self) -> Result<ArrayRef> {
        let values = self.column.as_ints();
        Ok(Arc::new(self.numbers::<T>(|row| values[row].try_into().ok())?))
    }

    fn decimals(&self, numbers: &Decimals, Digits { precision, scale, .. }: Digits) -> Result<ArrayRef> {
        let limit = 10u128.pow(precision.into());
        let fitted = |row| unscaled(numbers.get(row), scale).filter(|n| n.unsigned_abs() < limit);
        let array = self.numbers::<Decimal128Type>(fitted)?;
        Ok(Arc::new(array.with_precision_and_scale(precision as u8, scale as i8).map_err(worded)?))
    }

    fn times(&self, unit: TimeUnit, has_zone: bool) -> Result<ArrayRef> {
        let (zone, micros) = (has_zone.then_some("UTC"), self.column.as_ints());
        Ok(match unit {
            TimeUnit::Millis => {
                let times = self.numbers::<TimestampMillisecondType>(|row| exactly(micros[row], 1000))?;
                Arc::new(times.with_timezone_opt(zone))
            }
            TimeUnit::Micros => {
                Arc::new(self.numbers::<TimestampMicrosecondType>(|row| Some(micros[row]))?.with_timezone_opt(zone))
            }
            TimeUnit::Nanos => {
                let nanos = |row| unscaled(self.column.value(row).decimal(), NANO_SCALE)?.try_into().ok();
                Arc::new(self.numbers::<TimestampNanosecondType>(nanos)?.with_timezone_opt(zone))
            }
        })
    }

    /// What was read as text, in the form that it had before.
    fn of_texts<'t>(&self, text: &dyn Fn(usize) -> &'t str, stored: Stored) -> Result<ArrayRef> {
        let clock = |row: usize, unit: i64| exactly(parse_clock(text(row))?, unit);
        let fixed = |len: usize, parse: fn(&str) -> Option<Vec<u8>>| -> Result<ArrayRef> {
            let all = self.each(vec![0; len], |row| parse(text(row)).filter(|bytes| bytes.len() == len))?.concat();
            Ok(Arc::new(FixedSizeBinaryArray::try_new(len as i32, all.into(), self.nulls.clone()).map_err(worded)?))
        };
        Ok(match stored {
            Stored::TimeOfDay { unit: TimeUnit::Millis, .. } => {
                Arc::new(self.numbers::<Time32MillisecondType>(|row| clock(row, 1_000_000)?.try_into().ok())?)
            }
            Stored::TimeOfDay { unit: TimeUnit::Micros, .. } => {
                Arc::new(self.numbers::<Time64MicrosecondType>(|row| clock(row, 1000))?)
            }
            Stored::TimeOfDay { .. } => Arc::new(self.numbers::<Time64NanosecondType>(|row| clock(row, 1))?),
            Stored::LongDecimal { precision, scale } => {
                let array = self.numbers::<Decimal256Type>(|row| long_decimal(text(row), precision, scale))?;
                Arc::new(array.with_precision_and_scale(precision, scale as i8).map_err(worded)?)
            }
            Stored::Uuid => fixed(16, parse_uuid)?,
            Stored::Binary(Some(len)) => fixed(len as usize, parse_hex)?,
            _ => {
                let all = self.each(Vec::new(), |row| parse_hex(text(row)))?;
                let (offsets, bytes, _) = BinaryArray::from_iter_values(all).into_parts();
                Arc::new(BinaryArray::try_new(offsets, bytes, self.nulls.clone()).map_err(worded)?)
            }
        })
    }

    #[cold]
    fn misfit(&self, row: usize) -> String {
        let shown = to_cell(&self.column.value(row), self.ty);
        match self.ty {
            Type::Decimal(Digits { precision, scale, .. }) => format!(
                "{shown} does not fit DECIMAL({precision}, {scale}); choose its places with round, or save it as text"
            ),
            time if *time.plain() == Type::NanoTimestamp => {
                format!(
                    "{shown} lies outside the years 1677 to 2262, all that Parquet has with nanoseconds; save it as text"
                )
            }
            other => {
                let shown = if other.is_text() { quoted(&shown) } else { shown };
                format!("{shown} does not fit the type that the field was read with")
            }
        }
    }
}

/// So many `unit`s, if nothing is left over.
fn exactly(count: i64, unit: i64) -> Option<i64> {
    (count % unit == 0).then_some(count / unit)
}

/// Its digits with just so many places, if that loses none.
#[inline]
fn unscaled(number: Decimal, scale: u16) -> Option<i128> {
    let number = if number.scale() == scale { number } else { number.at_scale(scale) };
    (number.scale() == scale).then_some(number.unscaled())
}

fn long_decimal(text: &str, precision: u8, scale: u8) -> Option<i256> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits = format!("{whole}{fraction}");
    let fits =
        fraction.len() == usize::from(scale) && digits.trim_start_matches(['-', '0']).len() <= usize::from(precision);
    fits.then(|| digits.parse().ok())?
}
