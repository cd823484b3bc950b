//! Plans in words: what a stage does, and why rows are shuffled.

use indexmap::IndexSet;

use super::{JoinMethod, Operator, Origin, Partitioning, Plan, Role, Spread, describe};
use crate::data::text::shorten;
use crate::scheduler::StageId;

/// Of more, a name says only how many there are.
const MAX_SCANS_NAMED: usize = 2;
const MAX_SUBJECT: usize = 32;

/// Such as `scan orders · join · aggregate`. Nothing, if the steps say nothing.
fn work<'a>(steps: impl Iterator<Item = (&'a Role, &'a str)>) -> Option<String> {
    let (mut tables, mut words): (IndexSet<&str>, IndexSet<&str>) = Default::default();
    let mut first_subject = None;
    let mut target = "";
    for (role, subject) in steps {
        let word = match role {
            Role::Scan(_) => {
                tables.insert(subject);
                continue;
            }
            Role::Write => {
                target = subject;
                "write"
            }
            Role::CacheScan => "read a cache",
            Role::Join(_) => "join",
            Role::Aggregate => "aggregate",
            Role::Window => "window",
            Role::Sort { is_total: true } => "sort",
            Role::Limit => "limit",
            Role::Explode => "explode",
            Role::Python => "Python",
            Role::Broadcast => "broadcast",
            _ => continue,
        };
        first_subject.get_or_insert(subject);
        words.insert(word);
    }
    let short = |subject: &str| shorten(subject, MAX_SUBJECT);
    let mut parts: Vec<String> = Vec::new();
    if !tables.is_empty() {
        let named: Vec<String> = tables.iter().take(MAX_SCANS_NAMED).map(|table| short(table)).collect();
        let more =
            if tables.len() > named.len() { format!(" and {} more", tables.len() - named.len()) } else { "".into() };
        parts.push(format!("scan {}{more}", named.join(", ")));
    }
    for word in words {
        // With no table to go by, keys tell one stage from another.
        let keys = first_subject.filter(|keys| parts.is_empty() && !keys.is_empty());
        parts.push(match (word, keys) {
            ("write", _) if !target.is_empty() => format!("write {}", short(target)),
            ("join", Some(keys)) => format!("join on {}", short(keys)),
            ("aggregate" | "sort", Some(keys)) => format!("{word} by {}", short(keys)),
            _ => word.into(),
        });
    }
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// For a stage whose plan is not in the log, as when a DataFrame is used as an RDD. Its RDDs have operators' names.
pub fn work_of_scopes<'a>(scopes: impl Iterator<Item = &'a str>) -> Option<String> {
    let of_a_plan = scopes.filter(|scope| scope.starts_with(char::is_uppercase) && !scope.ends_with("RDD"));
    let mut steps: Vec<(Role, String)> = of_a_plan.map(|scope| describe(scope, "", None)).collect();
    // What lies behind a cache may not have run.
    let last_cache = steps.iter().rposition(|(role, _)| matches!(role, Role::CacheScan));
    steps.drain(..last_cache.unwrap_or(0));
    work(steps.iter().map(|(role, subject)| (role, subject.as_str())))
}

fn quoted(keys: &str) -> String {
    format!("`{}`", shorten(keys, 2 * MAX_SUBJECT))
}

impl JoinMethod {
    pub fn name(self) -> &'static str {
        match self {
            JoinMethod::SortMerge => "sort-merge join",
            JoinMethod::ShuffledHash => "shuffled hash join",
            JoinMethod::BroadcastHash => "broadcast hash join",
            JoinMethod::NestedLoop => "nested loop join",
        }
    }
}

impl Plan {
    /// What a stage does, if the plan tells.
    pub fn work_in(&self, stage: StageId) -> Option<String> {
        let operators: Vec<&Operator> = self.operators_in(stage).collect();
        let top = &self.operators[self.fragments[operators.last()?.fragment].top()];
        let work = work(operators.iter().map(|operator| (&operator.role, operator.subject.as_str())));
        let is_shuffle = |by| matches!(top.role, Role::Shuffle(spread) if spread.by == by);
        Some(match work {
            Some(work) if is_shuffle(Partitioning::Range) && !top.stages.contains(&stage) => work + " · sample",
            Some(work) => work,
            None => if matches!(top.role, Role::Shuffle(_)) { "shuffle" } else { "read a shuffle" }.into(),
        })
    }

    /// What the whole query does.
    pub fn work(&self) -> Option<String> {
        let operators = self.fragments.iter().flat_map(|it| &it.operators).map(|at| &self.operators[*at]);
        let steps = operators.filter(|operator| !matches!(operator.role, Role::Broadcast));
        work(steps.map(|operator| (&operator.role, operator.subject.as_str())))
    }

    /// Why the rows of an operator leave their stage.
    pub fn reason(&self, top: &Operator) -> Option<String> {
        let consumer = self.consumer(top);
        Some(match (&top.role, consumer.map(|consumer| &consumer.role)) {
            (Role::Shuffle(spread), _) => self.repartition_call(top).unwrap_or_else(|| self.need_for(top, *spread)),
            (Role::Broadcast, Some(Role::Join(join))) => {
                let keys = consumer.map(|join| &join.subject).filter(|keys| !keys.is_empty());
                let keys = keys.map_or(String::new(), |keys| format!(" on {}", quoted(keys)));
                format!("the small side of a {}{keys}", join.method.name())
            }
            (Role::Broadcast, _) => "every task needs these rows".into(),
            (Role::Subquery, Some(Role::Scan(_))) if top.name.contains("Broadcast") => {
                format!("it prunes the scan of {}", consumer?.subject)
            }
            (Role::Subquery, _) => "its result is used as a value".into(),
            _ => return None,
        })
    }

    /// The call in the program that asked for a shuffle, if one did.
    pub fn repartition_call(&self, shuffle: &Operator) -> Option<String> {
        let Role::Shuffle(spread) = shuffle.role else { return None };
        let is_needed = |role: &Role| {
            matches!(
                role,
                Role::Join(_) | Role::Aggregate | Role::Window | Role::Sort { .. } | Role::Limit | Role::Python
            )
        };
        let count = spread.partitions.map(|count| count.to_string());
        let (keys, method) = (Some(shorten(&shuffle.subject, MAX_SUBJECT)), "repartition");
        let (method, count) = match spread.origin {
            Origin::Planner => return None,
            Origin::Unknown if self.consumer(shuffle).is_some_and(|consumer| is_needed(&consumer.role)) => return None,
            Origin::Rebalance => ("rebalance", None),
            Origin::Columns => (method, None),
            Origin::Number | Origin::Unknown => (method, count),
        };
        let arguments: Vec<String> = [count, keys].into_iter().flatten().filter(|it| !it.is_empty()).collect();
        let by_range = if spread.by == Partitioning::Range { "ByRange" } else { "" };
        Some(format!("{method}{by_range}({})", arguments.join(", ")))
    }

    fn need_for(&self, shuffle: &Operator, spread: Spread) -> String {
        let (keys, is_single) = (quoted(&shuffle.subject), spread.by == Partitioning::Single);
        let Some(consumer) = self.consumer(shuffle) else { return "the result's partitions".into() };
        match &consumer.role {
            _ if spread.by == Partitioning::Range => format!("a sort by {keys}"),
            Role::Join(join) if is_single => format!("the small side of a {}", join.method.name()),
            Role::Join(join) if join.method == JoinMethod::BroadcastHash => {
                format!("a join on {keys}, which Spark then made a broadcast")
            }
            Role::Join(join) => {
                let is_both = consumer.children.iter().all(|side| self.shuffle_under(*side).is_some());
                format!("{} of a {} on {keys}", if is_both { "both sides" } else { "one side" }, join.method.name())
            }
            Role::Aggregate if is_single => "an aggregate of all the rows".into(),
            Role::Aggregate => format!("an aggregate by {keys}"),
            Role::Window if is_single => "a window with no partitionBy".into(),
            Role::Window => format!("a window by {keys}"),
            Role::Limit => "a limit".into(),
            _ if is_single => format!("{} needs all the rows in one task", consumer.name),
            _ => format!("{} needs rows with the same {keys} together", consumer.name),
        }
    }
}
