//! `:dag`: a job's stages, or an RDD's partitions, as data for a picture.

use std::collections::BTreeMap;

use crate::data::text::counted;
use crate::lineage::{Checkpoint, Compute, Lineage, RddId};
use crate::pictures::{Dag, Link, Node, PartitionGraph, PartitionRow, StageBox};
use crate::scheduler::StageKind;
use crate::session::Session;
use crate::session::history::{JobRecord, StageRecord};
use crate::syntax::{Diagnostic, Result};

/// Partitions are drawn only for a graph this small.
const MAX_DRAWN_PARTITIONS: usize = 10;
const MAX_DRAWN_RDDS: usize = 24;

/// Whether `id` only carries on the call that made the RDD before it, so that both are drawn as one.
fn carries_on(lineage: &Lineage, id: RddId) -> bool {
    let (rdd, Some(before)) = (&lineage[id], id.checked_sub(1).map(|before| &lineage[before])) else { return false };
    let reads_only_it =
        matches!(&rdd.dependencies[..], [only] if only.shuffle().is_none() && only.parent() == before.id);
    let is_marked = before.variable.is_some() || before.storage.is_some();
    reads_only_it
        && rdd.site == before.site
        && rdd.partitions == before.partitions
        && !is_marked
        && !is_a_later_round(lineage, id)
}

/// In a loop, one call makes RDD after RDD, and only the last keeps its name.
fn is_a_later_round(lineage: &Lineage, id: RddId) -> bool {
    let same_kind = std::mem::discriminant(&lineage[id].compute) == std::mem::discriminant(&lineage[id - 1].compute);
    same_kind && !matches!(lineage[id].compute, Compute::Pass)
}

impl Session {
    /// With `is_plan`, it also marks what is lost now.
    pub(super) fn dag(&self, job: &JobRecord, is_plan: bool) -> Dag {
        let link = |stage: &StageRecord, parent: &usize| {
            let StageKind::ShuffleMap(shuffle) = job.stages[parent - job.stages[0].id].kind else { return None };
            Some(Link { from_stage: *parent, to_stage: stage.id, to_rdd: self.lineage.shuffle(shuffle).child })
        };
        let links = job.stages.iter().flat_map(|stage| stage.parents.iter().filter_map(|parent| link(stage, parent)));
        Dag::new(job.stages.iter().map(|stage| self.stage_box(job, stage, is_plan)).collect(), links.collect())
    }

    fn stage_box(&self, job: &JobRecord, stage: &StageRecord, is_plan: bool) -> StageBox {
        let calls = stage.rdds.chunk_by(|a, b| a + 1 == *b && carries_on(&self.lineage, *b));
        let mut nodes: Vec<Node> = calls.map(|rdds| self.node(rdds, is_plan)).collect();
        let (is_skipped, mut notes) = (stage.attempts == 0, Vec::from_iter(job.skip(stage, &self.lineage)));
        let mut title = format!(
            "stage {} · {}",
            stage.id,
            if is_skipped { "skipped".into() } else { counted(stage.ended, "task") }
        );
        match (stage.kind, nodes.last_mut()) {
            (StageKind::ShuffleMap(shuffle), Some(last)) => {
                let missing = stage.partitions - self.state.scheduler.outputs.count(shuffle);
                if is_plan && missing > 0 && self.state.history.written(shuffle).is_some() {
                    last.lost = Some(format!("lost {missing}/{} outputs", stage.partitions));
                }
                notes.push(format!("shuffle for {}", job.boundary(stage, &self.lineage)));
            }
            _ => title += " · result",
        }
        StageBox { id: stage.id, title, notes, is_skipped, nodes }
    }

    fn node(&self, rdds: &[RddId], is_plan: bool) -> Node {
        let (first, last) = (&self.lineage[rdds[0]], &self.lineage[rdds[rdds.len() - 1]]);
        let held = self.state.store.cached_partitions(last.id);
        let cached = match last.storage {
            _ if last.checkpoint == Checkpoint::Written => Some("checkpoint".into()),
            Some(_) if is_plan => Some(format!("cached {held}/{}", last.partitions)),
            storage => storage.map(|_| "cached".into()),
        };
        let lost = self.state.store.lost_partitions(last.id);
        Node {
            rdds: first.id..last.id + 1,
            operator: last.site.operator,
            place: last.site.span.start,
            name: last.variable.clone().or(last.name.clone()).unwrap_or_default(),
            partitions: last.partitions,
            parents: first
                .dependencies
                .iter()
                .filter(|edge| edge.shuffle().is_none())
                .map(|edge| edge.parent())
                .collect(),
            lost: (is_plan && lost > 0).then(|| format!("lost {lost}/{} blocks", last.partitions)),
            cached,
        }
    }

    pub(super) fn partition_graph(&self, last: RddId) -> Result<PartitionGraph> {
        let (lineage, ids) = (&self.lineage, self.lineage.ancestry([last]));
        let calls: Vec<&[RddId]> = ids.chunk_by(|a, b| a + 1 == *b && carries_on(lineage, *b)).collect();
        if calls.len() > MAX_DRAWN_RDDS || ids.iter().any(|id| lineage[*id].partitions > MAX_DRAWN_PARTITIONS) {
            let message = format!(
                "partitions are drawn for at most {MAX_DRAWN_RDDS} RDDs of {MAX_DRAWN_PARTITIONS} partitions each"
            );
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
            let name = last.variable.as_ref().map_or(String::new(), |name| format!("{name} = "));
            let label = format!("{name}{}{}", last.site.operator, if last.storage.is_some() { ", cached" } else { "" });
            PartitionRow { label, is_cached: last.storage.is_some(), reads: (0..last.partitions).map(reads).collect() }
        };
        Ok(PartitionGraph(calls.iter().map(row).collect()))
    }
}
