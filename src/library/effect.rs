//! What a function asks of whoever runs it.

use std::time::Duration;

use crate::data::Value;
use crate::jvm::Draw;

/// What a function does besides giving a value.
pub enum Effect {
    /// With its line end, if it has one.
    Print(String),
    /// The same on standard error.
    Log(String),
    /// Adds to the accumulator with this id.
    Add(usize, i64),
    AddFraction(usize, f64),
    Random,
    /// Makes a `Random`, with a seed or without.
    NewGenerator(Option<i64>),
    Draw(Value, Draw),
    /// The number of the task's partition.
    Partition,
    /// A clock's reading, which must not be worked out ahead of time.
    Reading(Value),
    Sleep(Duration),
    Exit(u8),
}
