//! `toDebugString`, line for line as Spark prints it.

use super::{Lineage, RddId};
use crate::diagnostic::Sources;

/// A shared parent is printed once for each path to it, which doubles with every diamond.
const MAX_REPEATED_LINES: usize = 5000;
const MAX_BYTES: usize = 64 << 20;

enum Entry {
    First,
    Narrow,
    Shuffled { is_last: bool },
}

/// `cached` gives an RDD's `CachedPartitions` line, if it has one.
pub fn debug_string(
    lineage: &Lineage,
    id: RddId,
    sources: &Sources,
    cached: impl Fn(RddId) -> Option<String>,
) -> String {
    // Spark shows the level of the RDD that was asked on every line.
    let level = lineage.mark(id).storage.map_or(String::new(), |storage| storage.level.description());
    let (mut out, mut seen, mut repeats) = (String::new(), foldhash::HashSet::default(), 0);
    let mut stack = vec![(id, Entry::First, String::new())];
    while let Some((id, entry, prefix)) = stack.pop() {
        repeats += usize::from(!seen.insert(id));
        if repeats > MAX_REPEATED_LINES || out.len() > MAX_BYTES {
            out += "… cut short: shared parents are printed once for each path to them; :lineage shows each RDD once\n";
            break;
        }
        let rdd = &lineage[id];
        let count = format!("({})", rdd.partitions);
        let left = (count.len() - 1) / 2;
        let rail = format!("{}|{}", " ".repeat(left), " ".repeat(count.len() - left));
        let (head, below) = match entry {
            Entry::First => (format!("{count} "), rail),
            Entry::Narrow => (prefix.clone(), prefix),
            Entry::Shuffled { is_last } => {
                let outer = prefix.trim_end().strip_suffix('|').unwrap_or(&prefix);
                (format!("{outer}+-{count} "), format!("{outer}{}{rail}", if is_last { "  " } else { "| " }))
            }
        };
        out += &format!("{head}{} [{level}]\n", description(lineage, id, sources));
        if let Some(line) = cached(id) {
            out += &format!("{below}{}    {line}\n", if matches!(entry, Entry::First) { " " } else { "" });
        }
        for (at, dependency) in rdd.dependencies.iter().enumerate().rev() {
            let is_last = at + 1 == rdd.dependencies.len();
            stack.push((
                dependency.parent(),
                dependency.shuffle().map_or(Entry::Narrow, |_| Entry::Shuffled { is_last }),
                below.clone(),
            ));
        }
    }
    out.pop();
    out
}

/// An RDD's `toString`.
pub fn description(lineage: &Lineage, id: RddId, sources: &Sources) -> String {
    let (rdd, name) = (&lineage[id], lineage.name(id).map_or(String::new(), |name| format!("{name} ")));
    format!("{name}{}[{id}] at {} at {}", rdd.class, rdd.site.operator, sources.site(rdd.site.span))
}
