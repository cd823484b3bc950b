//! Counting different values in little memory. A sketch is the least of their hashes, in rising order.

use std::hash::BuildHasher;

use crate::data::Value;
use crate::library::table::plain;
use crate::library::{INTERNAL, Table};

const HASH_BITS: u32 = 62;

pub fn add(t: &mut Table) {
    t.section = INTERNAL;
    t.add(
        "sketch of(value: T): List[Int]",
        plain(|a, _| {
            let hash = foldhash::quality::FixedState::default().hash_one(&a[0]);
            Ok(Value::list([(hash >> (u64::BITS - HASH_BITS)) as i64]))
        }),
    )
    .scala("Rddsh.sketchOf(@0)");
    t.add("sketch union(first: List[Int], second: List[Int], deviation: Double): List[Int]", plain(|a, _| union(a)))
        .scala("Rddsh.sketchUnion($*)");
    t.add("sketch count(sketch: List[Int], deviation: Double): Long", plain(|a, _| count(a[0].items(), &a[1])))
        .scala("Rddsh.sketchCount($*)");
}

/// How many hashes give this relative standard deviation.
fn capacity(deviation: &Value) -> Result<usize, String> {
    const LEAST: f64 = 1024.0;
    match deviation.double() {
        deviation if deviation >= 0.001 => Ok(deviation.powi(-2).ceil().max(LEAST) as usize + 1),
        deviation => Err(format!(
            "relativeSD must be at least 0.001, not {deviation}; for an exact count, write distinct().count()"
        )),
    }
}

fn union(args: &mut [Value]) -> Result<Value, String> {
    let (ours, theirs, capacity) = (args[0].items(), args[1].items(), capacity(&args[2])?);
    let is_new = |hash: &&Value| ours.binary_search(hash).is_err_and(|at| at < capacity);
    let mut hashes: Vec<&Value> = theirs.iter().filter(is_new).collect();
    if hashes.is_empty() {
        return Ok(std::mem::take(&mut args[0]));
    }
    hashes.extend(ours);
    hashes.sort();
    Ok(Value::list(hashes.into_iter().take(capacity)))
}

fn count(hashes: &[Value], deviation: &Value) -> Result<Value, String> {
    let last = capacity(deviation)? - 1;
    let estimate = |hash: &Value| (last as f64 * (1u64 << HASH_BITS) as f64 / hash.double()).round() as usize;
    Ok(hashes.get(last).map_or(hashes.len(), estimate).into())
}
