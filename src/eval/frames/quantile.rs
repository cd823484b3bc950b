//! A frame that gives a quantile of its numbers, which it keeps in order.

use std::collections::VecDeque;

use crate::data::Column;
use crate::library::quantiles::{interpolated, orderable};

/// Adding a number moves at most so many others.
const CHUNK: usize = 256;

pub struct Quantile {
    share: f64,
    rows_leave: bool,
    /// The rows that will leave, oldest first.
    recent: VecDeque<Option<f64>>,
    sorted: Sorted,
}

impl Quantile {
    pub fn new(share: f64, rows_leave: bool) -> Quantile {
        let sorted = Sorted { chunks: vec![Vec::new()], len: 0, cursor: 0, before_cursor: 0 };
        Quantile { share, rows_leave, recent: VecDeque::new(), sorted }
    }

    pub fn bytes(&self) -> usize {
        16 * (self.recent.len() + self.sorted.len)
    }

    pub fn slide(&mut self, states: &Column, sizes: &[usize]) -> Column {
        let (present, Column::Double(values)) = states.split_presence() else { unreachable!("the states are Doubles") };
        let (mut found, mut results) = (Vec::with_capacity(sizes.len()), Vec::with_capacity(sizes.len()));
        for (row, size) in sizes.iter().enumerate() {
            if *size == 1 {
                self.recent.clear();
                self.sorted.clear();
            }
            while self.recent.len() >= *size {
                if let Some(Some(oldest)) = self.recent.pop_front() {
                    self.sorted.remove(oldest);
                }
            }
            let value = present.is_none_or(|present| present[row]).then(|| orderable(values[row]));
            if let Some(x) = value {
                self.sorted.insert(x);
            }
            if self.rows_leave {
                self.recent.push_back(value);
            }
            let result = interpolated(self.sorted.len, self.share, |place| self.sorted.pair_at(place));
            found.push(result.is_some());
            results.push(result.unwrap_or(0.0));
        }
        Column::optional(found.into(), Column::doubles(results))
    }
}

/// Numbers in order, in chunks. None of those is empty, unless it is the only one.
struct Sorted {
    chunks: Vec<Vec<f64>>,
    len: usize,
    /// The chunk that was read last, and how many numbers come before it. The next read is close by.
    cursor: usize,
    before_cursor: usize,
}

impl Sorted {
    fn clear(&mut self) {
        self.chunks.truncate(1);
        self.chunks[0].clear();
        (self.len, self.cursor, self.before_cursor) = (0, 0, 0);
    }

    /// The chunk and the place in it of the first number that is not below `x`, or else the end.
    fn find(&self, x: f64) -> (usize, usize) {
        let is_below = |other: &f64| other.total_cmp(&x).is_lt();
        let chunk = self.chunks[..self.chunks.len() - 1].partition_point(|chunk| chunk.last().is_some_and(is_below));
        (chunk, self.chunks[chunk].partition_point(is_below))
    }

    fn insert(&mut self, x: f64) {
        let (chunk, place) = self.find(x);
        self.chunks[chunk].insert(place, x);
        self.len += 1;
        self.before_cursor += usize::from(chunk < self.cursor);
        if self.chunks[chunk].len() > CHUNK {
            let upper = self.chunks[chunk].split_off(CHUNK / 2);
            self.chunks.insert(chunk + 1, upper);
            self.cursor += usize::from(chunk < self.cursor);
        }
    }

    fn remove(&mut self, x: f64) {
        let (chunk, place) = self.find(x);
        self.chunks[chunk].remove(place);
        self.len -= 1;
        self.before_cursor -= usize::from(chunk < self.cursor);
        if self.chunks[chunk].is_empty() && self.len > 0 {
            self.chunks.remove(chunk);
            self.cursor -= usize::from(chunk < self.cursor);
            if self.cursor == self.chunks.len() {
                self.step_back();
            }
        }
    }

    fn step_back(&mut self) {
        self.cursor -= 1;
        self.before_cursor -= self.chunks[self.cursor].len();
    }

    /// The number with this place in the order, and the next.
    fn pair_at(&mut self, place: usize) -> (f64, Option<f64>) {
        while place < self.before_cursor {
            self.step_back();
        }
        while place >= self.before_cursor + self.chunks[self.cursor].len() {
            self.before_cursor += self.chunks[self.cursor].len();
            self.cursor += 1;
        }
        let (chunk, at) = (&self.chunks[self.cursor], place - self.before_cursor);
        (chunk[at], chunk.get(at + 1).or_else(|| self.chunks.get(self.cursor + 1)?.first()).copied())
    }
}
