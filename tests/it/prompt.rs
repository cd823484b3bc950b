//! The prompt and the demo, driven by keys.

use crate::support::Folder;
use crate::terminal::Terminal;

const UP: &str = "\x1b[A";
const PAGE_UP: &str = "\x1b[5~";
const PAGE_DOWN: &str = "\x1b[6~";
const CTRL_C: &str = "\x03";

#[test]
fn completion_knows_types_fields_and_paths() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell
        .press("orders = csv(\"examples/data/ord\t")
        .expect("data/orders.csv")
        .enter("\")")
        .expect("comma-separated, with a header");
    shell.press("orders |> map(o => (o.prod\t").expect("o.product").expect("RDD[T].map(f: T => U)");
    shell.press(", 1)) |> countByK\t").expect("countByKey").enter("").expect("│ rope");
    shell.press(":linea\t").expect(":lineage");
}

#[test]
fn a_pipeline_grows_a_line_at_a_time() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press("a = parallelize(List(1, 2,\r").enter("3))").expect("a: RDD[Int] · id 0 · 2 partitions · no shuffle");
    shell.enter("|> groupBy(_ % 2)").expect("a: RDD[(Int, List[Int])] · id 2 · 2 partitions · adds 1 shuffle");
    shell
        .enter("|> count()")
        .expect("count()\n2\n")
        .enter("a.nope")
        .expect(" 5 │ a.nope")
        .enter("a.id")
        .expect("a.id\n2\n");
}

#[test]
fn a_line_that_ends_at_the_edge_overwrites_nothing() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    let start = format!("{:>73}", "parallelize(1 to");
    shell.enter("6 * 7").press(&start).expect("numSlices").press(" 3").expect("\n 3").enter(")").expect("6 * 7\n42\n");
}

#[test]
fn ctrl_c_stops_a_job_and_keeps_the_names() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.enter("kept = 6 * 7");
    let jobs = [
        "parallelize(1 to 1000000000000000, 1).count",
        "range(0, 1).map(_ => (1 to 1000000).map(n => (1 to 1000000).count(_ > n))).count",
    ];
    for (stage, endless) in jobs.iter().enumerate() {
        shell
            .press(endless)
            .press("\r")
            .expect(&format!("stage {stage}"))
            .press(CTRL_C)
            .expect_last("Interrupted.\nrddsh>")
            .enter("kept")
            .expect_last("kept\n42\nrddsh>");
    }
    shell.leave();
}

#[test]
fn two_shells_keep_each_others_history() {
    let folder = Folder::new();
    let [first, second] = [(); 2].map(|()| Terminal::start(&folder, &[], &[]));
    first.enter("111");
    second.enter("222");
    first.enter("333");
    drop((first, second));
    let third = Terminal::start(&folder, &[], &[]);
    for entry in ["333", "222", "111"] {
        third.press(UP).expect(&format!("rddsh> {entry}"));
    }
}

#[test]
fn colour_can_be_declined_and_data_is_never_obeyed() {
    for (environment, has_color) in [(("TERM", "xterm"), true), (("NO_COLOR", "1"), false), (("TERM", "dumb"), false)] {
        let folder = Folder::new();
        let shell = Terminal::start(&folder, &[], &[environment]);
        shell.enter("println(\"\\u001b[2J\"); List((\"語😀\" * 30, 1), (\"a\", 22))").enter("nope");
        assert_eq!((shell.has_drawn("\x1b[31m"), shell.has_drawn("\x1b[2J")), (has_color, false));
        let screen = shell.screen();
        let widths: Vec<usize> = screen
            .lines()
            .filter(|line| line.starts_with(['┌', '│', '└']))
            .map(unicode_width::UnicodeWidthStr::width)
            .collect();
        assert!(widths.len() == 5 && widths.iter().all(|width| *width == widths[0]), "{screen}");
    }
}

#[test]
fn step_takes_faults_between_keys() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.enter("a = parallelize(1 to 9).keyBy(_ % 2)").enter("b = a.groupByKey()").enter("b.count");
    shell.press(":step b\r").expect_last("partitions of `b`").press(" ").expect("createResultStage");
    shell
        .press(":")
        .expect_last(":")
        .press("corrupt a 0\r")
        .expect("corrupt a 0\n")
        .press("c")
        .expect("FetchFailed")
        .expect("job 1 succeeded");
}

#[test]
fn stepping_can_go_on_to_the_next_task_or_stage() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.enter("b = parallelize(1 to 9, 2).keyBy(_ % 2).groupByKey(3)");
    shell.press(":step b\r").expect_last("partitions of `b`");
    shell.press("s").expect_last("submitMissingTasks(0): attempt 0, partitions [0, 1]");
    shell.press(" ").expect_last("launch task: stage 0, partition 0");
    shell.press("t").expect_last("stage 0, partition 0 succeeded");
    shell.press("s").expect_last("submitMissingTasks(1): attempt 0, partitions [0, 1, 2]");
    shell.press("s").expect("job 0 succeeded");
}

#[test]
fn a_speaker_can_skip_step_back_and_go_off_script() {
    let folder = Folder::new();
    folder.write(
        "talk.rddsh",
        "// hide\nsecret = 40\n// show\n// # Sums\n// First this.\nsecret + 2\n// Then a slip.\n1 / 0\n\"last\"\n",
    );
    let shell = Terminal::start(&folder, &["--demo", "talk.rddsh"], &[]);
    shell
        .expect("━━ Sums ━━")
        .expect("First this.")
        .expect_last("1/3> secret + 2")
        .press("\x7f3\r")
        .expect("\n43\n")
        .expect_last("2/3> 1 / 0");
    shell.press(PAGE_UP).expect_last("1/3> secret + 2").press(PAGE_DOWN).expect_last("2/3> 1 / 0");
    shell
        .press("\r")
        .expect("division")
        .expect_last("3/3> \"last\"")
        .press(CTRL_C)
        .expect_last("rddsh>")
        .enter("secret * 2")
        .expect("\n80\n");
    shell.press("\r").expect_last("3/3> \"last\"").press("\r").expect("The talk is over").expect_last("rddsh>");
    assert!(!shell.screen().contains("secret = 40"));
    shell.leave();
}

#[test]
fn only_long_output_at_the_prompt_is_paged() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[("PAGER", "wc -l >>paged")]);
    shell.enter("(1 to 5).mkString(\"\\n\")").enter("(1 to 500).mkString(\"\\n\")").enter("6 * 7").expect("\n42\n");
    assert_eq!(folder.read("paged").trim(), "500");
    assert!(shell.screen().contains("\n5\n") && !shell.screen().contains("\n6\n"));
}

#[test]
fn a_pager_that_is_missing_loses_nothing() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[("PAGER", "no-such-pager")]);
    shell.press("(1 to 500).mkString(\"\\n\")\r").expect("\n500\n");
    assert!(shell.has_drawn("$PAGER could not be run") && shell.has_drawn("1\r\n2\r\n3\r\n"));
}

#[test]
fn a_long_list_of_completions_asks_nothing() {
    let folder = Folder::new();
    for n in 0..3000 {
        folder.write(&format!("many/f{n}"), "");
    }
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press("textFile(\"many/\t").expect("… 2001 more").expect("rddsh> textFile(\"many/f\n");
    shell.press("\x03").expect_last("rddsh>").enter("6 * 7").expect("\n42\n");
}

#[test]
fn no_bar_stays_after_control_c() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press("range(0, 1000000000000).keyBy(_ % 2).filter(_._2 < 0).reduceByKey(_ + _).count\r").expect("tasks");
    shell.press("\x03").expect("Interrupted").expect_last("rddsh>");
    assert!(!shell.screen().contains("tasks"), "{}", shell.screen());
}

#[test]
fn a_talk_shows_no_hint_from_history() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.enter("6 * 7 // a secret");
    shell.leave();
    let talk = Terminal::start(folder.write("talk.rddsh", "6\n"), &["--demo", "talk.rddsh"], &[]);
    talk.press(" * 7").expect("6 * 7").press("\r").expect("\n42\n");
    assert!(!talk.has_drawn("secret"));
}

/// A folder with a file of so many columns, whose rows do not fit a screen.
fn with_a_wide_file(columns: usize) -> Folder {
    let line = |cell: &dyn Fn(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let rows: String = (0..30).map(|row| line(&|column| format!("2026-03-04T10:{row:02}:{column:02}Z"))).collect();
    let folder = Folder::new();
    folder.write("wide.csv", line(&|column| format!("time_{column}")) + &rows);
    folder
}

#[test]
fn a_files_columns_are_shown_once() {
    let folder = with_a_wide_file(3);
    let terminal = Terminal::start(&folder, &[], &[]);
    terminal.enter("rows = csv(\"wide.csv\")").enter("csv(\"wide.csv\")").enter("more = rows.map(_ ++ (n = 1))");
    terminal.enter("pairs = rows.dropNone().keyBy(_ => 1)");
    terminal.expect("more: RDD[row of wide.csv ++ (n: Int)]").expect("pairs: RDD[(Int, row of wide.csv)]");
    assert_eq!(terminal.screen().matches("time_2").count(), 1, "{}", terminal.screen());
    assert_eq!(terminal.enter("rows").screen().matches("time_2").count(), 2);
}

#[test]
fn a_wide_record_is_shown_a_field_to_a_line_and_no_time_is_cut() {
    let folder = with_a_wide_file(12);
    let terminal = Terminal::start(&folder, &[], &[]);
    terminal.enter("rows = csv(\"wide.csv\")").enter("rows.first").expect("│ time_6  │ 2026-03-04T10:00:06Z │");
    terminal.enter("rows.take(9)").expect("(:set layout fields)");
    terminal.enter(":set layout fields").enter("rows.take(9)").expect("row 9").expect("2026-03-04T10:08:06Z");
    terminal.enter(":describe rows").expect("max 2026-03-04T10:29:06Z");
}

#[test]
fn exit_leaves_the_prompt() {
    let folder = Folder::new();
    let terminal = Terminal::start(&folder, &[], &[]);
    terminal.press("sys.exit(0)\r");
    terminal.wait_for_success();
}

#[test]
fn a_kill_falls_between_the_schedulers_turns_and_takes_the_running_tasks() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.enter("b = parallelize(1 to 9, 2).keyBy(_ % 2).reduceByKey(_ + _, 2)");
    shell.press(":step b\r").expect_last("partitions of `b`");
    shell.press("t").expect_last("stage 0, partition 0 succeeded");
    shell.press("t").expect_last("stage 0, partition 1 succeeded");
    shell.press(":").expect_last(":").press("kill 1\r").expect("A new one takes its place");
    shell.press("c").expect("2 rows");
    let screen = shell.screen();
    let story = [
        "stage 0 has all its outputs",
        "launch task: stage 1, partition 1",
        "Executor 1 lost 1 shuffle output",
        "stage 1, partition 1 was lost with its executor",
        "launch task: stage 1, partition 1, again",
        "FetchFailed",
        "submitMissingTasks(0): attempt 1, partitions [1]",
        "job 0 succeeded",
        "20",
        "25",
    ];
    story
        .iter()
        .fold(screen.as_str(), |rest, line| rest.split_once(line).unwrap_or_else(|| panic!("{line}\n{screen}")).1);
}
