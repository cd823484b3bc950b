//! Which values of its rows an aggregation picks the least or greatest of, or adds up. That is read off its functions.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::data::{Need, Value};
use crate::eval::{Expr, Function, Op, Slot};
use crate::library::{Aggregate, Merge, Operation, Sweep, Tag};

/// Fields, from the outside in.
pub type Path = Vec<usize>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Least,
    Greatest,
    Added,
}

#[derive(Clone)]
pub struct Measure {
    pub role: Role,
    /// Where the value is in what is aggregated.
    pub value: Path,
    /// Where its outcome is in the result.
    pub outcome: Path,
}

/// What the slots of a function have been set to. A path here starts with the number of a parameter.
struct Slots<'e> {
    parameters: usize,
    values: BTreeMap<Slot, &'e Expr>,
}

impl<'e> Slots<'e> {
    fn of(f: &'e Function) -> Slots<'e> {
        fn add<'e>(expr: &'e Expr, values: &mut BTreeMap<Slot, &'e Expr>) {
            if let Op::Block(slots) = &expr.op {
                values.extend(slots.iter().copied().zip(&expr.args));
            }
            expr.args.iter().for_each(|arg| add(arg, values));
        }
        let mut values = BTreeMap::new();
        add(&f.body, &mut values);
        Slots { parameters: f.parameters.len(), values }
    }

    /// What gives the value of `expr`, past names, blocks and conversions.
    fn behind(&self, mut expr: &'e Expr) -> &'e Expr {
        // A recipe may set one slot in several places, so names could lead in a circle.
        for _ in 0..1000 {
            expr = match &expr.op {
                Op::Local(slot, _) if let Some(value) = self.values.get(slot) => value,
                Op::Block(slots) => &expr.args[slots.len()],
                Op::Convert { .. } => &expr.args[0],
                Op::Call(f) if f.has(Tag::Get) || f.operation() == Some(Operation::ToDouble) => &expr.args[0],
                _ => break,
            };
        }
        expr
    }

    /// If `expr` is only a part of a parameter, or of the slot `item`, which then counts as parameter 0.
    fn path(&self, expr: &'e Expr, item: Option<Slot>) -> Option<Path> {
        let expr = self.behind(expr);
        match expr.op {
            Op::Local(slot, _) if item.is_some() => (item == Some(slot)).then(|| vec![0]),
            Op::Local(slot, _) => (slot < self.parameters).then(|| vec![slot]),
            Op::Field(index) => Some([self.path(&expr.args[0], item)?, vec![index]].concat()),
            _ => None,
        }
    }

    /// The parts of a value that are no tuples, each with its place in it.
    fn leaves(&self, expr: &'e Expr) -> Vec<(Path, &'e Expr)> {
        let expr = self.behind(expr);
        let Op::Tuple = expr.op else { return vec![(Path::new(), expr)] };
        let within =
            |(at, part)| self.leaves(part).into_iter().map(move |(path, leaf)| ([vec![at], path].concat(), leaf));
        expr.args.iter().enumerate().flat_map(within).collect()
    }

    fn is_constant(&self, expr: &'e Expr) -> bool {
        let expr = self.behind(expr);
        match expr.op {
            Op::If => expr.args[1..].iter().all(|side| self.is_constant(side)),
            _ => expr.as_constant().is_some(),
        }
    }

    /// For a step that gives `merge` at `outcome`: what it does there, and with which part of its second parameter.
    fn merging(&self, merge: &'e Expr, outcome: &[usize]) -> Option<(Role, Path)> {
        let two = |pair: &'e [Expr]| Some([self.path(pair.first()?, None)?, self.path(pair.get(1)?, None)?]);
        let is_state = |path: &Path| path[0] == 0 && path[1..] == *outcome;
        let value_among = |paths: [Path; 2]| {
            let has_state = paths.iter().any(is_state);
            paths.into_iter().find(|path| has_state && path[0] == 1).map(|path| path[1..].to_vec())
        };
        let role_of = |better| if better == Ordering::Less { Role::Least } else { Role::Greatest };
        match merge.op {
            Op::Call(f) => {
                let value = value_among(two(&merge.args)?)?;
                match (f.merge(), f.operation()) {
                    (Some(Merge::Best(better)), _) => Some((role_of(better), [value, vec![0]].concat())),
                    (_, Some(Operation::Least)) => Some((Role::Least, value)),
                    (_, Some(Operation::Greatest)) => Some((Role::Greatest, value)),
                    (_, Some(Operation::Add)) => Some((Role::Added, value)),
                    _ => None,
                }
            }
            // `if (a.x > b.x) a else b`
            Op::If => {
                let (test, sides) = (self.behind(&merge.args[0]), two(&merge.args[1..])?);
                let Op::Call(f) = test.op else { return None };
                let (Some(Operation::Compare(holds)), compared) = (f.operation(), two(&test.args)?) else {
                    return None;
                };
                let [if_less, if_greater] = [Ordering::Less, Ordering::Greater].map(|it| holds.holds(Some(it)));
                let keeps_left = compared[0][0] == sides[0][0];
                let role = if if_greater == keeps_left { Role::Greatest } else { Role::Least };
                let value = compared.iter().find(|path| path[0] == 1)?[1..].to_vec();
                (if_less != if_greater && compared[0][0] != compared[1][0] && value_among(sides).is_some())
                    .then_some((role, value))
            }
            _ => None,
        }
    }

    /// `list.max`, `list.map(_.x).sum` and the like, where the list is the value of the pair that a function gets.
    fn over_list(&self, call: &'e Expr) -> Option<(Role, Path)> {
        let Op::Call(f) = call.op else { return None };
        let role = f.tags.iter().find_map(|tag| match tag {
            Tag::Aggregates(Aggregate::Min | Aggregate::MinBy) => Some(Role::Least),
            Tag::Aggregates(Aggregate::Max | Aggregate::MaxBy) => Some(Role::Greatest),
            Tag::Aggregates(Aggregate::Sum | Aggregate::Mean) => Some(Role::Added),
            _ => None,
        })?;
        let items = if call.args.len() == 1 { self.behind(&call.args[0]) } else { call };
        let (list, value) = match (&items.op, &items.args[..]) {
            (Op::Call(each), [list, Expr { op: Op::Lambda(slots), args: body, .. }])
                if std::ptr::eq(items, call) || each.sweep() == Some(Sweep::Map) =>
            {
                (list, self.path(&body[0], Some(*slots.first()?))?[1..].to_vec())
            }
            _ => (items, Path::new()),
        };
        (self.path(list, None)? == [0, 1]).then_some((role, value))
    }
}

/// Those of a fold's step, whose result is its state.
pub fn measures_of_step(step: &Function) -> Vec<Measure> {
    let slots = Slots::of(step);
    let measure = |(outcome, merge): (Path, &Expr)| {
        let (role, value) = slots.merging(merge, &outcome)?;
        Some(Measure { role, value, outcome })
    };
    slots.leaves(&step.body).into_iter().filter_map(measure).collect()
}

/// Those of a function that gets a key with the list of its values.
pub fn measures_of_lists(f: &Function) -> Vec<Measure> {
    let slots = Slots::of(f);
    let measure = |(outcome, leaf): (Path, &Expr)| {
        let (role, value) = slots.over_list(leaf).or_else(|| slots.over_list(slots.behind(leaf.args.first()?)))?;
        Some(Measure { role, value, outcome })
    };
    slots.leaves(&f.body).into_iter().filter_map(measure).collect()
}

/// The parts of a function's result that only count or flag a row, as the 1 of `(word, 1)` does.
pub fn counters_of(f: &Function) -> Vec<Path> {
    let slots = Slots::of(f);
    slots.leaves(&f.body).into_iter().filter(|(_, leaf)| slots.is_constant(leaf)).map(|(path, _)| path).collect()
}

/// For a function that spreads a list over fields: the indexes of the items that these `parts` of its result come from.
pub fn items_behind(f: &Function, parts: &Need) -> Vec<Value> {
    let slots = Slots::of(f);
    let mut indexes = Vec::new();
    for (_, mut leaf) in slots.leaves(&f.body).into_iter().filter(|(path, _)| reads(parts, path)) {
        while let Op::Field(_) = leaf.op {
            leaf = slots.behind(&leaf.args[0]);
        }
        indexes.extend(leaf.args.get(1).and_then(|index| slots.behind(index).as_constant()).cloned());
    }
    indexes
}

pub fn need_of(path: &[usize]) -> Need {
    path.iter().rev().fold(Need::All, |need, index| Need::field(*index, need))
}

pub fn reads(need: &Need, path: &[usize]) -> bool {
    *path.iter().fold(need, |need, index| need.of_field(*index)) != Need::Nothing
}

/// The parts of its parameter that these `parts` of a function's result come from. Unlike a plan's needs,
/// they leave out what is computed only for other parts.
pub fn origin_of(f: &Function, parts: &Need) -> Need {
    fn collect(expr: &Expr, need: Need, slots: &mut BTreeMap<Slot, Need>) {
        match &expr.op {
            _ if need == Need::Nothing => {}
            Op::Local(slot, _) => slots.entry(*slot).or_default().add(need),
            Op::Field(index) => collect(&expr.args[0], Need::field(*index, need), slots),
            Op::Convert { .. } => collect(&expr.args[0], need, slots),
            Op::Tuple => {
                expr.args.iter().enumerate().for_each(|(at, arg)| collect(arg, need.of_field(at).clone(), slots))
            }
            Op::Block(bound) => {
                collect(&expr.args[bound.len()], need, slots);
                for (slot, value) in bound.iter().zip(&expr.args).rev() {
                    collect(value, slots.remove(slot).unwrap_or_default(), slots);
                }
            }
            _ => expr.args.iter().for_each(|arg| collect(arg, Need::All, slots)),
        }
    }
    let mut slots = BTreeMap::new();
    collect(&f.body, parts.clone(), &mut slots);
    slots.remove(&0).unwrap_or_default()
}
