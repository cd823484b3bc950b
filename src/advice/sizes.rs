//! The rules on how rows and work are spread.

use super::rewrite::{Edit, replace};
use super::{Advice, Evidence};
use crate::data::Type;
use crate::data::text::{byte_size, counted, to_source};
use crate::diagnostic::Span;
use crate::driver::{Call, Survey};
use crate::library::{Join, Narrow, Operator, Wide};
use crate::lineage::{Compute, RddId, ShuffleId};

/// Spark SQL's `autoBroadcastJoinThreshold`.
const BROADCAST_BYTES: usize = 10 << 20;
/// Looking up each row in a larger table costs this engine more than the shuffle that it saves.
const BROADCAST_ROWS: usize = 10_000;
/// A side is small if the other has this many times its rows.
const SMALL_SIDE_RATIO: usize = 10;
/// Below this many rows, neither a shuffle's size nor its skew matters.
const LEAST_ROWS: usize = 1000;
/// A key is skewed if it has this share of the rows, and half as many again as a fair partition.
const HEAVY_SHARE: f64 = 0.3;

fn is_heavy(rows: usize, total: usize, partitions: usize) -> bool {
    total >= LEAST_ROWS && rows as f64 / total as f64 >= HEAVY_SHARE.max(1.5 / partitions as f64)
}

pub fn starving_coalesce(evidence: &Evidence, merged: RddId) -> Option<Advice> {
    let call = evidence.calls.maker(merged).filter(|call| call.operator == Operator::Narrow(Narrow::Coalesce))?;
    let (parent, tasks) = (call.rdd("self"), evidence.lineage[merged].partitions);
    let could_be = evidence.lineage[parent].partitions.min(evidence.driver.config.cores);
    if !evidence.shuffles(call).is_empty() || 2 * tasks > could_be {
        return None;
    }
    let narrow_parent = |id: &RddId| {
        evidence.lineage[*id].dependencies.first().filter(|edge| edge.shuffle().is_none()).map(|edge| edge.parent())
    };
    let mut stage = std::iter::successors(Some(parent), narrow_parent).map(|id| &evidence.lineage[id]);
    let work = stage
        .by_ref()
        .take_while(|rdd| evidence.lineage.mark(rdd.id).storage.is_none())
        .find(|rdd| !rdd.functions().is_empty())?;
    Some(Advice {
        rule: "starving-coalesce",
        message: format!("coalesce makes its whole stage run as {}", counted(tasks, "task")),
        labels: vec![
            (call.span, "this adds no stage boundary".into()),
            (work.site.span, "so this is narrowed too".into()),
        ],
        saves: format!("with a shuffle between them, the work before it uses {could_be} cores in place of {tasks}"),
        edits: vec![replace(
            call.span,
            format!("repartition({})", evidence.argument(call, call.span_of("numPartitions"))),
        )],
    })
}

pub fn small_join_side(evidence: &Evidence, joined: RddId) -> Option<Advice> {
    let (join, Compute::Join(kind, cogrouped)) = (evidence.calls.maker(joined)?, &evidence.lineage[joined].compute)
    else {
        return None;
    };
    let written = |side: usize| {
        evidence.driver.state.history.written(evidence.lineage[*cogrouped].dependencies.get(side)?.shuffle()?.id)
    };
    let (left, right) = (written(0)?, written(1)?);
    let right_is_small = right.records <= left.records;
    let (small, large) = if right_is_small { (right, left) } else { (left, right) };
    // A later step that relies on the join's partitioner would only shuffle in its place.
    let is_relied_on = evidence.calls.uses(joined).iter().any(|call| matches!(call.operator, Operator::Wide(_)));
    let is_small = small.bytes <= BROADCAST_BYTES && small.records <= BROADCAST_ROWS;
    if !is_small || large.records < LEAST_ROWS.max(SMALL_SIDE_RATIO * small.records) || is_relied_on {
        return None;
    }
    let mut saves = format!("the {} of the large side stay where they are", counted(large.records, "row"));
    let edits = match (evidence.text(join.span).starts_with("joinOn"), kind) {
        (false, _) => lookup_edits(evidence, join, *kind, right_is_small)?,
        (true, Join::Inner | Join::Left) if right_is_small => vec![broadcast_argument(evidence, join.span)?],
        // A swap changes the order of the fields, so it is left to the user.
        (true, Join::Inner | Join::Right) if !right_is_small => {
            saves += " if you swap the sides, and add broadcast = true";
            Vec::new()
        }
        _ => return None,
    };
    Some(Advice {
        rule: "small-join-side",
        message: format!(
            "one side of this join is small enough to broadcast: {}, {}",
            counted(small.records, "row"),
            byte_size(small.bytes)
        ),
        labels: vec![(join.span, "both sides are shuffled".into())],
        saves,
        edits,
    })
}

fn broadcast_argument(evidence: &Evidence, join_on: Span) -> Option<Edit> {
    let arguments = evidence.text(join_on).strip_suffix(')').filter(|text| !text.contains("broadcast"))?;
    let comma = if arguments.trim_end().ends_with(',') { "" } else { "," };
    Some(replace(Span { start: join_on.end - 1, end: join_on.end - 1, ..join_on }, format!("{comma} broadcast = true")))
}

/// A join of pairs, as a look-up in a broadcast table.
fn lookup_edits(evidence: &Evidence, join: &Call, kind: Join, right_is_small: bool) -> Option<Vec<Edit>> {
    let (other, receiver) = (evidence.argument(join, join.span_of("other")), join.span_of("self"));
    let table = (1..)
        .map(|n| if n == 1 { "byKey".into() } else { format!("byKey{n}") })
        .find(|name| !evidence.scope.contains_key(name))?;
    let matches = format!("{table}.value.getOrElse(k, List())");
    let (small_text, edit) = match kind {
        Join::Inner if right_is_small => {
            (other, replace(join.span, format!("flatMap((k, v) => {matches}.map(p => (k, (v, p._2))))")))
        }
        Join::Left if right_is_small => {
            let body =
                format!("{{ m = {matches}; if (m.isEmpty) List((k, (v, None))) else m.map(p => (k, (v, p._2))) }}");
            (other, replace(join.span, format!("flatMap((k, v) => {body})")))
        }
        Join::Inner if evidence.lineage.mark(join.rdd("self")).variable.as_deref() == Some(evidence.text(receiver)) => {
            let fix = format!("{other} |> flatMap((k, w) => {matches}.map(p => (k, (p._2, w))))");
            (evidence.text(receiver), replace(receiver.to(join.span), fix))
        }
        _ => return None,
    };
    let start = Span { end: join.statement.start, ..join.statement };
    let collect = replace(start, format!("{table} = broadcast({small_text} |> collect().groupBy(_._1))\n"));
    Some(vec![edit, collect])
}

/// Shuffles that send every row, of which one reduce partition got a large share.
pub fn lopsided_shuffles(evidence: &Evidence) -> Vec<(RddId, ShuffleId)> {
    let is_lopsided = |id: &ShuffleId| {
        let received = evidence.driver.received(*id);
        let total = received.iter().sum();
        evidence.lineage.shuffle(*id).combine.is_none()
            && received.iter().any(|rows| is_heavy(*rows, total, received.len()))
    };
    let (mut found, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
    for &rdd in &evidence.ancestry {
        let Some(call) = evidence.calls.maker(rdd) else { continue };
        let lopsided: Vec<ShuffleId> = evidence.shuffles(call).into_iter().filter(is_lopsided).collect();
        // One round of a loop stands for the others.
        if !lopsided.is_empty() && seen.insert(call.span) {
            found.extend(lopsided.into_iter().map(|shuffle| (rdd, shuffle)));
        }
    }
    found
}

/// `rdd` reads the shuffle, and `survey` is of the rows that are written to it.
pub fn skewed_key(evidence: &Evidence, rdd: RddId, shuffle: ShuffleId, survey: &Survey) -> Option<Advice> {
    let (call, shuffle) = (evidence.calls.maker(rdd)?, evidence.lineage.shuffle(shuffle));
    let total = survey.sizes.iter().sum();
    let (key, rows) = survey.keys.commonest.first()?.clone();
    if !is_heavy(rows, total, shuffle.partitioner.partitions()) {
        return None;
    }
    let (key_type, partitions) = (&shuffle.row.fields()[0], shuffle.partitioner.partitions());
    let key = to_source(&key, key_type, 200);
    // A date has no literal, but its text is as good.
    let is_hot = match key_type.contains(&|ty| *ty == Type::Date || ty.time_kind().is_some()) {
        true => format!("k.toString == {}", crate::data::text::quoted(&key)),
        false => format!("k == {key}"),
    };
    let salts = 4 * partitions;
    let spread = format!("map((k, v) => ((k, if ({is_hot}) (random() * {salts}).toInt else 0), v))");
    let copy = format!("flatMap((k, v) => (0 until (if ({is_hot}) {salts} else 1)).map(s => ((k, s), v)))");
    let is_left = shuffle.parent == call.rdd("self");
    let (calls, saves) = match (call.operator, is_left) {
        (Operator::Wide(Wide::Join(Join::Inner | Join::Left)), true)
        | (Operator::Wide(Wide::Join(Join::Inner | Join::Right)), false) => {
            let (ours, theirs) = if is_left { (spread, copy) } else { (copy, spread) };
            let other = evidence.argument(call, call.span_of("other"));
            let join = format!("{}({other} |> {theirs}, {partitions})", call.signature.name);
            let saves = format!(
                "salting spreads that key's rows over all {partitions} tasks, which pays if the steps after the join are costly"
            );
            (vec![ours, join, "map(((k, _), both) => (k, both))".into()], saves)
        }
        (Operator::Wide(Wide::PartitionBy), _) => (
            vec![format!("repartition({partitions})")],
            "if equal keys need not meet, every task gets the same share".into(),
        ),
        (Operator::Wide(Wide::GroupByKey | Wide::Cogroup | Wide::Join(_)), true) => {
            let saves = "one key's group cannot be split; this leaves it out, to be handled apart".into();
            (vec![format!("filter((k, _) => !({is_hot}))"), evidence.text(call.span).into()], saves)
        }
        _ => return None,
    };
    Some(Advice {
        rule: "skewed-key",
        message: format!(
            "the key {key} has {}% of the {total} rows of {}",
            100 * rows / total,
            evidence.name(shuffle.parent)
        ),
        labels: vec![(call.span, "one task gets them all".into())],
        saves,
        edits: vec![evidence.replace_with(call.span, &calls.iter().map(String::as_str).collect::<Vec<_>>())?],
    })
}
