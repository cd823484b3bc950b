//! More functions on numbers and on any value.

use crate::library::lift::lift;
use crate::library::{Table, plain, written};

pub fn add(t: &mut Table) {
    t.section = "More on numbers";
    t.add("Double.toFloat: Double", written("self"))
        .doc(
            "A Float is a Double here, so it may show more digits than Scala's. A warning says so.",
            "7 / 2.toFloat",
            "3.5",
        )
        .add("String.toFloat: Double", written("self.toDouble"));
    t.add("Int.&(other: Int): Int", lift!(|a: i64, b: i64| a & b))
        .doc(
            "Operations on its 64 bits. On Booleans, `&`, `|` and `^` are and, or and exclusive or.",
            "(6 & 3, 6 | 3, 6 ^ 3, 1 << 4, 16 >> 2)",
            "(2, 7, 5, 16, 4)",
        )
        .add("Int.|(other: Int): Int", lift!(|a: i64, b: i64| a | b))
        .add("Int.^(other: Int): Int", lift!(|a: i64, b: i64| a ^ b))
        .add("Int.<<(bits: Int): Int", lift!(|a: i64, bits: i64| a.wrapping_shl(bits as u32)))
        .add("Int.>>(bits: Int): Int", lift!(|a: i64, bits: i64| a.wrapping_shr(bits as u32)))
        .add("Boolean.&(other: Boolean): Boolean", written("self && other"))
        .add("Boolean.|(other: Boolean): Boolean", written("self || other"))
        .add("Boolean.^(other: Boolean): Boolean", written("self != other"));
    t.add("tan(angle: Double): Double", lift!(|x: f64| x.tan()))
        .doc("More of `math`.", "round(toDegrees(atan2(1, 1)))", "45")
        .add("asin(x: Double): Double", lift!(|x: f64| x.asin()))
        .add("acos(x: Double): Double", lift!(|x: f64| x.acos()))
        .add("atan2(y: Double, x: Double): Double", lift!(|y: f64, x: f64| y.atan2(x)))
        .add("toRadians(degrees: Double): Double", written("degrees * 0.017453292519943295"))
        .add("toDegrees(radians: Double): Double", written("radians * 57.29577951308232"))
        .add(" Integer.MAX_VALUE: Int", written("Int.MaxValue"))
        .add(" Integer.MIN_VALUE: Int", written("Int.MinValue"))
        .add(" Double.NaN: Double", written("0.0 / 0.0"));
    t.add("R.compareTo|compare(other: R): Int", written("if (self < other) -1 else if (self > other) 1 else 0")).doc(
        "-1, 0 or 1, as it comes before, with or after `other`.",
        "2.compareTo(5)",
        "-1",
    );
    t.add("T.equals(other: T): Boolean", written("self == other")).doc(
        "The same as `==`.",
        r#""a".equals("a")"#,
        "true",
    );
    t.add("Tuple2(first: A, second: B): (A, B)", written("(first, second)")).doc(
        "The same as `(first, second)`.",
        "Tuple2(1, 2)",
        "(1, 2)",
    );
    t.add(" sys.error(message: String): Nothing", plain(|a, _| Err(a[0].str().replace("; ", ";\u{a0}"))))
        .doc(
            "Stops with an error. So do `throw new …(message)`, and `require` unless its condition holds.",
            r#"if (true) 1 else sys.error("never")"#,
            "1",
        )
        .add(r#"require(condition: Boolean, message: Any = ""): Unit"#, written("assert(condition, message)"));

    t.section = crate::library::INTERNAL;
    t.add(
        "no match(value: Any): Nothing",
        plain(|a, call| {
            let value = crate::data::text::to_source(&a[0], &call.args[0].ty, 200).replace("; ", ";\u{a0}");
            Err(format!("no case fits the value {value}; add a last case for all others: case _ => …"))
        }),
    );
}
