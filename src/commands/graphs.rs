//! `:dag`: a job's stages, or an RDD's partitions, as data for a picture.

use std::collections::BTreeMap;

use crate::data::text::{counted, duration};
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::{Driver, carries_on};
use crate::history::{JobRecord, Kept, RddInfo, StageRecord, millis};
use crate::lineage::{Lineage, RddId};
use crate::pictures::{Dag, Link, Node, PartitionGraph, PartitionRow, StageBox, Stages};

/// Partitions are drawn only for a graph this small.
const MAX_DRAWN_PARTITIONS: usize = 10;
const MAX_DRAWN_RDDS: usize = 24;

/// A job as it ran.
pub fn job_dag(job: &JobRecord) -> Dag {
    Dag::new(job.stages.iter().map(|stage| stage_box(job, stage)).collect(), links(job))
}

/// A job that has not run, with what is cached and what is lost now.
pub fn planned_dag(job: &JobRecord, driver: &Driver) -> Dag {
    let state = &driver.state;
    let with_holdings = |stage: &StageRecord| {
        let mut drawn = stage_box(job, stage);
        for node in &mut drawn.nodes {
            let rdd = node.rdds.end - 1;
            if driver.lineage.mark(rdd).storage.is_some() && !driver.lineage[rdd].is_checkpointed {
                node.cached = Some(format!("cached {}/{}", driver.cached_partitions(rdd), node.partitions));
            }
            let lost = state.store.lost_partitions(rdd);
            node.lost = (lost > 0).then(|| format!("lost {lost}/{} blocks", node.partitions));
        }
        if let (Some(shuffle), Some(last)) = (&stage.info.shuffle, drawn.nodes.last_mut()) {
            let missing = stage.info.partitions - state.scheduler.outputs.count(shuffle.id);
            if missing > 0 && state.history.written(shuffle.id).is_some() {
                last.lost = Some(format!("lost {missing}/{} outputs", stage.info.partitions));
            }
        }
        drawn
    };
    Dag::new(job.stages.iter().map(with_holdings).collect(), links(job))
}

fn links(job: &JobRecord) -> Vec<Link> {
    let mut links = Vec::new();
    for stage in &job.stages {
        for parent in stage.info.parents.iter().filter_map(|parent| job.stage(*parent)) {
            if let Some(shuffle) = &parent.info.shuffle {
                links.push(Link { from_stage: parent.info.id, to_stage: stage.info.id, to_rdd: shuffle.reader });
            }
        }
    }
    links
}

fn stage_box(job: &JobRecord, stage: &StageRecord) -> StageBox {
    let info = &stage.info;
    let is_skipped = stage.attempts == 0;
    let work = match is_skipped {
        true if job.awaits(stage) => "waiting".into(),
        true if job.never_reached(stage) => "not reached".into(),
        true => "skipped".into(),
        false => counted(stage.tasks.len(), "task"),
    };
    let mut title = format!("stage {} · {work}", info.id);
    let mut notes = Vec::from_iter(job.skip(stage));
    if info.site.is_some() {
        title += &stage.elapsed().map_or(String::new(), |time| format!(" · {}", duration(millis(time))));
        notes.insert(0, stage.name());
    } else if info.shuffle.is_some() {
        notes.push(format!("shuffle for {}", info.boundary));
    } else {
        title += " · result";
    }
    let nodes = info.rdds.chunk_by(|a, b| a.id + 1 == b.id && b.carries_on).map(node).collect();
    StageBox { id: info.id, last_id: info.id, title, notes, is_skipped, nodes }
}

/// `rdds` are those that one call made.
fn node(rdds: &[RddInfo]) -> Node {
    let (first, last) = (&rdds[0], &rdds[rdds.len() - 1]);
    let line = last.site.as_deref().and_then(|site| Some(site.rsplit_once(" at ")?.1));
    Node {
        rdds: first.id..last.id + 1,
        operator: last.operator.to_string(),
        place: last.place,
        name: last.name.as_deref().or(line).unwrap_or_default().into(),
        partitions: last.partitions,
        parents: first.parents.clone(),
        cached: last.kept.map(|kept| if kept == Kept::Cached { "cached" } else { "checkpoint" }.into()),
        lost: None,
    }
}

/// Those of a job's stages that hold an RDD.
pub fn stages_of(job: &JobRecord, rdd: RddId) -> Stages {
    let holding = job.stages.iter().filter(|stage| stage.info.rdds.iter().any(|held| held.id == rdd));
    Stages(holding.map(|stage| stage.info.id).collect())
}

/// `job` is the next on `last`.
pub fn partition_graph(lineage: &Lineage, last: RddId, job: &JobRecord) -> Result<PartitionGraph> {
    let ids = lineage.ancestry([last]);
    let calls: Vec<&[RddId]> = ids.chunk_by(|a, b| a + 1 == *b && carries_on(lineage, *b)).collect();
    if calls.len() > MAX_DRAWN_RDDS || ids.iter().any(|id| lineage[*id].partitions > MAX_DRAWN_PARTITIONS) {
        let message =
            format!("partitions are drawn for at most {MAX_DRAWN_RDDS} RDDs of {MAX_DRAWN_PARTITIONS} partitions each");
        return Err(Diagnostic::error(message).help("leave out `partitions` to draw the stages"));
    }
    let rows: BTreeMap<RddId, usize> =
        calls.iter().enumerate().flat_map(|(row, rdds)| rdds.iter().map(move |id| (*id, row))).collect();
    let row = |rdds: &&[RddId]| {
        let (first, last) = (rdds[0], &lineage[rdds[rdds.len() - 1]]);
        let reads = |partition: usize| {
            let inputs = lineage.inputs(first, partition).into_iter().flat_map(|(edge, read)| {
                let (row, is_wide) = (rows[&edge.parent()], edge.shuffle().is_some());
                (if is_wide { 0..lineage[edge.parent()].partitions } else { read..read + 1 })
                    .map(move |read| (row, read, is_wide))
            });
            inputs.collect()
        };
        let mark = lineage.mark(last.id);
        let name = mark.variable.as_ref().map_or(String::new(), |name| format!("{name} = "));
        let label = format!("{name}{}{}", last.site.operator, if mark.storage.is_some() { ", cached" } else { "" });
        let reads = (0..last.partitions).map(reads).collect();
        PartitionRow { label, stages: stages_of(job, last.id), is_cached: mark.storage.is_some(), reads }
    };
    Ok(PartitionGraph(calls.iter().map(row).collect()))
}
