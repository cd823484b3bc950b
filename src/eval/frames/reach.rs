//! Which rows a frame holds.

use std::collections::VecDeque;

use crate::data::time::MICROS_PER_SECOND;
use crate::data::{Column, Decimal, Rounding, Type, Value};

#[derive(Clone, Copy)]
pub enum Reach {
    SoFar,
    Last(usize),
    /// The rows whose order is at most so far before the row's own, and all its ties.
    Within(Distance),
}

impl Reach {
    pub fn takes_in_ties(&self) -> bool {
        matches!(self, Reach::Within(_))
    }
}

/// In the unit that the orders are held in.
#[derive(Clone, Copy)]
pub enum Distance {
    Whole(u64),
    Exact(Decimal),
    Fraction(f64),
}

impl Distance {
    /// `n` between orders of this type: days for dates, and seconds for times.
    pub fn new(n: f64, order: &Type) -> Distance {
        let unit = if order.present().time_kind().is_some() { MICROS_PER_SECOND } else { 1 };
        let exact = Decimal::of_double(n).and_then(|n| n.times(unit.into()));
        let rough = n * unit as f64;
        match order.required() {
            Type::Float | Type::Double => Distance::Fraction(n),
            Type::Decimal(_) | Type::NanoTimestamp => exact.map_or(Distance::Fraction(rough), Distance::Exact),
            _ => Distance::Whole(exact.and_then(|n| n.to_int(Rounding::Floor)).map_or(rough as u64, |n| n as u64)),
        }
    }

    /// Whether two different orders are this close. A None is close to nothing.
    fn spans(self, earlier: &Value, later: &Value) -> bool {
        match self {
            _ if earlier.is_none() || later.is_none() => false,
            Distance::Whole(n) => earlier.int().abs_diff(later.int()) <= n,
            Distance::Exact(n) => earlier.decimal().minus(later.decimal()).is_some_and(|gap| gap.abs() <= n),
            Distance::Fraction(n) => (later.double() - n..=later.double() + n).contains(&earlier.double()),
        }
    }
}

/// Where some rows stand in their keys.
pub struct Places<'a> {
    pub numbers: &'a [i64],
    pub ranks: &'a [i64],
    /// Units, unless a frame is measured by them.
    pub orders: Column,
}

impl Places<'_> {
    pub(super) fn starts_a_tie(&self, row: usize) -> bool {
        self.numbers[row] == self.ranks[row]
    }

    /// For each row, the last one that ties with it.
    pub(super) fn last_ties(&self) -> Vec<u32> {
        let mut lasts: Vec<u32> = (0..self.numbers.len() as u32).collect();
        for row in (1..lasts.len()).rev().filter(|row| !self.starts_a_tie(*row)) {
            lasts[row - 1] = lasts[row];
        }
        lasts
    }
}

/// Rows with one order, from the one with this number in its key.
struct Tie {
    order: Value,
    first: i64,
}

/// Works out a frame's size at each row, counted up to the row itself.
pub struct Measure {
    pub reach: Reach,
    /// Those within the distance, oldest first.
    ties: VecDeque<Tie>,
}

impl Measure {
    pub fn new(reach: Reach) -> Measure {
        Measure { reach, ties: VecDeque::new() }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Tie>() * self.ties.len()
    }

    pub fn sizes(&mut self, places: &Places) -> Vec<usize> {
        let numbers = places.numbers.iter().map(|number| *number as usize);
        match self.reach {
            Reach::SoFar => numbers.collect(),
            Reach::Last(count) => numbers.map(|number| number.min(count)).collect(),
            Reach::Within(distance) => (0..numbers.len()).map(|row| self.size_within(distance, places, row)).collect(),
        }
    }

    fn size_within(&mut self, distance: Distance, places: &Places, row: usize) -> usize {
        let number = places.numbers[row];
        if number == 1 {
            self.ties.clear();
        }
        if places.starts_a_tie(row) {
            let order = places.orders.value(row);
            while self.ties.front().is_some_and(|oldest| !distance.spans(&oldest.order, &order)) {
                self.ties.pop_front();
            }
            self.ties.push_back(Tie { order, first: number });
        }
        (number + 1 - self.ties[0].first) as usize
    }
}
