//! The `Random`s that the driver, or one task, draws from.

use std::sync::{Arc, Mutex, PoisonError};

use crate::data::Value;
use crate::diagnostic::Result;
use crate::jvm::{Draw, Generator};

/// What a `Random` holds.
struct Held {
    generator: Mutex<Generator>,
    is_the_drivers: bool,
}

#[derive(Clone)]
pub struct Generators {
    is_driver: bool,
    /// `Random` itself, which also seeds those that are made without a seed.
    shared: Generator,
    /// As in Spark, a task draws from its own copy of each that the driver made.
    copies: Vec<(Arc<Held>, Generator)>,
}

impl Generators {
    pub fn new(seed: u64, is_driver: bool) -> Generators {
        Generators { is_driver, shared: Generator::new(seed), copies: Vec::new() }
    }

    pub fn make(&mut self, seed: Option<i64>) -> Result<Value> {
        let seed = match seed {
            Some(seed) => seed,
            None => self.shared.draw(Draw::Long)?.int(),
        };
        let held = Held { generator: Mutex::new(Generator::new(seed as u64)), is_the_drivers: self.is_driver };
        Ok(Value::Opaque(Arc::new(held)))
    }

    pub fn draw(&mut self, random: &Value, draw: Draw) -> Result<Value> {
        let held = if let Value::Opaque(any) = random { any.clone().downcast::<Held>().ok() } else { None };
        let Some(held) = held else { return Ok(self.shared.draw(draw)?) };
        let original = || held.generator.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_driver || !held.is_the_drivers {
            return Ok(original().draw(draw)?);
        }
        let at = self.copies.iter().position(|copy| Arc::ptr_eq(&copy.0, &held)).unwrap_or_else(|| {
            self.copies.push((held.clone(), original().clone()));
            self.copies.len() - 1
        });
        Ok(self.copies[at].1.draw(draw)?)
    }
}
