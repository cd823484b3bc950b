//! The times that stages read files or tables, and which of those were of the same data.

use std::collections::BTreeSet;

use super::repeats::computed_by;
use crate::history::{Chore, History, Operator, RanStage, Role, Source, describe};
use crate::scheduler::RddId;

/// A task reads a little past the end of its split.
const READ_AHEAD_BYTES: f64 = 65536.0;

pub struct Read<'a> {
    /// Its place among the stages.
    pub stage: usize,
    /// Unless the stage has no plan, as when a DataFrame is used as an RDD.
    pub scan: Option<&'a Operator>,
    pub format: String,
    pub is_text: bool,
    pub bytes: u64,
    /// How much of the stage's input it is.
    pub share: f64,
    /// The same number for each read of the same data.
    pub data: usize,
    /// The path or the table, as this or another read of the same data gives it.
    pub name: Option<String>,
}

impl Read<'_> {
    pub fn source(&self) -> Option<&Source> {
        self.scan?.source()
    }

    fn known_size(&self) -> Option<u64> {
        self.scan?.figures.stored_bytes
    }

    /// What is the same for reads of a table's columns, if they give the same rows.
    fn selection(&self) -> Option<(u64, Option<u64>)> {
        let scan = self.scan?;
        Some((scan.source()?.selection, scan.figures.rows.map(|rows| rows / scan.stages.len().max(1) as u64)))
    }

    fn is_of_the_same_data(&self, other: &Read, tasks: usize) -> bool {
        let has_other_name = self.name.is_some() && other.name.is_some() && self.name != other.name;
        if has_other_name || self.is_text != other.is_text {
            return false;
        }
        if !self.is_text {
            return self.selection().is_some() && self.selection() == other.selection() && self.bytes == other.bytes;
        }
        let slack = (0.002 * self.bytes as f64 + READ_AHEAD_BYTES * tasks as f64).min(0.1 * self.bytes as f64);
        match self.known_size().zip(other.known_size()) {
            Some((own, others)) => own == others,
            None => self.bytes.abs_diff(other.bytes) as f64 <= slack,
        }
    }

    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("the {} input", self.format.to_uppercase()))
    }
}

/// In the order of the stages. Those that stopped early, as for a `show`, are left out.
pub fn reads<'a>(history: &'a History, stages: &[RanStage<'a>]) -> Vec<Read<'a>> {
    let mut cached: BTreeSet<RddId> = BTreeSet::new();
    let mut reads = Vec::new();
    for (at, ran) in stages.iter().enumerate() {
        let computed = computed_by(ran, &cached);
        if ran.stage.last_rdd().is_none_or(|last| ran.stage.succeeded < last.partitions) {
            continue;
        }
        cached.extend(computed.iter().filter(|rdd| rdd.kept.is_some()).map(|rdd| rdd.id));
        let plan = history.query_of(ran.job).map(|query| &query.plan);
        let mut planned = plan.into_iter().flat_map(|plan| plan.operators_in(ran.stage.info.id)).peekable();
        if planned.peek().is_some() && ran.stage.chore.is_none() {
            reads.extend(planned_reads(at, ran, planned));
        } else {
            let leaves = computed.iter().filter(|rdd| rdd.parents.is_empty());
            reads.extend(unplanned_read(at, ran, leaves.map(|rdd| &*rdd.operator).collect()));
        }
    }
    match_up(&mut reads, stages);
    name_by_headers(&mut reads, history, stages);
    reads
}

fn planned_reads<'a>(at: usize, ran: &RanStage, operators: impl Iterator<Item = &'a Operator>) -> Vec<Read<'a>> {
    let mut seen = BTreeSet::new();
    let is_stored = |scan: &&Operator| scan.source().is_some_and(|it| it.path.is_some() || it.format == "jdbc");
    let scans: Vec<&Operator> =
        operators.filter(is_stored).filter(|scan| scan.figures.rows.is_some() && seen.insert(scan.identity)).collect();
    let size = |scan: &Operator| scan.figures.stored_bytes.unwrap_or(ran.stage.input.bytes / scans.len() as u64);
    let total: f64 = scans.iter().map(|scan| size(scan) as f64).sum();
    let read = |scan: &&'a Operator| {
        let source = scan.source()?;
        let share = if total > 0.0 { size(scan) as f64 / total } else { 1.0 / scans.len() as f64 };
        let is_cut_short = source.is_text() && (ran.stage.input.bytes as f64) < 0.8 * share * total;
        (!is_cut_short).then(|| Read {
            stage: at,
            scan: Some(scan),
            format: source.format.clone(),
            is_text: source.is_text(),
            bytes: size(scan),
            share,
            data: 0,
            name: Some(source.path.clone().unwrap_or_else(|| scan.subject.clone())),
        })
    };
    scans.iter().filter_map(read).collect()
}

/// `leaves` are the operators of the RDDs with which the stage begins.
fn unplanned_read<'a>(at: usize, ran: &RanStage, leaves: Vec<&str>) -> Option<Read<'a>> {
    let format = match (ran.stage.chore, &leaves[..]) {
        (Some(Chore::Inference), _) => "text".into(),
        (None, [only]) if only.contains("Scan ") => match describe(only, "", None).0 {
            Role::Scan(source) if source.is_text() => source.format,
            _ => return None,
        },
        _ => return None,
    };
    let bytes = ran.stage.input.bytes;
    (bytes > 0).then_some(Read { stage: at, scan: None, format, is_text: true, bytes, share: 1.0, data: 0, name: None })
}

/// Gives reads of the same data one number and one name.
fn match_up(reads: &mut [Read], stages: &[RanStage]) {
    /// So many of the nearest in size are looked at.
    const CANDIDATES: usize = 64;
    let mut by_size: Vec<usize> = (0..reads.len()).collect();
    by_size.sort_by(|a, b| (reads[*a].bytes, &reads[*a].name).cmp(&(reads[*b].bytes, &reads[*b].name)));
    // The read that stands for each: one with a name, if there is one.
    let mut firsts: Vec<usize> = Vec::new();
    for at in by_size {
        let tasks = stages[reads[at].stage].stage.succeeded;
        let mut nearest = (firsts.len().saturating_sub(CANDIDATES)..firsts.len()).rev();
        let data = nearest.find(|data| reads[at].is_of_the_same_data(&reads[firsts[*data]], tasks));
        reads[at].data = data.unwrap_or(firsts.len());
        match data {
            Some(data) if reads[firsts[data]].name.is_none() => firsts[data] = at,
            Some(_) => {}
            None => firsts.push(at),
        }
    }
    for at in 0..reads.len() {
        reads[at].name = reads[firsts[reads[at].data]].name.clone();
    }
}

/// Before it infers a CSV's schema, Spark reads the header in a query, whose plan has the path.
fn name_by_headers(reads: &mut [Read], history: &History, stages: &[RanStage]) {
    for at in 0..reads.len() {
        let ran = &stages[reads[at].stage];
        if reads[at].name.is_some() || ran.stage.chore != Some(Chore::Inference) {
            continue;
        }
        let before = ran.job.info.id.checked_sub(1).and_then(|id| history.job(id));
        let query = before.filter(|job| job.info.site == ran.job.info.site).and_then(|job| history.query_of(job));
        let source = query.and_then(|query| query.plan.operators.iter().find_map(Operator::source));
        let (data, path) = (reads[at].data, source.filter(|it| it.format == "text").and_then(|it| it.path.clone()));
        if path.is_some() {
            reads.iter_mut().filter(|read| read.data == data).for_each(|read| read.name = path.clone());
        }
    }
}
