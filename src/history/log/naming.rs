//! Naming each stage by what it does, as a DataFrame's call sites say little.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::data::text::shorten;
use crate::history::sql::work_of_scopes;
use crate::history::{Chore, History, JobInfo, StageRecord};

/// The calls that open a table or files.
const READERS: [&str; 10] = ["csv", "json", "xml", "parquet", "orc", "load", "table", "sql", "createTable", "text"];
const MAX_DESCRIPTION: usize = 48;

pub fn name_stages(history: &mut History) {
    // Every round of a loop has the same names.
    let mut names: IndexSet<Arc<str>> = IndexSet::new();
    let mut kept = |name: String| {
        let at = names.insert_full(name.into()).0;
        names[at].clone()
    };
    let cores: usize = history.executors.iter().map(|executor| executor.cores).sum();
    for job in history.jobs.values_mut() {
        let plan = job.info.query.and_then(|id| history.queries.get(&id)).map(|query| &query.plan);
        for stage in &mut job.stages {
            let planned = plan.and_then(|plan| plan.work_in(stage.info.id));
            stage.chore = chore(&job.info, stage, planned.is_some(), cores);
            let scopes = || stage.info.rdds.iter().map(|rdd| &*rdd.operator);
            let work = stage.chore.map(|chore| chore.name().into()).or(planned).or_else(|| work_of_scopes(scopes()));
            let site = stage.info.site.as_deref().unwrap_or("");
            let description = job.info.description.as_deref().filter(|_| stage.chore != Some(Chore::Listing));
            let name = match (&work, description) {
                (Some(work), None) if site.is_empty() => work.clone(),
                (Some(work), _) => format!("{work} ({})", shorten(description.unwrap_or(site), MAX_DESCRIPTION)),
                (None, Some(description)) if description != site => {
                    format!("{site} ({})", shorten(description, MAX_DESCRIPTION))
                }
                (None, _) => continue,
            };
            (stage.work, stage.name) = (work.map(&mut kept), Some(kept(name)));
        }
    }
}

fn chore(job: &JobInfo, stage: &StageRecord, has_plan: bool, cores: usize) -> Option<Chore> {
    if job.description.as_deref().is_some_and(|description| description.starts_with("Listing leaf files")) {
        return Some(Chore::Listing);
    }
    let (first, last) = (stage.info.rdds.first()?, stage.last_rdd()?);
    let call = job.site.as_deref()?.split(' ').next()?;
    // The calls that write have the same names, but their stages have plans.
    let opens_files = READERS.contains(&call) && !has_plan && stage.info.parents.is_empty();
    let scans_a_table = first.operator.starts_with("Scan ") && !first.operator.starts_with("Scan text");
    if !opens_files || scans_a_table || !last.operator.starts_with("map") || stage.info.shuffle.is_some() {
        return None;
    }
    Some(match &*first.operator {
        // A listing has a task for each folder, and footers are read by no more tasks than there are cores.
        "parallelize" if stage.info.partitions > cores => Chore::Listing,
        "parallelize" => Chore::Footers,
        _ => Chore::Inference,
    })
}
