//! The driver while it runs one expression or command.

use super::observer::{Notice, Observer};
use super::{Driver, JobState};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::OperatorCall;
use crate::executor::HoldingKind;
use crate::lineage::RddId;

pub struct DriverHost<'a> {
    pub driver: &'a mut Driver,
    pub observer: &'a mut dyn Observer,
    /// The statement that is being run, for advice.
    pub statement: Span,
    /// The last RDD that an operator gave.
    pub latest: Option<RddId>,
}

impl<'a> DriverHost<'a> {
    pub fn new(driver: &'a mut Driver, observer: &'a mut dyn Observer, statement: Span) -> DriverHost<'a> {
        DriverHost { driver, observer, statement, latest: None }
    }

    pub fn warn(&mut self, warning: Diagnostic) -> Result<()> {
        self.observer.notify(Notice::Warning(warning))
    }

    /// The seed that was given; or one that differs for each RDD, and is the same on every run.
    pub(super) fn seed(&mut self, call: &OperatorCall) -> i64 {
        call.given("seed").map_or_else(|| self.driver.random.next() as i64, |(seed, ..)| seed.int())
    }

    /// Runs jobs in a copy of the job state, so that they change nothing that a later job sees.
    pub fn look<T>(&mut self, run: impl FnOnce(&mut DriverHost) -> Result<T>) -> Result<T> {
        // Spark cannot be made to forget a job.
        if self.driver.remote.is_some() {
            return run(self);
        }
        let JobState { scheduler, store, accumulators, .. } = &self.driver.state;
        let copy = JobState {
            scheduler: scheduler.clone(),
            store: store.fork(),
            accumulators: accumulators.clone(),
            is_a_copy: true,
            ..JobState::default()
        };
        let real = std::mem::replace(&mut self.driver.state, copy);
        let seen = run(self);
        self.driver.state = real;
        seen
    }

    /// The same, starting with no caches and no shuffle outputs.
    pub fn look_from_scratch<T>(&mut self, run: impl FnOnce(&mut DriverHost) -> Result<T>) -> Result<T> {
        self.look(|host| {
            host.driver.state.scheduler.outputs.retain(|_| false);
            host.driver.state.store.retain(|kind| matches!(kind, HoldingKind::Checkpoint(_)));
            run(host)
        })
    }
}
