//! The operators that read and save files.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::Arc;

use super::Session;
use super::jobs::Job;
use crate::data::Type;
use crate::data::text::{quoted, to_source};
use crate::executor::{Buffer, Place};
use crate::expr::table::{FileFormat, Source};
use crate::expr::{Argument, Catalog, OperatorCall};
use crate::formats::csv::{Csv, Options};
use crate::formats::json::Json;
use crate::formats::parquet::Parquet;
use crate::formats::text::{Lines, WholeFiles};
use crate::formats::{Batches, Destination, InputFile, InputFormat, Layout, RowWriter, list_files};
use crate::lineage::{Class, Lineage, RddId};
use crate::syntax::{Diagnostic, Result};

#[derive(Default)]
pub(super) struct Files {
    /// The inputs that checking the present statement opened, by call, for it to use when it runs.
    opened: HashMap<String, Arc<dyn InputFormat>>,
    stdin: Option<InputFile>,
    /// A file that cannot be read only leaves its statement unchecked.
    pub is_lenient: bool,
}

/// Gives the checker the types of files and of RDDs named by id.
pub(super) struct Reader<'a> {
    pub files: &'a mut Files,
    pub lineage: &'a Lineage,
    pub cores: usize,
}

impl Catalog for Reader<'_> {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type> {
        let found = if source == Source::ById {
            row_by_id(self.lineage, call)
        } else {
            self.files.open(source, call, self.cores).map(|input| input.row_type())
        };
        found.map_err(|error| match self.files.is_lenient || source == Source::ById && self.lineage.len() == 0 {
            true => Diagnostic::warning(error.message.clone()).at(call.span, "its type is not known yet"),
            false => error,
        })
    }
}

pub(super) fn row_by_id(lineage: &Lineage, call: &OperatorCall) -> Result<Type> {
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
        // Spark reads text in at most two splits by default. The other readers use every core.
        let usual = if matches!(source, Source::TextFile | Source::WholeTextFiles) { cores.min(2) } else { cores };
        let partitions = call.count("minPartitions")?.unwrap_or(usual);
        let files = list_files(call.value("path").str())?;
        let input: Arc<dyn InputFormat> = match source {
            Source::TextFile => return Ok(Arc::new(Lines::new(files, partitions))),
            Source::WholeTextFiles => return Ok(Arc::new(WholeFiles::new(files, partitions))),
            Source::Csv => Arc::new(Csv::new(files, csv_options(call)?, partitions)?),
            Source::Json => Arc::new(Json::new(files, &declared_types(call)?, partitions)?),
            _ => Arc::new(Parquet::new(files, &declared_types(call)?, partitions)?),
        };
        self.opened.insert(key, input.clone());
        Ok(input)
    }
}

pub(super) fn declared_types(call: &OperatorCall) -> Result<Vec<(String, String)>> {
    match call.given("types") {
        None => Ok(Vec::new()),
        Some((names, Type::Record(columns, types), _)) if types.iter().all(|ty| *ty == Type::Str) => {
            Ok(columns.iter().cloned().zip(names.items().iter().map(|name| name.str().into())).collect())
        }
        Some(_) => call.refuse("types", "types must be a record of type names, such as (zip = \"String\")"),
    }
}

pub(super) fn csv_options(call: &OperatorCall) -> Result<Options> {
    let text = |name| call.given(name).map(|(value, ..)| value.str().to_string());
    let nulls = match call.given("nulls") {
        None => Vec::new(),
        Some((one, Type::Str, _)) => vec![one.str().into()],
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

impl Session {
    pub(super) fn read_files(&mut self, source: Source, call: &OperatorCall) -> Result<RddId> {
        if source == Source::Stdin {
            let lines = Lines::new(vec![self.piped_input()?], self.config.cores.min(2));
            return self.lineage.files(call.site(), Class::Hadoop, "stdin", Arc::new(lines));
        }
        let path = call.value("path").str();
        let input = self
            .files
            .open(source, call, self.config.cores)
            .map_err(|error| error.or_at(call.span_of("path"), "while reading this"))?;
        for doubt in input.doubts() {
            self.warn_once(doubt.clone().at(call.span_of("path"), "in this file"));
        }
        if let Some(inferred) = input.inferred() {
            self.remark(format!("{path}: {inferred}; {}", input.row_type().to_string().replace('?', "")));
        }
        self.lineage.files(
            call.site(),
            if source == Source::WholeTextFiles { Class::WholeTextFile } else { Class::Hadoop },
            path,
            input,
        )
    }

    fn piped_input(&mut self) -> Result<InputFile> {
        if self.config.stdin_is_taken || std::io::stdin().is_terminal() {
            return Err(Diagnostic::error("no data is piped to standard input")
                .help("pipe it to rddsh -e '…' or to rddsh FILE.rddsh"));
        }
        if self.files.stdin.is_none() {
            let spooled = InputFile::spool("stdin".as_ref(), std::io::stdin().lock());
            self.files.stdin = Some(spooled.map_err(|error| format!("cannot read standard input: {error}"))?);
        }
        Ok(self.files.stdin.clone().expect("it was just read"))
    }

    pub(super) fn save(&mut self, format: FileFormat, call: &OperatorCall) -> Result<()> {
        let layout = match format {
            FileFormat::Text => Layout::Text,
            FileFormat::Csv => {
                Layout::Csv { separator: ',', has_header: true, guard_formulas: call.value("guardFormulas").is_true() }
            }
            FileFormat::Json => Layout::Json,
            FileFormat::Parquet => Layout::Parquet,
        };
        let at_path = |error: Diagnostic| error.or_at(call.span_of("path"), "saving here");
        let output = Destination::prepare(call.value("path").str(), layout, call.value("overwrite").is_true())
            .map_err(at_path)?;
        let (job, row) = (Job::new(call.rdd("self"), call.site()), call.rows("self"));
        let write = |part: usize, rows: Batches| {
            let (file, layout) = output.part(part)?;
            let mut writer = RowWriter::new(file, layout, row).map_err(|error| output.failure(error))?;
            for batch in rows {
                writer.write(&batch?).map_err(|error| output.failure(error))?;
            }
            writer.finish().map_err(|error| output.failure(error))
        };
        let mut formulas = if layout == Layout::Parquet && output.is_one_file {
            // Parquet files cannot be joined end to end, so the driver writes the one.
            let partitions = self.run_job(job, |rows, context| Buffer::all(context.space, Place::Scratch, rows))?;
            vec![write(
                0,
                Box::new(
                    partitions
                        .into_iter()
                        .flat_map(|rows| rows.batches())
                        .map(|batch| self.check_interrupted().and(batch)),
                ),
            )?]
        } else {
            self.run_job(job, |rows, context| write(context.partition, Box::new(rows))).map_err(at_path)?
        };
        if formulas.is_empty() && output.is_one_file {
            // The RDD has no partitions.
            formulas.push(write(0, Box::new(std::iter::empty()))?);
        }
        self.check_interrupted()?;
        output.commit(formulas.len()).map_err(at_path)?;
        self.files.forget_inputs();
        if let Some(formula) = formulas.into_iter().flatten().next() {
            let warning =
                Diagnostic::warning(format!("a spreadsheet would run the cell {} as a formula", quoted(&formula)));
            self.warn_once(
                warning
                    .at(call.span, "it was saved as it is")
                    .help("pass guardFormulas = true to put ' before such text"),
            );
        }
        Ok(())
    }
}
