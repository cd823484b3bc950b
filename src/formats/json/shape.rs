//! The type that a sample of JSON values has in common, and reading values as that type.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::data::{Need, Type, Value, time};
use crate::formats::scalar;

/// Past either of these an object is more likely a dictionary than a record, and is kept as text.
const MAX_DEPTH: usize = 20;
const MAX_NESTED_FIELDS: usize = 500;

pub type Fields = IndexMap<String, Shape, foldhash::fast::RandomState>;

pub enum Shape {
    /// Only nulls so far.
    Unseen,
    Scalar(Type),
    /// An Int that a Double would round.
    LongInt,
    /// `"NaN"` or `"Infinity"`, which are Doubles among numbers and strings among strings.
    NotFinite,
    /// The items, and whether any is null.
    Array(Box<Shape>, bool),
    Object(Fields),
    /// An object whose names are data. Only `types` makes one.
    Map(Box<Shape>),
    /// Values of several types: a string as itself, and any other as its JSON text.
    Mixed,
}

/// A value that does not fit: the field names from the inside out, and the type, if it has one.
pub struct Misfit {
    pub path: Vec<String>,
    pub found: String,
    pub wanted: Option<Type>,
}

impl Shape {
    pub fn widen(&mut self, raw: &RawValue, depth: usize) {
        let text = raw.get();
        match (text.as_bytes()[0], &mut *self) {
            (b'n', _) | (_, Shape::Mixed) => {}
            (b'{' | b'[', Shape::Unseen) if depth < MAX_DEPTH => {
                *self = if text.starts_with('{') {
                    Shape::Object(Fields::default())
                } else {
                    Shape::Array(Box::new(Shape::Unseen), false)
                };
                self.widen(raw, depth);
            }
            (b'{', Shape::Object(fields)) => {
                for (name, value) in serde_json::from_str::<Entries>(text).map_or(Vec::new(), |entries| entries.0) {
                    fields.entry(name.0.into_owned()).or_insert(Shape::Unseen).widen(value, depth + 1);
                }
                if depth > 0 && fields.len() > MAX_NESTED_FIELDS {
                    *self = Shape::Mixed;
                }
            }
            (b'[', Shape::Array(item, has_nulls)) => {
                for value in serde_json::from_str::<Vec<&RawValue>>(text).unwrap_or_default() {
                    *has_nulls |= value.get() == "null";
                    item.widen(value, depth + 1);
                }
            }
            _ => *self = std::mem::replace(self, Shape::Mixed).join(Shape::of_scalar(text)),
        }
    }

    fn of_scalar(text: &str) -> Shape {
        match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some("NaN" | "Infinity" | "-Infinity") => Shape::NotFinite,
            Some(string) => Shape::Scalar(scalar::time_type(string)),
            None => match scalar::type_of(text, b'.') {
                Type::Int if scalar::double(text, b'.').is_none() => Shape::LongInt,
                Type::Str => Shape::Mixed,
                ty => Shape::Scalar(ty),
            },
        }
    }

    fn join(self, other: Shape) -> Shape {
        use Shape::{LongInt, NotFinite, Scalar};
        match (self, other) {
            (Shape::Unseen, other) => other,
            (Scalar(a), Scalar(b)) if a == b => Scalar(a),
            (NotFinite, NotFinite) => NotFinite,
            (LongInt | Scalar(Type::Int), LongInt | Scalar(Type::Int)) => LongInt,
            (NotFinite | Scalar(Type::Int | Type::Double), NotFinite | Scalar(Type::Int | Type::Double)) => {
                Scalar(Type::Double)
            }
            (Scalar(Type::Date | Type::Timestamp), Scalar(Type::Date | Type::Timestamp)) => Scalar(Type::Timestamp),
            (
                NotFinite | Scalar(Type::Str | Type::Date | Type::Timestamp),
                NotFinite | Scalar(Type::Str | Type::Date | Type::Timestamp),
            ) => Scalar(Type::Str),
            _ => Shape::Mixed,
        }
    }

    /// Gives a top-level field the user's type. As a String, it takes any value.
    pub fn declare(&mut self, name: &str, ty: &Type) {
        if let Shape::Object(fields) = self {
            fields.insert(name.into(), Shape::declared(ty));
        }
    }

    fn declared(ty: &Type) -> Shape {
        match ty {
            Type::Str => Shape::Unseen,
            Type::List(item) => Shape::Array(Box::new(Shape::declared(item)), false),
            Type::Map(_, value) => Shape::Map(Box::new(Shape::declared(value))),
            scalar => Shape::Scalar(scalar.clone()),
        }
    }

    /// How many values a row of this shape holds, if each list has one item.
    pub fn width(&self) -> usize {
        match self {
            Shape::Object(fields) => fields.values().map(Shape::width).sum::<usize>().max(1),
            Shape::Array(item, _) => item.width(),
            _ => 1,
        }
    }

    /// The shape of an object's field, or of an array's items.
    pub fn part(&self, index: usize) -> Option<&Shape> {
        match self {
            Shape::Object(fields) => fields.get_index(index).map(|(_, field)| field),
            Shape::Array(item, _) => Some(item),
            _ => None,
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Shape::Scalar(ty) => ty.clone(),
            Shape::LongInt => Type::Int,
            Shape::Map(value) => Type::Map(Type::Str.into(), value.ty().into()),
            Shape::Array(item, has_nulls) => if *has_nulls { item.ty().optional() } else { item.ty() }.list(),
            Shape::Object(fields) if !fields.is_empty() => {
                Type::record(fields.iter().map(|(name, shape)| (name, shape.ty().optional())))
            }
            _ => Type::Str,
        }
    }

    /// Reads an object's fields, passing over those that are not needed.
    pub fn read_object(&self, text: &str, need: &Need) -> Result<Value, Misfit> {
        let (Shape::Object(fields), Ok(Entries(entries))) = (self, serde_json::from_str(text)) else {
            return Err(self.misfit(text));
        };
        let mut values = vec![Value::None; fields.len()];
        for (position, (Key(name), value)) in entries.into_iter().enumerate() {
            // Objects mostly list their fields in one order.
            let expected =
                fields.get_index(position).filter(|(known, _)| **known == name).map(|(_, shape)| (position, shape));
            let read = match expected.or_else(|| fields.get_full(&*name).map(|(at, _, shape)| (at, shape))) {
                Some((at, _)) if !need.reads(at) => Ok(()),
                Some((at, shape)) => shape.read(value.get(), need.of_field(at)).map(|read| values[at] = read),
                None if value.get() == "null" => Ok(()),
                None => Err(Misfit { path: Vec::new(), found: String::new(), wanted: None }),
            };
            read.map_err(|mut misfit| {
                misfit.path.push(name.into_owned());
                misfit
            })?;
        }
        Ok(Value::tuple(values))
    }

    pub fn read(&self, text: &str, need: &Need) -> Result<Value, Misfit> {
        let string = || serde_json::from_str::<Key>(text).ok().map(|key| key.0);
        let value = match self {
            _ if text == "null" => Some(Value::None),
            Shape::Object(fields) if fields.is_empty() => Some(text.into()),
            Shape::Object(_) => Some(self.read_object(text, need)?),
            Shape::Map(shape) => {
                let Entries(entries) = serde_json::from_str(text).map_err(|_| self.misfit(text))?;
                let given = entries.into_iter().filter(|(_, value)| value.get() != "null");
                let pairs =
                    given.map(|(Key(name), value)| Ok(Value::pair(&*name, shape.read(value.get(), &Need::All)?)));
                Some(Value::map(&pairs.collect::<Result<Vec<_>, Misfit>>()?))
            }
            Shape::Unseen | Shape::Mixed => Some(string().as_deref().unwrap_or(text).into()),
            Shape::Array(item, has_nulls) => match serde_json::from_str::<Vec<&RawValue>>(text) {
                Ok(items) if *has_nulls || items.iter().all(|item| item.get() != "null") => Some(Value::list(
                    items.into_iter().map(|value| item.read(value.get(), need)).collect::<Result<Vec<_>, _>>()?,
                )),
                _ => None,
            },
            Shape::LongInt | Shape::Scalar(Type::Int) => text.trim_matches('"').parse::<i64>().ok().map(Value::Int),
            Shape::Scalar(Type::Double) => scalar::double(text.trim_matches('"'), b'.').map(Value::Double),
            Shape::Scalar(Type::Bool) => scalar::boolean(text).map(Value::Bool),
            Shape::Scalar(Type::Date) => string().and_then(|text| time::parse_iso_date(&text)).map(Value::Int),
            Shape::Scalar(Type::Timestamp) => {
                string().and_then(|text| time::parse_iso_timestamp(&text)).map(Value::Int)
            }
            Shape::Scalar(_) | Shape::NotFinite => string().map(|text| text.into_owned().into()),
        };
        value.ok_or_else(|| self.misfit(text))
    }

    fn misfit(&self, text: &str) -> Misfit {
        Misfit { path: Vec::new(), found: text.into(), wanted: Some(self.ty()) }
    }
}

/// A JSON string, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's fields in order, their values not yet parsed.
struct Entries<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Entries<'a>, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Entries<'a>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Entries<'a>, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
