//! How a file stored a column, where that says more than the language's type does.
//!
//! Such a value is held, shown and computed with as its plain type. Only a save sees the difference,
//! and only if the value got there unchanged.

use super::{Digits, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// A whole number of so many bits that fits an Int.
    Whole {
        bits: u8,
        is_signed: bool,
    },
    /// 64 bits with no sign, which may not fit one.
    Huge,
    Float16,
    Timestamp {
        unit: TimeUnit,
        has_zone: bool,
    },
    /// The rest are held as text. This one is `10:30:00.25`.
    TimeOfDay {
        unit: TimeUnit,
        has_zone: bool,
    },
    /// In hexadecimal, with its length if that is fixed.
    Binary(Option<u32>),
    /// With its dashes.
    Uuid,
    Json,
    Enum,
    /// A DECIMAL of more than 38 digits.
    LongDecimal {
        precision: u8,
        scale: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Millis,
    Micros,
    Nanos,
}

impl Stored {
    pub fn plain(self) -> &'static Type {
        const HUGE: &Type = &Type::Decimal(Digits::fixed(20, 0));
        match self {
            Stored::Whole { bits: 64, .. } | Stored::Whole { bits: 32, is_signed: false } => &Type::Long,
            Stored::Whole { .. } => &Type::Int,
            Stored::Huge => HUGE,
            Stored::Float16 => &Type::Float,
            Stored::Timestamp { unit: TimeUnit::Nanos, .. } => &Type::NanoTimestamp,
            Stored::Timestamp { .. } => &Type::Timestamp,
            _ => &Type::Str,
        }
    }
}

impl Type {
    /// The type of times with this unit, which are moments if they have a zone and else what a wall clock shows.
    pub fn timestamp(unit: TimeUnit, has_zone: bool) -> Type {
        match (unit, has_zone) {
            (TimeUnit::Micros, true) => Type::Timestamp,
            (TimeUnit::Nanos, true) => Type::NanoTimestamp,
            _ => Type::Stored(Stored::Timestamp { unit, has_zone }),
        }
    }

    /// The unit of a time's type, and whether it has a zone.
    pub fn time_kind(&self) -> Option<(TimeUnit, bool)> {
        match self {
            Type::Timestamp => Some((TimeUnit::Micros, true)),
            Type::NanoTimestamp => Some((TimeUnit::Nanos, true)),
            Type::Stored(Stored::Timestamp { unit, has_zone }) => Some((*unit, *has_zone)),
            _ => None,
        }
    }
}
