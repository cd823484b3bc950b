//! `:advise`: rules that read lineage, lambdas and past runs, and rewrite the user's own lines.

mod calls;
mod lambdas;
mod reuse;
mod rewrite;
mod sizes;

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

pub(super) use calls::Calls;

use super::{Part, Report, Session, mention};
use crate::lineage::{Lineage, RddId, ShuffleId, Site};
use crate::syntax::{Diagnostic, Result, Severity, Sources, Span};
use calls::Call;
use rewrite::{Edit, rewritten};

pub(super) struct Advice {
    rule: &'static str,
    message: String,
    labels: Vec<(Span, String)>,
    saves: String,
    edits: Vec<Edit>,
}

/// What the rules look at.
struct Evidence<'a> {
    session: &'a Session,
    lineage: &'a Lineage,
    sources: &'a Sources,
    calls: &'a Calls,
    /// The RDDs that advice was asked on, and all that they come from.
    ancestry: Vec<RddId>,
}

impl Evidence<'_> {
    fn name(&self, rdd: RddId) -> String {
        mention(self.lineage, rdd)
    }

    fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// The shuffles that a call made.
    fn shuffles(&self, call: &Call) -> Vec<ShuffleId> {
        let edges = call.made.clone().flat_map(|id| &self.lineage[id].dependencies);
        edges.filter_map(|edge| Some(edge.shuffle()?.id)).collect()
    }

    /// " (N records in the last run)", if those shuffles have run.
    fn measured(&self, shuffles: &[ShuffleId]) -> String {
        let written = shuffles.iter().filter_map(|shuffle| self.session.state.history.written(*shuffle));
        let records = written.map(|written| written.records).reduce(|a, b| a + b);
        records.map_or(String::new(), |records| format!(" ({records} records in the last run)"))
    }
}

impl Session {
    fn evidence(&self, rdds: impl IntoIterator<Item = RddId>) -> Evidence<'_> {
        let (lineage, sources, calls) = (&self.lineage, &self.sources, &self.calls);
        Evidence { session: self, lineage, sources, calls, ancestry: lineage.ancestry(rdds) }
    }

    /// The advice that needs no job. One line gets one piece, however often a loop ran it.
    pub(super) fn advice_on(&self, rdds: impl IntoIterator<Item = RddId>) -> Vec<Advice> {
        let evidence = self.evidence(rdds);
        let rules = [
            Evidence::shuffled_each_round,
            Evidence::group_then_aggregate,
            Evidence::dropped_partitioner,
            Evidence::late_filter,
            Evidence::sort_for_take,
            Evidence::starving_coalesce,
            Evidence::small_join_side,
            Evidence::computed_twice,
            Evidence::unread_cache,
        ];
        let mut advised = BTreeSet::new();
        let found = rules.iter().flat_map(|rule| evidence.ancestry.iter().filter_map(|rdd| rule(&evidence, *rdd)));
        let mut found: Vec<Advice> = found.filter(|advice| advised.insert(advice.edits[0].span)).collect();
        found.sort_by_key(|advice| advice.labels[0].0);
        found
    }

    pub(super) fn advise(&mut self, rdd: RddId, site: Site) -> Result<Report> {
        let mut found = self.advice_on([rdd]);
        for skewed in self.skew_advice(rdd, site)? {
            if found.iter().all(|other| other.labels[0].0 != skewed.labels[0].0) {
                found.push(skewed);
            }
        }
        let mut report = Report::new("advise", found.iter().map(|advice| advice.json(&self.sources)).collect::<Json>());
        report.parts.extend(found.iter().map(|advice| Part::Advice(advice.diagnostic(&self.sources))));
        if found.is_empty() {
            report = report.text(format!("No advice for {}.", mention(&self.lineage, rdd)));
        }
        let has_run = self.state.history.usage.contains_key(&rdd);
        let has_shuffles = self.lineage.shuffles().any(|shuffle| shuffle.child <= rdd);
        Ok(if has_run || !has_shuffles {
            report
        } else {
            report.text("Advice on sizes and skew needs a run: :submit it first.")
        })
    }
}

impl Advice {
    pub fn diagnostic(&self, sources: &Sources) -> Diagnostic {
        let start = Diagnostic::new(Severity::Advice, &self.message);
        let labelled = self.labels.iter().fold(start, |advice, (span, label)| advice.at(*span, label));
        let line = |(line, text): (usize, String)| match text.trim() {
            "" => format!("delete line {line}"),
            text if text.len() < 50 && !text.contains('\n') => format!("line {line}: {text}"),
            text => format!("line {line}:\n{}", text.replace(" |> ", "\n  |> ")),
        };
        let lines: Vec<String> = rewritten(&self.edits, sources).into_iter().map(line).collect();
        labelled.note(&self.saves).help(lines.join("\n"))
    }

    fn json(&self, sources: &Sources) -> Json {
        let edit = |Edit { span, text }: &Edit| json!({"source": sources.get(span.source).name, "start": span.start, "end": span.end, "text": text});
        let lines = rewritten(&self.edits, sources).into_iter().map(|(line, text)| json!({"line": line, "text": text}));
        json!({
            "rule": self.rule, "line": sources.line(self.labels[0].0), "message": self.message, "saves": self.saves,
            "rewritten": lines.collect::<Json>(), "edits": self.edits.iter().map(edit).collect::<Json>(),
        })
    }
}
