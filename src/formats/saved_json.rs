//! Values as they are saved in JSON, whether as a line of a JSON file or as a cell of a CSV file.

use serde_json::Value as Json;

use crate::data::{Type, Value, text};

#[cfg(feature = "native")]
pub const NONE_AS_KEY: &str = "a Map has the key None, which cannot be saved; filter such rows out, or use getOrElse";

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A tuple is an object of `_1`, `_2`…, as an array of mixed types would not read back.
    #[cfg(feature = "native")]
    Line,
    /// It reads back as text, so a tuple is an array.
    Cell,
}

/// A Map is an object, whose names are its keys as text. Nothing if a key is None, which has no such name.
pub fn saved_json(value: &Value, ty: &Type, place: Place) -> Option<Json> {
    let ty = ty.required();
    match (value, ty) {
        (Value::Tuple(fields), Type::Tuple(types) | Type::Record(_, types)) => {
            let values = fields.iter().zip(types.iter()).map(|(field, ty)| saved_json(field, ty, place));
            if place == Place::Cell && matches!(ty, Type::Tuple(_)) {
                return values.collect();
            }
            ty.field_names().into_iter().zip(values).map(|(name, value)| Some((name, value?))).collect()
        }
        (Value::List(items), _) => items.iter().map(|item| saved_json(item, ty.element(), place)).collect(),
        (Value::Map(set), Type::Set(item)) => set.keys().map(|member| saved_json(member, item, place)).collect(),
        (Value::Map(map), Type::Map(key_type, value_type)) => map
            .iter()
            .map(|(key, value)| Some((name_of(key, key_type)?, saved_json(value, value_type, place)?)))
            .collect(),
        _ => Some(text::to_json(value, ty)),
    }
}

fn name_of(key: &Value, ty: &Type) -> Option<String> {
    match saved_json(key, ty, Place::Cell)? {
        Json::Null => None,
        Json::String(name) => Some(name),
        Json::Number(_) => Some(text::to_string(key, ty.required())),
        other => Some(other.to_string()),
    }
}
