//! Reading a file as part of a table whose columns, with their names and types, are stated elsewhere.

use arrow_schema::{DataType, Field, Fields};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;
use parquet::file::metadata::RowGroupMetaData;

use super::calendar::Calendars;
use super::footer::Footer;
use super::retyping::can_be_widened;
use super::{Parquet, ParquetFile, RowGroups, footer_of, leaves_of, unreadable};
use crate::data::Type;
use crate::diagnostic;
use crate::formats::InputFile;

/// What a file's field is called if the table does not have it.
const UNREAD: &str = "\0";

/// How a field of the table is found among those of a file.
pub enum Key {
    Name(String),
    Id(i32),
    /// It is None, whatever the file has.
    Absent,
}

/// Where files keep a value of some type.
#[derive(Default)]
pub struct Mapping {
    /// For a record, one for each field.
    pub keys: Vec<Key>,
    /// One for each of the type's parts.
    pub parts: Vec<Mapping>,
}

impl Parquet {
    /// One file as rows of the type `row`, in just so many partitions, of which some may be empty.
    pub fn fitted(input: InputFile, row: &Type, mapping: &Mapping, partitions: usize) -> diagnostic::Result<Parquet> {
        let Footer { metadata, types } = footer_of(&input)?;
        let own = renamed_fields(&types, metadata.schema().fields(), row, mapping, "");
        let own = own.map_err(|error| unreadable(&input, error))?;
        let names = own.field_names();
        let roots: Vec<_> = row.field_names().iter().map(|name| names.iter().position(|own| own == name)).collect();
        let (leaves, calendars) = (leaves_of(&roots, &metadata), Calendars::of(metadata.metadata().file_metadata()));
        Ok(Parquet {
            partitions: shares(metadata.metadata().row_groups(), partitions),
            declared: vec![true; roots.len()],
            files: vec![ParquetFile { input, metadata, types: own.fields().to_vec(), calendars, roots, leaves }],
            row: row.clone(),
            lacking: Vec::new(),
        })
    }

    /// The same rows, but their structs lack the fields of these names.
    pub fn without_inner_fields(self, unwanted: &[&str]) -> Parquet {
        let narrowed = |column: &Type| match column.present() {
            Type::Record(names, types) => {
                let fields = names.iter().zip(types.iter().cloned());
                Type::record(fields.filter(|(name, _)| !unwanted.contains(&name.as_str()))).optional()
            }
            _ => column.clone(),
        };
        Parquet { row: self.row.with_parts(self.row.fields().iter().map(narrowed).collect()), ..self }
    }

    /// How many rows each row group of the first file has.
    pub fn group_sizes(&self) -> impl Iterator<Item = u64> {
        self.files[0].metadata.metadata().row_groups().iter().map(|group| group.num_rows().max(0) as u64)
    }
}

/// As in Spark, a row group belongs to that share of its file's bytes in which its middle lies.
fn shares(groups: &[RowGroupMetaData], count: usize) -> Vec<RowGroups> {
    let (mut middles, mut total) = (Vec::new(), 0);
    for group in groups {
        let bytes = group.compressed_size().max(1) as u128;
        middles.push(total + bytes / 2);
        total += bytes;
    }
    let start = |share: usize| middles.partition_point(|middle| middle * (count as u128) < total * share as u128);
    (0..count).map(|share| RowGroups { file: 0, groups: start(share)..start(share + 1) }).collect()
}

/// A file's `own` type for a column, with the names that the table's type has for its fields.
fn renamed(own: &Type, stored: &DataType, wanted: &Type, mapping: &Mapping, column: &str) -> Result<Type, String> {
    let part = |at: usize, stored: &Field| {
        let (own, wanted) = (own.present().parts(), wanted.present().parts());
        renamed(own[at], stored.data_type(), wanted[at], &mapping.parts[at], column)
    };
    let present = match (stored, wanted.present()) {
        (DataType::Struct(fields), record @ Type::Record(..)) => {
            renamed_fields(own.present().fields(), fields, record, mapping, &format!("{column}."))?
        }
        (DataType::List(item), Type::List(_)) => part(0, item)?.list(),
        (DataType::Map(entries, _), Type::Map(..)) if let DataType::Struct(pair) = entries.data_type() => {
            Type::Map(part(0, &pair[0])?.into(), part(1, &pair[1])?.into())
        }
        (_, plain) if can_be_widened(own.present(), plain) => own.present().clone(),
        (_, other) => return Err(format!("its column `{column}` is {}, and the table's is {other}", own.present())),
    };
    Ok(if own.is_optional() { present.optional() } else { present })
}

fn renamed_fields(
    own: &[Type],
    stored: &Fields,
    wanted: &Type,
    mapping: &Mapping,
    prefix: &str,
) -> Result<Type, String> {
    let mut fields: Vec<(String, Type)> = own.iter().map(|ty| (UNREAD.into(), ty.clone())).collect();
    for (at, name) in wanted.field_names().into_iter().enumerate() {
        if let Some(found) = find(&mapping.keys[at], stored)? {
            let (ty, column) = (&wanted.fields()[at], format!("{prefix}{name}"));
            fields[found] = (name, renamed(&own[found], stored[found].data_type(), ty, &mapping.parts[at], &column)?);
        }
    }
    Ok(Type::record(fields))
}

fn find(key: &Key, stored: &Fields) -> Result<Option<usize>, String> {
    let id_of = |field: &Field| field.metadata().get(PARQUET_FIELD_ID_META_KEY)?.parse::<i32>().ok();
    Ok(match key {
        Key::Name(name) => {
            let in_any_case = || stored.iter().position(|field| field.name().to_lowercase() == name.to_lowercase());
            stored.iter().position(|field| field.name() == name).or_else(in_any_case)
        }
        Key::Id(_) if stored.iter().all(|field| id_of(field).is_none()) => {
            return Err("the table knows its columns by their ids, and this file gives them none".into());
        }
        Key::Id(id) => stored.iter().position(|field| id_of(field) == Some(*id)),
        Key::Absent => None,
    })
}
