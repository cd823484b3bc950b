//! Which partition a key belongs in.

use std::fmt;
use std::sync::Arc;

use super::OwnPartitioner;
use crate::data::{Column, Type, Value, compare, sort_prefixes};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Host, Pure};
use crate::jvm::hash;
use crate::library::Placer;

#[derive(PartialEq)]
pub enum Partitioner {
    Hash(usize),
    /// A key equal to a bound goes below it.
    Range {
        bounds: Vec<Value>,
        key: Type,
        ascending: bool,
    },
    /// For `subtract` and `window`, whose keys are tuples: places each by its first field.
    ByKeyOf(Arc<Partitioner>),
    Own(OwnPartitioner),
    /// One that Spark has told of. Only Spark can place keys with it.
    Reported {
        class: String,
        text: String,
        partitions: usize,
    },
}

impl Partitioner {
    pub fn partitions(&self) -> usize {
        match self {
            Partitioner::Hash(partitions) | Partitioner::Reported { partitions, .. } => *partitions,
            Partitioner::Range { bounds, .. } => bounds.len() + 1,
            Partitioner::ByKeyOf(inner) => inner.partitions(),
            Partitioner::Own(own) => own.partitions,
        }
    }

    /// Spark's `determineBounds`: at most `partitions` ranges of equal weight.
    pub fn from_sample(mut weighted: Vec<(Value, f64)>, partitions: usize, key: Type, ascending: bool) -> Partitioner {
        weighted.sort_by(|a, b| a.0.cmp(&b.0));
        let partitions = partitions.min(weighted.len());
        let step = weighted.iter().map(|(_, weight)| weight).sum::<f64>() / partitions as f64;
        let (mut bounds, mut reached, mut target) = (Vec::<Value>::new(), 0.0, step);
        for (candidate, weight) in weighted {
            reached += weight;
            if bounds.len() + 1 < partitions && reached >= target && bounds.last().is_none_or(|last| candidate > *last)
            {
                bounds.push(candidate);
                target += step;
            }
        }
        Partitioner::Range { bounds, key, ascending }
    }

    pub fn can_place(&self, keys: &Type) -> bool {
        match self {
            Partitioner::Range { key, .. } => {
                key.join(keys).is_some_and(|both| !key.widens_to(&both) && !keys.widens_to(&both))
            }
            Partitioner::Own(own) => own.can_place(keys),
            Partitioner::Reported { .. } => false,
            _ => true,
        }
    }

    /// The partition of one key.
    pub fn place_one(&self, key: &Value, ty: &Type, host: &dyn Host) -> Result<u32> {
        if self.partitions() == 0 || !self.can_place(ty) {
            return Err(Diagnostic::error(format!("this {self} has no partition for a key of type {ty}")));
        }
        Ok(self.place(&Column::from_values(ty, [key]), ty, host)?[0])
    }

    /// The partition of each key. Only a user's function can fail, or needs `host` to hear Ctrl-C.
    pub fn place(&self, keys: &Column, ty: &Type, host: &dyn Host) -> Result<Vec<u32>> {
        Ok(match self {
            Partitioner::Own(own) => own.place(keys, ty, host)?,
            Partitioner::Reported { .. } => unreachable!("`can_place` was checked"),
            Partitioner::Hash(1) => vec![0; keys.len()],
            Partitioner::Hash(partitions) => remainders(&hash::hash_codes(keys, ty), *partitions),
            Partitioner::ByKeyOf(inner) => inner.place(&keys.field(0), &ty.fields()[0], host)?,
            Partitioner::Range { bounds, key, ascending } => {
                let both = key.join(ty).expect("`can_place` was checked");
                let keys = keys.convert(&both).expect("a joined type is no narrower");
                let bounds = Column::from_values(key, bounds).convert(&both).expect("a joined type is no narrower");
                let marks = sort_prefixes(&bounds);
                let place = |(row, prefix): (usize, u64)| {
                    // Most keys are settled by their prefixes alone.
                    let (mut low, mut high) = (marks.partition_point(|mark| *mark < prefix), marks.len());
                    while low < high && marks[low] == prefix {
                        let middle = (low + high) / 2;
                        if compare(&bounds, middle, &keys, row).is_lt() { low = middle + 1 } else { high = middle }
                    }
                    (if *ascending { low } else { marks.len() - low }) as u32
                };
                sort_prefixes(&keys).into_iter().enumerate().map(place).collect()
            }
        })
    }

    /// The same from the keys' hash codes, if those decide it.
    pub fn place_hashes(&self, hashes: &[i32]) -> Option<Vec<u32>> {
        if let Partitioner::Hash(partitions) = self { Some(remainders(hashes, *partitions)) } else { None }
    }

    pub fn is_users_own(&self) -> bool {
        !matches!(self.class(), "HashPartitioner" | "RangePartitioner")
    }

    pub fn class(&self) -> &str {
        match self {
            Partitioner::Hash(_) => "HashPartitioner",
            Partitioner::Range { .. } => "RangePartitioner",
            Partitioner::ByKeyOf(inner) => inner.class(),
            Partitioner::Own(own) => &own.class,
            Partitioner::Reported { class, .. } => class,
        }
    }

    /// As the language holds it: itself, its text, its size, what tells it from others, its placer and its class.
    /// Two such values are equal when the partitioners are.
    pub fn to_value(self: &Arc<Self>) -> Value {
        let identity = match &**self {
            Partitioner::Range { bounds, ascending, .. } => Value::pair(Value::list(bounds), *ascending),
            Partitioner::Own(own) => own.number.into(),
            _ => Value::Unit,
        };
        let held = self.clone();
        let placer = Placer(Box::new(move |key, ty| held.place_one(key, ty, &Pure(None))));
        let (itself, placer) = (Value::Opaque(self.clone()), Value::Opaque(Arc::new(placer)));
        Value::tuple([itself, self.to_string().into(), self.partitions().into(), identity, placer, self.class().into()])
    }

    pub fn from_value(value: &Value) -> Option<Arc<Partitioner>> {
        if let Value::Opaque(any) = value.field(0) { any.clone().downcast().ok() } else { None }
    }
}

fn remainders(hashes: &[i32], partitions: usize) -> Vec<u32> {
    if partitions.is_power_of_two() {
        return hashes.iter().map(|hash| *hash as u32 & (partitions as u32 - 1)).collect();
    }
    // Dividing is slow. Multiplying by the inverse finds a quotient that is at most one too small.
    let (divisor, inverse) = (partitions as u32, ((1 << 32) / partitions as u64) as u32);
    let reduced = |n: u32| if n >= divisor { n - divisor } else { n };
    let of_least = i32::MIN.rem_euclid(partitions as i32) as u32;
    let remainder = |hash: &i32| {
        let above_least = hash.abs_diff(i32::MIN);
        let quotient = ((u64::from(above_least) * u64::from(inverse)) >> 32) as u32;
        reduced(reduced(above_least - quotient * divisor) + of_least)
    };
    hashes.iter().map(remainder).collect()
}

impl fmt::Display for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Partitioner::Hash(partitions) => write!(f, "HashPartitioner({partitions})"),
            Partitioner::Range { .. } => write!(f, "RangePartitioner({})", self.partitions()),
            Partitioner::ByKeyOf(inner) => inner.fmt(f),
            Partitioner::Own(own) => f.write_str(&own.text),
            Partitioner::Reported { text, .. } => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn remainders_are_those_of_division(hash: i32, count in 1i32..=i32::MAX, shift in 0u32..31) {
            let (hashes, count) = ([hash, i32::MIN, i32::MAX, -1, 0], (count >> shift).max(1));
            assert_eq!(super::remainders(&hashes, count as usize), hashes.map(|hash| hash.rem_euclid(count) as u32));
        }
    }
}
