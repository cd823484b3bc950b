//! The rules on work that is done again, or kept for nothing.

use super::rewrite::replace;
use super::{Advice, Evidence};
use crate::data::text::counted;
use crate::driver::Call;
use crate::library::{Operator, Source};
use crate::lineage::{Compute, Lineage, Partitioner, RddId};

/// The uses of `rdd` that no job has computed yet, and that a job on the advised RDD would.
fn uses_to_come(evidence: &Evidence, rdd: RddId) -> usize {
    let results = evidence.calls.uses(rdd).iter().filter_map(|call| call.result);
    results
        .filter(|result| {
            evidence.ancestry.binary_search(result).is_ok() && evidence.driver.state.usage.of(*result).computed == 0
        })
        .count()
}

/// A job decodes only the columns that it uses, and a cache must hold them all. So a cache of a file's rows pays only
/// once steps have dropped most of their columns.
pub fn is_cheaper_to_read_again(lineage: &Lineage, rdd: RddId) -> bool {
    let narrow_parent = |id: &RddId| match &lineage[*id].dependencies[..] {
        [only] if only.shuffle().is_none() && lineage.mark(only.parent()).storage.is_none() => Some(only.parent()),
        _ => None,
    };
    let steps: Vec<_> = std::iter::successors(Some(rdd), narrow_parent).map(|id| &lineage[id]).collect();
    let source = steps[steps.len() - 1];
    let columns = source.row.fields().len();
    let is_as_read = steps.iter().all(|step| matches!(step.compute, Compute::Read(_) | Compute::Pass));
    let is_as_wide = columns > 0 && 2 * steps[0].row.fields().len() > columns;
    matches!(source.compute, Compute::Read(_)) && (is_as_read || is_as_wide)
}

pub fn computed_twice(evidence: &Evidence, rdd: RddId) -> Option<Advice> {
    let (maker, uses, this) = (evidence.calls.maker(rdd)?, evidence.calls.uses(rdd), &evidence.lineage[rdd]);
    let is_free =
        matches!(maker.operator, Operator::Source(Source::Parallelize | Source::Range)) || this.is_checkpointed;
    let times = evidence.driver.state.usage.of(rdd).computed / this.partitions.max(1) + uses_to_come(evidence, rdd);
    let mark = evidence.lineage.mark(rdd);
    if mark.storage.is_some() || mark.was_unpersisted || is_free || uses.len() < 2 || times < 2 {
        return None;
    }
    if is_cheaper_to_read_again(evidence.lineage, rdd) {
        return None;
    }
    let mut labels = vec![(maker.span, "this runs for each use".into())];
    let is_counted = |result: RddId| {
        evidence.driver.state.usage.of(result).computed > 0 || evidence.ancestry.binary_search(&result).is_ok()
    };
    let counted_uses = uses.iter().filter(|call| call.result.is_none_or(is_counted));
    labels.extend(counted_uses.take(2).map(|call| (call.span, "it is used here".into())));
    labels.dedup();
    Some(Advice {
        rule: "computed-twice",
        message: format!("{} is computed {times} times, and is not cached", evidence.name(rdd)),
        labels,
        saves: format!("a cache saves computing {}", counted((times - 1) * this.partitions, "partition")),
        edits: vec![evidence.append(maker, &["cache()"])],
    })
}

pub fn unread_cache(evidence: &Evidence, rdd: RddId) -> Option<Advice> {
    let mark = evidence.lineage.mark(rdd);
    let (span, usage) = (mark.storage?.span, evidence.driver.state.usage.of(rdd));
    let is_checkpointed = mark.wants_checkpoint;
    if usage.computed == 0 || usage.cache_reads > 0 || uses_to_come(evidence, rdd) > 0 || is_checkpointed {
        return None;
    }
    // On Spark, a call inside a branch is not known, and the mark then has the RDD's own place.
    if span == evidence.lineage[rdd].site.span {
        return None;
    }
    // In a loop or a def, the same call may have made caches that were read.
    let is_read_twin = |other: RddId| {
        evidence.lineage.mark(other).storage.is_some_and(|storage| storage.span == span)
            && evidence.driver.state.usage.of(other).cache_reads > 0
    };
    let bytes = evidence.driver.cached_bytes(rdd);
    if bytes == 0 || evidence.lineage.marks.cached().any(is_read_twin) {
        return None;
    }
    // A statement that only caches goes altogether.
    let (mut edit, line) = (evidence.remove(span)?, evidence.sources.lines_around(span));
    let is_a_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let before = crate::diagnostic::Span { end: edit.span.start.max(line.start), ..line };
    if span.end == line.end && is_a_name(evidence.text(before).trim()) {
        edit = replace(line, "");
    }
    Some(Advice {
        rule: "unread-cache",
        message: format!("{} is cached, but no job has read it again", evidence.name(rdd)),
        labels: vec![(span, "stored here, and never read".into())],
        saves: format!("unless a later job uses it, this frees {}", crate::data::text::byte_size(bytes)),
        edits: vec![edit],
    })
}

pub fn shuffled_each_round(evidence: &Evidence, side: RddId) -> Option<Advice> {
    let shuffled = evidence.calls.uses(side).iter().filter_map(|call| {
        let mut shuffles = evidence.shuffles(call).into_iter().map(|id| evidence.lineage.shuffle(id));
        Some((call, shuffles.find(|shuffle| shuffle.parent == side && shuffle.combine.is_none())?))
    });
    let shuffled: Vec<_> = shuffled.collect();
    let (call, last) = shuffled.last()?;
    let is_the_same = |(other, shuffle): &&(&std::rc::Rc<Call>, &crate::lineage::Shuffle)| {
        other.span == call.span && shuffle.partitioner == last.partitioner && shuffle.child != last.child
    };
    if !shuffled.iter().any(|other| is_the_same(&other)) || !matches!(*last.partitioner, Partitioner::Hash(_)) {
        return None;
    }
    let (maker, place) = (evidence.calls.maker(side)?, format!("partitionBy({})", last.partitioner));
    let is_cached_at_once = evidence
        .lineage
        .mark(side)
        .storage
        .is_some_and(|storage| maker.statement.range().contains(&storage.span.start));
    Some(Advice {
        rule: "shuffled-each-round",
        message: format!("{} never changes, but is shuffled in every round", evidence.name(side)),
        labels: vec![
            (call.span, "this shuffles it each time".into()),
            (maker.span, "it could be placed once, here".into()),
        ],
        saves: format!("one shuffle takes the place of one in each round{}", evidence.measured(&[last.id])),
        edits: vec![evidence.append(maker, &[&place, "cache()"][..2 - usize::from(is_cached_at_once)])],
    })
}
