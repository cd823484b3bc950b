//! Which files of a log give a version of its table.

use std::collections::{BTreeMap, BTreeSet};

use super::root::Root;
use crate::diagnostic::{Diagnostic, Result};

/// What a log's folder holds. It is always listed whole, as `_last_checkpoint` is only a hint.
#[derive(Default)]
pub struct Log {
    commits: BTreeSet<u64>,
    /// For each version that has a whole checkpoint, the names of its files.
    checkpoints: BTreeMap<u64, Vec<String>>,
    /// The highest version that any of its files belongs to.
    latest: Option<u64>,
}

/// The names of the files to replay, in order.
pub struct Segment {
    pub version: u64,
    pub checkpoint: Vec<String>,
    pub commits: Vec<String>,
}

fn number(text: &str, digits: usize) -> Option<u64> {
    (text.len() == digits && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

pub fn commit_name(version: u64) -> String {
    format!("{version:020}.json")
}

impl Log {
    pub fn of(mut names: Vec<String>) -> Log {
        names.sort();
        let mut log = Log::default();
        // By version and number of parts.
        let mut in_parts: BTreeMap<(u64, u64), Vec<String>> = BTreeMap::new();
        for name in &names {
            let steps: Vec<&str> = name.split('.').collect();
            let Some(version) = number(steps[0], 20).filter(|version| i64::try_from(*version).is_ok()) else {
                continue;
            };
            match steps[1..] {
                ["json"] => _ = log.commits.insert(version),
                ["checkpoint", "parquet"] | ["checkpoint", _, "json" | "parquet"] => {
                    log.checkpoints.insert(version, vec![name.clone()]);
                }
                ["checkpoint", part, count, "parquet"] => {
                    let Some((part, count)) = number(part, 10).zip(number(count, 10)) else { continue };
                    if (1..=count).contains(&part) {
                        in_parts.entry((version, count)).or_default().push(name.clone());
                    }
                }
                _ => continue,
            }
            log.latest = Some(version);
        }
        // A writer may have died between two parts.
        for ((version, count), parts) in in_parts {
            if parts.len() as u64 == count {
                log.checkpoints.entry(version).or_insert(parts);
            }
        }
        log
    }

    /// The way to the `wanted` version, or else to the latest.
    pub fn segment(&self, root: &Root, wanted: Option<u64>) -> Result<Segment> {
        let Some(latest) = self.latest else { return Err(root.damaged("it has no commit")) };
        let version = wanted.unwrap_or(latest);
        if version > latest {
            return Err(Diagnostic::error(format!("{root} has no version {version}: its latest is {latest}")));
        }
        let checkpoint = self.checkpoints.range(..=version).next_back();
        let versions = checkpoint.map_or(0, |(at, _)| at + 1)..=version;
        match versions.clone().find(|version| !self.commits.contains(version)) {
            None => Ok(Segment {
                version,
                checkpoint: checkpoint.map_or(Vec::new(), |(_, names)| names.clone()),
                commits: versions.map(commit_name).collect(),
            }),
            Some(missing) => Err(match self.checkpoints.range(version..).next() {
                Some((next, _)) => {
                    Diagnostic::error(format!("version {version} of {root} is gone: its log lacks commit {missing}"))
                        .help(format!("the next version that can be read is {next}, and the latest is {latest}"))
                }
                None => root.damaged(format!("it lacks {}", commit_name(missing))),
            }),
        }
    }
}
