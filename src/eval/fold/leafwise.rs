//! Sums, counts, minima and maxima: each leaf of a state is combined with one column of numbers.

use std::borrow::Cow;

use super::arithmetic::{Arithmetic, from_words, on_decimals, sign_of, to_words};
use crate::data::simd::prefetch;
use crate::library::Operation;

/// More words of state than this do not stay in the cache.
const CACHED_WORDS: usize = 1 << 14;
const ROWS_AHEAD: usize = 16;

pub struct Leaf<'a> {
    /// Its place in a state.
    pub at: usize,
    pub step: Step,
    pub operands: Cow<'a, [u64]>,
    /// The second word of each, if they are Decimals. It is empty if all so far have fitted one word.
    pub high_words: Cow<'a, [u64]>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Word(Arithmetic),
    Decimals(Operation),
}

impl Step {
    pub fn words(self) -> usize {
        if let Step::Word(_) = self { 1 } else { 2 }
    }
}

/// Steps the states, which are `width` words each, or gives the row at which a step failed.
pub fn run(words: &mut [u64], width: usize, ids: &[u32], leaves: &[Leaf]) -> Result<(), usize> {
    let (sums, others): (Vec<&Leaf>, Vec<&Leaf>) =
        leaves.iter().partition(|leaf| matches!(leaf.step, Step::Word(Arithmetic::AddDoubles)));
    add_all(words, width, ids, &sums, |state, at, x| {
        state[at] = (f64::from_bits(state[at]) + f64::from_bits(x)).to_bits();
    });
    let is_narrow_sum =
        |leaf: &&Leaf| matches!(leaf.step, Step::Decimals(Operation::Add)) && leaf.high_words.is_empty();
    let (sums, others): (Vec<&Leaf>, Vec<&Leaf>) = others.into_iter().partition(is_narrow_sum);
    add_all(words, width, ids, &sums, |state, at, n| {
        let held = &mut state[at..at + 2];
        held.copy_from_slice(&to_words(from_words(held[0], held[1]).wrapping_add((n as i64).into())));
    });
    let mut counts = None;
    for leaf @ Leaf { at, step, operands, .. } in others {
        let is_few = words.len() / width * 4 <= ids.len();
        let op = match step {
            Step::Word(op) => op,
            Step::Decimals(other) => {
                combine_decimals(words, width, ids, leaf, *other)?;
                continue;
            }
        };
        let words = &mut words[*at..];
        // With few keys, counting each one's rows once serves every leaf that counts.
        if is_few && matches!(op, Arithmetic::AddInts) && operands.iter().fold(true, |all, n| all & (*n == 1)) {
            let counts = counts.get_or_insert_with(|| count_rows(ids, words.len().div_ceil(width)));
            if add_counts(words, width, counts) {
                continue;
            }
        }
        // Naming the usual operations lets the compiler lift the choice out of their loops.
        match op {
            Arithmetic::AddInts => combine(words, width, ids, operands, Arithmetic::AddInts),
            Arithmetic::LeastInt => combine(words, width, ids, operands, Arithmetic::LeastInt),
            Arithmetic::GreatestInt => combine(words, width, ids, operands, Arithmetic::GreatestInt),
            Arithmetic::LeastDouble => combine(words, width, ids, operands, Arithmetic::LeastDouble),
            Arithmetic::GreatestDouble => combine(words, width, ids, operands, Arithmetic::GreatestDouble),
            other => combine(words, width, ids, operands, *other),
        }?;
    }
    Ok(())
}

/// Where a key's state starts. That of `NO_KEY` lies past the end, even where a size has 32 bits.
#[inline(always)]
pub(super) fn start_of(id: u32, width: usize) -> usize {
    if usize::BITS > 32 { id as usize * width } else { (id as usize).saturating_mul(width).min(usize::MAX / 2) }
}

#[inline(always)]
fn look_ahead(words: &[u64], width: usize, ids: &[u32], row: usize) {
    if words.len() > CACHED_WORDS
        && let Some(coming) = ids.get(row + ROWS_AHEAD).and_then(|id| words.get(start_of(*id, width)))
    {
        prefetch(coming);
    }
}

fn count_rows(ids: &[u32], keys: usize) -> Vec<u32> {
    let mut counts = vec![0; keys];
    for id in ids {
        if let Some(count) = counts.get_mut(*id as usize) {
            *count += 1;
        }
    }
    counts
}

/// Does nothing if a sum might overflow, and says whether it did the work.
fn add_counts(words: &mut [u64], width: usize, counts: &[u32]) -> bool {
    if words.iter().step_by(width).any(|held| *held as i64 > i64::MAX / 2) {
        return false;
    }
    words.iter_mut().step_by(width).zip(counts).for_each(|(held, count)| *held = held.wrapping_add((*count).into()));
    true
}

/// With few keys each sum waits for the one before it, so several wait together. `add` cannot fail.
fn add_all(words: &mut [u64], width: usize, ids: &[u32], sums: &[&Leaf], add: impl Fn(&mut [u64], usize, u64)) {
    for some in sums.chunks(5) {
        match *some {
            [a, b, c, d, e] => add_together(words, width, ids, [a, b, c, d, e], &add),
            [a, b, c, d] => add_together(words, width, ids, [a, b, c, d], &add),
            [a, b, c] => add_together(words, width, ids, [a, b, c], &add),
            [a, b] => add_together(words, width, ids, [a, b], &add),
            _ => add_together(words, width, ids, [some[0]], &add),
        }
    }
}

fn add_together<const N: usize>(
    words: &mut [u64],
    width: usize,
    ids: &[u32],
    leaves: [&Leaf; N],
    add: impl Fn(&mut [u64], usize, u64),
) {
    let leaves = leaves.map(|leaf| (leaf.at, &leaf.operands[..ids.len()]));
    for (row, id) in ids.iter().enumerate() {
        look_ahead(words, width, ids, row);
        let start = start_of(*id, width);
        let Some(state) = words.get_mut(start..start + width) else { continue };
        for (at, operands) in leaves {
            add(state, at, operands[row]);
        }
    }
}

#[inline(always)]
fn combine(words: &mut [u64], width: usize, ids: &[u32], operands: &[u64], op: Arithmetic) -> Result<(), usize> {
    for (row, (id, operand)) in ids.iter().zip(operands).enumerate() {
        look_ahead(words, width, ids, row);
        if let Some(held) = words.get_mut(start_of(*id, width)) {
            *held = op.apply(*held, *operand).ok_or(row)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn combine_decimals(words: &mut [u64], width: usize, ids: &[u32], leaf: &Leaf, op: Operation) -> Result<(), usize> {
    for (row, (id, low)) in ids.iter().zip(leaf.operands.iter()).enumerate() {
        let high = leaf.high_words.get(row).copied().unwrap_or(sign_of(*low));
        look_ahead(words, width, ids, row);
        let start = start_of(*id, width) + leaf.at;
        if let Some(held) = words.get_mut(start..start + 2) {
            let result = on_decimals(op, from_words(held[0], held[1]), from_words(*low, high)).ok_or(row)?;
            held.copy_from_slice(&to_words(result));
        }
    }
    Ok(())
}
