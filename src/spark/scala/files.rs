//! Reading CSV, JSON and Parquet into case classes, and saving.

use super::Writer;
use super::code::{Code, Tightness, escaped, indent, listed, string, strings};
use super::forms::{Filling, narrowed};
use super::types::{constructed, type_of};
use crate::data::Type;
use crate::expr::table::{Action, Body, FileFormat, Operator, Signature};
use crate::expr::{Expr, cheap_value};
use crate::formats::{columns_of, csv, json};
use crate::spark::program::Reader;

/// The settings that are not the defaults of the helper `Csv`.
fn csv_settings(file: &csv::Description, is_one_split: bool) -> String {
    let dialect = &file.dialect;
    let columns: Vec<String> = dialect.columns.iter().map(|column| column.name.clone()).collect();
    let syntax = dialect.syntax;
    let character = |byte: u8| format!("'{}'", escaped(&char::from(byte).to_string()).replace('\'', "\\'"));
    let optional = |byte: Option<u8>| byte.map_or("None".into(), |byte| format!("Some({})", character(byte)));
    let settings = [
        Some(format!("columns = Seq({})", strings(&columns))),
        dialect.header.is_none().then(|| "hasHeader = false".into()),
        dialect
            .header
            .as_ref()
            .filter(|names| **names != columns)
            .map(|names| format!("namesInFile = Seq({})", strings(names))),
        (syntax.separator != b',').then(|| format!("separator = {}", character(syntax.separator))),
        (syntax.quote != Some(b'"')).then(|| format!("quote = {}", optional(syntax.quote))),
        syntax.escape.is_some().then(|| format!("escape = {}", optional(syntax.escape))),
        (file.charset != "UTF-8").then(|| format!("charset = {}", string(file.charset))),
        (dialect.skip > 0).then(|| format!("skipLines = {}", dialect.skip)),
        (dialect.titles > 0).then(|| format!("titleRows = {}", dialect.titles)),
        (!dialect.nulls.is_empty()).then(|| format!("nulls = Seq({})", strings(&dialect.nulls))),
        dialect.ragged.then(|| "isRagged = true".into()),
        dialect.is_padded.then(|| "isPadded = true".into()),
        dialect.quotes_mark_text.then(|| "quotesMarkText = true".into()),
        match file.least_split {
            bytes if is_one_split || bytes == u64::MAX => Some("leastSplit = Long.MaxValue".into()),
            bytes => (bytes > 1).then(|| format!("leastSplit = {bytes}")),
        },
    ];
    format!("Rddsh.Csv({})", listed(&settings.into_iter().flatten().collect::<Vec<_>>()))
}

/// The method of the helper `Cell` that reads a value of this type.
fn scalar(ty: &Type) -> String {
    if *ty == Type::Int { "long".into() } else { ty.to_string().to_lowercase() }
}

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
        Type::Nothing | Type::Unit => "StringType".into(),
        plain => format!("{plain}Type"),
    }
}

pub(super) fn file_call(writer: &mut Writer, signature: &'static Signature, call: &Expr, mut filling: Filling) -> Code {
    let (form, more) = match signature.body {
        Body::Operator(Operator::Action(Action::Save(format))) => save(format, call.args[0].ty.element()),
        _ => read(writer, signature, call, &mut filling),
    };
    filling.args.extend(more.into_iter().map(|code| Some((code, Type::Unit))));
    writer.filled(signature, call, Some(form), filling)
}

/// A form, and the arguments that it takes after the path.
fn read(writer: &mut Writer, signature: &Signature, call: &Expr, filling: &mut Filling) -> (&'static str, Vec<Code>) {
    let row = call.ty.element();
    let readings = &writer.statement.checked.expect("a statement is being written").readings;
    let reading = readings.iter().find(|reading| reading.span == call.span && reading.row == *row);
    // The class is named after the file, if the path ends in text that is written out.
    let last = if let [_, .., last] = &call.args[0].args[..] { last } else { &call.args[0] };
    let path = last.as_constant().and_then(|_| cheap_value(last)).unwrap_or_default();
    let stem = path.str().rsplit('/').next().and_then(|name| name.split('.').next());
    type_of(writer, stem.filter(|stem| stem.starts_with(char::is_alphabetic)).unwrap_or(&writer.holder.clone()), row);

    let given = filling.args.split_off(1);
    let at = signature.parameters.iter().position(|parameter| parameter.name == "minPartitions");
    let count = at.and_then(|at| given.into_iter().nth(at - 1)).flatten().filter(|(_, ty)| *ty == Type::Int);
    let partitions = Code::call(count.map_or("sc.defaultParallelism".into(), |(count, _)| narrowed(&count)));
    match &reading.expect("checking described the files").reader {
        Reader::Csv(file) => {
            let settings = Code::call(csv_settings(file, partitions.text == "1"));
            ("Rddsh.readCsv($sc, $0, $1, $2)($3)", vec![settings, partitions, csv_row(writer, file, row)])
        }
        Reader::Json { shape, has_lines } => {
            let more = vec![Code::call(has_lines.to_string()), partitions, cell_reader(writer, row, shape.as_ref())];
            ("Rddsh.readJson($sc, $0, hasLines = $1, $2)($3)", more)
        }
        Reader::Parquet => ("Rddsh.readParquet($sc, $0)($1)", vec![cell_reader(writer, row, None)]),
    }
}

fn csv_row(writer: &mut Writer, file: &csv::Description, row: &Type) -> Code {
    let cells = file.dialect.columns.iter().enumerate().map(|(at, column)| {
        let method =
            if (&column.ty, column.point) == (&Type::Double, b',') { "commaDouble".into() } else { scalar(&column.ty) };
        match column.ty {
            Type::Str => format!("cells.text({at})"),
            Type::Int | Type::Double if !column.is_declared => format!("cells({at}).map(_.uncoded.{method})"),
            _ => format!("cells({at}).map(_.{method})"),
        }
    });
    Code::new(format!("{{ cells =>\n{}\n}}", indent(&constructed(writer, row, cells.collect()))), Tightness::Braced)
}

/// A function from a `Cell` to a `ty`. With a JSON `shape`, it refuses fields that are new.
fn cell_reader(writer: &mut Writer, ty: &Type, shape: Option<&json::Shape>) -> Code {
    let mut inner = |cell: &str, at: usize, ty: &Type| {
        let reader = cell_reader(writer, ty.required(), shape.and_then(|shape| shape.part(at))).as_arguments();
        format!("{cell}.map{reader}{}", if ty.is_optional() { "" } else { ".get" })
    };
    let text = match ty {
        Type::List(item) => format!("_.items.map({})", inner("_", 0, item)),
        Type::Map(key, value) => {
            format!(
                "_.entries.map {{ case (k, v) => ({}, {}) }}.to(Rddsh.OrderedMap)",
                inner("Some(k)", 0, key),
                inner("v", 1, value)
            )
        }
        Type::Record(names, types) => {
            let field = |(at, (name, ty)): (usize, (&String, &Type))| inner(&format!("cell({})", string(name)), at, ty);
            let fields = names.iter().zip(types.iter()).enumerate().map(field).collect();
            let check = shape.map_or(String::new(), |_| format!("cell.only({})\n", strings(names)));
            return Code::new(
                format!("{{ cell =>\n{}\n}}", indent(&(check + &constructed(writer, ty, fields)))),
                Tightness::Braced,
            );
        }
        _ => format!("_.{}", scalar(ty)),
    };
    Code::new(text, Tightness::Loose)
}

/// A form, and the arguments that it takes after the user's.
fn save(format: FileFormat, row: &Type) -> (&'static str, Vec<Code>) {
    let columns = columns_of(row);
    match format {
        FileFormat::Text => ("Rddsh.saveAsTextFile($0, $1, overwrite = $2)", Vec::new()),
        FileFormat::Json => (
            "Rddsh.saveAsJson($0, $1, overwrite = $2, hasFields = $3)",
            vec![Code::call((!row.fields().is_empty()).to_string())],
        ),
        FileFormat::Parquet => {
            ("Rddsh.saveAsParquet($0, $1, overwrite = $2, $3)", vec![Code::call(parquet_type(&columns))])
        }
        FileFormat::Csv => {
            let marked = columns.fields().iter().position(|ty| *ty.required() != Type::Str);
            let marked = marked.map_or("None".into(), |at| format!("Some({at})"));
            let more = [format!("Seq({})", strings(&columns.field_names())), marked];
            (
                "Rddsh.saveAsCsv($0, $1, overwrite = $2, guardFormulas = $3, $4, markEmpty = $5)",
                more.map(Code::call).into(),
            )
        }
    }
}
