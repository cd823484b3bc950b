//! RDDs, their dependencies and partitioners, and each operator as the RDDs that Spark makes for it.
//! An RDD holds no data and runs nothing.

mod debug_string;
mod marks;
mod narrow;
mod own_partitioner;
mod partitioner;
mod rdd;
mod reported;
mod wide;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub use debug_string::{debug_string, description};
pub use marks::{Mark, Marks, Persisted};
pub use own_partitioner::OwnPartitioner;
pub use partitioner::Partitioner;
pub use rdd::{Class, Compute, Dependency, Rdd, Sampler, Shuffle, Site, Why, Window};
pub use reported::{ReportedEdge, ReportedRdd};
pub use wide::Side;

use crate::data::{Range, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::InputFormat;

pub type RddId = usize;
pub type ShuffleId = usize;

pub const MAX_PARTITIONS: usize = 100_000;

/// Every RDD made so far, by id.
#[derive(Default)]
pub struct Lineage {
    rdds: Vec<Rdd>,
    shuffles: Vec<Arc<Shuffle>>,
    /// What checkpoints have replaced.
    cut_off: Vec<Definition>,
    pub marks: Marks,
    /// Decides what `random()` draws in each RDD's partitions.
    pub seed: u64,
    /// `spark.default.parallelism`, if it is set.
    pub parallelism: Option<usize>,
}

struct Definition {
    rdd: RddId,
    compute: Compute,
    dependencies: Vec<Dependency>,
}

impl Index<RddId> for Lineage {
    type Output = Rdd;

    fn index(&self, id: RddId) -> &Rdd {
        &self.rdds[id]
    }
}

impl IndexMut<RddId> for Lineage {
    fn index_mut(&mut self, id: RddId) -> &mut Rdd {
        &mut self.rdds[id]
    }
}

/// A partition count that a user gave or an operator arrived at, if it is allowed.
pub fn partition_count(count: i64) -> Result<usize> {
    match count {
        1.. => within_partition_limit(crate::data::limits::saturated(count)),
        _ => Err(Diagnostic::error(format!("an RDD needs at least 1 partition, not {count}"))),
    }
}

/// A count that follows from the inputs. It is 0 if they are all empty files.
fn within_partition_limit(count: usize) -> Result<usize> {
    if count > MAX_PARTITIONS {
        return Err(Diagnostic::fatal(format!(
            "this needs {count} partitions, and an RDD has at most {MAX_PARTITIONS}"
        ))
        .help("ask for fewer, or coalesce the inputs first; a few for each core is plenty"));
    }
    Ok(count)
}

/// Slice `index` of `slices` over `len` items.
pub fn slice(index: usize, slices: usize, len: u64) -> std::ops::Range<u64> {
    let edge = |index: usize| (index as u128 * u128::from(len) / slices as u128) as u64;
    edge(index)..edge(index + 1)
}

impl Lineage {
    pub fn len(&self) -> usize {
        self.rdds.len()
    }

    pub fn shuffle(&self, id: ShuffleId) -> &Shuffle {
        &self.shuffles[id]
    }

    pub fn shuffles(&self) -> impl Iterator<Item = &Shuffle> {
        self.shuffles.iter().map(|shuffle| &**shuffle)
    }

    /// `roots` and all that they descend from, in rising order.
    pub fn ancestry(&self, roots: impl IntoIterator<Item = RddId>) -> Vec<RddId> {
        let mut seen = foldhash::HashSet::default();
        let mut stack: Vec<RddId> = roots.into_iter().collect();
        while let Some(id) = stack.pop() {
            if seen.insert(id) {
                stack.extend(self[id].dependencies.iter().map(Dependency::parent));
            }
        }
        let mut ids: Vec<RddId> = seen.into_iter().collect();
        ids.sort_unstable();
        ids
    }

    fn add(
        &mut self,
        site: Site,
        class: Class,
        compute: Compute,
        row: Type,
        partitions: usize,
        dependencies: Vec<Dependency>,
    ) -> RddId {
        let narrow: Vec<RddId> =
            dependencies.iter().filter(|dependency| dependency.shuffle().is_none()).map(Dependency::parent).collect();
        let forks = narrow.len() > 1 && !matches!(compute, Compute::Union)
            || matches!(compute, Compute::Coalesce)
            || narrow.iter().any(|parent| self[*parent].forks);
        let is_repeatable = compute.is_repeatable() && dependencies.iter().all(|input| input.is_repeatable(self));
        let id = self.rdds.len();
        self.rdds.push(Rdd {
            id,
            site,
            class,
            compute,
            row,
            partitions,
            dependencies,
            forks,
            is_repeatable,
            partitioner: None,
            path: None,
            is_checkpointed: false,
            is_covered: false,
        });
        id
    }

    pub fn collection(&mut self, site: Site, rows: Arc<dyn InputFormat>) -> RddId {
        let (row, slices) = (rows.row_type(), rows.partitions());
        self.add(site, Class::ParallelCollection, Compute::Collection(rows), row, slices, Vec::new())
    }

    pub fn range(&mut self, site: Site, range: Range, row: Type, slices: usize) -> RddId {
        self.add(site, Class::ParallelCollection, Compute::Range(range), row, slices, Vec::new())
    }

    pub fn empty(&mut self, site: Site, row: Type) -> RddId {
        self.add(site, Class::Empty, Compute::Union, row, 0, Vec::new())
    }

    /// An RDD of the files' splits and one of their rows, both named by the path.
    pub fn files(&mut self, site: Site, class: Class, path: &str, input: Arc<dyn InputFormat>) -> Result<RddId> {
        let (row, partitions) = (input.row_type(), within_partition_limit(input.partitions())?);
        let splits = self.add(site, class, Compute::Read(input), row, partitions, Vec::new());
        let rows = self.pass(site, splits);
        for id in [splits, rows] {
            self[id].path = Some(path.into());
        }
        Ok(rows)
    }

    pub fn mark(&self, id: RddId) -> &Mark {
        self.marks.get(id)
    }

    /// As Spark has it: from `setName`, or a file's path.
    pub fn name(&self, id: RddId) -> Option<&str> {
        self.mark(id).name.as_deref().or(self[id].path.as_deref())
    }

    /// An RDD for a sentence: by the user's name for it, or else by id and operator.
    pub fn mention(&self, id: RddId) -> String {
        match self.mark(id).bound_name() {
            Some(name) => format!("`{name}`"),
            None => format!("RDD {id} ({})", self[id].site.operator),
        }
    }

    /// Marks what a job on `id` covered, and gives the RDDs whose checkpoints are now due. As in
    /// Spark, the search stops at the first on each path, and at what an earlier job covered.
    pub fn due_checkpoints(&mut self, id: RddId) -> Vec<RddId> {
        let (mut due, mut stack) = (Vec::new(), vec![id]);
        while let Some(id) = stack.pop() {
            if std::mem::replace(&mut self[id].is_covered, true) {
                continue;
            }
            if self.mark(id).wants_checkpoint {
                due.push(id);
            } else {
                stack.extend(self[id].dependencies.iter().rev().map(Dependency::parent));
            }
        }
        due
    }

    /// Makes a new RDD, which reads the checkpoint, the only parent of `id`.
    pub fn cut_at_checkpoint(&mut self, site: Site, id: RddId) -> RddId {
        let (row, partitions) = (self[id].row.clone(), self[id].partitions);
        let saved = self.add(site, Class::ReliableCheckpoint, Compute::Checkpoint, row.clone(), partitions, Vec::new());
        self[saved].is_covered = true;
        let rdd = &mut self[id];
        rdd.is_checkpointed = true;
        let compute = std::mem::replace(&mut rdd.compute, Compute::Pass);
        let dependencies = std::mem::replace(&mut rdd.dependencies, vec![Dependency::Narrow(saved, row)]);
        self.cut_off.push(Definition { rdd: id, compute, dependencies });
        saved
    }

    /// Gives every checkpointed RDD the parents that it had before. A second call undoes that.
    pub fn swap_checkpoints(&mut self) {
        for Definition { rdd, compute, dependencies } in &mut self.cut_off {
            std::mem::swap(&mut self.rdds[*rdd].compute, compute);
            std::mem::swap(&mut self.rdds[*rdd].dependencies, dependencies);
        }
    }
}
