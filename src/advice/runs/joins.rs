//! The rules on joins in a plan: one that need not shuffle, and one that gives far more rows than it gets.

use std::collections::BTreeSet;

use super::{Facts, Finding, time};
use crate::data::limits::saturated;
use crate::data::text::{large_byte_size, short_count, shorten};
use crate::history::{JoinMethod, Operator, Plan, RanStage, Role};

/// A side of this size in memory is safe to broadcast, and worth it if the other is so many times larger.
const SMALL_BYTES: u64 = 64 << 20;
const LARGE_FACTOR: u64 = 10;
/// Writing a row to a shuffle, reading it and sorting it takes about this long. Spark times only part of that.
const SHUFFLED_ROW_SECONDS: f64 = 3e-6;
/// A join explodes if it gives so many rows, and so many times those of both its sides.
const MANY_ROWS: u64 = 1_000_000;
const EXPLOSION: u64 = 10;
/// Or only so many times, if later joins and filters drop nearly all of them again.
const NEEDLESS_GROWTH: u64 = 3;

fn count(rows: u64) -> String {
    short_count(saturated(rows))
}

/// The table that an operator's rows come from, if there is only one.
fn table_under(plan: &Plan, at: usize) -> Option<&str> {
    let is_mixed = |operator: &&Operator| matches!(operator.role, Role::Join(_) | Role::Union);
    let mut own = plan.downwards(at).take_while(|operator| !is_mixed(operator));
    own.find(|operator| operator.source().is_some()).map(|scan| scan.subject.as_str())
}

fn later_in_its_stage<'a>(plan: &'a Plan, operator: &'a Operator) -> impl Iterator<Item = &'a Operator> {
    let above = std::iter::successors(Some(operator), |below| Some(&plan.operators[*below.parents.first()?]));
    above.skip(1).take_while(|later| later.fragment == operator.fragment)
}

pub fn on_joins(facts: &Facts, ran: &RanStage) -> Vec<Finding> {
    let Some(plan) = facts.plan(ran) else { return Vec::new() };
    let mut seen = BTreeSet::new();
    let mut joins = facts.operators(ran);
    joins.retain(|operator| matches!(operator.role, Role::Join(_)) && seen.insert(operator.identity));
    // The joins after one that explodes only suffer from it.
    let exploding = joins.iter().find_map(|join| exploding_join(facts, ran, plan, join));
    let needless = joins.iter().filter_map(|join| broadcast_candidate(facts, ran, plan, join));
    exploding.map_or_else(|| needless.collect(), |exploding| vec![exploding])
}

fn broadcast_candidate(facts: &Facts, ran: &RanStage, plan: &Plan, operator: &Operator) -> Option<Finding> {
    let (Role::Join(join), [left, right]) = (&operator.role, &operator.children[..]) else { return None };
    if !matches!(join.method, JoinMethod::SortMerge | JoinMethod::ShuffledHash) {
        return None;
    }
    let size = |side: usize| plan.shuffle_under(side).and_then(|it| it.figures.data_bytes.or(it.figures.stored_bytes));
    let right_is_small = size(*right)? <= size(*left)?;
    let (small, large) = if right_is_small { (*right, *left) } else { (*left, *right) };
    // The side whose rows are all kept cannot be broadcast.
    let is_allowed = match join.kind {
        "Inner" | "Cross" => true,
        "FullOuter" => false,
        kind => right_is_small != (kind == "RightOuter"),
    };
    let (small_bytes, large_bytes, shuffle) = (size(small)?, size(large)?, plan.shuffle_under(large)?);
    // A later step that relies on the join's partitions would only shuffle in its place.
    let is_relied_on = later_in_its_stage(plan, operator).any(|it| match &it.role {
        Role::Join(later) => matches!(later.method, JoinMethod::SortMerge | JoinMethod::ShuffledHash),
        role => matches!(role, Role::Window),
    });
    let is_needed_anyway = is_relied_on || shuffle.parents.len() > 1 || plan.repartition_call(shuffle).is_some();
    if !is_allowed || is_needed_anyway || small_bytes > SMALL_BYTES || large_bytes / LARGE_FACTOR < small_bytes {
        return None;
    }
    let rows = shuffle.counted_rows()?;
    let steps = plan.downwards(large).take_while(|step| step.role.only_prepares()).chain([shuffle]);
    let measured: f64 = steps.filter_map(|step| step.figures.seconds()).sum();
    let writers = shuffle.stages.iter().filter_map(|id| facts.run.history.stage(*id));
    let at_most = ran.stage.task_seconds() + writers.map(|(_, stage)| stage.task_seconds()).sum::<f64>() / 2.0;
    let cost = measured.max(rows as f64 * SHUFFLED_ROW_SECONDS).min(at_most);
    let name = table_under(plan, small).unwrap_or(if right_is_small { "its right side" } else { "its left side" });
    let setting = "spark.sql.autoBroadcastJoinThreshold";
    let or_else = match ran.job.info.settings.get(setting) {
        Some(value) if value.starts_with('-') => format!("unset {setting}, which is {value}"),
        _ => format!("raise {setting} above its size"),
    };
    Some(Finding {
        message: format!("the join on `{}` shuffles both sides, though one is small", shorten(&operator.subject, 40)),
        evidence: format!(
            "{name} has {}; the other side's {} rows, {}, were shuffled for a {}",
            large_byte_size(small_bytes),
            count(rows),
            large_byte_size(large_bytes),
            join.method.name()
        ),
        cure: format!("put broadcast(…) around {name}, or {or_else}"),
        topic: format!("{name} {}", operator.subject),
        ..Finding::on(ran, "broadcast-candidate", facts.on_the_clock(ran, cost))
    })
}

fn exploding_join(facts: &Facts, ran: &RanStage, plan: &Plan, operator: &Operator) -> Option<Finding> {
    let (Role::Join(join), [left, right]) = (&operator.role, &operator.children[..]) else { return None };
    // A sort's sample runs it once more.
    let rows = operator.figures.rows? / operator.stages.len().max(1) as u64;
    let (left, right) = (plan.rows_from(*left)?, plan.rows_from(*right)?);
    let has_keys = join.method != JoinMethod::NestedLoop;
    let dropping =
        later_in_its_stage(plan, operator).take_while(|later| !matches!(later.role, Role::Aggregate | Role::Limit));
    let is_undone = dropping.filter_map(|later| later.figures.rows).any(|kept| kept < rows / EXPLOSION);
    let factor = match (has_keys, is_undone) {
        (true, true) => NEEDLESS_GROWTH,
        (true, false) => EXPLOSION,
        // Pairing each row with a few others is as a rule meant.
        (false, _) => EXPLOSION * EXPLOSION,
    };
    let given = left.saturating_add(right);
    if rows < MANY_ROWS || rows / factor < given {
        return None;
    }
    let keys = shorten(&operator.subject, 40);
    let (which, cure) = match has_keys {
        true if is_undone => (
            format!("the join on `{keys}`"),
            "later steps drop nearly all of them: put their conditions among this join's keys, or do them first",
        ),
        true => (
            format!("the join on `{keys}`"),
            "its keys repeat on both sides: join on the whole key, or aggregate or dropDuplicates one side first",
        ),
        false => ("a join with no keys".into(), "it pairs every row with every other: give it an equality to join on"),
    };
    let saves = facts.on_the_clock(ran, ran.stage.task_seconds()) * (1.0 - given as f64 / rows as f64);
    Some(Finding {
        message: format!("{which} gives {} times the rows that it gets", rows / given.max(1)),
        evidence: format!(
            "{} and {} rows became {}, in a stage of {}",
            count(left),
            count(right),
            count(rows),
            time(ran.seconds())
        ),
        cure: cure.into(),
        topic: which,
        ..Finding::on(ran, "exploding-join", saves)
    })
}
