//! The functions of a group, each as leaves and an answer from those.

use super::gathering::{Frame, Group, Leaf};
use super::ways::{ADD, EXACT, JOIN, way_to};
use super::{Call, Function, slot_of, spliced};
use crate::check::Checker;
use crate::data::{Type, Value};
use crate::diagnostic::{Result, Span};
use crate::eval::{Expr, Op};
use crate::library::{Aggregate, Slide};

impl Checker<'_> {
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

    /// A variable that holds the function of this `parameter` for each row of the group, and None for the others.
    fn measure(&mut self, id: usize, asked: Aggregate, parameter: &str, call: &Call) -> Result<Expr> {
        let mut value = self.of_each_row(&call.function(parameter), call)?;
        let name = call.signature.name;
        let needs_numbers = matches!(
            asked,
            Aggregate::Sum
                | Aggregate::Mean
                | Aggregate::Stdev
                | Aggregate::Median
                | Aggregate::Quantile
                | Aggregate::Correlation
        );
        if needs_numbers && !value.ty.is_number() {
            return call.refuse(format!("{name} needs numbers, not {}", value.ty), &value);
        }
        if !matches!(asked, Aggregate::List | Aggregate::CountDistinct) && !value.ty.is_ordered() {
            return call.refuse(format!("{name} needs to compare values, and {} does not compare", value.ty), &value);
        }
        if let Aggregate::MinBy | Aggregate::MaxBy = asked {
            value = self.sort_key(value, &Expr::constant((asked == Aggregate::MinBy).into(), Type::Bool, call.span))?;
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
        let slide = if merge == JOIN { Slide::Lists } else { Slide::Merge };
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
            Aggregate::CountDistinct => (Slide::Distinct, "(value, 0)", None),
            Aggregate::Median => (Slide::Quantile, NUMBER, Some(Expr::constant(0.5.into(), Type::Double, span))),
            Aggregate::Quantile => match self.detached(call.value("share")) {
                Ok(share) if !share.has_effects() && !share.ty.is_optional() => (Slide::Quantile, NUMBER, Some(share)),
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
            Aggregate::Correlation => {
                let (x, y) = (self.measure(id, asked, "x", call)?, self.measure(id, asked, "y", call)?);
                let text = "if (x.isDefined && y.isDefined) (x.get.toDouble, y.get.toDouble) else null";
                let both = self.expand_text(text, vec![spliced("x", x), spliced("y", y)], span)?;
                let both = self.add_row_step("both", both);
                self.aggregate(asked, group.frame, &both, call)?
            }
            _ => {
                let value = self.measure(id, asked, "f", call)?;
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
