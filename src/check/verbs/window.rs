//! `window`: a sort within partitions by key, order and place, and then one pass over each partition.

use super::gathering::{Frame, Gathering, Leaf, Neighbour};
use super::layout::{Layout, merging, packed, reading, unpacked};
use super::summarize::with_places;
use super::{Call, Steps, closed, native, slot_of, spliced};
use crate::check::descending::plain_part;
use crate::check::{Checker, required, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Slot};
use crate::library::{Neighbourhood, Slide};

impl Checker<'_> {
    pub(super) fn of_window(&mut self, asked: Neighbourhood, call: &Call) -> Result<Expr> {
        let (ranks, span) = (self.gathering().ranks.clone().expect("a window has them"), call.span);
        let frame = match asked {
            Neighbourhood::RowNumber => return Ok(ranks.field(0, span)),
            Neighbourhood::Rank => return Ok(ranks.field(1, span)),
            Neighbourhood::DenseRank => return Ok(ranks.field(2, span)),
            Neighbourhood::SoFar => Frame::SoFar,
            Neighbourhood::All => Frame::All,
            Neighbourhood::Last => Frame::Last(slot_of(&self.distance(call, &Type::Int, 1)?)),
            Neighbourhood::Within => Frame::Within(slot_of(&self.distance(call, &Type::Double, 0)?)),
            Neighbourhood::Lag | Neighbourhood::Lead => {
                let (value, distance) =
                    (self.of_each_row(&call.function("f"), call)?, self.distance(call, &Type::Int, 0)?);
                let variable = Expr::local(self.new_slot(), value.ty.clone().optional(), span);
                let neighbour =
                    Neighbour { variable: variable.clone(), value, distance, is_ahead: asked == Neighbourhood::Lead };
                self.gathering().neighbours.push(neighbour);
                return Ok(variable);
            }
        };
        Ok(self.gathering().add_group(frame, span))
    }

    /// The argument `n`, which the driver works out, as it is the same for every row.
    fn distance(&mut self, call: &Call, ty: &Type, least: i64) -> Result<Expr> {
        let (n, mut steps) = (self.detached(call.value("n").converted(ty))?, Vec::new());
        let message = format!("the n of {} must be at least {least}", call.signature.name);
        let known = n.unconverted().as_constant().filter(|n| !n.is_none()).map(Value::double).filter(|n| !n.is_nan());
        if known.is_some_and(|n| n < least as f64) {
            return call.refuse(message, &n);
        }
        let n = self.add_named("reach", n, &mut steps);
        if known.is_none() {
            let check = self.expand_text(
                &format!("assert(n >= {least}, \"{message}\")"),
                vec![spliced("n", n.clone())],
                call.span,
            )?;
            steps.push((self.new_slot(), check));
        }
        self.gathering().driver_steps.append(&mut steps);
        Ok(n)
    }

    pub(super) fn window(&mut self, call: &Call) -> Result<Expr> {
        let (span, mut steps) = (call.span, Vec::new());
        let rows = self.add_named("rows", required(call.value("self")), &mut steps);
        let mut ascending = call.value("ascending").converted(&Type::Bool);
        let row = self.variable("row", rows.ty.element(), span);
        let (key, mut order) = (self.key("key", &row, call)?, self.key("order", &row, call)?);
        // An order that is all one `desc` is its plain value, downwards. `w.within` can measure that.
        if let Some(plain) = plain_part(&order).filter(|_| ascending.as_constant().is_some_and(Value::is_true)) {
            (order, ascending) = (plain, Expr::constant(false.into(), Type::Bool, span));
        }
        let ascending = self.named(ascending, &mut steps);

        self.begin_gathering(&row);
        let current = self.variable("row", &row.ty, span);
        let ranks = self.variable("ranks", &Type::Tuple([Type::Int, Type::Int, Type::Int].into()), span);
        self.gathering().ranks = Some(ranks.clone());
        let window = Expr::constant(Value::Unit, Type::Window(0, row.ty.clone().into()), span);
        let result = self.lifted_call(&call.function("f"), &[current.clone(), window], call);
        let (mut gathering, result) = (self.end_gathering(), result?);
        steps.append(&mut gathering.driver_steps);
        let is_measured = gathering.leaves.iter().any(|leaf| matches!(leaf.frame, Frame::Within(_)));
        let order = if is_measured { self.measured(order)? } else { self.sort_key(order, &ascending)? };
        let row_steps = std::mem::take(&mut gathering.row_steps);

        let (all, framed): (Vec<&Leaf>, Vec<&Leaf>) =
            gathering.leaves.iter().partition(|leaf| leaf.frame == Frame::All);
        let starts = |leaves: &[&Leaf]| leaves.iter().map(|leaf| leaf.start.clone()).collect();
        let for_neighbours = packed(gathering.neighbours.iter().map(|it| it.value.clone()).collect(), span);
        let (for_frames, for_all) = (Layout::Halves.join(starts(&framed), span), packed(starts(&all), span));
        let carried = tuple(vec![row.clone(), for_neighbours, for_frames, for_all], span);
        let types = carried.ty.fields();
        let around = types[1].clone().list();
        let [before, after, frame_states, all_state] =
            [("before", &around), ("after", &around), ("frames", &types[2]), ("all", &types[3])]
                .map(|(name, ty)| self.variable(name, ty, span));
        let mut reads = self.read_neighbours(&gathering, &before, &after, span)?;
        reads.extend(reading(&framed, Layout::Halves, &frame_states));
        let answers = packed(gathering.totals.iter().map(|(_, answer)| answer.clone()).collect(), span);
        let totals = self.variable("totals", &answers.ty, span);
        for (at, (slot, _)) in gathering.totals.iter().enumerate() {
            reads.push((*slot, unpacked(&totals, at, gathering.totals.len())));
        }
        let parameters = [&current, &ranks, &before, &after, &frame_states, &totals].map(slot_of);

        // Rows that tie keep their order, also when the sort goes downwards.
        let names = vec![spliced("ascending", ascending.clone()), spliced("place", gathering.place.clone())];
        let place = self.expand_text("if (ascending) place else -place", names, span)?;
        let start = Expr::block(row_steps, tuple(vec![tuple(vec![key, order, place], span), carried], span));
        let frames = framed.iter().map(|leaf| written_frame(leaf.slide, leaf.frame, leaf.share.clone(), span));
        let mut names = vec![
            spliced("rows", rows),
            spliced("ascending", ascending),
            closed("start", vec![slot_of(&row), slot_of(&gathering.place)], start),
            spliced("frames", self.builtin("List", frames.collect(), span)?),
            merging("merge", &framed, Layout::Halves, span),
            merging("mergeAll", &all, Layout::Packed, span),
            closed(
                "answers",
                vec![slot_of(&all_state)],
                Expr::block(reading(&all, Layout::Packed, &all_state), answers),
            ),
            closed("finish", parameters.into(), Expr::block(reads, result)),
        ];
        for (name, is_ahead) in [("behind", false), ("ahead", true)] {
            names.push(spliced(name, self.reach(&gathering, is_ahead, span)?));
        }
        let text = format!(
            "{{ {}
              placed.`sort in groups`(ascending).`slide window`(behind, ahead, frames, merge, mergeAll, answers, {})
                .map((row, ranks, before, after, states, totals) => finish(row, ranks, before, after, states, totals)) }}",
            with_places(),
            !all.is_empty()
        );
        Ok(Expr::block(steps, self.expand_text(&text, names, span)?))
    }

    /// The order of a window that has a `w.within`.
    fn measured(&mut self, order: Expr) -> Result<Expr> {
        let ty = order.ty.required();
        if !ty.is_number() && *ty != Type::Date && ty.time_kind().is_none() {
            let message = format!("w.within needs an order of numbers, dates or timestamps, not {}", order.ty);
            return Err(Diagnostic::error(message)
                .at(order.span, "this has no distances")
                .help("order by one such field, converted with toDate if it is text; or count rows with w.last(n)"));
        }
        self.without_negative_zero(order)
    }

    /// How many rows behind or ahead of each the function looks.
    fn reach(&mut self, gathering: &Gathering, is_ahead: bool, span: Span) -> Result<Expr> {
        let neighbours = gathering.neighbours.iter().filter(|neighbour| neighbour.is_ahead == is_ahead);
        let mut distances = neighbours.map(|neighbour| neighbour.distance.clone());
        let zero = Expr::constant(Value::Int(0), Type::Int, span);
        distances.try_fold(zero, |most, distance| self.builtin("max", vec![most, distance], span))
    }

    /// The steps that set what the function reads of the rows around. `before` ends with the row itself.
    fn read_neighbours(&mut self, gathering: &Gathering, before: &Expr, after: &Expr, span: Span) -> Result<Steps> {
        let count = gathering.neighbours.len();
        let names = |at: usize, n: Expr| {
            let pick = native("pick", move |_, carried| Ok(unpacked(&carried[0], at, count)));
            vec![spliced("before", before.clone()), spliced("after", after.clone()), spliced("n", n), pick]
        };
        let mut steps = Vec::new();
        for (at, neighbour) in gathering.neighbours.iter().enumerate() {
            let text = if neighbour.is_ahead {
                "if (n == 0) pick(before.last) else if (after.size >= n) pick(after(n - 1)) else None"
            } else {
                "if (before.size > n) pick(before(before.size - 1 - n)) else None"
            };
            steps.push((
                slot_of(&neighbour.variable),
                self.expand_text(text, names(at, neighbour.distance.clone()), span)?.converted(&neighbour.variable.ty),
            ));
        }
        Ok(steps)
    }
}

/// As the driver reads it: how it slides, how many rows or what distance it reaches, and the share of a quantile.
pub fn written_frame(slide: Slide, frame: Frame, share: Option<Expr>, span: Span) -> Expr {
    let cell = |slot: Option<Slot>, ty: Type| match slot {
        Some(slot) => Expr::local(slot, ty.clone(), span).converted(&ty.optional()),
        None => Expr::constant(Value::None, ty.optional(), span),
    };
    let (rows, distance) = match frame {
        Frame::Last(rows) => (Some(rows), None),
        Frame::Within(distance) => (None, Some(distance)),
        Frame::SoFar | Frame::All => (None, None),
    };
    let share = share.unwrap_or(Expr::constant(0.0.into(), Type::Double, span)).converted(&Type::Double);
    let slide = Expr::constant(Value::Int(slide as i64), Type::Int, span);
    tuple(vec![slide, cell(rows, Type::Int), cell(distance, Type::Double), share], span)
}
