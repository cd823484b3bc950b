//! Saving text, CSV, JSON and Parquet.

use super::code::{Code, strings};
use super::forms::Filling;
use super::kinds::{Need, kind_argument};
use super::schemas::sql_type;
use super::{Purpose, Writer};
use crate::eval::Expr;
use crate::formats::columns_of;
use crate::library::FileFormat;
use crate::spark::columns::check_can_save;

/// A form, and the arguments that it takes after the rows, the path and `overwrite`.
pub(super) fn save(writer: &mut Writer, format: FileFormat, call: &Expr, filling: &mut Filling) -> (String, Vec<Code>) {
    let columns = columns_of(call.args[0].ty.element());
    let mut given = filling.args.split_off(3).into_iter().map(|arg| arg.map(|(code, _)| code));
    let guard = if format == FileFormat::Csv { given.next().flatten() } else { None };
    let folders = if format == FileFormat::Text { None } else { given.next().flatten() };
    let mode = given.next().flatten().map_or("None".into(), |mode| format!("Some({})", mode.text));
    let mut more = vec![folders.unwrap_or(Code::call("Nil")), Code::call(mode)];
    let list = |names: &[String]| Code::call(format!("Seq({})", strings(names)));
    let print = if writer.purpose == Purpose::Run { "shell.saved" } else { "println(_)" };
    let output = format!("Rddsh.Output($1, overwrite = $2, folders = $3, mode = $4, {print})");
    let kind = kind_argument(&columns, Need::Saving);
    let form = match format {
        FileFormat::Text => {
            format!("Rddsh.saveAsTextFile($0, {output}{})", kind_argument(call.args[0].ty.element(), Need::Text))
        }
        FileFormat::Json => {
            more.push(list(&columns.field_names()));
            format!("Rddsh.saveAsJson($0, {output}, $5{kind})")
        }
        FileFormat::Parquet => {
            if let Err(error) = check_can_save(&columns) {
                writer.refuse(error.at(call.span, "in this save"));
            }
            more.push(Code::call(sql_type(&columns)));
            format!("Rddsh.saveAsParquet($0, {output}, $5)")
        }
        FileFormat::Csv => {
            let named = columns.field_names().into_iter().zip(columns.fields());
            let texts: Vec<String> = named.filter(|(_, ty)| ty.is_text()).map(|(name, _)| name).collect();
            let guard = Code::call(guard.map_or("None".into(), |guard| format!("Some({})", guard.text)));
            more.extend([guard, list(&columns.field_names()), list(&texts)]);
            format!("Rddsh.saveAsCsv($0, {output}, guardFormulas = $5, $6, texts = $7{kind})")
        }
    };
    (form, more)
}
