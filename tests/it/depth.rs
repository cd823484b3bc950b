//! Lineage far deeper than Spark's own stack allows, and input past the limits.

use crate::support::Folder;

/// Plans, prints and runs what `step` makes of `a` in so many rounds.
fn after(rounds: usize, step: &str) -> serde_json::Value {
    let start = "first = parallelize(1 to 10, 2).map(n => (n, 1))\na = first";
    let shown = Folder::new().objects(
        &[],
        &format!("{start}\nfor (i <- 1 to {rounds}) a = {step}\n:stages a\n:lineage a\n:dag a\nn = a.toDebugString.length\na.values.sum"),
    );
    shown.last().unwrap()["value"].clone()
}

#[test]
fn twenty_thousand_maps() {
    assert_eq!(after(20_000, "a.mapValues(_ + 1)"), 200_010.0);
}

#[test]
fn three_thousand_shuffles() {
    assert_eq!(after(3000, "a.map((k, v) => (k + 1, v)).reduceByKey(_ + _)"), 10.0);
}

#[test]
fn three_thousand_unions() {
    assert_eq!(after(3000, "a ++ first"), 30_010.0);
}

#[test]
fn sixty_diamonds() {
    assert_eq!(after(60, "a.join(a.map(identity)).mapValues(_._1)"), 10.0);
    assert_eq!(after(60, "a.zip(a.filter(_ => true)).map(_._1)"), 10.0);
}

#[test]
fn a_pipeline_may_be_long_but_not_deep() {
    let folder = Folder::new();
    assert_eq!(folder.value(&format!("parallelize(1 to 1){}.sum", ".map(_ + 1)".repeat(20_000))), 20_001.0);
    folder.fails(&[], &format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000)), &["100"]);
    folder.fails(&[], &format!("a = 1\n{}", "a = (a, a)\n".repeat(60)), &["type has more than"]);
}

#[test]
fn take_stops_when_it_has_enough() {
    assert_eq!(Folder::new().value("range(0, 1000000000000).filter(_ % 100000 == 1).take(2).sum"), 100_002);
}
