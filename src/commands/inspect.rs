//! `:lineage` and `:storage`, which read what is already known.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::data::text::byte_size;
use crate::diagnostic::{Result, Sources};
use crate::driver::Driver;
use crate::executor::{Holding, HoldingKind};
use crate::interpreter::{Arguments, Context};
use crate::lineage::{Dependency, Partitioner, RddId};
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
        format!(
            "\u{a0}by\u{a0}{}",
            if let Partitioner::Own(own) = &**by {
                own.class.clone()
            } else {
                by.class().trim_end_matches("Partitioner").to_lowercase()
            }
        )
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
