//! `:storage` and `:tasks`, which read only what is already known.

use serde_json::json;

use crate::data::text::{byte_size, counted};
use crate::executor::{Holding, HoldingKind};
use crate::scheduler::{Outcome, StageId};
use crate::session::history::{TaskRecord, millis};
use crate::session::{CellFormat, Col, Report, Session, mention};
use crate::syntax::{Diagnostic, Result, Span};

/// A straggler takes this many times the median, as for Spark's speculation, and this long at least.
const STRAGGLER: (f64, f64) = (3.0, 20.0);

impl Session {
    pub(super) fn storage_report(&self) -> Report {
        let describe = |parts: &[Holding]| {
            let (kind, rdd, level) = match parts[0].kind {
                HoldingKind::Cache(rdd) => ("cache", rdd, self.lineage[rdd].storage.map(|(level, _)| level.name())),
                HoldingKind::Shuffle(shuffle) => ("shuffle", self.lineage.shuffle(shuffle).parent, None),
                HoldingKind::Checkpoint(rdd) => ("checkpoint", rdd, None),
            };
            let executors: std::collections::BTreeSet<_> =
                parts.iter().filter(|_| kind != "checkpoint").map(|part| part.partition % self.config.cores).collect();
            let total = |measure: fn(&Holding) -> usize| parts.iter().map(measure).sum::<usize>();
            json!({
                "kind": kind, "rdd": rdd, "of": mention(&self.lineage, rdd).replace('`', ""), "level": level,
                "partitions": parts.iter().map(|part| part.partition).collect::<Vec<_>>(), "executors": executors,
                "rows": total(|part| part.rows), "memoryBytes": total(|part| part.memory_bytes), "diskBytes": total(|part| part.disk_bytes),
            })
        };
        let rows = self.state.store.holdings().chunk_by(|a, b| a.kind == b.kind).map(describe).collect();
        let columns = [
            Col::plain("kind"),
            Col::plain("of"),
            Col::new("partitions", "parts", CellFormat::Ids),
            Col::new("executors", "executors", CellFormat::Ids),
            Col::plain("rows"),
            Col::new("memoryBytes", "memory", CellFormat::Bytes),
            Col::new("diskBytes", "disk", CellFormat::Bytes),
        ];
        let report = Report::of_rows("storage", &columns, rows, "Nothing is stored.");
        if self.state.store.is_empty() {
            report
        } else {
            report.text(format!("The memory budget is {}.", byte_size(self.space.budget)))
        }
    }

    /// With no stage named, the latest.
    pub(super) fn tasks_report(&self, stage: Option<StageId>, span: Span) -> Result<Report> {
        let history = &self.state.history;
        let id = stage.or_else(|| Some(history.jobs.back()?.stages.last()?.id)).unwrap_or(0);
        let unknown = || {
            Diagnostic::error(format!("no job has had a stage {id}"))
                .at(span, "here")
                .help(":jobs shows the stages of each job")
        };
        let (job, stage) = history.stage(id).ok_or_else(unknown)?;
        let quantiles = |measure: &dyn Fn(&TaskRecord) -> f64| {
            let mut values: Vec<f64> = stage.successes().map(measure).collect();
            values.sort_by(f64::total_cmp);
            (0..=4)
                .map_while(|quarter| {
                    values
                        .get((values.len().checked_sub(1)? * quarter).div_ceil(4).min(values.len() * quarter / 4))
                        .copied()
                })
                .collect::<Vec<_>>()
        };
        let (times, rows) = (quantiles(&|task| millis(task.elapsed)), quantiles(&|task| task.rows as f64));
        let is_straggler = |task: &TaskRecord| {
            times.get(2).is_some_and(|median| millis(task.elapsed) > (STRAGGLER.0 * median).max(STRAGGLER.1))
        };
        let describe = |task: &TaskRecord| {
            let status = match task.outcome {
                Outcome::Succeeded => "succeeded",
                Outcome::FetchFailed(_) => "fetch failed",
                Outcome::Threw | Outcome::Fatal => "failed",
            };
            json!({
                "partition": task.task.partition, "stageAttempt": task.task.stage_attempt, "attempt": task.task.attempt, "executor": task.task.partition % self.config.cores,
                "status": status, "straggler": is_straggler(task), "rows": task.rows, "shuffleRecords": task.shuffle_records, "millis": millis(task.elapsed),
                "try": format!("{}.{}", task.task.stage_attempt, task.task.attempt), "note": if is_straggler(task) { "straggler" } else { status },
            })
        };
        let tasks: Vec<_> = stage.tasks.iter().map(describe).collect();
        let names = ["min", "25%", "median", "75%", "max"];
        let summary: Vec<_> = names
            .iter()
            .zip(&times)
            .zip(&rows)
            .map(|((name, time), rows)| json!({"quantile": name, "millis": time, "rows": *rows as u64}))
            .collect();
        let stragglers: Vec<_> =
            stage.tasks.iter().filter(|task| is_straggler(task)).map(|task| task.task.partition).collect();
        let report = Report::new(
            "tasks",
            json!({"stage": id, "job": job.id, "attempts": stage.attempts, "tasks": tasks, "quantiles": summary, "stragglers": stragglers}),
        );
        if tasks.is_empty() {
            return Ok(report.text(format!(
                "Stage {id} of job {} ran no tasks; {}.",
                job.id,
                job.skip(stage, &self.lineage).unwrap_or("it was cancelled".into())
            )));
        }
        let time = Col::new("millis", "time", CellFormat::Millis);
        let columns = [
            Col::plain("partition"),
            Col::new("try", "attempt", CellFormat::Plain),
            Col::plain("executor"),
            Col::plain("rows"),
            Col::new("shuffleRecords", "shuffled", CellFormat::Plain),
            time,
            Col::new("note", "status", CellFormat::Plain),
        ];
        let heading = format!(
            "Stage {id} of job {}: {} in {}, {}.",
            job.id,
            counted(tasks.len(), "task"),
            counted(stage.attempts, "stage attempt"),
            counted(stragglers.len(), "straggler")
        );
        Ok(report
            .text(heading)
            .table(&columns, tasks)
            .table(&[Col::plain("quantile"), time, Col::plain("rows")], summary))
    }
}
