//! What each job did, as heard from the scheduler and the tasks.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::mention;
use crate::data::text::counted;
use crate::executor::TaskReport;
use crate::lineage::{Lineage, RddId, ShuffleId, Site, Why};
use crate::scheduler::{Event, Failure, JobId, MapOutputs, Outcome, StageId, StageKind, Task};

/// The oldest jobs are forgotten once all have more stages and tasks than this.
const MAX_RECORDS: usize = 300_000;

#[derive(Clone, Default)]
pub(super) struct History {
    pub jobs: VecDeque<JobRecord>,
    records: usize,
    shuffles: BTreeMap<ShuffleId, Written>,
    pub usage: BTreeMap<RddId, Usage>,
}

/// The job that last wrote to a shuffle, and the most that one job has written to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    job: JobId,
    pub records: usize,
    pub bytes: usize,
}

/// How many partitions of an RDD tasks have computed, and how many they have read from its cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub computed: usize,
    pub cache_reads: usize,
}

#[derive(Clone)]
pub(super) struct JobRecord {
    pub id: JobId,
    pub rdd: RddId,
    pub site: Site,
    /// Why it ran, if nobody asked for it.
    pub reason: Option<&'static str>,
    /// In order of id.
    pub stages: Vec<StageRecord>,
    pub failure: Option<Failure>,
    pub has_ended: bool,
    pub started: Instant,
    pub elapsed: Duration,
    /// The cached RDDs at which a search for missing parents stopped.
    caches: Vec<RddId>,
}

#[derive(Clone)]
pub(super) struct StageRecord {
    pub id: StageId,
    pub kind: StageKind,
    pub rdd: RddId,
    pub rdds: Vec<RddId>,
    pub parents: Vec<StageId>,
    pub partitions: usize,
    pub attempts: usize,
    pub launched: usize,
    pub ended: usize,
    pub tasks: Vec<TaskRecord>,
    /// How many of its outputs were there when the job began, and the job that wrote them.
    existing: (usize, Option<JobId>),
}

#[derive(Clone)]
pub(super) struct TaskRecord {
    pub task: Task,
    pub outcome: Outcome,
    pub worker: usize,
    /// From the start of its job.
    pub start: Duration,
    pub elapsed: Duration,
    pub rows: usize,
    pub shuffle_records: usize,
    pub shuffle_bytes: usize,
}

pub(super) fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl History {
    pub fn add(&mut self, job: JobRecord) {
        for stage in job.stages.iter().filter(|stage| stage.successes().next().is_some()) {
            if let StageKind::ShuffleMap(shuffle) = stage.kind {
                let written = self.shuffles.entry(shuffle).or_default();
                let records = written.records.max(stage.total(|task| task.shuffle_records));
                *written =
                    Written { job: job.id, records, bytes: written.bytes.max(stage.total(|task| task.shuffle_bytes)) };
            }
        }
        self.records += job.size();
        self.jobs.push_back(job);
        while self.records > MAX_RECORDS && self.jobs.len() > 1 {
            self.records -= self.jobs.pop_front().map_or(0, |job| job.size());
        }
    }

    pub fn written(&self, shuffle: ShuffleId) -> Option<Written> {
        self.shuffles.get(&shuffle).copied()
    }

    pub fn stage(&self, id: StageId) -> Option<(&JobRecord, &StageRecord)> {
        self.jobs.iter().find_map(|job| Some((job, job.stages.iter().find(|stage| stage.id == id)?)))
    }

    pub fn count_visits(&mut self, report: &TaskReport) {
        for visit in &report.visits {
            let usage = self.usage.entry(visit.rdd).or_default();
            *if visit.was_cached { &mut usage.cache_reads } else { &mut usage.computed } += 1;
        }
    }
}

impl JobRecord {
    pub fn new(id: JobId, rdd: RddId, site: Site, reason: Option<&'static str>) -> JobRecord {
        let (stages, caches, started) = (Vec::new(), Vec::new(), Instant::now());
        JobRecord {
            id,
            rdd,
            site,
            reason,
            stages,
            failure: None,
            has_ended: false,
            started,
            elapsed: Duration::ZERO,
            caches,
        }
    }

    fn size(&self) -> usize {
        self.stages.iter().map(|stage| 1 + stage.rdds.len() / 16 + stage.tasks.len()).sum()
    }

    fn stage_mut(&mut self, id: StageId) -> &mut StageRecord {
        let first = self.stages[0].id;
        &mut self.stages[id - first]
    }

    pub fn hear(&mut self, event: &Event) {
        match *event {
            Event::StageCreated(stage) => self.stages.push(StageRecord {
                id: stage.id,
                kind: stage.kind,
                rdd: stage.rdd,
                rdds: stage.rdds.clone(),
                parents: stage.parents.clone(),
                partitions: stage.partitions,
                attempts: 0,
                launched: 0,
                ended: 0,
                tasks: Vec::new(),
                existing: (0, None),
            }),
            Event::CacheEndsWalk(rdd) if self.caches.last() != Some(&rdd) => self.caches.push(rdd),
            Event::StageSubmitted { stage, .. } => self.stage_mut(stage).attempts += 1,
            Event::TaskLaunched(task) => self.stage_mut(task.stage).launched += 1,
            Event::TaskEnded(task, _) => self.stage_mut(task.stage).ended += 1,
            Event::JobEnded(_, failure) => {
                (self.has_ended, self.failure, self.elapsed) = (true, failure, self.started.elapsed())
            }
            _ => {}
        }
    }

    /// Notes what was there before any task ran.
    pub fn note_existing(&mut self, outputs: &MapOutputs, history: &History) {
        for stage in &mut self.stages {
            if let StageKind::ShuffleMap(shuffle) = stage.kind {
                stage.existing = (outputs.count(shuffle), history.written(shuffle).map(|written| written.job));
            }
        }
    }

    pub fn add_task(&mut self, task: Task, report: &TaskReport) {
        let TaskReport { worker, elapsed, rows, shuffle_records, shuffle_bytes, .. } = *report;
        let (outcome, start) = (report.outcome.clone(), report.started.saturating_duration_since(self.started));
        self.stage_mut(task.stage).tasks.push(TaskRecord {
            task,
            outcome,
            worker,
            start,
            elapsed,
            rows,
            shuffle_records,
            shuffle_bytes,
        });
    }

    /// The stages as the JSON contract has them. A plan has no measures.
    pub fn stages_json(&self, lineage: &Lineage, is_plan: bool) -> Vec<Json> {
        let describe = |stage: &StageRecord| {
            let kind = if matches!(stage.kind, StageKind::Result(_)) { "ResultStage" } else { "ShuffleMapStage" };
            let mut object = json!({
                "id": stage.id, "kind": kind, "parents": stage.parents, "rdds": stage.rdds, "partitions": stage.partitions, "tasks": stage.ended,
                "reason": self.boundary(stage, lineage), "skipped": self.skip(stage, lineage),
            });
            if !is_plan {
                object["shuffleRecords"] = stage.total(|task| task.shuffle_records).into();
                object["shuffleBytes"] = stage.total(|task| task.shuffle_bytes).into();
                object["rows"] = stage.total(|task| task.rows).into();
                object["attempts"] = stage.attempts.into();
                object["millis"] = stage.elapsed().map(millis).into();
            }
            object
        };
        self.stages.iter().map(describe).collect()
    }

    /// Why the stage ends where it does.
    pub fn boundary(&self, stage: &StageRecord, lineage: &Lineage) -> String {
        let StageKind::ShuffleMap(shuffle) = stage.kind else {
            return format!("the job's result, {}", mention(lineage, stage.rdd));
        };
        format!("{}: {}", lineage[lineage.shuffle(shuffle).child].site.operator, why_shuffled(lineage, shuffle))
    }

    /// Why some or all of the stage's tasks do not run, if they do not.
    pub fn skip(&self, stage: &StageRecord, lineage: &Lineage) -> Option<String> {
        let StageKind::ShuffleMap(shuffle) = stage.kind else { return None };
        let (existing, writer) = stage.existing;
        let writer = writer.map_or("an earlier job".into(), |job| format!("job {job}"));
        if stage.attempts > 0 {
            return match existing {
                0 => None,
                _ if existing == stage.partitions => Some("runs again: a fetch of its output failed".into()),
                _ => Some(format!(
                    "partly skipped: {existing} of its {} are left from {writer}",
                    counted(stage.partitions, "output")
                )),
            };
        }
        if existing == stage.partitions {
            return Some(format!("skipped: {writer} wrote its output"));
        }
        let readers = || self.stages.iter().filter(|reader| reader.parents.contains(&stage.id));
        let hides_it = |cached: &&RddId| {
            **cached >= lineage.shuffle(shuffle).child && readers().any(|reader| reader.rdds.contains(cached))
        };
        Some(match self.caches.iter().filter(hides_it).min() {
            Some(cached) => format!("skipped: {} is cached", mention(lineage, *cached)),
            None if self.failure.is_some() => "not reached: the job ended first".into(),
            None => "skipped: only skipped stages read it".into(),
        })
    }
}

pub(super) fn why_shuffled(lineage: &Lineage, shuffle: ShuffleId) -> String {
    let shuffle = lineage.shuffle(shuffle);
    let parent = mention(lineage, shuffle.parent);
    match &shuffle.why {
        Why::NoPartitioner => format!("{parent} has no partitioner"),
        Why::OtherPartitioner(other) if other.to_string() == shuffle.partitioner.to_string() => {
            format!("{parent} has a {other} with other bounds")
        }
        Why::OtherPartitioner(other) => format!("{parent} has {other}, not {}", shuffle.partitioner),
        Why::NewKeys => "it makes new keys, and equal ones must meet".into(),
        Why::Sorting => "a sort always shuffles".into(),
        Why::Dealing => "rows are dealt out afresh".into(),
    }
}

impl StageRecord {
    pub fn successes(&self) -> impl Iterator<Item = &TaskRecord> {
        self.tasks.iter().filter(|task| task.outcome == Outcome::Succeeded)
    }

    pub fn total(&self, measure: impl Fn(&TaskRecord) -> usize) -> usize {
        self.successes().map(measure).sum()
    }

    /// From the start of its first task to the end of its last.
    pub fn elapsed(&self) -> Option<Duration> {
        Some(
            self.tasks.iter().map(|task| task.start + task.elapsed).max()?
                - self.tasks.iter().map(|task| task.start).min()?,
        )
    }
}
