//! Values as JSON. Tuples, lists and sets are arrays, records objects, None null, and a map an array of pairs.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::text::to_string;
use super::{Type, Value};

/// A value and its type, for serde. Written as text, a Decimal keeps all its digits.
pub struct Json<'a>(pub &'a Value, pub &'a Type);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Json(value, ty) = *self;
        match (value, ty.required()) {
            (_, Type::Broadcast(inner)) => Json(value, inner).serialize(out),
            (Value::Map(set), Type::Set(item)) => out.collect_seq(set.keys().map(|member| Json(member, item))),
            (Value::Str(name), Type::StorageLevel) => out.serialize_str(name),
            (Value::None | Value::SomeNone(_) | Value::Unit, _) => out.serialize_none(),
            (Value::Bool(flag), _) => out.serialize_bool(*flag),
            (Value::Int(n), Type::Int | Type::Long) => out.serialize_i64(*n),
            (Value::Double(x), Type::Float) if x.is_finite() => {
                out.serialize_f64((*x as f32).to_string().parse().unwrap_or(*x))
            }
            (Value::Double(x), _) if x.is_finite() => out.serialize_f64(*x),
            (Value::Decimal(number), Type::Decimal(_)) => {
                RawValue::from_string(number.to_string()).map_err(Error::custom)?.serialize(out)
            }
            (_, whole) if whole.hides_fields() => out.serialize_str(&to_string(value, whole)),
            (Value::Tuple(fields), Type::Record(names, types)) => {
                out.collect_map(names.iter().zip(fields.iter().zip(types.iter()).map(|(field, ty)| Json(field, ty))))
            }
            (Value::Tuple(fields), Type::Tuple(types)) => {
                out.collect_seq(fields.iter().zip(types.iter()).map(|(field, ty)| Json(field, ty)))
            }
            (Value::List(items), ty) => out.collect_seq(items.iter().map(|item| Json(item, ty.element()))),
            (Value::Map(map), Type::Map(key, item)) => {
                out.collect_seq(map.iter().map(|(k, v)| (Json(k, key), Json(v, item))))
            }
            (_, plain) => out.serialize_str(&to_string(value, plain)),
        }
    }
}

pub fn to_json_text(value: &Value, ty: &Type) -> String {
    serde_json::to_string(&Json(value, ty)).expect("every value has its JSON")
}

/// For a part of a report. A Decimal becomes the nearest Double.
pub fn to_json(value: &Value, ty: &Type) -> serde_json::Value {
    serde_json::to_value(Json(value, ty)).expect("every value has its JSON")
}
