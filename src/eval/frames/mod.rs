//! What a window knows of the rows that end at each row: the last so many, those that are close in
//! the order, or all of its key so far.
//!
//! Rows come in order, a batch at a time. A frame is told its size at each: 1 at the start of a key, and
//! never more than one above the size before. No frame's work for a row grows with its reach.

mod distinct;
mod latest;
mod listed;
mod merged;
mod quantile;
mod reach;

use std::sync::Arc;

pub use reach::{Distance, Places, Reach};

use super::fold::parts_of;
use super::{Function, Host};
use crate::data::Column;
use crate::diagnostic::Result;
use crate::library::Slide;
use reach::Measure;

#[derive(Clone, Copy)]
pub struct Frame {
    pub slide: Slide,
    pub reach: Reach,
    /// That of a quantile.
    pub share: f64,
}

/// Frames in progress. A row's states for them are the leaves of a tree of pairs, with half of them on each side.
pub enum Frames {
    None,
    One(Box<Sliding>),
    Both(Box<[Frames; 2]>),
}

pub struct Sliding {
    measure: Measure,
    held: Held,
}

enum Held {
    Merged(merged::Merged),
    Listed(listed::Listed),
    Quantile(quantile::Quantile),
    Distinct(distinct::Distinct),
    Latest(latest::Latest),
}

impl Frames {
    /// `merge` merges two such trees, leaf by leaf.
    pub fn new(frames: &[Frame], merge: &Arc<Function>) -> Frames {
        match frames {
            [] => Frames::None,
            [only] => Frames::One(Sliding::new(only, merge).into()),
            _ => {
                let (left, right) = frames.split_at(frames.len() / 2);
                let merges = parts_of(merge).expect("a window merges each leaf by itself");
                Frames::Both([Frames::new(left, &merges[0]), Frames::new(right, &merges[1])].into())
            }
        }
    }

    /// The results for the next rows, of which there is at least one. If a frame takes in ties, the rows end with a tie.
    pub fn slide(&mut self, states: Column, places: &Places, host: &mut dyn Host) -> Result<Column> {
        Ok(match self {
            Frames::None => states,
            Frames::One(frame) => frame.slide(&states, places, host)?,
            Frames::Both(both) => Column::pair(
                both[0].slide(states.field(0), places, host)?,
                both[1].slide(states.field(1), places, host)?,
            ),
        })
    }

    pub fn bytes(&self) -> usize {
        match self {
            Frames::None => 0,
            Frames::One(frame) => frame.bytes(),
            Frames::Both(both) => both.iter().map(Frames::bytes).sum(),
        }
    }
}

impl Sliding {
    fn new(frame: &Frame, merge: &Arc<Function>) -> Sliding {
        let rows_leave = !matches!(frame.reach, Reach::SoFar);
        let held = match frame.slide {
            Slide::Merge => Held::Merged(merged::Merged::new(merge.clone(), rows_leave)),
            Slide::Lists => Held::Listed(listed::Listed::new(merge.result(), rows_leave)),
            Slide::Quantile => Held::Quantile(quantile::Quantile::new(frame.share, rows_leave)),
            Slide::Distinct => Held::Distinct(distinct::Distinct::new(rows_leave)),
            Slide::Latest => Held::Latest(latest::Latest::default()),
        };
        Sliding { measure: Measure::new(frame.reach), held }
    }

    fn slide(&mut self, states: &Column, places: &Places, host: &mut dyn Host) -> Result<Column> {
        let sizes = self.measure.sizes(places);
        let results = match &mut self.held {
            Held::Merged(frame) => frame.slide(states, &sizes, host)?,
            Held::Listed(frame) => frame.slide(states, &sizes),
            Held::Quantile(frame) => frame.slide(states, &sizes),
            Held::Distinct(frame) => Column::pair(states.field(0), frame.slide(&states.field(0), &sizes)),
            Held::Latest(frame) => frame.slide(states, places),
        };
        Ok(if self.measure.reach.takes_in_ties() { results.take(&places.last_ties()) } else { results })
    }

    fn bytes(&self) -> usize {
        let held = match &self.held {
            Held::Merged(frame) => frame.bytes(),
            Held::Listed(frame) => frame.bytes(),
            Held::Quantile(frame) => frame.bytes(),
            Held::Distinct(frame) => frame.bytes(),
            Held::Latest(_) => 0,
        };
        held + self.measure.bytes()
    }
}
