//! What Spark's listener has said of each job, in the JSON form that the local engine's history has.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value as Json, json};

use crate::expr::table;
use crate::session::Progress;
use crate::spark::messages::{Message, Stage};

#[derive(Default)]
pub struct Jobs {
    all: Vec<Job>,
    work: HashMap<usize, Work>,
    /// The job that wrote each shuffle.
    writers: BTreeMap<usize, usize>,
}

struct Job {
    id: usize,
    /// The operator that ran it, and its line.
    site: (&'static str, usize),
    stages: Vec<Stage>,
    /// For each stage, the job that had written its output already.
    earlier: Vec<Option<usize>>,
    times: (u64, u64),
    succeeded: bool,
}

/// What one stage's tasks did.
#[derive(Clone, Copy, Default)]
struct Work {
    attempts: usize,
    launched: usize,
    ended: usize,
    records: usize,
    bytes: usize,
    times: Option<(u64, u64)>,
}

/// Why an operator that is no action ran a job.
fn reason(operator: &str) -> Option<&'static str> {
    match operator {
        "sortBy" | "sortByKey" | "RangePartitioner" => Some("samples keys for the sort's ranges"),
        "zipWithIndex" => Some("counts rows, to know where each partition starts"),
        "parquet" => Some("reads the files' columns"),
        _ => None,
    }
}

impl Jobs {
    /// `site` gives the operator and line for a site's number.
    pub fn hear(&mut self, message: Message, site: impl Fn(Option<usize>) -> (&'static str, usize)) {
        match message {
            Message::JobStarted { id, site: number, time, stages } => {
                let earlier = stages.iter().map(|stage| self.writers.get(&stage.shuffle?).copied()).collect();
                self.all.push(Job { id, site: site(number), stages, earlier, times: (time, time), succeeded: false });
            }
            Message::StageSubmitted { id, tasks } => {
                let work = self.work.entry(id).or_default();
                (work.attempts, work.launched) = (work.attempts + 1, work.launched + tasks);
                if let Some(job) = self.all.last() {
                    let shuffle = job.stages.iter().find(|stage| stage.id == id).and_then(|stage| stage.shuffle);
                    self.writers.extend(shuffle.map(|shuffle| (shuffle, job.id)));
                }
            }
            Message::TaskEnded { stage, records, bytes, times: (start, end) } => {
                let work = self.work.entry(stage).or_default();
                (work.ended, work.records, work.bytes) = (work.ended + 1, work.records + records, work.bytes + bytes);
                work.times = Some(work.times.map_or((start, end), |(first, last)| (first.min(start), last.max(end))));
            }
            Message::JobEnded { id, time, succeeded } => {
                if let Some(job) = self.all.iter_mut().rfind(|job| job.id == id) {
                    (job.times.1, job.succeeded) = (time, succeeded);
                }
            }
            _ => {}
        }
    }

    pub fn progress(&self) -> Vec<Progress> {
        let begun = |stage: &Stage| {
            let (work, operator) = (self.work.get(&stage.id)?, &stage.rdds.last()?.operator);
            let label = table::named(operator).next().map_or("", |signature| signature.name);
            Some(Progress { stage: stage.id, label, done: work.ended.min(work.launched), tasks: work.launched })
        };
        self.all.last().iter().flat_map(|job| &job.stages).filter_map(begun).collect()
    }

    /// The last so many jobs.
    pub fn json(&self, last: usize) -> Vec<Json> {
        let describe = |job: &Job| {
            json!({
                "id": job.id, "action": job.site.0, "line": job.site.1, "reason": reason(job.site.0),
                "status": if job.succeeded { "succeeded" } else { "failed" }, "millis": job.times.1.saturating_sub(job.times.0) as f64,
                "stages": job.stages.iter().zip(&job.earlier).map(|(stage, earlier)| self.stage_json(job, stage, *earlier)).collect::<Vec<_>>(),
            })
        };
        self.all[self.all.len().saturating_sub(last)..].iter().map(describe).collect()
    }

    fn stage_json(&self, job: &Job, stage: &Stage, earlier: Option<usize>) -> Json {
        let work = self.work.get(&stage.id).copied().unwrap_or_default();
        let (last, operator) = stage.rdds.last().map_or((0, ""), |rdd| (rdd.id, &rdd.operator));
        let mut readers =
            job.stages.iter().filter(|reader| reader.parents.contains(&stage.id)).flat_map(|reader| &reader.rdds);
        let reason = match readers.rfind(|rdd| rdd.parents.contains(&last)) {
            Some(reader) => format!("{}: it shuffles RDD {last} ({operator})", reader.operator),
            None => format!("the job's result, RDD {last} ({operator})"),
        };
        let skipped = (work.attempts == 0).then(|| match earlier {
            Some(job) => format!("skipped: job {job} wrote its output"),
            None => "skipped: what reads it is cached, or is skipped too".into(),
        });
        json!({
            "id": stage.id, "kind": if stage.shuffle.is_some() { "ShuffleMapStage" } else { "ResultStage" }, "parents": stage.parents,
            "rdds": stage.rdds.iter().map(|rdd| rdd.id).collect::<Vec<_>>(), "partitions": stage.partitions, "tasks": work.ended,
            "reason": reason, "skipped": skipped, "shuffleRecords": work.records, "shuffleBytes": work.bytes, "rows": null,
            "attempts": work.attempts, "millis": work.times.map(|(start, end)| end.saturating_sub(start) as f64),
        })
    }
}
