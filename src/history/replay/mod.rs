//! What a run would take on another number of cores: its tasks go through the scheduler again, on a simulated clock.
//!
//! This file turns the records into work that does not depend on the cores. `simulation.rs` runs it.

mod simulation;

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;

use super::{Curve, JobRecord, RanStage, Run, StageRecord, TaskInfo, TaskStatus};
use crate::scheduler::StageId;
use simulation::{Ends, simulate};

/// More cores buy little once twice as many would save less than this share of the time.
pub const LITTLE: f64 = 0.15;

/// Simulated time.
type Micros = u64;
/// A task may take a fraction of a core.
type Millicores = u64;

pub struct Replay<'a> {
    /// A stage comes after its parents.
    stages: Vec<Stage<'a>>,
    /// In the order in which they ended.
    jobs: Vec<Job>,
    /// What all the tasks of all the stages would need, to run at once.
    demand: Millicores,
}

struct Stage<'a> {
    record: &'a StageRecord,
    /// Places in the list of stages.
    parents: Vec<usize>,
    /// Lower goes first, as with Spark's FIFO scheduling.
    priority: (usize, StageId),
    /// How long the driver took to launch it.
    delay: Micros,
    /// How long each keeps a core, in order of launch.
    tasks: Vec<Micros>,
    /// Of each task.
    needs: Millicores,
}

struct Job {
    /// Its stages that no other of its stages reads.
    last_stages: Vec<usize>,
    /// It waits for so many of the first jobs, which had ended when it began, and then for `delay`.
    follows: usize,
    delay: Micros,
    /// From its last task's end to its own.
    tail: Micros,
}

/// The chain of stages that no number of cores can shorten.
pub struct CriticalPath<'a> {
    /// Each with its longest task.
    pub stages: Vec<(&'a StageRecord, Duration)>,
    /// With the driver's time between them.
    pub total: Duration,
}

fn micros(time: Duration) -> Micros {
    time.as_micros() as Micros
}

impl<'a> Replay<'a> {
    pub fn new(run: &Run<'a>) -> Replay<'a> {
        let mut ran = run.stages();
        let running = Curve::new(ran.iter().map(|ran| (ran.span.clone(), 1))).at_all();
        // A wait while other stages ran may have been for a core. One while nothing ran was for the driver.
        let idle = |from: Duration, to: Duration| {
            micros(to.saturating_sub(from)).saturating_sub((running.seconds(&(from..to)) * 1e6).round() as Micros)
        };
        ran.sort_by_key(|ran| ran.stage.info.id);
        let mut places: HashMap<StageId, usize> = HashMap::default();
        let (mut stages, mut ends): (Vec<Stage>, Vec<Duration>) = (Vec::new(), Vec::new());
        // Jobs that share a stage may each have run some of it.
        for shares in ran.chunk_by(|a, b| a.stage.info.id == b.stage.info.id) {
            let RanStage { job, stage, span } = &shares[0];
            let parents: Vec<usize> = stage.info.parents.iter().filter_map(|id| places.get(id).copied()).collect();
            let ready = parents.iter().map(|parent| ends[*parent]).fold(job.info.time, Duration::max);
            places.insert(stage.info.id, stages.len());
            ends.push(span.end);
            stages.push(Stage {
                record: stage,
                parents,
                priority: (job.info.id, stage.info.id),
                delay: idle(ready, span.start),
                tasks: shares.iter().flat_map(|share| task_times(share.stage)).collect(),
                needs: (1000.0 * stage.cores_per_task) as Millicores,
            });
        }
        let order = |job: &JobRecord| (job.end(), job.info.time, job.info.id);
        let mut records = run.jobs.clone();
        records.sort_by_key(|job| order(job));
        let origin = run.span().start;
        let job = |job: &&JobRecord| {
            let (start, id) = (job.info.time, job.info.id);
            let follows = records.partition_point(|other| order(other) < (start, start, id));
            let free = records[..follows].last().map_or(origin, |before| before.end());
            let own: Vec<usize> = job.stages.iter().filter_map(|stage| places.get(&stage.info.id).copied()).collect();
            let last_end = own.iter().map(|stage| ends[*stage]).fold(start, Duration::max);
            let mut read: Vec<usize> = own.iter().flat_map(|stage| stages[*stage].parents.clone()).collect();
            read.sort_unstable();
            Job {
                last_stages: own.into_iter().filter(|stage| read.binary_search(stage).is_err()).collect(),
                follows,
                delay: if run.resumed.contains(&id) { 0 } else { micros(start.saturating_sub(free)) },
                tail: micros(job.end().saturating_sub(last_end)),
            }
        };
        let jobs = records.iter().map(job).collect();
        let demand = stages.iter().map(|stage| stage.tasks.len() as Millicores * stage.needs).sum();
        Replay { stages, jobs, demand }
    }

    /// From the first job's start to the last one's end.
    pub fn time(&self, cores: usize) -> Duration {
        Duration::from_micros(simulate(self, (cores as Millicores).saturating_mul(1000)).last())
    }

    /// With fewer, some task could not run.
    pub fn least_cores(&self) -> usize {
        self.stages.iter().map(|stage| stage.needs.div_ceil(1000) as usize).max().unwrap_or(1)
    }

    /// The least power of two past which more cores buy [little](LITTLE), in tasks' worth of cores.
    pub fn enough_cores(&self, path: &CriticalPath, mut time: impl FnMut(usize) -> Duration) -> usize {
        let core_seconds =
            |stage: &Stage| stage.tasks.iter().map(|time| *time as f64 * stage.needs as f64 / 1e9).sum::<f64>();
        let work: f64 = self.stages.iter().map(core_seconds).sum();
        let (floor, kept, least) = (path.total.as_secs_f64(), 1.0 - LITTLE, self.least_cores());
        let powers = 0..=((self.demand / 1000 / least as u64).max(1).ilog2() + 1).min(30);
        let sizes: Vec<usize> = powers.map(|power| least.saturating_mul(1 << power)).collect();
        // A run takes at least its work over its cores, and at least its critical path; and at most both
        // together. That settles most sizes with no replay.
        let gains = |cores: &usize| match work / *cores as f64 {
            shared if shared / 2.0 + floor < kept * shared => true,
            shared if floor >= kept * (shared + floor) => false,
            _ => time(cores.saturating_mul(2)) < time(*cores).mul_f64(kept),
        };
        sizes[sizes.partition_point(gains).min(sizes.len() - 1)]
    }

    pub fn critical_path(&self) -> CriticalPath<'a> {
        let ends: Ends = simulate(self, Millicores::MAX);
        // The latest to end among the first so many jobs.
        let mut latest: Vec<Option<usize>> = vec![None];
        for job in 0..self.jobs.len() {
            latest.push(latest[job].filter(|before| ends.jobs[*before] > ends.jobs[job]).or(Some(job)));
        }
        let last_of = |stages: &[usize]| stages.iter().copied().max_by_key(|stage| ends.stages[*stage]);
        let mut path = Vec::new();
        let mut next_job = latest[self.jobs.len()];
        while let Some(at) = next_job {
            let job = &self.jobs[at];
            next_job = latest[job.follows];
            // A shared stage that had ended before this job began did not hold it up.
            let began = next_job.map_or(0, |before| ends.jobs[before]);
            let mut next_stage = last_of(&job.last_stages);
            while let Some(stage) = next_stage.filter(|stage| ends.stages[*stage] > began) {
                let Stage { record, tasks, parents, .. } = &self.stages[stage];
                path.push((*record, Duration::from_micros(tasks.iter().copied().max().unwrap_or(0))));
                next_stage = last_of(parents);
            }
        }
        path.reverse();
        CriticalPath { stages: path, total: Duration::from_micros(ends.last()) }
    }
}

/// How long each of a stage's tasks keeps a core, in order of launch.
fn task_times(stage: &StageRecord) -> Vec<Micros> {
    // A speculative copy only used a core that was free, and its original ran until one of them ended.
    let mut tasks: Vec<&TaskInfo> = stage.tasks.iter().filter(|task| !task.is_speculative).collect();
    tasks.sort_by_key(|task| (task.start, task.partition));
    let handover = handover(&tasks);
    let mut times: Vec<Micros> = Vec::with_capacity(tasks.len());
    // A retry cannot begin before its failure has ended, so the two are one task.
    let mut failed: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for task in tasks {
        let time = micros(stage.waited_until(task) - task.start).saturating_add_signed(handover);
        let key = (task.stage_attempt, task.partition);
        let at = failed.remove(&key).unwrap_or(times.len());
        match times.get_mut(at) {
            Some(earlier) => *earlier = earlier.saturating_add(time),
            None => times.push(time),
        }
        if task.status == TaskStatus::Failed {
            failed.insert(key, at);
        }
    }
    times
}

/// The usual time from one task's end to the next one's start on the same core. As Spark notes an end
/// only when it has fetched the result, this can be below zero.
fn handover(tasks: &[&TaskInfo]) -> i64 {
    /// So many tasks are enough to tell.
    const SAMPLE: usize = 5000;
    let mut free_at: HashMap<(usize, usize), Duration> = HashMap::default();
    let mut gaps = Vec::new();
    for task in &tasks[tasks.len().saturating_sub(SAMPLE)..] {
        if let Some(free) = free_at.insert((task.executor, task.worker), task.end()) {
            gaps.push(micros(task.start) as i64 - micros(free) as i64);
        }
    }
    // A few retries say nothing of the scheduler.
    if gaps.len() < tasks.len().min(SAMPLE).div_ceil(4).max(4) {
        return 0;
    }
    let middle = gaps.len() / 2;
    *gaps.select_nth_unstable(middle).1
}
