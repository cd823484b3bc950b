//! The part of `:stages` that says what a job will leave undone.

use serde_json::json;

use crate::data::quoted_field;
use crate::data::text::counted;
use crate::driver::{Job, plan_for};
use crate::interpreter::Context;
use crate::output::Report;
use crate::plan::{Note, notes};

/// Adds the plan's notes: as sentences, and in JSON to the stages that they concern.
pub fn with_plan(mut report: Report, context: &Context, job: &Job) -> Report {
    let lineage = &context.driver.lineage;
    for note in notes(&plan_for(context.driver, job, false), lineage, &context.screen.sources) {
        let (rdd, key, json, sentence) = match note {
            Note::Source { rdd, columns, width, tests } => {
                let name = lineage.name(rdd).unwrap_or("the file");
                let is_all =
                    columns == lineage[rdd].row.field_names().iter().map(|it| quoted_field(it)).collect::<Vec<_>>();
                let mut sentence = match &columns[..] {
                    [] => format!("RDD {rdd} only counts the rows of {name}."),
                    _ if is_all => format!("RDD {rdd} reads all {} of {name}.", counted(width, "column")),
                    some => format!(
                        "RDD {rdd} reads only {} of {name}, which has {}.",
                        some.join(", "),
                        counted(width, "column")
                    ),
                };
                if !tests.is_empty() {
                    sentence += &format!(" Before it decodes a row's other columns, it tests: {}", tests.join("; "));
                }
                (rdd, "reads", json!({"rdd": rdd, "columns": columns, "filters": tests}), sentence)
            }
            Note::SkippedFiles { source, filter, skipped, files } => {
                let (name, kept) = (lineage.name(source).unwrap_or("the table"), lineage.mention(filter));
                let all = counted(files, "file");
                let sentence = format!("For {kept}, it skips {skipped} of the {all} of {name}, by what the log says.");
                let json = json!({"rdd": source, "filter": filter, "skipped": skipped, "files": files});
                (source, "skippedFiles", json, sentence)
            }
            Note::KeyFilter { join, large, small, is_early } => {
                let [join, large_side, small_side] = [join, large, small].map(|rdd| lineage.mention(rdd));
                let mut sentence = format!(
                    "For {join}, {small_side} runs first, and rows of {large_side} that lack its keys are counted but not stored."
                );
                if is_early {
                    sentence += " In Parquet files, only the keys of those are decoded.";
                }
                (large, "keyFilters", json!({"rdd": large, "keysOf": small}), sentence)
            }
            Note::FirstRanks { sort, filter, count } => {
                let [sorted, kept] = [sort, filter].map(|rdd| lineage.mention(rdd));
                let sentence = format!(
                    "As {kept} keeps no rank above {count}, {sorted} sorts only rows that may have such a rank."
                );
                (sort, "firstRanks", json!({"rdd": sort, "filter": filter, "ranks": count}), sentence)
            }
        };
        let stages = report.json["stages"].as_array_mut().into_iter().flatten();
        for stage in stages.filter(|stage| stage["rdds"].as_array().is_some_and(|rdds| rdds.contains(&json!(rdd)))) {
            match stage[key].as_array_mut() {
                Some(earlier) => earlier.push(json.clone()),
                None => stage[key] = json!([json]),
            }
        }
        report = report.text(sentence);
    }
    report
}
