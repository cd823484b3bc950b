//! How the leaves of a verb are held as one state, merged, and read again.

use super::gathering::Leaf;
use super::{Binding, Steps, native, slot_of, spliced};
use crate::check::tuple;
use crate::data::Type;
use crate::diagnostic::Span;
use crate::eval::Expr;

/// Several values as one: Unit for none, and the value itself for one.
pub fn packed(mut values: Vec<Expr>, span: Span) -> Expr {
    if values.len() == 1 { values.remove(0) } else { tuple(values, span) }
}

/// Value `index` of `count` that were [`packed`].
pub fn unpacked(all: &Expr, index: usize, count: usize) -> Expr {
    if count == 1 { all.clone() } else { all.clone().field(index, all.span) }
}

/// How several values are held as one.
#[derive(Clone, Copy)]
pub enum Layout {
    Packed,
    /// A tree of pairs, with half of them on each side. Scala can take that apart without knowing its types.
    Halves,
}

impl Layout {
    pub fn join(self, mut values: Vec<Expr>, span: Span) -> Expr {
        if matches!(self, Layout::Packed) || values.len() <= 2 {
            return packed(values, span);
        }
        let right = values.split_off(values.len() / 2);
        tuple(vec![self.join(values, span), self.join(right, span)], span)
    }

    /// Value `index` of `count`.
    fn pick(self, all: &Expr, index: usize, count: usize) -> Expr {
        let half = count / 2;
        match self {
            Layout::Halves if count > 2 && index < half => self.pick(&unpacked(all, 0, 2), index, half),
            Layout::Halves if count > 2 => self.pick(&unpacked(all, 1, 2), index - half, count - half),
            _ => unpacked(all, index, count),
        }
    }
}

/// The function that merges two states, each made of these leaves.
pub fn merging<'n>(name: &'n str, leaves: &[&Leaf], layout: Layout, span: Span) -> Binding<'n> {
    let merges: Vec<(&str, Type)> = leaves.iter().map(|leaf| (leaf.merge, leaf.start.ty.clone())).collect();
    native(name, move |checker, states| {
        let mut merged = Vec::new();
        for (at, (text, ty)) in merges.iter().enumerate() {
            let [a, b] = [0, 1].map(|side| layout.pick(&states[side], at, merges.len()));
            merged.push(checker.expand_text(text, vec![spliced("a", a), spliced("b", b)], span)?.converted(ty));
        }
        Ok(layout.join(merged, span))
    })
}

/// The steps that set the leaves' variables from their merged `state`.
pub fn reading(leaves: &[&Leaf], layout: Layout, state: &Expr) -> Steps {
    leaves
        .iter()
        .enumerate()
        .map(|(at, leaf)| (slot_of(&leaf.variable), layout.pick(state, at, leaves.len())))
        .collect()
}
