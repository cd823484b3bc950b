//! Each mode against a kill, Ctrl-C and another save, at every step of its commit.
//!
//! A commit asks before each step whether to go on. A copy of the disk made then is what `kill -9` would leave.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Destination, mend_tables};
use crate::data::{Column, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::globs::is_hidden;
use crate::formats::tree::Tree;
use crate::formats::{Layout, Mode, Save};

/// The numbers in each folder, in order.
type Table = BTreeMap<PathBuf, Vec<i64>>;

struct Job {
    name: &'static str,
    mode: Mode,
    levels: usize,
    rows: Table,
}

const PARTS: usize = 3;

impl Job {
    /// Its numbers start at `first`.
    fn random(name: &'static str, mode: Mode, levels: usize, first: i64, random: &mut fastrand::Rng) -> Job {
        let mut rows = Table::new();
        for number in first..first + random.i64(3..12) {
            let folder = (0..levels).map(|level| format!("k{level}={}", random.u8(..3))).collect();
            rows.entry(folder).or_default().push(number);
        }
        Job { name, mode, levels, rows }
    }

    fn staged(&self, disk: &Path) -> Destination {
        let folders = (0..self.levels).map(|level| (format!("k{level}"), Type::Int)).collect();
        let save = Save::new(disk.join(self.name).to_str().unwrap(), Layout::Text, self.mode, Type::Int, folders);
        let output = Destination::prepare(save.unwrap(), || Ok(())).unwrap();
        for (folder, numbers) in &self.rows {
            for part in 0..PARTS {
                let mut writer = output.part(folder.to_str().unwrap(), part).unwrap();
                writer.write(&Column::ints(numbers.iter().copied().skip(part).step_by(PARTS))).unwrap();
                writer.finish().unwrap();
            }
        }
        output
    }

    fn run(&self, disk: &Path, go_on: impl Fn() -> Result<()>) -> Result<()> {
        self.staged(disk).commit(PARTS, go_on)
    }

    /// What the table should be afterwards.
    fn applied_to(&self, old: &Table) -> Table {
        let mut table = if self.mode == Mode::Overwrite { Table::new() } else { old.clone() };
        for (folder, numbers) in &self.rows {
            let held = table.entry(folder.clone()).or_default();
            held.retain(|_| self.mode == Mode::Append);
            held.extend(numbers);
            held.sort();
        }
        table
    }
}

fn read(path: &Path) -> Table {
    fn walk(path: &Path, folder: &Path, table: &mut Table) {
        if path.is_file() {
            let numbers = table.entry(folder.into()).or_default();
            numbers.extend(fs::read_to_string(path).unwrap().lines().map(|line| line.parse::<i64>().unwrap()));
            return numbers.sort();
        }
        for entry in Tree::default().entries(path).unwrap_or_default().into_iter().filter(|entry| !is_hidden(entry)) {
            let inner = if entry.is_dir() { folder.join(entry.file_name().unwrap()) } else { folder.into() };
            walk(&entry, &inner, table);
        }
    }
    let mut table = Table::new();
    walk(path, Path::new(""), &mut table);
    table
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    Tree::default().entries(from).unwrap().iter().for_each(|entry| copy(entry, &to.join(entry.file_name().unwrap())));
}

/// Every path on the disk, the hidden ones too.
fn paths(disk: &Path) -> Vec<PathBuf> {
    glob::glob(disk.join("**/*").to_str().unwrap()).unwrap().flatten().collect()
}

/// Gives a disk with a table on it, that table, and a job that changes it.
fn for_each_case(check: impl Fn(&Path, &Table, &Job)) {
    let cases = [
        ("table", Mode::Append, 0),
        ("table", Mode::Append, 2),
        ("table", Mode::OverwritePartitions, 1),
        ("table", Mode::OverwritePartitions, 2),
        ("table", Mode::Overwrite, 1),
        ("table.txt", Mode::Append, 0),
        ("table.txt", Mode::Overwrite, 0),
    ];
    for seed in 0..4 {
        for (name, mode, levels) in cases {
            let (disk, random) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(seed));
            let first = Job::random(name, Mode::New, levels, 0, random);
            first.run(disk.path(), || Ok(())).unwrap();
            check(disk.path(), &first.rows, &Job::random(name, mode, levels, 100, random));
        }
    }
}

#[test]
fn after_a_kill_at_any_step_the_table_reads_as_before_and_the_job_can_run_again() {
    for_each_case(|disk, old, job| {
        let (copies, steps) = (tempfile::tempdir().unwrap(), Cell::new(0));
        let keep_copy = || {
            copy(disk, &copies.path().join(steps.replace(steps.get() + 1).to_string()));
            Ok(())
        };
        job.run(disk, keep_copy).unwrap();
        let new = job.applied_to(old);
        assert!(read(&disk.join(job.name)) == new && steps.get() > 2);
        for step in 0..steps.get() {
            let (killed, reread) = (copies.path().join(step.to_string()), copies.path().join(format!("{step} read")));
            for (folder, numbers) in read(&killed.join(job.name)) {
                let is_whole = [old, &new].iter().any(|table| table.get(&folder) == Some(&numbers));
                assert!(is_whole || job.mode == Mode::Append && numbers.iter().all(|n| new[&folder].contains(n)));
            }
            copy(&killed, &reread);
            mend_tables(reread.join(job.name).to_str().unwrap()).unwrap();
            assert_eq!(read(&reread.join(job.name)), *old, "step {step}");
            job.run(&killed, || Ok(())).unwrap();
            assert_eq!(read(&killed.join(job.name)), new, "step {step}");
            assert!(paths(&killed).iter().all(|path| !path.to_string_lossy().contains("rddsh-")), "nothing is left");
        }
    });
}

#[test]
fn ctrl_c_at_any_step_leaves_the_disk_as_it_was() {
    for_each_case(|disk, old, job| {
        let before = paths(disk);
        for allowed in 0.. {
            let steps = Cell::new(0);
            let go_on =
                || if steps.replace(steps.get() + 1) < allowed { Ok(()) } else { Err(Diagnostic::interrupted()) };
            if job.run(disk, go_on).is_ok() {
                break;
            }
            assert_eq!((&read(&disk.join(job.name)), &paths(disk)), (old, &before));
        }
        assert_eq!(read(&disk.join(job.name)), job.applied_to(old));
    });
}

#[test]
fn a_save_that_is_overtaken_at_the_last_moment_replaces_nothing() {
    let disk = tempfile::tempdir().unwrap();
    let path = disk.path().join("out.txt");
    let late = Job::random("out.txt", Mode::New, 0, 0, &mut fastrand::Rng::with_seed(0)).staged(disk.path());
    fs::write(&path, "first\n").unwrap();
    assert!(late.put_in_new_place(&late.part_path("", 0)).is_err());
    assert!(late.commit(PARTS, || Ok(())).is_err_and(|error| error.message.contains("already exists")));
    assert_eq!(fs::read_to_string(path).unwrap(), "first\n");
}
