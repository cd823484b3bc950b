//! The worker threads of a job.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, Scope};
use std::time::Duration;

use super::{TaskReport, Work};
use crate::scheduler::Task;

type Channel<T> = (Sender<T>, Receiver<T>);

/// Evaluating an expression recurses on its nesting. Untouched stack costs nothing.
const STACK_BYTES: usize = 64 << 20;

/// Tasks run in any order, but are reported in the order in which they were launched. So the
/// scheduler, and with it everything a user sees, behaves the same on any number of threads.
pub struct Workers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env Work<'env>,
    /// With none, each task runs on the caller's thread when its report is asked for.
    most_workers: usize,
    workers: usize,
    launched: VecDeque<Task>,
    reported: usize,
    early: BTreeMap<usize, TaskReport>,
    tasks: Sender<(usize, Task)>,
    queue: Arc<Mutex<Receiver<(usize, Task)>>>,
    reports: Channel<(usize, TaskReport)>,
}

impl<'scope, 'env> Workers<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, work: &'env Work<'env>, most_workers: usize) -> Self {
        let (tasks, queue) = mpsc::channel();
        Workers {
            scope,
            work,
            most_workers,
            workers: 0,
            launched: VecDeque::new(),
            reported: 0,
            early: BTreeMap::new(),
            tasks,
            queue: Arc::new(Mutex::new(queue)),
            reports: mpsc::channel(),
        }
    }

    pub fn launch(&mut self, task: Task) {
        self.launched.push_back(task);
        if self.workers < self.most_workers.min(self.launched.len()) {
            self.add_worker();
        }
        if self.most_workers > 0 {
            let _ = self.tasks.send((self.reported + self.launched.len() - 1, task));
        }
    }

    fn add_worker(&mut self) {
        let (worker, work) = (self.workers, self.work);
        let queue = self.queue.clone();
        let reports = self.reports.0.clone();
        let next = move || queue.lock().ok()?.recv().ok();
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, move || {
            while let Some((number, task)) = next()
                && !work.is_stopped()
            {
                let _ = reports.send((number, work.run(task, worker)));
            }
        });
        match spawned {
            Ok(_) => self.workers += 1,
            // The system has no more threads to give, so the job makes do with those it has.
            Err(_) => self.most_workers = self.workers,
        }
    }

    /// The task that will be reported next.
    pub fn next_task(&self) -> Option<Task> {
        self.launched.front().copied()
    }

    /// The report of the earliest task not yet reported, if it comes within `patience`.
    pub fn next_report(&mut self, patience: Duration) -> Option<(Task, TaskReport)> {
        let task = self.next_task()?;
        let report = loop {
            if self.most_workers == 0 {
                break self.work.run(task, task.partition % self.work.executors);
            }
            if let Some(report) = self.early.remove(&self.reported) {
                break report;
            }
            match self.reports.1.recv_timeout(patience) {
                Ok((number, report)) => drop(self.early.insert(number, report)),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return None,
            }
        };
        self.launched.pop_front();
        self.reported += 1;
        Some((task, report))
    }
}

impl Drop for Workers<'_, '_> {
    /// Tasks that are still running give up at their next batch.
    fn drop(&mut self) {
        self.work.stop();
    }
}
