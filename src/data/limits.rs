//! The one limit on how large a value may grow.

use super::Value;
use super::text::byte_size;

/// A value holds at most this much, counting a part each time that it appears.
const MAX_VALUE_BYTES: usize = 1 << 30;

/// Once a list has taken this much, it is judged by what it would take in the end.
const TRIAL_BYTES: usize = MAX_VALUE_BYTES / 8;

/// What a string in a list takes, besides its text.
const STRING_OVERHEAD: usize = 56;

/// A number as a size or an index. In a browser those have 32 bits, and a cast would wrap round.
#[inline]
pub fn saturated(number: impl TryInto<usize>) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}

#[inline]
pub fn check_bytes(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_VALUE_BYTES { Ok(()) } else { Err(too_large()) }
}

/// For a list of so many strings.
#[inline]
pub fn check_strings(count: usize) -> Result<(), String> {
    check_bytes(count.saturating_mul(STRING_OVERHEAD))
}

/// Whether a function's error is that a value would pass the limit on its bytes or its items.
pub fn is_passed(message: &str) -> bool {
    message.contains("a list holds at most") || message.contains("or map holds at most")
}

#[cold]
fn too_large() -> String {
    format!("a string, list or map holds at most {}; keep this much in an RDD", byte_size(MAX_VALUE_BYTES))
}

/// The items of a list whose length is known, and whose size is not.
pub struct Growing {
    pub items: Vec<Value>,
    length: usize,
    bytes: usize,
}

impl Growing {
    pub fn to(length: usize) -> Growing {
        Growing { items: Vec::new(), length, bytes: 0 }
    }

    #[inline]
    pub fn push(&mut self, item: Value) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(item.bytes());
        self.items.push(item);
        // A few large items at the start say little about the rest.
        if self.bytes > TRIAL_BYTES && self.items.len() >= 16 {
            check_bytes((self.bytes / self.items.len()).saturating_mul(self.length))?;
        }
        check_bytes(self.bytes)
    }
}
