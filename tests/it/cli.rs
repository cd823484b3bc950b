//! Flags, exit codes, pipes and formats.

use crate::support::Folder;
use serde_json::json;
use std::io::{BufRead, BufReader};

#[test]
fn exit_codes_tell_errors_from_wrong_usage() {
    let folder = Folder::new();
    let code = |args: &[&str]| folder.run(args, "").code.unwrap();
    assert_eq!([code(&["-e", "1"]), code(&["-e", "1 / 0"]), code(&["absent.rddsh"])], [0, 1, 1]);
    assert_eq!([code(&["--cores", "0"]), code(&["--format", "xml"]), code(&["--memory", "lots"])], [2, 2, 2]);
}

#[test]
fn a_script_is_parsed_whole_and_stops_at_its_first_error() {
    let folder = Folder::new();
    assert_eq!(folder.run(&[], "println(1)\nprintln(2").out, "");
    assert_eq!(folder.run(&[], "println(1)\n1 / 0\nprintln(2)").out, "1\n");
}

#[test]
fn a_script_gets_its_arguments_and_piped_data() {
    let folder = Folder::new();
    folder.write("s.rddsh", "\u{feff}#!/usr/bin/env rddsh\r\nstdin().filter(_.contains(args(0))).count\r\n");
    assert_eq!(folder.run(&["s.rddsh", "b"], "ab\nb\nc\n").out, "2\n");
}

#[test]
fn check_runs_no_job() {
    let folder = Folder::new();
    let ran = folder.run(&["--check"], "parallelize(1 to 3).map(_ / 0).saveAsTextFile(\"out\")");
    assert!(ran.code == Some(0) && ran.err.contains("No job ran") && !folder.path("out").exists());
    folder.fails(&["--check"], "if (false) { parallelize(1 to 3).mapValues(_ + 1) }", &["pairs"]);
}

#[test]
fn formats_keep_text_as_text() {
    let script = r#"List((name = "a|*b*,\"c\"\td", n = 1), (name = "\u001b[2J", n = None))"#;
    let printed = |format| Folder::new().run(&["--format", format], script).out;
    assert_eq!(printed("csv"), "name,n\n\"a|*b*,\"\"c\"\"\td\",1\n\x1b[2J,\n");
    assert_eq!(printed("plain"), "a|*b*,\"c\"\\td\t1\n\x1b[2J\tNone\n");
    assert!(printed("markdown").contains(r"| a\|\*b\*,") && !printed("table").contains('\x1b'));
    assert_eq!(Folder::new().value(script)[1], json!({"name": "\x1b[2J", "n": null}));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut child = folder.command(&["-e", "for (n <- 1 to 1000000000) println(n)"]).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "1");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn an_interrupted_script_exits_with_130() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = Folder::new();
    let mut child = folder.command(&["-e", "println(1); parallelize(1 to 1000000000000000).sum"]).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_failed_statement_at_the_prompt_changes_nothing_and_is_not_saved() {
    let folder = Folder::new();
    let typed = "a = parallelize(1 to 3)\n|> map(_ * 2)\nn = 1\nfor (i <- 1 to 3) { n = n + 6 / (2 - i) }\n(n, a.sum)\n:save s.rddsh\n";
    let shown = folder.run(&["-i", "--format", "json"], typed).objects();
    assert_eq!(shown[0]["value"], json!([1, 12.0]));
    assert_eq!(folder.value(":load s.rddsh"), json!([1, 12.0]));
}

#[test]
fn after_a_failed_job_tasks_shows_its_stage_and_a_saved_script_still_runs() {
    let folder = Folder::new();
    let typed =
        "a = parallelize(0 to 3, 1)\na.keyBy(1 / _).groupByKey().count\n:tasks\na.count\n:stages 1\n:save s.rddsh\n";
    let shown = folder.run(&["-i", "--format", "json"], typed).objects();
    assert_eq!(shown[0]["tasks"]["tasks"][0]["status"], "failed");
    assert!(!folder.read("s.rddsh").contains(":stages"));
}

#[test]
fn the_init_file_is_for_the_prompt_only() {
    let folder = Folder::new();
    folder
        .write("config/rddsh/init.rddsh", "answer = 42")
        .write("Library/Application Support/rddsh/init.rddsh", "answer = 42");
    assert_eq!(folder.run(&["-i"], "answer\n").out, "42\n");
    folder.fails(&[], "answer", &["unknown name"]);
}

#[test]
fn after_a_known_loss_the_plan_is_what_runs() {
    let script =
        "a = parallelize(1 to 99, 6).keyBy(_ % 7)\nb = a.groupByKey(4).cache()\nc = b.map(_.swap).reduceByKey(_ + _, 5)
        n = c.count\n:kill 1\n:stages c\n:submit c";
    let shown = Folder::new().objects(&["--cores", "3"], script);
    let tasks = |at: usize| {
        shown[at]["stages"].as_array().unwrap().iter().map(|stage| stage["tasks"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(tasks(1), [2, 1, 5]);
    assert_eq!(tasks(2), tasks(1));
}

#[test]
fn split_takes_a_character_as_it_is() {
    let script = r#"("a|b.c".split('|'), "a|b.c".split('.', -1), "a|b".split("|"))"#;
    assert_eq!(Folder::new().value(script), serde_json::json!([["a", "b.c"], ["a|b", "c"], ["a", "|", "b"]]));
}

#[test]
fn a_picture_file_without_quotes_is_told_to_have_them() {
    Folder::new().fails(&[], "a = parallelize(1 to 3)\n:dag a stages.svg", &["in quotes: \"stages.svg\""]);
}

#[test]
fn piped_data_survives_the_check_of_a_block() {
    let script = r#"if (true) { println(csv("/dev/stdin").count) }; textFile("/dev/stdin").count"#;
    assert_eq!(Folder::new().run(&["-e", script], "n\n1\n2\n").out, "2\n3\n");
}

#[test]
fn a_past_job_is_drawn_as_it_ran() {
    let script = "c = parallelize(1 to 4).groupBy(_ % 2)\n:submit c\n:dag c\n:dag 0";
    let out = Folder::new().run(&[], script).out;
    let (next, past) = out.split_once("This is the next job. :dag 0 draws job 0 as it ran.").unwrap();
    assert!(
        next.contains("stage 2 · skipped") && past.contains("stage 0 · 2 tasks") && !past.contains("skipped"),
        "{out}"
    );
}

#[test]
fn a_script_loads_what_lies_beside_it() {
    let folder = Folder::new();
    folder.write("lib/main.rddsh", ":load a.rddsh\n:load more/b.rddsh\n(a, b, c)");
    folder.write("lib/a.rddsh", "a = \"beside\"").write("a.rddsh", "a = \"here\"");
    folder.write("lib/more/b.rddsh", "b = 2\n:load c.rddsh").write("lib/more/c.rddsh", "c = 3");
    assert_eq!(folder.run(&["lib/main.rddsh"], "").out, "(here,2,3)\n");
    assert_eq!(folder.run(&["--export", "lib/main.rddsh"], "").code, Some(0));
}

#[test]
fn the_man_page_and_completions_have_the_flags() {
    let folder = Folder::new();
    let page = folder.run(&["--man"], "").out;
    assert!(page.contains(".TH rddsh 1") && page.contains("\\-\\-memory"), "{page}");
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&["--completions", shell], "").out.contains("markdown"));
    }
}

#[test]
fn helpers_go_to_a_file_of_their_own() {
    let folder = Folder::new();
    let args = ["--export", "--helpers", "Rddsh.scala", "examples/kmeans.rddsh"];
    for _ in 0..2 {
        let program = folder.run(&args, "").out;
        assert!(program.contains("Rddsh.") && !program.contains("object Rddsh"));
        assert!(folder.read("Rddsh.scala").contains("object Rddsh"));
    }
    let ran = folder.write("Rddsh.scala", "object Mine").run(&args, "");
    assert!(ran.err.contains("did not write it") && folder.read("Rddsh.scala") == "object Mine");
}
