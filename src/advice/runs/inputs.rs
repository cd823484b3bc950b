//! The rules on files: those that are read again, that cannot be split, or that are too many.

use std::collections::BTreeMap;
use std::time::Duration;

use super::reads::Read;
use super::{Facts, Finding, time};
use crate::data::text::{counted, large_byte_size};
use crate::history::{Chore, RanStage, Role, Source};

const MIB: f64 = 1048576.0;
/// No core parses text more slowly. The rest of a stage's time went on something else.
const SLOWEST_BYTES_PER_SECOND: f64 = 0.5e6;
/// Only the wanted columns of a columnar file are read, and a cache of them pays only after so many reads.
const MANY_COLUMNAR_READS: usize = 3;
/// Files are small if there are so many, of less than this on average.
const MANY_FILES: u64 = 100;
const SMALL_FILE_BYTES: f64 = MIB;
/// Opening a file takes up to this long, on an object store; and once it is open, it is read at about this rate.
const OPENING_SECONDS: f64 = 0.1;
const USUAL_BYTES_PER_SECOND: f64 = 10e6;

impl Facts<'_> {
    /// The most of its stage's tasks' time that a read can have taken.
    fn cost(&self, read: &Read) -> f64 {
        let whole = read.share * self.stages[read.stage].stage.task_seconds();
        match read.scan.and_then(|scan| Some(scan.figures.seconds()? / scan.stages.len().max(1) as f64)) {
            Some(measured) => measured.min(whole),
            None if read.is_text => whole.min(read.bytes as f64 / SLOWEST_BYTES_PER_SECOND),
            None if read.format == "jdbc" => whole,
            None => 0.0,
        }
    }

    fn is_inference(&self, read: &Read) -> bool {
        self.stages[read.stage].stage.chore == Some(Chore::Inference)
    }
}

pub fn repeated_scans(facts: &Facts) -> Vec<Finding> {
    let mut by_data: BTreeMap<usize, Vec<&Read>> = BTreeMap::new();
    for read in facts.reads.iter().filter(|read| !facts.stages[read.stage].job.info.is_of_a_stream) {
        by_data.entry(read.data).or_default().push(read);
    }
    by_data.values().filter_map(|reads| repeated_scan(facts, reads)).collect()
}

fn repeated_scan(facts: &Facts, reads: &[&Read]) -> Option<Finding> {
    let (inferences, scans): (Vec<&Read>, Vec<&Read>) = reads.iter().partition(|read| facts.is_inference(read));
    let first = *scans.first().unwrap_or(&reads[0]);
    if reads.len() < if first.is_text || first.format == "jdbc" { 2 } else { MANY_COLUMNAR_READS } {
        return None;
    }
    let on_the_clock = |read: &Read, cost: f64| facts.on_the_clock(&facts.stages[read.stage], cost);
    // Nothing times the parsing of text, but it can have cost no more than the cheapest stage that did it.
    let cheapest = scans.iter().map(|read| facts.cost(read)).fold(f64::INFINITY, f64::min);
    let of_repeats: f64 = scans.iter().skip(1).map(|read| on_the_clock(read, cheapest)).sum();
    let of_inference: f64 = inferences.iter().map(|read| on_the_clock(read, facts.cost(read))).sum();
    let in_all: f64 =
        reads.iter().map(|read| on_the_clock(read, read.share * facts.stages[read.stage].stage.task_seconds())).sum();
    let size = if first.bytes > 0 { format!("has {}, and ", large_byte_size(first.bytes)) } else { String::new() };
    let mut evidence = format!("it {size}was read by stages that took {} of {}", time(in_all), time(facts.seconds));
    let mut cures = Vec::new();
    if !inferences.is_empty() {
        evidence += &format!("; inferring its schema took {}", time(of_inference));
        cures.push("give the reader a schema");
    }
    if scans.len() > 1 {
        cures.push(match first.is_text {
            true => "cache() the columns that are used, or write them once as Parquet and read that",
            false => "compute all that is wanted of it in one pass, or cache() what is left after its filters",
        });
    }
    let mut stages: Vec<_> = reads.iter().map(|read| facts.stages[read.stage].stage.info.id).collect();
    stages.dedup();
    Some(Finding {
        message: format!("{} is read {} times", first.name(), reads.len()),
        evidence,
        cure: cures.join("; and "),
        topic: first.data.to_string(),
        stages,
        ..Finding::on(&facts.stages[first.stage], "repeated-scan", of_repeats + of_inference)
    })
}

/// The most that Spark gives one task of files that it can split.
fn split_bytes(facts: &Facts, ran: &RanStage) -> f64 {
    let settings = &ran.job.info.settings;
    let most = settings.bytes("spark.sql.files.maxPartitionBytes").map_or(128.0 * MIB, |bytes| bytes as f64);
    let least_tasks = ["spark.sql.files.minPartitionNum", "spark.default.parallelism"].map(|key| settings.number(key));
    // Spark goes by the cores that it had when it planned the scan.
    let cores = facts.run.cores.mean(&(ran.job.info.time..ran.job.info.time + Duration::from_millis(1)));
    let tasks = least_tasks[0].or(least_tasks[1]).unwrap_or(cores).max(1.0);
    // It counts 4 MiB for opening each file.
    most.min(ran.stage.input.bytes as f64 / tasks + 4.0 * MIB)
}

/// The input of a stage that gave a task a whole file; and whether its name says that it is compressed.
fn unsplit_file(facts: &Facts, at: usize) -> Option<(String, bool)> {
    let ran = &facts.stages[at];
    let rdds = &ran.stage.info.rdds;
    if rdds.iter().any(|rdd| rdd.operator.eq_ignore_ascii_case("coalesce")) {
        return None;
    }
    let Some(read) = facts.reads_of(at).iter().max_by_key(|read| read.bytes) else {
        let is_whole =
            ran.stage.succeeded >= ran.stage.last_rdd()?.partitions && rdds.iter().all(|it| it.kept.is_none());
        let path = rdds.iter().filter_map(|rdd| rdd.name.as_ref()).find(|path| Source::names_a_packed_file(path))?;
        return is_whole.then(|| (path.clone(), true));
    };
    let is_packed = read.source().is_some_and(|source| source.is_packed);
    let is_oversized = ran.stage.input.most_bytes as f64 > 1.5 * split_bytes(facts, ran);
    (read.is_text && (is_packed || is_oversized)).then(|| (read.name(), is_packed))
}

pub fn unsplittable_input(facts: &Facts, at: usize) -> Option<Finding> {
    let ran = &facts.stages[at];
    let (name, is_packed) = unsplit_file(facts, at)?;
    let (slots, most) = (facts.slots(ran), ran.stage.input.most_bytes);
    let longest = ran.stage.successes().max_by_key(|task| task.elapsed)?;
    let (seconds, even) = (longest.elapsed.as_secs_f64(), ran.stage.task_seconds() / slots);
    if (most as f64) < MIB || seconds < 1.5 * even || 2 * longest.measures.read_bytes < most {
        return None;
    }
    let why = if is_packed { "as it is compressed" } else { "as it is compressed, or read with multiLine" };
    Some(Finding {
        message: format!("{name} cannot be split among tasks"),
        evidence: format!(
            "one task read {} in {}, {why}; the stage had {}, with room for {slots:.0} at once",
            large_byte_size(longest.measures.read_bytes),
            time(seconds),
            counted(ran.stage.succeeded, "task"),
        ),
        cure: format!(
            "a gzip file is one task: store it unpacked, as Parquet, or as {slots:.0} files or more. If it must stay \
             so, repartition({slots:.0}) after reading it spreads the later steps"
        ),
        topic: name,
        ..Finding::on(ran, "unsplittable-input", (seconds - even).min(facts.slack(ran)))
    })
}

pub fn small_files(facts: &Facts) -> Vec<Finding> {
    let mut found: Vec<Finding> = Vec::new();
    // A listing is charged to the first scan of small files after it.
    let mut listed_until = 0;
    for read in &facts.reads {
        let ran = &facts.stages[read.stage];
        let Some(files) = read.scan.and_then(|scan| scan.figures.files) else { continue };
        let mean = read.bytes as f64 / files.max(1) as f64;
        if files < MANY_FILES || (files as f64) < 4.0 * facts.slots(ran) || mean >= SMALL_FILE_BYTES || read.bytes == 0
        {
            continue;
        }
        let measured = read.scan.and_then(|scan| scan.figures.seconds());
        let whole = read.share * ran.stage.task_seconds();
        let opening = measured.unwrap_or(whole).min(whole) - read.bytes as f64 / USUAL_BYTES_PER_SECOND;
        let opening = opening.clamp(0.0, files as f64 * OPENING_SECONDS);
        let earlier = facts.stages[listed_until.min(read.stage)..read.stage].iter().rev();
        let just_before = earlier.take_while(|ran| ran.stage.chore.is_some() || ran.stage.tasks.len() == 1);
        let listings: Vec<&RanStage> = just_before.filter(|ran| ran.stage.chore == Some(Chore::Listing)).collect();
        listed_until = read.stage;
        let listing: f64 = listings.iter().map(|ran| ran.seconds()).sum();
        let mut evidence = format!(
            "its {files} files have {} on average, and reading them took {}",
            large_byte_size(mean as u64),
            time(facts.on_the_clock(ran, whole))
        );
        if !listings.is_empty() {
            evidence += &format!(", after {} of listing", time(listing));
        }
        found.push(Finding {
            message: format!("{} is in too many small files", read.name()),
            evidence,
            cure: "compact them into files of about 128 MiB: where they are written, repartition by the columns of \
                   partitionBy first, or partition by fewer"
                .into(),
            topic: read.name(),
            stages: listings.iter().rev().chain([&ran]).map(|ran| ran.stage.info.id).collect(),
            ..Finding::on(ran, "small-files", facts.on_the_clock(ran, opening) + listing)
        });
    }
    found
}

/// Whether a stage scans files whose pieces are row groups.
pub fn scans_row_groups(facts: &Facts, ran: &RanStage) -> bool {
    let is_columnar = |role: &Role| matches!(role, Role::Scan(it) if ["parquet", "orc"].contains(&it.format.as_str()));
    facts.operators(ran).iter().any(|operator| is_columnar(&operator.role))
}
