//! The rules on where a run's time went. They read only the history, so they serve logs and local jobs alike.

mod driver;
mod failures;
mod inputs;
mod joins;
mod reads;
mod repeats;
mod spread;
mod waste;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::data::text::{duration, id_runs};
use crate::diagnostic::{Diagnostic, Severity};
use crate::history::{Curve, Operator, Plan, RanStage, Run, Status};
use crate::scheduler::{RddId, StageId};
use reads::Read;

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
    /// Findings of one rule on the same topic are one: on a call site, a table or a join.
    topic: String,
    /// The RDD at that site.
    pub rdd: Option<RddId>,
    stages: Vec<StageId>,
    /// The seconds that the cure would save.
    saves: f64,
    /// The seconds by which it is judged worth reading: more than it saves, if it is a danger too.
    stake: f64,
    /// It is why a job failed.
    is_fatal: bool,
}

/// What the rules look at.
struct Facts<'a> {
    run: &'a Run<'a>,
    stages: Vec<RanStage<'a>>,
    /// How many tasks ran at each moment.
    running: Curve,
    reads: Vec<Read<'a>>,
    /// How long the run took, without the time that people spent typing.
    seconds: f64,
}

impl<'a> Facts<'a> {
    fn new(run: &'a Run<'a>) -> Facts<'a> {
        let tasks = run.history.jobs().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks);
        let running = Curve::new(tasks.map(|task| (task.start..task.end(), 1)));
        let (stages, mut seconds) = (run.stages(), run.seconds());
        if run.history.is_interactive {
            let gaps = run.gaps().into_iter().filter(|(job, _)| !run.resumed.contains(&job.info.id));
            seconds -= gaps.map(|(_, gap)| gap.as_secs_f64()).sum::<f64>();
        }
        Facts { run, reads: reads::reads(run.history, &stages), stages, running, seconds }
    }

    fn plan(&self, ran: &RanStage) -> Option<&'a Plan> {
        self.run.history.query_of(ran.job).map(|query| &query.plan)
    }

    fn operators(&self, ran: &RanStage) -> Vec<&'a Operator> {
        self.plan(ran).into_iter().flat_map(|plan| plan.operators_in(ran.stage.info.id)).collect()
    }

    /// Those of the stage at this place.
    fn reads_of(&self, at: usize) -> &[Read<'a>] {
        let before = |at: usize| self.reads.partition_point(|read| read.stage < at);
        &self.reads[before(at)..before(at + 1)]
    }

    /// How many tasks could run at once during a stage.
    fn slots(&self, ran: &RanStage) -> f64 {
        self.run.slots_for(ran.stage).mean(&ran.span).max(1.0)
    }

    /// How much sooner a stage would have ended if no core had been idle while it ran.
    fn slack(&self, ran: &RanStage) -> f64 {
        (self.run.slots_for(ran.stage).seconds(&ran.span) - self.running.seconds(&ran.span)).max(0.0) / self.slots(ran)
    }

    /// How much of the run's time so many seconds of a stage's tasks come to. Stages that overlap divide it.
    fn on_the_clock(&self, ran: &RanStage, task_seconds: f64) -> f64 {
        (task_seconds / self.running.mean(&ran.span).max(1.0)).min(ran.seconds())
    }
}

/// Each looks at one stage.
const STAGE_RULES: [fn(&Facts, &RanStage) -> Option<Finding>; 6] = [
    spread::skewed_stage,
    spread::idle_cores,
    spread::tiny_tasks,
    failures::failed_tasks,
    waste::spill,
    waste::gc_time,
];

/// A rule that knows the cause, and those that would only tell of its effects in the same stage.
const CAUSES: [(&str, &[&str]); 4] = [
    ("unsplittable-input", &["skewed-stage", "idle-cores"]),
    ("small-files", &["tiny-tasks"]),
    ("repeated-scan", &["computed-twice"]),
    ("exploding-join", &["spill", "gc-time", "idle-cores"]),
];
/// Those that may say why a stage failed.
const EXPLANATIONS: [&str; 4] = ["spill", "gc-time", "skewed-stage", "exploding-join"];

fn all_findings(facts: &Facts) -> Vec<Finding> {
    let mut found = failures::failed_jobs(facts);
    for (at, ran) in facts.stages.iter().enumerate() {
        found.extend(STAGE_RULES.iter().filter_map(|rule| rule(facts, ran)));
        found.extend(inputs::unsplittable_input(facts, at));
        found.extend(joins::on_joins(facts, ran));
    }
    found.extend(inputs::repeated_scans(facts).into_iter().chain(inputs::small_files(facts)));
    found.extend(repeats::computed_twice(facts));
    found.extend([driver::driver_time(facts.run), driver::no_executors(facts.run)].into_iter().flatten());
    found
}

fn stages_in(found: &[Finding], is_wanted: impl Fn(&Finding) -> bool) -> BTreeSet<StageId> {
    found.iter().filter(|finding| is_wanted(finding)).flat_map(|finding| finding.stages.clone()).collect()
}

/// What has failed is to be mended, and not tuned.
fn drop_tuning_of_failures(facts: &Facts, found: &mut Vec<Finding>) {
    let has_failed = |ran: &&RanStage| {
        ran.job.has_aborted() || facts.run.history.query_of(ran.job).is_some_and(|it| it.status == Status::Failed)
    };
    let in_vain: BTreeSet<StageId> = facts.stages.iter().filter(has_failed).map(|ran| ran.stage.info.id).collect();
    let fatal = stages_in(found, |finding| finding.is_fatal);
    found.retain(|finding| {
        let explains = EXPLANATIONS.contains(&finding.rule) && finding.stages.iter().any(|id| fatal.contains(id));
        let is_tuning = finding.rule != "failed-tasks" && !finding.stages.is_empty() && !explains;
        !(is_tuning && finding.stages.iter().all(|id| in_vain.contains(id)))
    });
}

/// With what ended a job first, and then the greatest saving.
pub fn findings(run: &Run) -> Vec<Finding> {
    let facts = Facts::new(run);
    let least = (LEAST_SHARE * facts.seconds).max(LEAST_SECONDS);
    let mut found = all_findings(&facts);
    drop_tuning_of_failures(&facts, &mut found);
    for (cause, effects) in CAUSES {
        let explained = stages_in(&found, |finding| finding.rule == cause && finding.stake >= LEAST_SECONDS);
        found.retain(|it| !(effects.contains(&it.rule) && it.stages.iter().all(|id| explained.contains(id))));
    }
    let mut found = merged(found.into_iter());
    // A fault may be spread thinly over many lines. Then its worst few stand for it.
    let mut totals: BTreeMap<&str, f64> = BTreeMap::new();
    for finding in &found {
        *totals.entry(finding.rule).or_default() += if finding.stake < least { finding.stake } else { 0.0 };
    }
    found.sort_by(|a, b| b.is_fatal.cmp(&a.is_fatal).then(b.saves.total_cmp(&a.saves)));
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

/// One finding for each rule and topic, however often a loop came there. The worst case gives the evidence.
fn merged(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut groups: BTreeMap<(&str, String), Vec<Finding>> = BTreeMap::new();
    findings.for_each(|finding| groups.entry((finding.rule, finding.topic.clone())).or_default().push(finding));
    let merge = |mut group: Vec<Finding>| {
        let (saves, stake) = (group.iter().map(|it| it.saves).sum(), group.iter().map(|it| it.stake).sum());
        let mut stages: Vec<StageId> = group.iter().flat_map(|finding| finding.stages.clone()).collect();
        stages.sort_unstable();
        stages.dedup();
        group.sort_by(|a, b| {
            a.is_fatal.cmp(&b.is_fatal).then(a.stake.total_cmp(&b.stake)).then(a.saves.total_cmp(&b.saves))
        });
        group.pop().map(|worst| Finding { saves, stake, stages, ..worst })
    };
    groups.into_values().filter_map(merge).collect()
}

fn time(seconds: f64) -> String {
    duration(1000.0 * seconds)
}

impl Finding {
    /// With nothing said yet.
    fn at(site: String, rule: &'static str, saves: f64) -> Finding {
        Finding {
            rule,
            message: String::new(),
            evidence: String::new(),
            cure: String::new(),
            topic: site.clone(),
            site,
            rdd: None,
            stages: Vec::new(),
            saves,
            stake: saves,
            is_fatal: false,
        }
    }

    /// The same, on one stage.
    fn on(ran: &RanStage, rule: &'static str, saves: f64) -> Finding {
        let (info, name) = (&ran.stage.info, ran.stage.name());
        let site = match info.site.as_deref() {
            None => format!("{name} for {}", ran.job.site()),
            Some(_) if name.is_empty() => "a stage with no name".into(),
            Some(site) if site.contains(" at ") && !name.contains(site) => format!("{name}, {site}"),
            Some(_) => name,
        };
        let topic = match &info.site {
            Some(written) => format!("{} {written}", ran.stage.work.as_deref().unwrap_or("")),
            None => site.clone(),
        };
        Finding { topic, rdd: Some(info.rdd), stages: vec![info.id], ..Finding::at(site, rule, saves) }
    }

    fn saving(&self) -> String {
        if self.is_fatal { "would let the job finish".into() } else { format!("would save up to {}", time(self.saves)) }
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
