//! What a verb's function asks of its groups.
//!
//! Each answer comes from a few *leaves*: values that every row starts, and that merge two at a time.
//! The function reads a leaf as a variable, which the recipe sets once it has merged them.

use super::ways::{ADD, EXACT, JOIN, way_to};
use super::{Binding, Call, Function, Steps, native, slot_of, spliced};
use crate::check::{Checker, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::need;
use crate::eval::{Expr, Op, Slot};
use crate::library::Aggregate;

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
    groups: Vec<Group>,
    pub leaves: Vec<Leaf>,
    /// The fields that have been read already, by group and path.
    fields: Vec<((usize, Vec<usize>), Expr)>,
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
}

#[derive(Clone)]
struct Group {
    frame: Frame,
    /// Whether a row is in it, unless all are.
    passes: Option<Expr>,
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
    /// In a frame of a window: the kind of `eval::Slide` that gives its result, and a quantile's share.
    pub slide: &'static str,
    pub share: Option<Expr>,
    /// The value's slot and the text of the start, which tell whether two leaves are the same.
    origin: (Slot, String),
}

impl Gathering {
    pub fn add_group(&mut self, frame: Frame, span: Span) -> Expr {
        self.add(Group { frame, passes: None }, span)
    }

    fn add(&mut self, group: Group, span: Span) -> Expr {
        self.groups.push(group);
        Expr::constant(Value::Unit, Type::Group(self.groups.len() - 1, self.row.ty.clone().into()), span)
    }

    pub fn leaves_of(&self, frame: Frame) -> Vec<&Leaf> {
        self.leaves.iter().filter(|leaf| leaf.frame == frame).collect()
    }
}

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

    fn add_row_step(&mut self, name: &str, value: Expr) -> Expr {
        let mut steps = Vec::new();
        let variable = self.add_named(name, value, &mut steps);
        self.gathering().row_steps.append(&mut steps);
        variable
    }

    /// The group of the rows of `group` that pass a test.
    fn filtered(&mut self, group: &Group, test: &Function, call: &Call) -> Result<Group> {
        let test = self.of_each_row(test, call)?;
        if !test.ty.fits(&Type::Bool) {
            return call.refuse(format!("the function given to {} must give Boolean", call.signature.name), &test);
        }
        let mut test = self.known_to_be(test, true)?;
        if let Some(earlier) = group.passes.clone() {
            test = self.expand_text(
                "earlier && test",
                vec![spliced("earlier", earlier), spliced("test", test)],
                call.span,
            )?;
        }
        Ok(Group { frame: group.frame, passes: Some(self.add_row_step("passes", test)) })
    }

    /// A variable that holds `f` of each row of the group, and None for the others.
    fn measure(&mut self, id: usize, asked: Aggregate, call: &Call) -> Result<Expr> {
        let value = self.of_each_row(&call.function("f"), call)?;
        let name = call.signature.name;
        let needs_numbers = matches!(
            asked,
            Aggregate::Sum | Aggregate::Mean | Aggregate::Stdev | Aggregate::Median | Aggregate::Quantile
        );
        if needs_numbers && !value.ty.is_number() {
            return call.refuse(format!("{name} needs numbers, not {}", value.ty), &value);
        }
        if !matches!(asked, Aggregate::List | Aggregate::CountDistinct) && !value.ty.is_ordered() {
            return call.refuse(format!("{name} needs to compare values, and {} does not compare", value.ty), &value);
        }
        let gathering = self.gathering();
        let field = value.path_from(slot_of(&gathering.row)).map(|path| (id, path));
        if let Some((_, known)) = gathering.fields.iter().find(|(known, _)| Some(known) == field.as_ref()) {
            return Ok(known.clone());
        }
        let ty = value.ty.cell();
        let mut value = value.converted(&ty);
        if let Some(passes) = gathering.groups[id].passes.clone() {
            value = Expr::new(
                Op::If,
                vec![passes, value, Expr::constant(Value::None, ty.clone(), call.span)],
                ty,
                call.span,
            );
        }
        let variable = self.add_row_step("value", value);
        self.gathering().fields.extend(field.map(|field| (field, variable.clone())));
        Ok(variable)
    }

    /// The variable of a leaf. It starts as `start` for a row that has a `value`, and else as `zero`.
    fn leaf(
        &mut self,
        frame: Frame,
        value: &Expr,
        [start, zero]: [&str; 2],
        merge: &'static str,
        span: Span,
    ) -> Result<Expr> {
        let text = match value.ty {
            Type::Bool => format!("if (value) {start} else {zero}"),
            _ if start == EXACT => start.into(),
            _ if start == "value.get" && zero != "None" => format!("value.getOrElse({zero})"),
            _ => format!("if (value.isDefined) {start} else {zero}"),
        };
        let origin = (value.place().map_or(usize::MAX, |place| place.0), format!("{text} {merge}"));
        let gathering = self.gathering();
        if let Some(same) = gathering.leaves.iter().find(|leaf| leaf.frame == frame && leaf.origin == origin) {
            return Ok(same.variable.clone());
        }
        gathering.uses_place |= start.contains("place");
        let (row, place) = (gathering.row.clone(), gathering.place.clone());
        let names = vec![spliced("value", value.clone()), spliced("row", row), spliced("place", place)];
        let start = self.expand_text(if value.as_constant().is_some() { start } else { &text }, names, span)?;
        let zero = self.expand_text(zero, Vec::new(), span)?.converted(&start.ty);
        let variable = Expr::local(self.new_slot(), start.ty.clone(), span);
        let slide = if merge == JOIN { "lists" } else { "merge" };
        let leaf = Leaf { frame, variable: variable.clone(), start, zero, merge, slide, share: None, origin };
        self.gathering().leaves.push(leaf);
        Ok(variable)
    }

    /// A quantile or a distinct count that a window's frame keeps up as it slides, if this is one.
    fn kept_up(&mut self, asked: Aggregate, frame: Frame, value: &Expr, call: &Call) -> Result<Option<Expr>> {
        const NUMBER: &str = "if (value.isDefined) value.get.toDouble else None";
        let span = call.span;
        let (slide, start, share) = match asked {
            _ if frame == Frame::All => return Ok(None),
            Aggregate::CountDistinct => ("distinct", "(value, 0)", None),
            Aggregate::Median => ("quantile", NUMBER, Some(Expr::constant(0.5.into(), Type::Double, span))),
            Aggregate::Quantile => match self.detached(call.value("share")) {
                Ok(share) if !share.has_effects() && !share.ty.is_optional() => ("quantile", NUMBER, Some(share)),
                // The share may differ from row to row.
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let start = self.expand_text(start, vec![spliced("value", value.clone())], span)?;
        let variable = Expr::local(self.new_slot(), start.ty.clone(), span);
        let answer = if share.is_some() { variable.clone() } else { variable.clone().field(1, span) };
        let (zero, origin) = (start.clone(), Default::default());
        self.gathering().leaves.push(Leaf { frame, variable, start, zero, merge: "a", slide, share, origin });
        Ok(Some(answer))
    }

    fn count(&mut self, group: &Group, span: Span) -> Result<Expr> {
        let passes = group.passes.clone().unwrap_or(Expr::constant(true.into(), Type::Bool, span));
        self.leaf(group.frame, &passes, ["1", "0"], ADD, span)
    }

    pub(super) fn of_group(&mut self, id: usize, asked: Aggregate, call: &Call) -> Result<Expr> {
        let (mut group, span) = (self.gathering().groups[id].clone(), call.span);
        if let Some(test) = call.optional_function("test") {
            group = self.filtered(&group, &test, call)?;
        }
        let answer = match asked {
            Aggregate::Filter => return Ok(self.gathering().add(group, span)),
            Aggregate::Count => self.count(&group, span)?,
            _ => {
                let value = self.measure(id, asked, call)?;
                self.aggregate(asked, group.frame, &value, call)?
            }
        };
        if !self.is_total_of_window(group.frame) {
            return Ok(answer);
        }
        let variable = Expr::local(self.new_slot(), answer.ty.clone(), span);
        self.gathering().totals.push((slot_of(&variable), answer));
        Ok(variable)
    }

    fn is_total_of_window(&mut self, frame: Frame) -> bool {
        frame == Frame::All && self.gathering().ranks.is_some()
    }

    fn aggregate(&mut self, asked: Aggregate, frame: Frame, value: &Expr, call: &Call) -> Result<Expr> {
        if let Some(answer) = self.kept_up(asked, frame, value, call)? {
            return Ok(answer);
        }
        let (span, way) = (call.span, way_to(asked, value.ty.required(), self.gathering().ranks.is_some()));
        let mut names = vec![spliced("leaf", self.leaf(frame, value, way.start, way.merge, span)?)];
        if way.answer.contains("count") {
            names.push(spliced("count", self.leaf(frame, value, ["1", "0"], ADD, span)?));
        }
        if way.answer.contains("numbers") {
            let start = ["(if (value.get.isNaN) 1 else 2)", "0"];
            names.push(spliced("numbers", self.leaf(frame, value, start, "a.max(b)", span)?));
        }
        if asked == Aggregate::Quantile {
            let share = call.value("share");
            names.push(spliced("share", if self.is_total_of_window(frame) { self.detached(share)? } else { share }));
        }
        let answer = self.expand_text(way.answer, names, span)?;
        // The least value is one of the values, whatever type stood for none.
        Ok(if matches!(asked, Aggregate::Min | Aggregate::Max) { answer.converted(&value.ty) } else { answer })
    }
}
