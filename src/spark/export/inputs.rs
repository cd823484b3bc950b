//! The types of the files that Spark is to read: sampled, declared, or saved by the script that is being exported.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::data::{Digits, TimeUnit, Type};
use crate::diagnostic::{Diagnostic, Result, Severity, nearest};
use crate::driver::{csv_options, declared_types, delta_table, skips_bad_rows};
use crate::eval::{Expr, Op, OperatorCall, cheap_value};
use crate::formats::csv::{Csv, Description, Options};
use crate::formats::json::{Json, field_type};
use crate::formats::{
    FolderColumns, InputFile, InputFormat, Listing, Pipes, columns_of, look_for_files, named_type, open_parquet,
    shown_path, with_folder_columns,
};
use crate::library::{Action, Body, FileFormat, Operator, Signature, Source};
use crate::spark::columns::{check_can_read, needs_schema};
use crate::spark::program::{Folders, Reader, Reading};
use crate::stores::{is_url, is_web};

const UNKNOWN_PATH: &str = "the path is only known when the script runs";

/// A folder here with the starts of some files, which goes when this is dropped.
pub type Fetched = Box<dyn AsRef<Path>>;
/// Has a running driver fetch those of the files at a path.
type Fetch<'a> = Option<&'a mut dyn FnMut(&str) -> Result<Fetched>>;

#[derive(Default)]
pub struct Inputs {
    /// Those of the statement being checked.
    pub readings: Vec<Rc<Reading>>,
    /// The rows that the script has saved so far, by path.
    saved: HashMap<String, Saved>,
}

struct Saved {
    /// The fields that are in the files, as the script had them.
    row: Type,
    folders: Vec<(String, Type)>,
    /// The rows may have joined a table, which then has the last word on their types.
    has_mode: bool,
}

struct Described {
    row: Type,
    reader: Reader,
    folders: Option<Folders>,
    findings: Findings,
}

#[derive(Default)]
struct Findings {
    inferred: Option<String>,
    doubts: Vec<Diagnostic>,
}

impl Findings {
    fn of(input: &dyn InputFormat) -> Findings {
        Findings { inferred: input.inferred(), doubts: input.doubts().to_vec() }
    }
}

impl Described {
    fn plain((row, reader): (Type, Reader)) -> Described {
        Described { row, reader, folders: None, findings: Findings::default() }
    }

    /// With a level of folders for each of `columns`.
    fn in_folders((own, reader): (Type, Reader), columns: &[(String, Type)]) -> Described {
        let (row, places) = with_folder_columns(&own, columns);
        let folders =
            (!places.is_empty()).then(|| Folders { depth: places.len(), first_field: own.fields().len(), places });
        Described { row, reader, folders, findings: Findings::default() }
    }
}

/// Saved rows as a reader gives them: records whose fields may be None. `plain` does that for a plain value.
fn as_read(ty: &Type, plain: fn(&Type) -> Type) -> Type {
    match ty {
        Type::Tuple(_) | Type::Record(..) => {
            let fields = ty.fields().iter().map(|field| as_read(field, plain).optional());
            Type::record(ty.field_names().into_iter().zip(fields))
        }
        Type::List(item) | Type::Set(item) => as_read(item, plain).list(),
        Type::Cell(held) | Type::Option(held) => as_read(held, plain).optional(),
        Type::Map(key, value) => Type::Map(as_read(key.present(), plain).into(), as_read(value, plain).into()),
        Type::Nothing | Type::Unit | Type::Char => Type::Str,
        other => plain(other),
    }
}

fn from_parquet(saved: &Type) -> Type {
    match saved {
        Type::Int => Type::Long,
        Type::Decimal(digits) => Type::Decimal(Digits::fixed(digits.precision, digits.scale)),
        other => other.clone(),
    }
}

/// What a sample would show, as far as the type tells. A Decimal that may be long stays one.
fn from_text(saved: &Type) -> Type {
    match saved.plain() {
        _ if let Some((unit, has_zone)) = saved.time_kind() => Type::timestamp(unit.max(TimeUnit::Micros), has_zone),
        Type::Long => Type::Int,
        Type::Float => Type::Double,
        Type::Decimal(digits) if u32::from(digits.precision) <= f64::DIGITS => {
            if digits.scale == 0 {
                Type::Int
            } else {
                Type::Double
            }
        }
        plain => plain.clone(),
    }
}

impl Inputs {
    pub fn note_saves(&mut self, expr: &Expr) {
        if let Op::Call(Signature { body: Body::Operator(Operator::Action(Action::Save(format))), parameters, .. }) =
            expr.op
            && *format != FileFormat::Text
            && !expr.args[1].any(&|part| matches!(part.op, Op::Local(..)))
            && let Some(path) = cheap_value(&expr.args[1])
        {
            let row = columns_of(expr.args[0].ty.element());
            let given = |name: &str| {
                let at = parameters.iter().position(|parameter| parameter.name == name)?;
                expr.args.get(at).filter(|arg| arg.ty != Type::Unit)
            };
            let naming = given("partitionBy").and_then(cheap_value);
            let has_mode = given("mode").is_some_and(|mode| cheap_value(mode) != Some("overwrite".into()));
            let mut own: Vec<_> = row.field_names().into_iter().zip(row.fields().iter().cloned()).collect();
            let mut folders = Vec::new();
            for name in naming.iter().flat_map(|names| names.items()) {
                let naming = own.extract_if(.., |field| field.0 == name.str());
                folders.extend(naming.map(|(name, ty)| (name, as_read(&ty, from_text).optional())));
            }
            self.saved.insert(path.str().into(), Saved { row: Type::record(own), folders, has_mode });
        }
        expr.args.iter().for_each(|arg| self.note_saves(arg));
    }

    fn describe(&self, source: Source, call: &OperatorCall, fetch: Fetch) -> Result<Described> {
        let path = call.given("path").map(|(path, ..)| path.str());
        #[cfg(feature = "native")]
        path.map(crate::formats::mend_tables).transpose()?;
        if let Some(Saved { row, folders, has_mode }) = path.and_then(|path| self.saved.get(path))
            && source != Source::Delta
            && !(*has_mode && path.is_some_and(is_here))
        {
            return of_saved(source, call, row, folders);
        }
        if path.is_some_and(is_web) {
            let error = Diagnostic::error("Spark cannot read from a web server").at(call.span_of("path"), "this one");
            return Err(error.help("copy the file to a store, or to a folder that every worker has"));
        }
        if source == Source::Delta {
            return of_table(call, path).map(Described::plain);
        }
        let reason = match path.map(files_at).transpose()? {
            Some(Listing::Files(files)) => return of_sample(source, call, files),
            Some(Listing::Absent(reason)) if let Some(fetch) = fetch => return of_fetched(source, call, fetch, reason),
            _ if call.given("types").is_some() => return of_declared(source, call).map(Described::plain),
            Some(Listing::Absent(reason)) => reason.message.clone(),
            None => UNKNOWN_PATH.into(),
        };
        Err(not_sampled(call, &reason))
    }
}

fn is_here(path: &str) -> bool {
    matches!(look_for_files(path, &mut Pipes::default()), Ok(Listing::Files(_)))
}

/// A cluster may reach a store that this machine cannot.
fn is_out_of_reach(path: &str, error: &Diagnostic) -> bool {
    is_url(path) && error.message.starts_with("cannot read")
}

fn files_at(path: &str) -> Result<Listing> {
    match look_for_files(path, &mut Pipes::default()) {
        Err(error) if is_out_of_reach(path, &error) => Ok(Listing::Absent(error)),
        listing => listing,
    }
}

fn not_sampled(call: &OperatorCall, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("the types of this {} cannot be sampled from here", call.signature.name))
        .at(call.span_of("path"), reason)
        .help("name every column, in order: types = (id = \"Int\", name = \"String\")")
}

fn of_table(call: &OperatorCall, path: Option<&str>) -> Result<(Type, Reader)> {
    let reason = match path {
        Some(path) => match delta_table(call, path)?.row_type_if_here() {
            Ok(Some(row)) => return Ok((row, Reader::Delta)),
            Ok(None) => "no such table is found from this machine".into(),
            Err(error) if is_out_of_reach(path, &error) => error.message.clone(),
            Err(error) => return Err(error),
        },
        None => UNKNOWN_PATH.into(),
    };
    if call.given("types").is_some() { of_declared(Source::Delta, call) } else { Err(not_sampled(call, &reason)) }
}

fn of_sample(source: Source, call: &OperatorCall, files: Vec<InputFile>) -> Result<Described> {
    let mut types = declared_types(call)?;
    let folders = FolderColumns::of(&files, &mut types)?;
    let (own, mut findings) = match source {
        Source::Csv => {
            let input = Csv::new(files, Options { types, ..csv_options(call)? }, 1)?;
            let (findings, file) = (Findings::of(&input), input.describe()?);
            ((file.row_type(), Reader::Csv(file)), findings)
        }
        Source::Json => {
            let input = Json::new(files, &types, 1, skips_bad_rows(source, call)?)?;
            let (findings, (shape, has_lines)) = (Findings::of(&input), input.describe());
            ((shape.ty(), Reader::Json { shape: Some(shape), has_lines }), findings)
        }
        _ => ((parquet_row(files, &types, folders.as_ref())?, Reader::Parquet), Findings::default()),
    };
    if let Some(folders) = &folders {
        findings.inferred = folders.added_to(findings.inferred);
    }
    Ok(Described { findings, ..Described::in_folders(own, folders.as_ref().map_or(&[], |folders| &folders.columns)) })
}

/// For files that are not here, for this `reason`.
fn of_fetched(
    source: Source,
    call: &OperatorCall,
    fetch: &mut dyn FnMut(&str) -> Result<Fetched>,
    reason: Diagnostic,
) -> Result<Described> {
    let (path, span) = (call.value("path").str(), call.span_of("path"));
    let at_path = |error: Diagnostic| {
        if error.severity == Severity::Error { error.or_at(span, "while reading this") } else { error }
    };
    let fetched = fetch(path).map_err(at_path)?;
    let folder = (*fetched).as_ref().to_string_lossy();
    match look_for_files(&folder, &mut Pipes::default())? {
        Listing::Files(files) => of_sample(source, call, files)
            .map_err(|error| error.note(format!("the driver fetched the start of {} to {folder}", shown_path(path)))),
        Listing::Absent(_) if path.contains(":/") => {
            Err(at_path(Diagnostic::error(format!("Spark finds no files at {}", shown_path(path)))))
        }
        Listing::Absent(_) => Err(at_path(reason)),
    }
}

fn parquet_row(files: Vec<InputFile>, types: &[(String, String)], folders: Option<&FolderColumns>) -> Result<Type> {
    let row = open_parquet(files.clone(), types, folders, 1)?.0.row_type();
    check_can_read(&row)?;
    // Spark takes a schema on trust, and would read a time of one unit as one of another.
    let has_other_types = |file: &InputFile| {
        open_parquet(vec![file.clone()], &[], folders, 1).is_ok_and(|(own, _)| own.row_type() != row)
    };
    if needs_schema(&row) && files.iter().filter(|file| file.len > 0).any(has_other_types) {
        let error = Diagnostic::error(
            "Spark can read a UUID or a time of day only from files that are all read with their own types",
        );
        return Err(error.help("leave out `types`, and read files whose columns differ one by one"));
    }
    Ok(row)
}

/// The fields that `types` names.
fn declared_fields(source: Source, call: &OperatorCall) -> Result<Vec<(String, Type)>> {
    let field = |(name, ty): (String, String)| {
        Ok((name, if source == Source::Json { field_type(&ty)? } else { named_type(&ty)? }.optional()))
    };
    declared_types(call)?.into_iter().map(field).collect()
}

fn of_declared(source: Source, call: &OperatorCall) -> Result<(Type, Reader)> {
    Ok((
        Type::record(declared_fields(source, call)?),
        match source {
            Source::Csv => Reader::Csv(Description::declared(csv_options(call)?)?),
            Source::Json => Reader::Json { shape: None, has_lines: true },
            Source::Delta => Reader::Delta,
            _ => Reader::DeclaredParquet,
        },
    ))
}

fn of_saved(source: Source, call: &OperatorCall, saved: &Type, folders: &[(String, Type)]) -> Result<Described> {
    let read = as_read(saved, if source == Source::Parquet { from_parquet } else { from_text });
    let declared = declared_fields(source, call)?;
    let known = [read.field_names(), folders.iter().map(|(name, _)| name.clone()).collect()].concat();
    if let Some((name, _)) = declared.iter().find(|(name, _)| !known.contains(name)) {
        let error = Diagnostic::error(format!("types names `{name}`, and the saved rows have no such column"));
        return Err(error.at(call.span_of("types"), "here").maybe_help(nearest(name, &known)));
    }
    let field = |(name, own): (String, &Type)| {
        let ty = match declared.iter().find(|field| field.0 == name) {
            // A time keeps its nanoseconds, and its lack of a zone.
            Some((_, ty)) if *ty.present() == Type::Timestamp && own.present().time_kind().is_some() => own.clone(),
            Some((_, ty)) => ty.clone(),
            None if source == Source::Csv && !own.present().parts().is_empty() => Type::Str.optional(),
            None => own.clone(),
        };
        (name, ty)
    };
    let row = Type::record(read.field_names().into_iter().zip(read.fields()).map(field));
    let reader = match source {
        Source::Csv => {
            let mut options = csv_options(call)?;
            options.types = row.field_names().into_iter().map(|name| (name, Type::Str.to_string())).collect();
            options.separator = options.separator.or(call.value("path").str().ends_with(".tsv").then(|| "\t".into()));
            let mut file = Description::declared(options)?;
            for (column, ty) in file.dialect.columns.iter_mut().zip(row.fields()) {
                column.ty = ty.present().clone();
            }
            // Cells may hold line ends.
            (file.dialect.quotes_mark_text, file.least_split) = (true, u64::MAX);
            Reader::Csv(file)
        }
        Source::Json => Reader::Json { shape: None, has_lines: true },
        _ => Reader::Parquet,
    };
    let as_declared = |column: &(String, Type)| declared.iter().find(|it| it.0 == column.0).unwrap_or(column).clone();
    Ok(Described::in_folders((row, reader), &folders.iter().map(as_declared).collect::<Vec<_>>()))
}

impl Inputs {
    pub fn row_type(&mut self, source: Source, call: &OperatorCall, fetch: Fetch) -> Result<Type> {
        if source == Source::ById {
            let error = Diagnostic::error("Spark numbers its RDDs differently, so an id cannot name one there");
            return Err(error.at(call.span, "here").help("bind the RDD to a name, and use that"));
        }
        let Described { row, reader, folders, findings: Findings { inferred, doubts } } =
            self.describe(source, call, fetch)?;
        let skips_bad_rows = skips_bad_rows(source, call)?;
        let path = shown_path(call.value("path").str());
        let doubts = doubts.into_iter().map(|doubt| doubt.at(call.span_of("path"), "in this file")).collect();
        let reading =
            Reading { span: call.span, row: row.clone(), reader, skips_bad_rows, folders, path, inferred, doubts };
        self.readings.push(Rc::new(reading));
        Ok(row)
    }
}
