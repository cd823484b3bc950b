//! `:lineage`, `:storage`, `:tasks` and `:advise`, which read what is already known.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::advice;
use crate::data::text::{byte_size, counted};
use crate::driver::Driver;
use crate::executor::{Holding, HoldingKind};
use crate::history::{StageRecord, TaskInfo, millis};
use crate::interpreter::{Arguments, Context};
use crate::lineage::{Dependency, RddId};
use crate::output::{CellFormat, Col, Part, Report};
use crate::syntax::{Diagnostic, Result, Sources};

/// A straggler takes this many times the median, as for Spark's speculation, and this long at least.
const STRAGGLER_FACTOR: f64 = 3.0;
const STRAGGLER_MILLIS: f64 = 20.0;

pub fn lineage(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let (driver, sources) = (&*context.driver, &context.screen.sources);
    let ids = driver.lineage.ancestry([arguments.rdd()]);
    let columns = [
        Col::plain("id"),
        Col::plain("name"),
        Col::new("operator", "operator:line", CellFormat::Plain),
        Col::plain("rows"),
        Col::plain("parts"),
        Col::plain("parents"),
        Col::plain("cached"),
    ];
    let report = Report::new("lineage", ids.iter().map(|id| rdd_json(driver, *id, sources)).collect::<Json>());
    Ok(report.table(&columns, ids.iter().map(|id| rdd_row(driver, *id, sources)).collect()))
}

fn kind_of(edge: &Dependency) -> &'static str {
    if edge.shuffle().is_some() { "wide" } else { "narrow" }
}

fn rdd_json(driver: &Driver, id: RddId, sources: &Sources) -> Json {
    let (rdd, mark) = (&driver.lineage[id], driver.lineage.mark(id));
    let held = driver.state.store.cached_partitions(id);
    let cached = mark.storage.map(|storage| json!({"level": storage.level.name(), "partitions": held}));
    let dependencies: Json =
        rdd.dependencies.iter().map(|edge| json!({"rdd": edge.parent(), "kind": kind_of(edge)})).collect();
    json!({
        "id": id, "name": mark.variable, "class": rdd.class.to_string(), "operator": rdd.site.operator,
        "line": sources.line(rdd.site.span), "type": rdd.row.clone().rdd().to_string(), "partitions": rdd.partitions,
        "partitioner": rdd.partitioner.as_ref().map(|by| by.to_string()), "dependencies": dependencies,
        "cached": cached, "checkpointed": rdd.is_checkpointed,
    })
}

fn rdd_row(driver: &Driver, id: RddId, sources: &Sources) -> Json {
    let (rdd, mark) = (&driver.lineage[id], driver.lineage.mark(id));
    let parents: Json =
        rdd.dependencies.iter().map(|edge| format!("{}\u{a0}{}", kind_of(edge), edge.parent())).collect();
    let stored = if rdd.is_checkpointed {
        Some("checkpoint".into())
    } else {
        mark.storage.map(|_| format!("{}/{}", driver.state.store.cached_partitions(id), rdd.partitions))
    };
    let placed = rdd.partitioner.as_ref().map_or(String::new(), |by| {
        format!("\u{a0}by\u{a0}{}", by.to_string().split("Partitioner").next().unwrap_or("").to_lowercase())
    });
    json!({
        "id": id, "name": mark.variable, "operator": format!("{}:{}", rdd.site.operator, sources.line(rdd.site.span)),
        "rows": rdd.row.to_string(), "parts": format!("{}{placed}", rdd.partitions), "parents": parents, "cached": stored,
    })
}

pub fn storage(context: &mut Context, _: &Arguments) -> Result<Report> {
    let driver = &*context.driver;
    let holdings = driver.state.store.holdings();
    let rows = holdings.chunk_by(|a, b| a.kind == b.kind).map(|parts| holding_json(driver, parts)).collect();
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
    if driver.state.store.is_empty() {
        return Ok(report);
    }
    Ok(report.text(format!("The memory budget is {}.", byte_size(driver.space.budget))))
}

/// `parts` are the partitions of one cache, shuffle or checkpoint.
fn holding_json(driver: &Driver, parts: &[Holding]) -> Json {
    let lineage = &driver.lineage;
    let mut executors: BTreeSet<_> = parts.iter().map(|part| part.partition % driver.config.cores).collect();
    let mut level = None;
    let (kind, rdd) = match parts[0].kind {
        HoldingKind::Cache(rdd) => {
            level = lineage.mark(rdd).storage.map(|storage| storage.level.name());
            ("cache", rdd)
        }
        HoldingKind::Shuffle(shuffle) => ("shuffle", lineage.shuffle(shuffle).parent),
        HoldingKind::Checkpoint(rdd) => {
            executors.clear();
            ("checkpoint", rdd)
        }
    };
    let total = |measure: fn(&Holding) -> usize| parts.iter().map(measure).sum::<usize>();
    json!({
        "kind": kind, "rdd": rdd, "of": lineage.mention(rdd).replace('`', ""), "level": level,
        "partitions": parts.iter().map(|part| part.partition).collect::<Json>(), "executors": executors,
        "rows": total(|part| part.rows), "memoryBytes": total(|part| part.memory_bytes),
        "diskBytes": total(|part| part.disk_bytes),
    })
}

/// The least, the quartiles and the greatest of the tasks that succeeded; or nothing, if none did.
fn quantiles(stage: &StageRecord, measure: impl Fn(&TaskInfo) -> f64) -> Vec<f64> {
    let mut values: Vec<f64> = stage.successes().map(measure).collect();
    values.sort_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
    (0..=4).map(|quarter| values[(last * quarter).div_ceil(4).min(values.len() * quarter / 4)]).collect()
}

/// With no stage named, the latest.
pub fn tasks(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let history = &context.driver.state.history;
    let id = arguments.count(0)?.or_else(|| Some(history.latest()?.stages.last()?.info.id)).unwrap_or(0);
    let Some((job, stage)) = history.stage(id) else {
        let error = Diagnostic::error(format!("no job has had a stage {id}")).at(arguments.span, "here");
        return Err(error.help(":jobs shows the stages of each job"));
    };
    let times = quantiles(stage, |task| millis(task.elapsed));
    let rows = quantiles(stage, |task| task.rows.unwrap_or(0) as f64);
    let is_straggler = |task: &TaskInfo| {
        times.get(2).is_some_and(|median| millis(task.elapsed) > (STRAGGLER_FACTOR * median).max(STRAGGLER_MILLIS))
    };
    let tasks: Vec<Json> = stage.tasks.iter().map(|task| task_json(task, is_straggler(task))).collect();
    let quantile = |at: usize| {
        let name = ["min", "25%", "median", "75%", "max"][at];
        json!({"quantile": name, "millis": times[at], "rows": rows[at] as u64})
    };
    let summary: Vec<Json> = (0..times.len()).map(quantile).collect();
    let stragglers: Vec<_> = stage.tasks.iter().filter(|task| is_straggler(task)).map(|task| task.partition).collect();
    let report = Report::new(
        "tasks",
        json!({
            "stage": id, "job": job.info.id, "attempts": stage.attempts, "tasks": tasks, "quantiles": summary,
            "stragglers": stragglers,
        }),
    );
    if tasks.is_empty() {
        let why = job.skip(stage).unwrap_or("it was cancelled".into());
        return Ok(report.text(format!("Stage {id} of job {} ran no tasks; {why}.", job.info.id)));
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
        job.info.id,
        counted(tasks.len(), "task"),
        counted(stage.attempts, "stage attempt"),
        counted(stragglers.len(), "straggler")
    );
    Ok(report.text(heading).table(&columns, tasks).table(&[Col::plain("quantile"), time, Col::plain("rows")], summary))
}

fn task_json(task: &TaskInfo, is_straggler: bool) -> Json {
    json!({
        "partition": task.partition, "stageAttempt": task.stage_attempt, "attempt": task.attempt,
        "executor": task.executor, "status": task.status.name(), "straggler": is_straggler, "rows": task.rows,
        "shuffleRecords": task.shuffle_records, "millis": millis(task.elapsed),
        "try": format!("{}.{}", task.stage_attempt, task.attempt),
        "note": if is_straggler { "straggler" } else { task.status.name() },
    })
}

pub fn advise(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let rdd = arguments.rdd();
    let found = advice::with_a_look_at_skew(context, rdd, arguments.site())?;
    let (Driver { lineage, state, .. }, sources) = (&*context.driver, &context.screen.sources);
    let mut report = Report::new("advise", found.iter().map(|advice| advice.json(sources)).collect::<Json>());
    report.parts.extend(found.iter().map(|advice| Part::Advice(advice.diagnostic(sources))));
    if found.is_empty() {
        report = report.text(format!("No advice for {}.", lineage.mention(rdd)));
    }
    let ancestry = lineage.ancestry([rdd]);
    let mut shuffles = ancestry.iter().flat_map(|id| &lineage[*id].dependencies).filter_map(Dependency::shuffle);
    if !state.usage.contains_key(&rdd) && shuffles.any(|shuffle| state.history.written(shuffle.id).is_none()) {
        report = report.text("Advice on sizes and skew needs a run: :submit it first.");
    }
    Ok(report)
}
