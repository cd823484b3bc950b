//! A plan in words, for `:stages`.

use super::Plan;
use crate::data::{Need, Type, quoted_field};
use crate::diagnostic::Sources;
use crate::lineage::{Compute, Lineage, RddId};

pub enum Note {
    Source {
        rdd: RddId,
        /// The columns that it reads, and how many there are in all.
        columns: Vec<String>,
        width: usize,
        /// The text of each test that its reader applies.
        tests: Vec<String>,
    },
    /// So many of a table's `files` are not opened for `filter`.
    SkippedFiles { source: RddId, filter: RddId, skipped: usize, files: usize },
    /// The rows of `large` are shuffled only if `small` has their key. If that `is_early`, it is asked while they are read.
    KeyFilter { join: RddId, large: RddId, small: RddId, is_early: bool },
    /// Rows that cannot be among the first so many of their key are not sorted.
    FirstRanks { sort: RddId, filter: RddId, count: usize },
}

/// What the plan does to each table that is read from files, and to each join.
pub fn notes(plan: &Plan, lineage: &Lineage, sources: &Sources) -> Vec<Note> {
    let mut notes = Vec::new();
    for id in plan.rdds() {
        let rdd = &lineage[id];
        if let (Compute::Read(_), Type::Record(names, _)) = (&rdd.compute, &rdd.row) {
            let mut columns = Vec::new();
            list_columns(&rdd.row, plan.need(id), "", &mut columns);
            let pushed = plan.pushdowns.values().filter(|pushdown| pushdown.source == id);
            let mut spans: Vec<_> = pushed.flat_map(|it| &it.tests).map(|test| test.function.body.span).collect();
            spans.sort_by_key(|span| (span.range().start, span.range().end));
            spans.dedup();
            let tests = spans.into_iter().map(|span| sources.text(span).to_string()).collect();
            notes.push(Note::Source { rdd: id, columns, width: names.len(), tests });
        }
        notes.extend(skipped_files(plan, lineage, id));
        if let Some(first) = plan.first_ranks.get(&id) {
            notes.push(Note::FirstRanks { sort: id, filter: first.filter, count: first.count });
        }
        for (large, source) in plan.key_filters.iter().filter(|(_, source)| source.join == id) {
            let is_early = plan.early_keys.contains_key(large);
            let [large, small] = [*large, source.small].map(|shuffle| lineage.shuffle(shuffle).parent);
            notes.push(Note::KeyFilter { join: id, large, small, is_early });
        }
    }
    notes
}

/// For the last of some filters that come straight after a table with a log.
fn skipped_files(plan: &Plan, lineage: &Lineage, filter: RddId) -> Option<Note> {
    let pushdown = plan.pushdown(filter)?;
    let Compute::Read(input) = &lineage[pushdown.source].compute else { return None };
    let files = input.logged_files();
    if files.is_empty() || plan.pushdowns.keys().any(|next| lineage[*next].dependencies[0].parent() == filter) {
        return None;
    }
    let skipped = files.iter().filter(|partition| pushdown.rules_out(&**input, **partition)).count();
    Some(Note::SkippedFiles { source: pushdown.source, filter, skipped, files: files.len() })
}

fn list_columns(ty: &Type, need: &Need, prefix: &str, columns: &mut Vec<String>) {
    for (at, name) in ty.field_names().iter().enumerate() {
        let (name, field) = (format!("{prefix}{}", quoted_field(name)), ty.fields()[at].required());
        match need.of_field(at) {
            Need::Nothing => {}
            part @ Need::Parts(fields) if !fields.is_empty() && !field.fields().is_empty() => {
                list_columns(field, part, &format!("{name}."), columns);
            }
            _ => columns.push(name),
        }
    }
}
