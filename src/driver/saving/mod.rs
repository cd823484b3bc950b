//! The actions that save files.

mod folders;

use super::host::DriverHost;
use super::jobs::{Job, run_job};
use super::observer::Notice;
use super::planning::refill_from;
use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::OperatorCall;
use crate::executor::{Buffer, Place};
use crate::formats::{Batches, Destination, Layout, local_path};
use crate::library::FileFormat;
use folders::Folders;

pub fn save(host: &mut DriverHost, format: FileFormat, call: &OperatorCall) -> Result<()> {
    let layout = match format {
        FileFormat::Text => Layout::Text,
        FileFormat::Csv => {
            Layout::Csv { separator: ',', has_header: true, guard_formulas: call.value("guardFormulas").is_true() }
        }
        FileFormat::Json => Layout::Json,
        FileFormat::Parquet => Layout::Parquet,
    };
    let at_path = |error: Diagnostic| error.or_at(call.span_of("path"), "saving here");
    let folders = if format == FileFormat::Text { None } else { Folders::of(call)? };
    let (path, overwrite) = (call.value("path").str(), call.value("overwrite").is_true());
    let output = Destination::prepare(path, layout, overwrite, folders.is_some()).map_err(at_path)?;
    let job = Job::new(call.rdd("self"), call.site());
    let row = folders.as_ref().map_or(call.rows("self").clone(), Folders::row_type);
    let write = |folder: &str, part: usize, rows: Batches| {
        let mut writer = output.part(folder, part, &row).map_err(|error| output.failure(error))?;
        for batch in rows {
            writer.write(&batch?).map_err(|error| output.failure(error))?;
        }
        writer.finish().map_err(|error| output.failure(error))
    };
    let mut formulas = if layout == Layout::Parquet && output.is_one_file {
        // Parquet files cannot be joined end to end, so the driver writes the one.
        let partitions = run_job(host, job, |rows, context| Buffer::all(context.space, Place::Scratch, rows))?;
        vec![write(
            "",
            0,
            Box::new(
                partitions
                    .into_iter()
                    .flat_map(|rows| rows.batches())
                    .map(|batch| host.driver.check_interrupted().and(batch)),
            ),
        )?]
    } else if let Some(folders) = &folders {
        let saved = run_job(host, job, |rows, context| {
            let mut formula = None;
            for (folder, rows) in folders.sort(Box::new(rows), context)? {
                formula = formula.or(write(&folder, context.partition, rows.batches())?);
            }
            Ok(formula)
        });
        saved.map_err(at_path)?
    } else {
        run_job(host, job, |rows, context| write("", context.partition, Box::new(rows))).map_err(at_path)?
    };
    if formulas.is_empty() && output.is_one_file {
        // The RDD has no partitions.
        formulas.push(write("", 0, Box::new(std::iter::empty()))?);
    }
    if output.is_standard_output {
        output.pour(formulas.len(), |lines| {
            host.driver.check_interrupted()?;
            host.observer.notify(Notice::Saved(lines))
        })?;
    } else {
        refill_from(host, &local_path(path), call.site());
        host.driver.check_interrupted()?;
        output.commit(formulas.len()).map_err(at_path)?;
        host.driver.files.forget_inputs();
    }
    if let Some(formula) = formulas.into_iter().flatten().next() {
        let warning =
            Diagnostic::warning(format!("a spreadsheet would run the cell {} as a formula", quoted(&formula)));
        return host.warn(
            warning.at(call.span, "it was saved as it is").help("pass guardFormulas = true to put ' before such text"),
        );
    }
    Ok(())
}
