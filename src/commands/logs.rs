//! `:open` and `:close`.

use crate::diagnostic::{Diagnostic, Result};
use crate::history::{Run, open_log};
use crate::interpreter::{Arguments, Context};
use crate::output::{Report, application_report};

pub fn open(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let file = arguments.file.as_ref().expect("the checker has seen it");
    let opened = open_log(&file.text, &|| context.driver.check_interrupted());
    let application = opened.map_err(|error| error.at(file.span, "here"))?;
    application.warnings.iter().for_each(|warning| context.screen.diagnose(&Diagnostic::warning(warning)));
    let report = application_report(&application, &Run::of_application(&application));
    context.driver.opened = Some(application);
    context.screen.remark(|| "Try :advise, :timeline or :predict next. :close leaves the log.".into());
    Ok(report)
}

pub fn close(context: &mut Context, _: &Arguments) -> Result<Report> {
    let was_open = context.driver.opened.take().is_some();
    let text = if was_open { "Closed the log. The jobs are the shell's own again." } else { "No log is open." };
    Ok(Report::new("close", was_open).text(text))
}
