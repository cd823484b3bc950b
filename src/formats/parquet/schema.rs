//! One type for the rows of many files, whose columns are matched by name.

use indexmap::IndexMap;

use super::footer::{Footer, is_all_null};
use super::retyping::can_be_declared;
use crate::data::{Stored, TimeUnit, Type};
use crate::diagnostic::Diagnostic;

pub struct Schema {
    columns: IndexMap<String, Merged>,
    /// Columns that keep their place in a row, but are never read, so their types need not agree.
    unread: Vec<String>,
}

struct Merged {
    ty: Type,
    has_values: bool,
    is_declared: bool,
}

impl Schema {
    pub fn new(unread: Vec<String>) -> Schema {
        Schema { columns: IndexMap::new(), unread }
    }

    pub fn add(&mut self, file: &Footer) -> Result<(), String> {
        let fields = file.metadata.schema().fields();
        for (root, field) in fields.iter().enumerate() {
            let name = field.name();
            if fields[..root].iter().any(|earlier| earlier.name() == name) {
                return Err(format!("two of its columns are called `{name}`"));
            }
            let unseen = Merged { ty: Type::Nothing, has_values: false, is_declared: false };
            let known = self.columns.entry(name.clone()).or_insert(unseen);
            if self.unread.contains(name) {
                continue;
            }
            let (ty, has_values) = (file.types[root].clone(), !is_all_null(&file.metadata, root));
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

    /// Has a column read as the type that the user named, if it can be.
    pub fn declare(&mut self, name: &str, wanted: Type) -> Result<(), Diagnostic> {
        if let Some(column) = self.columns.get_mut(name) {
            column.is_declared = true;
            let (own, time) = (settled(&column.ty), column.ty.time_kind());
            if *own.plain() == wanted || wanted == Type::Timestamp && time.is_some() {
                return Ok(());
            }
            if can_be_declared(&own, &wanted) {
                let nanos = time.filter(|_| wanted == Type::NanoTimestamp);
                column.ty = nanos.map_or(wanted, |(_, has_zone)| Type::timestamp(TimeUnit::Nanos, has_zone));
                return Ok(());
            }
        }
        let error = Diagnostic::error(format!("the files have no {wanted} column `{name}`"));
        Err(error.note(format!("their columns are {}", self.row_type())))
    }

    /// For each field of a row, whether the user named its type.
    pub fn declared(&self) -> Vec<bool> {
        self.columns.values().map(|column| column.is_declared).collect()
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
    pub fn roots_in(&self, file: &Footer) -> Vec<Option<usize>> {
        let root = |(name, column): (&String, &Merged)| {
            let (root, _) = file.metadata.schema().fields().find(name).filter(|_| !self.unread.contains(name))?;
            merge(&column.ty, &file.types[root]).map(|_| root)
        };
        self.columns.iter().map(root).collect()
    }
}

/// As [`Type::join`], but records may differ in their fields, and no whole number becomes a Float.
fn merge(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        (Type::Cell(_), _) | (_, Type::Cell(_)) => merge(a.present(), b.present())?.optional(),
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
        // Both are UINT64, and only one file has large ones.
        (Type::Stored(Stored::Huge), Type::Stored(Stored::Whole { is_signed: false, .. }))
        | (Type::Stored(Stored::Whole { is_signed: false, .. }), Type::Stored(Stored::Huge)) => {
            Type::Stored(Stored::Huge)
        }
        _ => match a.join(b)? {
            Type::Float if a.is_whole() || b.is_whole() => Type::Double,
            both => both,
        },
    })
}

/// What is null in every file is text.
fn settled(ty: &Type) -> Type {
    match ty {
        Type::Nothing => Type::Str,
        Type::Cell(inner) => settled(inner).optional(),
        Type::List(item) => settled(item).list(),
        Type::Map(key, value) => Type::Map(settled(key).into(), settled(value).into()),
        Type::Record(names, types) => Type::Record(names.clone(), types.iter().map(settled).collect()),
        plain => plain.clone(),
    }
}
