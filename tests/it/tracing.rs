//! `:why`, `:follow`, `sources` and `:dag X rows`: places in files, reasons, and what a trace must leave alone.

use crate::support::{Folder, snapshot};
use crate::terminal::Terminal;
use serde_json::{Value, json};
use std::io::Write;

/// The file and line of each source of `rows`.
fn places(folder: &Folder, rows: &str) -> Vec<String> {
    let objects = folder.objects(&["--cores", "3"], &format!(":why {rows}"));
    let sources = objects[0]["why"]["sources"].as_array().unwrap().iter();
    sources.map(|source| format!("{}:{}", source["file"].as_str().unwrap_or(""), source["line"])).collect()
}

fn traced_values(script: &str) -> Value {
    let objects = Folder::new().objects(&["--cores", "2"], script);
    objects.last().unwrap()["why"]["sources"].as_array().unwrap().iter().map(|source| source["value"].clone()).collect()
}

#[test]
fn lines_are_counted_however_a_text_is_saved() {
    let lines: Vec<String> = (1..=30_000).map(|n| if n % 9 == 0 { String::new() } else { format!("é {n}") }).collect();
    let text = lines.join("\n");
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(text.as_bytes()).unwrap();
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        ("lf.txt", text.clone().into_bytes()),
        ("crlf.txt", format!("\u{feff}{}\r\n", lines.join("\r\n")).into_bytes()),
        ("cr.txt", lines.join("\r").into_bytes()),
        ("wide.txt", wide),
        ("zipped.txt.gz", zipped.finish().unwrap()),
    ];
    for (name, bytes) in saved {
        let folder = Folder::new();
        let rows = format!("textFile(\"{name}\", 7).filter(List(\"é 1\", \"é 12346\", \"é 30000\").contains(_))");
        assert_eq!(places(folder.write(name, bytes), &rows), [1, 12346, 30000].map(|line| format!("{name}:{line}")));
        let shown = folder.run(&["-e", &format!(":why {rows}")], "").out;
        assert!(shown.contains("\n     1 │ é 1\n") && shown.contains("\n 30000 │ é 30000\n"), "{shown}");
    }
}

#[test]
fn a_record_is_at_the_line_where_it_starts() {
    let folder = Folder::new();
    folder.write("a.csv", "id,note\r\n1,\"two\r\nlines\"\r\n\r\n2,plain\r\n3,\"\"\r\n");
    assert_eq!(places(&folder, "csv(\"a.csv\")"), ["a.csv:2", "a.csv:5", "a.csv:6"]);
    folder.write("b.csv", "id,n\n1,1\n2,x\n3,3,3\n4,4\n");
    let skipping = "csv(\"b.csv\", types = (n = \"Int\"), onError = \"skip\")";
    assert_eq!(places(&folder, skipping), ["b.csv:2", "b.csv:5"]);
    assert_eq!(places(&folder, &format!("{skipping}.rejects")), ["b.csv:3", "b.csv:4"]);
    folder.write("c.jsonl", "{\"n\": 1}\n\n  {\"n\": 2}\n");
    assert_eq!(places(&folder, "json(\"c.jsonl\")"), ["c.jsonl:1", "c.jsonl:3"]);
    folder.write("d.json", "[\n {\"n\":\n 1},\n {\"n\": 2}, {\"n\": 3}\n]");
    assert_eq!(places(&folder, "json(\"d.json\")"), ["d.json:2", "d.json:4", "d.json:4"]);
    assert_eq!(places(&folder, "wholeTextFiles(\"*.csv\").filter(_._2.contains(\"x\"))"), ["b.csv:1"]);
}

#[test]
fn rows_without_lines_are_numbered() {
    let folder = Folder::new();
    assert_eq!(places(&folder, "range(100, 0, -10, 3).filter(_ == 30)"), [":8"]);
    assert_eq!(places(&folder, "parallelize(List(5, 6, 5, 6, 5), 3).filter(_ == 6)"), [":2", ":4"]);
    let save =
        "parallelize(1 to 10, 1).map(n => (n = n, odd = n % 2)).saveAsParquet(\"p\", partitionBy = List(\"odd\"))";
    assert_eq!(folder.run(&["-e", save], "").code, Some(0));
    let found = places(&folder, "parquet(\"p\").filter(r => r.n == 7 && r.odd == 1)");
    assert!(found.len() == 1 && found[0].starts_with("p/odd=1/") && found[0].ends_with(":4"), "{found:?}");
}

#[test]
fn rows_are_traced_by_their_places() {
    let zipped = ":why parallelize(1 to 6, 2).zip(parallelize(11 to 16, 2).sortBy(-_, true, 1).repartition(2).map(_ => 0).zip(parallelize(21 to 26, 2)).values).filter(_._1 == 5)";
    let zipped = traced_values(zipped);
    assert!(zipped[0] == 5 && zipped[2] == 25 && zipped.as_array().unwrap().len() == 3, "{zipped}");
    for drawn in [
        "sample(false, 0.3, 7)",
        "sample(true, 1.5, 7)",
        "filter(_ => random() < 0.3)",
        "randomSplit(List(1, 2), 3)(1)",
    ] {
        let set_up = format!("a = parallelize(1 to 9000, 2).{drawn}.filter(_ % 100 == 0)\n");
        let rows = Folder::new().value(&format!("{set_up}a.collect.distinct"));
        assert_eq!(traced_values(&format!("{set_up}:why a")), rows, "{drawn}");
    }
}

#[test]
fn keys_are_traced_as_the_operator_reads_them() {
    let widened = "a = parallelize(List((1, 0), (2, 0))); b = parallelize(List((2, 1), (None, 1)))\n:why a.join(b)";
    assert_eq!(traced_values(widened), json!([[2, 0], [2, 1]]));
    let untrue = "a = parallelize(1 to 4).keyBy(_ % 2).partitionBy(2).mapPartitions(_.map((_, n) => (0, n)), true)
                  :why a.reduceByKey(_ + _).filter(_._2 == 6)";
    assert_eq!(traced_values(untrue), json!([2, 4]));
}

#[test]
fn verbs_and_loops_are_traced() {
    let rows = "t = parallelize(1 to 6).map(n => (n = n, k = n % 3))\n";
    let summed = ":why t.summarize(_.k, g => (total = g.sum(_.n))).filter(_.k == 1)";
    assert_eq!(traced_values(&format!("{rows}{summed}")), json!([1, 4]));
    assert_eq!(traced_values(&format!("{rows}:why t.summarize(g => (total = g.sum(_.n)))")), json!([1, 2, 3, 4, 5, 6]));
    let ranked = ":why t.window(_.k, _.n, (r, w) => (n = r.n, before = w.lag(_.n))).filter(_.n == 5)";
    assert_eq!(traced_values(&format!("{rows}{ranked}")), json!([2, 5]));
    let looped = "a = parallelize(1 to 16).map((_, 1))
        for (round <- 1 to 3) { a = a.map((k, n) => ((k + 1) / 2, n)).reduceByKey(_ + _); a.checkpoint(); a.count }
        :why a.filter(_._1 == 2)";
    assert_eq!(traced_values(looped), json!([9, 10, 11, 12, 13, 14, 15, 16]));
}

#[test]
fn a_trace_leaves_no_trace() {
    let set_up =
        "seen = longAccumulator(); a = parallelize(1 to 9).map(n => { seen.add(1); println(n); (n % 2, n) }).cache()
        b = a.reduceByKey(_ + _); b.checkpoint()\n";
    let looks = ":why b\n:follow a b\n:dag b rows\nc = a.sources(b)\n";
    let after = ":jobs\n:storage\n:stages b\n(seen.value, b.isCheckpointed)\n";
    let [looked, plain] = [looks, ""].map(|looks| Folder::new().objects(&[], &format!("{set_up}{looks}{after}")));
    assert_eq!(looked[3..], plain[..]);
}

#[test]
fn a_changed_input_is_named_though_its_rows_are_cached() {
    let folder = Folder::new();
    let script = "parallelize(1 to 3).saveAsTextFile(\"n\"); a = textFile(\"n\").cache(); a.count
        parallelize(4 to 9).saveAsTextFile(\"n\", overwrite = true)\n:why a";
    folder.fails(&[], script, &["since this RDD was made", "reading their input again"]);
}

#[test]
fn a_cell_that_the_job_never_read_does_not_stop_a_trace() {
    let folder = Folder::new();
    folder.write("a.csv", "id,n\n1,1\n2,x\n");
    let script = ":why csv(\"a.csv\", types = (n = \"Int\")).map(_.id).filter(_ == 2)";
    assert!(folder.run(&["-e", script], "").out.contains("3 │ 2,x"));
    let follow = "a = csv(\"a.csv\", types = (n = \"Int\"))\n:follow (a.filter(_.id == 1)) (a.map(_.id))";
    assert_eq!(folder.objects(&[], follow)[0]["follow"]["value"], json!([1]));
    let ran = folder.run(&["--format", "json", "-e", script], "");
    assert!(ran.err.contains("values are left out") && ran.objects()[0]["why"]["sources"][0]["line"] == 3);
}

#[test]
fn many_sources_are_counted_and_too_many_rows_are_refused() {
    let folder = Folder::new();
    let script = ":why range(0, 1000000).map(n => (0, n)).reduceByKey(_ + _)";
    let shown = folder.run(&["--memory", "16M", "-e", script], "").out;
    assert!(shown.contains("1000000 rows of RDD 1 (range), starting with those that matter most"), "{shown}");
    folder.fails(&["--memory", "16M"], ":why range(0, 1000000).sortBy(-_)", &["too many to trace", "--memory"]);
    folder.fails(&[], ":dag parallelize(1 to 61) rows", &["61 rows, and at most 60"]);
}

#[test]
fn rows_stays_a_name() {
    let folder = Folder::new();
    let objects = folder.objects(&[], "rows = parallelize(1 to 2, 1)\n:dag rows\n:dag rows rows\nrows = rows\n");
    assert!(objects[0]["dag"]["rows"].is_null());
    assert_eq!(objects[1]["dag"]["rows"][0]["partitions"], json!([["1", "2"]]));
    folder.objects(&[], "rows = \"a.svg\"\n:dag parallelize(1 to 2) rows");
    assert!(folder.read("a.svg").contains("stage 0"));
}

#[test]
fn sources_is_refused_for_spark_and_for_strangers() {
    let folder = Folder::new();
    folder.fails(&["--export"], "a = parallelize(1 to 2); a.sources(a.map(_ + 1)).count", &["only locally"]);
    folder.fails(
        &[],
        "a = parallelize(1 to 2); b = range(0, 2); a.sources(b)",
        &["the lineage of `b` does not hold `a`"],
    );
    folder.fails(&[], "a = range(0, 2); b = a.map(_ + 1)\n:follow b a", &["give the earlier RDD first"]);
}

#[test]
fn control_c_stops_a_trace() {
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press(":why range(0, 1000000000000).filter(_ < 0)\r").expect("stage").press("\x03").expect("Interrupted");
    shell.press("6 * 7\r").expect("\n42\n");
}

#[test]
fn traces_are_shown() {
    let folder = Folder::new();
    folder.write(
        "sales.csv",
        "shop,item,amount\nAyr,rope,12\nWick,\"net\x1b[2J\",-400\nAyr,ice,3\nOban,ice,5\nWick,ice,4\n",
    );
    let script = r#"sales = csv("sales.csv")
rates = broadcast(Map("Ayr" -> 1, "Wick" -> 2, "Oban" -> 1))
totals = sales.map(s => (s.shop, s.amount * rates.value(s.shop))).reduceByKey(_ + _, 2)
owners = parallelize(List(("Ayr", "A"), ("Wick", "B")), 1)
owned = totals.join(owners)
:why owned.filter(_._2._1 < 0)
:why owned.filter(_._2._1 > 99)
:follow (sales.filter(_.item == "ice")) owned
:follow (sales.filter(_.shop == "Oban")) (owned.keys)
:follow owners (owners.glom.flatMap(_.drop(2)))
:dag owned rows
:dag owned rows "rows.svg"
"#;
    let ran = folder.write("sales.rddsh", script).run(&["--cores", "2", "sales.rddsh"], "");
    snapshot("tests/pictures/traces.txt", &(ran.out + &ran.err));
    snapshot("tests/pictures/rows.svg", &folder.read("rows.svg"));
}

#[test]
fn skipped_rows_are_counted_once_and_whole() {
    let folder = Folder::new();
    let rows: String =
        (0..60_000).map(|n| if n % 100 == 7 { format!("{n},x\n") } else { format!("{n},1\n") }).collect();
    let script =
        ":why csv(\"a.csv\", types = (n = \"Int\"), onError = \"skip\", minPartitions = 5).filter(_.id == 45001)";
    let warned = folder.write("a.csv", format!("id,n\n{rows}")).run(&["-e", script], "").err;
    assert!(warned.matches("Warning").count() == 1 && warned.contains("600 bad rows"), "{warned}");
}

#[test]
fn a_trace_says_what_it_cannot_see_and_why_a_verb_drops_a_row() {
    let set_up = "a = parallelize(List((k = 1, n = 1), (k = 3, n = 3), (k = None, n = 4))); b = parallelize(List((k = 1, m = 1)))\n";
    let cases = [
        (":why a.joinOn(b, _.k, _.k, broadcast = true)", "was broadcast, so it is not traced"),
        (":follow (a.filter(_.n == 3)) (a.joinOn(b, _.k, _.k, broadcast = true))", "no key matched"),
        (":follow (a.filter(_.n == 3)) (a.joinOn(b, _.k, _.k, how = \"semi\"))", "no key matched"),
        (":follow (a.filter(_.n == 1)) (a.joinOn(b, _.k, _.k, how = \"anti\"))", "an anti join keeps no key"),
        (":follow (a.filter(_.n == 4)) (a.joinOn(a, _.k, _.k).map(_.k))", "its key has a None"),
        (":follow (a.filter(_.n == 4)) (a.dropNone())", "it has a None"),
        ("for (i <- 1 to 2) { m = a.map(_.n).max; a = a.filter(_.n < m) }\n:why a", "not traced: `m`."),
        (":why a.filter(_ => System.nanoTime() > 0)", "this reads the clock"),
    ];
    for (script, wanted) in cases {
        let ran = Folder::new().run(&[], &format!("{set_up}{script}"));
        assert!((ran.out.clone() + &ran.err).contains(wanted), "{script}\n{}{}", ran.out, ran.err);
    }
}

/// Readings of two stations, with a None now and then. Each speed is another, so one row decides each result.
fn readings(seed: u64) -> (Folder, Vec<Option<i64>>) {
    let (folder, random) = (Folder::new(), &mut fastrand::Rng::with_seed(seed));
    let mut speeds: Vec<Option<i64>> =
        (1..=300).map(|n| (n % 9 > 0).then_some(if n % 4 == 0 { -n } else { n })).collect();
    random.shuffle(&mut speeds);
    let line = |(at, speed): (usize, &Option<i64>)| {
        format!("s{},{},{}\n", at % 2, at % 5, speed.map_or(String::new(), |speed| speed.to_string()))
    };
    folder.write(
        "wind.csv",
        "station,day,speed\n".to_string() + &speeds.iter().enumerate().map(line).collect::<String>(),
    );
    (folder, speeds)
}

#[test]
fn why_starts_with_the_row_that_decided_or_the_largest_contributions() {
    let pairs = "rows.dropNone().map(r => (r.station, r.speed))";
    let all = "g => (n = g.count, sum = g.sum(_.speed), low = g.min(_.speed), top = g.max(_.speed))";
    let [least, greatest, largest]: [fn(i64) -> i64; 3] = [|n| n, |n| -n, |n| -n.abs()];
    let cases = [
        (format!("rows.summarize(_.station, {all}).filter(_.top > 0)"), greatest, 1),
        (format!("rows.summarize(_.station, {all}).filter(_.low < 0)"), least, 1),
        (format!("rows.summarize(_.station, {all}).filter(_.sum != 0)"), largest, 3),
        ("rows.summarize(g => (mean = g.mean(_.speed)))".into(), largest, 3),
        ("rows.summarize(_.station, g => (low = g.min(_.speed * 1.5)))".into(), least, 1),
        ("rows.summarize(_.station, g => (day = g.maxBy(_.speed).day))".into(), greatest, 1),
        ("rows.summarize(_.station, g => (day = g.minBy(_.speed).day))".into(), least, 1),
        ("rows.dropNone().summarize(_.station, g => (sum = g.sum(r => BigDecimal(r.speed))))".into(), largest, 3),
        ("rows.summarize(_.day, g => (top = g.max(_.speed))).summarize(g => (top = g.max(_.top)))".into(), greatest, 1),
        (
            "rows.joinOn(parallelize(0 to 4).map(n => (day = n)), _.day, _.day).summarize(g => (top = g.max(_.speed)))"
                .into(),
            greatest,
            1,
        ),
        (
            "rows.window(_.station, _.day, (r, w) => (top = w.all.max(_.speed), n = w.rowNumber)).filter(_.n == 1)"
                .into(),
            greatest,
            1,
        ),
        ("rows.summarize(_.station, g => g.maxBy(_.speed)).select(\"speed\").rename(\"speed\" -> \"top\")".into(), greatest, 1),
        ("rows.pivot(_.station, _.speed.isDefined, g => g.min(_.speed)).filter(_.`true` < 0)".into(), least, 1),
        ("rows.unpivot(List(\"speed\")).unionByName(rows.filter(_ => false)).summarize(g => (top = g.max(_.value)))".into(), greatest, 1),
        (
            "rows.joinAsOf(parallelize(List((id = \"s0\", since = 0))), _.station, _.id, _.day, _.since).summarize(g => (top = g.max(_.speed)))".into(),
            greatest,
            1,
        ),
        (format!("{pairs}.reduceByKey(_ max _)"), greatest, 1),
        (format!("{pairs}.reduceByKey((a, b) => if (a < b) a else b)"), least, 1),
        (
            format!(
                "{pairs}.aggregateByKey((0, 0))((s, n) => (s._1 + n, s._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))"
            ),
            largest,
            3,
        ),
        (format!("{pairs}.groupByKey().mapValues(_.min)"), least, 1),
        ("rows.dropNone().groupBy(_.station).mapValues(_.maxBy(_.speed))".into(), greatest, 1),
    ];
    for (seed, (result, order, count)) in cases.into_iter().enumerate() {
        let (folder, speeds) = readings(seed as u64);
        let mut lines: Vec<(i64, usize)> =
            speeds.iter().enumerate().step_by(2).filter_map(|(at, speed)| Some((order((*speed)?), at + 2))).collect();
        lines.sort();
        let script = format!("rows = csv(\"wind.csv\").filter(_.station == \"s0\")\n:why {result}");
        let leads = folder.objects(&[], &script).remove(0)["why"]["leads"].take();
        let leads = leads.as_array().unwrap().iter().filter(|lead| lead["reason"] != "the row itself");
        let found: Vec<_> = leads.map(|lead| lead["line"].as_u64().unwrap() as usize).collect();
        assert_eq!(found, lines[..count].iter().map(|line| line.1).collect::<Vec<_>>(), "{result}");
        let shown = folder.run(&[], &script).out;
        assert!(shown.split("wind.csv:").nth(1).unwrap().starts_with(&format!("{}:", lines[0].1)), "{shown}");
    }
}

#[test]
fn follow_gives_its_verdict_first_names_keys_with_no_partner_and_shows_a_verb_as_one_step() {
    let (folder, _) = readings(0);
    let ways = ["", ", broadcast = true", ", how = \"left\"", ", how = \"full\"", ", how = \"semi\", broadcast = true"];
    for way in ways {
        let script = format!(
            "rows = csv(\"wind.csv\"); days = parallelize(0 to 2).map(n => (day = n))
             :follow rows rows.joinOn(days, _.day, _.day{way})"
        );
        let steps = folder.objects(&[], &script).remove(0)["follow"]["steps"].take();
        let unmatched: Vec<_> = steps.as_array().unwrap().iter().filter_map(|step| step.get("unmatched")).collect();
        assert_eq!(unmatched, [&json!({"rows": 120, "keys": [3, 4]})], "{way}");
        let shown = folder.run(&[], &script).out;
        assert!(shown.starts_with("300 rows lead to") && shown.contains("the keys 3, 4."), "{shown}");
        assert!(shown.matches("│ joinOn").count() == 1 && !shown.contains("keyBy"), "{shown}");
    }
}

#[test]
fn why_starts_in_the_cell_of_a_pivot_that_a_filter_tests() {
    let (folder, speeds) = readings(1);
    for day in 0..5 {
        let script = format!(":why csv(\"wind.csv\").pivot(_ => 0, _.day, g => g.max(_.speed)).filter(_.`{day}` > 0)");
        let fastest = (day..speeds.len()).step_by(5).max_by_key(|at| speeds[*at]).unwrap();
        assert_eq!(folder.objects(&[], &script)[0]["why"]["leads"][0]["line"], fastest + 2);
    }
}

#[test]
fn a_row_of_an_as_of_join_comes_from_its_two_partners() {
    let folder = Folder::new();
    folder.write("l.csv", "k,t\na,5\na,1\nb,5\na,\na,9\n").write("r.csv", "k,t,v\na,2,1\na,4,2\na,4,3\na,7,4\nc,1,5\n");
    let (start, joined) = ("l = csv(\"l.csv\"); r = csv(\"r.csv\")\n", "l.joinAsOf(r, _.k, _.k, _.t, _.t)");
    let trace = |command: &str| folder.objects(&[], &format!("{start}{command}")).remove(0);
    let why = trace(&format!(":why {joined}.filter(_.t == 5)"));
    let places = why["why"]["sources"].as_array().unwrap().iter().map(|source| json!([source["file"], source["line"]]));
    assert_eq!(places.collect::<Value>(), json!([["l.csv", 2], ["r.csv", 3]]));
    for (v, arrive) in [(1, 0), (2, 1), (3, 0), (4, 1), (5, 0)] {
        let followed = trace(&format!(":follow r.filter(_.v == {v}) {joined}"));
        assert_eq!(followed["follow"]["value"].as_array().unwrap().len(), arrive, "{v}");
    }
    let shown = folder.run(&[], &format!("{start}:follow l {joined}")).out;
    assert!(shown.starts_with("5 rows lead to 2 rows") && shown.contains("3 rows found no partner"), "{shown}");
}
