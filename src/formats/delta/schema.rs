//! A table's columns: their types, and what its files and its log call them.

use std::collections::HashSet;

use serde_json::Value as Json;

use super::actions::{Add, Metadata};
use super::root::Root;
use crate::data::text::quoted;
use crate::data::{Digits, Stored, TimeUnit, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::parquet::{Key, Mapping, hex};
use crate::formats::{folder_columns, scalar};
use crate::stores::without_secrets;

pub struct Schema {
    pub row: Type,
    pub mapping: Mapping,
    /// For each field, its name in statistics and partition values.
    pub stored_names: Vec<String>,
    /// The fields whose values are in the log.
    pub partitioning: Vec<usize>,
}

/// What the files' columns are matched with the table's by.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Names,
    StoredNames,
    Ids,
}

struct Reader<'a> {
    root: &'a Root,
    mode: Mode,
}

impl Schema {
    pub fn of(root: &Root, metadata: &Metadata) -> Result<Schema> {
        let setting = metadata.configuration.as_ref().and_then(|all| all.get("delta.columnMapping.mode")?.as_deref());
        let mode = match setting.unwrap_or("none").to_lowercase().as_str() {
            "none" => Mode::Names,
            "name" => Mode::StoredNames,
            "id" => Mode::Ids,
            other => {
                return Err(
                    format!("the Delta table {root} needs the column mapping `{other}`, which rddsh lacks").into()
                );
            }
        };
        let reader = Reader { root, mode };
        let json = metadata.schema_string.as_deref().and_then(|text| serde_json::from_str::<Json>(text).ok());
        let fields = json.as_ref().and_then(|json| json["fields"].as_array()).ok_or_else(|| reader.malformed())?;
        if fields.is_empty() {
            return Err(format!("the Delta table {root} has no columns yet").into());
        }
        let (row, mut mapping) = reader.record(fields, "")?;
        let (names, mut partitioning) = (row.field_names(), Vec::new());
        for name in metadata.partition_columns.iter().flatten() {
            let at = names.iter().position(|own| own.to_lowercase() == name.to_lowercase());
            let Some(at) = at.filter(|at| row.fields()[*at].is_plain_cell()) else {
                return Err(root.damaged(format!("it is partitioned by `{name}`, which is no column of plain values")));
            };
            mapping.keys[at] = Key::Absent;
            partitioning.push(at);
        }
        let stored_names = fields.iter().map(|field| reader.stored_name(field).into()).collect();
        Ok(Schema { row, mapping, stored_names, partitioning })
    }

    /// A file's value for each field of the partitioning.
    pub fn partition_values(&self, root: &Root, file: &Add) -> Result<Vec<Value>> {
        let value = |at: &usize| {
            let (name, ty) = (&self.stored_names[*at], self.row.fields()[*at].present());
            let text = file.partition_values.as_ref().and_then(|values| {
                let in_any_case = || values.iter().find(|entry| entry.0.to_lowercase() == name.to_lowercase());
                values.get_key_value(name).or_else(in_any_case)?.1.as_deref()
            });
            match text {
                None | Some("") => Ok(Value::None),
                Some(text) if *ty == Type::Stored(Stored::Binary(None)) => Ok(hex(text.as_bytes()).as_str().into()),
                Some(text) => folder_columns::parse(text, ty.plain()).ok_or_else(|| {
                    let (column, kind) = (&self.row.field_names()[*at], scalar::with_article(ty.plain()));
                    root.damaged(format!(
                        "`{column}` is {} for {}, which is not {kind}",
                        quoted(text),
                        without_secrets(&file.path)
                    ))
                }),
            }
        };
        self.partitioning.iter().map(value).collect()
    }

    /// Refuses a table whose columns are not what the user said in `types`.
    pub fn check_declared(&self, types: &[(String, String)]) -> Result<()> {
        let names = self.row.field_names();
        for (name, wanted) in types {
            let wanted = scalar::named_type(wanted)?;
            let own = names.iter().position(|own| own == name).map(|at| self.row.fields()[at].required());
            if !own.is_some_and(|own| *own == wanted || own.is_whole() && wanted.is_whole()) {
                let error = Diagnostic::error(format!("the table has no {wanted} column `{name}`"));
                return Err(error.note(format!("its columns are {}", self.row)));
            }
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn malformed(&self) -> Diagnostic {
        self.root.damaged("its schema cannot be made out")
    }

    fn stored_name<'a>(&self, field: &'a Json) -> &'a str {
        let physical = field["metadata"]["delta.columnMapping.physicalName"].as_str();
        physical.filter(|_| self.mode != Mode::Names).or(field["name"].as_str()).unwrap_or_default()
    }

    fn record(&self, fields: &[Json], prefix: &str) -> Result<(Type, Mapping)> {
        let (mut typed, mut mapping) = (Vec::new(), Mapping::default());
        let (mut names, mut stored_names, mut ids) = (HashSet::new(), HashSet::new(), HashSet::new());
        for field in fields {
            let name = field["name"].as_str().ok_or_else(|| self.malformed())?;
            let (column, stored_name) = (format!("{prefix}{name}"), self.stored_name(field));
            let id = field["metadata"]["delta.columnMapping.id"].as_i64().and_then(|id| i32::try_from(id).ok());
            let id = id.filter(|_| self.mode == Mode::Ids);
            let is_new = names.insert(name.to_lowercase()) && stored_names.insert(stored_name.to_lowercase());
            if !is_new || id.is_some_and(|id| !ids.insert(id)) {
                return Err(self.root.damaged(format!("its schema has the column `{column}` twice")));
            }
            let (ty, inner) = self.type_of(&field["type"], &column)?;
            typed.push((name, ty.optional()));
            mapping.parts.push(inner);
            mapping.keys.push(id.map_or_else(|| Key::Name(stored_name.into()), Key::Id));
        }
        Ok((Type::record(typed), mapping))
    }

    fn type_of(&self, json: &Json, column: &str) -> Result<(Type, Mapping)> {
        let part = |key: &str, may_be_null: &str| -> Result<(Type, Mapping)> {
            let (ty, mapping) = self.type_of(&json[key], column)?;
            Ok((if json[may_be_null] == false { ty } else { ty.optional() }, mapping))
        };
        let made_of = |parts| Mapping { keys: Vec::new(), parts };
        match json.as_str().or(json["type"].as_str()).ok_or_else(|| self.malformed())? {
            "struct" => match json["fields"].as_array() {
                // No file can hold a struct with no fields, so it is as a column of the type void.
                Some(fields) if fields.is_empty() => Ok((Type::Str, Mapping::default())),
                Some(fields) => self.record(fields, &format!("{column}.")),
                None => Err(self.malformed()),
            },
            "array" => {
                let (item, mapping) = part("elementType", "containsNull")?;
                Ok((item.list(), made_of(vec![mapping])))
            }
            "map" => {
                let (key, of_keys) = self.type_of(&json["keyType"], column)?;
                let (value, of_values) = part("valueType", "valueContainsNull")?;
                Ok((Type::Map(key.into(), value.into()), made_of(vec![of_keys, of_values])))
            }
            "udt" => self.type_of(&json["sqlType"], column),
            name => plain_type(name).map(|ty| (ty, Mapping::default())).ok_or_else(|| {
                format!("the column `{column}` of {} has the type {name}, which rddsh lacks", self.root).into()
            }),
        }
    }
}

/// The type that `parquet` gives such a column.
fn plain_type(name: &str) -> Option<Type> {
    let whole = |bits| Type::Stored(Stored::Whole { bits, is_signed: true });
    Some(match name {
        "string" | "void" => Type::Str,
        "long" => Type::Long,
        "integer" => whole(32),
        "short" => whole(16),
        "byte" => whole(8),
        "float" => Type::Float,
        "double" => Type::Double,
        "boolean" => Type::Bool,
        "binary" => Type::Stored(Stored::Binary(None)),
        "date" => Type::Date,
        "timestamp" => Type::Timestamp,
        "timestamp_ntz" => Type::timestamp(TimeUnit::Micros, false),
        _ if name.starts_with("char(") || name.starts_with("varchar(") => Type::Str,
        _ => {
            let (precision, scale) = name.strip_prefix("decimal(")?.strip_suffix(')')?.split_once(',')?;
            Type::Decimal(Digits::checked(precision.trim().parse().ok()?, scale.trim().parse().ok()?)?)
        }
    })
}
