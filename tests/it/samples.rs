//! With a seed, a sample holds the rows that Spark picks.

use serde_json::{Value, json};

use crate::support::Folder;

struct Recorded {
    jobs: usize,
    value: &'static str,
    expression: &'static str,
}

fn recorded() -> Vec<Recorded> {
    let lines = include_str!("../recorded/samples.tsv").lines().filter(|line| !line.starts_with('#'));
    let read = |line: &'static str| {
        let cells: Vec<&str> = line.split('\t').collect();
        Recorded { jobs: cells[0].parse().unwrap(), value: cells[1], expression: cells[2] }
    };
    lines.map(read).collect()
}

#[test]
fn samples_and_sorts_have_sparks_rows_and_jobs() {
    let cases = recorded();
    let script: String = cases.iter().map(|case| format!("{}.toString\n:jobs\n", case.expression)).collect();
    let shown = Folder::new().objects(&[], &script);
    assert_eq!(shown.len(), 2 * cases.len());
    let mut jobs = 0;
    for (case, shown) in cases.iter().zip(shown.chunks(2)) {
        jobs += case.jobs;
        assert_eq!(shown[0]["value"], case.value, "{}", case.expression);
        assert_eq!(shown[1]["jobs"].as_array().unwrap().len(), jobs, "{}", case.expression);
    }
}

#[test]
fn a_sample_does_not_depend_on_where_batches_end() {
    for sample in ["sample(false, 0.01, 1)", "sample(false, 0.7, 1)", "sample(true, 0.2, 1)", "sample(true, 2, 1)"] {
        let script = format!(
            "whole = parallelize(1 to 20000, 1); ragged = parallelize(1 to 20000, 37).coalesce(1)
             whole.{sample}.collect == ragged.{sample}.collect"
        );
        assert_eq!(Folder::new().value(&script), Value::Bool(true), "{sample}");
    }
}

/// The rows are those of `sample(true, 0.4, -7)` in the recording.
#[test]
fn a_trace_finds_the_rows_that_were_picked() {
    let script = "all = parallelize(1 to 24, 3); all.sources(all.sample(true, 0.4, -7).map(_ * 2)).collect";
    assert_eq!(Folder::new().value(script), json!([1, 4, 7, 8, 13, 15, 16, 20]));
}
