//! Broadcasts and accumulators.

use crate::data::Value;
use crate::library::table::{effect, fact, plain, unchanged};
use crate::library::{Effect, Fact, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Shared variables";
    t.add("broadcast(value: T): Broadcast[T]", plain(|a, _| Ok(std::mem::take(&mut a[0]))))
        .doc(
            "A read-only value for tasks, which read its `.value`.",
            "k = broadcast(10); parallelize(1 to 2).map(_ * k.value).collect",
            "List(10, 20)",
        )
        .scala("$sc.broadcast{[%T]}($0)")
        .tag(Tag::OnContext);
    t.add("Broadcast[T].value: T", unchanged()).scala("$0.value");
    t.add("Broadcast[T].unpersist|destroy(blocking: Boolean = false): Unit", plain(|_, _| Ok(Value::Unit)))
        .scala("$0.unpersist(blocking = $1)");
    t.add(r#"longAccumulator(name: String = ""): Accumulator"#, fact(Fact::NewAccumulator))
        .doc(
            "A counter that tasks `add` to and the driver reads. It counts again when a transformation is \
         computed again.",
            r#"n = longAccumulator("n"); parallelize(1 to 4).foreach(n.add(_)); n.value"#,
            "10",
        )
        .scala("Rddsh.longAccumulator($sc, $0)")
        .tag(Tag::OnContext);
    t.add("Accumulator.value|sum: Long", fact(Fact::AccumulatorValue)).scala("$0.sum");
    t.add("Accumulator.reset(): Unit", fact(Fact::ResetAccumulator)).scala("$0.reset()");
    t.add("Accumulator.add(n: Int): Unit", effect(|a, _| Effect::Add(a[0].field(0).int() as usize, a[1].int())))
        .scala("$0.add($1)")
        .tag(Tag::AddsToCounter);
    t.add(r#"doubleAccumulator(name: String = ""): DoubleAccumulator"#, fact(Fact::NewAccumulator))
        .doc(
            "The same for Doubles.",
            "x = doubleAccumulator(); parallelize(1 to 2).foreach(n => x.add(n / 4.0)); x.value",
            "0.75",
        )
        .scala("$sc.doubleAccumulator($0)")
        .tag(Tag::OnContext);
    t.add("DoubleAccumulator.value|sum: Double", fact(Fact::AccumulatorValue)).scala("$0.sum");
    t.add("DoubleAccumulator.reset(): Unit", fact(Fact::ResetAccumulator)).scala("$0.reset()");
    t.add(
        "DoubleAccumulator.add(x: Double): Unit",
        effect(|a, _| Effect::AddFraction(a[0].field(0).int() as usize, a[1].double())),
    )
    .scala("$0.add($1)");
}
