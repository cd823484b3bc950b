//! JSON text as a record.

use serde_json::Value as Json;

use super::{Body, Code, INTERNAL, Table, plain};
use crate::data::{Type, Value, time};

pub fn add(t: &mut Table) {
    t.add("String.parseJson(types: Row): Row?", Code(Body::Recipe, None)).doc(
        "The fields that `types` names. It is None if the text is no JSON object, or a field has another type.",
        r#""{\"id\": 7}".parseJson(types = (id = "Int", tags = "List[String]"))"#,
        "(id = 7, tags = None)",
    );
    t.section = INTERNAL;
    // The checker gives the call its type.
    t.add("String.parse json: Row?", plain(|a, call| Ok(parse(a[0].str(), call.ty.required()).into())));
}

fn parse(text: &str, ty: &Type) -> Option<Value> {
    read(&serde_json::from_str(text).ok()?, ty)
}

fn read(json: &Json, ty: &Type) -> Option<Value> {
    Some(match (json, ty) {
        (Json::Null, Type::Option(_)) => Value::None,
        (_, Type::Option(held)) => read(json, held)?,
        (Json::Number(number), Type::Int) => number.as_i64()?.into(),
        (Json::Number(number), Type::Double) => number.as_f64()?.into(),
        (Json::Bool(flag), Type::Bool) => (*flag).into(),
        (Json::String(text), Type::Str) => text.as_str().into(),
        (Json::String(text), Type::Date) => time::parse_iso_date(text)?.into(),
        (Json::String(text), Type::Timestamp) => time::parse_iso_timestamp(text)?.into(),
        (Json::Array(items), Type::List(item)) => {
            Value::list(items.iter().map(|json| read(json, item)).collect::<Option<Vec<_>>>()?)
        }
        (Json::Object(entries), Type::Map(_, value)) => {
            let entries = entries.iter().filter(|(_, json)| !json.is_null());
            let pairs = entries.map(|(name, json)| Some(Value::pair(name.as_str(), read(json, value)?)));
            Value::map(&pairs.collect::<Option<Vec<_>>>()?)
        }
        (Json::Object(entries), Type::Record(names, types)) => {
            let field = |(name, ty): (&String, &Type)| read(entries.get(name).unwrap_or(&Json::Null), ty);
            Value::tuple(names.iter().zip(types.iter()).map(field).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}
