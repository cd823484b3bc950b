//! The scheduler's events in words, under the names of Spark's methods.

use serde_json::{Value as Json, json};

use super::stage_changes::change_of;
use crate::data::text::counted;
use crate::driver::why_shuffled;
use crate::lineage::{Lineage, RddId};
use crate::output::StageChange;
use crate::scheduler::{Event, Failure, MAX_ATTEMPTS, Outcome, StageKind, Walk};

const MAX_LINES: usize = 20_000;

/// A list in a line shows at most this many of its members.
const MAX_LISTED: usize = 16;

/// Deeper submissions are indented no further.
const MAX_INDENT: usize = 24;

pub(super) struct Narrator {
    lines: Vec<Line>,
    /// The depth of the `submitStage` in progress, plus one; or 0 outside any.
    depth: usize,
    /// For `:step`: how many lines have been shown.
    shown: Option<usize>,
}

struct Line {
    depth: usize,
    event: &'static str,
    text: String,
    change: Option<StageChange>,
}

/// A line for someone who steps through the job.
pub(super) struct Step {
    pub text: String,
    pub change: Option<StageChange>,
    /// The scheduler has no more to say until its next input.
    pub ends_turn: bool,
}

impl Line {
    fn indented(&self) -> String {
        format!("{}{}", "  ".repeat(self.depth.min(MAX_INDENT)), self.text)
    }
}

fn list<'a>(ids: impl IntoIterator<Item = &'a usize>) -> String {
    let mut ids: Vec<String> = ids.into_iter().take(MAX_LISTED + 1).map(usize::to_string).collect();
    if let Some(last) = ids.get_mut(MAX_LISTED) {
        *last = "…".into();
    }
    ids.join(", ")
}

fn named(lineage: &Lineage, id: RddId) -> String {
    let rdd = &lineage[id];
    format!(
        "RDD {id} ({}{})",
        lineage.mark(id).variable.as_ref().map_or(String::new(), |name| format!("{name}, ")),
        rdd.site.operator
    )
}

impl Narrator {
    pub fn new(steps: bool) -> Narrator {
        Narrator { lines: Vec::new(), depth: 0, shown: steps.then_some(0) }
    }

    /// The next line that a stepping user has not seen.
    pub fn next_step(&mut self) -> Option<Step> {
        let ends_turn = self.shown? + 1 == self.lines.len();
        let line = self.lines.get_mut(self.shown?)?;
        self.shown = self.shown.map(|shown| shown + 1);
        Some(Step { text: line.indented(), change: line.change.take(), ends_turn })
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(Line::indented).collect::<Vec<_>>().join("\n")
    }

    pub fn json(&self) -> Vec<Json> {
        self.lines.iter().map(|line| json!({"event": line.event, "depth": line.depth, "text": line.text})).collect()
    }

    pub fn hear(&mut self, event: &Event, lineage: &Lineage) {
        if self.lines.len() == MAX_LINES {
            self.lines.push(Line {
                depth: 0,
                event: "cut",
                text: format!("… the trace is cut short after {MAX_LINES} lines"),
                change: None,
            });
        }
        if self.lines.len() < MAX_LINES || matches!(event, Event::JobEnded(..)) {
            let line = self.describe(event, lineage);
            let change = self.shown.and_then(|_| change_of(event, lineage));
            self.lines.extend(line.map(|(depth, event, text)| Line { depth, event, text, change }));
        }
    }

    fn describe(&mut self, event: &Event, lineage: &Lineage) -> Option<(usize, &'static str, String)> {
        let depth = self.depth;
        Some(match *event {
            Event::JobSubmitted { job, rdd, partitions } => {
                self.depth = 1;
                (
                    0,
                    "handleJobSubmitted",
                    format!(
                        "handleJobSubmitted: job {job} wants {} of {}",
                        counted(partitions, "partition"),
                        lineage.mention(rdd)
                    ),
                )
            }
            Event::CreatingResultStage(rdd) => (
                depth,
                "createResultStage",
                format!("createResultStage(RDD {rdd}): getOrCreateParentStages comes first"),
            ),
            Event::CreatingMapStage { shuffle } => (
                depth,
                "getOrCreateShuffleMapStage",
                format!("getOrCreateShuffleMapStage(shuffle {shuffle}): none yet; its parents first"),
            ),
            Event::StageFound { shuffle, stage } => (
                depth,
                "getOrCreateShuffleMapStage",
                format!("getOrCreateShuffleMapStage(shuffle {shuffle}): found stage {stage}"),
            ),
            Event::WalkStarted(Walk::ShuffleDependencies, rdd) => {
                (depth, "getShuffleDependencies", format!("getShuffleDependencies(RDD {rdd})"))
            }
            Event::WalkStarted(Walk::MissingParents, rdd) => {
                (depth, "getMissingParentStages", format!("getMissingParentStages: from RDD {rdd}"))
            }
            Event::Popped { rdd, was_visited, stack } => {
                let what = if was_visited { "visited already" } else { "visit" };
                (depth + 1, "pop", format!("pop {}: {what}; stack [{}]", named(lineage, rdd), list(stack)))
            }
            Event::NarrowPushed(parent) => (depth + 2, "push", format!("narrow dependency: push RDD {parent}")),
            Event::ShuffleFound { shuffle, parent } => (
                depth + 2,
                "shuffle",
                format!("shuffle {shuffle}, from RDD {parent}, ends this path: {}", why_shuffled(lineage, shuffle)),
            ),
            Event::CacheEndsWalk(_) => (depth + 2, "cached", "every partition is cached: the walk ends here".into()),
            Event::ParentChecked { stage, missing: 0 } => {
                (depth + 1, "available", format!("stage {stage} has all its outputs"))
            }
            Event::ParentChecked { stage, missing } => {
                (depth + 1, "missing", format!("stage {stage} lacks {}", counted(missing, "output")))
            }
            Event::StageCreated(stage) => {
                let (method, kind) = match stage.kind {
                    StageKind::ShuffleMap(shuffle) => {
                        ("createShuffleMapStage", format!("ShuffleMapStage {} for shuffle {shuffle}", stage.id))
                    }
                    StageKind::Result(_) => ("finalStage", format!("ResultStage {}", stage.id)),
                };
                (depth, method, format!("new {kind}: RDDs [{}], parents [{}]", list(&stage.rdds), list(&stage.parents)))
            }
            Event::JobStarted { job, stages } => (
                depth,
                "jobStarted",
                format!("new ActiveJob {job}: stages [{}]", list(stages.iter().map(|stage| &stage.id))),
            ),
            Event::SubmitStage { stage, depth } => {
                self.depth = depth + 2;
                (depth + 1, "submitStage", format!("submitStage({stage})"))
            }
            Event::Resumed { depth } => {
                self.depth = depth + 2;
                return None;
            }
            Event::AlreadyIn(set, stage) => (
                depth,
                "nothingToDo",
                format!("stage {stage} is {} already: nothing to do", format!("{set:?}").to_lowercase()),
            ),
            Event::MissingParents { stage, parents } => {
                (depth, "missingParents", format!("missing parents of stage {stage}: [{}]", list(parents)))
            }
            Event::SetChanged { set, stage, is_member, members } => {
                let name = format!("{set:?}").to_lowercase();
                (
                    depth,
                    "setChanged",
                    format!("{name}Stages {}= {stage}, now {{{}}}", if is_member { '+' } else { '-' }, list(members)),
                )
            }
            Event::StageSubmitted { stage, attempt, partitions } => (
                depth,
                "submitMissingTasks",
                format!("submitMissingTasks({stage}): attempt {attempt}, partitions [{}]", list(partitions)),
            ),
            Event::TaskLaunched(task) => {
                let again = if task.failures > 0 {
                    format!(", attempt {} of {MAX_ATTEMPTS}", task.failures + 1)
                } else if task.attempt > 0 {
                    ", again, on the new executor".into()
                } else {
                    String::new()
                };
                (
                    depth + usize::from(task.attempt == 0),
                    "taskLaunched",
                    format!("launch task: stage {}, partition {}{again}", task.stage, task.partition),
                )
            }
            Event::TaskEnded(task, outcome) => {
                self.depth = 1;
                let how = match outcome {
                    Outcome::Succeeded => "succeeded".into(),
                    Outcome::Threw => "threw".into(),
                    Outcome::Lost => "was lost with its executor".into(),
                    Outcome::Fatal => "failed, as it would again".into(),
                    Outcome::FetchFailed(missing) => {
                        let shuffle = missing.first().map_or(0, |first| first.0);
                        let maps = missing.iter().filter(|output| output.0 == shuffle).map(|output| &output.1);
                        format!("FetchFailed: shuffle {shuffle}, map [{}]", list(maps))
                    }
                };
                (
                    0,
                    "handleTaskCompletion",
                    format!("handleTaskCompletion: stage {}, partition {} {how}", task.stage, task.partition),
                )
            }
            Event::StageCompleted(stage) => (depth, "markStageAsFinished", format!("markStageAsFinished({stage})")),
            Event::StageIncomplete(stage) => {
                (depth, "stageIncomplete", format!("stage {stage} lost outputs while it ran: submit it again"))
            }
            Event::ChildrenWoken { parent, children } => (
                depth,
                "submitWaitingChildStages",
                format!("submitWaitingChildStages({parent}): wakes [{}]", list(children)),
            ),
            Event::Resubmitting(stages) => {
                self.depth = 1;
                (0, "resubmitFailedStages", format!("resubmitFailedStages: [{}]", list(stages)))
            }
            Event::StageAborted(stage, failure) => {
                let why = match failure {
                    Failure::Task(task) => format!("the task for partition {} cannot succeed", task.partition),
                    _ => format!("{MAX_ATTEMPTS} fetch failures in a row"),
                };
                (depth, "abortStage", format!("abortStage({stage}): {why}"))
            }
            Event::JobEnded(job, None) => (0, "jobEnded", format!("job {job} succeeded")),
            Event::JobEnded(job, Some(Failure::Cancelled)) => (0, "jobEnded", format!("job {job} was cancelled")),
            Event::JobEnded(job, Some(_)) => (0, "jobEnded", format!("job {job} failed")),
        })
    }
}
