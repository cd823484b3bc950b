//! JSON text as a record.

use crate::data::{Decimal, NANO_TIMESTAMP, Type, Value, json, time};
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
    t.add("String.parse json: Row?", plain(|a, call| parse(a[0].str(), call.result().required()))).tag(Tag::ParsesJson);
}

fn parse(text: &str, ty: &Type) -> Result<Value, String> {
    let mut too_exact = None;
    let value = json::value(text).and_then(|text| read(text, ty, &mut too_exact));
    match too_exact {
        Some(time) => {
            Err(format!("{time} has more digits than a Timestamp holds; name it in types as \"{NANO_TIMESTAMP}\""))
        }
        None => Ok(value.into()),
    }
}

/// `text` is one valid value. A time whose nanoseconds would be lost is put in `too_exact`.
fn read(text: &str, ty: &Type, too_exact: &mut Option<String>) -> Option<Value> {
    Some(match ty {
        Type::Cell(_) if text == "null" => Value::None,
        Type::Cell(held) => read(text, held, too_exact)?,
        Type::Float => f64::from(text.parse::<f32>().ok()?).into(),
        Type::Decimal(digits) => {
            Decimal::parse(text).filter(|number| digits.hold(*number))?.at_scale(digits.scale).into()
        }
        Type::Int | Type::Long => text.parse::<i64>().ok()?.into(),
        Type::Double => text.parse::<f64>().ok()?.into(),
        Type::Bool => text.parse::<bool>().ok()?.into(),
        Type::Str => json::string(text)?.as_ref().into(),
        Type::Date => time::parse_iso_date(&json::string(text)?)?.into(),
        Type::Timestamp | Type::NanoTimestamp => {
            let written = json::string(text)?;
            let exact = time::exact_value(time::parse_iso_timestamp(&written)?, &written, ty);
            *too_exact = exact.is_none().then(|| written.to_string());
            exact?
        }
        Type::List(item) => Value::list(
            json::items(text)?.into_iter().map(|text| read(text, item, too_exact)).collect::<Option<Vec<_>>>()?,
        ),
        Type::Map(_, value) => {
            let entries = json::entries(text)?.into_iter().filter(|(_, text)| *text != "null");
            let pairs = entries.map(|(name, text)| Some(Value::pair(&*name, read(text, value, too_exact)?)));
            Value::map(&pairs.collect::<Option<Vec<_>>>()?)
        }
        Type::Record(names, types) => {
            let entries: foldhash::HashMap<_, _> = json::entries(text)?.into_iter().collect();
            let field =
                |(name, ty): (&String, &Type)| read(entries.get(name.as_str()).unwrap_or(&"null"), ty, too_exact);
            Value::tuple(names.iter().zip(types.iter()).map(field).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}
