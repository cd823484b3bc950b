//! JSON text as a record.

use crate::data::{Decimal, Type, Value, json, time};
use crate::library::table::{plain, recipe};
use crate::library::{INTERNAL, Recipe, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("String.parseJson(types: Row): Row?", recipe(Recipe::ParseJson))
        .doc(
            "The fields that `types` names. It is None if the text is no JSON object, or a field has another type.",
            r#""{\"id\": 7}".parseJson(types = (id = "Int", tags = "List[String]"))"#,
            "(id = 7, tags = None)",
        )
        .usage(r#"parseJson(types = (id = "Int", tags = "List[String]"))"#);
    t.section = INTERNAL;
    // The checker gives the call its type.
    t.add("String.parse json: Row?", plain(|a, call| Ok(parse(a[0].str(), call.result().required()).into())))
        .tag(Tag::ParsesJson);
}

fn parse(text: &str, ty: &Type) -> Option<Value> {
    read(json::value(text)?, ty)
}

/// `text` is one valid value.
fn read(text: &str, ty: &Type) -> Option<Value> {
    Some(match ty {
        Type::Cell(_) if text == "null" => Value::None,
        Type::Cell(held) => read(text, held)?,
        Type::Float => f64::from(text.parse::<f32>().ok()?).into(),
        Type::Decimal(digits) => {
            Decimal::parse(text).filter(|number| digits.hold(*number))?.at_scale(digits.scale).into()
        }
        Type::Int | Type::Long => text.parse::<i64>().ok()?.into(),
        Type::Double => text.parse::<f64>().ok()?.into(),
        Type::Bool => text.parse::<bool>().ok()?.into(),
        Type::Str => json::string(text)?.as_ref().into(),
        Type::Date => time::parse_iso_date(&json::string(text)?)?.into(),
        Type::Timestamp => time::parse_iso_timestamp(&json::string(text)?)?.into(),
        Type::List(item) => {
            Value::list(json::items(text)?.into_iter().map(|text| read(text, item)).collect::<Option<Vec<_>>>()?)
        }
        Type::Map(_, value) => {
            let entries = json::entries(text)?.into_iter().filter(|(_, text)| *text != "null");
            let pairs = entries.map(|(name, text)| Some(Value::pair(&*name, read(text, value)?)));
            Value::map(&pairs.collect::<Option<Vec<_>>>()?)
        }
        Type::Record(names, types) => {
            let entries: foldhash::HashMap<_, _> = json::entries(text)?.into_iter().collect();
            let field = |(name, ty): (&String, &Type)| read(entries.get(name.as_str()).unwrap_or(&"null"), ty);
            Value::tuple(names.iter().zip(types.iter()).map(field).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}
