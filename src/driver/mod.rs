//! Spark's driver: each call of an operator becomes RDDs, and each action jobs. Names, syntax trees
//! and the screen are unknown here.
//!
//! `operators.rs` is the way in, and every job goes through `jobs.rs`.

mod actions;
mod call;
mod calls;
mod collecting;
mod events;
mod files;
mod host;
mod job;
mod job_stats;
mod jobs;
mod numeric;
mod observer;
mod operators;
mod own_partitioners;
mod planning;
mod remote;
mod running;
mod sampling;
mod saving;
mod settings;
mod sorting;
mod storage;
mod survey;
mod tracing;
mod usage;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use calls::{Call, Calls};
pub use events::{carries_on, describe_rdd, why_shuffled};
pub use files::{Files, Types, csv_options, declared_types, delta_table, row_by_id, skips_bad_rows};
pub use host::DriverHost;
pub use jobs::{Job, preview, run_job};
pub use observer::{Executors, Notice, Observer};
pub use planning::plan_for;
pub use remote::{Held, Holdings, Look, Parts, Profile, Remote, SharedRemote, Slice, is_handle, needs_remote};
pub use settings::{Contexts, Settings};
pub use survey::{Survey, Tally, survey};
pub use tracing::{Backwards, Forwards, MOST_KEYS, Origin, Relation, Step, Tracer, Unmatched, relation, trace};
pub use usage::Usages;

use crate::data::Random;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::Generators;
use crate::executor::{Disk, HoldingKind, Space, Store, Totals};
use crate::history::{Application, History};
use crate::lineage::{Lineage, Marks, RddId};
use crate::scheduler::{Input, Scheduler};
use crate::stores;

#[derive(Clone)]
pub struct Config {
    /// Worker threads, executors, and the default number of partitions.
    pub cores: usize,
    /// The user asked for so many, so a program's own settings change nothing.
    pub are_cores_given: bool,
    pub memory: usize,
    /// Set by Ctrl-C.
    pub interrupted: Arc<AtomicBool>,
    /// Standard input holds the script or the user's typing, so `stdin()` cannot have it.
    pub stdin_is_taken: bool,
}

pub struct Driver {
    pub config: Config,
    pub lineage: Lineage,
    pub calls: Calls,
    pub files: Files,
    pub space: Space,
    pub state: JobState,
    /// An event log, whose jobs the commands show in place of these.
    pub opened: Option<Application>,
    /// The engine that runs the jobs, if this one does not.
    pub remote: Option<SharedRemote>,
    /// Whether jobs are planned, or compute everything.
    pub optimizes: bool,
    /// It is never taken back, as `rdd(id)` still reaches the RDDs of a statement that failed.
    accumulator_count: usize,
    contexts: Contexts,
    instances: Vec<own_partitioners::Instance>,
    random: Random,
    generators: Generators,
    /// How many jobs had run when the driver last drew from a `Random` that tasks can copy.
    jobs_at_last_draw: usize,
    checkpoint_disk: Option<Disk>,
    /// How often everything has been forgotten.
    resets: usize,
}

/// All that running a job changes.
#[derive(Default)]
pub struct JobState {
    pub scheduler: Scheduler,
    pub store: Store,
    /// What a remote engine has stored, as of its last refresh.
    pub remote_holdings: Holdings,
    pub history: History,
    pub usage: Usages,
    accumulators: Totals,
    /// A command is looking at data in this copy of the state, so its jobs print and checkpoint nothing.
    is_a_copy: bool,
    /// Jobs have run since unreachable outputs were last freed.
    pub has_new_outputs: bool,
}

/// What a statement that fails gives back. RDDs, jobs and files that it made stay.
pub struct Snapshot {
    marks: Marks,
    accumulators: Totals,
    random: Random,
    resets: usize,
}

impl Driver {
    pub fn new(config: Config) -> Driver {
        stores::configure(&config.interrupted, config.memory, config.cores);
        Driver {
            space: Space::new(config.memory, config.cores),
            config,
            lineage: Lineage::default(),
            calls: Calls::default(),
            files: Files::default(),
            state: JobState::default(),
            opened: None,
            remote: None,
            optimizes: true,
            accumulator_count: 0,
            contexts: Contexts::default(),
            instances: Vec::new(),
            random: Random::new(0, u64::MAX),
            generators: Generators::new(0, true),
            jobs_at_last_draw: 0,
            checkpoint_disk: None,
            resets: 0,
        }
    }

    /// Forgets all RDDs and jobs.
    pub fn reset(&mut self) {
        self.lineage = Lineage::default();
        self.calls = Calls::default();
        self.state = JobState::default();
        self.opened = None;
        self.contexts = Contexts::default();
        self.instances.clear();
        self.jobs_at_last_draw = 0;
        self.set_seed(0);
        self.resets += 1;
        self.remote.iter().for_each(|remote| remote.borrow_mut().reset());
    }

    /// The default number of partitions.
    pub fn default_parallelism(&self) -> usize {
        self.contexts.current.default_parallelism().unwrap_or(self.config.cores)
    }

    /// The jobs that commands show.
    pub fn history(&self) -> &History {
        self.opened.as_ref().map_or(&self.state.history, |application| &application.history)
    }

    pub fn set_memory(&mut self, bytes: usize) {
        self.space.budget = bytes;
        stores::configure(&self.config.interrupted, bytes, self.config.cores);
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.lineage.seed = seed;
        self.random = Random::new(seed, u64::MAX);
        self.generators = Generators::new(seed, true);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            marks: self.lineage.marks.clone(),
            accumulators: self.state.accumulators.clone(),
            random: self.random.clone(),
            resets: self.resets,
        }
    }

    /// Says whether it could: after a reset, there is nothing to go back to.
    pub fn restore(&mut self, snapshot: Snapshot) -> bool {
        if snapshot.resets != self.resets {
            return false;
        }
        for rdd in self.lineage.marks.cached().filter(|rdd| snapshot.marks.get(*rdd).storage.is_none()) {
            self.state.store.uncache(rdd);
        }
        self.lineage.marks = snapshot.marks;
        self.random = snapshot.random;
        self.state.accumulators = snapshot.accumulators;
        true
    }

    /// Ends the job that a panic has left unfinished, if one has.
    pub fn abandon_job(&mut self) {
        if let Some(job) = self.state.scheduler.next_job().checked_sub(1) {
            self.executors().tell(Input::JobCancelled(job));
        }
    }

    pub fn executors(&mut self) -> Executors<'_> {
        let JobState { scheduler, store, .. } = &mut self.state;
        Executors { scheduler, store, lineage: &self.lineage, count: self.config.cores, killed: Vec::new() }
    }

    /// Frees the shuffle outputs, caches and checkpoints that `roots` cannot reach.
    pub fn keep_only(&mut self, roots: Vec<RddId>) {
        let reachable = self.lineage.ancestry(roots);
        let dependencies = reachable.iter().flat_map(|id| &self.lineage[*id].dependencies);
        let shuffles: HashSet<_> = dependencies.filter_map(|edge| Some(edge.shuffle()?.id)).collect();
        self.state.scheduler.outputs.retain(|shuffle| shuffles.contains(&shuffle));
        self.state.store.retain(|kind| match kind {
            HoldingKind::Shuffle(shuffle) => shuffles.contains(&shuffle),
            HoldingKind::Cache(rdd) | HoldingKind::Checkpoint(rdd) => reachable.binary_search(&rdd).is_ok(),
        });
    }

    pub fn check_interrupted(&self) -> Result<()> {
        if self.config.interrupted.load(Ordering::Relaxed) { Err(Diagnostic::interrupted()) } else { Ok(()) }
    }
}
