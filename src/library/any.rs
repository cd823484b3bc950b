//! Comparisons, functions on any value, and stopping with an error.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::lift::Returned;
use super::prints_as_in_scala;
use crate::data::{Column, Value};
use crate::data::{compare, equal_rows, text};
use crate::jvm::hash;
use crate::library::table::{plain, unchanged, written};
use crate::library::{Call, INTERNAL, Operation, Outcomes, Table, Tag};

/// A comparison that holds for the given orderings. NaN gives none, as on the JVM.
macro_rules! comparison {
    ($holds:pat) => {
        plain(|args, _| Ok(matches!(order(&args[0], &args[1]), $holds).into()))
            .with_kernel(|args, _| compare_all(&args[0], &args[1], |ordering| matches!(ordering, $holds)))
    };
}

pub fn add(t: &mut Table) {
    t.section = "Any value";
    t.add(
        "T.==(other: T): Boolean",
        plain(|a, _| Ok(equal(a).into())).with_kernel(|a, _| Some(Column::bools(equal_rows(&a[0], &a[1])))),
    )
    .doc("Whether two values are equal, element by element. Either may be None.", r#"(1, "a") == (1.0, "a")"#, "true")
    .scala("$0 == $1")
    .tags([Tag::Computes(Operation::Compare(Outcomes::EQUAL)), Tag::NeverFails]);
    t.add(
        "T.!=(other: T): Boolean",
        plain(|a, _| Ok((!equal(a)).into()))
            .with_kernel(|a, _| Some(Column::bools(equal_rows(&a[0], &a[1]).into_iter().map(|is| !is)))),
    )
    .scala("$0 != $1")
    .tags([Tag::Computes(Operation::Compare(Outcomes::NOT_EQUAL)), Tag::NeverFails]);
    t.add("R.<(other: R): Boolean", comparison!(Some(Less)))
        .doc("Compares, element by element. Strings go by code point.", r#"(1, "b") < (2, "a")"#, "true")
        .scala("Rddsh.compare($0, $1) < 0")
        .scala_if(compares_numbers, "$0 < $1")
        .tags([Tag::Computes(Operation::Compare(Outcomes::LESS)), Tag::NeverFails]);
    t.add("R.<=(other: R): Boolean", comparison!(Some(Less | Equal)))
        .scala("Rddsh.compare($0, $1) <= 0")
        .scala_if(compares_numbers, "$0 <= $1")
        .tags([Tag::Computes(Operation::Compare(Outcomes::AT_MOST)), Tag::NeverFails]);
    t.add("R.>(other: R): Boolean", comparison!(Some(Greater)))
        .scala("Rddsh.compare($0, $1) > 0")
        .scala_if(compares_numbers, "$0 > $1")
        .tags([Tag::Computes(Operation::Compare(Outcomes::GREATER)), Tag::NeverFails]);
    t.add("R.>=(other: R): Boolean", comparison!(Some(Greater | Equal)))
        .scala("Rddsh.compare($0, $1) >= 0")
        .scala_if(compares_numbers, "$0 >= $1")
        .tags([Tag::Computes(Operation::Compare(Outcomes::AT_LEAST)), Tag::NeverFails]);
    t.add("Any.toString: String", plain(|a, call| Ok(text::to_string(&a[0], call.argument(0)).into())))
        .doc("As text, as Scala writes it.", r#"("a", List(1.5)).toString"#, r#""(a,List(1.5))""#)
        .scala("Rddsh.show(@0)")
        .scala_if(|call| prints_as_in_scala(call.argument(0)), "$0.toString")
        .tag(Tag::ToText);
    t.add("K.hashCode: Int", plain(hash_code))
        .doc("The JVM's hash code, which decides a key's partition.", r#""hello".hashCode"#, "99162322")
        .scala("Rddsh.hash(~0).toLong");
    t.add(
        "(A, B).swap: (B, A)",
        plain(|a, _| Ok(Value::pair(a[0].field(1), a[0].field(0))))
            .with_kernel(|a, _| Some(Column::pair(a[0].field(1), a[0].field(0)))),
    )
    .doc("A pair the other way round.", r#"("a" -> 1).swap"#, r#"(1, "a")"#)
    .scala("$0.swap")
    .tag(Tag::Swaps);
    t.add("identity(value: T): T", unchanged())
        .doc("The value itself.", "List(2, 1).sortBy(identity)", "List(1, 2)")
        .scala("$0")
        .tag(Tag::Identity);
    t.add(
        r#"assert(condition: Boolean, message: Any = ""): Unit"#,
        plain(|a, call| insist("assertion failed", a, call)),
    )
    .doc("Stops with an error unless the condition holds.", r#"assert(1 < 2, "order"); "went on""#, r#""went on""#)
    .scala("assert($0, $1)")
    .scala_if(|call| call.is_given(1, ""), "assert($0)")
    .scala_if(|call| !prints_as_in_scala(call.argument(1)), "assert($0, Rddsh.show(@1))")
    .tag(Tag::QuotesUser);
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
    t.add(" sys.error(message: String): Nothing", plain(|a, _| Err(a[0].str().into())))
        .doc(
            "Stops with an error. So do `throw new …(message)`, and `require` unless its condition holds.",
            r#"if (true) 1 else sys.error("never")"#,
            "1",
        )
        .scala("sys.error($0)")
        .tag(Tag::QuotesUser);
    t.add(
        r#"require(condition: Boolean, message: Any = ""): Unit"#,
        plain(|a, call| insist("requirement failed", a, call)),
    )
    .scala("require($0, Rddsh.show(@1))")
    .scala_if(|call| call.is_given(1, ""), "require($0)")
    .tag(Tag::QuotesUser);

    t.section = INTERNAL;
    t.add(
        "no match(value: Any): Nothing",
        plain(|a, call| {
            let value = crate::data::text::to_source(&a[0], call.argument(0), 200);
            Err(format!("no case fits the value {value}; add a last case for all others: case _ => …"))
        }),
    )
    .scala("Rddsh.noMatch(@0)");
}

fn compares_numbers(call: &dyn Call) -> bool {
    call.argument(0).is_number() && !call.argument(0).is_optional()
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    if let (Value::Double(a), Value::Double(b)) = (a, b) { a.partial_cmp(b) } else { Some(a.cmp(b)) }
}

fn equal(args: &[Value]) -> bool {
    args[0].equals(&args[1])
}

#[inline(always)]
fn compare_all(a: &Column, b: &Column, holds: impl Fn(Option<Ordering>) -> bool) -> Option<Column> {
    match (a, b) {
        (Column::Int(x), Column::Int(y)) => {
            bool::column(x.iter().zip(y.iter()).map(|(x, y)| holds(x.partial_cmp(y))), a)
        }
        (Column::Double(x), Column::Double(y)) => {
            bool::column(x.iter().zip(y.iter()).map(|(x, y)| holds(x.partial_cmp(y))), a)
        }
        (Column::Decimal(x), Column::Decimal(y)) if let Some([x, y]) = x.as_comparable(y) => {
            bool::column(x.iter().zip(y).map(|(x, y)| holds(x.partial_cmp(y))), a)
        }
        _ if holds_maps_or_doubles(a) => None,
        _ => bool::column((0..a.len()).map(|row| holds(Some(compare(a, row, b, row)))), a),
    }
}

/// These are not equal just when they sort as equal.
fn holds_maps_or_doubles(column: &Column) -> bool {
    match column {
        Column::Struct(_, fields) => fields.iter().any(holds_maps_or_doubles),
        Column::List(_, inner) | Column::Option(_, inner) => holds_maps_or_doubles(inner),
        other => matches!(other, Column::Boxed(_) | Column::Double(_)),
    }
}

fn hash_code(args: &mut [Value], call: &dyn Call) -> Result<Value, String> {
    let ty = call.argument(0);
    Ok(i64::from(hash::hash_codes(&Column::from_values(ty, &*args), ty)[0]).into())
}

fn insist(failure: &str, args: &mut [Value], call: &dyn Call) -> Result<Value, String> {
    match text::to_string(&args[1], call.argument(1)) {
        _ if args[0].is_true() => Ok(Value::Unit),
        message if message.is_empty() => Err(failure.into()),
        message => Err(format!("{failure}: {message}")),
    }
}
