//! What the driver says of its RDDs and of what they have stored, put where rddsh's scheduler and commands look.

use std::collections::HashSet;

use super::messages::{self, Block, Holdings, Marks, Rdd};
use super::values::storage_level;
use crate::data::Type;
use crate::driver::{self, Driver};
use crate::executor::HoldingKind;
use crate::lineage::{Class, Dependency, Lineage, Partitioner, Persisted, RddId, ReportedEdge, ReportedRdd, Site};

/// The names of Spark's classes of RDD, each kept once and for good.
#[derive(Default)]
pub struct Classes(HashSet<&'static str>);

impl Classes {
    fn named(&mut self, name: String) -> Class {
        let name = self.0.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        self.0.insert(name);
        Class::Reported(name)
    }
}

fn partitioner(by: messages::Partitioner) -> Partitioner {
    let messages::Partitioner { is_hash, class, text, partitions } = by;
    if is_hash { Partitioner::Hash(partitions) } else { Partitioner::Reported { class, text, partitions } }
}

pub fn add_rdd(lineage: &mut Lineage, rdd: Rdd, site: Site, classes: &mut Classes) {
    let edge = |edge: messages::Edge| ReportedEdge {
        parent: edge.parent,
        shuffle: edge.shuffle.map(|(id, by)| (id, partitioner(by))),
    };
    lineage.report(ReportedRdd {
        id: rdd.id,
        site,
        class: classes.named(rdd.class),
        path: rdd.name.map(|name| crate::formats::shown_path(&name)),
        partitions: rdd.partitions,
        partitioner: rdd.partitioner.map(partitioner),
        edges: rdd.edges.into_iter().map(edge).collect(),
    });
}

/// A statement has shown that an RDD is a `ty`. Says whether that is news.
pub fn learn_type(lineage: &mut Lineage, rdd: RddId, ty: &Type) -> bool {
    let is_new = lineage.has_rdd(rdd) && lineage[rdd].row == Type::Nothing;
    if is_new {
        lineage[rdd].row = ty.element().clone();
    }
    is_new
}

pub fn set_holdings(driver: &mut Driver, holdings: Holdings) {
    let mut all = driver::Holdings::new();
    for marks in holdings.marks {
        if marks.checkpoint.is_some() {
            let partitions = (0..driver.lineage[marks.rdd].partitions).collect();
            all.insert(HoldingKind::Checkpoint(marks.rdd), driver::Held { partitions, ..Default::default() });
        }
        set_marks(&mut driver.lineage, marks);
    }
    driver.state.scheduler.outputs = holdings.outputs.iter().map(|output| (output.of, output.partition)).collect();
    let mut add = |kind: HoldingKind, block: Block| {
        let held = all.entry(kind).or_default();
        held.partitions.insert(block.partition);
        held.executors.insert(block.executor);
        held.memory_bytes += block.memory_bytes;
        held.disk_bytes += block.disk_bytes;
    };
    holdings.blocks.into_iter().for_each(|block| add(HoldingKind::Cache(block.of), block));
    holdings.outputs.into_iter().for_each(|block| add(HoldingKind::Shuffle(block.of), block));
    driver.state.remote_holdings = all;
}

fn set_marks(lineage: &mut Lineage, Marks { rdd, name, level, checkpoint }: Marks) {
    if let Some(reader) = checkpoint {
        lineage[rdd].is_checkpointed = true;
        lineage[rdd].dependencies = vec![Dependency::Narrow(reader, Type::Nothing)];
    }
    lineage[rdd].path = name.map(|name| crate::formats::shown_path(&name));
    if level.is_some() || lineage.mark(rdd).storage.is_some() {
        let span = lineage.mark(rdd).storage.map_or(lineage[rdd].site.span, |known| known.span);
        lineage.marks.get_mut(rdd).storage = level.map(|level| Persisted { level: storage_level(&level), span });
    }
}
