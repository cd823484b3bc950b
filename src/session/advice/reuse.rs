//! The rules on work that is done again, or kept for nothing.

use super::rewrite::replace;
use super::{Advice, Evidence};
use crate::data::text::counted;
use crate::expr::table::{Operator, Source};
use crate::lineage::{Checkpoint, Partitioner, RddId};
use crate::session::history::Usage;

impl Evidence<'_> {
    fn usage(&self, rdd: RddId) -> Usage {
        self.session.state.history.usage.get(&rdd).copied().unwrap_or_default()
    }

    /// The uses of `rdd` that no job has computed yet, and that a job on the advised RDD would.
    fn uses_to_come(&self, rdd: RddId) -> usize {
        let results = self.calls.uses(rdd).iter().filter_map(|call| call.result);
        results
            .filter(|result| self.ancestry.binary_search(result).is_ok() && self.usage(*result).computed == 0)
            .count()
    }

    pub(super) fn computed_twice(&self, rdd: RddId) -> Option<Advice> {
        let (maker, uses, this) = (self.calls.maker(rdd)?, self.calls.uses(rdd), &self.lineage[rdd]);
        let is_free = matches!(maker.operator, Operator::Source(Source::Parallelize | Source::Range))
            || this.checkpoint == Checkpoint::Written;
        let times = self.usage(rdd).computed / this.partitions + self.uses_to_come(rdd);
        if this.storage.is_some() || is_free || uses.len() < 2 || times < 2 {
            return None;
        }
        let mut labels = vec![(maker.span, "this runs for each use".into())];
        let is_counted =
            |result: RddId| self.usage(result).computed > 0 || self.ancestry.binary_search(&result).is_ok();
        let counted_uses = uses.iter().filter(|call| call.result.is_none_or(is_counted));
        labels.extend(counted_uses.take(2).map(|call| (call.span, "it is used here".into())));
        labels.dedup();
        Some(Advice {
            rule: "computed-twice",
            message: format!("{} is computed {times} times, and is not cached", self.name(rdd)),
            labels,
            saves: format!("a cache saves computing {}", counted((times - 1) * this.partitions, "partition")),
            edits: vec![self.append(maker, &["cache()"])],
        })
    }

    pub(super) fn unread_cache(&self, rdd: RddId) -> Option<Advice> {
        let ((_, span), usage) = (self.lineage[rdd].storage?, self.usage(rdd));
        let is_checkpointed = self.lineage[rdd].checkpoint != Checkpoint::NotAsked;
        if usage.computed == 0 || usage.cache_reads > 0 || self.uses_to_come(rdd) > 0 || is_checkpointed {
            return None;
        }
        let holdings = self.session.state.store.holdings();
        let ours = holdings.iter().filter(|holding| holding.kind == crate::executor::HoldingKind::Cache(rdd));
        let bytes = ours.map(|holding| holding.memory_bytes + holding.disk_bytes).sum();
        // A statement that only caches goes altogether.
        let (mut edit, line) = (self.remove(span)?, self.sources.lines_around(span));
        let is_a_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let before = crate::syntax::Span { end: edit.span.start.max(line.start), ..line };
        if span.end == line.end && is_a_name(self.text(before).trim()) {
            edit = replace(line, "");
        }
        Some(Advice {
            rule: "unread-cache",
            message: format!("{} is cached, but no job has read it again", self.name(rdd)),
            labels: vec![(span, "stored here, and never read".into())],
            saves: format!("unless a later job uses it, this frees {}", crate::data::text::byte_size(bytes)),
            edits: vec![edit],
        })
    }

    pub(super) fn shuffled_each_round(&self, side: RddId) -> Option<Advice> {
        let shuffled = self.calls.uses(side).iter().filter_map(|call| {
            let mut shuffles = self.shuffles(call).into_iter().map(|id| self.lineage.shuffle(id));
            Some((call, shuffles.find(|shuffle| shuffle.parent == side && shuffle.combine.is_none())?))
        });
        let shuffled: Vec<_> = shuffled.collect();
        let (call, last) = shuffled.last()?;
        let is_the_same = |(other, shuffle): &&(&std::rc::Rc<super::Call>, &crate::lineage::Shuffle)| {
            other.span == call.span && shuffle.partitioner == last.partitioner && shuffle.child != last.child
        };
        shuffled.iter().find(is_the_same).filter(|_| matches!(*last.partitioner, Partitioner::Hash(_)))?;
        let (maker, place) = (self.calls.maker(side)?, format!("partitionBy({})", last.partitioner));
        let is_cached_at_once =
            self.lineage[side].storage.is_some_and(|(_, span)| maker.statement.range().contains(&span.start));
        Some(Advice {
            rule: "shuffled-each-round",
            message: format!("{} never changes, but is shuffled in every round", self.name(side)),
            labels: vec![
                (call.span, "this shuffles it each time".into()),
                (maker.span, "it could be placed once, here".into()),
            ],
            saves: format!("one shuffle takes the place of one in each round{}", self.measured(&[last.id])),
            edits: vec![self.append(maker, &[&place, "cache()"][..2 - usize::from(is_cached_at_once)])],
        })
    }
}
