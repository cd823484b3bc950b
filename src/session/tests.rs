//! What needs a hand inside the session: faults in the middle of a job, a panic, and very many inputs.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::{Completions, Session};
use crate::data::text::to_source;
use crate::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::driver::{Config, Job, run_job};
use crate::history::Progress;
use crate::lineage::Site;
use crate::output::{Entry, Front, Output, Reply, Setting};

#[derive(Default)]
struct Seen {
    /// The last value shown, as source text.
    last: String,
    steps: Vec<String>,
    /// Commands to give while stepping, last first; `None` passes a step.
    replies: Vec<Option<String>>,
}

struct Recorder(Rc<RefCell<Seen>>);

impl Front for Recorder {
    fn show(&mut self, output: Output, _: &Sources) -> Result<()> {
        match output {
            Output::Value(value, ty) => self.0.borrow_mut().last = to_source(&value, &ty, usize::MAX),
            Output::Line(line) => self.0.borrow_mut().last = line,
            _ => {}
        }
        Ok(())
    }
    fn diagnose(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        assert!(!diagnostic.message.starts_with("internal error"), "{}", diagnostic.message);
        for terminal in [None, Some(40)] {
            assert!(!crate::render::diagnostic(diagnostic, sources, false, terminal).contains('\x1b'));
        }
    }
    fn log(&mut self, _: &str) {}
    fn remark(&mut self, _: &str) {}
    fn row_limit(&self) -> Option<usize> {
        None
    }
    fn begin_job(&mut self) {}
    fn progress(&mut self, _: &dyn Fn() -> Vec<Progress>) {}
    fn end_job(&mut self) -> Result<()> {
        Ok(())
    }
    fn page(&self, _: &[Entry], _: &[Diagnostic], _: &Sources) -> String {
        String::new()
    }
    fn can_step(&self) -> bool {
        true
    }
    fn step(&mut self, line: Option<&str>, _: bool) -> Reply {
        let seen = &mut *self.0.borrow_mut();
        seen.steps.extend(line.map(String::from));
        seen.replies.pop().flatten().map_or(Reply::Next, Reply::Command)
    }
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }
    fn set(&mut self, _: &str, _: &str) -> bool {
        false
    }
}

pub struct Harness(Session, Rc<RefCell<Seen>>);

impl Harness {
    pub fn new(cores: usize) -> Harness {
        let seen = Rc::default();
        let config = Config {
            cores,
            are_cores_given: false,
            memory: 1 << 28,
            interrupted: Default::default(),
            stdin_is_taken: true,
        };
        Harness(Session::new(config, Vec::new(), Box::new(Recorder(Rc::clone(&seen)))), seen)
    }

    fn enter(&mut self, entry: &str) -> Result<String> {
        self.0.run_entry(entry, 1).map(|_| self.1.borrow().last.clone())
    }

    pub fn run(&mut self, script: &str) -> Result<String> {
        self.0.run_script("test", script).map(|_| self.1.borrow().last.clone())
    }
}

/// Binds `r0`, `r1`… to RDDs of Int pairs, each made from earlier ones.
fn random_pipeline(random: &mut Rng, steps: usize) -> String {
    let mut script = format!("r0 = parallelize(1 to 120, {}).map(n => (n % 17, n))\n", random.usize(1..5));
    for at in 1..=steps {
        let (other, n) = (format!("r{}", random.usize(..at)), random.usize(1..5));
        let step = match random.usize(..12) {
            0 => format!("repartition({n})"),
            1 => "sample(false, 0.8)".into(),
            2 => "map((k, v) => ((random() * 17).toInt, v))".into(),
            3 => format!("reduceByKey((a, b) => (a * 3 + b) % 1000, {n})"),
            4 => format!("groupByKey({n}).flatMapValues(_.take(3))"),
            5 => format!("join({other}.reduceByKey(_ + _), {n}).mapValues(_._1)"),
            6 => format!("union({other})"),
            7 => format!("sortByKey(true, {n})"),
            8 => "zipWithIndex.map(((k, _), i) => (k, i))".into(),
            9 => format!("coalesce({n})"),
            10 => format!("distinct({n})"),
            _ => format!("subtractByKey({other}.filter(_._1 < 4))"),
        };
        script += &format!("r{at} = r{}.{step}{}\n", at - 1, if random.usize(..4) == 0 { ".cache()" } else { "" });
    }
    script
}

#[test]
fn faults_before_and_during_a_job_never_change_its_answer() {
    let (mut fetch_failures, mut retries) = (0, 0);
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let (cores, steps) = (random.usize(1..4), random.usize(2..8));
        let (pipeline, answer) = (random_pipeline(&mut random, steps), format!("r{steps}.glom.collect"));
        let wanted = Harness::new(1).run(&format!("{pipeline}{answer}")).unwrap();

        let mut faulty = Harness::new(cores);
        faulty.run(&pipeline).unwrap();
        let rdds = faulty.0.driver.lineage.len();
        let fault = |random: &mut Rng| match random.usize(..6) {
            0 => format!(":kill {}", random.usize(..cores)),
            1 => format!(":lose rdd({})", random.usize(..rdds)),
            2 => format!(":lose rdd({}) 0", random.usize(..rdds)),
            3 => format!(":fail rdd({}) 0 1", random.usize(..rdds)),
            _ => format!(":corrupt rdd({})", random.usize(..rdds)),
        };
        if random.bool() {
            faulty.run(&answer).unwrap();
        }
        // At most three faults come between two successes, so no task uses up its four attempts.
        for _ in 0..3 {
            faulty.run(&fault(&mut random)).unwrap();
        }
        assert_eq!(faulty.run(&answer).unwrap(), wanted, "seed {seed}\n{pipeline}");
        for round in 0..2 {
            faulty.run(&(0..cores).map(|executor| format!(":kill {executor}\n")).collect::<String>()).unwrap();
            let mut replies = vec![None; 60 * steps];
            (0..3).for_each(|_| replies[random.usize(..60 * steps)] = Some(fault(&mut random)));
            faulty.1.borrow_mut().replies = replies;
            // The stepped job writes the shuffle that the answer is then read from.
            let last = format!("out = r{steps}.glom.zipWithUniqueId.map(_.swap).partitionBy(HashPartitioner(1))");
            let got = faulty.run(&format!("{last}\n:step out\nout.values.collect"));
            match got {
                Err(error) if error.notes.iter().any(|note| note.contains("aborted")) => {
                    assert!(round > 0, "seed {seed}")
                }
                got => assert_eq!(got.unwrap(), wanted, "seed {seed}\n{pipeline}"),
            }
        }
        let lines = &faulty.1.borrow().steps;
        fetch_failures += lines.iter().filter(|line| line.contains("FetchFailed")).count();
        retries += lines.iter().filter(|line| line.contains("attempt 2 of")).count();
    }
    assert!(fetch_failures > 50 && retries > 50, "too few faults struck: {fetch_failures}, {retries}");
}

#[test]
fn a_panic_in_a_worker_fails_its_job_and_no_more() {
    let mut harness = Harness::new(2);
    harness.run("numbers = parallelize(1 to 4, 2)").unwrap();
    let job = Job::new(0, Site { operator: "test", span: Span::default() });
    let failed: Result<Vec<()>> = run_job(&mut harness.0.context().host(), job, |_, _| panic!("a bug"));
    assert_eq!(failed.unwrap_err().message, "internal error: a bug");
    assert_eq!(harness.run("numbers.sum").unwrap(), "10.0");
}

#[test]
fn no_text_panics_the_parser_the_checker_or_completion() {
    let mut corpus: Vec<String> = crate::library::all().iter().map(|form| form.example.0.to_string()).collect();
    corpus.retain(|text| !text.is_empty());
    for example in glob::glob("examples/*.rddsh").unwrap() {
        corpus.push(std::fs::read_to_string(example.unwrap()).unwrap());
    }
    let pieces = [
        "(",
        ")",
        "{",
        "}",
        "_",
        "=>",
        ".",
        "|>",
        ",",
        "\"",
        "s\"${",
        "\n",
        "\r",
        "=",
        "None",
        "List()",
        "if",
        "def f(x) = ",
        ":",
        "é",
        "語",
        "\x1b",
        "`",
        "'",
        "\\",
        "-",
        "1e999",
        "/*",
        "()",
        " ",
    ];
    let (mut random, mut harness) = (Rng::with_seed(1), Harness::new(1));
    for _ in 0..20_000 {
        let mut text = random.choice(&corpus).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..6));
            let other = random.choice(&corpus).unwrap();
            let from = other.floor_char_boundary(random.usize(..other.len()));
            let spliced = &other[from..other.floor_char_boundary(from + random.usize(..20))];
            text.replace_range(start..end, if random.bool() { random.choice(pieces).unwrap() } else { spliced });
        }
        if let Err(error) = harness.0.check_script("fuzz", &text) {
            assert!(!error.message.starts_with("internal error"), "{text}\n{}", error.message);
            harness.0.screen.diagnose(&error);
        }
        let before = &text[..text.floor_char_boundary(random.usize(..=text.len()))];
        if let Completions::Words(start, _) = harness.0.completions(before) {
            assert!(before.is_char_boundary(start), "{before}");
        }
    }
}

#[test]
fn completion_offers_what_fits() {
    let mut harness = Harness::new(1);
    harness
        .0
        .run_entry("words = parallelize(List(\"a\")); rows = parallelize(List((name = \"a\", `unit price` = 1)))", 1)
        .unwrap();
    let mut offered = |text: &str| match harness.0.completions(text) {
        Completions::Words(_, words) => words.join(" "),
        Completions::Paths => "paths".into(),
    };
    assert_eq!(offered("words |> red"), "reduce");
    assert_eq!(offered("words.map((_, 1)) |> red"), "reduce reduceByKey reduceByKeyLocally");
    assert_eq!(offered("sc.te"), "textFile");
    assert_eq!(offered("sc.ab"), "");
    assert_eq!(offered("Set(1).subs"), "subsetOf");
    assert_eq!(offered("1 mat"), "match");
    assert_eq!(offered("|> map(row => row.n"), "name");
    assert_eq!(offered("rows.map(_.un"), "`unit price`");
    assert_eq!(offered("rows.filter(row => if (row.name.starts"), "startsWith");
    assert_eq!(offered("rows.aggregate(0)((total, row) => tot"), "total");
    assert_eq!(offered("rows.summarize(_.name, g => (n = g.cou"), "count countDistinct");
    assert_eq!(offered("rows.window(_.name, _.name, (r, w) => w.la"), "lag last");
    assert_eq!(offered(":stages wor"), "words");
    assert_eq!(offered(":st"), "stages step storage");
    assert_eq!(offered("csv(\"exa"), "paths");
    assert_eq!(harness.0.signature("words.map(_.", "take"), Some("String.take(n: Int): String"));
    assert_eq!(harness.0.signature("words |> ", "take"), Some("RDD[T].take(num: Int): List[T]"));
}

#[test]
fn a_statement_that_fails_takes_back_names_marks_and_accumulators() {
    let mut harness = Harness::new(2);
    harness.enter("n = longAccumulator(\"n\"); a = parallelize(1 to 3)").unwrap();
    let before = harness.enter("a.toDebugString; a").unwrap();
    let failing = "if (true) { b = a.setName(\"x\").cache(); b.checkpoint(); n.add(1); assert(false, \"no\") }";
    harness.enter(failing).unwrap_err();
    assert_eq!(harness.0.driver.lineage.mention(0), "`a`");
    assert_eq!(harness.enter("|> count").unwrap(), "3");
    assert_eq!(harness.enter("(n.value, a.isCheckpointed)").unwrap(), "(0, false)");
    assert_eq!(harness.enter("a.toDebugString").unwrap(), before);
}

#[test]
fn the_rdds_of_a_failed_statement_can_still_be_run() {
    let mut harness = Harness::new(2);
    let failing = "if (true) { n = longAccumulator(\"n\")
        a = parallelize(1 to 3).map(x => { n.add(1); x }).keyBy(_ % 2).groupByKey(); 1 / 0 }";
    harness.enter(failing).unwrap_err();
    assert_eq!(harness.enter("rdd(3).count").unwrap(), "2");
}

#[test]
fn names_do_not_come_back_across_a_reset() {
    let mut script = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut script, b":reset\n1 / 0").unwrap();
    let mut harness = Harness::new(2);
    harness.enter("a = parallelize(1 to 3)").unwrap();
    harness.enter(&format!(":load {}", script.path().display())).unwrap_err();
    assert!(harness.enter("a.count").unwrap_err().message.contains("`a`"));
}
