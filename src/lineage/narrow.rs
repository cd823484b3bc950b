//! The operators that need no shuffle, and which partitions of its parents each partition reads.

use std::sync::Arc;

use super::{Class, Compute, Dependency, Lineage, RddId, Sampler, Site, Window, slice, within_partition_limit};
use crate::check::Scope;
use crate::data::{RowSet, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::Function;

impl Lineage {
    pub(super) fn narrow(&self, parent: RddId) -> Dependency {
        Dependency::Narrow(parent, self[parent].row.clone())
    }

    /// A child with a partition for each of its parent's, and no partitioner.
    pub(super) fn child(&mut self, site: Site, class: Class, parent: RddId, compute: Compute, row: Type) -> RddId {
        self.add(site, class, compute, row, self[parent].partitions, vec![self.narrow(parent)])
    }

    /// Gives `id` its parent's partitioner, for an operator that leaves keys where they are.
    pub fn keep_partitioner(&mut self, id: RddId) -> RddId {
        let parent = &self[self[id].dependencies[0].parent()];
        self[id].partitioner =
            parent.partitioner.clone().filter(|partitioner| partitioner.can_place(&self[id].part(0)));
        id
    }

    /// A function of `parent`'s rows, written in the language. It may call the user's as `f`.
    pub(super) fn written(
        &self,
        site: Site,
        parent: RddId,
        text: &str,
        f: Option<&Arc<Function>>,
    ) -> Result<Arc<Function>> {
        Function::written(text, std::slice::from_ref(&self[parent].row), f, &Scope::new(), site.span)
    }

    /// An RDD that Spark makes for its own purposes, and that changes nothing here.
    pub fn pass(&mut self, site: Site, parent: RddId) -> RddId {
        let id = self.child(site, Class::MapPartitions, parent, Compute::Pass, self[parent].row.clone());
        self.keep_partitioner(id)
    }

    pub fn map(&mut self, site: Site, parent: RddId, f: Arc<Function>) -> RddId {
        self.child(site, Class::MapPartitions, parent, Compute::Map(f.clone()), f.result().clone())
    }

    pub fn map_as(&mut self, site: Site, parent: RddId, text: &str, f: Option<&Arc<Function>>) -> Result<RddId> {
        Ok(self.map(site, parent, self.written(site, parent, text, f)?))
    }

    pub fn map_values(&mut self, site: Site, parent: RddId, f: &Arc<Function>) -> Result<RddId> {
        self.map_as(site, parent, "p => (p._1, f(p._2))", Some(f)).map(|id| self.keep_partitioner(id))
    }

    pub fn key_by(&mut self, site: Site, parent: RddId, f: &Arc<Function>) -> Result<RddId> {
        self.map_as(site, parent, "x => (f(x), x)", Some(f))
    }

    pub fn keys(&mut self, site: Site, parent: RddId) -> Result<RddId> {
        self.map_as(site, parent, "p => p._1", None)
    }

    pub fn values(&mut self, site: Site, parent: RddId) -> Result<RddId> {
        self.map_as(site, parent, "p => p._2", None)
    }

    pub fn filter(&mut self, site: Site, parent: RddId, f: Arc<Function>) -> RddId {
        let id = self.child(site, Class::MapPartitions, parent, Compute::Filter(f), self[parent].row.clone());
        self.keep_partitioner(id)
    }

    pub fn flat_map(&mut self, site: Site, parent: RddId, f: Arc<Function>) -> RddId {
        self.child(site, Class::MapPartitions, parent, Compute::FlatMap(f.clone()), f.result().element().clone())
    }

    pub fn flat_map_values(&mut self, site: Site, parent: RddId, f: &Arc<Function>) -> Result<RddId> {
        let row = Type::pair(self[parent].part(0), f.result().element().clone());
        let compute = Compute::FlatMapValues(self.written(site, parent, "p => f(p._2)", Some(f))?);
        let id = self.child(site, Class::MapPartitions, parent, compute, row);
        Ok(self.keep_partitioner(id))
    }

    /// `text` is a function of a partition's number and its rows.
    pub fn whole_partitions(
        &mut self,
        site: Site,
        parent: RddId,
        text: &str,
        f: Option<&Arc<Function>>,
    ) -> Result<RddId> {
        let partition = Type::pair(Type::Int, self[parent].row.clone().list());
        let f = Function::written(text, &[partition], f, &Scope::new(), site.span)?;
        Ok(self.child(
            site,
            Class::MapPartitions,
            parent,
            Compute::WholePartition(f.clone()),
            f.result().element().clone(),
        ))
    }

    pub fn window(&mut self, site: Site, parent: RddId, window: Window, row: Type) -> RddId {
        self.child(site, Class::MapPartitions, parent, Compute::Window(Box::new(window)), row)
    }

    pub fn sample(
        &mut self,
        site: Site,
        class: Class,
        parent: RddId,
        sampler: Sampler,
        seeds: impl Iterator<Item = i64>,
    ) -> RddId {
        let seeds = seeds.take(self[parent].partitions).collect();
        let id = self.child(site, class, parent, Compute::Sample(sampler, seeds), self[parent].row.clone());
        self.keep_partitioner(id)
    }

    pub fn pick(&mut self, site: Site, parent: RddId, rows: RowSet) -> RddId {
        let id = self.child(site, Class::MapPartitions, parent, Compute::Pick(rows), self[parent].row.clone());
        self.keep_partitioner(id)
    }

    /// `starts` holds the first number of each partition. Without it, the numbers are only unique.
    pub fn numbered(&mut self, site: Site, parent: RddId, starts: Option<Vec<i64>>) -> RddId {
        let (class, compute) = starts.map_or((Class::MapPartitions, Compute::NumberUniquely), |starts| {
            (Class::ZippedWithIndex, Compute::NumberFrom(starts))
        });
        self.child(site, class, parent, compute, Type::pair(self[parent].row.clone(), Type::Long))
    }

    pub fn union(&mut self, site: Site, parents: &[RddId], row: &Type) -> Result<RddId> {
        // Spark leaves out the RDDs that have no partitions.
        let filled: Vec<RddId> = parents.iter().copied().filter(|parent| self[*parent].partitions > 0).collect();
        let parents = if filled.is_empty() { parents } else { &filled };
        let first = parents.first().ok_or_else(|| Diagnostic::error("union needs at least one RDD"))?;
        let dependencies = parents.iter().map(|parent| Dependency::Narrow(*parent, row.clone())).collect();
        let shared = self[*first]
            .partitioner
            .clone()
            .filter(|own| parents.iter().all(|parent| self.stays_placed_by(*parent, row, own)));
        let Some(partitioner) = shared else {
            let partitions =
                within_partition_limit(parents.iter().map(|parent| self[*parent].partitions).sum::<usize>())?;
            return Ok(self.add(site, Class::Union, Compute::Union, row.clone(), partitions, dependencies));
        };
        let id = self.add(
            site,
            Class::PartitionerAwareUnion,
            Compute::Pass,
            row.clone(),
            partitioner.partitions(),
            dependencies,
        );
        self[id].partitioner = Some(partitioner);
        Ok(id)
    }

    pub fn zip(&mut self, site: Site, left: RddId, right: RddId) -> Result<RddId> {
        let (ours, theirs) = (self[left].partitions, self[right].partitions);
        if ours != theirs {
            let error =
                Diagnostic::error(format!("zip needs as many partitions on each side, not {ours} and {theirs}"));
            return Err(error.help("to pair rows by position, give both sides zipWithIndex, swap, and join"));
        }
        Ok(self.paired(site, Class::ZippedPartitions, Compute::Zip, [left, right], ours))
    }

    pub fn zip_partitions(&mut self, site: Site, sides: [RddId; 2], f: &Arc<Function>) -> Result<RddId> {
        let [ours, theirs] = sides.map(|side| self[side].partitions);
        if ours != theirs {
            let error = format!("zipPartitions needs as many partitions on each side, not {ours} and {theirs}");
            return Err(Diagnostic::error(error).help("repartition one side, or give both the same partitioner"));
        }
        let [left, right] = sides.map(|side| self[side].row.clone().list());
        let partitions = [Type::Tuple([Type::Int, left, right].into())];
        let f =
            Function::written("(_, left, right) => f(left, right)", &partitions, Some(f), &Scope::new(), site.span)?;
        let (row, dependencies) = (f.result().element().clone(), sides.map(|side| self.narrow(side)).into());
        Ok(self.add(site, Class::ZippedPartitions, Compute::WholePartition(f), row, ours, dependencies))
    }

    pub fn cartesian(&mut self, site: Site, left: RddId, right: RddId) -> Result<RddId> {
        let partitions = within_partition_limit(self[left].partitions * self[right].partitions)?;
        Ok(self.paired(site, Class::Cartesian, Compute::Cartesian, [left, right], partitions))
    }

    fn paired(
        &mut self,
        site: Site,
        class: Class,
        compute: Compute,
        [left, right]: [RddId; 2],
        partitions: usize,
    ) -> RddId {
        let row = Type::pair(self[left].row.clone(), self[right].row.clone());
        self.add(site, class, compute, row, partitions, vec![self.narrow(left), self.narrow(right)])
    }

    pub fn coalesce(&mut self, site: Site, parent: RddId, partitions: usize) -> RddId {
        let (row, partitions) = (self[parent].row.clone(), partitions.min(self[parent].partitions));
        self.add(site, Class::Coalesced, Compute::Coalesce, row, partitions, vec![self.narrow(parent)])
    }

    /// The dependencies whose rows `id` reads: for a join, those of its CoGroupedRDD.
    pub fn read_by(&self, id: RddId) -> &[Dependency] {
        match self[id].compute {
            Compute::Join(_, cogrouped) => &self[cogrouped].dependencies,
            _ => &self[id].dependencies,
        }
    }

    /// What partition `partition` of `id` reads: each a dependency, and a partition of it.
    pub fn inputs(&self, id: RddId, partition: usize) -> Vec<(&Dependency, usize)> {
        let rdd = &self[id];
        let dependencies = &rdd.dependencies;
        let partitions_of = |dependency: &Dependency| self[dependency.parent()].partitions;
        match rdd.compute {
            Compute::Union => {
                let mut rest = partition;
                let holder = dependencies
                    .iter()
                    .find(|dependency| rest.checked_sub(partitions_of(dependency)).map(|after| rest = after).is_none());
                holder.map(|dependency| (dependency, rest)).into_iter().collect()
            }
            Compute::Coalesce => slice(partition, rdd.partitions, partitions_of(&dependencies[0]) as u64)
                .map(|merged| (&dependencies[0], merged as usize))
                .collect(),
            Compute::Cartesian => {
                let right = partitions_of(&dependencies[1]);
                vec![(&dependencies[0], partition / right), (&dependencies[1], partition % right)]
            }
            Compute::Join(_, cogrouped) => self.inputs(cogrouped, partition),
            _ => dependencies.iter().map(|dependency| (dependency, partition)).collect(),
        }
    }
}
