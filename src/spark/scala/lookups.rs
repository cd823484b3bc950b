//! Looking in a map whose type the key or the default has widened, as a CSV file's optional fields do.
//!
//! Converting the map would copy it for every row, so the key and the value found are converted.

use super::Writer;
use super::code::Code;
use super::convert::{converted, is_subtype, mapped};
use super::marks::marked_receiver;
use crate::data::Type;
use crate::eval::{Expr, Op};
use crate::library::{LookUp, Signature};

/// Without the Options, and without what never changes a value. Between two that are the same so, a key can go either way.
fn bare(ty: &Type) -> Type {
    match ty.required() {
        Type::Int => Type::Long,
        Type::Char => Type::Str,
        other => other.with_parts(other.parts().into_iter().map(bare).collect()),
    }
}

pub(super) fn lookup(writer: &mut Writer, signature: &Signature, call: &Expr) -> Option<Code> {
    let [Expr { op: Op::Convert { .. }, args: map, ty: Type::Map(wide_key, wide_value), .. }, key, ..] = &call.args[..]
    else {
        return None;
    };
    let Type::Map(own_key, own_value) = &map[0].ty else { return None };
    let can_narrow = bare(own_key) == bare(wide_key) && !is_subtype(&map[0].ty, &call.args[0].ty);
    let asked = signature.look_up().filter(|_| can_narrow)?;
    let (map, key) = (writer.expr(&map[0]), writer.expr(key));
    let found = match &**wide_key {
        same if is_subtype(same, own_key) => map.then(&format!(".get({})", key.text)),
        Type::Cell(held) | Type::Option(held) if is_subtype(held, own_key) => {
            key.then(&format!(".flatMap({})", map.then(".get").text))
        }
        _ => {
            let narrowed = writer.scoped(|writer| {
                let name = writer.names.local("key");
                format!("{name} => Try({}).toOption", converted(writer, Code::path(&name), wide_key, own_key).text)
            });
            Code::call(format!("Some({}).flatMap({narrowed}).flatMap({})", key.text, map.then(".get").text))
        }
    };
    let found = marked_receiver(writer, found, call.span);
    Some(match asked {
        LookUp::Contains => found.then(".isDefined"),
        LookUp::Get => converted(writer, found, &Type::Option(own_value.clone()), &call.ty),
        LookUp::Apply => converted(writer, found.then(".get"), own_value, wide_value),
        LookUp::GetOrElse => {
            let default = writer.expr(&call.args[2]);
            mapped(writer, &found, own_value, wide_value).then(&format!(".getOrElse{}", default.as_arguments()))
        }
    })
}
