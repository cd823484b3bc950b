//! The rows that Spark's samplers pick for a seed. Each draws once for a row or for a gap between rows,
//! in order, so the choice does not depend on where batches end.

mod poisson;
mod well;
mod xorshift;

use foldhash::HashMap;

use super::{Generator, RandomBits};
use poisson::Poisson;
use xorshift::XorShift;

/// Up to this fraction, Spark draws the gaps between the rows that it picks.
const MAX_GAP_FRACTION: f64 = 0.4;

/// Keeps the logarithm of a draw finite.
const LEAST_DRAW: f64 = 5e-11;

/// The seed of each partition of a `sample`.
pub fn drawn_seeds(seed: i64) -> impl Iterator<Item = i64> {
    let mut random = Generator::new(seed as u64);
    std::iter::repeat_with(move || random.long())
}

/// The seed of each partition of a `randomSplit` or a `sampleByKey`.
pub fn counted_seeds(seed: i64) -> impl Iterator<Item = i64> {
    (0..).map(move |partition| seed.wrapping_add(partition))
}

/// Scala's `byteswap32`, by which a sort makes seeds of the ids of RDDs.
pub fn scrambled(n: i32) -> i64 {
    const FACTOR: i32 = 0x9e37_75cd_u32 as i32;
    n.wrapping_mul(FACTOR).swap_bytes().wrapping_mul(FACTOR).into()
}

/// Where `repartition` starts dealing out partition `partition` among `n`.
pub fn round_robin_start(partition: usize, n: usize) -> usize {
    XorShift::new(partition as i64).below(n as i32) as usize
}

/// Picks the rows of one partition, whatever they hold.
pub struct Picker {
    method: Method,
    random: XorShift,
}

enum Method {
    /// A row is picked if its draw lies in this range.
    Between(std::ops::Range<f64>),
    Gaps(Gaps),
    Poisson(Poisson),
}

struct Gaps {
    /// The logarithm of the chance that a row is passed over.
    log_of_miss: f64,
    replaces: bool,
    /// How many rows come before the next that is picked.
    ahead: usize,
}

impl Picker {
    /// For `sample`.
    pub fn of_fraction(fraction: f64, replaces: bool, seed: i64) -> Picker {
        let mut random = XorShift::new(seed);
        let method = if fraction > 0.0 && fraction <= MAX_GAP_FRACTION {
            let log_of_miss = if replaces { -fraction } else { (-fraction).ln_1p() };
            Method::Gaps(Gaps { log_of_miss, replaces, ahead: gap(log_of_miss, &mut random) })
        } else if fraction == 0.0 {
            Method::Between(0.0..0.0)
        } else if replaces {
            Method::Poisson(Poisson::new(fraction, seed))
        } else {
            Method::Between(0.0..fraction.next_up())
        };
        Picker { method, random }
    }

    /// For one part of a `randomSplit`.
    pub fn between(low: f64, high: f64, seed: i64) -> Picker {
        Picker { method: Method::Between(low..high), random: XorShift::new(seed) }
    }

    /// How often each of the next `rows` rows is picked.
    pub fn counts(&mut self, rows: usize) -> Vec<usize> {
        let Picker { method, random } = self;
        match method {
            Method::Between(range) => (0..rows).map(|_| usize::from(range.contains(&random.fraction()))).collect(),
            Method::Poisson(poisson) => (0..rows).map(|_| poisson.count()).collect(),
            Method::Gaps(Gaps { log_of_miss, replaces, ahead }) => {
                let mut counts = vec![0; rows];
                while let Some(count) = counts.get_mut(*ahead) {
                    *count = if *replaces { at_least_one(log_of_miss.exp(), random) } else { 1 };
                    *ahead += 1 + gap(*log_of_miss, random);
                }
                *ahead -= rows;
                counts
            }
        }
    }
}

fn gap(log_of_miss: f64, random: &mut XorShift) -> usize {
    (random.fraction().max(LEAST_DRAW).ln() / log_of_miss) as i32 as usize
}

/// A Poisson count, given that it is not 0.
fn at_least_one(chance_of_none: f64, random: &mut XorShift) -> usize {
    let (mut count, mut product) = (1, chance_of_none + (1.0 - chance_of_none) * random.fraction());
    loop {
        product *= random.fraction();
        if product <= chance_of_none {
            return count;
        }
        count += 1;
    }
}

/// Picks the rows of one partition for `sampleByKey`.
pub struct KeyPicker {
    replaces: bool,
    seed: i64,
    random: XorShift,
    /// Keys that have one fraction share a generator. They are found by the fraction's bits.
    poissons: HashMap<u64, Poisson>,
}

impl KeyPicker {
    pub fn new(replaces: bool, seed: i64) -> KeyPicker {
        KeyPicker { replaces, seed, random: XorShift::new(seed), poissons: HashMap::default() }
    }

    /// How often the next row is picked, if its key has this fraction.
    pub fn count(&mut self, fraction: f64) -> usize {
        if self.replaces {
            self.poissons.entry(fraction.to_bits()).or_insert_with(|| Poisson::new(fraction, self.seed)).count()
        } else {
            usize::from(self.random.fraction() < fraction)
        }
    }
}

/// Keeps a fixed number of all the rows that it is shown, each as likely as any other.
pub struct Reservoir<T> {
    pub kept: Vec<T>,
    pub seen: usize,
    size: usize,
    random: XorShift,
}

impl<T> Reservoir<T> {
    pub fn new(size: usize, seed: i64) -> Reservoir<T> {
        Reservoir { kept: Vec::new(), seen: 0, size, random: XorShift::new(seed) }
    }

    /// Shows it `rows` more rows. `read` is asked only for those that it keeps.
    pub fn offer(&mut self, rows: usize, read: impl Fn(usize) -> T) {
        let filling = rows.min(self.size - self.kept.len());
        self.kept.extend((0..filling).map(&read));
        for row in filling..rows {
            let place = self.random.fraction() * (self.seen + row + 1) as i64 as f64;
            if place < self.size as f64 {
                self.kept[place as usize] = read(row);
            }
        }
        self.seen += rows;
    }
}

/// The fraction with which `takeSample` almost surely gets `wanted` of `total` rows, or more.
pub fn fraction_for(wanted: usize, total: usize, replaces: bool) -> f64 {
    let (wanted, total) = (wanted as f64, total as f64);
    if replaces {
        let deviations = match wanted {
            ..6.0 => 12.0,
            ..16.0 => 9.0,
            _ => 6.0,
        };
        return (wanted + deviations * wanted.sqrt()) / total;
    }
    const CHANCE_OF_TOO_FEW: f64 = 1e-4;
    let (fraction, slack) = (wanted / total, -CHANCE_OF_TOO_FEW.ln() / total);
    (fraction + slack + (slack * slack + 2.0 * slack * fraction).sqrt()).clamp(1e-10, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dealing_starts_where_sparks_does() {
        assert_eq!([0, 1, 2, 3].map(|p| round_robin_start(p, 5)), [3, 3, 3, 2]);
        assert_eq!([0, 1, 2, 3].map(|p| round_robin_start(p, 4)), [0, 0, 3, 2]);
    }
}
