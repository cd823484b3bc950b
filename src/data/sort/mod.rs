//! Sorting rows by keys of any type.
//!
//! Plain 64-bit numbers sort fastest, so each row's number shares one with as many bits of its key
//! as fit. Rows that still tie are sorted again by the next bits.

mod digits;

use std::ops::Range;

use super::{Column, compare};
use digits::{Digit, leaves};

/// If no more than one row in so many ties with another, comparing those is less work than another pass.
const FEW_TIES: usize = 16;

/// The rows in order of `keys`. Equal keys keep their order, also when descending.
pub fn sort_order(keys: &Column, ascending: bool) -> Vec<u32> {
    if keys.len() < 2 {
        return (0..keys.len() as u32).collect();
    }
    let mut parts = Vec::new();
    leaves(keys, None, &mut parts);
    parts.pop_if(|last| last.is_in_order(ascending));
    let mut sorter = Sorter::new(keys.len());
    let mut is_exact = true;
    for (at, leaf) in parts.iter().enumerate() {
        // Text takes long to encode, and what comes before it may be enough.
        if leaf.is_text() {
            sorter.sort(true);
        }
        if sorter.tied <= keys.len() / FEW_TIES {
            is_exact = false;
            break;
        }
        let digit = leaf.digit(at + 1 == parts.len(), ascending);
        if !sorter.add(&digit) || !digit.is_exact {
            is_exact = false;
            break;
        }
    }
    sorter.sort(!is_exact);
    let mut order: Vec<u32> = sorter.entries.iter().map(|entry| (entry & sorter.row_mask()) as u32).collect();
    for ties in sorter.ties.iter().filter(|_| !is_exact) {
        order[ties.start as usize..ties.end as usize].sort_by(|i, j| {
            let ordering = compare(keys, *i as usize, keys, *j as usize);
            if ascending { ordering } else { ordering.reverse() }
        });
    }
    order
}

/// Where each bucket's rows start, and the rows in order of bucket. A bucket's rows keep their order.
pub fn counting_sort(buckets: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 2];
    buckets.iter().for_each(|bucket| starts[*bucket as usize + 2] += 1);
    (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut rows = vec![0; buckets.len()];
    for (row, bucket) in buckets.iter().enumerate() {
        let next = &mut starts[*bucket as usize + 1];
        rows[*next as usize] = row as u32;
        *next += 1;
    }
    starts.pop();
    (starts, rows)
}

struct Sorter {
    /// Each has a row's number in its low bits.
    entries: Vec<u64>,
    row_bits: u32,
    /// The bits from this one up hold key that has not been sorted by yet.
    filled_from: u32,
    /// The stretches of entries whose keys have been equal so far, and how many rows those have.
    ties: Vec<Range<u32>>,
    tied: usize,
}

impl Sorter {
    fn new(len: usize) -> Sorter {
        let (entries, ties) = ((0..len as u64).collect(), std::iter::once(0..len as u32).collect());
        Sorter { entries, row_bits: usize::BITS - len.leading_zeros(), filled_from: u64::BITS, ties, tied: len }
    }

    fn row_mask(&self) -> u64 {
        (1 << self.row_bits) - 1
    }

    /// Says whether it took all the digit's bits. It stops if few rows tie any more.
    fn add(&mut self, digit: &Digit) -> bool {
        let (mut left, rows) = (digit.bits, self.row_mask());
        while left > 0 {
            if self.filled_from == self.row_bits {
                self.sort(true);
                if self.tied <= self.entries.len() / FEW_TIES {
                    return false;
                }
            }
            let taken = left.min(self.filled_from - self.row_bits);
            left -= taken;
            self.filled_from -= taken;
            let (mask, place) = ((1 << taken) - 1, self.filled_from);
            for ties in &self.ties {
                for entry in &mut self.entries[ties.start as usize..ties.end as usize] {
                    *entry |= (digit.get((*entry & rows) as usize) >> left & mask) << place;
                }
            }
        }
        true
    }

    /// Sorts by the bits that have been added. If `more_may_follow`, it finds the ties and makes room.
    fn sort(&mut self, more_may_follow: bool) {
        if std::mem::replace(&mut self.filled_from, u64::BITS) == u64::BITS {
            return;
        }
        let (rows, row_bits) = (self.row_mask(), self.row_bits);
        self.tied = 0;
        for ties in std::mem::take(&mut self.ties) {
            let entries = &mut self.entries[ties.start as usize..ties.end as usize];
            entries.sort_unstable();
            if !more_may_follow {
                continue;
            }
            let mut start = ties.start;
            for same in entries.chunk_by_mut(|a, b| a >> row_bits == b >> row_bits) {
                let end = start + same.len() as u32;
                if same.len() > 1 {
                    same.iter_mut().for_each(|entry| *entry &= rows);
                    self.ties.push(start..end);
                    self.tied += same.len();
                }
                start = end;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use crate::data::{Column, Decimal, Digits, Type, Value, changes, sort_order};

    fn any_type(random: &mut Rng) -> Type {
        match random.usize(..10) {
            0..3 => Type::Tuple((0..random.usize(2..4)).map(|_| Type::Int).chain([any_type(random)]).rev().collect()),
            3 => any_type(random).option(),
            4 => Type::pair(Type::Str, any_type(random)),
            5 => Type::pair(Type::Double.optional(), any_type(random).list()),
            6 => Type::pair(Type::Bool, Type::Decimal(Digits::UNKNOWN)),
            7 => Type::Double,
            _ => Type::Str,
        }
    }

    fn any_value(ty: &Type, variety: i64, random: &mut Rng) -> Value {
        let n = random.i64(..).rem_euclid(variety) - 1;
        match ty {
            Type::Int => n.wrapping_mul([1, i64::MAX / 3][random.usize(..2)]).into(),
            Type::Double => [n as f64 / 3.0, -0.0, f64::NAN, 1.0 + n as f64 * 1e-15][random.usize(..4)].into(),
            Type::Decimal(_) => Decimal::small(n, random.u16(..(variety as u16).min(3))).into(),
            Type::Bool => (n > 0).into(),
            Type::Str => {
                format!("{}{n}{}", "long start ".repeat(random.usize(..2)), "\0".repeat(random.usize(..2))).into()
            }
            Type::List(item) => Value::list((0..random.usize(..3)).map(|_| any_value(item, variety, random))),
            Type::Tuple(fields) => Value::tuple(fields.iter().map(|ty| any_value(ty, variety, random))),
            _ if random.usize(..4) == 0 => Value::None,
            option => any_value(option.element(), variety, random).into_some(),
        }
    }

    #[test]
    fn rows_come_in_the_order_of_their_values() {
        let mut random = Rng::with_seed(1);
        for round in 0..600 {
            let (ty, variety) = (any_type(&mut random), [1, 3, 40, 10_000][round % 4]);
            let values: Vec<Value> = (0..random.usize(..300)).map(|_| any_value(&ty, variety, &mut random)).collect();
            let (keys, ascending) = (Column::from_values(&ty, &values), random.bool());
            let mut expected: Vec<u32> = (0..values.len() as u32).collect();
            expected.sort_by(|i, j| {
                let ordering = values[*i as usize].cmp(&values[*j as usize]);
                if ascending { ordering } else { ordering.reverse() }
            });
            assert_eq!(sort_order(&keys, ascending), expected, "{ty}");
            let places = Column::ints((0..values.len() as i64).map(|row| if ascending { row } else { -row }));
            assert_eq!(sort_order(&Column::pair(keys.clone(), places), ascending), expected, "{ty}");
            let value = |at: usize| &values[expected[at] as usize];
            let differs: Vec<bool> =
                (0..values.len()).map(|at| at == 0 || value(at - 1).cmp(value(at)).is_ne()).collect();
            assert_eq!(changes(&keys.take(&expected)), differs, "{ty}");
        }
    }
}
