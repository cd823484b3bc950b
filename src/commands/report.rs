//! `:report`: the session so far, and any open log, as one page.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::json;

use super::graphs::job_dag;
use super::narration::with_narration;
use super::query_picture::query_picture;
use super::runs::{own_run, run_of_job, whole_run};
use super::timelines::timeline_of;
use super::{advise, executors, predict, queries, tasks};
use crate::advice;
use crate::data::text::counted;
use crate::diagnostic::{Result, Span};
use crate::formats::write_own_file;
use crate::history::{Application, JobRecord, Query, Replay};
use crate::interpreter::{Arguments, Context};
use crate::output::{
    Entry, Part, Report, Shown, application_report, job_stages_report, jobs_table, markup_without_secrets,
};
use crate::pictures::{MARKER, Picture};

/// Of a statement that ran more, only the last so many jobs are drawn; and of a log, the longest.
const JOBS_DRAWN: usize = 2;
const LOG_JOBS_DRAWN: usize = 3;
const LOG_JOBS_LISTED: usize = 200;

pub fn report(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let (file, history) = (arguments.text(), &context.driver.state.history);
    let entries: Vec<Entry> = context.screen.journal.entries.iter().cloned().collect();
    let mut entries = with_narration(entries, &context.screen.sources);
    add_pictures(context, &mut entries);
    let hidden: Vec<Span> = entries.extract_if(.., |entry| entry.is_hidden).map(|entry| entry.statement).collect();
    // Of this command only the comments are shown, unless it stands in a loop or a branch.
    let this = context.interpreter.statement;
    for entry in
        entries.iter_mut().filter(|entry| lies_in(this, entry.statement) && entry.statement.start == this.start)
    {
        entry.statement.end = this.start;
    }
    let statements = entries.iter().filter(|entry| !entry.statement.range().is_empty()).count();
    if let Some(application) = &context.driver.opened {
        // Its summary comes again below.
        let opening =
            entries.iter_mut().rfind(|entry| context.screen.sources.text(entry.statement).starts_with(":open"));
        opening.into_iter().for_each(|entry| entry.shown.retain(|shown| matches!(shown, Shown::Error(_))));
        entries.push(Entry {
            statement: arguments.span,
            shown: on_application(context, application),
            ..Entry::default()
        });
    }
    // On Spark, an action such as `sum` ends in RDDs of its own, which the lineage lacks.
    let last_known = |job: &JobRecord| {
        let rdds = job.stages.iter().flat_map(|stage| &stage.info.rdds);
        rdds.map(|rdd| rdd.id).filter(|id| context.driver.lineage.has_rdd(*id)).max()
    };
    let rdds = history.jobs().filter_map(last_known).chain(context.interpreter.names.latest);
    let (sources, run) = (&context.screen.sources, own_run(context));
    let on_lines = advice::on(context, rdds);
    let on_time = advice::findings(context, &run).into_iter().filter(|finding| !advice::repeats(finding, &on_lines));
    let advice: Vec<_> = (on_time.map(|finding| advise::diagnostic(context, &run, &finding)))
        .chain(on_lines.iter().map(|advice| advice.diagnostic(sources)))
        .filter(|advice| !advice.labels.iter().any(|(span, _)| hidden.iter().any(|hidden| lies_in(*span, *hidden))))
        .collect();
    write_own_file(&file, MARKER, &markup_without_secrets(&context.screen.front.page(&entries, &advice, sources)))?;
    let log = if context.driver.opened.is_some() { " and the open log" } else { "" };
    let text = format!("Wrote {}{log} to {}.", counted(statements, "statement"), file.text);
    Ok(Report::new("report", json!({"file": file.text, "statements": statements})).text(text))
}

fn lies_in(inner: Span, outer: Span) -> bool {
    inner.source == outer.source && outer.range().contains(&inner.start)
}

fn picture(picture: Picture) -> Shown {
    Shown::Part(Part::Picture(picture))
}

/// The graph and the timeline of the jobs that each statement ran, unless the page has them already.
fn add_pictures(context: &Context, entries: &mut [Entry]) {
    let (mut boxes, mut timelines): (HashSet<String>, HashSet<String>) = Default::default();
    for shown in entries.iter().filter(|entry| !entry.is_hidden).flat_map(|entry| &entry.shown) {
        match shown {
            Shown::Part(Part::Picture(Picture::Dag(dag))) => boxes.extend(dag.likenesses()),
            Shown::Part(Part::Picture(timeline @ (Picture::Timeline(_) | Picture::Load(_)))) => {
                _ = timelines.insert(timeline.svg())
            }
            _ => {}
        }
    }
    let mut entries: Vec<&mut Entry> = entries.iter_mut().filter(|entry| !entry.statement.range().is_empty()).collect();
    let ends: Vec<usize> = entries.iter().skip(1).map(|next| next.first_job).chain([usize::MAX]).collect();
    for (entry, end) in entries.iter_mut().zip(ends).filter(|(entry, _)| !entry.is_hidden) {
        let is_its = |job: &&JobRecord| (entry.first_job..end).contains(&job.info.id);
        let jobs: Vec<_> = context.driver.state.history.jobs().filter(is_its).collect();
        for job in &jobs[jobs.len().saturating_sub(JOBS_DRAWN)..] {
            let (dag, known) = (job_dag(job), boxes.len());
            boxes.extend(dag.likenesses());
            entry.shown.extend((boxes.len() > known).then(|| picture(Picture::Dag(dag))));
            let mut run = own_run(context);
            run.keep(|other| other.info.id == job.info.id);
            let timeline = timeline_of(&run);
            entry.shown.extend((!timelines.contains(&timeline.svg())).then(|| picture(timeline)));
        }
    }
}

fn on_application(context: &Context, application: &Application) -> Vec<Shown> {
    let (run, history) = (whole_run(context), &application.history);
    let section = |title: String, report: Report| {
        [Shown::Heading(title)].into_iter().chain(report.parts.into_iter().map(Shown::Part))
    };
    let mut shown: Vec<Shown> = section(application.name.clone(), application_report(application, &run)).collect();
    shown.extend(application.warnings.iter().map(|warning| Shown::Part(Part::Text(format!("Warning: {warning}")))));
    if run.tasks().next().is_some() {
        shown.push(picture(timeline_of(&run)));
        shown.extend(section("Advice".into(), advise::on_run(context, &run)));
        shown.extend(section(
            "On other numbers of cores".into(),
            predict::prediction(&run, &Replay::new(&run), Vec::new()),
        ));
    }
    if !history.queries.is_empty() {
        let mut longest: Vec<&Query> = history.queries.values().collect();
        longest.sort_by_key(|query| Reverse(query.elapsed));
        let mut listed = longest[..longest.len().min(LOG_JOBS_LISTED)].to_vec();
        listed.sort_by_key(|query| query.id);
        let title = if listed.len() < longest.len() {
            format!("The {} longest queries", listed.len())
        } else {
            "Queries".into()
        };
        shown.extend(section(title, queries::queries_report(&listed)));
        for query in longest.into_iter().filter(|query| !query.jobs.is_empty()).take(LOG_JOBS_DRAWN) {
            shown.extend([Shown::Heading(format!("Query {}", query.id)), picture(query_picture(history, query))]);
        }
    }
    if !history.executors.is_empty() {
        shown.extend(section("Executors".into(), executors::executors_report(application)));
    }
    let mut longest = run.jobs.clone();
    longest.sort_by_key(|job| Reverse(job.elapsed));
    let mut listed: Vec<&JobRecord> = longest.iter().copied().take(LOG_JOBS_LISTED).collect();
    listed.sort_by_key(|job| job.info.id);
    let title = if listed.len() < longest.len() { format!("The {} longest jobs", listed.len()) } else { "Jobs".into() };
    shown.extend([Shown::Heading(title), Shown::Part(Part::Table(jobs_table(&listed)))]);
    for job in longest.into_iter().take(LOG_JOBS_DRAWN) {
        shown.extend(section(format!("Job {}", job.info.id), job_stages_report(job)));
        shown.extend([Picture::Dag(job_dag(job)), timeline_of(&run_of_job(context, job))].map(picture));
        if let Some(stage) =
            job.stages.iter().filter(|stage| !stage.tasks.is_empty()).max_by_key(|stage| stage.elapsed())
        {
            shown.extend(tasks::tasks_report(history, job, stage).parts.into_iter().map(Shown::Part));
        }
    }
    shown
}
