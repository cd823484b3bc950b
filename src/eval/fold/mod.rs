//! Folds: one state for each key, stepped through that key's values in order.

mod arithmetic;
mod leafwise;
mod machine;
mod program;
mod rounds;

use std::ops::Range;
use std::sync::Arc;

use super::function::{Function, with_row};
use super::{Host, Rows};
use crate::data::{BATCH_ROWS, Column, NO_KEY, Need, Type, Value, rows_per_batch};
use crate::diagnostic::Result;
use machine::Machine;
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

    /// For a fold that merges states: each of `states` merged into all those since the last that `starts`.
    pub fn running(&self, states: &Column, starts: &[bool], host: &mut dyn Host) -> Result<Column> {
        if let Some(mut machine) = Machine::compile(&self.step) {
            machine.adopt(states);
            if machine.accumulate(starts) {
                return Ok(machine.states(0..states.len(), self.state_type()));
            }
        }
        let mut merged: Vec<Value> = Vec::with_capacity(states.len());
        for (state, starts) in states.values().zip(starts) {
            merged.push(match merged.last() {
                Some(before) if !starts => self.step.call(&mut [before.clone(), state], host)?,
                _ => state,
            });
        }
        Ok(Column::from_values(self.state_type(), &merged))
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
}

impl States {
    pub fn new(fold: &Fold) -> States {
        let held = match Machine::compile(&fold.step) {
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
        }
    }

    /// How many states make a batch.
    pub fn batch_rows(&self) -> usize {
        match &self.held {
            Held::Unboxed(_) => BATCH_ROWS,
            Held::Columns(rounds) => rows_per_batch(rounds.len(), self.bytes()),
            Held::Boxed(states) => rows_per_batch(states.len(), self.bytes()),
        }
    }

    /// Adds new keys whose states are already made.
    pub fn adopt(&mut self, states: &Column) {
        match &mut self.held {
            Held::Unboxed(machine) => machine.adopt(states),
            Held::Columns(rounds) => rounds.adopt(states),
            Held::Boxed(held) => held.extend(states.values()),
        }
    }

    /// Folds each value into the state with its id. `firsts` are the rows that bring new ids.
    pub fn add(&mut self, mut ids: Vec<u32>, firsts: &[u32], values: &Column, host: &mut dyn Host) -> Result<()> {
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
            Held::Columns(_) => {}
            Held::Boxed(held) => {
                for (row, id) in ids.into_iter().enumerate().filter(|(_, id)| *id != NO_KEY) {
                    held[id as usize] = apply(std::mem::take(&mut held[id as usize]), row)?;
                }
            }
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
            Held::Boxed(held) => {
                let states: Vec<Value> = held[ids].iter_mut().map(std::mem::take).collect();
                Column::from_values(self.fold.state_type(), &states)
            }
        }
    }
}
