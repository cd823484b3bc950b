//! What Scala's types do not say of a value, for the helpers that show, hash and save it.
//!
//! A helper takes each `Option` for a cell, each `Long` for a Long and each `Instant` for a time with a zone.
//! Only where that is wrong is it given a `Kind`, such as `(_, List[Option[_]])`.

use super::code::Code;
use crate::data::Type;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    /// Which Options are Scala's, and which record is a StatCounter.
    Text,
    /// Also whether the whole is an Int, which has 32 bits if it fits them.
    Bits,
    /// Which times have no zone.
    Saving,
}

const USUAL: &str = "_";

fn described(ty: &Type, need: Need) -> String {
    let of_parts = if need == Need::Bits { Need::Text } else { need };
    let parts: Vec<String> = ty.parts().into_iter().map(|part| described(part, of_parts)).collect();
    match ty {
        Type::Option(_) if need != Need::Saving => format!("Option[{}]", parts[0]),
        Type::Cell(_) if need == Need::Bits && *ty.required() == Type::Int => "Int".into(),
        _ if ty.is_optional() => parts.concat(),
        _ if need == Need::Bits && *ty.plain() == Type::Int => "Int".into(),
        _ if need == Need::Saving && matches!(ty.time_kind(), Some((_, false))) => "LocalTime".into(),
        _ if need != Need::Saving && *ty == Type::stats() => "StatCounter".into(),
        _ if parts.iter().all(|part| part == USUAL) => USUAL.into(),
        Type::List(_) => format!("List[{}]", parts[0]),
        Type::Set(_) => format!("Set[{}]", parts[0]),
        Type::Map(..) => format!("Map[{}]", parts.join(", ")),
        _ => format!("({})", parts.join(", ")),
    }
}

/// The `Kind` of a type, if the helpers need one.
pub(super) fn kind(ty: &Type, need: Need) -> Option<String> {
    let text = Some(described(ty, need)).filter(|text| text != USUAL)?;
    Some(format!("Rddsh.{}(\"{text}\")", if text.contains(['[', '(']) { "kindOf" } else { "Kind" }))
}

/// The same as a helper's last argument, with its comma.
pub(super) fn kind_argument(ty: &Type, need: Need) -> String {
    kind(ty, need).map_or(String::new(), |kind| format!(", kind = {kind}"))
}

/// A value together with its `Kind`, if the helpers need one.
pub(super) fn with_kind(value: &Code, ty: &Type, need: Need) -> String {
    kind(ty, need).map_or(value.text.clone(), |kind| format!("Rddsh.As({}, {kind})", value.text))
}
