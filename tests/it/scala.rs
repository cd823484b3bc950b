//! Scala as it is pasted from tutorials.

use serde_json::json;

use crate::support::Folder;
use crate::terminal::Terminal;

#[test]
fn a_scala_program_prints_what_sparks_shell_does() {
    let ran = Folder::new().run(&["tests/spark/scala.rddsh"], "");
    assert_eq!(ran.out, std::fs::read_to_string("tests/spark/scala.txt").unwrap(), "{}", ran.err);
}

#[test]
fn a_transcript_runs_without_its_prompts_and_output() {
    let transcript = r#"
scala> val knots = sc.parallelize(List(3, 4,
     | 5))
knots: org.apache.spark.rdd.RDD[Int] = ParallelCollectionRDD[0] at parallelize at <console>:24

scala> knots.map(_ * 2).collect
res7: Array[Int] = Array(6, 8,
10)

scala> knots.foreach(println)
3
(it's 4
...
scala> :paste
// Entering paste mode (ctrl-D to finish)
val most = res7
  .max
// Exiting paste mode, now interpreting.
most: Int = 10

scala> most + 1
res9: Int = 11"#;
    assert_eq!(Folder::new().values(&[], transcript), [json!([6, 8, 10]), json!(11)]);
    assert_eq!(Folder::new().values(&[], "List((1, \"a\"))\nres0: List[(Int, String)] = List((1,a))\n2").len(), 2);
    assert_eq!(Folder::new().value("Int = 3\n\"\"\"\nscala> x\n\"\"\".size + Int"), 13);
}

#[test]
fn a_program_runs_its_main_once() {
    let program = "package tides\nobject Tide { def main(args: Array[String]) { println(args.size) } }";
    for (script, printed) in [(program.into(), "0\n"), (format!("{program}\nTide.main(Array(\"a\"))"), "1\n")] {
        assert_eq!(Folder::new().run(&[], &script).out, printed);
    }
    assert_eq!(
        Folder::new().run(&[], "object Tide extends App { var n = 1; for (m <- 1 to 2) n += m; println(n) }").out,
        "4\n"
    );
}

#[test]
fn new_words_are_still_names_and_fields() {
    let script =
        "match = 1; yield = 2; Set = 3; object = 4; class = 5; lazy = 6; type = 7; Random = 8; res0 = 9; print = \"ab\"
        row = (match = 1, name = 2, format = 3, r = 4)
        row.match + row.name + row.format + row.r
        def partition(xs, n) = xs.take(n)
        (match + yield + Set + object + class + lazy + type + Random + res0, print(1), List(1, 2).partition(1), 1--1)";
    assert_eq!(Folder::new().values(&[], script), [json!(10), json!([45, "b", [1], 2])]);
}

#[test]
fn characters_still_serve_as_text() {
    let script = r#"firsts = parallelize(List("ab", "cd")).map(w => (w.head, w.last))
        (firsts.lookup("a"), firsts.keys.aggregate("")(_ + _, _ + _), firsts.keys.union(parallelize(List("xy"))).collect)
        firsts.saveAsParquet("chars"); parquet("chars").first"#;
    assert_eq!(
        Folder::new().values(&[], script),
        [json!([["b"], "ac", ["a", "c", "xy"]]), json!({"_1": "a", "_2": "b"})]
    );
}

/// The text is what Spark's shell printed for the same file.
#[test]
fn partitioners_tries_and_written_types_do_what_sparks_shell_does() {
    let ran = Folder::new().run(&["tests/spark/classes.rddsh"], "");
    assert_eq!(ran.out, std::fs::read_to_string("tests/spark/classes.txt").unwrap(), "{}", ran.err);
    assert_eq!(ran.err, "task 6\ndone\n");
}

fn assert_fails(script: &str, words: &str) {
    let ran = Folder::new().run(&[], script);
    let said = ran.err.split(['│', '\n']).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    assert!(ran.code == Some(1) && said.contains(words), "{script}\n{}", ran.err);
}

fn partitioned_by(get_partition: &str) -> String {
    format!(
        "class Own(n: Int) extends Partitioner {{
           def numPartitions = n
           def getPartition(key: Any): Int = {get_partition}
         }}
         placed = parallelize(-2 to 2).map((_, 1)).partitionBy(new Own(2))\n"
    )
}

#[test]
fn a_partitioner_that_goes_wrong_says_where() {
    let cases = [
        ("key.asInstanceOf[Int] % n", "gave -1 for the key -1, and the partitions are 0 to 1"),
        ("n", "gave 2 for the key -2"),
        ("1 / key.asInstanceOf[Int] * 0", "the row is 0"),
        ("key.asInstanceOf[String].length", "Int cannot be cast to String"),
        ("{ println(key); 0 }", "a partitioner cannot print"),
        ("Random.nextInt(n)", "a partitioner cannot print"),
    ];
    for (get_partition, words) in cases {
        let script = partitioned_by(get_partition) + "placed.count";
        assert_fails(&script, words);
        assert_fails(&script, "def getPartition(key: Any)");
    }
    assert_fails("class Own extends Partitioner { def numPartitions = 2 }", "needs def getPartition");
    assert_fails("class Own extends Partitioner { var next = 0 }", "a partitioner never changes");
}

#[test]
fn commands_know_a_partitioner_of_ones_own() {
    let script = partitioned_by("key.hashCode.abs % n")
        + "sums = placed.reduceByKey(new Own(2), _ + _)\n:stages sums\nplaced.sources(sums.filter(_._1 == -1)).collect";
    let ran = Folder::new().run(&["--format", "json"], &script);
    assert!(ran.out.contains("another instance of Own(2)"), "{}", ran.out);
    assert_eq!(Folder::new().value(&script), json!([[-1, 1]]));
}

#[test]
fn a_try_catches_each_rows_error_and_no_limit() {
    for every in [1, 7, 1000, 9999] {
        let script = format!("range(1, 5000).flatMap(n => Try(n / (n % {every})).toOption).reduce(_ + _)");
        let sum: i64 = (1..5000i64).filter_map(|n| n.checked_div(n % every)).sum();
        assert_eq!(Folder::new().value(&format!("Try({script}).getOrElse(0)")), sum);
    }
    assert_fails("Try(List.fill(100000000)(1)).isFailure", "a list holds at most");
    assert_fails("Try((1 to 100000000).toList).isFailure", "a list holds at most");
    assert_fails("Try(\"ab\" * 1000000000).isFailure", "holds at most 1.0 GiB");
    assert_fails("Try(parallelize(1 to 2, 90000).cartesian(parallelize(1 to 2))).isFailure", "at most 100000");
}

#[test]
fn ctrl_c_is_not_caught() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press("Try { println(6 * 7); Thread.sleep(60000) }.isFailure\r").expect("42");
    shell.press("\x03").expect("Interrupted");
}

#[test]
fn only_println_reaches_standard_output() {
    let program = r#"object Tide {
        val log = Logger.getLogger(getClass.getName)
        var calls = 0
        def next() = { calls += 1; 7; calls }
        def main(args: Array[String]) {
          parallelize(1 to 3).count()
          for (n <- 1 to 2) { n; next() }
          log.info("{} calls", calls)
          log.debug("unseen")
          parallelize(1 to 2).foreach(n => System.err.printf("row %d%n", n))
          println("done")
          next()
        }
      }"#;
    let ran = Folder::new().run(&["--format", "json"], program);
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("{\"println\":\"done\"}\n", "INFO 2 calls\nrow 1\nrow 2\n"));
    assert_eq!(Folder::new().values(&[], "n = 0; def next() = { n += 1; 7; n }; next()"), [json!(1)]);
}

/// The counts are those of Spark's `defaultParallelism` and `Partitioner.defaultPartitioner`.
#[test]
fn a_programs_settings_decide_its_partitions_unless_cores_are_given() {
    let counts = "print(parallelize(1 to 9).getNumPartitions, parallelize(1 to 9, 4).groupBy(_ % 2).getNumPartitions)";
    let cases = [
        (r#"new SparkContext("local", "tide")"#, "(1,4)"),
        (r#"val conf = new SparkConf(); conf.setMaster("local[3]"); new SparkContext(conf)"#, "(3,4)"),
        (r#"new SparkContext(new SparkConf().setMaster("local[3]").set("spark.default.parallelism", "5"))"#, "(5,5)"),
        (
            r#"SparkSession.builder.master("local[7]").getOrCreate(); SparkSession.builder.master("local").getOrCreate()"#,
            "(7,4)",
        ),
    ];
    for (setup, printed) in cases {
        let script = format!("def start(): Unit = {{ {setup} }}; start(); {counts}");
        let free = std::process::Command::new(env!("CARGO_BIN_EXE_rddsh")).args(["-e", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&free.stdout).trim(), printed, "{setup}");
        assert_eq!(Folder::new().run(&[], &script).out.trim(), "(2,4)", "{setup}");
    }
}

#[test]
fn a_written_type_is_checked_wherever_it_stands() {
    let scripts = [
        "def name(n: Int): String = n; name(1)",
        "val name: Int => String = n => n; name(1)",
        "List[String](1)",
        "Map[Int, String](1 -> 1)",
        "parallelize(1 to 2).map[String](_ + 1)",
        "List(1).map { case (n: Int) => (n: String) }",
    ];
    scripts.iter().for_each(|script| assert_fails(script, "the written type is"));
    let ran = Folder::new().run(&[], ":type (Option.empty[Int], List.empty[Long], Map[String, Int]())");
    assert_eq!(ran.out, "(Option[Int], List[Long], Map[String, Int])\n");
    let lenient = "case class K(n: Int); def same[K](k: K): K = k; def one(n: Int): Iterable[Int] = Some(n)
        def isTide(key: Any) = key == \"tide\" || key.equals(\"ebb\")
        (same(1), one(2), isTide(3), isTide(\"ebb\"))";
    assert_eq!(Folder::new().value(lenient), json!([1, [2], false, true]));
    assert_fails("sys.error(\"ebb; flow\")", "Error: ebb; flow");
}

#[test]
fn what_is_left_out_says_what_to_write() {
    let cases = [
        (
            "counts = words.map(lambda w: (w.lower(), 1)).reduceByKey(lambda a, b: a + b)",
            "write counts = words.map(w => (w.toLowerCase(), 1)).reduceByKey((a, b) => a + b)",
        ),
        (
            "sc.parallelize(['a', 'bc']).filter(lambda p: len(p[1]) > 1)",
            "parallelize(List(\"a\", \"bc\")).filter(p => p._2.size > 1)",
        ),
        ("spark.read.option(\"header\", true).csv(\"a.csv\")", "write csv(\"a.csv\")"),
        ("parallelize(1 to 2).toDF", "DataFrame"),
        ("val xs = new scala.collection.mutable.ArrayBuffer[Int]()", "xs :+= x"),
        ("xs = Array(1); xs(0) = 2", "updated"),
        ("parallelize(1 to 2).mapPartitions(rows => List(rows.next))", "an iterator is a list"),
        ("class Boat(name: String)", "case class"),
        ("try { 1 } catch { case _ => 0 }", "write Try(…)"),
        ("parallelize(1 to 3).map { case 1 => 0 }.count", "no case fits the value 2"),
        ("case class Boat(tons: Int); Boat(\"9\")", "the `tons` of a Boat must be Int"),
        ("\"%d\".format(1.5)", "%.2f for a Double"),
        ("n = 0; def up() = { n += 1; up() }; up()", "calls itself"),
        ("parallelize(List((1, 2))).sampleByKey(false, Map(2 -> 0.5)).count", "no fraction for the key 1"),
    ];
    for (script, help) in cases {
        assert_fails(script, help);
    }
}

#[test]
fn new_operators_have_sparks_lineage() {
    let script = "a = parallelize(1 to 9, 3)
        a.collect { case 1 => 1 }.zipPartitions(a)((x, y) => x ++ y).union(emptyRDD[Int]).toDebugString";
    let lineage = Folder::new().value(script);
    let steps: Vec<String> = regex::Regex::new(r"(\w+)\[\d+\] at (\w+)")
        .unwrap()
        .captures_iter(lineage.as_str().unwrap())
        .map(|step| format!("{} {}", &step[1], &step[2]))
        .collect();
    assert_eq!(
        steps[..4],
        [
            "UnionRDD union",
            "ZippedPartitionsRDD2 zipPartitions",
            "MapPartitionsRDD collect",
            "MapPartitionsRDD collect"
        ]
    );
    let estimate = Folder::new().value("range(0, 60000).map(_ % 20000).countApproxDistinct()").as_f64().unwrap();
    assert!((estimate / 20000.0 - 1.0).abs() < 0.1, "{estimate}");
}

#[test]
fn a_paste_goes_on_after_its_mistakes() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell
        .press("\x1b[200~val a = 6\rval b = a +* 2\rnope; a = 0\ra * 7\x1b[201~\r")
        .expect("unknown name")
        .expect("\n42\n");
    // A terminal that does not mark pastes sends all the lines at once.
    shell.press(":paste\rres0\r  .toString.reverse\r\x04").expect("\n24\n");
    shell.press("val c = 1\rnope\rc + 100\r").expect("\n101\n");
}

#[test]
fn a_loop_over_a_try_runs_once_for_a_success() {
    let script = r#"var n = 0
        Try("3".toInt).foreach(x => n += x)
        Try("x".toInt).foreach(x => n += x)
        for (x <- Try(40)) n += x
        Try(parallelize(1 to 500)).foreach(rows => n += rows.count)
        sizes = longAccumulator("sizes")
        Try(parallelize(1 to 7)).foreach(rows => sizes.add(rows.count))
        (n, sizes.value)"#;
    assert_eq!(Folder::new().value(script), json!([543, 7]));
}
