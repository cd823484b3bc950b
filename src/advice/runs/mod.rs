//! The rules on where a run's time went. They read only the history, so they serve logs and local jobs alike.

mod driver;
mod repeats;
mod spread;
mod waste;

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::data::text::{duration, id_runs};
use crate::diagnostic::{Diagnostic, Severity};
use crate::history::{Curve, RanStage, Run};
use crate::scheduler::{RddId, StageId};

/// A finding is worth reading if this share of the run's time is at stake, and so many seconds.
const LEAST_SHARE: f64 = 0.1;
const LEAST_SECONDS: f64 = 1.0;
/// No more of a finding's stages are listed for people.
const MAX_LISTED: usize = 8;

pub struct Finding {
    pub rule: &'static str,
    message: String,
    evidence: String,
    cure: String,
    site: String,
    /// The RDD at that site.
    pub rdd: Option<RddId>,
    stages: Vec<StageId>,
    /// The seconds that the cure would save.
    saves: f64,
    /// The seconds by which it is judged worth reading: more than it saves, if it is a danger too.
    stake: f64,
}

/// What the rules look at.
struct Facts<'a> {
    run: &'a Run<'a>,
    stages: Vec<RanStage<'a>>,
    /// How many tasks ran at each moment.
    running: Curve,
}

impl Facts<'_> {
    /// How many tasks could run at once during a stage.
    fn slots(&self, ran: &RanStage) -> f64 {
        self.run.slots.mean(&ran.span).max(1.0)
    }

    /// How much sooner a stage would have ended if no core had been idle while it ran.
    fn slack(&self, ran: &RanStage) -> f64 {
        (self.run.slots.seconds(&ran.span) - self.running.seconds(&ran.span)).max(0.0) / self.slots(ran)
    }

    /// How much of the run's time so many seconds of a stage's tasks come to. Stages that overlap divide it.
    fn on_the_clock(&self, ran: &RanStage, task_seconds: f64) -> f64 {
        (task_seconds / self.running.mean(&ran.span).max(1.0)).min(ran.seconds())
    }
}

/// Each looks at one stage.
const STAGE_RULES: [fn(&Facts, &RanStage) -> Option<Finding>; 6] =
    [spread::skewed_stage, spread::idle_cores, spread::tiny_tasks, waste::failed_tasks, waste::spill, waste::gc_time];

/// With the greatest saving first.
pub fn findings(run: &Run) -> Vec<Finding> {
    let tasks = run.history.jobs().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks);
    let running = Curve::new(tasks.map(|task| (task.start..task.end(), 1)));
    let facts = Facts { run, stages: run.stages(), running };
    let of_stages = facts.stages.iter().flat_map(|ran| STAGE_RULES.iter().filter_map(|rule| rule(&facts, ran)));
    let of_the_run = [driver::driver_time(run), driver::no_executors(run)].into_iter().flatten();
    let mut found = merged(of_stages.chain(repeats::computed_twice(&facts)).chain(of_the_run));
    let seconds = run.seconds();
    let least = (LEAST_SHARE * seconds).max(LEAST_SECONDS);
    // A fault may be spread thinly over many lines. Then its worst few stand for it.
    let mut totals: BTreeMap<&str, f64> = BTreeMap::new();
    found.iter().for_each(|finding| *totals.entry(finding.rule).or_default() += finding.stake);
    found.sort_by(|a, b| b.saves.total_cmp(&a.saves));
    let mut shown: BTreeMap<&str, usize> = BTreeMap::new();
    found.retain(|finding| {
        let before = shown.entry(finding.rule).or_default();
        let stands_for_many = totals[finding.rule] >= 2.0 * least && finding.stake >= LEAST_SECONDS && *before < 3;
        let is_shown = finding.stake >= least && *before < 10 || stands_for_many;
        *before += usize::from(is_shown);
        is_shown
    });
    found
}

/// One finding for each rule and site, however often a loop came there. The worst case gives the evidence.
fn merged(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut groups: BTreeMap<(&str, String), Vec<Finding>> = BTreeMap::new();
    findings.for_each(|finding| groups.entry((finding.rule, finding.site.clone())).or_default().push(finding));
    let merge = |mut group: Vec<Finding>| {
        let (saves, stake) = (group.iter().map(|it| it.saves).sum(), group.iter().map(|it| it.stake).sum());
        let mut stages: Vec<StageId> = group.iter().flat_map(|finding| finding.stages.clone()).collect();
        stages.sort_unstable();
        stages.dedup();
        group.sort_by(|a, b| a.stake.total_cmp(&b.stake).then(a.saves.total_cmp(&b.saves)));
        group.pop().map(|worst| Finding { saves, stake, stages, ..worst })
    };
    groups.into_values().filter_map(merge).collect()
}

fn time(seconds: f64) -> String {
    duration(1000.0 * seconds)
}

impl Finding {
    /// On one stage, with nothing said yet.
    fn on(ran: &RanStage, rule: &'static str, saves: f64) -> Finding {
        let info = &ran.stage.info;
        let site = match info.site.as_deref() {
            None => format!("{} for {}", ran.stage.operator(), ran.job.site()),
            Some("") => "a stage with no name".into(),
            Some(site) => site.into(),
        };
        Finding {
            rule,
            message: String::new(),
            evidence: String::new(),
            cure: String::new(),
            site,
            rdd: Some(info.rdd),
            stages: vec![info.id],
            saves,
            stake: saves,
        }
    }

    fn saving(&self) -> String {
        format!("would save up to {}", time(self.saves))
    }

    pub fn diagnostic(&self) -> Diagnostic {
        let listed = id_runs(self.stages.iter().copied().take(MAX_LISTED));
        let stages = match self.stages.len() {
            0 | 1 => String::new(),
            count if count <= MAX_LISTED => format!(", in stages {listed}"),
            count => format!(", in {count} stages: {listed}, …"),
        };
        Diagnostic::new(Severity::Advice, format!("{} ({})", self.message, self.rule))
            .note(format!("{}{stages}", self.site))
            .note(&self.evidence)
            .note(format!("the cure {}", self.saving()))
            .help(&self.cure)
    }

    pub fn json(&self) -> Json {
        json!({
            "rule": self.rule, "message": self.message, "saves": self.saving(),
            "seconds": (1000.0 * self.saves).round() / 1000.0, "site": self.site, "stages": self.stages,
            "evidence": self.evidence, "cure": self.cure, "rewritten": [], "edits": [],
        })
    }
}
