//! Reading CSV, JSON, Parquet and Delta into case classes.

use super::code::{Code, Tightness, escaped, indent, listed, string, strings};
use super::forms::{Filling, narrowed};
use super::saves::save;
use super::schemas::struct_type;
use super::types::{constructed, type_of};
use super::{Purpose, Writer};
use crate::data::{Stored, Type};
use crate::eval::{Expr, Op, cheap_value, tests_of_fields_from};
use crate::formats::{csv, json};
use crate::library::{Action, Body, Operator, Signature, Source};
use crate::spark::columns::needs_schema;
use crate::spark::program::{Folders, Reader};

/// The settings that are not the defaults of the helper `Csv`.
fn csv_settings(file: &csv::Description, is_one_split: bool) -> String {
    let dialect = &file.dialect;
    let columns: Vec<String> = dialect.columns.iter().map(|column| column.name.clone()).collect();
    let syntax = dialect.syntax;
    let character = |byte: u8| format!("'{}'", escaped(&char::from(byte).to_string()).replace('\'', "\\'"));
    let optional = |byte: Option<u8>| byte.map_or("None".into(), |byte| format!("Some({})", character(byte)));
    let layouts = dialect.layouts.iter().map(|layout| {
        let cells: Vec<String> = layout.cells.iter().map(|cell| format!("{cell:?}")).collect();
        format!("Rddsh.CsvLayout(Seq({}), {}, Seq({}))", strings(&layout.header), layout.width, cells.join(", "))
    });
    let typed = dialect.columns.iter().enumerate().filter(|(_, column)| column.ty != Type::Str);
    let typed: Vec<String> = typed.map(|(at, _)| at.to_string()).collect();
    let settings = [
        Some(format!("columns = Seq({})", strings(&columns))),
        dialect.header.is_none().then(|| "hasHeader = false".into()),
        dialect
            .header
            .as_ref()
            .filter(|names| **names != columns)
            .map(|names| format!("namesInFile = Seq({})", strings(names))),
        (dialect.layouts.len() > 1).then(|| format!("layouts = Seq({})", listed(&layouts.collect::<Vec<_>>()))),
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
        match dialect.suspicion {
            csv::Suspicion::Never => Some("trustsQuotes = true".into()),
            csv::Suspicion::IfTyped => Some("quotesOften = true".into()),
            csv::Suspicion::IfRare => None,
        },
        (!typed.is_empty()).then(|| format!("typed = Set({})", typed.join(", "))),
        match file.least_split {
            bytes if is_one_split || bytes == u64::MAX => Some("leastSplit = Long.MaxValue".into()),
            bytes => (bytes > 1).then(|| format!("leastSplit = {bytes}")),
        },
    ];
    format!("Rddsh.Csv({})", listed(&settings.into_iter().flatten().collect::<Vec<_>>()))
}

/// The method of the helper `Cell` that reads a value of this type.
fn scalar(ty: &Type) -> String {
    match (ty, ty.plain()) {
        (Type::Stored(Stored::Uuid), _) => "uuid".into(),
        (Type::Stored(Stored::TimeOfDay { unit, .. }), _) => {
            format!("timeOfDay(ChronoUnit.{})", format!("{unit:?}").to_uppercase())
        }
        (_, Type::Int) => "long".into(),
        (_, Type::Decimal(digits)) if digits.is_fixed => format!("amount({}, {})", digits.precision, digits.scale),
        (_, Type::Decimal(_)) => "bigDecimal".into(),
        (_, Type::NanoTimestamp) => "nanoTimestamp".into(),
        (_, plain) => plain.to_string().to_lowercase(),
    }
}

/// The method for Doubles whose sample would have been one of these Decimals, had it held a long one.
fn unrounded(decimals: &Type) -> String {
    format!("unrounded({})", decimals.digits().map_or(0, |digits| digits.scale))
}

pub(super) fn file_call(writer: &mut Writer, signature: &'static Signature, call: &Expr, mut filling: Filling) -> Code {
    let (form, more) = match signature.body {
        Body::Operator(Operator::Action(Action::Save(format))) => save(writer, format, call, &mut filling),
        Body::Operator(Operator::Source(Source::Rejects)) => (
            "$0.through(Rddsh.rejects(_)($1))".into(),
            vec![Code::call(type_of(writer, "Reject", call.ty.element()) + ".apply")],
        ),
        Body::Operator(_) => read(writer, signature, call, &mut filling),
        _ => ("Rddsh.parseJson($0)($1)".into(), vec![cell_reader(writer, call.ty.required(), None, None)]),
    };
    filling.args.extend(more.into_iter().map(|code| Some((code, Type::Unit))));
    writer.filled(signature, call, Some(&form), filling)
}

/// A form, and the arguments that it takes after the path.
fn read(writer: &mut Writer, signature: &Signature, call: &Expr, filling: &mut Filling) -> (String, Vec<Code>) {
    let row = call.ty.element();
    let readings = &writer.statement.checked.expect("a statement is being written").readings;
    let reading = readings.iter().find(|reading| reading.span == call.span && reading.row == *row);
    // The class is named after the file, if the path ends in text that is written out.
    let last = if let [_, .., last] = &call.args[0].args[..] { last } else { &call.args[0] };
    let path = last.as_constant().and_then(|_| cheap_value(last)).unwrap_or_default();
    let stem = path.str().rsplit('/').next().and_then(|name| name.split('.').next());
    type_of(writer, stem.filter(|stem| stem.starts_with(char::is_alphabetic)).unwrap_or(&writer.holder.clone()), row);

    let given = filling.args.split_off(1);
    let whole_number = |name: &str| {
        let at = signature.parameters.iter().position(|parameter| parameter.name == name)?;
        given.get(at - 1)?.as_ref().filter(|(_, ty)| ty.is_whole()).map(|(code, _)| code)
    };
    let partitions = Code::call(whole_number("minPartitions").map_or("sc.defaultParallelism".into(), narrowed));
    let reading = reading.expect("checking described the files");
    let folders = reading.folders.as_ref();
    let (form, mut more) = match &reading.reader {
        Reader::Csv(file) => {
            let settings = Code::call(csv_settings(file, partitions.text == "1"));
            let form = if reading.skips_bad_rows {
                "Rddsh.siftCsv($sc, $0, $1)($3)"
            } else {
                "Rddsh.readCsv($sc, $0, $1, $2)($3)"
            };
            (form, vec![settings, partitions, csv_row(writer, file, row, folders)])
        }
        Reader::Json { shape, has_lines } => {
            let form = if reading.skips_bad_rows {
                "Rddsh.siftJson($sc, $0)($3)"
            } else {
                "Rddsh.readJson($sc, $0, hasLines = $1, $2)($3)"
            };
            (
                form,
                vec![Code::call(has_lines.to_string()), partitions, cell_reader(writer, row, shape.as_ref(), folders)],
            )
        }
        Reader::Delta => {
            let version = whole_number("version").map_or("None".into(), |version| format!("Some({})", version.text));
            let columns = format!("Seq({})", strings(&row.field_names()));
            let more = vec![Code::call(version), Code::call(columns), cell_reader(writer, row, None, None)];
            return ("Rddsh.readDelta($sc, $0, version = $1, $2)($3)".into(), more);
        }
        Reader::DeclaredParquet => {
            let columns = Code::call(format!("Seq({})", strings(&row.field_names())));
            ("Rddsh.readParquet($sc, $0, columns = $1)($2)", vec![columns, cell_reader(writer, row, None, None)])
        }
        Reader::Parquet if needs_schema(row) => {
            let schema = struct_type(row, folders.map_or(usize::MAX, |folders| folders.first_field));
            (
                "Rddsh.readParquet($sc, $0, Some($1))($2)",
                vec![Code::call(schema), cell_reader(writer, row, None, folders)],
            )
        }
        Reader::Parquet => ("Rddsh.readParquet($sc, $0)($1)", vec![cell_reader(writer, row, None, folders)]),
    };
    let mut form = form.to_string();
    if reading.skips_bad_rows {
        let note = if writer.purpose == Purpose::Run { "shell.noteSkipped" } else { "Rddsh.warnOfSkipped" };
        form = format!("Rddsh.skipping({form})({note})");
    }
    let Some(folders) = folders else {
        let listing = if matches!(reading.reader, Reader::Parquet | Reader::DeclaredParquet) {
            "parquetPath"
        } else {
            "textPath"
        };
        return (form.replace("$0", &format!("Rddsh.{listing}($sc, $0)")), more);
    };
    writer.foldered.push((row.clone(), folders.first_field));
    more.push(Code::call(constructed(writer, row, with_folder_fields(Vec::new(), row, Some(folders)))));
    let (each, depth) = (form.replace("$0", "inFolder.glob"), folders.depth);
    (format!("Rddsh.readFolders($sc, $0, depth = {depth})(inFolder => {each})(inFolder => ${})", more.len()), more)
}

/// The files' own `fields` of a row, with those that are read from the helper `Folder` put in.
fn with_folder_fields(mut fields: Vec<String>, row: &Type, folders: Option<&Folders>) -> Vec<String> {
    let names = row.field_names();
    fields.resize(names.len(), "None".into());
    for at in folders.iter().flat_map(|folders| &folders.places) {
        fields[*at] = match row.fields()[*at].required() {
            Type::Str => format!("inFolder.text({})", string(&names[*at])),
            ty => format!("inFolder({}).map(_.{})", string(&names[*at]), scalar(ty)),
        };
    }
    fields
}

fn csv_cell(at: usize, column: &csv::CsvColumn) -> String {
    let method = match column.places {
        Some(places) if column.ty == Type::Double => unrounded(&places.decimal()),
        _ => scalar(&column.ty),
    };
    let is_declared = column.origin == csv::Origin::Declared;
    match column.ty {
        Type::Str if column.origin == csv::Origin::Assumed => format!("cells.assumedText({at})"),
        Type::Str => format!("cells.text({at})"),
        _ if column.ty.is_number() => {
            let point = if column.notation.point == b',' { ", point = ','" } else { "" };
            let sureness = if column.notation.is_sure { "" } else { ", isSure = false" };
            format!("cells.number({at}{point}{sureness}).map(_.{}{method})", if is_declared { "" } else { "uncoded." })
        }
        _ if column.ty.time_kind().is_some() && !is_declared => format!("cells({at}).map(_.onlyATime.{method})"),
        _ => format!("cells({at}).map(_.{method})"),
    }
}

fn csv_row(writer: &mut Writer, file: &csv::Description, row: &Type, folders: Option<&Folders>) -> Code {
    let cells = file.dialect.columns.iter().enumerate().map(|(at, column)| csv_cell(at, column));
    Code::new(
        format!(
            "{{ cells =>\n{}\n}}",
            indent(&constructed(writer, row, with_folder_fields(cells.collect(), row, folders)))
        ),
        Tightness::Braced,
    )
}

/// A function from a `Cell` to a `ty`. With a JSON `shape`, it refuses fields that are new.
fn cell_reader(writer: &mut Writer, ty: &Type, shape: Option<&json::Shape>, folders: Option<&Folders>) -> Code {
    let mut inner = |cell: &str, at: usize, ty: &Type| {
        let reader = cell_reader(writer, ty.present(), shape.and_then(|shape| shape.part(at)), None).as_arguments();
        format!("{cell}.map{reader}{}", if ty.is_optional() { "" } else { ".get" })
    };
    let text = match ty {
        Type::List(item) => format!("_.items.map({})", inner("_", 0, item)),
        Type::Map(key, value) => {
            format!(
                "_.entries{}.map {{ case (k, v) => ({}, {}) }}.pipe(Rddsh.OrderedMap.from(_))",
                if value.is_optional() { "" } else { ".filter(_._2.nonEmpty)" },
                inner("Some(k)", 0, key),
                inner("v", 1, value)
            )
        }
        Type::Record(names, types) => {
            let field = |(at, (name, ty)): (usize, (&String, &Type))| {
                let method = if shape.is_some() && *ty.required() != Type::Str { ".unlessMissing" } else { "" };
                inner(&format!("cell{method}({})", string(name)), at, ty)
            };
            let own_fields = folders.map_or(usize::MAX, |folders| folders.first_field);
            let own = names.iter().zip(types.iter()).enumerate().take(own_fields).map(field).collect();
            let fields = with_folder_fields(own, ty, folders);
            let check = shape.map_or(String::new(), |_| format!("cell.only({})\n", strings(names)));
            return Code::new(
                format!("{{ cell =>\n{}\n}}", indent(&(check + &constructed(writer, ty, fields)))),
                Tightness::Braced,
            );
        }
        _ if ty.time_kind().is_some() && matches!(shape, Some(json::Shape::Scalar(_))) => {
            format!("_.onlyATime.{}", scalar(ty))
        }
        _ if let Some(json::Shape::Fixed(places)) = shape => format!("_.{}", unrounded(&places.decimal())),
        Type::Str if matches!(shape, Some(json::Shape::Unseen)) => "_.assumedString".into(),
        _ => format!("_.{}", scalar(ty)),
    };
    Code::new(text, Tightness::Loose)
}

/// A filter of a reader of folders first leaves out those that it cannot want.
pub(super) fn filter(writer: &mut Writer, signature: &'static Signature, call: &Expr, mut filling: Filling) -> Code {
    let row = call.ty.element();
    let first = writer.foldered.iter().filter(|(ty, _)| ty == row).map(|(_, first)| *first).max();
    let Some(mut test) = first.and_then(|first| tests_of_fields_from(&call.args[1], first)) else {
        return writer.filled(signature, call, None, filling);
    };
    // The test is written for a second time, so it must bind its names again.
    test.rewrite(&mut |part| {
        if let Op::Block(slots) = &part.op {
            writer.statement.slots.retain(|slot, _| !slots.contains(slot));
        }
    });
    filling.args.push(Some((writer.expr(&test), Type::Unit)));
    writer.filled(signature, call, Some("$0.through(Rddsh.skipFolders(_)($2)).filter($1)"), filling)
}
