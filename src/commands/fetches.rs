//! The part of `:stages` that says what a job will fetch from stores.

use serde_json::json;

use crate::data::text::{counted, large_byte_size};
use crate::driver::{Job, plan_for};
use crate::executor::Wanted;
use crate::interpreter::Context;
use crate::lineage::Compute;
use crate::output::Report;
use crate::stores::Traffic;

/// Adds a sentence for each input in a store, and in JSON its figures to the stage that reads it.
pub fn with_fetches(mut report: Report, context: &Context, job: &Job) -> Report {
    let (lineage, plan) = (&context.driver.lineage, plan_for(context.driver, job, false));
    for rdd in lineage.ancestry([job.rdd]) {
        let Compute::Read(input) = &lineage[rdd].compute else { continue };
        let stored = input.bytes_in_stores();
        let stages = report.json["stages"].as_array_mut().into_iter().flatten();
        let mut readers =
            stages.filter(|stage| stage["rdds"].as_array().is_some_and(|rdds| rdds.contains(&json!(rdd))));
        let Some(stage) = readers.find(|stage| stored > 0 && stage["tasks"] != 0) else { continue };
        let wanted = Wanted { rdd, input: &**input, need: plan.need(rdd), pushdown: plan.pushdown_into(rdd) };
        let Traffic { bytes, requests } = wanted.cost();
        for (key, more) in [("fetchedBytes", bytes), ("requests", requests)] {
            stage[key] = (stage[key].as_u64().unwrap_or(0) + more).into();
        }
        report = report.text(format!(
            "RDD {rdd} fetches about {} of the {} in {}, in {}.",
            large_byte_size(bytes),
            large_byte_size(stored),
            lineage.name(rdd).unwrap_or("the store"),
            counted(requests as usize, "request")
        ));
    }
    report
}
