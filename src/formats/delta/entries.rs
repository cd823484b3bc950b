//! Reading the actions in one file of a log, which is JSON or Parquet.

use std::cell::RefCell;
use std::io::Read;

use serde_json::Value as Json;

use super::actions::Action;
use crate::data::as_json::{to_json, to_json_text};
use crate::data::{Need, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::parquet::Parquet;
use crate::formats::{InputFile, InputFormat, Reading};

/// What a checkpoint says of the present.
const CHECKPOINT_COLUMNS: [&str; 4] = ["add", "metaData", "protocol", "sidecar"];

/// A checkpoint may hold statistics as a struct, beside their text or in its place.
const PARSED_STATS: &str = "stats_parsed";
const PARSED_PARTITION_VALUES: &str = "partitionValues_parsed";

pub fn actions_in(file: InputFile) -> Result<Vec<Action>> {
    if file.path.extension().is_some_and(|extension| extension == "json") {
        return from_json(&file);
    }
    let parquet = || Parquet::new(vec![file.clone()], &[], &[], 1);
    let whole = parquet()?;
    let has_text_stats = field(&whole.row_type(), "add").is_some_and(|add| field(add.present(), "stats").is_some());
    let plainly = |whole: Parquet| from_parquet(&whole.without_inner_fields(&[PARSED_PARTITION_VALUES, PARSED_STATS]));
    if has_text_stats {
        return plainly(whole);
    }
    // A statistic that cannot be read, such as a time in the year 10000, must not cost the table.
    from_parquet(&whole.without_inner_fields(&[PARSED_PARTITION_VALUES])).or_else(|_| plainly(parquet()?))
}

fn field<'a>(record: &'a Type, name: &str) -> Option<&'a Type> {
    record.field_names().iter().position(|own| own == name).map(|at| &record.fields()[at])
}

fn damaged(file: &InputFile, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{} is damaged: {reason}", file.name()))
}

fn from_json(file: &InputFile) -> Result<Vec<Action>> {
    let mut bytes = Vec::new();
    file.text_until(0..file.len, file.len)?.read_to_end(&mut bytes).map_err(|error| file.failure(error))?;
    match serde_json::Deserializer::from_slice(&bytes).into_iter().collect::<serde_json::Result<Vec<Action>>>() {
        Ok(actions) if actions.is_empty() => Err(damaged(file, "it is empty")),
        Ok(actions) => Ok(actions),
        Err(error) if error.is_eof() => Err(damaged(file, format!("it is cut short in line {}", error.line()))),
        Err(error) => Err(damaged(file, error)),
    }
}

fn from_parquet(parquet: &Parquet) -> Result<Vec<Action>> {
    let (row, mut need) = (parquet.row_type(), Need::Nothing);
    for (at, name) in row.field_names().iter().enumerate() {
        if CHECKPOINT_COLUMNS.contains(&name.as_str()) {
            need.add(Need::field(at, Need::All));
        }
    }
    let warnings = RefCell::default();
    let reading = Reading { need: &need, room: &usize::MAX, warnings: &warnings };
    let mut actions = Vec::new();
    for partition in 0..parquet.partitions() {
        for piece in parquet.pieces(partition, &usize::MAX)? {
            for batch in parquet.read(partition, piece?, reading)? {
                for entry in batch?.values().map(|entry| as_in_a_commit(&entry, &row)).filter(|entry| !entry.is_null())
                {
                    let action = serde_json::from_value(entry);
                    actions.push(action.map_err(|error| damaged(parquet.file_of(partition), error))?);
                }
            }
        }
    }
    Ok(actions)
}

/// Part of a checkpoint's row, as a commit would spell it.
fn as_in_a_commit(value: &Value, ty: &Type) -> Json {
    match (value, ty.present()) {
        (Value::None | Value::Unit, _) => Json::Null,
        (Value::Tuple(values), Type::Record(names, types)) => {
            let mut object = serde_json::Map::new();
            for ((name, ty), value) in names.iter().zip(types.iter()).zip(values.iter()) {
                let (name, json) = match name.as_str() {
                    PARSED_STATS if !value.is_none() => ("stats", to_json_text(value, ty).into()),
                    name => (name, as_in_a_commit(value, ty)),
                };
                if !json.is_null() {
                    object.insert(name.into(), json);
                }
            }
            // Some writers leave a struct of nulls where there is none.
            if object.is_empty() { Json::Null } else { object.into() }
        }
        (Value::Map(map), Type::Map(key, item)) if **key == Type::Str => {
            Json::Object(map.iter().map(|(name, value)| (name.str().into(), to_json(value, item))).collect())
        }
        _ => to_json(value, ty),
    }
}
