//! The `:commands`: one table, and a function for each.

mod advise;
mod compare;
mod compare_logs;
mod executors;
mod faults;
mod fetches;
mod graphs;
mod help;
mod housekeeping;
mod inspect;
mod jobs;
mod logs;
mod narration;
mod narrator;
mod pictures;
mod plan;
mod plot;
mod predict;
mod profile;
mod pyspark;
mod queries;
mod query_picture;
mod rebind;
mod report;
mod runs;
mod stage_changes;
mod tasks;
mod timelines;
mod trace;
mod tracing;

#[cfg(test)]
pub use help::sections;
pub use housekeeping::settings;

use crate::diagnostic::{Result, Span};
use crate::interpreter::{Arguments, Body, Command, Context, Flow, find_command};
use crate::output::Report;
use crate::syntax::ast;
use crate::system::IDLE_COMMANDS;

pub const COMMANDS: &[Command] = &[
    reports("lineage", "[X]", "each RDD that X comes from, once", inspect::lineage),
    reports("stages", "[X|JOB]", "the stages of a job, past or to come, and why", jobs::stages),
    acts("submit", "[X]", "run X: each stage's figures, then the rows", jobs::submit),
    reports("jobs", "[N]", "the jobs so far, or the last N", jobs::jobs),
    reports("tasks", "[STAGE]", "a stage's tasks: quantiles, attempts, stragglers", tasks::tasks),
    reports("partitions", "[X]", "rows in each partition, and the heaviest keys", profile::partitions),
    reports("describe", "[X]", "a profile of each column", profile::describe),
    local(acts("why", "[X]", "trace the rows of X back to their input lines", tracing::why)),
    local(acts("follow", "A B", "what the rows of A become in B, or why they vanish", tracing::follow)),
    local(acts("trace", "[X]", "run X with the scheduler narrated", trace::trace)),
    local(acts("step", "[X]", "the same, an event at each key press", trace::step)),
    reports("storage", "", "caches, shuffle outputs and checkpoints", inspect::storage),
    local(reports("lose", "[X] [PARTITION]", "forget what is cached of X or written from it", faults::strike)),
    local(reports("corrupt", "[X] [PARTITION]", "the same, unknown to the scheduler", faults::strike)),
    local(reports("kill", "EXECUTOR", "lose all that an executor holds", faults::strike)),
    local(reports("fail", "[X] PARTITION [TIMES]", "make computing a partition throw", faults::strike)),
    local_with_option(reports(
        "dag",
        "[X|JOB] [partitions|rows] [FILE]",
        "draw the stages; FILE is .svg, .dot or .mmd",
        pictures::dag,
    )),
    reports("timeline", "[JOB] [FILE]", "draw a job's tasks on each worker", pictures::timeline),
    local(reports("shuffle", "[STAGE] [FILE]", "draw the records between partitions", pictures::shuffle)),
    local_for_rdds(reports("plot", "[X|LIST] [FILE]", "bars for pairs, a histogram for numbers", pictures::plot)),
    reports("report", "file", "write all so far as one HTML page", report::report),
    reports("advise", "[X|JOB]", "what is wasteful, and the fix", advise::advise),
    reports("predict", "[CORES]...", "how long the jobs would take on so many cores", predict::predict),
    reports("open", "FILE", "show a Spark event log, or list a folder of them", logs::open),
    reports("queries", "", "the log's SQL and DataFrame queries", queries::queries),
    reports("plan", "[QUERY] [FILE]", "draw a query's plan, cut into its stages", queries::plan),
    reports("executors", "", "each executor's load, memory, and why it left", executors::executors),
    reports("close", "", "go back to the shell's own jobs", logs::close),
    local_for_rdds(reports(
        "compare",
        "X|LOG Y|LOG",
        "two pipelines or two event logs, side by side",
        compare::compare,
    )),
    checked(reports("type", "expression", "a type, without running anything", housekeeping::type_of)),
    reports("vars", "", "the names that are bound", housekeeping::vars),
    reports("set", "[name value]", "show or change settings", housekeeping::set),
    checked(acts("load", "file", "run a script here", housekeeping::load)),
    unsaved(acts("paste", "", "take lines until Ctrl-D, and then run them", |_, _| Ok(Flow::Continue))),
    unsaved(reports("save", "file", "write what has succeeded as a script", housekeeping::save)),
    unsaved(acts("export", "[file]", "the same, as a Scala program for Spark", housekeeping::export)),
    unsaved(reports("reset", "", "forget all names, RDDs and jobs", housekeeping::reset)),
    unsaved(reports("rebind", "", "on Spark: bind the names again in a new driver", rebind::rebind)),
    unsaved(checked(reports("help", "[name]", "this, or a function, operator or command", help::help))),
    unsaved(acts("quit", "", "leave; so does Ctrl-D", |_, _| Ok(Flow::Quit))),
];

/// Those that help and completion name.
pub fn offered() -> impl Iterator<Item = &'static Command> {
    COMMANDS.iter().filter(|command| !IDLE_COMMANDS.contains(&command.name))
}

pub fn run(context: &mut Context, written: &ast::Command, span: Span) -> Result<Flow> {
    let flow = find_command(COMMANDS, &written.name)?.run(context, written, span);
    context.screen.journal.after_commands.insert(context.driver.state.scheduler.next_job());
    flow
}

type Text = &'static str;

const fn reports(
    name: Text,
    arguments: Text,
    about: Text,
    run: fn(&mut Context, &Arguments) -> Result<Report>,
) -> Command {
    Command {
        name,
        arguments,
        about,
        body: Body::Reports(run),
        is_replayed: true,
        is_checked: false,
        is_local: |_| false,
    }
}

const fn acts(name: Text, arguments: Text, about: Text, run: fn(&mut Context, &Arguments) -> Result<Flow>) -> Command {
    Command { name, arguments, about, body: Body::Acts(run), is_replayed: true, is_checked: false, is_local: |_| false }
}

const fn checked(command: Command) -> Command {
    Command { is_checked: true, ..command }
}

const fn unsaved(command: Command) -> Command {
    Command { is_replayed: false, ..command }
}

const fn local(command: Command) -> Command {
    Command { is_local: |_| true, ..command }
}

const fn local_for_rdds(command: Command) -> Command {
    Command { is_local: |arguments| !arguments.rdds.is_empty(), ..command }
}

const fn local_with_option(command: Command) -> Command {
    Command { is_local: |arguments| arguments.option.is_some(), ..command }
}
