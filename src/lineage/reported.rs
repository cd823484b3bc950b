//! RDDs that Spark has made and told of. They keep its ids, and have nothing to compute here.

use std::sync::Arc;

use super::{Class, Compute, Dependency, Lineage, Partitioner, RddId, Shuffle, ShuffleId, Site, Why};
use crate::data::Type;

pub struct ReportedRdd {
    pub id: RddId,
    pub site: Site,
    pub class: Class,
    pub path: Option<String>,
    pub partitions: usize,
    pub partitioner: Option<Partitioner>,
    pub edges: Vec<ReportedEdge>,
}

pub struct ReportedEdge {
    pub parent: RddId,
    pub shuffle: Option<(ShuffleId, Partitioner)>,
}

impl Lineage {
    /// Its parents have been reported. Its rows are Nothing until a statement shows their type.
    pub fn report(&mut self, reported: ReportedRdd) {
        let ReportedRdd { id, site, class, path, partitions, partitioner, edges } = reported;
        // An action makes RDDs of its own, which nothing here leads to.
        while self.len() <= id {
            self.empty(site, Type::Nothing);
        }
        let dependencies = edges.into_iter().map(|edge| self.reported_dependency(edge, id, site)).collect();
        let rdd = &mut self[id];
        (rdd.site, rdd.class, rdd.compute, rdd.path) = (site, class, Compute::Pass, path);
        (rdd.partitions, rdd.partitioner, rdd.dependencies) = (partitions, partitioner.map(Arc::new), dependencies);
    }

    fn reported_dependency(&mut self, edge: ReportedEdge, child: RddId, site: Site) -> Dependency {
        let parent = edge.parent;
        let Some((id, partitioner)) = edge.shuffle else { return Dependency::Narrow(parent, Type::Nothing) };
        let why = match site.operator {
            "sortBy" | "sortByKey" => Why::Sorting,
            "repartition" | "coalesce" => Why::Dealing,
            _ => self.why_shuffled(parent, site),
        };
        let (row, partitioner) = (self[parent].row.clone(), Arc::new(partitioner));
        let shuffle = Arc::new(Shuffle { id, parent, child, row, partitioner, combine: None, why, key_in_value: None });
        if self.shuffles.len() <= id {
            self.shuffles.resize(id + 1, shuffle.clone());
        }
        self.shuffles[id] = shuffle.clone();
        Dependency::Shuffle(shuffle)
    }

    pub fn has_rdd(&self, id: RddId) -> bool {
        id < self.len() && self[id].class != Class::Empty
    }

    pub fn has_shuffle(&self, id: ShuffleId) -> bool {
        self.shuffles.get(id).is_some_and(|shuffle| shuffle.id == id)
    }
}
