//! Which jobs a command is about: an open log's, or else the shell's own.

use crate::diagnostic::{Diagnostic, Result};
use crate::history::{Application, History, JobRecord, Run};
use crate::interpreter::{Arguments, Context};

/// All the jobs that commands show.
pub fn whole_run<'a>(context: &'a Context) -> Run<'a> {
    let driver = &*context.driver;
    if let Some(application) = &driver.opened {
        return Run::of_application(application);
    }
    own_run(context)
}

/// The shell's own jobs, whether or not a log is open.
pub fn own_run<'a>(context: &'a Context) -> Run<'a> {
    let history = &context.driver.state.history;
    let mut run = match history.jobs().map(JobRecord::end).max() {
        Some(end) if history.is_of_spark() => Run::on_executors(history, end),
        _ => Run::on_cores(history, context.driver.config.cores),
    };
    // Between typed statements the driver waits for a person. It does so too inside `:step`, which is not seen here.
    let is_typed = |source| context.screen.sources.get(source).name == "prompt";
    let typed = context.screen.journal.entries.iter().filter(|entry| is_typed(entry.statement.source));
    run.resumed.extend(typed.map(|entry| entry.first_job));
    run.resumed.extend(&context.screen.journal.after_commands);
    run
}

pub fn run_of_job<'a>(context: &'a Context, job: &JobRecord) -> Run<'a> {
    let mut run = whole_run(context);
    run.keep(|other| other.info.id == job.info.id);
    run
}

/// For a command that needs one. `help` says what does the same for the shell's own jobs.
pub fn open_application<'a>(context: &'a Context, arguments: &Arguments, help: &str) -> Result<&'a Application> {
    context.driver.opened.as_ref().ok_or_else(|| {
        let message = format!(":{} shows an event log, and none is open", arguments.command.name);
        Diagnostic::error(message).at(arguments.span, "here").help(format!(":open one; {help}"))
    })
}

/// The job that the command names, or else the latest.
pub fn past_job<'h>(history: &'h History, arguments: &Arguments) -> Result<&'h JobRecord> {
    let job = arguments.count(0)?.map_or(history.latest(), |id| history.job(id));
    let message = if history.is_of_a_log { "the log has no such job" } else { "no such job has run" };
    job.ok_or_else(|| Diagnostic::error(message).at(arguments.span, "here").help(":jobs lists them"))
}
