//! What an expression reads of its variables.
//!
//! Only moving a value about passes a need on. Whatever computes reads all of its arguments, even if
//! its result is never used, so that it fails just where it otherwise would.

use std::collections::BTreeMap;

use super::tree::{Expr, Op, Slot};
use crate::data::{Need, Type};

type Slots = BTreeMap<Slot, Need>;

/// What `expr` reads of each slot that it does not set itself, if `need` is read of its result.
pub fn of_slots(expr: &Expr, need: &Need) -> Slots {
    let mut slots = BTreeMap::new();
    collect(expr, need.clone(), &mut slots);
    slots
}

fn collect(expr: &Expr, need: Need, slots: &mut Slots) {
    match &expr.op {
        Op::Local(slot, _) => slots.entry(*slot).or_default().add(need),
        Op::Field(index) => collect(&expr.args[0], Need::field(*index, need), slots),
        Op::Tuple => {
            for (at, arg) in expr.args.iter().enumerate() {
                collect(arg, need.of_field(at).clone(), slots);
            }
        }
        Op::Block(bound) => {
            collect(&expr.args[bound.len()], need, slots);
            for (slot, value) in bound.iter().zip(&expr.args).rev() {
                let need = slots.remove(slot).unwrap_or_default();
                collect(value, need, slots);
            }
        }
        Op::Lambda(_) => drop(collect_lambda(expr, slots)),
        Op::Convert { .. } if expr.args[0].ty.required() == &expr.ty && expr.ty != Type::Regex => {
            collect(&expr.args[0], need.and(Need::outline()), slots);
        }
        Op::Call(signature) => collect_call(signature.name, &expr.args, need, slots),
        _ => expr.args.iter().for_each(|arg| collect(arg, Need::All, slots)),
    }
}

/// Gives what the lambda reads of its last parameter.
fn collect_lambda(lambda: &Expr, slots: &mut Slots) -> Need {
    let Op::Lambda(parameters) = &lambda.op else { return Need::All };
    collect(&lambda.args[0], Need::All, slots);
    let mut needs: Vec<Need> = parameters.iter().map(|slot| slots.remove(slot).unwrap_or_default()).collect();
    needs.pop().unwrap_or_default()
}

/// How a function treats the items of its receiver, which is a list or an option.
enum Items {
    /// It counts them, or shows them to its lambda.
    Visits,
    /// Some of them also are, or are in, its result.
    HandsOn,
}

fn treatment(name: &str, receiver: &Type) -> Option<Items> {
    Some(match (receiver, name) {
        (Type::List(_), "size" | "isEmpty" | "nonEmpty") | (Type::Option(_), "isDefined") => Items::Visits,
        (Type::List(_), "toList" | "head" | "last" | "tail" | "apply" | "reverse" | "slice") => Items::HandsOn,
        (Type::List(_), "take" | "drop" | "takeRight" | "dropRight") => Items::HandsOn,
        (Type::Option(_), "get" | "as list") => Items::HandsOn,
        (Type::List(_) | Type::Option(_), "map" | "exists") => Items::Visits,
        (Type::List(_), "flatMap" | "count" | "forall" | "foreach" | "foldLeft") => Items::Visits,
        (Type::List(_) | Type::Option(_), "filter") => Items::HandsOn,
        (Type::List(_), "filterNot" | "sortBy" | "minBy" | "maxBy" | "find") => Items::HandsOn,
        _ => return None,
    })
}

fn collect_call(name: &str, args: &[Expr], need: Need, slots: &mut Slots) {
    let Some((receiver, others)) = args.split_first() else { return };
    let mut visited = Need::outline();
    for arg in others {
        if matches!(arg.op, Op::Lambda(_)) {
            visited.add(collect_lambda(arg, slots));
        } else {
            collect(arg, Need::All, slots);
        }
    }
    let of_receiver = match treatment(name, &receiver.ty) {
        Some(Items::Visits) => visited,
        Some(Items::HandsOn) => visited.and(need),
        None if name == "identity" => need,
        None if name == "swap" => Need::pair(need.of_field(1).clone(), need.of_field(0).clone()),
        None => Need::All,
    };
    collect(receiver, of_receiver, slots);
}
