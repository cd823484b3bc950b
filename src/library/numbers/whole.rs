//! Ranges of whole numbers, and operations on their bits.

use crate::data::lay_out;
use crate::data::{Column, Range, Value};
use crate::library::MAX_BATCH_ITEMS;
use crate::library::lift::lift;
use crate::library::table::{plain, written};
use crate::library::{Table, Tag};

pub fn add(t: &mut Table) {
    t.add(
        "I.to(end: I, step: Int = 1): List[I]",
        plain(|args, _| range(args, true)).with_kernel(|args, _| ranges(args, true)),
    )
    .doc("The Ints up to and including `end`.", "1 to 10 by 3", "List(1, 4, 7, 10)")
    .scala("$0 to $1 by $2")
    .scala_if(|call| call.is_given(2, 1i64), "$0 to $1")
    .tag(Tag::MakesRange);
    t.add(
        "I.until(end: I, step: Int = 1): List[I]",
        plain(|args, _| range(args, false)).with_kernel(|args, _| ranges(args, false)),
    )
    .doc("The Ints up to but not including `end`.", "0 until 3", "List(0, 1, 2)")
    .scala("$0 until $1 by $2")
    .scala_if(|call| call.is_given(2, 1i64), "$0 until $1")
    .tag(Tag::MakesRange);
    t.add(
        "I.floorMod(divisor: I): I",
        written("{ rest = self % divisor; if (rest != 0 && (rest < 0) != (divisor < 0)) rest + divisor else rest }"),
    )
    .doc("The remainder, with the sign of `divisor`.", "Math.floorMod(-1, 3)", "2");
    t.add("I.&(other: I): I", lift!(|a: i64, b: i64| a & b))
        .doc(
            "Operations on its 64 bits. `>>>` fills with zeros, from bit 32 for an Int that fits 32 bits.",
            "(6 & 3, 6 | 3, 6 ^ 3, 1 << 4, 16 >> 2)",
            "(2, 7, 5, 16, 4)",
        )
        .scala("$0.&($1)");
    t.add("I.|(other: I): I", lift!(|a: i64, b: i64| a | b)).scala("$0.|($1)");
    t.add("I.^(other: I): I", lift!(|a: i64, b: i64| a ^ b)).scala("$0.^($1)");
    t.add("I.<<(bits: Int): I", lift!(|a: i64, bits: i64| a.wrapping_shl(bits as u32))).scala("$0.<<($1)");
    t.add("I.>>(bits: Int): I", lift!(|a: i64, bits: i64| a.wrapping_shr(bits as u32))).scala("$0.>>($1)");
    t.add("Long.>>>(bits: Int): Long", lift!(|a: i64, bits: i64| shifted_long(a, bits))).scala("$0.>>>($1)");
    t.add("Int.>>>(bits: Int): Int", lift!(|a: i64, bits: i64| shifted_int(a, bits)))
        .scala("Rddsh.shiftInZeros($0, $1)");
}

fn shifted_long(n: i64, bits: i64) -> i64 {
    (n as u64).wrapping_shr(bits as u32) as i64
}

fn shifted_int(n: i64, bits: i64) -> i64 {
    i32::try_from(n).map_or(shifted_long(n, bits), |n| ((n as u32).wrapping_shr(bits as u32) as i32).into())
}

fn range(args: &[Value], inclusive: bool) -> Result<Value, String> {
    Ok(Value::Range(Range::new(args[0].int(), args[1].int(), args[2].int(), inclusive)?.into()))
}

fn ranges(args: &[Column], inclusive: bool) -> Option<Column> {
    let bounds = args[0].as_ints().iter().zip(args[1].as_ints()).zip(args[2].as_ints());
    let ranges: Vec<Range> =
        bounds.map(|((start, end), step)| Range::new(*start, *end, *step, inclusive).ok()).collect::<Option<_>>()?;
    if ranges.iter().map(|range| range.len).fold(0, u64::saturating_add) > MAX_BATCH_ITEMS as u64 {
        return None;
    }
    let mut extents = Vec::new();
    lay_out(&mut extents, 0, ranges.iter().map(|range| range.len as usize));
    Some(Column::lists(
        extents,
        Column::ints(ranges.iter().flat_map(|range| (0..range.len).map(|index| range.at(index)))),
    ))
}
