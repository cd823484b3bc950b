//! Moving values to a type that they fit: to a wider number, `T` to `T?` and back, `List()` to any list.

use std::sync::Arc;

use super::{Column, Decimal, Decimals, Map, Rounding, Type, Value, all_present};

/// A time with nanoseconds is held as microseconds with so many decimals.
pub const NANO_SCALE: u16 = 3;

/// The scale that values of this type are brought to, if they are.
fn fixed_scale(ty: &Type) -> Option<u16> {
    match ty {
        Type::Decimal(digits) if digits.is_fixed => Some(digits.scale),
        Type::NanoTimestamp => Some(NANO_SCALE),
        _ => None,
    }
}

fn whole_micros(time: Decimal) -> i64 {
    time.to_int(Rounding::Floor).unwrap_or(0)
}

impl Value {
    /// This value as a `to`, or nothing if that needs a value where there is None.
    pub fn convert(&self, to: &Type) -> Option<Value> {
        Some(match (self, to.plain()) {
            (Value::None, Type::Option(_)) | (Value::None | Value::SomeNone(_), Type::Cell(_)) => Value::None,
            (_, Type::Option(held)) => self.clone().into_held().convert(held)?.into_some(),
            (_, Type::Cell(held)) => self.convert(held)?,
            (Value::None | Value::SomeNone(_), _) => return None,
            (Value::Int(n), Type::Float) => Value::Double(f64::from(*n as f32)),
            (Value::Int(_) | Value::Decimal(_), Type::Double) => Value::Double(self.double()),
            (Value::Int(_) | Value::Decimal(_), exact @ (Type::Decimal(_) | Type::NanoTimestamp)) => {
                fixed_scale(exact).map_or(self.decimal(), |scale| self.decimal().at_scale(scale)).into()
            }
            (Value::Decimal(time), Type::Timestamp) => Value::Int(whole_micros(*time)),
            (Value::Tuple(fields), Type::Tuple(types) | Type::Record(_, types)) => Value::Tuple(
                fields.iter().zip(types.iter()).map(|(field, ty)| field.convert(ty)).collect::<Option<_>>()?,
            ),
            (Value::List(items), Type::List(ty)) => {
                Value::list(items.iter().map(|item| item.convert(ty)).collect::<Option<Vec<_>>>()?)
            }
            (Value::Map(map), Type::Map(key, value)) => {
                let entries = map.iter().map(|(k, v)| Some((k.convert(key)?, v.convert(value)?)));
                Value::Map(Arc::new(entries.collect::<Option<Map>>()?))
            }
            (Value::Map(set), Type::Set(ty)) => {
                Value::set(set.keys().map(|item| item.convert(ty)).collect::<Option<Vec<_>>>()?)
            }
            _ => self.clone(),
        })
    }
}

impl Column {
    /// This column as one of `to`, or nothing if that needs a value where there is None.
    pub fn convert(&self, to: &Type) -> Option<Column> {
        self.convert_whole(to).or_else(|| {
            // The None may lie under an absent row, or among items that no list refers to.
            let values: Vec<Value> = self.values().map(|value| value.convert(to)).collect::<Option<_>>()?;
            Some(Column::from_values(to, &values))
        })
    }

    fn convert_whole(&self, to: &Type) -> Option<Column> {
        Some(match (self, to.plain()) {
            (Column::Option(present, inner), Type::Option(ty)) => {
                Column::Option(present.clone(), Box::new(inner.convert_whole(ty)?))
            }
            (Column::Option(present, inner), Type::Cell(ty)) => {
                let is_nested = matches!(**inner, Column::Option(..));
                Column::optional(present.clone(), inner.convert_whole(if is_nested { to } else { ty })?)
            }
            (Column::Option(present, inner), _) if all_present(present) => inner.convert_whole(to)?,
            (Column::Option(..), _) => return None,
            (_, Type::Cell(ty) | Type::Option(ty)) => Column::all_some(self.convert_whole(ty)?),
            (Column::Struct(len, fields), _) if fields.is_empty() => {
                Column::from_values(to, std::iter::repeat_n(&Value::Unit, *len))
            }
            (Column::Struct(len, fields), Type::Tuple(types) | Type::Record(_, types)) => {
                let fields = fields.iter().zip(types.iter()).map(|(field, ty)| field.convert_whole(ty));
                Column::Struct(*len, fields.collect::<Option<_>>()?)
            }
            (Column::Int(values), Type::Double) => Column::doubles(values.iter().map(|n| *n as f64)),
            (Column::Int(values), Type::Float) => Column::doubles(values.iter().map(|n| f64::from(*n as f32))),
            (Column::Int(values), Type::Decimal(_) | Type::NanoTimestamp) => {
                Column::Decimal(Decimals::Narrow { unscaled: values.clone(), scale: 0 }).convert_whole(to)?
            }
            (Column::Decimal(numbers), Type::Double) => Column::Double(Arc::new(numbers.to_doubles())),
            (Column::Decimal(times), Type::Timestamp) => Column::ints(times.iter().map(whole_micros)),
            (Column::Decimal(numbers), exact) if let Some(scale) = fixed_scale(exact) => {
                Column::Decimal(numbers.at_scale(scale))
            }
            (Column::List(extents, items), Type::List(ty)) => {
                Column::List(extents.clone(), Box::new(items.convert_whole(ty)?))
            }
            (Column::Boxed(_), Type::Map(..) | Type::Set(_)) => return None,
            _ => self.clone(),
        })
    }
}
