//! Whether rows may join a table: it must still read as one table afterwards, here and in Spark.

use std::collections::HashSet;

use encoding_rs::UTF_8;

use super::Save;
use super::request::{extensions, packing_of};
use crate::data::{Digits, Stored, Type, quoted_field};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::csv::{Csv, Options, Origin};
use crate::formats::json::{Json, Shape};
use crate::formats::parquet::Parquet;
use crate::formats::{FolderColumns, InputFile, InputFormat, Layout, columns_of, hive};

/// So many files from each end of a table tell its columns.
const SAMPLED_FILES: usize = 16;

const SAME_COLUMNS: &str = "give the rows the table's columns, or save them somewhere else";

impl Save {
    /// Refuses rows that do not fit the table of these `files`. Parquet is then written with the table's types.
    pub fn fit_to(&mut self, files: &[InputFile]) -> Result<()> {
        self.stored = self.stored_among(files)?;
        Ok(())
    }

    /// For when the parts are written, as another save may have made or replaced the table since.
    pub fn check_still_fits(&self, files: &[InputFile]) -> Result<()> {
        if files.is_empty() || as_written(&self.stored_among(files)?) == as_written(&self.stored) {
            return Ok(());
        }
        Err(self.misfit("another save has given it other types meanwhile").help("run this again"))
    }

    fn misfit(&self, reason: impl AsRef<str>) -> Diagnostic {
        Diagnostic::error(format!("these rows do not fit {}: {}", self.path, reason.as_ref())).note("nothing was saved")
    }

    fn stored_among(&self, files: &[InputFile]) -> Result<Type> {
        if !files.is_empty() {
            self.check_folders(files)?;
        }
        if let Some(other) = files.iter().find(|file| !self.has_format_of(file)) {
            let help = "save in the format that it has, or somewhere else";
            return Err(self.misfit(format!("{} is in another format", other.name())).help(help));
        }
        let mut sample: Vec<InputFile> = files.iter().filter(|file| file.len > 0).cloned().collect();
        if sample.len() > 2 * SAMPLED_FILES {
            sample.drain(SAMPLED_FILES..sample.len() - SAMPLED_FILES);
        }
        if sample.is_empty() || self.layout == Layout::Text {
            return Ok(self.row.clone());
        }
        let table = self.columns_in(sample).map_err(|error| error.note("the table's columns were being read"))?;
        let columns = columns_of(&self.row);
        let (ours, theirs) = (columns.field_names(), table.field_names());
        let stored = fit(&columns, &table, self.layout, "").map_err(|reason| {
            let has_same_names = ours.iter().collect::<HashSet<_>>() == theirs.iter().collect();
            let help = "convert that field to the table's type, or give that type in `types` where the field is read";
            self.misfit(reason).help(if has_same_names { help } else { SAME_COLUMNS })
        })?;
        // Spark matches the columns of CSV files by their place.
        if matches!(self.layout, Layout::Csv { .. }) && ours != theirs {
            return Err(self.misfit(format!("its columns are in the order {}", listed(&theirs))).help(SAME_COLUMNS));
        }
        let fields = stored.fields().to_vec();
        Ok(if self.row.fields().is_empty() { fields[0].clone() } else { self.row.with_parts(fields) })
    }

    fn has_format_of(&self, file: &InputFile) -> bool {
        if self.is_one_file {
            // New bytes go straight after the old ones.
            let is_packed_alike = file.encoding() == UTF_8 && file.is_splittable() == self.compression.is_none();
            return file.len == 0 || is_packed_alike && file.is_binary() == (self.layout == Layout::Parquet);
        }
        let extension = packing_of(&file.path).1;
        let is_unnamed =
            extension.is_empty() && (file.len == 0 || file.is_binary() == (self.layout == Layout::Parquet));
        is_unnamed && matches!(self.layout, Layout::Text | Layout::Parquet)
            || extensions(self.layout).contains(&extension.as_str())
    }

    fn check_folders(&self, files: &[InputFile]) -> Result<()> {
        let table = FolderColumns::of(files, &mut Vec::new())?.map_or(Vec::new(), |folders| folders.columns);
        let names: Vec<String> = table.iter().map(|(name, _)| name.clone()).collect();
        if !names.iter().eq(self.folders.iter().map(|(name, _)| name)) {
            if names.is_empty() {
                return Err(self.misfit("it has no name=value folders").help("leave out partitionBy"));
            }
            let help = format!("pass partitionBy = List(\"{}\")", names.join("\", \""));
            return Err(self.misfit(format!("its folders are named for {}", listed(&names))).help(help));
        }
        for (level, ((name, ours), (_, theirs))) in self.folders.iter().zip(&table).enumerate() {
            let is_padded = |file: &InputFile| {
                let folder = file.path.ancestors().nth(table.len() - level).and_then(hive::name_and_value);
                folder.and_then(|(_, value)| value).is_some_and(|value| value.len() > 1 && value.starts_with('0'))
            };
            // The number 3 would get a folder of its own beside `month=03`.
            if ours.is_whole() && files.iter().any(is_padded) {
                let reason = format!("`{name}` is a number here, and its folders have zeros in front");
                return Err(self.misfit(reason).help("make it text with as many digits: \"%02d\".format(n)"));
            }
            if !ours.is_text() && !theirs.is_text() && !reads_as(ours.present(), theirs.present(), self.layout) {
                return Err(self.misfit(clash(name, ours, theirs)).help(SAME_COLUMNS));
            }
        }
        Ok(())
    }

    /// A column of text files in which no value shows a type is Nothing.
    fn columns_in(&self, files: Vec<InputFile>) -> Result<Type> {
        let table = match self.layout {
            Layout::Csv { separator, .. } => {
                let options = Options { separator: Some(separator.into()), header: Some(true), ..Options::default() };
                let columns = Csv::new(files, options, 1)?.describe()?.dialect.columns;
                Type::record(columns.into_iter().map(|column| {
                    (column.name, if column.origin == Origin::Assumed { Type::Nothing } else { column.ty })
                }))
            }
            Layout::Json => match Json::new(files, &[], 1, false)?.describe() {
                (_, false) if self.is_one_file => {
                    return Err(self.misfit("it does not have an object a line").help("save them somewhere else"));
                }
                (shape, _) => type_shown_by(&shape),
            },
            _ => {
                let folders: Vec<String> = self.folders.iter().map(|(name, _)| name.clone()).collect();
                Parquet::new(files, &[], &folders, 1)?.row_type()
            }
        };
        // Some programs write a folder's column into its files too.
        let columns = table.field_names().into_iter().zip(table.fields().iter().cloned());
        Ok(Type::record(columns.filter(|(name, _)| self.folders.iter().all(|folder| folder.0 != *name))))
    }
}

fn type_shown_by(shape: &Shape) -> Type {
    match shape {
        Shape::Unseen | Shape::Mixed | Shape::NotFinite => Type::Nothing,
        Shape::Array(item, _) => type_shown_by(item).list(),
        Shape::Object(fields) => Type::record(fields.iter().map(|(name, field)| (name, type_shown_by(field)))),
        other => other.ty(),
    }
}

fn listed(names: &[String]) -> String {
    names.iter().map(|name| quoted_field(name)).collect::<Vec<_>>().join(", ")
}

fn clash(place: &str, ours: &Type, theirs: &Type) -> String {
    format!("`{place}` is {} here, and {} in the table", ours.present(), theirs.present())
}

/// The type to write values of `ours` with where the table has `theirs`, or why there is none.
fn fit(ours: &Type, theirs: &Type, layout: Layout, place: &str) -> std::result::Result<Type, String> {
    let theirs = theirs.present();
    let is_parquet = layout == Layout::Parquet;
    let parts = match (ours, theirs) {
        (_, Type::Nothing) => return Ok(ours.clone()),
        (Type::Nothing, _) if is_parquet => return Ok(theirs.clone()),
        (Type::Cell(held) | Type::Option(held), _) => vec![fit(held, theirs, layout, place)?],
        (Type::List(item) | Type::Set(item), Type::List(other)) => vec![fit(item, other, layout, place)?],
        (Type::Map(key, value), Type::Map(keys, values)) => {
            vec![fit(key, keys, layout, place)?, fit(value, values, layout, place)?]
        }
        (Type::Tuple(_) | Type::Record(..), Type::Record(..)) => fit_fields(ours, theirs, layout, place)?,
        _ if is_parquet && can_be_stored_as(ours, theirs) => return Ok(theirs.clone()),
        _ if !is_parquet && reads_as(ours, theirs, layout) => return Ok(ours.clone()),
        _ => return Err(clash(place, ours, theirs)),
    };
    Ok(ours.with_parts(parts))
}

fn fit_fields(ours: &Type, theirs: &Type, layout: Layout, place: &str) -> std::result::Result<Vec<Type>, String> {
    let within = |name: &str| if place.is_empty() { name.to_string() } else { format!("{place}.{name}") };
    let mut unmatched: indexmap::IndexMap<String, &Type> =
        theirs.field_names().into_iter().zip(theirs.fields()).collect();
    let mut fields = Vec::new();
    for (name, ty) in ours.field_names().iter().zip(ours.fields()) {
        let Some(other) = unmatched.swap_remove(name) else {
            return Err(format!("it has no column `{}`, only {}", within(name), listed(&theirs.field_names())));
        };
        fields.push(fit(ty, other, layout, &within(name))?);
    }
    match unmatched.first() {
        Some((name, _)) => Err(format!("they lack its column `{}`", within(name))),
        None => Ok(fields),
    }
}

/// For Parquet. A value that is too large for the table's type still stops the save when it is written.
fn can_be_stored_as(ours: &Type, theirs: &Type) -> bool {
    match (ours.plain(), theirs.plain()) {
        _ if as_written(ours) == as_written(theirs) => true,
        (Type::Int | Type::Long, Type::Int | Type::Long | Type::Double | Type::Decimal(_)) => true,
        (Type::Decimal(own), Type::Decimal(table)) => !own.is_fixed || own.scale <= table.scale,
        (Type::Decimal(own), Type::Double) => u32::from(own.precision) <= f64::DIGITS,
        (Type::Float, Type::Double) | (Type::Str | Type::Char, Type::Str) => true,
        (Type::Timestamp, Type::Timestamp) | (Type::Timestamp | Type::NanoTimestamp, Type::NanoTimestamp) => true,
        _ => false,
    }
}

/// Whether the text of a value of `ours` reads back in a column that was found to be `theirs`.
fn reads_as(ours: &Type, theirs: &Type, layout: Layout) -> bool {
    let is_time = |ty: &Type| *ty == Type::Date || ty.time_kind().is_some();
    match (ours.plain(), theirs.plain()) {
        (Type::Nothing | Type::Unit, _) | (Type::Bool, Type::Bool) | (Type::Date, Type::Date) => true,
        (Type::Decimal(own), Type::Int) => !own.is_fixed || own.scale == 0,
        (_, Type::Int) => ours.is_whole(),
        (_, Type::Double | Type::Decimal(_)) => ours.is_number(),
        (_, Type::Timestamp | Type::NanoTimestamp) if is_time(ours) => true,
        // JSON has no way to say that a string is only text, and a Map is an object there.
        (Type::Str, _) if layout == Layout::Json && is_time(theirs) => true,
        (Type::Map(..), Type::Record(..)) => true,
        // Long numbers are taken for ids, and a CSV cell holds a list or a record as text.
        (Type::Decimal(_), Type::Str) => true,
        (_, Type::Str) => ours.is_text() || layout != Layout::Json && !ours.parts().is_empty(),
        _ => false,
    }
}

/// The same for all the types that Parquet stores alike.
fn as_written(ty: &Type) -> Type {
    match ty {
        Type::Cell(held) | Type::Option(held) => as_written(held),
        Type::Int | Type::Stored(Stored::Whole { bits: 64, is_signed: true }) => Type::Long,
        Type::Nothing | Type::Unit | Type::Char => Type::Str,
        Type::Decimal(digits) => Type::Decimal(Digits::fixed(digits.precision, digits.scale)),
        other => other.with_parts(other.parts().into_iter().map(as_written).collect()),
    }
}
