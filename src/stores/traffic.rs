//! How much was fetched.

use std::iter::Sum;
use std::ops::Add;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Traffic {
    pub bytes: u64,
    pub requests: u64,
}

impl Add for Traffic {
    type Output = Traffic;

    fn add(self, other: Traffic) -> Traffic {
        Traffic { bytes: self.bytes + other.bytes, requests: self.requests + other.requests }
    }
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Traffic>>(parts: I) -> Traffic {
        parts.fold(Traffic::default(), Traffic::add)
    }
}
