//! Values as they are saved in JSON, whether as a line of a JSON file or as a cell of a CSV file.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use crate::data::as_json::Json;
use crate::data::{Type, Value, text};

pub const NONE_AS_KEY: &str = "a Map has the key None, which cannot be saved; filter such rows out, or use getOrElse";

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A tuple is an object of `_1`, `_2`…, as an array of mixed types would not read back.
    Line,
    /// It reads back as text, so a tuple is an array.
    Cell,
}

/// A Map is an object, whose names are its keys as text. Nothing if a key is None, which has no such name.
pub fn saved_json(value: &Value, ty: &Type, place: Place) -> Option<String> {
    serde_json::to_string(&Saved { value, ty, place }).ok()
}

struct Saved<'a> {
    value: &'a Value,
    ty: &'a Type,
    place: Place,
}

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (part, whole) = (|value, ty| Saved { value, ty, place: self.place }, self.ty.required());
        match (self.value, whole) {
            (Value::Tuple(fields), Type::Tuple(types) | Type::Record(_, types)) => {
                let values = fields.iter().zip(types.iter()).map(|(field, ty)| part(field, ty));
                match whole {
                    Type::Tuple(_) if self.place == Place::Cell => out.collect_seq(values),
                    Type::Record(names, _) => out.collect_map(names.iter().zip(values)),
                    _ => out.collect_map(whole.field_names().into_iter().zip(values)),
                }
            }
            (Value::List(items), _) => out.collect_seq(items.iter().map(|item| part(item, whole.element()))),
            (Value::Map(set), Type::Set(item)) => out.collect_seq(set.keys().map(|member| part(member, item))),
            (Value::Map(map), Type::Map(key_type, value_type)) => {
                let mut object = out.serialize_map(Some(map.len()))?;
                for (key, value) in map.iter() {
                    let name = name_of(key, key_type).ok_or_else(|| S::Error::custom("a key is None"))?;
                    object.serialize_entry(&name, &part(value, value_type))?;
                }
                object.end()
            }
            (Value::Int(_) | Value::Decimal(_), time) if time.time_kind().is_some() => {
                out.serialize_str(&cell_text(self.value, self.ty))
            }
            _ => Json(self.value, self.ty).serialize(out),
        }
    }
}

fn name_of(key: &Value, ty: &Type) -> Option<String> {
    match key {
        Value::None | Value::SomeNone(_) | Value::Unit => None,
        Value::Tuple(_) | Value::List(_) | Value::Map(_) => saved_json(key, ty, Place::Cell),
        _ => Some(cell_text(key, ty)),
    }
}

/// A plain value as it is saved. A time that came with no zone gets none.
pub(super) fn cell_text(value: &Value, ty: &Type) -> String {
    let mut text = text::to_cell(value, ty);
    if ty.present().time_kind().is_some_and(|(_, has_zone)| !has_zone) {
        text.pop();
    }
    text
}
