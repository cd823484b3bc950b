//! Counts from a Poisson distribution, number for number as commons-math draws them.

use std::f64::consts::PI;

use super::well::Well;

/// From this mean on, multiplying draws would take too long.
const LARGE_MEAN: f64 = 40.0;

pub struct Poisson {
    /// The whole part of a large mean, or 0.
    large: f64,
    /// The rest of the mean, and its chance of no event.
    small: f64,
    chance_of_none: f64,
    random: Well,
}

impl Poisson {
    pub fn new(mean: f64, seed: i64) -> Poisson {
        let large = if mean < LARGE_MEAN { 0.0 } else { mean.floor() };
        Poisson { large, small: mean - large, chance_of_none: (large - mean).exp(), random: Well::new(seed) }
    }

    pub fn count(&mut self) -> usize {
        let small = self.by_multiplying();
        if self.large > 0.0 { small + self.by_rejection() } else { small }
    }

    /// Knuth's method.
    fn by_multiplying(&mut self) -> usize {
        let (mut count, mut product) = (0, 1.0);
        while f64::from(count) < 1000.0 * self.small {
            product *= self.random.fraction();
            if product < self.chance_of_none {
                break;
            }
            count += 1;
        }
        count as usize
    }

    /// Devroye's method: draws the distance from the mean under a normal curve with an exponential tail,
    /// until a draw also lies under the Poisson curve.
    fn by_rejection(&mut self) -> usize {
        let Poisson { large: mean, ref mut random, .. } = *self;
        let tail_start = (mean * (32.0 * mean / PI + 1.0).ln()).sqrt();
        let spread = 2.0 * mean + tail_start;
        let lift = 1.0 / (8.0 * mean);
        let bell = (PI * spread).sqrt() * lift.exp();
        let tail = spread / tail_start * (-tail_start * (1.0 + tail_start) / spread).exp();
        let [bell, tail] = [bell, tail].map(|area| area / (bell + tail + 1.0));
        loop {
            let part = random.fraction();
            let (distance, log_height) = if part <= bell {
                let normal = random.gaussian();
                let x = normal * (mean + tail_start / 2.0).sqrt() - 0.5;
                if x > tail_start || x < -mean {
                    continue;
                }
                (if x < 0.0 { x.floor() } else { x.ceil() }, -random.exponential() - normal * normal / 2.0 + lift)
            } else if part <= bell + tail {
                let x = tail_start + spread / tail_start * random.exponential();
                (x.ceil(), -random.exponential() - tail_start * (x + 1.0) / spread)
            } else {
                // commons-math takes the mean itself here, where Devroye takes one more.
                return mean as usize;
            };
            if is_under_the_curve(mean, distance, log_height) {
                return (mean + distance) as usize;
            }
        }
    }
}

/// Whether `log_height` is below the logarithm of the chance of `mean + distance` over that of `mean`.
/// Cheap bounds settle most draws.
fn is_under_the_curve(mean: f64, distance: f64, log_height: f64) -> bool {
    let t = distance * (distance + 1.0) / (2.0 * mean);
    let upper = t * ((2.0 * distance + 1.0) / (6.0 * mean) - 1.0);
    let lower = upper - t * t / (3.0 * (mean + (distance + 1.0).min(0.0)));
    if distance >= 0.0 && log_height < -t || log_height < lower {
        return true;
    }
    let between = mean.min(mean + distance) as u64 + 1..=mean.max(mean + distance) as u64;
    log_height <= upper && log_height < -between.map(|n| (n as f64 / mean).ln().abs()).sum::<f64>()
}
