//! A frame whose states are lists. Its results are stretches of one column of items.

use std::collections::VecDeque;

use crate::data::{Column, Type};

pub struct Listed {
    rows_leave: bool,
    items: Column,
    /// Where the items of each row in the frame start. If no row leaves, only the first is kept.
    starts: VecDeque<u32>,
}

impl Listed {
    pub fn new(state: &Type, rows_leave: bool) -> Listed {
        Listed { rows_leave, items: Column::new(state.element()), starts: VecDeque::new() }
    }

    pub fn bytes(&self) -> usize {
        self.items.bytes() + 4 * self.starts.len()
    }

    pub fn slide(&mut self, lists: &Column, sizes: &[usize]) -> Column {
        let Column::List(extents, _) = lists else { unreachable!("the states are lists") };
        self.drop_old_items();
        let (mut end, mut frames) = (self.items.len() as u32, Vec::with_capacity(sizes.len()));
        self.items.append(&lists.flatten());
        for ([from, until], size) in extents.iter().zip(sizes) {
            while self.starts.len() >= *size {
                self.starts.pop_front();
            }
            if *size == 1 || self.rows_leave {
                self.starts.push_back(end);
            }
            end += until - from;
            frames.push([self.starts[0], end]);
        }
        Column::lists(frames, self.items.clone())
    }

    fn drop_old_items(&mut self) {
        let Some(old) = self.starts.front().copied().filter(|old| 2 * *old as usize > self.items.len()) else { return };
        self.items = self.items.copy_of_range(old as usize..self.items.len());
        self.starts.iter_mut().for_each(|start| *start -= old);
    }
}
