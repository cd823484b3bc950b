//! The exercises, and the figures of a job that they check.

use regex::{NoExpand, Regex};
use serde_json::json;

use crate::support::{Folder, files};

/// An exercise with other lines in place of those that the student is to change.
fn answered(exercise: &str, answer: &str) -> String {
    let part = Regex::new(r"// Your part:\n(.+\n)+").unwrap();
    assert!(part.is_match(exercise));
    part.replace(exercise, NoExpand(answer)).into_owned()
}

#[test]
fn each_exercise_fails_with_a_hint_until_it_is_solved() {
    let (folder, exercises) = (Folder::new(), files("examples/exercises/*.rddsh"));
    assert_eq!(exercises.len(), 6);
    for path in exercises {
        let solution = path.with_file_name("solutions").join(path.file_name().unwrap()).with_extension("txt");
        let [exercise, solution] = [path, solution].map(|path| std::fs::read_to_string(path).unwrap());
        for cores in ["1", "4"] {
            folder.fails(&["--cores", cores], &exercise, &["assertion failed: "]);
            let solved = folder.objects(&["--cores", cores], &answered(&exercise, &solution));
            assert_eq!(solved.last(), Some(&json!({"println": "Solved."})));
        }
    }
}

#[test]
fn a_near_miss_gets_its_own_hint_and_another_way_is_accepted() {
    let folder = Folder::new();
    let read = |name: &str| folder.read(&format!("examples/exercises/{name}.rddsh"));
    let misses = [
        ("1-count-the-stages", "stages = 3; tasks = 3\n", "the stages are right"),
        (
            "3-shuffle-less",
            "means = landings.mapValues(_.toDouble).reduceByKey((a, b) => (a + b) / 2)\n",
            "the rows have changed",
        ),
        ("4-remove-a-shuffle", "report = kilos.join(trips)\n", "the rows have changed"),
        ("5-fix-a-skew", "named = trips.join(ports).repartition(4)\n", "a shuffle after the join"),
    ];
    for (name, answer, hint) in misses {
        folder.fails(&[], &answered(&read(name), answer), &[&format!("assertion failed: {hint}")]);
    }
    let salted = "named = trips.map((port, n) => ((port, n / 4 % 16), n))
        .join(ports.flatMap((port, name) => (0 until 16).map(salt => ((port, salt), name))), 8)
        .map((key, both) => (key._1, both))\n";
    folder.objects(&[], &answered(&read("5-fix-a-skew"), salted));
}

#[test]
fn a_script_can_ask_for_the_figures_of_a_job() {
    let script = "n = longAccumulator(\"n\")
        a = parallelize(1 to 100, 4).map(x => { n.add(1); (x % 5, x) }).reduceByKey(_ + _, 2)
        a.jobStats(); n.value
        a.count(); lastJobStats()
        :fail a 0 1
        a.count(); a.jobStats(); lastJobStats()";
    let stats = |stages, skipped, tasks, records| json!({"stages": stages, "skippedStages": skipped, "tasks": tasks, "shuffleRecords": records});
    // Each of the four map tasks writes one record for each of the five keys.
    let whole = stats(2, 0, 6, 20);
    let expected = json!([whole, 0, 5, whole, 5, whole, stats(1, 1, 3, 0)]);
    assert_eq!(json!(Folder::new().values(&[], script)), expected);
    Folder::new().fails(&[], "lastJobStats()", &["no job has run yet"]);
    Folder::new().fails(&["--export"], "parallelize(1 to 2).jobStats()", &["jobStats runs only locally"]);
    assert_eq!(Folder::new().value("jobStats = (jobStats = 1); lastJobStats = 2; jobStats.jobStats + lastJobStats"), 3);
}
