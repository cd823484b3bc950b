//! Many Decimals. Nearly all real ones fit 64 bits at one scale, and are then as quick as Ints.

use std::sync::Arc;

use super::Decimal;
use crate::data::Rows;

#[derive(Clone, Debug)]
pub enum Decimals {
    Narrow { unscaled: Arc<Vec<i64>>, scale: u16 },
    Any(Arc<Vec<Decimal>>),
}

impl Decimals {
    pub fn narrow(unscaled: Vec<i64>, scale: u16) -> Decimals {
        Decimals::Narrow { unscaled: Arc::new(unscaled), scale }
    }

    pub fn len(&self) -> usize {
        match self {
            Decimals::Narrow { unscaled, .. } => unscaled.len(),
            Decimals::Any(numbers) => numbers.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Decimal {
        match self {
            Decimals::Narrow { unscaled, scale } => Decimal::small(unscaled[row], *scale),
            Decimals::Any(numbers) => numbers[row],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Decimal> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Both sides' numbers, if they are narrow at one scale and so compare as Ints do.
    pub fn as_comparable<'a>(&'a self, other: &'a Decimals) -> Option<[&'a [i64]; 2]> {
        let Decimals::Narrow { unscaled: ours, scale } = self else { return None };
        let Decimals::Narrow { unscaled: theirs, scale: their_scale } = other else { return None };
        (scale == their_scale).then_some([ours, theirs])
    }

    pub fn emptied(&self) -> Decimals {
        Decimals::narrow(Vec::new(), self.usual_scale())
    }

    fn usual_scale(&self) -> u16 {
        match self {
            Decimals::Narrow { scale, .. } => *scale,
            Decimals::Any(numbers) => numbers.first().map_or(0, |first| first.scale()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.len() * if let Decimals::Narrow { .. } = self { size_of::<i64>() } else { size_of::<Decimal>() }
    }

    pub fn select(&self, rows: &Rows) -> Decimals {
        match self {
            Decimals::Narrow { unscaled, scale } => Decimals::narrow(rows.gather(unscaled), *scale),
            Decimals::Any(numbers) => Decimals::Any(Arc::new(rows.gather(numbers))),
        }
    }

    pub fn repeat(&self, row: usize, times: usize) -> Decimals {
        match self {
            Decimals::Narrow { unscaled, scale } => Decimals::narrow(vec![unscaled[row]; times], *scale),
            Decimals::Any(numbers) => Decimals::Any(Arc::new(vec![numbers[row]; times])),
        }
    }

    pub fn append(&mut self, from: &Decimals, rows: &Rows) {
        if let (Decimals::Narrow { unscaled: to, scale }, Decimals::Narrow { unscaled, scale: theirs }) =
            (&mut *self, from)
            && (scale == theirs || to.is_empty())
        {
            *scale = *theirs;
            return rows.copy(unscaled, Arc::make_mut(to));
        }
        self.extend(from.select(rows).iter().map(Some));
    }

    /// Adds numbers. A missing one becomes a blank.
    pub fn extend(&mut self, numbers: impl Iterator<Item = Option<Decimal>>) {
        let mut numbers = numbers.peekable();
        if let Decimals::Narrow { unscaled, scale } = self {
            let unscaled = Arc::make_mut(unscaled);
            if let Some(Some(first)) = numbers.peek().filter(|_| unscaled.is_empty()) {
                *scale = first.scale();
            }
            let narrowed = |number: &Option<Decimal>| match number {
                Some(number) => i64::try_from(number.unscaled()).ok().filter(|_| number.scale() == *scale),
                None => Some(0),
            };
            while let Some(small) = numbers.peek().and_then(narrowed) {
                unscaled.push(small);
                numbers.next();
            }
            if numbers.peek().is_none() {
                return;
            }
            *self = Decimals::Any(Arc::new(self.iter().collect()));
        }
        let blank = Decimal::small(0, self.usual_scale());
        if let Decimals::Any(held) = self {
            Arc::make_mut(held).extend(numbers.map(|number| number.unwrap_or(blank)));
        }
    }

    /// As [`Decimal::at_scale`].
    pub fn at_scale(&self, scale: u16) -> Decimals {
        self.narrow_at(scale).map_or_else(
            || self.iter().map(|number| number.at_scale(scale)).collect(),
            |unscaled| Decimals::Narrow { unscaled, scale },
        )
    }

    /// Its numbers at a scale no less than their own, if they are narrow there.
    fn narrow_at(&self, wanted: u16) -> Option<Arc<Vec<i64>>> {
        let Decimals::Narrow { unscaled, scale } = self else { return None };
        match 10i64.checked_pow(wanted.checked_sub(*scale)?.into())? {
            1 => Some(unscaled.clone()),
            factor => unless_any_overflows(unscaled.iter().map(|n| n.overflowing_mul(factor))).map(Arc::new),
        }
    }

    pub fn to_doubles(&self) -> Vec<f64> {
        /// Adding a small Int to this Double's bits adds it to its value, which vector instructions can do.
        const SHIFT: f64 = (3u64 << 51) as f64;
        if let Decimals::Narrow { unscaled, scale } = self
            && let Some(power) = super::EXACT_POWERS.get(usize::from(*scale))
            && unscaled.iter().fold(0, |bits, n| bits | (n ^ n >> 63)) < 1 << 49
        {
            let as_double = |n: &i64| f64::from_bits(SHIFT.to_bits().wrapping_add_signed(*n)) - SHIFT;
            return unscaled.iter().map(|n| as_double(n) / power).collect();
        }
        self.iter().map(Decimal::to_double).collect()
    }

    /// Row by row. This and the next two give nothing if a result has too many digits.
    pub fn plus(&self, other: &Decimals) -> Option<Decimals> {
        self.aligned(other, i64::overflowing_add).or_else(|| self.one_by_one(other, Decimal::plus))
    }

    pub fn minus(&self, other: &Decimals) -> Option<Decimals> {
        self.aligned(other, i64::overflowing_sub).or_else(|| self.one_by_one(other, Decimal::minus))
    }

    pub fn times(&self, other: &Decimals) -> Option<Decimals> {
        if let (Decimals::Narrow { unscaled: a, scale: ours }, Decimals::Narrow { unscaled: b, scale: theirs }) =
            (self, other)
            && ours + theirs <= super::MAX_DIGITS
            && let Some(products) = unless_any_overflows(a.iter().zip(b.iter()).map(|(a, b)| a.overflowing_mul(*b)))
        {
            return Some(Decimals::narrow(products, ours + theirs));
        }
        self.one_by_one(other, Decimal::times)
    }

    #[inline(always)]
    fn aligned(&self, other: &Decimals, combine: impl Fn(i64, i64) -> (i64, bool)) -> Option<Decimals> {
        let scale = self.usual_scale().max(other.usual_scale());
        let (a, b) = (self.narrow_at(scale)?, other.narrow_at(scale)?);
        let results = unless_any_overflows(a.iter().zip(b.iter()).map(|(a, b)| combine(*a, *b)))?;
        Some(Decimals::narrow(results, scale))
    }

    fn one_by_one(&self, other: &Decimals, combine: fn(Decimal, Decimal) -> Option<Decimal>) -> Option<Decimals> {
        self.iter().zip(other.iter()).map(|(a, b)| combine(a, b)).collect()
    }

    /// `start` and all of them.
    pub fn added_to(&self, start: Decimal) -> Option<Decimal> {
        match self {
            Decimals::Narrow { unscaled, scale } if !unscaled.is_empty() => {
                start.plus(Decimal::new(unscaled.iter().map(|n| i128::from(*n)).sum(), *scale)?)
            }
            _ => self.iter().try_fold(start, Decimal::plus),
        }
    }
}

/// Looking for an overflow only at the end leaves the loop with no branch.
#[inline(always)]
fn unless_any_overflows(results: impl ExactSizeIterator<Item = (i64, bool)>) -> Option<Vec<i64>> {
    let (mut numbers, mut has_overflowed) = (vec![0; results.len()], false);
    for (number, (n, overflows)) in numbers.iter_mut().zip(results) {
        *number = n;
        has_overflowed |= overflows;
    }
    (!has_overflowed).then_some(numbers)
}

impl FromIterator<Decimal> for Decimals {
    fn from_iter<I: IntoIterator<Item = Decimal>>(numbers: I) -> Decimals {
        let mut all = Decimals::narrow(Vec::new(), 0);
        all.extend(numbers.into_iter().map(Some));
        all
    }
}
