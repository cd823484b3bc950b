//! Runs a job: the scheduler decides, the pool works, and this carries messages between them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::commands::faults;
use super::history::JobRecord;
use super::trace::Narrator;
use super::{Front, JobState, Output, Progress, Reply, Session, mention};
use crate::executor::{Buffer, HoldingKind, Place, ResultTask, Store, Stream, TaskContext, TaskReport, Work, Workers};
use crate::expr::{Need, Scope};
use crate::lineage::{Lineage, RddId, Site};
use crate::scheduler::{Edge, Failure, Graph, Input, MAX_ATTEMPTS, Outcome, Scheduler, StageKind, Task};
use crate::syntax::{Diagnostic, Result, Sources};

/// How often a waiting driver looks at Ctrl-C and the progress bars.
const HEARTBEAT: Duration = Duration::from_millis(40);

pub(super) struct Job<'a> {
    pub rdd: RddId,
    pub site: Site,
    /// All of them, if none are named.
    pub partitions: Option<Vec<usize>>,
    pub reason: Option<&'static str>,
    pub need: Need,
    pub is_lazy: bool,
    pub narrator: Option<&'a mut Narrator>,
}

impl Job<'_> {
    pub fn new(rdd: RddId, site: Site) -> Job<'static> {
        Job { rdd, site, partitions: None, reason: None, need: Need::All, is_lazy: false, narrator: None }
    }
}

/// The lineage and the caches, as the scheduler sees them.
pub(super) struct View<'a>(pub &'a Lineage, pub &'a Store);

impl Graph for View<'_> {
    fn partitions(&self, rdd: RddId) -> usize {
        self.0[rdd].partitions
    }

    fn dependencies(&self, rdd: RddId) -> Vec<Edge> {
        let edges = self.0[rdd].dependencies.iter();
        edges
            .map(|edge| {
                edge.shuffle().map_or(Edge::Narrow(edge.parent()), |shuffle| Edge::Shuffle(shuffle.id, shuffle.parent))
            })
            .collect()
    }

    fn is_cached(&self, rdd: RddId) -> bool {
        self.0[rdd].storage.is_some() && self.1.cached_partitions(rdd) == self.0[rdd].partitions
    }
}

impl Session {
    /// Spark's `runJob`: runs `task` on the rows of each partition, and gives the results in order.
    pub(super) fn run_job<T: Send>(
        &mut self,
        job: Job,
        task: impl for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results = Mutex::new(std::collections::BTreeMap::new());
        let (rdd, site) = (job.rdd, job.site);
        self.drive(job, &|rows, context| {
            let result = task(rows, context)?;
            results.lock().unwrap_or_else(PoisonError::into_inner).insert(context.partition, result);
            Ok(())
        })?;
        if !self.is_looking {
            self.write_checkpoints(rdd, site)?;
        }
        Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect())
    }

    fn write_checkpoints(&mut self, covered: RddId, site: Site) -> Result<()> {
        for rdd in self.lineage.due_checkpoints(covered) {
            let disk = self.checkpoint_disk.take();
            let job = Job { reason: Some("writes a checkpoint"), ..Job::new(rdd, site) };
            let written = self.run_job(job, |rows, context| {
                Buffer::all(context.space, Place::Disk(disk.as_ref().unwrap_or(&context.space.disk)), rows)
            });
            self.checkpoint_disk = disk;
            let written = written?;
            self.state.store.put_checkpoint(self.lineage.cut_at_checkpoint(site, rdd), written);
        }
        Ok(())
    }

    /// The job that `:submit` would run now, from a copy of the scheduler whose tasks all succeed.
    pub(super) fn plan(&self, rdd: RddId, site: Site) -> JobRecord {
        let (mut scheduler, view) = (self.state.scheduler.clone(), View(&self.lineage, &self.state.store));
        let mut record = JobRecord::new(scheduler.next_job(), rdd, site, None);
        let mut inputs = std::collections::VecDeque::from([Input::JobSubmitted {
            rdd,
            partitions: (0..self.lineage[rdd].partitions).collect(),
        }]);
        while let Some(input) = inputs.pop_front() {
            let tasks = scheduler.handle(input, &view, &mut |event| record.hear(&event));
            inputs.extend(tasks.into_iter().map(|task| Input::TaskEnded(task, Outcome::Succeeded)));
        }
        record.note_existing(&self.state.scheduler.outputs, &self.state.history);
        record
    }

    /// Runs jobs in a copy of the job state, so that they change nothing that a later job sees.
    /// If `from_scratch`, the copy starts with no caches and no shuffle outputs.
    pub(super) fn look<T>(&mut self, from_scratch: bool, run: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let JobState { scheduler, store, accumulators, .. } = &self.state;
        let mut copy = JobState {
            scheduler: scheduler.clone(),
            store: store.fork(),
            accumulators: accumulators.clone(),
            ..Default::default()
        };
        if from_scratch {
            copy.scheduler.outputs.retain(|_| false);
            copy.store.retain(|kind| matches!(kind, HoldingKind::Checkpoint(_)));
        }
        let real = std::mem::replace(&mut self.state, copy);
        self.is_looking = true;
        let seen = run(self);
        (self.state, self.is_looking) = (real, false);
        seen
    }

    fn drive(
        &mut self,
        job: Job,
        run: &(dyn for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<()> + Sync),
    ) -> Result<()> {
        self.has_new_outputs = true;
        let Job { rdd, site, partitions, reason, need, is_lazy, narrator } = job;
        let JobState { scheduler, store, history, accumulators } = &mut self.state;
        let (lineage, cores, interrupted) = (&self.lineage, self.config.cores, &*self.config.interrupted);
        let work = Work {
            lineage,
            store,
            space: &self.space,
            result: ResultTask { need, is_lazy, run },
            executors: cores,
            interrupted,
            stopped: AtomicBool::new(false),
            is_turn_taken: AtomicBool::new(false),
        };
        let mut warnings = Vec::new();
        self.front.begin_job();
        let (record, error) = std::thread::scope(|threads| {
            // A narrated job runs one task at a time, so that its story is the same every time.
            let pool = Workers::new(threads, &work, if narrator.is_some() { 0 } else { cores });
            let record = JobRecord::new(scheduler.next_job(), rdd, site, reason);
            let (front, sources, scope) = (&mut *self.front, &mut self.sources, &self.scope);
            let mut run = Run { scheduler, work: &work, pool, record, narrator, front, sources, scope, error: None };
            run.send(Input::JobSubmitted {
                rdd,
                partitions: partitions.unwrap_or_else(|| (0..lineage[rdd].partitions).collect()),
            });
            run.record.note_existing(&run.scheduler.outputs, history);
            while let Some((task, report)) = run.next_report() {
                if report.outcome == Outcome::Succeeded {
                    history.count_visits(&report);
                    warnings.extend(report.warnings.iter().cloned());
                    report.added.iter().for_each(|(id, n)| accumulators[*id] = accumulators[*id].saturating_add(*n));
                }
                run.end_task(task, report, !self.is_looking);
            }

            (run.record, run.error)
        });
        let failure = record.failure.map(|failure| explain(failure, error, &record, lineage));
        history.add(record);
        let shown = self.front.end_job();
        warnings.into_iter().for_each(|warning| self.warn_once(Diagnostic::warning(warning)));
        failure.map_or(shown, Err)
    }
}

/// One job in progress.
struct Run<'a, 'scope, 'env> {
    scheduler: &'a mut Scheduler,
    work: &'a Work<'a>,
    pool: Workers<'scope, 'env>,
    record: JobRecord,
    narrator: Option<&'a mut Narrator>,
    front: &'a mut dyn Front,
    sources: &'a mut Sources,
    scope: &'a Scope,
    /// What the last task that failed said, or why the job was cancelled.
    error: Option<Diagnostic>,
}

impl Run<'_, '_, '_> {
    fn send(&mut self, input: Input) {
        let (record, narrator, lineage) = (&mut self.record, &mut self.narrator, self.work.lineage);
        let launched = self.scheduler.handle(input, &View(lineage, self.work.store), &mut |event| {
            record.hear(&event);
            narrator.iter_mut().for_each(|narrator| narrator.hear(&event, lineage));
        });
        launched.into_iter().for_each(|task| self.pool.launch(task));
    }

    fn cancel(&mut self, why: Diagnostic) {
        self.error = Some(why);
        self.send(Input::JobCancelled(self.record.id));
    }

    /// Waits for the next task to end, unless the job has.
    fn next_report(&mut self) -> Option<(Task, TaskReport)> {
        loop {
            self.pause_at_new_steps();
            if self.record.has_ended {
                return None;
            }
            if self.narrator.is_none() && self.record.started.elapsed() > HEARTBEAT {
                self.show_progress();
            }
            let report = self.pool.next_report(HEARTBEAT);
            if self.work.interrupted.load(Ordering::Relaxed) {
                self.cancel(Diagnostic::interrupted());
            } else if report.is_some() {
                return report;
            }
        }
    }

    fn show_progress(&mut self) {
        let (record, lineage) = (&self.record, self.work.lineage);
        self.front.progress(&|| {
            let begun = record.stages.iter().filter(|stage| stage.launched > 0);
            begun
                .map(|stage| Progress {
                    stage: stage.id,
                    label: lineage[stage.rdd].site.operator,
                    done: stage.ended,
                    tasks: stage.launched,
                })
                .collect()
        });
    }

    fn end_task(&mut self, task: Task, mut report: TaskReport, prints: bool) {
        self.record.add_task(task, &report);
        if let Outcome::FetchFailed(missing) = &mut report.outcome {
            // Spark distrusts all that the failed executor held. Here the stage's other inputs are
            // checked instead, so that many losses cannot use up its four attempts.
            let parents = &self.record.stages[task.stage - self.record.stages[0].id].parents;
            for parent in self.record.stages.iter().filter(|stage| parents.contains(&stage.id)) {
                let StageKind::ShuffleMap(shuffle) = parent.kind else { continue };
                let gone = self.work.store.missing_outputs(shuffle, parent.partitions).into_iter();
                missing.extend(gone.filter(|map| self.scheduler.outputs.has(shuffle, *map)).map(|map| (shuffle, map)));
            }
            missing.sort_unstable();
            missing.dedup();
        }
        if prints && matches!(report.outcome, Outcome::Succeeded | Outcome::Fatal) {
            let print = |lines: Result<crate::data::Column>| {
                lines?.values().try_for_each(|line| self.front.show(Output::Line(line.str().into()), self.sources))
            };
            if let Err(error) = report.printed.batches().try_for_each(print) {
                return self.cancel(error);
            }
        }
        self.error = report.error.or(self.error.take());
        self.send(Input::TaskEnded(task, report.outcome));
    }

    /// For `:step`: shows each new line and waits, carrying out fault commands meanwhile.
    fn pause_at_new_steps(&mut self) {
        while let Some(line) = self.narrator.as_mut().and_then(|narrator| narrator.next_step()) {
            let mut line = Some(line);
            while self.narrator.as_ref().is_some_and(|narrator| narrator.pauses) || line.is_some() {
                match self
                    .front
                    .step(line.take().as_deref(), self.narrator.as_ref().is_some_and(|narrator| narrator.pauses))
                {
                    Reply::Next => break,
                    Reply::Command(text) => self.run_fault(&text),
                    reply => {
                        self.narrator.iter_mut().for_each(|narrator| narrator.pauses = false);
                        if matches!(reply, Reply::Cancel) {
                            self.cancel(Diagnostic::interrupted());
                        }
                    }
                }
            }
        }
    }

    fn run_fault(&mut self, text: &str) {
        let source = self.sources.add("step", text, 1);
        let (lineage, store, executors) = (self.work.lineage, self.work.store, self.work.executors);
        let done = faults::parse(text, source, self.scope, lineage, self.record.rdd, executors)
            .and_then(|fault| fault.apply(self.scheduler, lineage, store, executors))
            .and_then(|report| self.front.show(Output::Report(report), self.sources));
        if let Err(error) = done {
            self.front.diagnose(&error, self.sources);
        }
    }
}

fn explain(failure: Failure, error: Option<Diagnostic>, job: &JobRecord, lineage: &Lineage) -> Diagnostic {
    let error = error.unwrap_or_else(Diagnostic::interrupted);
    match failure {
        Failure::Cancelled => error,
        Failure::Task(task) => {
            let error = error.note(format!(
                "in partition {} of stage {}, job {} ({})",
                task.partition, task.stage, job.id, job.site.operator
            ));
            if task.attempt + 1 < MAX_ATTEMPTS {
                return error;
            }
            error
                .note(format!("the task failed {MAX_ATTEMPTS} times, so the job was aborted"))
                .help("run it again; what the other tasks wrote is kept")
        }
        Failure::TooManyFetchFailures(stage) => error
            .note(format!(
                "stage {stage} met a fetch failure in {MAX_ATTEMPTS} attempts in a row, so job {} on {} was aborted",
                job.id,
                mention(lineage, job.rdd)
            ))
            .help("run it again"),
    }
}
