//! Saving text, CSV, JSON and Parquet.

use super::code::{Code, listed, string, strings};
use super::forms::Filling;
use super::{Purpose, Writer};
use crate::data::Type;
use crate::eval::Expr;
use crate::formats::columns_of;
use crate::library::FileFormat;

fn parquet_type(ty: &Type) -> String {
    match ty.required() {
        Type::Int => "LongType".into(),
        Type::List(item) => format!("ArrayType({}, containsNull = {})", parquet_type(item), item.is_optional()),
        Type::Map(key, value) => format!("MapType({}, {})", parquet_type(key), parquet_type(value)),
        row @ (Type::Tuple(_) | Type::Record(..)) => {
            let field = |(name, ty): (String, &Type)| format!("StructField({}, {})", string(&name), parquet_type(ty));
            format!(
                "StructType(Seq({}))",
                listed(&row.field_names().into_iter().zip(row.fields()).map(field).collect::<Vec<_>>())
            )
        }
        Type::Nothing | Type::Unit | Type::Char => "StringType".into(),
        plain => format!("{plain}Type"),
    }
}

/// A form, and the arguments that it takes after the rows, the path and `overwrite`.
pub(super) fn save(writer: &Writer, format: FileFormat, call: &Expr, filling: &mut Filling) -> (String, Vec<Code>) {
    let columns = columns_of(call.args[0].ty.element());
    let mut given = filling.args.split_off(3).into_iter().map(|arg| arg.map(|(code, _)| code));
    let guard = if format == FileFormat::Csv { given.next().flatten() } else { None };
    let mut more = vec![given.next().flatten().unwrap_or(Code::call("Nil"))];
    let list = |names: &[String]| Code::call(format!("Seq({})", strings(names)));
    let print = if writer.purpose == Purpose::Run { "shell.saved" } else { "println(_)" };
    let output = format!("Rddsh.Output($1, overwrite = $2, folders = $3, {print})");
    let form = match format {
        FileFormat::Text => format!("Rddsh.saveAsTextFile($0, {output})"),
        FileFormat::Json => {
            more.push(list(&columns.field_names()));
            format!("Rddsh.saveAsJson($0, {output}, $4)")
        }
        FileFormat::Parquet => {
            more.push(Code::call(parquet_type(&columns)));
            format!("Rddsh.saveAsParquet($0, {output}, $4)")
        }
        FileFormat::Csv => {
            let named = columns.field_names().into_iter().zip(columns.fields());
            let texts: Vec<String> =
                named.filter(|(_, ty)| *ty.required() == Type::Str).map(|(name, _)| name).collect();
            let guard = Code::call(guard.map_or("None".into(), |guard| format!("Some({})", guard.text)));
            more.extend([guard, list(&columns.field_names()), list(&texts)]);
            format!("Rddsh.saveAsCsv($0, {output}, guardFormulas = $4, $5, texts = $6)")
        }
    };
    (form, more)
}
