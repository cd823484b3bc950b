//! The events of executors and their resources.

use std::time::Duration;

use serde_json::{Result, from_str};

use super::Listener;
use crate::history::Executor;
use crate::history::log::schema::{self, Figure};
use crate::history::text::{error_message, label};

impl Listener {
    /// An executor may be known only from its tasks.
    pub(super) fn executor(&mut self, name: &str, time: Duration) -> usize {
        if let Some(known) = self.executors.get(name) {
            return *known;
        }
        let executors = &mut self.application.history.executors;
        executors.push(Executor { name: label(name), added: time, ..Executor::default() });
        self.executors.insert(name.into(), executors.len() - 1);
        executors.len() - 1
    }

    pub(super) fn add_executor(&mut self, line: &str) -> Result<()> {
        let event: schema::ExecutorEvent = from_str(line)?;
        let time = self.executor_time(event.time);
        let at = self.executor(&event.id, time);
        let Some(info) = event.info else { return Ok(()) };
        let executor = &mut self.application.history.executors[at];
        executor.cores = info.cores.count().min(1 << 14);
        executor.host = info.host.as_deref().map(label);
        executor.profile = info.profile.small();
        let resources = info.resources.into_iter().map(|(name, resource)| (name, resource.addresses.len() as f64));
        self.resources.of_executors.insert(at, resources.collect());
        Ok(())
    }

    pub(super) fn measure_executor(&mut self, line: &str) -> Result<()> {
        let event: schema::ExecutorPeaks = from_str(line)?;
        if let Some(at) = self.executors.get(&event.id) {
            let executor = &mut self.application.history.executors[*at];
            executor.peak_heap_bytes = executor.peak_heap_bytes.max(event.peaks.heap_bytes.0);
        }
        Ok(())
    }

    pub(super) fn remove_executor(&mut self, line: &str) -> Result<()> {
        let event: schema::ExecutorEvent = from_str(line)?;
        let time = self.executor_time(event.time);
        // Spark also reports the end of executors that never registered, and some ends twice.
        if let Some(at) = self.executors.get(&event.id) {
            let executor = &mut self.application.history.executors[*at];
            if executor.removed.is_none() {
                executor.removed = Some(time);
                executor.reason = event.reason.as_deref().map(error_message);
            }
        }
        Ok(())
    }

    /// An executor's time that later events belie does not make the log longer.
    fn executor_time(&mut self, millis: Figure) -> Duration {
        let worked_until = self.worked_until;
        let time = self.time(millis);
        self.worked_until = worked_until;
        time
    }

    pub(super) fn add_profile(&mut self, line: &str) -> Result<()> {
        let profile: schema::Profile = from_str(line)?;
        let needs = profile.needs.into_iter().map(|(name, need)| (name, need.amount));
        self.resources.profiles.insert(profile.id, needs.collect());
        Ok(())
    }
}
