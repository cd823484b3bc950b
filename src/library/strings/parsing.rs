//! Reading numbers and Booleans from text.

use super::columns;
use crate::data::text::quoted;
use crate::library::Table;
use crate::library::lift::lift;
use crate::library::table::written;

pub fn add(t: &mut Table) {
    t.section = "Values from text";
    t.add(
        "String.toInt: Int",
        lift!(|s: &str| s.parse::<i64>().map_err(|_| not_a(s, "an Int", "toIntOption"))).with_kernel(columns::to_int),
    )
    .doc("The Int that it spells, or an error.", r#""12".toInt + 1"#, "13")
    .scala("$0.toLong");
    t.add("String.toLong: Long", written("self.toInt.toLong"));
    t.add("String.toIntOption: Option[Int]", lift!(|s: &str| s.parse::<i64>().ok()))
        .doc("The Int that it spells, or None.", r#""twelve".toIntOption"#, "None")
        .scala("$0.toLongOption");
    t.add("String.toLongOption: Option[Long]", lift!(|s: &str| s.parse::<i64>().ok())).scala("$0.toLongOption");
    t.add(
        "String.toDouble: Double",
        lift!(|s: &str| parse_fraction::<f64>(s).ok_or_else(|| not_a(s, "a Double", "toDoubleOption")))
            .with_kernel(columns::to_double),
    )
    .doc("The Double that it spells, or an error.", r#""2.5".toDouble"#, "2.5")
    .scala("$0.toDouble");
    t.add(
        "String.toFloat: Float",
        lift!(|s: &str| parse_fraction::<f32>(s).map(f64::from).ok_or_else(|| not_a(s, "a Float", "toFloatOption"))),
    )
    .scala("$0.toFloat");
    t.add("String.toDoubleOption: Option[Double]", lift!(|s: &str| parse_fraction::<f64>(s)))
        .doc("The Double that it spells, or None.", r#""1e3".toDoubleOption"#, "Some(1000.0)")
        .scala("$0.toDoubleOption");
    t.add("String.toFloatOption: Option[Float]", lift!(|s: &str| parse_fraction::<f32>(s).map(f64::from)))
        .scala("$0.toFloatOption");
    t.add(
        "String.toBoolean: Boolean",
        written(
            "self.toLowerCase match { case \"true\" => true; case \"false\" => false; case _ => sys.error(self + \
         \" is not a Boolean\") }",
        ),
    )
    .doc("The Boolean that it spells, or an error.", r#""True".toBoolean"#, "true");
    t.add(" Integer.parseInt|Integer.valueOf(text: String): Int", written("text.toString.toInt")).doc(
        "Java's spellings of `toInt`, `toDouble` and `toString`.",
        r#"Integer.parseInt("12")"#,
        "12",
    );
    t.add(" Long.parseLong(text: String): Long", written("text.toString.toLong"));
    t.add(" Double.parseDouble(text: String): Double", written("text.toString.toDouble"));
    t.add(" Float.parseFloat(text: String): Float", written("text.toString.toFloat"));
    t.add(" String.valueOf(value: Any): String", written("value.toString"));
}

pub fn not_a(text: &str, what: &str, lenient: &str) -> String {
    format!("{} is not {what}; use {lenient} to get None for such text", quoted(text))
}

/// As Java reads it: spaces around it are allowed, and `inf` is not.
pub(super) fn parse_fraction<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = text.trim_matches(|c| c <= ' ');
    match text.trim_start_matches(['+', '-']) {
        "NaN" | "Infinity" => text.parse().ok(),
        digits if digits.starts_with(char::is_alphabetic) => None,
        _ => text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse().ok(),
    }
}
