//! The operators that read files.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::Arc;

use super::Driver;
use super::host::DriverHost;
use super::observer::Notice;
use crate::check::{Catalog, Notes};
use crate::data::text::to_source;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Argument, Expr, OperatorCall};
use crate::formats::csv::{Csv, Options};
use crate::formats::json::Json;
use crate::formats::text::{Lines, WholeFiles};
use crate::formats::{
    DeltaTable, FolderColumns, Foldered, InputFile, InputFormat, Lenient, Pipes, list_files, nested_folder,
    open_parquet, shown_path,
};
use crate::library::Source;
use crate::lineage::{Class, Compute, Lineage, RddId};
use crate::system;

#[derive(Default)]
pub struct Files {
    /// The inputs that checking the present statement opened, by call, for it to use when it runs.
    opened: HashMap<String, Arc<dyn InputFormat>>,
    pipes: Pipes,
}

/// Gives the checker the types of files and of RDDs named by id, and runs the jobs that it needs.
pub struct Types<'a> {
    pub host: DriverHost<'a>,
    pub may_run_jobs: bool,
    /// A file that cannot be read only leaves its statement unchecked.
    pub is_lenient: bool,
    /// A statement that has only been checked would save files first.
    pub follows_a_save: bool,
}

impl Catalog for Types<'_> {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type> {
        if self.may_run_jobs
            && let Some(row) = self.host.on_remote(|remote, host| remote.row_type(host, source, call))?
        {
            return Ok(row);
        }
        if self.follows_a_save && self.host.driver.remote.is_some() {
            return Err(Diagnostic::unchecked("a save may change these files first").at(call.span, "here"));
        }
        let cores = self.host.driver.default_parallelism();
        let Driver { files, lineage, .. } = self.host.driver;
        let found = match source {
            Source::ById => row_by_id(lineage, call),
            _ => files.open(source, call, cores).map(|input| input.row_type()),
        };
        let may_come_later = self.is_lenient || source == Source::ById && lineage.len() == 0;
        match found {
            Err(error) if may_come_later => {
                Err(Diagnostic::unchecked(error.message.clone()).at(call.span, "its type is not known yet"))
            }
            found => found,
        }
    }

    fn run(&mut self, expr: &Expr, notes: Option<&Notes>) -> Result<Value> {
        if !self.may_run_jobs {
            return Err(Diagnostic::unchecked("the fields of this pivot are only known once a job has run"));
        }
        self.host.evaluate(expr, notes)
    }
}

pub fn row_by_id(lineage: &Lineage, call: &OperatorCall) -> Result<Type> {
    match usize::try_from(call.value("id").int()) {
        Ok(id) if id < lineage.len() => Ok(lineage[id].row.clone()),
        _ => call
            .refuse("id", format!("no RDD has the id {}", call.value("id").int()))
            .map_err(|error| error.help(":lineage shows the ids")),
    }
}

impl Files {
    pub fn forget_inputs(&mut self) {
        self.opened.clear();
    }

    fn open(&mut self, source: Source, call: &OperatorCall, cores: usize) -> Result<Arc<dyn InputFormat>> {
        let spelt = |argument: &Argument| {
            if let Argument::Value(value, ty, _) = argument { to_source(value, ty, usize::MAX) } else { String::new() }
        };
        let key = format!("{}{:?}", call.signature.name, call.args.iter().map(spelt).collect::<Vec<_>>());
        if let Some(input) = self.opened.get(&key) {
            return Ok(input.clone());
        }
        if source == Source::Delta {
            let input = delta_table(call, call.value("path").str())?.open(cores)?;
            self.opened.insert(key, input.clone());
            return Ok(input);
        }
        // Spark reads text in at most two splits by default. The other readers use every core.
        let usual = if matches!(source, Source::TextFile | Source::WholeTextFiles) { cores.min(2) } else { cores };
        let given = if source == Source::Parquet { None } else { call.count("minPartitions")? };
        let partitions = given.unwrap_or(usual);
        #[cfg(feature = "native")]
        crate::formats::mend_tables(call.value("path").str())?;
        let files = list_files(call.value("path").str(), &mut self.pipes)?;
        let is_text = matches!(source, Source::TextFile | Source::WholeTextFiles);
        let input = if is_text {
            open_text(source, files, partitions)?
        } else {
            open_records(source, call, files, partitions)?
        };
        input.files().into_iter().filter_map(InputFile::object).for_each(|object| object.end_opening());
        if !is_text {
            self.opened.insert(key, input.clone());
        }
        Ok(input)
    }
}

fn open_text(source: Source, files: Vec<InputFile>, partitions: usize) -> Result<Arc<dyn InputFormat>> {
    // Lines have no columns, so to Spark a `name=value` folder is a folder like any other.
    if let Some(file) = files.iter().find(|file| file.depth > 0) {
        let folders: Vec<_> = file.path.ancestors().collect();
        return Err(nested_folder(folders[file.depth], folders[file.depth + 1]));
    }
    files.iter().try_for_each(InputFile::check_is_text)?;
    Ok(if source == Source::TextFile {
        Arc::new(Lines::new(files, partitions))
    } else {
        Arc::new(WholeFiles::new(files, partitions))
    })
}

fn open_records(
    source: Source,
    call: &OperatorCall,
    files: Vec<InputFile>,
    partitions: usize,
) -> Result<Arc<dyn InputFormat>> {
    let (mut types, skips) = (declared_types(call)?, skips_bad_rows(source, call)?);
    let folders = FolderColumns::of(&files, &mut types)?;
    let (mut input, unopened): (Arc<dyn InputFormat>, _) = match source {
        Source::Csv => (Arc::new(Csv::new(files, Options { types, ..csv_options(call)? }, partitions)?), Vec::new()),
        Source::Json => (Arc::new(Json::new(files, &types, partitions, skips)?), Vec::new()),
        _ => open_parquet(files, &types, folders.as_ref(), partitions)?,
    };
    if skips {
        input = Arc::new(Lenient(input));
    }
    if let Some(folders) = folders {
        input = Arc::new(Foldered::new(input, unopened, folders));
    }
    Ok(input)
}

pub fn delta_table<'a>(call: &OperatorCall, path: &'a str) -> Result<DeltaTable<'a>> {
    let version = call.given("version").map(|(version, ..)| {
        u64::try_from(version.int()).or_else(|_| call.refuse("version", "a version cannot be negative"))
    });
    Ok(DeltaTable { path, version: version.transpose()?, types: declared_types(call)? })
}

pub fn skips_bad_rows(source: Source, call: &OperatorCall) -> Result<bool> {
    if let Source::Parquet | Source::Delta = source {
        return Ok(false);
    }
    match call.given("onError").map(|(choice, ..)| choice.str()) {
        None | Some("fail") => Ok(false),
        Some("skip") => Ok(true),
        Some(_) => call.refuse("onError", "onError must be \"fail\" or \"skip\""),
    }
}

pub fn declared_types(call: &OperatorCall) -> Result<Vec<(String, String)>> {
    match call.given("types") {
        None => Ok(Vec::new()),
        Some((names, Type::Record(columns, types), _)) if types.iter().all(|ty| *ty == Type::Str) => {
            Ok(columns.iter().cloned().zip(names.items().iter().map(|name| name.str().into())).collect())
        }
        Some(_) => call.refuse("types", "types must be a record of type names, such as (zip = \"String\")"),
    }
}

pub fn csv_options(call: &OperatorCall) -> Result<Options> {
    let text = |name| call.given(name).map(|(value, ..)| value.str().to_string());
    let nulls = match call.given("nulls") {
        None => Vec::new(),
        Some((one, Type::Str | Type::Char, _)) => vec![one.str().into()],
        Some((several, ty, _)) if ty.fits(&Type::Str.list()) => {
            several.items().iter().map(|null| null.str().into()).collect()
        }
        Some(_) => {
            return call.refuse("nulls", "nulls must be a String or a list of them, such as List(\"NA\", \"-\")");
        }
    };
    let skip = call
        .given("skip")
        .map(|(lines, ..)| usize::try_from(lines.int()).or_else(|_| call.refuse("skip", "skip cannot be negative")));
    Ok(Options {
        separator: text("sep"),
        header: call.given("header").map(|(flag, ..)| flag.is_true()),
        skip: skip.transpose()?,
        decimal: text("decimal"),
        encoding: text("encoding"),
        types: declared_types(call)?,
        ragged: call.value("ragged").is_true(),
        nulls,
        quote: text("quote"),
        escape: text("escape"),
    })
}

pub fn read_files(host: &mut DriverHost, source: Source, call: &OperatorCall) -> Result<RddId> {
    if source == Source::Stdin {
        return read_stdin(host.driver, call);
    }
    let (path, span) = (&shown_path(call.value("path").str()), call.span_of("path"));
    let (cores, files) = (host.driver.default_parallelism(), &mut host.driver.files);
    let input = files.open(source, call, cores).map_err(|error| error.or_at(span, "while reading this"))?;
    files.pipes.forget_named();
    for doubt in input.doubts() {
        host.warn(doubt.clone().at(span, "in this file"))?;
    }
    if let row @ Type::Record(..) = input.row_type() {
        host.observer.notify(Notice::Read { path, inferred: input.inferred(), row })?;
    }
    let class = if source == Source::WholeTextFiles { Class::WholeTextFile } else { Class::Hadoop };
    host.driver.lineage.files(call.site(), class, path, input)
}

pub fn read_rejects(host: &mut DriverHost, call: &OperatorCall) -> Result<RddId> {
    let lineage = &mut host.driver.lineage;
    let rows = &lineage[call.rdd("self")];
    let read = rows.path.clone().zip(rows.dependencies.first());
    if let Some((path, splits)) = read
        && let Compute::Read(input) = &lineage[splits.parent()].compute
        && let Some(rejects) = input.rejects()
    {
        return lineage.files(call.site(), Class::Hadoop, &path, rejects);
    }
    call.refuse("self", "only the RDD of a reader that skips bad rows has rejects")
        .map_err(|error| error.help("write rows = csv(\"file.csv\", onError = \"skip\"), and then rows.rejects"))
}

impl Driver {
    pub fn stdin(&mut self) -> Result<InputFile> {
        if self.config.stdin_is_taken || std::io::stdin().is_terminal() {
            return Err(Diagnostic::error("no data is piped to standard input").help(system::HELP_FOR_NO_PIPE));
        }
        Ok(self.files.pipes.stdin().map_err(|error| format!("cannot read standard input: {error}"))?)
    }
}

fn read_stdin(driver: &mut Driver, call: &OperatorCall) -> Result<RddId> {
    let file = driver.stdin()?;
    let lines = Lines::new(vec![file], driver.default_parallelism().min(2));
    driver.lineage.files(call.site(), Class::Hadoop, "stdin", Arc::new(lines))
}
