//! What a verb's function has asked of its groups so far.
//!
//! Each answer comes from a few *leaves*: values that every row starts, and that merge two at a time.
//! The function reads a leaf as a variable, which the recipe sets once it has merged them.

use super::{Call, Function, Steps};
use crate::check::Checker;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot, need};
use crate::library::Slide;

pub struct Gathering {
    /// The row that leaves start from, and its place in the order if any leaf has asked for that.
    pub row: Expr,
    pub place: Expr,
    pub uses_place: bool,
    /// What is computed once for each row.
    pub row_steps: Steps,
    /// What is computed once, on the driver.
    pub driver_steps: Steps,
    /// The slots from this one on belong to the verb's function.
    first_slot: Slot,
    pub groups: Vec<Group>,
    pub leaves: Vec<Leaf>,
    /// The fields that have been read already, by group and path.
    pub fields: Vec<((usize, Vec<usize>), Expr)>,
    /// For a window: the answers about all the rows of a key, which are worked out once for each key.
    pub totals: Steps,
    pub neighbours: Vec<Neighbour>,
    /// For a window: each row's row number, rank and dense rank.
    pub ranks: Option<Expr>,
}

/// A value that each row carries for the rows around it.
pub struct Neighbour {
    /// What the verb's function reads.
    pub variable: Expr,
    pub value: Expr,
    /// A variable of the driver's.
    pub distance: Expr,
    pub is_ahead: bool,
}

/// Which rows a leaf is merged over.
#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    All,
    SoFar,
    /// As many as the driver's variable in this slot says.
    Last(Slot),
    /// Those within the distance that is in this slot.
    Within(Slot),
}

#[derive(Clone)]
pub struct Group {
    pub frame: Frame,
    /// Whether a row is in it, unless all are.
    pub passes: Option<Expr>,
}

pub struct Leaf {
    pub frame: Frame,
    /// What the function reads.
    pub variable: Expr,
    pub start: Expr,
    /// That of no rows.
    pub zero: Expr,
    /// Text that merges `a` and `b`.
    pub merge: &'static str,
    /// In a frame of a window: how it gives its result, and a quantile's share.
    pub slide: Slide,
    pub share: Option<Expr>,
    /// The value's slot and the text of the start, which tell whether two leaves are the same.
    pub origin: (Slot, String),
}

impl Gathering {
    pub fn add_group(&mut self, frame: Frame, span: Span) -> Expr {
        self.add(Group { frame, passes: None }, span)
    }

    pub fn add(&mut self, group: Group, span: Span) -> Expr {
        self.groups.push(group);
        Expr::constant(Value::Unit, Type::Group(self.groups.len() - 1, self.row.ty.clone().into()), span)
    }

    pub fn leaves_of(&self, frame: Frame) -> Vec<&Leaf> {
        self.leaves.iter().filter(|leaf| leaf.frame == frame).collect()
    }
}

impl Checker<'_> {
    pub(super) fn begin_gathering(&mut self, row: &Expr) -> &mut Gathering {
        let place = self.variable("place", &Type::Long, row.span);
        self.verbs.bound.clear();
        self.verbs.gathering.insert(Gathering {
            row: row.clone(),
            place,
            uses_place: false,
            row_steps: Vec::new(),
            driver_steps: Vec::new(),
            first_slot: self.slots,
            groups: Vec::new(),
            leaves: Vec::new(),
            fields: Vec::new(),
            totals: Vec::new(),
            neighbours: Vec::new(),
            ranks: None,
        })
    }

    pub(super) fn end_gathering(&mut self) -> Gathering {
        self.verbs.gathering.take().expect("it was begun")
    }

    pub(super) fn gathering(&mut self) -> &mut Gathering {
        self.verbs.gathering.as_mut().expect("only a verb's function is given a group or a window")
    }

    /// `expr` without the names of the verb's function, as it runs before that function does.
    pub(super) fn detached(&mut self, mut expr: Expr) -> Result<Expr> {
        let first_slot = self.gathering().first_slot;
        while let Some(slot) =
            need::of_slots(&expr, &crate::data::Need::All).into_keys().rfind(|slot| *slot >= first_slot)
        {
            let is_simple = |value: &&Expr| {
                !value.any(&|part| matches!(part.op, Op::Block(_) | Op::Lambda(_))) && !value.has_effects()
            };
            let Some(value) = self.verbs.bound.get(&slot).filter(is_simple) else {
                return Err(Diagnostic::error(
                    "this is worked out for each row before the results are, so it cannot use one",
                )
                .at(expr.span, "it reads a result, or the current row")
                .help(
                    "do it in two steps: add the result to each row with window or joinOn, and then use that field",
                ));
            };
            expr.rewrite(&mut |part| {
                if matches!(part.op, Op::Local(read, _) if read == slot) {
                    *part = value.clone();
                }
            });
        }
        Ok(expr)
    }

    /// The user's function of one row.
    pub(super) fn of_each_row(&mut self, function: &Function, call: &Call) -> Result<Expr> {
        let row = self.gathering().row.clone();
        let leaves = self.gathering().leaves.len();
        let value = self.lifted_call(function, &[row], call)?;
        let value = self.detached(value)?;
        if self.gathering().leaves.len() > leaves
            || value.ty.contains(&|ty| matches!(ty, Type::Group(..) | Type::Window(..)))
        {
            return call.refuse(format!("the function of {} cannot itself use a group", call.signature.name), &value);
        }
        Ok(value)
    }

    pub(super) fn add_row_step(&mut self, name: &str, value: Expr) -> Expr {
        let mut steps = Vec::new();
        let variable = self.add_named(name, value, &mut steps);
        self.gathering().row_steps.append(&mut steps);
        variable
    }
}
