//! Whatever shows a session to people: a terminal, or a page.

use super::journal::Entry;
use super::{Output, StageChange};
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::history::Progress;

pub trait Front {
    fn show(&mut self, output: Output, sources: &Sources) -> Result<()>;

    fn diagnose(&mut self, diagnostic: &Diagnostic, sources: &Sources);

    /// What the program writes to standard error, with any line ends.
    fn log(&mut self, text: &str);

    /// One quiet line that is no result.
    fn remark(&mut self, text: &str);

    /// How many rows it shows of a long result, unless it shows them all.
    fn row_limit(&self) -> Option<usize>;

    fn begin_job(&mut self);

    /// Called often while a job runs. It asks for the stages only if it will draw them.
    fn progress(&mut self, stages: &dyn Fn() -> Vec<Progress>);

    /// All that the job's tasks printed has been shown when this returns.
    fn end_job(&mut self) -> Result<()>;

    /// The statements and what they showed, and then the advice, as one HTML page.
    fn page(&self, entries: &[Entry], advice: &[Diagnostic], sources: &Sources) -> String;

    /// Whether there is a person who can step through a job.
    fn can_step(&self) -> bool;

    /// A job is about to be stepped through. Partition p is held by executor p % `executors`.
    fn begin_steps(&mut self, _executors: usize) {}

    /// For a front end that draws the stages: what the coming step, or a fault, does to them.
    fn change_stage(&mut self, _: StageChange) {}

    /// The coming step is the last of a turn of the scheduler, so a fault can follow it.
    fn end_turn(&mut self) {}

    fn end_steps(&mut self) {}

    /// Shows one step of a job, if there is a new one, and perhaps waits for the person.
    fn step(&mut self, line: Option<&str>, waits: bool) -> Reply;

    /// The front end's own settings.
    fn settings(&self) -> Vec<Setting>;

    /// Changes one of those, and says whether the value was allowed.
    fn set(&mut self, name: &str, value: &str) -> bool;
}

pub enum Reply {
    Next,
    /// Goes on until a task ends.
    NextTask,
    /// Goes on until a stage's tasks are submitted.
    NextStage,
    RunToTheEnd,
    Cancel,
    Command(String),
}

pub struct Setting {
    pub name: &'static str,
    pub value: String,
    /// What may be given.
    pub takes: &'static str,
}
