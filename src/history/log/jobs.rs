//! A job's start in a log, as stages and RDDs with their labels.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::schema::{JobStart, Rdd, Scope, Stage};
use crate::history::text::{label, plain_site};
use crate::history::{Event, JobInfo, Kept, RddInfo, ShuffleInfo, StageInfo};
use crate::scheduler::{RddId, StageId};

/// Spark SQL starts jobs from threads of its own, whose call sites are in these files.
const THREAD_POOLS: [&str; 4] =
    ["CompletableFuture.java", "FutureTask.java", "ThreadPoolExecutor.java", "$anonfun$withThread"];

/// Call sites, each kept once, as every round of a loop repeats them.
#[derive(Default)]
pub struct Sites(IndexSet<Arc<str>>);

impl Sites {
    /// Its number, and its text. A site that says nothing of the user's code gives way to the job's description.
    fn add(&mut self, written: &str, description: Option<&str>) -> (usize, Arc<str>) {
        let is_useless = written.is_empty() || THREAD_POOLS.iter().any(|file| written.contains(file));
        let is_useless = is_useless || written.starts_with("run at <unknown>");
        let text = plain_site(&label(description.filter(|_| is_useless).unwrap_or(written))).to_string();
        let number = self.0.get_index_of(text.as_str()).unwrap_or_else(|| self.0.insert_full(text.into()).0);
        (number, self.0[number].clone())
    }
}

/// `known` has what the job's properties say of it.
pub fn started(mut job: JobStart, known: JobInfo, sites: &mut Sites) -> Event {
    let description = known.description.clone();
    if job.stages.is_empty() {
        job.stages = job.stage_ids.iter().map(|id| Stage { id: *id, ..Stage::default() }).collect();
    }
    job.stages.sort_by_key(|stage| stage.id);
    job.stages.dedup_by_key(|stage| stage.id);
    let mut stages: Vec<StageInfo> =
        job.stages.iter().map(|stage| describe_stage(stage, description.as_deref(), sites)).collect();
    connect(&mut stages, &job.stages);
    // A job with no partitions has no stages, and Spark gives its call site as its description.
    let site =
        stages.last().and_then(|last| last.site.clone()).unwrap_or_else(|| sites.add("", description.as_deref()).1);
    let info = JobInfo {
        id: job.id as usize,
        action: site.split(" at ").next().unwrap_or("").to_string().into(),
        line: site.rsplit_once(':').and_then(|(_, line)| line.parse().ok()).unwrap_or(0),
        description: description.filter(|description| **description != *site),
        site: Some(site),
        ..known
    };
    Event::JobStarted(info, stages)
}

fn describe_stage(stage: &Stage, description: Option<&str>, sites: &mut Sites) -> StageInfo {
    let unknown = [Rdd { site: stage.name.clone(), partitions: stage.tasks, ..Rdd::default() }];
    let mut written: Vec<&Rdd> = if stage.rdds.is_empty() { &unknown[..] } else { &stage.rdds }.iter().collect();
    let last = written[0].id.count();
    written.sort_by_key(|rdd| rdd.id.0);
    written.dedup_by_key(|rdd| rdd.id.0);
    let own: HashSet<RddId> = written.iter().map(|rdd| rdd.id.count()).collect();
    let mut rdds: Vec<RddInfo> = Vec::with_capacity(written.len());
    for (at, rdd) in written.iter().enumerate() {
        let mut info = describe_rdd(rdd, description, sites);
        info.parents.retain(|parent| own.contains(parent));
        if let Some(before) = rdds.last() {
            let is_same_call = rdd.scope.is_some() && rdd.scope == written[at - 1].scope;
            info.carries_on = is_same_call && info.parents == [before.id] && before.kept.is_none();
        }
        rdds.push(info);
    }
    let mut parents: Vec<StageId> = stage.parents.iter().filter(|id| **id < stage.id).map(|id| *id as usize).collect();
    parents.sort_unstable();
    parents.dedup();
    StageInfo {
        id: stage.id as usize,
        shuffle: None,
        parents,
        partitions: stage.tasks.count(),
        rdds,
        rdd: last,
        boundary: format!("the job's result, RDD {last}"),
        site: Some(sites.add(stage.name.as_deref().unwrap_or(""), description).1),
    }
}

fn describe_rdd(rdd: &Rdd, description: Option<&str>, sites: &mut Sites) -> RddInfo {
    let written = rdd.site.as_deref().unwrap_or("");
    let (place, site) = sites.add(written, description);
    let name = rdd.name.as_deref().unwrap_or("");
    let is_a_class = name.ends_with("RDD") && name.chars().all(char::is_alphanumeric) || name.is_empty();
    let scope = rdd.scope.as_deref().and_then(|scope| serde_json::from_str::<Scope>(scope).ok());
    let operator = match &scope {
        Some(scope) => &scope.name,
        None if is_a_class && !name.is_empty() => name,
        None => written.split(" at ").next().unwrap_or(""),
    };
    RddInfo {
        id: rdd.id.count(),
        operator: label(operator).into(),
        place,
        name: (!is_a_class).then(|| label(name)),
        partitions: rdd.partitions.count(),
        parents: rdd.parents.iter().map(|parent| parent.count()).collect(),
        kept: (rdd.storage.memory || rdd.storage.disk).then_some(Kept::Cached),
        carries_on: false,
        site: Some(site),
    }
}

/// A log does not name shuffles. A stage writes one if another reads it, and it is known by the RDD that it holds.
fn connect(stages: &mut [StageInfo], written: &[Stage]) {
    for (child, written) in written.iter().enumerate() {
        let readers: HashMap<RddId, RddId> = (written.rdds.iter().rev())
            .flat_map(|rdd| rdd.parents.iter().map(|parent| (parent.count(), rdd.id.count())))
            .collect();
        for parent in stages[child].parents.clone() {
            let Ok(parent) = stages.binary_search_by_key(&parent, |stage| stage.id) else { continue };
            let reader = readers.get(&stages[parent].rdd).copied().unwrap_or(stages[child].rdd);
            let rdds = &stages[child].rdds;
            let operator = rdds.binary_search_by_key(&reader, |rdd| rdd.id).map_or("", |at| &rdds[at].operator);
            let boundary = format!("{operator}: it shuffles RDD {}", stages[parent].rdd);
            stages[parent].shuffle = Some(shuffle(stages[parent].rdd, reader));
            stages[parent].boundary = boundary;
        }
    }
}

/// An adaptive query runs each shuffle as a job of its own, which only its tasks give away.
pub fn make_map_stage(stage: &mut StageInfo) {
    stage.shuffle = Some(shuffle(stage.rdd, stage.rdd));
    stage.boundary = format!("a later job: it shuffles RDD {}", stage.rdd);
}

fn shuffle(rdd: RddId, reader: RddId) -> ShuffleInfo {
    ShuffleInfo { id: rdd, reader, existing: None, needless_as: None }
}
