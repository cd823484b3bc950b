//! `:compare` on two event logs: what changed in their settings, queries and stages.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::logs::read;
use crate::data::limits::saturated;
use crate::data::text::{duration, short_count, shorten};
use crate::diagnostic::{Diagnostic, Result};
use crate::history::changes::{Pair, paired_queries, paired_stages, plan_changes, settings_used};
use crate::history::{Application, History, Opened, Query, Run, StageRecord};
use crate::interpreter::Context;
use crate::output::{CellFormat, Col, Report};
use crate::syntax::ast::Name;

/// A time has changed if it has by this share, and by so many seconds. Less is noise.
const CHANGED_SHARE: f64 = 0.2;
const CHANGED_SECONDS: f64 = 0.5;
/// People are shown so many queries, and so many stages: those whose time changed most.
const MAX_SHOWN: usize = 10;

fn application(context: &mut Context, file: &Name) -> Result<Application> {
    let Opened::Application(application) = read(context, file)? else {
        return Err(Diagnostic::error("this is a folder of logs")
            .at(file.span, "name one of them")
            .help(":open lists them"));
    };
    for warning in &application.warnings {
        context.screen.diagnose(&Diagnostic::warning(warning).at(file.span, "in this log"));
    }
    Ok(*application)
}

pub fn compare_logs(context: &mut Context, before: &Name, after: &Name) -> Result<Report> {
    let applications = [application(context, before)?, application(context, after)?];
    let [before, after] = applications.each_ref().map(|application| &application.history);
    let pairs = paired_queries(before, after);
    let queries: Vec<Json> = pairs.iter().map(query_change).collect();
    let stages: Vec<Json> = paired_stages(before, after, &pairs).iter().map(stage_change).collect();
    let (settings, totals) = (setting_changes(before, after), applications.each_ref().map(totals));
    let json =
        json!({"before": totals[0], "after": totals[1], "settings": settings, "queries": queries, "stages": stages});
    let mut rows = totals.to_vec();
    (rows[0]["log"], rows[1]["log"]) = ("before".into(), "after".into());
    rows.iter_mut().for_each(|row| row["millis"] = row["seconds"].as_f64().map(|seconds| 1000.0 * seconds).into());
    let columns = [
        Col::plain("log"),
        Col::new("name", "application", CellFormat::Plain),
        Col::plain("cores"),
        Col::plain("jobs"),
        Col::plain("tasks"),
        Col::new("shuffleBytes", "shuffled", CellFormat::Bytes),
        Col::new("millis", "time", CellFormat::Millis),
    ];
    let report = Report::new("compare", json).table(&columns, rows);
    if settings.is_empty() && queries.iter().chain(&stages).all(|it| it["changed"] == false) {
        return Ok(report.text("No query, stage or setting has changed, beyond the usual noise in times."));
    }
    let report =
        report.table(&["setting", "before", "after"].map(Col::plain), settings.iter().map(setting_row).collect());
    Ok(with_changes(with_changes(report, "query", &queries), "stage", &stages))
}

/// The time is from the first job to the last.
fn totals(application: &Application) -> Json {
    let run = Run::of_application(application);
    json!({
        "name": application.name, "id": application.id, "sparkVersion": application.version, "seconds": run.seconds(),
        "cores": run.cores.peak(), "jobs": run.jobs.len(), "tasks": run.tasks().count(),
        "shuffleBytes": run.tasks().map(|task| task.shuffle_bytes).fold(0, u64::saturating_add),
    })
}

fn setting_changes(before: &History, after: &History) -> Vec<Json> {
    let (before, after) = (settings_used(before), settings_used(after));
    let keys: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
    let changed = keys.into_iter().filter(|key| before.get(key) != after.get(key));
    changed.map(|key| json!({"name": key, "before": before.get(key), "after": after.get(key)})).collect()
}

fn setting_row(setting: &Json) -> Json {
    let value = |side: &str| setting[side].as_str().unwrap_or("not set");
    json!({"setting": setting["name"], "before": value("before"), "after": value("after")})
}

fn query_change(pair: &Pair<Query>) -> Json {
    // Its rows are the last that its plan counts.
    let side = |query: &Query| {
        let rows = query.plan.downwards(0).find_map(|operator| operator.figures.rows);
        json!({"id": query.id, "seconds": query.elapsed.as_secs_f64(), "rows": rows, "status": query.status.name()})
    };
    let changes = pair.before.zip(pair.after).map(|(before, after)| plan_changes(before, after)).unwrap_or_default();
    let worded = |(name, change): (&&str, &i64)| match change {
        1 => format!("+{name}"),
        -1 => format!("-{name}"),
        _ => format!("{change:+} {name}"),
    };
    let name = pair.after.or(pair.before).map(|query| query.title.clone());
    change(name, pair.before.map(side), pair.after.map(side), changes.iter().map(worded).collect())
}

fn stage_change(pair: &Pair<StageRecord>) -> Json {
    let side = |stage: &StageRecord| {
        let rows = stage.successes().map(|task| task.measures.read_records).fold(0, u64::saturating_add);
        // Spark counts a cache's batches, and not its rows.
        let rows = (!stage.name().contains("read a cache")).then_some(rows);
        let seconds = stage.elapsed().unwrap_or_default().as_secs_f64();
        json!({"id": stage.info.id, "seconds": seconds, "rows": rows, "tasks": stage.tasks.len()})
    };
    let earlier_work = pair.before.zip(pair.after).filter(|(before, after)| before.work != after.work);
    let plan = earlier_work.and_then(|(before, _)| Some(format!("was {}", before.work.as_ref()?)));
    change(
        pair.after.or(pair.before).map(StageRecord::name),
        pair.before.map(side),
        pair.after.map(side),
        Vec::from_iter(plan),
    )
}

fn change(name: Option<String>, before: Option<Json>, after: Option<Json>, plan: Vec<String>) -> Json {
    let mut json = json!({"name": name, "before": before, "after": after, "plan": plan});
    let [earlier, later] = seconds(&json);
    let is_slower_or_faster = (later - earlier).abs() >= (CHANGED_SHARE * earlier.max(later)).max(CHANGED_SECONDS);
    let differs = ["rows", "tasks", "status"].iter().any(|key| json["before"][key] != json["after"][key]);
    json["changed"] = (is_slower_or_faster || differs || !plan.is_empty()).into();
    json
}

fn seconds(change: &Json) -> [f64; 2] {
    ["before", "after"].map(|side| change[side]["seconds"].as_f64().unwrap_or(0.0))
}

fn with_changes(report: Report, noun: &'static str, all: &[Json]) -> Report {
    let mut changed: Vec<&Json> = all.iter().filter(|it| it["changed"] == true).collect();
    let size = |change: &Json| (seconds(change)[1] - seconds(change)[0]).abs();
    changed.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let columns = [Col::new("id", noun, CellFormat::Plain), Col::plain("what"), Col::plain("rows"), Col::plain("time")];
    let report = report.table(&columns, changed.iter().take(MAX_SHOWN).map(|change| change_row(change)).collect());
    match changed.len().saturating_sub(MAX_SHOWN) {
        0 => report,
        more => report.text(format!("{more} more changed less in time. JSON has them all.")),
    }
}

fn change_row(change: &Json) -> Json {
    let both = |key: &str, worded: &dyn Fn(&Json) -> Option<String>| {
        let [before, after] = ["before", "after"].map(|side| worded(&change[side][key]).unwrap_or("–".into()));
        let unbroken = |text: &str| text.replace(' ', "\u{a0}");
        if before == after { unbroken(&before) } else { format!("{} →\u{a0}{}", unbroken(&before), unbroken(&after)) }
    };
    let plan = change["plan"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let mut notes = Vec::from_iter(plan.map(String::from));
    let differs = |key: &str| change["before"][key] != change["after"][key];
    if change["before"].is_null() || change["after"].is_null() {
        notes.push(if change["before"].is_null() { "new" } else { "gone" }.into());
    } else if differs("status") {
        notes.push(both("status", &|status| status.as_str().map(String::from)));
    } else if differs("tasks") {
        notes.push(both("tasks", &|tasks| Some(tasks.to_string())) + " tasks");
    }
    let what = format!("{}\n{}", shorten(change["name"].as_str().unwrap_or(""), 100), notes.join(", "));
    json!({
        "id": both("id", &|id| Some(id.as_u64()?.to_string())), "what": what.trim_end(),
        "rows": both("rows", &|rows| Some(short_count(saturated(rows.as_u64()?)))),
        "time": both("seconds", &|seconds| Some(duration(1000.0 * seconds.as_f64()?))),
    })
}
