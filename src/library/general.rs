//! Comparisons, functions on any value, and printing.

use std::cmp::Ordering;

use super::lift::Returned;
use super::{Body, Code, Table, plain};
use crate::data::{Column, Value, compare, equal_rows, text};
use crate::eval::{Effect, Expr};
use crate::jvm::hash;

/// A comparison that holds for the given orderings. NaN gives none, as on the JVM.
macro_rules! comparison {
    ($holds:pat) => {
        plain(|args, _| Ok(matches!(order(&args[0], &args[1]), $holds).into()))
            .with_kernel(|args, _| compare_all(&args[0], &args[1], |ordering| matches!(ordering, $holds)))
    };
}

pub fn add(t: &mut Table) {
    use Ordering::{Equal, Greater, Less};
    t.section = "Any value";
    t.add(
        "T.==(other: T): Boolean",
        plain(|a, _| Ok(equal(a).into())).with_kernel(|a, _| Some(Column::bools(equal_rows(&a[0], &a[1])))),
    )
    .doc("Whether two values are equal, element by element. Either may be None.", r#"(1, "a") == (1.0, "a")"#, "true")
    .add(
        "T.!=(other: T): Boolean",
        plain(|a, _| Ok((!equal(a)).into()))
            .with_kernel(|a, _| Some(Column::bools(equal_rows(&a[0], &a[1]).into_iter().map(|is| !is)))),
    );
    t.add("R.<(other: R): Boolean", comparison!(Some(Less)))
        .doc("Compares, element by element. Strings go by code point.", r#"(1, "b") < (2, "a")"#, "true")
        .add("R.<=(other: R): Boolean", comparison!(Some(Less | Equal)))
        .add("R.>(other: R): Boolean", comparison!(Some(Greater)))
        .add("R.>=(other: R): Boolean", comparison!(Some(Greater | Equal)));
    t.add("Any.toString: String", plain(|a, call| Ok(text::to_string(&a[0], &call.args[0].ty).into()))).doc(
        "As text, as Scala writes it.",
        r#"("a", List(1.5)).toString"#,
        r#""(a,List(1.5))""#,
    );
    t.add("K.hashCode: Int", plain(hash_code)).doc(
        "The JVM's hash code, which decides a key's partition. An Int hashes as a Long, so a negative one is placed as a Long is.",
        r#""hello".hashCode"#,
        "99162322",
    );
    t.add(
        "(A, B).swap: (B, A)",
        plain(|a, _| Ok(Value::pair(a[0].field(1), a[0].field(0))))
            .with_kernel(|a, _| Some(Column::pair(a[0].field(1), a[0].field(0)))),
    )
    .doc("A pair the other way round.", r#"("a" -> 1).swap"#, r#"(1, "a")"#);
    t.add("identity(value: T): T", plain(|a, _| Ok(std::mem::take(&mut a[0]))).with_kernel(|a, _| a.first().cloned()))
        .doc("The value itself.", "List(2, 1).sortBy(identity)", "List(1, 2)");
    t.add(
        "println(value: Any = \"\"): Unit",
        Code(Body::Effect(|a, call| Effect::Print(text::to_string(&a[0], &call.args[0].ty) + "\n")), None),
    )
    .doc("Prints a line of plain text. Lines from tasks come in partition order.", r#"println("ready")"#, "ready");
    t.add("assert(condition: Boolean, message: Any = \"\"): Unit", plain(assert)).doc(
        "Stops with an error unless the condition holds.",
        r#"assert(1 < 2, "order"); "went on""#,
        r#""went on""#,
    );

    t.section = "Shared variables";
    t.add("broadcast(value: T): Broadcast[T]", plain(|a, _| Ok(std::mem::take(&mut a[0]))))
        .doc(
            "A read-only value for tasks, which read its `.value`.",
            "k = broadcast(10); parallelize(1 to 2).map(_ * k.value).collect",
            "List(10, 20)",
        )
        .add(
            "Broadcast[T].value: T",
            plain(|a, _| Ok(std::mem::take(&mut a[0]))).with_kernel(|a, _| a.first().cloned()),
        )
        .add("Broadcast[T].unpersist|destroy(blocking: Boolean = false): Unit", plain(|_, _| Ok(Value::Unit)));
    super::rdds::add_accumulators(t);
    t.add(
        "Accumulator.add(n: Int): Unit",
        Code(Body::Effect(|a, _| Effect::Add(a[0].field(0).int() as usize, a[1].int())), None),
    );
    t.later(super::rdds::add_double_accumulators);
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

fn hash_code(args: &mut [Value], call: &Expr) -> Result<Value, String> {
    let ty = &call.args[0].ty;
    Ok(i64::from(hash::hash_codes(&Column::from_values(ty, &*args), ty)[0]).into())
}

fn assert(args: &mut [Value], call: &Expr) -> Result<Value, String> {
    match text::to_string(&args[1], &call.args[1].ty) {
        _ if args[0].is_true() => Ok(Value::Unit),
        message if message.is_empty() => Err("assertion failed".into()),
        message => Err(format!("assertion failed: {}", message.replace("; ", ";\u{a0}"))),
    }
}
