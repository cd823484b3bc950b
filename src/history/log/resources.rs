//! How much of an executor a task takes: `spark.task.cpus`, or what its resource profile asks for.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::history::{Executor, History};

/// Of a resource, such as `cpus` or `gpu`, by its name.
pub type Amounts = BTreeMap<String, f64>;

#[derive(Default)]
pub struct Resources {
    /// What each task needs, by the profile's id.
    pub profiles: HashMap<u32, Amounts>,
    /// What each executor has besides cores, by its place in the history.
    pub of_executors: HashMap<usize, Amounts>,
    /// The stages that do not have the default profile.
    pub of_stages: HashMap<usize, u32>,
}

impl Resources {
    /// Gives each stage and each executor the cores that one of its tasks takes.
    pub fn share_out(&self, history: &mut History) {
        let usual = history.settings.number("spark.task.cpus").unwrap_or(1.0);
        for (at, executor) in history.executors.iter_mut().enumerate() {
            executor.cores_per_task = self.cores_per_task(executor.profile, usual, Some((at, executor)));
        }
        for stage in history.jobs.values_mut().flat_map(|job| &mut job.stages) {
            let executor = stage.tasks.first().map(|task| (task.executor, &history.executors[task.executor]));
            stage.profile = self.of_stages.get(&stage.info.id).copied().unwrap_or(0);
            stage.cores_per_task = self.cores_per_task(stage.profile, usual, executor);
        }
    }

    /// A task that needs half of an executor's GPUs keeps half of its cores from others.
    fn cores_per_task(&self, profile: u32, usual: f64, executor: Option<(usize, &Executor)>) -> f64 {
        let needs = self.profiles.get(&profile);
        let mut cores = needs.and_then(|needs| needs.get("cpus")).copied().unwrap_or(usual);
        if let (Some(needs), Some((at, executor))) = (needs, executor) {
            for (name, held) in self.of_executors.get(&at).into_iter().flatten().filter(|(_, held)| **held > 0.0) {
                cores = cores.max(executor.cores as f64 * needs.get(name).unwrap_or(&0.0) / held);
            }
        }
        if cores > 0.0 { cores.clamp(0.01, 1024.0) } else { 1.0 }
    }
}
