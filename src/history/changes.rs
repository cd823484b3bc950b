//! Which queries and stages of one application are which of another's, and how their plans and settings differ.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{History, Query, Role, StageRecord};

/// One of the two may be missing.
pub struct Pair<'a, T> {
    pub before: Option<&'a T>,
    pub after: Option<&'a T>,
}

/// What two things must have in common to be paired.
type Key<'k, T> = &'k dyn Fn(&T) -> Option<String>;

/// Pairs things with the same first key, in order; then what is left by the second, and so on.
fn paired<'a, T>(before: Vec<&'a T>, after: Vec<&'a T>, keys: &[Key<T>]) -> Vec<Pair<'a, T>> {
    let mut pairs: Vec<Pair<T>> = before.into_iter().map(|it| Pair { before: Some(it), after: None }).collect();
    let mut unpaired = after;
    for key in keys {
        let mut waiting: BTreeMap<String, VecDeque<usize>> = BTreeMap::new();
        for (at, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.after.is_none()) {
            pair.before.and_then(key).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(at));
        }
        unpaired.retain(|it| {
            let partner = key(it).and_then(|key| waiting.get_mut(&key)?.pop_front());
            partner.inspect(|at| pairs[*at].after = Some(*it)).is_none()
        });
    }
    pairs.extend(unpaired.into_iter().map(|it| Pair { before: None, after: Some(it) }));
    pairs
}

/// An edit moves the lines of a program.
fn without_numbers(text: &str) -> String {
    text.replace(|next: char| next.is_ascii_digit(), "")
}

pub fn paired_queries<'a>(before: &'a History, after: &'a History) -> Vec<Pair<'a, Query>> {
    let work = |query: &Query| query.plan.work().unwrap_or_default();
    let tables = |query: &Query| {
        let scans = query.plan.operators.iter().filter(|it| matches!(it.role, Role::Scan(_) | Role::Write));
        Vec::from_iter(BTreeSet::from_iter(scans.map(|scan| scan.subject.as_str()))).join(" ")
    };
    let call = |query: &Query| query.title.split(" at ").next().unwrap_or("").to_string();
    let keys: [Key<Query>; 6] = [
        &|query| Some(format!("{} {}", query.title, work(query))),
        &|query| Some(format!("{} {}", without_numbers(&query.title), work(query))),
        &|query| Some(format!("{} {}", call(query), tables(query))),
        &|query| Some(query.title.clone()),
        &|query| query.plan.work(),
        &|query| Some(without_numbers(&query.title)),
    ];
    paired(before.queries.values().collect(), after.queries.values().collect(), &keys)
}

/// Those of paired queries, and then those of none.
pub fn paired_stages<'a>(
    before: &'a History,
    after: &'a History,
    queries: &[Pair<'a, Query>],
) -> Vec<Pair<'a, StageRecord>> {
    let work = |stage: &StageRecord| stage.work.as_deref().map(String::from);
    let first_step = |stage: &StageRecord| Some(stage.name().split(' ').take(2).collect());
    let last_step = |stage: &StageRecord| Some(stage.work.as_deref()?.rsplit_once('·')?.1.into());
    let keys: [Key<StageRecord>; 5] =
        [&|stage| Some(stage.name()), &|stage| Some(without_numbers(&stage.name())), &work, &first_step, &last_step];
    let of = |history: &'a History, query: Option<&'a Query>| {
        Vec::from_iter(query.into_iter().flat_map(|it| history.stages_of(it)))
    };
    let others = |history: &'a History| {
        let stages = history.jobs().filter(|job| history.query_of(job).is_none()).flat_map(|job| &job.stages);
        stages.filter(|stage| !stage.tasks.is_empty()).collect()
    };
    let in_queries = queries.iter().flat_map(|pair| paired(of(before, pair.before), of(after, pair.after), &keys));
    in_queries.chain(paired(others(before), others(after), &keys)).collect()
}

/// How many more of each operator the later plan has. Those that cost little are left out.
pub fn plan_changes<'a>(before: &'a Query, after: &'a Query) -> BTreeMap<&'a str, i64> {
    let mut changes: BTreeMap<&str, i64> = BTreeMap::new();
    for (query, sign) in [(before, -1), (after, 1)] {
        let operators = query.plan.operators.iter().filter(|it| !matches!(it.role, Role::Plumbing | Role::Project));
        // The plan of a cache that was filled earlier is listed too.
        let has_run = query.plan.operators.iter().any(|operator| !operator.stages.is_empty());
        for operator in operators.filter(|operator| !has_run || !operator.stages.is_empty()) {
            *changes.entry(&operator.name).or_default() += sign;
        }
    }
    changes.retain(|_, change| *change != 0);
    changes
}

/// Each setting that the application or any of its jobs had, with its values.
pub fn settings_used(history: &History) -> BTreeMap<&'static str, String> {
    let mut values: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let of_jobs = history.jobs().map(|job| &*job.info.settings);
    for settings in of_jobs.chain(history.latest().is_none().then_some(&history.settings)) {
        settings.iter().for_each(|(key, value)| _ = values.entry(key).or_default().insert(value));
    }
    values.into_iter().map(|(key, values)| (key, Vec::from_iter(values).join(", "))).collect()
}
