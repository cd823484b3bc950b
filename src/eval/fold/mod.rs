//! Folds: one state for each key, stepped through that key's values in order.

mod arithmetic;
mod best;
mod gathered;
mod leafwise;
mod machine;
mod parts;
mod program;
mod rounds;
pub(super) mod running;

use std::ops::Range;
use std::sync::Arc;

use super::function::{Function, with_row};
use super::tree::{Expr, Op};
use super::{Host, Rows};
use crate::data::{BATCH_ROWS, Column, NO_KEY, Need, Type, Value, positions, rows_per_batch};
use crate::diagnostic::Result;
use crate::library::{Merge, Operation, Tag};
use best::Best;
use gathered::Gathered;
use machine::Machine;
use parts::merge_of;
pub(super) use parts::parts_of;
use rounds::Rounds;

const MAX_COPIED_ZERO_BYTES: usize = 1024;

/// Where a key's state comes from.
#[derive(Clone)]
pub enum Start {
    /// It is the key's first value.
    First,
    /// It is this, and the first value is folded into it.
    Zero(Value),
    /// It is made from the first value.
    Create(Arc<Function>),
}

#[derive(Clone)]
pub struct Fold {
    pub start: Start,
    /// `(state, value) => state`
    pub step: Arc<Function>,
}

impl Fold {
    pub fn reduce(step: Arc<Function>) -> Fold {
        Fold { start: Start::First, step }
    }

    /// What it reads of the values.
    pub fn need(&self) -> Need {
        let of_step = super::need::of_slots(&self.step.body, &Need::All).remove(&1).unwrap_or_default();
        match &self.start {
            Start::First => Need::All,
            Start::Zero(_) => of_step,
            Start::Create(create) => of_step.and(create.needs(&Need::All)),
        }
    }

    /// Whether it only picks, adds and compares, so that nothing but a sum's size could stop it.
    pub fn only_totals(&self) -> bool {
        let may_fail = |part: &Expr| match &part.op {
            Op::Const(_) | Op::Local(..) | Op::Field(_) | Op::Tuple | Op::If | Op::Block(_) => false,
            Op::Call(signature) if signature.has(Tag::NeverFails) => false,
            Op::Call(signature) => {
                !matches!(signature.operation(), Some(Operation::Add | Operation::Least | Operation::Greatest))
            }
            _ => true,
        };
        matches!(self.start, Start::First) && !self.step.has_effects && !self.step.body.any(&may_fail)
    }

    pub fn state_type(&self) -> &Type {
        &self.step.parameters[0]
    }
}

/// The states of a fold in progress, by key id.
pub struct States {
    fold: Fold,
    held: Held,
}

enum Held {
    /// States made only of numbers, with a step that is only arithmetic.
    Unboxed(Machine),
    /// Small states, as long as the step can run on columns.
    Columns(Rounds),
    Boxed(Vec<Value>),
    Lists(Gathered),
    Best(Best),
    /// Tuples whose fields are merged each by itself, in the way that suits it. With the number of keys.
    Parts(Vec<States>, usize),
}

impl Held {
    /// For a fold that only merges states, if that allows a quicker way.
    fn of_merge(step: &Function) -> Option<Held> {
        let state = &step.parameters[0];
        Some(match merge_of(step) {
            Some(Merge::Lists) => Held::Lists(Gathered::new(&Column::new(state), false)),
            Some(Merge::DistinctItems) => Held::Lists(Gathered::new(&Column::new(state).field(0), true)),
            Some(Merge::Best(better)) => Held::Best(Best::new(state, better)),
            Some(Merge::Moments) => return None,
            None => Held::Parts(parts_of(step)?.into_iter().map(|part| States::new(&Fold::reduce(part))).collect(), 0),
        })
    }
}

impl States {
    pub fn new(fold: &Fold) -> States {
        let held = match Machine::compile(&fold.step) {
            Some(machine) if machine.has_shortcut() => Held::Unboxed(machine),
            _ if let (Start::First, Some(held)) = (&fold.start, Held::of_merge(&fold.step)) => held,
            Some(machine) => Held::Unboxed(machine),
            None => Rounds::new(&fold.step).map_or(Held::Boxed(Vec::new()), Held::Columns),
        };
        States { fold: fold.clone(), held }
    }

    pub fn bytes(&self) -> usize {
        match &self.held {
            Held::Unboxed(machine) => machine.bytes(),
            Held::Columns(rounds) => rounds.bytes(),
            Held::Boxed(states) => Value::bytes_of(states),
            Held::Lists(lists) => lists.bytes(),
            Held::Best(best) => best.bytes(),
            Held::Parts(parts, _) => parts.iter().map(States::bytes).sum(),
        }
    }

    /// How many states make a batch.
    pub fn batch_rows(&self) -> usize {
        match &self.held {
            Held::Unboxed(_) => BATCH_ROWS,
            Held::Columns(rounds) => rows_per_batch(rounds.len(), self.bytes()),
            Held::Boxed(states) => rows_per_batch(states.len(), self.bytes()),
            Held::Lists(lists) => rows_per_batch(lists.len(), self.bytes()),
            Held::Best(best) => rows_per_batch(best.len(), self.bytes()),
            Held::Parts(_, keys) => rows_per_batch(*keys, self.bytes()),
        }
    }

    /// Adds new keys whose states are already made.
    pub fn adopt(&mut self, states: &Column) {
        let ids_after = |keys: usize| Vec::from_iter(keys as u32..(keys + states.len()) as u32);
        match &mut self.held {
            Held::Unboxed(machine) => machine.adopt(states),
            Held::Columns(rounds) => rounds.adopt(states),
            Held::Boxed(held) => held.extend(states.values()),
            Held::Lists(lists) => lists.add(&ids_after(lists.len()), states.len(), states),
            Held::Best(best) => best.add(&ids_after(best.len()), states.len(), states),
            Held::Parts(parts, keys) => {
                *keys += states.len();
                parts.iter_mut().enumerate().for_each(|(at, part)| part.adopt(&states.field(at)));
            }
        }
    }

    /// Folds each value into the state with its id. `firsts` are the rows that bring new ids.
    pub fn add(&mut self, ids: Vec<u32>, firsts: &[u32], values: &Column, host: &mut dyn Host) -> Result<()> {
        match &mut self.held {
            Held::Lists(lists) => lists.add(&ids, firsts.len(), values),
            Held::Best(best) => best.add(&ids, firsts.len(), values),
            Held::Parts(parts, keys) => {
                *keys += firsts.len();
                for (at, part) in parts.iter_mut().enumerate() {
                    part.add(ids.clone(), firsts, &values.field(at), host)?;
                }
            }
            Held::Unboxed(_) | Held::Columns(_) | Held::Boxed(_) => self.step_through(ids, firsts, values, host)?,
        }
        Ok(())
    }

    fn step_through(&mut self, mut ids: Vec<u32>, firsts: &[u32], values: &Column, host: &mut dyn Host) -> Result<()> {
        // Boxed states share their zero, where a column would hold a copy for each key.
        if matches!(&self.fold.start, Start::Zero(zero) if zero.bytes() > MAX_COPIED_ZERO_BYTES) {
            self.box_states();
        }
        if !firsts.is_empty() {
            match (&self.fold.start, &mut self.held) {
                (Start::Zero(zero), Held::Boxed(held)) => held.resize(held.len() + firsts.len(), zero.clone()),
                (Start::Zero(zero), _) => {
                    self.adopt(&Column::from_values(self.fold.state_type(), [zero]).repeat(0, firsts.len()))
                }
                (Start::First, _) => self.adopt(&values.take(firsts)),
                (Start::Create(create), _) => self.adopt(&create.call_on_all(&values.take(firsts), host)?),
            }
            if !matches!(self.fold.start, Start::Zero(_)) {
                firsts.iter().for_each(|row| ids[*row as usize] = NO_KEY);
                // Passing over many rows here and there costs more than leaving them out does.
                if matches!(self.held, Held::Unboxed(_)) && 16 * firsts.len() > ids.len() {
                    let rest = positions(&ids.iter().map(|id| *id == NO_KEY).collect::<Vec<_>>(), false);
                    let ids = rest.iter().map(|row| ids[*row as usize]).collect();
                    return self.step_through(ids, &[], &values.take(&rest), host);
                }
            }
        }
        if let Held::Columns(rounds) = &mut self.held
            && !rounds.run(&self.fold.step, &mut ids, values, host)
        {
            self.box_states();
        }
        let step = &self.fold.step;
        let mut rows = Rows::new(step.slots, host);
        let mut apply = |state: Value, row: usize| {
            rows.apply(0..2, &step.body, &mut [state, values.value(row)])
                .map_err(|error| with_row(error, &values.value(row), &step.parameters[1]))
        };
        match &mut self.held {
            Held::Unboxed(machine) => {
                // The machine only knows that a step failed. The evaluator can say why.
                if let Err(row) = machine.run(&ids, values) {
                    let id = ids[row] as usize;
                    apply(machine.states(id..id + 1, &step.parameters[0]).value(0), row)?;
                    unreachable!("the machine fails only where the evaluator does");
                }
            }
            Held::Boxed(held) => {
                for (row, id) in ids.into_iter().enumerate().filter(|(_, id)| *id != NO_KEY) {
                    held[id as usize] = apply(std::mem::take(&mut held[id as usize]), row)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn box_states(&mut self) {
        if let Held::Columns(rounds) = &self.held {
            self.held = Held::Boxed(rounds.values());
        }
    }

    /// Gives up the states of these ids.
    pub fn take(&mut self, ids: Range<usize>) -> Column {
        match &mut self.held {
            Held::Unboxed(machine) => machine.states(ids, self.fold.state_type()),
            Held::Columns(rounds) => rounds.states(ids),
            Held::Lists(lists) => lists.states(ids),
            Held::Best(best) => best.states(ids),
            Held::Parts(parts, _) => {
                Column::Struct(ids.len(), parts.iter_mut().map(|part| part.take(ids.clone())).collect())
            }
            Held::Boxed(held) => {
                let states: Vec<Value> = held[ids].iter_mut().map(std::mem::take).collect();
                Column::from_values(self.fold.state_type(), &states)
            }
        }
    }
}
