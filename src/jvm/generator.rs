//! `java.util.Random`, number for number, and what Scala's `Random` makes of it.

use super::strict_math;
use crate::data::Value;

const MULTIPLIER: u64 = 0x5_deec_e66d;
const STATE_BITS: u32 = 48;

/// What `java.util.Random` and its subclasses make of their random bits.
pub trait RandomBits {
    fn bits(&mut self, count: u32) -> i32;

    fn int(&mut self) -> i32 {
        self.bits(32)
    }

    fn long(&mut self) -> i64 {
        (i64::from(self.int()) << 32).wrapping_add(i64::from(self.int()))
    }

    fn below(&mut self, bound: i32) -> i32 {
        if bound.count_ones() == 1 {
            return ((i64::from(bound) * i64::from(self.bits(31))) >> 31) as i32;
        }
        loop {
            // The last, incomplete stretch of `bound` is drawn again, to stay uniform.
            let bits = self.bits(31);
            if (bits - bits % bound).checked_add(bound - 1).is_some() {
                return bits % bound;
            }
        }
    }

    fn fraction(&mut self) -> f64 {
        ((i64::from(self.bits(26)) << 27) + i64::from(self.bits(27))) as f64 / (1u64 << 53) as f64
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for count in (2..=items.len()).rev() {
            items.swap(count - 1, self.below(count as i32) as usize);
        }
    }
}

#[derive(Clone)]
pub struct Generator {
    state: u64,
    /// Normal numbers come in pairs.
    spare: Option<f64>,
}

/// What can be asked of a generator.
pub enum Draw {
    Below(i64),
    Int,
    Long,
    Double,
    Boolean,
    Gaussian,
    Shuffle(Value),
    SetSeed(i64),
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed ^ MULTIPLIER, spare: None }
    }

    pub fn draw(&mut self, draw: Draw) -> Result<Value, String> {
        Ok(match draw {
            Draw::Below(bound) => match i32::try_from(bound) {
                Ok(bound @ 1..) => i64::from(self.below(bound)).into(),
                _ => return Err(format!("the bound of nextInt must be from 1 to {}, not {bound}", i32::MAX)),
            },
            Draw::Int => i64::from(self.int()).into(),
            Draw::Long => self.long().into(),
            Draw::Double => self.fraction().into(),
            Draw::Boolean => (self.bits(1) != 0).into(),
            Draw::Gaussian => self.gaussian().into(),
            Draw::Shuffle(list) => {
                let mut items = list.items().to_vec();
                self.shuffle(&mut items);
                Value::list(items)
            }
            Draw::SetSeed(seed) => {
                *self = Generator::new(seed as u64);
                Value::Unit
            }
        })
    }

    /// Marsaglia's polar method.
    fn gaussian(&mut self) -> f64 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        loop {
            let (x, y) = (2.0 * self.fraction() - 1.0, 2.0 * self.fraction() - 1.0);
            let square = x * x + y * y;
            if square < 1.0 && square != 0.0 {
                let scale = (-2.0 * strict_math::log(square) / square).sqrt();
                self.spare = Some(y * scale);
                return x * scale;
            }
        }
    }
}

impl RandomBits for Generator {
    fn bits(&mut self, count: u32) -> i32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(11) % (1 << STATE_BITS);
        (self.state >> (STATE_BITS - count)) as i32
    }
}
