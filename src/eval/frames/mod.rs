//! What a window knows of the rows that end at each row: the last so many, or all of its key so far.
//!
//! Rows come in order, a batch at a time, and each has its number in its key, from 1. No frame's
//! work for a row grows with its reach.

mod distinct;
mod listed;
mod merged;
mod quantile;

use std::sync::Arc;

use super::fold::parts_of;
use super::{Function, Host};
use crate::data::Column;
use crate::diagnostic::Result;

/// The reach of a frame that no row ever leaves.
const ALL_SO_FAR: u64 = i64::MAX as u64;

#[derive(Clone, Copy)]
pub struct Frame {
    pub slide: Slide,
    /// How many rows it holds at most.
    pub reach: u64,
}

/// What a frame makes of its rows' states. The result is of the same type as they are.
#[derive(Clone, Copy)]
pub enum Slide {
    Merge,
    /// The states are lists, which are joined.
    Lists,
    /// The states are Doubles or None. With the share.
    Quantile(f64),
    /// The states are pairs of a value or None, and a count, which becomes that of the distinct values.
    Distinct,
}

/// Frames in progress. A row's states for them are the leaves of a tree of pairs, with half of them on each side.
pub enum Frames {
    None,
    Merged(merged::Merged),
    Listed(listed::Listed),
    Quantile(quantile::Quantile),
    Distinct(Box<distinct::Distinct>),
    Both(Box<[Frames; 2]>),
}

impl Frames {
    /// `merge` merges two such trees, leaf by leaf.
    pub fn new(frames: &[Frame], merge: &Arc<Function>) -> Frames {
        match *frames {
            [] => Frames::None,
            [Frame { slide, reach }] => match slide {
                Slide::Merge => Frames::Merged(merged::Merged::new(merge.clone(), reach)),
                Slide::Lists => Frames::Listed(listed::Listed::new(merge.result(), reach)),
                Slide::Quantile(share) => Frames::Quantile(quantile::Quantile::new(share, reach)),
                Slide::Distinct => Frames::Distinct(distinct::Distinct::new(reach).into()),
            },
            _ => {
                let (left, right) = frames.split_at(frames.len() / 2);
                let merges = parts_of(merge).expect("a window merges each leaf by itself");
                Frames::Both([Frames::new(left, &merges[0]), Frames::new(right, &merges[1])].into())
            }
        }
    }

    /// The results for the next rows, of which there is at least one.
    pub fn slide(&mut self, states: Column, numbers: &[i64], host: &mut dyn Host) -> Result<Column> {
        Ok(match self {
            Frames::None => states,
            Frames::Merged(frame) => frame.slide(&states, numbers, host)?,
            Frames::Listed(frame) => frame.slide(&states, numbers),
            Frames::Quantile(frame) => frame.slide(&states, numbers),
            Frames::Distinct(frame) => Column::pair(states.field(0), frame.slide(&states.field(0), numbers)),
            Frames::Both(both) => Column::pair(
                both[0].slide(states.field(0), numbers, host)?,
                both[1].slide(states.field(1), numbers, host)?,
            ),
        })
    }

    pub fn bytes(&self) -> usize {
        match self {
            Frames::None => 0,
            Frames::Merged(frame) => frame.bytes(),
            Frames::Listed(frame) => frame.bytes(),
            Frames::Quantile(frame) => frame.bytes(),
            Frames::Distinct(frame) => frame.bytes(),
            Frames::Both(both) => both.iter().map(Frames::bytes).sum(),
        }
    }
}
