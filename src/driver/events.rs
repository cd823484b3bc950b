//! The scheduler's events as the history's, with the reasons that only the lineage knows.

use crate::history::{self, JobInfo, Kept, RddInfo, ShuffleInfo, StageInfo, Status, TaskInfo};
use crate::lineage::{Compute, Lineage, RddId, ShuffleId, Why};
use crate::scheduler::{Event, Failure, MapOutputs, Stage, StageKind, Task};
use crate::system::now;

/// Gathers what the scheduler says while it handles one input.
pub(super) struct Translator {
    /// Until the history has been told of it.
    job: Option<JobInfo>,
    stages: Vec<Stage>,
    /// The cached RDDs at which a search for missing parents stopped.
    caches: Vec<RddId>,
    events: Vec<history::Event>,
}

impl Translator {
    pub fn new(job: JobInfo) -> Translator {
        Translator { job: Some(job), stages: Vec::new(), caches: Vec::new(), events: Vec::new() }
    }

    pub fn hear(&mut self, event: &Event) {
        match *event {
            Event::StageCreated(stage) => self.stages.push(stage.clone()),
            Event::CacheEndsWalk(rdd) if self.job.is_some() => self.caches.push(rdd),
            Event::StageSubmitted { stage, partitions, .. } => {
                self.events.push(history::Event::StageSubmitted { stage, tasks: partitions.len() });
            }
            Event::JobEnded(job, failure) => {
                let status = match failure {
                    None => Status::Succeeded,
                    Some(Failure::Cancelled) => Status::Cancelled,
                    Some(_) => Status::Failed,
                };
                self.events.push(history::Event::JobEnded { job, time: now(), status });
            }
            _ => {}
        }
    }

    /// A job's start comes only now, as what is skipped is known once it has been submitted.
    pub fn finish_turn(&mut self, lineage: &Lineage, outputs: &MapOutputs) -> impl Iterator<Item = history::Event> {
        let started = self.job.take().map(|job| {
            let stages = self.stages.iter().map(|stage| self.describe(stage, lineage, outputs));
            history::Event::JobStarted(job, stages.collect())
        });
        started.into_iter().chain(self.events.drain(..))
    }

    fn describe(&self, stage: &Stage, lineage: &Lineage, outputs: &MapOutputs) -> StageInfo {
        let mut info = StageInfo {
            id: stage.id,
            shuffle: None,
            parents: stage.parents.clone(),
            partitions: stage.partitions,
            rdds: stage.rdds.iter().map(|id| describe_rdd(lineage, *id)).collect(),
            rdd: stage.rdd,
            boundary: String::new(),
            site: None,
        };
        let StageKind::ShuffleMap(id) = stage.kind else {
            return StageInfo { boundary: format!("the job's result, {}", lineage.mention(stage.rdd)), ..info };
        };
        let reader = lineage.shuffle(id).child;
        let hides_it = |cached: &&RddId| {
            let mut readers = self.stages.iter().filter(|other| other.parents.contains(&stage.id));
            **cached >= reader && readers.any(|other| other.rdds.binary_search(cached).is_ok())
        };
        let cache = self.caches.iter().filter(hides_it).min();
        let needless_as = cache.map(|cached| format!("{} is cached", lineage.mention(*cached)));
        info.shuffle = Some(ShuffleInfo { id, reader, existing: Some(outputs.count(id)), needless_as });
        info.boundary = format!("{}: {}", lineage[reader].site.operator, why_shuffled(lineage, id));
        info
    }
}

/// A task that took no time and saw no rows.
pub(super) fn describe_task(task: Task, executors: usize) -> TaskInfo {
    let Task { stage, partition, stage_attempt, attempt, .. } = task;
    TaskInfo { stage, partition, stage_attempt, attempt, executor: partition % executors, ..TaskInfo::default() }
}

pub fn describe_rdd(lineage: &Lineage, id: RddId) -> RddInfo {
    let (rdd, mark) = (&lineage[id], lineage.mark(id));
    RddInfo {
        id,
        operator: rdd.site.operator.into(),
        place: rdd.site.span.start,
        name: mark.variable.as_deref().or(lineage.name(id)).map(String::from),
        partitions: rdd.partitions,
        parents: rdd.dependencies.iter().filter(|edge| edge.shuffle().is_none()).map(|edge| edge.parent()).collect(),
        kept: if rdd.is_checkpointed { Some(Kept::Checkpointed) } else { mark.storage.map(|_| Kept::Cached) },
        carries_on: carries_on(lineage, id),
        site: None,
    }
}

/// Whether `id` only carries on the call that made the RDD before it, so that both are drawn as one.
pub fn carries_on(lineage: &Lineage, id: RddId) -> bool {
    let (rdd, Some(before)) = (&lineage[id], id.checked_sub(1).map(|before| &lineage[before])) else { return false };
    let reads_only_it =
        matches!(&rdd.dependencies[..], [only] if only.shuffle().is_none() && only.parent() == before.id);
    let mark = lineage.mark(before.id);
    // In a loop, one call makes RDD after RDD, and only the last keeps its name.
    let is_a_later_round = std::mem::discriminant(&rdd.compute) == std::mem::discriminant(&before.compute)
        && !matches!(rdd.compute, Compute::Pass);
    reads_only_it
        && rdd.site == before.site
        && rdd.partitions == before.partitions
        && mark.variable.is_none()
        && mark.storage.is_none()
        && !is_a_later_round
}

pub fn why_shuffled(lineage: &Lineage, shuffle: ShuffleId) -> String {
    let shuffle = lineage.shuffle(shuffle);
    let parent = lineage.mention(shuffle.parent);
    match &shuffle.why {
        Why::NoPartitioner => format!("{parent} has no partitioner"),
        Why::OtherPartitioner(other)
            if other.is_users_own() && other.to_string() == shuffle.partitioner.to_string() =>
        {
            format!("{parent} has another instance of {other}, and no `equals` makes the two equal")
        }
        Why::OtherPartitioner(other) if other.to_string() == shuffle.partitioner.to_string() => {
            format!("{parent} has a {other} with other bounds")
        }
        Why::OtherPartitioner(other) => format!("{parent} has {other}, not {}", shuffle.partitioner),
        Why::WidenedKeys => "its keys widen to the type of the other side's, which places them differently".into(),
        Why::NewKeys => "it makes new keys, and equal ones must meet".into(),
        Why::Sorting => "a sort always shuffles".into(),
        Why::Dealing => "rows are dealt out afresh".into(),
    }
}
