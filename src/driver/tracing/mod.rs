//! Lineage down to the row. Nothing is recorded while jobs run: they repeat exactly, so a trace runs
//! parts of them again, one RDD at a time, and keeps only the places of the rows that it is after.

mod as_of;
mod by_key;
mod by_position;
mod groups;
mod interests;
mod leads;
mod measures;
mod origins;
mod partners;
mod paths;
mod ranking;
mod reading;
mod relation;
mod repeatable;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use origins::Origin;
pub use partners::{MOST_KEYS, Unmatched};
pub use paths::{Backwards, Forwards, Step};
pub use relation::{Relation, relation};

use super::host::DriverHost;
use crate::diagnostic::{Diagnostic, Result, SourceId};
use crate::eval::OperatorCall;
use crate::library::{self, Body, Shape};
use crate::lineage::{Lineage, RddId, Site};
use crate::system::MEMORY_SETTING;

const NOT_TRACED: &str = "what is broadcast or collected is no part of a lineage, and is not traced";

pub struct Tracer<'a, 'host> {
    host: &'a mut DriverHost<'host>,
    site: Site,
    /// How many rows the partitions have that were counted, by RDD and partition.
    sizes: HashMap<(RddId, usize), u64>,
}

/// Lets `run` trace the rows of `rdd`, in a copy of the job state and with no lineage cut by a checkpoint.
pub fn trace<T>(
    host: &mut DriverHost,
    rdd: RddId,
    site: Site,
    run: impl FnOnce(&mut Tracer) -> Result<T>,
) -> Result<T> {
    host.driver.lineage.swap_checkpoints();
    let traced = repeatable::check(host.driver, rdd)
        .and_then(|()| host.look(|host| run(&mut Tracer { host, site, sizes: HashMap::default() })));
    host.driver.lineage.swap_checkpoints();
    traced
}

/// `x.sources(rows)`.
pub(super) fn sources(host: &mut DriverHost, call: &OperatorCall) -> Result<RddId> {
    let (source, rows) = (call.rdd("self"), call.rdd("rows"));
    let picked = trace(host, rows, call.site(), |tracer| {
        if !tracer.descendants(source, rows).contains(&rows) {
            let [source, rows] = [source, rows].map(|rdd| tracer.lineage().mention(rdd));
            return call.refuse("rows", format!("the lineage of {rows} does not hold {source}")).map_err(|error| {
                error.note(NOT_TRACED).help("write input.sources(suspects), where suspects is made from input")
            });
        }
        tracer.rows_behind(rows, source)
    })?;
    Ok(host.driver.lineage.pick(call.site(), source, picked))
}

impl Tracer<'_, '_> {
    pub fn lineage(&self) -> &Lineage {
        &self.host.driver.lineage
    }

    /// The verb that `rdd` is a part of. Its call starts with that word.
    pub fn verb_of(&self, rdd: RddId) -> Option<&'static str> {
        let span = self.lineage()[rdd].site.span;
        let text = if span.source == SourceId::BUILT_IN { "" } else { self.host.observer.sources().text(span) };
        let word = text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
        let mut forms =
            library::named(word).filter(|form| form.is_method && matches!(form.parameters[0].shape, Shape::Rdd(_)));
        let is_expanded = |form: &&library::Signature| matches!(form.body, Body::Recipe(_) | Body::Written(_));
        forms.find(is_expanded).map(|form| form.name)
    }

    /// For each of the RDDs behind `last` that lies inside a verb: the one that the verb gives.
    pub fn results_of_verbs(&self, last: RddId) -> BTreeMap<RddId, RddId> {
        let (lineage, mut results) = (self.lineage(), BTreeMap::new());
        for child in self.ancestors(last).into_iter().rev().filter(|child| self.verb_of(*child).is_some()) {
            let result = results.get(&child).copied().unwrap_or(child);
            // In a loop, what the same call gave the round before has been given a name.
            let is_inner =
                |it: &RddId| lineage[*it].site.span == lineage[child].site.span && lineage.mark(*it).variable.is_none();
            results.extend(self.parents(child).into_iter().filter(is_inner).map(|inner| (inner, result)));
        }
        results
    }

    pub fn warn(&mut self, warning: Diagnostic) -> Result<()> {
        self.host.warn(warning)
    }

    /// Whether a result of so many bytes may grow further.
    pub fn check_room(&self, bytes: usize) -> Result<()> {
        self.host.driver.check_interrupted()?;
        if bytes > 2 * self.most_bytes() { Err(too_many_rows(self.site)) } else { Ok(()) }
    }

    fn unrepeatable(&self, rdd: RddId) -> Diagnostic {
        Diagnostic::error(format!("{} gave other rows when it was computed again", self.lineage().mention(rdd)))
            .at(self.lineage()[rdd].site.span, "this cannot be traced")
            .help("a trace needs jobs that repeat: look for a lambda that reads the clock, or a seed that was changed")
    }

    /// What a trace gathers may take a quarter of the memory. The rest is for its jobs.
    fn most_bytes(&self) -> usize {
        self.host.driver.config.memory / 4
    }
}

fn too_many_rows(site: Site) -> Diagnostic {
    Diagnostic::fatal("these rows are too many to trace in the memory that there is")
        .at(site.span, "here")
        .help(format!("pick fewer with a filter, or raise {MEMORY_SETTING}"))
}
