//! Holds every column kernel in the table to its function's row body, on seeded random arguments.

use std::sync::Arc;

use fastrand::Rng;

use super::{Body, Merge, Shape, Signature, Variables, all};
use crate::data::{Column, Decimal, Digits, NANO_SCALE, Type, Value};
use crate::diagnostic::Span;
use crate::eval::{Expr, Op};
use crate::jvm::regexes::Pattern;

const ROUNDS: usize = 400;

const INTS: [i64; 14] = [0, 1, 2, 3, -1, -2, 7, 40, 400, -1000, 20_000, i64::MAX, i64::MIN, 1 << 53];
const DOUBLES: [f64; 12] = [0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 1e-9, 1e19, -1e300, f64::NAN, f64::INFINITY, 3.0];
const PIECES: [&str; 18] = [
    "",
    "a",
    "b",
    "A",
    ",",
    " ",
    "é",
    "ß",
    "𝄞",
    "12",
    "-3",
    ".5",
    "\n",
    "a longer piece, of text",
    "2026-03-04",
    "T10:00:00",
    "yyyy",
    "$1",
];
const REGEXES: [&str; 10] = [",", " ", "", "a*", r"\s+", "(a)|(b)", r"(\w+),(.*)", "^a", "$", "(?<=a)."];

fn pick<T: Copy>(from: &[T], random: &mut Rng) -> T {
    from[random.usize(..from.len())]
}

fn any_decimal_type(random: &mut Rng) -> Type {
    Type::Decimal(pick(&[Digits::fixed(38, 2), Digits::fixed(38, 0), Digits::fixed(38, 20), Digits::UNKNOWN], random))
}

fn any_type(random: &mut Rng) -> Type {
    let plain = [Type::Int, Type::Double, Type::Str, Type::Bool, Type::Date, any_decimal_type(random)]
        [random.usize(..6)]
    .clone();
    match random.usize(..8) {
        0 => any_type(random).list(),
        1 => Type::pair(plain, any_type(random)),
        2 => plain.optional(),
        3 => any_type(random).option(),
        _ => plain,
    }
}

/// A `tame` value seldom makes a function fail, which would end the comparison early.
fn any_value(ty: &Type, tame: bool, random: &mut Rng) -> Value {
    match ty {
        Type::Decimal(digits) => {
            let unscaled = i128::from(any_value(&Type::Int, tame, random).int())
                << if tame { 0 } else { pick(&[0, 0, 60], random) };
            Decimal::new(unscaled, if digits.is_fixed { digits.scale } else { random.u16(..3) }).unwrap().into()
        }
        Type::NanoTimestamp => Decimal::small(random.i64(..), NANO_SCALE).into(),
        Type::Float => super::single(any_value(&Type::Double, tame, random).double()).into(),
        Type::Option(_) if !tame && random.usize(..3) == 0 => Value::None,
        Type::Option(inner) => any_value(inner, tame, random).into_some(),
        Type::Int | Type::Long => Value::Int(if tame { random.i64(..4).rem_euclid(4) } else { pick(&INTS, random) }),
        Type::Double => Value::Double(pick(if tame { &DOUBLES[..6] } else { &DOUBLES }, random)),
        Type::Bool => Value::Bool(random.bool()),
        Type::Char => pick(&["a", "7", "É", " "], random).into(),
        Type::Str if tame => {
            pick(&["12", "7", "2026-03-04", "abc", "yyyy", "", "ms", "week", "Europe/Paris", "HALF_UP"], random).into()
        }
        Type::Str => (0..random.usize(..5)).map(|_| pick(&PIECES, random)).collect::<String>().into(),
        Type::Date => Value::Int(random.i64(-700_000..2_900_000)),
        Type::Timestamp => Value::Int(random.i64(-(1 << 55)..1 << 57)),
        Type::Cell(_) if !tame && random.usize(..3) == 0 => Value::None,
        Type::Cell(inner) | Type::Broadcast(inner) => any_value(inner, tame, random),
        Type::List(item) => Value::list((0..random.usize(usize::from(tame)..5)).map(|_| any_value(item, tame, random))),
        Type::Map(key, value) => {
            let entries = any_value(&Type::pair((**key).clone(), (**value).clone()).list(), tame, random);
            Value::map(entries.items())
        }
        Type::Tuple(fields) | Type::Record(_, fields) => {
            Value::tuple(fields.iter().map(|ty| any_value(ty, tame, random)))
        }
        other => panic!("no values of {other} are generated"),
    }
}

/// Its rows are picked from a longer column, so they share text and items, with gaps and in any order.
fn any_column(ty: &Type, rows: usize, tame: bool, random: &mut Rng) -> Column {
    if *ty == Type::Regex {
        let regex = Value::Opaque(Arc::new(Pattern::new(pick(&REGEXES, random)).unwrap()));
        return Column::from_values(ty, [&regex]).repeat(0, rows);
    }
    let values: Vec<Value> = (0..rows + 3).map(|_| any_value(ty, tame, random)).collect();
    let picked: Vec<u32> = match random.usize(..3) {
        0 => (0..rows as u32).collect(),
        1 => vec![1; rows],
        _ => (0..rows).map(|_| random.u32(..values.len() as u32)).collect(),
    };
    Column::from_values(ty, &values).take(&picked)
}

fn any_call(signature: &'static Signature, random: &mut Rng) -> Expr {
    let mut variables = Variables::default();
    for variable in 'A'..='Z' {
        let ty = if variable == 'D' { any_decimal_type(random) } else { any_type(random) };
        let ty = if let Some(Merge::Best(_)) = signature.merge() { Type::pair(ty, Type::Int).optional() } else { ty };
        // A cell holds no Option.
        let of_cell = signature.parameters.iter().any(|parameter| matches!(parameter.shape, Shape::Cell(_)));
        variables.bind(&Shape::Variable(variable), if of_cell { ty.present() } else { &ty });
    }
    let mut args = Vec::new();
    for parameter in &signature.parameters {
        for _ in 0..if parameter.repeats { random.usize(1..4) } else { 1 } {
            let given = if let Shape::Decimal = parameter.shape { any_decimal_type(random) } else { any_type(random) };
            let ty = variables.resolve(&parameter.shape, &given);
            args.push(Expr::new(Op::Unknown, Vec::new(), ty, Span::default()));
        }
    }
    Expr::new(Op::Call(signature), args, variables.resolve(&signature.result, &Type::Nothing), Span::default())
}

#[test]
fn every_kernel_gives_what_its_row_body_gives() {
    let mut never_answered = Vec::new();
    for signature in all() {
        let (Some(kernel), Body::Plain(body)) = (signature.kernel, signature.body) else { continue };
        let mut random = Rng::with_seed(1);
        let mut answers = 0;
        for _ in 0..ROUNDS {
            let (call, tame, rows) =
                (any_call(signature, &mut random), random.bool(), pick(&[1, 1, 2, 9, 40], &mut random));
            let columns: Vec<Column> =
                call.args.iter().map(|arg| any_column(&arg.ty, rows, tame, &mut random)).collect();
            let Some(results) = kernel(&columns, rows).filter(|results| results.len() == rows) else { continue };
            answers += 1;
            for row in 0..rows {
                let args: Vec<Value> = columns.iter().map(|column| column.value(row)).collect();
                let expected = body(&mut args.clone(), &call).and_then(Value::written_out);
                assert_eq!(Ok(results.value(row)), expected, "{} of {args:?}", signature.text);
            }
        }
        never_answered.extend((answers == 0).then_some(signature.text));
    }
    assert_eq!(never_answered, [""; 0], "these kernels were not tested");
}
