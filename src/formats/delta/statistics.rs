//! What the log says of a file's values. Writers cut and round them, so each bound is moved out until it is sure.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::data::time::{self, MICROS_PER_DAY, MICROS_PER_SECOND};
use crate::data::{Decimal, Stored, Type, Value};
use crate::formats::parquet::are_modern;
use crate::formats::scalar::{self, EXACT_DIGITS};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    num_records: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ends<'a> {
    #[serde(borrow)]
    min_values: HashMap<String, &'a RawValue>,
    #[serde(borrow)]
    max_values: HashMap<String, &'a RawValue>,
}

pub fn rows(stats: &str) -> Option<u64> {
    serde_json::from_str::<Count>(stats).ok().map(|count| count.num_records)
}

/// No value of the column, NaN aside, is below the first of these or above the second.
pub fn bounds(stats: &str, column: &str, ty: &Type) -> Option<[Value; 2]> {
    let ends: Ends = serde_json::from_str(stats).ok()?;
    let (least, most) = (ends.min_values.get(column)?.get(), ends.max_values.get(column)?.get());
    if *ty == Type::Str {
        return Some([text(least)?.as_str().into(), above_text(&text(most)?)?.as_str().into()]);
    }
    let ([least, _], [_, most]) = (range_of(least, ty)?, range_of(most, ty)?);
    Some([least, most])
}

fn text(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// Text that sorts after all that `cut` may be the start of.
fn above_text(cut: &str) -> Option<String> {
    /// What writers put where they have cut. Not all that may follow sorts before it.
    const MARKS: [char; 3] = ['\u{7f}', '\u{fffd}', char::MAX];
    let mut start = cut.trim_end_matches(MARKS).to_string();
    if start.len() < cut.len() {
        // The cut may have gone through a character.
        start.pop();
    }
    let next = (start.pop()?..=char::MAX).nth(1)?;
    start.push(next);
    Some(start)
}

/// The least and the most that a statistic may stand for.
fn range_of(json: &str, ty: &Type) -> Option<[Value; 2]> {
    match ty {
        _ if ty.is_whole() => Some([Value::Int(json.parse().ok()?), Value::Int(json.parse().ok()?)]),
        // A column of Doubles may have been one of Floats, whose shortest digits mean another number.
        Type::Float | Type::Double => {
            let (wide, narrow) = (json.parse::<f64>().ok()?, f64::from(json.parse::<f32>().ok()?));
            Some([wide.min(narrow), wide.max(narrow)].map(Value::Double))
        }
        // Some writers take a Decimal through a Double, which only a short one survives.
        Type::Decimal(digits) => {
            let number = scalar::fitted(Decimal::parse(json)?, *digits)?;
            let is_short = number.unscaled().unsigned_abs() < 10u128.pow(EXACT_DIGITS as u32);
            is_short.then(|| [number.into(), number.into()])
        }
        Type::Date => {
            let day = time::parse_iso_date(&text(json)?)?;
            are_modern(day * MICROS_PER_DAY, day * MICROS_PER_DAY).then_some([Value::Int(day), Value::Int(day)])
        }
        Type::Timestamp | Type::Stored(Stored::Timestamp { .. }) => {
            let text = text(json)?;
            let micros = time::parse_iso_timestamp(&text)?;
            // Times are cut to milliseconds, and a zone's offset to minutes.
            let slack = match text.get(10..)? {
                clock if clock.contains(['+', '-']) => 60 * MICROS_PER_SECOND,
                clock if clock.ends_with('Z') || *ty != Type::Timestamp => 1000,
                _ => return None,
            };
            are_modern(micros, micros).then_some([Value::Int(micros - slack), Value::Int(micros + slack)])
        }
        _ => None,
    }
}
