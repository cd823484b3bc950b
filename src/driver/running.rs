//! Runs a job that has its plan: the scheduler decides, the workers work, and this carries messages between them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::events::{Translator, describe_task};
use super::host::DriverHost;
use super::job::Job;
use super::observer::{CachedLineage, Executors, Notice, Observer};
use super::{Driver, JobState};
use crate::diagnostic::{Diagnostic, Result};
use crate::executor::{Agenda, Common, ResultTask, Stream, TaskContext, TaskReport, Totals, Work, Workers};
use crate::formats::Findings;
use crate::history::{self, History, JobRecord, TaskInfo, TaskStatus};
use crate::lineage::{Lineage, ShuffleId};
use crate::plan::Plan;
use crate::scheduler::{Event, Failure, Input, JobId, MAX_ATTEMPTS, Outcome, StageId, Task};
use crate::system::now;

/// How often a waiting driver looks at Ctrl-C and the progress bars.
const HEARTBEAT: Duration = Duration::from_millis(40);

/// Runs `task` on the rows of each partition, and gives the results in order.
pub fn run_planned<T: Send>(
    host: &mut DriverHost,
    job: &Job,
    plan: &Plan,
    task: impl for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let results = Mutex::new(BTreeMap::new());
    let result = ResultTask {
        is_lazy: job.is_lazy,
        run: &|rows, context| {
            let result = task(rows, context)?;
            results.lock().unwrap_or_else(PoisonError::into_inner).insert(context.partition, result);
            Ok(())
        },
    };
    drive(host, job, plan, result)?;
    Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect())
}

/// With no key filter, tasks simply run as they are launched.
fn agenda_for(driver: &Driver, job: &Job, plan: &Plan) -> Agenda {
    if plan.key_filters.is_empty() {
        return Agenda::default();
    }
    let graph = CachedLineage { lineage: &driver.lineage, store: &driver.state.store };
    let mut scheduler = driver.state.scheduler.clone();
    let mut tasks = scheduler.handle(job.submission(&driver.lineage), &graph, &mut |_| {});
    let mut ended = 0;
    while let Some(task) = tasks.get(ended) {
        tasks.extend(scheduler.handle(Input::TaskEnded(*task, Outcome::Succeeded), &graph, &mut |_| {}));
        ended += 1;
    }
    Agenda::new(tasks, &driver.lineage, plan)
}

fn drive(host: &mut DriverHost, job: &Job, plan: &Plan, result: ResultTask) -> Result<()> {
    let agenda = agenda_for(host.driver, job, plan);
    let Driver { lineage, space, state, config, .. } = &mut *host.driver;
    let JobState { scheduler, store, history, usage, accumulators, is_a_copy, has_new_outputs, .. } = state;
    let observer = &mut *host.observer;
    *has_new_outputs = true;
    let work = Work {
        lineage,
        plan,
        store,
        space,
        result,
        executors: config.cores,
        interrupted: &config.interrupted,
        common: Common::new(plan, config.cores),
    };
    let id = scheduler.next_job();
    let mut warnings = Findings::default();
    observer.notify(Notice::JobBegan)?;
    let ended = std::thread::scope(|threads| {
        let mut running = RunningJob {
            id,
            job,
            started: now(),
            executors: Executors { scheduler, store, lineage, count: config.cores, killed: Vec::new() },
            work: &work,
            workers: Workers::new(threads, &work, if observer.is_narrating() { 0 } else { config.cores }, agenda),
            translator: Translator::new(job.info(id, observer.sources())),
            history,
            observer,
            accumulators,
            has_effects: !*is_a_copy,
            end: JobEnd::Running,
            error: None,
        };
        running.send(job.submission(lineage));
        while let Some((task, mut report)) = running.next_report() {
            if report.outcome == Outcome::Succeeded {
                report.visits.iter().for_each(|visit| usage.note_visit(id, visit.rdd, visit.was_cached));
                warnings.append(&mut report.warnings);
            }
            running.end_task(task, report);
        }
        match running.end {
            JobEnd::Failed(failure) => Err(explain(failure, running.error, id, job, lineage)),
            JobEnd::Running | JobEnd::Succeeded => Ok(()),
        }
    });
    let shown = host.observer.notify(Notice::JobEnded);
    warnings.into_warnings().into_iter().try_for_each(|warning| host.warn(warning))?;
    ended.and(shown)
}

enum JobEnd {
    Running,
    Succeeded,
    Failed(Failure),
}

struct RunningJob<'a, 'scope, 'env> {
    id: JobId,
    job: &'a Job,
    started: Duration,
    executors: Executors<'a>,
    work: &'a Work<'a>,
    workers: Workers<'scope, 'env>,
    translator: Translator,
    history: &'a mut History,
    observer: &'a mut dyn Observer,
    accumulators: &'a mut Totals,
    /// What its tasks print is shown, and what they add is counted.
    has_effects: bool,
    end: JobEnd,
    /// What the last task that failed said, or why the job was cancelled.
    error: Option<Diagnostic>,
}

impl RunningJob<'_, '_, '_> {
    fn send(&mut self, input: Input) {
        let Executors { scheduler, store, lineage, .. } = &mut self.executors;
        let launched = scheduler.handle(input, &CachedLineage { lineage, store }, &mut |event| {
            if let Event::JobEnded(_, failure) = event {
                self.end = failure.map_or(JobEnd::Succeeded, JobEnd::Failed);
            }
            self.translator.hear(&event);
            self.observer.event(&event, lineage);
        });
        // The workers start first, so that they need not wait for the labels.
        launched.into_iter().for_each(|task| self.workers.launch(task));
        self.translator.finish_turn(lineage, &scheduler.outputs).for_each(|event| self.history.hear(event));
    }

    fn cancel(&mut self, why: Diagnostic) {
        self.error = Some(why);
        self.send(Input::JobCancelled(self.id));
    }

    /// Waits for the next task to end, unless the job has.
    fn next_report(&mut self) -> Option<(Task, TaskReport)> {
        loop {
            if let Err(why) = self.observer.pause(&mut self.executors) {
                self.cancel(why);
                continue;
            }
            if !matches!(self.end, JobEnd::Running) {
                return None;
            }
            for executor in self.executors.killed.drain(..) {
                self.workers.lose_tasks_on(executor);
            }
            if !self.observer.is_narrating() && now() - self.started > HEARTBEAT {
                let stages = || self.history.job(self.id).map_or(Vec::new(), JobRecord::progress);
                // Bars that cannot be drawn are no reason to stop.
                let _ = self.observer.notify(Notice::Progress(&stages));
            }
            let report = self.workers.next_report(HEARTBEAT);
            if self.work.is_interrupted() {
                self.cancel(Diagnostic::interrupted());
            } else if report.is_some() {
                return report;
            }
        }
    }

    fn end_task(&mut self, task: Task, mut report: TaskReport) {
        self.history.hear(history::Event::TaskEnded(task_info(task, &report, self.executors.count)));
        if let Outcome::FetchFailed(missing) = &mut report.outcome {
            self.add_other_losses(task.stage, missing);
        }
        if self.has_effects
            && let Err(error) = self.carry_out_effects(&report)
        {
            return self.cancel(error);
        }
        self.error = report.error.or(self.error.take());
        self.send(Input::TaskEnded(task, report.outcome));
    }

    fn carry_out_effects(&mut self, report: &TaskReport) -> Result<()> {
        if matches!(report.outcome, Outcome::Succeeded | Outcome::Fatal) {
            for lines in report.printed.clone().batches() {
                for line in lines?.values() {
                    let (text, is_log) = (line.field(0).str().into(), line.field(1).is_true());
                    self.observer.notify(if is_log { Notice::Logged(text) } else { Notice::Printed(text) })?;
                }
            }
        }
        if report.outcome != Outcome::Succeeded {
            return Ok(());
        }
        let merged = self.accumulators.merge(&report.added);
        merged.map_err(|error| error.at(self.job.site.span, "the tasks of this job add up to too much"))
    }

    /// Spark distrusts all that the failed executor held. Here the stage's other inputs are checked
    /// instead, so that many losses cannot use up its four attempts.
    fn add_other_losses(&self, stage: StageId, missing: &mut Vec<(ShuffleId, usize)>) {
        let Some((job, stage)) = self.history.stage(stage) else { return };
        let Executors { scheduler, store, .. } = &self.executors;
        for parent in stage.info.parents.iter().filter_map(|parent| job.stage(*parent)) {
            let Some(shuffle) = parent.info.shuffle.as_ref().map(|shuffle| shuffle.id) else { continue };
            let gone = store.missing_outputs(shuffle, parent.info.partitions).into_iter();
            missing.extend(gone.filter(|map| scheduler.outputs.has(shuffle, *map)).map(|map| (shuffle, map)));
        }
        missing.sort_unstable();
        missing.dedup();
    }
}

fn task_info(task: Task, report: &TaskReport, executors: usize) -> TaskInfo {
    TaskInfo {
        status: match report.outcome {
            Outcome::Succeeded => TaskStatus::Succeeded,
            Outcome::FetchFailed(_) => TaskStatus::FetchFailed,
            Outcome::Threw | Outcome::Lost | Outcome::Fatal => TaskStatus::Failed,
        },
        worker: report.worker,
        start: report.started,
        elapsed: report.elapsed,
        rows: Some(report.counts.rows),
        shuffle_records: report.counts.shuffle_records as u64,
        shuffle_bytes: report.counts.shuffle_bytes as u64,
        fetched: report.fetched,
        ..describe_task(task, executors)
    }
}

fn explain(failure: Failure, error: Option<Diagnostic>, id: JobId, job: &Job, lineage: &Lineage) -> Diagnostic {
    let error = error.unwrap_or_else(Diagnostic::interrupted);
    match failure {
        Failure::Cancelled => error,
        Failure::Task(Task { partition, stage, failures, .. }) => {
            let error =
                error.note(format!("in partition {partition} of stage {stage}, job {id} ({})", job.site.operator));
            if failures + 1 < MAX_ATTEMPTS {
                return error;
            }
            error
                .note(format!("the task failed {MAX_ATTEMPTS} times, so the job was aborted"))
                .help("run it again; what the other tasks wrote is kept")
        }
        Failure::TooManyFetchFailures(stage) => error
            .note(format!(
                "stage {stage} met a fetch failure in {MAX_ATTEMPTS} attempts in a row, so job {id} on {} was aborted",
                lineage.mention(job.rdd)
            ))
            .help("run it again"),
    }
}
