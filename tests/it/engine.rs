//! What jobs repeat, count and fail at; and Java's formats, zones and random numbers.

use serde_json::json;

use crate::support::Folder;

#[test]
fn a_stored_shuffle_keeps_what_was_drawn_or_timed() {
    let makers = [
        "rows.map(n => (rng.nextInt(100), n)).partitionBy(2)",
        "rows.map(n => (System.nanoTime, n)).partitionBy(1)",
        "rows.filter(_ => rng.nextBoolean()).keyBy(_ * 2).partitionBy(2).map(p => (p._1 + 1, p._2)).partitionBy(3)",
        "rows.map(n => (n, (n, n))).mapValues(v => (rng.nextInt(100), v._2)).groupByKey(2).values.map(_.head)",
        "rows.keyBy(_ % 5).combineByKey(n => (rng.nextInt(100), n), (a, n) => a, (a, b) => a, 2).values",
    ];
    for maker in makers {
        let script = format!(
            "rng = new Random(4); rows = parallelize(1 to 30, 2); made = {maker}; before = made.keys.collect
             other = rng.nextInt(3)
             made.collect.map(_._1) == before"
        );
        assert_eq!(Folder::new().value(&script), json!(true), "{maker}");
    }
}

#[test]
fn a_join_stores_all_the_rows_that_were_drawn() {
    let script = "rng = new Random(4); small = parallelize(0 until 50, 1).keyBy(identity)
        joined = parallelize(1 to 12000, 2).map(n => (rng.nextInt(5000), n)).join(small, 2)
        before = joined.count; other = rng.nextInt(3)
        cogroup = joined.id - 2
        rdd(cogroup).map(g => g._2._1.size * g._2._2.size).reduce(_ + _) == before";
    assert_eq!(Folder::new().value(script), json!(true));
}

fn diamonds(count: usize, effect: &str) -> String {
    format!(
        "n = longAccumulator(); x = doubleAccumulator(); a = parallelize(1 to 1, 1).map(row => {{ {effect}; row }})
         for (i <- 1 to {count}) a = a.zip(a).map(_._1)
         rows = a.count\n"
    )
}

#[test]
fn effects_happen_on_every_path_through_diamonds() {
    let folder = Folder::new();
    let sum = (0..1024).fold(0.0, |sum, _| sum + 0.1);
    assert_eq!(folder.value(&(diamonds(10, "n.add(1); x.add(0.1)") + "(n.value, x.value)")), json!([1024, sum]));
    let paths = 1i64 << 50;
    let totals = folder.value(&(diamonds(50, "n.add(1); x.add(0.5)") + "(n.value, x.value)"));
    assert_eq!(totals, json!([paths, paths as f64 / 2.0]));
    assert_eq!(folder.run(&[], &diamonds(9, "println(\"ebb\")")).out.matches("ebb").count(), 512);
}

#[test]
fn an_accumulator_that_overflows_is_an_error() {
    let scripts = [
        "n = longAccumulator(); parallelize(1 to 2, 2).foreach(_ => n.add(9223372036854775807))".into(),
        "n = longAccumulator(); n.add(-9223372036854775807); parallelize(1 to 1).foreach(_ => n.add(-2))".into(),
        diamonds(63, "n.add(1)"),
    ];
    for script in scripts {
        Folder::new().fails(&[], &script, &["integer overflow in an accumulator"]);
    }
}

#[test]
fn a_refill_adds_nothing() {
    let script = "n = longAccumulator()
        pairs = parallelize(1 to 1, 1).map(k => { n.add(9223372036854775807); (k, k) }).partitionBy(1)
        (pairs.keys.collect, pairs.collect, n.value)";
    assert_eq!(Folder::new().value(script), json!([[1], [[1, 1]], i64::MAX]));
}

/// The first stage comes late to the partition that throws.
#[test]
fn a_planted_failure_hits_the_stage_that_was_launched_first() {
    let script = "a = parallelize(1 to 2, 1); slow = parallelize(1 to 1, 1).map(n => { Thread.sleep(60); n })
        :fail a 0
        slow.union(a).coalesce(1).keyBy(identity).join(a.keyBy(identity), 1).count
        :tasks 0";
    let shown = Folder::new().objects(&["--cores", "4"], script);
    let tasks = shown.last().unwrap()["tasks"]["tasks"].as_array().unwrap();
    assert_eq!(tasks.iter().map(|task| &task["status"]).collect::<Vec<_>>(), ["failed", "succeeded"]);
}

#[test]
fn a_trace_stops_only_if_a_clock_may_choose_its_rows() {
    let set_up = "a = parallelize(1 to 6, 2); timed = a.map(n => { val now = System.nanoTime; (n % 3, now) })\n";
    let script = format!("{set_up}a.sources(timed.groupByKey().filter(_._1 == 2)).collect");
    let ran = Folder::new().run(&["--format", "json"], &script);
    assert_eq!((&ran.objects()[0]["value"], ran.err.as_str()), (&json!([2, 5]), ""));
    for rows in ["timed.filter(_._2 % 2 == 0)", "timed.sortBy(_._2)", "a.flatMap(n => 0 to System.nanoTime % 2)"] {
        Folder::new().fails(&[], &format!("{set_up}:why {rows}"), &["this reads the clock"]);
    }
}

#[test]
fn a_trace_stops_if_stored_rows_cannot_be_drawn_again() {
    let set_up = "rng = new Random(4); a = parallelize(1 to 6, 1); early = rng.nextInt(3)
        drawn = a.map(n => (rng.nextInt(2), n)).partitionBy(2); ones = drawn.filter(_._1 == 1); seen = ones.values.collect\n";
    assert_eq!(Folder::new().value(&format!("{set_up}a.sources(ones).collect == seen")), json!(true));
    Folder::new().fails(&[], &format!("{set_up}rng.nextInt(3)\n:why ones"), &["has moved on"]);
}

/// The texts are those of Java 17.
#[test]
fn formats_are_javas() {
    let cases = [
        (
            "%+f|% f|%(f|%010.2f|%-9E|",
            "inf, inf, -inf, inf, -inf",
            "+Infinity| Infinity|(Infinity)|  Infinity|-INFINITY|",
        ),
        ("%+f|%5.1E", "inf - inf, inf - inf", "NaN|  NAN"),
        (
            "%g|%g|%g|%.3G|%,g|%g",
            "0.0001, 0.00001234, 999999.5, 1234.5, 123456.0, 0.0",
            "0.000100000|1.23400e-05|1.00000e+06|1.23E+03|123,456|0.00000",
        ),
        ("%#x|%#08X|%#o|%#.0f|%#.0e", "255, 255, 8, 2.5, 2.5", "0xff|0X0000FF|010|3.|3.e+00"),
        ("%s %<s %s|%3%|%-3%|%.2b|%C", "1, 2, true, 233", "1 1 2|  %|%  |tr|É"),
    ];
    for (format, values, text) in cases {
        assert_eq!(Folder::new().value(&format!("inf = 1.0 / 0; \"{format}\".format({values})")), json!(text));
    }
    for format in ["%-d", "%0d", "%05s", "%+s", "%,x", "%+ d", "%-05d", "%++d", "%,e", "%.2d", "%#d", "%5n"] {
        Folder::new().fails(&[], &format!("\"{format}\".format(1)"), &["is not a valid format"]);
    }
}

/// The offsets are those of Java 17's `ZoneId.of`.
#[test]
fn zones_are_read_as_java_reads_them() {
    let script = r#"t = 0.toTimestamp
        List("+2", "-09", "+0200", "+020030", "-02:00:30", "+18:00", "GMT+2", "UTC+05:30", "UT-1", "UT", "GMT0", "Etc/GMT+2")
          .map(zone => t.inZone(zone).epochSeconds)"#;
    assert_eq!(
        Folder::new().value(script),
        json!([7200, -32400, 7200, 7230, -7230, 64800, 7200, 19800, -3600, 0, 0, -7200])
    );
    for zone in ["+2:00", "+200", "+02:0030", "+18:00:01", "+02:60", "UTC+", "UTCZ", "gmt+2", "EST", "ROC", "+é"] {
        Folder::new().fails(&[], &format!("0.toTimestamp.inZone(\"{zone}\")"), &["is not a time zone"]);
    }
}

#[test]
fn zones_reach_both_ends_of_the_calendar() {
    let script = r#"last = "9999-12-31T23:59:59Z".toTimestamp; first = (-377705116800).toTimestamp
        shifted = List(last.inZone("America/New_York"), last.fromZone("Australia/Sydney"))
        shifted.map(_.epochSeconds - last.epochSeconds) :+ (first.inZone("+02").epochSeconds - first.epochSeconds)"#;
    assert_eq!(Folder::new().value(script), json!([-18000, -39600, 7200]));
}

/// A digest of the bits of Java 17's first 20,000 numbers.
#[test]
fn gaussians_are_javas_to_the_last_bit() {
    let drawn = Folder::new().value("rng = new Random(42); (1 to 20000).map(_ => rng.nextGaussian())");
    let bits = drawn.as_array().unwrap().iter().map(|x| x.as_f64().unwrap().to_bits() as i64);
    assert_eq!(bits.fold(0i64, |digest, bits| digest.wrapping_mul(31).wrapping_add(bits)), 7895104381095276994);
}
