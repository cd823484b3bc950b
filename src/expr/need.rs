//! Which fields of a value are ever read. File readers parse only those.

use std::collections::BTreeMap;

use super::tree::{Expr, Op, Slot};
use crate::data::Column;

#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    All,
    /// Only these fields of a tuple or record. With none, the value is not read at all.
    Fields(BTreeMap<usize, Need>),
}

impl Default for Need {
    fn default() -> Need {
        Need::Fields(BTreeMap::new())
    }
}

impl Need {
    pub fn of_field(&self, index: usize) -> Need {
        match self {
            Need::All => Need::All,
            Need::Fields(fields) => fields.get(&index).cloned().unwrap_or_default(),
        }
    }

    pub fn reads(&self, index: usize) -> bool {
        self.of_field(index) != Need::default()
    }

    pub fn add(&mut self, other: Need) {
        match (&mut *self, other) {
            (Need::Fields(fields), Need::Fields(more)) => {
                more.into_iter().for_each(|(index, need)| fields.entry(index).or_default().add(need));
            }
            _ => *self = Need::All,
        }
    }

    /// `column` with Units, which cost nothing to move, in place of what is not read.
    pub(super) fn prune(&self, column: &Column) -> Column {
        match (self, column) {
            (Need::All, _) => column.clone(),
            (_, Column::Struct(len, fields)) => Column::Struct(
                *len,
                fields.iter().enumerate().map(|(at, field)| self.of_field(at).prune(field)).collect(),
            ),
            (Need::Fields(fields), Column::Option(present, inner)) if !fields.is_empty() => {
                Column::Option(present.clone(), Box::new(self.prune(inner)))
            }
            _ => Column::units(column.len()),
        }
    }
}

/// What `expr` reads of each slot that it does not set itself, if `need` is read of its result.
pub(super) fn of_slots(expr: &Expr, need: &Need) -> BTreeMap<Slot, Need> {
    let mut slots = BTreeMap::new();
    collect(expr, need.clone(), &mut slots);
    slots
}

fn collect(expr: &Expr, need: Need, slots: &mut BTreeMap<Slot, Need>) {
    match &expr.op {
        Op::Local(slot, _) => slots.entry(*slot).or_default().add(need),
        Op::Field(_) if need == Need::default() => collect(&expr.args[0], need, slots),
        Op::Field(index) => collect(&expr.args[0], Need::Fields([(*index, need)].into()), slots),
        Op::Tuple => expr.args.iter().enumerate().for_each(|(at, arg)| collect(arg, need.of_field(at), slots)),
        Op::Block(bound) => {
            collect(&expr.args[bound.len()], need, slots);
            for (slot, value) in bound.iter().zip(&expr.args).rev() {
                let need = slots.remove(slot).unwrap_or_default();
                collect(value, need, slots);
            }
        }
        Op::Lambda(parameters) => {
            collect(&expr.args[0], Need::All, slots);
            slots.retain(|slot, _| !parameters.contains(slot));
        }
        _ => expr.args.iter().for_each(|arg| collect(arg, Need::All, slots)),
    }
}
