//! A frame whose states are lists. Its results are stretches of one column of items.

use std::collections::VecDeque;

use super::ALL_SO_FAR;
use crate::data::{Column, Rows, Type};

pub struct Listed {
    reach: u64,
    items: Column,
    /// Where the items of each row in the frame start. If no row leaves, only the first is kept.
    starts: VecDeque<u32>,
}

impl Listed {
    pub fn new(state: &Type, reach: u64) -> Listed {
        Listed { reach, items: Column::new(state.element()), starts: VecDeque::new() }
    }

    pub fn bytes(&self) -> usize {
        self.items.bytes() + 4 * self.starts.len()
    }

    pub fn slide(&mut self, lists: &Column, numbers: &[i64]) -> Column {
        let Column::List(extents, _) = lists else { unreachable!("the states are lists") };
        self.drop_old_items();
        let (mut end, mut frames) = (self.items.len() as u32, Vec::with_capacity(numbers.len()));
        self.items.append(&lists.flatten());
        for ([from, until], number) in extents.iter().zip(numbers) {
            if *number == 1 {
                self.starts.clear();
            } else if *number as u64 > self.reach {
                self.starts.pop_front();
            }
            if *number == 1 || self.reach != ALL_SO_FAR {
                self.starts.push_back(end);
            }
            end += until - from;
            frames.push([self.starts[0], end]);
        }
        Column::lists(frames, self.items.clone())
    }

    fn drop_old_items(&mut self) {
        let Some(old) = self.starts.front().copied().filter(|old| 2 * *old as usize > self.items.len()) else { return };
        let mut kept = self.items.emptied();
        kept.append_rows(&self.items, &Rows::Range(old as usize..self.items.len()));
        self.items = kept;
        self.starts.iter_mut().for_each(|start| *start -= old);
    }
}
