//! The conversions that rddsh makes silently and Scala does not: to Double, and to and from Option.

use super::Writer;
use super::code::{Code, Tightness};
use super::types::is_class;
use crate::data::{Type, Value};
use crate::expr::{Expr, Op};

/// Whether a value of type `from` is one of type `to` in Scala too.
fn is_subtype(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Nothing, _) | (Type::Str, Type::Regex) => true,
        (Type::List(a), Type::List(b)) | (Type::Option(a), Type::Option(b)) => is_subtype(a, b),
        (Type::Map(k, v), Type::Map(l, w)) => k == l && is_subtype(v, w),
        (Type::Tuple(a), Type::Tuple(b)) if !is_class(from) => a.iter().zip(b.iter()).all(|(a, b)| is_subtype(a, b)),
        _ => from == to,
    }
}

/// A conversion of something that is written out, as conversions of its parts: `(1, 2)` to `(1.0, 2.0)`.
pub fn of_parts(value: &Expr, to: &Type) -> Option<Expr> {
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
        (Op::Call(function), Type::List(item)) if function.name == "List" => with(&|_| Some((**item).clone())),
        (Op::Call(function), Type::Map(key, item)) if function.name == "Map" => {
            with(&|_| Some(Type::pair((**key).clone(), (**item).clone())))
        }
        _ => None,
    }
}

impl Writer<'_> {
    /// `from` may be an option of an option, which Scala has and rddsh does not.
    pub(super) fn converted(&mut self, code: Code, from: &Type, to: &Type) -> Code {
        match (from, to) {
            (Type::Nothing, _) if from != to => {
                Code::call(format!("({}: {})", code.left_of(Tightness::Word), self.ty(to)))
            }
            _ if is_subtype(from, to) => code,
            (Type::Option(held), _) if held.is_optional() => self.converted(code.then(".flatten"), held, to),
            (Type::Option(a), Type::Option(b)) | (Type::List(a), Type::List(b)) => self.mapped(&code, a, b),
            (Type::Option(held), _) => self.converted(code.then(".get"), held, to),
            (_, Type::Option(held)) => Code::call(format!("Option({})", self.converted(code, from, held).text)),
            (Type::Int, Type::Double) => code.then(".toDouble"),
            (Type::Map(k, v), Type::Map(l, w)) => {
                let pairs = [(k, v), (l, w)].map(|(key, value)| Type::pair((**key).clone(), (**value).clone()));
                let entries = self.mapped(&code.then(".toVector"), &pairs[0], &pairs[1]);
                Code::call(format!("Rddsh.OrderedMap.from[{}, {}]({})", self.ty(l), self.ty(w), entries.text))
            }
            (Type::Rdd(a), Type::Rdd(b)) if matches!(b.fields(), [_, _]) => {
                let rows = self.mapped(&Code::path("_"), a, b).text;
                code.then(&format!(".mapPartitions[{}]({rows}, preservesPartitioning = true)", self.ty(b)))
            }
            (Type::Rdd(a), Type::Rdd(b)) => {
                code.then(&format!(".map[{}]{}", self.ty(b), self.converter(a, b).as_arguments()))
            }
            _ => Code::new(
                format!("{} match {}", code.left_of(Tightness::Word), self.converter(from, to).text),
                Tightness::Loose,
            ),
        }
    }

    /// A list or option of `from`s, as one of `to`s.
    pub(super) fn mapped(&mut self, code: &Code, from: &Type, to: &Type) -> Code {
        if is_subtype(from, to) {
            return code.clone();
        }
        code.then(&format!(".map{}", self.converter(from, to).as_arguments()))
    }

    /// The function that makes a `to` of a `from`.
    fn converter(&mut self, from: &Type, to: &Type) -> Code {
        self.scoped(|writer| {
            if from.fields().is_empty() || to.fields().is_empty() {
                let name = writer.names.local("value");
                let body = writer.converted(Code::path(&name), from, to);
                return super::expr::function_of(&name, &body);
            }
            let letter = |at: usize| char::from(b'a' + (at % 26) as u8).to_string();
            let names: Vec<String> = (0..from.fields().len()).map(|at| writer.names.local(&letter(at))).collect();
            let parts = names.iter().zip(from.fields()).zip(to.fields());
            let parts: Vec<String> =
                parts.map(|((name, from), to)| writer.converted(Code::path(name), from, to).text).collect();
            Code::new(
                format!("{{ case {} => {} }}", writer.assembled(from, &names), writer.assembled(to, &parts)),
                Tightness::Braced,
            )
        })
    }
}
