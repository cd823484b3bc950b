//! `:lineage`, `:stages`, `:submit`, `:trace`, `:step` and `:jobs`.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};

use crate::data::Value;
use crate::data::text::counted;
use crate::executor::{Buffer, Place};
use crate::lineage::{Checkpoint, RddId, Site};
use crate::scheduler::{Failure, JobId};
use crate::session::history::{JobRecord, millis};
use crate::session::jobs::Job;
use crate::session::trace::Narrator;
use crate::session::{CellFormat, Col, Output, Report, ResultRows, Session};
use crate::syntax::Result;

impl Session {
    pub(super) fn lineage_report(&self, last: RddId) -> Report {
        let describe = |id: RddId| {
            let rdd = &self.lineage[id];
            let parents: Vec<_> = rdd
                .dependencies
                .iter()
                .map(|edge| (edge.parent(), if edge.shuffle().is_some() { "wide" } else { "narrow" }))
                .collect();
            let cached = rdd
                .storage
                .map(|(level, _)| json!({"level": level.name(), "partitions": self.state.store.cached_partitions(id)}));
            json!({
                "id": id, "name": rdd.variable, "class": rdd.class.to_string(), "operator": rdd.site.operator, "line": self.sources.line(rdd.site.span),
                "type": rdd.row.clone().rdd().to_string(), "partitions": rdd.partitions, "partitioner": rdd.partitioner.as_ref().map(|by| by.to_string()),
                "dependencies": parents.iter().map(|(rdd, kind)| json!({"rdd": rdd, "kind": kind})).collect::<Vec<_>>(),
                "cached": cached, "checkpointed": rdd.checkpoint == Checkpoint::Written,
            })
        };
        let ids = self.lineage.ancestry([last]);
        let row = |id: &RddId| {
            let rdd = &self.lineage[*id];
            let parents = rdd.dependencies.iter().map(|edge| {
                format!("{}\u{a0}{}", if edge.shuffle().is_some() { "wide" } else { "narrow" }, edge.parent())
            });
            let stored = match (rdd.checkpoint, rdd.storage) {
                (Checkpoint::Written, _) => Some("checkpoint".into()),
                (_, level) => level.map(|_| format!("{}/{}", self.state.store.cached_partitions(*id), rdd.partitions)),
            };
            let placed = rdd.partitioner.as_ref().map_or(String::new(), |by| {
                format!("\u{a0}by\u{a0}{}", by.to_string().split("Partitioner").next().unwrap_or("").to_lowercase())
            });
            json!({
                "id": id, "name": rdd.variable, "operator": format!("{}:{}", rdd.site.operator, self.sources.line(rdd.site.span)), "rows": rdd.row.to_string(),
                "parts": format!("{}{placed}", rdd.partitions), "parents": parents.collect::<Vec<_>>(), "cached": stored,
            })
        };
        let columns = [
            Col::plain("id"),
            Col::plain("name"),
            Col::new("operator", "operator:line", CellFormat::Plain),
            Col::plain("rows"),
            Col::plain("parts"),
            Col::plain("parents"),
            Col::plain("cached"),
        ];
        Report::new("lineage", ids.iter().map(|id| describe(*id)).collect::<Vec<_>>())
            .table(&columns, ids.iter().map(row).collect())
    }

    /// Jobs from `first_job` on were run by the command's own argument.
    pub(super) fn stages_report(&self, rdd: RddId, site: Site, first_job: JobId) -> Report {
        let stages = self.plan(rdd, site).stages_json(&self.lineage, true);
        let columns = [
            Col::new("id", "stage", CellFormat::Plain),
            Col::plain("kind"),
            Col::new("rdds", "RDDs", CellFormat::Ids),
            Col::plain("tasks"),
            Col::new("parents", "parents", CellFormat::Ids),
            Col::plain("why"),
        ];
        let report = Report::new("stages", stages.clone()).table(&columns, for_people(stages));
        let ran = self.state.history.jobs.iter().filter(|job| job.id >= first_job);
        ran.fold(report, |report, job| {
            report.text(format!(
                "Writing this {} ran job {}, which {}.",
                job.site.operator,
                job.id,
                job.reason.unwrap_or("gives its argument")
            ))
        })
    }

    pub(super) fn submit(&mut self, rdd: RddId, site: Site) -> Result<()> {
        let (id, ty) = (self.state.scheduler.next_job(), self.lineage[rdd].row.clone());
        let (sizes, head, tail): (Vec<usize>, Box<dyn Iterator<Item = Result<Value>>>, _) = match self.front.row_limit()
        {
            Some(limit) => {
                let (sizes, head, tail) = self.ends(Job::new(rdd, site), limit)?;
                (sizes, Box::new(head.into_iter().map(Ok)), tail)
            }
            None => {
                let partitions = self
                    .run_job(Job::new(rdd, site), |rows, context| Buffer::all(context.space, Place::Scratch, rows))?;
                let sizes = partitions.iter().map(|stored| stored.rows).collect();
                let values = |batch: Result<crate::data::Column>| {
                    batch.map_or_else(|error| vec![Err(error)], |batch| batch.values().map(Ok).collect())
                };
                (
                    sizes,
                    Box::new(partitions.into_iter().flat_map(|stored| stored.batches()).flat_map(values)),
                    Vec::new(),
                )
            }
        };
        let stages = self.job(id).map_or(Vec::new(), |job| job.stages_json(&self.lineage, false));
        let report = submit_report(id, stages, &sizes);
        self.show(Output::Submitted(report, ResultRows { ty, total: sizes.iter().sum(), head, tail }))
    }

    fn job(&self, id: JobId) -> Option<&JobRecord> {
        self.state.history.jobs.iter().rfind(|job| job.id == id)
    }

    /// Each partition's size, and the first and last rows: `limit` in all, and no others held.
    fn ends(&mut self, job: Job, limit: usize) -> Result<(Vec<usize>, Vec<Value>, Vec<Value>)> {
        let partitions = self.run_job(job, |rows, _| {
            let (mut head, mut tail) = (Vec::new(), VecDeque::new());
            for batch in rows.by_ref() {
                let batch = batch?;
                head.extend(batch.values().take(limit - head.len()));
                tail.extend((batch.len().saturating_sub(limit / 2)..batch.len()).map(|row| batch.value(row)));
                tail.drain(..tail.len().saturating_sub(limit / 2));
            }
            Ok((rows.count_so_far(), head, tail))
        })?;
        let sizes: Vec<usize> = partitions.iter().map(|partition| partition.0).collect();
        let in_tail = if sizes.iter().sum::<usize>() > limit { limit / 2 } else { 0 };
        let head = partitions.iter().flat_map(|partition| &partition.1).take(limit - in_tail).cloned().collect();
        let mut tail: Vec<Value> =
            partitions.into_iter().flat_map(|partition| partition.2).rev().take(in_tail).collect();
        tail.reverse();
        Ok((sizes, head, tail))
    }

    /// With nobody there to press keys, `:step` is `:trace`.
    pub(super) fn trace(&mut self, rdd: RddId, site: Site, steps: bool) -> Result<()> {
        let steps = steps && self.front.can_step();
        let mut narrator = Narrator::new(steps);
        if steps {
            self.front.remark("any key: next · c: run to the end · q: cancel · \":\" for :lose :corrupt :kill :fail");
        }
        let ran = self.run_job(Job { narrator: Some(&mut narrator), ..Job::new(rdd, site) }, |rows, _| {
            rows.try_for_each(|batch| batch.map(drop))
        });
        if !steps {
            self.show(Output::Report(Report::new(site.operator, narrator.json()).text(narrator.text())))?;
        }
        ran.map(drop)
    }

    pub(super) fn jobs_report(&self, last: Option<usize>) -> Report {
        let describe = |job: &JobRecord| {
            let status = match job.failure {
                None => "succeeded",
                Some(Failure::Cancelled) => "cancelled",
                Some(_) => "failed",
            };
            json!({
                "id": job.id, "action": job.site.operator, "line": self.sources.line(job.site.span), "reason": job.reason,
                "status": status, "millis": millis(job.elapsed), "stages": job.stages_json(&self.lineage, false),
            })
        };
        let jobs = &self.state.history.jobs;
        jobs_report(jobs.iter().skip(jobs.len().saturating_sub(last.unwrap_or(usize::MAX))).map(describe).collect())
    }
}

/// `:submit`'s table, from stages in their JSON form, whichever engine ran them.
pub(in crate::session) fn submit_report(job: JobId, stages: Vec<Json>, sizes: &[usize]) -> Report {
    let columns = [
        Col::new("id", "stage", CellFormat::Plain),
        Col::plain("tasks"),
        Col::plain("rows"),
        Col::new("shuffleRecords", "shuffled", CellFormat::Plain),
        Col::new("shuffleBytes", "bytes", CellFormat::Bytes),
        Col::new("millis", "time", CellFormat::Millis),
        Col::plain("why"),
    ];
    Report { json: json!({"job": job, "stages": stages, "sizes": sizes}), parts: Vec::new() }
        .table(&columns, for_people(stages))
}

/// The same for `:jobs`.
pub(in crate::session) fn jobs_report(jobs: Vec<Json>) -> Report {
    let row = |job: &Json| {
        let stages = || job["stages"].as_array().into_iter().flatten();
        let ids = |ran: bool| {
            stages().filter(|stage| (stage["attempts"] != 0) == ran).map(|stage| &stage["id"]).collect::<Vec<_>>()
        };
        let note = [job["status"].as_str().filter(|status| *status != "succeeded"), job["reason"].as_str()];
        json!({
            "job": job["id"], "action": format!("{}:{}", job["action"].as_str().unwrap_or(""), job["line"]),
            "ran": ids(true), "skipped": ids(false), "tasks": stages().filter_map(|stage| stage["tasks"].as_u64()).sum::<u64>(),
            "time": job["millis"], "note": note.into_iter().flatten().collect::<Vec<_>>(),
        })
    };
    let columns = [
        Col::plain("job"),
        Col::new("action", "action:line", CellFormat::Plain),
        Col::new("ran", "stages", CellFormat::Ids),
        Col::new("skipped", "skipped", CellFormat::Ids),
        Col::plain("tasks"),
        Col::new("time", "time", CellFormat::Millis),
        Col::plain("note"),
    ];
    let rows: Vec<Json> = jobs.iter().map(row).collect();
    let report = Report::new("jobs", jobs);
    if rows.is_empty() { report.text("No job has run yet.") } else { report.table(&columns, rows) }
}

/// Stages with one `why` that holds the reasons for the boundary, any skip and any further attempts.
fn for_people(mut stages: Vec<Json>) -> Vec<Json> {
    for stage in &mut stages {
        let attempts = stage["attempts"]
            .as_u64()
            .filter(|attempts| *attempts > 1)
            .map(|attempts| counted(attempts as usize, "attempt"));
        let reasons = [stage["skipped"].as_str(), stage["reason"].as_str(), attempts.as_deref()];
        stage["why"] = reasons.into_iter().flatten().collect::<Vec<_>>().join("\n").into();
        stage["kind"] = stage["kind"].as_str().map(|kind| kind.trim_end_matches("Stage")).into();
    }
    stages
}
