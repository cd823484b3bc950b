//! The events of Spark SQL. A query's metrics come from the totals that end each stage, so no task's are parsed.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde_json::value::RawValue;

use super::plans::{Measures, plan};
use super::schema::{Accumulable, QueryStart, TaskTotals};
use crate::history::text::{error_message, label, paragraph, plain_site};
use crate::history::{History, Plan, Query, QueryId, Status};
use crate::scheduler::StageId;

/// A task lists the totals so far of only the metrics that it changed. So many tasks are taken to cover them all.
const RECENT_TASKS: usize = 16;

#[derive(Default)]
pub struct Queries {
    all: BTreeMap<QueryId, Query>,
    running: HashMap<QueryId, Running>,
    /// Each metric's total so far. One of a cached plan grows in several queries.
    totals: HashMap<u64, u64>,
    /// The lines of the last tasks of each running stage, unparsed, in case the log ends before the stage does.
    recent: BTreeMap<StageId, VecDeque<String>>,
    /// What these compute again, after their output is lost, has been counted.
    whole_stages: HashSet<StageId>,
}

struct Running {
    /// Only the last plan is parsed.
    plan: Option<Box<RawValue>>,
    measures: Measures,
}

fn query_of(history: &History, stage: StageId) -> Option<QueryId> {
    history.stage(stage)?.0.info.query
}

impl Queries {
    pub fn start(&mut self, event: QueryStart, start: Duration) {
        let written = event.description.unwrap_or_default();
        let query = Query {
            id: event.id,
            description: paragraph(&written),
            title: plain_site(&label(&written)).into(),
            start,
            elapsed: Duration::ZERO,
            status: Status::Running,
            error: None,
            jobs: Vec::new(),
            plan: Plan::default(),
        };
        self.all.insert(event.id, query);
        self.running.insert(event.id, Running { plan: event.plan, measures: Measures::default() });
    }

    pub fn title(&self, id: QueryId) -> Option<&str> {
        self.all.get(&id).map(|query| query.title.as_str())
    }

    pub fn replan(&mut self, id: QueryId, plan: Option<Box<RawValue>>) {
        if let Some(running) = self.running.get_mut(&id) {
            running.plan = plan.or(running.plan.take());
        }
    }

    pub fn measure_in_driver(&mut self, id: QueryId, metric: u64, value: u64) {
        if let Some(running) = self.running.get_mut(&id) {
            let measured = running.measures.entry(metric).or_default();
            measured.total = measured.total.saturating_add(value);
        }
    }

    pub fn end_task(&mut self, history: &History, stage: StageId, line: &str) {
        let is_complete = history.stage(stage).is_none_or(|(_, stage)| stage.completed.is_some());
        if is_complete || query_of(history, stage).is_none() {
            return;
        }
        let recent = self.recent.entry(stage).or_default();
        let mut text = if recent.len() < RECENT_TASKS { None } else { recent.pop_front() }.unwrap_or_default();
        line.clone_into(&mut text);
        recent.push_back(text);
    }

    pub fn end_stage(&mut self, history: &History, stage: StageId, metrics: Option<&RawValue>, has_failed: bool) {
        match metrics.map(RawValue::get).filter(|totals| *totals != "[]") {
            Some(totals) => {
                self.recent.remove(&stage);
                self.count(history, stage, serde_json::from_str(totals).unwrap_or_default());
            }
            None => self.count_recent(history, stage),
        }
        if !has_failed && query_of(history, stage).is_some() {
            self.whole_stages.insert(stage);
        }
    }

    fn count_recent(&mut self, history: &History, stage: StageId) {
        for line in self.recent.remove(&stage).unwrap_or_default() {
            let totals = serde_json::from_str::<TaskTotals>(&line).map(|event| event.task.totals);
            self.count(history, stage, totals.unwrap_or_default());
        }
    }

    fn count(&mut self, history: &History, stage: StageId, totals: Vec<Accumulable>) {
        // A cache may be filled by a job of no query, so every stage's totals are followed.
        let query = query_of(history, stage).filter(|_| !self.whole_stages.contains(&stage));
        let mut running = query.and_then(|id| self.running.get_mut(&id));
        for metric in totals {
            let Some(value) = metric.sql_value() else { continue };
            let total = self.totals.entry(metric.id).or_default();
            let added = value.saturating_sub(*total);
            *total += added;
            if let Some(running) = &mut running {
                let measured = running.measures.entry(metric.id).or_default();
                measured.total = measured.total.saturating_add(added);
                if measured.stages.last() != Some(&stage) {
                    measured.stages.push(stage);
                }
            }
        }
    }

    pub fn end(&mut self, history: &History, id: QueryId, time: Duration, error: Option<&str>) {
        self.settle(history, id, time);
        if let Some(query) = self.all.get_mut(&id) {
            query.error = error.filter(|error| !error.is_empty()).map(error_message);
            query.status = if query.error.is_some() { Status::Failed } else { Status::Succeeded };
        }
    }

    fn settle(&mut self, history: &History, id: QueryId, time: Duration) {
        let unfinished = self.recent.keys().copied().filter(|stage| query_of(history, *stage) == Some(id));
        for stage in unfinished.collect::<Vec<_>>() {
            self.count_recent(history, stage);
        }
        if let (Some(running), Some(query)) = (self.running.remove(&id), self.all.get_mut(&id)) {
            query.elapsed = time.saturating_sub(query.start);
            query.plan = running.plan.map(|json| plan(json.get(), &running.measures)).unwrap_or_default();
        }
    }

    pub fn finish(mut self, history: &History, now: Duration) -> BTreeMap<QueryId, Query> {
        for id in self.running.keys().copied().collect::<Vec<_>>() {
            self.settle(history, id, now);
        }
        for job in history.jobs() {
            let Some(query) = job.info.query.and_then(|id| self.all.get_mut(&id)) else { continue };
            query.jobs.push(job.info.id);
            // An adaptive query cancels the jobs that it turns out not to need.
            if job.has_aborted() && query.status == Status::Succeeded {
                (query.status, query.error) = (Status::Failed, job.error.clone());
            }
        }
        self.all
    }
}
