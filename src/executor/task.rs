//! One task: a partition of a stage, run into a shuffle or into the job's result.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::cores::Cores;
use super::key_filter::{KeyFilter, SharedFilter};
use super::memory::{Pool, Reservation};
use super::scan::{ReadAhead, Sieve};
use super::shared::Shared;
use super::{Buffer, Place, Space, Store, Stored, Stream, Totals, shuffle};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Findings, Room};
use crate::lineage::{Lineage, RddId, ShuffleId};
use crate::plan::Plan;
use crate::scheduler::{Outcome, StageKind, Task};
use crate::stores::{Object, Traffic};
use crate::system::now;

/// What the tasks of a job's last stage do with their rows.
pub struct ResultTask<'a> {
    /// It may stop early, so no effect may run ahead of the rows that it has asked for.
    pub is_lazy: bool,
    pub run: &'a (dyn for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<()> + Sync),
}

/// What all the tasks of a job share.
pub struct Work<'a> {
    pub lineage: &'a Lineage,
    pub plan: &'a Plan,
    pub store: &'a Store,
    pub space: &'a Space,
    pub result: ResultTask<'a>,
    pub executors: usize,
    pub interrupted: &'a AtomicBool,
    pub common: Common,
}

/// What the tasks of a job change.
pub struct Common {
    stopped: AtomicBool,
    /// One task has more than its share of memory.
    is_turn_taken: AtomicBool,
    pub(super) cores: Arc<Cores>,
    /// By the shuffle that each filters.
    key_filters: BTreeMap<ShuffleId, SharedFilter>,
    read_ahead: ReadAhead,
}

impl Common {
    pub fn new(plan: &Plan, cores: usize) -> Common {
        Common {
            stopped: AtomicBool::new(false),
            is_turn_taken: AtomicBool::new(false),
            cores: Cores::new(cores),
            key_filters: plan.key_filters.keys().map(|shuffle| (*shuffle, SharedFilter::default())).collect(),
            read_ahead: ReadAhead::default(),
        }
    }
}

/// One task's view of its job, and what it gathers for its report.
pub struct TaskContext<'t> {
    pub lineage: &'t Lineage,
    pub(super) plan: &'t Plan,
    pub space: &'t Space,
    pub partition: usize,
    pub(super) store: &'t Store,
    pub(super) is_lazy: bool,
    pub(super) has_planted_failures: bool,
    pub(super) shared: RefCell<Shared>,
    pub(super) added: RefCell<Totals>,
    pub(super) printed: RefCell<Buffer<'t>>,
    pub(super) warnings: RefCell<Findings>,
    pub(super) visits: RefCell<Vec<Visit>>,
    /// Those that it has read from stores.
    pub(super) objects: RefCell<Vec<Arc<Object>>>,
    /// For a map task whose key filter is applied while its rows are read.
    pub(super) sieve: OnceCell<Arc<Sieve>>,
    /// What the error that ends the task means to the scheduler.
    failure: Cell<Option<Outcome>>,
    working: Pool,
    has_turn: Cell<bool>,
    work: &'t Work<'t>,
}

/// A partition that a task computed, or read from the cache.
pub struct Visit {
    pub rdd: RddId,
    pub was_cached: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The rows of the stage's last RDD that a task saw.
    pub rows: usize,
    pub shuffle_records: usize,
    pub shuffle_bytes: usize,
}

pub struct TaskReport {
    pub outcome: Outcome,
    pub error: Option<Diagnostic>,
    pub worker: usize,
    pub started: Duration,
    pub elapsed: Duration,
    pub counts: Counts,
    pub fetched: Traffic,
    pub added: Totals,
    pub printed: Stored,
    pub warnings: Findings,
    pub visits: Vec<Visit>,
}

impl Work<'_> {
    pub(super) fn stop(&self) {
        self.common.stopped.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.common.stopped.load(Ordering::Relaxed) || self.is_interrupted()
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub(super) fn may_meet_planted_failure(&self, task: Task) -> bool {
        if !self.store.has_planted_failures() {
            return false;
        }
        // A child's id is above its parents', so no partition is visited twice.
        let mut pending = BTreeSet::from([(task.rdd, task.partition)]);
        while let Some((rdd, partition)) = pending.pop_last() {
            if self.store.has_planted_failure(rdd, partition) {
                return true;
            }
            let narrow = self.lineage.inputs(rdd, partition).into_iter().filter(|input| input.0.shuffle().is_none());
            pending.extend(narrow.map(|(dependency, partition)| (dependency.parent(), partition)));
        }
        false
    }

    pub(super) fn run(&self, task: Task, worker: usize) -> TaskReport {
        let started = now();
        let context = TaskContext {
            lineage: self.lineage,
            plan: self.plan,
            space: self.space,
            partition: task.partition,
            store: self.store,
            is_lazy: self.result.is_lazy && matches!(task.kind, StageKind::Result(_)),
            has_planted_failures: self.store.has_planted_failures(),
            shared: RefCell::new(Shared::plan(self.lineage, task.rdd, task.partition)),
            added: RefCell::default(),
            printed: RefCell::new(Buffer::new(self.space, Place::Scratch)),
            warnings: RefCell::default(),
            visits: RefCell::default(),
            objects: RefCell::default(),
            sieve: OnceCell::new(),
            failure: Cell::default(),
            working: Pool::default(),
            has_turn: Cell::new(false),
            work: self,
        };
        // A bug in rddsh fails its job, and not the session with all its bindings.
        let ran = catch_unwind(AssertUnwindSafe(|| self.compute(task, &context)))
            .unwrap_or_else(|panic| Err(describe_panic(&*panic)));
        if context.has_turn.get() {
            self.common.is_turn_taken.store(false, Ordering::Release);
        }
        let printed = context.printed.replace(Buffer::new(self.space, Place::Scratch)).finish();
        let error = ran.clone().err().or(printed.clone().err());
        TaskReport {
            outcome: if error.is_none() {
                Outcome::Succeeded
            } else {
                context.failure.take().unwrap_or(Outcome::Fatal)
            },
            added: context.added.take(),
            warnings: context.warnings.take(),
            visits: context.visits.take(),
            fetched: context.objects.take().iter().map(|object| object.take_traffic()).sum(),
            elapsed: now() - started,
            error,
            worker,
            started,
            counts: ran.unwrap_or_default(),
            printed: printed.unwrap_or_default(),
        }
    }

    fn compute<'t>(&'t self, task: Task, context: &'t TaskContext<'t>) -> Result<Counts> {
        match task.kind {
            StageKind::ShuffleMap(id) => shuffle::write(self.lineage.shuffle(id), context),
            StageKind::Result(_) => {
                let mut rows = Stream::of(task.rdd, task.partition, context)?;
                (self.result.run)(&mut rows, context)?;
                Ok(Counts { rows: rows.count_so_far(), ..Counts::default() })
            }
        }
    }
}

pub fn describe_panic(panic: &(dyn std::any::Any + Send)) -> Diagnostic {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Diagnostic::fatal(format!("internal error: {}", message.unwrap_or("a panic")))
        .help("this is a bug in rddsh; please report it with the script")
}

impl Room for TaskContext<'_> {
    fn largest(&self) -> usize {
        self.space.largest_row()
    }

    /// Tasks that need more than their share take turns, so a job that fits one core fits any number.
    fn can_hold(&self, bytes: usize) -> bool {
        if bytes > self.largest() {
            return false;
        }
        // The task whose turn it is may be waiting for a cached block that this one computes.
        while bytes > self.space.usual_row() && !self.has_turn.get() && !self.is_stopped() && !self.store.is_awaited() {
            if self.work.common.is_turn_taken.swap(true, Ordering::Acquire) {
                std::thread::sleep(Duration::from_millis(1));
            } else {
                self.has_turn.set(true);
            }
        }
        true
    }
}

impl<'t> TaskContext<'t> {
    pub(super) fn cores(&self) -> &Arc<Cores> {
        &self.work.common.cores
    }

    pub(super) fn read_ahead(&self) -> &ReadAhead {
        &self.work.common.read_ahead
    }

    /// The keys that are worth storing in a shuffle, if the plan has found a way to tell.
    pub(super) fn key_filter(&'t self, shuffle: ShuffleId) -> Option<&'t Arc<KeyFilter>> {
        let small = self.lineage.shuffle(self.plan.key_filters.get(&shuffle)?.small);
        self.work.common.key_filters.get(&shuffle)?.get(small, self)
    }

    /// It is shown once, when the job ends.
    pub fn warn(&self, warning: String) {
        self.warnings.borrow_mut().insert(warning);
    }

    pub fn is_stopped(&self) -> bool {
        self.work.is_stopped()
    }

    pub fn check_stopped(&self) -> Result<()> {
        if self.is_stopped() { Err(Diagnostic::interrupted()) } else { Ok(()) }
    }

    /// An empty share of this task's working memory.
    pub(super) fn reservation(&self) -> Reservation {
        self.working.reservation()
    }

    pub(super) fn fetch_failure(&self, shuffle: ShuffleId, missing: Vec<usize>) -> Diagnostic {
        let error = Diagnostic::error(format!("the output of shuffle {shuffle} could not be fetched"));
        self.failure.set(Some(Outcome::FetchFailed(missing.into_iter().map(|map| (shuffle, map)).collect())));
        error
    }

    /// Throws if `:fail` asked for it.
    pub(super) fn check_planted_failure(&self, rdd: RddId, partition: usize) -> Result<()> {
        if !self.has_planted_failures || !self.store.take_failure(rdd, partition) {
            return Ok(());
        }
        self.failure.set(Some(Outcome::Threw));
        Err(Diagnostic::error(format!("partition {partition} of RDD {rdd} threw, as :fail asked"))
            .at(self.lineage[rdd].site.span, "while computing this"))
    }
}
