//! The operators that bring equal keys together. Each shuffles, unless its partitioner is in place.

use std::sync::Arc;

use super::{Class, Compute, Dependency, Lineage, Partitioner, RddId, Shuffle, Site, Why};
use crate::check::Scope;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Fold, Function};
use crate::library::Join;

/// A parent, and the type that its pairs are read as.
pub type Side = (RddId, Type);

impl Lineage {
    /// Spark's choice when none is given: a parent's partitioner, unless that would narrow the job
    /// tenfold; else a hash into `spark.default.parallelism` partitions, or as many as the widest parent has.
    pub fn default_partitioner(&self, sides: &[Side]) -> Arc<Partitioner> {
        let widest = sides.iter().map(|(parent, _)| self[*parent].partitions).max().unwrap_or(1);
        let existing =
            sides.iter().rev().filter_map(|side| self.kept_partitioner(side)).max_by_key(|found| found.partitions());
        let usual = self.parallelism.unwrap_or(widest);
        let is_wide_enough = |count: usize| widest < 10 * count || usual <= count;
        existing
            .filter(|found| is_wide_enough(found.partitions()))
            .unwrap_or_else(|| Arc::new(Partitioner::Hash(usual)))
    }

    /// The default of `subtract` and `subtractByKey`, which look at the left side only.
    pub fn own_partitioner(&self, side: &Side) -> Arc<Partitioner> {
        let own = self.kept_partitioner(side).filter(|own| own.partitions() > 0);
        own.unwrap_or_else(|| Arc::new(Partitioner::Hash(self[side.0].partitions.max(1))))
    }

    /// A side whose keys widen has none any more.
    fn kept_partitioner(&self, (id, row): &Side) -> Option<Arc<Partitioner>> {
        self[*id].partitioner.clone().filter(|own| self.stays_placed_by(*id, row, own))
    }

    pub fn side(&self, id: RddId) -> Side {
        (id, self[id].row.clone())
    }

    pub(super) fn is_placed_by(&self, id: RddId, partitioner: &Partitioner) -> bool {
        self[id].partitioner.as_deref() == Some(partitioner)
    }

    /// The same once its pairs are read as `row`. A key that widens may then belong elsewhere.
    pub(super) fn stays_placed_by(&self, id: RddId, row: &Type, partitioner: &Partitioner) -> bool {
        let moves = row.fields().first().is_some_and(|key| self[id].part(0).moves_as(key));
        self.is_placed_by(id, partitioner) && !moves
    }

    /// Why the call at `site` cannot use `parent` as it is placed.
    pub(super) fn why_shuffled(&self, parent: RddId, site: Site) -> Why {
        match &self[parent].partitioner {
            None if self[parent].site == site => Why::NewKeys,
            Some(other) => Why::OtherPartitioner(other.clone()),
            None => Why::NoPartitioner,
        }
    }

    /// A shuffle for the next RDD to read.
    fn new_shuffle(
        &mut self,
        site: Site,
        (parent, row): Side,
        partitioner: &Arc<Partitioner>,
        combine: Option<Fold>,
        why: Option<Why>,
    ) -> Result<Dependency> {
        if !partitioner.can_place(&row.fields()[0]) {
            let error = Diagnostic::error(format!(
                "this {partitioner} was made for keys of another type than {}",
                row.fields()[0]
            ));
            return Err(error.help("give a partition count, or a partitioner for the keys of this RDD"));
        }
        if partitioner.partitions() == 0 && self[parent].partitions > 0 {
            return Err(Diagnostic::error(format!("{partitioner} has no partition for these rows")));
        }
        let why = why.unwrap_or(match &self[parent].partitioner {
            Some(_) if self[parent].part(0).moves_as(&row.fields()[0]) => Why::WidenedKeys,
            _ => self.why_shuffled(parent, site),
        });
        let key_in_value = match &self[parent].compute {
            Compute::Map(f) if combine.is_none() && row == self[parent].row => f.key_in_value(),
            _ => None,
        };
        let shuffle = Arc::new(Shuffle {
            id: self.shuffles.len(),
            parent,
            child: self.len(),
            row,
            partitioner: partitioner.clone(),
            combine,
            why,
            key_in_value,
        });
        self.shuffles.push(shuffle.clone());
        Ok(Dependency::Shuffle(shuffle))
    }

    /// An RDD placed by `partitioner`. Each side is narrow if it has that partitioner, else shuffled.
    fn gather(
        &mut self,
        site: Site,
        class: Class,
        sides: Vec<Side>,
        partitioner: Arc<Partitioner>,
        compute: Compute,
        row: Type,
    ) -> Result<RddId> {
        let depend = |(parent, row): Side| match self.stays_placed_by(parent, &row, &partitioner) {
            true => Ok(Dependency::Narrow(parent, row)),
            false => self.new_shuffle(site, (parent, row), &partitioner, None, None),
        };
        let dependencies = sides.into_iter().map(depend).collect::<Result<_>>()?;
        Ok(self.placed(site, class, dependencies, partitioner, compute, row))
    }

    fn placed(
        &mut self,
        site: Site,
        class: Class,
        dependencies: Vec<Dependency>,
        partitioner: Arc<Partitioner>,
        compute: Compute,
        row: Type,
    ) -> RddId {
        let id = self.add(site, class, compute, row, partitioner.partitions(), dependencies);
        self[id].partitioner = Some(partitioner);
        id
    }

    /// Every combiner. `fold` runs on the map side, and `merge` joins its states after the shuffle.
    pub fn combine(
        &mut self,
        site: Site,
        parent: RddId,
        fold: Fold,
        merge: Arc<Function>,
        partitioner: Arc<Partitioner>,
    ) -> Result<RddId> {
        let row = Type::pair(self[parent].part(0), fold.state_type().clone());
        if self.is_placed_by(parent, &partitioner) {
            return Ok(self.placed(
                site,
                Class::MapPartitions,
                vec![self.narrow(parent)],
                partitioner,
                Compute::Combine(fold),
                row,
            ));
        }
        let shuffle = self.new_shuffle(site, self.side(parent), &partitioner, Some(fold), None)?;
        Ok(self.placed(site, Class::Shuffled, vec![shuffle], partitioner, Compute::Combine(Fold::reduce(merge)), row))
    }

    pub fn group_by_key(&mut self, site: Site, parent: RddId, partitioner: Arc<Partitioner>) -> Result<RddId> {
        let class = if self.is_placed_by(parent, &partitioner) { Class::MapPartitions } else { Class::Shuffled };
        let row = Type::pair(self[parent].part(0), self[parent].part(1).list());
        self.gather(site, class, vec![self.side(parent)], partitioner, Compute::Group, row)
    }

    pub fn distinct(&mut self, site: Site, parent: RddId, partitions: usize) -> Result<RddId> {
        let first = Function::written("(a, b) => a", &[Type::Unit, Type::Unit], None, &Scope::new(), site.span)?;
        if self[parent].partitioner.is_some() && self[parent].partitions == partitions {
            let id = self.child(
                site,
                Class::MapPartitions,
                parent,
                Compute::Distinct(Fold::reduce(first)),
                self[parent].row.clone(),
            );
            return Ok(self.keep_partitioner(id));
        }
        let keyed = self.as_keys(site, parent, &self[parent].row.clone())?.0;
        let once =
            self.combine(site, keyed, Fold::reduce(first.clone()), first, Arc::new(Partitioner::Hash(partitions)))?;
        self.keys(site, once)
    }

    /// Each row as the key of a pair, to be read as a `key`.
    fn as_keys(&mut self, site: Site, parent: RddId, key: &Type) -> Result<Side> {
        Ok((self.map_as(site, parent, "x => (x, ())", None)?, Type::pair(key.clone(), Type::Unit)))
    }

    pub fn partition_by(&mut self, site: Site, parent: RddId, partitioner: Arc<Partitioner>) -> Result<RddId> {
        if self.is_placed_by(parent, &partitioner) {
            return Ok(parent);
        }
        self.gather(
            site,
            Class::Shuffled,
            vec![self.side(parent)],
            partitioner,
            Compute::Pass,
            self[parent].row.clone(),
        )
    }

    pub fn repartition(&mut self, site: Site, parent: RddId, partitions: usize) -> Result<RddId> {
        let (row, partitioner) =
            (Type::pair(Type::Int, self[parent].row.clone()), Arc::new(Partitioner::Hash(partitions)));
        let dealt = self.child(site, Class::MapPartitions, parent, Compute::Deal(partitions), row.clone());
        let shuffle = self.new_shuffle(site, self.side(dealt), &partitioner, None, Some(Why::Dealing))?;
        let shuffled = self.placed(site, Class::Shuffled, vec![shuffle], partitioner, Compute::Pass, row);
        let coalesced = self.coalesce(site, shuffled, partitions);
        self.values(site, coalesced)
    }

    /// A sort always shuffles, whatever partitioner the parent has.
    pub fn sort(&mut self, site: Site, parent: RddId, partitioner: Arc<Partitioner>, ascending: bool) -> Result<RddId> {
        let shuffle = self.new_shuffle(site, self.side(parent), &partitioner, None, Some(Why::Sorting))?;
        Ok(self.placed(
            site,
            Class::Shuffled,
            vec![shuffle],
            partitioner,
            Compute::Sort { ascending, has_places: false },
            self[parent].row.clone(),
        ))
    }

    /// The sort of a window. Rows go where the first field of their key sends them.
    pub fn sort_in_groups(&mut self, site: Site, parent: RddId, ascending: bool) -> Result<RddId> {
        let by_key = Arc::new(Partitioner::Hash(self[parent].partitions));
        let id = self.sort(site, parent, Arc::new(Partitioner::ByKeyOf(by_key)), ascending)?;
        self[id].compute = Compute::Sort { ascending, has_places: true };
        Ok(id)
    }

    /// `repartitionAndSortWithinPartitions`, which moves no row that is in its place.
    pub fn sort_within(&mut self, site: Site, parent: RddId, partitioner: Arc<Partitioner>) -> Result<RddId> {
        if !self.is_placed_by(parent, &partitioner) {
            return self.sort(site, parent, partitioner, true);
        }
        let sorted = Compute::Sort { ascending: true, has_places: false };
        let id = self.child(site, Class::MapPartitions, parent, sorted, self[parent].row.clone());
        Ok(self.keep_partitioner(id))
    }

    pub fn cogroup(&mut self, site: Site, sides: Vec<Side>, partitioner: Arc<Partitioner>) -> Result<RddId> {
        let lists = Type::Tuple(sides.iter().map(|(_, row)| row.fields()[1].clone().list()).collect());
        let row = Type::pair(sides[0].1.fields()[0].clone(), lists);
        let cogrouped = self.gather(site, Class::CoGrouped, sides, partitioner, Compute::Group, row)?;
        Ok(self.pass(site, cogrouped))
    }

    pub fn join(
        &mut self,
        site: Site,
        kind: Join,
        sides: Vec<Side>,
        partitioner: Arc<Partitioner>,
        row: Type,
    ) -> Result<RddId> {
        let groups = self.cogroup(site, sides, partitioner)?;
        let id = self.child(site, Class::MapPartitions, groups, Compute::Join(kind, groups - 1), row);
        Ok(self.keep_partitioner(id))
    }

    /// Whether a join runs past this RDD without computing it, so that it cannot be stored.
    pub fn is_inside_a_join(&self, id: RddId) -> bool {
        (id + 1..self.len().min(id + 3))
            .any(|later| matches!(self[later].compute, Compute::Join(_, cogrouped) if cogrouped <= id))
    }

    pub fn intersection(
        &mut self,
        site: Site,
        [left, right]: [RddId; 2],
        row: &Type,
        partitioner: Option<Arc<Partitioner>>,
    ) -> Result<RddId> {
        let sides = vec![self.as_keys(site, left, row)?, self.as_keys(site, right, row)?];
        let partitioner = partitioner.unwrap_or_else(|| self.default_partitioner(&sides));
        let groups = self.cogroup(site, sides, partitioner)?;
        let in_both = self.written(site, groups, "(_, (left, right)) => left.nonEmpty && right.nonEmpty", None)?;
        let shared = self.filter(site, groups, in_both);
        self.keys(site, shared)
    }

    pub fn subtract_by_key(&mut self, site: Site, sides: Vec<Side>, partitioner: Arc<Partitioner>) -> Result<RddId> {
        let row = sides[0].1.clone();
        self.gather(site, Class::Subtracted, sides, partitioner, Compute::Subtract, row)
    }

    pub fn subtract(
        &mut self,
        site: Site,
        [left, right]: [RddId; 2],
        row: &Type,
        partitioner: Arc<Partitioner>,
    ) -> Result<RddId> {
        // Spark keeps partitioned pairs where they are, though it still shuffles them.
        let stays = self.is_placed_by(left, &partitioner) && row.fields().len() == 2;
        let by_keys = self[left].partitioner.clone().filter(|_| stays);
        let partitioner = by_keys.map_or(partitioner, |own| Arc::new(Partitioner::ByKeyOf(own)));
        let sides = vec![self.as_keys(site, left, row)?, self.as_keys(site, right, row)?];
        let rest = self.subtract_by_key(site, sides, partitioner)?;
        self.keys(site, rest)
    }

    /// The RDDs of `treeReduce`, and how to merge the rows of the last: lists of at most one result.
    pub fn reduction_tree(
        &mut self,
        site: Site,
        parent: RddId,
        f: &Arc<Function>,
        depth: u32,
    ) -> Result<(RddId, Arc<Function>)> {
        let partial = self[parent].row.clone().list();
        let text = "(a, b) => if (a.isEmpty) b else if (b.isEmpty) a else List(f(a.head, b.head))";
        let merge = Function::written(text, &[partial.clone(), partial.clone()], Some(f), &Scope::new(), site.span)?;
        let first =
            self.child(site, Class::MapPartitions, parent, Compute::FoldPartition(Fold::reduce(f.clone())), partial);
        Ok((self.merge_in_levels(site, first, &Fold::reduce(merge.clone()), depth)?, merge))
    }

    /// The RDDs of `treeAggregate`. `merge` starts from the same zero as `fold`.
    pub fn aggregation_tree(
        &mut self,
        site: Site,
        parent: RddId,
        fold: Fold,
        merge: &Fold,
        depth: u32,
    ) -> Result<RddId> {
        let state = fold.state_type().clone();
        let first = self.child(site, Class::MapPartitions, parent, Compute::FoldPartition(fold), state);
        self.merge_in_levels(site, first, merge, depth)
    }

    /// Shuffles the partitions' results into ever fewer, for as long as that saves time.
    fn merge_in_levels(&mut self, site: Site, mut last: RddId, merge: &Fold, depth: u32) -> Result<RddId> {
        let mut partitions = self[last].partitions;
        let scale = ((partitions as f64).powf(1.0 / f64::from(depth)).ceil() as usize).max(2);
        while partitions > scale + partitions.div_ceil(scale) {
            partitions /= scale;
            let keyed = self.whole_partitions(
                site,
                last,
                &format!("(i, results) => results.map((i % {partitions}, _))"),
                None,
            )?;
            let merged =
                self.combine(site, keyed, merge.clone(), merge.step.clone(), Arc::new(Partitioner::Hash(partitions)))?;
            last = self.values(site, merged)?;
        }
        Ok(last)
    }
}
