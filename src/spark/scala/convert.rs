//! The conversions that rddsh makes silently and Scala does not: to wider numbers, and to and from Option.

use super::Writer;
use super::code::{Code, Tightness, function_of};
use super::expr::is_named;
use super::types::{assembled, erased, is_class, type_name};
use crate::data::{Digits, Type};
use crate::eval::{Expr, Op};
use crate::library::Tag;

/// Whether a value of type `from` is one of type `to` in Scala too, as it is.
pub(super) fn is_subtype(from: &Type, to: &Type) -> bool {
    let parts_are = || from.parts().iter().zip(to.parts()).all(|(a, b)| is_subtype(a, b));
    match (from, to) {
        (Type::Nothing, _) => true,
        (Type::Rdd(a), Type::Rdd(b)) if keys_move(a, b) => false,
        (Type::Cell(_) | Type::Option(_), Type::Cell(_) | Type::Option(_)) | (Type::List(_), Type::List(_)) => {
            parts_are()
        }
        (Type::Map(k, _), Type::Map(l, _)) => erased(k) == erased(l) && parts_are(),
        (Type::Tuple(_), Type::Tuple(_)) if !is_class(from) => parts_are(),
        _ if erased(from) != erased(to) => false,
        _ if from.parts().is_empty() => *to.plain() == Type::NanoTimestamp || !from.needs_conversion(to),
        _ => parts_are(),
    }
}

/// Whether pairs may belong in other partitions once they are converted.
fn keys_move(from: &Type, to: &Type) -> bool {
    matches!((from.fields(), to.fields()), ([key, _], [wider, _]) if key.moves_as(wider))
}

/// A conversion of something that is written out, as conversions of its parts: `(1, 2)` to `(1.0, 2.0)`.
pub(super) fn of_parts(value: &Expr, to: &Type) -> Option<Expr> {
    let with = |wanted: &dyn Fn(usize) -> Option<Type>| {
        let part = |(at, part): (usize, &Expr)| wanted(at).map_or(part.clone(), |ty| part.clone().converted(&ty));
        Some(Expr::new(value.op.clone(), value.args.iter().enumerate().map(part).collect(), to.clone(), value.span))
    };
    match (&value.op, to) {
        (Op::Const(_), Type::Float | Type::Double | Type::Decimal(_))
            if !value.ty.is_optional() && !is_named(value) =>
        {
            Some(Expr::constant(value.as_constant()?.convert(to)?, to.clone(), value.span))
        }
        (Op::If, _) => with(&|at| (at > 0).then(|| to.clone())),
        (Op::Tuple, Type::Tuple(types) | Type::Record(_, types)) => with(&|at| Some(types[at].clone())),
        (Op::Call(function), Type::List(item)) if function.has(Tag::MakesOfArguments) => {
            with(&|_| Some((**item).clone()))
        }
        (Op::Call(function), Type::Map(key, item)) if function.has(Tag::MakesOfArguments) => {
            with(&|_| Some(Type::pair((**key).clone(), (**item).clone())))
        }
        _ => None,
    }
}

/// As `Value::convert`.
pub(super) fn converted(writer: &mut Writer, code: Code, from: &Type, to: &Type) -> Code {
    match (from.plain(), to.plain()) {
        (Type::Nothing, _) if from != to => ascribed(writer, &code, to),
        _ if is_subtype(from, to) => code,
        (Type::Option(held), Type::Cell(_)) if held.is_optional() => converted(writer, code.then(".flatten"), held, to),
        (Type::Cell(a) | Type::Option(a), Type::Cell(b) | Type::Option(b)) | (Type::List(a), Type::List(b)) => {
            mapped(writer, &code, a, b)
        }
        (Type::Cell(held) | Type::Option(held), _) => converted(writer, code.then(".get"), held, to),
        (_, Type::Cell(held) | Type::Option(held)) => {
            Code::call(format!("Option({})", converted(writer, code, from, held).text))
        }
        (_, Type::Float) => code.then(".toFloat"),
        (_, Type::Double) => code.then(".toDouble"),
        (Type::Int | Type::Long, Type::Decimal(_)) => {
            converted(writer, Code::call(format!("BigDecimal({})", code.text)), &Type::Decimal(Digits::OF_INTS), to)
        }
        (Type::Decimal(_), Type::Decimal(digits)) => {
            Code::call(format!("Rddsh.atScale({}, {})", code.text, digits.scale))
        }
        (Type::NanoTimestamp, Type::Timestamp) => code.then(".truncatedTo(ChronoUnit.MICROS)"),
        (Type::Map(k, v), Type::Map(l, w)) => {
            let pairs = [(k, v), (l, w)].map(|(key, value)| Type::pair((**key).clone(), (**value).clone()));
            let entries = mapped(writer, &code.then(".toVector"), &pairs[0], &pairs[1]);
            Code::call(format!(
                "Rddsh.OrderedMap.from[{}, {}]({})",
                type_name(writer, l),
                type_name(writer, w),
                entries.text
            ))
        }
        (Type::Set(a), Type::Set(b)) => {
            let items = mapped(writer, &code.then(".toVector"), a, b);
            Code::call(format!("Rddsh.setOf[{}]({})", type_name(writer, b), items.text))
        }
        (Type::Rdd(a), Type::Rdd(b)) if erased(a) == erased(b) && is_subtype(a, b) => {
            code.then(".through(Rddsh.withoutPartitioner(_))")
        }
        (Type::Rdd(a), Type::Rdd(b)) if matches!(b.fields(), [_, _]) && !keys_move(a, b) => {
            let rows = mapped(writer, &Code::path("_"), a, b).text;
            code.then(&format!(".mapPartitions[{}]({rows}, preservesPartitioning = true)", type_name(writer, b)))
        }
        (Type::Rdd(a), Type::Rdd(b)) => {
            code.then(&format!(".map[{}]{}", type_name(writer, b), converter(writer, a, b).as_arguments()))
        }
        _ if from.fields().is_empty() => code,
        _ => Code::new(
            format!("{} match {}", code.left_of(Tightness::Word), converter(writer, from, to).text),
            Tightness::Loose,
        ),
    }
}

pub(super) fn ascribed(writer: &mut Writer, code: &Code, ty: &Type) -> Code {
    Code::call(format!("({}: {})", code.left_of(Tightness::Word), type_name(writer, ty)))
}

/// A list or option of `from`s, as one of `to`s.
pub(super) fn mapped(writer: &mut Writer, code: &Code, from: &Type, to: &Type) -> Code {
    if is_subtype(from, to) {
        return code.clone();
    }
    code.then(&format!(".map{}", converter(writer, from, to).as_arguments()))
}

/// The function that makes a `to` of a `from`.
fn converter(writer: &mut Writer, from: &Type, to: &Type) -> Code {
    writer.scoped(|writer| {
        if from.fields().is_empty() || to.fields().is_empty() {
            let name = writer.names.local("value");
            let body = converted(writer, Code::path(&name), from, to);
            return function_of(&name, &body);
        }
        let letter = |at: usize| char::from(b'a' + (at % 26) as u8).to_string();
        let names: Vec<String> = (0..from.fields().len()).map(|at| writer.names.local(&letter(at))).collect();
        let parts = names.iter().zip(from.fields()).zip(to.fields());
        let parts: Vec<String> =
            parts.map(|((name, from), to)| converted(writer, Code::path(name), from, to).text).collect();
        Code::new(
            format!("{{ case {} => {} }}", assembled(writer, from, &names), assembled(writer, to, &parts)),
            Tightness::Braced,
        )
    })
}
