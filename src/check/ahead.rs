//! Running a part of a statement while the rest is still being checked, as a pivot's fields depend on a job.
//!
//! What has run is put in the statement as its value, so that nothing runs twice.

use std::collections::{BTreeSet, HashMap};

use super::Checker;
use crate::data::{Need, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Expr, Op, Slot, need};

#[derive(Default)]
pub(super) struct Ahead {
    /// What the driver's variables in this statement are set to, and the values of those that have run.
    steps: HashMap<Slot, Expr>,
    values: HashMap<Slot, Value>,
}

impl Ahead {
    fn put_values_in(&self, expr: &mut Expr) {
        let settle = |slot: Slot, part: &mut Expr| {
            if let Some(value) = self.values.get(&slot) {
                *part = Expr::named(value.clone(), part.ty.clone(), part.span);
            }
        };
        expr.rewrite(&mut |part| match &part.op {
            Op::Local(slot, _) => settle(*slot, part),
            Op::Block(slots) => slots.iter().zip(&mut part.args).for_each(|(slot, step)| settle(*slot, step)),
            _ => {}
        });
    }
}

fn slots_read(expr: &Expr) -> impl Iterator<Item = Slot> + use<> {
    need::of_slots(expr, &Need::All).into_keys()
}

impl Checker<'_> {
    /// Adds the step that sets `slot`.
    pub(super) fn push_step(&mut self, slot: Slot, value: Expr, steps: &mut Vec<(Slot, Expr)>) {
        if self.task.is_none() {
            self.ahead.steps.insert(slot, value.clone());
        }
        steps.push((slot, value));
    }

    /// The value of a variable of the driver's. Its step is run now, after those that it needs.
    pub(super) fn value_ahead(&mut self, variable: &Expr) -> Result<Value> {
        let (mut wanted, mut pending) = (BTreeSet::new(), Vec::from_iter(slots_read(variable)));
        while let Some(slot) = pending.pop() {
            if self.ahead.values.contains_key(&slot) || !wanted.insert(slot) {
                continue;
            }
            let Some(step) = self.ahead.steps.get(&slot) else {
                return Err(Diagnostic::error("a pivot's fields must be known before its statement runs")
                    .at(variable.span, "these depend on the parameter of a lambda")
                    .help("write them out with values = List(…), or use a for loop"));
            };
            pending.extend(slots_read(step));
        }
        // A step reads only slots before its own.
        let mut value = Value::Unit;
        for slot in wanted {
            let mut step = self.ahead.steps[&slot].clone();
            self.ahead.put_values_in(&mut step);
            value = match self.known_value(&step) {
                Some(known) => known?,
                None => self
                    .catalog
                    .as_mut()
                    .expect("what rddsh writes itself has no pivot")
                    .run(&step, self.notes.as_ref())?,
            };
            self.ahead.values.insert(slot, value.clone());
        }
        Ok(value)
    }

    /// A whole statement, with what has run of it. An export runs it all again.
    pub(super) fn with_values(&self, mut expr: Expr) -> Expr {
        if !self.ahead.values.is_empty() && self.notes.as_ref().is_none_or(|notes| notes.runs_now) {
            self.ahead.put_values_in(&mut expr);
        }
        expr
    }
}
