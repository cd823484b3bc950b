//! Whole traces: back from some rows to their sources, and on from some rows to what they become.

use std::collections::{BTreeMap, BTreeSet};

use super::leads::Lead;
use super::partners::Unmatched;
use super::relation::{Relation, relation};
use super::{NOT_TRACED, Tracer};
use crate::data::{RowId, RowSet, Value};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::eval::Pure;
use crate::lineage::{Compute, Dependency, RddId};

/// How many rows of each step can be shown.
pub(super) const SAMPLE_ROWS: usize = 3;

/// An RDD that some of the traced rows pass through.
pub struct Step {
    pub rdd: RddId,
    pub rows: u64,
    pub partitions: Vec<usize>,
    /// Going forwards: how many rows came to it and led to none.
    pub lost: u64,
    /// Going forwards through a join: those that found no partner.
    pub unmatched: Option<Unmatched>,
    /// The rows that are shown. Any leads come first.
    pub first: Vec<RowId>,
    pub leads: Vec<Lead>,
}

impl Step {
    fn new(rdd: RddId, rows: &RowSet, lost: u64) -> Step {
        let first = rows.iter().take(SAMPLE_ROWS).collect();
        Step { rdd, rows: rows.len(), partitions: rows.partitions(), lost, unmatched: None, first, leads: Vec::new() }
    }

    pub(super) fn lead_with(&mut self, leads: Vec<Lead>) {
        self.first.retain(|row| leads.iter().all(|lead| lead.row != *row));
        self.first.splice(..0, leads.iter().map(|lead| lead.row));
        self.first.truncate(leads.len().max(SAMPLE_ROWS));
        self.leads = leads;
    }

    /// What `find` gives for each of the rows that are shown, in their order. It goes by their places.
    pub fn for_first<T>(&self, find: impl FnOnce(&RowSet) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let rows: RowSet = self.first.iter().copied().collect();
        let mut found: Vec<(RowId, T)> = rows.iter().zip(find(&rows)?).collect();
        found.sort_by_key(|(row, _)| self.first.iter().position(|first| first == row));
        Ok(found.into_iter().map(|(_, it)| it).collect())
    }
}

#[derive(Default)]
pub struct Backwards {
    /// From the RDD that was asked about, up to the sources.
    pub steps: Vec<Step>,
    pub sources: BTreeMap<RddId, RowSet>,
}

#[derive(Default)]
pub struct Forwards {
    pub steps: Vec<Step>,
    /// Those of the last RDD.
    pub rows: RowSet,
}

impl Forwards {
    /// Where the last of the rows vanished, if none arrived.
    pub fn dropped_at(&self) -> Option<RddId> {
        self.steps.iter().rfind(|step| step.lost > 0).filter(|_| self.rows.is_empty()).map(|step| step.rdd)
    }
}

/// What one step forwards leads to.
#[derive(Default)]
pub(super) struct Reached {
    pub rows: RowSet,
    pub lost: u64,
    pub unmatched: Option<Unmatched>,
}

impl Reached {
    pub fn all(rows: RowSet) -> Reached {
        Reached { rows, ..Reached::default() }
    }
}

impl Tracer<'_, '_> {
    /// One for each side, so `a.join(a)` has two.
    pub(super) fn parents(&self, child: RddId) -> Vec<RddId> {
        self.lineage().read_by(child).iter().map(Dependency::parent).collect()
    }

    /// The RDDs whose rows `last` is made of, and `last`.
    pub(super) fn ancestors(&self, last: RddId) -> BTreeSet<RddId> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![last]);
        while let Some(rdd) = waiting.pop() {
            if seen.insert(rdd) {
                waiting.extend(self.parents(rdd));
            }
        }
        seen
    }

    /// `first`, and those of the ancestors of `last` that come from it.
    pub(super) fn descendants(&self, first: RddId, last: RddId) -> BTreeSet<RddId> {
        let mut found = BTreeSet::from([first]);
        for rdd in self.ancestors(last).into_iter().filter(|rdd| *rdd > first) {
            if self.parents(rdd).iter().any(|parent| found.contains(parent)) {
                found.insert(rdd);
            }
        }
        found
    }

    /// The rows on each side that `rows` of `child` come from.
    pub(super) fn back(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        self.host.driver.check_interrupted()?;
        match relation(self.lineage(), child) {
            Relation::Source | Relation::SamePlace => Ok(vec![rows.clone(); self.parents(child).len()]),
            Relation::EndToEnd => self.back_end_to_end(child, rows),
            Relation::Yielded => self.back_yielded(child, rows),
            Relation::EveryPair => self.back_every_pair(child, rows),
            Relation::WholePartition => self.back_whole_partition(child, rows),
            Relation::WholeKey => self.back_whole_key(child, rows),
            Relation::Moved | Relation::Partners => self.back_by_number(child, rows),
            Relation::AsOf => Ok(vec![self.back_as_of(child, rows)?]),
            Relation::Window => Ok(vec![self.across_window(child, rows)?]),
        }
    }

    /// The rows of `child` that come from these rows of each side.
    fn forward(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        self.host.driver.check_interrupted()?;
        match relation(self.lineage(), child) {
            Relation::Source | Relation::SamePlace => {
                let mut rows = RowSet::default();
                sides.iter().for_each(|side| rows.add(RowSet::clone(side)));
                Ok(Reached::all(rows))
            }
            Relation::EndToEnd => self.forward_end_to_end(child, sides),
            Relation::Yielded => self.forward_yielded(child, sides[0]),
            Relation::EveryPair => self.forward_every_pair(child, sides),
            Relation::WholePartition => self.forward_whole_partition(child, sides),
            Relation::WholeKey => self.forward_whole_key(child, sides),
            Relation::Moved | Relation::Partners => self.forward_by_number(child, sides),
            Relation::AsOf => self.forward_as_of(child, sides[0]),
            Relation::Window => Ok(Reached::all(self.across_window(child, sides[0])?)),
        }
    }

    /// Goes back through the RDDs that `is_on_the_way` allows, as far as those that `is_an_end` picks.
    fn back_from(
        &mut self,
        last: RddId,
        is_on_the_way: impl Fn(RddId) -> bool,
        is_an_end: impl Fn(&Self, RddId) -> bool,
    ) -> Result<Backwards> {
        let mut trace = Backwards::default();
        // A child's id is above its parents', so the last entry has heard from all of its children.
        let mut pending = BTreeMap::from([(last, self.all_rows(last)?)]);
        while let Some((rdd, rows)) = pending.pop_last() {
            trace.steps.push(Step::new(rdd, &rows, 0));
            if rows.is_empty() {
                break;
            }
            if is_an_end(self, rdd) {
                trace.sources.insert(rdd, rows);
                continue;
            }
            for (parent, behind) in self.parents(rdd).into_iter().zip(self.back(rdd, &rows)?) {
                if !behind.is_empty() && is_on_the_way(parent) {
                    pending.entry(parent).or_default().add(behind);
                }
            }
        }
        Ok(trace)
    }

    pub fn why(&mut self, rdd: RddId) -> Result<Backwards> {
        // Without a key, `summarize` adds a row of zeros, so that no rows give a result too. It is no input.
        let is_zero = |rdd: &RddId| self.parents(*rdd).is_empty() && self.verb_of(*rdd).is_some();
        let zeros: Vec<RddId> = self.ancestors(rdd).into_iter().filter(is_zero).collect();
        let is_a_source = |tracer: &Self, rdd| relation(tracer.lineage(), rdd) == Relation::Source;
        let mut trace = self.back_from(rdd, |rdd| !zeros.contains(&rdd), is_a_source)?;
        self.find_leads(&mut trace.steps)?;
        Ok(trace)
    }

    /// The rows of `ancestor` that those of `rdd` come from.
    pub(super) fn rows_behind(&mut self, rdd: RddId, ancestor: RddId) -> Result<RowSet> {
        let between = self.descendants(ancestor, rdd);
        let mut trace = self.back_from(rdd, |rdd| between.contains(&rdd), |_, rdd| rdd == ancestor)?;
        Ok(trace.sources.remove(&ancestor).unwrap_or_default())
    }

    /// The rows of `first` on their way to `last`. It is an ancestor of that, or a filter of one.
    pub fn follow(&mut self, first: RddId, last: RddId) -> Result<Forwards> {
        let (ancestors, mut start) = (self.ancestors(last), first);
        while !ancestors.contains(&start) {
            if !matches!(self.lineage()[start].compute, Compute::Filter(_) | Compute::Pick(_) | Compute::Sample(..)) {
                return Err(self.unrelated(first, last));
            }
            start = self.parents(start)[0];
        }
        let rows = self.rows_behind(first, start)?;
        self.follow_rows(start, rows, last)
    }

    fn unrelated(&self, first: RddId, last: RddId) -> Diagnostic {
        let help = if self.ancestors(first).contains(&last) {
            "give the earlier RDD first; :why goes backwards"
        } else {
            "the first RDD must be an ancestor of the second, or a filter of one"
        };
        let [first, last] = [first, last].map(|rdd| self.lineage().mention(rdd));
        let error = Diagnostic::error(format!("the lineage of {last} does not hold {first}"));
        error.at(self.site.span, "here").note(NOT_TRACED).help(help)
    }

    pub fn follow_rows(&mut self, first: RddId, rows: RowSet, last: RddId) -> Result<Forwards> {
        let mut steps = vec![Step::new(first, &rows, 0)];
        let between = self.descendants(first, last);
        let last_readers: BTreeMap<RddId, RddId> =
            between.iter().flat_map(|child| self.parents(*child).into_iter().map(|parent| (parent, *child))).collect();
        let (mut held, none) = (BTreeMap::from([(first, rows)]), RowSet::default());
        for child in between.into_iter().skip(1) {
            let parents = self.parents(child);
            let sides: Vec<&RowSet> = parents.iter().map(|parent| held.get(parent).unwrap_or(&none)).collect();
            if sides.iter().all(|side| side.is_empty()) {
                continue;
            }
            let Reached { rows, lost, unmatched } = self.forward(child, &sides)?;
            let unmatched = self.unmatched_in_broadcast(child, sides[0])?.or(unmatched).filter(|it| it.rows > 0);
            steps.push(Step { unmatched, ..Step::new(child, &rows, lost) });
            held.retain(|rdd, _| last_readers.get(rdd) != Some(&child));
            held.insert(child, rows);
        }
        Ok(Forwards { steps, rows: held.remove(&last).unwrap_or_default() })
    }

    /// The first few rows of each step. One is left out if a field that the job never read cannot be read.
    pub fn samples(&mut self, steps: &[&Step]) -> Result<BTreeMap<RddId, Vec<Value>>> {
        let in_order: BTreeMap<RddId, &Step> = steps.iter().map(|step| (step.rdd, *step)).collect();
        let mut samples: BTreeMap<RddId, Vec<Value>> = BTreeMap::new();
        for (rdd, step) in &in_order {
            let parent = self.parents(*rdd).first().and_then(|parent| in_order.get(parent));
            let known = parent.filter(|parent| parent.first == step.first).and_then(|parent| samples.get(&parent.rdd));
            // A map's rows follow from its parent's with no job.
            let sample = match (&self.lineage()[*rdd].compute, known) {
                (Compute::Map(f), Some(rows)) if !f.has_effects => {
                    rows.iter().map(|row| f.call(&mut [row.clone()], &mut Pure(Some(&*self.host)))).collect()
                }
                _ => step.for_first(|rows| self.values(*rdd, rows)),
            };
            match sample {
                Ok(sample) => drop(samples.insert(*rdd, sample)),
                Err(error) if error.severity == Severity::Error => {}
                Err(error) => return Err(error),
            }
        }
        Ok(samples)
    }
}
