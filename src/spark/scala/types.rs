//! Types in Scala, and the case classes that stand for records.

use super::code::{listed, strings};
use super::{Writer, names};
use crate::data::{Digits, Type};
use crate::diagnostic::Diagnostic;

const MAX_TUPLE_FIELDS: usize = 22;
/// A constructor on the JVM has this many words for its parameters. A Long or Double takes two.
const MAX_CLASS_WORDS: usize = 254;

#[derive(Clone)]
pub struct Class {
    ty: Type,
    pub name: String,
    pub fields: Vec<String>,
    pub declaration: String,
}

/// Whether Scala may infer something narrower, such as Vector for Seq, or Some for Option.
pub(super) fn is_loose(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.len() <= MAX_TUPLE_FIELDS && parts.iter().any(is_loose),
        _ => matches!(
            ty,
            Type::List(_)
                | Type::Cell(_)
                | Type::Option(_)
                | Type::Map(..)
                | Type::Set(_)
                | Type::Partitioner
                | Type::Nothing
        ),
    }
}

pub(super) fn is_class(ty: &Type) -> bool {
    matches!(ty, Type::Record(..)) || ty.fields().len() > MAX_TUPLE_FIELDS
}

/// One type for all those that Scala holds alike.
pub(super) fn erased(ty: &Type) -> Type {
    match ty.plain() {
        Type::Int => Type::Long,
        Type::Char | Type::Regex => Type::Str,
        Type::Decimal(_) => Type::Decimal(Digits::UNKNOWN),
        Type::NanoTimestamp => Type::Timestamp,
        Type::Cell(held) => erased(held).option(),
        other => other.with_parts(other.parts().into_iter().map(erased).collect()),
    }
}

pub(super) fn type_name(writer: &mut Writer, ty: &Type) -> String {
    match ty.plain() {
        _ if is_class(ty) => class(writer, ty).name,
        Type::Int => "Long".into(),
        Type::Decimal(_) => "BigDecimal".into(),
        Type::Char => "String".into(),
        Type::Setup(_) => "Unit".into(),
        Type::Random => "scala.util.Random".into(),
        Type::Set(item) => format!("Set[{}]", type_name(writer, item)),
        Type::Date => "LocalDate".into(),
        Type::Timestamp | Type::NanoTimestamp => "Instant".into(),
        Type::Accumulator => "LongAccumulator".into(),
        Type::Tuple(parts) => {
            format!("({})", parts.iter().map(|part| type_name(writer, part)).collect::<Vec<_>>().join(", "))
        }
        Type::List(item) => format!("Seq[{}]", type_name(writer, item)),
        Type::Cell(held) | Type::Option(held) => format!("Option[{}]", type_name(writer, held)),
        Type::Map(key, value) => format!("Map[{}, {}]", type_name(writer, key), type_name(writer, value)),
        Type::Rdd(row) => format!("RDD[{}]", type_name(writer, row)),
        Type::Broadcast(held) => format!("Broadcast[{}]", type_name(writer, held)),
        same => same.to_string(),
    }
}

/// As [`type_name`]. A class that it needs is named after `holder`: `Order` for `orders`.
pub(super) fn type_of(writer: &mut Writer, holder: &str, ty: &Type) -> String {
    let outer = std::mem::replace(&mut writer.holder, holder.into());
    let text = type_name(writer, ty);
    writer.holder = outer;
    text
}

pub(super) fn class(writer: &mut Writer, ty: &Type) -> Class {
    let ty = &erased(ty);
    if let Some(known) = writer.classes.iter().find(|class| class.ty == *ty) {
        return known.clone();
    }
    let words = ty.fields().iter().map(|field| 1 + usize::from(matches!(field, Type::Long | Type::Double)));
    if words.sum::<usize>() > MAX_CLASS_WORDS {
        let error =
            Diagnostic::error(format!("a record of {} fields is more than a JVM class can take", ty.fields().len()));
        writer.refuse(error.help("save the columns that you need with the local engine first"));
    }
    let plural = names::capitalised(&writer.holder, "Record");
    let singular = plural.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with(['s', 'u', 'i', 'e']));
    let name = writer
        .names
        .class(&ty.class().map_or(singular.unwrap_or(&plural).into(), |class| names::capitalised(class, "Record")));
    let (labels, fields) = (ty.field_names(), names::fields(&ty.field_names()));
    let typed = fields.iter().zip(ty.fields()).map(|(field, ty)| format!("{field}: {}", type_of(writer, field, ty)));
    let mut declaration = format!("final case class {name}({})", listed(&typed.collect::<Vec<_>>()));
    if matches!(ty, Type::Record(..)) {
        declaration += if ty.class().is_some() { " extends Rddsh.CaseClass" } else { " extends Rddsh.Record" };
        let mut members = Vec::new();
        if fields.iter().zip(&labels).any(|(field, label)| field.trim_matches('`') != label) {
            members.push(format!("override def fieldNames: Seq[String] = Seq({})", strings(&labels)));
        }
        if let Some(class) = ty.class().filter(|class| *class != name) {
            members.push(format!("override def productPrefix: String = {}", super::code::string(class)));
        }
        if !members.is_empty() {
            declaration += &format!(" {}", super::code::braces(&members));
        }
    }
    writer.classes.push(Class { ty: ty.clone(), name, fields, declaration });
    writer.classes[writer.classes.len() - 1].clone()
}

/// A tuple or record of these parts, which may also be patterns.
pub(super) fn assembled(writer: &mut Writer, ty: &Type, parts: &[String]) -> String {
    format!("{}({})", if is_class(ty) { class(writer, ty).name } else { String::new() }, listed(parts))
}

/// A record, with the name of each field.
pub(super) fn constructed(writer: &mut Writer, ty: &Type, values: Vec<String>) -> String {
    let named: Vec<_> =
        class(writer, ty).fields.iter().zip(values).map(|(field, value)| format!("{field} = {value}")).collect();
    assembled(writer, ty, &named)
}

pub(super) fn field_name(writer: &mut Writer, ty: &Type, index: usize) -> String {
    if is_class(ty) { class(writer, ty).fields.swap_remove(index) } else { format!("_{}", index + 1) }
}
