//! Asking a partitioner about a key, and what the checker needs for a partitioner of the user's.

use std::sync::atomic::{AtomicI64, Ordering};

use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::library::table::{effect, fact, plain};
use crate::library::{Call, Effect, Fact, INTERNAL, Table};

type Place = dyn Fn(&Value, &Type) -> Result<u32> + Send + Sync;

/// Gives the partition of a key of some type. A Partitioner's value holds one.
pub struct Placer(pub Box<Place>);

static INSTANCES: AtomicI64 = AtomicI64::new(0);

pub fn add(t: &mut Table) {
    t.section = "Facts and partitioners";
    t.add("Partitioner.getPartition(key: K): Int", plain(partition_of))
        .doc("The partition that a key belongs in.", "HashPartitioner(3).getPartition(-1)", "2")
        .scala("Rddsh.partitionOf($0, ~1)");

    t.section = INTERNAL;
    t.add("Partitioner.class name: String", plain(|a, _| Ok(a[0].field(5).clone()))).scala("Rddsh.className($0)");
    t.add("new instance(): Int", effect(|_, _| Effect::Reading(INSTANCES.fetch_add(1, Ordering::Relaxed).into())))
        .scala("Rddsh.instances.incrementAndGet()");
    t.add(
        "own partitioner(instance: T, class: String, text: String, partitions: Int, number: Int, keys: List[K], \
         getPartition: K => Int, equals: (T, T) => Boolean): Partitioner",
        fact(Fact::OwnPartitioner),
    )
    .scala("new Rddsh.OwnPartitioner[%T, %K]($0, $1, $2, #3, $4, $6, $7)");
}

fn partition_of(args: &mut [Value], call: &dyn Call) -> std::result::Result<Value, String> {
    let placer = if let Value::Opaque(any) = args[0].field(4) { any.downcast_ref::<Placer>() } else { None };
    let Placer(place) = placer.expect("a partitioner holds its placer");
    place(&args[1], call.argument(1))
        .map(|partition| i64::from(partition).into())
        .map_err(|error| error.message.clone())
}
