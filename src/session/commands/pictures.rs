//! `:dag`, `:timeline`, `:shuffle`, `:plot` and `:report`: shown, or written to a file.

use serde_json::{Value as Json, json};

use super::{Arguments, Kind};
use crate::data::Value;
use crate::data::text::{counted, duration};
use crate::formats::write_own_file;
use crate::lineage::Site;
use crate::pictures::{Heat, Language, MARKER, Picture, TaskBar, Timeline};
use crate::scheduler::{Outcome, StageKind};
use crate::session::history::{JobRecord, StageRecord, millis};
use crate::session::{Entry, Part, Report, Session, Shown, mention};
use crate::syntax::ast::Name;
use crate::syntax::{Diagnostic, Result, Span};

/// A report draws only the last jobs of a statement that ran more.
const JOBS_DRAWN: usize = 2;

impl Session {
    pub(super) fn draw(&mut self, kind: Kind, arguments: &Arguments, site: Site) -> Result<Report> {
        let (picture, mut json) = match kind {
            Kind::Dag => {
                let (rdd, plan) = (arguments.rdds[0], self.plan(arguments.rdds[0], site));
                let picture = match arguments.has_option {
                    true => Picture::Partitions(
                        self.partition_graph(rdd).map_err(|error| error.at(site.span, "too large"))?,
                    ),
                    false => Picture::Dag(self.dag(&plan, true)),
                };
                (picture, json!({"rdd": rdd, "stages": plan.stages_json(&self.lineage, true)}))
            }
            Kind::Timeline => {
                let (wanted, jobs) = (arguments.count(0)?, &self.state.history.jobs);
                let missing =
                    || Diagnostic::error("no such job has run").at(site.span, "here").help(":jobs lists them");
                let job = jobs.iter().rfind(|job| wanted.is_none_or(|id| job.id == id)).ok_or_else(missing)?;
                let timeline = self.timeline(job);
                let task = |task: &TaskBar| {
                    let TaskBar { worker, stage, partition, start, end, has_failed, is_retry } = task;
                    json!({"worker": worker, "stage": stage, "partition": partition, "start": start, "end": end, "failed": has_failed, "retry": is_retry})
                };
                let json = json!({"job": job.id, "tasks": timeline.tasks.iter().map(task).collect::<Json>()});
                (Picture::Timeline(timeline), json)
            }
            Kind::Shuffle => self.heat(arguments.count(0)?, site.span)?,
            _ => {
                let of_rdd = || (Value::Rdd(arguments.rdds[0]), self.lineage[arguments.rdds[0]].row.clone());
                let (rows, row) = arguments.list.clone().unwrap_or_else(of_rdd);
                let (bars, json) = self.look(false, |session| session.plot(&rows, &row, site))?;
                (Picture::Bars(bars), json)
            }
        };
        let Some(file) = &arguments.file else {
            return Ok(Report { parts: vec![Part::Picture(picture)], ..Report::new(site.operator, json) });
        };
        let text = match file.text.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
            Some("svg") => Some(picture.svg()),
            Some("dot" | "gv") => picture.written_in(Language::Dot),
            Some("mmd" | "mermaid") => picture.written_in(Language::Mermaid),
            _ => None,
        };
        let formats = if kind == Kind::Dag { ".svg, .dot or .mmd" } else { ".svg" };
        let unknown = || {
            Diagnostic::error(format!(":{} writes {formats}", site.operator))
                .at(file.span, "the extension chooses the format")
        };
        write_own_file(file, MARKER, &text.ok_or_else(unknown)?)?;
        self.journal.add(Shown::Part(Part::Picture(picture)));
        json["file"] = file.text.clone().into();
        Ok(Report::new(site.operator, json).text(format!("Drew {}.", file.text)))
    }

    fn timeline(&self, job: &JobRecord) -> Timeline {
        let tasks = job.stages.iter().flat_map(|stage| &stage.tasks).map(|record| TaskBar {
            worker: record.worker,
            stage: record.task.stage,
            partition: record.task.partition,
            start: millis(record.start),
            end: millis(record.start + record.elapsed),
            has_failed: record.outcome != Outcome::Succeeded,
            is_retry: record.task.attempt + record.task.stage_attempt > 0,
        });
        let mut tasks: Vec<TaskBar> = tasks.collect();
        tasks.sort_by(|a, b| a.start.total_cmp(&b.start));
        let ran = job.stages.iter().filter(|stage| !stage.tasks.is_empty());
        Timeline {
            title: format!(
                "job {} ({}): {} in {}",
                job.id,
                job.site.operator,
                counted(tasks.len(), "task"),
                duration(millis(job.elapsed))
            ),
            stages: ran.map(|stage| (stage.id, self.lineage[stage.rdd].site.operator)).collect(),
            tasks,
        }
    }

    /// With no stage named, the latest that writes a shuffle.
    fn heat(&self, wanted: Option<usize>, span: Span) -> Result<(Picture, Json)> {
        let refuse = |message: String, help: String| Err(Diagnostic::error(message).at(span, "here").help(help));
        let is_wanted =
            |stage: &&StageRecord| wanted.map_or(matches!(stage.kind, StageKind::ShuffleMap(_)), |id| stage.id == id);
        let Some(stage) = self.state.history.jobs.iter().flat_map(|job| &job.stages).rfind(is_wanted) else {
            return refuse("no job has had such a stage".into(), ":jobs shows the stages of each job".into());
        };
        let StageKind::ShuffleMap(id) = stage.kind else {
            let help = stage
                .parents
                .last()
                .map_or("its job has no shuffle".into(), |parent| format!("it reads one: try :shuffle {parent}"));
            return refuse(format!("stage {} is a ResultStage, and writes no shuffle", stage.id), help);
        };
        let (shuffle, cells) = (self.lineage.shuffle(id), self.state.store.shuffle_matrix(id));
        let (maps, reduces) = (stage.partitions, shuffle.partitioner.partitions());
        let missing = self.state.store.missing_outputs(id, maps).len();
        if missing == maps {
            return refuse(
                format!("the output of stage {} is no longer stored", stage.id),
                "bind its RDD to a name, and run it again".into(),
            );
        }
        let records = counted(cells.iter().map(|cell| cell.2).sum(), "record");
        let lost = if missing == 0 { String::new() } else { format!("; {} lost", counted(missing, "output")) };
        let (from, to) =
            (mention(&self.lineage, shuffle.parent).replace('`', ""), self.lineage[shuffle.child].site.operator);
        let title = format!("stage {}: {records} from {from} to {to}{lost}", stage.id);
        let json = json!({"stage": stage.id, "maps": maps, "reduces": reduces, "cells": cells});
        Ok((Picture::Heat(Heat { title, maps, reduces, cells }), json))
    }

    pub(super) fn write_report(&mut self, file: &Name) -> Result<Report> {
        let mut entries: Vec<Entry> = self.journal.entries.iter().cloned().collect();
        // The last is this command, unless that stands in a loop or a branch.
        entries.pop_if(|last| last.statement == self.statement);
        let mut next_job = usize::MAX;
        for entry in entries.iter_mut().rev() {
            let jobs = self.state.history.jobs.iter().rev().filter(|job| (entry.first_job..next_job).contains(&job.id));
            for job in jobs.take(JOBS_DRAWN).collect::<Vec<_>>().into_iter().rev() {
                let pictures = [Picture::Dag(self.dag(job, false)), Picture::Timeline(self.timeline(job))];
                entry.shown.extend(pictures.map(|picture| Shown::Part(Part::Picture(picture))));
            }
            next_job = entry.first_job;
        }
        let advice = self.advice_on(self.state.history.jobs.iter().map(|job| job.rdd).chain(self.latest));
        let advice: Vec<_> = advice.iter().map(|advice| advice.diagnostic(&self.sources)).collect();
        write_own_file(file, MARKER, &self.front.page(&entries, &advice, &self.sources))?;
        let text = format!("Wrote {} to {}.", counted(entries.len(), "statement"), file.text);
        Ok(Report::new("report", json!({"file": file.text, "statements": entries.len()})).text(text))
    }
}
