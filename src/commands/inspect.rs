//! `:lineage` and `:storage`, which read what is already known.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::data::Type;
use crate::data::text::byte_size;
use crate::diagnostic::{Result, Sources};
use crate::driver::{Driver, Held};
use crate::executor::{Holding, HoldingKind};
use crate::interpreter::{Arguments, Context};
use crate::lineage::{Class, Dependency, Rdd, RddId, ShuffleId};
use crate::output::{CellFormat, Col, Report};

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

/// Spark does not say what the rows are of the RDDs that an operator makes on the way to its result.
fn row_of(rdd: &Rdd) -> Option<&Type> {
    Some(&rdd.row).filter(|row| **row != Type::Nothing || !matches!(rdd.class, Class::Reported(_)))
}

fn kind_of(edge: &Dependency) -> &'static str {
    if edge.shuffle().is_some() { "wide" } else { "narrow" }
}

fn rdd_json(driver: &Driver, id: RddId, sources: &Sources) -> Json {
    let (rdd, mark) = (&driver.lineage[id], driver.lineage.mark(id));
    let held = driver.cached_partitions(id);
    let cached = mark.storage.map(|storage| json!({"level": storage.level.name(), "partitions": held}));
    let dependencies: Json =
        rdd.dependencies.iter().map(|edge| json!({"rdd": edge.parent(), "kind": kind_of(edge)})).collect();
    json!({
        "id": id, "name": mark.variable, "class": rdd.class.to_string(), "operator": rdd.site.operator,
        "line": sources.line(rdd.site.span), "type": row_of(rdd).map(|row| row.clone().rdd().to_string()), "partitions": rdd.partitions,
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
        mark.storage.map(|_| format!("{}/{}", driver.cached_partitions(id), rdd.partitions))
    };
    let placed = rdd.partitioner.as_ref().map_or(String::new(), |by| {
        format!(
            "\u{a0}by\u{a0}{}",
            if by.is_users_own() {
                by.class().into()
            } else {
                by.class().trim_end_matches("Partitioner").to_lowercase()
            }
        )
    });
    json!({
        "id": id, "name": mark.variable, "operator": format!("{}:{}", rdd.site.operator, sources.line(rdd.site.span)),
        "rows": row_of(rdd).map(Type::to_string), "parts": format!("{}{placed}", rdd.partitions), "parents": parents, "cached": stored,
    })
}

pub fn storage(context: &mut Context, _: &Arguments) -> Result<Report> {
    context.host().refresh()?;
    let driver = &*context.driver;
    let holdings = driver.state.store.holdings();
    let local = holdings.chunk_by(|a, b| a.kind == b.kind).map(|parts| holding_json(driver, parts));
    let remote = driver.state.remote_holdings.iter().map(|(kind, held)| remote_holding_json(driver, *kind, held));
    let rows = local.chain(remote).collect();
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

/// What is stored, and of which RDD.
fn kind_json(driver: &Driver, kind: HoldingKind) -> Json {
    let lineage = &driver.lineage;
    let (name, rdd, storage) = match kind {
        HoldingKind::Cache(rdd) => ("cache", rdd, lineage.mark(rdd).storage),
        HoldingKind::Shuffle(shuffle) => ("shuffle", lineage.shuffle(shuffle).parent, None),
        HoldingKind::Checkpoint(rdd) => ("checkpoint", rdd, None),
    };
    let level = storage.map(|storage| storage.level.name());
    json!({"kind": name, "rdd": rdd, "of": lineage.mention(rdd).replace('`', ""), "level": level})
}

/// `parts` are the partitions of one cache, shuffle or checkpoint.
fn holding_json(driver: &Driver, parts: &[Holding]) -> Json {
    let on_executors = parts.iter().filter(|part| !matches!(part.kind, HoldingKind::Checkpoint(_)));
    let executors: BTreeSet<_> = on_executors.map(|part| part.partition % driver.config.cores).collect();
    let total = |measure: fn(&Holding) -> usize| parts.iter().map(measure).sum::<usize>();
    let mut json = kind_json(driver, parts[0].kind);
    json["partitions"] = parts.iter().map(|part| part.partition).collect();
    json["executors"] = executors.into_iter().collect();
    json["rows"] = total(|part| part.rows).into();
    json["memoryBytes"] = total(|part| part.memory_bytes).into();
    json["diskBytes"] = total(|part| part.disk_bytes).into();
    json
}

/// Spark counts no rows in a cache, and nothing in a checkpoint. What a whole shuffle holds is known from the job that wrote it.
fn remote_holding_json(driver: &Driver, kind: HoldingKind, held: &Held) -> Json {
    let is_whole =
        |id: ShuffleId| held.partitions.len() == driver.lineage[driver.lineage.shuffle(id).parent].partitions;
    let written = match kind {
        HoldingKind::Shuffle(id) if is_whole(id) => driver.state.history.written(id),
        _ => None,
    };
    let executor = |name: &String| name.parse::<usize>().map_or(name.as_str().into(), Json::from);
    let mut json = kind_json(driver, kind);
    json["partitions"] = held.partitions.iter().copied().collect();
    json["executors"] = held.executors.iter().map(executor).collect();
    json["rows"] = written.map(|written| written.records).into();
    let is_cache = matches!(kind, HoldingKind::Cache(_));
    json["memoryBytes"] = is_cache.then_some(held.memory_bytes).into();
    let cached_bytes = is_cache.then_some(held.disk_bytes);
    json["diskBytes"] = written.map(|written| written.bytes).or(cached_bytes).into();
    json
}
