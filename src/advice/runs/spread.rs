//! The rules on how a stage's work is cut into tasks: unevenly, too coarsely or too finely.

use super::inputs::scans_row_groups;
use super::{Facts, Finding, time};
use crate::data::text::{counted, short_count};
use crate::history::{Chore, Origin, Partitioning, RanStage, Role, TaskInfo, TaskStatus};

/// A stage is skewed if its longest task takes this many times the median.
const SKEW_FACTOR: f64 = 3.0;
/// A task that is shorter cannot usefully be cut up.
const LONG_SECONDS: f64 = 1.0;
/// A query's first tasks take up to this long to compile its code, however little they read. This is little.
const WARMING_SECONDS: f64 = 5.0;
const LITTLE_BYTES: u64 = 2 << 20;
/// Tasks are tiny if the median is below this, and there are so many, in so many waves.
const TINY_SECONDS: f64 = 0.1;
const MANY_TASKS: usize = 100;
const MANY_WAVES: f64 = 8.0;
/// Spark counts about this much of a task's setting up as running.
const SETUP_SECONDS: f64 = 0.003;

/// A task that still runs may be the very one that holds everything up.
fn counted_tasks<'a>(ran: &RanStage<'a>) -> Vec<&'a TaskInfo> {
    ran.stage.tasks.iter().filter(|task| matches!(task.status, TaskStatus::Succeeded | TaskStatus::Running)).collect()
}

/// Without the time to load its code, which is long for an executor's first tasks.
fn work(task: &TaskInfo) -> f64 {
    match task.measures.run_millis {
        0 => task.elapsed.as_secs_f64(),
        millis => f64::from(millis) / 1000.0,
    }
}

fn median(tasks: &[&TaskInfo], measure: impl Fn(&TaskInfo) -> f64) -> f64 {
    let mut values: Vec<f64> = tasks.iter().map(|task| measure(task)).collect();
    *values.select_nth_unstable_by((tasks.len() - 1) / 2, f64::total_cmp).1
}

fn records(task: &TaskInfo) -> f64 {
    task.rows.map_or(task.measures.read_records as f64, |rows| rows as f64)
}

fn is_sql(ran: &RanStage) -> bool {
    let is_of_a_plan = |name: &str| ["WholeStageCodegen", "Exchange", "AQE"].iter().any(|word| name.starts_with(word));
    ran.job.info.query.is_some() || ran.stage.info.rdds.iter().any(|rdd| is_of_a_plan(&rdd.operator))
}

/// The program has no say in the tasks of a listing, and a `show` or a `take` means to run few.
fn is_sparks_choice(facts: &Facts, ran: &RanStage) -> bool {
    let is_partial = ran.stage.last_rdd().is_some_and(|last| ran.stage.info.partitions < last.partitions);
    let is_limited = || facts.operators(ran).last().is_some_and(|last| last.name.contains("CollectLimit"));
    matches!(ran.stage.chore, Some(Chore::Listing | Chore::Footers)) || is_partial || is_limited()
}

/// It is on by default from Spark 3.2, where only the plan tells.
fn is_adaptive(ran: &RanStage) -> bool {
    let reads_adaptively =
        |name: &str| ["AQE", "CustomShuffle", "ShuffleQueryStage"].iter().any(|it| name.contains(it));
    ran.job.info.settings.is_on("spark.sql.adaptive.enabled").unwrap_or_else(|| {
        // An adaptive query runs each shuffle as a job of its own, so a later job skips it.
        let is_skipped = |id: &usize| ran.job.stage(*id).is_some_and(|parent| parent.attempts == 0);
        ran.stage.info.parents.iter().any(is_skipped)
            || ran.stage.info.rdds.iter().any(|rdd| reads_adaptively(&rdd.operator))
    })
}

fn cure_for_skew(facts: &Facts, ran: &RanStage, longest: &TaskInfo, has_more_rows: bool) -> &'static str {
    let settings = &ran.job.info.settings;
    let has_join = facts.operators(ran).iter().any(|operator| matches!(operator.role, Role::Join(_)));
    let splits_joins = is_adaptive(ran) && settings.is_on("spark.sql.adaptive.skewJoin.enabled") != Some(false);
    // A copy of a task never runs on the same host.
    let executors = &facts.run.history.executors;
    let has_hosts = executors.iter().any(|executor| executor.host != executors[0].host);
    if longest.status == TaskStatus::Running {
        "see what it is doing, in a thread dump of its executor: it may be stuck, or have a heavy key"
    } else if !has_more_rows && has_hosts && settings.is_on("spark.speculation") != Some(true) {
        "its input is no larger, so look for costly rows; if a machine was slow, set spark.speculation=true"
    } else if !has_more_rows {
        "its input is no larger, so look for costly rows"
    } else if ran.stage.info.parents.is_empty() && scans_row_groups(facts, ran) {
        "one task reads a whole row group: write the files with smaller ones, or repartition straight after reading"
    } else if ran.stage.info.parents.is_empty() {
        "its part of the input is larger: even out the input, or repartition straight after reading it"
    } else if !is_sql(ran) {
        "find the heavy key and filter or salt it, or combine before the shuffle with reduceByKey"
    } else if has_join && !splits_joins {
        "filter or salt the join's heavy key, or set spark.sql.adaptive.enabled and spark.sql.adaptive.skewJoin.enabled"
    } else {
        "find the heavy key, which is often null, and filter or salt it"
    }
}

pub fn skewed_stage(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let tasks = counted_tasks(ran);
    let longest = *tasks.iter().max_by(|a, b| work(a).total_cmp(&work(b)))?;
    let usual = median(&tasks, work);
    if work(longest) < (SKEW_FACTOR * usual).max(LONG_SECONDS / 2.0) || is_sparks_choice(facts, ran) {
        return None;
    }
    let mean = tasks.iter().map(|task| work(task)).sum::<f64>() / tasks.len() as f64;
    let (read, usually_read) = (records(longest), median(&tasks, records));
    let mut evidence =
        format!("partition {} took {}, and the median task {}", longest.partition, time(work(longest)), time(usual));
    if longest.status == TaskStatus::Running {
        evidence += "; it had not ended";
    } else if read > 0.0 {
        let (read, usually) = (short_count(read as usize), short_count(usually_read as usize));
        evidence += &format!("; it had {read} records, and the median {usually}");
    }
    let cure = cure_for_skew(facts, ran, longest, read > 2.0 * usually_read);
    Some(Finding {
        message: format!("stage {} waits for its slowest task", ran.stage.info.id),
        evidence,
        cure: cure.into(),
        ..Finding::on(ran, "skewed-stage", (work(longest) - mean).min(facts.slack(ran)))
    })
}

/// Nothing, if the stage can have no more.
fn cure_for_few_tasks(facts: &Facts, ran: &RanStage, count: usize, slots: f64) -> Option<String> {
    let operators = facts.operators(ran);
    let is_coalesced = operators.iter().any(|operator| matches!(operator.role, Role::Coalesce))
        || ran.stage.info.rdds.iter().any(|rdd| rdd.operator.eq_ignore_ascii_case("coalesce"));
    if is_coalesced {
        return Some(format!(
            "coalesce({count}) narrows all of its stage: do the work before it, or use repartition({count}) afterwards"
        ));
    }
    if ran.stage.info.parents.is_empty() {
        let has_format = |format| operators.iter().filter_map(|it| it.source()).any(|source| source.format == format);
        return Some(match ran.stage.chore {
            Some(_) => "give the reader a schema".into(),
            None if has_format("jdbc") => {
                format!("give the reader a partitionColumn, its bounds and numPartitions={slots}")
            }
            None => {
                format!("read the input as {slots} partitions or more, or repartition({slots}) before the costly step")
            }
        });
    }
    if !is_sql(ran) {
        return Some(format!("give the shuffle before it {slots} partitions or more"));
    }
    let plan = facts.plan(ran)?;
    let shuffle = plan.shuffles_into(ran.stage.info.id).next()?;
    let Role::Shuffle(spread) = shuffle.role else { return None };
    let was_coalesced = spread.partitions.is_some_and(|partitions| partitions > count);
    Some(match plan.repartition_call(shuffle) {
        Some(call) if spread.origin != Origin::Columns && !was_coalesced => {
            format!("{call} made them: ask for {slots} or more, unless there must be so few")
        }
        _ if spread.by == Partitioning::Single => {
            matches!(plan.consumer(shuffle)?.role, Role::Window).then_some("give the window a partitionBy")?.into()
        }
        _ if was_coalesced => "Spark merged its partitions by their bytes: lower \
            spark.sql.adaptive.advisoryPartitionSizeInBytes and spark.sql.adaptive.coalescePartitions.minPartitionSize"
            .into(),
        _ => format!("raise spark.sql.shuffle.partitions from {count} to {slots} or more"),
    })
}

pub fn idle_cores(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let (tasks, slots) = (counted_tasks(ran), facts.slots(ran).round());
    let count = ran.stage.info.partitions.max(tasks.len());
    if tasks.is_empty() || count as f64 > slots / 2.0 || median(&tasks, work) < LONG_SECONDS {
        return None;
    }
    let is_warming_up = median(&tasks, work) < WARMING_SECONDS
        && tasks.iter().all(|task| task.measures.read_bytes < LITTLE_BYTES)
        && (is_sql(ran) || ran.stage.chore.is_some());
    if is_warming_up || is_sparks_choice(facts, ran) {
        return None;
    }
    let saves = (median(&tasks, work) * (1.0 - count as f64 / slots)).min(facts.slack(ran));
    let cure = cure_for_few_tasks(facts, ran, count, slots)?;
    Some(Finding {
        message: format!("stage {} has too few tasks for the cores", ran.stage.info.id),
        evidence: format!("{} ran for {}, with room for {slots} at once", counted(count, "task"), time(ran.seconds())),
        cure,
        ..Finding::on(ran, "idle-cores", saves)
    })
}

pub fn tiny_tasks(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let (tasks, slots) = (counted_tasks(ran), facts.slots(ran));
    if tasks.len() < MANY_TASKS || (tasks.len() as f64) < MANY_WAVES * slots || is_sparks_choice(facts, ran) {
        return None;
    }
    let elapsed = |task: &TaskInfo| task.elapsed.as_secs_f64();
    let usual = median(&tasks, elapsed);
    if usual >= TINY_SECONDS {
        return None;
    }
    // The local engine times only the work itself. What its tasks cost beyond that shows as idle cores.
    let overhead = |task: &&TaskInfo| match task.rows {
        Some(_) => 0.0,
        None => elapsed(task) - (f64::from(task.measures.run_millis) / 1000.0 - SETUP_SECONDS).max(0.0),
    };
    let longest = tasks.iter().map(|task| elapsed(task)).fold(0.0, f64::max);
    let saves = tasks.iter().map(overhead).sum::<f64>().max(0.0) / slots + (facts.slack(ran) - longest).max(0.0);
    let fewer = (3.0 * slots).ceil();
    let shuffle = facts.plan(ran).and_then(|plan| Some((plan, plan.shuffles_into(ran.stage.info.id).next()?)));
    let cure = match shuffle.and_then(|(plan, shuffle)| plan.repartition_call(shuffle)) {
        Some(call) => format!("{call} made them: ask for about {fewer}"),
        None if ran.stage.info.parents.is_empty() => {
            format!("read it as about {fewer} partitions, with coalesce({fewer})")
        }
        None if !is_sql(ran) => format!("give the shuffle before it about {fewer} partitions"),
        None if is_adaptive(ran) || ran.job.info.is_of_a_stream => format!("set spark.sql.shuffle.partitions={fewer}"),
        None => format!("set spark.sql.adaptive.enabled=true, or spark.sql.shuffle.partitions={fewer}"),
    };
    Some(Finding {
        message: format!("stage {} spends its time launching tasks", ran.stage.info.id),
        evidence: format!("the median of its {} tasks took {}", tasks.len(), time(usual)),
        cure,
        ..Finding::on(ran, "tiny-tasks", saves.min(ran.seconds()))
    })
}
