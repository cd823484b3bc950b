//! The conversions that rddsh makes silently and Scala does not: to Double, and to and from Option.

use super::Writer;
use super::code::{Code, Tightness, function_of};
use super::types::{assembled, is_class, type_name};
use crate::data::{Type, Value};
use crate::eval::{Expr, Op};
use crate::library::Tag;

/// Whether a value of type `from` is one of type `to` in Scala too.
fn is_subtype(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Nothing, _) | (Type::Str | Type::Char, Type::Str | Type::Char | Type::Regex) => true,
        (Type::Set(a), Type::Set(b)) => is_subtype(a, b) && is_subtype(b, a),
        (Type::Rdd(a), Type::Rdd(b)) => is_subtype(a, b) && is_subtype(b, a),
        (Type::List(a), Type::List(b)) | (Type::Option(a), Type::Option(b)) => is_subtype(a, b),
        (Type::Map(k, v), Type::Map(l, w)) => k == l && is_subtype(v, w),
        (Type::Tuple(a), Type::Tuple(b)) if !is_class(from) => a.iter().zip(b.iter()).all(|(a, b)| is_subtype(a, b)),
        _ => from == to,
    }
}

/// A conversion of something that is written out, as conversions of its parts: `(1, 2)` to `(1.0, 2.0)`.
pub(super) fn of_parts(value: &Expr, to: &Type) -> Option<Expr> {
    let with = |wanted: &dyn Fn(usize) -> Option<Type>| {
        let part = |(at, part): (usize, &Expr)| wanted(at).map_or(part.clone(), |ty| part.clone().converted(&ty));
        Some(Expr::new(value.op.clone(), value.args.iter().enumerate().map(part).collect(), to.clone(), value.span))
    };
    match (&value.op, to) {
        (Op::Const(_), Type::Double) if value.ty == Type::Int => {
            Some(Expr::constant(Value::Double(value.as_constant()?.double()), Type::Double, value.span))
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

/// `from` may be an option of an option, which Scala has and rddsh does not.
pub(super) fn converted(writer: &mut Writer, code: Code, from: &Type, to: &Type) -> Code {
    match (from, to) {
        (Type::Nothing, _) if from != to => {
            Code::call(format!("({}: {})", code.left_of(Tightness::Word), type_name(writer, to)))
        }
        _ if is_subtype(from, to) => code,
        (Type::Option(held), _) if held.is_optional() => converted(writer, code.then(".flatten"), held, to),
        (Type::Option(a), Type::Option(b)) | (Type::List(a), Type::List(b)) => mapped(writer, &code, a, b),
        (Type::Option(held), _) => converted(writer, code.then(".get"), held, to),
        (_, Type::Option(held)) => Code::call(format!("Option({})", converted(writer, code, from, held).text)),
        (Type::Int, Type::Double) => code.then(".toDouble"),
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
        (Type::Rdd(a), Type::Rdd(b)) if matches!(b.fields(), [_, _]) => {
            let rows = mapped(writer, &Code::path("_"), a, b).text;
            code.then(&format!(".mapPartitions[{}]({rows}, preservesPartitioning = true)", type_name(writer, b)))
        }
        (Type::Rdd(a), Type::Rdd(b)) => {
            code.then(&format!(".map[{}]{}", type_name(writer, b), converter(writer, a, b).as_arguments()))
        }
        _ => Code::new(
            format!("{} match {}", code.left_of(Tightness::Word), converter(writer, from, to).text),
            Tightness::Loose,
        ),
    }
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
