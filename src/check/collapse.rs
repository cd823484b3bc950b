//! In Scala a Map that is mapped to pairs is a Map again, and its keys are a Set, so what becomes
//! equal becomes one. Here both are lists, so a chain of calls remembers which it stands for.

use super::Checker;
use crate::data::Type;
use crate::diagnostic::Result;
use crate::eval::Expr;

const MAPPING: [&str; 2] = ["map", "flatMap"];
const CHOOSING: [&str; 10] =
    ["filter", "filterNot", "take", "drop", "takeRight", "dropRight", "takeWhile", "dropWhile", "slice", "tail"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Holds {
    #[default]
    Items,
    Entries,
    Keys,
}

impl Holds {
    /// A real map always holds entries.
    pub fn or_of(self, ty: &Type) -> Holds {
        if matches!(ty, Type::Map(..)) { Holds::Entries } else { self }
    }

    /// What the list holds that `method` gives.
    pub fn after(self, method: &str, result: &Type) -> Holds {
        let Type::List(item) = result else { return Holds::Items };
        let is_entry = matches!(&**item, Type::Tuple(pair) if pair.len() == 2 && pair[0].is_ordered());
        match self {
            Holds::Entries if method == "keys" || method == "keySet" => Holds::Keys,
            _ if CHOOSING.contains(&method) => self,
            Holds::Entries if MAPPING.contains(&method) && is_entry => self,
            Holds::Keys if MAPPING.contains(&method) && item.is_ordered() => self,
            _ => Holds::Items,
        }
    }
}

/// `list` is what `method` gave.
pub fn without_repeats(checker: &mut Checker, list: Expr, holds: Holds, method: &str) -> Result<Expr> {
    let span = list.span;
    match holds {
        _ if !MAPPING.contains(&method) => Ok(list),
        Holds::Items => Ok(list),
        Holds::Keys => checker.builtin("distinct", vec![list], span),
        Holds::Entries => checker.builtin("toMap", vec![list], span).and_then(|map| checker.as_list(map)),
    }
}

/// What `method` gave for the items of a set or a string, as a set or a string again where Scala has one.
pub fn as_before(checker: &mut Checker, list: Expr, before: &Type, method: &str) -> Result<Expr> {
    const REARRANGING: [&str; 8] = ["collect", "init", "distinct", "sorted", "sortBy", "sortWith", "intersect", "diff"];
    let (Type::List(item), span) = (&list.ty, list.span) else { return Ok(list) };
    let keeps_kind = MAPPING.contains(&method) || CHOOSING.contains(&method) || REARRANGING.contains(&method);
    match before {
        Type::Set(_) if keeps_kind && item.is_ordered() && !method.starts_with("sort") => {
            checker.builtin("toSet", vec![list], span)
        }
        Type::Str if keeps_kind && **item == Type::Char => checker.builtin("mkString", vec![list], span),
        Type::Str if method == "sliding" || method == "grouped" => {
            checker.template("runs.map(_.mkString)", vec![("runs", super::scope::Local::Spliced(list))], span)
        }
        _ => Ok(list),
    }
}
