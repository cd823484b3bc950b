//! `Random`, clocks, and the task that is running.

use std::time::Duration;

use crate::data::Value;
use crate::eval::Effect;
use crate::jvm::Draw;
use crate::library::{INTERNAL, Table, effect, plain, written};
use crate::system::{now, wall_clock};

pub fn add(t: &mut Table) {
    t.section = "Random numbers and clocks";
    t.add("Random(seed?: Int): Random", effect(|a, _| Effect::NewGenerator(if let Value::Int(seed) = a[0] { Some(seed) } else { None }))).doc("With a seed, it draws the JVM's numbers. Each task draws from its own copy of one that the driver made. `Random` by itself is a shared one.", "new Random(42).nextInt(100)", "30")
        .add("Random.nextInt(bound: Int): Int", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Below(a[1].int()))))
        .add("Random.nextInt(): Int", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Int)))
        .add("Random.nextLong(): Int", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Long)))
        .add("Random.nextDouble(): Double", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Double)))
        .add("Random.nextGaussian(): Double", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Gaussian)))
        .add("Random.nextBoolean(): Boolean", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Boolean)))
        .add("Random.shuffle(items: List[T]): List[T]", effect(|a, _| Effect::Draw(a[0].clone(), Draw::Shuffle(a[1].clone()))))
        .add("Random.setSeed(seed: Int): Unit", effect(|a, _| Effect::Draw(a[0].clone(), Draw::SetSeed(a[1].int()))))
        .add("Random.between(from: Int, below: Int): Int", written("from + self.nextInt(below - from)"));
    t.add(
        " System.currentTimeMillis(): Int",
        effect(|_, _| Effect::Reading(Value::Int(wall_clock().as_millis() as i64))),
    )
    .doc(
        "The milliseconds since 1970, and the nanoseconds since some moment.",
        "start = System.nanoTime; Thread.sleep(1); System.nanoTime > start",
        "true",
    )
    .add(" System.nanoTime(): Int", effect(|_, _| Effect::Reading(Value::Int(now().as_nanos() as i64))))
    .add(
        " Thread.sleep(millis: Int): Unit",
        effect(|a, _| Effect::Sleep(Duration::from_millis(a[0].int().max(0) as u64))),
    );
    t.add(" TaskContext.getPartitionId(): Int", effect(|_, _| Effect::Partition))
        .doc(
            "The number of the partition that the task runs on.",
            "parallelize(1 to 2, 2).map(_ => TaskContext.getPartitionId).collect",
            "List(0, 1)",
        )
        .add(" TaskContext.get(): Record", written("(partitionId = TaskContext.getPartitionId)"));
    t.add(" System.exit|sys.exit(code: Int = 0): Nothing", written(r#"sys.error(s"the program called exit($code)")"#))
        .doc(
            "Stops with an error. `:quit` stops without one.",
            r#"if (args.size > 9) System.exit(1) else "on""#,
            r#""on""#,
        );

    t.section = INTERNAL;
    t.add("shared Random: Random", plain(|_, _| Ok(Value::Unit)));
}
