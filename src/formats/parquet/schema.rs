//! One type for the rows of many files, whose columns are matched by name.

use arrow_schema::{DataType, Field, Fields};
use indexmap::IndexMap;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;

use super::footer::is_all_null;
use crate::data::Type;

pub struct Schema {
    columns: IndexMap<String, Merged>,
    /// Columns that keep their place in a row, but are never read, so their types need not agree.
    unread: Vec<String>,
}

struct Merged {
    ty: Type,
    has_values: bool,
}

impl Schema {
    pub fn new(unread: Vec<String>) -> Schema {
        Schema { columns: IndexMap::new(), unread }
    }

    pub fn add(&mut self, file: &ArrowReaderMetadata) -> Result<(), String> {
        let fields = file.schema().fields();
        for (root, field) in fields.iter().enumerate() {
            let name = field.name();
            if fields[..root].iter().any(|earlier| earlier.name() == name) {
                return Err(format!("two of its columns are called `{name}`"));
            }
            let known = self.columns.entry(name.clone()).or_insert(Merged { ty: Type::Nothing, has_values: false });
            if self.unread.contains(name) {
                continue;
            }
            let (ty, has_values) = (type_of(field)?, !is_all_null(file, root));
            // A writer has to make up a type for a column of nulls, so that type gives way.
            known.ty = match merge(&known.ty, &ty) {
                Some(both) => both,
                None if !has_values => continue,
                None if !known.has_values => ty,
                None => return Err(format!("its column `{name}` is {ty}, and in the files before it {}", known.ty)),
            };
            known.has_values |= has_values;
        }
        Ok(())
    }

    /// Has a column read as another type than its own.
    pub fn retype(&mut self, name: &str, ty: Type) {
        self.columns[name].ty = ty;
    }

    pub fn row_type(&self) -> Type {
        Type::record(self.columns.iter().map(|(name, column)| (name, settled(&column.ty).optional())))
    }

    /// The columns that are read, and that some file does not have, given the roots of each file.
    pub fn lacking(&self, files: &[&[Option<usize>]]) -> Vec<String> {
        let is_lacking = |at: usize, name| !self.unread.contains(name) && files.iter().any(|roots| roots[at].is_none());
        self.columns
            .keys()
            .enumerate()
            .filter(|(at, name)| is_lacking(*at, *name))
            .map(|(_, name)| name.clone())
            .collect()
    }

    /// For each field of a row, which of the file's columns holds it.
    pub fn roots_in(&self, file: &ArrowReaderMetadata) -> Vec<Option<usize>> {
        let root = |(name, column): (&String, &Merged)| {
            let (root, field) = file.schema().fields().find(name).filter(|_| !self.unread.contains(name))?;
            merge(&column.ty, &type_of(field).ok()?).map(|_| root)
        };
        self.columns.iter().map(root).collect()
    }
}

/// As [`Type::join`], but records may differ in their fields.
fn merge(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        (Type::Option(_), _) | (_, Type::Option(_)) => merge(a.required(), b.required())?.optional(),
        (Type::List(a), Type::List(b)) => merge(a, b)?.list(),
        (Type::Map(k, v), Type::Map(l, w)) => Type::Map(merge(k, l)?.into(), merge(v, w)?.into()),
        (Type::Record(names, types), Type::Record(more_names, more_types)) => {
            let mut fields: IndexMap<&String, Type> = names.iter().zip(types.iter().cloned()).collect();
            for (name, ty) in more_names.iter().zip(more_types.iter()) {
                let known = fields.entry(name).or_insert(Type::Nothing);
                *known = merge(known, ty)?;
            }
            Type::record(fields)
        }
        _ => a.join(b)?,
    })
}

/// What is null in every file is text.
fn settled(ty: &Type) -> Type {
    match ty {
        Type::Nothing => Type::Str,
        Type::Option(inner) => settled(inner).optional(),
        Type::List(item) => settled(item).list(),
        Type::Map(key, value) => Type::Map(settled(key).into(), settled(value).into()),
        Type::Record(names, types) => Type::Record(names.clone(), types.iter().map(settled).collect()),
        plain => plain.clone(),
    }
}

fn record_type(fields: &Fields) -> Result<Type, String> {
    let fields = fields.iter().map(|field| Ok((field.name(), type_of(field)?.optional())));
    Ok(Type::record(fields.collect::<Result<Vec<_>, String>>()?))
}

fn type_of(field: &Field) -> Result<Type, String> {
    let inner =
        |field: &Field| Ok::<_, String>(if field.is_nullable() { type_of(field)?.optional() } else { type_of(field)? });
    Ok(match field.data_type() {
        DataType::Boolean => Type::Bool,
        ty if ty.is_integer() => Type::Int,
        DataType::Decimal128(..=18, 0) => Type::Int,
        // Whole numbers too long for an Int keep every digit as text.
        DataType::Decimal128(_, 0) | DataType::Decimal256(..) => Type::Str,
        DataType::Float16 | DataType::Float32 | DataType::Float64 | DataType::Decimal128(..) => Type::Double,
        DataType::Date32 => Type::Date,
        DataType::Timestamp(..) => Type::Timestamp,
        DataType::Utf8
        | DataType::Binary
        | DataType::FixedSizeBinary(_)
        | DataType::Time32(_)
        | DataType::Time64(_) => Type::Str,
        DataType::Null => Type::Nothing,
        DataType::Interval(arrow_schema::IntervalUnit::DayTime) => Type::Str,
        DataType::List(item) => inner(item)?.list(),
        DataType::Struct(fields) => record_type(fields)?,
        DataType::Map(entries, _) => match entries.data_type() {
            DataType::Struct(pair) if pair.len() == 2 => Type::Map(type_of(&pair[0])?.into(), inner(&pair[1])?.into()),
            _ => return Err(format!("the map `{}` has no values", field.name())),
        },
        other => {
            return Err(format!("the column `{}` has the type {other}, which has no counterpart here", field.name()));
        }
    })
}
