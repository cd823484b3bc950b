//! The scheduler alone, on seeded random graphs, with random orders, losses, failures and cancels.

use super::tests::FakeRdds;
use super::*;
use crate::data::Random;

const GRAPHS: u64 = 10_000;

#[derive(Default)]
struct World {
    graph: FakeRdds,
    scheduler: Scheduler,
    /// The map outputs that really exist.
    disk: BTreeSet<(ShuffleId, usize)>,
    /// Those that the scheduler has been told of. It differs by the silent losses.
    told: BTreeSet<(ShuffleId, usize)>,
    in_flight: Vec<Task>,
    /// For each active job, the partitions that it still wants.
    wanted: BTreeMap<JobId, BTreeSet<usize>>,
    live_stages: BTreeMap<StageId, BTreeSet<JobId>>,
    succeeded: usize,
    failed: usize,
    fetch_failures: usize,
}

impl World {
    fn new(random: &mut Random) -> World {
        let mut world = World::default();
        for id in 0..2 + random.below(12) {
            let mut parents = |most: usize| {
                (0..if id == 0 { 0 } else { random.below(most + 1) }).map(|_| random.below(id)).collect::<Vec<_>>()
            };
            let (narrow, shuffled) = (parents(2), parents(2));
            world.graph.add(1 + random.below(3), &narrow, &shuffled);
            if random.below(8) == 0 {
                world.graph.cached.insert(id);
            }
        }
        world
    }

    /// The map outputs that a task of `rdd` reads, worked out apart from the scheduler.
    fn inputs(&self, rdd: RddId) -> BTreeSet<(ShuffleId, usize)> {
        let reads = |edge: &Edge| match *edge {
            Edge::Narrow(parent) => self.inputs(parent),
            Edge::Shuffle(shuffle, parent) => {
                (0..self.graph.partitions(parent)).map(|partition| (shuffle, partition)).collect()
            }
        };
        self.graph.rdds[rdd].1.iter().filter(|_| !self.graph.is_cached(rdd)).flat_map(reads).collect()
    }

    fn send(&mut self, input: Input) {
        let launched = self.scheduler.handle(input, &self.graph, &mut |event| match event {
            Event::JobStarted { job, stages } => {
                stages.iter().for_each(|stage| self.live_stages.entry(stage.id).or_default().extend([job]))
            }
            Event::JobEnded(job, failure) => {
                let left = self.wanted.remove(&job).expect("a job ends once");
                assert!(failure.is_some() || left.is_empty(), "a job succeeded without all its results");
                *if failure.is_some() { &mut self.failed } else { &mut self.succeeded } += 1;
                self.live_stages.retain(|_, jobs| !(jobs.remove(&job) && jobs.is_empty()));
            }
            _ => {}
        });
        for task in launched {
            assert!(
                task.attempt > 0 || self.inputs(task.rdd).is_subset(&self.told),
                "a stage ran before its inputs existed"
            );
            let exists = match task.kind {
                StageKind::ShuffleMap(shuffle) => self.told.contains(&(shuffle, task.partition)),
                StageKind::Result(job) => !self.wanted[&job].contains(&task.partition),
            };
            assert!(!exists, "what exists was computed again");
            assert!(
                !self.in_flight.iter().any(|other| (other.stage, other.partition) == (task.stage, task.partition)),
                "a task runs twice at once"
            );
            self.in_flight.push(task);
        }
    }

    fn submit(&mut self, random: &mut Random) {
        let rdd = self.graph.rdds.len() - 1 - random.below(2);
        let partitions: Vec<usize> =
            (random.below(2).min(self.graph.partitions(rdd) - 1)..self.graph.partitions(rdd)).collect();
        self.wanted.insert(self.scheduler.next_job(), partitions.iter().copied().collect());
        self.send(Input::JobSubmitted { rdd, partitions });
    }

    fn complete(&mut self, random: &mut Random, may_fail: bool) {
        let task = self.in_flight.swap_remove(random.below(self.in_flight.len()));
        let missing: Vec<_> = self.inputs(task.rdd).difference(&self.disk).copied().collect();
        let outcome = match random.below(200) {
            190.. if may_fail => Outcome::Lost,
            _ if !missing.is_empty() => Outcome::FetchFailed(missing),
            0 if may_fail => Outcome::Fatal,
            1..30 if may_fail => Outcome::Threw,
            _ => Outcome::Succeeded,
        };
        match (&outcome, task.kind) {
            _ if !self.live_stages.contains_key(&task.stage) => {}
            (Outcome::Succeeded, StageKind::ShuffleMap(shuffle)) => {
                self.disk.insert((shuffle, task.partition));
                self.told.insert((shuffle, task.partition));
            }
            (Outcome::Succeeded, StageKind::Result(job)) => {
                self.wanted.entry(job).and_modify(|left| left.retain(|partition| *partition != task.partition));
            }
            (Outcome::FetchFailed(missing), _) => {
                self.fetch_failures += 1;
                self.told.retain(|output| !missing.contains(output));
            }
            _ => {}
        }
        self.send(Input::TaskEnded(task, outcome));
    }

    fn lose(&mut self, random: &mut Random) {
        let lost: Vec<_> = self.disk.iter().copied().filter(|_| random.below(4) == 0).collect();
        self.disk.retain(|output| !lost.contains(output));
        if random.below(2) == 0 {
            self.told.retain(|output| !lost.contains(output));
            self.send(Input::OutputsLost(lost));
        }
    }
}

#[test]
fn every_job_ends_and_none_runs_too_early_or_twice() {
    let (mut succeeded, mut failed, mut fetch_failures) = (0, 0, 0);
    for seed in 0..GRAPHS {
        let mut random = Random::new(seed, 0);
        let mut world = World::new(&mut random);
        world.submit(&mut random);
        for _ in 0..random.below(80) {
            match random.below(40) {
                0..3 => world.submit(&mut random),
                3..7 => world.lose(&mut random),
                7 => world.send(Input::JobCancelled(random.below(3))),
                _ if world.in_flight.is_empty() => {}
                _ => world.complete(&mut random, true),
            }
        }
        for step in 0.. {
            assert!(step < 10_000, "seed {seed}: it never ends");
            if world.in_flight.is_empty() {
                break;
            }
            world.complete(&mut random, false);
        }
        assert!(world.wanted.is_empty(), "seed {seed}: a job is stuck");
        assert!(world.scheduler.is_idle(), "seed {seed}: job state is left");
        (succeeded, failed, fetch_failures) =
            (succeeded + world.succeeded, failed + world.failed, fetch_failures + world.fetch_failures);
    }
    assert!(succeeded > 10_000 && failed > 1000 && fetch_failures > 1000, "the simulation misses a kind of event");
}
