//! States that are lists, which a step joins: the items stay in one column until they are asked for.

use std::ops::Range;

use crate::data::{BATCH_ROWS, Column, Extent, counting_sort, distinct_items, lay_out};

/// Repeats are dropped each time that the items have grown so many times as many.
const GROWTH: usize = 4;
const LEAST_TO_THIN: usize = 64 * BATCH_ROWS;

pub struct Gathered {
    items: Column,
    /// The items are in runs of one key each: its id, and where the run ends.
    owners: Vec<u32>,
    ends: Vec<u32>,
    keys: usize,
    /// If repeats mean nothing: how many items there were when they were last dropped.
    thinned: Option<usize>,
    /// Once states are taken: where each key's runs start among the runs in order of key, and those.
    by_key: Option<(Vec<u32>, Vec<u32>)>,
}

impl Gathered {
    /// `lists` is a column of the states' lists, with no rows.
    pub fn new(lists: &Column, drops_repeats: bool) -> Gathered {
        let (items, thinned) = (lists.flatten(), drops_repeats.then_some(0));
        Gathered { items, owners: Vec::new(), ends: Vec::new(), keys: 0, thinned, by_key: None }
    }

    pub fn len(&self) -> usize {
        self.keys
    }

    pub fn bytes(&self) -> usize {
        self.items.bytes() + 12 * self.owners.len() + 4 * self.keys
    }

    /// Adds each state to that of its id. So many of the ids are `new`.
    pub fn add(&mut self, ids: &[u32], new: usize, states: &Column) {
        let lists = if self.thinned.is_some() { states.field(0) } else { states.clone() };
        (self.keys, self.by_key) = (self.keys + new, None);
        if 4 * self.keys <= ids.len() {
            // With few keys, sorting a batch makes long runs.
            let (_, order) = counting_sort(ids, self.keys);
            self.append(order.iter().map(|row| ids[*row as usize]), &lists.take(&order));
        } else {
            self.append(ids.iter().copied(), &lists);
        }
        if self.thinned.is_some_and(|known| self.items.len() > GROWTH * known + LEAST_TO_THIN + self.keys) {
            let once = distinct_items(&self.lists(0..self.keys));
            (self.items, self.by_key) = (self.items.emptied(), None);
            self.owners.clear();
            self.ends.clear();
            self.append(0..self.keys as u32, &once);
            self.thinned = Some(self.items.len());
        }
    }

    fn append(&mut self, ids: impl Iterator<Item = u32>, lists: &Column) {
        let Column::List(extents, _) = lists else { unreachable!("the states are lists") };
        let mut end = self.items.len();
        for (id, [from, until]) in ids.zip(extents.iter()).filter(|(_, [from, until])| from < until) {
            end += (until - from) as usize;
            if self.owners.last() == Some(&id) {
                self.ends.pop();
            } else {
                self.owners.push(id);
            }
            self.ends.push(u32::try_from(end).expect("a task holds fewer than 2^32 list items"));
        }
        self.items.append(&lists.flatten());
    }

    fn lists(&mut self, ids: Range<usize>) -> Column {
        let (starts, runs) = self.by_key.get_or_insert_with(|| counting_sort(&self.owners, self.keys));
        let runs_of = |ids: Range<usize>| {
            let extent = |run: &u32| -> Extent {
                [run.checked_sub(1).map_or(0, |before| self.ends[before as usize]), self.ends[*run as usize]]
            };
            runs[starts[ids.start] as usize..starts[ids.end] as usize].iter().map(extent)
        };
        let mut extents = Vec::new();
        let length = |id: usize| runs_of(id..id + 1).map(|[start, end]| (end - start) as usize).sum();
        lay_out(&mut extents, 0, ids.clone().map(length));
        if self.keys == 1 {
            return Column::lists(extents, self.items.clone());
        }
        let picked = Column::lists(runs_of(ids).collect(), self.items.clone());
        let mut copy = picked.emptied();
        copy.append(&picked);
        Column::lists(extents, copy.flatten())
    }

    pub fn states(&mut self, ids: Range<usize>) -> Column {
        let lists = self.lists(ids);
        if self.thinned.is_none() {
            return lists;
        }
        let once = distinct_items(&lists);
        let Column::List(extents, _) = &once else { unreachable!("the states are lists") };
        let counts = Column::ints(extents.iter().map(|[start, end]| i64::from(end - start)));
        Column::pair(once, counts)
    }
}
