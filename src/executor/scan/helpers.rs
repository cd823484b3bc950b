//! Threads on idle cores, which read a task's next pieces while it works on the ones before.
//! The task takes the pieces in order, whoever read them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::{Finished, Start};
use crate::diagnostic::Result;
use crate::executor::cores::Core;
use crate::executor::describe_panic;
use crate::executor::workers::STACK_BYTES;
use crate::formats::{Piece, PieceList};

/// Each helper has about this much waiting for it, so that it seldom has to be woken.
const WEIGHT_FOR_EACH: usize = 4 << 20;

pub enum Turn {
    Unread(Piece),
    Finished(Finished),
}

impl From<Result<Piece>> for Turn {
    fn from(piece: Result<Piece>) -> Turn {
        match piece {
            Ok(piece) => Turn::Unread(piece),
            Err(error) => Turn::Finished(Finished { batches: vec![Err(error)], ..Finished::default() }),
        }
    }
}

struct Slot {
    /// Nothing while a thread is reading it.
    turn: Option<Turn>,
    weight: usize,
}

#[derive(Default)]
struct Queue {
    slots: VecDeque<Slot>,
    /// How many have left the front.
    gone: usize,
    is_closed: bool,
}

struct Desk {
    start: Arc<Start>,
    queue: Mutex<Queue>,
    changed: Condvar,
    /// The most that may be read ahead.
    most_weight: usize,
}

pub struct Helpers {
    desk: Arc<Desk>,
    threads: Vec<JoinHandle<()>>,
    has_failed: bool,
}

impl Desk {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the first piece that nobody has taken, or else waits for a change.
    fn work_or_wait<'d>(&'d self, mut queue: MutexGuard<'d, Queue>) -> MutexGuard<'d, Queue> {
        let is_free = |slot: &Slot| matches!(slot.turn, Some(Turn::Unread(_))) && slot.weight <= self.most_weight;
        let Some(at) = queue.slots.iter().position(is_free) else {
            return self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        };
        let Some(Turn::Unread(piece)) = queue.slots[at].turn.take() else { unreachable!("it was just found") };
        let number = queue.gone + at;
        drop(queue);
        let turn = match catch_unwind(AssertUnwindSafe(|| self.start.finish(piece))) {
            Ok(finished) => Turn::Finished(finished),
            Err(panic) => Turn::from(Err(describe_panic(&*panic))),
        };
        let mut queue = self.lock();
        let at = number - queue.gone;
        queue.slots[at].turn = Some(turn);
        self.changed.notify_all();
        queue
    }
}

impl Helpers {
    pub fn new(start: Arc<Start>, most_weight: usize) -> Helpers {
        let desk = Desk { start, queue: Mutex::default(), changed: Condvar::new(), most_weight };
        Helpers { desk: Arc::new(desk), threads: Vec::new(), has_failed: false }
    }

    pub fn hire(&mut self, core: Core) {
        let desk = self.desk.clone();
        let help = move || {
            let mut queue = desk.lock();
            while !queue.is_closed && !core.is_wanted_back() {
                queue = desk.work_or_wait(queue);
            }
        };
        self.threads.retain(|thread| !thread.is_finished());
        // If the system has no more threads to give, the task reads its pieces itself.
        self.threads.extend(thread::Builder::new().stack_size(STACK_BYTES).spawn(help));
    }

    pub fn next(&mut self, pieces: &mut PieceList) -> Option<Turn> {
        self.top_up(pieces);
        let mut queue = self.desk.lock();
        while queue.slots.front()?.turn.is_none() {
            queue = self.desk.work_or_wait(queue);
        }
        queue.gone += 1;
        queue.slots.pop_front()?.turn
    }

    fn top_up(&mut self, pieces: &mut PieceList) {
        let (desk, helpers) = (&self.desk, self.threads.len());
        while !self.has_failed {
            let queue = desk.lock();
            let weight = queue.slots.iter().map(|slot| slot.weight).fold(0, usize::saturating_add);
            let is_enough = queue.slots.len() > helpers + 1 && weight >= helpers * WEIGHT_FOR_EACH;
            drop(queue);
            if is_enough || weight > desk.most_weight {
                return;
            }
            let Some(piece) = pieces.next() else { return };
            self.has_failed = piece.is_err();
            let weight = piece.as_ref().map_or(0, |piece| desk.start.weight(piece));
            desk.lock().slots.push_back(Slot { turn: Some(piece.into()), weight });
            desk.changed.notify_one();
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.desk.lock().is_closed = true;
        self.desk.changed.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
