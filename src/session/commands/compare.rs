//! `:compare`: two pipelines, each run from scratch, side by side.

use std::sync::Arc;

use serde_json::json;

use crate::data::text::shorten;
use crate::data::{Column, Type, key_hashes};
use crate::lineage::{RddId, Site};
use crate::session::history::{StageRecord, millis};
use crate::session::jobs::Job;
use crate::session::{CellFormat, Col, Report, Session};
use crate::syntax::{Result, Span};

/// Sums of two hashes of each row, which do not depend on the rows' order or partitions: for the rows
/// as they are, and with their Doubles rounded.
type Fingerprint = [[u64; 2]; 2];

struct Measured {
    stages: usize,
    tasks: usize,
    records: usize,
    bytes: usize,
    millis: f64,
    rows: usize,
    fingerprint: Fingerprint,
}

/// Adding in another order changes a Double's last digits, so about seven are kept.
fn rounded(column: &Column) -> Column {
    match column {
        Column::Double(values) => Column::Double(Arc::new(
            values.iter().map(|x| f64::from_bits((x.to_bits().wrapping_add(1 << 28)) >> 29 << 29)).collect(),
        )),
        Column::Struct(len, fields) => Column::Struct(*len, fields.iter().map(rounded).collect()),
        Column::List(extents, items) => Column::List(extents.clone(), Box::new(rounded(items))),
        Column::Option(present, inner) => Column::Option(present.clone(), Box::new(rounded(inner))),
        other => other.clone(),
    }
}

fn add(a: Fingerprint, b: Fingerprint) -> Fingerprint {
    [0, 1].map(|form| [0, 1].map(|seed| a[form][seed].wrapping_add(b[form][seed])))
}

impl Session {
    fn measure(&mut self, rdd: RddId, row: &Type, site: Site) -> Result<Measured> {
        let partitions = self.run_job(Job::new(rdd, site), |rows, _| {
            rows.try_fold(Fingerprint::default(), |sums, batch| {
                let batch = batch?.convert(row).expect("a joined type is no narrower");
                let sum =
                    |rows: Column| [0, 1].map(|seed| key_hashes(&rows, seed).into_iter().fold(0, u64::wrapping_add));
                Ok(add(sums, [sum(batch.clone()), sum(rounded(&batch))]))
            })
        })?;
        let job = self.state.history.jobs.back().expect("a job has just run");
        let total = |measure: &dyn Fn(&StageRecord) -> usize| job.stages.iter().map(measure).sum();
        Ok(Measured {
            stages: job.stages.len(),
            tasks: total(&|stage| stage.ended),
            records: total(&|stage| stage.total(|task| task.shuffle_records)),
            bytes: total(&|stage| stage.total(|task| task.shuffle_bytes)),
            millis: millis(job.elapsed),
            rows: job.stages.last().map_or(0, |stage| stage.total(|task| task.rows)),
            fingerprint: partitions.into_iter().fold(Fingerprint::default(), add),
        })
    }

    pub(super) fn compare(&mut self, rdds: [RddId; 2], spans: [Span; 2], site: Site) -> Result<Report> {
        let common = self.lineage[rdds[0]].row.join(&self.lineage[rdds[1]].row);
        let [a, b] = rdds.map(|rdd| {
            let row = common.clone().unwrap_or_else(|| self.lineage[rdd].row.clone());
            self.look(true, |session| session.measure(rdd, &row, site))
        });
        let runs = [a?, b?];
        let is_same = |form: usize| {
            common.is_some() && runs[0].rows == runs[1].rows && runs[0].fingerprint[form] == runs[1].fingerprint[form]
        };
        let verdict = match () {
            () if is_same(0) => "Their rows are equal, apart from order.",
            () if is_same(1) => "Their rows are equal, apart from order and the last digits of Doubles.",
            () if common.is_none() => "Their rows differ: they have different types.",
            () => "Their rows differ.",
        };
        let names = spans.map(|span| shorten(self.sources.text(span), 24));
        let [a, b] = [0, 1].map(|side| {
            let Measured { stages, tasks, records, bytes, millis, rows, .. } = runs[side];
            json!({"name": names[side], "rdd": rdds[side], "stages": stages, "tasks": tasks, "shuffleRecords": records, "shuffleBytes": bytes, "millis": millis, "rows": rows})
        });
        let columns = [
            Col::new("name", "pipeline", CellFormat::Plain),
            Col::plain("stages"),
            Col::plain("tasks"),
            Col::new("shuffleRecords", "shuffled", CellFormat::Plain),
            Col::new("shuffleBytes", "bytes", CellFormat::Bytes),
            Col::new("millis", "time", CellFormat::Millis),
            Col::plain("rows"),
        ];
        Ok(Report::new("compare", json!({"a": a, "b": b, "equal": is_same(1) || is_same(0)}))
            .table(&columns, vec![a, b])
            .text(verdict))
    }
}
