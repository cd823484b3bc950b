//! The actions that save files.

mod folders;
#[cfg(feature = "native")]
mod one_parquet;

use super::host::DriverHost;
use super::jobs::{Job, run_job};
use super::observer::Notice;
use super::planning::refill_from;
use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::OperatorCall;
use crate::formats::{Batches, Layout, Mode, Output, Save, local_path};
use crate::library::FileFormat;
use folders::Folders;

pub fn save(host: &mut DriverHost, format: FileFormat, call: &OperatorCall) -> Result<()> {
    let layout = match format {
        FileFormat::Text => Layout::Text,
        FileFormat::Csv => {
            let guard_formulas = call.given("guardFormulas").map(|(guards, ..)| guards.is_true());
            Layout::Csv { separator: ',', has_header: true, guard_formulas }
        }
        FileFormat::Json => Layout::Json,
        FileFormat::Parquet => Layout::Parquet,
    };
    let at_path = |error: Diagnostic| error.or_at(call.span_of("path"), "saving here");
    let folders = if format == FileFormat::Text { None } else { Folders::of(call)? };
    let (path, overwrite) = (call.value("path").str(), call.value("overwrite").is_true());
    let mode = Mode::of(call.given("mode").map(|(mode, ..)| mode.str()), overwrite, folders.is_some())
        .map_err(|error| error.at(call.span_of("mode"), "the `mode` given here"))?;
    let row = folders.as_ref().map_or(call.rows("self").clone(), Folders::row_type);
    let save = Save::new(path, layout, mode, row, folders.as_ref().map_or(Vec::new(), Folders::naming));
    let prepared = save.and_then(|save| Output::prepare(save, || host.driver.check_interrupted())).map_err(at_path)?;
    let output = &prepared.destination;
    let job = Job::new(call.rdd("self"), call.site());
    let write = |folder: &str, part: usize, rows: Batches| {
        let mut writer = output.part(folder, part).map_err(|error| output.failure(error))?;
        for batch in rows {
            writer.write(&batch?).map_err(|error| output.failure(error))?;
            if writer.unwanted_formula().is_some() {
                break;
            }
        }
        if let Some(formula) = writer.unwanted_formula() {
            return Err(formula_error(formula));
        }
        writer.finish().map_err(|error| output.failure(error))
    };
    let mut parts = if layout == Layout::Parquet && output.save.is_one_file {
        #[cfg(feature = "native")]
        one_parquet::write(host, job, output).map_err(at_path)?;
        1
    } else if let Some(folders) = &folders {
        let saved = run_job(host, job, |rows, context| {
            let sorted = folders.sort(Box::new(rows), context)?;
            sorted.into_iter().try_for_each(|(folder, rows)| write(&folder, context.partition, rows.batches()))
        });
        saved.map_err(at_path)?.len()
    } else {
        run_job(host, job, |rows, context| write("", context.partition, Box::new(rows))).map_err(at_path)?.len()
    };
    if parts == 0 && output.save.is_one_file {
        // The RDD has no partitions.
        write("", 0, Box::new(std::iter::empty())).map_err(at_path)?;
        parts = 1;
    }
    if output.save.is_standard_output {
        return output.pour(parts, |lines| {
            host.driver.check_interrupted()?;
            host.observer.notify(Notice::Saved(lines))
        });
    }
    if mode != Mode::Append || output.save.is_one_file {
        refill_from(host, &local_path(path), call.site());
    }
    prepared.commit(parts, || host.driver.check_interrupted()).map_err(at_path)?;
    host.driver.files.forget_inputs();
    Ok(())
}

fn formula_error(cell: &str) -> Diagnostic {
    Diagnostic::error(format!("a spreadsheet would run the cell {} as a formula", quoted(cell)))
        .note("nothing was saved")
        .help("pass guardFormulas = true to put ' before such text, or guardFormulas = false to save it as it is")
}
