//! Runs a numeric fold over unboxed states.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::arithmetic::{Arithmetic, from_words, on_decimals, sign_of, to_words};
use super::leafwise::{self, Leaf, Step};
use super::program::{Instruction, Program, Register, fixed_scale, leaf_kinds};
use crate::data::simd::prefetch;
use crate::data::{Column, Decimal, Decimals, NO_KEY, Type, all_present};
use crate::eval::Function;
use crate::library::{Operation, merged_moments};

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
    /// While every Decimal has fitted one word, no sum of them can outgrow two.
    has_wide: bool,
}

/// Two neighbours are merged, and the result takes the place of one of them.
#[derive(Clone, Copy)]
pub struct Link {
    /// The second is the row after it.
    pub first: usize,
    pub into: usize,
}

/// The two commonest steps get loops of their own, in place of the instruction loop.
enum Shortcut {
    /// Each leaf of the state is combined with one other register: sums, counts, minima, maxima.
    Leafwise(Vec<(usize, Step, Register)>),
    /// `if (a.x > b.x) a else b`: the value replaces the state when the comparison gives `replace_on`.
    Choose { op: Arithmetic, a: Register, b: Register, replace_on: bool },
}

/// A column's leaves. One that is no number or is never read is empty, and so is a flag that is true throughout.
#[derive(Default)]
struct Leaves<'c> {
    words: Vec<Cow<'c, [u64]>>,
    /// Which are the second words of Decimals that fit one. They are empty until they are filled in.
    signs: Vec<usize>,
    has_none: bool,
    has_wide: bool,
}

impl<'c> Leaves<'c> {
    fn add(&mut self, column: &'c Column, ty: &Type) {
        let flags = |flags: &[bool]| Cow::Owned(flags.iter().map(|flag| u64::from(*flag)).collect());
        let out = &mut self.words;
        match column {
            Column::Int(values) => out.push(bytemuck::cast_slice(values).into()),
            Column::Double(values) => out.push(bytemuck::cast_slice(values).into()),
            Column::Decimal(Decimals::Narrow { unscaled, scale }) if fixed_scale(ty) == Some(*scale) => {
                out.extend([bytemuck::cast_slice(unscaled).into(), Cow::default()]);
                self.signs.push(out.len() - 1);
            }
            Column::Decimal(numbers) if let Some(scale) = fixed_scale(ty) => {
                let words = |at: usize| numbers.iter().map(|n| to_words(n.at_scale(scale).unscaled())[at]).collect();
                out.extend([words(0), words(1)]);
                self.has_wide = true;
            }
            Column::Bool(values) => out.push(flags(values)),
            Column::Struct(_, fields) if fields.is_empty() => out.extend(leaf_kinds(ty).iter().map(|_| Cow::default())),
            Column::Struct(_, fields) => fields.iter().zip(ty.fields()).for_each(|(field, ty)| self.add(field, ty)),
            Column::Option(present, inner) => {
                let full = all_present(present);
                self.has_none |= !full;
                out.push(if full { Cow::default() } else { flags(present) });
                self.add(inner, ty.element());
            }
            _ => out.push(Cow::default()),
        }
    }

    fn fill_in_signs(&mut self) {
        for at in self.signs.drain(..) {
            self.words[at] = self.words[at - 1].iter().map(|low| sign_of(*low)).collect();
        }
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
        Some(Machine { types, width, program, shortcut, words: Vec::new(), has_none: false, has_wide: false })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// Of the states (0) or of the values (1).
    fn leaves<'c>(&mut self, column: &'c Column, parameter: usize) -> Leaves<'c> {
        let mut leaves = Leaves::default();
        leaves.add(column, &self.types[parameter]);
        self.has_none |= leaves.has_none;
        self.has_wide |= leaves.has_wide;
        leaves
    }

    pub fn adopt(&mut self, states: &Column) {
        let mut leaves = self.leaves(states, 0);
        leaves.fill_in_signs();
        let start = self.words.len();
        self.words.resize(start + states.len() * self.width, 1);
        for (at, leaf) in leaves.words.iter().enumerate() {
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
            let both = words.clone().zip(ids).map(|(low, id)| (low, self.words[id * self.width + leaf + 1]));
            if both.clone().all(|(low, high)| high == sign_of(low)) {
                return Column::Decimal(Decimals::narrow(words.map(|low| low as i64).collect(), scale));
            }
            let unscaled = both.map(|(low, high)| from_words(low, high));
            return Column::Decimal(unscaled.map(|n| Decimal::new(n, scale).unwrap_or_default()).collect());
        }
        match ty.plain() {
            Type::Float | Type::Double => Column::Double(Arc::new(words.map(f64::from_bits).collect())),
            Type::Bool => Column::bools(words.map(|word| word != 0)),
            Type::Cell(inner) | Type::Option(inner) => {
                let present = Arc::new(words.map(|word| word != 0).collect());
                Column::Option(present, Box::new(self.column(ids, inner, next_leaf)))
            }
            _ => Column::ints(words.map(|word| word as i64)),
        }
    }

    /// Whether it has a loop of its own.
    pub fn has_shortcut(&self) -> bool {
        self.shortcut.is_some()
    }

    /// For a step that merges states: does that for each link in turn. Nothing if a step fails.
    pub fn follow(&mut self, links: impl Iterator<Item = Link>) -> Option<()> {
        let (mut registers, width, words) = ([0; 256], self.width, &mut self.words[..]);
        if let Some(Shortcut::Leafwise(steps)) = &self.shortcut
            && let ([(0, Step::Word(op), 1)], 1) = (&steps[..], width)
        {
            for Link { first, into } in links {
                words[into] = op.apply(words[first], words[first + 1])?;
            }
            return Some(());
        }
        self.program.constants.iter().for_each(|(register, bits)| registers[*register as usize] = *bits);
        for Link { first, into } in links {
            registers[..2 * width].copy_from_slice(&words[first * width..(first + 2) * width]);
            execute(&self.program.instructions, &mut registers)?;
            for (held, from) in words[into * width..].iter_mut().zip(&self.program.outputs) {
                *held = registers[*from as usize];
            }
        }
        Some(())
    }

    /// Folds each value into the state with its id, or gives the row at which a step failed.
    pub fn run(&mut self, ids: &[u32], values: &Column) -> Result<(), usize> {
        let mut leaves = self.leaves(values, 1);
        if self.has_none || self.has_wide || !matches!(self.shortcut, Some(Shortcut::Leafwise(_))) {
            leaves.fill_in_signs();
        }
        let inputs: Vec<(Register, &[u64])> = self
            .program
            .inputs
            .iter()
            .zip(&leaves.words)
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
            Instruction::MergeMoments { to, a, b } => {
                let [a, b] = [a, b].map(|side| side.map(|register| f64::from_bits(registers[register as usize])));
                to.into_iter().zip(merged_moments(a, b)).for_each(|(to, x)| registers[to as usize] = x.to_bits());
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
