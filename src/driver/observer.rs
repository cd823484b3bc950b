//! Whoever watches the driver work.

use super::Driver;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::executor::Store;
use crate::history::Progress;
use crate::lineage::{Lineage, RddId};
use crate::scheduler::{Edge, Event, Graph, Input, Scheduler};

pub enum Notice<'a> {
    /// From `print` and `println`, with any line ends.
    Printed(String),
    /// The same from `System.err` and loggers.
    Logged(String),
    /// Lines of a save to standard output.
    Saved(String),
    Warning(Diagnostic),
    /// Files of records have been opened.
    Read {
        path: &'a str,
        inferred: Option<String>,
        row: Type,
    },
    /// A line for the person at a terminal, on what is being waited for.
    Waiting(String),
    JobBegan,
    /// Comes often while a job runs. The stages are worked out only if they are asked for.
    Progress(&'a dyn Fn() -> Vec<Progress>),
    JobEnded,
}

pub trait Observer {
    /// An error cancels the job that is running.
    fn notify(&mut self, notice: Notice) -> Result<()>;

    /// For the line of a call.
    fn sources(&self) -> &Sources;

    /// Whether it follows the scheduler. Tasks then run one at a time, so that the story is always the same.
    fn is_narrating(&self) -> bool {
        false
    }

    fn event(&mut self, _: &Event, _: &Lineage) {}

    /// Called between the scheduler's turns. It may do the executors harm, and an error cancels the job.
    fn pause(&mut self, _: &mut Executors) -> Result<()> {
        Ok(())
    }
}

/// What the executors hold, and the scheduler that counts on it.
pub struct Executors<'a> {
    pub scheduler: &'a mut Scheduler,
    pub store: &'a Store,
    pub lineage: &'a Lineage,
    pub count: usize,
    /// Those that have just been killed, whose running tasks are lost too.
    pub killed: Vec<usize>,
}

impl Executors<'_> {
    /// For an input that launches no task.
    pub fn tell(&mut self, input: Input) {
        self.scheduler.handle(input, &CachedLineage { lineage: self.lineage, store: self.store }, &mut |_| {});
    }
}

/// The lineage and the caches, as the scheduler sees them.
pub(super) struct CachedLineage<'a> {
    pub lineage: &'a Lineage,
    pub store: &'a Store,
}

impl Graph for CachedLineage<'_> {
    fn partitions(&self, rdd: RddId) -> usize {
        self.lineage[rdd].partitions
    }

    fn dependencies(&self, rdd: RddId) -> Vec<Edge> {
        let edges = self.lineage[rdd].dependencies.iter().map(|edge| match edge.shuffle() {
            Some(shuffle) => Edge::Shuffle(shuffle.id, shuffle.parent),
            None => Edge::Narrow(edge.parent()),
        });
        edges.collect()
    }

    fn is_cached(&self, rdd: RddId) -> bool {
        self.lineage.mark(rdd).storage.is_some() && self.store.cached_partitions(rdd) == self.partitions(rdd)
    }
}

/// The same for a plan, which may be of a remote engine's job.
impl Graph for Driver {
    fn partitions(&self, rdd: RddId) -> usize {
        self.lineage[rdd].partitions
    }

    fn dependencies(&self, rdd: RddId) -> Vec<Edge> {
        CachedLineage { lineage: &self.lineage, store: &self.state.store }.dependencies(rdd)
    }

    fn is_cached(&self, rdd: RddId) -> bool {
        self.lineage.mark(rdd).storage.is_some() && self.cached_partitions(rdd) == self.partitions(rdd)
    }
}
