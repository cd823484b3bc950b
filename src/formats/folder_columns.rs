//! The columns that `name=value` folders give: their types, and each file's values.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::fractions::FixedPlaces;
use super::scalar::{self, EXACT_DIGITS};
use super::{InputFile, hive};
use crate::data::text::{quoted, to_string};
use crate::data::{Column, Decimal, Type, Value, time};
use crate::diagnostic::{Diagnostic, Result};

pub struct FolderColumns {
    pub columns: Vec<(String, Type)>,
    values: HashMap<PathBuf, Vec<Value>>,
}

fn folders_of(file: &InputFile) -> Vec<(String, Option<String>)> {
    let mut folders: Vec<_> = file.path.ancestors().skip(1).take(file.depth).filter_map(hive::name_and_value).collect();
    folders.reverse();
    folders
}

pub(super) fn parse(text: &str, ty: &Type) -> Option<Value> {
    Some(match ty {
        Type::Str => text.into(),
        _ if text.is_empty() => Value::None,
        Type::Int | Type::Long => Value::Int(text.parse().ok()?),
        Type::Double => Value::Double(text.parse().ok()?),
        Type::Float => Value::Double(scalar::float(text.parse().ok()?)?),
        Type::Decimal(digits) => scalar::fitted(Decimal::parse(text)?, *digits)?.into(),
        Type::Bool => Value::Bool(scalar::boolean(text)?),
        Type::Date => Value::Int(time::parse_iso_date(text)?),
        _ if ty.time_kind().is_some() => time::exact_value(time::parse_iso_timestamp(text)?, text, ty)?,
        _ => text.into(),
    })
}

/// Whether `text` as a value of this type would still say all that it says.
/// `00123` and `+44` are codes, while two digits, as in `month=03`, are a number.
fn is_faithful(text: &str, ty: &Type) -> bool {
    let body = text.strip_prefix('-').unwrap_or(text);
    let is_number = match body.as_bytes() {
        [b'0', b'0'..=b'9', _, ..] => false,
        [first, ..] => first.is_ascii_digit(),
        [] => false,
    };
    match ty {
        Type::Int | Type::Decimal(_) => is_number,
        Type::Double => {
            let is_long_id = body.len() > EXACT_DIGITS && body.bytes().all(|byte| byte.is_ascii_digit());
            let is_finite = text.parse().is_ok_and(f64::is_finite);
            is_number && is_finite && !is_long_id || matches!(body, "NaN" | "Infinity")
        }
        _ => ty.time_kind().is_none() || scalar::timestamp(text).is_some(),
    }
}

/// The first type that reads all of `texts`, and keeps them apart.
fn inferred_type(texts: &BTreeSet<&str>) -> Type {
    let fits = |ty: &Type| {
        let read = |text: &&str| Some(to_string(&parse(text, ty).filter(|_| is_faithful(text, ty))?, ty));
        let values: Option<BTreeSet<String>> = texts.iter().map(read).collect();
        values.is_some_and(|values| !values.is_empty() && values.len() == texts.len())
    };
    let fraction = FixedPlaces::of_all(texts).map_or(Type::Double, FixedPlaces::ty);
    [Type::Int, fraction, Type::Date, scalar::type_of_times(texts.iter().copied())]
        .into_iter()
        .find(fits)
        .unwrap_or(Type::Str)
}

/// The rows of files with the columns `own`, and which field of them each of the folders' `columns` is.
/// As in Spark, it takes the place of a column of its name, and otherwise comes last.
pub fn with_folder_columns(own: &Type, columns: &[(String, Type)]) -> (Type, Vec<usize>) {
    let mut fields: IndexMap<String, Type> = own.field_names().into_iter().zip(own.fields().iter().cloned()).collect();
    let places = columns.iter().map(|(name, ty)| fields.insert_full(name.clone(), ty.clone()).0).collect();
    (Type::record(fields), places)
}

impl FolderColumns {
    /// What was `inferred` of the files, and then which columns these are.
    pub fn added_to(&self, inferred: Option<String>) -> Option<String> {
        let names: Vec<&str> = self.columns.iter().map(|(name, _)| name.as_str()).collect();
        let folders = (!names.is_empty()).then(|| format!("{} from the folders' names", names.join(", ")));
        inferred.into_iter().chain(folders).reduce(|files, folders| format!("{files}; {folders}"))
    }

    /// Nothing if the files lie in no such folders. It takes its own columns out of `types`.
    pub fn of(files: &[InputFile], types: &mut Vec<(String, String)>) -> Result<Option<FolderColumns>> {
        let Some(first) = files.iter().find(|file| file.depth > 0) else { return Ok(None) };
        let names: Vec<String> = folders_of(first).into_iter().map(|(name, _)| name).collect();
        let folders: Vec<_> = files.iter().map(folders_of).collect();
        let differs = |(_, folders): &(&InputFile, &Vec<(String, _)>)| !folders.iter().map(|it| &it.0).eq(&names);
        if let Some((odd, _)) = files.iter().zip(&folders).find(differs) {
            let error = format!("{} and {} lie in folders of different columns", first.name(), odd.name());
            return Err(Diagnostic::error(error).help("read them one by one, or name the files with a glob"));
        }
        let (mut columns, mut values) = (Vec::new(), vec![Vec::new(); files.len()]);
        for (at, name) in names.iter().enumerate() {
            if names[..at].contains(name) {
                return Err(format!("{} lies in two folders that are named for `{name}`", first.name()).into());
            }
            let texts = || folders.iter().map(|folders| folders[at].1.as_deref());
            let ty = match types.iter().position(|declared| declared.0 == *name) {
                Some(declared) => {
                    let named = scalar::named_type(&types.remove(declared).1)?;
                    scalar::named_time(&named, &scalar::type_of_times(texts().flatten()))
                }
                None => inferred_type(&texts().flatten().filter(|text| !text.is_empty()).collect()),
            };
            for ((file, text), values) in files.iter().zip(texts()).zip(&mut values) {
                let misfit = |text| {
                    format!("{}: the folder's {} is not {}", file.name(), quoted(text), scalar::with_article(&ty))
                };
                values.push(text.map_or(Ok(Value::None), |text| parse(text, &ty).ok_or_else(|| misfit(text)))?);
            }
            columns.push((name.clone(), ty.optional()));
        }
        let values = files.iter().map(|file| file.path.clone()).zip(values).collect();
        Ok(Some(FolderColumns { columns, values }))
    }

    /// A column of one row for each.
    pub(super) fn of_file(&self, path: &Path) -> Vec<Column> {
        self.columns.iter().zip(&self.values[path]).map(|((_, ty), value)| Column::from_values(ty, [value])).collect()
    }
}
