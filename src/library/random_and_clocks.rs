//! `Random`, clocks, and the task that is running.

use std::time::Duration;

use crate::data::Value;
use crate::jvm::Draw;
use crate::library::table::{effect, plain, written};
use crate::library::{Effect, INTERNAL, Table, Tag};
use crate::system::{now, wall_clock};

pub fn add(t: &mut Table) {
    t.section = "Random numbers and clocks";
    t.add(
        "Random(seed?: Int): Random",
        effect(|a, _| Effect::NewGenerator(if let Value::Int(seed) = a[0] { Some(seed) } else { None })),
    )
    .doc(
        "With a seed, it draws the JVM's numbers. Each task draws from its own copy of one that the driver \
         made. `Random` by itself is a shared one.",
        "new Random(42).nextInt(100)",
        "30",
    )
    .scala("new scala.util.Random($0)");
    t.add("Random.nextInt(bound: Int): Int", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Below(a[1].int()))))
        .scala("$0.nextInt(#1).toLong");
    t.add("Random.nextInt(): Int", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Int))).scala("$0.nextInt().toLong");
    t.add("Random.nextLong(): Long", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Long))).scala("$0.nextLong()");
    t.add("Random.nextDouble(): Double", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Double)))
        .scala("$0.nextDouble()");
    t.add("Random.nextGaussian(): Double", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Gaussian)))
        .scala("$0.nextGaussian()");
    t.add("Random.nextBoolean(): Boolean", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Boolean)))
        .scala("$0.nextBoolean()");
    t.add(
        "Random.shuffle(items: List[T]): List[T]",
        effect(|a, _| Effect::Draw(a[0].clone(), Draw::Shuffle(a[1].clone()))),
    )
    .scala("$0.shuffle($1.toVector)");
    t.add("Random.setSeed(seed: Int): Unit", effect(|a, _| Effect::Draw(a[0].clone(), Draw::SetSeed(a[1].int()))))
        .scala("$0.setSeed($1)");
    t.add("Random.between(from: Int, below: Int): Int", written("from + self.nextInt(below - from)"));
    t.add(
        " System.currentTimeMillis(): Long",
        effect(|_, _| Effect::Reading(Value::Int(wall_clock().as_millis() as i64))),
    )
    .doc(
        "The milliseconds since 1970, and the nanoseconds since some moment.",
        "start = System.nanoTime; Thread.sleep(1); System.nanoTime > start",
        "true",
    )
    .scala("System.currentTimeMillis()")
    .tag(Tag::ReadsClock);
    t.add(" System.nanoTime(): Long", effect(|_, _| Effect::Reading(Value::Int(now().as_nanos() as i64))))
        .scala("System.nanoTime()")
        .tag(Tag::ReadsClock);
    t.add(
        " Thread.sleep(millis: Int): Unit",
        effect(|a, _| Effect::Sleep(Duration::from_millis(a[0].int().max(0) as u64))),
    )
    .scala("Thread.sleep($0)");
    t.add(" TaskContext.getPartitionId(): Int", effect(|_, _| Effect::Partition))
        .doc(
            "The number of the partition that the task runs on.",
            "parallelize(1 to 2, 2).map(_ => TaskContext.getPartitionId).collect",
            "List(0, 1)",
        )
        .scala("TaskContext.getPartitionId().toLong");
    t.add(" TaskContext.get(): Record", written("(partitionId = TaskContext.getPartitionId)"));

    t.section = INTERNAL;
    t.add("shared Random: Random", plain(|_, _| Ok(Value::Unit))).scala("scala.util.Random");
}
