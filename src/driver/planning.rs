//! A job's plan, and the stored shuffle outputs that it needs refilled first.
//!
//! An output holds only what the job that wrote it read. If a later job needs more, the outputs are
//! computed again in a copy of the job state, where nothing is counted, printed, cached or recorded.

use std::collections::BTreeMap;

use super::Driver;
use super::host::DriverHost;
use super::job::Job;
use super::observer::{Notice, Observer};
use super::running::run_planned;
use crate::data::Need;
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::executor::output_of;
use crate::lineage::{Dependency, ShuffleId, Site};
use crate::plan::{Contents, PASSES, Plan, Request};
use crate::system::fs::canonicalize;

type Stored = BTreeMap<ShuffleId, Contents>;

/// The plan that `job` would run with. `is_narrated` if someone follows the scheduler.
pub fn plan_for(driver: &Driver, job: &Job, is_narrated: bool) -> Plan {
    plan_with(driver, job, &driver.state.store.shuffle_contents(), true, is_narrated)
}

fn plan_with(driver: &Driver, job: &Job, stored: &Stored, refills_whole: bool, is_narrated: bool) -> Plan {
    let (lineage, store) = (&driver.lineage, &driver.state.store);
    // Whether a stage is skipped depends on what is cached at the moment when it is submitted.
    let is_filled = |rdd: usize| store.cached_partitions(rdd) == lineage[rdd].partitions;
    let unfilled: Vec<usize> = lineage.marks.cached().filter(|rdd| !is_filled(*rdd)).collect();
    let fills_a_cache = !unfilled.is_empty() && lineage.ancestry([job.rdd]).iter().any(|rdd| unfilled.contains(rdd));
    let may_reorder = !is_narrated && !fills_a_cache && !store.has_planted_failures();
    let request = Request { lineage, rdd: job.rdd, need: job.need.clone(), stored, refills_whole, may_reorder };
    Plan::new(&request, if driver.optimizes { PASSES } else { &[] })
}

/// Makes the stored outputs fit for `job`, and gives its plan.
pub fn prepare(host: &mut DriverHost, job: &Job) -> Result<Plan> {
    let is_narrated = host.observer.is_narrating();
    let plan = plan_for(host.driver, job, is_narrated);
    if refill_for(host, job, &plan).is_ok() {
        return Ok(plan);
    }
    // The bad cell may be in a column that this job does not use either.
    let plan = plan_with(host.driver, job, &host.driver.state.store.shuffle_contents(), false, is_narrated);
    refill_for(host, job, &plan).map(|()| plan)
}

fn refill_for(host: &mut DriverHost, job: &Job, plan: &Plan) -> Result<()> {
    let mut lacking = host.driver.state.store.shuffle_contents();
    lacking.retain(|shuffle, contents| !plan.can_use(*shuffle, contents));
    if lacking.is_empty() {
        return Ok(());
    }
    let lineage = &host.driver.lineage;
    let ancestry = lineage.ancestry([job.rdd]);
    let read = ancestry.iter().flat_map(|rdd| &lineage[*rdd].dependencies).filter_map(Dependency::shuffle);
    let shuffles: Vec<ShuffleId> = read.map(|shuffle| shuffle.id).filter(|id| lacking.contains_key(id)).collect();
    // In rising order, so that each finds those above it refilled.
    shuffles.into_iter().try_for_each(|shuffle| refill(host, shuffle, plan.shuffle_need(shuffle), job.site))
}

/// Before files are replaced: refills the outputs that could afterwards not be refilled from them.
pub fn refill_from(host: &mut DriverHost, path: &std::path::Path, site: Site) {
    let canonical =
        |path: &std::path::Path| if crate::stores::is_url(path) { Ok(path.into()) } else { canonicalize(path) };
    let Ok(replaced) = canonical(path) else { return };
    let lineage = &host.driver.lineage;
    let is_replaced =
        |file: &crate::formats::InputFile| canonical(&file.path).is_ok_and(|file| file.starts_with(&replaced));
    let reads_path = |rdd: &usize| match &lineage[*rdd].compute {
        crate::lineage::Compute::Read(input) => input.files().into_iter().any(is_replaced),
        _ => false,
    };
    let mut lacking = host.driver.state.store.shuffle_contents();
    lacking.retain(|shuffle, contents| {
        let shuffle = lineage.shuffle(*shuffle);
        !contents.is_whole() && lineage.ancestry([shuffle.parent]).iter().any(reads_path)
    });
    for shuffle in lacking.into_keys() {
        // An error here is that of a job which nobody has asked for.
        let _ = refill(host, shuffle, &Need::All, site);
    }
}

fn refill(host: &mut DriverHost, id: ShuffleId, need: &Need, site: Site) -> Result<()> {
    let maps = host.driver.state.store.written_outputs(id);
    let shuffle = host.driver.lineage.shuffle(id);
    let of_parent = shuffle.combine.as_ref().map_or(need.clone(), |fold| Need::pair(Need::All, fold.need()));
    let job = Job { partitions: Some(maps.clone()), need: of_parent, ..Job::new(shuffle.parent, site) };
    let mut unseen = Unseen { sources: host.observer.sources(), warnings: Vec::new() };
    let outputs = DriverHost::new(host.driver, &mut unseen, site.span).look(|host| {
        let plan = prepare(host, &job)?;
        run_planned(host, &job, &plan, |rows, context| output_of(context.lineage.shuffle(id), need, rows, context))
    });
    let outputs = outputs.map_err(|error| {
        error.note(format!("shuffle {id} was being read again, for fields that the job before did not need"))
    })?;
    host.driver.state.store.replace_shuffle(id, maps.into_iter().zip(outputs));
    unseen.warnings.into_iter().try_for_each(|warning| host.warn(warning))
}

/// Shows nothing, but keeps the warnings about the columns that are new.
struct Unseen<'a> {
    sources: &'a Sources,
    warnings: Vec<Diagnostic>,
}

impl Observer for Unseen<'_> {
    fn notify(&mut self, notice: Notice) -> Result<()> {
        if let Notice::Warning(warning) = notice {
            self.warnings.push(warning);
        }
        Ok(())
    }

    fn sources(&self) -> &Sources {
        self.sources
    }
}
