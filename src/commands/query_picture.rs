//! `:plan`: a query's operators as data for a picture.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::limits::saturated;
use crate::data::text::{counted, duration, id_runs, large_byte_size, short_count, shorten};
use crate::history::{Fragment, History, Operator, Plan, Query, Role, StageRecord, Status, millis};
use crate::pictures::{Picture, PlanBox, PlanLine, QueryPlan};
use crate::scheduler::StageId;

/// A stage or an operator is costly if it took this share of the time of the query's tasks, or nearly as long as any.
const COSTLY_SHARE: f64 = 0.2;
const NEARLY: f64 = 0.75;

struct Painter<'a> {
    plan: &'a Plan,
    stages: BTreeMap<StageId, &'a StageRecord>,
    costly_seconds: f64,
    /// The place of each fragment's box. What a cache made needless has none.
    places: BTreeMap<usize, usize>,
}

/// What is left to do for a box's lines.
enum Step {
    Inputs { at: usize, depth: usize },
    Line { at: usize, depth: usize },
    StartBranch,
}

pub fn query_picture(history: &History, query: &Query) -> Picture {
    let stages: BTreeMap<_, _> = history.stages_of(query).map(|stage| (stage.info.id, stage)).collect();
    let task_seconds = stages.values().map(|stage| stage.task_seconds());
    let costly_seconds =
        (COSTLY_SHARE * task_seconds.clone().sum::<f64>()).min(NEARLY * task_seconds.fold(0.0, f64::max));
    let (plan, mut places, mut boxes) = (&query.plan, BTreeMap::new(), Vec::<Vec<&Fragment>>::new());
    let mut by_identity = BTreeMap::new();
    for at in drawn_fragments(plan) {
        let identity = plan.operators[plan.fragments[at].top()].identity;
        let place = identity.map_or(boxes.len(), |identity| *by_identity.entry(identity).or_insert(boxes.len()));
        boxes.resize(boxes.len().max(place + 1), Vec::new());
        boxes[place].push(&plan.fragments[at]);
        places.insert(at, place);
    }
    let painter = Painter { plan, stages, costly_seconds: costly_seconds.max(0.001), places };
    let status = if query.status == Status::Succeeded { String::new() } else { format!(", {}", query.status.name()) };
    Picture::Query(QueryPlan {
        title: format!(
            "query {} ({}): {}{status}",
            query.id,
            shorten(&query.title, 60),
            duration(millis(query.elapsed))
        ),
        boxes: boxes.iter().map(|listings| painter.stage_box(listings)).collect(),
    })
}

fn drawn_fragments(plan: &Plan) -> BTreeSet<usize> {
    let mut drawn = BTreeSet::new();
    for (at, fragment) in plan.fragments.iter().enumerate().rev() {
        let top = &plan.operators[fragment.top()];
        let is_read_by = |parent: &Operator| {
            drawn.contains(&parent.fragment) && !(matches!(parent.role, Role::CacheScan) && fragment.stages.is_empty())
        };
        if top.parents.is_empty() || top.parents.iter().any(|parent| is_read_by(&plan.operators[*parent])) {
            drawn.insert(at);
        }
    }
    drawn
}

fn stages_name(stages: &[StageId]) -> Option<String> {
    let noun = if stages.len() > 1 { "stages" } else { "stage" };
    (!stages.is_empty()).then(|| format!("{noun} {}", id_runs(stages.iter().copied())))
}

impl Painter<'_> {
    /// A plan may list a fragment once for each of its readers.
    fn stage_box(&self, listings: &[&Fragment]) -> PlanBox {
        let fragment = listings[0];
        let stages: Vec<&StageRecord> = fragment.stages.iter().filter_map(|id| self.stages.get(id).copied()).collect();
        let mut title = self.name(fragment);
        if !stages.is_empty() {
            let tasks = counted(stages.iter().map(|stage| stage.tasks.len()).sum(), "task");
            title += &format!(" · {tasks} · {}", duration(millis(stages.iter().filter_map(|it| it.elapsed()).sum())));
        }
        let is_costly = stages.iter().map(|stage| stage.task_seconds()).sum::<f64>() >= self.costly_seconds;
        let lines = self.lines(fragment, is_costly);
        PlanBox { title, stage: fragment.stages.first().copied(), is_costly, lines, exit: self.exit(listings) }
    }

    /// What ran in the driver, or not at all, has only its place in the picture to go by.
    fn name(&self, fragment: &Fragment) -> String {
        let place = || self.places.get(&self.plan.operators[fragment.top()].fragment).map_or(0, |place| place + 1);
        stages_name(&fragment.stages).unwrap_or_else(|| format!("part {} (no tasks)", place()))
    }

    fn exit(&self, listings: &[&Fragment]) -> Option<String> {
        let top = &self.plan.operators[listings[0].top()];
        let parents = listings.iter().flat_map(|fragment| &self.plan.operators[fragment.top()].parents);
        let readers: BTreeSet<usize> = parents.map(|at| self.plan.operators[*at].fragment).collect();
        let first = &self.plan.fragments[*readers.iter().find(|reader| self.places.contains_key(reader))?];
        let stages: BTreeSet<StageId> = readers.iter().flat_map(|at| self.plan.fragments[*at].stages.clone()).collect();
        let to = stages_name(&Vec::from_iter(stages)).unwrap_or_else(|| self.name(first));
        let way = match top.role {
            Role::Shuffle(_) => "shuffle",
            Role::Broadcast => "broadcast",
            Role::Subquery => "subquery",
            _ => "cached",
        };
        Some(format!("{way} for {to}{}", self.plan.reason(top).map_or(String::new(), |reason| format!(": {reason}"))))
    }

    fn lines(&self, fragment: &Fragment, is_costly: bool) -> Vec<PlanLine> {
        let operators = &self.plan.operators;
        let own = operators[fragment.top()].fragment;
        let busiest = self.busiest(fragment).filter(|_| is_costly);
        let (mut lines, mut starts_a_branch) = (Vec::new(), false);
        let mut steps = vec![Step::Inputs { at: fragment.top(), depth: 0 }];
        while let Some(step) = steps.pop() {
            match step {
                Step::StartBranch => starts_a_branch = true,
                Step::Inputs { at, depth } => {
                    steps.push(Step::Line { at, depth });
                    if operators[at].fragment != own {
                        continue;
                    }
                    let mut children = operators[at].children.clone();
                    children.sort_by_key(|child| self.is_aside(*child));
                    for (nth, at) in children.into_iter().enumerate().rev() {
                        let is_branch = nth > 0 || matches!(operators[at].role, Role::Subquery);
                        steps.push(Step::Inputs { at, depth: depth + usize::from(is_branch) });
                        steps.extend(is_branch.then_some(Step::StartBranch));
                    }
                }
                Step::Line { at, depth } => {
                    let line = match &operators[at] {
                        input if input.fragment != own => self.input_line(input),
                        Operator { role: Role::Plumbing, .. } => None,
                        operator => Some(self.line(operator, busiest == Some(at))),
                    };
                    if let Some(line) = line {
                        lines.push(PlanLine { depth, starts_a_branch: std::mem::take(&mut starts_a_branch), ..line });
                    }
                }
            }
        }
        lines
    }

    /// Its rows are looked up, while the others flow past.
    fn is_aside(&self, at: usize) -> bool {
        let first = self.plan.downwards(at).find(|operator| !matches!(operator.role, Role::Plumbing));
        first.is_some_and(|operator| matches!(operator.role, Role::Broadcast | Role::Subquery))
    }

    /// Spark does not time joins, or scans of text. The first operator with the most rows stands for them.
    fn busiest(&self, fragment: &Fragment) -> Option<usize> {
        let operator = |at: &usize| &self.plan.operators[*at];
        let shown = fragment.operators.iter().copied().filter(|at| !matches!(operator(at).role, Role::Plumbing));
        shown.rev().max_by_key(|at| operator(at).figures.rows).filter(|at| operator(at).figures.rows.is_some())
    }

    fn input_line(&self, input: &Operator) -> Option<PlanLine> {
        let from = *self.places.get(&input.fragment)?;
        let name = format!("from {}", self.name(&self.plan.fragments[input.fragment]));
        Some(PlanLine { name, from: Some(from), ..PlanLine::default() })
    }

    fn line(&self, operator: &Operator, is_busiest: bool) -> PlanLine {
        let figures = operator.figures;
        let spilled = figures.spilled_bytes.filter(|bytes| *bytes > 0);
        let cells = [
            operator.counted_rows().map(|rows| short_count(saturated(rows))),
            figures.bytes().map(large_byte_size),
            figures.seconds().map(|seconds| duration(1000.0 * seconds)),
            spilled.map(large_byte_size),
        ];
        let is_slow = figures.seconds().is_some_and(|seconds| seconds >= self.costly_seconds);
        let subject = match &operator.role {
            Role::Scan(source) => {
                let is_named = operator.name.contains(&operator.subject) || operator.subject == source.format;
                let table = Some(operator.subject.clone()).filter(|_| !is_named);
                let files = figures.files.filter(|files| *files > 1).map(|files| format!("({files} files)"));
                Vec::from_iter(table.into_iter().chain(files)).join(" ")
            }
            Role::Join(join) if join.kind != "Inner" => format!("{} {}", join.kind, operator.subject),
            _ => operator.subject.clone(),
        };
        PlanLine {
            name: operator.name.trim_start_matches("Execute ").into(),
            subject,
            figures: cells.map(Option::unwrap_or_default),
            is_costly: is_busiest || is_slow || spilled.is_some(),
            ..PlanLine::default()
        }
    }
}
