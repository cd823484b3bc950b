//! The generator WELL19937c of Panneton, L'Ecuyer and Matsumoto, as commons-math seeds it and draws from it.

use std::f64::consts::{LN_2, TAU};

const WORDS: usize = 624;
const TOP_BIT: u32 = 1 << 31;

pub struct Well {
    state: Box<[u32; WORDS]>,
    at: usize,
    /// Normal numbers come in pairs.
    spare: Option<f64>,
}

impl Well {
    pub fn new(seed: i64) -> Well {
        let mut state = Box::new([0; WORDS]);
        [state[0], state[1]] = [(seed >> 32) as u32, seed as u32];
        for at in 2..WORDS {
            let earlier = state[at - 2] as i32;
            state[at] = (earlier ^ earlier >> 30).wrapping_mul(1_812_433_253).wrapping_add(at as i32) as u32;
        }
        Well { state, at: 0, spare: None }
    }

    fn word(&mut self) -> u32 {
        let ahead = |by: usize| if self.at + by < WORDS { self.at + by } else { self.at + by - WORDS };
        let (last, before_last) = (ahead(WORDS - 1), ahead(WORDS - 2));
        let [a, b, c, d] = [0, 70, 179, 449].map(|by| self.state[ahead(by)]);
        let oldest = self.state[last] & TOP_BIT | self.state[before_last] & !TOP_BIT;
        let (near, far) = (a ^ a << 25 ^ b ^ b >> 27, c >> 9 ^ d ^ d >> 1);
        let both = near ^ far;
        let new = oldest ^ near ^ near << 9 ^ far ^ far << 21 ^ both ^ both >> 21;
        (self.state[self.at], self.state[last], self.at) = (both, new, last);
        let tempered = new ^ (new << 7 & 0xe46e_1700);
        tempered ^ (tempered << 15 & 0x9b86_8000)
    }

    /// In `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        (i64::from(self.word() >> 6) << 26 | i64::from(self.word() >> 6)) as f64 * f64::EPSILON
    }

    /// Box and Muller's method.
    pub fn gaussian(&mut self) -> f64 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        let angle = TAU * self.fraction();
        let radius = (-2.0 * self.fraction().ln()).sqrt();
        self.spare = Some(radius * angle.sin());
        radius * angle.cos()
    }

    /// With a mean of 1, by Ahrens and Dieter's algorithm SA.
    pub fn exponential(&mut self) -> f64 {
        let (mut whole, mut draw) = (0.0, self.fraction().max(f64::MIN_POSITIVE));
        while draw < 0.5 {
            whole += LN_2;
            draw *= 2.0;
        }
        let draw = 2.0 * draw - 1.0;
        if draw <= LN_2 {
            return whole + draw;
        }
        // The terms of the series for `exp(ln 2) - 1` add up to 1, so their sum passes `draw`.
        let (mut term, mut sum, mut count, mut least) = (LN_2, LN_2, 1.0, self.fraction());
        while draw > sum && term > 0.0 {
            count += 1.0;
            term *= LN_2 / count;
            sum += term;
            least = least.min(self.fraction());
        }
        whole + least * LN_2
    }
}
