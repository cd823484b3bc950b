//! The scheduler on fake RDDs, with completions fed by hand.

use super::*;

#[derive(Default)]
pub struct FakeRdds {
    pub rdds: Vec<(usize, Vec<Edge>)>,
    pub cached: BTreeSet<RddId>,
    shuffles: usize,
}

impl FakeRdds {
    pub fn add(&mut self, partitions: usize, narrow: &[RddId], shuffled: &[RddId]) -> RddId {
        let shuffles = shuffled.iter().zip(self.shuffles..).map(|(parent, id)| Edge::Shuffle(id, *parent));
        self.rdds.push((partitions, narrow.iter().map(|parent| Edge::Narrow(*parent)).chain(shuffles).collect()));
        self.shuffles += shuffled.len();
        self.rdds.len() - 1
    }
}

impl Graph for FakeRdds {
    fn partitions(&self, rdd: RddId) -> usize {
        self.rdds[rdd].0
    }

    fn dependencies(&self, rdd: RddId) -> Vec<Edge> {
        self.rdds[rdd].1.clone()
    }

    fn is_cached(&self, rdd: RddId) -> bool {
        self.cached.contains(&rdd)
    }
}

#[derive(Default)]
struct Rig {
    graph: FakeRdds,
    scheduler: Scheduler,
    parents: Vec<Vec<StageId>>,
    ends: Vec<Option<Failure>>,
}

impl Rig {
    /// Two partitions, shuffled into two.
    fn word_count() -> (Rig, RddId) {
        let mut rig = Rig::default();
        let pairs = rig.graph.add(2, &[], &[]);
        let counts = rig.graph.add(2, &[], &[pairs]);
        (rig, counts)
    }

    fn send(&mut self, input: Input) -> Vec<Task> {
        self.scheduler.handle(input, &self.graph, &mut |event| match event {
            Event::StageCreated(stage) => self.parents.push(stage.parents.clone()),
            Event::JobEnded(_, failure) => self.ends.push(failure),
            _ => {}
        })
    }

    fn submit(&mut self, rdd: RddId) -> Vec<Task> {
        self.send(Input::JobSubmitted { rdd, partitions: (0..self.graph.partitions(rdd)).collect() })
    }

    fn end(&mut self, tasks: Vec<Task>, outcome: Outcome) -> Vec<Task> {
        tasks.into_iter().flat_map(|task| self.send(Input::TaskEnded(task, outcome.clone()))).collect()
    }

    /// Lets all succeed, and gives each wave of tasks as (stage, partition).
    fn finish(&mut self, mut tasks: Vec<Task>) -> Vec<Vec<(StageId, usize)>> {
        let mut waves = Vec::new();
        while !tasks.is_empty() {
            waves.push(tasks.iter().map(|task| (task.stage, task.partition)).collect());
            tasks = self.end(tasks, Outcome::Succeeded);
        }
        assert!(self.scheduler.is_idle());
        waves
    }

    fn run(&mut self, rdd: RddId) -> Vec<Vec<(StageId, usize)>> {
        let tasks = self.submit(rdd);
        self.finish(tasks)
    }
}

#[test]
fn a_shuffle_that_two_paths_reach_is_one_stage() {
    let (mut rig, shared) = Rig::word_count();
    let left = rig.graph.add(1, &[shared], &[]);
    let right = rig.graph.add(1, &[shared], &[]);
    let joined = rig.graph.add(1, &[], &[left, right]);
    assert_eq!(rig.run(joined), [vec![(0, 0), (0, 1)], vec![(1, 0), (2, 0)], vec![(3, 0)]]);
    assert_eq!(rig.parents, [vec![], vec![0], vec![0], vec![1, 2]]);
}

#[test]
fn a_later_job_numbers_its_stages_afresh_and_runs_only_what_is_missing() {
    let (mut rig, counts) = Rig::word_count();
    rig.run(counts);
    assert_eq!(rig.run(counts), [vec![(3, 0), (3, 1)]]);
    rig.send(Input::OutputsLost(vec![(0, 1)]));
    assert_eq!(rig.run(counts), [vec![(4, 1)], vec![(5, 0), (5, 1)]]);
}

#[test]
fn a_full_cache_hides_the_stages_behind_it() {
    let (mut rig, counts) = Rig::word_count();
    rig.graph.cached.insert(counts);
    assert_eq!(rig.run(counts), [vec![(1, 0), (1, 1)]]);
}

#[test]
fn a_fetch_failure_reruns_the_lost_map_task_and_the_failed_reader() {
    let (mut rig, counts) = Rig::word_count();
    let maps = rig.submit(counts);
    let reducers = rig.end(maps, Outcome::Succeeded);
    assert!(rig.end(vec![reducers[0]], Outcome::FetchFailed(vec![(0, 1)])).is_empty());
    let again = rig.end(vec![reducers[1]], Outcome::Succeeded);
    assert_eq!(again[0].stage_attempt, 1);
    assert_eq!(rig.finish(again), [vec![(0, 1)], vec![(1, 0)]]);
    assert_eq!(rig.ends, [None]);
}

#[test]
fn four_fetch_failures_in_a_row_abort_the_job() {
    let (mut rig, counts) = Rig::word_count();
    let mut maps = rig.submit(counts);
    for _ in 0..MAX_ATTEMPTS {
        let reducers = rig.end(maps, Outcome::Succeeded);
        maps = rig.end(reducers, Outcome::FetchFailed(vec![(0, 0)]));
    }
    assert!(rig.finish(maps).is_empty());
    assert_eq!(rig.ends, [Some(Failure::TooManyFetchFailures(1))]);
}

#[test]
fn a_task_gets_four_attempts() {
    let (mut rig, counts) = Rig::word_count();
    let first = rig.submit(counts)[0];
    let mut tasks = vec![first];
    for _ in 0..MAX_ATTEMPTS {
        tasks = rig.end(tasks, Outcome::Threw);
    }
    assert!(rig.finish(tasks).is_empty());
    assert_eq!(rig.ends, [Some(Failure::Task(Task { attempt: 3, failures: 3, ..first }))]);
}

#[test]
fn a_task_that_is_lost_with_its_executor_runs_again_and_keeps_its_four_attempts() {
    let (mut rig, counts) = Rig::word_count();
    let maps = rig.submit(counts);
    let mut again = vec![maps[0]];
    for outcome in [vec![Outcome::Lost; 9], vec![Outcome::Threw; MAX_ATTEMPTS - 1]].concat() {
        again = rig.end(again, outcome);
    }
    assert_eq!(again, [Task { attempt: 12, failures: 3, ..maps[0] }]);
    assert_eq!(rig.finish(vec![maps[1], again[0]]), [vec![(0, 1), (0, 0)], vec![(1, 0), (1, 1)]]);
    assert_eq!(rig.ends, [None]);
}

#[test]
fn a_lost_task_of_a_failed_stage_waits_for_the_stages_next_attempt() {
    let (mut rig, counts) = Rig::word_count();
    let maps = rig.submit(counts);
    let reducers = rig.end(maps, Outcome::Succeeded);
    rig.end(vec![reducers[0]], Outcome::FetchFailed(vec![(0, 1)]));
    let again = rig.end(vec![reducers[1]], Outcome::Lost);
    assert_eq!(rig.finish(again), [vec![(0, 1)], vec![(1, 0), (1, 1)]]);
}

#[test]
fn cancelling_one_job_leaves_a_shared_stage_to_the_other() {
    let (mut rig, counts) = Rig::word_count();
    let maps = rig.submit(counts);
    assert!(rig.submit(counts).is_empty());
    rig.send(Input::JobCancelled(0));
    assert_eq!(rig.finish(maps), [vec![(0, 0), (0, 1)], vec![(2, 0), (2, 1)]]);
    assert_eq!(rig.ends, [Some(Failure::Cancelled), None]);
}

#[test]
fn depth_needs_no_stack() {
    let (mut rig, mut last) = Rig::word_count();
    for _ in 0..30_000 {
        last = rig.graph.add(1, &[], &[last]);
    }
    assert_eq!(rig.run(last).len(), 30_002);
}
