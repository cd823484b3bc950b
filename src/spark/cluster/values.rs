//! Values as JSON, to and from `Wire.scala`. Both ends know the type, so only the parts are sent.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value as Json, json};

use crate::data::{Decimal, NANO_SCALE, StorageLevel, Type, Value};
use crate::driver::is_handle;

const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// A time comes as its seconds and their nanoseconds.
fn nanos_since_1970(time: &Json) -> i128 {
    let [seconds, nanos] = [0, 1].map(|at| i128::from(time[at].as_i64().unwrap_or(0)));
    seconds * NANOS_PER_SECOND + nanos
}

fn time(nanos: i128) -> Json {
    json!([nanos.div_euclid(NANOS_PER_SECOND) as i64, nanos.rem_euclid(NANOS_PER_SECOND) as i64])
}

/// From Spark's text for it.
pub fn storage_level(text: &str) -> StorageLevel {
    StorageLevel::all().find(|level| level.to_string() == text).unwrap_or(StorageLevel::NONE)
}

/// Fractions come as text, which keeps every digit. An Option is null or its value, unless that is an Option too.
pub fn decode(json: &Json, ty: &Type) -> Value {
    let items = || json.as_array().into_iter().flatten();
    let text = json.as_str().unwrap_or("");
    match ty.required() {
        _ if ty.is_optional() && json.is_null() => Value::None,
        _ if let Some(inner) = json.get("some") => decode(inner, ty.element()).into_some(),
        Type::Unit | Type::Setup(_) => Value::Unit,
        Type::Broadcast(held) => decode(json, held),
        Type::Bool => (json == true).into(),
        Type::Float | Type::Double => text.parse().unwrap_or(f64::NAN).into(),
        Type::Decimal(_) => Decimal::parse(text).unwrap_or_default().into(),
        Type::Timestamp => (nanos_since_1970(json).div_euclid(1000) as i64).into(),
        Type::NanoTimestamp => Decimal::new(nanos_since_1970(json), NANO_SCALE).unwrap_or_default().into(),
        Type::Str | Type::Char => text.into(),
        Type::StorageLevel => storage_level(text).name().into(),
        Type::Set(item) => Value::set(items().map(|one| decode(one, item))),
        handle if is_handle(handle) => Value::pair(json[0].as_i64().unwrap_or(0), json[1].as_str().unwrap_or("")),
        Type::Tuple(types) | Type::Record(_, types) => {
            Value::tuple(items().zip(types.iter()).map(|(field, ty)| decode(field, ty)))
        }
        Type::List(item) => Value::list(items().map(|one| decode(one, item))),
        Type::Map(key, value) => {
            Value::map(decode(json, &Type::pair((**key).clone(), (**value).clone()).list()).items())
        }
        Type::Rdd(_) => Value::Rdd(json.as_u64().unwrap_or(0) as usize),
        _ => json.as_i64().unwrap_or(0).into(),
    }
}

/// A Double goes as its bits, and an Option as a list of at most one item.
pub fn encode(value: &Value, ty: &Type) -> Json {
    match (value, ty.plain()) {
        (Value::None, Type::Cell(_) | Type::Option(_)) => json!([]),
        (_, Type::Cell(held) | Type::Option(held)) => json!([encode(&value.clone().into_held(), held)]),
        (_, Type::Broadcast(held)) => {
            let (json, mut key) = (encode(value, held), DefaultHasher::new());
            (json.to_string(), format!("{held:?}")).hash(&mut key);
            Json::Array(vec![(key.finish() as i64).into(), json])
        }
        (_, handle) if is_handle(handle) => value.field(0).int().into(),
        (_, Type::Float | Type::Double) => (value.double().to_bits() as i64).into(),
        (_, Type::Decimal(_)) => value.decimal().to_string().into(),
        (_, Type::Timestamp) => time(i128::from(value.int()) * 1000),
        (_, Type::NanoTimestamp) => time(value.decimal().at_scale(NANO_SCALE).unscaled()),
        (Value::Int(n), _) => (*n).into(),
        (Value::Bool(flag), _) => (*flag).into(),
        (Value::Str(text), _) => text.as_str().into(),
        (Value::Rdd(id), _) => (*id).into(),
        (Value::Range(range), _) if range.len > 0 => {
            json!({"first": range.start, "last": range.at(range.len - 1), "step": range.step})
        }
        (Value::Map(map), Type::Map(key, item)) => {
            map.iter().map(|entry| Json::Array(vec![encode(entry.0, key), encode(entry.1, item)])).collect()
        }
        (Value::Map(set), _) => set.keys().map(|item| encode(item, ty.element())).collect(),
        (Value::Tuple(fields), _) => fields.iter().zip(ty.fields()).map(|(field, ty)| encode(field, ty)).collect(),
        _ => value.items().iter().map(|item| encode(item, ty.element())).collect(),
    }
}

/// What stays in the driver, and is only a number here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    Rdd(usize),
    Handle(i64),
}

pub fn holds_things(ty: &Type) -> bool {
    ty.contains(&|part| matches!(part, Type::Rdd(_)) || is_handle(part))
}

/// `value`, with what `change` gives for each thing in it, which comes with its value and type.
pub fn with_things(value: &Value, ty: &Type, change: &mut dyn FnMut(Thing, &Value, &Type) -> Value) -> Value {
    match (value, ty.required()) {
        _ if !holds_things(ty) => value.clone(),
        (_, Type::Broadcast(held)) => with_things(value, held, change),
        (Value::Rdd(id), rdd) => change(Thing::Rdd(*id), value, rdd),
        (Value::Tuple(_), handle) if is_handle(handle) => change(Thing::Handle(value.field(0).int()), value, handle),
        (Value::Tuple(fields), row) => {
            Value::tuple(fields.iter().zip(row.fields()).map(|(field, ty)| with_things(field, ty, change)))
        }
        (Value::List(items), list) => Value::list(items.iter().map(|item| with_things(item, list.element(), change))),
        (Value::Map(map), Type::Map(key, item)) => {
            let entry = |(k, v)| Value::pair(with_things(k, key, change), with_things(v, item, change));
            Value::map(&map.iter().map(entry).collect::<Vec<_>>())
        }
        (Value::Map(set), Type::Set(item)) => Value::set(set.keys().map(|key| with_things(key, item, change))),
        _ => value.clone(),
    }
}

/// In order, each with its value.
pub fn things_in(value: &Value, ty: &Type) -> Vec<(Thing, Value)> {
    let mut things = Vec::new();
    with_things(value, ty, &mut |thing, value, _| {
        things.push((thing, value.clone()));
        value.clone()
    });
    things
}
