//! The settings of a program's SparkContext that decide the default number of partitions.

use crate::diagnostic::{Diagnostic, Result};
use crate::library::Setup;
use crate::lineage::partition_count;

#[derive(Clone, Default)]
pub struct Settings {
    pub master: Option<String>,
    /// The N of `local[N]`.
    threads: Option<usize>,
    /// `spark.default.parallelism`
    pub parallelism: Option<usize>,
}

impl Settings {
    /// Nothing if it is left to the machine.
    pub fn default_parallelism(&self) -> Option<usize> {
        self.parallelism.or(self.threads)
    }
}

/// As in Spark, settings count from when a context is made with them.
#[derive(Default)]
pub struct Contexts {
    next: Settings,
    pub current: Settings,
    /// The program has made a context, and has not stopped it.
    is_running: bool,
}

impl Contexts {
    /// `value` is what the step sets, if it sets anything.
    pub fn take(&mut self, step: Setup, value: &str) -> Result<()> {
        match step {
            Setup::NewConf => self.next = Settings::default(),
            Setup::SetMaster => (self.next.threads, self.next.master) = (threads_of(value)?, Some(value.into())),
            Setup::SetParallelism => self.next.parallelism = Some(count(value)?),
            Setup::GetOrCreate if self.is_running => {}
            Setup::NewContext | Setup::GetOrCreate => (self.current, self.is_running) = (self.next.clone(), true),
            Setup::Stop => self.is_running = false,
        }
        Ok(())
    }
}

/// Nothing for `local[*]` and for a cluster. A number after a comma counts retries.
fn threads_of(master: &str) -> Result<Option<usize>> {
    let inside = master.strip_prefix("local[").and_then(|rest| rest.split([',', ']']).next());
    match inside.map(str::trim) {
        None => Ok((master == "local").then_some(1)),
        Some("*") => Ok(None),
        Some(threads) => count(threads).map(Some),
    }
}

fn count(text: &str) -> Result<usize> {
    let not_a_number =
        |_| Diagnostic::error(format!("{} is not a number of partitions", crate::data::text::quoted(text)));
    partition_count(text.trim().parse().map_err(not_a_number)?)
}
