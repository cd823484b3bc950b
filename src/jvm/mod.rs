//! Java's rules: hash codes, regexes, formats, date patterns and random numbers.

pub mod date_patterns;
pub mod exceptions;
mod format;
mod generator;
pub mod hash;
pub mod regexes;
pub mod sampling;
mod strict_math;

pub use format::format;
pub use generator::{Draw, Generator, RandomBits};
