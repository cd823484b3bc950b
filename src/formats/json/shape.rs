//! The type that a sample of JSON values has in common, and reading values as that type.

use indexmap::IndexMap;

use crate::data::{Decimal, Digits, MAX_DIGITS, Need, Type, Value, json, time};
use crate::formats::fractions::FixedPlaces;
use crate::formats::scalar;

/// Past either of these an object is more likely a dictionary than a record, and is kept as text.
const MAX_DEPTH: usize = 20;
const MAX_NESTED_FIELDS: usize = 500;

pub type Fields = IndexMap<String, Shape, foldhash::fast::RandomState>;

pub enum Shape {
    /// Only nulls so far. It is taken for text, so a number or a truth value further on does not fit.
    Unseen,
    Scalar(Type),
    /// A Timestamp that the user named, which any form of ISO's fits.
    AnyTime(Type),
    /// Fractions with a fixed number of places. [`Shape::settle`] leaves only those that are Doubles.
    Fixed(FixedPlaces),
    /// Whole numbers, until [`Shape::settle`] gives them a type.
    Whole {
        has_short: bool,
        has_huge: bool,
        /// One is too long even for a Decimal.
        has_endless: bool,
    },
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

/// A value that does not fit: the field names from the inside out.
pub struct Misfit {
    pub path: Vec<String>,
    pub found: String,
    pub wanted: Wanted,
}

/// What the sample had in a misfit's place.
pub enum Wanted {
    Type(Type),
    /// Doubles with these places.
    Fixed(FixedPlaces),
    Null,
    NoField,
}

impl Shape {
    /// `text` is one valid value.
    pub fn widen(&mut self, text: &str, depth: usize) {
        match (text.as_bytes()[0], &mut *self) {
            (b'n', _) | (_, Shape::Mixed) => {}
            (b'{' | b'[', Shape::Unseen) if depth < MAX_DEPTH => {
                *self = if text.starts_with('{') {
                    Shape::Object(Fields::default())
                } else {
                    Shape::Array(Box::new(Shape::Unseen), false)
                };
                self.widen(text, depth);
            }
            (b'{', Shape::Object(fields)) => {
                for (name, value) in json::entries(text).unwrap_or_default() {
                    let field = fields.entry(name.into_owned()).or_insert(Shape::Unseen);
                    field.widen(if is_missing(value) { "null" } else { value }, depth + 1);
                }
                if depth > 0 && fields.len() > MAX_NESTED_FIELDS {
                    *self = Shape::Mixed;
                }
            }
            (b'[', Shape::Array(item, has_nulls)) => {
                for value in json::items(text).unwrap_or_default() {
                    *has_nulls |= value == "null";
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
            None if text.starts_with(['{', '[']) => Shape::Mixed,
            None if text.starts_with(['t', 'f']) => Shape::Scalar(Type::Bool),
            None if text.contains(['.', 'e', 'E', 'N', 'I']) => {
                FixedPlaces::of(text).map_or(Shape::Scalar(Type::Double), Shape::Fixed)
            }
            None => Shape::Whole {
                has_short: text.len() <= scalar::EXACT_DIGITS,
                has_huge: text.parse::<i64>().is_err(),
                has_endless: Decimal::parse(text).is_none(),
            },
        }
    }

    fn join(self, other: Shape) -> Shape {
        use Shape::{Fixed, NotFinite, Scalar, Whole};
        let is_number = |shape: &Shape| matches!(shape, NotFinite | Whole { .. } | Fixed(_) | Scalar(Type::Double));
        let is_string = |shape: &Shape| match shape {
            Scalar(ty) => matches!(ty, Type::Str | Type::Date) || ty.time_kind().is_some(),
            other => matches!(other, NotFinite),
        };
        match (self, other) {
            (Shape::Unseen, other) => other,
            (Scalar(a), Scalar(b)) if let Some(both) = a.join(&b) => Scalar(both),
            (NotFinite, NotFinite) => NotFinite,
            (Fixed(a), Fixed(b)) if let Some(both) = a.and(b) => Fixed(both),
            (
                Whole { has_short, has_huge, has_endless },
                Whole { has_short: short, has_huge: huge, has_endless: endless },
            ) => {
                Whole { has_short: has_short || short, has_huge: has_huge || huge, has_endless: has_endless || endless }
            }
            (a, b) if is_number(&a) && is_number(&b) => Scalar(Type::Double),
            (Scalar(Type::Date), Scalar(time)) | (Scalar(time), Scalar(Type::Date)) if time.time_kind().is_some() => {
                Scalar(time)
            }
            (a, b) if is_string(&a) && is_string(&b) => Scalar(Type::Str),
            _ => Shape::Mixed,
        }
    }

    /// Ends the sampling. If it `is_all` of the input, what had no value has none.
    pub fn settle(&mut self, is_all: bool) {
        match self {
            Shape::Unseen if is_all => *self = Shape::Mixed,
            Shape::Whole { has_huge: false, .. } => *self = Shape::Scalar(Type::Int),
            Shape::Whole { has_short: true, has_endless: false, .. } => {
                *self = Shape::Scalar(Type::Decimal(Digits::fixed(MAX_DIGITS, 0)));
            }
            // Numbers that are all long are ids.
            Shape::Whole { .. } => *self = Shape::Mixed,
            Shape::Fixed(places) if places.ty() != Type::Double => *self = Shape::Scalar(places.ty()),
            Shape::Array(item, _) => item.settle(is_all),
            Shape::Object(fields) => fields.values_mut().for_each(|field| field.settle(is_all)),
            _ => {}
        }
    }

    /// Whether some field, or the items of some array, have had no value.
    pub fn has_unseen_part(&self) -> bool {
        match self {
            Shape::Array(item, _) => item.has_unseen_part(),
            Shape::Object(fields) => fields.values().any(Shape::has_unseen_part),
            other => matches!(other, Shape::Unseen),
        }
    }

    /// Gives a top-level field the user's type. As a String, it takes any value.
    pub fn declare(&mut self, name: &str, ty: &Type) {
        if let Shape::Object(fields) = self {
            let seen = fields.get(name).map_or(Type::Nothing, Shape::ty);
            fields.insert(name.into(), Shape::declared(ty, &seen));
        }
    }

    /// What was `seen` in the sample says whether times have a zone, or nanoseconds.
    fn declared(ty: &Type, seen: &Type) -> Shape {
        match ty {
            Type::Str => Shape::Mixed,
            Type::Timestamp | Type::NanoTimestamp => Shape::AnyTime(scalar::named_time(ty, seen.present())),
            Type::List(item) => Shape::Array(Box::new(Shape::declared(item, seen.present().element())), false),
            Type::Map(_, value) => {
                Shape::Map(Box::new(Shape::declared(value, seen.fields().first().unwrap_or(&Type::Nothing))))
            }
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
            Shape::Scalar(ty) | Shape::AnyTime(ty) => ty.clone(),
            Shape::Fixed(_) => Type::Double,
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
        let (Shape::Object(fields), Some(entries)) = (self, json::entries(text)) else {
            return Err(self.misfit(text));
        };
        let mut values = vec![Value::None; fields.len()];
        for (position, (name, value)) in entries.into_iter().enumerate() {
            // Objects mostly list their fields in one order.
            let expected =
                fields.get_index(position).filter(|(known, _)| **known == name).map(|(_, shape)| (position, shape));
            let read = match expected.or_else(|| fields.get_full(&*name).map(|(at, _, shape)| (at, shape))) {
                Some((at, _)) if !need.reads(at) => Ok(()),
                Some((_, shape)) if is_missing(value) && shape.ty() != Type::Str => Ok(()),
                Some((at, shape)) => shape.read(value, need.of_field(at)).map(|read| values[at] = read),
                None if value == "null" => Ok(()),
                None => Err(Misfit { path: Vec::new(), found: value.into(), wanted: Wanted::NoField }),
            };
            read.map_err(|mut misfit| {
                misfit.path.push(name.into_owned());
                misfit
            })?;
        }
        Ok(Value::tuple(values))
    }

    pub fn read(&self, text: &str, need: &Need) -> Result<Value, Misfit> {
        let string = || json::string(text);
        let value = match self {
            _ if text == "null" => Some(Value::None),
            Shape::Object(fields) if fields.is_empty() => Some(text.into()),
            Shape::Object(_) => Some(self.read_object(text, need)?),
            Shape::Map(shape) => {
                let entries = json::entries(text).ok_or_else(|| self.misfit(text))?;
                let given = entries.into_iter().filter(|(_, value)| *value != "null");
                let pairs = given.map(|(name, value)| Ok(Value::pair(&*name, shape.read(value, &Need::All)?)));
                Some(Value::map(&pairs.collect::<Result<Vec<_>, Misfit>>()?))
            }
            Shape::Unseen if !text.starts_with(['"', '{', '[']) => None,
            Shape::Unseen | Shape::Whole { .. } | Shape::Mixed => Some(string().as_deref().unwrap_or(text).into()),
            Shape::Array(item, has_nulls) => match json::items(text) {
                Some(items) if *has_nulls || !items.contains(&"null") => Some(Value::list(
                    items.into_iter().map(|value| item.read(value, need)).collect::<Result<Vec<_>, _>>()?,
                )),
                _ => None,
            },
            Shape::Scalar(Type::Int | Type::Long) => text.trim_matches('"').parse::<i64>().ok().map(Value::Int),
            Shape::Scalar(Type::Double) => double(text).map(Value::Double),
            Shape::Fixed(places) => double(text).filter(|_| !places.is_too_long(text)).map(Value::Double),
            Shape::Scalar(Type::Float) => double(text).and_then(scalar::float).map(Value::Double),
            Shape::Scalar(Type::Decimal(digits)) => Decimal::parse(text.trim_matches('"'))
                .and_then(|number| scalar::fitted(number, *digits))
                .map(Value::Decimal),
            Shape::Scalar(Type::Bool) => scalar::boolean(text).map(Value::Bool),
            Shape::Scalar(Type::Date) => string().and_then(|text| time::parse_iso_date(&text)).map(Value::Int),
            Shape::Scalar(ty) if ty.time_kind().is_some() => {
                string().and_then(|text| time::exact_value(scalar::timestamp(&text)?, &text, ty))
            }
            Shape::AnyTime(ty) => {
                string().and_then(|text| time::exact_value(time::parse_iso_timestamp(&text)?, &text, ty))
            }
            Shape::Scalar(_) | Shape::NotFinite => string().map(|text| text.into_owned().into()),
        };
        value.ok_or_else(|| self.misfit(text))
    }

    fn misfit(&self, text: &str) -> Misfit {
        let wanted = match self {
            Shape::Unseen => Wanted::Null,
            Shape::Fixed(places) if places.is_too_long(text) => Wanted::Fixed(*places),
            _ => Wanted::Type(self.ty()),
        };
        Misfit { path: Vec::new(), found: text.into(), wanted }
    }
}

/// Any number, or a string that holds one.
#[inline]
pub fn double(text: &str) -> Option<f64> {
    scalar::double(text.trim_matches('"'), b'.').or_else(|| text.parse().ok())
}

/// Whether it is a string such as `"NA"`, which R writes for a number that is missing.
fn is_missing(text: &str) -> bool {
    text.len() <= 6 && json::string(text).is_some_and(|string| scalar::is_missing(&string))
}
