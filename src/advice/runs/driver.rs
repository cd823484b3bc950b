//! The rules on time in which nothing ran: no job, or no executor for one.

use super::{Finding, time};
use crate::history::{JobRecord, QueryId, Run};

/// Every program does something between its jobs. This share of the run is more than that, as are so many seconds.
const MUCH: f64 = 0.25;
const MANY_SECONDS: f64 = 2.0;
/// A cluster may take this long to start or stop an application, whatever its program does.
const USUAL_END_SECONDS: f64 = 30.0;
/// Spark takes seconds to plan a query of so many, partly before it says that the query has begun.
const MANY_OPERATORS: usize = 100;

struct Gap {
    seconds: f64,
    /// "before job 3".
    when: String,
    site: String,
    /// The query that Spark was working on.
    query: Option<QueryId>,
}

pub fn driver_time(run: &Run) -> Option<Finding> {
    if run.history.is_interactive {
        return None;
    }
    let (first, last) = (run.jobs.first()?, run.jobs.iter().max_by_key(|job| job.end())?);
    let is_the_drivers = |job: &JobRecord| !run.resumed.contains(&job.info.id) && !job.info.is_of_a_stream;
    let between = run.gaps().into_iter().filter(|(job, _)| is_the_drivers(job));
    let mut gaps: Vec<Gap> = between
        .map(|(job, gap)| Gap {
            seconds: gap.as_secs_f64(),
            when: format!("before job {}", job.info.id),
            site: job.site(),
            query: run
                .history
                .query_of(job)
                .filter(|query| query.start + gap / 2 < job.info.time || query.plan.operators.len() >= MANY_OPERATORS)
                .map(|query| query.id),
        })
        .collect();
    let mut whole = run.seconds();
    if let Some(lifetime) = run.lifetime.as_ref().filter(|_| !last.info.is_of_a_stream) {
        let ends = [
            (first.info.time.saturating_sub(lifetime.start), "before the first job", first),
            (lifetime.end.saturating_sub(last.end()), "after the last job", last),
        ];
        for (gap, when, job) in ends.into_iter().filter(|end| end.0.as_secs_f64() > USUAL_END_SECONDS) {
            whole += gap.as_secs_f64();
            gaps.push(Gap { seconds: gap.as_secs_f64(), when: when.into(), site: job.site(), query: None });
        }
    }
    let total: f64 = gaps.iter().map(|gap| gap.seconds).sum();
    let longest = gaps.into_iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds))?;
    (total >= (MUCH * whole).max(MANY_SECONDS)).then(|| Finding {
        message: "the cores wait for the driver".into(),
        evidence: format!(
            "no job ran for {} of {}; the longest wait was {}, {}",
            time(total),
            time(whole),
            time(longest.seconds),
            longest.when
        ),
        cure: match longest.query {
            Some(query) => format!(
                "Spark was planning query {query}, or listing or committing its files: cut a long plan with a \
                 checkpoint, or use fewer files"
            ),
            None => "move what the driver does there into tasks: a loop over collected rows, a listing of files, a \
                     call to a service. If it only waits, let dynamic allocation give the cores back"
                .into(),
        },
        ..Finding::at(longest.site, "driver-time", total)
    })
}

pub fn no_executors(run: &Run) -> Option<Finding> {
    let first = run.history.jobs().next()?.info.id;
    let mut waits = run.waits_for_executors();
    waits.retain(|wait| wait.job.info.id != first || wait.seconds > USUAL_END_SECONDS);
    let total: f64 = waits.iter().map(|wait| wait.seconds).sum();
    let longest = waits.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds))?;
    Some(Finding {
        message: "jobs wait for executors".into(),
        evidence: format!(
            "there was none for {} of {}; the longest wait was {}, in job {}",
            time(total),
            time(run.seconds()),
            time(longest.seconds),
            longest.job.info.id
        ),
        cure: "keep some, with spark.dynamicAllocation.minExecutors or a longer executorIdleTimeout; or find why \
               the cluster was slow to give them"
            .into(),
        ..Finding::at(longest.job.site(), "no-executors", total)
    })
}
