//! What is left out of a graph so that it can be read: what caches hide, a loop's later rounds, and the middle of what is long.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Dag, Node, StageBox};
use crate::data::text::{counted, id_runs};

/// Past these, the middle is left out.
const MAX_BOXES: usize = 30;
const MAX_NODES: usize = 14;
/// The most stages that one round of a loop is looked for in.
const LONGEST_ROUND: usize = 12;

impl Dag {
    pub(super) fn simplify(&mut self) {
        self.cut_at_caches();
        self.fold_rounds();
        if self.stages.len() > MAX_BOXES {
            let middle = MAX_BOXES / 2..self.stages.len() - MAX_BOXES / 2 + 1;
            self.fold(middle, "not drawn; see :stages".into());
        }
        self.stages.iter_mut().for_each(StageBox::shorten);
    }

    /// Spark lists a cached RDD's whole lineage in every stage that uses it, though only the first computes it.
    fn cut_at_caches(&mut self) {
        let mut parents: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        self.links.iter().for_each(|link| parents.entry(link.to_stage).or_default().push(link.from_stage));
        let mut depths: BTreeMap<usize, usize> = BTreeMap::new();
        // The depth of the stage that fills each cache. One that is no deeper may run beside it.
        let mut filled: BTreeMap<usize, usize> = BTreeMap::new();
        // Each stage's RDDs that it need not compute.
        let mut spared: BTreeSet<(usize, usize)> = BTreeSet::new();
        for stage in &mut self.stages {
            let above = parents.get(&stage.id).into_iter().flatten().filter_map(|parent| depths.get(parent));
            let depth = above.max().map_or(0, |deepest| deepest + 1);
            depths.insert(stage.id, depth);
            let mut needed: BTreeSet<usize> = stage.nodes.last().map(Node::last).into_iter().collect();
            let mut kept = Vec::new();
            for mut node in std::mem::take(&mut stage.nodes).into_iter().rev() {
                // A checkpoint's reader has a higher id than the stage's last RDD, so nothing says that it is needed.
                let is_hidden =
                    needed.range(node.rdds.clone()).next().is_none() && spared.contains(&(stage.id, node.last()));
                let is_read = node.cached.is_some() && filled.get(&node.last()).is_some_and(|filler| *filler < depth);
                if is_hidden || is_read {
                    spared.extend(node.rdds.clone().chain(node.parents.drain(..)).map(|rdd| (stage.id, rdd)));
                }
                if is_hidden {
                    continue;
                } else if is_read {
                    (node.cached, node.lost) = (Some("read from its cache".into()), None);
                } else {
                    node.rdds.clone().for_each(|rdd| _ = spared.remove(&(stage.id, rdd)));
                    needed.extend(&node.parents);
                    if node.cached.is_some() {
                        filled.entry(node.last()).or_insert(depth);
                    }
                }
                kept.push(node);
            }
            stage.nodes = kept.into_iter().rev().collect();
        }
        self.links.retain(|link| !spared.contains(&(link.to_stage, link.to_rdd)));
    }

    /// The rounds of a loop after its first are drawn as one box.
    fn fold_rounds(&mut self) {
        let mut at = 0;
        while at < self.stages.len() {
            // The last stage gives the result, and is always drawn.
            let rest = &self.stages[at..self.stages.len() - 1];
            let repeated = |round: usize| {
                let pairs = rest.iter().zip(rest.get(round..).unwrap_or(&[]));
                (round, pairs.take_while(|(a, b)| a.repeats(b)).count() / round)
            };
            if let Some((round, times)) = (1..=LONGEST_ROUND).map(repeated).find(|(_, times)| *times >= 2) {
                let model = id_runs(rest[..round].iter().map(|stage| stage.id));
                let rounds = counted(times, "round");
                self.fold(
                    at + round..at + round * (times + 1),
                    format!("{rounds} like stage{} {model}", if round == 1 { "" } else { "s" }),
                );
                at += round;
            }
            at += 1;
        }
    }

    fn fold(&mut self, boxes: Range<usize>, name: String) {
        let (id, last_id) = (self.stages[boxes.start].id, self.stages[boxes.end - 1].last_id);
        let is_skipped = self.stages[boxes.clone()].iter().all(|stage| stage.is_skipped);
        let title = format!("stages {id}-{last_id}{}", if is_skipped { " · not run" } else { "" });
        let nodes = vec![Node { operator: "⋮".into(), name, ..Node::default() }];
        self.stages.splice(boxes, [StageBox { id, last_id, title, notes: Vec::new(), is_skipped, nodes }]);
        for link in &mut self.links {
            if (id..=last_id).contains(&link.to_stage) {
                (link.to_stage, link.to_rdd) = (id, 0);
            }
            if (id..=last_id).contains(&link.from_stage) {
                link.from_stage = id;
            }
        }
        self.links.retain(|link| link.from_stage != link.to_stage);
        self.links.sort_unstable();
        self.links.dedup();
    }
}

impl StageBox {
    /// Names do not count, as only the last round keeps its own.
    fn repeats(&self, other: &StageBox) -> bool {
        let is_alike = |(a, b): (&Node, &Node)| {
            a.place == b.place && a.operator == b.operator && a.cached == b.cached && a.lost == b.lost
        };
        self.is_skipped == other.is_skipped
            && self.nodes.len() == other.nodes.len()
            && self.nodes.iter().zip(&other.nodes).all(is_alike)
    }

    fn shorten(&mut self) {
        if self.nodes.len() > MAX_NODES {
            let hidden = MAX_NODES / 2..self.nodes.len() - MAX_NODES / 2 + 1;
            let nodes = &self.nodes[hidden.clone()];
            let (rdds, name) =
                (nodes[0].rdds.start..nodes[nodes.len() - 1].rdds.end, format!("{} more steps", nodes.len()));
            let parents = nodes.iter().flat_map(|node| node.parents.clone()).collect();
            self.nodes.splice(hidden, [Node { rdds, operator: "⋮".into(), name, parents, ..Node::default() }]);
        }
    }
}
