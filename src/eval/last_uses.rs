//! Finds the last read of each variable. A fold that appends to its state is linear only because
//! that read moves the state instead of sharing it.

use std::collections::BTreeSet;

use super::need;
use super::tree::{Expr, Op, Slot, Use};
use crate::data::Need;

/// A variable, and the fields that lead into it.
type Place = (Slot, Vec<usize>);

/// The places that are read later.
#[derive(Default)]
struct Live {
    places: BTreeSet<Place>,
    /// In the order in which they were added, so that one side of an `if` can take its own back.
    added: Vec<Place>,
}

impl Live {
    fn overlaps(&self, place @ (slot, path): &Place) -> bool {
        let has_inner =
            self.places.range(place..).next().is_some_and(|next| next.0 == *slot && next.1.starts_with(path));
        has_inner || (0..path.len()).any(|len| self.places.contains(&(*slot, path[..len].to_vec())))
    }

    fn add(&mut self, place: Place) {
        if self.places.insert(place.clone()) {
            self.added.push(place);
        }
    }

    /// Takes back all but the first so many places.
    fn take_back(&mut self, kept: usize) -> Vec<Place> {
        let taken = self.added.split_off(kept);
        for place in &taken {
            self.places.remove(place);
        }
        taken
    }
}

pub fn mark_last_uses(expr: &mut Expr) {
    mark(expr, &mut Live::default(), &|_| true);
}

/// Walks against the order of evaluation.
fn mark(expr: &mut Expr, live: &mut Live, movable: &dyn Fn(Slot) -> bool) {
    if let Some(place) = expr.place() {
        let how = if live.overlaps(&place) || !movable(place.0) { Use::Copy } else { Use::Last };
        live.add(place);
        return expr.rewrite(&mut |part| {
            if let Op::Local(_, used) = &mut part.op {
                *used = how;
            }
        });
    }
    match (&expr.op, &mut expr.args[..]) {
        (Op::If, [condition, then, otherwise]) => {
            let before = live.added.len();
            mark(otherwise, live, movable);
            let of_otherwise = live.take_back(before);
            mark(then, live, movable);
            of_otherwise.into_iter().for_each(|place| live.add(place));
            mark(condition, live, movable);
        }
        // A lambda may run many times, so only what it binds itself can be moved.
        (Op::Lambda(parameters), [body]) => {
            let outer = need::of_slots(body, &Need::All);
            mark(body, live, &|slot| parameters.contains(&slot) || !outer.contains_key(&slot));
        }
        (_, args) => args.iter_mut().rev().for_each(|arg| mark(arg, live, movable)),
    }
}
