//! The worker threads of a job.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, Scope};
use std::time::Duration;

use super::cores::Core;
use super::{Agenda, TaskReport, Work};
use crate::lineage::ShuffleId;
use crate::scheduler::{Outcome, StageKind, Task};
use crate::system::now;

/// Evaluating an expression recurses on its nesting. Untouched stack costs nothing.
pub(super) const STACK_BYTES: usize = 64 << 20;

/// Tells one run of a task from every other.
type Ticket = usize;

struct Order {
    ticket: Ticket,
    task: Task,
    core: Core,
}

struct Done {
    ticket: Ticket,
    task: Task,
    report: TaskReport,
}

/// Tasks run in any order, but are reported in the order in which they were launched. So the
/// scheduler, and with it everything a user sees, behaves the same on any number of threads.
pub struct Workers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env Work<'env>,
    /// With none, each task runs on the caller's thread when its report is asked for.
    most_workers: usize,
    workers: usize,
    next_ticket: Ticket,
    /// How many orders have been given and not answered.
    running: usize,
    launched: VecDeque<(Ticket, Task)>,
    /// Those whose executor was killed, until they are reported.
    lost: VecDeque<Task>,
    early: BTreeMap<Ticket, TaskReport>,
    /// The last task launched that may meet a planted failure. Such tasks take turns, so that the
    /// same one meets it on every run.
    last_at_risk: Option<Ticket>,
    /// Those that start only once all the tasks before them have been reported.
    held_back: BTreeSet<Ticket>,
    agenda: Agenda,
    /// The agenda's tasks, by shuffle and partition.
    booked: BTreeMap<(ShuffleId, usize), Booking>,
    orders: Sender<Order>,
    queue: Arc<Mutex<Receiver<Order>>>,
    answers: Sender<Done>,
    answered: Receiver<Done>,
}

struct Booking {
    ticket: Ticket,
    is_launched: bool,
}

fn booking_key(task: Task) -> Option<(ShuffleId, usize)> {
    if let StageKind::ShuffleMap(shuffle) = task.kind { Some((shuffle, task.partition)) } else { None }
}

fn report_of_a_loss(worker: usize) -> TaskReport {
    TaskReport {
        outcome: Outcome::Lost,
        error: None,
        worker,
        started: now(),
        elapsed: Duration::ZERO,
        counts: Default::default(),
        fetched: Default::default(),
        added: Default::default(),
        printed: Default::default(),
        warnings: Default::default(),
        visits: Vec::new(),
    }
}

impl<'scope, 'env> Workers<'scope, 'env> {
    pub fn new(
        scope: &'scope Scope<'scope, 'env>,
        work: &'env Work<'env>,
        most_workers: usize,
        agenda: Agenda,
    ) -> Self {
        let (orders, queue) = mpsc::channel();
        let (answers, answered) = mpsc::channel();
        let keys = agenda.waiting_tasks().filter_map(booking_key);
        let booked: BTreeMap<_, _> =
            keys.enumerate().map(|(ticket, key)| (key, Booking { ticket, is_launched: false })).collect();
        let mut workers = Workers {
            scope,
            work,
            most_workers,
            workers: 0,
            next_ticket: booked.len(),
            running: 0,
            launched: VecDeque::new(),
            lost: VecDeque::new(),
            early: BTreeMap::new(),
            last_at_risk: None,
            held_back: BTreeSet::new(),
            agenda,
            booked,
            orders,
            queue: Arc::new(Mutex::new(queue)),
            answers,
            answered,
        };
        workers.start_ready();
        workers
    }

    pub fn launch(&mut self, task: Task) {
        let booking = booking_key(task).and_then(|key| self.booked.get_mut(&key));
        if let Some(booking) = booking.filter(|booking| !booking.is_launched) {
            booking.is_launched = true;
            return self.launched.push_back((booking.ticket, task));
        }
        let ticket = self.next_ticket;
        self.next_ticket += 1;
        self.launched.push_back((ticket, task));
        let rival = if self.work.may_meet_planted_failure(task) { self.last_at_risk.replace(ticket) } else { None };
        if rival.is_some_and(|rival| self.launched[0].0 <= rival) {
            self.held_back.insert(ticket);
        } else {
            self.start(ticket, task);
        }
    }

    fn start(&mut self, ticket: Ticket, task: Task) {
        self.running += 1;
        if self.workers < self.most_workers.min(self.running) {
            self.add_worker();
        }
        if self.most_workers > 0 {
            let _ = self.orders.send(Order { ticket, task, core: self.work.common.cores.ask_for_one() });
        }
    }

    fn start_ready(&mut self) {
        for task in self.agenda.take_ready() {
            if let Some(booking) = booking_key(task).and_then(|key| self.booked.get(&key)) {
                self.start(booking.ticket, task);
            }
        }
    }

    /// After a failure, only the scheduler knows what comes next.
    fn drop_agenda(&mut self) {
        for task in std::mem::take(&mut self.agenda).waiting_tasks() {
            let booking = booking_key(task).and_then(|key| self.booked.remove(&key));
            if let Some(Booking { ticket, is_launched: true }) = booking {
                self.start(ticket, task);
            }
        }
    }

    fn receive(&mut self, Done { ticket, task, report }: Done) {
        self.running -= 1;
        if report.outcome == Outcome::Succeeded {
            self.agenda.note_success(task);
            self.start_ready();
        } else {
            self.drop_agenda();
            // What it lacked may be there by the time that it is launched.
            self.booked.retain(|_, booking| booking.ticket != ticket);
        }
        self.early.insert(ticket, report);
    }

    fn add_worker(&mut self) {
        let (worker, work) = (self.workers, self.work);
        let queue = self.queue.clone();
        let answers = self.answers.clone();
        let next = move || queue.lock().ok()?.recv().ok();
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, move || {
            while let Some(Order { ticket, task, core }) = next()
                && !work.is_stopped()
            {
                let report = work.run(task, worker);
                drop(core);
                let _ = answers.send(Done { ticket, task, report });
            }
        });
        match spawned {
            Ok(_) => self.workers += 1,
            // The system has no more threads to give, so the job makes do with those it has.
            Err(_) => self.most_workers = self.workers,
        }
    }

    /// Only a job that is stepped through meets this. It has no threads, so these tasks have done nothing yet.
    pub fn lose_tasks_on(&mut self, executor: usize) {
        let is_on_it = |task: &Task| task.partition % self.work.executors == executor;
        self.lost.extend(self.launched.iter().map(|(_, task)| *task).filter(is_on_it));
        self.launched.retain(|(_, task)| !is_on_it(task));
    }

    /// The report of a lost task; or else of the earliest not yet reported, if it comes within `patience`.
    pub fn next_report(&mut self, patience: Duration) -> Option<(Task, TaskReport)> {
        if let Some(task) = self.lost.pop_front() {
            return Some((task, report_of_a_loss(task.partition % self.work.executors)));
        }
        let (ticket, task) = *self.launched.front()?;
        if self.held_back.remove(&ticket) {
            self.start(ticket, task);
        }
        let report = loop {
            if self.most_workers == 0 {
                break self.work.run(task, task.partition % self.work.executors);
            }
            if let Some(report) = self.early.remove(&ticket) {
                break report;
            }
            let done = self.answered.recv_timeout(patience).ok()?;
            self.receive(done);
        };
        self.launched.pop_front();
        Some((task, report))
    }
}

impl Drop for Workers<'_, '_> {
    /// Tasks that are still running give up at their next batch.
    fn drop(&mut self) {
        self.work.stop();
    }
}
