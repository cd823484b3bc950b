//! `:advise`: on an RDD and the jobs that computed it, on one job, or on an open log.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::runs::{own_run, past_job, run_of_job, whole_run};
use crate::advice::{self, Finding};
use crate::diagnostic::{Diagnostic, Result};
use crate::history::{JobRecord, Run, Status};
use crate::interpreter::{Arguments, Context};
use crate::lineage::{Dependency, RddId};
use crate::output::{Part, Report};

pub fn advise(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    if !arguments.rdds.is_empty() {
        return on_rdd(context, arguments);
    }
    let run = match arguments.count(0)? {
        Some(_) => run_of_job(context, past_job(context.driver.history(), arguments)?),
        None => whole_run(context),
    };
    Ok(on_run(context, &run))
}

pub fn on_run(context: &Context, run: &Run) -> Report {
    let found = advice::findings(context, run);
    let mut report = Report::new("advise", found.iter().map(Finding::json).collect::<Json>());
    report.parts.extend(found.iter().map(|finding| Part::Advice(diagnostic(context, run, finding))));
    if !found.is_empty() {
        report
    } else if run.tasks().next().is_none() {
        report.text("No advice: there are no tasks to judge by.")
    } else {
        report.text("No advice: nothing that the rules know would save much time.")
    }
}

/// The shell's own RDDs have lines to point at.
pub fn diagnostic(context: &Context, run: &Run, finding: &Finding) -> Diagnostic {
    match finding.rdd.filter(|rdd| !run.history.is_of_a_log && context.driver.lineage.has_rdd(*rdd)) {
        Some(rdd) => finding.diagnostic().at(context.driver.lineage[rdd].site.span, "here"),
        None => finding.diagnostic(),
    }
}

fn on_rdd(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let rdd = arguments.rdd();
    let on_lines = advice::with_a_look_at_skew(context, rdd, arguments.site())?;
    let (lineage, state, sources) = (&context.driver.lineage, &context.driver.state, &context.screen.sources);
    let ancestry: BTreeSet<RddId> = lineage.ancestry([rdd]).into_iter().collect();
    let mut run = own_run(context);
    run.keep(|job: &JobRecord| {
        // A job that failed in a later step says nothing of this RDD.
        let ended_beyond = job.status == Status::Failed && job.rdd().is_some_and(|last| !ancestry.contains(&last));
        !ended_beyond && job.stages.iter().flat_map(|stage| &stage.info.rdds).any(|rdd| ancestry.contains(&rdd.id))
    });
    let mut on_time = advice::findings(context, &run);
    on_time.retain(|finding| !advice::repeats(finding, &on_lines));
    let json = on_time.iter().map(Finding::json).chain(on_lines.iter().map(|advice| advice.json(sources)));
    let mut report = Report::new("advise", json.collect::<Json>());
    report.parts.extend(on_time.iter().map(|finding| Part::Advice(diagnostic(context, &run, finding))));
    report.parts.extend(on_lines.iter().map(|advice| Part::Advice(advice.diagnostic(sources))));
    if report.parts.is_empty() {
        report = report.text(format!("No advice for {}.", lineage.mention(rdd)));
    }
    let mut shuffles = ancestry.iter().flat_map(|id| &lineage[*id].dependencies).filter_map(Dependency::shuffle);
    if state.usage.of(rdd).first_job.is_none() && shuffles.any(|shuffle| state.history.written(shuffle.id).is_none()) {
        report = report.text("Advice on sizes and skew needs a run: :submit it first.");
    }
    Ok(report)
}
