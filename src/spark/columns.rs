//! The kinds of Parquet column that Spark cannot read or save.

use crate::data::{Stored, Type};
use crate::diagnostic::{Diagnostic, Result};

/// Whether Spark reads rows of this type only if it is given their schema.
pub fn needs_schema(row: &Type) -> bool {
    row.contains(&|part| matches!(part, Type::Stored(Stored::Uuid | Stored::TimeOfDay { .. })))
}

pub fn check_can_read(row: &Type) -> Result<()> {
    let unreadable = |ty: &Type| match ty {
        Type::Stored(Stored::Float16) => Some("16-bit floats"),
        Type::Stored(Stored::LongDecimal { .. }) => Some("decimals of more than 38 digits"),
        _ => None,
    };
    let Some((column, kind)) = first_column(row, &unreadable) else { return Ok(()) };
    let error = Diagnostic::error(format!("Spark cannot read the column `{column}`, which has {kind}"));
    Err(error.help("with the local engine, save a copy in which that column is left out or converted"))
}

pub fn check_can_save(columns: &Type) -> Result<()> {
    let unsavable = |ty: &Type| match ty {
        Type::Stored(Stored::Uuid) => Some(("a UUID", "toString saves it as text")),
        Type::Stored(Stored::TimeOfDay { .. }) => Some(("a time of day", "toString saves it as text")),
        _ if *ty.plain() == Type::NanoTimestamp => Some((
            "nanoseconds",
            "epochMillis.toTimestamp(\"ms\") cuts it to milliseconds, and toString saves it as text",
        )),
        _ => None,
    };
    let Some((column, (kind, cure))) = first_column(columns, &unsavable) else { return Ok(()) };
    let error = Diagnostic::error(format!("Spark cannot save `{column}` as Parquet, as it has {kind}"));
    Err(error.help(format!("{cure}; or leave it out, or save with the local engine")))
}

/// The first column in which `test` finds something, and what it finds.
fn first_column<T>(row: &Type, test: &impl Fn(&Type) -> Option<T>) -> Option<(String, T)> {
    fn within<T>(ty: &Type, test: &impl Fn(&Type) -> Option<T>) -> Option<T> {
        test(ty).or_else(|| ty.parts().into_iter().find_map(|part| within(part, test)))
    }
    row.field_names().into_iter().zip(row.fields()).find_map(|(name, ty)| Some((name, within(ty, test)?)))
}
