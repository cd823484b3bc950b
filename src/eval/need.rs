//! What an expression reads of its variables.
//!
//! Only moving a value about passes a need on. Whatever computes reads all of its arguments, even if
//! its result is never used, so that it fails just where it otherwise would.

use std::collections::BTreeMap;

use super::tree::{Expr, Op, Slot};
use crate::data::{Need, Type};
use crate::library::{Signature, Tag};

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
        Op::Convert { .. } if expr.args[0].ty.present() == expr.ty.present() && expr.ty != Type::Regex => {
            collect(&expr.args[0], need.and(Need::outline()), slots);
        }
        Op::Call(signature) => collect_call(signature, &expr.args, need, slots),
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

fn collect_call(function: &Signature, args: &[Expr], need: Need, slots: &mut Slots) {
    let Some((receiver, others)) = args.split_first() else { return };
    let mut visited = Need::outline();
    for arg in others {
        if matches!(arg.op, Op::Lambda(_)) {
            visited.add(collect_lambda(arg, slots));
        } else {
            collect(arg, Need::All, slots);
        }
    }
    let of_receiver = function.tags.iter().find_map(|tag| match tag {
        Tag::VisitsItems => Some(visited.clone()),
        Tag::HandsOnItems => Some(visited.clone().and(need.clone())),
        Tag::Identity => Some(need.clone()),
        Tag::Swaps => Some(Need::pair(need.of_field(1).clone(), need.of_field(0).clone())),
        _ => None,
    });
    collect(receiver, of_receiver.unwrap_or(Need::All), slots);
}
