//! Requests that change something, a few at a time and within the allowance of memory.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::allowance::Share;
use super::fault::Fault;
use super::tasks::{Task, check_interrupted};

/// After a failure, requests that are on their way get so long to arrive, so that none does after the clearing up.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

pub struct Window<T> {
    most: usize,
    running: VecDeque<(Task<T>, Option<Share>)>,
    results: Vec<T>,
}

impl<T: Clone + Send + 'static> Window<T> {
    pub fn of(most: usize) -> Window<T> {
        Window { most, running: VecDeque::new(), results: Vec::new() }
    }

    /// `start` is called once there is room for so many `bytes`.
    pub fn add(&mut self, bytes: u64, start: impl FnOnce() -> Result<Task<T>, Fault>) -> Result<(), Fault> {
        loop {
            check_interrupted()?;
            let share = Share::take(bytes);
            if self.running.is_empty() || share.is_some() && self.running.len() < self.most {
                self.running.push_back((start()?, share));
                return Ok(());
            }
            self.wait_for_one()?;
        }
    }

    fn wait_for_one(&mut self) -> Result<(), Fault> {
        self.results.push(self.running[0].0.wait()?);
        self.running.pop_front();
        Ok(())
    }

    /// The results, in order.
    pub fn finish(&mut self) -> Result<Vec<T>, Fault> {
        while !self.running.is_empty() {
            self.wait_for_one()?;
        }
        Ok(std::mem::take(&mut self.results))
    }
}

impl<T> Drop for Window<T> {
    fn drop(&mut self) {
        let deadline = Instant::now() + TIME_TO_SETTLE;
        for (task, _) in &mut self.running {
            task.wait_at_most(deadline.saturating_duration_since(Instant::now()));
        }
    }
}
