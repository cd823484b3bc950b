//! Scripts whose whole output is kept in a file: the examples, the bad programs and the pictures.

use crate::support::{Folder, files, snapshot};
use regex::Regex;

/// Times differ from run to run, and with them the widths of tables and where their text wraps.
/// So a table that has times is kept as the words of each column.
fn without_times(text: &str) -> String {
    let time = Regex::new(r"[0-9.]+ m?s\b").unwrap();
    let steady = |table: &regex::Captures| {
        if !time.is_match(&table[0]) {
            return table[0].to_string();
        }
        let masked = time.replace_all(&table[0], "TIME").replace("straggler", "succeeded");
        let rows: Vec<Vec<&str>> =
            masked.lines().filter(|line| line.starts_with('│')).map(|line| line.split('│').collect()).collect();
        let column = |at: usize| rows.iter().flat_map(|row| row[at].split_whitespace()).collect::<Vec<_>>().join(" ");
        (1..rows[0].len() - 1).map(|at| format!("│ {}", column(at))).collect::<Vec<_>>().join("\n")
    };
    let text = Regex::new(r"(?m)^┌[─┬]+┐\n([│├].*\n)+└[─┴]+┘").unwrap().replace_all(text, steady);
    Regex::new(r"\d+ stragglers?").unwrap().replace_all(&text, "N stragglers").into_owned()
}

#[test]
fn examples_print_what_they_did() {
    for example in files("examples/*.rddsh") {
        let ran = Folder::new().run(&["--memory", "1G", example.to_str().unwrap()], "");
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""), "{}", example.display());
        snapshot(format!("tests/examples/{}.txt", example.file_stem().unwrap().display()), &without_times(&ran.out));
    }
}

#[test]
fn bad_programs_are_explained() {
    let programs = files("tests/bad/*.rddsh");
    assert!(programs.len() >= 40);
    for program in programs {
        let ran = Folder::new().run(&["--memory", "1G", program.to_str().unwrap()], "");
        assert_eq!(ran.code, Some(1), "{}", program.display());
        snapshot(program.with_extension("txt"), &ran.err);
    }
}

#[test]
fn pictures_are_drawn_as_they_were() {
    let folder = Folder::new();
    let ran = folder.run(&["tests/pictures/all.rddsh"], "");
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    snapshot("tests/pictures/terminal.txt", &ran.out);
    for name in ["dag.svg", "dag.dot", "dag.mmd", "partitions.svg", "shuffle.svg", "bars.svg", "histogram.svg"] {
        snapshot(format!("tests/pictures/{name}"), &folder.read(name));
    }
}

#[test]
fn the_readmes_picture_is_what_its_script_draws() {
    let folder = Folder::new();
    let script = std::fs::read_to_string("docs/picture.rddsh").unwrap();
    folder.write("docs/picture.rddsh", &script).objects(&[], &script);
    snapshot("docs/pagerank.svg", &folder.read("docs/pagerank.svg"));
}

#[test]
fn a_loop_shuffles_its_cache_once_and_is_reported_once() {
    let folder = Folder::new();
    folder.objects(
        &[],
        &format!("{}\n:timeline\n:report page.html\n:dag 0 \"job.dot\"", folder.read("examples/pagerank.rddsh")),
    );
    assert_eq!(folder.read("job.dot").matches("s0_0 ->").count(), 1);
    let page = folder.read("page.html");
    assert_eq!([page.matches("rounds like").count(), page.matches("<title>job 0").count()], [1, 1]);
}

#[test]
fn a_deep_graph_keeps_to_a_slides_width_and_a_path_keeps_its_file_name() {
    let folder = Folder::new();
    let path = "a/folder/with/a/very/long/name/and/then/some/more/sales.txt";
    let script =
        format!("deep = textFile({path:?}){}\n:dag deep \"deep.svg\"\n:dag deep", ".repartition(2)".repeat(12));
    let ran = folder.write(path, "a").run(&[], &script);
    let svg = folder.read("deep.svg");
    let width: usize = Regex::new(r#"width="(\d+)""#).unwrap().captures(&svg).unwrap()[1].parse().unwrap();
    assert!(width < 1500 && svg.contains("stage 12") && svg.contains("/sales.txt") && ran.out.contains("/sales.txt"));
}

#[test]
fn a_timeline_has_every_attempt_and_a_report_keeps_text_as_text() {
    let folder = Folder::new();
    let script = r#"`<b>` = parallelize(List("<script>", "a"), 2).map((_, 1)).groupByKey().mapValues(_.sum)
        :fail `<b>` 0 1
        `<b>`.collect()
        :timeline "time.svg"
        :report page.html"#;
    let tasks = folder.objects(&[], script)[2]["timeline"]["tasks"].as_array().unwrap().clone();
    let count = |flag: &str| tasks.iter().filter(|task| task[flag] == true).count();
    assert_eq!((tasks.len(), count("failed"), count("retry")), (5, 1, 1));
    let page = folder.read("page.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<b>"));
    assert!(page.matches("<svg").count() == 2 && page.contains("reduceByKey(_ + _)"));
}

#[test]
fn a_trace_is_the_same_on_any_number_of_threads() {
    let script = "a = parallelize(1 to 99, 5).keyBy(_ % 7).reduceByKey(_ + _, 3)\n:trace a.join(a.map(_.swap), 4)";
    let [one, many] = ["1", "8"].map(|cores| Folder::new().run(&["--cores", cores], script).out);
    assert!(one.contains("submitStage(2)") && one == many);
}

#[test]
fn looking_changes_no_later_plan() {
    let start = "n = longAccumulator(\"n\")\na = parallelize(1 to 99, 4).map(x => { n.add(1); (x % 7, x) }).reduceByKey(_ + _).cache()\n";
    let looks = ":partitions a\n:describe a\n:plot a\n:compare a a\n:advise a\n:dag a\n";
    let [before, after] = ["", looks].map(|looks| {
        Folder::new()
            .objects(&[], &format!("{start}{looks}:stages a\n:storage\n:jobs\nn.value"))
            .into_iter()
            .rev()
            .take(4)
            .collect::<Vec<_>>()
    });
    assert_eq!(before, after);
}

#[test]
fn a_report_keeps_comments_and_leaves_out_what_is_hidden() {
    let folder = Folder::new();
    let script = "// # Sums <b>\n// Two\n// steps:\n// 1. add `a`\n// 2. look\na = 40 // forty\n\
        // hide\n// The key.\nsecret = parallelize(1 to 9).keyBy(_ % 2).groupByKey().mapValues(_.sum)\nsecret.count()\n// show\n\
        a + 2\n// Before.\n:report page.html\n// After.";
    assert_eq!(folder.objects(&[], script).pop().unwrap()["report"]["statements"], 2);
    let page = folder.read("page.html");
    let parts = [
        "<h2>Sums &lt;b&gt;</h2>",
        "<p>Two steps:</p>",
        ">1. add <code>a</code></p>",
        ">2. look</p>",
        "a = 40 // forty",
        "42",
        "Before.",
        "After.",
    ];
    parts.iter().fold(page.as_str(), |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part}\n{page}")).1);
    assert!(["secret", "The key", "<svg", ":report"].iter().all(|part| !page.contains(part)), "{page}");
}

#[test]
fn rows_and_partitions_are_drawn_in_the_stages_that_compute_them() {
    let folder = Folder::new();
    let script = "shared = parallelize(1 to 4, 2).keyBy(_ % 2)\nboth = shared.reduceByKey(_ + _, 2).join(shared, 2)
        :dag both rows\n:dag both rows \"rows.svg\"\n:dag both partitions \"partitions.svg\"";
    let layers = folder.objects(&[], script)[0]["dag"]["rows"].clone();
    let stages: Vec<_> = layers.as_array().unwrap().iter().map(|layer| layer["stages"].to_string()).collect();
    assert_eq!(stages, ["[0,1]", "[0,1]", "[2]", "[2]"]);
    for picture in ["rows.svg", "partitions.svg"].map(|name| folder.read(name)) {
        assert!(picture.contains(">stages 0, 1<") && picture.contains(">stage 2<"));
    }
}
