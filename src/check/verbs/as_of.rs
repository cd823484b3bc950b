//! `joinAsOf`: both sides in one sort by key and time, and a pass that hands each right row on to the left rows after it.

use super::gathering::Frame;
use super::join::{Keys, whole_test};
use super::summarize::with_places;
use super::union::widened;
use super::window::written_frame;
use super::{Call, closed, native, slot_of, spliced};
use crate::check::{Checker, required, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::Expr;
use crate::library::Slide;

impl Checker<'_> {
    pub(super) fn join_as_of(&mut self, call: &Call) -> Result<Expr> {
        let (span, mut steps) = (call.span, Vec::new());
        let (left, right) = (required(call.value("self")), required(call.value("other")));
        let is_inner = self.how(call, &["inner", "left"])? == "inner";
        if let Some(side) = [&left, &right].into_iter().find(|side| side.ty.element().fields().is_empty()) {
            return call.refuse("joinAsOf needs two RDDs of records".into(), side);
        }
        let (left, right) = (self.add_named("left", left, &mut steps), self.add_named("right", right, &mut steps));
        let [left_row, right_row] = [&left, &right].map(|side| self.variable("row", side.ty.element(), span));
        let Keys { left_key, right_key, shared } = self.join_keys(&left_row, &right_row, call)?;
        let [left_time, right_time] = self.join_times(&left_row, &right_row, call)?;

        // Both sides become rows of a window. Of those with one time, the right ones come first.
        let place = self.variable("place", &Type::Long, span);
        let last_place = Expr::constant(Value::Int(i64::MAX), Type::Long, span);
        let some = |row: &Expr| row.clone().converted(&row.ty.cell());
        let none = |row: &Expr| Expr::constant(Value::None, row.ty.cell(), span);
        let unit = || tuple(Vec::new(), span);
        let entry = |key: Vec<Expr>, left: Expr, right: Expr| {
            tuple(vec![tuple(key, span), tuple(vec![left, unit(), right, unit()], span)], span)
        };
        let of_left = entry(vec![left_key, left_time, last_place], some(&left_row), none(&right_row));
        let can_match =
            if right_time.ty.is_optional() { "isWhole(key._1) && key._2.isDefined" } else { "isWhole(key._1)" };
        let may_hold_none = right_time.ty.is_optional() || right_key.ty.contains(&Type::is_optional);
        let of_right = entry(vec![right_key, right_time, place.clone()], none(&left_row), some(&right_row));

        let text = format!(
            "{{ {}
              placed{}.union(left.map(ofLeft))
                .`sort in groups`(true).`slide window`(0, 0, List(frame), (a, _) => a, (a, _) => a, all => all, false)
                .filter(slid => slid._1.isDefined{}).map(slid => flat(slid._1, slid._5)) }}",
            with_places(),
            if may_hold_none { format!(".filter((key, _) => {can_match})") } else { String::new() },
            if is_inner { " && slid._5.isDefined" } else { "" },
        );
        let flat = move |checker: &mut Checker, sides: Vec<Expr>| {
            let mut steps = Vec::new();
            let left = checker.add_named("row", required(sides[0].clone()), &mut steps);
            let right = if is_inner { required(sides[1].clone()) } else { sides[1].clone() };
            let right = checker.add_named("latest", right, &mut steps);
            Ok(Expr::block(steps, checker.side_by_side(&left, &right, &shared)?))
        };
        let names = vec![
            spliced("left", left),
            spliced("rows", right),
            spliced("frame", written_frame(Slide::Latest, Frame::SoFar, None, span)),
            closed("ofLeft", vec![slot_of(&left_row)], of_left),
            closed("start", vec![slot_of(&right_row), slot_of(&place)], of_right),
            whole_test("isWhole"),
            native("flat", flat),
        ];
        Ok(Expr::block(steps, self.expand_text(&text, names, span)?))
    }

    /// The times of the two rows, with one type. Beside a timestamp, a date is its midnight.
    fn join_times(&mut self, left_row: &Expr, right_row: &Expr, call: &Call) -> Result<[Expr; 2]> {
        let (left, right) = (self.key("leftTime", left_row, call)?, self.key("rightTime", right_row, call)?);
        let Some(ty) = widened(&left.ty, &right.ty) else {
            return Err(Diagnostic::error(
                "the two times of this joinAsOf have different types, so they do not compare",
            )
            .at(right.span, format!("this is {}", right.ty))
            .at(left.span, format!("this is {}", left.ty))
            .help("convert one, as in _.day.toDate or _.at.toTimestamp"));
        };
        let (left, right) = (self.fitted(left, &ty)?, self.fitted(right, &ty)?);
        Ok([self.without_negative_zero(left)?, self.without_negative_zero(right)?])
    }
}
