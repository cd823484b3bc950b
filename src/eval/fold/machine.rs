//! Runs a numeric fold over unboxed states.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::arithmetic::{Arithmetic, from_words, on_decimals, to_words};
use super::leafwise::{self, Leaf, Step};
use super::program::{Instruction, Program, Register, fixed_scale, leaf_kinds};
use crate::data::simd::prefetch;
use crate::data::{Column, Decimal, Decimals, NO_KEY, Type, all_present};
use crate::eval::Function;
use crate::library::Operation;

pub struct Machine {
    program: Program,
    /// Of the state, and of the values.
    types: Vec<Type>,
    shortcut: Option<Shortcut>,
    /// Each state's leaves lie together.
    words: Vec<u64>,
    width: usize,
    /// While no None has come, flags are all true and need no look.
    has_none: bool,
}

/// The two commonest steps get loops of their own, in place of the instruction loop.
enum Shortcut {
    /// Each leaf of the state is combined with one other register: sums, counts, minima, maxima.
    Leafwise(Vec<(usize, Step, Register)>),
    /// `if (a.x > b.x) a else b`: the value replaces the state when the comparison gives `replace_on`.
    Choose { op: Arithmetic, a: Register, b: Register, replace_on: bool },
}

/// A column's leaves. One that is no number or is never read is empty, and so is a flag that is true throughout.
fn leaves<'c>(column: &'c Column, ty: &Type, out: &mut Vec<Cow<'c, [u64]>>, has_none: &mut bool) {
    let flags = |flags: &[bool]| Cow::Owned(flags.iter().map(|flag| u64::from(*flag)).collect());
    match column {
        Column::Int(values) => out.push(bytemuck::cast_slice(values).into()),
        Column::Double(values) => out.push(bytemuck::cast_slice(values).into()),
        Column::Decimal(Decimals::Narrow { unscaled, scale }) if fixed_scale(ty) == Some(*scale) => {
            out.push(bytemuck::cast_slice(unscaled).into());
            out.push(unscaled.iter().map(|n| (n >> 63) as u64).collect());
        }
        Column::Decimal(numbers) if let Some(scale) = fixed_scale(ty) => {
            let words = |at: usize| numbers.iter().map(|n| to_words(n.at_scale(scale).unscaled())[at]).collect();
            out.extend([words(0), words(1)]);
        }
        Column::Bool(values) => out.push(flags(values)),
        Column::Struct(_, fields) if fields.is_empty() => out.extend(leaf_kinds(ty).iter().map(|_| Cow::default())),
        Column::Struct(_, fields) => {
            fields.iter().zip(ty.fields()).for_each(|(field, ty)| leaves(field, ty, out, has_none));
        }
        Column::Option(present, inner) => {
            let full = all_present(present);
            *has_none |= !full;
            out.push(if full { Cow::default() } else { flags(present) });
            leaves(inner, ty.element(), out, has_none);
        }
        _ => out.push(Cow::default()),
    }
}

#[inline(always)]
fn word(leaf: &[u64], row: usize) -> u64 {
    leaf.get(row).copied().unwrap_or(1)
}

impl Machine {
    pub fn compile(step: &Function) -> Option<Machine> {
        let program = Program::compile(step)?;
        let shortcut = leafwise(&program).or_else(|| choice(&program));
        let (types, width) = (step.parameters.clone(), program.outputs.len());
        Some(Machine { types, width, program, shortcut, words: Vec::new(), has_none: false })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub fn adopt(&mut self, states: &Column) {
        let mut columns = Vec::new();
        leaves(states, &self.types[0], &mut columns, &mut self.has_none);
        let start = self.words.len();
        self.words.resize(start + states.len() * self.width, 1);
        for (at, leaf) in columns.iter().enumerate() {
            self.words[start..]
                .iter_mut()
                .skip(at)
                .step_by(self.width)
                .zip(leaf.iter())
                .for_each(|(to, from)| *to = *from);
        }
    }

    pub fn states(&self, ids: Range<usize>, ty: &Type) -> Column {
        self.column(ids, ty, &mut 0)
    }

    fn column(&self, ids: Range<usize>, ty: &Type, next_leaf: &mut usize) -> Column {
        if let Type::Unit | Type::Nothing | Type::Tuple(_) | Type::Record(..) = ty {
            return Column::Struct(
                ids.len(),
                ty.fields().iter().map(|ty| self.column(ids.clone(), ty, next_leaf)).collect(),
            );
        }
        let leaf = *next_leaf;
        *next_leaf += 1;
        let words = ids.clone().map(|id| self.words[id * self.width + leaf]);
        if let Some(scale) = fixed_scale(ty) {
            *next_leaf += 1;
            let unscaled = words.zip(ids).map(|(low, id)| from_words(low, self.words[id * self.width + leaf + 1]));
            return Column::Decimal(unscaled.map(|n| Decimal::new(n, scale).unwrap_or_default()).collect());
        }
        match ty.plain() {
            Type::Float | Type::Double => Column::Double(Arc::new(words.map(f64::from_bits).collect())),
            Type::Bool => Column::bools(words.map(|word| word != 0)),
            Type::Option(inner) | Type::Maybe(inner) => {
                let present = Arc::new(words.map(|word| word != 0).collect());
                Column::Option(present, Box::new(self.column(ids, inner, next_leaf)))
            }
            _ => Column::ints(words.map(|word| word as i64)),
        }
    }

    /// Makes each state after the first the merge of the one before it and itself, unless it `starts` anew.
    /// Says whether every step succeeded.
    pub fn accumulate(&mut self, starts: &[bool]) -> bool {
        let (mut registers, width) = ([0; 256], self.width);
        self.program.constants.iter().for_each(|(register, bits)| registers[*register as usize] = *bits);
        for (row, _) in starts.iter().enumerate().skip(1).filter(|(_, starts)| !**starts) {
            let both = &mut self.words[(row - 1) * width..(row + 1) * width];
            registers[..2 * width].copy_from_slice(both);
            if execute(&self.program.instructions, &mut registers).is_none() {
                return false;
            }
            both[width..]
                .iter_mut()
                .zip(&self.program.outputs)
                .for_each(|(held, from)| *held = registers[*from as usize]);
        }
        true
    }

    /// Folds each value into the state with its id, or gives the row at which a step failed.
    pub fn run(&mut self, ids: &[u32], values: &Column) -> Result<(), usize> {
        let mut columns = Vec::new();
        leaves(values, &self.types[1], &mut columns, &mut self.has_none);
        let inputs: Vec<(Register, &[u64])> = self
            .program
            .inputs
            .iter()
            .zip(&columns)
            .filter_map(|(register, leaf)| Some(((*register)?, &leaf[..])))
            .collect();
        let mut registers = [0; 256];
        self.program.constants.iter().for_each(|(register, bits)| registers[*register as usize] = *bits);
        let input = |register| inputs.iter().find(|input| input.0 == register).map(|input| input.1);
        let (words, width) = (&mut self.words[..], self.width);
        let shortcut = if self.has_none { None } else { self.shortcut.as_ref() };
        match shortcut {
            Some(Shortcut::Leafwise(steps)) => {
                let operands = |other: Register| {
                    input(other).map_or_else(|| vec![registers[other as usize]; ids.len()].into(), Cow::from)
                };
                let leaf = |&(at, step, other): &(usize, Step, Register)| {
                    let high_words = if let Step::Decimals(_) = step { operands(other + 1) } else { Cow::default() };
                    Leaf { at, step, operands: operands(other), high_words }
                };
                let steps: Vec<Leaf> = steps.iter().map(leaf).collect();
                leafwise::run(words, width, ids, &steps)
            }
            Some(&Shortcut::Choose { op, a, b, replace_on }) => each_state(words, width, ids, |state, row| {
                let read = |register: Register| match state.get(register as usize) {
                    Some(held) => *held,
                    None => word(inputs[register as usize - width].1, row),
                };
                if (op.apply(read(a), read(b))? != 0) == replace_on {
                    state.iter_mut().zip(&inputs).for_each(|(held, (_, leaf))| *held = word(leaf, row));
                }
                Some(())
            }),
            None => each_state(words, width, ids, |state, row| {
                state.iter().enumerate().for_each(|(at, held)| registers[at as Register as usize] = *held);
                inputs.iter().for_each(|(register, leaf)| registers[*register as usize] = word(leaf, row));
                execute(&self.program.instructions, &mut registers)?;
                state
                    .iter_mut()
                    .zip(&self.program.outputs)
                    .for_each(|(held, output)| *held = registers[*output as usize]);
                Some(())
            }),
        }
    }
}

#[inline(always)]
fn each_state(
    words: &mut [u64],
    width: usize,
    ids: &[u32],
    mut step: impl FnMut(&mut [u64], usize) -> Option<()>,
) -> Result<(), usize> {
    for (row, id) in ids.iter().enumerate() {
        if let Some(coming) = ids.get(row + 8).and_then(|id| words.get(super::leafwise::start_of(*id, width))) {
            prefetch(coming);
        }
        if *id != NO_KEY {
            step(&mut words[*id as usize * width..][..width], row).ok_or(row)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn execute(instructions: &[Instruction], registers: &mut [u64; 256]) -> Option<()> {
    let mut next = 0;
    while let Some(instruction) = instructions.get(next) {
        next += 1;
        match *instruction {
            Instruction::Compute { op, to, a, b } => {
                registers[to as usize] = op.apply(registers[a as usize], registers[b as usize])?
            }
            Instruction::ComputeDecimals { op, to, a, b } => {
                let [a, b] = [a, b].map(|low| from_words(registers[low as usize], registers[low as usize + 1]));
                registers[to as usize..][..2].copy_from_slice(&to_words(on_decimals(op, a, b)?));
            }
            Instruction::Select { when, to, a, b } => {
                registers[to as usize] = registers[if registers[when as usize] != 0 { a } else { b } as usize];
            }
            Instruction::Require(flag) if registers[flag as usize] == 0 => return None,
            Instruction::SkipIf(when, value, count) if (registers[when as usize] != 0) == value => next += count,
            _ => {}
        }
    }
    Some(())
}

fn leafwise(program: &Program) -> Option<Shortcut> {
    let is_given =
        |register| program.inputs.contains(&Some(register)) || program.constants.iter().any(|c| c.0 == register);
    let is_required =
        |leaf| program.instructions.iter().any(|i| matches!(i, Instruction::Require(flag) if *flag as usize == leaf));
    let mut steps = Vec::new();
    for instruction in &program.instructions {
        match *instruction {
            Instruction::Compute { op, to, a, b } if program.outputs.get(a as usize) == Some(&to) && is_given(b) => {
                steps.push((a as usize, Step::Word(op), b));
            }
            Instruction::ComputeDecimals { op, to, a, b }
                if program.outputs.get(a as usize) == Some(&to)
                    && is_given(b)
                    && !matches!(op, Operation::Compare(_)) =>
            {
                steps.push((a as usize, Step::Decimals(op), b));
            }
            Instruction::Require(flag) if is_given(flag) || (flag as usize) < program.outputs.len() => {}
            _ => return None,
        }
    }
    let stays = |leaf: usize, output: Register| {
        output as usize == leaf || is_required(leaf) && program.constants.contains(&(output, 1))
    };
    let all_covered = program.outputs.iter().enumerate().all(|(leaf, output)| {
        stays(leaf, *output) || steps.iter().any(|(at, step, _)| (*at..at + step.words()).contains(&leaf))
    });
    (all_covered && !requires_constant(program)).then_some(Shortcut::Leafwise(steps))
}

fn choice(program: &Program) -> Option<Shortcut> {
    let width = program.outputs.len();
    let mut rest = program.instructions.iter().filter(|instruction| !matches!(instruction, Instruction::Require(_)));
    let Instruction::Compute { op, to: test, a, b } = *rest.next()? else { return None };
    let selects = |replace_on: bool| {
        let keeps_or_replaces = |(leaf, instruction): (usize, &Instruction)| {
            let sides = if replace_on { (leaf + width, leaf) } else { (leaf, leaf + width) };
            matches!(*instruction, Instruction::Select { when, to, a, b }
                if when == test && program.outputs.get(leaf) == Some(&to) && (a as usize, b as usize) == sides)
        };
        rest.clone().count() == width && rest.clone().enumerate().all(keeps_or_replaces)
    };
    let replace_on = [true, false].into_iter().find(|replace_on| selects(*replace_on))?;
    let is_plain = program.constants.is_empty() && program.inputs.iter().flatten().count() == width;
    is_plain.then_some(Shortcut::Choose { op, a, b, replace_on })
}

/// A constant None fails for every row, which only the instruction loop would notice.
fn requires_constant(program: &Program) -> bool {
    program
        .instructions
        .iter()
        .any(|i| matches!(i, Instruction::Require(flag) if program.constants.iter().any(|c| c.0 == *flag)))
}
