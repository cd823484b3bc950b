//! `:compare`: two pipelines, each run from scratch, side by side.

use std::sync::Arc;

use serde_json::json;

use super::compare_logs::compare_logs;
use crate::data::text::shorten;
use crate::data::{Column, Type, key_hashes};
use crate::diagnostic::Result;
use crate::driver::{DriverHost, Job, run_job};
use crate::history::{StageRecord, millis};
use crate::interpreter::{Arguments, Context};
use crate::lineage::{RddId, Site};
use crate::output::{CellFormat, Col, Report};

/// Sums of two hashes of each row, which do not depend on the rows' order or partitions: for the rows
/// as they are, and with their Doubles rounded.
type Fingerprint = [[u64; 2]; 2];
const EXACT: usize = 0;
const ROUNDED: usize = 1;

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

fn measure(host: &mut DriverHost, rdd: RddId, row: &Type, site: Site) -> Result<Measured> {
    let partitions = run_job(host, Job::new(rdd, site), |rows, _| {
        rows.try_fold(Fingerprint::default(), |sums, batch| {
            let batch = batch?.convert(row).expect("a joined type is no narrower");
            let sum = |rows: Column| [0, 1].map(|seed| key_hashes(&rows, seed).into_iter().fold(0, u64::wrapping_add));
            Ok(add(sums, [sum(batch.clone()), sum(rounded(&batch))]))
        })
    })?;
    let job = host.driver.state.history.latest().expect("a job has just run");
    let total = |measure: &dyn Fn(&StageRecord) -> usize| job.stages.iter().map(measure).sum();
    Ok(Measured {
        stages: job.stages.len(),
        tasks: total(&|stage| stage.tasks.len()),
        records: total(&|stage| stage.shuffle_records() as usize),
        bytes: total(&|stage| stage.shuffle_bytes() as usize),
        millis: millis(job.elapsed),
        rows: job.stages.last().and_then(StageRecord::rows).unwrap_or(0),
        fingerprint: partitions.into_iter().fold(Fingerprint::default(), add),
    })
}

pub fn compare(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    if let (Some(before), Some(after)) = (&arguments.earlier_file, &arguments.file) {
        return compare_logs(context, before, after);
    } else if arguments.file.is_some() {
        return Err(arguments.command.usage(":compare takes two RDDs or two logs, not one of each", arguments.span));
    }
    let rdds = [arguments.rdds[0].0, arguments.rdds[1].0];
    let [a, b] = rdds.map(|rdd| context.driver.lineage[rdd].row.clone());
    let common = a.join(&b);
    let mut run = |rdd: RddId, own: &Type| {
        context.host().look_from_scratch(|host| measure(host, rdd, common.as_ref().unwrap_or(own), arguments.site()))
    };
    let runs = [run(rdds[0], &a)?, run(rdds[1], &b)?];
    let is_same = |form: usize| {
        common.is_some() && runs[0].rows == runs[1].rows && runs[0].fingerprint[form] == runs[1].fingerprint[form]
    };
    let verdict = if is_same(EXACT) {
        "Their rows are equal, apart from order."
    } else if is_same(ROUNDED) {
        "Their rows are equal, apart from order and the last digits of Doubles."
    } else if common.is_none() {
        "Their rows differ: they have different types."
    } else {
        "Their rows differ."
    };
    let names = [0, 1].map(|side| shorten(context.screen.sources.text(arguments.rdds[side].1), 24));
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
    Ok(Report::new("compare", json!({"a": a, "b": b, "equal": is_same(EXACT) || is_same(ROUNDED)}))
        .table(&columns, vec![a, b])
        .text(verdict))
}
