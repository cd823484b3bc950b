//! `:advise`: rules that read lineage, lambdas and past runs, and rewrite the user's own lines.
//! Those in `runs/` read only where the time went, and rewrite nothing.

mod lambdas;
mod reuse;
mod rewrite;
mod runs;
mod sizes;
mod verbs;

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::check::Scope;
use crate::diagnostic::{Diagnostic, Result, Severity, Sources, Span};
use crate::driver::{Call, Calls, Driver, Survey, survey};
use crate::history::Run;
use crate::interpreter::Context;
use crate::lineage::{Lineage, RddId, ShuffleId, Site};
use rewrite::{Edit, rewritten};
pub use runs::Finding;

pub struct Advice {
    rule: &'static str,
    message: String,
    labels: Vec<(Span, String)>,
    saves: String,
    edits: Vec<Edit>,
}

/// What the rules look at.
struct Evidence<'a> {
    driver: &'a Driver,
    scope: &'a Scope,
    lineage: &'a Lineage,
    sources: &'a Sources,
    calls: &'a Calls,
    /// The RDDs that advice was asked on, and all that they come from.
    ancestry: Vec<RddId>,
}

impl<'a> Evidence<'a> {
    fn new(context: &'a Context, rdds: impl IntoIterator<Item = RddId>) -> Evidence<'a> {
        let driver = &*context.driver;
        Evidence {
            driver,
            scope: &context.interpreter.names.scope,
            lineage: &driver.lineage,
            sources: &context.screen.sources,
            calls: &driver.calls,
            ancestry: driver.lineage.ancestry(rdds),
        }
    }

    fn name(&self, rdd: RddId) -> String {
        self.lineage.mention(rdd)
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
        let written = shuffles.iter().filter_map(|shuffle| self.driver.state.history.written(*shuffle));
        let records = written.map(|written| written.records).reduce(|a, b| a + b);
        records.map_or(String::new(), |records| format!(" ({records} records in the last run)"))
    }
}

/// Each looks at one RDD. Where two would change the same line, the earlier wins.
const RULES: [fn(&Evidence, RddId) -> Option<Advice>; 10] = [
    reuse::shuffled_each_round,
    lambdas::group_then_aggregate,
    verbs::group_for_summary,
    lambdas::dropped_partitioner,
    lambdas::late_filter,
    lambdas::sort_for_take,
    sizes::starving_coalesce,
    sizes::small_join_side,
    reuse::computed_twice,
    reuse::unread_cache,
];

/// The advice that needs no job. One line gets one piece, however often a loop ran it.
pub fn on(context: &Context, rdds: impl IntoIterator<Item = RddId>) -> Vec<Advice> {
    let evidence = Evidence::new(context, rdds);
    let mut advised = BTreeSet::new();
    let found = RULES.iter().flat_map(|rule| evidence.ancestry.iter().filter_map(|rdd| rule(&evidence, *rdd)));
    let found = found.filter(|advice| !verbs::edits_a_verb(&evidence, advice));
    let mut found: Vec<Advice> = found
        .filter(|advice| advised.insert(advice.edits.first().map_or(advice.labels[0].0, |edit| edit.span)))
        .collect();
    found.sort_by_key(|advice| advice.labels[0].0);
    found
}

/// Past runs show a heavy partition, but only a look at the rows shows whether one key fills it.
pub fn with_a_look_at_skew(context: &mut Context, last: RddId, site: Site) -> Result<Vec<Advice>> {
    let mut found = on(context, [last]);
    for (rdd, shuffle) in sizes::lopsided_shuffles(&Evidence::new(context, [last])) {
        let parent = context.driver.lineage.shuffle(shuffle).parent;
        let survey: Survey = context.host().look(|host| survey(host, parent, site))?;
        if let Some(skewed) = sizes::skewed_key(&Evidence::new(context, []), rdd, shuffle, &survey)
            && !verbs::edits_a_verb(&Evidence::new(context, []), &skewed)
            && found.iter().all(|other| other.labels[0].0 != skewed.labels[0].0)
        {
            found.push(skewed);
        }
    }
    Ok(found)
}

/// What the rules on time find. Of the shell's own jobs, the lineage tells which caches would not pay.
pub fn findings(context: &Context, run: &Run) -> Vec<Finding> {
    let is_in_vain = |finding: &Finding| {
        let rdd = finding.rdd.filter(|_| finding.rule == "computed-twice" && !run.history.is_of_a_log);
        let lineage = &context.driver.lineage;
        rdd.is_some_and(|rdd| lineage.has_rdd(rdd) && reuse::is_cheaper_to_read_again(lineage, rdd))
    };
    runs::findings(run).into_iter().filter(|finding| !is_in_vain(finding)).collect()
}

/// Whether advice on a line has said the same, and with a rewrite.
pub fn repeats(finding: &Finding, advice: &[Advice]) -> bool {
    finding.rule == "computed-twice" && advice.iter().any(|advice| advice.rule == finding.rule)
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
        labelled.note(&self.saves).maybe_help((!lines.is_empty()).then(|| lines.join("\n")))
    }

    pub fn json(&self, sources: &Sources) -> Json {
        let edit = |Edit { span, text }: &Edit| json!({"source": sources.get(span.source).name, "start": span.start, "end": span.end, "text": text});
        let lines = rewritten(&self.edits, sources).into_iter().map(|(line, text)| json!({"line": line, "text": text}));
        json!({
            "rule": self.rule, "line": sources.line(self.labels[0].0), "message": self.message, "saves": self.saves,
            "rewritten": lines.collect::<Json>(), "edits": self.edits.iter().map(edit).collect::<Json>(),
        })
    }
}
