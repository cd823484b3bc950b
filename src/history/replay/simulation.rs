//! One replay. The scheduler decides when each stage may run, and this hands out its tasks to the cores.
//!
//! To the scheduler each stage is an RDD of one partition, behind a shuffle of the same number; after
//! those comes an RDD for each job's result.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Micros, Millicores, Replay};
use crate::scheduler::{Edge, Graph, Input, Outcome, RddId, Scheduler, Task};

/// When each stage and each job ended.
pub struct Ends {
    pub stages: Vec<Micros>,
    pub jobs: Vec<Micros>,
}

impl Ends {
    pub fn last(&self) -> Micros {
        self.jobs.iter().copied().max().unwrap_or(0)
    }
}

impl Graph for Replay<'_> {
    fn partitions(&self, _: RddId) -> usize {
        1
    }

    fn dependencies(&self, rdd: RddId) -> Vec<Edge> {
        let parents = match self.stages.get(rdd) {
            Some(stage) => &stage.parents,
            None => &self.jobs[rdd - self.stages.len()].last_stages,
        };
        parents.iter().map(|parent| Edge::Shuffle(*parent, *parent)).collect()
    }

    fn is_cached(&self, _: RddId) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    /// A stage's last task has ended, or a job has.
    Ends(RddId),
    JobStarts(usize),
    StageStarts(usize),
}

struct Simulation<'a> {
    replay: &'a Replay<'a>,
    scheduler: Scheduler,
    now: Micros,
    agenda: BinaryHeap<Reverse<(Micros, Happening)>>,
    /// What the scheduler is waiting to hear of.
    launched: BTreeMap<RddId, Task>,
    /// The stages with tasks to hand out, by priority: each one's place, and its next task's.
    runnable: BTreeMap<(usize, usize), (usize, usize)>,
    cores: Millicores,
    /// What no task has held since `freed_at`.
    free: Millicores,
    freed_at: Micros,
    /// When each task that holds the rest ends, and what it holds.
    held: BinaryHeap<Reverse<(Micros, Millicores)>>,
    /// The jobs that have not begun, the one that follows the fewest last.
    waiting: Vec<usize>,
    has_ended: Vec<bool>,
    /// All of the first so many jobs have ended.
    ended: usize,
    ends: Ends,
}

pub fn simulate(replay: &Replay, cores: Millicores) -> Ends {
    let mut waiting: Vec<usize> = (0..replay.jobs.len()).collect();
    waiting.sort_by_key(|job| Reverse(replay.jobs[*job].follows));
    let mut simulation = Simulation {
        replay,
        scheduler: Scheduler::default(),
        now: 0,
        agenda: BinaryHeap::new(),
        launched: BTreeMap::new(),
        runnable: BTreeMap::new(),
        cores,
        free: cores,
        freed_at: 0,
        held: BinaryHeap::new(),
        waiting,
        has_ended: vec![false; replay.jobs.len()],
        ended: 0,
        ends: Ends { stages: vec![0; replay.stages.len()], jobs: vec![0; replay.jobs.len()] },
    };
    simulation.release_jobs();
    loop {
        simulation.hand_out_tasks();
        let Some(Reverse((time, happening))) = simulation.agenda.pop() else { return simulation.ends };
        simulation.now = time;
        simulation.handle(happening);
    }
}

impl Simulation<'_> {
    fn plan(&mut self, delay: Micros, happening: Happening) {
        self.agenda.push(Reverse((self.now.saturating_add(delay), happening)));
    }

    fn release_jobs(&mut self) {
        while self.has_ended.get(self.ended) == Some(&true) {
            self.ended += 1;
        }
        while let Some(job) = self.waiting.pop_if(|job| self.replay.jobs[*job].follows <= self.ended) {
            self.plan(self.replay.jobs[job].delay, Happening::JobStarts(job));
        }
    }

    fn handle(&mut self, happening: Happening) {
        let stages = &self.replay.stages;
        match happening {
            Happening::JobStarts(job) => {
                self.tell(Input::JobSubmitted { rdd: stages.len() + job, partitions: vec![0] })
            }
            Happening::StageStarts(stage) => {
                self.ends.stages[stage] = self.now;
                self.runnable.insert(stages[stage].priority, (stage, 0));
            }
            Happening::Ends(rdd) => {
                let task = self.launched.remove(&rdd).expect("only what was launched ends");
                self.tell(Input::TaskEnded(task, Outcome::Succeeded));
                if let Some(job) = rdd.checked_sub(stages.len()) {
                    self.ends.jobs[job] = self.now;
                    self.has_ended[job] = true;
                    self.release_jobs();
                }
            }
        }
    }

    fn tell(&mut self, input: Input) {
        let replay = self.replay;
        for task in self.scheduler.handle(input, replay, &mut |_| {}) {
            self.launched.insert(task.rdd, task);
            match replay.stages.get(task.rdd) {
                Some(stage) => self.plan(stage.delay, Happening::StageStarts(task.rdd)),
                None => self.plan(replay.jobs[task.rdd - replay.stages.len()].tail, Happening::Ends(task.rdd)),
            }
        }
    }

    /// Goes on until the next happening, which may bring a stage that goes first.
    fn hand_out_tasks(&mut self) {
        while let Some(mut first) = self.runnable.first_entry() {
            let until = self.agenda.peek().map(|Reverse((time, _))| *time);
            let (stage, next) = first.get_mut();
            let end = &mut self.ends.stages[*stage];
            let needs = self.replay.stages[*stage].needs.min(self.cores);
            for time in &self.replay.stages[*stage].tasks[*next..] {
                while self.free < needs {
                    let Reverse((ends, holds)) = *self.held.peek().expect("what is not free is held");
                    if until.is_some_and(|until| ends >= until) {
                        return;
                    }
                    self.held.pop();
                    (self.free, self.freed_at) = (self.free + holds, ends);
                }
                let start = self.now.max(self.freed_at);
                if until.is_some_and(|until| start >= until) {
                    return;
                }
                let finish = start.saturating_add(*time);
                // If no task will wait, no core need be kept track of.
                if self.cores < self.replay.demand {
                    self.free -= needs;
                    self.held.push(Reverse((finish, needs)));
                }
                *end = finish.max(*end);
                *next += 1;
            }
            self.agenda.push(Reverse((*end, Happening::Ends(*stage))));
            first.remove();
        }
    }
}
