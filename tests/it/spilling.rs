//! Work that is larger than `--memory`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Folder;

#[test]
fn spilling_changes_no_row_and_no_order() {
    let start = "a = parallelize(1 to 90000, 2).map(n => (s\"the key number ${n * 7919 % 40000}\", n))\n";
    let jobs = [
        "sortByKey(true, 1)",
        "keys.distinct(1)",
        "groupByKey(1)",
        "fullOuterJoin(a.filter(_._2 % 2 == 0), 1)",
        "foldByKey(1000, 1)(_ + _)",
        "subtractByKey(a.filter(_._2 % 2 == 0), 1)",
        // Too many buckets to keep a chunk open in each.
        "groupByKey(300)",
        "sortByKey(true, 40)",
    ];
    let script: String = jobs
        .iter()
        .map(|job| format!("a.{job}.map(_.hashCode).aggregate(0)((h, x) => (h * 31 + x) % 1000000007, _ + _)\n"))
        .collect();
    let [roomy, tight] = ["1G", "1M"].map(|memory| {
        Folder::new().objects(&["--memory", memory], &format!("{start}{script}b = a.groupByKey()\nb.count\n:storage"))
    });
    let storage = jobs.len() + 1;
    assert_eq!(roomy[..storage], tight[..storage]);
    assert!(roomy[storage]["storage"][0]["diskBytes"] == 0 && tight[storage]["storage"][0]["diskBytes"] != 0);
}

#[test]
fn parts_that_are_still_too_large_are_split_again() {
    // Rows that come through no shuffle are split into 32 parts at first, and a part may take 1 MiB.
    let script =
        "a = range(0, 5000, 1, 1).map(n => (n * 7919 % 3000, s\"$n \" + \"x\" * (n % 7 * 2500))).partitionBy(1)
        f = (h: Int, x: Int) => (h * 31 + x) % 1000000007
        a.groupByKey(1).map((key, texts) => key + texts.size).aggregate(0)(f, f)
        a.join(a, 1).map((key, (x, y)) => key + (x.take(5) + y.take(5)).hashCode).aggregate(0)(f, f)";
    let [roomy, tight] = ["1G", "1M"].map(|memory| Folder::new().values(&["--memory", memory], script));
    assert!(roomy.len() == 2 && roomy == tight);
}

/// The script's first answer, and the most MiB that the process has held by then.
#[cfg(target_os = "linux")]
fn answer_and_peak(script: &str) -> (String, usize) {
    let (folder, waiting) = (Folder::new(), format!("{script}\nstdin().count"));
    let mut command = folder.command(&["--memory", "64M", "--cores", "2", "--format", "plain", "-e", &waiting]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    (answer, peak.trim().parse::<usize>().unwrap() >> 10)
}

#[test]
#[cfg(target_os = "linux")]
fn wide_rows_keep_their_order_and_stay_near_the_budget() {
    // One whole batch of these rows would take 400 MB.
    let start = "wide = \"x\" * 100000\nns = range(0, 4000, 1, 1)\n";
    let end = ".map((n, text) => n + text.length).aggregate(0)((h, x) => (h * 31 + x) % 1000000007, _ + _)";
    let wanted = (0..4000u64).fold(0, |hash, n| (hash * 31 + n + 100_000) % 1_000_000_007).to_string();
    for job in [
        "ns.map(n => (n, \"x\" * (100000 + n * 0)))",
        "ns.map(n => (n, wide.drop(1) + n % 10))",
        "ns.map(n => (n, List(wide.drop(1), (n % 10).toString).mkString))",
        "ns.map(n => (n, (if (n % 2 == 0) wide else wide.reverse).toUpperCase))",
        "ns.map(n => (n, wide)).saveAsParquet(\"p\")\nparquet(\"p\").coalesce(1).map(row => (row._1, row._2))",
        "ns.map(n => (n, wide)).partitionBy(1)",
        "ns.keyBy(n => n).aggregateByKey(\"\", 1)((_, n) => wide.drop(1) + n % 10, _ + _)",
        "ns.keyBy(_ => 0).join(parallelize(List((0, wide)), 1), 1).values.persist(StorageLevel.DISK_ONLY)",
    ] {
        let (answer, peak) = answer_and_peak(&format!("{start}{job}{end}"));
        assert!(answer == wanted && peak < 200, "{job} gave {answer} in {peak} MiB");
    }
}

#[test]
fn a_partition_whose_items_grow_wide_keeps_them_all_in_order() {
    let script = "range(0, 70000, 1, 1).mapPartitions(_.map(n => (n, \"x\" * 300 + n)))
  .map((n, text) => n + text.length).aggregate(0)((h, x) => (h * 31 + x) % 1000000007, _ + _)";
    let wanted = (0..70_000).fold(0, |hash, n: usize| (hash * 31 + n + 300 + n.to_string().len()) % 1_000_000_007);
    assert_eq!(Folder::new().values(&[], script)[0], wanted);
}

#[test]
fn an_evicted_cache_comes_back_through_lineage() {
    let script = "n = longAccumulator(\"n\")\na = range(0, 400000).map(x => { n.add(1); x * 2000003 }).cache()\nb = range(0, 400000).map(_ * 2000003).cache()\n(a.sum, b.sum, a.sum).toString\nn.value";
    let [roomy, tight] = ["1G", "8M"].map(|memory| Folder::new().values(&["--memory", memory], script));
    assert!(roomy[0] == tight[0] && roomy[1] == 400_000 && tight[1].as_i64() > Some(400_000));
}

#[test]
fn a_loop_keeps_only_what_a_name_can_reach() {
    let script = "for (i <- 1 to 50) n = parallelize(1 to 1000).keyBy(_ % i).groupByKey().cache().count\n:storage";
    assert!(Folder::new().objects(&[], script)[0]["storage"].as_array().unwrap().len() <= 2);
}

#[test]
fn what_cannot_spill_is_refused() {
    let folder = Folder::new();
    let refused = |script: &str, words: &str| folder.fails(&["--memory", "8M"], script, &[words, "--memory"]);
    refused("range(0, 3000000).groupBy(_ => \"hot\").count", "the group of the key \"hot\"");
    refused("range(0, 3000000).collect", "to the driver");
    folder.write("line.txt", "x".repeat(9 << 20));
    refused("textFile(\"line.txt\").count", "line.txt, line 1");
}
