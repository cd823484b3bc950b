//! The rule on RDDs that several stages computed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Facts, Finding, time};
use crate::history::{RanStage, RddInfo, TaskStatus};
use crate::scheduler::{JobId, RddId, StageId};

/// The stage that computed an RDD most cheaply. Nothing times an RDD, but it can have cost no more than that.
#[derive(Clone, Copy)]
struct Computed {
    stage: StageId,
    task_seconds: f64,
}

pub fn computed_twice(facts: &Facts) -> Vec<Finding> {
    let mut computed: BTreeMap<RddId, Computed> = BTreeMap::new();
    let mut cached: BTreeSet<RddId> = BTreeSet::new();
    let mut repeats: Vec<(&RanStage, &RddInfo, StageId)> = Vec::new();
    // What a job writes again after a fetch failure is a matter for the rule on failures.
    let lost_its_input = |ran: &&RanStage| ran.stage.tasks.iter().any(|task| task.status == TaskStatus::FetchFailed);
    let recovering: BTreeSet<JobId> = facts.stages.iter().filter(lost_its_input).map(|ran| ran.job.info.id).collect();
    for ran in &facts.stages {
        // A `take` and a recovery compute only some partitions, and perhaps not the same ones.
        if ran.stage.last_rdd().is_none_or(|last| ran.stage.succeeded < last.partitions) {
            continue;
        }
        if ran.stage.info.shuffle.is_some() && recovering.contains(&ran.job.info.id) {
            continue;
        }
        let task_seconds = ran.stage.successes().map(|task| task.elapsed.as_secs_f64()).sum();
        let own = Computed { stage: ran.stage.info.id, task_seconds };
        let rdds = computed_by(ran, &cached);
        // Reading a shuffle or a collection again is no work that a cache would save.
        let worth_caching = rdds.iter().filter(|rdd| !rdd.parents.is_empty());
        let mut seen = worth_caching.filter_map(|rdd| Some((ran, *rdd, computed.get(&rdd.id)?.stage)));
        repeats.extend(seen.find(|(_, _, earlier)| *earlier != own.stage));
        for rdd in rdds {
            let cheapest = computed.entry(rdd.id).or_insert(own);
            cheapest.task_seconds = cheapest.task_seconds.min(task_seconds);
            if rdd.kept.is_some() {
                cached.insert(rdd.id);
            }
        }
    }
    let finding = |(ran, rdd, first): (&RanStage, &RddInfo, StageId)| {
        let (again, cost) = (ran.stage.info.id, computed[&rdd.id].task_seconds);
        let found = Finding::on(ran, "computed-twice", facts.on_the_clock(ran, cost));
        let name = rdd.name.as_ref().unwrap_or(&rdd.operator.to_string()).clone();
        let site = match rdd.site.as_deref() {
            // PySpark's own RDDs name no line of the user's.
            Some(site) if site.contains("PythonRDD.scala") => found.site.clone(),
            Some(site) => site.into(),
            None => name.clone(),
        };
        Finding {
            message: format!("RDD {} ({name}) is computed more than once", rdd.id),
            evidence: format!(
                "stage {first} computed it and stage {again} did so again, in up to {} of tasks' time",
                time(cost)
            ),
            cure: "call cache() or persist() on it before its first use".into(),
            topic: site.clone(),
            site,
            rdd: Some(rdd.id),
            stages: vec![first, again],
            ..found
        }
    };
    repeats.into_iter().map(finding).collect()
}

/// A stage's RDDs, from its last one back, without those that a filled cache hides.
pub fn computed_by<'a>(ran: &RanStage<'a>, cached: &BTreeSet<RddId>) -> Vec<&'a RddInfo> {
    let mut needed = BTreeSet::from([ran.stage.info.rdd]);
    let mut rdds = Vec::new();
    for rdd in ran.stage.info.rdds.iter().rev() {
        if needed.contains(&rdd.id) && !(rdd.kept.is_some() && cached.contains(&rdd.id)) {
            needed.extend(&rdd.parents);
            rdds.push(rdd);
        }
    }
    rdds
}
