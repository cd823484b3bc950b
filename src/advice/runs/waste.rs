//! The rules on time that tasks spent for nothing: spilling and collecting garbage.

use super::{Facts, Finding, time};
use crate::data::text::{counted, large_byte_size};
use crate::history::{RanStage, TaskInfo};

/// A log does not time spills. A spilled byte is taken to be packed, written, read and unpacked at this rate.
const SPILL_BYTES_PER_SECOND: f64 = 20e6;
/// Where Spark's UI marks garbage collection in red.
const MUCH_GC: f64 = 0.1;

pub fn seconds<'a>(tasks: impl IntoIterator<Item = &'a TaskInfo>) -> f64 {
    tasks.into_iter().map(|task| task.elapsed.as_secs_f64()).sum()
}

pub fn spill(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let spilling: Vec<&TaskInfo> = ran.stage.tasks.iter().filter(|task| task.measures.spilled_bytes > 0).collect();
    let most = spilling.iter().map(|task| task.measures.spilled_bytes).max()?;
    let (bytes, spent) = (ran.stage.total(|task| task.measures.spilled_bytes), seconds(spilling.iter().copied()));
    let cost = (bytes as f64 / SPILL_BYTES_PER_SECOND).min(spent / 2.0);
    let cure = if 4 * spilling.len() <= ran.stage.tasks.len() {
        "only its largest partitions spill: spread their keys, or raise spark.executor.memory"
    } else {
        "use more partitions, so that each fits; or raise spark.executor.memory, or lower spark.executor.cores"
    };
    Some(Finding {
        message: format!("stage {} does not fit in memory", ran.stage.info.id),
        evidence: format!(
            "{} of its {} spilled {} to disk, and one of them {}",
            spilling.len(),
            counted(ran.stage.tasks.len(), "task"),
            large_byte_size(bytes),
            large_byte_size(most)
        ),
        cure: cure.into(),
        // As the cost is a guess, what counts is how much of the run those tasks were.
        stake: facts.on_the_clock(ran, spent),
        ..Finding::on(ran, "spill", facts.on_the_clock(ran, cost))
    })
}

pub fn gc_time(facts: &Facts, ran: &RanStage) -> Option<Finding> {
    let collecting = ran.stage.total(|task| task.measures.gc_millis.into()) as f64 / 1000.0;
    let share = (collecting / seconds(&ran.stage.tasks).max(1e-9)).min(1.0);
    (share >= MUCH_GC).then(|| Finding {
        message: format!("stage {} spends its time collecting garbage", ran.stage.info.id),
        evidence: format!("that took {}, which is {:.0}% of its tasks' time", time(collecting), 100.0 * share),
        cure: "raise spark.executor.memory, cache less or serialised, or make fewer objects for each row".into(),
        ..Finding::on(ran, "gc-time", facts.on_the_clock(ran, collecting))
    })
}
